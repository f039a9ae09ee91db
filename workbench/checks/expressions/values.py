"""What the operators do with values. Unlike kinds are a fault, so that nothing holds by accident."""

import math
import re
import reprlib
from collections.abc import Callable, Collection, Mapping, Set
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from functools import lru_cache
from numbers import Integral, Real
from typing import Any, TypeAlias

from workbench.checks.expressions.errors import Fault
from workbench.checks.expressions.spelled import (
    EXACT_IN_FLOAT,
    TRUTHS,
    CellText,
    moments,
    number_in,
    same_moment,
)
from workbench.checks.text import numbers
from workbench.checks.text.normal import folded, plain
from workbench.document import fields
from workbench.document.errors import did_you_mean
from workbench.document.values import KIND_PHRASES, brief, kind_of, spelled_number

Number: TypeAlias = int | float | Fraction

_LARGEST = 10**308
_FINEST = 10**1000
_WORDS = re.compile(r"\W*[^\W\d]\D*")
_NUMBERED_NAME = re.compile(r"([^\W\d]\D*)(\d+)")


class Constant(str):
    """A bare name such as ALIVE."""


class StateRow(dict[str, Any]):
    """A table's row. People head a column `Unit Price` and mean `unit_price`."""

    def spelling(self, name: str) -> str:
        """A name in capitals is taken as it is, since `PAID` beside a column `paid` is an enum's name."""
        if name in self:
            return name
        form = plain if name.isupper() else _heading
        alike = [key for key in self if form(key) == form(name)]
        return alike[0] if len(alike) == 1 else name


@lru_cache(maxsize=1024)
def _heading(name: str) -> str:
    return fields.folded_key(plain(name))


def meant(value: Any) -> Any:
    return value.meant if type(value) is CellText else value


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
    kind = "object" if type(value) is StateRow else kind_of(value)
    return f"{KIND_PHRASES[kind] if kind != 'any' else f'a {type(value).__name__}'} ({shown(value)})"


def truth(value: Any) -> bool:
    found = meant(value)
    found = TRUTHS.get(found) if isinstance(found, str) else found
    if type(found) is not bool:
        raise Fault(f"This must be true or false, but is {described(value)}.")
    return found


def as_number(value: Any) -> Number | None:
    if type(value) is int:
        return value
    if isinstance(value, str):
        return number_in(value)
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
    return numbers.exact(found) if isinstance(found, float) else found


def calculate(operation: Callable[[Any, Any], Any], a: Any, b: Any) -> int | Fraction:
    _refuse_two_currencies(a, b)
    try:
        result: int | Fraction = operation(exact(a), exact(b))
    except ZeroDivisionError:
        raise Fault("Division by zero.") from None
    if not _in_range(result) or result.denominator > _FINEST:
        raise Fault("The result has too many digits.")
    return result


def _in_range(number: Any) -> bool:
    return bool(abs(number) <= _LARGEST)


def _number_beside(value: Any, other: Any) -> Number | None:
    """The number that a text is compared with may settle what its point means."""
    if type(value) is str and type(other) in (int, float, Fraction):
        number = spelled_number(value)
        if type(number) is float and abs(number) < 1000 and numbers.in_thousands(value, other) is None:
            return number
    return as_number(value)


def _numbers(a: Any, b: Any) -> tuple[Number, Number] | None:
    x, y = _number_beside(a, b), _number_beside(b, a)
    if x is None or y is None:
        return None
    _refuse_two_currencies(a, b)
    if type(x) is type(y) or not (_in_range(x) and _in_range(y)):
        return x, y
    if not (-EXACT_IN_FLOAT < x < EXACT_IN_FLOAT and -EXACT_IN_FLOAT < y < EXACT_IN_FLOAT):
        return exact(x), exact(y)
    # A third has no decimal form, so it is compared with a float as a float.
    return (float(x), float(y)) if float in (type(x), type(y)) else (x, y)


def _refuse_two_currencies(a: Any, b: Any) -> None:
    if numbers.differ_in_currency(a, b):
        raise Fault(f"{shown(a)} and {shown(b)} are in different currencies.")


def ordered(a: Any, b: Any) -> tuple[Any, Any]:
    """The two in a form that Python orders rightly."""
    if pair := _numbers(a, b):
        return pair
    if isinstance(a, str) and isinstance(b, str) and not (isinstance(a, Enum) or isinstance(b, Enum)):
        first, second = plain(a), plain(b)
        if days := moments(first, second):
            return days
        if _sort_as_text(first, second):
            return first, second
    elif type(a) is type(b) and isinstance(a, date | time | timedelta):
        return a, b
    has_text = isinstance(meant(a), str) or isinstance(meant(b), str)
    hint = " Write numbers like 1234.5 and dates like 2024-01-31." if has_text else ""
    raise Fault(f"Cannot order {described(a)} and {described(b)}.{hint}")


