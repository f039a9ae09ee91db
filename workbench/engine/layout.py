"""Places a graph's nodes in columns, so that wires run left to right and seldom cross, and its checks in a grid."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean

from workbench.document import edits
from workbench.document.model import Graph, Position
from workbench.engine.catalog import flow
from workbench.nodes.families.boundary import Comment, Input, Output

DEFAULT_SIZE = (190, 104)
CHECK_SIZE = (260, 132)
COLUMN_GAP = 56
ROW_GAP = 22

_WIRE_ROOM = 2 * ROW_GAP
"""Above and below the columns, for the wires that go round them."""
_SWEEPS = 4
_VIEW_SHAPE = 16 / 9


def arrange(graph: Graph, sizes: Mapping[str, tuple[int, int]] | None = None) -> dict[str, Position]:
    """The top left corner of each node. Checks with no wires make a grid below the rest."""
    size = {name: CHECK_SIZE if node.check else DEFAULT_SIZE for name, node in graph.nodes.items()} | dict(sizes or {})
    feeding = {wire.node for node in graph.nodes.values() for wire in node.wires.values()}
    apart = [name for name, node in graph.nodes.items() if node.check and not node.wires and name not in feeding]
    positions = _in_columns(edits.remove_nodes(graph, set(apart)), size)
    top = max((y + size[name][1] + _WIRE_ROOM for name, (_, y) in positions.items()), default=0)
    if apart:
        positions |= _in_grid(apart, size, top)
    return {name: positions[name] for name in graph.nodes}


def _in_grid(names: Sequence[str], size: Mapping[str, tuple[int, int]], top: int) -> dict[str, Position]:
    """In reading order, with as many to a row as lets a wide view show them largest."""
    width, height = (max(size[name][axis] for name in names) + ROW_GAP for axis in (0, 1))

    def view_width(across: int) -> float:
        rows = math.ceil(len(names) / across)
        return max(across * width, (top + rows * height) * _VIEW_SHAPE)

    across = min(range(1, len(names) + 1), key=view_width)
    return {name: (at % across * width, top + at // across * height) for at, name in enumerate(names)}


def _in_columns(graph: Graph, size: Mapping[str, tuple[int, int]]) -> dict[str, Position]:
    """Outputs keep their order in the last column, and Comments go on top."""
    columns = _columns(graph)
    middles = _middles(graph, columns, {name: height for name, (_, height) in size.items()})
    tops = {name: round(middle - size[name][1] / 2) for name, middle in middles.items()}
    notes = [name for name in graph.nodes if name not in tops]
    shift = max((size[name][1] + _WIRE_ROOM for name in notes), default=0) - min(tops.values(), default=0)
    positions: dict[str, Position] = {}
    x = 0
    for column in columns:
        positions |= {name: (x, tops[name] + shift) for name in column}
        x += max(size[name][0] for name in column) + COLUMN_GAP
    x = 0
    for name in notes:
        positions[name] = (x, 0)
        x += size[name][0] + ROW_GAP
    return positions


def _columns(graph: Graph) -> list[list[str]]:
    import networkx as nx

    digraph = flow(graph)
    # The nodes of a cycle share a column.
    parts = nx.condensation(digraph)
    part_depths = {part: depth for depth, layer in enumerate(nx.topological_generations(parts)) for part in layer}
    depths = {name: part_depths[part] for name, part in parts.graph["mapping"].items()}
    for name, node in graph.nodes.items():
        if node.type == Output.spec.type:
            depths[name] = len(graph.nodes)
        elif node.type != Input.spec.type and not digraph.pred[name]:
            depths[name] = min((part_depths[parts.graph["mapping"][fed]] for fed in digraph[name]), default=1) - 1
    columns: dict[int, list[str]] = {}
    for name, node in graph.nodes.items():
        if node.type != Comment.spec.type:
            columns.setdefault(depths[name], []).append(name)
    return [columns[depth] for depth in sorted(columns)]


def _middles(graph: Graph, columns: list[list[str]], heights: Mapping[str, int]) -> dict[str, float]:
    """Sweep back and forth, drawing each node level with those that it is wired to."""
    middles: dict[str, float] = {}
    for column in columns:
        middles |= _stacked(column, dict.fromkeys(column, 0.0), heights)
    sources: dict[str, list[tuple[str, int]]] = {name: [] for name in middles}
    targets: dict[str, list[tuple[str, int]]] = {name: [] for name in middles}
    for name in middles:
        # The row breaks ties, so that what feeds an upper input sits higher.
        for row, wire in enumerate(graph.nodes[name].wires.values()):
            if wire.node in middles:
                sources[name].append((wire.node, 0))
                targets[wire.node].append((name, row))
    for order, neighbours in [(columns[::-1], targets), (columns, sources)] * _SWEEPS:
        for column in order:
            wanted = {
                name: fmean([middles[other] + row for other, row in neighbours[name]] or [middles[name]])
                for name in column
            }
            if graph.nodes[column[0]].type != Output.spec.type:
                column.sort(key=wanted.__getitem__)
            middles |= _stacked(column, wanted, heights)
    return middles


def _stacked(column: Sequence[str], wanted: Mapping[str, float], heights: Mapping[str, int]) -> dict[str, float]:
    """The middles nearest to those wanted that keep the order and the gaps, by pooling neighbours that collide."""
    offsets: list[float] = []
    pools: list[tuple[float, int]] = []
    top = 0
    for name in column:
        offsets.append(top + heights[name] / 2)
        top += heights[name] + ROW_GAP
        total, count = wanted[name] - offsets[-1], 1
        while pools and pools[-1][0] / pools[-1][1] > total / count:
            above = pools.pop()
            total, count = total + above[0], count + above[1]
        pools.append((total, count))
    shifts = [total / count for total, count in pools for _ in range(count)]
    return {name: offset + shift for name, offset, shift in zip(column, offsets, shifts, strict=True)}
