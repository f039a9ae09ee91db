"""Where a graph's boxes and wires go in a picture."""

from dataclasses import replace
from typing import NamedTuple

from workbench.document.model import Graph
from workbench.engine import routing
from workbench.engine.layout import arrange
from workbench.nodes import registry
from workbench.nodes.families.boundary import Comment

WIDTH, HEIGHT = 176, 62

_MARGIN = 30
"""Wide enough for the wires that go round the outermost boxes."""


class NodeBox(NamedTuple):
    x: int
    y: int
    title: str
    family: str


class Curve(NamedTuple):
    source: str
    target: str
    path: str


class Drawing(NamedTuple):
    width: int
    height: int
    boxes: dict[str, NodeBox]
    curves: list[Curve]


def draw(graph: Graph) -> Drawing:
    nodes = {name: node for name, node in graph.nodes.items() if node.type != Comment.spec.type}
    places = {name: graph.positions[name] for name in nodes if name in graph.positions}
    if len(places) < len(nodes):
        places = arrange(replace(graph, nodes=nodes), dict.fromkeys(nodes, (WIDTH, HEIGHT)))
    left, top = (min((place[axis] for place in places.values()), default=0) - _MARGIN for axis in (0, 1))
    boxes = {}
    for name, (x, y) in places.items():
        known = registry.find(nodes[name].type)
        title, family = (known.spec.title, known.spec.family) if known else (nodes[name].type, "Graph")
        if check := nodes[name].check:
            title = f"Check: not {title}" if check.negated else f"Check: {title}"
        boxes[name] = NodeBox(x - left, y - top, title, family)
    router = routing.Router(routing.Box(box.x, box.y, box.x + WIDTH, box.y + HEIGHT) for box in boxes.values())
    curves = [
        Curve(wire.node, name, _path(router, boxes[wire.node], boxes[name], row / (len(node.wires) + 1)))
        for name, node in nodes.items()
        for row, wire in enumerate(node.wires.values(), 1)
        if wire.node in boxes
    ]
    width = max((box.x for box in boxes.values()), default=0) + WIDTH + _MARGIN
    return Drawing(width, max((box.y for box in boxes.values()), default=0) + HEIGHT + _MARGIN, boxes, curves)


def _path(router: routing.Router, source: NodeBox, target: NodeBox, down: float) -> str:
    start, end = (source.x + WIDTH, source.y + HEIGHT // 2), (target.x, target.y + round(HEIGHT * down))
    pieces = (" ".join(f"{x:.0f} {y:.0f}" for x, y in piece[1:]) for piece in router.route(start, end))
    return f"M{start[0]} {start[1]}C{'C'.join(pieces)}"
