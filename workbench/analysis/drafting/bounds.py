"""Round bounds that lie between the good outputs and the failures."""

from collections.abc import Iterator, Sequence
from math import ceil, floor, log10
from typing import Literal, NamedTuple

from workbench.analysis.drafting.candidates import CLOSE_FIT, READY_MADE, spare

_CLEARANCE = 0.25
"""A failure is clear of the good values when it is beyond them by this share of their spread."""
_DIGITS = 15


class TriedLimit(NamedTuple):
    """A limit, with its candidate's `tries`."""

    side: Literal["min", "max"]
    limit: float
    tries: int


def bounds(good: Sequence[Sequence[float]], bad: Sequence[Sequence[float]]) -> Iterator[TriedLimit]:
    """Each output gives its values. A side on which no failure lies has no bound."""
    good, bad = list(filter(None, good)), list(filter(None, bad))
    for limit, tries in _ceilings([max(values) for values in good], [max(values) for values in bad]):
        yield TriedLimit("max", limit, tries)
    for limit, tries in _ceilings([-min(values) for values in good], [-min(values) for values in bad]):
        yield TriedLimit("min", -limit, tries)


def _ceilings(good: Sequence[float], bad: Sequence[float]) -> Iterator[tuple[float, int]]:
    """Loose ones and close ones, each above every good value or above all but the few that may be mislabelled."""
    ordered, doubted = sorted(good), spare(len(good))
    if len(ordered) <= doubted:
        return
    usual = ordered[-1 - doubted]
    margin = _CLEARANCE * (usual - ordered[0])
    but_outliers = max(value for value in ordered if value <= usual + margin)
    for highest in dict.fromkeys([ordered[-1], but_outliers]):
        if clear := [value for value in bad if value > highest and value >= highest + margin]:
            yield _roundest(highest, min(clear)), READY_MADE
    for highest in dict.fromkeys([ordered[-1], usual]):
        if beyond := [value for value in bad if value > highest]:
            yield _roundest(highest, min(beyond)), CLOSE_FIT


def _roundest(low: float, high: float) -> float:
    """The number with the fewest digits from `low` up to but not at `high`, nearest their middle."""
    largest = ceil(log10(max(abs(low), abs(high))))
    for power in range(largest, max(largest - _DIGITS, -_DIGITS), -1):
        step = 10.0**power
        middle = (low / 2 + high / 2) / step
        for count in sorted((floor(middle), ceil(middle)), key=lambda count: abs(count - middle)):
            number = round(count * step, -power)
            if low <= number < high:
                return int(number) if number.is_integer() else number
    return low
