"""Cases written to a new file for other programs, under the usual names."""

import csv
import io
from collections.abc import Iterable, Iterator
from pathlib import Path

from workbench.cases import table
from workbench.cases.files import (
    first_records,
    is_recording,
    is_table,
    is_workbook,
    new_content,
    read_records,
    recorded_cases,
)
from workbench.cases.spreadsheet import inert
from workbench.document.atomic import write_atomically
from workbench.document.errors import FileError
from workbench.document.fields import LABEL_FIELDS, PARTS, PLAIN, Fields, cell_text, place_named, short_name
from workbench.document.labels import check_cells
from workbench.document.model import Record


def export(path: Path, records: Iterable[Record], fields: Fields) -> None:
    """Replaces the file. In a table, no cell runs as a formula."""
    plain = [_plain(record, fields) for record in records]
    if not is_table(path):
        write_atomically(path, new_content(path, plain))
        return
    names, rows = table.grid([], [dict(_cells(record)) for record in plain], PLAIN)
    write_atomically(path, (_workbook if is_workbook(path) else _delimited)(path, [names, *rows]))


def imported_cases(path: Path, encoding: str = "") -> Iterator[Record]:
    """The cases of another tool's data set, or of transcripts or traces, under the usual names."""
    fields = Fields(table=is_table(path))
    if not is_recording(path, encoding=encoding) and any(map(fields.implied, first_records(path, None, 1, encoding))):
        return (_plain(record, fields) for record in read_records(path, encoding=encoding))
    return recorded_cases(path, encoding)


def _plain(record: Record, fields: Fields) -> Record:
    """A column that is metadata for want of another meaning keeps its name, as does one that is unused."""
    fields, record = fields.view(record)
    values = {short_name(field): value for field, value in fields.values(record).items()}
    values = {name: value for name, value in values.items() if not (name in LABEL_FIELDS and isinstance(value, dict))}
    of_checks = check_cells(record, fields.layout(tuple(record)).labels)
    values |= {f"{field}.{check}": value for field, check, value in of_checks if value not in (None, "")}
    extras = fields.extras({key: value for key, value in record.items() if fields.named(key)})
    others = {key: value for key, value in record.items() if not fields.named(key)}
    return values | extras | {f"{key} (unused)" if place_named(key) else key: value for key, value in others.items()}


def _cells(record: Record, prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in record.items():
        place = place_named(prefix + key)
        if isinstance(value, dict) and value and place and place[0] in PARTS:
            yield from _cells(value, f"{prefix}{key}.")
        else:
            yield prefix + key, cell_text(prefix or key, value)


def _delimited(path: Path, rows: list[list[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, "excel" if path.suffix.lower() == ".csv" else "excel-tab").writerows(
        map(inert, row) for row in rows
    )
    return text.getvalue().encode("utf-8-sig")


def _workbook(path: Path, rows: list[list[str]]) -> bytes:
    from xlsxwriter import Workbook

    data = io.BytesIO()
    with Workbook(data, {"in_memory": True}) as book:
        sheet, as_text = book.add_worksheet("Cases"), book.add_format({"num_format": "@"})
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, len(rows[0]), 30, as_text)
        for number, cells in enumerate(rows):
            for column, cell in enumerate(cells):
                if cell and sheet.write_string(number, column, cell):
                    raise FileError(path, f"Case {number} is too long for Excel, or past its last row. Use CSV.")
    return data.getvalue()
