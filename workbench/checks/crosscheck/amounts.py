"""The numbers in a reply with their units, and when two of them are the same answer."""

import re
from fractions import Fraction
from typing import NamedTuple

from workbench.checks.text.numbers import Number, find_numbers, with_digits
from workbench.checks.text.units import UNITS, Unit
from workbench.checks.text.words import any_of

_PRONOUN = re.compile(r"\b(?:(?:the|this|that|no|which|each) one|one (?:of|can|might|could|way))\b", re.I)
_UNIT = re.compile(rf"(?:[ -]?(?P<unit>{any_of(UNITS)}))?(?!\w)", re.IGNORECASE)
# What the words about a number say of it. The two of a pair cannot both be so.
_OPPOSITES = (
    (r"\b(?:at least|(?:more|greater) than|over|above) $", r"\b(?:at most|(?:less|fewer) than|under|below|up to) $"),
    (
        r"\b(?:rose|grew|gained|up|increased?|(?:gain|profit|rise) of)(?: by| of)? $",
        r"\b(?:fell|shrank|lost|down|dropped|decreased?|declined?|(?:loss|fall|drop) of)(?: by| of)? $",
    ),
    (r"^ ?a\.?m\b", r"^ ?p\.?m\b"),
    (r"^ (?:AD|CE)\b", r"^ BCE?\b"),
)


class Amount(NamedTuple):
    value: Fraction
    unit: Unit | None
    text: str
    start: int
    sides: frozenset[tuple[int, int]] = frozenset()
    """Which pairs of opposites the words about it have, and which of the two."""

    def same(self, other: "Amount") -> bool:
        if any((pair, 1 - side) in other.sides for pair, side in self.sides):
            return False
        if self.unit and other.unit:
            return self.unit.kind == other.unit.kind and self.value * self.unit.size == other.value * other.unit.size
        return not self._readings().isdisjoint(other._readings()) or self._rounds_to(other) or other._rounds_to(self)

    def _readings(self) -> set[Fraction]:
        """What a bare number may be: 50% is 50 or 0.5, and so are 50 cents."""
        return {self.value, self.value / 100} if self.unit in (UNITS["%"], UNITS["cent"]) else {self.value}

    def _rounds_to(self, other: "Amount") -> bool:
        """Whether this is a fraction, and the other is its decimal to two places or more."""
        places = re.search(r"\.(\d{2,})", other.text)
        return bool("/" in self.text and places and round(self.value, len(places[1])) == other.value)


def in_digits(text: str) -> str:
    """The text with its number words in digits, but for a "one" that is a pronoun."""
    text = re.sub(r"(?i)^half(?=\W*$| of\b)", "1/2", " ".join(_PRONOUN.sub("it", text).split()))
    pieces: list[str] = []
    end = 0
    for number in find_numbers(text):
        pieces += text[end : number.start], _written(number)
        end = number.end
    return "".join([*pieces, text[end:]])


def amounts(text: str) -> list[Amount]:
    """Those of a text that has been through `in_digits`. Digits that run into other letters, as in 3rd, are none."""
    found = []
    for number in find_numbers(text):
        if after := _UNIT.match(text, number.end):
            unit = UNITS.get(number.unit or (after["unit"] or "").lower())
            sides = _sides(text[max(0, number.start - 20) : number.start], text[number.end : number.end + 6])
            found.append(Amount(number.value, unit, text[number.start : after.end()], number.start, sides))
    return found


def _sides(before: str, after: str) -> frozenset[tuple[int, int]]:
    return frozenset(
        (pair, side)
        for pair, patterns in enumerate(_OPPOSITES)
        for side, pattern in enumerate(patterns)
        if re.search(pattern, after if pattern.startswith("^") else before, re.IGNORECASE)
    )


def _written(number: Number) -> str:
    if number.form == "fraction" and "/" not in number.text and not number.unit:
        return str(number.value)
    return with_digits(number.text)
