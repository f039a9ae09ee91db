"""What a case record means, however its author spelled it."""

from functools import lru_cache
from typing import Literal, TypeAlias

import msgspec

from workbench.document.errors import WorkbenchError
from workbench.document.model import Record
from workbench.document.values import Json, brief, describe, spelled_truth, to_text

Part: TypeAlias = dict[str, Json] | None

PARTS = ("input", "output", "expectedOutput")
FIELDS = ("id", *PARTS, "tags", "label")

_SPELLINGS = {name.lower(): name for name in FIELDS} | {"expected": "expectedOutput"}


class CaseError(WorkbenchError):
    """A record that is not a case. Whoever read it adds the place."""


class Case(msgspec.Struct, frozen=True, omit_defaults=True):
    """A part that the record lacks is None and not `{}`, so that two missing parts never compare equal."""

    id: str
    input: Part = None
    output: Part = None
    expected: Part = None
    tags: tuple[str, ...] = ()
    label: Literal["pass", "fail"] | None = None
    numbered: bool = False
    """Its author gave it no id, so it has its number."""


def field_named(key: str) -> str | None:
    """The field that a key stands for, whatever its letter case and word separators."""
    return _SPELLINGS.get("".join(key.lower().replace("_", " ").replace("-", " ").split()))


@lru_cache(maxsize=256)
def _keys_by_field(keys: tuple[str, ...]) -> dict[str, str]:
    found: dict[str, str] = {}
    for key in keys:
        if name := field_named(key):
            if name in found:
                raise CaseError(f'"{found[name]}" and "{key}" both give the case\'s {name}. Keep one.')
            found[name] = key
    if keys and not found:
        listed = ", ".join(f'"{key}"' for key in keys)
        raise CaseError(f"A case needs input, output or expected, but this one has only {listed}.")
    return found


def key_of(record: Record, name: str) -> str | None:
    """The key under which this record holds a field."""
    return _keys_by_field(tuple(record)).get(name)


def with_field(record: Record, name: str, value: Json) -> Record:
    """The record with a field set under the spelling it already has, or removed if the value is UNSET."""
    key = key_of(record, name) or name
    if value is msgspec.UNSET:
        return {other: item for other, item in record.items() if other != key}
    return {**record, key: value}


def read_case(record: Json, number: int) -> Case:
    if not isinstance(record, dict):
        raise CaseError(f"A case must be an object with input, output or expected, but this is {describe(record)}.")
    keys = _keys_by_field(tuple(record))
    given = _id(record[keys["id"]]) if "id" in keys else ""
    return Case(
        given or str(number),
        as_part(record[keys["input"]]) if "input" in keys else None,
        as_part(record[keys["output"]]) if "output" in keys else None,
        as_part(record[keys["expectedOutput"]]) if "expectedOutput" in keys else None,
        _tags(record[keys["tags"]]) if "tags" in keys else (),
        _label(record[keys["label"]]) if "label" in keys else None,
        not given,
    )


def as_part(value: Json) -> dict[str, Json]:
    return value if isinstance(value, dict) else {"value": value}


def part_value(part: dict[str, Json]) -> Json:
    """A part as people think of it: without the `value` wrapper that `as_part` adds."""
    return part["value"] if part.keys() == {"value"} and not isinstance(part["value"], dict) else part


def _id(value: Json) -> str:
    if isinstance(value, dict | list):
        raise CaseError(f"A case's id must be text or a number, but this is {describe(value)}.")
    return "" if value is None else to_text(value).strip()


def _tags(value: Json) -> tuple[str, ...]:
    if value is None:
        return ()
    tags = value.replace(";", ",").split(",") if isinstance(value, str) else value
    if not isinstance(tags, list) or any(isinstance(tag, dict | list) for tag in tags):
        raise CaseError(f"A case's tags must be a list of words, but this is {describe(value)}.")
    return tuple(filter(None, (to_text(tag).strip() for tag in tags)))


def _label(value: Json) -> Literal["pass", "fail"] | None:
    text = "" if value is None else to_text(value).strip().lower()
    if not text:
        return None
    if text in ("pass", "passed", "1") or spelled_truth(text):
        return "pass"
    if text in ("fail", "failed", "0") or spelled_truth(text) is False:
        return "fail"
    raise CaseError(f"A case's label must be pass or fail, but this is {brief(value)}.")
