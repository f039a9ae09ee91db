"""Claims that put a number on a metric."""

from collections.abc import Sequence
from itertools import pairwise

from workbench.checks.narrative.claims import Period, Value
from workbench.checks.narrative.reading.changes import is_change, read_change
from workbench.checks.narrative.reading.clauses import Clause
from workbench.checks.narrative.reading.context import SOMEWHERE, ReadingContext
from workbench.checks.narrative.reading.cues import borrowed_cues, cues_of, is_distance
from workbench.checks.narrative.reading.guesses import guess
from workbench.checks.narrative.reading.marks import Mark, having, saying
from workbench.checks.narrative.reading.owners import comparable, owners, rivals
from workbench.checks.narrative.reading.statistics import statistic_of

# More than this in one clause make a list or a table, not a statement.
_MOST_FIGURES = 8


def read_figures(clauses: Sequence[Clause], context: ReadingContext) -> None:
    cues: Sequence[Mark] = []
    for clause in clauses:
        figures = [mark for mark in clause.having("figure") if mark.asserted and not mark.used]
        if len(figures) > _MOST_FIGURES:
            context.unclear((figures[0].start, figures[-1].end), "It is not clear what these figures are.")
            continue
        ends, cues = _range_ends(clause, figures), cues if figures else []
        for mark in figures:
            cues = cues_of(clause, mark, figures) or borrowed_cues(clauses, clause, cues)
            if mark not in ends and is_change(clauses, clause, mark, bool(cues)):
                read_change(clauses, clause, mark, owners(clause, mark, False, figures, context), context)
            else:
                _read(clause, mark, cues, ends.get(mark, ""), figures, context)
        for mark in figures:
            mark.used = True


def _range_ends(clause: Clause, figures: Sequence[Mark]) -> dict[Mark, str]:
    """Which figures open and close a range. The first takes the unit and scale of the second."""
    ends = {}
    for first, second in pairwise(figures):
        assert first.figure and second.figure
        between = clause.marks[clause.marks.index(first) + 1 : clause.marks.index(second)]
        is_between = saying(between, "and") and saying(clause.before(first, 5), "between")
        is_to = saying(between, "to", "up to", "–", "-") and not saying(between, "from")
        is_change = saying(clause.before(first, 2), "by") or (first.figure.unit == "%") > (
            second.figure.unit in ("%", "")
        )
        if first in ends or is_change or not (is_between or is_to or not between):
            continue
        ends[first], ends[second] = "opens", "closes"
        shares_scale = first.figure.value * second.figure.scale <= second.figure.value
        scale = second.figure.scale if shares_scale else 1
        first.figure = first.figure._replace(
            value=first.figure.value * scale,
            step=first.figure.step * scale,
            unit=first.figure.unit or second.figure.unit,
        )
        second.figure = second.figure._replace(unit=second.figure.unit or first.figure.unit)
    return ends


def _read(
    clause: Clause, mark: Mark, cues: Sequence[Mark], end: str, figures: Sequence[Mark], context: ReadingContext
) -> None:
    figure = mark.figure
    assert figure
    before, after = clause.before(mark), clause.after(mark)
    span = clause.span(mark, *(cue for cue in cues[:1] if cue in clause.marks))
    if _is_of_several(clause):
        context.unclear(span, "This figure is of several metrics together.")
        return
    is_bound = clause.denies(mark) and bool(having(before[-1:], "above", "below"))
    metrics = owners(clause, mark, bool(cues or end or is_bound or having(after[:2], "rate")), figures, context)
    plain = having(cues[:1], "mean", "max", "min") or is_bound
    guessed = comparable(figure.unit, context.candidates(clause), context) if plain and not metrics else []
    is_no_value = is_distance(clause, mark) or _is_yardstick(clause, mark) or _is_tally(clause, mark, cues)
    if not (metrics or guessed) or is_no_value or having(cues, "spread"):
        guess(clause, mark, cues, span, "It is not clear that this figure is one of the data's statistics.", context)
        return
    period = _period(clause, mark, figures, context)

    def readings(names: Sequence[str], unit: str = figure.unit, by: Sequence[Mark] = cues) -> list[Value]:
        return [
            Value(
                start=span[0],
                end=span[1],
                metric=name,
                statistic=said[0],
                relation=said[1],
                value=figure.value,
                unit=unit,
                step=figure.step,
                period=period,
            )
            for name in names
            if (said := statistic_of(clause, mark, by, end, name, context))
        ]

    if not (likely := readings(metrics)) and not readings(guessed):
        guess(clause, mark, cues, span, "It is not clear which statistic this figure is.", context)
    elif not likely:
        context.unnamed_subject(clause, mark, readings(guessed))
    for reading in likely:
        others = readings(rivals(clause, reading, context))
        # A figure may leave out the unit that was just used.
        if context.unit and not figure.unit and comparable(context.unit, [reading.metric], context):
            others += readings([reading.metric], context.unit)
        # The average of an extreme day is that extreme.
        if reading.statistic == "mean" and (extremes := [cue for cue in cues if not cue.has("mean", "typical")]):
            others += readings([reading.metric], by=extremes)
        context.either([reading, *others], likely=True)
    context.unit = figure.unit or context.unit


def _is_yardstick(clause: Clause, mark: Mark) -> bool:
    """A target, or a figure from another time or place."""
    before, after = clause.before(mark), clause.after(mark)
    is_target = having([*before[-3:], *after[:2]], "goal") and not having(before[-2:], "above", "below")
    is_elsewhen = clause.setting("elsewhen") and not having(after, "against")
    is_undated_base = having([*clause.joints, *before], "against") and not having(after, "date")
    return bool(is_target or is_elsewhen or is_undated_base)


def _is_tally(clause: Clause, mark: Mark, cues: Sequence[Mark]) -> bool:
    """It says how many times or things there were."""
    if mark.text in ("once", "twice"):
        return bool(having(cues, "max", "min"))
    return bool(
        saying(clause.before(mark, 1), "all", "in all") or (having(clause.after(mark, 1), "occasions") and not cues)
    )


def _is_of_several(clause: Clause) -> bool:
    """A sum or a ratio of metrics."""
    said = " ".join(mark.text for mark in clause.marks)
    joined = any(words in said for words in ("together", "combined", "for every", "for each"))
    return joined and len({mark.metrics for mark in clause.having("metric")}) > 1


def _period(clause: Clause, mark: Mark, figures: Sequence[Mark], context: ReadingContext) -> Period | None:
    after = clause.after(mark)
    for other in figures:
        after = after[: after.index(other)] if other in after else after
    if having(after[:1], "above", "below", "matching") and (dates := having(clause.before(mark), "date")):
        return dates[-1].period
    if dates := having(after, "date"):
        return dates[0].period
    if clause.setting("once", "best", "worst") and not clause.setting("date"):
        return None
    is_anothers_date = len(figures) > 1 and having(clause.after(figures[0]), "date")
    return SOMEWHERE if is_anothers_date else context.period(clause, mark)
