"""Narratives from a file, each with its data."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from workbench.cases.jsonl import parse_strictly
from workbench.cases.source import MAX_BYTES, Source
from workbench.checks.narrative.data import Data, fields_of, read_data
from workbench.document.errors import FileError, WorkbenchError
from workbench.document.values import Json, as_list, brief


class NarrativeInput(NamedTuple):
    id: Json
    place: str
    """Such as "Line 3"."""
    text: str = ""
    data: Data = Data()
    error: str = ""


def read_inputs(path: Path, table: Data | None = None, encoding: str | None = None) -> Iterator[NarrativeInput]:
    """One object, a list of them, or one a line. A faulty one has an `error`, and the rest are still read."""
    source = Source(path, encoding=encoding)
    top = [line.strip() for line in islice((line for line in source.read_lines() if not line.isspace()), 3)]
    if not top:
        raise FileError(path, "The file holds no narrative.")
    if top[0] == "{" or top[0].startswith("[") or not any(line[0] + line[-1] == "{}" for line in top):
        yield from _document(source, source.read_text(MAX_BYTES), table)
        return
    for number, line in enumerate(source.read_lines(), 1):
        if line.isspace():
            continue
        try:
            yield _input(parse_strictly(line), number, f"Line {number}", table)
        except ValueError as error:
            yield NarrativeInput(number, f"Line {number}", error=f"This is not one whole JSON object: {_cause(error)}.")


def _document(source: Source, text: str, table: Data | None) -> list[NarrativeInput]:
    try:
        value = parse_strictly(text)
    except ValueError as error:
        raise FileError(source.path, f"This is neither JSON nor JSON Lines: {_cause(error)}.") from None
    if value == []:
        raise FileError(source.path, "The file holds no narrative.")
    items = as_list(value)
    return [_input(item, number, f"Object {number}", table) for number, item in enumerate(items, 1)]


def _cause(error: ValueError) -> str:
    return str(error).removeprefix("JSON is malformed: ").partition(" at line 1 ")[0]


def _input(value: Json, number: int, place: str, table: Data | None) -> NarrativeInput:
    name: Json = number
    try:
        given = fields_of(value, "An input")
        name, text = given.get("id", number), given.get("narrative")
        if not isinstance(text, str):
            raise WorkbenchError(
                f'"narrative" must be a text, not {brief(text)}.' if text else 'There is no "narrative".'
            )
        return NarrativeInput(name, place, text, read_data(value, table))
    except WorkbenchError as error:
        return NarrativeInput(name, place, error=str(error))
