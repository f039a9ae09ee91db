"""JSON values: their kinds, and how they are spelled as text."""

import math
import re
from collections.abc import Callable, Iterator
from typing import Any, Literal, TypeAlias

import msgspec

Json: TypeAlias = Any
Kind: TypeAlias = Literal["any", "string", "number", "boolean", "object", "list"]

MAX_NESTING = 100

_KINDS: dict[type, Kind] = {
    str: "string",
    int: "number",
    float: "number",
    bool: "boolean",
    dict: "object",
    list: "list",
}
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_TRUTH = {"true": True, "yes": True, "false": False, "no": False}
_LONGEST_NUMBER = 1000
_encode = msgspec.json.Encoder().encode

KIND_PHRASES: dict[Kind, str] = {
    "any": "any value",
    "string": "text",
    "number": "a number",
    "boolean": "a Boolean",
    "object": "an object",
    "list": "a list",
}


def kind_of(value: Json) -> Kind:
    """Null has no kind of its own, so only a port that takes anything takes it."""
    return _KINDS.get(type(value), "any")


def to_json(value: Json, indent: int = 0) -> str:
    data = _encode(value)
    return (data if type(value) is str else msgspec.json.format(data, indent=indent)).decode()


def to_text(value: Json, indent: int = 0) -> str:
    """Text as it is, anything else as JSON."""
    return value if isinstance(value, str) else to_json(value, indent)


def spelled_number(text: str) -> int | float | None:
    """The number that the whole text spells as JSON would. `007` and `12 monkeys` spell none."""
    match = _NUMBER.fullmatch(text) if len(text) <= _LONGEST_NUMBER else None
    if match is None:
        return None
    if not match[1] and not match[2]:
        return int(text)
    number = float(text)
    return number if math.isfinite(number) else None


def as_share(value: Json) -> float | None:
    """A share above 0 and at most 1, written as `0.8` or `80%`. Anything else is none."""
    if isinstance(value, str) and value.endswith("%"):
        percent = spelled_number(value[:-1].strip())
        value = round(percent / 100, 12) if percent is not None and 0 < percent <= 100 else None
    return value if type(value) in (int, float) and 0 < value <= 1 else None


def spelled_truth(text: str) -> bool | None:
    """What `true`, `yes`, `false` or `no` says, trimmed and in any letter case."""
    return _TRUTH.get(text.strip().lower())


def brief(value: Json, limit: int = 80) -> str:
    """A value as JSON for a message. An ellipsis shows where it was shortened."""
    text = _encode(value[: limit + 1]).decode() if isinstance(value, str) else to_json(value)
    return text if len(text) <= limit else text[: limit - 1] + "…"


def describe(value: Json) -> str:
    return "null" if value is None else f"{KIND_PHRASES[kind_of(value)]}, {brief(value, 60)}"


def as_list(value: Json) -> list[Json]:
    """One item may be written without its list."""
    return value if isinstance(value, list) else [value]


def same(a: Json, b: Json) -> bool:
    """Equal as JSON. Python's `==` would also call `true` and `1` equal."""
    if a is b:
        return True
    if isinstance(a, dict):
        return isinstance(b, dict) and a.keys() == b.keys() and all(same(item, b[key]) for key, item in a.items())
    if isinstance(a, list | tuple):
        return isinstance(b, list | tuple) and len(a) == len(b) and all(map(same, a, b))
    return isinstance(a, bool) == isinstance(b, bool) and bool(a == b)


def too_deep(value: Json) -> bool:
    level = [value]
    for _ in range(MAX_NESTING + 1):
        level = [item for item in level if isinstance(item, dict | list)]
        if not level:
            return False
        level = [child for item in level for child in (item.values() if isinstance(item, dict) else item)]
    return True


def parse_json(text: str | bytes) -> Json:
    """Strict JSON within the nesting limit. Raises ValueError with the cause."""
    try:
        value = msgspec.json.decode(text)
        # Counting brackets is far cheaper than the walk.
        opened = text.count("{") + text.count("[") if isinstance(text, str) else text.count(b"{") + text.count(b"[")
        deep = opened > MAX_NESTING and too_deep(value)
    except RecursionError:
        deep = True
    except msgspec.DecodeError as error:
        raise ValueError(str(error).removeprefix("JSON is malformed: ")) from None
    if deep:
        raise ValueError(f"nested more than {MAX_NESTING} levels deep")
    return value


def texts_in(value: Json) -> Iterator[str]:
    """Each text in a value, at any depth. Keys are not among them."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts_in(item)


def map_texts(value: Json, change: Callable[[str], Json]) -> Json:
    """The value with each of `texts_in` changed."""
    if isinstance(value, dict):
        return {key: map_texts(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [map_texts(item, change) for item in value]
    return change(value) if isinstance(value, str) else value
