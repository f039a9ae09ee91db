"""Mouse drags. None touches the document until it ends, so each can be cancelled."""

from typing import Protocol

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, SignalInstance
from PySide6.QtGui import QPainter, QPen, QPolygonF

from workbench.gui import theme
from workbench.gui.canvas.board import Board
from workbench.gui.canvas.wires import faded


class Viewport(Protocol):
    """What a gesture needs of the widget that it is made in."""

    board: Board
    centre: QPointF
    zoom: float

    @property
    def wire_dropped(self) -> SignalInstance: ...

    def look_at(self, centre: QPointF, zoom: float) -> None: ...

    def visible_area(self) -> QRectF: ...


class Gesture:
    """Points are in the scene. `drag` and `drop` come only once the pointer has really moved; else `click` does."""

    cursor = Qt.CursorShape.ArrowCursor
    hint = ""
    """A refusal to show at the pointer."""

    def __init__(self, viewer: Viewport, start: QPointF) -> None:
        self.viewer, self.board = viewer, viewer.board
        self.start = self.point = start

    def drag(self) -> None: ...

    def drop(self) -> None: ...

    def click(self) -> None: ...

    def cancel(self) -> None: ...

    def paint(self, painter: QPainter) -> None: ...


class Pan(Gesture):
    cursor = Qt.CursorShape.ClosedHandCursor

    def drag(self) -> None:
        self.viewer.look_at(self.viewer.centre + self.start - self.point, self.viewer.zoom)


class Band(Gesture):
    def __init__(self, viewer: Viewport, start: QPointF, extend: bool) -> None:
        super().__init__(viewer, start)
        self._before = self.board.selected
        self._kept = self._before if extend else []

    def drag(self) -> None:
        band = QRectF(self.start, self.point).normalized()
        self.board.select(
            [*self._kept, *(name for name, card in self.board.cards.items() if card.box.intersects(band))]
        )

    def click(self) -> None:
        self.board.select(self._kept)

    def cancel(self) -> None:
        self.board.select(self._before)

    def paint(self, painter: QPainter) -> None:
        painter.setPen(QPen(theme.color("accent"), 0))
        painter.setBrush(faded("accent", 0.1))
        painter.drawRect(QRectF(self.start, self.point).normalized())


class Move(Gesture):
    cursor = Qt.CursorShape.SizeAllCursor

    def __init__(self, viewer: Viewport, start: QPointF, name: str, extend: bool) -> None:
        super().__init__(viewer, start)
        before = self.board.selected
        if name not in before:
            self.board.select([*before, name] if extend else [name])
        toggled = [other for other in self.board.selected if other != name or name not in before]
        self._on_click = toggled if extend else [name]
        self._origins = {name: self.board.cards[name].position for name in self.board.selected}

    def drag(self) -> None:
        by = (self.point - self.start).toPoint()
        for name, (x, y) in self._origins.items():
            self.board.cards[name].place((x + by.x(), y + by.y()))

    def drop(self) -> None:
        positions = {name: self.board.cards[name].position for name in self._origins}
        self.board.move("Move node" if len(positions) == 1 else "Move nodes", positions)
        self.board.route_cables()

    def click(self) -> None:
        self.board.select(self._on_click)
        self.board.choose_count(self.start)

    def cancel(self) -> None:
        for name, position in self._origins.items():
            self.board.cards[name].place(position)
        self.board.route_cables()


class CutWires(Gesture):
    """Cuts every wire that a line crosses."""

    cursor = Qt.CursorShape.CrossCursor

    def drop(self) -> None:
        cables = self.board.cables.items()
        self.board.unwire([inlet for inlet, cable in cables if any(map(self._cuts, cable.path().toSubpathPolygons()))])

    def _cuts(self, points: QPolygonF) -> bool:
        blade = QLineF(self.start, self.point)
        pieces = (QLineF(points.at(index - 1), points.at(index)) for index in range(1, points.size()))
        return any(blade.intersects(piece)[0] == QLineF.IntersectionType.BoundedIntersection for piece in pieces)

    def paint(self, painter: QPainter) -> None:
        painter.setPen(QPen(theme.color("fail"), 1.5 / self.viewer.zoom, Qt.PenStyle.DashLine))
        painter.drawLine(self.start, self.point)
