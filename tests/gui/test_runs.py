import sys

from tests.gui import gestures as do
from tests.model_server import Answer
from tests.projects import JUDGED, SAME, case, run, write_project
from workbench.document.targets import CommandTarget
from workbench.gui.runs.past_window import PastWindow


def history(window):
    do.shortcut(window, "Ctrl+8")
    do.wait_until(window.history.isVisible)
    return window.history


def test_a_target_runs_only_once_it_is_allowed_and_asks_again_when_changed(window, tmp_path):
    script = "open('ran', 'w'); print('hi')"
    target = {"command": [sys.executable, "-c", script]}
    window.files.open(write_project(tmp_path, SAME, [{"expected": "hi"}], target=target))
    with do.answering("Cancel") as said:
        do.run_suite(window)
    assert "print(" in said[0]
    assert not (tmp_path / "ran").exists()
    with do.answering("Allow"):
        do.run_suite(window)
    with do.answering():
        do.run_suite(window)
    assert window.runner.tally.ok

    do.go(window, "suite", "suite")
    do.retype(window.suite_page.form.fields["command"], "echo 'a b'")
    assert window.session.project.suites["suite"].target == CommandTarget(("echo", "a b"))
    with do.answering("Cancel"):
        do.run_suite(window)


def test_a_stopped_run_resumes_and_its_failures_rerun(window, model_server, tmp_path):
    model_server.script = ["YES", Answer(hang=True), "NO"]
    window.files.open(write_project(tmp_path, JUDGED, [case("a"), case("b")]))
    window.commands.options._set("concurrency", 1)
    do.click_action(window, window.commands.run_suite)
    do.wait_until(lambda: window.runner.tally.done and len(model_server.requests) == 2)
    do.click_action(window, window.commands.stop)
    do.wait_for_run(window)
    do.click_action(window, history(window).resume)
    do.wait_for_run(window)
    assert (window.runner.run.id, str(window.runner.tally), len(model_server.requests)) == (
        "1",
        "1 passed, 1 failed of 2",
        3,
    )
    do.shortcut(window, "F6")
    do.wait_for_run(window)
    assert [result.id for result in window.results.model.rows] == ["2"]


def test_the_history_is_read_only_while_its_tab_is_in_front(window, tmp_path):
    window.files.open(write_project(tmp_path, SAME, [case("a", "a")]))
    for listed in [], ["1"]:
        do.run_suite(window)
        assert [stored.id for stored in window.history.runs] == listed
        assert len(history(window).runs) == len(listed) + 1


def test_a_past_run_opens_on_its_graph_as_it_was(window, tmp_path):
    run(tmp_path, SAME, [case("old", "new")])
    changed = "has: {type: contains, part: l, in: {text: got}}\ncheck: {type: output, in: {value: has}}"
    window.files.open(write_project(tmp_path, changed, [case("old", "new")]))
    do.click_action(window, history(window).open)
    past = window.findChild(PastWindow)
    do.wait_until(lambda: past.focus.review)
    assert past.focus.overlay().nodes["same"].outputs["result"] is False
    do.click_node(past.graph_page.canvas, "same")
    past.graph_page.canvas.actions_by_name["delete"].trigger()
    assert "same" in past.graph_page.canvas.board.cards
    do.wait_until(lambda: past.focus.overview)
    do.click_action(past, past.graph_page.whole)
    assert past.graph_page.canvas.board.cards["same"].footer.counts == (("pass", 0), ("fail", 1), ("error", 0))
    assert past.results.groups.count() == 2
    past.close()

    do.click_action(window, history(window).rejudge)
    do.wait_for_run(window)
    assert window.runner.tally.ok
    with do.answering("Delete"):
        do.click_action(window, history(window).delete)
    do.wait_until(lambda: [stored.id for stored in window.history.runs] == ["1"])
    assert window.runner.run is None
