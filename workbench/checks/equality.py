"""Whether two values are equal, and if not, where they differ."""

from collections.abc import Hashable, Iterator
from fractions import Fraction
from itertools import islice

import msgspec

from workbench.checks.paths import Steps, spell
from workbench.checks.text.normal import canonical, folded, plain
from workbench.document.conversation import parsed
from workbench.document.encoding import character_name
from workbench.document.errors import WorkbenchError
from workbench.document.values import Json, brief, kind_of, to_json

SHOWN = 20
# Pairing items that are not plainly the same takes quadratic time.
MAX_UNPAIRED = 500
_CONTEXT = 20

Difference = tuple[Steps, str]


class UnclearEquality(WorkbenchError):
    """The values may or may not be equal."""


class Equality(msgspec.Struct, frozen=True):
    tolerance: float = 0.0
    relative_tolerance: float = 0.0
    ignore_case: bool = False
    ignore_space: bool = False
    ignore_extra: bool = False
    any_order: bool = False
    json_text: bool = False
    exact: bool = False

    def equal(self, actual: Json, expected: Json) -> bool:
        if not (self.json_text or isinstance(actual, dict | list)):
            # A walk would put the difference into words.
            return self._same_scalar(actual, expected)
        return next(self._walk(actual, expected, ()), None) is None

    def differences(self, actual: Json, expected: Json) -> str:
        """One line for each field that differs, or nothing if the values are equal."""
        if type(actual) is str and actual == expected:
            return ""
        if type(actual) is type(expected) is str and not self.json_text:
            return "" if self._same_scalar(actual, expected) else _capitalised(self._contrast(actual, expected))
        found = self._walk(actual, expected, ())
        lines = [f"{spell(at)}: {text}" if at else _capitalised(text) for at, text in islice(found, SHOWN)]
        if more := sum(1 for _ in found):
            lines.append(f"… and {more} more.")
        return "\n".join(lines)

    def normal(self, text: str) -> str:
        """The form in which texts are compared."""
        if self.exact:
            text = canonical(text.casefold() if self.ignore_case else text)
        else:
            text = folded(text) if self.ignore_case else plain(text)
        return " ".join(text.split()) if self.ignore_space else text

    def _walk(self, actual: Json, expected: Json, at: Steps) -> Iterator[Difference]:
        if self.json_text:
            actual, expected = parsed(actual), parsed(expected)
        if isinstance(actual, dict) and isinstance(expected, dict):
            yield from self._objects(_canonical_keys(actual), _canonical_keys(expected), at)
        elif isinstance(actual, list) and isinstance(expected, list):
            yield from (self._unordered if self.any_order else self._ordered)(actual, expected, at)
        elif not self._same_scalar(actual, expected):
            yield at, self._contrast(actual, expected)

    def _objects(self, actual: dict[str, Json], expected: dict[str, Json], at: Steps) -> Iterator[Difference]:
        for key, item in expected.items():
            if key in actual:
                yield from self._walk(actual[key], item, (*at, key))
            else:
                yield (*at, key), f"missing; expected {brief(item)}"
        for key in () if self.ignore_extra else actual:
            if key not in expected:
                odd = "" if plain(key) == key else f"; the key holds {_odd_characters(key, plain(key))}"
                yield (*at, key), f"not expected; got {brief(actual[key])}{odd}"

    def _ordered(self, actual: list[Json], expected: list[Json], at: Steps) -> Iterator[Difference]:
        if len(actual) != len(expected):
            yield at, f"expected {len(expected)} items, got {len(actual)}"
        for index, (item, wanted) in enumerate(zip(actual, expected, strict=False)):
            yield from self._walk(item, wanted, (*at, index))

    def _unordered(self, actual: list[Json], expected: list[Json], at: Steps) -> Iterator[Difference]:
        from workbench.checks.pairing import best_pairs

        if sorted(map(to_json, actual)) == sorted(map(to_json, expected)):
            return
        if max(len(actual), len(expected)) > MAX_UNPAIRED:
            raise UnclearEquality(f"Lists that differ can be compared in any order up to {MAX_UNPAIRED} items.")
        pairs = best_pairs(actual, expected, self.equal)
        found = set(pairs.values())
        for index, wanted in enumerate(expected):
            if index not in found:
                yield at, f"missing the item {brief(wanted)}"
        for index, item in enumerate(actual):
            if index not in pairs:
                yield (*at, index), f"not expected; got {brief(item)}"

    def _same_scalar(self, actual: Json, expected: Json) -> bool:
        if type(actual) is type(expected) is str and not (self.tolerance or self.relative_tolerance):
            return self.normal(actual) == self.normal(expected)
        a, b = (self.normal(value) if isinstance(value, str) else value for value in (actual, expected))
        kinds = {kind_of(a), kind_of(b)}
        if kinds == {"string", "boolean"}:
            return to_json(a).strip('"') == to_json(b).strip('"')
        if len(kinds) == 1 and a == b:
            return True
        tolerant = bool(self.tolerance or self.relative_tolerance)
        if kinds == {"string", "number"} or (tolerant and kinds <= {"string", "number"}):
            return self._same_number(actual, expected)
        return False

    def _same_number(self, actual: Json, expected: Json) -> bool:
        unit, readings = _readings(actual)
        if not readings:
            return False
        wanted_unit, wanted = _readings(expected)
        if not wanted or (unit and wanted_unit and unit != wanted_unit):
            return False
        if self._close(readings[0], wanted[0]):
            return True
        if unit == wanted_unit == "%":
            return False
        if any(self._close(reading, other) for reading in readings for other in wanted):
            raise UnclearEquality(
                f"{brief(actual)} and {brief(expected)} are equal by one reading of their spelling and not by another. "
                "Write numbers like 1234.5."
            )
        return False

    def _close(self, actual: Fraction, expected: Fraction) -> bool:
        from workbench.checks.text.numbers import exact

        return abs(actual - expected) <= max(exact(self.tolerance), exact(self.relative_tolerance) * abs(expected))

    def _contrast(self, actual: Json, expected: Json) -> str:
        if not (isinstance(actual, str) and isinstance(expected, str)):
            held = not self.json_text and kind_of(parsed(actual)) == kind_of(parsed(expected))
            hint = "; set json_text to read text as JSON" if held and kind_of(actual) != kind_of(expected) else ""
            return f"expected {brief(expected)}, got {brief(actual)}{hint}"
        actual, expected = self.normal(actual), self.normal(expected)
        head = _shared(actual, expected)
        note = _unseen_difference(actual, expected, head)
        actual, expected = _around_difference(actual, expected, head)
        return f"expected {brief(expected)}, got {brief(actual)}{note}"


