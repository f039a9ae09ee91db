"""Dates and stretches of time that a text names."""

import re
from collections.abc import Sequence

from workbench.checks.narrative.claims import Period
from workbench.checks.narrative.lexicon import Word

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|(?-i:Mar(?:ch)?|May)|apr(?:il)?|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|(?:nov|dec)(?:ember)?)\b"
)
_YEAR, _DAY = r"(?:1[89]|20)\d\d(?![\d%]|[.,]\d)", r"(?:[12]\d|3[01]|0?[1-9])(?![\d%]|[.,]\d)"
_DATE = re.compile(
    r"(?:the )?(?:(?P<part>early|mid|late|(?:beginning|start|middle|end|first half|second half) of)[ -])?"
    rf"(?:(?P<iso>{_YEAR}-\d\d(?:-\d\d)?)(?!\d)"
    rf"|(?:(?P<before>{_DAY})(?:st|nd|rd|th)? (?:of )?)?(?P<month>{_MONTH})"
    rf"(?:\.? (?P<after>{_DAY})(?:st|nd|rd|th)?\b)?(?:,? (?:of )?(?P<year>{_YEAR}))?"
    rf"|Q(?P<quarter>[1-4])\b(?: (?:of )?(?P<of>{_YEAR}))?|(?P<alone>{_YEAR})(?P<decade>s)?\b)",
    re.I,
)
_JOINT = re.compile(r",? (?:to|through|until|till|and) | ?[-–] ?")
_PARTS = {
    "ear": (1, 5),
    "beg": (1, 3),
    "sta": (1, 3),
    "mid": (4, 9),
    "lat": (8, 12),
    "end": (10, 12),
    "fir": (1, 6),
    "sec": (7, 12),
}


def date_at(text: str, words: Sequence[Word], at: int, years: range) -> tuple[Period, int] | None:
    """The period that begins with this word, and where it ends. A bare number is a year only among `years`."""
    before = words[at - 1].text if at else ""
    found = _DATE.match(text, words[at].start)
    if not found or (found[0] == "May" and not at):
        return None
    if (
        found["alone"]
        and not found["part"]
        and before not in ("in", "since", "during")
        and int(found["alone"]) not in years
    ):
        return None
    first, last = _bounds(found)
    joint = _JOINT.match(text, found.end())
    if (
        joint
        and (other := _DATE.match(text, joint.end()))
        and (not other["alone"] or found["alone"] or found["year"] or int(other["alone"]) in years)
    ):
        last = _bounds(other)[1]
        if "and" in joint[0] and before != "between":
            return Period(part="somewhere"), other.end()
        if first.startswith("?") and not last.startswith("?"):
            first = f"{int(last[:4]) - (first[4:7] > last[4:7] > '')}{first[4:]}"
        return Period(first=first, last=last), other.end()
    if before in ("since", "after"):
        last = ""
    elif before in ("until", "till", "before"):
        first = ""
    return Period(first=first, last=last), found.end()


def _bounds(found: re.Match[str]) -> tuple[str, str]:
    if found["iso"]:
        return found["iso"], found["iso"]
    year = found["year"] or found["of"] or found["alone"] or "????"
    if found["month"]:
        day = found["before"] or found["after"]
        named = f"{year}-{_MONTHS.index(found['month'][:3].casefold()) + 1:02}" + (f"-{int(day):02}" if day else "")
        return named, named
    if found["decade"]:
        return year, str(int(year) + 9)
    if found["quarter"]:
        first, last = int(found["quarter"]) * 3 - 2, int(found["quarter"]) * 3
    elif found["part"]:
        first, last = _PARTS[found["part"][:3].casefold()]
    else:
        return year, year
    return f"{year}-{first:02}", f"{year}-{last:02}"
