"""Whether a trend is put as good or as bad news."""

from collections.abc import Sequence
from typing import Literal

from workbench.checks.narrative.claims import Framing, Trend
from workbench.checks.narrative.reading.clauses import Clause
from workbench.checks.narrative.reading.context import ReadingContext
from workbench.checks.narrative.reading.marks import Mark


def read_framing(told: dict[Clause, list[Trend]], earlier: Sequence[Trend], context: ReadingContext) -> None:
    """`told` has the trends of each clause, and `earlier` those of the sentence before."""
    clauses = list(told)
    for index, clause in enumerate(clauses):
        for mark in clause.having("good", "bad")[:1]:
            if not mark.asserted or clause.denies(mark):
                continue
            about: Sequence[Trend] = told[clause]
            if not about and _is_bare_comment(clause, mark):
                beside = reversed(clauses[:index]) if index else clauses[1:2]
                about = next((told[other] for other in beside if told[other]), earlier if len(clauses) == 1 else [])
            tone: Literal["good", "bad"] = "good" if mark.has("good") else "bad"
            context.claims += [
                Framing(start=mark.start, end=mark.end, metric=trend.metric, tone=tone)
                for trend in about
                if trend.period is None and not trend.negated
            ]


def _is_bare_comment(clause: Clause, mark: Mark) -> bool:
    """It has no subject of its own, and so is on the trend beside it."""
    has_subject = any(word.is_content or word.metrics for word in clause.before(mark) + clause.after(mark, 2))
    return not has_subject and not clause.opens_with("but", "though", "although", "yet")
