"""Outputs that a person has judged, as they are shown to a judge."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

import msgspec

from workbench.checks.text.normal import folded
from workbench.document.case import part_value
from workbench.document.values import Json, parse_json


class Example(NamedTuple):
    parts: Mapping[str, Json]
    """The output, whatever else the judge would be given with it, and any note. All of it is fenced."""
    finding: str
    """What the person found, in our own words, such as "gets YES"."""
    key: str
    """The `content_key` of its output."""


def content_key(output: Json) -> str:
    """Equal for outputs that differ only in letter case, spacing, Unicode form or how their JSON is written."""
    if isinstance(output := part_value(output), str):
        with suppress(ValueError):
            output = parse_json(output)
    text = output if isinstance(output, str) else msgspec.json.encode(output, order="sorted").decode()
    return " ".join(folded(text).split())


def other_than(output: Json, examples: Iterable[Example]) -> tuple[Example, ...]:
    """The examples that may be shown with this output. Its own would give the answer away."""
    if not (examples := tuple(examples)):
        return ()
    key = content_key(output)
    return tuple(example for example in examples if example.key != key)
