"""JSON Lines: one record a line."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from workbench.document.errors import FileError
from workbench.document.model import Record
from workbench.document.values import MAX_NESTING, Json, parse_json, to_json, too_deep

MAX_LINE = 50_000_000

_TOO_LONG = f"A line can hold {MAX_LINE:,} characters."


def read(path: Path) -> Iterator[tuple[int, Json]]:
    """Each value with its line number."""
    for number, line in enumerate(_lines(path, "utf-8-sig"), 1):
        if len(line) > MAX_LINE:
            raise FileError(path, _TOO_LONG, number)
        if line.isspace():
            continue
        try:
            value = parse_json(line)
        except UnicodeError:
            raise FileError(path, "This is not UTF-8 text. Save the file as UTF-8.", number) from None
        except ValueError as error:
            raise FileError(path, f"Each line must be one whole JSON object in UTF-8: {error}.", number) from None
        yield number, value


def render(path: Path, records: Iterable[Record]) -> bytes:
    """The file's new content. A record that it already holds keeps its line, and the blank lines above that."""
    lines = list(_lines(path, "utf-8")) if path.exists() else []
    mark = "\ufeff" if lines and lines[0].startswith("\ufeff") else ""
    newline = "\r\n" if lines and lines[0].endswith("\r\n") else "\n"
    spellings: dict[str, deque[str]] = defaultdict(deque)
    blanks: list[str] = []
    for line in (line.removeprefix(mark) for line in lines):
        if not line.strip():
            blanks.append(line)
            continue
        with suppress(ValueError):
            spellings[to_json(parse_json(line))].append("".join(blanks) + line)
        blanks = []
    parts: list[str] = []
    for number, record in enumerate(map(dict, records), 1):
        if too_deep(record):
            raise FileError(path, f"Not saved: case {number} is nested more than {MAX_NESTING} levels deep.")
        text = to_json(record)
        if len(text + newline) > MAX_LINE:
            raise FileError(path, f"Not saved: case {number} is too long. {_TOO_LONG}")
        if parts and not parts[-1].endswith(("\n", "\r")):
            parts.append(newline)
        parts.append(spellings[text].popleft() if spellings.get(text) else text + newline)
    return "".join((mark, *parts, *blanks)).encode()


def _lines(path: Path, encoding: str) -> Iterator[str]:
    try:
        # Bytes that are not UTF-8 get through to the JSON parser, so that the error can name their line.
        with path.open(encoding=encoding, errors="surrogateescape", newline="") as file:
            yield from iter(partial(file.readline, MAX_LINE + 1), "")
    except OSError as error:
        raise FileError(path, f"Cannot read the file: {error.strerror}.") from error
