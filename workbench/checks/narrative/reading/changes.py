"""Claims that set one value against another: a change, a multiple, a gap or a comparison."""

from collections.abc import Sequence

from workbench.checks.narrative.claims import Change, Comparison, Either, Gap, Period, Sense, Term, Unclear
from workbench.checks.narrative.reading.clauses import Clause, span_of
from workbench.checks.narrative.reading.context import ReadingContext
from workbench.checks.narrative.reading.marks import COMPARATIVES, EXTREMES, MOVES, STATISTICS, WAYS, Mark, having, use
from workbench.checks.narrative.reading.statistics import extreme_of
from workbench.checks.narrative.reading.times import dates_for, undated_period
from workbench.checks.narrative.reading.trends import direction_of
from workbench.checks.narrative.units import days_in, is_about_as_long

_NO_ENDS = "It is not clear which two values this change lies between."
_SIDES = ("above", "below")


def read_changes(clause: Clause, context: ReadingContext) -> None:
    for mark in clause.unread("figure", "multiple"):
        if _is_width(clause, mark):
            _read_width(clause, mark, context)
        elif (way := _way_of(clause, mark)) or mark.has("multiple"):
            _read_change(clause, mark, way, context)
    if not clause.having("figure", "multiple", "not", "recurring", "every", *MOVES):
        for mark in clause.unread(*_SIDES, "more", "less")[:1]:
            _read_comparison(clause, mark, context)


def _way_of(clause: Clause, mark: Mark) -> Mark | None:
    """The word of direction that makes a figure the size of a change, if there is one."""
    if (mark.has("base") and not mark.follows("=by")) or mark.precedes("=times"):
        return None
    if mark.text.startswith("+") and mark.number.unit == "%" and len(clause.marks) == 1:
        return Mark(mark.words, {"up"})
    following = mark.after(
        2 if having(mark.after(1), "unknown", "=points", "=degrees") and clause.having("base") else 1
    )
    for way in having(following, *COMPARATIVES, *_SIDES, *(MOVES if mark.follows("article") else ())):
        if not (way.has("spanning", "recent", "flat", "-s") or way.precedes("=to") or mark.follows("=of")):
            return way
    if earlier := [word for word in having(mark.before(), *WAYS, *_SIDES) if not word.figure]:
        return earlier[-1] if _is_size(mark, earlier[-1]) else None
    # It leaves its verb to the clause before, as in "rose 8% in June and 5% in May".
    is_elliptical = mark.number.unit == "%" and clause.earlier.tells(Change, Gap) and not mark.follows("=to", "=at")
    return next(iter(clause.earlier.having(*WAYS)[-1:]), None) if is_elliptical else None


def _is_size(mark: Mark, way: Mark) -> bool:
    """A figure after a move may instead be a level that was passed, a rate, or the object of "took up"."""
    if mark.follows("=by"):
        return not mark.precedes("rate", "mean", within=3) or mark.number.unit == "%" or way.has(*_SIDES)
    is_bounded_share = mark.number.unit == "%" and mark.has("than", "=over")
    is_level = mark.number.relation in (*_SIDES, "at_most") and not is_bounded_share
    is_rate = mark.number.unit != "%" and mark.precedes("rate", "mean", within=3)
    verb = (way.words if len(way.words) > 1 else [word.words[0] for word in way.before(1)])[:1]
    is_object = any(word.root in ("take", "put", "pick", "use", "eat") for word in verb)
    is_extreme = any(not cue.has("base") for cue in having(mark.row, *EXTREMES))
    is_next = mark.follows(*WAYS) or (mark.follows("=of") and mark.follows(*WAYS, within=2))
    return bool(is_next) and not (is_level or is_rate or is_object or is_extreme)


def _size(mark: Mark, name: str, amount: float, span: tuple[int, int]) -> Change:
    _, step, unit, relation, _ = mark.number
    unit = "%" if "digit" in mark.text else unit
    return Change(start=span[0], end=span[1], metric=name, amount=amount, unit=unit, relation=relation, step=step)


def _read_change(clause: Clause, mark: Mark, way: Mark | None, context: ReadingContext) -> None:
    (start, end), subject, (own, base) = span_of(mark), context.subject(clause, mark), _sides(clause, mark)
    mark.used = True
    for names in [[name] for name in subject.names] or [[*subject.guesses]]:
        sizes = [_size(mark, name, amount, (start, end)) for name in names if (amount := _amount(mark, way, name))]
        readings = [reading for size in sizes for reading in _between(size, own, base, context)]
        if not readings or mark.is_denied or clause.having("respectively") or _is_unplaced(clause, mark, context):
            clause.claims.append(Unclear(start=start, end=end, why=_NO_ENDS))
            continue
        clause.claims.append(
            Either.of(readings, 0 if subject.is_other else len(readings), _NO_ENDS * (not subject.names))
        )
        if context.has_series or isinstance(readings[0], Gap):
            use([*having(base, "metric", "date", *STATISTICS), way or mark])
        else:
            # The size may go unchecked, so its direction is left to be read as a trend.
            mark.used = not mark.has("-ed", "-ing")


def _is_unplaced(clause: Clause, mark: Mark, context: ReadingContext) -> bool:
    """It is for each step, or for a part of the series that has no dates."""
    if dates_for(clause):
        return False
    is_for_each_step = mark.precedes("rate", "step_before", within=2) and not clause.having("base")
    return bool(is_for_each_step or (context.has_series and undated_period(clause, context)))


