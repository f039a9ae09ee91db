"""Reading and writing case files, whatever their format."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from workbench.cases import jsonl
from workbench.document.atomic import write_atomically
from workbench.document.case import Case, CaseError, read_case
from workbench.document.errors import FileError
from workbench.document.model import Record
from workbench.document.values import Json, brief


class _Format(NamedTuple):
    read: Callable[[Path], Iterator[tuple[int, Json]]]
    render: Callable[[Path, Iterable[Record]], bytes]


_FORMATS = dict.fromkeys((".jsonl", ".ndjson"), _Format(jsonl.read, jsonl.render))


def read_records(path: Path) -> Iterator[Record]:
    return (record for record, _ in _checked(path, _format(path).read(path)))


def read_cases(path: Path) -> Iterator[Case]:
    return (case for _, case in _checked(path, _format(path).read(path)))


def write_records(path: Path, records: Iterable[Record]) -> None:
    """Records that would not read back as cases are refused, and the file stays as it is."""
    rows = enumerate(map(dict, records), 1)
    write_atomically(path, _format(path).render(path, [record for record, _ in _checked(path, rows)]))


def _format(path: Path) -> _Format:
    if found := _FORMATS.get(path.suffix.lower()):
        return found
    raise FileError(path, f"A case file's name must end in {' or '.join(_FORMATS)}.")


def _checked(path: Path, rows: Iterable[tuple[int, Json]]) -> Iterator[tuple[Record, Case]]:
    lines: dict[str, int] = {}
    for number, (line, record) in enumerate(rows, 1):
        try:
            case = read_case(record, number)
        except CaseError as error:
            raise FileError(path, str(error), line) from None
        if case.id in lines:
            raise FileError(path, f"The case on line {lines[case.id]} already has the id {brief(case.id)}.", line)
        lines[case.id] = line
        yield record, case
