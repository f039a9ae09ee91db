"""Numbers with their units, and the bounds that sentences put on them."""

import operator
import re
from fractions import Fraction
from typing import NamedTuple

from text_to_num import alpha2digit  # type: ignore[import-untyped]

from workbench.checks.local_judge.words import DATA, any_of, phrases, plain


class Unit(NamedTuple):
    kind: str
    size: Fraction


UNITS = {
    name: Unit(kind, Fraction(str(size)))
    for kind, sizes in DATA["units"].items()
    for names, size in sizes.items()
    for name in names.split()
}
OPENINGS, CLOSINGS = (
    {phrase: sign for sign, listed in DATA["bounds"][side].items() for phrase in phrases(listed)}
    for side in ("before", "after")
)
_SIGNS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt, "==": operator.eq}
_SCALE = any_of(frozenset(DATA["scales"]))
_CARDINAL = (
    r"(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty)\b"
)
_SPELLED = re.compile(
    rf"\b(?:{_CARDINAL}|a {_SCALE}\b)(?>[ -](?:point )?{_CARDINAL}| {_SCALE}\b(?: and {_CARDINAL})?){{0,20}}", re.I
)
_QUANTITY = re.compile(
    r"(?<![\w.,:/])(?<!\w-)(?P<minus>-|minus )?(?P<currency>[$€£¥₹])?"
    r"(?P<digits>(?>\d{1,3}(?:,\d{3}){1,9}|\d{1,30})(?>\.\d{1,30})?)(?![.,:/-]\d)"
    rf"(?: (?P<scale>{_SCALE}))?(?:[ -]?(?P<unit>{any_of(frozenset(UNITS))}))?(?!\w)",
    re.IGNORECASE,
)


class Quantity(NamedTuple):
    amount: Fraction
    unit: Unit | None = None
    text: str = ""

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

    def admits(self, found: Quantity) -> bool | None:
        verdicts = []
        for sign, limit in self.limits:
            if (amount := found.amount_in(limit.unit)) is None:
                return None
            verdicts.append(_SIGNS[sign](amount, limit.amount))
        return all(verdicts)


def with_digits(text: str) -> str:
    return _SPELLED.sub(lambda found: alpha2digit(re.sub(r"(?i)^a ", "one ", found[0]), "en", 0), plain(text))


def quantities(text: str) -> list[Quantity]:
    return [_quantity(match) for match in _QUANTITY.finditer(with_digits(text))]


def sole_quantity(text: str) -> Quantity | None:
    """The quantity that is the whole text."""
    match = _QUANTITY.fullmatch(with_digits(text).strip().removesuffix("."))
    return _quantity(match) if match else None


def numerals(text: str) -> set[str]:
    """Every run of digits, those of dates and codes too, however the number was written."""
    found = re.findall(r"\d+(?:\.\d+)?", re.sub(r"(?<=\d),(?=\d{3})", "", with_digits(text)))
    return {(run.rstrip("0").rstrip(".") if "." in run else run).lstrip("0") for run in found}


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
    matches = list(_QUANTITY.finditer(text))
    if not 1 <= len(matches) <= 2:
        return None
    before, after = text[: matches[0].start()], text[matches[-1].end() :]
    first, last = _quantity(matches[0]), _quantity(matches[-1])
    opening = re.search(rf"(?<!\w)({any_of(frozenset(OPENINGS))}) ?$", before)
    if len(matches) == 2:
        joint = text[matches[0].end() : matches[1].start()].strip()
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
    if closing := re.search(rf" ({any_of(frozenset(CLOSINGS))})\b", after):
        rest = after[: closing.start()] + after[closing.end() :]
        return Bound(before.strip(), [(CLOSINGS[closing[1]], first)], rest.strip())
    return Bound(before.strip(), [("==", first)], after.strip())


def _quantity(match: re.Match[str]) -> Quantity:
    amount = Fraction(match["digits"].replace(",", "")) * DATA["scales"].get((match["scale"] or "").lower(), 1)
    unit = UNITS.get(match["currency"] or (match["unit"] or "").lower())
    return Quantity(-amount if match["minus"] else amount, unit, match[0])
