"""Excel workbooks, which are read and never written back: that would lose their formulas and formats."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from decimal import Decimal
from typing import IO

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from workbench.cases import table
from workbench.cases.source import Source
from workbench.document.errors import FileError
from workbench.document.fields import Fields, listed
from workbench.document.values import Json

MAX_UNPACKED = 500_000_000
MAX_CELLS = 20_000_000

_TOO_WIDE = f"A sheet can span {MAX_CELLS:,} cells. Clear any stray cell far from the table, or use CSV."
_FILLED_CELL = re.compile(rb'<(?:\w{1,9}:)?c [^<>]{0,80}?r="([A-Z]{1,3})([0-9]{1,9})"[^<>]{0,80}(?<!/)>')
_LONGEST_TAG = 200


def read(source: Source, fields: Fields) -> Iterator[tuple[int, Json]]:
    """The one visible sheet that has cases. A row's number stands for its line."""
    found = []
    for name, rows in _sheets(source):
        if header := table.find_header(rows[: table.TOP_ROWS], fields):
            found.append((name, header, rows))
    if len(known := [name for name, header, _ in found if header.known]) > 1:
        raise FileError(source.path, f"The sheets {listed(known)} all hold cases. Hide or remove all but one.")
    if found:
        _, header, rows = max(found, key=lambda sheet: (sheet[1].known, len(sheet[2]) * sheet[1].filled))
        yield from table.records(source.path, header, rows)


def _sheets(source: Source) -> Iterator[tuple[str, list[table.Row]]]:
    with source.open() as file:
        try:
            _check_size(source, zipfile.ZipFile(file))
            file.seek(0)
            book = CalamineWorkbook.from_filelike(file)
            for about in book.sheets_metadata:
                if about.visible == SheetVisibleEnum.Visible and about.typ == SheetTypeEnum.WorkSheet:
                    yield about.name, _rows(source, book.get_sheet_by_name(about.name, load_merged_cells=True))
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, CalamineError) as error:
            cause = f"This cannot be read as an Excel workbook: {error}. Save it again as .xlsx, with no password."
            raise FileError(source.path, cause) from None


def _check_size(source: Source, archive: zipfile.ZipFile) -> None:
    """Calamine sets memory aside for a sheet's whole span, and ends the process if there is not enough."""
    if sum(item.file_size for item in archive.infolist()) > MAX_UNPACKED:
        raise FileError(source.path, f"A workbook can hold {MAX_UNPACKED // 10**6} MB unpacked. Use CSV.")
    for item in archive.infolist():
        if "worksheets/" in item.filename.lower():
            with archive.open(item) as sheet:
                if _span(sheet) > MAX_CELLS:
                    raise FileError(source.path, _TOO_WIDE)


def _span(sheet: IO[bytes]) -> int:
    """Of the cells that hold something. The size that a sheet declares also counts those that are only formatted."""
    rows: list[int] = []
    names: set[bytes] = set()
    text = b""
    while more := sheet.read(1 << 20):
        text = text[-_LONGEST_TAG:] + more
        if found := _FILLED_CELL.findall(text):
            names.update(name for name, _ in found)
            numbers = [int(row) for _, row in found]
            rows += min(numbers), max(numbers)
    columns = [sum((letter - 64) * 26**place for place, letter in enumerate(reversed(name))) for name in names]
    return (max(rows) - min(rows) + 1) * (max(columns) - min(columns) + 1) if rows else 0


def _rows(source: Source, sheet: CalamineSheet) -> list[table.Row]:
    if sheet.height * sheet.width > MAX_CELLS:
        raise FileError(source.path, _TOO_WIDE)
    first_row, first_column = sheet.start or (0, 0)
    rows = [list(map(_text, cells)) for cells in sheet.to_python(preserve_errors=True)]
    # A cell merged down over several rows belongs to each of them.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        if top >= first_row and 0 <= (at := left - first_column) < sheet.width:
            merged = rows[top - first_row : bottom - first_row + 1]
            for cells in merged[1:]:
                if any(cells):
                    cells[at] = merged[0][at]
    return list(enumerate(rows, first_row + 1))


def _text(cell: object) -> str:
    match cell:
        case str():
            return cell
        case bool():
            return str(cell).upper()
        case float():
            # Excel shows 15 digits, so 0.1 + 0.2 is 0.3.
            return format(Decimal(f"{cell:.15g}"), "f")
        case datetime():
            return f"{cell.date()} {_text(cell.time())}".removesuffix(" 00:00")
        case time():
            return cell.isoformat("milliseconds" if cell.microsecond else "seconds" if cell.second else "minutes")
        case timedelta():
            minutes, seconds = divmod(round(abs(cell.total_seconds())), 60)
            return f"{'-' * (cell.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        case CellError():
            return cell.value
    return str(cell)
