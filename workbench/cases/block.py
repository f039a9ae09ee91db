"""A block of cells as spreadsheets put it on the clipboard."""

import csv
import io
import re
from collections.abc import Iterable

from workbench.cases.spreadsheet import inert

_CELL = re.compile(r'(?:"((?>(?:[^"]+|"")*))"|([^\t\n]*))(\t|\n)')


def read_block(text: str) -> list[list[str]]:
    """Spreadsheets quote only the cells that need it, so the quotes of `"Hello"` are part of the text."""
    rows: list[list[str]] = [[]]
    for cell in _CELL.finditer(text.replace("\r\n", "\n").removesuffix("\n") + "\n"):
        quoted, _, end = cell.groups()
        needed = quoted and any(mark in quoted for mark in '\t\n"')
        rows[-1].append(quoted.replace('""', '"') if needed else cell[0][:-1])
        if end == "\n":
            rows.append([])
    return rows[:-1]


def write_block(rows: Iterable[Iterable[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, "excel-tab").writerows([inert(cell) for cell in row] for row in rows if row)
    return text.getvalue().removesuffix("\r\n")
