"""Names in capitals, such as ALIVE. Data lists no members of an enum, so a slip has to be told by its look."""

import re
from collections.abc import Callable, Collection
from functools import lru_cache
from typing import Any

from workbench.checks.expressions import members
from workbench.checks.expressions.errors import Fault
from workbench.checks.expressions.values import Constant, meant
from workbench.checks.text.normal import folded
from workbench.document.errors import nearest

_SHORTEST_SLIP = 4


def refuse_mistyped_field(name: str, state: Any, opposed: Collection[str], other_side: Callable[[Any], Any]) -> None:
    """Raises where the name may be meant for a field, as in `STAUS != previous`.

    `opposed` names what the other side reads. `status == PAID` stands beside a field `paid` that is a Boolean or a
    date, since the two would never be compared.
    """
    for field in _fields_like(name, tuple(members.names(state))):
        if field.isupper():
            members.field(state, name)
        elif field not in opposed and _could_be_compared(name, members.find(state, field), other_side(state)):
            raise Fault(f'There is no "{name}" in the state. Write {field} for that field, or "{name}" for a text.')


def refuse_mistyped_value(a: Any, b: Any) -> None:
    """Raises where two that differ do so by a slip of the hand, as DAED and DEAD do."""
    name, value = (a, b) if type(a) is Constant else (b, a)
    if type(name) is Constant and isinstance(value, str) and is_slip(folded(name), folded(value)):
        raise Fault(f'{name} looks like a slip for "{value}". If they do differ, put "{name}" in quotes.')


def has_field(holder: Any, key: Any) -> bool:
    """For `has`. Raises where a field has nearly that name, since a slip would switch off what it guards."""
    if members.has(holder, key):
        return True
    is_name = isinstance(holder, dict) and isinstance(key, str)
    field = _misspelled(key, tuple(members.names(holder))) if is_name else ""
    if field and members.find(holder, key) is members.MISSING:
        raise Fault(f'There is no "{key}", but there is "{field}". If they do differ, write containsKey("{key}").')
    return False


@lru_cache(maxsize=1024)
def _misspelled(name: str, fields: tuple[str, ...]) -> str:
    """The field whose name differs only in case, in `_`, or by one slip between its first and last letters."""
    wanted = folded(name).replace("_", "")
    for field in fields:
        short, long = sorted((wanted, folded(field).replace("_", "")), key=len)
        if short == long:
            return field
        if len(short) > _SHORTEST_SLIP and (short[0], short[-1]) == (long[0], long[-1]) and (short + long).isalpha():
            lacks_letter = any(long[:at] + long[at + 1 :] == short for at in range(len(long)))
            if lacks_letter or is_slip(short, long):
                return field
    return ""


@lru_cache(maxsize=1024)
def _fields_like(name: str, fields: tuple[str, ...]) -> list[str]:
    """`shipped_by` is another word than SHIPPED, so a field that is not in capitals must be about as long."""
    candidates = [field for field in fields if field.isupper() or abs(len(field) - len(name)) <= 1]
    return [field for field in candidates if nearest(name, [field], 0.8) or is_slip(folded(name), folded(field))]


def _could_be_compared(name: str, field_value: Any, other_value: Any) -> bool:
    field_value, other_value = meant(field_value), meant(other_value)
    if other_value is None:
        return field_value is None or isinstance(field_value, str)
    if not (isinstance(field_value, str) and isinstance(other_value, str)) or folded(other_value) == folded(name):
        return False
    return _look(field_value) == _look(other_value)


def _look(text: str) -> tuple[bool, bool]:
    return text.isupper(), any(map(str.isdigit, text))


def is_slip(a: str, b: str) -> bool:
    """Two neighbouring letters are swapped, or a letter is doubled in only one of them."""
    if a == b or min(len(a), len(b)) < _SHORTEST_SLIP or abs(len(a) - len(b)) > 1:
        return False
    if len(a) != len(b):
        return _undoubled(a) == _undoubled(b)
    at = next(at for at in range(len(a)) if a[at] != b[at])
    pair = a[at : at + 2]
    return pair.isalpha() and a[:at] + pair[::-1] + a[at + 2 :] == b


def _undoubled(word: str) -> str:
    return re.sub(r"([^\W\d])\1", r"\1", word)
