"""What an output took to make and to judge, whether or not the cache answered."""

from collections.abc import Iterable, Sequence
from statistics import fmean

from workbench.engine.trace import Trace, calls_in
from workbench.models.base import ModelCall
from workbench.results.records import Effort, Evidence


def effort_of(evidence: Evidence, made: Sequence[Evidence] = ()) -> Effort:
    """`made` has the repeats that called the target, where their outputs were only judged again."""
    repeats = evidence.repeats()
    sources = made or repeats
    return Effort(
        seconds=_mean(map(_target_seconds, sources)),
        target_cost=_mean(map(_target_cost, sources)),
        judge_cost=_mean(map(_judge_cost, repeats)),
    )


def _target_seconds(evidence: Evidence) -> float | None:
    if evidence.recorded or evidence.fault:
        return None
    if calls := target_calls(evidence):
        # The clock would count the wait behind other variants' calls, and next to nothing for a cached reply.
        return known_total([call.seconds for call in calls])
    seconds: float | None = evidence.reported.get("usage", {}).get("seconds", evidence.seconds)
    return seconds


def _target_cost(evidence: Evidence) -> float | None:
    """An outside target's is unknown unless it reports one."""
    if calls := target_calls(evidence):
        return known_total([call.full_cost for call in calls])
    cost: float | None = evidence.reported.get("usage", {}).get("cost")
    return cost


def _judge_cost(evidence: Evidence) -> float | None:
    return known_total([call.full_cost for call in judge_calls(evidence)])


def judge_calls(evidence: Evidence) -> list[ModelCall]:
    """The validator's calls, for every reply that it judged."""
    return _calls([evidence.validator, *(run.trace for run in evidence.earlier[_target_turns(evidence) :])])


def target_calls(evidence: Evidence) -> list[ModelCall]:
    """The target's calls, in every turn."""
    return _calls([evidence.target, *(run.trace for run in evidence.earlier[: _target_turns(evidence)])])


def _target_turns(evidence: Evidence) -> int:
    """How many of the earlier runs are the target graph's. They come before the validator's."""
    if evidence.target is None or not evidence.earlier:
        return 0
    return sum(run.graph == evidence.earlier[0].graph for run in evidence.earlier)


def _calls(traces: Iterable[Trace | None]) -> list[ModelCall]:
    return [call for trace in traces if trace for call in calls_in(trace.details.values())]


def known_total(figures: Sequence[float | None]) -> float | None:
    """The sum, which is unknown if any of the figures is."""
    return None if None in figures else sum(filter(None, figures))


def _mean(figures: Iterable[float | None]) -> float | None:
    known = [figure for figure in figures if figure is not None]
    return fmean(known) if known else None
