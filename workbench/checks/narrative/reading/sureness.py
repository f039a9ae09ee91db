"""Readings that are not sure enough to call a claim wrong, or to confirm it without a figure that fits."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from msgspec.structs import replace

from workbench.checks.narrative.claims import Change, Either, Reading, Trend, Unclear, Value, first_reading
from workbench.checks.narrative.lexicon import GENERIC
from workbench.checks.narrative.names import is_agent, telling_words
from workbench.checks.narrative.reading.clauses import Clause
from workbench.checks.narrative.reading.context import SOMEWHERE, ReadingContext, is_adjunct, names_only_a_doer
from workbench.checks.narrative.reading.marks import MOVES, Mark, having, is_noun, saying, unknown
from workbench.checks.narrative.units import days_in

_Measured = Trend | Value | Change

_LONGEST_HEADING = 8
_MARGIN = 20
# After these, a month or a year is all the data, its last step or any step.
_ONE_STEP = ("the", "this", "last", "each", "every", "any", "no", "most", "average")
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
    if context.in_part or _is_set_apart(clause):
        return Unclear(start=claim.start, end=claim.end, why=_APART)
    is_qualified = _is_qualified(clause, plain, context)
    needs_figure = not isinstance(claim, Value) and (is_qualified or names_only_a_doer(clause))
    # Beside a part of a name, an unknown word may stand for the rest.
    may_be_part = is_qualified and (clause.having("whole") or len(telling_words(plain.metric)) == 1)
    why = _NOT_ALL if may_be_part else _doubt(clauses, clause, plain, context)
    if isinstance(claim, Either):
        return replace(claim, doubt=why)
    if not why and not needs_figure:
        return claim
    start, end = claim.start, claim.end
    return Either(
        start=start, end=end, readings=(plain,), likely=not needs_figure, needs_figure=needs_figure, doubt=why
    )


def _doubt(clauses: Sequence[Clause], clause: Clause, claim: _Measured, context: ReadingContext) -> str:
    """Why the claim may be right even if it does not fit, or nothing."""
    if _is_narrowed(clauses, clause, claim, context) or _has_an_unread_time(clauses, clause, claim, context):
        return _NOT_ALL
    is_loose = any(rule(clause, claim) for rule in (_is_not_named, _has_a_setting, _is_loosely_measured))
    return _NOT_NAMED if context.is_report and is_loose else ""


def _is_qualified(clause: Clause, claim: _Measured, context: ReadingContext) -> bool:
    """An owner or an unknown noun beside the metric may pick out a part of it, or make it another thing."""
    mentions = [mark for mark in clause.having("metric") if claim.metric in mark.metrics][:1]
    nouns = [noun for mark in mentions for noun in (*_kinds(clause, mark, context), *_heads(clause, mark))]
    return any(not noun.used and not context.is_in_title(noun) for noun in nouns)


def _kinds(clause: Clause, mention: Mark, context: ReadingContext) -> Iterator[Mark]:
    """The word before a metric, as in "subscription revenue" or "Leeds's revenue", unless it is a verb."""
    *earlier, word = clause.before(mention, 2) or [mention]
    is_verb = saying(earlier, "you", "we", "they", "to") or having(earlier, "be") or mention.text.endswith("ed")
    is_kind = is_noun(word) or (word.is_content and word.text.endswith("ing"))
    if word.text == "s":
        yield from (owner for owner in unknown(earlier) if context.text[owner.start].isupper())
    elif is_kind and not is_verb and not is_agent(word.words):
        yield word


def _heads(clause: Clause, mention: Mark) -> Iterator[Mark]:
    """The noun between a metric and its verb, as in "revenue tax" or "revenue growth"."""
    for noun, verb in pairwise(clause.after(mention, 2)):
        is_other = is_noun(noun) and not (mention.has("whole") and noun.words[0].root in GENERIC)
        if (is_other and verb.has("be", "mean", *MOVES)) or (noun.text == "growth" and verb.has(*MOVES)):
            yield noun


def _is_set_apart(clause: Clause) -> bool:
    """A word gives the claim to someone else, an earlier time or a rule, and is not just what it is compared with."""
    words = clause.setting("apart") if clause.opens_with(",") else clause.having("apart")
    is_base = saying(clause.marks, "than", "from", "since") or (clause.lead and clause.lead.opens_with("since"))
    return bool(words) and not is_base


def _is_narrowed(clauses: Sequence[Clause], clause: Clause, claim: _Measured, context: ReadingContext) -> bool:
    """In a report, it is set apart, or it is a mean for some of the time."""
    if not context.is_report or context.has_series:
        return False
    is_mean = isinstance(claim, Value) and claim.statistic not in ("min", "max")
    is_timed = any(other.opens_with("before", "after", "until") for other in clauses)
    is_timed = is_timed or bool(clause.setting("recurring", "somewhere", "date", "goal"))
    return bool(clause.setting("apart")) or (is_mean and is_timed)


def _has_an_unread_time(clauses: Sequence[Clause], clause: Clause, claim: _Measured, context: ReadingContext) -> bool:
    """With a series, the sentence places something in time by more than the claim's own period."""
    if not context.has_series or (isinstance(claim, Trend) and claim.every):
        return False
    marks = [mark for other in clauses for mark in other.marks]
    has_others = (having(marks, "date") and claim.period in (None, SOMEWHERE)) or len(having(marks, "figure")) > 2
    has_stretch = any(
        days_in(mark.figure.unit if mark.figure else mark.text) and before.text not in _ONE_STEP
        for before, mark in pairwise(marks)
    )
    is_placed = not isinstance(claim, Trend) and having(marks, "start", "first", "last", "first_half", "second_half")
    has_base = isinstance(claim, Change) and having(marks, "max", "min", "sum")
    return bool(has_others or has_stretch or is_placed or has_base)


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
