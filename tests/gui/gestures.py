"""Real mouse and key gestures on a shown Canvas. Ports are written `node.port`."""

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from workbench.document.model import Wire
from workbench.gui.canvas.palette import Search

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


def focus(canvas):
    canvas.window().activateWindow()
    assert QTest.qWaitForWindowActive(canvas.window())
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
    return next((search for search in canvas.findChildren(Search) if search.isVisible()), None)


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
