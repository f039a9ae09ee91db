"""How a node is drawn. It paints all its own text, so that it is light and no text is read as markup."""

from collections.abc import Sequence
from functools import cache

from NodeGraphQt.qgraphics.node_abstract import AbstractNodeItem
from PySide6.QtCore import QLineF, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QPainterPath, QPen
from PySide6.QtWidgets import QApplication, QGraphicsItem

from workbench.document.model import Position
from workbench.engine.layout import CHECK_SIZE, DEFAULT_SIZE
from workbench.engine.problems import Problem
from workbench.gui import theme
from workbench.gui.canvas.face import Face, Footer, problem_mark
from workbench.gui.canvas.wires import Dot, faded
from workbench.nodes.ports import Port

WIDTH, HEADER, ROW, FOOTER = DEFAULT_SIZE[0], 41, 18, 22

_RADIUS, _STUB, _MARGIN = 7, 34, 11
_DETAIL = 32
"""The room under a check's verdict, for two lines."""
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_WRAPPED = int(Qt.TextFlag.TextWordWrap)
_EMPTY_NOTE = "Write the note in its settings."


@cache
def font(pixels: int, *, bold: bool = False, italic: bool = False) -> QFont:
    made = QApplication.font()
    made.setPixelSize(pixels)
    made.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    made.setItalic(italic)
    # Hinted letters are spaced unevenly once zoomed.
    made.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return made


def card_size(face: Face) -> tuple[int, int]:
    """How large a node with this face is drawn."""
    if face.note:
        room = QRectF(0, 0, face.note.width - 24, 0)
        text = QFontMetricsF(font(12)).boundingRect(room, _WRAPPED, face.note.text or _EMPTY_NOTE)
        return face.note.width, round(text.height()) + 42
    inputs, outputs = len(face.inputs), len(face.outputs)
    if face.check:
        return CHECK_SIZE[0], HEADER + ROW * (inputs + outputs + bool(face.rules)) + 4 + FOOTER + _DETAIL
    return WIDTH, HEADER + ROW * max(inputs, outputs) + 4 + FOOTER


