"""Claims about how much data there is."""

from collections.abc import Sequence
from datetime import timedelta

from workbench.checks.narrative.claims import Caveat, Coverage, Period, Relation, Span, Value
from workbench.checks.narrative.data import Metric
from workbench.checks.narrative.reading.clauses import Clause
from workbench.checks.narrative.reading.context import ReadingContext
from workbench.checks.narrative.reading.marks import MOVES, STATISTICS, Mark, having, saying
from workbench.checks.narrative.reading.statistics import relation_of
from workbench.checks.narrative.units import DAY, UNITS, days_in, same_kind, unit_of


def read_extent(clauses: Sequence[Clause], context: ReadingContext) -> None:
    context.recent = None
    for clause in clauses:
        for mark in clause.marks:
            if mark.figure and days_in(mark.figure.unit):
                _duration(clause, mark, context)
            elif mark.figure:
                _count(clause, mark, context)
            elif mark.period and _is_coverage(clause, mark):
                context.claims.append(Coverage(start=mark.start, end=mark.end, period=mark.period))
            elif days_in(mark.text) and _is_last_period(clause, mark):
                is_whole = not having(clause.before(mark, 1), "recent")
                _span(clause.before(mark)[-1].start, mark, days_in(mark.text), "about", is_whole, context)


def _is_coverage(clause: Clause, mark: Mark) -> bool:
    """Two dates that are given for the chart, and not for a move in it."""
    assert mark.period
    has_ends = "" not in (mark.period.first, mark.period.last) and mark.period.first != mark.period.last
    framed = clause.setting("chart") and not having(clause.before(mark), *MOVES, "max", "min", "every")
    return bool(has_ends and not mark.period.whole and framed and mark.asserted)


def _is_last_period(clause: Clause, mark: Mark) -> bool:
    """The past week or month, or the one that the data is said to cover, with no number."""
    before = clause.before(mark, 2)
    is_one = mark.asserted and not mark.text.endswith("s") and having(before, "article")
    is_covered = any(word.words[0].root == "cover" for word in clause.after(mark, 3))
    return bool(is_one and (is_covered or having(before[1:], "recent")))


def _duration(clause: Clause, mark: Mark, context: ReadingContext) -> None:
    assert mark.figure
    before, after = clause.before(mark, 4), clause.after(mark, 5 if saying(clause.after(mark, 1), "of") else 3)
    recent, of_data = having(before[-2:], "recent"), having([*before, *after], "record")
    is_extent = recent or (having(after, "record") and not having(before[-2:], "mean"))
    if not is_extent and _is_measured(clause, mark, context):
        return
    if _is_rate(clause, mark) and not of_data:
        mark.tags, mark.figure = frozenset({"rate"}), None
        return
    mark.used = True
    if only := saying(before, "only", "just", "mere", "barely"):
        context.claims.append(Caveat(start=only[0].start, end=mark.end))
    if not mark.asserted or having(after[:2], "defining", "mean", "goal") or _is_part(clause, mark):
        return
    # A thing may last for so long whatever the data covers.
    lasts = saying(before[-1:], "for", "in", "within") and not clause.having(*MOVES, *STATISTICS, "every", "related")
    if recent or of_data or (having([*before[-3:], *clause.joints], "spanning", "basis") and not lasts):
        opening = [word for word in before if not word.has("article")][-1:]
        relation = "equal" if saying(opening, "over", "past", "within") else relation_of(clause, mark)
        whole = of_data or (saying(before, "over", "across", "throughout", "these") and not context.has_series)
        days = mark.figure.value * days_in(mark.figure.unit)
        _span((recent or [mark])[0].start, mark, days, relation, bool(whole), context, bool(recent))


def _is_rate(clause: Clause, mark: Mark) -> bool:
    """An article and a unit of time mean "per", unless a preposition makes them a stretch."""
    is_stretch = having(clause.before(mark, 2), "spanning") and not having(clause.before(mark, 4), "figure")
    is_sized = having(clause.before(mark, 1), "about", "just_below", "below", "mean")
    return mark.words[0].text in ("a", "an") and not is_stretch and not is_sized


