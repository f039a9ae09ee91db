"""Finding what a sentence asserts and no claim accounts for, so that it cannot pass unnoticed."""

from collections.abc import Sequence
from itertools import pairwise

from workbench.checks.narrative import claims as kinds
from workbench.checks.narrative.claims import Reading, first_reading
from workbench.checks.narrative.names import is_measure
from workbench.checks.narrative.reading.clauses import Clause
from workbench.checks.narrative.reading.context import ReadingContext, is_adjunct
from workbench.checks.narrative.reading.guesses import guess, hinted_trends
from workbench.checks.narrative.reading.marks import (
    COMPARATIVES,
    MOVES,
    STATISTICS,
    Mark,
    having,
    is_noun,
    saying,
    unknown,
)
from workbench.checks.narrative.reading.qualifiers import mark_qualifiers
from workbench.checks.narrative.units import UNITS

# These tell how a thing is said, and not what.
_MANNER = kinds.Absolute | kinds.Caveat | kinds.Hedge | kinds.Framing | kinds.Span
_SIZES = (*MOVES, *COMPARATIVES, *STATISTICS, "just_below", "above", "below")
_NO_CLAIM = "This mentions a metric, but no claim could be read from it."
_NO_TREND = "No claim could be read from this."


def mark_unread(clauses: Sequence[Clause], claims: Sequence[Reading], context: ReadingContext) -> None:
    """`claims` are those that were read from this sentence."""
    told = [claim for claim in claims if not isinstance(claim, _MANNER)]
    mark_qualifiers(clauses, told, context)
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
    if _has_unread_circumstance(clause, marks, told):
        return "Beside its claim, this names a circumstance that the data does not show."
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
    return _NO_TREND if _is_statement(clause, marks) and not _explains(marks, claims) else ""


def _explains(marks: Sequence[Mark], claims: Sequence[Reading]) -> bool:
    """It gives the reason for a caveat, puts a link in other words, or says that a pattern was found."""
    if _has(claims, kinds.Caveat) and not having(marks, *MOVES, *COMPARATIVES):
        return True
    points_back = marks[0].has("article", "pronoun") and bool(having(marks, "detect", "pattern"))
    return _has(claims, kinds.Correlation) or (_has(claims, kinds.Pattern) and points_back)


def _has(claims: Sequence[Reading], kind: type[Reading]) -> bool:
    return any(isinstance(claim, kind) for claim in claims)


def _amends_claim(clause: Clause, marks: Sequence[Mark], told: Sequence[Reading]) -> bool:
    """A phrase names an exception or a circumstance, lists another pattern, or says what kind of link there is."""
    earlier = [claim for claim in told if claim.start < marks[0].start]
    is_circumstance = having(clause.joints, "aside") and unknown(marks)
    if is_circumstance or clause.opens_with("except", "apart from", "aside from"):
        return True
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
    """A claim elsewhere in the sentence accounts for a metric's name. Only a link accounts for more about it."""
    if _has(told, kinds.Pattern) or (not told and len(marks) < 3):
        return False
    links = [claim for claim in told if isinstance(claim, kinds.Correlation | kinds.Cause)]
    settled = _metrics_of(links if _predicates(marks) else told)
    return any(settled.isdisjoint(mark.metrics) for mark in having(marks, "metric") if not mark.used)


def _is_statement(clause: Clause, marks: Sequence[Mark]) -> bool:
    """It says something of a thing, or gives a size, as a greeting, a comment or an opening phrase does not."""
    words = [mark for mark in marks if not mark.has("article", "not", "hedge")]
    if not words or having(marks, "good", "bad") or marks[-1] is not clause.marks[-1]:
        return False
    has_verb = any(map(_is_verb, words))
    if words[0].is_content:
        says_more = unknown(words[1:]) or has_verb or having([*clause.joints, *words], "same")
        return bool(says_more) and (len(words) > 2 or bool(clause.joints))
    is_measured = any(is_measure(mark.words) for mark in unknown(words[:2]))
    has_subject = words[0].has("pronoun", "stand_in") or words[0].text in ("you", "we")
    return (has_verb or has_subject) and (is_measured or bool(having(words, *_SIZES)))


def _is_aside(clause: Clause, marks: Sequence[Mark], claims: Sequence[Reading]) -> bool:
    """It speaks of the limits of the data or of what was looked for, or declines to conclude."""
    if having(marks, "sought", "causality", "fruitless") or any(
        clause.denies(mark) for mark in having(marks, "firm", "cause")
    ):
        return True
    doubts = [claim for claim in claims if isinstance(claim, kinds.Caveat)]
    caveats = [mark.text for mark in marks if _covered([mark], doubts)]
    # These may be said of anything.
    return any(text not in ("so far", "thus far", "too little", "too few") for text in caveats)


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


def _has_unread_circumstance(clause: Clause, marks: Sequence[Mark], told: Sequence[Reading]) -> bool:
    """An unknown word follows a trend, and not in a definite phrase, which only says where all the data is from."""
    ends = [claim.end for claim in told if isinstance(claim, kinds.Trend) and _covered(marks, [claim])]
    rest = [mark for mark in marks if ends and mark.start >= max(ends)]
    for before, opening, mark in zip([*marks[:1], *rest], rest, rest[1:], strict=False):
        is_setting = opening.has("article") and before.has("preposition", "spanning") and before.text != "under"
        is_first = not opening.is_content and not opening.has("figure") and opening.text not in ("to", "per", "their")
        if is_noun(mark) and mark.text not in UNITS and not mark.used and is_first and not is_setting:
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
    """Whether anything is said after the metric's name, which a heading or an opinion of its size does not do."""
    first = marks.index(having(marks, "metric")[0])
    rest = marks[first + 1 :]
    said = [mark for mark in rest if not mark.has("be", "filler", "stand_in", "mean") and not mark.text.endswith("ly")]
    is_opinion = len(said) == 1 and said[0].has("opinion")
    return not is_opinion and any(_is_verb(mark) or mark.has(*COMPARATIVES) for mark in rest)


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
