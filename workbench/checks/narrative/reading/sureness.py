"""Readings that can confirm a claim, but are not sure enough to call it wrong."""

from collections.abc import Sequence
from itertools import pairwise, takewhile

from msgspec.structs import replace

from workbench.checks.narrative.claims import Change, Either, Reading, Trend, Unclear, Value, first_reading
from workbench.checks.narrative.names import telling_words
from workbench.checks.narrative.reading.clauses import Clause
from workbench.checks.narrative.reading.context import ReadingContext, is_adjunct
from workbench.checks.narrative.reading.marks import MOVES, Mark, having, saying, unknown

_Measured = Trend | Value | Change

_LONGEST_HEADING = 8
_MARGIN = 20
_APART = "This is about a part, another time, a target or someone else."
_NOT_ALL = "This does not fit the data as a whole, but it may be about a part, another time or a target."
_NOT_NAMED = "This does not fit the data as it was read, but it may be about something else."


def follow_heading(row: Sequence[Mark], context: ReadingContext) -> None:
    """A short line with no full stop sets the scene until the next one. A title says where all the data is from."""
    start, end = row[0].start, row[-1].end
    before, after = context.text[max(start - _MARGIN, 0) : start], context.text[end : end + _MARGIN]
    opens_line = not before.rpartition("\n")[2].strip("# _")
    if opens_line and after.lstrip(" _)").startswith("\n") and len(row) <= _LONGEST_HEADING:
        is_part = having(row, "portion", "recurring", "channel") and any(map(str.isalpha, before))
        context.in_part = bool(is_part or having(row, "elsewhen", "goal", "expected", "future"))


def with_sureness(clauses: Sequence[Clause], claims: Sequence[Reading], context: ReadingContext) -> list[Reading]:
    """The claims of one sentence, with a doubt on each that may not be about what it was taken for."""
    return [_doubted(clauses, claim, context) for claim in claims]


def _doubted(clauses: Sequence[Clause], claim: Reading, context: ReadingContext) -> Reading:
    plain = first_reading(claim)
    if not isinstance(claim, _Measured | Either) or not isinstance(plain, _Measured):
        return claim
    clause = next((clause for clause in clauses if claim.end <= clause.marks[-1].end), clauses[-1])
    if context.in_part or (isinstance(plain, Value) and _is_set_apart(clause)):
        return Unclear(start=claim.start, end=claim.end, why=_APART)
    if _is_narrowed(clauses, clause, plain, context) or _has_another_date(clauses, clause, plain, context):
        why = _NOT_ALL
    elif context.is_report and any(
        rule(clause, plain) for rule in (_is_not_named, _has_a_setting, _is_loosely_measured)
    ):
        why = _NOT_NAMED
    else:
        return claim
    if isinstance(claim, Either):
        return replace(claim, doubt=why)
    return Either(start=claim.start, end=claim.end, readings=(plain,), likely=True, doubt=why)


def _is_set_apart(clause: Clause) -> bool:
    """A word gives the figure to someone else, an earlier time or a rule, and is not just what it is compared with."""
    words = clause.setting("apart") if clause.opens_with(",") else clause.having("apart")
    return bool(words) and not saying(clause.marks, "than", "from", "since")


def _is_narrowed(clauses: Sequence[Clause], clause: Clause, claim: _Measured, context: ReadingContext) -> bool:
    """In a report, it is said of a part, or it is a mean for some of the time."""
    if not context.is_report or context.has_series:
        return False
    is_mean = isinstance(claim, Value) and claim.statistic not in ("min", "max")
    is_timed = any(other.opens_with("before", "after", "until") for other in clauses)
    is_timed = is_timed or bool(clause.setting("recurring", "somewhere", "date", "goal"))
    return bool(clause.setting("portion", "apart")) or (is_mean and is_timed)


def _has_another_date(clauses: Sequence[Clause], clause: Clause, claim: _Measured, context: ReadingContext) -> bool:
    """It has no date, and hangs on a clause that has one, or the reverse."""
    if not context.has_series or clause.having("date"):
        return False
    at = clauses.index(clause)
    hosts = clauses[max(at - 1, 0) : at] if clause.opens_with("with", "when") else []
    details = [other for other in clauses[at + 1 : at + 2] if other.opens_with("with") and isinstance(claim, Trend)]
    return any(other.having("date") for other in (*hosts, *details))


def _is_not_named(clause: Clause, claim: _Measured) -> bool:
    """No word of the metric's name is in the clause, and something else is its subject, or nothing went before."""
    mentions = clause.having("metric")
    if any(word.root in telling_words(claim.metric) for mark in mentions for word in mark.words):
        return False
    subject = [mark for mark in takewhile(_may_be_subject, clause.marks) if not is_adjunct(clause, mark)]
    return bool(mentions or unknown([*_opening(clause), *subject])) or claim.metric not in clause.topic


def _has_a_setting(clause: Clause, claim: _Measured) -> bool:
    """A mean is given with a place or an occasion, to which it may be confined."""
    if not isinstance(claim, Value) or claim.statistic in ("min", "max", "every"):
        return False
    opening = _opening(clause)
    nouns = unknown(after for before, after in pairwise([*opening, *clause.marks]) if before.has("article"))
    return any(mark in opening or is_adjunct(clause, mark) for mark in nouns)


def _is_loosely_measured(clause: Clause, claim: _Measured) -> bool:
    """The figure has an unknown unit, words for two statistics, or is what a verb of change is said of."""
    figures = clause.having("figure")
    if not figures:
        return False
    if isinstance(claim, Trend):
        return figures[0] in clause.marks[:2] and figures[0].start < claim.end
    has_odd_unit = not claim.unit and unknown(clause.after(figures[-1], 1))
    kinds = [kind for kind in ("mean", "max", "min") if clause.having(kind)]
    return bool(has_odd_unit) or len(kinds) > len([mark for mark in figures if not mark.has("multiple")])


def _opening(clause: Clause) -> Sequence[Mark]:
    return clause.lead.marks if clause.lead and not clause.lead.having("metric") else []


def _may_be_subject(mark: Mark) -> bool:
    return not mark.has("be", "figure", "pronoun", *MOVES) and mark.text not in ("we", "you")
