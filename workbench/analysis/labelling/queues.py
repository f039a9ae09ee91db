"""The two orders in which to label: at random, to measure a validator, and by doubt, to improve it."""

from collections.abc import Iterable, Mapping, Sequence
from hashlib import blake2b
from typing import NamedTuple, Protocol, TypeVar

from workbench.document.model import Graph
from workbench.engine.catalog import Catalog
from workbench.results.records import CaseResult, CheckResult

NEAR = 0.25
"""A score is near its threshold within this share of the span of the check's scores."""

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


def random_queue(cases: Iterable[T], seed: int = 0) -> list[T]:
    """Cases or results in an order that the seed and their ids alone decide. Any start of it is a random sample."""
    return sorted(cases, key=lambda case: blake2b(f"{seed} {case.id}".encode(), digest_size=8).digest())


def thresholds_of(graphs: Mapping[str, Graph], validator: str) -> dict[str, float]:
    """The lowest score that passes, for each of the validator's checks that has one."""
    found = {}
    for name, (configured, _, _) in Catalog(graphs).nodes(validator).items():
        node = graphs[validator].nodes.get(name)
        if node and node.is_output:
            threshold = getattr(configured, "threshold", None)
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
    spans = _spans(cases, thresholds)
    ranked = []
    for results in cases:
        if doubt := _doubt(results, check, thresholds, spans):
            rank, why = doubt
            ranked.append((rank, Doubt(results[0], why)))
    ranked.sort(key=lambda pair: pair[0])
    return [doubt for _, doubt in ranked]


def _spans(cases: Iterable[Sequence[CaseResult]], thresholds: Mapping[str, float]) -> dict[str, float]:
    """How far each check's scores spread, with its threshold among them. Checks score on scales of their own."""
    scores = {name: [threshold] for name, threshold in thresholds.items()}
    for results in cases:
        for result in results:
            for check in result.checks:
                if check.score is not None and check.name in scores:
                    scores[check.name].append(check.score)
    return {name: max(found) - min(found) for name, found in scores.items()}


def _doubt(
    results: Sequence[CaseResult], check: str | None, thresholds: Mapping[str, float], spans: Mapping[str, float]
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
        return (_ABSTAINED, "error" not in statuses), "No verdict"
    distance = min((_distance(each, thresholds, spans) for each in checks), default=1)
    return ((_CLOSE, distance), "Near the threshold") if distance <= NEAR else None


def _distance(check: CheckResult, thresholds: Mapping[str, float], spans: Mapping[str, float]) -> float:
    if check.score is None or not spans.get(check.name):
        return 1
    return abs(check.score - thresholds[check.name]) / spans[check.name]
