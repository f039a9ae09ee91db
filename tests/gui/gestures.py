"""Real mouse and key gestures on a shown Canvas or Window. Ports are written `node.port`."""

import time
from contextlib import contextmanager

from PySide6.QtCore import QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QInputDialog, QLineEdit, QToolButton

from workbench.document.model import Wire
from workbench.gui.canvas.palette import PickerPopup
from workbench.gui.waiting import WaitDialog

LEFT = Qt.MouseButton.LeftButton
PLAIN = Qt.KeyboardModifier.NoModifier


def node_point(canvas, name):
    box = canvas.board.cards[name].box
    return canvas.viewer.mapFromScene(QPointF(box.center().x(), box.top() + 20))


def output_point(canvas, address):
    """A bare node name means its first output."""
    node, port = Wire.parse(address)
    dots = canvas.board.cards[node].outputs
    return canvas.viewer.mapFromScene(dots[port or next(iter(dots))].scenePos())


def input_point(canvas, address):
    node, port = Wire.parse(address)
    return canvas.viewer.mapFromScene(canvas.board.cards[node].inputs[port].scenePos())


def empty_point(canvas):
    """A point in view with no node, port or wire near it."""
    viewer, board = canvas.viewer, canvas.board
    for y in range(viewer.height() - 8, 0, -20):
        for x in range(8, viewer.width(), 20):
            point = viewer.to_scene(QPointF(x, y))
            if not (board.card_at(point) or board.dot_at(point) or board.cable_at(point)):
                return QPoint(x, y)
    raise AssertionError("The view is full.")


def activate(widget):
    def active():
        widget.window().activateWindow()
        return QTest.qWaitForWindowActive(widget.window(), 50)

    # Asked again, since with no window manager a dialog that closes meanwhile leaves no window active.
    wait_until(active, 10)


def focus(canvas):
    activate(canvas)
    canvas.setFocus()


def press(canvas, key, modifiers=PLAIN):
    focus(canvas)
    QTest.keyClick(canvas.viewer, key, modifiers)


def hold(canvas, start, end, modifiers=PLAIN, button=LEFT):
    """A drag that is not yet released."""
    viewport = canvas.viewer.viewport()
    QTest.mousePress(viewport, button, modifiers, start)
    QTest.mouseMove(viewport, (start + end) / 2)
    QTest.mouseMove(viewport, end)


def release(canvas, point, modifiers=PLAIN, button=LEFT):
    QTest.mouseRelease(canvas.viewer.viewport(), button, modifiers, point)


def drag(canvas, start, end, modifiers=PLAIN, button=LEFT):
    hold(canvas, start, end, modifiers, button)
    release(canvas, end, modifiers, button)


def click_node(canvas, name, modifiers=PLAIN):
    QTest.mouseClick(canvas.viewer.viewport(), LEFT, modifiers, node_point(canvas, name))


def double_click_node(canvas, name):
    QTest.mouseDClick(canvas.viewer.viewport(), LEFT, PLAIN, node_point(canvas, name))


def drag_node(canvas, name, across, down):
    start = node_point(canvas, name)
    drag(canvas, start, start + QPoint(across, down))


def wire(canvas, source, target):
    """Both ports must be in view: call `canvas.fit()` first if they may not be."""
    drag(canvas, output_point(canvas, source), input_point(canvas, target))


def open_search(canvas):
    return next((search for search in canvas.findChildren(PickerPopup) if search.isVisible()), None)


def choose(canvas, text):
    """Type in the open search and take its best match."""
    field = open_search(canvas).types.search
    QTest.keyClicks(field, text)
    QTest.keyClick(field, Qt.Key.Key_Return)
    QApplication.processEvents()


def add_by_search(canvas, text, at=None):
    """Tab, type and Enter. Returns the new node's name."""
    if at is not None:
        QTest.mouseClick(canvas.viewer.viewport(), LEFT, PLAIN, at)
    press(canvas, Qt.Key.Key_Tab)
    choose(canvas, text)
    [name] = canvas.selected()
    return name


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        QApplication.processEvents()
        # Unlike QTest.qWait, this lets a run's thread have the interpreter.
        time.sleep(0.005)


def click(widget):
    QApplication.processEvents()
    assert widget.isVisible()
    assert widget.isEnabled()
    QTest.mouseClick(widget, LEFT)


def click_action(window, action):
    """Click the toolbar button that stands for the action."""
    QApplication.processEvents()
    click(
        next(item for item in window.findChildren(QToolButton) if item.defaultAction() is action and item.isVisible())
    )


def click_index(view, index):
    QApplication.processEvents()
    assert view.isVisible()
    view.scrollTo(index)
    QTest.mouseClick(view.viewport(), LEFT, PLAIN, view.visualRect(index).center())


def go(window, kind, name):
    """Click a graph or a suite in the project tree."""
    tree = window.tree.tree
    click_index(tree, tree.indexFromItem(window.tree.items[kind, name]))


def shortcut(window, keys):
    activate(window)
    QTest.keySequence(QApplication.focusWidget() or window, QKeySequence(keys))


def retype(field, text):
    field.setFocus()
    QTest.keySequence(field, QKeySequence.StandardKey.SelectAll)
    QTest.keyClicks(field, text)


def type_cell(table, row, column, text):
    activate(table)
    click_index(table, table.model().index(row, column))
    QTest.keyClick(table, Qt.Key.Key_F2)
    editor = QApplication.focusWidget()
    retype(editor, text)
    QTest.keyClick(editor, Qt.Key.Key_Return)
    QApplication.processEvents()


def wait_for_run(window):
    wait_until(lambda: not window.runner.busy)


def run_suite(window):
    click_action(window, window.commands.run_suite)
    wait_for_run(window)


@contextmanager
def answering(*answers):
    """Answer the dialogs that the block opens, in turn: a button's caption, a path, or a function of the dialog.

    Yields the list of what each said. A dialog too many, too few or of the wrong kind fails the test.
    """
    waiting, said, faults = list(answers), [], []

    def answer():
        dialog = QApplication.activeModalWidget()
        if dialog is None or isinstance(dialog, WaitDialog):
            return
        try:
            assert waiting, "No answer is left."
            said.append(_answer(dialog, waiting.pop(0)))
        except Exception as error:  # noqa: BLE001 - raised once the dialog's event loop has ended
            faults.append(error)
            dialog.reject()

    timer = QTimer(interval=5)
    timer.timeout.connect(answer)
    timer.start()
    try:
        yield said
    finally:
        timer.stop()
    if faults:
        raise faults[0]
    assert not waiting, f"No dialog asked for {waiting}."


def _answer(dialog, answer):
    if callable(answer):
        return answer(dialog)
    if isinstance(dialog, QFileDialog):
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(answer))
        # Accepting may open a question about replacing the file, which a timer still in its slot could not answer.
        QTimer.singleShot(0, dialog, dialog.accept)
        return dialog.windowTitle()
    if isinstance(dialog, QInputDialog):
        dialog.setTextValue(str(answer))
        dialog.accept()
        return dialog.windowTitle()
    [button] = [button for button in dialog.buttons() if button.text().replace("&", "") == answer]
    QTest.mouseClick(button, LEFT)
    return dialog.text()
