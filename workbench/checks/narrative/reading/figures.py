"""Claims that put a number on a metric: of which metric, and for when."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from workbench.checks.narrative.claims import BOUNDS, Either, Pattern, Period, Reading, Sense, Unclear, Value
from workbench.checks.narrative.data import Metric
from workbench.checks.narrative.reading.clauses import Clause, span_of
from workbench.checks.narrative.reading.context import MOST_GUESSES, ReadingContext
from workbench.checks.narrative.reading.marks import EXTREMES, STATISTICS, VERBS, Mark, has_verb, having, use
from workbench.checks.narrative.reading.statistics import counted_by, cues_for, may_count, meaning_of, phrase_of
from workbench.checks.narrative.reading.times import (
    SOMEWHERE,
    dated_period,
    dates_for,
    is_for_all,
    stretch_of,
    undated_period,
)
from workbench.checks.narrative.units import conversions, same_kind, unit_of

# More than this in one clause make a list or a table, not a statement.
_MOST_FIGURES = 8
_UNCLEAR = "Nothing in the data accounts for this figure."


class _Owners(NamedTuple):
    """The metrics that a figure may be of, and the `rivals` that keep it from being wrong if it fits one of them."""

    names: Sequence[str]
    rivals: Sequence[str] = ()
    is_sure: bool = True


def sign_figures(clause: Clause, context: ReadingContext) -> None:
    """Of a metric that goes below zero, "a 3% loss" is a value, and so is "a 2% gain"."""
    if any((metric.min or 0) < 0 for metric in context.data.metrics.values()):
        for mark in clause.having("figure"):
            if sign := mark.precedes("plus", "minus") or mark.follows("plus", "minus", within=2):
                size = -abs(mark.number.value) if sign.has("minus") else mark.number.value
                mark.figure, sign.tags = mark.number._replace(value=size), {"filler"}


def read_figures(clause: Clause, context: ReadingContext) -> None:
    figures = clause.unread("figure")
    if len(figures) > _MOST_FIGURES or (figures and _is_table_or_sum(clause)):
        clause.claims.append(Unclear(start=figures[0].start, end=figures[-1].end, why=_UNCLEAR))
        return
    _mark_ranges(figures)
    for mark in figures:
        mark.tags |= {"tally"} if _counts_values(clause, mark, context) else set()
    for mark in figures:
        if mark.has("tally"):
            clause.claims.append(_count(mark, context, sure=_is_all_values(clause, mark, context)))
        elif _is_relative(mark):
            clause.claims.append(Unclear(start=mark.start, end=mark.end, why=_UNCLEAR))
        elif not _is_target(mark):
            cues = cues_for(clause, mark)
            owners = _owners(clause, mark, figures, context)
            clause.claims += [_value(clause, mark, cues, one, context) for one in owners]
            use(cues[:1])
            context.unit = mark.number.unit or context.unit
    use(figures)


def _is_table_or_sum(clause: Clause) -> bool:
    """What its figures are is in a heading or in a list, or they are of several metrics together."""
    is_listed = all(part.marks == part.having("figure") != [] for part in (clause.earlier, clause, clause.later))
    is_joint = clause.having("jointly") and len({mark.metrics for mark in clause.having("metric")}) > 1
    if is_listed or is_joint or clause.having("=|", "=→"):
        return True
    return any(SOMEWHERE in date.periods or clause.having("respectively") for date in dates_for(clause))


def _mark_ranges(figures: Sequence[Mark]) -> None:
    """Tags the two ends of a range, and which of them is the lower. They share a unit and a scale."""
    for first, second in pairwise(figures):
        between = [word for word in first.after() if word.start < second.start]
        is_between = having(between, "and") and first.follows("=between", within=3)
        is_to = having(between, "=to", "=–", "=-") if between else first.has("hyphenated")
        if not (is_between or is_to) or having(between, "=from", "sum"):
            continue
        one, other = first.number, second.number
        scale = other.scale if one.value * other.scale <= other.value else 1
        first.figure = one._replace(value=one.value * scale, step=one.step * scale, unit=one.unit or other.unit)
        second.figure = other._replace(unit=other.unit or one.unit)
        ascends = first.figure.unit != second.figure.unit or first.figure.value < other.value
        first.tags |= {"opens", "lower_end" if ascends else "upper_end"}
        second.tags |= {"closes", "upper_end" if ascends else "lower_end"}


def _is_target(mark: Mark) -> bool:
    """It says what is aimed at, and not how the data stands to that."""
    is_named = mark.follows("goal", within=2) or mark.precedes("goal")
    is_compared = mark.is_denied or mark.number.relation in BOUNDS or having(mark.before(), "matching", "reach")
    return bool(is_named) and not is_compared


def _is_relative(mark: Mark) -> bool:
    """It is a distance from another value or between two, a ratio, or one metric's share of another."""
    is_within = mark.has("=within") and mark.precedes("=of", within=2)
    is_mean_change = mark.follows("mean") and mark.follows("=by", within=2)
    is_beside = mark.follows("distance") or mark.precedes("distance", within=2) or having(mark.before(), "spread")
    is_ratio = [word.text for word in mark.after(2)] == ["to", "one"] and not mark.follows("=from")
    is_share = mark.number.unit == "%" and mark.precedes("=of") and len(having(mark.row, "whole")) > 1
    return bool(is_within or is_mean_change or is_beside or is_ratio or is_share)


