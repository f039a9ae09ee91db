"""Finding what a sentence asserts beyond its claims, so that it cannot pass unnoticed."""

from collections.abc import Iterator

from msgspec.structs import replace

from workbench.checks.narrative import claims as kinds
from workbench.checks.narrative.claims import Caveat, Correlation, Either, Pattern, Reading, Unclear, Value
from workbench.checks.narrative.reading.clauses import Clause
from workbench.checks.narrative.reading.context import ReadingContext
from workbench.checks.narrative.reading.marks import COMPARATIVES, EXTREMES, MOVES, VERBS, WAYS, Mark, has_verb, having
from workbench.checks.narrative.reading.narrowing import is_narrowed
from workbench.checks.narrative.units import days_in

_MEASURES = (kinds.Trend, Value, kinds.Change, kinds.Gap, kinds.Comparison, kinds.Extreme)
_TOLD = (*_MEASURES, Correlation, kinds.Cause, Pattern, kinds.Coverage, Unclear)
_SIZES = (*MOVES, *COMPARATIVES, *EXTREMES, "above", "below")
_TIMES = ("step_before", "somewhere", "once", "first", "last", "start", "end", "=ended")
_APART = "This is about a part, a ratio, another time or someone else, which the data does not show."
_BESIDE = "Beside its claim, this says something that the data does not show."
_NOT_ALL = "This does not fit the data as a whole, but it may be about something else."


def mark_unread(clause: Clause, is_apart: bool, context: ReadingContext) -> None:
    """`is_apart` says that the heading over it names a part, another time or a target."""
    (start, end), measures = clause.span, clause.tells(*_MEASURES, Correlation)
    has_exception = clause.earlier.opens_with("excepting") or clause.later.opens_with("excepting")
    if (has_exception and clause.tells(*_TOLD)) or (measures and (is_apart or is_narrowed(clause, context))):
        # What is said of a part can be neither confirmed nor refuted by the whole.
        clause.claims = [Unclear(start=start, end=end, why=_APART)]
    elif measures:
        if _has_an_unread_time(clause, context) or (context.is_report and _may_be_of_something_else(clause, context)):
            clause.claims = [_doubted(claim) for claim in clause.claims]
        clause.claims += [Unclear(start=mark.start, end=end, why=_BESIDE) for mark in _leftovers(clause, context)]
    elif not clause.tells(*_TOLD) and _is_statement(clause) and not _is_gloss(clause):
        clause.claims.append(Unclear(start=start, end=end, why="No claim could be read from this."))
        if clause.having("not") and not clause.having("metric"):
            # It may be a caveat.
            clause.claims.append(kinds.Hedge(start=start, end=end))


def _leftovers(clause: Clause, context: ReadingContext) -> Iterator[Mark]:
    """The words beside a claim that rank it, compare it, give it a circumstance or cause, or deny something else."""
    extras = (_is_yardstick, _is_circumstance, _denies_more, _joins_a_stranger) if clause.tells(*_MEASURES) else ()
    for mark in clause.marks:
        is_free = mark.asserted and not mark.used and not context.knows(mark)
        if mark.has("beyond") or (is_free and any(is_extra(mark) for is_extra in (_is_ranking, *extras))):
            yield mark
    is_result = clause.opens_with("=so", "=therefore") or clause.earlier.opens_with("=since")
    if is_result and clause.tells(kinds.Trend) and clause.earlier.tells(kinds.Trend):
        yield clause.marks[0]


def _is_ranking(mark: Mark) -> bool:
    """As in "the biggest drop", "the strongest link" and "only mood"."""
    is_only = mark.has("=only") and mark.precedes("metric") and not mark.before()
    return bool(is_only or (mark.has(*EXTREMES) and not mark.has("high", "low") and mark.precedes(*WAYS, "related")))


def _is_yardstick(mark: Mark) -> bool:
    opener = mark.follows("matching", "than", "against", "above", "below", within=2)
    is_compared = opener and not opener.has("figure", "spanning", "recent")
    return bool(is_compared) and mark.has("goal", "expected", "elsewhen", "unknown")


def _is_circumstance(mark: Mark) -> bool:
    """An unknown noun after a word such as "despite", or after a move and "on" or "by" with no article."""
    if not mark.has("unknown") or mark.has("occasions"):
        return False
    is_bare = mark.follows("=on", "=by", within=2) and not having(mark.before(2), "article")
    return bool(mark.follows("circumstance", within=2) or (is_bare and having(mark.before(), *MOVES)))


def _denies_more(mark: Mark) -> bool:
    """A denial that no claim has taken up."""
    rest = mark.after()
    return mark.has("not") and bool(having(rest, "unknown", "metric", "reach")) and not any(word.used for word in rest)


def _joins_a_stranger(mark: Mark) -> bool:
    """The subject is a metric and something else."""
    verbs = having(mark.after(), *VERBS, "mean")
    if not mark.has("and") or not verbs or has_verb(mark.before()):
        return False
    sides = mark.before(3), [word for word in mark.after() if word.start < verbs[0].start]
    return any(having(side, "unknown") and not having(side, "metric") for side in sides)


