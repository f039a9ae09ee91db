"""JSON Lines: one record a line."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from string import ascii_letters

import jiter
import msgspec

from workbench.cases.source import Source, line_end
from workbench.document.encoding import ODD_SPACES, character_with_article
from workbench.document.errors import FileError
from workbench.document.fields import Fields
from workbench.document.model import Record
from workbench.document.values import Json, parse_json, to_json

_decode = msgspec.json.Decoder().decode
_PLACE = re.compile(r"(.*) at line (\d+) column (\d+)", re.DOTALL)
_BETWEEN_VALUES = ("expected", "key must be", "trailing characters", "invalid number", "EOF while parsing a value")
_CONSTANTS = ("NaN", "Infinity", "-Infinity")
_MISTAKES = {
    ("'", "“", "”", "„", "‘"): "keys and text need straight double quotes",
    ("True", "False", "None"): "Python's True, False and None are written true, false and null",
    ("nan", "inf", "undefined"): "JSON has no nan, inf or undefined; write null for a missing value",
    ("```",): "it has a Markdown code fence, which must be removed",
    ("//", "/*", "#"): "JSON has no comments",
}


def parse_strictly(text: str) -> Json:
    """Also refuses a repeated key. Raises ValueError with the cause."""
    try:
        # Most lines hold one flat object, and need no measuring of their depth.
        value = parse_json(text) if "[" in text or text.rfind("{") > 0 else _decode(text)
    except ValueError as error:
        raise ValueError(common_mistake(text) or str(error)) from None
    if type(value) is not dict or not _has_each_key_once(text, len(value)):
        jiter.from_json(text.encode(), catch_duplicate_keys=True, cache_mode="keys")
    return value


def _has_each_key_once(text: str, keys: int) -> bool:
    """Whether a count alone shows it. Each key ends in a quote and a colon, with at most white space between."""
    line = text.rstrip()
    return line.count('":') == keys and not (" :" in line or "\t" in line or "\r" in line or "\n" in line)


def common_mistake(text: str) -> str:
    """The cause, where text fails to be JSON in a way that other programs and people often write."""
    rest = _text_at_fault(text)
    for constant in _CONSTANTS:
        if rest.startswith(constant):
            return f"JSON has no {constant}; write null for a missing value, or put it in quotes"
    if rest and rest[0] in ODD_SPACES:
        return f"it has {character_with_article(rest[0])}, where only an ordinary space can be"
    return next((cause for starts, cause in _MISTAKES.items() if rest.startswith(starts)), "")


def place_of(error: ValueError) -> tuple[str, int | None, int | None]:
    """The cause of a parser's error, and any line and column that it names. The column counts bytes."""
    found = _PLACE.fullmatch(str(error))
    return (found[1], int(found[2]), int(found[3])) if found else (str(error), None, None)


def _text_at_fault(text: str) -> str:
    """The text from the word at which it stops being JSON. Empty where the fault is of another kind."""
    data = text.encode(errors="replace")
    try:
        jiter.from_json(data, allow_inf_nan=False)
    except ValueError as error:
        cause, line, column = place_of(error)
        if line and column and cause.startswith(_BETWEEN_VALUES):
            rest = data.split(b"\n", line - 1)[-1]
            start = len(rest[: column - 1].rstrip(f"{ascii_letters}-".encode()))
            return rest[start:].decode(errors="ignore")
    return ""


def read(source: Source, fields: Fields) -> Iterator[tuple[int, Json]]:
    """Each value with its line number."""
    for number, line in enumerate(source.read_lines(), 1):
        if line.isspace():
            continue
        try:
            value = parse_strictly(line)
        except ValueError as error:
            cause = str(error).removeprefix("JSON is malformed: ").partition(" at line 1 ")[0]
            hint = " A file that is one JSON list should end in .json." * line.startswith("[")
            raise FileError(source.path, f"Each line must be one whole JSON object: {cause}.{hint}", number) from None
        yield number, value


def render(source: Source, records: Sequence[Record], fields: Fields) -> bytes:
    """The file's new content. A record that it already holds keeps its line, and the blank lines above that."""
    return source.encode_pieces(lines_for(source, records))


def lines_for(source: Source, records: Sequence[Record]) -> Iterator[str]:
    """The text of `render`. The old file is read twice and never held, as it may be as large as all else in memory."""
    newline = line_end(next(source.read_lines(), ""))
    places: dict[bytes, list[int]] = {}
    ending = ""
    for at, (blanks, line) in enumerate(_spellings(source)):
        ending = blanks
        with suppress(ValueError):
            places.setdefault(_digest(parse_json(line)), []).append(at)
    for found in places.values():
        found.reverse()
    order = [equals.pop() if (equals := places.get(_digest(dict(record)))) else None for record in records]
    wanted, old = set(order), enumerate(_spellings(source))
    read_ahead: dict[int, str] = {}
    for number, (record, place) in enumerate(zip(records, order, strict=True), 1):
        while place is not None and place not in read_ahead:
            at, spelling = next(old, (place, ("", "")))
            if at in wanted:
                read_ahead[at] = "".join(spelling)
        text = to_json(dict(record)) + newline if place is None else read_ahead.pop(place)
        yield text if text.endswith(("\n", "\r")) or number == len(records) else text + newline
    yield ending


def _spellings(source: Source) -> Iterator[tuple[str, str]]:
    """Each line with the blank ones above it, and last those at the end, with no line."""
    blanks: list[str] = []
    for line in source.read_lines():
        if line.isspace():
            blanks.append(line)
        else:
            yield "".join(blanks), line
            blanks = []
    yield "".join(blanks), ""


def _digest(value: Json) -> bytes:
    return sha256(to_json(value).encode()).digest()
