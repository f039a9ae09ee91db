"""Candidates for data: its shape, and the ranges, allowed values and formats of its fields."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import TypeAlias

from workbench.analysis.drafting.bounds import bounds
from workbench.analysis.drafting.candidates import OUTPUT, PLAIN_FAULT, Candidate, check, named, spare
from workbench.document.model import Node
from workbench.document.values import Json

Keys: TypeAlias = tuple[str | None, ...]
"""The way to a field. None stands for every item of a list."""
_Fits: TypeAlias = Callable[[Keys, dict[str, Json]], Node]

_DEEPEST = 4
_MOST_FIELDS = 40
_MOST_ALLOWED = 12
_LONGEST_CODE = 40
_LARGEST = 1e300
_TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "number", float: "number"}
_FORMATS = {
    "is an email address": r"[^@\s]+@[^@\s]+\.\w+",
    "is a link": r"https?://\S+",
    "is a date": r"\d{4}-\d\d-\d\d",
    "is a number": r"-?\d+(\.\d+)?",
}
_SIDES = {"min": ("not too low", "at least", "minimum"), "max": ("not too high", "at most", "maximum")}
_SIZES = {"min": ("has enough items", "minItems"), "max": ("has few enough items", "maxItems")}


class Structure:
    """The outputs as data, by the place of their case."""

    def __init__(self, outputs: Mapping[int, Json], *, held_as_text: bool) -> None:
        """With `held_as_text`, some of the outputs were read from JSON text, and a schema's check must do the same."""
        self._outputs = outputs
        self._held_as_text = held_as_text
        fields: dict[Keys, dict[int, list[Json]]] = defaultdict(lambda: defaultdict(list))
        for place, output in outputs.items():
            for keys, value in _walk(output, ()):
                # Calls have checks of their own.
                if keys[:1] != ("tool_calls",):
                    fields[keys][place].append(value)
        commonest = sorted(fields, key=lambda keys: -len(fields[keys]))[:_MOST_FIELDS]
        self._fields = {keys: dict(fields[keys]) for keys in commonest}

    def texts(self) -> Iterator[tuple[str, dict[int, str]]]:
        """Each path at which most outputs have a text, with those texts."""
        for keys, values in self._fields.items():
            texts = {place: value for place, (value, *_) in values.items() if isinstance(value, str)}
            if (path := path_of(keys)) and 2 * len(texts) > len(self._outputs):
                yield path, texts

    def candidates(self, good: Sequence[int], bad: Sequence[int]) -> Iterator[Candidate]:
        """Fitted to the cases at these places alone."""
        outputs = [self._outputs[place] for place in good]
        if 2 * sum(isinstance(output, dict | list) for output in outputs) > len(outputs):
            yield Candidate("valid JSON", check("valid_json"), PLAIN_FAULT)
            yield Candidate("valid JSON", check("valid_json", allow_fence=True), PLAIN_FAULT)
            for doubted in 0, spare(len(outputs)):
                schema = _schema(outputs, doubted, 0)
                yield Candidate("right shape", self._fits((), schema), PLAIN_FAULT)
                if "properties" in schema:
                    closed = {"properties": dict.fromkeys(schema["properties"], True), "additionalProperties": False}
                    yield Candidate("no extra field", self._fits((), closed))
        for keys, values in self._fields.items():
            passing, failing = ([values[place] for place in places if place in values] for places in (good, bad))
            yield from _ranges(self._fits, keys, passing, failing)
            yield from _codes(self._fits, keys, _all_texts(passing), _all_texts(failing))

    def _fits(self, keys: Keys, rule: dict[str, Json]) -> Node:
        """A check that a field fits a schema. It serves the whole output, and fields that no path reaches."""
        for key in reversed(keys):
            rule = {"items": rule} if key is None else {"properties": {key: rule}}
        if self._held_as_text:
            return check("json_schema", json_text=True, schema=rule)
        return check("json_schema", schema=rule)


def path_of(keys: Keys) -> str:
    """As a check's `from` has it, or empty if it passes through a list or a key that is no plain name."""
    names = [key for key in keys if key and key.isidentifier()]
    return ".".join([OUTPUT, *names]) if len(names) == len(keys) else ""


def _walk(value: Json, keys: Keys) -> Iterator[tuple[Keys, Json]]:
    if not isinstance(value, dict):
        yield keys, value
    if len(keys) < _DEEPEST and isinstance(value, dict):
        for key, item in value.items():
            yield from _walk(item, (*keys, key))
    elif len(keys) < _DEEPEST and isinstance(value, list):
        for item in value:
            yield from _walk(item, (*keys, None))


