"""States from a file, from typed text, or from one value."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import jiter

from workbench.cases import jsonl
from workbench.cases.files import SUFFIXES, is_table
from workbench.cases.json_list import MAX_BYTES
from workbench.cases.source import Source
from workbench.checks.expressions.values import Cell, Row
from workbench.document import yaml_reader
from workbench.document.case import as_part, part_value
from workbench.document.errors import FileError, WorkbenchError
from workbench.document.fields import Fields, Place
from workbench.document.values import MAX_NESTING, Json, parse_json, to_json

State = dict[str, Json]


class _AnyColumns(Fields):
    """A column named `output` means no more than another."""

    def place(self, key: str) -> Place:
        return ()


def as_states(value: Json) -> list[State]:
    """A list is a sequence of states. A state that is not an object is found under `value`."""
    inner = part_value(value) if isinstance(value, dict) else value
    if isinstance(inner, list) and inner and all(isinstance(item, dict) for item in inner):
        return inner
    return [as_part(item) for item in (value if isinstance(value, list) else [value])]


def read_states(path: Path | str) -> list[State]:
    source = Source(path := Path(path))
    kind = SUFFIXES.get(path.suffix.lower())
    if kind is None:
        raise FileError(path, f"A state file's name must end in one of {', '.join(SUFFIXES)}.")
    if is_table(path):
        rows = import_module(f"workbench.cases.{kind}").read(source, _AnyColumns(table=True))
        states = list(_nested(path, rows))
    elif kind == "jsonl":
        states = [as_part(value) for _, value in jsonl.read(source, _AnyColumns())]
    else:
        document = _json(source) if kind == "json_list" else _yaml(source)
        states = [] if document is None else as_states(document)
    if not states:
        raise FileError(path, "The file holds no state.")
    return states


def parse_states(text: str) -> list[State]:
    """One object on each line, or one JSON or YAML document."""
    lines = [(number, line.strip()) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if all(line.startswith("{") for _, line in lines):
        return [_typed(line, number) for number, line in lines]
    return as_states(_typed(text, 1))


def spell_states(states: Iterable[State]) -> str:
    return "\n".join(map(to_json, states))


def _typed(text: str, first_line: int) -> Json:
    with suppress(ValueError):
        return jsonl.parse_strictly(text)
    try:
        return yaml_reader.read_yaml(text).value
    except yaml_reader.YamlError as error:
        line = first_line + yaml_reader.place(text, error.index)[0] - 1
        raise WorkbenchError(f"Line {line}: {error.cause}") from None


def _json(source: Source) -> Json:
    text = source.text(source.unicode_encoding(), MAX_BYTES).rstrip() or "null"
    try:
        # Only jiter notices a repeated key, and names the line of a fault.
        jiter.from_json(text.encode(), allow_inf_nan=False, catch_duplicate_keys=True)
        return parse_json(text)
    except ValueError as error:
        hint = " A file with one state a line should end in .jsonl." * str(error).startswith("trailing characters")
        raise FileError(source.path, f"This is not valid JSON: {error}.{hint}") from None


def _yaml(source: Source) -> Json:
    text = source.text(source.unicode_encoding(), yaml_reader.MAX_BYTES)
    try:
        return yaml_reader.read_yaml(text).value
    except yaml_reader.YamlError as error:
        raise FileError(source.path, error.cause, *yaml_reader.place(text, error.index)) from None


def _nested(path: Path, rows: Iterable[tuple[int, dict[str, str]]]) -> Iterator[State]:
    """The column `order.total` is a field of `order`."""
    for line, record in rows:
        state = Row()
        for column, text in record.items():
            *parents, name = column.split(".", MAX_NESTING)
            holder: Json = state
            for parent in parents:
                holder = holder.setdefault(parent, Row()) if isinstance(holder, dict) else None
            if not isinstance(holder, dict) or name in holder:
                raise FileError(path, f'The column "{column}" overlaps another. Keep one.', line)
            holder[name] = _cell(text.strip())
        yield state


def _cell(text: str) -> Json:
    if text.startswith(("[", "{")):
        with suppress(ValueError):
            return jsonl.parse_strictly(text)
    return Cell(text)
