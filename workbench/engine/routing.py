"""The way that each wire takes, so that it goes round the nodes between its ends and not behind them."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple, TypeAlias

from workbench.engine.layout import ROW_GAP

Point: TypeAlias = tuple[float, float]
Piece: TypeAlias = tuple[Point, Point, Point, Point]
"""A cubic Bézier curve: its start, its two control points and its end."""

_CLEARANCE = 5
"""A wire that comes nearer than this to a node touches it."""
_LANE_SHIFTS = (0, -5, 5, -10, 10, -15, 15)
_TURN = 40


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


class _Column:
    """The boxes that have the same left and right edge."""

    def __init__(self, boxes: list[Box]) -> None:
        self.left, self.right = boxes[0].left, boxes[0].right
        self._tops: list[float] = []
        self._bottoms: list[float] = []
        for box in sorted(boxes):
            if self._bottoms and box.top <= self._bottoms[-1]:
                self._bottoms[-1] = max(self._bottoms[-1], box.bottom)
            else:
                self._tops.append(box.top)
                self._bottoms.append(box.bottom)

    def touched(self, top: float, bottom: float) -> tuple[float, float] | None:
        """The top and bottom of the first box that a wire between these heights would touch."""
        at = bisect_right(self._bottoms, top - _CLEARANCE)
        if at < len(self._tops) and self._tops[at] < bottom + _CLEARANCE:
            return self._tops[at], self._bottoms[at]
        return None


def bend(start: Point, end: Point) -> Piece:
    """The direct way from an output to an input."""
    span = end[0] - start[0]
    forwards = max(span / 2, min(math.dist(start, end) / 2, _TURN))
    pull = forwards if span >= 0 else min(_TURN - span / 2, 4 * _TURN)
    return start, (start[0] + pull, start[1]), (end[0] - pull, end[1]), end


class Router:
    """Routes wires among some boxes.

    A wire passes a box on a level lane and changes height between boxes. So where the boxes stand in columns with gaps,
    as `arrange` leaves them, there is always a clear way. Among boxes that were placed by hand there may be none.
    """

    def __init__(self, boxes: Iterable[Box]) -> None:
        by_edges: dict[tuple[float, float], list[Box]] = {}
        for box in boxes:
            by_edges.setdefault((box.left, box.right), []).append(box)
        self._columns = [_Column(by_edges[edges]) for edges in sorted(by_edges)]
        self._lefts = [column.left for column in self._columns]
        self._widest = max((right - left for left, right in by_edges), default=0)
        self._lanes: dict[tuple[float, int], Hashable] = {}
        """The source of the wires on each lane, by the lane's left end and rough height."""

    def route(self, start: Point, end: Point) -> list[Piece]:
        """From an output to an input. Wires from one output share their lanes, and others keep apart if they can."""
        if end[0] < start[0]:
            return self._backwards(start, end)
        pieces: list[Piece] = []
        here, stops = start, [(end, False)]
        while stops:
            stop, is_on_lane = stops[-1]
            if not is_on_lane and (lane := self._lane_between(here, stop, start)):
                stops += [(lane[1], True), (lane[0], False)]
                continue
            if here != stop:
                pieces.append(_line(here, stop) if is_on_lane else bend(here, stop))
            here, _ = stops.pop()
        return pieces or [bend(start, end)]

    def _lane_between(self, start: Point, end: Point, source: Point) -> tuple[Point, Point] | None:
        """The ends of a lane past the first box that the direct way would touch, if it touches one."""
        for column in self._across(start[0], end[0]):
            left, right = max(column.left, start[0]), min(column.right, end[0])
            sides = max(left - _CLEARANCE, start[0]), min(right + _CLEARANCE, end[0])
            heights = sorted(_height_at(x, start, end) for x in sides)
            if not column.touched(*heights):
                continue
            if left == start[0] or right == end[0]:
                # There is no room to turn, so the wire can only keep the height that it has at that end.
                height = start[1] if left == start[0] else end[1]
                if right - left == end[0] - start[0] or column.touched(height, height):
                    continue
            else:
                height = self._lane(left, right, (start[1], end[1]), sum(heights) / 2, source)
            return (left, height), (right, height)
        return None

    def _backwards(self, start: Point, end: Point) -> list[Piece]:
        """Out to the right, back along one lane, and in from the left."""
        left = end[0]
        height = self._lane(left, start[0], (), (start[1] + end[1]) / 2, start)
        turn = sorted((start[1], height))
        wider = [column.right for column in self._across(start[0] - 1, start[0]) if column.touched(*turn)]
        right = max([start[0], *wider])
        out, there, back = (right, start[1]), (right, height), (left, height)
        return [_line(start, out), _u_turn(out, there, _TURN), _line(there, back), _u_turn(back, end, -_TURN)]

    def _lane(self, left: float, right: float, preferred: Iterable[float], near: float, source: Point) -> float:
        """A height that is clear from left to right: a preferred one, or else the nearest."""
        columns = list(self._across(left, right))

        def obstacle(height: float) -> tuple[float, float] | None:
            for column in columns:
                if found := column.touched(height, height):
                    return found
            return None

        above = below = near
        while found := obstacle(above):
            above = found[0] - ROW_GAP / 2
        while found := obstacle(below):
            below = found[1] + ROW_GAP / 2
        nearest = above if near - above < below - near else below
        best = next((height for height in preferred if not obstacle(height)), nearest)
        for shift in _LANE_SHIFTS:
            lane = left, round((best + shift) / _CLEARANCE)
            if self._lanes.get(lane, source) == source and not obstacle(best + shift):
                self._lanes[lane] = source
                return best + shift
        return best

    def _across(self, left: float, right: float) -> Iterator[_Column]:
        """The columns that reach in between left and right, from the left."""
        if left < right:
            for at in range(bisect_right(self._lefts, left - self._widest), bisect_left(self._lefts, right)):
                if self._columns[at].right > left:
                    yield self._columns[at]


def _height_at(x: float, start: Point, end: Point) -> float:
    """Where a `bend` that pulls by half its span is at x. The hyperbolic sine solves its cubic."""
    share = (x - start[0]) / (end[0] - start[0])
    along = 0.5 + math.sinh(math.asinh(4 * share - 2) / 3)
    return start[1] + (end[1] - start[1]) * along * along * (3 - 2 * along)


def _line(start: Point, end: Point) -> Piece:
    return start, start, end, end


def _u_turn(start: Point, end: Point, pull: float) -> Piece:
    return start, (start[0] + pull, start[1]), (end[0] + pull, end[1]), end
