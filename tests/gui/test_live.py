from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.gui import gestures as do
from tests.projects import JUDGED, case, write_project
from workbench.document import edits

HAS = "has: {type: contains, part: a, in: {text: got}}\nfound: {type: output, in: {value: has}}\n"


def start(window, folder, nodes, outputs, **parts):
    window.files.open(write_project(folder, nodes, [case(output) for output in outputs], **parts))
    do.run_suite(window)
    do.wait_until(lambda: window.focus.overview)


def settle(window):
    do.wait_until(lambda: window.live.state != "working")


def edit(window, name, graph="main", **settings):
    def change(project):
        old = project.graphs[graph]
        node = replace(old.nodes[name], settings={**old.nodes[name].settings, **settings})
        return edits.put_graph(project, graph, replace(old, nodes={**old.nodes, name: node}))

    window.session.edit("Edit", change)
    settle(window)


def shown(window):
    model = window.results.model
    return [model.index(row, 1).data() for row in range(model.rowCount())]


def test_an_edit_flips_cases_and_undo_brings_them_back(window, tmp_path):
    start(window, tmp_path, HAS, ["a", "b", "ab"])
    do.drag_node(window.graph_page.canvas, "has", 30, 30)
    assert window.live.state == "settled"
    edit(window, "has", part="b")
    assert shown(window) == ["pass → fail", "fail → pass", "pass"]
    assert (window.focus.review.result.status, window.run_bar.source.text()) == ("pass", "Live")
    do.click(window.results.flipped)
    assert len(shown(window)) == 2
    edit(window, "has", nonsense=1)
    assert window.live.state == "blocked"
    assert not window.run_bar.counts["pass"].isVisible()
    for _ in range(2):
        window.session.undo_stack.undo()
    settle(window)
    assert (shown(window), window.run_bar.source.text()) == (["pass", "fail", "pass"], "Run 1")


def test_a_judge_is_asked_only_by_the_button(window, model_server, tmp_path):
    window.commands.options._set("cache", False)
    start(window, tmp_path, JUDGED + HAS, ["a", "b"])
    edit(window, "has", part="b")
    assert (shown(window), window.runner.live.missing) == (["pass → fail", "fail → pass"], 0)
    edit(window, "judge", expectation="It is kind.")
    assert (shown(window), len(model_server.requests)) == (["pending", "pending"], 2)
    assert window.live_strip.make_calls.text() == "Make 2 missing calls"
    do.click(window.live_strip.make_calls)
    do.wait_for_run(window)
    assert (shown(window), len(model_server.requests), window.runner.run.id) == (["fail", "pass"], 4, "2")


def test_a_changed_model_and_a_changed_expectation_count(window, model_server, tmp_path):
    same = "same: {type: compare, in: {actual: got, expected: want}}\nequal: {type: output, in: {value: same}}"
    start(window, tmp_path, JUDGED + same, ["a"])
    suite = replace(window.session.project.suites["suite"], cases=(case("a", "a"),))
    window.session.edit("Edit", lambda project: replace(project, suites={"suite": suite}))
    settle(window)
    assert shown(window) == ["fail → pass"]
    window.session.edit("Edit", lambda project: replace(project, models={"judge": "openai:other"}))
    settle(window)
    assert (shown(window), len(model_server.requests)) == (["pending"], 1)


def test_an_edit_in_a_subgraph_spares_its_judge(window, model_server, tmp_path):
    window.commands.options._set("cache", False)
    outer = "sub: {type: subgraph, graph: inner, in: {got: got}}\nok: {type: output, in: {value: sub.found}}"
    start(window, tmp_path, outer, ["a"], graphs={"inner": "got: {type: input}" + JUDGED + HAS})
    edit(window, "has", "inner", part="b")
    assert (shown(window), window.runner.live.missing) == (["pass → fail"], 0)


def test_counts_and_groups_filter_the_results(window, tmp_path):
    start(window, tmp_path, HAS, ["a", "b", "c 12"])
    canvas, results = window.graph_page.canvas, window.results
    do.focus(canvas)
    do.press(canvas, Qt.Key.Key_Escape)
    card = canvas.board.cards["has"]
    assert card.footer.counts == (("pass", 1), ("fail", 2), ("error", 0))
    assert {cable.count for cable in canvas.board.cables.values()} == {"3"}
    point = canvas.viewer.mapFromScene(card.mapToScene(card.count_boxes()["fail"].center()))
    QTest.mouseClick(canvas.viewer.viewport(), Qt.MouseButton.LeftButton, pos=point)
    assert shown(window) == ["fail", "fail"]
    do.press(canvas, Qt.Key.Key_1)
    assert shown(window) == ["pass"]
    do.click(results.clear_filter)
    assert len(shown(window)) == 3
    QTest.keyClick(results.groups, Qt.Key.Key_Down)
    assert (shown(window), results.groups.count()) == (["fail", "fail"], 2)
    do.click_index(results.table, results.model.index(0, 0))
    assert not card.footer.counts
    QTest.keyClick(results.table, Qt.Key.Key_Escape)
    assert card.footer.counts


def test_a_large_run_waits_to_be_asked_and_the_stored_run_can_be_seen(window, tmp_path, monkeypatch):
    monkeypatch.setattr("workbench.gui.live.follower.MOST_UNASKED", 1)
    start(window, tmp_path, HAS, ["a", "b"])
    edit(window, "has", part="b")
    assert shown(window) == ["pass", "fail"]
    do.click(window.live_strip.judge_now)
    settle(window)
    assert shown(window) == ["pass → fail", "fail → pass"]
    QTest.keyClick(window.live_strip.switch, Qt.Key.Key_Space)
    assert shown(window) == ["pass", "fail"]