def _amount(mark: Mark, way: Mark | None, name: str) -> float | None:
    size, direction = mark.number.value, way and direction_of(way, name)
    if way and way.has(*_SIDES):
        direction = "up" if way.has("above") else "down"
    if mark.has("multiple"):
        return 1 / size if direction == "down" and size > 1 else size
    return {"up": size, "down": -abs(size)}.get(direction or "")


def _sides(clause: Clause, mark: Mark) -> tuple[list[Mark], list[Mark]]:
    """The words about the value that is reached, and those about the one that it is set against."""
    earlier = clause.earlier.marks if clause.elaborates or clause.lead else []
    marks = [*(word for word in earlier if not (word.has("base") and clause.having("base"))), *clause.marks]
    if having(clause.later.marks[:2], "=from", "=to") or clause.later.opens_with("against"):
        marks += clause.later.marks
    if not having(marks, "date"):
        marks += dates_for(clause)[-1:]
    marks = [word for word in marks if word is not mark]
    return [word for word in marks if not word.has("base")], having(marks, "base")


def _between(size: Change, own: Sequence[Mark], base: Sequence[Mark], context: ReadingContext) -> list[Sense]:
    """The change with its two ends. With no base, it is counted from the period before, or from the start."""
    periods = next((date.periods for date in having(own, "date")[::-1]), ())
    if _has_another_base([*own, *base], context):
        return []
    if len(periods) == 2:
        first, last = (Term(size.metric, "mean", period=period) for period in periods)
        return [Gap(start=size.start, end=size.end, change=size, subject=last, base=first)]
    if not (counted_from := _term(base, size.metric, context)):
        is_by = any(date.follows("=by") for date in having(own, "date")[-1:])
        period = Period(last=periods[0].last) if is_by else next(iter(periods), None)
        return [] if having(base, "unknown") else [size.during(period)]
    if counted_from.metric != size.metric and not having(own, "date"):
        # Two metrics are set against each other at one date, wherever that stands.
        own = [*own, *having(base, "date")]
    is_to_now = context.has_series and counted_from.metric == size.metric
    reached = _term(own, size.metric, context) or Term(size.metric, "last" if is_to_now else "mean")
    if reached.metric != counted_from.metric:
        counted_from = counted_from._replace(period=counted_from.period or reached.period)
    is_end_unread = reached.statistic == "last" and having(own, "=to")
    is_anothers = any(having(word.before(1), "unknown") for word in having(base, *STATISTICS))
    if reached == counted_from or is_end_unread or is_anothers:
        return []
    return [Gap(start=size.start, end=size.end, change=size, subject=reached, base=counted_from)]


def _term(marks: Sequence[Mark], name: str, context: ReadingContext) -> Term | None:
    """The value that these words pick out, if they pick out any."""
    others = [other for other in context.named_in(having(marks, "base")) if other != name]
    name = others[0] if others else name
    if dates := having(marks, "date"):
        return Term(name, "mean", period=dates[-1].periods[-1])
    for mark in having(marks, "figure"):
        if not mark.has("duration") and (mark.has("base") or mark.follows("=to", "=at", within=3)):
            return Term(name, "stated", mark.number.value, mark.number.unit)
    for cue in having(marks, *EXTREMES):
        if not cue.text.startswith("as ") and (extreme := extreme_of(cue, name, context)):
            return Term(name, extreme)
    return Term(name, "mean") if others or having(marks, "mean", "typical") else None


def _has_another_base(marks: Sequence[Mark], context: ReadingContext) -> bool:
    """It is counted from a target or another time or place. A change is counted from the step before anyway."""
    for mark in having(marks, "elsewhen", "goal", "expected", "recurring", "step_before"):
        days = max(days_in(word.text) for word in mark.words)
        if not mark.has("step_before") or not any(is_about_as_long(spacing, days) for spacing in context.spacings):
            return True
    return False


def _read_comparison(clause: Clause, mark: Mark, context: ReadingContext) -> None:
    """Which of two is the higher, with no figure: two metrics, or one metric at two dates."""
    names, (own, base) = context.subject(clause, mark).names, _sides(clause, mark)
    other = _term(base, names[0], context) if len(names) == 1 and having(base, "metric", "date") else None
    if not other or other.statistic != "mean" or _has_another_base(base, context):
        return
    period: Period | None = next((date.periods[-1] for date in having(own, "date")), None)
    first = Term(names[0], "mean", period=period or (other.period if other.metric != names[0] else None))
    other = other._replace(period=other.period or period)
    if first != other and (first.period or not other.period):
        high, low = (first, other) if mark.has("above", "more") else (other, first)
        (start, end), periods = clause.span, (high.period, low.period)
        clause.claims.append(Comparison(start=start, end=end, higher=high.metric, lower=low.metric, periods=periods))
        use([mark, *base])


def _is_width(clause: Clause, mark: Mark) -> bool:
    """The figure is the distance from the lowest value to the highest."""
    if len(clause.having("figure")) != 1 or clause.having("mean", "typical", "rate", "mostly", "date"):
        return False
    has_ends = len(clause.having(*EXTREMES)) == 2 and clause.having("spread", "distance", "range")
    return bool(has_ends or (mark.follows("=by") and mark.follows("range", within=2)))


def _read_width(clause: Clause, mark: Mark, context: ReadingContext) -> None:
    subject, (start, end) = context.subject(clause, mark), clause.span
    for name in (subject.names or subject.guesses)[:1]:
        size = _size(mark, name, mark.number.value, clause.span)
        clause.claims.append(Gap(start=start, end=end, change=size, subject=Term(name, "max"), base=Term(name, "min")))
        use(clause.marks)
