"""Excel workbooks, which are read and never written back: that would lose their formulas and formats."""

import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import IO, Any, BinaryIO

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum
from xlfmt import format_value

from workbench.cases import table
from workbench.cases.source import Source
from workbench.document.errors import FileError
from workbench.document.fields import Fields, listed
from workbench.document.values import Json, brief

MAX_UNPACKED = 500_000_000
MAX_CELLS = 20_000_000
_TOO_WIDE = f"A sheet can span {MAX_CELLS:,} cells. Clear any stray cell far from the table, or use CSV."
_FILLED_CELL = re.compile(rb'<(?:\w{1,9}:)?c [^<>]{0,80}?r="([A-Z]{1,3})([0-9]{1,9})"[^<>]{0,80}(?<!/)>')
_LONGEST_TAG = 200
# These show the value itself, or a date as the reader's own computer writes dates.
_UNFORMATTED = frozenset(("General", "@", "mm-dd-yy", "m/d/yy h:mm"))
_ISO_DATE = re.compile(r"yyyy\\?-mm\\?-dd", re.IGNORECASE)
_LOCALE = re.compile(r"\[\$-([^\]]+)\]")
_ENGLISH = re.compile(r"[0-9a-f]{1,2}09|en(-\w+)?", re.IGNORECASE)
_OTHER_DIGITS = re.compile(r"\[(DBNum|NatNum)", re.IGNORECASE)
_DOT_IN_DATE = re.compile(r"(?<=[dmy])\.", re.IGNORECASE)


def read(source: Source, fields: Fields) -> Iterator[tuple[int, Json]]:
    """The one visible sheet that has cases. A row's number stands for its line."""
    found = []
    for name, rows in _sheets(source, fields):
        if header := table.find_header(rows[: table.TOP_ROWS], fields):
            found.append((name, header, rows))
    if len(known := [name for name, header, _ in found if header.known]) > 1:
        raise FileError(source.path, f"The sheets {listed(known)} all hold cases. Hide or remove all but one.")
    if found:
        _, header, rows = max(found, key=lambda sheet: (sheet[1].known, len(sheet[2]) * sheet[1].filled))
        yield from table.records(source.path, header, rows)


def read_sheet(source: Source, fields: Fields, wanted: str = "") -> Iterator[tuple[int, Json]]:
    """The visible sheet with this name or number. With neither, the first that has a known column, or the first."""
    found = []
    for number, (name, rows) in enumerate(_sheets(source, fields), 1):
        if wanted in ("", name, str(number)) and (header := table.find_header(rows[: table.TOP_ROWS], fields)):
            found.append((header, rows))
    if found:
        header, rows = max(found, key=lambda sheet: bool(sheet[0].known))
        return table.records(source.path, header, rows)
    raise FileError(source.path, f"No visible sheet{f' named {brief(wanted)}' * bool(wanted)} has any rows.")


def _sheets(source: Source, fields: Fields) -> Iterator[tuple[str, list[table.Row]]]:
    with source.open() as file:
        try:
            _check_size(source, zipfile.ZipFile(file))
            file.seek(0)
            book = CalamineWorkbook.from_filelike(file)
            for about in book.sheets_metadata:
                if about.visible == SheetVisibleEnum.Visible and about.typ == SheetTypeEnum.WorkSheet:
                    sheet = book.get_sheet_by_name(about.name, load_merged_cells=True)
                    yield about.name, _rows(source, sheet, fields)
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


def _rows(source: Source, sheet: CalamineSheet, fields: Fields) -> list[table.Row]:
    if sheet.height * sheet.width > MAX_CELLS:
        raise FileError(source.path, _TOO_WIDE)
    first_row, first_column = sheet.start or (0, 0)
    # `to_python` would stop every other thread until it had them all.
    values: list[Any] = [cells for row, cells in enumerate(sheet.iter_rows(preserve_errors=True)) if row >= first_row]
    rows = [list(map(plain_text, cells)) for cells in values]
    if any(not isinstance(cell, str | bool) for cells in values for cell in cells):
        for row, column, code in _formats(source, sheet):
            down, across = row - first_row, column - first_column
            try:
                rows[down][across] = shown_text(values[down][across], code, iso_dates=not fields.shown_dates)
            except ValueError:
                raise _unknown_format(source, sheet, (row, column), code) from None
    # A cell merged down over several rows belongs to each of them.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        if top >= first_row and 0 <= (at := left - first_column) < sheet.width:
            merged = rows[top - first_row : bottom - first_row + 1]
            for cells in merged[1:]:
                if any(cells):
                    cells[at] = merged[0][at]
    return list(enumerate(rows, first_row + 1))


