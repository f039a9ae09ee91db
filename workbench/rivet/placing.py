"""Rivet's positions, scaled to our smaller cards and moved apart where those would overlap."""

from collections.abc import Mapping
from math import ceil

from workbench.document.model import Position
from workbench.engine.catalog import Bound
from workbench.engine.layout import COLUMN_GAP, DEFAULT_SIZE, ROW_GAP
from workbench.nodes.families.boundary import Comment

_SCALE = 0.7, 0.55
_FRAME, _ROW, _LETTER = 68, 18, 7
_STRIP = 12


def size_of(bound: Bound) -> tuple[int, int]:
    if isinstance(note := bound.node, Comment):
        lines = sum(max(1, ceil(len(line) * _LETTER / (note.width - 24))) for line in note.text.split("\n"))
        return note.width, 42 + _ROW * lines
    return DEFAULT_SIZE[0], _FRAME + _ROW * max(map(len, bound.ports))


def placed(
    spots: Mapping[str, tuple[float, float]], steps: Mapping[str, int], nodes: Mapping[str, Bound]
) -> dict[str, Position]:
    """`steps` says how many columns a node lies right of its spot. What is further right makes room for it."""
    pitch = DEFAULT_SIZE[0] + COLUMN_GAP
    columns = {name: round(x * _SCALE[0] / (pitch / 2)) for name, (x, _) in spots.items()}
    extra: dict[int, int] = {}
    for name, column in columns.items():
        extra[column] = max(extra.get(column, 0), steps[name])
    lefts: dict[int, int] = {}
    x = last = 0
    for column in sorted(extra):
        x += min(column - last, 3) * pitch // 2 if lefts else 0
        lefts[column], last = x, column
        x += extra[column] * pitch
    top = min((y for _, y in spots.values()), default=0)
    floors: dict[int, int] = {}
    positions = {}
    for name in sorted(spots, key=lambda name: spots[name][1]):
        (width, height), x = size_of(nodes[name]), lefts[columns[name]] + steps[name] * pitch
        strips = range(x // _STRIP, (x + width + ROW_GAP) // _STRIP + 1)
        y = max(round((spots[name][1] - top) * _SCALE[1]), *(floors.get(strip, 0) for strip in strips))
        floors |= dict.fromkeys(strips, y + height + ROW_GAP)
        positions[name] = x, y
    return positions
