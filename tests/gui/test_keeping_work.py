"""Nothing that the user made is lost by saving, leaving or moving on."""

import json
import os
import sys
from dataclasses import replace
from threading import Event

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.gui import gestures as do
from tests.gui.test_live import HAS, edit, settle, shown, start
from tests.gui.test_trust_views import CONTAINS, measure, opened
from tests.model_server import Answer
from tests.projects import JUDGED, case, write_project
from workbench.document import edits
from workbench.document.model import Panel
from workbench.document.project_file import load_project
from workbench.gui.session import Place
from workbench.runs.store import Store

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="It needs links and devices.")


def untitled(window, folder, nodes, outputs):
    project = load_project(write_project(folder, nodes, [case(output) for output in outputs]))
    window.session.edit("Build", lambda _: project, then=Place("graph", "main"))


def save_as(window, path):
    path.parent.mkdir(exist_ok=True)
    with do.answering(path):
        assert window.files.save_as()


def history(window):
    window.show_panel(window.docks["History"])
    window.history.set_in_front(True)
    return [(run.id, run.state) for run in window.history.runs]


@pytest.fixture
def held_judge(model_server):
    """Its calls wait until this event is set."""
    go_on = Event()
    model_server.script = lambda request: go_on.wait(20) and Answer("YES")
    yield go_on
    go_on.set()


def test_a_new_project_lists_none_of_the_last_ones_runs(window, tmp_path):
    untitled(window, tmp_path, HAS, ["a"])
    do.run_suite(window)
    assert history(window)
    window.session.undo_stack.setClean()
    window.files.new()
    do.wait_until(lambda: not window.history.runs)


def test_a_new_projects_runs_and_replies_move_with_it(window, tmp_path, model_server):
    start(window, tmp_path, HAS, ["a neighbour in the same store"])
    window.files.new()
    untitled(window, tmp_path, JUDGED + HAS, ["a", "b"])
    do.run_suite(window)
    history(window)
    do.click_action(window, window.history.rejudge)
    do.wait_for_run(window)
    save_as(window, tmp_path / "mine.workbench.yaml")
    assert history(window) == [("3", "finished"), ("2", "finished")]
    assert window.history.runs[0].snapshot.scope.outputs_of == "2"
    assert window.runner.run.id == "3"

    window.files.new()
    assert history(window) == []
    window.files.open(tmp_path / "mine.workbench.yaml")
    history(window)
    do.click_action(window, window.history.open)
    do.wait_for_run(window)
    assert (shown(window), window.focus.review.evidence.output) == (["pass", "fail"], {"value": "a"})
    do.run_suite(window)
    assert len(model_server.requests) == 2


def test_the_runs_of_a_discarded_project_do_not_reach_the_next(window, tmp_path):
    untitled(window, tmp_path, HAS, ["a"])
    do.run_suite(window)
    with do.answering("Discard"):
        do.shortcut(window, "Ctrl+N")
    assert history(window) == []


def test_saving_under_another_name_leaves_both_with_their_runs(window, tmp_path):
    start(window, tmp_path, HAS, ["a"])
    save_as(window, tmp_path / "other" / "copy.workbench.yaml")
    assert history(window) == [("1", "finished")]
    (tmp_path / "test.workbench.yaml").unlink()
    save_as(window, tmp_path / "test.workbench.yaml")
    assert history(window) == [("1", "finished")]


def test_a_run_that_is_going_on_at_the_first_save_follows_when_it_ends(window, tmp_path, held_judge):
    untitled(window, tmp_path, JUDGED, ["a"])
    do.click_action(window, window.commands.run_suite)
    save_as(window, tmp_path / "mine.workbench.yaml")
    held_judge.set()
    do.wait_for_run(window)
    with Store(tmp_path / ".workbench") as store:
        assert [run.tally.passed for run in store.runs("mine")] == [1]


@pytest.mark.parametrize("leave", ["new", "open", "close"])
@pytest.mark.parametrize("view", ["", "Calibrate"])
def test_leaving_during_a_run_asks(window, tmp_path, model_server, held_judge, monkeypatch, leave, view):
    monkeypatch.setattr("workbench.runs.estimate.cost_of", lambda *_: 0)
    path = write_project(tmp_path, JUDGED, [case("a")])
    window.files.open(path)
    if view:
        window.session.go(Place("view", view))
        do.click(window.views.pages[view].start)
    else:
        do.click_action(window, window.commands.run_suite)
    do.wait_until(lambda: model_server.requests)
    with do.answering("Cancel") as said:
        {"new": window.files.new, "open": lambda: window.files.open(path), "close": window.close}[leave]()
    assert "Stop the run" in said[0]
    assert window.runner.busy or window.views.measuring
    with do.answering("Stop"):
        window.files.new()
    assert (window.session.project.path, window.runner.busy, window.views.measuring) == (None, False, False)


@pytest.mark.parametrize("other", ["./c.csv", "sub/../c.csv", pytest.param("link.csv", marks=posix_only)])
def test_two_names_for_one_case_file_are_one_file(window, tmp_path, other):
    file = tmp_path / "c.csv"
    file.write_text("output\nold\nolder\n")
    (tmp_path / "sub").mkdir()
    if other == "link.csv":
        (tmp_path / other).symlink_to(file)
    path = write_project(tmp_path, HAS, "c.csv")
    path.write_text(path.read_text() + f"  second: {{validator: main, cases: {other}}}\n")
    written = path.read_text()
    window.files.open(path)
    for row, suite in enumerate(["suite", "second"]):
        do.go(window, "suite", suite)
        do.type_cell(window.suite_page.table, row, 2, f"by {suite}")
    for _ in range(2):
        do.shortcut(window, "Ctrl+S")
        assert file.read_text() == "output\nby suite\nby second\n"
    assert path.read_text() == written


