"""Rows of text cells as records: finding the header, and naming the columns."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TypeAlias

from workbench.document.errors import FileError
from workbench.document.fields import LABEL_FIELDS, PARTS, Fields, Place
from workbench.document.model import Record
from workbench.document.values import brief

Row: TypeAlias = tuple[int, list[str]]
"""Its first line, and its cells."""

TOP_ROWS = 50
MAX_COLUMNS = 16_384


class Header(NamedTuple):
    known: int
    """How many of its cells name a field. 0 if none names the input, output or expected."""
    filled: int
    line: int
    cells: list[str]


def is_blank(cells: Iterable[str]) -> bool:
    return not "".join(cells).strip()


def find_header(top: Iterable[Row], fields: Fields) -> Header | None:
    """The row that names the most fields. Failing that, the first that is as wide as the table."""
    rows: list[Header] = []
    widest = 0
    for line, cells in top:
        if is_blank(cells):
            widest = 0
            continue
        places = [place for cell in cells[:MAX_COLUMNS] if (place := fields.place(cell))]
        filled = sum(bool(cell.strip()) for cell in cells)
        # One cell that happens to say "output", right below rows as wide as its own, is data.
        names = any(place[0] in PARTS for place in places) and (len(set(places)) > 1 or filled > widest)
        rows.append(Header(len(set(places)) * names, filled, line, cells))
        if not cells[0].startswith("#") or len(cells) > 1:
            widest = max(widest, filled)
    if not rows:
        return None
    usual = Counter(row.filled for row in reversed(rows)).most_common(1)[0][0]
    return max(rows, key=lambda row: (row.known, row.filled >= usual))


def column_names(path: Path, header: Header) -> list[str]:
    """A column with no name goes by its number."""
    if len(header.cells) > MAX_COLUMNS:
        raise FileError(path, f"A table can have {MAX_COLUMNS:,} columns.", header.line)
    names = [cell.strip() or f"(column {number})" for number, cell in enumerate(header.cells, 1)]
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise FileError(path, f"{count} columns are named {brief(name)}. Rename or remove one.", header.line)
    return names


def records(path: Path, header: Header, rows: Iterable[Row]) -> Iterator[tuple[int, Record]]:
    names = column_names(path, header)
    width, named = len(names), max(number for number, cell in enumerate(header.cells, 1) if cell.strip())
    last: Row | None = None
    for line, cells in rows:
        if line <= header.line or not cells or (not cells[0].strip() and is_blank(cells)):
            continue
        if len(cells) != width:
            if not named <= len(cells) < width:
                cause = f"This row has {len(cells)} cell{'s' * (len(cells) > 1)}, and the header has {width}."
                raise FileError(path, f"{cause} Put quotes around text that holds a separator or a line break.", line)
            cells += [""] * (width - len(cells))
        last = line, cells
        yield line, dict(zip(names, cells, strict=True))
    if last and _is_totals(last[1]):
        raise FileError(path, "This last row holds totals, and would be judged as a case. Remove it.", last[0])


def _is_totals(cells: list[str]) -> bool:
    """Whether the row has the word that a spreadsheet puts before its sums, and after it only figures."""
    label, *others = (cell for cell in cells if cell.strip())
    figures = "".join(others)
    is_figures = any(map(str.isdigit, figures)) and not any(map(str.isalpha, figures))
    return is_figures and label.strip().rstrip(":").lower() in ("total", "totals", "grand total")


def kept_names(names: Sequence[str], held: Sequence[Record], fields: Fields) -> list[str]:
    """A file's columns, less those for a check's labels that no record has any more, as after it was renamed.

    A new column for the same field takes the place of such a one, so that the rows can stay as they are.
    """
    columns = {fields.place(key) or key: key for key in dict.fromkeys(key for record in held for key in record)}
    had = set(map(fields.place, names))
    new = {place: key for place, key in columns.items() if _is_check_label(place) and place not in had}
    kept = []
    for name in names:
        place = fields.place(name)
        if not held or not _is_check_label(place) or place in columns:
            kept.append(name)
        elif heir := next((other for other in new if other[0] == place[0]), None):
            kept.append(new.pop(heir))
    return kept


def _is_check_label(column: Place | str) -> bool:
    return isinstance(column, tuple) and len(column) == 2 and column[0] in LABEL_FIELDS


def grid(names: Sequence[str], held: Sequence[Record], fields: Fields) -> tuple[list[str], list[list[str]]]:
    """The columns that the records add to these, and each record's cells. `Output` and `output` are one column."""
    columns = {fields.place(name) or name: index for index, name in enumerate(names)}
    added, indexes = [], {}
    for key in dict.fromkeys(key for record in held for key in record):
        if (column := fields.place(key) or key) not in columns:
            columns[column] = len(columns)
            added.append(key)
        indexes[key] = columns[column]
    rows = [[""] * len(columns) for _ in held]
    for row, record in zip(rows, held, strict=True):
        for key, cell in record.items():
            row[indexes[key]] = cell
    return added, rows
