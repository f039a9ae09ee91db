"""The words around a figure that say what it is."""

from collections.abc import Sequence

from workbench.checks.narrative.reading.clauses import Clause
from workbench.checks.narrative.reading.marks import STATISTICS, Mark, having, saying


def cues_of(clause: Clause, mark: Mark, figures: Sequence[Mark]) -> list[Mark]:
    """The words that say which statistic a figure is, the nearest first."""
    assert mark.figure
    before, after = clause.before(mark), clause.after(mark)
    for other in figures:
        before = before[before.index(other) + 1 :] if other in before else before
        after = after[: after.index(other)][:2] if other in after else after
    if mark is not figures[0] and having(before[:1], "max", "min") and saying(before[1:2], "to"):
        before = before[2:]
    if saying(after[:1], "at", "on") and (own := having(clause.after(mark, 3), "max", "min")):
        return own
    lead = clause.lead if clause.lead and not clause.lead.having("figure") else Clause()
    led = [cue for cue in lead.having(*STATISTICS) if not is_base(lead, cue)]
    counts_subject = not mark.figure.unit and having(after[1:], "mean")
    is_next_figures = mark is not figures[-1] and (saying(after, "to", "and") or counts_subject)
    later = [] if is_next_figures else [cue for cue in having(after, *STATISTICS) if not is_base(clause, cue)]
    cues = [*reversed(having(before, *STATISTICS)), *later, *led]
    return sorted((cue for cue in cues if not _is_adjective(clause, cue)), key=lambda cue: cue.has("typical"))


def is_base(clause: Clause, cue: Mark) -> bool:
    """An extreme that a change is counted from, as in "down 40% from its peak"."""
    before = [word for word in clause.before(cue, 3) if not word.has("article", "date")]
    return cue.has("max", "min") and bool(saying(before[-1:], "from", "below", "above", "since"))


def _is_adjective(clause: Clause, cue: Mark) -> bool:
    """With no article, "high" and "low" name no extreme; and a moving average is not the mean."""
    before = clause.before(cue, 2) if cue in clause.marks else []
    return bool(having(before[-1:], "defining")) or (
        cue.text in ("high", "low", "top") and not having(before, "article")
    )


def borrowed_cues(clauses: Sequence[Clause], clause: Clause, carried: Sequence[Mark]) -> Sequence[Mark]:
    """For a figure with no cue in its own clause. `carried` are those of the figure before."""
    at = clauses.index(clause)
    if _is_bare(clause) or clause.having("respectively"):
        return carried
    for following in clauses[at + 1 : at + 2]:
        if following.marks[0].text in ("on", "at") and len(following.marks) < 4:
            return following.having(*STATISTICS)
    if at and clause.marks[0].text == "at":
        return clauses[at - 1].having("max", "min", "best", "worst", "fastest", "slowest")
    return []


def _is_bare(clause: Clause) -> bool:
    """It gives the last figure in another unit, or the same statistic of another metric."""
    verbless = all(word.has("metric", "figure", "article", "about", "rate") for word in clause.marks)
    return verbless and bool(clause.having("metric") or clause.opens_with("(", "or"))


def is_distance(clause: Clause, mark: Mark) -> bool:
    """The figure says how far something is from another value."""
    before, after = clause.before(mark, 2), clause.after(mark, 3)
    within = saying(before, "within") and saying(after, "of")
    offset = having(after[:1], "above", "below") and [
        word for word in having(after[1:], "mean", "typical", "goal", "figure") if not word.used
    ]
    return bool(within or offset or having([*before, *after], "distance"))