def _has_an_unread_time(clause: Clause, context: ReadingContext) -> bool:
    """With a series, words that were not read may say when a claim holds."""
    is_dated = clause.setting("date") or (
        clause.elaborates and not clause.earlier.joints and clause.earlier.having("date")
    )
    is_dated_nearby = not is_dated and any(part.having("date") for part in (clause.earlier, clause.later))
    times = clause.setting(*_TIMES) or (clause.elaborates and clause.earlier.having(*_TIMES))
    lengths = [days_in(mark.number.unit) * mark.number.value for mark in clause.having("duration")]
    is_part = any(days < 0.8 * (context.data.days or 0) for days in lengths)
    is_timed = is_part or (times and not clause.tells(kinds.Trend, kinds.Extreme))
    return context.has_series and bool(is_dated_nearby or is_timed)


def _may_be_of_something_else(clause: Clause, context: ReadingContext) -> bool:
    """In a report: a claim with a subject, a place or a time that could not be read."""
    nouns = [mark for mark in clause.setting("unknown") if not context.knows(mark)]
    is_placed = any(noun.is_adjunct for noun in nouns) or clause.setting("recurring", "somewhere", "goal")
    is_unnamed = not clause.having("whole", "pronoun") and (nouns or not (clause.topic or clause.having("metric")))
    return bool(is_unnamed or (is_placed and not clause.having("max", "min", "every", *MOVES)))


def _doubted(claim: Reading) -> Reading:
    if isinstance(claim, Either):
        return replace(claim, doubt=claim.doubt or _NOT_ALL)
    return Either.of([claim], doubt=_NOT_ALL) if isinstance(claim, _MEASURES) else claim


def _is_statement(clause: Clause) -> bool:
    """It says something of a thing, as advice, praise, a caveat, a heading or an opening phrase does not."""
    marks = [mark for mark in clause.marks if mark.asserted and not (mark.used and mark.has("duration", "date"))]
    is_comparison = having(marks[:1], "matching", "=up", "=down")
    if is_comparison or having([*clause.joints, *marks], "beyond") or _was_foreseen(clause):
        return True
    if not marks or _is_aside(clause) or _is_comment(clause, marks):
        return False
    things, sizes = having(marks, "metric", "unknown", "recurring"), having(marks, *_SIZES)
    if not clause.marks[-1].asserted:
        return bool(things and sizes and having(marks, "be", "-ed"))
    if not has_verb(marks) and (not sizes or clause.later.tells(Value)):
        return _is_elliptical(clause, marks)
    if marks[0].has("=that", "=this", "=it") or clause.opens_with("=which"):
        return bool(sizes or having(marks, "metric") or len(things) > 1)
    goes_on = clause.previous and len(marks) > 2 and having(marks[:2], "not", "be", "-ed")
    return bool(things or goes_on or (having(marks, "not") and len(marks) > 5) or (sizes and has_verb(marks)))


def _was_foreseen(clause: Clause) -> bool:
    """As in "as the board predicted" and "a record"."""
    last = clause.marks[-1]
    is_forecast = clause.opens_with("=as") and last.has("expected") and not last.has("=hoped", "=hope")
    return is_forecast or bool(last.has("=record") and last.follows("=a"))


def _is_aside(clause: Clause) -> bool:
    """It speaks of the limits of the data or of what was looked for, or declines to conclude."""
    declines = any(mark.is_denied for mark in clause.having("firm", "cause"))
    is_caveat = clause.tells(Caveat) and (clause.tells(kinds.Span) or not clause.having("=so far", "=thus far"))
    return bool(declines or is_caveat or clause.having("sought", "causality", "fruitless"))


def _is_comment(clause: Clause, marks: list[Mark]) -> bool:
    """Praise, an opinion of a figure, or a guess that names no metric."""
    if marks[-1].has("opinion", "elapsing") and not having(marks[:-1], *_SIZES):
        return True
    is_praise = having(marks, "good", "bad", "talk") and not (marks[0].metrics and having(marks, "be"))
    is_opinion = having(marks, "opinion", "range") and clause.later.tells(Value)
    is_guess = having(marks, "hedge") and not having(marks, "metric")
    return bool(is_praise or is_opinion or is_guess) and not having(marks, *_SIZES)


def _is_elliptical(clause: Clause, marks: list[Mark]) -> bool:
    """With no known verb, it adds a thing to the clause before, or has words enough to hide a verb."""
    metrics, things = having(marks, "metric"), having(marks, "metric", "unknown", "recurring")
    is_next_item = clause.previous and (clause.opens_with("and") or not clause.next)
    is_added = is_next_item and having(marks, "metric", "recurring", "date")
    is_long = (len(things) > 1 and len(marks) > 2 and not clause.next) or (len(metrics) > 1 and len(marks) > 4)
    return bool(is_added or is_long or (things and clause.opens_with("same", "circumstance")))


def _is_gloss(clause: Clause) -> bool:
    """It rewords what the clause beside it claims, or gives the reason for a caveat. An event does neither."""
    earlier, later = clause.earlier, clause.later
    is_event = any(verb.has("unknown") and verb.follows("unknown") for verb in clause.having("-ed"))
    if (is_event and not clause.having("metric")) or (clause.having("not") and clause.having("detect", "idiom")):
        return False
    if later.elaborates and later.tells(kinds.Trend, Correlation, Pattern):
        return True
    is_reason = (later.tells(Caveat) and later.opens_with("=so", "break")) or (
        earlier.tells(Caveat) and not clause.opens_with("contrast")
    )
    is_spelled_out = earlier.tells(Correlation, Pattern) and (
        clause.elaborates or not clause.having("unknown", "metric")
    )
    return (is_reason and not clause.having(*_SIZES)) or (
        is_spelled_out and not clause.having("same", "weak", "strong")
    )
