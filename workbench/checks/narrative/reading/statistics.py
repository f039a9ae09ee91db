"""Which statistic of a metric a figure is."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from workbench.checks.narrative.claims import BOUNDS, Relation, Statistic, Value
from workbench.checks.narrative.names import better_way, faster_way
from workbench.checks.narrative.reading.clauses import Clause
from workbench.checks.narrative.reading.context import ReadingContext
from workbench.checks.narrative.reading.marks import EXTREMES, MOVES, STATISTICS, VERBS, WAYS, Mark, having
from workbench.checks.narrative.reading.times import dates_for, is_for_all

_DENIED: dict[Relation, Relation] = {"above": "at_most", "below": "at_least", "at_least": "below"}
_NAMED: tuple[Statistic, ...] = ("mean", "median", "sum", "typical")


class Meaning(NamedTuple):
    """The statistics that a figure may be. Unless the words make it `sure`, it is never found wrong."""

    statistics: Sequence[Statistic]
    relation: Relation
    sure: bool = True


def extreme_of(cue: Mark, name: str, context: ReadingContext) -> Literal["min", "max"] | None:
    """The extreme that a superlative names for this metric, if that is known."""
    if cue.has("max", "min"):
        return "max" if cue.has("max") else "min"
    way = better_way(name, context.settings) if cue.has("best", "worst") else faster_way(name)
    if way is None or cue.has("superlative"):
        return "min" if cue.has("slowest") else None
    return "max" if (way == "up") == cue.has("best", "fastest") else "min"


def phrase_of(mark: Mark) -> tuple[list[Mark], list[Mark]]:
    """The words before and after a figure, nearest first, as far as the next one and on its side of any comparison."""
    sides = []
    for words in mark.before()[::-1], mark.after():
        stops = [word for word in having(words, "figure", "multiple") if not word.has("duration", "tally")]
        near = words[: words.index(stops[0])] if stops else words
        sides.append([word for word in near if word.has("base") == mark.has("base") or word.start < mark.start])
    return sides[0], sides[1]


def cues_for(clause: Clause, mark: Mark) -> list[Mark]:
    """The words that say which statistic a figure is, the nearest first."""
    before, after = phrase_of(mark)
    is_next_figures = len(after) < len(mark.after()) and having(after, "=to", "and")
    cues = having(before if is_next_figures else [*before, *after], *STATISTICS)
    cues = [cue for cue in cues if not cue.used and _names_a_statistic(cue)]
    return sorted(cues, key=lambda cue: cue.has("typical")) or _borrowed_cues(clause)


def _names_a_statistic(cue: Mark) -> bool:
    """With no article, "high" and "low" name no extreme. Nor is a moving average the mean, or "in all eight" a sum."""
    is_adjective = cue.has("=high", "=low", "=top") and not cue.follows("article", within=2)
    return not (is_adjective or cue.follows("defining") or (cue.has("=in all") and cue.after()))


def _borrowed_cues(clause: Clause) -> list[Mark]:
    """Those of a phrase beside it, or, for a figure with no verb, of the clause before."""
    later = clause.later
    if len(later.marks) < 4 and having(later.marks[:1], "=on average", "=on", "=at", "article"):
        return [] if later.having("figure", "date", *VERBS) else later.having(*STATISTICS)
    is_bare = not clause.having(*VERBS, "unknown", "date", "every")
    is_alike = is_bare and (not clause.earlier.having("figure") or clause.having("metric"))
    cues = clause.earlier.having(*STATISTICS) if clause.lead or is_alike else []
    return [cue for cue in cues if _names_a_statistic(cue)]


def meaning_of(clause: Clause, mark: Mark, cues: Sequence[Mark], name: str, context: ReadingContext) -> Meaning:
    relation = mark.number.relation
    if trailing := mark.precedes("or_more", "or_less", within=2):
        relation = "at_least" if trailing.has("or_more") else "at_most"
    elif mark.precedes("=or so", "=ish", "=odd"):
        relation = "about"
    if mark.has("opens", "closes") and not having(cues[:1], *EXTREMES):
        return _end_of_range(clause, mark, relation, context)
    if mark.is_denied:
        return _denied(clause, mark, cues, relation)
    if having(cues[:1], *EXTREMES):
        return Meaning([extreme_of(cues[0], name, context) or "some"], relation)
    named = [statistic for statistic in _NAMED if having(cues[:1], statistic)]
    if relation in BOUNDS and named in ([], ["typical"]):
        return _bound(clause, mark, relation)
    return Meaning(named[:1], relation) if named else _unnamed(clause, mark, relation, context)


def _end_of_range(clause: Clause, mark: Mark, relation: Relation, context: ReadingContext) -> Meaning:
    is_low = mark.has("lower_end")
    bound: Relation = "at_least" if is_low else "at_most"
    is_range = clause.setting("range") or mark.follows("=between", within=4)
    if mark.is_denied:
        return Meaning(["every"] if mark.follows("=outside", within=4) else [], bound)
    if not is_range and clause.having("multiple", *WAYS):
        if context.has_series and having(phrase_of(mark)[1][:2], "date"):
            return Meaning(["overall"], relation)
        if context.has_series:
            return Meaning(["first" if mark.has("opens") else "last"], relation, sure=False)
        # With no series, all that can be known of the two ends of a move is that the metric took both values.
        against = ("down", "less") if is_low == mark.has("opens") else ("up", "more")
        return Meaning([] if clause.having(*against) else ["some"], relation)
    if clause.having("mean"):
        return Meaning(["mean"], bound)
    if clause.having("=within", "=inside", "every", "flat") and not clause.having("=ranged", "=ranging"):
        return Meaning(["every"], bound)
    if not is_range or clause.setting("mostly", "typical"):
        return Meaning(["some"], relation)
    return Meaning(["min" if is_low else "max"], relation)


def _denied(clause: Clause, mark: Mark, cues: Sequence[Mark], relation: Relation) -> Meaning:
    """To deny that a figure was passed or reached is to bound every value, but "not always" bounds none."""
    if clause.having("mostly") or any(word.follows("not") for word in clause.having("=always", "=every", "=every day")):
        return Meaning([], relation)
    if relation in _DENIED:
        return Meaning(["mean" if having(cues[:1], "mean") else "every"], _DENIED[relation])
    return Meaning(["every"] if having(mark.before(), "reach", "lasting", "max", "worst") else [], "below")


def _bound(clause: Clause, mark: Mark, relation: Relation) -> Meaning:
    if clause.having("mostly"):
        return Meaning(["typical"], relation)
    stretches = [date for date in clause.setting("date") if date.periods[1:] or date.follows("=since")]
    if (stretches and mark.follows("be")) or clause.setting("every", "stay", "=in all"):
        return Meaning(["every"], relation)
    if mark.precedes("goal", within=2):
        return Meaning(["every"], relation, sure=False)
    if relation == "at_most":
        return Meaning(["some"], "about")
    if mark.has("touch") or clause.setting("reach", "once", "somewhere", "date", "=one", "becoming", "=with", *MOVES):
        return Meaning(["some"], relation)
    return Meaning(["typical"] if _is_rate(mark) or clause.having("typical") or mark.follows("be") else [], relation)


def _unnamed(clause: Clause, mark: Mark, relation: Relation, context: ReadingContext) -> Meaning:
    """A figure that no word names. It can be an extreme only if a word picks it out."""
    if context.has_series and (end := _end_of_series(clause, mark)):
        return Meaning([end], relation, sure=not clause.having(*WAYS))
    is_periodic = mark.follows("periodic", "=daily", within=3) and not clause.having("touch", *WAYS)
    is_leading_share = mark.number.unit[:1] in ("%", "/") and all(word.has("scant") for word in mark.before())
    if _is_rate(mark) or is_leading_share or mark.follows("flat", "stay", within=2) or is_periodic:
        return Meaning(["every" if clause.having("=exactly") else "typical"], relation)
    if context.has_series and (dates_for(clause) or is_for_all(clause)):
        is_moment = (
            bool(clause.having("touch", *WAYS)) and not mark.has("base") and not having(clause.marks[:1], "date")
        )
        has_unknown_verb = any(verb.has("unknown") for verb in having(mark.before(), "-ed"))
        return Meaning(["some" if is_moment else "overall"], relation, sure=not has_unknown_verb)
    is_moment, is_sure = bool(clause.setting("once", "touch", "=one", *MOVES)), not may_count(mark)
    if mark.follows("be", "=at") and (context.has_series or mark.follows("metric", within=3)) and not is_moment:
        return Meaning(["overall"], relation, is_sure)
    if mark.follows("reach", "be", "=at", "=to", within=2):
        return Meaning(["some"] if is_moment else ["some", "sum"], relation, is_sure or bool(mark.follows("touch")))
    is_singled_out = is_moment or clause.having("reach", "range") or clause.earlier.tells(Value)
    return Meaning(["mean", "sum", "min", "max"] if is_singled_out else ["mean", "sum"], relation, sure=False)


def _end_of_series(clause: Clause, mark: Mark) -> Statistic | None:
    """Where it began or where it stands, as words or a move from or to the figure say."""
    if clause.setting("first") or (mark.follows("=from") and mark.has("base") and not having(mark.after(), "date")):
        return "first"
    is_arrival = mark.follows("=to") and not clause.having("somewhere", "once")
    return "last" if clause.setting("last") or is_arrival else None


def _is_rate(mark: Mark) -> bool:
    """It is given as a rate, and not as one that was reached."""
    return bool(mark.precedes("rate", within=4)) and not having(mark.before(), "touch", *WAYS)


def counted_by(mark: Mark) -> Mark | None:
    """The plural that a figure stands before."""
    noun = mark.precedes("-s", "preposition", within=3)
    return mark.precedes("=them", within=2) if noun and noun.has("preposition") else noun


def may_count(mark: Mark) -> bool:
    return not mark.number.unit and mark.number.value.is_integer() and bool(counted_by(mark))
