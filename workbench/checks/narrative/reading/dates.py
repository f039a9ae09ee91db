"""Stretches of time that a text names."""

import re
from collections.abc import Sequence

from workbench.checks.narrative.claims import Period
from workbench.checks.narrative.data import Data
from workbench.checks.narrative.lexicon import Word
from workbench.checks.narrative.series import Series
from workbench.checks.narrative.units import days_in
from workbench.checks.text.dates import YEAR, date_at
from workbench.checks.text.numbers import CARDINAL, number_at

_PARTS_OF_A_YEAR = {
    "early": (1, 5),
    "late": (8, 12),
    "end": (10, 12),
    **dict.fromkeys(("mid", "middle"), (4, 9)),
    **dict.fromkeys(("first half", "h1"), (1, 6)),
    **dict.fromkeys(("second half", "latter half", "last half", "h2"), (7, 12)),
    **dict.fromkeys(("first quarter", "q1", "beginning", "start"), (1, 3)),
    **dict.fromkeys(("second quarter", "q2"), (4, 6)),
    **dict.fromkeys(("third quarter", "q3"), (7, 9)),
    **dict.fromkeys(("fourth quarter", "last quarter", "final quarter", "q4"), (10, 12)),
}
_PART_NAMES = "|".join(_PARTS_OF_A_YEAR).replace(" ", "[ -]")
_PART = re.compile(rf"(?:the )?(?:weeks? of )?(?:(?P<part>{_PART_NAMES})\b(?: of |[ -])?)?", re.I)
_YEAR = re.compile(rf"({YEAR})(s)?\b")
_QUARTER = re.compile(r"[qh]\d|(?:first|second|third|fourth) quarter")
_JOINT = re.compile(r",? (?:to|through|until|till) | and | ?[-–] ?")
_PLACES = {"first": 0, "opening": 0, "second": 1, "third": 2, "fourth": 3}
_STEPS = re.compile(
    rf"(?:the )?({'|'.join(_PLACES)}|last|final|latest|past|most recent|this) (?:(\d{{1,3}}|{CARDINAL}) )?"
    r"(day|week|month|year)s?\b",
    re.I,
)

_Found = tuple[Period, int]
"""With where it ends in the text."""


class Calendar:
    """Finds dates in a text. The dates of the data tell a year from a figure, and which week is the first."""

    def __init__(self, data: Data) -> None:
        dated = [metric.series for metric in data.metrics.values() if metric.series and metric.series.dates]
        self._series: Series | None = max(dated, key=lambda series: len(series.dates), default=None)
        days = self._series.dates if self._series else ()
        self._years = range(days[0].year - 10, days[-1].year + 11) if days else range(0)

    def periods_at(self, text: str, words: Sequence[Word], at: int) -> tuple[tuple[Period, ...], int] | None:
        """The date that begins with this word, or the two ends of a stretch, and where that ends."""
        before = words[at - 1].text if at else ""
        found = self._named(text, words[at].start, before in ("in", "since", "during"))
        if not found or (words[at].text == "may" and not at and not self._series):
            return None
        (first, end), joint = found, _JOINT.match(text, found[1])
        if not joint or not (other := self._named(text, joint.end(), "?" not in first.first)):
            return (first,), end
        last, end = other
        if "and" in joint[0] and before != "between":
            return (Period(part="somewhere"),), end
        if "?" in first.first and "?" not in last.last:
            year = str(int(last.last[:4]) - (first.first[4:7] > last.last[4:7] > ""))
            first = Period(first=year + first.first[4:], last=year + first.last[4:], whole=first.whole)
        return (first, last), end

    def _named(self, text: str, at: int, expects_year: bool) -> _Found | None:
        opening = _PART.match(text, at)
        assert opening
        part = (opening["part"] or "").lower().replace("-", " ")
        if found := date_at(text, opening.end()):
            (year, month, day), end = found
            name = f"{year or '????'}-{month:02}" + (f"-{day:02}" if day else "")
            return Period(first=name, last=name), end
        named = _YEAR.match(text, opening.end())
        if named and named[2]:
            return Period(first=named[1], last=str(int(named[1]) + 9), whole=True), named.end()
        if named and not part and (expects_year or int(named[1]) in self._years):
            return Period(first=named[1], last=named[1]), named.end()
        if part and (named or (_QUARTER.fullmatch(part) and (self._series or part[0] == "q"))):
            first, last = (f"{named[1] if named else '????'}-{month:02}" for month in _PARTS_OF_A_YEAR[part])
            return Period(first=first, last=last, whole=True), named.end() if named else opening.end("part")
        return self._steps(text, at)

    def _steps(self, text: str, at: int) -> _Found | None:
        """So many days, weeks or months at one end of the series, unless that is about all of it."""
        if not self._series or not (found := _STEPS.match(text, at)):
            return None
        if text.startswith(" of ", found.end()) and (whole := self._named(text, found.end() + len(" of "), False)):
            return Period(part="somewhere"), whole[1]
        number, days = number_at(found[2] or "1", 0), self._series.dates
        count = round(float(number.value) * days_in(found[3].lower()) / self._series.spacing) if number else 0
        first = _PLACES[found[1].lower()] * count if found[1].lower() in _PLACES else len(days) - count
        # Beside "this week", last week is the one before.
        if (
            found[1].lower() == "last"
            and not found[2]
            and f"this {found[3]}" in text[max(at - 99, 0) : at + 99].lower()
        ):
            first -= count
        if first < 0 or not 0 < count < 0.8 * len(days) or first + count > len(days):
            return None
        return Period(first=str(days[first]), last=str(days[first + count - 1]), whole=count > 1), found.end()
