"""Numbers with their units, and the bounds that sentences put on them."""

import operator
import re
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from workbench.checks.local_judge.vocabulary import DATA, phrases
from workbench.checks.text.normal import plain
from workbench.checks.text.numbers import Number, find_numbers, number_at, with_digits
from workbench.checks.text.units import UNITS, Unit
from workbench.checks.text.words import any_of

OPENINGS, CLOSINGS = (
    {phrase: sign for sign, listed in DATA["bounds"][side].items() for phrase in phrases(listed)}
    for side in ("before", "after")
)
_SIGNS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt, "==": operator.eq}
_UNIT = re.compile(rf"(?:[ -]?({any_of(UNITS)}))?(?!\w)", re.IGNORECASE)


class Quantity(NamedTuple):
    """A number with its unit, and where it stands. `other` is 1200 for `1.200`, whose point may group digits."""

    amount: Fraction
    unit: Unit | None = None
    text: str = ""
    start: int = 0
    other: Fraction | None = None

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def amount_in(self, unit: Unit | None) -> Fraction | None:
        """None for units of different kinds. A bare number is taken to be in the unit asked for."""
        if unit == UNITS["%"] and self.unit is None and 0 < abs(self.amount) <= 1:
            return None  # 0.9 may be 90%.
        if unit is None or self.unit is None:
            return self.amount
        return self.amount * self.unit.size / unit.size if unit.kind == self.unit.kind else None


class Bound(NamedTuple):
    """The limits in a phrase, with the words on either side of them."""

    before: str
    limits: list[tuple[str, Quantity]]
    after: str

    @property
    def is_equality(self) -> bool:
        return self.limits[0][0] == "=="

    @property
    def is_count(self) -> bool:
        """Whether its limits are bare numbers, with no unit."""
        return not any(limit.unit for _, limit in self.limits)

    def admits(self, found: Quantity) -> bool | None:
        """None if the units do not convert, or if it depends on how the number is read."""
        verdict = self._admits(found)
        if found.other is None or any(limit.other == found.other for _, limit in self.limits):
            return verdict
        return verdict if verdict == self._admits(found._replace(amount=found.other)) else None

    def _admits(self, found: Quantity) -> bool | None:
        verdicts = []
        for sign, limit in self.limits:
            if (amount := found.amount_in(limit.unit)) is None:
                return None
            verdicts.append(_SIGNS[sign](amount, limit.amount))
        return all(verdicts)


def quantities(text: str) -> list[Quantity]:
    """Every number that stands by itself or with a unit."""
    found = (_quantity(number, text) for number in find_numbers(text))
    return [quantity for quantity in found if quantity]


def sole_quantity(text: str) -> Quantity | None:
    """The quantity that is the whole text."""
    text = plain(text).strip().removesuffix(".")
    number = number_at(text, 0)
    quantity = number and _quantity(number, text)
    return quantity if quantity and quantity.text == text else None


def in_figures(text: str) -> str:
    """The plain text with each number in one spelling, so that `1,000` and `one thousand` are both `1000`."""
    text = plain(text)
    parts, at = [], 0
    for number in find_numbers(text):
        parts += [text[at : number.start], f"{_decimal(number.value)}{number.unit}"]
        at = number.end
    return "".join([*parts, text[at:]])


def numerals(text: str) -> set[str]:
    """Every number, and the runs of digits in dates and codes, however each was written."""
    return set(re.findall(r"(?:(?<!\w)-)?\d+(?:\.\d+)?", re.sub(r"(?<![\d.])0+(?=\d)", "", in_figures(text))))


def bound_in(predicate: str) -> Bound | None:
    text = with_digits(predicate)
    for phrase, meaning in (
        (r"^exceed ", "be more than "),
        (r"^equal (?=\S*\d)", "be "),
        (r"^(?:stay|remain|fall|lie) ", "be "),
        (r"\b(?:a single|just 1|only 1) ", "1 "),
    ):
        text = re.sub(phrase, meaning, text)
    # The hyphen of "1-5" would hide both numbers.
    text = re.sub(r"(?<![\d-])(\d+)[-–](\d+)(?![\d-])", r"\1 to \2", text)
    found = quantities(text)
    if not 1 <= len(found) <= 2:
        return None
    first, last = found[0], found[-1]
    before, after = text[: first.start], text[last.end :]
    opening = re.search(rf"(?<!\w)({any_of(OPENINGS)}) ?$", before)
    if len(found) == 2:
        joint = text[first.end : last.start].strip()
        first, after = first._replace(unit=first.unit or last.unit), re.sub(r",? \(?inclusive\)?$", "", after)
        span = re.search(r"(?:(?:with)?in the range (?:of |from )?|between |from |)$", before)
        if span and (joint == "to" or (joint == "and" and span[0] == "between ")):
            return Bound(before[: span.start()].strip(), [(">=", first), ("<=", last)], after.strip())
        second = re.sub(r"^(?:and|but) ", "", joint)
        if not opening or second == joint or second not in OPENINGS:
            return None
        limits = [(OPENINGS[opening[1]], first), (OPENINGS[second], last)]
        return Bound(before[: opening.start()].strip(), limits, after.strip())
    if opening:
        return Bound(before[: opening.start()].strip(), [(OPENINGS[opening[1]], first)], after.strip())
    if closing := re.search(rf" ({any_of(CLOSINGS)})\b", after):
        rest = after[: closing.start()] + after[closing.end() :]
        return Bound(before.strip(), [(CLOSINGS[closing[1]], first)], rest.strip())
    return Bound(before.strip(), [("==", first)], after.strip())


def _decimal(value: Fraction) -> str:
    return str(value) if value.denominator == 1 else f"{Decimal(value.numerator) / value.denominator:f}"


def _quantity(number: Number, text: str) -> Quantity | None:
    """None where the number runs into letters that are no unit, as in `3rd`."""
    suffix = _UNIT.match(text, number.end)
    if suffix is None:
        return None
    unit = UNITS.get(number.unit or (suffix[1] or "").lower())
    # In English a comma before three digits groups them.
    other = number.other if "." in number.text else None
    return Quantity(number.value, unit, text[number.start : suffix.end()], number.start, other)
