"""A wire in hand: drawing a new one, or moving one end of one that exists."""

from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from workbench.document import edits
from workbench.document.model import Position, Project, Wire
from workbench.engine import editing
from workbench.engine.catalog import flow, upstream
from workbench.engine.layout import DEFAULT_SIZE
from workbench.engine.rules import needs_field, why_not_connect, wire_fault
from workbench.gui import theme
from workbench.gui.canvas.board import Inlet
from workbench.gui.canvas.card import Card
from workbench.gui.canvas.gestures import Gesture, Viewport
from workbench.gui.canvas.placing import settled
from workbench.gui.canvas.wires import Cable, Dot, curve


class Wiring(Gesture):
    cursor = Qt.CursorShape.CrossCursor

    def __init__(self, viewer: Viewport, start: QPointF, anchor: Dot, lifted: Cable | None = None) -> None:
        """The anchor is the end that stays."""
        super().__init__(viewer, start)
        self._anchor, self._lifted = anchor, lifted
        self._fitting: set[Dot] | None = None
        self._target: Dot | None = None

    def drag(self) -> None:
        if self._fitting is None:
            self._pick_up()
        dot = self.board.dot_at(self.point)
        card = self.board.cards.get(dot.owner) if dot else self.board.card_at(self.point)
        self._target, self.hint = None, ""
        if dot and dot.is_input != self._anchor.is_input:
            self._target = dot
        elif card and dot is not self._anchor:
            self._target = self._choose(card)
            if self._target is None:
                self.hint = f'"{card.id}" has no {"output" if self._anchor.is_input else "free input"}.'
        if self._target and not self._is_back():
            wire, inlet = self._ends(self._target)
            self.hint = why_not_connect(self.board.session.catalog, self.board.name, wire, *inlet) or ""

    def drop(self) -> None:
        self.cancel()
        if self._is_back() or not self.viewer.visible_area().contains(self.point):
            return
        if self.hint:
            self.board.session.refused.emit(self.hint)
        elif self._target:
            self._join(self._target)
        elif self.board.dot_at(self.point) is self._anchor:
            return
        elif self._lifted:
            self.board.unwire([self._lifted.target.address])
        else:
            self.viewer.wire_dropped.emit(self._anchor, self.point)

    def click(self) -> None:
        if self._lifted:
            self.board.select([], self._lifted.target.address)
        else:
            self.board.select([self._anchor.owner])

    def cancel(self) -> None:
        if self._lifted:
            self._lifted.setOpacity(1)
        for card in self.board.cards.values():
            for dot in card.dots:
                dot.emphasise("")

    def paint(self, painter: QPainter) -> None:
        held = self._target is not None and not self.hint
        fixed, free = self._anchor.scenePos(), self._target.scenePos() if self._target and held else self.point
        color = theme.color("fail" if self.hint else self._anchor.tone)
        pen = QPen(color, 2.2, Qt.PenStyle.SolidLine if held else Qt.PenStyle.DashLine)
        painter.strokePath(curve(free, fixed) if self._anchor.is_input else curve(fixed, free), pen)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(color)
        painter.drawEllipse(free, 4, 4)

    def _pick_up(self) -> None:
        import networkx as nx

        board, owner = self.board, self._anchor.owner
        # One walk for all ports: asking why_not_connect about each would take quadratic time.
        looped = (
            {owner, *nx.descendants(flow(board.graph), owner)}
            if self._anchor.is_input
            else upstream(board.graph, owner)
        )
        self._fitting = set()
        for name, card in board.cards.items():
            for dot in self._facing(card) if name not in looped else ():
                wire, inlet = self._ends(dot)
                if self._needs_field(dot) or not wire_fault(board.session.catalog, board.name, wire, *inlet):
                    self._fitting.add(dot)
            for dot in card.dots:
                dot.emphasise("lit" if dot in self._fitting else "" if dot is self._anchor else "faint")
        if self._lifted:
            self._lifted.setOpacity(0)

    def _facing(self, card: Card) -> list[Dot]:
        return [dot for dot in (card.outputs if self._anchor.is_input else card.inputs).values() if not dot.ghost]

    def _choose(self, card: Card) -> Dot | None:
        """The first free port that fits, best without a Field, or else the first free one, whose refusal says why."""
        free = [dot for dot in self._facing(card) if not dot.is_input or dot.connected_pipes in ([], [self._lifted])]
        return min(free, key=lambda dot: (dot not in (self._fitting or ()), self._needs_field(dot)), default=None)

    def _is_back(self) -> bool:
        return self._lifted is not None and self._target in (self._lifted.source, self._lifted.target)

    def _ends(self, other: Dot) -> tuple[Wire, Inlet]:
        source, target = (other, self._anchor) if self._anchor.is_input else (self._anchor, other)
        return source.address, target.address

    def _needs_field(self, other: Dot) -> bool:
        wire, inlet = self._ends(other)
        return needs_field(self.board.session.catalog, self.board.name, wire, *inlet)

    def _join(self, other: Dot) -> None:
        board, text = self.board, "Move wire" if self._lifted else "Add wire"
        wire, inlet = self._ends(other)
        adds_field = self._needs_field(other)
        box = QRectF(0, 0, *DEFAULT_SIZE)
        box.moveCenter((self._anchor.scenePos() + other.scenePos()) / 2)
        if board.edit(text, partial(self._connect, wire, inlet, (round(box.x()), round(box.y())))) and adds_field:
            board.session.told.emit(
                f'"{wire.node}" gives an object, so a Field node was put between. Select it to choose its path.'
            )

    def _connect(self, wire: Wire, inlet: Inlet, field_at: Position, project: Project) -> Project:
        name = self.board.name
        # Connect first: a node's spare input may exist only while the lifted wire does.
        project = editing.connect(project, name, wire, inlet.node, inlet.port, field_at)
        if self._lifted and (old := self._lifted.target.address) != inlet:
            project = edits.put_graph(project, name, edits.set_wire(project.graphs[name], *old, None))
        added = project.graphs[name].nodes.keys() - self.board.cards.keys()
        return settled(project, name, added, self.viewer.visible_area())
