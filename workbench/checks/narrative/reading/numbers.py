"""Figures as people write them: in digits or words, with scales, fractions and units."""

import re
from typing import NamedTuple

from workbench.checks.local_judge.quantities import with_digits
from workbench.checks.local_judge.words import any_of
from workbench.checks.narrative.claims import Relation
from workbench.checks.narrative.lexicon import METRICS, Word
from workbench.checks.narrative.units import SCALES, UNITS

_FRACTIONS = {name: size for names, size in METRICS["fractions"].items() for name in names.split()}
_CARDINAL = (
    r"(?:zero|nought|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty)\b"
)
_SPELLED = (
    rf"(?:{_CARDINAL}|a(?= hundred and {_CARDINAL}))"
    rf"(?>[ -](?:point )?{_CARDINAL}| (?:hundred|thousand)\b(?: and {_CARDINAL})?){{0,8}}"
)
_DIGITS = r"(?>\d{1,3}(?>,\d{3}(?!\d)){1,9}|\d{1,30})(?>\.\d{1,30})?|\.\d{1,30}"
_NUMBER = rf"(?:{_DIGITS}|{_SPELLED})"
_SCALE, _UNIT, _PART = (any_of(frozenset(names)) for names in (SCALES, UNITS, _FRACTIONS))
_LONG_UNIT = any_of(frozenset(METRICS["long_units"]))
_AND_PART = r"[ -]and[ -](?:a[ -](?:half|quarter|third)|three[ -]quarters)\b"
_END = r"(?![^\W_])"
_STARTS = re.compile(
    rf"[-−+.$€£¥₹\d]|(?:an?|half|single|double|triple|freezing|minus|negative|low|mid|high|upper)\b|{_CARDINAL}", re.I
)
_FRACTION = re.compile(
    rf"(?:(?P<count>an?|{_CARDINAL})[ -])?(?P<part>{_PART})\b"
    rf"(?:(?: of)?[ -]an? (?:(?P<scale>{_SCALE})|(?P<unit>{_UNIT})){_END})?",
    re.I,
)
_CLOCK = re.compile(r"(\d\d?):([0-5]\d)(?![\d:]| ?[ap]\.?m)", re.I)
_RATIO = re.compile(
    rf"(?P<part>{_NUMBER})(?: ?/ ?| out of (?:a possible )?"
    rf"|(?: (?!{_UNIT}\b)[a-z]{{3,20}})?[ -](?P<share>in(?: every)?|(?:out )?of every|(?<=s )out of)[ -])"
    rf"(?P<whole>{_NUMBER}|(?:a )?hundred\b)(?![/\d])",
    re.I,
)
_FIGURE = re.compile(
    rf"(?P<minus>[-−]|minus |negative )?\+?(?P<currency>[$€£¥₹])?(?P<number>{_NUMBER}"
    r"|an?(?: (?:full|whole|single|solid))?(?= ))"
    rf"(?P<half>{_AND_PART})?(?: ?(?P<scale>{_SCALE}|(?-i:M)){_END})?"
    rf"(?:[ -]?(?:degrees? |° )?(?P<unit>{_LONG_UNIT}|{_UNIT})(?!/s\b)(?P<more>{_AND_PART})?)?{_END}",
    re.I,
)
_DECADES = ["twenties", "thirties", "forties", "fifties", "sixties", "seventies", "eighties", "nineties"]
_DECADE = re.compile(rf"(low|mid|high|upper)[ -](?:({'|'.join(_DECADES)})|([1-9])0s)\b", re.I)
_PLACES = re.compile(r"(single|double|triple)[ -](?:figures|digits)\b", re.I)
_COUPLE = re.compile(rf"a couple (?:of )?(?:(?P<scale>{_SCALE})|(?P<unit>hours|minutes|seconds)){_END}", re.I)
_BELOW_ZERO = re.compile(r"(?: degrees)? below(?: zero\b|(?=[.;]))", re.I)
_ORDINAL = re.compile(r"a second (?!(?:and|at|for|in|on|or|per|to)\b)[a-z]", re.I)
_SMALLER = re.compile(rf",?(?: and)? ?({_NUMBER}) ?(m|mins?|minutes?|s|secs?|seconds?){_END}", re.I)


class Figure(NamedTuple):
    value: float
    step: float
    unit: str = ""
    rough: bool = False
    scale: float = 1
    bound: Relation | None = None


