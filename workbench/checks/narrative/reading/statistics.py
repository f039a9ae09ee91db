"""Which statistic a figure is, and how exactly it is meant."""

from collections.abc import Sequence
from typing import TypeAlias, get_args

from workbench.checks.narrative.claims import BOUNDS, Relation, Statistic, Value
from workbench.checks.narrative.names import better_way, faster_way
from workbench.checks.narrative.reading.clauses import Clause
from workbench.checks.narrative.reading.context import ReadingContext
from workbench.checks.narrative.reading.marks import COMPARATIVES, MOVES, Mark, having, saying
from workbench.checks.narrative.units import same_kind

RELATIONS: tuple[Relation, ...] = get_args(Relation)
_NAMED: tuple[Statistic, ...] = ("sum", "mean", "median")
_DENIED: dict[Relation, Relation] = {"above": "at_most", "below": "at_least", "at_least": "below"}

Meaning: TypeAlias = tuple[Statistic, Relation]


def relation_of(clause: Clause, mark: Mark) -> Relation:
    """Whether a figure is exact, rough or a bound."""
    assert mark.figure
    if mark.figure.bound:
        return mark.figure.bound
    after = clause.after(mark, 3)
    if (trailing := having(after[:2], "or_more", "or_less")) and not having(after, "figure"):
        return "at_least" if trailing[0].has("or_more") else "at_most"
    near = [word for word in clause.before(mark, 2) if not word.has("article")][-1:]
    if said := [relation for relation in RELATIONS if having(near, relation)]:
        return said[0]
    return "about" if mark.figure.rough or saying(clause.after(mark, 1), "or so", "ish", "odd") else "equal"


def statistic_of(
    clause: Clause, mark: Mark, cues: Sequence[Mark], end: str, name: str, context: ReadingContext
) -> Meaning | None:
    """None where the words do not say. `end` tells whether the figure opens or closes a range."""
    relation = relation_of(clause, mark)
    extreme = extreme_of(cues[0], name, context) if cues else None
    if end and not extreme:
        return _end_of_range(clause, mark, cues, end == "opens", context)
    if clause.denies(mark):
        return _denied(clause, mark, cues)
    if extreme == "some" and relation in BOUNDS and saying(clause.setting("filler"), "even"):
        return "every", relation
    if extreme:
        return extreme, relation
    if named := [statistic for statistic in _NAMED if having(cues[:1], statistic)]:
        return named[0], relation
    if relation in BOUNDS and having(clause.after(mark, 3), "goal") and not clause.setting("every", "mostly"):
        # A limit may be for every value, unless it is set against the mean that was just given.
        is_for_mean = any(isinstance(claim, Value) and claim.statistic == "mean" for claim in context.claims[-1:])
        return ("mean", relation) if is_for_mean else None
    if relation in BOUNDS:
        return _bound(clause, mark, relation)
    statistic = _implied(clause, mark, cues, name, context)
    return (statistic, relation) if statistic else None


def _end_of_range(
    clause: Clause, mark: Mark, cues: Sequence[Mark], opens: bool, context: ReadingContext
) -> Meaning | None:
    relation = relation_of(clause, mark)
    is_range = clause.having("range") or saying(clause.before(mark), "between")
    if clause.denies(mark):
        return None
    if not is_range and clause.having(*(MOVES - {"flat"}), *COMPARATIVES):
        # With no series, all that can be known of the two ends is that the metric took both values.
        if not context.has_series and _runs_its_way(clause):
            return "some", relation
        return "first" if opens else "last", relation
    is_low = opens == _ascends(clause)
    bound: Relation = "at_least" if is_low else "at_most"
    if clause.having("mean"):
        return "mean", bound
    if cues or clause.setting("mostly"):
        return "some", relation
    if saying(clause.marks, "within", "inside") or (clause.having("every", "flat") and not clause.having("range")):
        return "every", bound
    if not is_range:
        return "some", relation
    return "min" if is_low else "max", relation


