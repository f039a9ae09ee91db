"""How a template's values behave. The rules are Nunjucks', and so JavaScript's: an empty list is true, and prints as
nothing."""

import json
import math
import operator
import re
from collections.abc import Callable
from urllib.parse import quote

from msgspec import UNSET

from workbench.document.values import Json, parse_json

MAX_TEXT = 10_000_000

_NUMBER = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*", re.ASCII)
_ORDERINGS = {"lt": operator.lt, "lteq": operator.le, "gt": operator.gt, "gteq": operator.ge}
_ESCAPES = str.maketrans({"&": "&amp;", '"': "&quot;", "'": "&#39;", "<": "&lt;", ">": "&gt;", "\\": "&#92;"})
_ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": math.fmod,
    "**": math.pow,
}


def is_absent(value: Json) -> bool:
    """Null, or UNSET, which is what an undefined name has."""
    return value is None or value is UNSET


def printed(value: Json) -> str:
    """The value as a template prints it."""
    match value:
        case str():
            return value
        case bool():
            return "true" if value else "false"
        case float() if math.isnan(value):
            return "NaN"
        case int() | float():
            return str(_plain(value))
        case list():
            return _join(value, ",")
        case dict():
            return "[object Object]"
    return ""


def is_true(value: Json) -> bool:
    """Whether a condition holds."""
    if isinstance(value, list | dict):
        return True
    return not is_absent(value) and bool(value) and printed(value) != ("NaN" if isinstance(value, float) else "")


def as_number(value: Json) -> float:
    """NaN for what spells no number."""
    if isinstance(value, int | float):
        return float(value)
    text = printed(value)
    if value is not UNSET and not text.strip():
        return 0.0
    return float(text) if _NUMBER.fullmatch(text) else math.nan


def calculate(sign: str, left: Json, right: Json) -> Json:
    """`+` joins texts, and `*` repeats nothing."""
    if sign == "+" and any(isinstance(side, str | list | dict) for side in (left, right)):
        return concatenate([left, right])
    return _plain(_ARITHMETIC[sign](as_number(left), as_number(right)))


def concatenate(values: list[Json]) -> str:
    """Here an absent value is spelled out."""
    return _join(["undefined" if value is UNSET else "null" if value is None else value for value in values], "")


def compare(sign: str, left: Json, right: Json) -> bool:
    """Beside a number, a text counts as the number that it spells. `sign` is Jinja's name for the operator."""
    if sign in ("in", "notin"):
        found = left in right if isinstance(right, list) else printed(left) in right
        return found == (sign == "in")
    if not (isinstance(left, str) and isinstance(right, str)):
        if sign in ("eq", "ne") and (is_absent(left) or is_absent(right)):
            return (is_absent(left) and is_absent(right)) == (sign == "eq")
        left, right = as_number(left), as_number(right)
    return bool((left == right) == (sign == "eq") if sign in ("eq", "ne") else _ORDERINGS[sign](left, right))


def member(holder: Json, key: Json) -> Json:
    """A field, an item or `length`. Nothing of Python's own objects can be reached."""
    if isinstance(holder, dict):
        return holder.get(printed(key), UNSET)
    if isinstance(holder, list | str):
        name = printed(key)
        if name == "length":
            return len(holder)
        if name.isdecimal() and int(name) < len(holder):
            return holder[int(name)]
    return UNSET


def _plain(number: float) -> float:
    return int(number) if isinstance(number, float) and number.is_integer() and abs(number) < 1e21 else number


def _refuse_length(length: int) -> None:
    if length > MAX_TEXT:
        raise OverflowError(f"a text would have more than {MAX_TEXT:,} characters")


def _join(items: list[Json], between: Json = "", field: str = "") -> str:
    if not isinstance(items, list):
        raise TypeError("only a list can be joined")
    texts, length, between = [], 0, printed(between)
    for item in items:
        texts.append(printed(member(item, field) if field else item))
        length += len(texts[-1]) + len(between)
        _refuse_length(length)
    return str(between.join(texts))


def _replace(value: Json, old: Json, new: Json, count: int = -1) -> str:
    text, old, new = printed(value), printed(old), printed(new)
    _refuse_length(len(text) + text.count(old) * len(new))
    return text.replace(old, new, count)


