import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication

from tests.gui import gestures as do
from tests.projects import SAME, write_project
from workbench import load
from workbench.cases.export import export
from workbench.cases.files import read_records
from workbench.document.case import fingerprint
from workbench.document.fields import PLAIN

CASES = [{"id": "a", "output": "one", "expected": "one"}, {"id": "3", "output": {"n": 1}, "note": "kept"}]


@pytest.fixture
def show(window, tmp_path):
    def opened(cases, **parts):
        window.files.open(write_project(tmp_path, SAME, cases, **parts))
        do.go(window, "suite", "suite")
        return window.suite_page

    return opened


def held(window):
    return list(window.suite_page.model.sheet.records)


def press(window, row, column, keys):
    table = window.suite_page.table
    do.activate(table)
    do.click_index(table, table.model().index(row, column))
    do.shortcut(window, keys)


def test_rows_come_and_go_with_ids_of_their_own_and_undo(window, show):
    page = show(CASES)
    do.click_action(window, page.add)
    press(window, 0, 1, "Ctrl+D")
    assert page.model.sheet.ids(range(4)) == ["a", "a-2", "3", "4"]
    assert page.selected_ids() == ["a-2"]
    do.type_cell(page.table, 1, 0, "a")
    assert "Rows 1 and 2" in window.statusBar().currentMessage()
    do.type_cell(page.table, 1, 5, "fail")
    press(window, 1, 2, "Delete")
    with do.answering(lambda dialog: (dialog.setTextValue("x, y"), dialog.accept())):
        do.shortcut(window, "Ctrl+T")
    press(window, 0, 0, "Ctrl+Delete")
    labelled = {"label": "fail", "label_for": fingerprint({"value": "one"})}
    assert held(window)[0] == {"id": "a-2", "expected": "one", "tags": ["x", "y"]} | labelled
    for _ in range(6):
        do.shortcut(window, "Ctrl+Z")
    assert held(window) == CASES


def test_adding_a_case_keeps_what_was_being_typed(window, show):
    show(CASES)
    press(window, 0, 1, "F2")
    do.retype(QApplication.focusWidget(), "typed")
    QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Return, Qt.KeyboardModifier.ControlModifier)
    assert [record.get("input") for record in held(window)] == ["typed", None, None]


def test_pasting_grows_the_table_and_copying_keeps_types(window, show):
    page = show([])
    QApplication.clipboard().setText('Expected\tInput\r\n007\t"two\nlines"\r\n')
    do.activate(page)
    page.setFocus()
    do.shortcut(window, "Ctrl+V")
    assert held(window) == [{"Expected": "007", "Input": "two\nlines"}]
    QApplication.clipboard().setText('=1\t7\n{"n": 1}\t\n')
    press(window, 0, 2, "Ctrl+V")
    assert held(window) == [{"Expected": "7", "Input": "two\nlines", "output": "=1"}, {"output": {"n": 1}}]
    press(window, 0, 2, "Ctrl+C")
    assert QApplication.clipboard().text() == "'=1"
    press(window, 1, 1, "Ctrl+V")
    assert held(window)[1]["input"] == "=1"
    QApplication.clipboard().clear()


def test_edits_under_a_search_reach_the_right_case(window, show):
    page = show(CASES)
    do.retype(page.search, "KEPT")
    assert page.model.rowCount() == 1

    def edit(dialog):
        dialog.text.setPlainText("{")
        assert not dialog.ok.isEnabled()
        dialog.text.setPlainText('{"n": [true]}')
        do.click(dialog.ok)

    with do.answering(edit):
        press(window, 0, 2, "F2")
        QTest.qWait(20)
    press(window, 0, 2, "Ctrl+E")
    assert held(window) == [CASES[0], CASES[1] | {"output": {"n": [True]}, "expected": {"n": [True]}}]


def test_a_dropped_file_is_mapped_edited_and_saved_as_it_was(window, show, tmp_path):
    page, path, data = show([]), tmp_path / "mine.csv", QMimeData()
    path.write_text("Title\ninput;Answer;Gold;Notes\nq;a;b;n\n")
    data.setUrls([QUrl.fromLocalFile(path)])

    def confirm(dialog):
        assert [box.currentText() for box in dialog.boxes.values()] == ["input", "output", "expected", "metadata"]
        assert dialog.preview.item(1, 2).text() == "b"
        do.click(dialog.ok)

    with do.answering(confirm):
        for kind in QDragEnterEvent, QDropEvent:
            QApplication.sendEvent(page, kind(QPointF(5, 5), Qt.DropAction.CopyAction, data, do.LEFT, do.PLAIN))
        do.wait_until(lambda: held(window))
    do.type_cell(page.table, 0, 3, "=a")
    do.type_cell(page.table, 0, 4, "x;y")
    assert window.files.save()
    assert path.read_text() == "Title\ninput;Answer;Gold;Notes;tags\nq;a;=a;n;x, y\n"
    assert load(window.session.project.path).suites["suite"].columns == {"Answer": "output", "Gold": "expected"}


