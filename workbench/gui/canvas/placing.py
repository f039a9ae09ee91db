"""Where new nodes go: near where they are wanted, on no other node, and with their wires going forwards."""

import math
from collections.abc import Collection, Iterable, Mapping

from PySide6.QtCore import QPointF, QRectF

from workbench.document import edits
from workbench.document.model import Graph, Position, Project
from workbench.engine.catalog import Catalog, upstream
from workbench.engine.layout import COLUMN_GAP, ROW_GAP, arrange
from workbench.gui.canvas.card import card_size
from workbench.gui.canvas.face import faces_of

_STEP, _STEPS = 30, range(-24, 25)
_SHIFTS = sorted(((x, y) for x in _STEPS for y in _STEPS), key=lambda by: (by[0] ** 2 + by[1] ** 2, -by[1]))
_SHORTEST_WIRE = 30


def card_sizes(project: Project, graph: str) -> dict[str, tuple[int, int]]:
    """How large each of a graph's nodes would be drawn."""
    return {name: card_size(face) for name, face in faces_of(Catalog(project.graphs), graph).items()}


def laid_out(project: Project, graph: str, names: Collection[str], centre: QPointF) -> Project:
    """The project with these nodes arranged among themselves around a point."""
    document, sizes = project.graphs[graph], card_sizes(project, graph)
    places = arrange(edits.extract(document, names), sizes)
    by = centre - _united(QRectF(*place, *sizes[name]) for name, place in places.items()).center()
    return edits.put_graph(project, graph, edits.move_nodes(document, _shifted(places, by)))


def brought(project: Project, graph: str, names: Collection[str], corner: QPointF | None, view: QRectF) -> Project:
    """The project with these nodes moved as one to the corner, or with none to the middle if they are out of view."""
    document, sizes = project.graphs[graph], card_sizes(project, graph)
    places = {name: document.positions[name] for name in names}
    box = _united(QRectF(*place, *sizes[name]) for name, place in places.items())
    if corner is None and view.intersects(box):
        return project
    by = view.center() - box.center() if corner is None else corner - box.topLeft()
    return edits.put_graph(project, graph, edits.move_nodes(document, _shifted(places, by)))


def settled(project: Project, graph: str, new: Collection[str], view: QRectF) -> Project:
    """The project with its new nodes moved as one to the nearest free place, in view if possible.

    That place is right of what feeds them and left of what they feed. If they do not fit there, the right makes way.
    """
    if not new:
        return project
    document, sizes = project.graphs[graph], card_sizes(project, graph)
    boxes = {name: QRectF(*document.positions[name], *sizes[name]) for name in document.nodes}
    wanted = _united(boxes.pop(name) for name in new)
    feeding, fed = _neighbours(document, new)
    left = max((boxes[name].right() for name in feeding), default=-math.inf)
    right = min((boxes[name].left() for name in fed), default=math.inf)
    moved: dict[str, Position] = {}
    if right - left < wanted.width() + 2 * _SHORTEST_WIRE:
        by = QPointF(wanted.width() + 2 * COLUMN_GAP - (right - left), 0)
        staying = upstream(document, *new)
        pushed = [name for name, box in boxes.items() if box.left() >= right and name not in staying]
        moved = _shifted({name: document.positions[name] for name in pushed}, by)
        boxes |= {name: boxes[name].translated(by) for name in pushed}
        right += by.x()
    gap = min(COLUMN_GAP, (right - left - wanted.width()) / 2)
    spot = _free_spot(wanted, boxes.values(), view, left + gap, right - gap - wanted.width())
    moved |= _shifted({name: document.positions[name] for name in new}, spot - wanted.topLeft())
    return edits.put_graph(project, graph, edits.move_nodes(document, moved))


def _neighbours(graph: Graph, names: Collection[str]) -> tuple[set[str], set[str]]:
    """The other nodes that feed these, and those that these feed."""
    feeding = {wire.node for name in names for wire in graph.nodes[name].wires.values() if wire.node in graph.nodes}
    fed = {name for name, node in graph.nodes.items() if any(wire.node in names for wire in node.wires.values())}
    return feeding.difference(names), fed.difference(names)


def _free_spot(wanted: QRectF, others: Collection[QRectF], view: QRectF, least: float, most: float) -> QPointF:
    """The corner nearest to the wanted one, with its x between least and most, that leaves the box clear."""
    start = QRectF(wanted)
    start.moveLeft(max(least, min(wanted.left(), most)))
    reach = start.adjusted(*[side * _STEP * len(_STEPS) for side in (-1, -1, 1, 1)])
    taken = [box.adjusted(-16, 1 - ROW_GAP, 16, ROW_GAP - 1) for box in others if box.intersects(reach)]
    boxes = [start.translated(x * _STEP, y * _STEP) for x, y in _SHIFTS if least <= start.left() + x * _STEP <= most]
    for box in sorted(boxes, key=lambda box: not view.contains(box)):
        if not any(map(box.intersects, taken)):
            return box.topLeft()
    return QPointF(start.left(), _united(others).bottom() + ROW_GAP)


def _shifted(places: Mapping[str, Position], by: QPointF) -> dict[str, Position]:
    return {name: (x + round(by.x()), y + round(by.y())) for name, (x, y) in places.items()}


def _united(boxes: Iterable[QRectF]) -> QRectF:
    whole = QRectF()
    for box in boxes:
        whole = whole.united(box)
    return whole