def _formats(source: Source, sheet: CalamineSheet) -> Iterator[tuple[int, int, str]]:
    last_row, last_column = sheet.end or (0, 0)
    with source.open() as file:
        try:
            yield from number_formats(file, sheet.name, last_row + 1, last_column + 1)
        except (LookupError, SyntaxError, TypeError, ValueError) as error:
            cause = f"The workbook's number formats cannot be read: {error}. Save it again as .xlsx, or use CSV."
            raise FileError(source.path, cause) from None


def _unknown_format(source: Source, sheet: CalamineSheet, place: tuple[int, int], code: str) -> FileError:
    from openpyxl.utils import get_column_letter

    row, column = place
    cause = (
        f"Cell {get_column_letter(column + 1)}{row + 1} of {brief(sheet.name)} has the number format {brief(code)}, "
        "which hides its value or cannot be read. Give the cell another format."
    )
    return FileError(source.path, cause, row + 1)


def number_formats(file: BinaryIO, sheet: str, rows: int, columns: int) -> Iterator[tuple[int, int, str]]:
    """The row, column and format of each formatted number or date, counting from 0. Calamine does not read formats."""
    from openpyxl import load_workbook

    with warnings.catch_warnings():
        # They are about what would be lost if the workbook were saved.
        warnings.filterwarnings("ignore", module="openpyxl")
        book = load_workbook(file, read_only=True, data_only=True, keep_links=False)
        for row, cells in enumerate(book[sheet].iter_rows(max_row=rows, max_col=columns)):
            for column, cell in enumerate(cells):
                if cell.value is not None and cell.data_type in "nd" and cell.number_format not in _UNFORMATTED:
                    yield row, column, cell.number_format


def shown_text(cell: object, code: str, *, iso_dates: bool) -> str:
    """The cell under the number format `code`. Raises ValueError where that cannot be worked out."""
    if isinstance(cell, int | float):
        if _OTHER_DIGITS.search(code):
            raise ValueError(code)
        return _formatted(Decimal(f"{cell:.15g}"), code)
    if isinstance(cell, date | time) and not iso_dates and _same_everywhere(code) and not _ISO_DATE.match(code):
        # xlfmt would take the dots of dd.mm.yyyy for decimal points.
        return _formatted(cell, _DOT_IN_DATE.sub(r"\\.", code))
    return plain_text(cell)


def plain_text(cell: object) -> str:
    """The cell as one would type it."""
    match cell:
        case str():
            return cell
        case bool():
            return str(cell).upper()
        case float():
            # Excel shows 15 digits, so 0.1 + 0.2 is 0.3.
            return format(Decimal(f"{cell:.15g}"), "f")
        case datetime():
            return f"{cell.date()} {plain_text(cell.time())}".removesuffix(" 00:00")
        case time():
            return cell.isoformat("milliseconds" if cell.microsecond else "seconds" if cell.second else "minutes")
        case timedelta():
            minutes, seconds = divmod(round(abs(cell.total_seconds())), 60)
            return f"{'-' * (cell.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        case CellError():
            return cell.value
    return str(cell)


def _same_everywhere(code: str) -> bool:
    """Whether a date format asks for neither the computer's own style nor a language other than English."""
    locale = _LOCALE.search(code)
    return not _OTHER_DIGITS.search(code) and (locale is None or bool(_ENGLISH.fullmatch(locale[1])))


def _formatted(value: object, code: str) -> str:
    try:
        text = str(format_value(value, code)).strip()
    except (ArithmeticError, LookupError) as error:
        raise ValueError(code) from error
    # Such a format hides the value, which would then be judged as empty text.
    if not text:
        raise ValueError(code)
    # Some usual formats show that a number is negative by its colour alone.
    is_negative = isinstance(value, Decimal) and value < 0
    return f"-{text}" if is_negative and "[red]" in code.lower() and not re.search("[-−(]", text) else text
