"""Stretches of time that a text names."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from workbench.checks.narrative.claims import Period
from workbench.checks.narrative.lexicon import Word
from workbench.checks.text.dates import YEAR, date_at

_PARTS_OF_A_YEAR = {
    "early": (1, 5),
    "mid": (4, 9),
    "late": (8, 12),
    **dict.fromkeys(("beginning", "start"), (1, 3)),
    "middle": (4, 9),
    "end": (10, 12),
    **dict.fromkeys(("first half", "h1"), (1, 6)),
    **dict.fromkeys(("second half", "latter half", "last half", "later half", "back half", "h2"), (7, 12)),
    **dict.fromkeys(("first quarter", "q1"), (1, 3)),
    **dict.fromkeys(("second quarter", "q2"), (4, 6)),
    **dict.fromkeys(("third quarter", "q3"), (7, 9)),
    **dict.fromkeys(("fourth quarter", "last quarter", "final quarter", "q4"), (10, 12)),
}
_PART_NAMES = "|".join(_PARTS_OF_A_YEAR).replace(" ", "[ -]")
_PART = re.compile(rf"(?:the )?(?:weeks? of )?(?:(?P<part>{_PART_NAMES})\b(?P<link> of |[ -])?)?", re.I)
_YEAR = re.compile(rf"({YEAR})(s)?\b")
_QUARTER = re.compile(r"[qh]\d|(?:first|second|third|fourth) quarter")
_JOINT = re.compile(r",? (?:to|through|until|till|and) | ?[-–] ?")


class _Named(NamedTuple):
    first: str
    last: str
    end: int
    has_year: bool
    bare_year: int | None = None


def period_at(text: str, words: Sequence[Word], at: int, years: range) -> tuple[Period, int] | None:
    """The period that begins with this word, and where it ends. A bare number is a year only among `years`."""
    before = words[at - 1].text if at else ""
    start = words[at].start
    named = _named_at(text, start, dated=bool(years))
    if not named or (text[start : named.end] == "May" and not at and not years):
        return None
    if named.bare_year and before not in ("in", "since", "during") and named.bare_year not in years:
        return None
    first, last = named.first, named.last
    joint = _JOINT.match(text, named.end)
    other = joint and _named_at(text, joint.end(), dated=bool(years))
    if joint and other and (not other.bare_year or named.has_year or other.bare_year in years):
        last = other.last
        if "and" in joint[0] and before != "between":
            return Period(part="somewhere"), other.end
        if first.startswith("?") and not last.startswith("?"):
            first = f"{int(last[:4]) - (first[4:7] > last[4:7] > '')}{first[4:]}"
        return Period(first=first, last=last), other.end
    if before in ("since", "after"):
        return Period(first=first), named.end
    if before in ("until", "till", "before"):
        return Period(last=last), named.end
    return Period(first=first, last=last, whole=first != last), named.end


def _named_at(text: str, at: int, dated: bool) -> _Named | None:
    """A quarter in words is one of a year only if the data has dates."""
    opening = _PART.match(text, at)
    assert opening
    part = (opening["part"] or "").lower().replace("-", " ")
    if found := date_at(text, opening.end()):
        (year, month, day), end = found
        name = f"{year or '????'}-{month:02}" + (f"-{day:02}" if day else "")
        return _Named(name, name, end, bool(year))
    year_found = _YEAR.match(text, opening.end())
    if year_found and year_found[2]:
        return _Named(year_found[1], str(int(year_found[1]) + 9), year_found.end(), True)
    if year_found and not part:
        return _Named(year_found[1], year_found[1], year_found.end(), True, int(year_found[1]))
    if not year_found and not (_QUARTER.fullmatch(part) and (dated or part[0] == "q")):
        return None
    first, last = (f"{year_found[1] if year_found else '????'}-{month:02}" for month in _PARTS_OF_A_YEAR[part])
    return _Named(first, last, year_found.end() if year_found else opening.end("part"), bool(year_found))
