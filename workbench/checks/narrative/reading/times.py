"""Claims about how much time the data covers, and the stretch of it that another claim is about."""

from collections.abc import Sequence

from workbench.checks.narrative.claims import Caveat, Coverage, Either, Part, Period, Span
from workbench.checks.narrative.reading.clauses import Clause
from workbench.checks.narrative.reading.context import ReadingContext
from workbench.checks.narrative.reading.marks import MOVES, STATISTICS, Mark, having
from workbench.checks.narrative.units import DAY, UNITS, days_in, same_kind, unit_of

SOMEWHERE = Period(part="somewhere")

_PARTS: tuple[Part, ...] = ("first_half", "second_half", "middle", "end", "start")


def read_extent(clause: Clause, context: ReadingContext) -> None:
    for mark in clause.marks:
        if _days(mark) and not _is_measured(mark, context):
            _read_duration(clause, mark, context)
        elif len(mark.periods) == 2 and _is_coverage(clause, mark):
            clause.claims.append(Coverage(start=mark.start, end=mark.end, period=stretch_of(mark.periods)))
        elif days_in(mark.words[-1].text) and not mark.has("-s", "figure", "rate", "date") and mark.asserted:
            days, whole = round(days_in(mark.words[-1].text)), bool(having(mark.after(3), "=covered", "=covers"))
            if whole or (mark.follows("recent") and mark.follows("article", within=2)):
                clause.claims.append(Span(start=mark.start, end=mark.end, days=days, relation="about", whole=whole))


def _days(mark: Mark) -> float:
    """A length of time in days. Hours are those of a metric, unless they are of data."""
    if not mark.figure:
        return 0
    days = mark.figure.value * UNITS.get(mark.figure.unit, {}).get("time", 0) / DAY
    is_of_data = days >= 1 and (mark.precedes("record", within=2) or mark.follows("=just", "=only"))
    return days if days_in(mark.figure.unit) or is_of_data else 0


def _is_coverage(clause: Clause, mark: Mark) -> bool:
    """Two dates that are given for the chart, and not for a move in it."""
    return bool(clause.setting("chart")) and not having(mark.before(), *MOVES, "max", "min", "every")


def _is_measured(mark: Mark, context: ReadingContext) -> bool:
    """The length of time is a value of a metric, and not the extent of the data."""
    timed = [metric for metric in context.data.metrics.values() if same_kind("day", metric)]
    if not timed or mark.has("=over", "recent"):
        return False
    longest = max((metric.max or DAY) * UNITS[unit_of(metric)]["time"] for metric in timed)
    is_frame = mark.follows("recent") or mark.precedes("record", within=2)
    return bool(mark.follows("mean", "lasting", within=3)) or (longest > DAY * 0.75 and not is_frame)


def _read_duration(clause: Clause, mark: Mark, context: ReadingContext) -> None:
    """It is wrong only where words say that it is the length of the data, which a "7-day average" does not."""
    mark.used = True
    mark.tags.add("duration")
    if only := mark.follows("=only", "=just", "=mere", within=2):
        clause.claims.append(Caveat(start=only.start, end=mark.end))
    if not mark.asserted or mark.precedes("defining", "goal", "=average") or mark.follows("=every", "=next"):
        return
    is_of_data = mark.follows("record", within=3) or mark.precedes("record", within=5 if mark.precedes("=of") else 3)
    is_across = mark.has("=over") or mark.follows("=over", "=across", "=throughout", "=these", within=2)
    is_whole = bool(is_of_data or (is_across and not context.has_series))
    relation = "equal" if mark.has("spanning", "recent") else mark.number.relation
    span = Span(start=mark.start, end=mark.end, days=round(_days(mark)), relation=relation, whole=is_whole)
    is_of_a_claim = mark.follows("spanning") and clause.having(*MOVES, *STATISTICS, "every", "related")
    is_frame = is_whole or is_of_a_claim or mark.has("recent") or mark.follows("recent")
    doubt = "" if is_frame else "Nothing in the data accounts for this length of time."
    clause.claims.append(Either.of([span], doubt=doubt))


def stretch_of(periods: Sequence[Period]) -> Period:
    """From the first of them to the last."""
    return periods[0] if len(periods) == 1 else Period(first=periods[0].first, last=periods[-1].last)


def dated_period(date: Mark) -> Period:
    """What a date stands for, with a word such as "since" before it."""
    period = stretch_of(date.periods)
    if date.follows("=since", "=after") or date.precedes("=on", "=onward", "=onwards"):
        return Period(first=period.first)
    return Period(last=period.last) if date.follows("=until", "=till", "=before") else period


def undated_period(clause: Clause, context: ReadingContext) -> Period | None:
    """A part of the series, some time that is not told, or None for the whole of the data."""
    times = [mark for mark in clause.setting(*_PARTS, "recurring") if not mark.has("base") and not mark.used]
    parts = [part for part in _PARTS if having(times, part)]
    if clause.having("overall"):
        return None
    if len(parts) == 1 and context.has_series:
        return Period(part=parts[0])
    # A metric such as night_wakings is all about that time.
    recurs = any(mark.is_adjunct and not context.knows(mark) for mark in having(times, "recurring"))
    recurs = recurs or (context.has_series and bool(clause.setting("season")))
    return SOMEWHERE if recurs or clause.setting("somewhere", *_PARTS[:2]) or clause.opens_with("somewhere") else None


def is_for_all(clause: Clause) -> bool:
    """As in "revenue for the year"."""
    return any(word.follows("=for") for word in clause.having("=year", "=period"))


def dates_for(clause: Clause) -> list[Mark]:
    """Its own, or else those that went before in the sentence, unless it has a time of its own or they set no scene."""
    earlier, own = clause.earlier, clause.having("date")
    is_apart = earlier.tells(Coverage) or earlier.opens_with("circumstance") or clause.marks[-1].has("=since")
    is_apart = is_apart or bool(clause.having(*_PARTS))
    if own or is_apart or not clause.previous:
        return own
    return [date for date in dates_for(earlier) if not date.has("base")]
