"""CSV and TSV, with any usual separator."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from workbench.cases import table
from workbench.cases.source import MAX_LINE, Source, line_end
from workbench.cases.table import Header, Row
from workbench.document.errors import FileError
from workbench.document.fields import Fields
from workbench.document.matching import match_items
from workbench.document.model import Record
from workbench.document.values import Json

_SEPARATORS = ",;\t|"


class _Dialect(NamedTuple):
    separator: str
    padded: bool = False
    """A space follows each separator."""


class _Spelled(NamedTuple):
    cells: list[str]
    above: str
    """The blank rows above it."""
    text: str


def read(source: Source, fields: Fields) -> Iterator[tuple[int, Json]]:
    dialect, header = _survey(source, fields)
    if header:
        yield from table.records(source.path, header, _rows(source, source.read_lines(), dialect, header.line))


def separator(source: Source, fields: Fields) -> str:
    """What parts the file's cells."""
    return _survey(source, fields)[0].separator


def render(source: Source, records: Sequence[Record], fields: Fields) -> bytes:
    """Title rows, the separator, the encoding and the text of each unchanged row stay."""
    dialect, header = _survey(source, fields)
    lines = list(source.read_lines())
    names = table.column_names(source.path, header) if header else []
    kept = table.kept_names(names, records, fields)
    added, rows = table.grid(kept, records, fields)
    top, newline, rest = "", "\r\n", ""
    old: list[_Spelled] = []
    if header:
        top, old, rest = _spelled(source, lines, dialect, header)
        newline = line_end(top.splitlines(keepends=True)[-1])
        if kept != names:
            written = dict(zip(names, header.cells, strict=True))
            titles = "".join(lines[: header.line - 1])
            top = titles + _line([written.get(name, name) for name in kept], dialect) + newline
    if added:
        gap = dialect.separator + " " * dialect.padded
        top = (top.rstrip("\r\n") + gap if header else "") + _line(added, dialect) + newline
    sources, parts = match_items([row.cells for row in old], rows), [top]
    for at, cells in enumerate(rows):
        before = old[sources[at]] if at in sources else _Spelled([], "", "")
        parts.append(before.above + (before.text if before.cells == cells else _line(cells, dialect) + newline))
    parts += [rest] * bool(rest)
    parts[:-1] = (part if part.endswith(("\n", "\r")) else part + newline for part in parts[:-1])
    # A new file gets the mark by which Excel knows UTF-8.
    return source.encode_pieces(parts) if lines else "".join(parts).encode("utf-8-sig")


def _spelled(source: Source, lines: list[str], dialect: _Dialect, header: Header) -> tuple[str, list[_Spelled], str]:
    """The text down to the end of the header, each row's, and what follows the last."""
    rows = list(_rows(source, lines, dialect, header.line))
    ends = [line - 1 for line, _ in rows[1:]] + [len(lines)]
    spelled, blanks = [], ""
    for (line, cells), end in zip(rows[1:], ends[1:], strict=True):
        text = "".join(lines[line - 1 : end])
        if table.is_blank(cells):
            blanks += text
        else:
            spelled.append(_Spelled(cells + [""] * (len(header.cells) - len(cells)), blanks, text))
            blanks = ""
    return "".join(lines[: ends[0]]), spelled, blanks


def _line(cells: list[str], dialect: _Dialect) -> str:
    text = io.StringIO()
    quoted = dialect.padded and any(cell.startswith(" ") for cell in cells)
    csv.writer(text, delimiter=dialect.separator, quoting=csv.QUOTE_ALL if quoted else csv.QUOTE_MINIMAL).writerow(
        cells
    )
    return text.getvalue().removesuffix("\r\n")


def _survey(source: Source, fields: Fields) -> tuple[_Dialect, Header | None]:
    """The separator is the one under which the header makes the most sense."""
    top = list(islice(source.read_lines(), table.TOP_ROWS))
    usual = "\t" if source.path.suffix.lower() in (".tsv", ".tab") else ","
    found = []
    for mark in dict.fromkeys(usual + _SEPARATORS):
        if header := table.find_header(_loose_rows(top, mark), fields):
            found.append((mark, header))
    if not found:
        if not all(line.isspace() or not line.strip(_SEPARATORS + "\r\n") for line in source.read_lines()):
            raise FileError(source.path, f"The header must be in the first {table.TOP_ROWS} lines.")
        return _Dialect(usual), None
    separator, header = max(found, key=lambda pair: _sense(top, *pair))
    line = top[header.line - 1].rstrip()
    return _Dialect(separator, 0 < line.count(f"{separator} ") == line.rstrip(separator).count(separator)), header


def _sense(top: list[str], separator: str, header: Header) -> tuple[int, float, int]:
    """With no known name to go by, the share of rows that fit counts.

    A decimal comma splits the rows but not their header, and a wrong separator makes many rows of a cell's lines.
    """
    if header.known:
        return header.known, -header.line, header.filled
    rows = [(line, cells) for line, cells in _loose_rows(top, separator) if not table.is_blank(cells)]
    fitting = sum(line >= header.line and len(cells) == len(header.cells) for line, cells in rows)
    return 0, fitting / len(rows) if header.filled > 1 else 0, header.filled


def _loose_rows(lines: list[str], separator: str) -> Iterator[Row]:
    reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True), 1
    with suppress(csv.Error):
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1


def _rows(source: Source, lines: Iterable[str], dialect: _Dialect, first: int) -> Iterator[Row]:
    """From line `first` on."""
    csv.field_size_limit(MAX_LINE)
    rest, line = islice(lines, first - 1, None), first
    reader = csv.reader(rest, delimiter=dialect.separator, skipinitialspace=dialect.padded, strict=True)
    try:
        for cells in reader:
            yield line, cells
            line = first + reader.line_num
    except csv.Error as error:
        cause = 'A cell that opens with a quote must close with one, and a quote inside it is written twice ("").'
        if "field limit" in str(error):
            cause = f"A cell can hold {MAX_LINE:,} characters. {cause}"
        raise FileError(source.path, cause, line) from None
