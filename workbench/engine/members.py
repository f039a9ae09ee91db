"""A group's trace as the verdicts of its members."""

from collections.abc import Mapping

from workbench.document.values import Json
from workbench.engine.outcomes import Grounds, grounds_of, outcome, why_no_verdict
from workbench.engine.plan import GroupPlan
from workbench.engine.spans import spans_of
from workbench.engine.trace import Trace
from workbench.nodes.base import CaseSpan, Halt
from workbench.nodes.families.check_group import Member
from workbench.nodes.families.judged import Rubric
from workbench.nodes.verdicts import verdict_of


def read_group(group: GroupPlan, trace: Trace, given: Mapping[str, Json]) -> tuple[list[Member], list[CaseSpan]]:
    """Each member's verdict, and the spans of those that have a weight."""
    plan, members, spans = group.plan, [], []
    for name, step in plan.outputs.items():
        weight, grounds = group.weights[name], grounds_of(plan, step)
        reached = outcome(plan, trace, step, grounds)
        passed = verdict_of(reached.value)
        if reached.left_out:
            members.append(Member(name, "skipped", weight=weight))
        elif passed is None:
            members.append(Member(name, "error", why_no_verdict(reached), weight=weight))
        else:
            reason, worth = "" if passed else reached.reason, _worth(passed, reached.score, grounds)
            members.append(Member(name, "pass" if passed else "fail", reason, reached.score, weight, worth))
            if weight and not isinstance(reached.value, Halt):
                spans += spans_of(plan, grounds, trace, given, passed)
    return members, spans


def _worth(passed: bool, score: float | None, grounds: Grounds) -> float:
    """What a member counts for in the mean."""
    if score is None:
        return float(passed)
    negated = grounds.negated
    while grounds.inner:
        grounds = grounds.inner
        negated ^= grounds.negated
    if isinstance(rubric := grounds.step.node, Rubric):
        score = (score - rubric.min_score) / (rubric.max_score - rubric.min_score)
    if score >= 1:
        # Such a score may be on any scale. It neither makes up for another member nor for its own failure.
        return float(passed)
    return min(1, 1 - score) if negated else score
