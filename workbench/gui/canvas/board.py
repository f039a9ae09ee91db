"""Keeps the scene's items equal to one graph of the document, touching only what differs."""

from collections.abc import Callable, Iterable, Mapping
from typing import TypeAlias

from PySide6.QtCore import QLineF, QObject, QPointF, QRectF, Signal
from PySide6.QtGui import QPainterPathStroker
from PySide6.QtWidgets import QGraphicsScene

from workbench.document import edits
from workbench.document.model import Graph, Position, Project, Wire, same_project
from workbench.engine.layout import ROW_GAP, arrange
from workbench.engine.problems import Problem
from workbench.engine.routing import Box, Router
from workbench.gui.canvas.card import Card
from workbench.gui.canvas.face import check_footer, check_totals_footer, faces_of, footer_of, totals_footer
from workbench.gui.canvas.wires import Cable, Dot
from workbench.gui.overlay import Count, Overlay
from workbench.gui.session import Place, Session
from workbench.nodes.base import Halt
from workbench.results.overview import NodeTotals

Inlet: TypeAlias = Wire
"""A node and one of its inputs. That names a wire too, since an input takes only one."""


class Board(QObject):
    selection_changed = Signal()
    count_chosen = Signal(object)

    def __init__(self, session: Session, scene: QGraphicsScene) -> None:
        super().__init__(scene)
        self.session, self._scene = session, scene
        self.name = ""
        self.graph = Graph()
        self.cards: dict[str, Card] = {}
        self.cables: dict[Inlet, Cable] = {}
        self.selected: list[str] = []
        self.selected_wire: Inlet | None = None
        self.overlay: Overlay | None = None
        self.totals: Mapping[str, NodeTotals] = {}
        self.improvised: dict[str, dict[str, Position]] = {}
        """By graph: where the nodes with no stored position are shown."""
        self._routed_round: list[Box] = []

    def show(self, name: str) -> None:
        graph = self.session.project.graphs.get(name, Graph())
        switched = name != self.name
        renames = {} if switched else _renames(self.graph, graph)
        selected = [] if switched else [renames.get(node, node) for node in self.selected]
        places = self.improvised.setdefault(name, {})
        places |= {new: places[old] for old, new in renames.items() if old in places}
        self.name, self.graph = name, graph
        self._sync_cards()
        self._sync_positions(places)
        self._sync_cables()
        self.route_cables()
        self.show_state()
        self.select(selected, None if switched else self.selected_wire)

    def _sync_cards(self) -> None:
        nodes = self.graph.nodes
        faces = faces_of(self.session.catalog, self.name) if nodes else {}
        for name in self.cards.keys() - nodes.keys():
            self._unplug(self.cards[name])
            self.cards.pop(name).delete()
        for name, face in faces.items():
            if name not in self.cards:
                self.cards[name] = Card(name)
                self.cards[name].set_face(face)
                self._scene.addItem(self.cards[name])
            elif face != self.cards[name].face:
                self._unplug(self.cards[name])
                self.cards[name].set_face(face)

    def _unplug(self, card: Card) -> None:
        for dot in card.dots:
            for cable in list(dot.connected_pipes):
                self.cables.pop(cable.target.address).delete()

    def _sync_positions(self, improvised: dict[str, Position]) -> None:
        known = improvised | dict(self.graph.positions)
        if unplaced := self.cards.keys() - known.keys():
            placed = [(known[name], card) for name, card in self.cards.items() if name in known]
            left = min((x for (x, _), _ in placed), default=0)
            top = max((y + card.height + ROW_GAP for (_, y), card in placed), default=0)
            arranged = arrange(edits.extract(self.graph, unplaced), self.sizes())
            improvised |= {name: (left + x, top + y) for name, (x, y) in arranged.items()}
        for name, card in self.cards.items():
            card.place(self.graph.positions.get(name) or improvised[name])

    def _sync_cables(self) -> None:
        sources: dict[Inlet, Dot] = {}
        for name, node in self.graph.nodes.items():
            for port, wire in node.wires.items():
                if card := self.cards.get(wire.node):
                    real = card.face.ports.output(wire.port)
                    sources[Inlet(name, port)] = card.outputs[real.name if real else wire.port]
                else:
                    sources[Inlet(name, port)] = self.cards[name].stubs[port]
        for inlet in [inlet for inlet, cable in self.cables.items() if sources.get(inlet) is not cable.source]:
            self.cables.pop(inlet).delete()
        for inlet, source in sources.items():
            if inlet not in self.cables:
                self.cables[inlet] = Cable(source, self.cards[inlet.node].inputs[inlet.port])
                self._scene.addItem(self.cables[inlet])

    def route_cables(self) -> None:
        """Lead the wires round the nodes, unless nothing has moved since they were."""
        bodies = (card.box for card in self.cards.values())
        boxes = [Box(body.left(), body.top(), body.right(), body.bottom()) for body in bodies]
        if boxes == self._routed_round and all(cable.is_routed for cable in self.cables.values()):
            return
        self._routed_round, router = boxes, Router(boxes)
        for inlet in sorted(self.cables):
            self.cables[inlet].route(router)

    def show_state(self) -> None:
        """Paint the problems and the overlay."""
        overlay = self.overlay if self.overlay and self.overlay.graph == self.name else None
        path, traces = (overlay.path, overlay.nodes) if overlay else ({}, {})
        problems: dict[str, list[Problem]] = {}
        for problem in self.session.problems:
            if problem.graph == self.name:
                problems.setdefault(problem.node, []).append(problem)
        for name, card in self.cards.items():
            own = problems.get(name, [])
            totals, check = self.totals.get(name), card.face.check
            if check:
                footer = check_totals_footer(totals, check) if totals else check_footer(name, overlay, own)
            else:
                footer = totals_footer(totals) if totals else footer_of(name, overlay, own)
            card.set_state(footer, own, path.get(name, ""))
        for inlet, cable in self.cables.items():
            trace = traces.get(cable.source.owner)
            value = trace.outputs.get(cable.source.port.name) if trace else None
            blame = path.get(inlet.node, "") if cable.source.owner in path else ""
            taken = self.totals[inlet.node].taken.get(inlet.port) if inlet.node in self.totals else None
            idle = taken == [] or (isinstance(value, Halt) and not blame)
            cable.show_run(blame, idle, "" if taken is None else f"{len(taken):,}")

    def choose_count(self, point: QPointF) -> None:
        """Report the count at a point, if there is one."""
        if card := self.card_at(point):
            boxes = {Count(self.name, card.id, s): box.translated(card.pos()) for s, box in card.count_boxes().items()}
        else:
            boxes = {Count(self.name, at.node, port=at.port): cable.count_box for at, cable in self.cables.items()}
        if count := next((count for count, box in boxes.items() if box.contains(point)), None):
            self.count_chosen.emit(count)

    def select(self, names: Iterable[str], wire: Inlet | None = None) -> None:
        before = self.selected, self.selected_wire
        self.selected = [name for name in dict.fromkeys(names) if name in self.cards]
        self.selected_wire = wire if wire in self.cables else None
        chosen = set(self.selected)
        for name in chosen.union(before[0]) & self.cards.keys():
            self.cards[name].setSelected(name in chosen)
            self.cards[name].setZValue(2 if name in chosen else 1)
        for inlet in (before[1], self.selected_wire):
            if inlet and inlet in self.cables:
                self.cables[inlet].setSelected(inlet == self.selected_wire)
        if before != (self.selected, self.selected_wire):
            self.selection_changed.emit()

    def edit(self, text: str, change: Callable[[Project], Project], merge: object = None) -> bool:
        """One undo step, which also stores the improvised positions so that nothing jumps."""

        def pinned_change(project: Project) -> Project:
            graph = project.graphs[self.name]
            shown = {name: self.improvised[self.name][name] for name in graph.nodes if name not in graph.positions}
            pinned = edits.put_graph(project, self.name, edits.move_nodes(graph, shown))
            changed = change(pinned)
            return project if same_project(changed, pinned) else changed

        return self.session.edit(text, pinned_change, then=Place("graph", self.name), merge=merge)

    def edit_graph(self, text: str, change: Callable[[Graph], Graph], merge: object = None) -> bool:
        return self.edit(text, lambda p: edits.put_graph(p, self.name, change(p.graphs[self.name])), merge)

    def move(self, text: str, positions: Mapping[str, Position], merge: object = None) -> None:
        self.edit_graph(text, lambda graph: edits.move_nodes(graph, positions), merge)

    def unwire(self, inlets: list[Inlet]) -> None:
        def change(graph: Graph) -> Graph:
            for inlet in inlets:
                graph = edits.set_wire(graph, *inlet, None)
            return graph

        self.edit_graph("Remove wire" if len(inlets) == 1 else "Remove wires", change)

    def sizes(self) -> dict[str, tuple[int, int]]:
        return {name: card.size for name, card in self.cards.items()}

    def bounds(self, names: Iterable[str]) -> QRectF:
        box = QRectF()
        for name in names:
            box = box.united(self.cards[name].box)
        return box

    def card_at(self, point: QPointF) -> Card | None:
        hits = [card for card in reversed(self.cards.values()) if card.box.contains(point)]
        return max(hits, key=Card.zValue, default=None)

    def dot_at(self, point: QPointF) -> Dot | None:
        """The nearest port in reach that no other node covers."""
        near = QRectF(point.x() - 12, point.y() - 12, 60, 24)
        top = self.card_at(point)
        cards = [top] if top else [card for card in self.cards.values() if card.box.intersects(near)]
        reach = {dot: QLineF(dot.scenePos(), point).length() for card in cards for dot in card.dots}
        return min((dot for dot in reach if reach[dot] <= 11), key=reach.__getitem__, default=None)

    def cable_at(self, point: QPointF) -> Cable | None:
        near = (cable for cable in self.cables.values() if cable.boundingRect().contains(point))
        return next((c for c in near if QPainterPathStroker(c.pen()).createStroke(c.path()).contains(point)), None)


def _renames(before: Graph, after: Graph) -> dict[str, str]:
    """A rename keeps the order of nodes, so it shows as one name that differs."""
    if len(before.nodes) != len(after.nodes):
        return {}
    pairs = {old: new for old, new in zip(before.nodes, after.nodes, strict=True) if old != new}
    return pairs if len(pairs) == 1 else {}