@pytest.mark.parametrize(("answer", "name"), [("CSV Copy", "book.csv"), ("JSON Lines Copy", "book.jsonl")])
def test_a_workbook_is_edited_in_a_copy(window, show, tmp_path, answer, name):
    export(tmp_path / "book.xlsx", [{"output": "a", "expected": "b"}], PLAIN)
    before = (tmp_path / "book.xlsx").read_bytes()
    show("book.xlsx")
    with do.answering("Cancel"):
        press(window, 0, 2, "Ctrl+E")
    assert not window.isWindowModified()
    with do.answering(answer):
        press(window, 0, 2, "Ctrl+E")
    assert window.files.save()
    assert list(read_records(tmp_path / name)) == [{"output": "a", "expected": "a"}]
    assert (tmp_path / "book.xlsx").read_bytes() == before


def test_export_spares_the_suites_own_file(window, show, tmp_path):
    (tmp_path / "own.csv").write_text("output\n=1\n")
    page = show("own.csv")
    with do.answering(tmp_path / "own.csv", "Yes", "OK") as said:
        page.export.trigger()
    assert "The project uses" in said[-1]
    with do.answering(tmp_path / "out.csv"):
        page.export.trigger()
    assert (tmp_path / "out.csv").read_text("utf-8-sig") == "output\n'=1\n"


def test_a_targets_output_is_accepted_from_the_results(window, show):
    echo = "value: {type: input}\nout: {type: output, kind: any, in: {value: value}}"
    page = show([{"input": "hi", "expected": "no"}], graphs={"echo": echo}, target="echo")
    do.run_suite(window)
    do.activate(window.results.table)
    do.click_index(window.results.table, window.results.model.index(0, 0))
    assert window.accept_results in window.results.table.actions()
    do.shortcut(window, "Ctrl+E")
    assert window.statusBar().currentMessage() == "Accepted 1 output as expected."
    do.go(window, "suite", "suite")
    assert held(window) == [{"input": "hi", "expected": {"out": "hi"}}]
    do.type_cell(page.table, 0, 1, "other")
    window.accept_results.trigger()
    assert "has changed since this run" in window.statusBar().currentMessage()


def test_must_fail_marks_a_mixed_selection_and_then_unmarks_it(window, show):
    page = show([CASES[0] | {"must_fail": True}, CASES[1]])
    press(window, 0, 0, "Ctrl+A")
    do.shortcut(window, "Ctrl+Shift+M")
    assert [page.model.index(row, 5).data() for row in (0, 1)] == ["must fail"] * 2
    do.shortcut(window, "Ctrl+Shift+M")
    assert held(window) == CASES


def test_the_edit_menu_follows_the_editor(window, show):
    page = show(CASES)
    edit = window.menuBar().actions()[1].menu()
    do.click_index(page.table, page.model.index(0, 2))
    next(item for item in edit.actions() if item.iconText() == "Cut").trigger()
    assert (QApplication.clipboard().text().strip(), held(window)[0]) == ("one", {"id": "a", "expected": "one"})
    do.go(window, "graph", next(iter(window.session.project.graphs)))
    assert window.graph_page.canvas.actions_by_name["cut"] in edit.actions()
    assert page.cases.cut not in edit.actions()


def test_the_minimum_kappa_is_set_and_unset(window, show):
    box = show(CASES).form.kappa
    for typed, kept in ("0.8", 0.8), ("0", None):
        box.selectAll()
        QTest.keyClicks(box, typed)
        QTest.keyClick(box, Qt.Key.Key_Return)
        assert window.session.project.suites["suite"].min_kappa == kept


def test_labelling_a_workbooks_case_in_calibrate_offers_a_copy(window, show, tmp_path):
    export(tmp_path / "book.xlsx", (CASES[0] | {"label": "fail"},), PLAIN)
    show("book.xlsx")
    do.go(window, "view", "Calibrate")
    page = window.views.pages["Calibrate"]
    do.click(next(item for item in page.findChildren(QAbstractButton) if item.text() == "Calibrate"))
    do.wait_until(lambda: page.at >= 0)
    with do.answering("CSV Copy"):
        do.click(next(item for item in page.findChildren(QAbstractButton) if item.text().startswith("Pass")))
    project = window.session.project
    assert project.case_files[project.suites["suite"].cases][0]["label"] == "pass"


def test_context_and_metadata_are_shown_and_edited(window, show):
    page = show([{"output": "one", "tier": "gold"}])
    assert page.model.index(0, 7).data() == '{"tier": "gold"}'
    do.type_cell(page.table, 0, 6, '["a", "b"]')
    QApplication.clipboard().setText('{"tier": "free", "seats": 2}')
    press(window, 0, 7, "Ctrl+V")
    assert held(window) == [{"output": "one", "tier": "free", "context": ["a", "b"], "seats": 2}]