def _sort_as_text(a: str, b: str) -> bool:
    """Words do, and so do `ORD-007` and `ORD-012`. As text, `v1.9` would come after `v1.10`."""
    first, second = _NUMBERED_NAME.fullmatch(a), _NUMBERED_NAME.fullmatch(b)
    if first and second:
        return first[1] == second[1] and len(a) == len(b)
    return bool(_WORDS.fullmatch(a) and _WORDS.fullmatch(b))


def equal(a: Any, b: Any) -> bool:
    if (found := compare(a, b)) is None:
        hint = " No field has that name." if Constant in (type(a), type(b)) else ""
        raise Fault(f"Cannot compare {described(a)} with {described(b)}.{hint}")
    return found


def compare(a: Any, b: Any) -> bool | None:
    """Whether they are equal, or None if they are of unlike kinds."""
    if type(a) is type(b) and type(a) in (int, bool):
        return bool(a == b)
    if type(a) is type(b) is str:
        return _same_text(a, b)
    if type(a) is CellText or type(b) is CellText:
        return _compare_cell(a, b) if type(a) is CellText else _compare_cell(b, a)
    if a is None or b is None:
        return a is b
    if isinstance(a, Enum) or isinstance(b, Enum):
        return _is_member(a, b) if isinstance(a, Enum) else _is_member(b, a)
    if type(a) is Constant or type(b) is Constant:
        name, other = (a, b) if type(a) is Constant else (b, a)
        named = isinstance(other, str) and type(other) is not Constant and number_in(other) is None
        return folded(name) == folded(other) if named else None
    if isinstance(a, str) and isinstance(b, str):
        return _same_text(a, b)
    if isinstance(a, bool) or isinstance(b, bool):
        a, b = (TRUTHS.get(side) if isinstance(side, str) else side for side in (a, b))
        return a is b if type(a) is type(b) else None
    if _spells(a, b) or _spells(b, a):
        return True
    if pair := _numbers(a, b):
        return pair[0] == pair[1]
    if isinstance(a, Mapping) and isinstance(b, Mapping):
        if a.keys() != b.keys() and len(a) == len(b):
            a, b = _with_plain_keys(a), _with_plain_keys(b)
        return a.keys() == b.keys() and all(compare(item, b[key]) for key, item in a.items())
    if isinstance(a, list | tuple) and isinstance(b, list | tuple):
        return len(a) == len(b) and all(map(compare, a, b))
    alike = isinstance(a, type(b)) or isinstance(b, type(a)) or (isinstance(a, Set) and isinstance(b, Set))
    return bool(a == b) if alike else None


def _spells(text: Any, number: Any) -> bool:
    """Beside the number 3.142, the text `3.142` has only one meaning."""
    return type(text) is str and type(number) is float and "." in text[-4:-3] and spelled_number(text) == number


def _same_text(a: str, b: str) -> bool:
    a, b = plain(a), plain(b)
    return a == b or same_moment(a, b)


def _compare_cell(cell: CellText, other: Any) -> bool | None:
    """A cell is text beside a text, and a number beside a number."""
    if type(other) is str and not isinstance(cell.meant, bool):
        return _same_text(cell, other)
    if type(other) is CellText and _same_text(cell, other):
        return True
    if (type(other) is CellText or isinstance(other, Real | Decimal)) and (pair := _numbers(cell, other)):
        return pair[0] == pair[1]
    return compare(cell.meant, meant(other))


def _with_plain_keys(mapping: Mapping[Any, Any]) -> dict[Any, Any]:
    return {plain(key) if isinstance(key, str) else key: item for key, item in mapping.items()}


def _is_member(member: Enum, other: Any) -> bool | None:
    kind = type(member)
    if isinstance(other, Enum):
        return member is other if type(other) is kind else None
    if not isinstance(other, str):
        return compare(member.value, other)
    members = kind.__members__
    if other in members:
        return member is members[other]
    word = folded(other)
    found = [item for name, item in members.items() if word in (folded(name), folded(str(item.value)))]
    if not found:
        raise Fault(f'{kind.__name__} has no member "{other}".{did_you_mean(other, members)}')
    return member is found[0]


def contains(holder: Any, item: Any) -> bool:
    if isinstance(holder, str):
        if type(item) not in (str, CellText):
            raise Fault(f"Only text can be in text, but this is {described(item)}.")
        return plain(item) in plain(holder)
    if not isinstance(holder, Collection):
        raise Fault(f"Nothing can be in {described(holder)}.")
    # Every item is compared, so that a mistyped member of an enum is found wherever it stands.
    found = {compare(item, each) for each in holder}
    if True not in found and None in found:
        equal(item, next(each for each in holder if compare(item, each) is None))
    return True in found
