"""What the operators do with values. Unlike kinds are a fault, so that nothing holds by accident."""

import math
import re
import reprlib
from collections.abc import Callable, Collection, Mapping, Set
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from numbers import Integral, Real
from typing import Any, TypeAlias

from workbench.checks.expressions.errors import Fault
from workbench.document.errors import did_you_mean
from workbench.document.fields import folded
from workbench.document.values import KIND_PHRASES, brief, kind_of, spelled_number

Number: TypeAlias = int | float | Fraction

_TRUTHS = {"true": True, "false": False}
_LARGEST = 10**308
_FINEST = 10**1000
_NUMBER_LIKE = re.compile(r"\W*(?:\d|$)")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?Z?)?")


class Constant(str):
    """A bare name such as ALIVE."""


class Cell(str):
    """A table's cell, which has no way to say whether it is text."""

    @property
    def meant(self) -> Any:
        if (found := spelled_number(self)) is not None:
            return found
        return _TRUTHS.get(self.lower(), str(self)) if self else None


class Row(dict[str, Any]):
    """A table's row. People head a column `Unit Price` and mean `unit_price`."""

    def spelling(self, name: str) -> str:
        """A name in capitals is taken as it is, since `PAID` beside a column `paid` is an enum's name."""
        if name in self or name.isupper():
            return name
        alike = [key for key in self if folded(key) == folded(name)]
        return alike[0] if len(alike) == 1 else name


def meant(value: Any) -> Any:
    return value.meant if type(value) is Cell else value


def shown(value: Any) -> str:
    value = meant(value)
    if isinstance(value, Enum):
        return str(value.name)
    if type(value) is Constant:
        return str(value)
    if isinstance(value, float | Decimal | Fraction):
        return str(float(value) if isinstance(value, Fraction) and abs(value) < _LARGEST else value)
    if isinstance(value, int) and abs(value) > _LARGEST:
        return "a huge number"
    try:
        return brief(_plain(value, 4))
    except (TypeError, ValueError):
        return reprlib.repr(value)


def _plain(value: Any, levels: int) -> Any:
    """Only as much as a message can show."""
    if isinstance(value, dict):
        pairs = zip(range(40), value.items(), strict=False)
        return {key: _plain(item, levels - 1) for _, (key, item) in pairs} if levels else "…"
    if isinstance(value, list):
        return [_plain(item, levels - 1) for item in value[:40]] if levels else "…"
    if not (value is None or isinstance(value, str | int | float | Enum)):
        raise TypeError
    return meant(value)


def described(value: Any) -> str:
    value = meant(value)
    if value is None or type(value) is Constant:
        return "null" if value is None else f"the name {value}"
    kind = kind_of(value)
    return f"{KIND_PHRASES[kind] if kind != 'any' else f'a {type(value).__name__}'} ({shown(value)})"


def truth(value: Any) -> bool:
    found = meant(value)
    found = _TRUTHS.get(found) if isinstance(found, str) else found
    if type(found) is not bool:
        raise Fault(f"This must be true or false, but is {described(value)}.")
    return found


def as_number(value: Any) -> Number | None:
    if type(value) is int:
        return value
    if isinstance(value, str):
        return spelled_number(value)
    if isinstance(value, bool) or not isinstance(value, float | Real | Decimal):
        return None
    if isinstance(value, Integral | Fraction):
        return value if isinstance(value, Fraction) else int(value)
    if not (value.is_finite() if isinstance(value, Decimal) else not math.isnan(value)):
        raise Fault(f"{value} is not a number that can be compared.")
    return Fraction(value) if isinstance(value, Decimal) and abs(value.adjusted()) < 308 else float(value)


def exact(value: Any) -> int | Fraction:
    """As it is written in decimal, so that 0.1 + 0.2 is 0.3."""
    found = as_number(value)
    if found is None:
        raise Fault(f"Arithmetic needs numbers, but this is {described(value)}.")
    if not _in_range(found):
        raise Fault("This number is too large for arithmetic.")
    return Fraction(repr(found)) if isinstance(found, float) else found


def calculate(operation: Callable[[Any, Any], Any], a: Any, b: Any) -> int | Fraction:
    try:
        result: int | Fraction = operation(exact(a), exact(b))
    except ZeroDivisionError:
        raise Fault("Division by zero.") from None
    if not _in_range(result) or result.denominator > _FINEST:
        raise Fault("The result has too many digits.")
    return result


