"""Whether two values are equal, and if not, where they differ."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from workbench.checks.paths import Steps, spell
from workbench.document.values import Json, brief, kind_of, spelled_number, to_json

SHOWN = 20
_CONTEXT = 20


@dataclass(frozen=True)
class Equality:
    tolerance: float = 0.0
    relative_tolerance: float = 0.0
    ignore_case: bool = False
    ignore_space: bool = False
    ignore_extra: bool = False

    def differences(self, actual: Json, expected: Json) -> str:
        """One line for each field that differs, or nothing if the values are equal."""
        if type(actual) is str and actual == expected:
            return ""
        found = self._walk(actual, expected, ())
        lines = [f"{spell(at)}: {text}" if at else text[0].upper() + text[1:] for at, text in islice(found, SHOWN)]
        if more := sum(1 for _ in found):
            lines.append(f"… and {more} more.")
        return "\n".join(lines)

    def _walk(self, actual: Json, expected: Json, at: Steps) -> Iterator[tuple[Steps, str]]:
        if isinstance(actual, dict) and isinstance(expected, dict):
            for key, item in expected.items():
                if key in actual:
                    yield from self._walk(actual[key], item, (*at, key))
                else:
                    yield (*at, key), f"missing; expected {brief(item)}"
            if not self.ignore_extra:
                yield from (
                    ((*at, key), f"not expected; got {brief(actual[key])}") for key in actual if key not in expected
                )
        elif isinstance(actual, list) and isinstance(expected, list):
            if len(actual) != len(expected):
                yield at, f"expected {len(expected)} items, got {len(actual)}"
            for index, (item, wanted) in enumerate(zip(actual, expected, strict=False)):
                yield from self._walk(item, wanted, (*at, index))
        elif not self._equal(actual, expected):
            if isinstance(actual, str) and isinstance(expected, str):
                actual, expected = _around_difference(self._normal(actual), self._normal(expected))
            yield at, f"expected {brief(expected)}, got {brief(actual)}"

    def _equal(self, actual: Json, expected: Json) -> bool:
        actual, expected = self._normal(actual), self._normal(expected)
        kinds = {kind_of(actual), kind_of(expected)}
        if kinds == {"string", "boolean"}:
            return to_json(actual).strip('"') == to_json(expected).strip('"')
        if len(kinds) == 1 and actual == expected:
            return True
        tolerant = bool(self.tolerance or self.relative_tolerance)
        if kinds <= {"string", "number"} and ("number" in kinds or tolerant):
            a, b = (spelled_number(value) if isinstance(value, str) else value for value in (actual, expected))
            return a is not None and b is not None and (a == b or (tolerant and self._close(a, b)))
        return False

    def _normal(self, value: Json) -> Json:
        if not isinstance(value, str):
            return value
        value = " ".join(value.split()) if self.ignore_space else value
        return value.casefold() if self.ignore_case else value

    def _close(self, actual: float, expected: float) -> bool:
        # In binary floating point, 0.4 - 0.3 is more than 0.1.
        from fractions import Fraction

        a, b, absolute, relative = (
            Fraction(repr(n)) for n in (actual, expected, self.tolerance, self.relative_tolerance)
        )
        return abs(a - b) <= max(absolute, relative * abs(b))


def _around_difference(actual: str, expected: str) -> tuple[str, str]:
    """Both texts without most of what they share at either end."""
    head = _shared(actual, expected)
    tail = _shared(actual[head:][::-1], expected[head:][::-1])
    start, drop = (shared - _CONTEXT if shared > 2 * _CONTEXT else 0 for shared in (head, tail))
    before, after = "…" if start else "", "…" if drop else ""
    return before + actual[start : len(actual) - drop] + after, before + expected[start : len(expected) - drop] + after


def _shared(a: str, b: str) -> int:
    """The length of the start that two texts share."""
    return bisect_left(range(1, min(len(a), len(b)) + 1), True, key=lambda length: a[:length] != b[:length])