def _owners(clause: Clause, mark: Mark, figures: Sequence[Mark], context: ReadingContext) -> list[_Owners]:
    """One for each claim that the figure makes."""
    subject, unit, known = context.subject(clause, mark), mark.number.unit, context.data.metrics
    able = [name for name, metric in known.items() if conversions(unit, metric)][:MOST_GUESSES]
    fitting = [name for name in able if same_kind(unit, known[name])]
    names, able = subject.names, fitting or able
    if clause.having("respectively") and len(names) == len(figures):
        return [_Owners([names[figures.index(mark)]])]
    if len(names) > 1:
        return [_Owners([name], able) for name in names]
    if names:
        rivals = [name for name in able if _is_rival(name, clause, context)]
        return [_Owners(names if names[0] in able or not fitting else fitting, rivals)]
    guesses = [] if subject.is_other else [name for name in subject.guesses if name in able]
    return [_Owners(guesses, able, len(able) == 1)]


def _is_rival(name: str, clause: Clause, context: ReadingContext) -> bool:
    """A whole name has no rival, and the part of one that opens a clause only those that the text never names."""
    mentions = clause.having("metric")
    if len(mentions) == 1 and mentions[0].has("whole"):
        return False
    is_led = len(mentions) == 1 and mentions[0] in clause.marks[:2]
    return not is_led or name in (*mentions[0].metrics, *context.unnamed)


def _value(clause: Clause, mark: Mark, cues: Sequence[Mark], owners: _Owners, context: ReadingContext) -> Reading:
    def readings(names: Sequence[str], unit: str = mark.number.unit, by: Sequence[Mark] = cues) -> list[Value]:
        return [value for name in names for value in _values(clause, mark, by, name, unit, context)]

    if not (plain := readings(owners.names)):
        return _count(mark, context, sure=False)
    is_bound = plain[0].statistic == "every" or plain[0].relation in BOUNDS
    # Any number of metrics may keep to a bound, so they are no rivals for one that is named.
    others: list[Sense] = [] if is_bound and owners.is_sure else [*readings(owners.rivals), *_tallies(mark, context)]
    if not mark.number.unit and context.unit:
        # A figure may leave out the unit that was just used. A bound could hold in any number of units.
        plain = readings(owners.names, context.unit) + ([] if is_bound else plain)
    if having(cues[1:], *EXTREMES):
        # The average of an extreme day is that extreme.
        others += readings(owners.names, by=having(cues, *EXTREMES))
    if mark.number.unit == "%" and not is_bound and not (clause.having("whole") and mark.before()):
        # A share may be that of the rest, as lateness is to punctuality.
        others += [replace(value, value=100 - value.value) for value in plain]
    counts = [] if cues or is_bound or _counts_another_thing(clause, mark) else _tallies(mark, context)
    firm: list[Sense] = [*(plain if len(owners.names) == 1 else []), *counts]
    is_sure = meaning_of(clause, mark, cues, owners.names[0], context).sure and (owners.is_sure or bool(cues))
    return Either.of(list(dict.fromkeys([*firm, *plain, *others])), len(set(firm)), "" if is_sure else _UNCLEAR)