@pytest.mark.parametrize("failing", [1, 2])
def test_a_save_that_fails_replaces_no_file(window, tmp_path, monkeypatch, failing):
    (tmp_path / "c.csv").write_text("output\nold\n")
    window.files.open(write_project(tmp_path, HAS, "c.csv"))
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    do.go(window, "suite", "suite")
    do.type_cell(window.suite_page.table, 0, 2, "new")
    window.session.edit("Describe", lambda project: replace(project, description="mine"))
    window.safety._due.stop()
    window.safety._writer.cancel(wait=True)
    synced = []

    def fill_the_disk(file):
        synced.append(file)
        if len(synced) == failing:
            raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, do.answering("OK") as said:
        patch.setattr(os, "fsync", fill_the_disk)
        do.shortcut(window, "Ctrl+S")
    assert "No space left" in said[0]
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before
    assert window.files.save()
    assert (tmp_path / "c.csv").read_text() == "output\nnew\n"


def test_a_panel_keeps_its_file_when_the_project_is_saved_in_another_folder(window, tmp_path):
    (tmp_path / "states.jsonl").write_text('{"stock": 1}\n')
    window.files.open(write_project(tmp_path, HAS, []))
    panel = Panel("invariants", {}, {"file": "states.jsonl"})
    window.session.edit("Add", lambda project: edits.put_panel(project, "p", panel))
    save_as(window, tmp_path / "other" / "copy.workbench.yaml")
    do.go(window, "panel", "p")
    do.wait_until(lambda: window.panel_frame.page.states.states == [{"stock": 1}])


def test_a_note_is_kept_when_its_label_is_taken_away(window, tmp_path):
    marks = {"label": "pass"}
    page = opened(window, tmp_path, "Calibrate", CONTAINS, [case("a") | marks, case("aa") | marks])
    measure(page)
    QTest.keyClick(page.queue.view, Qt.Key.Key_N)
    QTest.keyClicks(window.focusWidget(), "ask Ana\r")
    QTest.keyClick(window.focusWidget(), Qt.Key.Key_Down)
    assert page.note.text() == ""
    assert window.session.project.suites["suite"].cases[0] == case("a") | marks | {"label_note": "ask Ana"}
    QTest.keyClick(window.focusWidget(), Qt.Key.Key_Up)
    QTest.keyClick(window.focusWidget(), Qt.Key.Key_U)
    assert window.session.project.suites["suite"].cases[0] == case("a") | {"label_note": "ask Ana"}


@pytest.mark.parametrize("pause", [True, False])
def test_an_undone_error_does_not_return_while_the_validator_cannot_run(window, tmp_path, pause):
    start(window, tmp_path, HAS, ["a", "b"])
    edit(window, "got", path="valeu")
    do.run_suite(window)
    assert shown(window) == ["error", "error"]
    window.session.undo_stack.undo()
    if pause:
        settle(window)
    do.add_by_search(window.graph_page.canvas, "output")
    settle(window)
    assert (window.live.state, shown(window)) == ("blocked", ["error → pass", "error → fail"])
    assert "valeu" not in window.inspector.toPlainText()


def test_live_verdicts_take_up_the_calls_that_calibrate_made(window, tmp_path, model_server, monkeypatch):
    monkeypatch.setattr("workbench.runs.estimate.cost_of", lambda *_: 0.01)
    start(window, tmp_path, JUDGED, ["a", "b"])
    edit(window, "judge", expectation="It is kind.")
    assert window.run_bar.counts["error"].text() == "! 2 errors"
    window.session.go(Place("view", "Calibrate"))
    with do.answering("Run"):
        measure(window.views.pages["Calibrate"])
    settle(window)
    assert [count.text() for count in window.run_bar.counts.values()] == ["✓ 2 passed", "✕ 0 failed", "! 0 errors"]


@posix_only
@pytest.mark.parametrize("kind", ["device", "pipe", "loop"])
def test_a_case_file_that_never_ends_is_refused(window, tmp_path, kind):
    file = tmp_path / "cases.jsonl"
    if kind == "pipe":
        os.mkfifo(file)
    else:
        file.symlink_to("/dev/zero" if kind == "device" else file)
    window.files.open(write_project(tmp_path, HAS, file.name))
    do.wait_until(lambda: any(file.name in problem.message for problem in window.session.problems))
    window.safety.look_at_disk()
    assert window.session.project.case_files == {}


def test_a_changed_encoding_on_disk_reads_the_case_file_again(window, tmp_path):
    (tmp_path / "c.csv").write_bytes("output\nDvořák\n".encode("cp1250"))
    path = write_project(tmp_path, HAS, "c.csv")
    path.write_text(path.read_text() + "    encoding: cp1252\n")
    window.files.open(path)
    path.write_text(path.read_text().replace("cp1252", "cp1250"))
    window.safety.look_at_disk()
    assert "Dvořák" in json.dumps(window.session.project.case_files, ensure_ascii=False)