def _ascends(clause: Clause) -> bool:
    """Figures in different units are taken to be in order."""
    figures = [mark.figure for mark in clause.having("figure") if mark.figure and not mark.used]
    return len(figures) != 2 or figures[0].unit != figures[1].unit or figures[0].value < figures[1].value


def _runs_its_way(clause: Clause) -> bool:
    """The figures are in the order that the verb gives."""
    return bool(clause.having("up", "more") if _ascends(clause) else clause.having("down", "less"))


def _denied(clause: Clause, mark: Mark, cues: Sequence[Mark]) -> Meaning | None:
    """To deny that a bound was passed is to bound every value."""
    relation, before = relation_of(clause, mark), clause.before(mark)
    if clause.having("mostly") or saying(before, "always", "every"):
        return None
    if relation in _DENIED:
        return "mean" if having(cues[:1], "mean") else "every", _DENIED[relation]
    return ("every", "below") if having(before, "reach") else None


def _bound(clause: Clause, mark: Mark, relation: Relation) -> Meaning:
    if clause.having("mostly"):
        return "typical", relation
    if clause.setting("every"):
        return "every", relation
    if relation in ("above", "below") and _is_daily(clause, mark) and not clause.setting("somewhere"):
        return "typical", relation
    return "some", "about" if relation == "at_most" else relation


def _implied(clause: Clause, mark: Mark, cues: Sequence[Mark], name: str, context: ReadingContext) -> Statistic | None:
    """The statistic of a figure that no word names."""
    before = clause.before(mark)
    if context.has_series and _is_for_a_whole_period(clause, mark):
        return "overall"
    if context.has_series and saying(clause.marks, "across", "over") and clause.having("record"):
        return "overall"
    if context.has_series and having(before, "first", "last"):
        return "first" if having(before, "first") else "last"
    if having(cues[:1], "typical") or _is_daily(clause, mark):
        return "typical"
    if _is_share_of_cases(clause, mark, name, context):
        return "typical"
    if not context.has_series and _is_in_general(clause, mark):
        return "overall"
    is_level = having(before[-3:], "reach", "be", "flat") or saying(before[-2:], "at", "to") or clause.setting("date")
    return "some" if is_level else None


def _is_for_a_whole_period(clause: Clause, mark: Mark) -> bool:
    """It has a date, and no word picks out one moment."""
    moments = clause.having("first", "last", "rate", "start", "end", *MOVES, *COMPARATIVES)
    return bool(clause.setting("date")) and not moments and not having(clause.before(mark), "touch")


def _is_daily(clause: Clause, mark: Mark) -> bool:
    """It is given as a rate, and not as one that was reached."""
    return bool(having(clause.after(mark, 4), "rate")) and not having(clause.before(mark), "touch", *MOVES)


def _is_share_of_cases(clause: Clause, mark: Mark, name: str, context: ReadingContext) -> bool:
    """A share that is the subject of its clause."""
    assert mark.figure
    metric = context.data.metrics.get(name)
    leads = all(word.has(*RELATIONS, "scant") for word in clause.before(mark))
    return bool(leads and mark.figure.unit[:1] in ("%", "/") and metric and same_kind("%", metric))


def _is_in_general(clause: Clause, mark: Mark) -> bool:
    """The metric is said to be at a level, which its highest or lowest value alone does not bear out."""
    before = [word for word in clause.before(mark) if word.text != "at" and not word.has(*RELATIONS)]
    is_stated = saying(before[-1:], "is", "are", "was", "were", "s", "been") and having(before[-2:], "metric")
    return bool(is_stated) and not clause.setting("date", "once")


def extreme_of(cue: Mark, name: str, context: ReadingContext) -> Statistic | None:
    """The extreme that a superlative names for this metric, or `some` if that is not known."""
    if cue.has("max", "min"):
        return "max" if cue.has("max") else "min"
    if not cue.has("best", "worst", "fastest", "slowest"):
        return "some" if cue.has("superlative") else None
    way = better_way(name, context.settings) if cue.has("best", "worst") else faster_way(name)
    if way is None and cue.has("slowest"):
        return "min"
    return "some" if way is None else "max" if (way == "up") == cue.has("best", "fastest") else "min"
