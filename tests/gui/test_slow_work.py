"""The window while a large project is read, edited, labelled and saved on other threads."""

import json
from threading import Event

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.gui import gestures as do
from tests.projects import SAME, write_project
from workbench.cases.files import new_content, read_records
from workbench.cases.sheet import Sheet
from workbench.document.packed import PackedRecord
from workbench.gui import waiting
from workbench.gui.session import LABELLING
from workbench.results.listing import OUTPUT
from workbench.runs.store import Store
from workbench.workspace import editing
from workbench.workspace.recovery import read_unsaved

COUNT = 1100


@pytest.fixture
def file(window, tmp_path):
    """The case file of the open project, whose table is shown."""
    file = tmp_path / "cases.jsonl"
    file.write_text("".join(json.dumps({"id": f"c{n}", "output": "a", "expected": "a"}) + "\n" for n in range(COUNT)))
    window.files.open(write_project(tmp_path, SAME, file.name))
    do.go(window, "suite", "suite")
    return file


@pytest.fixture
def hold_up(monkeypatch):
    """Makes a function wait, as on a slow disk, until the event that is returned has been set."""
    go_on = Event()

    def hold(owner, name):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given: go_on.wait(60) and real(*given))
        return go_on

    yield hold
    go_on.set()


@pytest.fixture
def saving(window, file, hold_up):
    """An edit of the first row is being saved, and is written once this event is set."""
    go_on = hold_up(editing, "write_together")
    do.type_cell(window.suite_page.table, 0, 2, "first")
    do.shortcut(window, "Ctrl+S")
    assert window.files.saving
    return go_on


@pytest.fixture
def cancelling(monkeypatch):
    """Presses Escape in the dialog of a wait."""
    monkeypatch.setattr(waiting, "_QUIET_MS", 0)

    def press():
        if isinstance(dialog := QApplication.activeModalWidget(), waiting.WaitDialog):
            QTest.keyClick(dialog, Qt.Key.Key_Escape)

    timer = QTimer(interval=5)
    timer.timeout.connect(press)
    yield timer
    timer.stop()


def outputs(file):
    return [json.loads(line)["output"] for line in file.read_text().splitlines()[:2]]


def finish(window, saving):
    saving.set()
    do.wait_until(lambda: not window.files.saving)


def test_an_edit_made_during_a_save_stays_unsaved_and_recoverable_until_the_next(window, file, saving):
    do.type_cell(window.suite_page.table, 1, 2, "second")
    assert outputs(file) == ["a", "a"]
    finish(window, saving)
    assert outputs(file) == ["first", "a"]
    assert window.isWindowModified()

    def is_kept():
        unsaved = window.safety.copy.exists() and read_unsaved(window.safety.copy)
        return (
            unsaved and unsaved.digests[str(file.resolve())] == window.files.workspace.versions.digests[file.resolve()]
        )

    do.wait_until(is_kept)
    assert read_unsaved(window.safety.copy).case_files[file.name] == list(window.suite_page.model.sheet.records)
    with do.answering():
        window.safety.look_at_disk()
        do.shortcut(window, "Ctrl+S")
        finish(window, saving)
    assert outputs(file) == ["first", "second"]
    assert not window.isWindowModified()
    do.wait_until(lambda: not window.safety.copy.exists())


def test_undoing_during_a_save_leaves_the_project_modified(window, file, saving):
    do.shortcut(window, "Ctrl+Z")
    finish(window, saving)
    assert window.isWindowModified()
    do.shortcut(window, "Ctrl+S")
    finish(window, saving)
    assert outputs(file) == ["a", "a"]


def test_closing_waits_for_the_save_and_asks_nothing(window, file, saving):
    QTimer.singleShot(50, saving.set)
    with do.answering():
        assert window.close()
    assert outputs(file) == ["first", "a"]


def test_a_run_waits_for_the_save(window, file, saving):
    seen = []
    window.runner.busy_changed.connect(lambda: seen.append(outputs(file)))
    QTimer.singleShot(50, saving.set)
    do.shortcut(window, "F5")
    do.wait_for_run(window)
    assert seen[0] == ["first", "a"]


