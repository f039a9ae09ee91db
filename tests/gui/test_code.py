"""The code editor, and tool calls in the inspector."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from tests.gui import gestures as do
from tests.model_server import Answer
from tests.projects import case, write_project
from workbench.gui import theme
from workbench.gui.settings.code_box import CodeBox

SCRIPT = "script: {type: code, in: {value: got}}\ncheck: {type: output, in: {value: script}}"


@pytest.fixture
def box(window, tmp_path):
    window.files.open(write_project(tmp_path, SCRIPT, [case("a")]))
    window.focus.reveal.emit("script")
    found = window.settings.findChild(CodeBox, "code")
    QApplication.processEvents()
    found.setFocus()
    return found


def code(window):
    return window.session.project.graphs["main"].nodes["script"].settings["code"]


def test_typing_indents_and_the_code_runs(window, box):
    QTest.keyClicks(box, "if inputs:")
    QTest.keyClick(box, Qt.Key.Key_Return)
    QTest.keyClick(box, Qt.Key.Key_Tab)
    QTest.keyClicks(box, "return True")
    assert code(window) == "if inputs:\n        return True"
    QTest.keyClick(box, Qt.Key.Key_Backtab)
    assert code(window) == "if inputs:\n    return True"
    do.run_suite(window)
    assert window.results.model.index(0, 1).data() == "pass"


def test_the_keyboard_reaches_the_larger_editor_which_shows_problems(window, box):
    QTest.keyClick(box, Qt.Key.Key_Escape)
    QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Space)
    dialog = QApplication.activeModalWidget()
    large = dialog.findChild(CodeBox)
    QTest.keyClicks(large, "x = = 1")
    do.wait_until(lambda: any("Line 1: SyntaxError" in label.text() for label in dialog.findChildren(QLabel)))
    QTest.keyClick(large, Qt.Key.Key_Escape)
    assert (dialog.isVisible(), code(window), box.toPlainText()) == (False, "x = = 1", "x = = 1")


def test_highlighting_follows_the_theme(box):
    box.insertPlainText('\n"😀" or x')
    for name in "dark", "light":
        theme.apply(name)
        QApplication.processEvents()
        span = box.document().lastBlock().layout().formats()[-1]
        assert (span.start, span.length, span.format.foreground().color()) == (5, 2, theme.color("boolean"))


def test_the_inspector_shows_tool_calls(window, model_server, tmp_path):
    model_server.script = Answer(calls=[("weather", {"city": "Oslo"})])
    nodes = """
    tool: {type: tool, name: weather}
    chat: {type: chat, prompt: Hi, in: {tools: tool}}
    check: {type: output, kind: string, in: {value: chat}}
    """
    window.files.open(write_project(tmp_path, nodes, [case("a")]))
    do.run_suite(window)
    window.focus.reveal.emit("chat")
    assert "Oslo" in window.inspector.toPlainText().partition("Tool call: weather (call_1)")[2].partition("Raw")[0]
