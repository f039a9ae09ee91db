"""States from a file, from typed text, or from one value."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import jiter

from workbench.cases import delimited, jsonl
from workbench.cases.files import SUFFIXES, is_table, read_rows
from workbench.cases.source import Source
from workbench.checks.expressions.spelled import CellText, decimal_marks, has_two_readings, settle_days
from workbench.checks.expressions.values import StateRow
from workbench.document import yaml_reader
from workbench.document.case import as_part, part_value
from workbench.document.errors import FileError, WorkbenchError
from workbench.document.fields import Fields, Place
from workbench.document.values import MAX_NESTING, Json, as_list, parse_json, to_json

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
    return [as_part(item) for item in as_list(value)]


def read_states(path: Path | str, encoding: str | None = None) -> list[State]:
    """The states in a file, which is UTF-8 unless it has a byte order mark or `encoding` names another."""
    path = Path(path)
    source = Source(path, encoding=encoding)
    kind = SUFFIXES.get(path.suffix.lower())
    if kind is None:
        raise FileError(path, f"A state file's name must end in one of {', '.join(SUFFIXES)}.")
    if is_table(path):
        states = _table(source, kind)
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
        return yaml_reader.read_uncut(text).value
    except yaml_reader.YamlError as error:
        line = first_line + yaml_reader.place(text, error.index)[0] - 1
        raise WorkbenchError(f"Line {line}: {error.cause}") from None


def _json(source: Source) -> Json:
    text = source.read_text().rstrip() or "null"
    try:
        # Only jiter notices a repeated key, and names the line of a fault.
        jiter.from_json(text.encode(), allow_inf_nan=False, catch_duplicate_keys=True)
        return parse_json(text)
    except ValueError as error:
        several = str(error).startswith("trailing characters")
        hint = " A file with one state a line should end in .jsonl." if several else ""
        raise FileError(source.path, f"This is not valid JSON: {error}.{hint}") from None


def _yaml(source: Source) -> Json:
    text = source.read_text(yaml_reader.MAX_BYTES)
    try:
        return yaml_reader.read_uncut(text).value
    except yaml_reader.YamlError as error:
        raise FileError(source.path, error.cause, *yaml_reader.place(text, error.index)) from None


def _table(source: Source, kind: str) -> list[State]:
    fields = _AnyColumns(table=True)
    rows = [
        (line, {name: _cell(text.strip()) for name, text in row.items()}) for line, row in read_rows(source, fields)
    ]
    columns: dict[str, list[CellText]] = defaultdict(list)
    for _, row in rows:
        for name, cell in row.items():
            if isinstance(cell, CellText):
                columns[name].append(cell)
    # Where commas are decimal marks, spreadsheets part cells with something else. One column shows no separator.
    may_use_commas = kind == "delimited" and (len(columns) < 2 or delimited.separator(source, fields) != ",")
    _settle_decimal_marks(columns, set() if may_use_commas else {"."})
    for cells in columns.values():
        settle_days(cells)
    return list(_nested(source.path, rows))


def _settle_decimal_marks(columns: Mapping[str, list[CellText]], usual_marks: set[str]) -> None:
    """`1.200` is read as the other numbers of its column are written, or else as those of the table."""
    marks = {name: decimal_marks(cells) for name, cells in columns.items()}
    table_marks = usual_marks.union(*marks.values())
    for name, cells in columns.items():
        found = marks[name] or table_marks
        mark = next(iter(found)) if len(found) == 1 else ""
        if mark != CellText.decimal_mark:
            for cell in filter(has_two_readings, cells):
                cell.decimal_mark = mark


def _nested(path: Path, rows: Iterable[tuple[int, State]]) -> Iterator[State]:
    """The column `order.total` is a field of `order`."""
    for line, record in rows:
        state = StateRow()
        for column, cell in record.items():
            *parents, name = column.split(".", MAX_NESTING)
            holder: Json = state
            for parent in parents:
                holder = holder.setdefault(parent, StateRow()) if isinstance(holder, dict) else None
            if not isinstance(holder, dict) or name in holder:
                raise FileError(path, f'The column "{column}" overlaps another. Keep one.', line)
            holder[name] = cell
        yield state


def _cell(text: str) -> Json:
    if text.startswith(("[", "{")):
        with suppress(ValueError):
            return jsonl.parse_strictly(text)
    return CellText(text)
