"""Numbers as replies write them: with separators, units and currencies, as fractions and in words."""

import re
import unicodedata
from fractions import Fraction
from typing import NamedTuple

from workbench.checks.local_judge.quantities import UNITS, Unit, with_digits
from workbench.checks.local_judge.words import DATA, any_of

_SCALES = {**DATA["scales"], "dozen": 12, "trillion": 10**12, "k": 1000, "bn": 10**9}
_PARTS = {"half": 2, "halve": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "sixth": 6, "eighth": 8}
_PART = re.compile(rf"(?:(?<=\d) and )?\b(\d|an?)[ -]({'|'.join(_PARTS)})s?\b(?=\W*$| of\b|[.,;]|(?<=half))", re.I)
_PRONOUN = re.compile(r"\b(?:(?:the|this|that|no|which|each) one|one (?:of|can|might|could|way))\b", re.I)
_AMOUNT = re.compile(
    r"(?<![\w.:/^])(?<!\w-)(?P<minus>-|minus |negative )?(?:US(?=\$))?(?:(?P<currency>[$€£¥₹]|USD|EUR|GBP) ?)?"
    r"(?P<inner_minus>(?<=[$€£¥₹])-)?"
    r"(?>(?:(?P<whole>\d{1,30}) )?(?P<above>\d{1,30}) ?/ ?(?P<below>[1-9]\d{0,29})(?!\.\d)"
    r"|(?P<continental>\d{1,3}(?:(?:\.\d{3}){1,9},\d{1,9}|(?:\.\d{3}){2,9})|\d{1,30},\d{1,2}(?!\d|,\d))"
    r"|(?P<digits>(?:[1-9]\d{0,2}(?:[,' ]\d{3}(?!\d)){1,12}|\d{1,60})(?:\.\d{1,30})?|\.\d{1,30}))"
    r"(?:(?:e| ?[x×] ?10\^)(?P<power>[-+]?\d{1,2}))?(?![.:/-]\d|\^)"
    rf"(?: ?(?P<scale>{any_of(frozenset(_SCALES))})\b)?(?:[ -]?(?P<unit>{any_of(frozenset(UNITS))}))?(?!\w)",
    re.IGNORECASE,
)


class Amount(NamedTuple):
    value: Fraction
    unit: Unit | None
    text: str
    start: int

    def same(self, other: "Amount") -> bool:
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
    text = re.sub(r"[¼-¾⅐-⅞]", lambda part: " " + unicodedata.normalize("NFKC", part[0]).replace("⁄", "/"), text)
    text = with_digits(_PRONOUN.sub("it", re.sub(r"(?i)\ba dozen\b", "12", text)))
    text = _PART.sub(lambda part: f" {part[1] if part[1].isdigit() else 1}/{_PARTS[part[2].lower()]}", text)
    return re.sub(r"(?i)^half(?=\W*$| of\b)", "1/2", " ".join(text.split()))


def amounts(text: str) -> list[Amount]:
    """Those of a text that has been through `in_digits`."""
    return [_amount(match) for match in _AMOUNT.finditer(text)]


def _amount(match: re.Match[str]) -> Amount:
    if match["above"]:
        value = int(match["whole"] or 0) + Fraction(int(match["above"]), int(match["below"]))
    elif match["continental"]:
        value = Fraction(match["continental"].replace(".", "").replace(",", "."))
    else:
        value = Fraction(re.sub(r"[,' ]", "", match["digits"]))
    value *= Fraction(10) ** int(match["power"] or 0) * _SCALES.get((match["scale"] or "").lower(), 1)
    unit = UNITS.get((match["currency"] or match["unit"] or "").lower())
    return Amount(-value if match["minus"] or match["inner_minus"] else value, unit, match[0], match.start())
