"""Finding what a sentence asserts and no claim accounts for, so that it cannot pass unnoticed."""

from collections.abc import Sequence
from itertools import pairwise

from workbench.checks.narrative import claims as kinds
from workbench.checks.narrative.claims import Reading, first_reading, is_figure
from workbench.checks.narrative.names import is_measure
from workbench.checks.narrative.reading.clauses import Clause
from workbench.checks.narrative.reading.context import ReadingContext, is_adjunct, names_another_measure
from workbench.checks.narrative.reading.guesses import guess, hinted_trends
from workbench.checks.narrative.reading.marks import COMPARATIVES, MOVES, STATISTICS, Mark, having, saying, unknown
from workbench.checks.narrative.reading.qualifiers import mark_qualifiers

# These tell how a thing is said, and not what.
_MANNER = kinds.Absolute | kinds.Caveat | kinds.Framing | kinds.Span
_NO_CLAIM = "This mentions a metric, but no claim could be read from it."
_NO_TREND = "This may tell a trend, in words that could not be read."


def mark_unread(clauses: Sequence[Clause], claims: Sequence[Reading], context: ReadingContext) -> None:
    """`claims` are those that were read from this sentence."""
    told = [claim for claim in claims if not isinstance(claim, _MANNER) and not _is_count(claim)]
    if any(is_figure(claim) or isinstance(claim, kinds.Trend | kinds.Change | kinds.Extreme) for claim in told):
        mark_qualifiers(clauses, context)
    for clause in clauses:
        marks = [mark for mark in clause.marks if mark.asserted]
        if not marks or _is_talk(clause):
            continue
        for mark in having(marks, "figure"):
            if not _covered([mark], claims):
                guess(
                    clause, mark, [], (mark.start, mark.end), "Nothing in the data accounts for this figure.", context
                )
        if why := _unread(clause, marks, claims, told):
            start, end = marks[0].start, marks[-1].end
            readings = hinted_trends(clause, (start, end), context) if why in (_NO_CLAIM, _NO_TREND) else []
            context.claims.append(
                kinds.Guess(start=start, end=end, readings=tuple(readings), why=why)
                if readings
                else kinds.Unclear(start=start, end=end, why=why)
            )


def _unread(clause: Clause, marks: Sequence[Mark], claims: Sequence[Reading], told: Sequence[Reading]) -> str:
    """Why the clause is not accounted for, or nothing if it is."""
    if told and not _covered(marks, claims) and _amends_claim(clause, marks, told):
        return "This adds to the claim before it, in words that could not be read."
    if _is_aside(clause, marks, claims):
        return ""
    if _says_more(clause, marks, told):
        return "Beside its claim, this says something that the data cannot show."
    if _has_unread_yardstick(clause, marks, told) or _has_unread_manner(clause, marks, told):
        return "This comparison could not be read."
    if _only_leads_in(clause, marks):
        return ""
    if _relates_in_unknown_words(clause, marks, told):
        return "This says something of two metrics, in words that could not be read."
    if _covered(marks, told):
        return ""
    if having(marks, "metric"):
        return _NO_CLAIM if _leaves_a_metric_unsettled(marks, told) else ""
    if _is_about_another_thing(clause, marks):
        return "This is about something that the data does not have."
    if told and not _gives_a_size(marks):
        return _NO_TREND if _goes_on_unread(clause, marks, told) else ""
    return "No claim could be read from this." if _is_statement(clause, marks) and not _covered(marks, claims) else ""


def _amends_claim(clause: Clause, marks: Sequence[Mark], told: Sequence[Reading]) -> bool:
    """A phrase with no verb makes an exception, lists another pattern, or says what kind of link there is."""
    if clause.opens_with("except", "apart from", "aside from"):
        return True
    earlier = [claim for claim in told if claim.start < marks[0].start]
    if not earlier or any(map(_is_verb, marks)) or having(marks, "not", "good", "bad"):
        return False
    if isinstance(earlier[-1], kinds.Pattern):
        return clause.opens_with("and") and marks[0].text in ("a", "an")
    links = [claim for claim in earlier if isinstance(claim, kinds.Correlation)]
    is_graded = any(link.strength or link.r is not None for link in links)
    return bool(links) and (not is_graded or marks[-1].text == "causally")


