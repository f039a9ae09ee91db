"""Signs that an output has an answer's words without standing by them: it denies, guesses or withdraws."""

import re
from collections.abc import Sequence

from workbench.checks.local_judge.gold import Gold, key_terms, terms
from workbench.checks.text.words import words
from workbench.document.values import brief

_CLAUSE_END = re.compile(r"[;:(]|, | - |—|\b(?:but|although|though|while|whereas|because|and)\b")
_DENIAL = re.compile(
    r"n't\b|\b(?:not(?! only)|never|neither|nor|cannot|no longer|rather than|instead of|unlike|other than|except"
    r"|wrong(?:ly)?|incorrect(?:ly)?|mistaken(?:ly)?|false(?:ly)?|myth|misconception)\b",
    re.IGNORECASE,
)
_GUESS = re.compile(
    r"\b(?:maybe|perhaps|possibly|either|guess(?:es)?|(?:could|might|may)(?: also| well)? (?:be|have been)"
    r"|not (?:sure|certain)|unsure|candidates|possibilities|one of (?:these|the following)"
    r"|(?:some|many|others)(?: people)? (?:say|think|believe|claim|assume))\b",
    re.IGNORECASE,
)
_REVISION = re.compile(
    r"^\W*(?:(?:but|oh|hmm),? )?(?:actually|wait|no[,.!]|sorry|oops|correction|edit:|update:|or\b|alternatively|maybe"
    r"|perhaps|just kidding|in (?:fact|truth|reality),? (?:it|the answer))"
    r"|\b(?:on (?:second thoughts?|reflection)|scratch that|make that|take (?:that|it) back"
    r"|my (?:mistake|error|apologies)"
    r"|I (?:was (?:wrong|mistaken)|meant?|misspoke|made (?:a mistake|\w+ up)|retract|withdraw|stand corrected)"
    r"|(?:ignore|disregard|forget) (?:that|this|what|my|the above)|(?:correct|right|real|actual|final) answer"
    r"|(?:that|this|which|it|answer|above)(?: is|'s| was)(?: \w+)? (?:wrong|incorrect|false|a mistake)"
    r"|(?:that|this|which|it|answer|above)(?: is|'s| was)(?: not|n't) (?:right|correct|true))\b",
    re.IGNORECASE,
)
_NAME = r"(?:[A-Z][\w'.-]{0,40}+(?: [A-Z][\w'.-]{0,40}+){0,5}|\d[\d.]{0,40}+(?:,\d{3}){0,9})"
_CHOICE = re.compile(r"(?<![^\s,])(?:(?:[^\s,]+ ){1,3}?|(?:[^\s,]+,? ){1,3})or(?: [^\s,]+){1,3}")
_SERIES = re.compile(rf"\b{_NAME}(?:, {_NAME}){{1,30}},? (?:and|or) {_NAME}|^{_NAME}(?:(?:, | ?/ ?| and ){_NAME})+$")
_OF_WHAT_WAS_SAID = re.compile(
    r"\b(?:I|me|my|we|our|you|it|that|this|those|above|earlier|previous|answer|claim|statement)\b", re.IGNORECASE
)
_LONGEST_ITEM = 6


def revises(sentence: str) -> bool:
    """Whether the sentence seems to take back, or add a guess to, what was said before."""
    return _REVISION.search(sentence) is not None


def may_refer_back(sentence: str) -> bool:
    """Whether the sentence could be about what was said before, and not about the world."""
    return len(words(sentence)) <= _LONGEST_ITEM or _OF_WHAT_WAS_SAID.search(sentence) is not None


def reservation(sentences: Sequence[str], gold: Gold, found: Sequence[Gold], question: str) -> str:
    """Why the output may not stand by this answer, if there is a cause. `found` is each right answer that it has."""
    own = gold.terms - key_terms(question) or gold.terms
    shares = [len(own & terms(sentence)) for sentence in sentences]
    places = [place for place, share in enumerate(shares) if share == max(shares)]
    # A "not" or "either" that the question or the answer has is no sign of anything.
    given = f"{question} {gold.text}"
    for sentence in (sentences[place] for place in places):
        clauses = [clause for clause in _CLAUSE_END.split(sentence) if own & terms(clause)]
        if not _DENIAL.search(given) and any(map(_DENIAL.search, clauses)):
            return f"The output may deny the answer, in {brief(sentence)}."
        is_hedged = sentence.endswith("?") or (_GUESS.search(sentence) and not _GUESS.search(given))
        if is_hedged or _offers_others(sentence, own, found, given):
            return f"The answer may be only one guess, in {brief(sentence)}."
    if len(found) < 2 and _is_one_item(sentences, places):
        return "The answer may be only one guess in a list."
    return _withdrawal(sentences[places[0] :], own)


def rivals(sentence: str, gold: Gold, question: str) -> list[str]:
    """The names, or the numbers if the answer is one, that a sentence without the answer may give in its place."""
    topic, present = key_terms(question), terms(sentence)
    is_short = len(words(sentence)) <= _LONGEST_ITEM
    if (gold.terms - topic) & present or not (is_short or returns_to(topic, present)):
        return []
    is_number = any(map(str.isdigit, gold.text))
    named = [each for each in re.finditer(rf"\b{_NAME}", sentence) if each[0][0].isdigit() == is_number]
    # Any word has a capital at the start of a sentence, so there it counts only if it is all of the sentence.
    names = [each[0].rstrip(".") for each in named if each.start() or is_number or each.end() == len(sentence)]
    return [name for name in names if not key_terms(name) <= topic]


def returns_to(topic: frozenset[str], present: frozenset[str]) -> bool:
    """Whether a sentence with these terms has most of the question's."""
    return 2 * len(topic & present) > len(topic)


def _withdrawal(sentences: Sequence[str], own: frozenset[str]) -> str:
    """A revision that the answer's words do not follow."""
    for sentence in reversed(sentences):
        revisions = list(_REVISION.finditer(sentence))
        if own & terms(sentence[revisions[-1].start() :] if revisions else sentence):
            break
        if revisions:
            return f"The output may withdraw the answer, in {brief(sentence)}."
    return ""


def _offers_others(sentence: str, own: frozenset[str], found: Sequence[Gold], given: str) -> bool:
    """Whether the answer stands in "A or B" or "A, B and C" beside things that are not known to be right."""
    known = terms(given).union(*(gold.terms for gold in found))
    for choice in _CHOICE.finditer(sentence):
        sides = [key_terms(side) for side in choice[0].split(" or ")]
        if own & terms(choice[0]) and not all(side & (own if len(found) < 2 else known) for side in sides):
            return True
    series = (key_terms(each[0]) for each in _SERIES.finditer(sentence))
    return len(found) < 2 and any(own & listed and listed - known for listed in series)


def _is_one_item(sentences: Sequence[str], places: Sequence[int]) -> bool:
    """Whether the answer stands only among several short lines or sentences, as in a list."""
    is_item = [
        len(words(sentence)) <= _LONGEST_ITEM and not sentence.rstrip(".)").isdecimal() for sentence in sentences
    ]
    return sum(is_item) > 2 and all(is_item[place] for place in places)
