from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import workbench
from tests.gui import gestures as do
from tests.projects import case, write_project
from workbench.gui.session import Place
from workbench.gui.views.frame import ViewFrame

CONTAINS = "has: {type: contains, part: a, in: {text: got}}\ncheck: {type: output, in: {value: has}}"
JUDGE = "judge: {type: yes_no, expectation: Polite., in: {output: got}}\ncheck: {type: output, in: {value: judge}}"


def opened(window, folder, view, nodes, cases):
    window.session.open(workbench.load(write_project(folder, nodes, cases)))
    window.session.go(Place("view", view))
    return window.findChild(ViewFrame).pages[view]


def measure(page):
    do.click(page.start)
    do.wait_until(lambda: not page.work.busy)


def test_correcting_labels_by_keyboard_starts_with_disagreements(window, tmp_path):
    page = opened(window, tmp_path, "Calibrate", CONTAINS, [case(text) | {"label": "pass"} for text in "ab"])
    measure(page)
    assert [row[4] for row in page.queue.rows] == ["False failure", "Agrees"]
    QTest.keyClick(page.queue.view, Qt.Key.Key_N)
    QTest.keyClicks(window.focusWidget(), "off topic\r")
    QTest.keyClick(window.focusWidget(), Qt.Key.Key_F)
    cases = window.session.project.suites["suite"].cases
    assert [(each["label"], each.get("label_note")) for each in cases] == [("pass", None), ("fail", "off topic")]
    assert page.figures.rows[0][2].startswith("1.00")
    window.session.undo_stack.undo()
    assert page.figures.rows[0][2].startswith("0.00")


def test_a_survivor_is_dismissed_and_saved(window, tmp_path):
    page = opened(window, tmp_path, "Mutate", CONTAINS, [case("a")])
    measure(page)
    QTest.keyClick(page.queue.view, Qt.Key.Key_H)
    assert "No mutant survived" in page.status.text()
    page.queue.view.selectRow(0)
    QTest.keyClick(page.queue.view, Qt.Key.Key_S)
    assert window.session.project.suites["suite"].cases[1]["must_fail"] is True


def test_no_paid_call_is_made_unasked(window, tmp_path, model_server, monkeypatch):
    monkeypatch.setattr("workbench.runs.estimate.cost_of", lambda *_: 0.01)
    page = opened(window, tmp_path, "Mutate", JUDGE, [case("a")])
    with do.answering("Cancel"):
        measure(page)
    assert "Cancelled" in page.status.text()
    assert not model_server.requests