def _in_range(number: Any) -> bool:
    return bool(abs(number) <= _LARGEST)


def _numbers(a: Any, b: Any) -> tuple[Number, Number] | None:
    x, y = as_number(a), as_number(b)
    if x is None or y is None:
        return None
    if {type(x), type(y)} == {float, Fraction} and _in_range(x) and _in_range(y):
        return float(x), float(y)
    return x, y


def ordered(a: Any, b: Any) -> tuple[Any, Any]:
    """The two in a form that Python orders rightly."""
    if pair := _numbers(a, b):
        return pair
    if isinstance(a, str) and isinstance(b, str) and not (isinstance(a, Enum) or isinstance(b, Enum)):
        # As text, "9,5" would come after "10,5".
        words = not (_NUMBER_LIKE.match(a) or _NUMBER_LIKE.match(b))
        if words or (len(a) == len(b) and _ISO_DATE.fullmatch(a) and _ISO_DATE.fullmatch(b)):
            return a, b
    elif type(a) is type(b) and isinstance(a, date | time | timedelta):
        return a, b
    hint = " Write numbers like 1234.5 and dates like 2024-01-31." * any(isinstance(meant(x), str) for x in (a, b))
    raise Fault(f"Cannot order {described(a)} and {described(b)}.{hint}")


def equal(a: Any, b: Any) -> bool:
    if (found := compare(a, b)) is None:
        hint = " No field has that name." * (Constant in (type(a), type(b)))
        raise Fault(f"Cannot compare {described(a)} with {described(b)}.{hint}")
    return found


def compare(a: Any, b: Any) -> bool | None:
    """Whether they are equal, or None if they are of unlike kinds."""
    if type(a) is type(b) and type(a) in (str, int, bool):
        return bool(a == b)
    if type(a) is Cell:
        a = str(a) if type(b) is str and not isinstance(a.meant, bool) else a.meant
    if type(b) is Cell:
        return compare(b, a)
    if a is None or b is None:
        return a is b
    if isinstance(a, Enum) or isinstance(b, Enum):
        return _is_member(a, b) if isinstance(a, Enum) else _is_member(b, a)
    if type(a) is Constant or type(b) is Constant:
        name, other = (a, b) if type(a) is Constant else (b, a)
        named = isinstance(other, str) and type(other) is not Constant and spelled_number(other) is None
        return name.casefold() == other.casefold() if named else None
    if isinstance(a, str) and isinstance(b, str):
        return a == b
    if isinstance(a, bool) or isinstance(b, bool):
        a, b = (_TRUTHS.get(side) if isinstance(side, str) else side for side in (a, b))
        return a is b if type(a) is type(b) else None
    if pair := _numbers(a, b):
        return pair[0] == pair[1]
    if isinstance(a, Mapping) and isinstance(b, Mapping):
        return a.keys() == b.keys() and all(compare(item, b[key]) for key, item in a.items())
    if isinstance(a, list | tuple) and isinstance(b, list | tuple):
        return len(a) == len(b) and all(map(compare, a, b))
    alike = isinstance(a, type(b)) or isinstance(b, type(a)) or (isinstance(a, Set) and isinstance(b, Set))
    return bool(a == b) if alike else None


def _is_member(member: Enum, other: Any) -> bool | None:
    kind = type(member)
    if isinstance(other, Enum):
        return member is other if type(other) is kind else None
    if not isinstance(other, str):
        return compare(member.value, other)
    members = kind.__members__
    if other in members:
        return member is members[other]
    word = other.casefold()
    found = [item for name, item in members.items() if word in (name.casefold(), str(item.value).casefold())]
    if not found:
        raise Fault(f'{kind.__name__} has no member "{other}".{did_you_mean(other, members)}')
    return member is found[0]


def contains(holder: Any, item: Any) -> bool:
    if isinstance(holder, str):
        if type(item) not in (str, Cell):
            raise Fault(f"Only text can be in text, but this is {described(item)}.")
        return item in holder
    if not isinstance(holder, Collection):
        raise Fault(f"Nothing can be in {described(holder)}.")
    # Every item is compared, so that a mistyped member of an enum is found wherever it stands.
    found = {compare(item, each) for each in holder}
    if True not in found and None in found:
        equal(item, next(each for each in holder if compare(item, each) is None))
    return True in found
