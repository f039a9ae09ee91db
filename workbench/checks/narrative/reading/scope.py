"""Claims about how much data there is, and how far the text trusts it."""

from collections.abc import Sequence
from datetime import timedelta

from workbench.checks.narrative.claims import Absolute, Caveat, Coverage, Period, Relation, Span, Value
from workbench.checks.narrative.reading.clauses import Clause
from workbench.checks.narrative.reading.context import Context
from workbench.checks.narrative.reading.marks import MOVES, STATISTICS, Mark, having
from workbench.checks.narrative.reading.statistics import relation_of
from workbench.checks.narrative.units import UNITS, same_kind

_DAY = 86_400
_DOUBTING = ("too", "not", "n't", "hard", "difficult", "premature", "before", "unclear", "uncertain", "hardly")


def _days(unit: str) -> float:
    """0 for what is not a day or longer."""
    days = UNITS.get(unit, {}).get("time", 0) / _DAY
    return days if days >= 1 else 0


def read_extent(clauses: Sequence[Clause], context: Context) -> None:
    context.recent = None
    for clause in clauses:
        for mark in clause.marks:
            if mark.figure and _days(mark.figure.unit):
                _duration(clause, mark, context)
            elif mark.figure:
                _count(clause, mark, context)
            elif mark.period and mark.period.first != mark.period.last and mark.period.first and mark.period.last:
                framed = clause.setting("chart") and not having(clause.before(mark), *MOVES, "max", "min", "every")
                if (
                    framed
                    and mark.asserted
                    and {word.text for word in clause.before(mark, 1)}
                    & {"from", "between", "of", "covers", "spans", "period"}
                ):
                    context.claims.append(Coverage(start=mark.start, end=mark.end, period=mark.period))
            elif _days(mark.text) and mark.asserted:
                _last_period(clause, mark, context)


def _last_period(clause: Clause, mark: Mark, context: Context) -> None:
    """ "The past month", with no number."""
    before = clause.before(mark, 3)
    if not mark.text.endswith("s") and len(before) > 1 and before[-1].has("recent") and before[-2].has("article"):
        _span(before[-1].start, mark, _days(mark.text), "about", False, context)
    elif (
        mark.text.endswith("s")
        and len(before) > 1
        and having(before, "recent")
        and before[-1].text in ("few", "several")
    ):
        _span(before[-2].start, mark, 2 * _days(mark.text), "at_least", False, context)


def _duration(clause: Clause, mark: Mark, context: Context) -> None:
    assert mark.figure
    before, after = clause.before(mark, 4), clause.after(mark, 3)
    timed = any(same_kind(mark.figure.unit, metric) for metric in context.data.metrics.values())
    measured = having(before[-2:], "mean", "lasting") or (
        having(after[:2], "mean") and not having(after[:1], "defining")
    )
    if timed and measured and not having(before, "recent", "record", "figure") and not having(after, "record"):
        return
    if mark.words[0].text in ("a", "an") and (
        (before[-1:] and before[-1].has("figure", "metric"))
        or having(before, "figure")
        or (not having(before[-2:], "spanning", "record") and not having(after, "record"))
    ):
        mark.tags, mark.figure = frozenset({"rate"}), None
        return
    recent, of_data = having(before[-2:], "recent"), having([*before, *after], "record")
    if not recent and (
        (having(before[-3:], *STATISTICS) and timed)
        or (
            timed
            and not having(after, "record")
            and not having(before[-2:], "spanning")
            and not having(before, "chart", "basis")
        )
    ):
        return
    if (
        timed
        and not recent
        and not having(after, "record")
        and having(before[-1:], "above", "below")
        and having(before, *STATISTICS, "every", "not", "be")
    ):
        return
    if timed and not mark.figure.value.is_integer():
        return
    mark.used = True
    if not mark.asserted or having(after[:2], "defining", "mean", "goal") or having(before[-1:], "every"):
        return
    only = any(word.text in ("only", "just", "mere", "barely") for word in before)
    if only:
        context.claims.append(Caveat(start=before[0].start, end=mark.end))
    if having(before[-2:], "start", "end") or {word.text for word in [*before[-1:], *after[:2]]} & {
        "first",
        "final",
        "next",
        "ago",
        "earlier",
        "later",
        "row",
        "straight",
        "running",
        "on",
    } - ({"on"} if of_data else set()):
        return
    if recent or of_data or having([*before[-3:], *clause.joints], "spanning", "basis"):
        relation = relation_of(clause, mark)
        relation = "equal" if before and before[-1].text in ("over", "past", "within") else relation
        framing = any(word.text in ("over", "across", "throughout", "these") for word in before)
        whole = bool(of_data) or (framing and not context.has_series)
        days = mark.figure.value * _days(mark.figure.unit)
        _span((recent or [mark])[0].start, mark, days, relation, whole, context, bool(recent))