def _dump(value: Json, spaces: int = 0) -> str:
    if value is UNSET:
        return ""
    separators = (",", ": ") if spaces else (",", ":")
    return json.dumps(value, ensure_ascii=False, indent=min(spaces, 10) or None, separators=separators)


def _default(value: Json, fallback: Json = UNSET, for_false_too: bool = False) -> Json:
    missing = not is_true(value) if for_false_too else value is UNSET
    return fallback if missing else value


def _indent(value: Json, width: int = 4, first_too: bool = False) -> str:
    _refuse_length(width)
    return " " * width * bool(first_too) + _replace(value, "\n", "\n" + " " * width)


def _truncate(value: Json, length: int = 255, mid_word: bool = False, end: str = "...") -> str:
    text = printed(value)
    if len(text) <= length:
        return text
    space = -1 if mid_word else text.rfind(" ", 0, length + 1)
    return text[: length if space < 0 else space] + end


def _leading_number(value: Json, fallback: Json = UNSET) -> Json:
    found = _NUMBER.match(printed(value))
    return _plain(float(found[0])) if found else fallback


def _whole_number(value: Json, fallback: Json = UNSET) -> Json:
    number = _leading_number(value)
    return fallback if number is UNSET else int(number)


def _round(value: Json, places: int = 0) -> float:
    scale = math.pow(10, places)
    return _plain(math.floor(as_number(value) * scale + 0.5) / scale)


def _range(*bounds: int) -> list[int]:
    numbers = range(*bounds)
    if len(numbers) > 100_000:
        raise OverflowError("a range can hold 100,000 numbers")
    return list(numbers)


FILTERS: dict[str, Callable[..., Json]] = {
    "abs": lambda value: abs(as_number(value)),
    "capitalize": lambda value: printed(value).capitalize(),
    "d": _default,
    "default": _default,
    "dump": _dump,
    "e": lambda value: printed(value).translate(_ESCAPES),
    "escape": lambda value: printed(value).translate(_ESCAPES),
    "first": lambda items: member(items, 0),
    "float": _leading_number,
    "indent": _indent,
    "int": _whole_number,
    "join": _join,
    "last": lambda items: member(items, len(items) - 1),
    "length": lambda value: 0 if is_absent(value) else len(value),
    "list": lambda value: [{"key": key, "value": value[key]} for key in value] if isinstance(value, dict) else [*value],
    "load": parse_json,
    "lower": lambda value: printed(value).lower(),
    "replace": _replace,
    "reverse": lambda value: value[::-1],
    "round": _round,
    "safe": printed,
    "sort": lambda items: sorted(items, key=lambda item: item.lower() if isinstance(item, str) else item),
    "string": printed,
    "sum": sum,
    "title": lambda value: " ".join(word.capitalize() for word in printed(value).split(" ")),
    "trim": lambda value: printed(value).strip(),
    "truncate": _truncate,
    "upper": lambda value: printed(value).upper(),
    "urlencode": lambda value: quote(printed(value), safe="!*'()"),
    "wordcount": lambda value: len(re.findall(r"\w+", printed(value), re.ASCII)) or None,
}
METHODS: dict[str, Callable[..., Json]] = {
    "endsWith": str.endswith,
    "includes": lambda holder, item: compare("in", item, holder),
    "join": lambda items, between=",": _join(items, between),
    "replace": lambda text, old, new: _replace(text, old, new, 1),
    "slice": lambda value, start=0, end=None: value[start:end],
    "split": lambda text, mark: str.split(text, mark) if mark else [*text],
    "startsWith": str.startswith,
    "toLowerCase": str.lower,
    "toString": printed,
    "toUpperCase": str.upper,
    "trim": str.strip,
}
FUNCTIONS: dict[str, Callable[..., Json]] = {"range": _range}
TESTS: dict[str, Callable[..., Json]] = {
    "defined": lambda value: value is not UNSET,
    "divisibleby": lambda value, by: as_number(value) % as_number(by) == 0,
    "even": lambda value: as_number(value) % 2 == 0,
    "falsy": lambda value: not is_true(value),
    "iterable": lambda value: isinstance(value, list | str),
    "mapping": lambda value: isinstance(value, dict),
    "none": lambda value: value is None,
    "null": lambda value: value is None,
    "number": lambda value: type(value) in (int, float),
    "odd": lambda value: as_number(value) % 2 == 1,
    "string": lambda value: isinstance(value, str),
    "truthy": is_true,
    "undefined": lambda value: value is UNSET,
}