def _schema(values: Sequence[Json], doubted: int, depth: int) -> dict[str, Json]:
    """What all the values have in common, but for `doubted` of them."""
    counts = Counter(_TYPES.get(type(value), "null") for value in values)
    types = sorted(name for name, count in counts.items() if count > doubted) or sorted(counts)
    schema: dict[str, Json] = {"type": types[0] if len(types) == 1 else types}
    if depth == _DEEPEST:
        return schema
    if "object" in types:
        objects = [value for value in values if isinstance(value, dict)]
        keys = dict(Counter(key for value in objects for key in value).most_common(_MOST_FIELDS))
        if required := [key for key, count in keys.items() if count >= max(len(objects) - doubted, 2)]:
            schema["required"] = required
        held = {
            key: [value[key] for value in objects if key in value] for key, count in keys.items() if count > doubted
        }
        schema["properties"] = {key: _schema(items, doubted, depth + 1) for key, items in held.items()}
    if "array" in types and (items := [item for value in values if isinstance(value, list) for item in value]):
        schema["items"] = _schema(items, doubted, depth + 1)
    return schema


def _ranges(fits: _Fits, keys: Keys, good: Sequence[list[Json]], bad: Sequence[list[Json]]) -> Iterator[Candidate]:
    path = path_of(keys)
    for side, limit, tries in bounds(list(map(_numbers, good)), list(map(_numbers, bad))):
        name, test, keyword = _SIDES[side]
        node = check("compare", path, test=test, expected=limit) if path else fits(keys, {keyword: limit})
        yield Candidate(_name(keys, name), node, tries)
    for side, limit, tries in bounds(list(map(_sizes, good)), list(map(_sizes, bad))):
        name, keyword = _SIZES[side]
        node = check("length", path, negated=False, **{side: limit}) if path else fits(keys, {keyword: limit})
        yield Candidate(_name(keys, name), node, tries)


def _codes(fits: _Fits, keys: Keys, good: Sequence[str], bad: Sequence[str]) -> Iterator[Candidate]:
    """Allowed values and formats, for texts that are codes and not prose."""
    usual = len(good) - spare(len(good))
    if usual < 2 or sum(len(text) <= 2 * _LONGEST_CODE for text in good) < usual:
        return
    counts, path = Counter(good), path_of(keys)
    if len(counts) <= min(_MOST_ALLOWED, len(good) / 2):
        trusted = [text for text, count in counts.items() if count > 1 or text not in bad]
        for allowed in sorted(counts), sorted(trusted):
            node = check("compare", path, test="one of", expected=allowed) if path else fits(keys, {"enum": allowed})
            yield Candidate(_name(keys, "is an allowed value"), node)
    patterns = {name: form for name, form in _FORMATS.items() if _matches(form, good) >= usual}
    codes = Counter(_form(text) for text in good if len(text) <= _LONGEST_CODE and any(map(str.isdigit, text)))
    if codes and max(codes.values()) >= usual:
        patterns["has the usual format"] = codes.most_common(1)[0][0]
    for name, pattern in patterns.items():
        node = check("regex", path, pattern=pattern, whole_text=True)
        node = node if path else fits(keys, {"pattern": f"^{pattern}$"})
        yield Candidate(_name(keys, name), node)


def _matches(pattern: str, texts: Sequence[str]) -> int:
    return sum(bool(re.fullmatch(pattern, text)) for text in texts)


def _form(code: str) -> str:
    """A pattern for codes like this one, such as [A-Z]{3}-\\d{5}."""
    runs = ((kind, len(list(run))) for kind, run in groupby(map(_kind, code)))
    return "".join(kind if count == 1 else f"{kind}{{{count}}}" for kind, count in runs)


def _kind(character: str) -> str:
    kinds = (kind for kind in (r"\d", "[A-Z]", "[a-z]") if re.fullmatch(kind, character))
    return next(kinds, character if character in "- " else re.escape(character))


def _name(keys: Keys, name: str) -> str:
    return named(".".join([OUTPUT, *filter(None, keys)]), name)


def _numbers(values: Sequence[Json]) -> list[float]:
    return [value for value in values if type(value) in (int, float) and abs(value) < _LARGEST]


def _sizes(values: Sequence[Json]) -> list[float]:
    return [len(value) for value in values if isinstance(value, list)]


def _all_texts(outputs: Sequence[list[Json]]) -> list[str]:
    return [value for values in outputs for value in values if isinstance(value, str)]