def _is_measured(clause: Clause, mark: Mark, context: ReadingContext) -> bool:
    """The length of time is a value of a metric, and not the extent of the data."""
    assert mark.figure
    before = clause.before(mark, 3)
    timed = [metric for metric in context.data.metrics.values() if same_kind(mark.figure.unit, metric)]
    if timed and (having(before[-2:], "mean", "lasting") or having(clause.after(mark, 2), "mean")):
        return True
    is_frame = having(before[-2:], "spanning") and not having(before, "lasting", "not")
    return any(map(_can_last_days, timed)) and not is_frame and not having(before, "chart")


def _can_last_days(metric: Metric) -> bool:
    size = UNITS.get(unit_of(metric), {}).get("time", 0)
    return metric.max is None or metric.max * size > DAY * 0.75


def _is_part(clause: Clause, mark: Mark) -> bool:
    """The days are some of the data's, or place an event."""
    near = [*clause.before(mark, 1), *clause.after(mark, 2)]
    return bool(saying(near, "first", "final", "next", "ago", "earlier", "later", "row", "straight", "every"))


def _span(
    start: int, mark: Mark, days: float, relation: Relation, whole: bool, context: ReadingContext, recent: bool = True
) -> None:
    context.claims.append(Span(start=start, end=mark.end, days=round(days), relation=relation, whole=whole))
    ends = [
        metric.series.dates[-1] for metric in context.data.metrics.values() if metric.series and metric.series.dates
    ]
    if ends and recent and 1 <= days < 0.8 * (context.data.days or 0):
        context.recent = Period(first=(max(ends) - timedelta(days=round(days) - 1)).isoformat())


def _count(clause: Clause, mark: Mark, context: ReadingContext) -> None:
    assert mark.figure
    if mark.figure.unit or not mark.figure.value.is_integer() or not (noun := _counted(clause, mark, context)):
        return
    mark.used = True
    before = clause.before(mark, 3)
    is_subset = saying([*before[-1:], *clause.after(noun, 1)], "on", "first", "last", "were", "above", "below", "under")
    if not mark.asserted or is_subset:
        return
    if days_in(noun.text):
        _span(mark.start, noun, mark.figure.value * days_in(noun.text), "equal", True, context, False)
        return
    relation = "equal" if saying(before[-1:], "over") else relation_of(clause, mark)
    metrics = context.data.metrics
    alike = tuple(metrics) if len({metric.count for metric in metrics.values()}) == 1 else ()
    for name in (context.subjects(clause, mark, loose=True) or alike)[:1]:
        value = mark.figure.value
        context.claims.append(
            Value(start=mark.start, end=noun.end, metric=name, statistic="count", value=value, relation=relation)
        )


def _is_occasion(mark: Mark, context: ReadingContext) -> bool:
    """One that is a part of a name counts too, as "runs" for run_km, unless the metric is itself a count."""
    known = context.data.metrics
    has_unit = any(unit_of(known[name]) or "score" in name for name in mark.metrics if name in known)
    return mark.has("occasions") or (has_unit and mark.text.endswith("s") and mark.words[-1].text not in UNITS)


def _counted(clause: Clause, mark: Mark, context: ReadingContext) -> Mark | None:
    """The noun after a figure, if the figure says how many values the data has."""
    before, after = clause.before(mark, 3), clause.after(mark, 3)
    if not after or having(before[-1:], *STATISTICS) or having(after, "rate") or after[0].has("preposition", "article"):
        return None
    if after[0].has("recent", "elsewhen"):
        return None
    if readings := having(after[:2], "readings"):
        return readings[0]
    occasions = [word for word in after[:2] if _is_occasion(word, context) or days_in(word.text)]
    if occasions and having([*before, *clause.joints], "basis"):
        return occasions[0]
    follows_mean = saying(before[-1:], "over") and having(clause.before(mark), "figure")
    return after[0] if saying(before[-2:], "across", "based on") or follows_mean else None
