"""Where the keyboard goes in dialogs, and when a page or a form is left."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from tests.gui import gestures as do
from tests.gui.test_start import drop
from workbench.gui.suites.value_dialog import ValueDialog


def shown(qtbot, dialog):
    qtbot.addWidget(dialog)
    dialog.show()
    do.activate(dialog)
    return dialog


def press(key):
    QTest.keyClick(QApplication.focusWidget(), key)
    return QApplication.focusWidget()


def test_enter_on_cancel_cancels(qtbot):
    dialog = shown(qtbot, ValueDialog(None, "Output", "Hello"))
    *_, cancel = [press(Qt.Key.Key_Tab) for _ in range(3)]
    assert cancel.text() == "Cancel"
    with qtbot.waitSignal(dialog.finished) as finished:
        press(Qt.Key.Key_Return)
    assert finished.args == [QDialog.DialogCode.Rejected]


def test_broken_json_is_placed_by_its_line(qtbot):
    dialog = shown(qtbot, ValueDialog(None, "Expected", {}))
    dialog.text.setPlainText('{\n  "city": "Malmö",\n  "days": ?\n}')
    assert dialog.fault.text().endswith("in line 3.")


@pytest.mark.parametrize("key", [Qt.Key.Key_Tab, Qt.Key.Key_Backtab])
def test_tab_follows_the_layout_of_the_start_dialog_and_stops_at_the_chosen_template(window, tmp_path, key):
    (log := tmp_path / "logs.csv").write_text("question,answer\nHello?,Good morning.\n")

    def tab_round(dialog):
        do.wait_until(dialog.ok.hasFocus)
        stops = []
        for _ in range(6):
            QTest.keyClick(dialog.focusWidget(), key)
            stops.append(dialog.focusWidget())
        dialog.reject()
        return [stop.accessibleName() or stop.text() for stop in stops]

    [stops] = drop(window, log, tab_round)
    columns = ["What question holds", "What answer holds"]
    between = ["Cancel", *columns, "Plain replies", "Add Path…"]
    assert stops == [*(between if key == Qt.Key.Key_Tab else reversed(between)), "Start with 1 Case"]


def test_escape_leads_from_the_settings_back_to_the_canvas(window):
    window.files.open_example("support")
    canvas = window.graph_page.canvas
    do.click_node(canvas, "fast enough")
    do.shortcut(window, "Ctrl+4")
    assert window.settings.isAncestorOf(QApplication.focusWidget())
    assert press(Qt.Key.Key_Escape) is canvas.viewer
    assert canvas.selected() == ["fast enough"]


def test_a_new_panel_takes_the_keyboard_and_gives_it_to_the_page_that_follows(window):
    window.files.open_example("stock")
    do.activate(window)
    window.tree.setFocus()
    window.tree.panel_actions["invariants"].trigger()
    assert QApplication.focusWidget() is window.panel_frame.page.lines
    do.shortcut(window, "F5")
    do.wait_for_run(window)
    do.wait_until(lambda: window.session.place.kind == "graph")
    assert window.graph_page.isAncestorOf(QApplication.focusWidget())