class NumericEquality(Equality, frozen=True):
    """Equality in which two texts that spell one number in digits, as `6,000` and `6000` do, are equal too."""

    def _same_scalar(self, actual: Json, expected: Json) -> bool:
        if super()._same_scalar(actual, expected):
            return True
        in_digits = all(isinstance(side, str) and any(map(str.isdigit, side[:20])) for side in (actual, expected))
        return in_digits and self._same_number(actual, expected)


class StrictEquality(Equality, frozen=True):
    """Equality as a program sees it: no text equals a number or a Boolean, and typography counts."""

    exact: bool = True

    def key(self, value: Json) -> Hashable:
        """The same for two values just if they are equal, so that equal ones can be found without comparing all."""
        if isinstance(value, dict):
            return frozenset((name, self.key(item)) for name, item in _canonical_keys(value).items())
        if isinstance(value, list):
            return tuple(map(self.key, value))
        return kind_of(value), self.normal(value) if isinstance(value, str) else value

    def _same_scalar(self, actual: Json, expected: Json) -> bool:
        return self.key(actual) == self.key(expected)

    def _contrast(self, actual: Json, expected: Json) -> str:
        if kind_of(actual) != kind_of(expected):
            return f"expected {brief(expected)}, got {brief(actual)}"
        return super()._contrast(actual, expected)


def _capitalised(text: str) -> str:
    return text[0].upper() + text[1:]


def _readings(value: Json) -> tuple[str, list[Fraction]]:
    """The unit, and each number that the value may be, the likeliest first."""
    from workbench.checks.text.numbers import exact, read_number

    if not isinstance(value, str):
        return "", [exact(value)]
    number = read_number(value)
    if number is None:
        return "", []
    share = number.value / 100 if number.unit == "%" else None
    return number.unit, [reading for reading in (number.value, number.other, share) if reading is not None]


def _canonical_keys(value: dict[str, Json]) -> dict[str, Json]:
    renamed = {canonical(key): item for key, item in value.items()}
    return renamed if len(renamed) == len(value) else value


def _unseen_difference(actual: str, expected: str, at: int) -> str:
    """Names the first characters that differ, where the eye might not tell them apart."""
    got, wanted = actual[at : at + 1], expected[at : at + 1]
    if (got + wanted).isascii():
        return ""
    got_name, wanted_name = (character_name(character) if character else "nothing" for character in (got, wanted))
    return f", with {got_name} for {wanted_name} at character {at + 1}"


def _odd_characters(text: str, usual: str) -> str:
    return ", ".join(map(character_name, sorted(set(text) - set(usual))))


def _around_difference(actual: str, expected: str, head: int) -> tuple[str, str]:
    """Both texts without most of what they share at either end. `head` is how much that is at the start."""
    tail = _shared(actual[head:][::-1], expected[head:][::-1])
    start, drop = (shared - _CONTEXT if shared > 2 * _CONTEXT else 0 for shared in (head, tail))
    before, after = "…" if start else "", "…" if drop else ""
    return before + actual[start : len(actual) - drop] + after, before + expected[start : len(expected) - drop] + after


def _shared(a: str, b: str) -> int:
    """The length of the start that two texts share."""
    low, high = 0, min(len(a), len(b))
    while low < high:
        middle = (low + high + 1) // 2
        if a.startswith(b[:middle]):
            low = middle
        else:
            high = middle - 1
    return low