def figure_at(text: str, word: Word) -> tuple[Figure, int] | None:
    """The figure that begins with this word, and where it ends."""
    at = word.start
    if not _STARTS.match(text, at) or re.search(r"[^\W\d]-$|\d[.:/]$", text[max(at - 2, 0) : at]):
        return None
    if word.text == "freezing":
        return (Figure(0.0, 1, "°c"), word.end) if text.endswith(("below ", "above "), 0, at) else None
    if places := _PLACES.match(text, at):
        size = places[1].lower()
        bound: Relation = "below" if size == "single" else "at_least"
        return Figure(100.0 if size == "triple" else 10.0, 1, bound=bound), places.end()
    if couple := _COUPLE.match(text, at):
        scale = SCALES.get((couple["scale"] or "").lower(), 1.0)
        return Figure(2 * scale, scale, (couple["unit"] or "").lower(), rough=True), couple.end()
    try:
        return _decade(text, at) or _fraction(text, at) or _clock(text, at) or _ratio(text, at) or _plain(text, at)
    except ValueError:
        # Number words that make no one number, such as "two three".
        return None


def _step(digits: str) -> float:
    whole, _, decimals = digits.partition(".")
    return 10.0 ** (-len(decimals) if decimals else len(whole) - len(whole.rstrip("0") or "0"))


def _digits(number: str) -> str:
    number = re.sub(r"^(?:a )?hundred", "one hundred", number.lower().replace("nought", "zero"))
    return "1" if number.split()[0] in ("a", "an") else with_digits(number).replace(",", "")


def _fraction(text: str, at: int) -> tuple[Figure, int] | None:
    if not (found := _FRACTION.match(text, at)):
        return None
    share = float(_digits(found["count"] or "1")) / _FRACTIONS[found["part"].lower()]
    if found["scale"] or found["unit"]:
        share *= SCALES.get((found["scale"] or "").lower(), 1)
        return Figure(share, share / 10, (found["unit"] or "").lower(), True), found.end()
    return None if text[found.end() :][:1] == "-" else (Figure(share * 100, 5, "%", True), found.end())


def _decade(text: str, at: int) -> tuple[Figure, int] | None:
    if not (found := _DECADE.match(text, at)):
        return None
    tens = int(found[3] or _DECADES.index(found[2].casefold()) + 2)
    return Figure(10.0 * tens + {"low": 2, "mid": 5}.get(found[1].lower(), 8), 5, rough=True), found.end()


def _clock(text: str, at: int) -> tuple[Figure, int] | None:
    found = _CLOCK.match(text, at)
    return found and (Figure(int(found[1]) + int(found[2]) / 60, 1 / 60, ":"), found.end())


def _ratio(text: str, at: int) -> tuple[Figure, int] | None:
    if not (found := _RATIO.match(text, at)):
        return None
    part, whole = _digits(found["part"]), float(_digits(found["whole"]))
    if not 0 <= float(part) <= whole or not whole or (found["share"] and whole > 100 and whole % 100):
        return None
    if found["share"]:
        return Figure(share := 100 * float(part) / whole, min(share / 5, 5), "%", True), found.end()
    return Figure(float(part), min(_step(part), 1), f"/{whole:.0f}"), found.end()


def _plain(text: str, at: int) -> tuple[Figure, int] | None:
    if not (found := _FIGURE.match(text, at)):
        return None
    unit, number = (found["unit"] or "").lower(), found["number"].lower()
    scale = 1e6 if found["scale"] == "M" else SCALES.get((found["scale"] or "").lower(), 1)
    if found["currency"]:
        scale, unit = 1e6 if unit == "m" else scale, found["currency"]
    if (number == "one" or number.startswith("a")) and not (unit or found["scale"] or found["half"]):
        return None
    if _ORDINAL.match(text, at):
        return None
    digits, end = _digits(number), found.end()
    value, step = float(digits), _step(digits)
    if part := (found["half"] or found["more"] or "").lower():
        step = 1 / _FRACTIONS[re.split("[ -]", part)[-1]]
        value += step * (3 if "three" in part else 1)
    size = UNITS.get(unit, {}).get("time")
    if size in (60, 3600) and (rest := _SMALLER.match(text, end)):
        step = UNITS[rest[2].lower()]["time"] / size
        value, end = value + float(_digits(rest[1])) * step, rest.end()
    unit = METRICS["long_units"].get(unit, unit)
    if frost := _BELOW_ZERO.match(text, end):
        value, end = -value, frost.end()
    return Figure(value * scale * (-1 if found["minus"] else 1), step * scale, unit, False, scale), end
