"""Reading and writing case files, whatever their format."""

from array import array
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from importlib import import_module
from itertools import islice, starmap, zip_longest
from operator import eq, itemgetter
from pathlib import Path
from typing import Any

from workbench.cases.columns import assertions_fault, columns_fault
from workbench.cases.source import Source
from workbench.cases.traces.recordings import case_rows
from workbench.document.case import Case, read_case
from workbench.document.errors import FileError, WorkbenchError
from workbench.document.fields import FIELDS, CaseError, Fields, how_to_map, listed, short_name
from workbench.document.guessing import guess_columns
from workbench.document.model import Record
from workbench.document.packed import PackedContent, PackedRecord
from workbench.document.values import Json, brief, same

Columns = Mapping[str, str] | None
_Rows = Callable[[], Iterable[tuple[int, Json]]]
_Fault = Callable[[str, int], WorkbenchError]

# Each module has `read`, and `render` if its files can be written back. `lines_for` renders a piece at a time.
_MODULES = {
    "delimited": (".csv", ".tsv", ".tab", ".txt"),
    "workbook": (".xlsx", ".xlsm"),
    "jsonl": (".jsonl", ".ndjson"),
    "json_list": (".json",),
    "yaml_list": (".yaml", ".yml"),
}
SUFFIXES = {suffix: module for module, suffixes in _MODULES.items() for suffix in suffixes}

_BUCKETS = 256


class ColumnsError(FileError):
    """A file that another mapping of its columns may put right."""


def is_table(path: Path) -> bool:
    return SUFFIXES.get(path.suffix.lower()) in ("delimited", "workbook")


def is_workbook(path: Path) -> bool:
    return SUFFIXES.get(path.suffix.lower()) == "workbook"


def is_recording(path: Path, columns: Columns = None, encoding: str = "") -> bool:
    """Whether the file holds transcripts or traces. Its cases are made from those, and cannot be written back."""
    if is_table(path):
        return False
    source, fields = Source(path, encoding=encoding), _fields(path, columns)
    try:
        return case_rows(source, partial(read_rows, source, fields), fields)[0]
    except FileError:
        return False


def recorded_cases(path: Path, encoding: str = "") -> Iterator[Record]:
    """The cases made from a file of transcripts or traces, even from a table of spans. Any other file is refused."""
    source, fields = Source(path, encoding=encoding), _fields(path, None)
    rows = partial(read_rows, source, fields)
    if not case_rows(source, rows, fields)[0]:
        raise FileError(
            path, "The file holds no transcripts or traces. If it holds cases, a suite can use it as it is."
        )
    return map(itemgetter(0), _read(path, lambda: case_rows(source, rows, fields)[1], Fields(), ()))


def read_records(
    path: Path, columns: Columns = None, needed: Collection[str] = (), encoding: str = ""
) -> Iterator[Record]:
    """The cases as they are written, for editing. A fault in their columns is left for the run to refuse."""
    fields = _fields(path, columns)
    rows = partial(_case_rows, Source(path, encoding=encoding), fields)
    return map(itemgetter(0), _read(path, rows, fields, needed))


def read_cases(
    path: Path, columns: Columns = None, needed: Collection[str] = (), encoding: str = "", *, own: bool = True
) -> Iterator[Case]:
    """`needed` are parts that must not be missing for want of a mapping. A repeated id is refused at the end.

    `own` says that `columns` was written for this very file.
    """
    fields = _fields(path, columns)
    rows = partial(_rows_with_sound_columns, Source(path, encoding=encoding), fields, own=own)
    return map(itemgetter(1), _read(path, rows, fields, needed))


def held_cases(records: Sequence[Record], fields: Fields) -> Iterator[Case]:
    def fault(cause: str, row: int) -> WorkbenchError:
        return CaseError(f"Row {row}: {cause}")

    return map(itemgetter(1), _checked(partial(enumerate, records, 1), fields, fault, "in row"))


def read_rows(source: Source, fields: Fields) -> Iterator[tuple[int, Json]]:
    """Each row or item of a file in any of the formats, with its line, whether or not it is a case."""
    rows: Iterator[tuple[int, Json]] = _format(source.path).read(source, fields)
    return rows


def first_records(path: Path, columns: Columns, count: int | None, encoding: str = "") -> list[Record]:
    """As they are, whether or not they are cases. With no count, all of them."""
    rows = _case_rows(Source(path, encoding=encoding), _fields(path, columns))
    return [record for _, record in islice(rows, count) if isinstance(record, dict)]