def _values(
    clause: Clause, mark: Mark, cues: Sequence[Mark], name: str, unit: str, context: ReadingContext
) -> list[Value]:
    start, end = span_of(mark, *(cue for cue in cues[:1] if cue in clause.marks))
    (statistics, relation, _), (value, step, *_) = meaning_of(clause, mark, cues, name, context), mark.number
    said = Value(start=start, end=end, metric=name, statistic="some", value=value, unit=unit, step=step)
    period = _period(clause, mark, context)
    return [replace(said, statistic=statistic, relation=relation, period=period) for statistic in statistics]


def _period(clause: Clause, mark: Mark, context: ReadingContext) -> Period | None:
    before, after = phrase_of(mark)
    own = [date for date in having([*after, *before], "date") if date.has("base") == mark.has("base")]
    open_ended = [date for date in having(mark.after(), "date") if dated_period(date) != stretch_of(date.periods)]
    if own and own[0].follows("=by") and clause.having("sum"):
        return Period(last=own[0].periods[-1].last)
    if own or open_ended:
        return dated_period([*own, *open_ended][0])
    if context.has_series and is_for_all(clause):
        return Period()
    if clause.setting("once", "best", "worst") and not clause.setting("date"):
        return None
    is_base = mark.has("base") and not clause.having("range")
    dates = [date for date in dates_for(clause) if date.has("base") == is_base]
    return dated_period(dates[-1]) if dates else undated_period(clause, context)


def _counts_values(clause: Clause, mark: Mark, context: ReadingContext) -> bool:
    """It says how many values the data has: "across 19 charges", or the subject of "your 12 bills averaged $128"."""
    if mark.follows("=n", "=week") or (may_count(mark) and mark.follows("=of") and having(mark.before(1), "article")):
        return True
    is_a_value = mark.follows(*STATISTICS, within=2) and not mark.follows("=across") and not mark.has("=over")
    if not may_count(mark) or is_a_value or mark.follows("touch") or mark.precedes("rate", within=3):
        return False
    rest = mark.after()
    is_subject = having(rest, "figure") and having(rest, *VERBS, *STATISTICS) and not has_verb(mark.before())
    is_of_occasions = mark.precedes("occasions") and all(map(unit_of, context.data.metrics.values()))
    return bool(is_subject or is_of_occasions or _is_all_values(clause, mark, context))


def _counts_another_thing(clause: Clause, mark: Mark) -> bool:
    """As in "orders rose, with 12 complaints"."""
    noun = counted_by(mark)
    return bool(clause.previous and noun and noun.has("measure", "doer") and not noun.has("occasions"))


def _is_all_values(clause: Clause, mark: Mark, context: ReadingContext) -> bool:
    """It counts readings, or the occasions on which they were taken. A metric with a unit is not itself a count."""
    if not (noun := counted_by(mark)) or (mark.follows("=on") and having(mark.before(), "figure")):
        return bool(mark.follows("=n"))
    has_unit = any(unit_of(context.data.metrics.get(name, Metric(name))) for name in noun.metrics)
    near = [*clause.earlier.marks, *clause.marks, *clause.later.marks]
    is_averaged = having(near, "mean") and not mark.precedes("mean", within=3)
    is_basis = mark.follows("=across", "=based on", "=among", within=2) or (mark.has("=over") and is_averaged)
    is_occasion = (noun.has("occasions") or has_unit) and (is_averaged or mark.has("=over") or mark.follows("basis"))
    return bool(noun.has("readings", "pattern") or is_basis or is_occasion)


def _tallies(mark: Mark, context: ReadingContext) -> list[Sense]:
    """The figure as the number of a metric's values, or of the patterns."""
    start, end, (value, _, unit, relation, _) = mark.start, mark.end, mark.number
    if unit or not value.is_integer() or not (may_count(mark) or not has_verb(mark.before(3))):
        return []
    if mark.precedes("pattern", "=things", "=features", "shape", within=3):
        return [Pattern(start=start, end=end, name="", count=int(value))]
    relation = "equal" if mark.has("=over") else relation
    names = [name for name, metric in context.data.metrics.items() if metric.count is not None][:MOST_GUESSES]
    return [Value(start=start, end=end, metric=n, statistic="count", value=value, relation=relation) for n in names]


def _count(mark: Mark, context: ReadingContext, sure: bool) -> Reading:
    if tallies := _tallies(mark, context):
        return Either.of(tallies, len(tallies), "" if sure else _UNCLEAR)
    return Unclear(start=mark.start, end=mark.end, why=_UNCLEAR)