class Card(AbstractNodeItem):
    def __init__(self, name: str) -> None:
        self._bounds = QRectF()
        super().__init__(name)
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemContainsChildrenInShape)
        self.id = name
        self.face: Face
        self.inputs: dict[str, Dot] = {}
        self.outputs: dict[str, Dot] = {}
        self.stubs: dict[str, Dot] = {}
        """By input: the far end of a wire from a node that does not exist."""
        self.position: Position = (0, 0)
        self.box = QRectF()
        """The body, in the scene."""
        self.footer = Footer()
        self.problems: Sequence[Problem] = ()
        self.blame = ""

    @property
    def dots(self) -> list[Dot]:
        return [*self.inputs.values(), *self.outputs.values(), *self.stubs.values()]

    def set_face(self, face: Face) -> None:
        """Replaces the ports, so the wires must be off."""
        for dot in self.dots:
            self.scene().removeItem(dot)
        self.prepareGeometryChange()
        self.face = face
        self.inputs, self.outputs, self.stubs = {}, {}, {}
        self.width, self.height = card_size(face)
        for row, port in enumerate(face.inputs):
            self.inputs[port.name] = Dot(self, self.id, port, is_input=True, ghost=port in face.ghosts.inputs)
            self.inputs[port.name].setPos(0, HEADER + ROW * (row + 0.5))
        if face.verdict:
            self.outputs[face.verdict.name] = Dot(self, self.id, face.verdict, is_input=False, ghost=False)
            self.outputs[face.verdict.name].setPos(self.width, HEADER * 2 / 3)
        # A check's inputs take the whole of their rows.
        for row, port in enumerate(face.outputs, len(self.inputs) if face.check else 0):
            self.outputs[port.name] = Dot(self, self.id, port, is_input=False, ghost=port in face.ghosts.outputs)
            self.outputs[port.name].setPos(self.width, HEADER + ROW * (row + 0.5))
        for name, wire in face.loose:
            self.stubs[name] = Dot(self, wire.node, Port(wire.port), is_input=False, ghost=True)
            self.stubs[name].setPos(-_STUB, self.inputs[name].y())
        left = _MARGIN + (_STUB if face.loose else 0)
        self._bounds = QRectF(0, 0, *self.size).adjusted(-left, -_MARGIN, _MARGIN, _MARGIN + 5)
        self.box = QRectF(*self.position, *self.size)
        self.update()

    def place(self, position: Position) -> None:
        if position != self.position:
            self.position = position
            self.setPos(*position)
            self.box = QRectF(*position, *self.size)
            for dot in self.dots:
                for cable in dot.connected_pipes:
                    cable.follow()

    def set_state(self, footer: Footer, problems: Sequence[Problem], blame: str) -> None:
        if (footer, problems, blame) != (self.footer, self.problems, self.blame):
            self.footer, self.problems, self.blame = footer, problems, blame
            self.update()

    def name_box(self) -> QRectF:
        if self.face.note:
            return QRectF(30, 7, self.width - 40, 18)
        return QRectF(39, 5, self.width - 46 - (12 if self.problems else 0), 17)

    @property
    def footer_top(self) -> int:
        return int(self.height - FOOTER - (_DETAIL if self.face.check else 0))

    def count_boxes(self) -> dict[str, QRectF]:
        width, top = (self.width - 8) / 3, self.footer_top
        counts = enumerate(self.footer.counts)
        return {status: QRectF(6 + at * width, top, width, FOOTER) for at, (status, _) in counts}

    def describe(self, point: QPointF) -> str:
        """The tooltip for a point of the scene."""
        face, footer = self.face, self.footer
        if footer != Footer() and point.y() > self.box.top() + self.footer_top and not face.note:
            counts = ", ".join(f"{count:,} {status}" for status, count in footer.counts)
            return f"{counts or footer.text}\n{footer.detail}".strip()
        lines = [f"{self.id} ({self._kind})", "" if face.note else face.summary]
        lines += [*(f"{port} {origin}" for port, origin in face.origins.items()), *face.rules]
        lines += [f"{problem.severity.capitalize()}: {problem.message}" for problem in self.problems]
        return "\n".join(filter(None, lines))

    @property
    def _kind(self) -> str:
        negated = self.face.check and self.face.check.negated
        return f"Not {self.face.title}" if negated else self.face.title

    def boundingRect(self) -> QRectF:
        return self._bounds

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        body = QRectF(0, 0, *self.size)
        outline = QPainterPath()
        outline.addRoundedRect(body, _RADIUS, _RADIUS)
        ring = "accent" if self.isSelected() else self.blame
        if self.isSelected():
            painter.strokePath(outline, QPen(faded("accent", 0.25), 8))
        elif not self.footer.dimmed:
            for spread in (2, 5):
                painter.strokePath(outline.translated(0, 1.5), QPen(faded("shadow", 0.05), spread))
        painter.fillPath(outline, theme.color("note" if self.face.note else "canvas" if self.footer.dimmed else "node"))
        painter.setOpacity(0.6 if self.footer.dimmed else 1)
        # Far out, text is too small to read and takes most of the time.
        legible = painter.worldTransform().m11() > 0.3
        if not self.face.note:
            self._paint_bands(painter, outline)
        if legible and self.face.note:
            _icon(painter, self.face.icon, "muted", QRect(12, 9, 14, 14))
            _write(painter, self.name_box(), self.id, "muted", font(11, bold=True))
            painter.setFont(font(12))
            painter.setPen(theme.color("text" if self.face.note.text else "muted"))
            painter.drawText(body.adjusted(12, 29, -12, 0), _WRAPPED, self.face.note.text or _EMPTY_NOTE)
        elif legible:
            self._paint_words(painter)
        painter.setOpacity(1)
        edge = QPen(theme.color(ring or ("note_edge" if self.face.note else "node_edge")), 1.8 if ring else 1)
        if self.footer.dimmed:
            edge.setStyle(Qt.PenStyle.DashLine)
        painter.strokePath(outline, edge)
        if self.problems:
            _icon(painter, *problem_mark(self.problems), QRect(self.width - 21, 5, 16, 16))

    def _paint_bands(self, painter: QPainter, outline: QPainterPath) -> None:
        top = self.footer_top
        painter.save()
        if self.face.check:
            painter.setClipRect(QRectF(0, 0, self.width, HEADER - 2))
            painter.fillPath(outline, faded(self.face.tone, 0.1))
        painter.setClipRect(QRectF(0, top, self.width, self.height - top))
        painter.fillPath(outline, theme.color(f"{self.footer.tone}_fill") if self.footer.filled else faded("any", 0.07))
        painter.restore()
        painter.setPen(QPen(faded("node_edge", 0.5), 1))
        painter.drawLine(QLineF(0, top, self.width, top))
        painter.setPen(Qt.PenStyle.NoPen)
        if self.face.check:
            painter.setBrush(theme.color(self.face.tone))
            painter.drawEllipse(QRectF(7, 7, 27, 27))
        else:
            painter.setBrush(faded(self.face.tone, 0.16))
            painter.drawRoundedRect(QRectF(8, 8, 25, 25), 6, 6)

    def _paint_words(self, painter: QPainter) -> None:
        face, left = self.face, 39
        _icon(painter, face.icon, "node" if face.check else face.tone, QRect(12, 12, 17, 17))
        _write(painter, self.name_box(), self.id, "text", font(13, bold=True))
        if face.check and face.check.negated:
            left += _chip(painter, QPointF(left, 22), "NOT", "text")
        about = f"{face.title} · {face.summary}" if face.summary else face.title
        _write(painter, QRectF(left, 21, self.width - left - 7, 15), about, "muted", font(11))
        self._paint_ports(painter)
        left = 11
        for rule in face.rules:
            left += _chip(painter, QPointF(left, self.footer_top - ROW - 1), rule, "accent")
        painter.setOpacity(1)
        self._paint_footer(painter)

    def _paint_ports(self, painter: QPainter) -> None:
        shared_rows = 0 if self.face.check else min(len(self.inputs), len(self.outputs))
        outputs = [self.outputs[port.name] for port in self.face.outputs]
        for dots, align in (list(self.inputs.values()), _LEFT), (outputs, _RIGHT):
            for row, dot in enumerate(dots):
                room = self.width / 2 - 14 if row < shared_rows else self.width - 24
                box = QRectF(12 if dot.is_input else self.width - 12 - room, dot.y() - ROW / 2, room, ROW)
                name = dot.port.name or "first output"
                if dot.is_input and (origin := self.face.origins.get(name)):
                    _write(painter, box, name, "muted", font(11))
                    box.setLeft(box.left() + QFontMetricsF(font(11)).horizontalAdvance(f"{name} "))
                    _write(painter, box, str(origin), "text", font(11, italic=origin.kind == "wire"))
                else:
                    tone = "fail" if dot.ghost else "muted" if dot.optional else "text"
                    _write(painter, box, name, tone, font(11, italic=dot.optional), align)

    def _paint_footer(self, painter: QPainter) -> None:
        footer, top = self.footer, self.footer_top
        if footer.detail:
            _write_two_lines(painter, QRectF(12, top + FOOTER - 2, self.width - 20, 15), footer.detail)
        if footer.counts:
            for (status, count), box in zip(footer.counts, self.count_boxes().values(), strict=True):
                tone = status if count else "disabled"
                _icon(painter, theme.STATUS_ICONS[status], tone, QRect(round(box.x()), round(box.y()) + 5, 12, 12))
                _write(painter, box.adjusted(14, 0, 3, 0), f"{count:,}", tone, font(11))
            _write(painter, QRectF(0, self.height + 2, self.width - 4, 13), footer.text, "muted", font(10), _RIGHT)
            return
        left = 27 if footer.icon else 12
        if footer.icon:
            _icon(painter, footer.icon, footer.tone, QRect(9, top + 4, 14, 14))
        lettering = font(11, bold=footer.filled and self.face.check is not None)
        _write(painter, QRectF(left, top, self.width - left - 7, FOOTER), footer.text, footer.tone, lettering)


