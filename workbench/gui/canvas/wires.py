"""How ports and wires are drawn."""

from typing import Literal

from NodeGraphQt.constants import PortTypeEnum
from NodeGraphQt.qgraphics.pipe import PipeItem
from NodeGraphQt.qgraphics.port import PortItem
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF
from PySide6.QtWidgets import QGraphicsItem

from workbench.document.model import Wire
from workbench.engine.routing import Piece, Point, Router, bend
from workbench.gui import theme
from workbench.nodes.ports import Port

_DOT_BOUNDS = QRectF(-10, -10, 20, 20)
_OUTLINES: dict[str, list[tuple[float, float]]] = {
    "boolean": [(0, -5.5), (5.5, 0), (0, 5.5), (-5.5, 0)],
    "number": [(-4, -5), (5.5, 0), (-4, 5)],
    "object": [(-4, -4), (4, -4), (4, 4), (-4, 4)],
    "list": [(-3, -6), (3, -6), (3, 6), (-3, 6)],
    "string": [(-2.6, -4.5), (2.6, -4.5), (5.2, 0), (2.6, 4.5), (-2.6, 4.5), (-5.2, 0)],
}


def faded(tone: str, opacity: float) -> QColor:
    color = QColor(theme.color(tone))
    color.setAlphaF(opacity)
    return color


def curve(start: QPointF, end: QPointF) -> QPainterPath:
    """The direct way from an output to an input."""
    return _path_of([bend(_point(start), _point(end))])


def _path_of(pieces: list[Piece]) -> QPainterPath:
    path = QPainterPath(QPointF(*pieces[0][0]))
    for _, first, second, end in pieces:
        path.cubicTo(*first, *second, *end)
    return path


def _point(point: QPointF) -> Point:
    return point.x(), point.y()


class Dot(PortItem):
    """A port. Its shape and colour give its kind; it is solid once wired, and smaller where it is optional."""

    def __init__(self, card: QGraphicsItem, owner: str, port: Port, *, is_input: bool, ghost: bool) -> None:
        super().__init__(card)
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemSendsScenePositionChanges, False)
        self.port_type = (PortTypeEnum.IN if is_input else PortTypeEnum.OUT).value
        self.owner, self.port, self.is_input, self.ghost = owner, port, is_input, ghost
        self.emphasis: Literal["", "lit", "faint"] = ""

    @property
    def address(self) -> Wire:
        return Wire(self.owner, self.port.name)

    @property
    def tone(self) -> str:
        return "fail" if self.ghost else self.port.kind

    @property
    def optional(self) -> bool:
        return self.is_input and (not self.port.required or self.port.from_setting)

    def describe(self) -> str:
        if self.ghost:
            return f'"{self.address}" does not exist. Drag its wire away to move or remove it.'
        need = " (its setting is used when unwired)" if self.port.from_setting else " (optional)"
        return f"{self.port.name}: {self.port.phrase}{need if self.optional else ''}\n{self.port.doc}".strip()

    def emphasise(self, emphasis: Literal["", "lit", "faint"]) -> None:
        self.emphasis = emphasis
        self.update()

    def boundingRect(self) -> QRectF:
        return _DOT_BOUNDS

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        color = faded(self.tone, 0.3 if self.emphasis == "faint" else 1)
        if self.emphasis == "lit":
            painter.setPen(QPen(color, 1))
            painter.setBrush(faded(self.tone, 0.25))
            painter.drawEllipse(QPointF(), 8.5, 8.5)
        painter.setPen(QPen(color, 1.5, j=Qt.PenJoinStyle.RoundJoin))
        solid = self.connected_pipes and not self.ghost and self.emphasis != "faint"
        painter.setBrush(color if solid else theme.color("node"))
        scale = 0.68 if self.optional else 0.92
        if self.ghost:
            painter.drawEllipse(QPointF(), 5.5, 5.5)
            painter.drawLines([QLineF(-2, -2, 2, 2), QLineF(-2, 2, 2, -2)])
        elif outline := _OUTLINES.get(self.port.kind):
            painter.drawPolygon(QPolygonF([QPointF(x * scale, y * scale) for x, y in outline]))
        else:
            painter.drawEllipse(QPointF(), 4.6 * scale, 4.6 * scale)


class Cable(PipeItem):
    """A wire, in the colour of what it carries."""

    def __init__(self, source: Dot, target: Dot) -> None:
        self.count = ""
        """How many cases took it."""
        super().__init__()
        self.source, self.target = source, target
        self.blame = ""
        """`fail` or `error` on the way to a check that did not pass."""
        self.idle = False
        self._dir_pointer.hide()
        # A cached long wire would be a huge pixmap. The pen only sets the bounds and how near a click must be.
        self.setCacheMode(QGraphicsItem.CacheMode.NoCache)
        self.setPen(QPen(Qt.GlobalColor.black, 10))
        self.set_connections(source, target)
        self.follow()
        source.update()
        target.update()

    def follow(self) -> None:
        """Take the direct way, as while a node is dragged."""
        self._pieces: list[Piece] = []
        self.setPath(curve(self.source.scenePos(), self.target.scenePos()))

    @property
    def is_routed(self) -> bool:
        return bool(self._pieces)

    def route(self, router: Router) -> None:
        """Go round the nodes that are in the way."""
        pieces = router.route(_point(self.source.scenePos()), _point(self.target.scenePos()))
        if pieces != self._pieces:
            self._pieces = pieces
            self.setPath(_path_of(pieces))

    @property
    def count_box(self) -> QRectF:
        if not self.count:
            return QRectF()
        middle, width = self.path().pointAtPercent(0.5), 6 * len(self.count) + 8
        return QRectF(middle.x() - width / 2, middle.y() - 7, width, 14)

    def boundingRect(self) -> QRectF:
        box: QRectF = super().boundingRect()
        return box.united(self.count_box.adjusted(-1, -1, 1, 1)) if self.count else box

    def show_run(self, blame: str, idle: bool, count: str) -> None:
        if (blame, idle, count) != (self.blame, self.idle, self.count):
            self.prepareGeometryChange()
            self.blame, self.idle, self.count = blame, idle, count
            self.setZValue(-0.5 if blame else -1)
            self.update()

    def delete(self) -> None:
        super().delete()
        self.source.update()
        self.target.update()

    def reset(self) -> None:
        """NodeGraphQt restyles its pen in this and in `highlight`. Here `paint` chooses it."""

    highlight = reset

    def paint(self, painter: QPainter, *_: object) -> None:
        broken = self.source.ghost or self.target.ghost
        tone = "fail" if broken else self.blame or self.source.tone
        if self.isSelected() or self.blame:
            painter.strokePath(self.path(), QPen(faded("accent" if self.isSelected() else tone, 0.22), 8))
        pen = QPen(faded(tone, 0.4 if self.idle else 1 if self.blame else 0.8), 2.4 if self.blame else 1.7)
        if broken or self.idle:
            pen.setStyle(Qt.PenStyle.DashLine)
        painter.strokePath(self.path(), pen)
        if self.count:
            painter.setPen(QPen(faded(tone, 0.6), 1))
            painter.setBrush(theme.color("node"))
            painter.drawRoundedRect(self.count_box, 7, 7)
            small = painter.font()
            small.setPixelSize(10)
            painter.setFont(small)
            painter.setPen(theme.color("text"))
            painter.drawText(self.count_box, int(Qt.AlignmentFlag.AlignCenter), self.count)
