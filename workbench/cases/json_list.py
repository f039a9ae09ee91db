"""JSON: a list of records, or an object that holds one."""

import math
import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import jiter

from workbench.cases.columns import list_key
from workbench.cases.jsonl import common_mistake, place_of
from workbench.cases.source import MAX_BYTES, Source, line_end
from workbench.document.errors import FileError
from workbench.document.fields import Fields
from workbench.document.gradual import empty_gradually, parse_gradually
from workbench.document.model import Record
from workbench.document.values import MAX_NESTING, Json, to_json, too_deep

_GAP = re.compile(r"[\s,:]*")
_STRING = r'"(?:[^"\\]++|\\.)*+"'
_STRING_OR_FLOAT = re.compile(rf"{_STRING}|(?P<float>\d++[.eE][\d.eE+-]++)|\d++")
_SCALAR = re.compile(rf"{_STRING}|[^\s,\]}}]++")
_UP_TO_BRACKET = re.compile(rf'(?:{_STRING}|[^"\[\]{{}}]++)*+([\[\]{{}}])')
_TOO_DEEP = f"nested more than {MAX_NESTING} levels deep"


class _ParsedList(NamedTuple):
    items: list[Json]
    spans: list[tuple[int, int]]
    opening: int


def read(source: Source, fields: Fields) -> Iterator[tuple[int, Json]]:
    text = source.read_text(MAX_BYTES)
    if text.strip():
        found, line, counted = _find(source, text, fields), 1, 0
        try:
            for item, (start, _) in zip(found.items, found.spans, strict=True):
                line, counted = line + text.count("\n", counted, start), start
                yield line, item
        finally:
            empty_gradually(found.items)


def render(source: Source, records: Sequence[Record], fields: Fields) -> bytes:
    """What surrounds the list stays, and so does the text of each record that is still in it."""
    text = source.read_text(MAX_BYTES)
    text = text if text.strip() else "[]\n"
    items, spans, opening = _find(source, text, fields)
    spellings: dict[str, deque[str]] = defaultdict(deque)
    for item, (start, end) in zip(items, spans, strict=True):
        spellings[to_json(item)].append(text[start:end])
    empty_gradually(items)
    newline = line_end(text)
    lead = text[opening + 1 : spans[0][0]] if spans else f"{newline}  "
    between = text[spans[0][1] : spans[1][0]] if len(spans) > 1 else f",{lead}"
    indent = 2 * bool(spans and "\n" in text[slice(*spans[0])])
    margin = newline + lead.rpartition("\n")[2]
    parts = [
        kept.popleft() if (kept := spellings.get(to_json(record))) else to_json(record, indent).replace("\n", margin)
        for record in records
    ]
    tail = text[spans[-1][1] :] if spans else newline + text[opening + 1 :].lstrip()
    listed = (between * bool(at) + part for at, part in enumerate(parts))
    return source.encode_pieces(chain([text[: opening + 1], lead * bool(parts)], listed, [tail]))


def _parse(source: Source, text: str) -> Json:
    try:
        return parse_gradually(text, unique_keys=True)
    except ValueError as error:
        _refuse_in_place(source, text)
        raise FileError(source.path, f"This is not valid JSON: {error}.") from None


def _refuse_in_place(source: Source, text: str) -> None:
    """Read faulty text again, with a parser that says where the fault is."""
    try:
        if too_deep(jiter.from_json(text.encode(), allow_inf_nan=False, catch_duplicate_keys=True)):
            raise ValueError(_TOO_DEEP)
    except ValueError as error:
        cause, line, column = place_of(error)
        cause = common_mistake(text) or cause.replace("recursion limit exceeded", _TOO_DEEP)
        hint = " A file with one case a line should end in .jsonl." if cause.startswith("trailing characters") else ""
        raise FileError(source.path, f"This is not valid JSON: {cause}.{hint}", line, column) from None
    _refuse_infinity(source, text)


def _refuse_infinity(source: Source, text: str) -> None:
    """That parser reads 1e999 as infinity."""
    for token in _STRING_OR_FLOAT.finditer(text):
        if token["float"] and math.isinf(float(token["float"])):
            line = text.count("\n", 0, token.start()) + 1
            raise FileError(source.path, "This is not valid JSON: a number is out of range.", line)


def _find(source: Source, text: str, fields: Fields) -> _ParsedList:
    document = _parse(source, text)
    key, opening = list_key(source.path, document, fields), _after_gap(text, 0)
    if key is not None:
        # An object's spans are its keys and values in turn.
        opening = _spans(text, opening)[2 * list(document).index(key) + 1][0]
    return _ParsedList(document if key is None else document[key], _spans(text, opening), opening)


def _spans(text: str, opening: int) -> list[tuple[int, int]]:
    spans, end = [], opening + 1
    while text[start := _after_gap(text, end)] not in "]}":
        end = _end_of_value(text, start)
        spans.append((start, end))
    return spans


def _end_of_value(text: str, start: int) -> int:
    """The text has been parsed, so it is enough to count the brackets outside its strings."""
    if text[start] not in "[{":
        return next(_SCALAR.finditer(text, start)).end()
    depth = 0
    for piece in _UP_TO_BRACKET.finditer(text, start):
        depth += 1 if piece[1] in "[{" else -1
        if depth == 0:
            break
    return piece.end()


def _after_gap(text: str, index: int) -> int:
    gap = _GAP.match(text, index)
    return gap.end() if gap else index