def _chip(painter: QPainter, corner: QPointF, text: str, tone: str) -> int:
    """A word on a tinted ground. Returns the width that it takes, with the gap after it."""
    width = round(QFontMetricsF(font(10)).horizontalAdvance(text)) + 10
    box = QRectF(corner.x(), corner.y(), width, 14)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(faded(tone, 0.14))
    painter.drawRoundedRect(box, 4, 4)
    _write(painter, box, text, tone, font(10), Qt.AlignmentFlag.AlignCenter)
    return width + 4


def _write_two_lines(painter: QPainter, first: QRectF, text: str) -> None:
    """The first line ends at a line break or with the last word that fits, and the second is cut short."""
    text = text[:400]
    fitting = QFontMetricsF(font(11)).elidedText(text.partition("\n")[0], Qt.TextElideMode.ElideRight, first.width())
    if not text.startswith(fitting):
        fitting = fitting.rpartition(" ")[0] or fitting[:-1]
    _write(painter, first, fitting, "text", font(11))
    _write(painter, first.translated(0, 14), text[len(fitting) :], "text", font(11))


def _icon(painter: QPainter, name: str, tone: str, box: QRect) -> None:
    theme.icon(name, tone).paint(painter, box)


def _write(painter: QPainter, box: QRectF, text: str, tone: str, face: QFont, align: Qt.AlignmentFlag = _LEFT) -> None:
    painter.setFont(face)
    painter.setPen(theme.color(tone))
    line = QFontMetricsF(face).elidedText(" ".join(text[:200].split()), Qt.TextElideMode.ElideRight, box.width())
    painter.drawText(box, int(align), line)
