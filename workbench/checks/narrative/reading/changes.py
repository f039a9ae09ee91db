"""Claims about the size of a change: an amount, a percentage or a multiple."""

from collections.abc import Sequence
from itertools import pairwise

from workbench.checks.narrative.claims import Change, Period
from workbench.checks.narrative.reading.clauses import Clause
from workbench.checks.narrative.reading.context import SOMEWHERE, ReadingContext
from workbench.checks.narrative.reading.marks import COMPARATIVES, MOVES, Mark, having, saying
from workbench.checks.narrative.reading.statistics import RELATIONS, relation_of
from workbench.checks.narrative.reading.trends import direction_of
from workbench.checks.narrative.units import days_in

_WAYS = (*(MOVES - {"flat"}), *COMPARATIVES)
_MERELY = ("only", "just")


def is_change(clauses: Sequence[Clause], clause: Clause, mark: Mark, cued: bool) -> bool:
    """Whether a figure is how far a metric moved. `cued` says that a word names it as a statistic."""
    assert mark.figure
    before, share = clause.before(mark), mark.figure.unit == "%"
    near = [word for word in before if not word.has(*RELATIONS, "article", "steep") and word.text not in _MERELY]
    near = near[-1:]
    link = near[0].text if near else ""
    if link == "by" or (link == "of" and having(before[-4:], "change", *_WAYS)):
        return True
    if _way_after(clause, mark):
        return True
    if cued:
        return False
    if share and saying(before[-3:], "growth"):
        return True
    if share and _is_elliptical(clause) and clause is not clauses[0]:
        return _has_change(clauses[clauses.index(clause) - 1])
    # A move past a figure gives a level, unless the figure is a share that bounds the move.
    bound = having(before[-1:], "above", "below", "at_most", "just_above", "just_below")
    sized = not bound or (share and bound[0].words[-1].text in ("than", "nearly", "almost", "over"))
    return bool(having(near, *_WAYS)) and sized


def _way_after(clause: Clause, mark: Mark) -> list[Mark]:
    """The direction that follows a figure."""
    following = clause.after(mark, 1)
    for side in having(following, "above", "below"):
        is_dated = side.text in ("above", "below") and having(clause.after(side, 2), "date")
        if is_dated or side.words[-1].text == "than":
            return [Mark(side.words, frozenset({"up" if side.has("above") else "down"}))]
    return having(following, *_WAYS)


def _has_change(clause: Clause) -> bool:
    return any(is_change([clause], clause, mark, False) for mark in clause.having("figure"))


def _is_elliptical(clause: Clause) -> bool:
    """It leaves its verb to the clause before."""
    return all(word.has("figure", "date", "preposition", "article", *RELATIONS) for word in clause.marks)


def read_multiples(clauses: Sequence[Clause], context: ReadingContext) -> None:
    for clause in clauses:
        for mark in clause.having("multiple"):
            if not mark.asserted or mark.used:
                continue
            if saying(clause.after(mark, 1), "that") and not clause.having("date"):
                mark.used = True
                context.unclear(clause.span(mark), "It is not clear which two values this change lies between.")
            else:
                read_change(clauses, clause, mark, context.subjects(clause, mark), context)


def read_change(
    clauses: Sequence[Clause], clause: Clause, mark: Mark, names: Sequence[str], context: ReadingContext
) -> None:
    assert mark.figure
    start, end = clause.span(mark)
    around = [*_way_after(clause, mark), *reversed(having(clause.before(mark), *_WAYS))]
    if not around and _is_elliptical(clause) and clause is not clauses[0]:
        around = clauses[clauses.index(clause) - 1].having(*_WAYS)[-1:]
    period = _period(clauses, clause, mark, context)
    if not names or clause.denies(mark) or having(clause.after(mark, 2), "rate") or period == SOMEWHERE:
        context.unclear((start, end), "It is not clear which two values this change lies between.")
        return
    for name in names:
        amount = _signed(mark, around, name)
        if amount is None:
            context.unclear((start, end), "It is not clear which way this change goes.")
            continue
        figure, relation = mark.figure, relation_of(clause, mark)
        context.claims.append(
            Change(
                start=start,
                end=end,
                metric=name,
                amount=amount,
                unit=figure.unit,
                relation=relation,
                step=figure.step,
                period=period,
            )
        )
        # The change has its direction in it, and only a series can settle a change.
        for word in (mark, *around[:1]):
            word.used = word.used or context.has_series