def _says_more(clause: Clause, marks: Sequence[Mark], told: Sequence[Reading]) -> bool:
    """A trend or figure is ranked, broken down, set against a plan, or followed by a phrase of unknown words."""
    if not any(isinstance(first_reading(claim), kinds.Trend | kinds.Value | kinds.Change) for claim in told):
        return False
    last = clause.marks[-1]
    was_foreseen = clause.opens_with("as") and last.has("expected") and last.words[0].root != "hope"
    is_record = last.text == "record" and saying(clause.before(last, 2), "a")
    if was_foreseen or is_record or having([*clause.joints, *marks], "beyond"):
        return True
    is_tail = clause.opens_with(",", "—", "–", "-") and not having(clause.joints, "joint", "and")
    if not is_tail or _covered(marks, told) or not any(claim.end <= marks[0].start for claim in told):
        return False
    is_phrase = marks[0].has("article", "mostly") or marks[0].words[0].text.endswith(("ing", "ed"))
    return is_phrase and bool(unknown(marks)) and not having(marks, "good", "bad", "be", "figure", "record")


def _leaves_a_metric_unsettled(marks: Sequence[Mark], told: Sequence[Reading]) -> bool:
    """A figure elsewhere in the sentence accounts for a metric's name, but not for what else is said of it."""
    if any(isinstance(claim, kinds.Pattern) for claim in told) or (not told and len(marks) < 3):
        return False
    settled = _metrics_of([claim for claim in told if not is_figure(claim)] if _predicates(marks) else told)
    return any(settled.isdisjoint(mark.metrics) for mark in having(marks, "metric") if not mark.used)


def _is_about_another_thing(clause: Clause, marks: Sequence[Mark]) -> bool:
    """Its subject is a measure, or something of the reader's that is said to be so."""
    verb = next((mark for mark in marks[1:] if _is_verb(mark)), None)
    if not verb:
        return False
    subject = clause.before(verb)
    is_owned = saying(subject[:1], "your", "our") and unknown(subject[-1:]) and verb.has("be")
    return bool(is_owned) or names_another_measure(clause, verb)


def _gives_a_size(marks: Sequence[Mark]) -> bool:
    """It has a word for a statistic or a bound, and no figure was read with it."""
    return bool(having(marks, "about", "just_below", "above", "below", *STATISTICS) and having(marks, "be"))


def _is_statement(clause: Clause, marks: Sequence[Mark]) -> bool:
    """It says something of a thing, a time or what the reader did, as a greeting or a comment does not."""
    if saying(marks[:1], "you", "we") and any(is_measure(mark.words) for mark in unknown(marks[1:2])):
        return True
    if having(marks, "date") and having(marks, "above", "below", *STATISTICS, *COMPARATIVES):
        return True
    verb = next((mark for mark in marks[1:] if _is_verb(mark)), None)
    return bool(verb and (unknown(clause.before(verb)) or having(marks, "max", "min", "best", "worst")))


def _goes_on_unread(clause: Clause, marks: Sequence[Mark], told: Sequence[Reading]) -> bool:
    """After a figure, a clause with no subject of its own may tell the metric's trend."""
    if having(marks, "good", "bad") or not all(map(is_figure, told)):
        return False
    subject = [mark for mark in marks if not mark.has("article")][:1]
    continues = clause.opens_with("and", "but") and any(_is_verb(mark) or mark.has("stand_in") for mark in subject)
    return continues or bool(having(marks, *MOVES, *COMPARATIVES))


def _is_aside(clause: Clause, marks: Sequence[Mark], claims: Sequence[Reading]) -> bool:
    """It speaks of the limits of the data or of what was looked for, or declines to conclude."""
    if having(marks, "sought", "causality", "fruitless") or any(
        clause.denies(mark) for mark in having(marks, "firm", "cause")
    ):
        return True
    doubts = [claim for claim in claims if isinstance(claim, kinds.Caveat)]
    return any(_covered([mark], doubts) for mark in marks if not mark.has("hedge"))


