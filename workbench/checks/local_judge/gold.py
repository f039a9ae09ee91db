"""The right answers that an expected value lists, and where an output has their words."""

import re
from typing import NamedTuple

from workbench.checks.local_judge.quantities import in_figures
from workbench.checks.local_judge.subjects import in_prose
from workbench.checks.question import is_blank
from workbench.checks.text.dates import MONTH
from workbench.checks.text.normal import unaccented
from workbench.checks.text.units import UNITS
from workbench.checks.text.words import stems
from workbench.document.values import Json

_ADDRESS = re.compile(r"://|^[~.]*/|^www\.|\w\.(?:com|org|net|io)/|/\w+\.[a-z]{2,4}$")
_SLASH = re.compile(r"(?<!\w)(\w*)/(?=(\w*))")
_SHORT_CAPITALS = re.compile(r"[A-Z\d]{1,4}")
_DAY_AND_MONTH = re.compile(rf"\d\d? {MONTH}", re.IGNORECASE)
_FOOTNOTE = re.compile(r"(?<=[a-z]{3})\d\d?(?=[.,;]|$)")
_UNIT_OR_DATE = re.compile(r"[%$€£¥₹]|\b\d+(?:/\d+)+")
# With a capital, such a word is part of a name, as in "Vitamin A", unless it comes first.
_SMALL = r"(?:an?|the|of|in|on|at|to|for|by|from|and|or|is|are|was|were|it)"
_SMALL_WORDS = re.compile(rf"^(?i:{_SMALL}) |\b{_SMALL}\b|'s\b")


class Gold(NamedTuple):
    """One right answer, and the words of it that matter."""

    text: str
    terms: frozenset[str]

    def share_in(self, present: frozenset[str]) -> float:
        """The share of its terms that are among these."""
        return len(self.terms & present) / len(self.terms) if self.terms else 0.0


def right_answers(expected: Json) -> list[Gold]:
    """The items of a list, each taken whole, or the alternatives that slashes separate in a text."""
    if isinstance(expected, list):
        texts = [in_prose(item) for item in expected if not is_blank(item)]
    else:
        texts = _alternatives(in_prose(expected))
    distinct = {spelling(text): text.strip() for text in texts if text.strip()}
    return [Gold(text, key_terms(text) or terms(text)) for text in distinct.values()]


def spelling(text: str) -> str:
    """One form for texts that differ only in case, accents, spacing, the form of a number or the marks around them."""
    return " ".join(unaccented(in_figures(text)).split()).strip("\"'*` ").rstrip(".!")


def terms(text: str) -> frozenset[str]:
    """The stems of the words, with numbers in one form. A word before a footnote's number counts without it too."""
    spelled = re.sub(r"(?<!\w)-(?=\d)", "minus ", unaccented(in_figures(text)))
    spelled = re.sub(r"(?<=\d)(?:st|nd|rd|th)\b", "", spelled)
    return frozenset(stems(spelled) + stems(_FOOTNOTE.sub("", spelled)) + _UNIT_OR_DATE.findall(spelled))


def key_terms(text: str) -> frozenset[str]:
    """The terms without articles and the like."""
    return terms(_SMALL_WORDS.sub(" ", in_figures(text)))


def _alternatives(text: str) -> list[str]:
    if _ADDRESS.search(text):
        return [text]
    parts, start = [], 0
    for slash in _SLASH.finditer(text):
        if not _joins(slash[1], slash[2], text[slash.end() : slash.end() + 20]):
            parts.append(text[start : slash.end() - 1])
            start = slash.end()
    return [*parts, text[start:]]


def _joins(left: str, right: str, rest: str) -> bool:
    """Whether the slash between two words is part of one answer: AC/DC, 3/4, 12/05/2020, km/h or and/or."""
    if left.isdecimal() and right.isdecimal():
        if len(left) == len(right) == 4:
            return int(right) == int(left) + 1  # A season, such as 2019/2020.
        return not (len(left) == 4 and _DAY_AND_MONTH.match(rest))
    if _SHORT_CAPITALS.fullmatch(left) and _SHORT_CAPITALS.fullmatch(right):
        return True
    is_rate = left.lower() != right and right in UNITS
    return bool(left) and (is_rate or (left, right) == ("and", "or"))
