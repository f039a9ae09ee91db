"""What a figure or a clause may mean, where its words were read only in part."""

from collections.abc import Sequence

from workbench.checks.narrative.claims import (
    Correlation,
    Direction,
    Guess,
    Pattern,
    Relation,
    Span,
    Statistic,
    Trend,
    Value,
)
from workbench.checks.narrative.reading.clauses import Clause
from workbench.checks.narrative.reading.context import ReadingContext, names_another_measure, names_only_a_doer
from workbench.checks.narrative.reading.cues import is_distance
from workbench.checks.narrative.reading.marks import COMPARATIVES, MOVES, STATISTICS, Mark, having, saying, unknown
from workbench.checks.narrative.reading.statistics import extreme_of, relation_of
from workbench.checks.narrative.reading.trends import direction_of
from workbench.checks.narrative.units import DAY, UNITS, same_kind

_MOST_METRICS = 12
_RECENT_CLAIMS = 8
_EXACT_ENOUGH = ("equal", "about", "just_above", "just_below")


def guess(
    clause: Clause, mark: Mark, cues: Sequence[Mark], span: tuple[int, int], why: str, context: ReadingContext
) -> None:
    """Offers each statistic that the figure could be, and so leaves it unchecked unless the data holds it."""
    assert mark.figure
    figure, relation = mark.figure, relation_of(clause, mark)
    start, end = span
    readings: list[Value | Span | Correlation | Pattern] = []
    if relation in _EXACT_ENOUGH and not clause.setting("elsewhen", "date") and not is_distance(clause, mark):
        for name in _possible_owners(clause, mark, context):
            readings += [
                Value(
                    start=start,
                    end=end,
                    metric=name,
                    statistic=statistic,
                    relation=relation,
                    value=figure.value,
                    unit=figure.unit,
                    step=figure.step,
                )
                for statistic in _possible_statistics(clause, mark, cues, name, context)
            ]
        if not cues:
            readings += _extents(mark, relation, span, context)
        if not figure.unit and (clause.having("pattern", "detect") or having(clause.after(mark, 1), "stand_in")):
            readings += [Pattern(start=start, end=end, name="", count=int(figure.value))] * figure.value.is_integer()
    context.claims.append(Guess(start=start, end=end, readings=tuple(readings), why=why))


def hinted_trends(clause: Clause, span: tuple[int, int], context: ReadingContext) -> list[Trend]:
    """The trend that one word points to when the verb is unknown."""
    mentions = clause.having("metric")
    names = {name for mark in mentions for name in context.meant(mark)} or set(context.in_sentence)
    if names_only_a_doer(clause) or (unknown(clause.marks[:2]) and not mentions):
        return []
    hints = [mark for mark in clause.having("downward_hint", "level_hint", *MOVES, *COMPARATIVES) if mark.asserted]
    if len(names) != 1 or not hints or clause.setting("elsewhen", "against") or having(hints, "above", "below"):
        return []
    name = names.pop()
    directions = {_hinted(mark, name) for mark in hints}
    direction = directions.pop()
    if directions or direction is None or saying(clause.marks, "than"):
        return []
    period, negated = context.period(clause, hints[0]), clause.denies(hints[0])
    return [Trend(start=span[0], end=span[1], metric=name, direction=direction, negated=negated, period=period)]


def _hinted(mark: Mark, name: str) -> Direction | None:
    if mark.has("downward_hint"):
        return "down"
    return "flat" if mark.has("level_hint") else direction_of(mark, name)


def _possible_owners(clause: Clause, figure: Mark, context: ReadingContext) -> list[str]:
    mentions = clause.having("metric")
    exact = [mark for mark in mentions if len(mark.metrics) == 1]
    own = [name for mark in exact or mentions for name in mark.metrics]
    topic = clause.topic or (context.mentioned[-1:] if clause.having(*STATISTICS) else ())
    names = own or [*topic, *context.unnamed] or (context.data.names if len(context.data.names) == 1 else [])
    if names_another_measure(clause, figure):
        # Only a unit that they share suggests that the other measure is the metric by another name.
        unit, known = figure.figure.unit if figure.figure else "", context.data.metrics
        names = [name for name in names if name in known and unit != "%" and same_kind(unit, known[name])]
    return list(dict.fromkeys(names))[:_MOST_METRICS]


def _possible_statistics(
    clause: Clause, mark: Mark, cues: Sequence[Mark], name: str, context: ReadingContext
) -> list[Statistic]:
    assert mark.figure
    if cues and (extreme := extreme_of(cues[0], name, context)):
        return ["min", "max"] if extreme == "some" else [extreme]
    if cues:
        return ["sum", "count"] if cues[0].has("sum") else ["median" if cues[0].has("median") else "mean", "count"]
    statistics: list[Statistic] = ["mean"] if mark.figure.unit else ["mean", "count"]
    if _is_singled_out(clause, name, context):
        statistics += ["min", "max"]
    return statistics if clause.having("rate", *MOVES) else [*statistics, "sum"]


def _is_singled_out(clause: Clause, name: str, context: ReadingContext) -> bool:
    """A figure can be an extreme only if a word picks it out, or the mean has been given."""
    said = [claim for claim in context.claims[-_RECENT_CLAIMS:] if isinstance(claim, Value) and claim.metric == name]
    return bool(said or clause.having("reach", "once", "range", "max", "min")) and not clause.having("mostly")


def _extents(
    mark: Mark, relation: Relation, span: tuple[int, int], context: ReadingContext
) -> list[Span | Correlation]:
    """The figure as the length of the data, or as a coefficient."""
    assert mark.figure
    value, unit = mark.figure.value, mark.figure.unit
    start, end = span
    if seconds := UNITS.get(unit, {}).get("time"):
        days = value * seconds / DAY
        return [Span(start=start, end=end, days=days, relation=relation)] if days >= 1 else []
    if unit or not 0 < abs(value) < 1:
        return []
    pairs = [(pair.a, pair.b) for pair in context.data.correlations]
    pairs = [context.pair] if context.pair else pairs if len(pairs) == 1 else []
    return [Correlation(start=start, end=end, a=a, b=b, r=value) for a, b in pairs]