def _span(
    start: int, mark: Mark, days: float, relation: Relation, whole: bool, context: Context, recent: bool = True
) -> None:
    context.claims.append(Span(start=start, end=mark.end, days=round(days), relation=relation, whole=whole))
    ends = [
        metric.series.dates[-1] for metric in context.data.metrics.values() if metric.series and metric.series.dates
    ]
    if ends and recent and 1 <= days < 0.8 * (context.data.days or 0):
        context.recent = Period(first=(max(ends) - timedelta(days=round(days) - 1)).isoformat())


def _count(clause: Clause, mark: Mark, context: Context) -> None:
    assert mark.figure
    before, after = clause.before(mark, 3), clause.after(mark, 3)
    if mark.figure.unit or not mark.figure.value.is_integer() or not after or having(before[-2:], *STATISTICS):
        return
    noun = next((word for word in after[:2] if word.has("readings", "occasions") or _days(word.text)), None)
    based = having([*before, *clause.joints], "basis") or (having(after, "basis") and having(after, "record"))
    only = any(word.text in ("only", "just", "mere") for word in before)
    if noun is None and any(word.text in ("across", "based on") for word in before[-2:]):
        noun = next(
            (word for word in after[:2] if word.text.endswith("s") and (word.metrics or word.has("filler"))), None
        )
    if (
        noun is None
        or (noun is not after[0] and after[0].has("preposition", "article"))
        or having(after, "rate")
        or not (noun.has("readings") or based or only)
    ):
        return
    mark.used = True
    if only:
        context.claims.append(Caveat(start=before[0].start, end=noun.end))
    subset = {word.text for word in [*before[-1:], *clause.after(noun, 1)]} & {
        "on",
        "first",
        "last",
        "were",
        "above",
        "below",
        "over",
        "under",
    } and not any(word.text in ("based on", "all") for word in before)
    if not mark.asserted or subset or "more" in [word.text for word in after[:1]]:
        return
    if _days(noun.text):
        _span(mark.start, noun, mark.figure.value * _days(noun.text), "equal", True, context, False)
        return
    counts = {metric.count for metric in context.data.metrics.values()}
    names = context.subjects(clause, mark, loose=True) or (tuple(context.data.metrics)[:1] if len(counts) == 1 else ())
    relation = "equal" if before and before[-1].text == "over" else relation_of(clause, mark)
    for name in names[:1]:
        context.claims.append(
            Value(
                start=mark.start,
                end=noun.end,
                metric=name,
                statistic="count",
                value=mark.figure.value,
                relation=relation,
            )
        )


def read_confidence(clauses: Sequence[Clause], context: Context) -> None:
    for clause in clauses:
        if _belittles_data(clause):
            context.claims.append(Caveat(start=clause.marks[0].start, end=clause.marks[-1].end))
        for mark in clause.having("caveat", "hedge", "certain", "universal", "firm"):
            before = clause.before(mark)
            doubted = (
                clause.denies(mark)
                or any(
                    word.has("hedge") or word.words[0].text in _DOUBTING for word in having(before, "caveat", "hedge")
                )
                or any(word.text in ("whether", "to") for word in before)
                or clause.opens_with("before", "if", "until")
            )
            if mark.has("caveat"):
                dismissed = (any(word.text in ("no", "need") for word in before[-3:]) and clause.denies(mark)) or (
                    mark.text.startswith(("too", "prelim", "fluke", "noise")) and clause.denies(mark)
                )
                if not dismissed:
                    context.claims.append(Caveat(start=mark.start, end=mark.end))
            elif mark.has("hedge"):
                if mark.asserted and not having(clause.after(mark, 2), "unreal"):
                    context.claims.append(Caveat(start=mark.start, end=mark.end))
            elif mark.has("certain", "firm") and clause.denies(mark):
                context.claims.append(Caveat(start=having(before, "not")[0].start, end=mark.end))
            elif mark.has("certain", "universal") and not doubted and _concludes(clause, mark):
                context.claims.append(Absolute(start=mark.start, end=mark.end))


def _belittles_data(clause: Clause) -> bool:
    """A caveat in the writer's own words: "two days of readings cannot describe a climate"."""
    spans = [mark for mark in clause.having("figure") if mark.figure and _days(mark.figure.unit)]
    data = clause.having("readings", "evidence") or spans or [m for m in clause.marks if _days(m.text)]
    limits = [mark for mark in clause.having("scant", "not") if mark.text != "never"]
    claims = clause.having("certain", "universal", "above", "below", "pattern", "detect", "related", "change", *MOVES)
    return bool(data and limits) and not claims


def _concludes(clause: Clause, mark: Mark) -> bool:
    """Advice concludes nothing, and "never above 85" only reports. A sure forecast does conclude."""
    if mark.has("universal") and (
        having(clause.after(mark, 5), "figure") or having(clause.after(mark, 4), "unreal", "nicer", "good")
    ):
        return False
    modals = clause.having("unreal")
    return (
        mark.asserted
        or (bool(modals) and modals[0].text in ("will", "ll", "can", "bound to") and clause.marks[0].asserted)
        or (mark in modals)
    )
