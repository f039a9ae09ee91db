"""Doubting a reading by which a text would contradict itself."""

from bisect import bisect_right
from collections.abc import Sequence

from msgspec.structs import replace

from workbench.checks.narrative.claims import Either, Reading, Trend, Value, plain_reading
from workbench.checks.narrative.reading.marks import Mark, having

_MOST_REPEATS = 8


def with_doubts(claims: Sequence[Reading], rows: Sequence[Sequence[Mark]]) -> list[Reading]:
    """A claim that does not name its metric in full may only be repeating what another sentence says of it."""
    starts = [row[0].start for row in rows]
    said: dict[tuple[str, str], list[tuple[int, Trend | Value]]] = {}
    for claim in claims:
        if plain := _plain(claim):
            said.setdefault(_topic(plain), []).append((bisect_right(starts, claim.start) - 1, plain))

    def doubted(claim: Reading) -> Reading:
        if not (plain := _plain(claim)):
            return claim
        sentence = bisect_right(starts, claim.start) - 1
        if any(claim.start <= mark.start < claim.end for mark in having(rows[sentence], "whole")):
            return claim
        others = [
            replace(other, start=claim.start, end=claim.end)
            for place, other in said[_topic(plain)][:_MOST_REPEATS]
            if place != sentence and _is_like(plain, other)
        ]
        own = claim.readings if isinstance(claim, Either) else (plain,)
        readings = tuple(dict.fromkeys([*own, *others]))
        if isinstance(claim, Either):
            return replace(claim, readings=readings)
        return claim if readings == own else Either(start=claim.start, end=claim.end, readings=readings, likely=True)

    return [doubted(claim) for claim in claims]


def _plain(claim: Reading) -> Trend | Value | None:
    """Its plain reading, if that is a trend or a named statistic of all the data."""
    first = plain_reading(claim)
    if isinstance(first, Trend) or (isinstance(first, Value) and first.statistic in ("mean", "min", "max")):
        return None if first.period else first
    return None


def _topic(claim: Trend | Value) -> tuple[str, str]:
    return claim.metric, claim.statistic if isinstance(claim, Value) else "trend"


def _is_like(claim: Trend | Value, other: Trend | Value) -> bool:
    """A judgement does not repeat a direction, nor an assertion a denial."""
    if not isinstance(claim, Trend) or not isinstance(other, Trend):
        return True
    judges = [trend.direction in ("better", "worse") for trend in (claim, other)]
    return not other.negated and (judges[1] or not judges[0])