def _signed(mark: Mark, around: Sequence[Mark], name: str) -> float | None:
    assert mark.figure
    size = mark.figure.value
    direction = direction_of(around[0], name) if around else None
    if mark.has("multiple"):
        return 1 / size if direction == "down" and size > 1 else size
    if direction == "down":
        return -abs(size)
    return size if direction == "up" else None


def _period(clauses: Sequence[Clause], clause: Clause, mark: Mark, context: ReadingContext) -> Period | None:
    """SOMEWHERE if the change is counted from something that the data does not hold."""
    at = clauses.index(clause)
    # A clause with no subject takes its date from the one before.
    stands_alone = clause.having("metric") or (clause.having("date") and _is_elliptical(clause))
    own = [clause] if stands_alone else clauses[max(at - 1, 0) : at + 1]
    own = [clause.lead, *own] if clause.lead and clause.lead not in own else own
    compared = [later for later in clauses[at + 1 : at + 2] if having(later.joints, "against")]
    marks = [word for part in (*own, *compared) for word in (*part.joints, *part.marks)]
    dated = [(word.period, marks[: index + 1][-5:-1]) for index, word in enumerate(marks) if word.period]
    bases = [period for period, before in dated if _is_base_date(period, before)]
    mains = [period for period, _ in dated if period not in bases]
    if _has_outside_base(marks) or any(period.part for period, _ in dated):
        return SOMEWHERE
    if bases and bases[0].whole and mains:
        # A quarter is set against the one before as a whole.
        return mains[-1] if _follows(mains[-1], bases[0]) else SOMEWHERE
    if bases:
        return Period(first=bases[0].first, last=mains[-1].last if mains else "")
    if _has_other_base(marks[marks.index(mark) :]):
        return SOMEWHERE
    if len(mains) == 1 and saying(dated[0][1][-1:], "by"):
        return Period(last=mains[0].last)
    if mains:
        return mains[0] if len(mains) == 1 else Period(first=mains[0].first, last=mains[-1].last)
    earlier = [word.period for part in clauses[:at] for word in part.having("date")]
    return _latest(marks, context) or next(reversed(earlier), context.recent)


def _follows(period: Period, base: Period) -> bool:
    """It begins in the month after the base ends."""
    months = [name.split("-")[1:2] for name in (period.first, base.last)]
    is_near = period.first[:4] == base.last[:4] or months[0] == ["01"]
    return all(months) and is_near and (int(months[0][0]) - int(months[1][0])) % 12 == 1


def _has_outside_base(marks: Sequence[Mark]) -> bool:
    """The change is counted from a year before, or from some other time or place."""
    said = " ".join(word.text for word in marks)
    return bool(having(marks, "elsewhen", "goal")) or any(words in said for words in ("on year", "over year", "yoy"))


def _has_other_base(after: Sequence[Mark]) -> bool:
    """The change is set against something that is neither a date nor the start of the data."""
    compared = any(word.has("against") or word.words[-1].text == "than" for word in after)
    return compared and not having(after, "start")


def _is_base_date(period: Period, before: Sequence[Mark]) -> bool:
    """Whether a change is counted from this date, going by the words before it."""
    if period.first != period.last and not period.whole:
        return not period.last
    compared = any(word.has("against") or word.words[-1].text in ("than", "above", "below") for word in before[-2:])
    recalled = any(word.words[-1].text in ("what", "that") for word in before)
    is_day = len(period.first) > len("YYYY-MM")
    return compared or recalled or bool(saying(before[-1:], "from") or (saying(before[-1:], "on") and not is_day))


def _latest(marks: Sequence[Mark], context: ReadingContext) -> Period | None:
    """The last day, week or month is the last value of a series with that step."""
    series = next((metric.series for metric in context.data.metrics.values() if metric.series), None)
    for earlier, word in pairwise(marks):
        days = days_in(word.text)
        if series and (earlier.has("recent") or earlier.text == "this") and 0 < days < 0.8 * series.days:
            last = series.dates[-1].isoformat()
            return Period(first=last, last=last) if abs(series.spacing - days) < days / 4 else SOMEWHERE
    return None
