"""The two orders in which to label: at random, to measure a validator, and by doubt, to improve it."""

from collections.abc import Iterable, Mapping, Sequence
from hashlib import blake2b
from math import ceil, inf
from typing import NamedTuple, Protocol, TypeVar

from workbench.document.model import Graph
from workbench.engine.catalog import Catalog
from workbench.results.records import CaseResult

_NEAR = 0.05
"""A score is near its threshold within this share of the span of the check's scores."""
_NEARLY_ALL = 0.25
"""Where only a full share passes, how much a near one may lack. A share of a few parts moves in large steps."""

_DIFFER, _ABSTAINED, _CLOSE = range(3)


class _Identified(Protocol):
    @property
    def id(self) -> str: ...


T = TypeVar("T", bound=_Identified)


class Doubt(NamedTuple):
    result: CaseResult
    """The first judge's."""
    why: str
    """It may give the verdict away, so show it only once the label is given."""


class _Scale(NamedTuple):
    """A check's scores, so that checks with different scales can be ranked together."""

    border: float
    """Where failing turns to passing."""
    reach: float
    """How far from the border a score is still near it."""
    needs_all: bool = False
    """The score is a share, and only the whole passes. That score is at the threshold, but no close call."""

    @classmethod
    def of(cls, scores: set[float], threshold: float) -> "_Scale":
        lowest, highest = min(*scores, threshold), max(*scores, threshold)
        if highest > 1 and all(score % 1 == 0 for score in scores):
            # With whole scores and a threshold of 4, the close calls are 3 and 4, and not 5.
            return cls(ceil(threshold) - 0.5, max(0.5, _NEAR * (highest - lowest)))
        if lowest < 0 or highest > 1:
            return cls(threshold, _NEAR * (highest - lowest))
        return cls(threshold, _NEARLY_ALL, needs_all=True) if threshold == 1 else cls(threshold, _NEAR)

    def distance(self, score: float | None) -> float:
        """From the border. Up to 1 is near."""
        if score is None or (self.needs_all and score == 1):
            return inf
        return round(abs(score - self.border) / (self.reach or 1), 9)


def random_queue(cases: Iterable[T], seed: int = 0) -> list[T]:
    """Cases or results in an order that the seed and their ids alone decide. Any start of it is a random sample."""

    def draw(case: T) -> bytes:
        return blake2b(f"{seed} {case.id}".encode(), digest_size=8).digest()

    # In parts, since no other thread runs while a list is sorted.
    by_first_byte: list[list[T]] = [[] for _ in range(256)]
    for case in cases:
        by_first_byte[draw(case)[0]].append(case)
    return [case for part in by_first_byte for case in sorted(part, key=draw)]


def thresholds_of(graphs: Mapping[str, Graph], validator: str) -> dict[str, float]:
    """The lowest score that passes, for each of the validator's checks that has one."""
    found = {}
    for name, (configured, _, _) in Catalog(graphs).nodes(validator).items():
        node = graphs[validator].nodes.get(name)
        if node and node.is_output:
            threshold = getattr(configured, "pass_mark", getattr(configured, "threshold", None))
            if node.check and node.check.threshold is not None:
                threshold = node.check.threshold
            if threshold is not None:
                found[name] = threshold
    return found


def doubtful_queue(
    judged: Iterable[Sequence[CaseResult]], thresholds: Mapping[str, float], check: str | None = None
) -> list[Doubt]:
    """The doubtful cases, most doubtful first. `judged` has each case's results: one, or one for each judge or repeat.

    Verdicts that differ come first, then abstentions, then scores by their distance from the threshold.
    """
    cases = [results for results in judged if not results[0].reason]
    scales = _scales(cases, thresholds)
    ranked = []
    for results in cases:
        if doubt := _doubt(results, check, scales):
            rank, why = doubt
            ranked.append((rank, Doubt(results[0], why)))
    ranked.sort(key=lambda pair: pair[0])
    return [doubt for _, doubt in ranked]


def _scales(cases: Iterable[Sequence[CaseResult]], thresholds: Mapping[str, float]) -> dict[str, _Scale]:
    scores: dict[str, set[float]] = {name: set() for name in thresholds}
    for results in cases:
        for result in results:
            for check in result.checks:
                if check.score is not None and check.name in scores:
                    scores[check.name].add(check.score)
    return {name: _Scale.of(found, thresholds[name]) for name, found in scores.items() if found}


def _doubt(
    results: Sequence[CaseResult], check: str | None, scales: Mapping[str, _Scale]
) -> tuple[tuple[int, float], str] | None:
    """A case's rank, where lower is more doubtful, and the reason for it."""
    checks = [each for result in results for each in result.checks if not check or each.name == check]
    statuses = {each.status for each in (checks if check else results)}
    if {"pass", "fail"} <= statuses:
        return (_DIFFER, 0), "Verdicts differ"
    if any(result.flaky for result in results) and (not check or "fail" in statuses):
        # A result keeps the checks of a repeat that failed, so those that failed there are the ones that differ.
        return (_DIFFER, 1), "Repeats differ"
    if any(each.status == "error" for each in checks):
        return (_ABSTAINED, "error" not in statuses), "Error"
    distance = min((scales[each.name].distance(each.score) for each in checks if each.name in scales), default=inf)
    return ((_CLOSE, distance), "Near the threshold") if distance <= 1 else None
