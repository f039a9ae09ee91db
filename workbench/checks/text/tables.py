"""The tables in a text: those of Markdown, and lines that are separated as in a CSV file."""

import re
from collections.abc import Iterator

_HEADER = re.compile(
    r"^[ |]*+(?:[\w \"#()./-]{1,40}+(?P<separator>[|\t,;]))(?:[\w \"#()./-]{0,40}+(?P=separator)?){1,50}+\r?$",
    re.MULTILINE,
)
_LINE = re.compile(r"\n(.*)")


def headed_cells(text: str) -> Iterator[tuple[str, str, int]]:
    """Each cell below a header: its column's heading, its text, and where that starts."""
    at = 0
    while header := _HEADER.search(text, at):
        separator, at = header["separator"], header.end()
        headings = header[0].split(separator)
        # Prose has a space after its commas.
        if separator in ",;" and f"{separator} " in header[0]:
            continue
        while (row := _LINE.match(text, at)) and len(cells := row[1].split(separator)) == len(headings):
            start, at = row.start(1), row.end()
            for heading, cell in zip(headings, cells, strict=True):
                if any(map(str.isalnum, cell)):
                    yield heading.strip(), cell.strip(), start + len(cell) - len(cell.lstrip())
                start += len(cell) + 1