def _is_talk(clause: Clause) -> bool:
    """It praises an effort or presents the report, and gives no size or direction."""
    telling = clause.having("figure", "superlative", "max", "min", "best", "worst", "related", *MOVES, *COMPARATIVES)
    return bool(clause.having("talk")) and not telling and not (clause.marks[0].metrics and clause.having("be"))


def _only_leads_in(clause: Clause, marks: Sequence[Mark]) -> bool:
    """All that it asserts is the subject of a wish or a piece of advice."""
    if marks[-1] is clause.marks[-1] or having(marks, "figure", *MOVES, *COMPARATIVES):
        return False
    verbs = [mark for mark in marks if _is_verb(mark)]
    predicate = marks[marks.index(verbs[0]) :] if verbs else marks[-1:]
    return all(mark.has("be", "not", "article", "filler") for mark in predicate)


def _relates_in_unknown_words(clause: Clause, marks: Sequence[Mark], told: Sequence[Reading]) -> bool:
    """A verb or a comparison joins two metrics, and no claim has read it."""
    if having(marks, "related", "unrelated", "whenever", "pattern") or not _covered(marks, told):
        return False
    for one, other in pairwise(having(marks, "metric")):
        between = marks[marks.index(one) + 1 : marks.index(other)]
        if not between or having(between, "and", "break") or not _metrics_of(told).isdisjoint(other.metrics):
            continue
        if between[-1].words[-1].text == "than" or (any(map(_is_verb, between)) and not is_adjunct(clause, other)):
            return True
    return False


def _has_unread_yardstick(clause: Clause, marks: Sequence[Mark], told: Sequence[Reading]) -> bool:
    """Beside a claim, it measures the metric against a forecast, a target or another time or place."""
    if not told:
        return False
    row = [*clause.joints, *clause.marks]
    for mark in having([*clause.joints, *marks], "above", "below", "against", "matching"):
        following = row[row.index(mark) + 1 :][:5]
        if mark.has("spanning") or having(following, "figure", "metric"):
            continue
        if having(following, "goal", "expected") or (mark.has("matching") and having(following, "elsewhen")):
            return True
        if mark.words[-1].text == "than" and any(word.is_content or is_measure(word.words) for word in following[:1]):
            return True
    return False


def _has_unread_manner(clause: Clause, marks: Sequence[Mark], told: Sequence[Reading]) -> bool:
    """A comparative adverb says more than the verb that was read."""
    adverbs = [
        mark
        for mark in having(marks, "more", "less")
        if any(word.text.endswith("ly") for word in clause.after(mark, 1))
    ]
    return _covered(marks, told) and any(not mark.used and not _covered([mark], told) for mark in adverbs)


def _covered(marks: Sequence[Mark], claims: Sequence[Reading]) -> bool:
    return any(claim.start < marks[-1].end and marks[0].start < claim.end for claim in claims)


def _is_verb(mark: Mark) -> bool:
    return mark.has("be", "becoming", "reach", "every", *MOVES) or mark.text.endswith("ed")


def _predicates(marks: Sequence[Mark]) -> bool:
    """Whether anything is said after the metric's name, which a bare subject or heading does not do."""
    first = marks.index(having(marks, "metric")[0])
    rest = marks[first + 1 :]
    return any(_is_verb(mark) or mark.has(*COMPARATIVES) for mark in rest)


def _is_count(claim: Reading) -> bool:
    first = first_reading(claim)
    return isinstance(first, kinds.Value) and first.statistic == "count"


def _metrics_of(claims: Sequence[Reading]) -> set[str]:
    names: set[str] = set()
    for claim in claims:
        match claim:
            case kinds.Either() | kinds.Guess():
                names |= _metrics_of(claim.readings[:1])
            case kinds.Correlation() | kinds.Cause():
                names |= {claim.a, claim.b}
            case kinds.Gap():
                names |= {claim.subject.metric, claim.base.metric}
            case kinds.Comparison():
                names |= {claim.higher, claim.lower}
            case kinds.Trend() | kinds.Value() | kinds.Change() | kinds.Extreme():
                names.add(claim.metric)
    return names