def test_a_save_that_fails_on_closing_says_so_and_keeps_the_window_and_the_edit(window, file):
    do.type_cell(window.suite_page.table, 0, 2, "first")
    project = window.session.project.path.read_bytes()
    file.unlink()
    file.mkdir()
    with do.answering("Save", "OK") as said:
        assert not window.close()
    assert "was not saved" in said[1]
    assert window.isWindowModified()
    assert window.session.project.path.read_bytes() == project
    assert window.suite_page.model.sheet.records[0]["output"] == "first"


def test_cancelling_a_slow_open_keeps_the_open_project(window, file, hold_up, cancelling):
    before = window.session.project
    hold_up(editing.Workspace, "open")
    cancelling.start()
    with do.answering():
        window.files.open(before.path)
    assert window.session.project is before


def test_cancelling_a_slow_edit_changes_nothing(window, file, hold_up, cancelling):
    before, go_on = window.session.project, hold_up(Sheet, "without")
    do.activate(window)
    do.click_index(window.suite_page.table, window.suite_page.model.index(0, 1))
    cancelling.start()
    do.shortcut(window, "Ctrl+Delete")
    cancelling.stop()
    go_on.set()
    assert window.session.project is before
    assert "cancelled" in window.statusBar().currentMessage()
    QApplication.processEvents()
    do.shortcut(window, "Ctrl+Delete")
    assert len(window.suite_page.model.sheet.records) == COUNT - 1


def test_the_queues_of_a_large_run_count_labels_as_they_are_given_and_undone(window, file):
    do.run_suite(window)
    do.wait_until(lambda: window.focus.overview)
    window.session.go(LABELLING)
    page = window.views.pages["Label"]
    card = page.cards["random"]
    do.wait_until(card.start.isEnabled)
    do.click(card.start)
    for key in "P", "F", "P", "Ctrl+Z", "Esc":
        do.shortcut(window, key)
    do.wait_until(lambda: card.progress.text() == f"2 of {COUNT:,} labelled")
    labels = [record.get("label") for record in window.session.project.case_files[file.name]]
    assert sorted(filter(None, labels)) == ["fail", "pass"]


@pytest.mark.parametrize("name", ["long.jsonl", "long.csv", "long.json"])
def test_packed_cases_are_run_searched_edited_kept_and_saved_like_any_others(window, tmp_path, monkeypatch, name):
    monkeypatch.setattr(editing, "_MOST_BYTES_UNPACKED", 0)
    texts = [f"“{word}” " * 500 for word in ("one", "two", "three")]
    records = [{"id": f"c{n}", "log": json.dumps({"reply": text}), "expected": text} for n, text in enumerate(texts)]
    file = tmp_path / name
    file.write_bytes(new_content(file, records))
    path = write_project(tmp_path, SAME, name)
    path.write_text(path.read_text() + "    columns: {log.reply: output}\n")
    window.files.open(path)
    assert set(map(type, window.session.project.case_files[name])) == {PackedRecord}
    do.run_suite(window)
    assert [result.status for result in window.runner.results] == ["pass"] * 3

    do.go(window, "suite", "suite")
    page = window.suite_page
    do.retype(page.search, "two")
    assert list(page.model.rows) == [1]
    do.activate(window)
    do.click_index(page.table, page.model.index(0, 3))
    QApplication.clipboard().setText("other")
    do.shortcut(window, "Ctrl+V")
    do.wait_until(lambda: [result.status for result in window.runner.results] == ["pass", "fail", "pass"])
    records[1]["expected"] = "other"
    do.wait_until(window.safety.copy.exists)
    assert read_unsaved(window.safety.copy).case_files[name] == records
    do.shortcut(window, "Ctrl+S")
    assert list(read_records(file)) == records


def test_an_edit_made_during_a_run_is_judged_when_it_ends(window, file, hold_up):
    go_on = hold_up(Store, "add")
    do.shortcut(window, "F5")
    do.wait_until(lambda: window.runner.run)
    do.type_cell(window.suite_page.table, 0, 3, "other")
    go_on.set()
    do.wait_until(lambda: window.runner.live)
    assert (window.runner.tally.passed, window.runner.live.flips) == (COUNT, {0: "pass"})


def test_every_row_of_a_run_in_several_batches_gets_its_output(window, file):
    do.run_suite(window)
    model = window.results.model
    do.wait_until(lambda: {model.cell_text(result, OUTPUT) for result in model.rows} == {"a"})
    assert len(model.rows) == COUNT
