"""The viewport: pan and zoom, and which gesture a press starts.

NodeViewer's own handlers change the scene before they report, and track modifier keys by hand, so they are replaced.
"""

import math

from NodeGraphQt.widgets.viewer import NodeViewer
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QDragMoveEvent,
    QDropEvent,
    QFocusEvent,
    QFontMetricsF,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QFrame, QGraphicsScene, QGraphicsView, QToolTip

from workbench.gui import theme, widgets
from workbench.gui.canvas.board import Board
from workbench.gui.canvas.card import font
from workbench.gui.canvas.gestures import Band, CutWires, Gesture, Move, Pan
from workbench.gui.canvas.palette import dragged_type
from workbench.gui.canvas.wiring import Wiring
from workbench.gui.session import Session

MIN_ZOOM, MAX_ZOOM = 0.02, 2.5

_Key, _Button, _Modifier = Qt.Key, Qt.MouseButton, Qt.KeyboardModifier
_ARROWS = {_Key.Key_Left: (-1, 0), _Key.Key_Right: (1, 0), _Key.Key_Up: (0, -1), _Key.Key_Down: (0, 1)}
_GRID, _PADDING = 24, 24
_READABLE_ZOOM = 0.7


class Viewer(NodeViewer):
    activated = Signal(str)
    escaped = Signal()
    search_wanted = Signal()
    menu_wanted = Signal(object)
    arrow_pressed = Signal(int, int, bool, bool)
    """Across, down, and whether Shift and Ctrl are held."""
    type_dropped = Signal(str, QPointF)
    wire_dropped = Signal(object, QPointF)
    view_changed = Signal()

    def __init__(self, session: Session) -> None:
        self.centre, self.zoom = QPointF(), 1.0
        self.fit_pending = False
        """The graph is fitted again at each resize until it is first painted."""
        self.pointer: QPointF | None = None
        self._gesture: Gesture | None = None
        self._pressed, self._button = QPointF(), _Button.NoButton
        self._dragging = self._space = False
        super().__init__()
        self.board = Board(session, self.scene())
        self._ctx_menu_bar.deleteLater()
        self.scene().setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.setCacheMode(QGraphicsView.CacheModeFlag.CacheNone)
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.FullViewportUpdate)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.viewport().setMouseTracking(True)
        self.setAccessibleName("Graph canvas")

    def look_at(self, centre: QPointF, zoom: float) -> None:
        self.centre, self.zoom, self.fit_pending = centre, min(max(zoom, MIN_ZOOM), MAX_ZOOM), False
        self._update_scene()
        self.view_changed.emit()

    def _update_scene(self) -> None:
        # A scene smaller than the view is centred in it, whatever the view's size.
        self.setSceneRect(QRectF(self.centre.x() - 0.5, self.centre.y() - 0.5, 1, 1))
        self.setTransform(QTransform.fromScale(self.zoom, self.zoom))
        self.viewport().update()

    def to_scene(self, point: QPointF) -> QPointF:
        return self.centre + (point - QRectF(self.viewport().rect()).center()) / self.zoom

    def visible_area(self) -> QRectF:
        return QRectF(self.to_scene(QPointF()), self.to_scene(QRectF(self.viewport().rect()).bottomRight()))

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        zoom = min(max(self.zoom * factor, MIN_ZOOM), MAX_ZOOM)
        fixed = self.centre if about is None else about
        self.look_at(fixed + (self.centre - fixed) * (self.zoom / zoom), zoom)

    def fit(self, *, pending: bool = False) -> None:
        box = self.board.bounds(self.board.cards)
        self.look_at(box.center(), min(1, self._zoom_for(box)))
        self.fit_pending = pending or not self.isVisible()

    def _zoom_for(self, box: QRectF) -> float:
        room = QRectF(self.viewport().rect()).adjusted(_PADDING, _PADDING, -_PADDING, -_PADDING)
        return min(room.width() / max(box.width(), 1), room.height() / max(box.height(), 1))

    def reveal(self, box: QRectF) -> None:
        """Scroll, and zoom out, no more than it takes to show the box."""
        if box.isEmpty() or self.fit_pending or self.visible_area().contains(box):
            return
        self.look_at(self.centre, min(self.zoom, self._zoom_for(box)))
        edge = _PADDING / self.zoom
        view = self.visible_area().adjusted(edge, edge, -edge, -edge)
        across = min(box.left() - view.left(), 0) or max(box.right() - view.right(), 0)
        down = min(box.top() - view.top(), 0) or max(box.bottom() - view.bottom(), 0)
        self.look_at(self.centre + QPointF(across, down), self.zoom)

    def reveal_with(self, box: QRectF, around: QRectF) -> None:
        """Show the box, and all that is around it if that stays readable."""
        self.fit_pending = False
        self.reveal(around if self._zoom_for(around) >= _READABLE_ZOOM else box)

    def cancel_gesture(self) -> None:
        if gesture := self._end_gesture():
            gesture.cancel()

    def _end_gesture(self) -> Gesture | None:
        gesture, self._gesture, self._dragging = self._gesture, None, False
        self.viewport().unsetCursor()
        self.viewport().update()
        return gesture

    def _gesture_for(self, event: QMouseEvent) -> Gesture | None:
        point, keys = self.to_scene(event.position()), event.modifiers()
        alt, shift = bool(keys & _Modifier.AltModifier), bool(keys & _Modifier.ShiftModifier)
        extend = shift or bool(keys & _Modifier.ControlModifier)
        if event.button() != _Button.LeftButton:
            return Pan(self, point) if event.button() == _Button.MiddleButton else None
        if alt or self._space:
            return CutWires(self, point) if alt and shift else Pan(self, point)
        if dot := self.board.dot_at(point):
            if dot.connected_pipes and (dot.is_input or dot.ghost):
                cable = dot.connected_pipes[0]
                return Wiring(self, point, cable.source if dot.is_input else cable.target, cable)
            return Wiring(self, point, dot)
        if card := self.board.card_at(point):
            return Move(self, point, card.id, extend)
        if not extend and (cable := self.board.cable_at(point)):
            far = max(cable.source, cable.target, key=lambda end: QLineF(end.scenePos(), point).length())
            return Wiring(self, point, far, cable)
        return Band(self, point, extend)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = self.to_scene(event.position())
        if event.button() == Qt.MouseButton.LeftButton and not self.board.card_at(point):
            self.board.choose_count(point)
        self.setFocus()
        self.pointer = event.position()
        if self._gesture:
            self.cancel_gesture()
        else:
            self._pressed, self._button, self._gesture = event.position(), event.button(), self._gesture_for(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointer = event.position()
        point = self.to_scene(event.position())
        if self._gesture is None:
            on_port = Qt.CursorShape.CrossCursor if self.board.dot_at(point) else Qt.CursorShape.ArrowCursor
            self.viewport().setCursor(Qt.CursorShape.OpenHandCursor if self._space else on_port)
        elif self._dragging or (event.position() - self._pressed).manhattanLength() > 4:
            self._dragging, self._gesture.point = True, point
            self.viewport().setCursor(self._gesture.cursor)
            self._gesture.drag()
            self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() != self._button:
            return
        self.mouseMoveEvent(event)
        dragged = self._dragging
        if gesture := self._end_gesture():
            (gesture.drop if dragged else gesture.click)()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        point = self.to_scene(event.position())
        plain = event.button() == _Button.LeftButton and not event.modifiers() and not self._space
        if not plain or self.board.dot_at(point):
            self.mousePressEvent(event)
        elif card := self.board.card_at(point):
            self.board.select([card.id])
            self.activated.emit(card.id)
        else:
            self.pointer = event.position()
            self.search_wanted.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(1.0012 ** event.angleDelta().y(), self.to_scene(event.position()))
        if across := event.angleDelta().x():
            self.look_at(self.centre - QPointF(across / 2 / self.zoom, 0), self.zoom)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.cancel_gesture()
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            self.pointer = QPointF(event.pos())
            point = self.to_scene(self.pointer)
            if card := self.board.card_at(point):
                self.board.select(self.board.selected if card.isSelected() else [card.id])
            elif cable := self.board.cable_at(point):
                self.board.select([], cable.target.address)
        self.menu_wanted.emit(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = _Key(event.key())
        if key == _Key.Key_Escape and self._gesture:
            self.cancel_gesture()
        elif key == _Key.Key_Escape and not (self.board.selected or self.board.selected_wire):
            self.escaped.emit()
        elif key == _Key.Key_Escape:
            self.board.select([])
        elif key == _Key.Key_Space:
            self._space = True
        elif key in _ARROWS:
            held = (bool(event.modifiers() & each) for each in (_Modifier.ShiftModifier, _Modifier.ControlModifier))
            self.arrow_pressed.emit(*_ARROWS[key], *held)
        elif key in (_Key.Key_Return, _Key.Key_Enter) and len(self.board.selected) == 1:
            self.activated.emit(self.board.selected[0])
        elif key == _Key.Key_Tab and event.modifiers() & _Modifier.ControlModifier:
            self.focusNextChild()
        else:
            event.ignore()

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == _Key.Key_Space and not event.isAutoRepeat():
            self._space = False
        event.ignore()

    def focusInEvent(self, event: QFocusEvent) -> None:
        QGraphicsView.focusInEvent(self, event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._space = False
        self.cancel_gesture()
        QGraphicsView.focusOutEvent(self, event)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        event.setAccepted(bool(self.board.name and dragged_type(event.mimeData())))

    dragEnterEvent = dragMoveEvent

    def dropEvent(self, event: QDropEvent) -> None:
        if self.board.name and (type_name := dragged_type(event.mimeData())):
            event.acceptProposedAction()
            self.type_dropped.emit(type_name, self.to_scene(event.position()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        QGraphicsView.resizeEvent(self, event)
        if self.fit_pending:
            self.fit(pending=True)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and hasattr(self, "board"):
            for card in self.board.cards.values():
                card.update()
                for dot in card.dots:
                    dot.update()
        super().changeEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), self.tip_at(self.to_scene(QPointF(event.pos()))), self)
            return True
        if event.type() == QEvent.Type.Leave and not QApplication.activePopupWidget():
            self.pointer = None
        return bool(super().viewportEvent(event))

    def tip_at(self, point: QPointF) -> str:
        if dot := self.board.dot_at(point):
            return widgets.tip(dot.describe())
        card = self.board.card_at(point)
        return widgets.tip(card.describe(point) if card else "")

    def paintEvent(self, event: QPaintEvent) -> None:
        self.fit_pending = False
        super().paintEvent(event)

    def drawBackground(self, painter: QPainter, rect: QRectF) -> None:
        painter.fillRect(rect, theme.color("canvas"))
        step = _GRID * 2 ** max(0, math.ceil(math.log2(0.75 / self.zoom)))
        painter.save()
        # Smooth dots would take most of the time of a repaint.
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(QPen(theme.color("grid"), 2 / self.zoom))
        across = range(int(rect.left() // step) * step, int(rect.right()) + step, step)
        down = range(int(rect.top() // step) * step, int(rect.bottom()) + step, step)
        painter.drawPoints([QPointF(x, y) for x in across for y in down])
        painter.restore()

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:
        if self._gesture and self._dragging:
            self._gesture.paint(painter)
        painter.save()
        painter.resetTransform()
        painter.setFont(font(13))
        if self.hint and self.pointer is not None:
            self._paint_hint(painter, self.pointer)
        if not self.board.cards:
            start = (
                "This graph is empty.\nPress C to add a check or Tab to add a node, or drag one in from the palette."
            )
            painter.setPen(theme.color("muted"))
            text = start if self.board.name else "Add a graph to the project to start drawing."
            painter.drawText(self.viewport().rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, text)
        painter.restore()

    @property
    def hint(self) -> str:
        return self._gesture.hint if self._gesture else ""

    def _paint_hint(self, painter: QPainter, pointer: QPointF) -> None:
        wrap = int(Qt.TextFlag.TextWordWrap)
        box = QFontMetricsF(painter.font()).boundingRect(QRectF(0, 0, 300, 0), wrap, self.hint).adjusted(0, 0, 20, 12)
        below = pointer.y() + 20 + box.height() < self.viewport().height()
        left = max(4, min(pointer.x() + 14, self.viewport().width() - box.width() - 4))
        box.moveTo(left, pointer.y() + 20 if below else pointer.y() - 14 - box.height())
        painter.setPen(theme.color("fail"))
        painter.setBrush(theme.color("fail_fill"))
        painter.drawRoundedRect(box, 6, 6)
        painter.setPen(theme.color("text"))
        painter.drawText(box.adjusted(9, 6, -9, 0), wrap, self.hint)