def edited_content(
    path: Path, records: Iterable[Record], columns: Columns = None, encoding: str = ""
) -> bytes | PackedContent:
    """What the file is to hold. Records that would not read back as they are, or not as cases, are refused."""
    if is_workbook(path):
        raise FileError(path, "A workbook is never overwritten. Continue in a CSV or JSON Lines copy.")
    if is_recording(path, columns, encoding):
        raise FileError(path, "A file of transcripts or traces is never overwritten. Continue in a JSON Lines copy.")
    fields = _fields(path, columns)
    # These two formats take a record at a time, so packed ones are not all unpacked at once.
    wanted = list(records if fields.table or SUFFIXES.get(path.suffix.lower()) == "jsonl" else map(dict, records))
    try:
        data = _rendered(Source(path, None if path.exists() else b"", encoding), wanted, fields)
        rows = partial(read_rows, Source(path, data, encoding), fields)
        back = (record for record, _ in _read(path, rows, fields, ()))
        if fields.table:
            is_same = all(starmap(eq, zip_longest(_filled(back, fields), _filled(wanted, fields))))
        else:
            is_same = all(starmap(same, zip_longest(back, map(dict, wanted))))
    except FileError as error:
        raise FileError(path, f"Not saved. {error.cause}", error.line) from None
    if not is_same:
        raise FileError(path, "Not saved, because it would not read back the same. Continue in a JSON Lines copy.")
    return data


def new_content(path: Path, records: Sequence[Record]) -> bytes:
    """Of a file that keeps nothing from before."""
    data: bytes = _format(path).render(Source(path, b""), records, Fields())
    return data


def _rendered(source: Source, records: Sequence[Record], fields: Fields) -> bytes | PackedContent:
    module = _format(source.path)
    if hasattr(module, "lines_for") and PackedRecord in map(type, records):
        return PackedContent(source.encoded(module.lines_for(source, records)))
    data: bytes = module.render(source, records, fields)
    return data


def _case_rows(source: Source, fields: Fields) -> Iterator[tuple[int, Json]]:
    rows = partial(read_rows, source, fields)
    yield from rows() if fields.table else case_rows(source, rows, fields)[1]


def _filled(records: Iterable[Record], fields: Fields) -> Iterator[dict[object, Json]]:
    column = cache(lambda key: fields.place(key) or key)
    rows = (record for record in records if "".join(record.values()).strip())
    return ({column(key): cell for key, cell in record.items() if cell} for record in rows)


def _format(path: Path) -> Any:
    if module := SUFFIXES.get(path.suffix.lower()):
        return import_module(f"workbench.cases.{module}")
    raise FileError(path, f"A case file's name must end in one of {', '.join(SUFFIXES)}.")


def _fields(path: Path, columns: Columns) -> Fields:
    return Fields(columns, table=is_table(path), shown_dates=True)


def _rows_with_sound_columns(source: Source, fields: Fields, *, own: bool) -> Iterator[tuple[int, Json]]:
    """A table's columns are known at its first row. In JSON and YAML, a key may first appear in the last case."""
    keys: dict[str, Json] = {}
    for line, record in _case_rows(source, fields):
        seen = fields.view(record)[1] if fields.paths and isinstance(record, dict) else record
        if isinstance(seen, dict) and not seen.keys() <= keys.keys():
            new = [key for key in seen if key not in keys]
            keys.update(dict.fromkeys(new))
            if (fields.table and not fields.paths) or fields.layout(tuple(record)).fault:
                fault = columns_fault(keys, fields, own=own)
            else:
                fault = assertions_fault(new, fields)
            if fault:
                raise ColumnsError(source.path, fault, None if fields.table else line)
        yield line, record
    if fault := columns_fault(keys, fields, own=own):
        raise ColumnsError(source.path, fault)


def _read(path: Path, rows: _Rows, fields: Fields, needed: Collection[str]) -> Iterator[tuple[Record, Case]]:
    pairs = _checked(rows, fields, partial(ColumnsError, path), "on line")
    unknown: list[str] = []
    for number, pair in enumerate(pairs):
        yield pair
        fitted, seen = fields.view(pair[0])
        keys = list(seen)
        given = {place[0] for place in map(fitted.place, keys) if place}
        if pair[1].turns:
            given.add("input")
        needed = [part for part in needed if part not in given]
        unknown = unknown if number else fitted.unknown(keys)
        if not guess_columns(unknown, needed):
            yield from pairs
            return
    if guesses := guess_columns(unknown, needed):
        missing = " or ".join(short_name(part) for part in FIELDS if short_name(part) in guesses.values())
        raise ColumnsError(
            path, f"No column is named {missing}, and {listed(unknown)} went unused. {how_to_map(guesses)}"
        )


def _checked(rows: _Rows, fields: Fields, fault: _Fault, where: str) -> Iterator[tuple[Record, Case]]:
    # Eight bytes a case, where a set of the ids would take a hundred.
    hashes = [array("q") for _ in range(_BUCKETS)]
    for number, (line, record) in enumerate(rows(), 1):
        try:
            case = read_case(record, number, fields)
        except CaseError as error:
            raise fault(str(error), line) from None
        code = hash(case.id)
        hashes[code % _BUCKETS].append(code)
        yield record, case
    repeated = (Counter(bucket) for bucket in hashes if len(set(bucket)) < len(bucket))
    suspects = {code for counts in repeated for code, count in counts.items() if count > 1}
    lines: dict[str, int] = {}
    for number, (line, record) in enumerate(rows() if suspects else (), 1):
        name = read_case(record, number, fields).id
        if name in lines:
            raise fault(f"The case {where} {lines[name]} already has the id {brief(name)}.", line)
        if hash(name) in suspects:
            lines[name] = line
