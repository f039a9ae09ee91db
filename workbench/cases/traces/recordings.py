"""Telling a file of transcripts or traces from one of plain cases, and reading it as cases."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import TypeAlias

from workbench.cases.source import Source
from workbench.cases.traces import langfuse, langsmith, otlp
from workbench.cases.traces.assembly import trace_record
from workbench.cases.traces.spans import TraceSpan
from workbench.cases.traces.transcripts import is_transcript, transcript_record
from workbench.document.conversation import is_message
from workbench.document.errors import FileError
from workbench.document.fields import Fields, folded_key, place_mapped
from workbench.document.gradual import empty_gradually, parse_gradually
from workbench.document.model import Record
from workbench.document.values import Json, describe

Row: TypeAlias = tuple[int, Json]
Rows: TypeAlias = Callable[[], Iterator[Row]]

_LATEST_SECOND = 32_503_680_000
_SPAN_READERS = (otlp, langsmith, langfuse)
_SPAN_LISTS = ("data", "observations", "runs")


def case_rows(source: Source, rows: Rows, fields: Fields) -> tuple[bool, Iterator[Row]]:
    """Whether the file is a recording, which its first row decides, and its cases either way."""
    whole = _as_one_row(source, fields)
    stream = iter(whole) if whole else rows()
    first = next(stream, None)
    if first is None:
        return False, stream
    stream = chain([first], stream)
    if _is_mapped(first[1], fields):
        return False, rows()
    if _holds_spans(first[1]):
        return True, _traces(source, stream, whole.__iter__ if whole else rows)
    if is_transcript(first[1], fields):
        return True, _transcripts(stream, fields)
    return False, stream


def _as_one_row(source: Source, fields: Fields) -> list[Row]:
    """A JSON file that is one transcript or one export, and so no list of cases."""
    if source.path.suffix.lower() == ".json":
        # The reader of JSON lists says what is wrong with it.
        with suppress(ValueError):
            document = parse_gradually(source.read_text(), unique_keys=False)
            if isinstance(document, list) and document and all(map(_is_bare_message, document)):
                document = {"messages": document}
            if _holds_spans(document) or (is_transcript(document, fields) and "cases" not in document):
                return [(1, document)]
            for value in document.values() if isinstance(document, dict) else [document]:
                if isinstance(value, list):
                    empty_gradually(value)
    return []


def _is_bare_message(item: Json) -> bool:
    return is_message(item) and not item.keys() & {"input", "output", "messages"} and "content" in item


def _is_mapped(row: Json, fields: Fields) -> bool:
    """Whether the suite says which of the row's keys is the input or the output."""
    keys = set(map(folded_key, next(_items(row), ())))
    return any(
        place_mapped(choice)[:1] in (("input",), ("output",)) and folded_key(re.split(r"[.\[]", name)[0]) in keys
        for name, choice in fields.columns.items()
    )


def _items(row: Json) -> Iterator[Record]:
    """The row, or the objects in a list or a page of an export."""
    if isinstance(row, dict):
        row = next((row[key] for key in _SPAN_LISTS if _holds_spans(row.get(key))), [row])
    return (item for item in row if isinstance(item, dict)) if isinstance(row, list) else iter(())


def _holds_spans(row: Json) -> bool:
    first = next(_items(row), None)
    return first is not None and any(reader.recognises(first) for reader in _SPAN_READERS)


def _transcripts(rows: Iterable[Row], fields: Fields) -> Iterator[Row]:
    for line, row in rows:
        yield line, transcript_record(row, fields) if is_transcript(row, fields) else row


def _traces(source: Source, first_pass: Iterable[Row], rows: Rows) -> Iterator[Row]:
    """A trace may be spread over the file. Knowing where each ends, only the unfinished ones need to be held."""
    ends = {span.trace: at for at, (line, row) in enumerate(first_pass) for span in _spans(source, line, row)}
    unfinished: dict[str, list[TraceSpan]] = defaultdict(list)
    for at, (line, row) in enumerate(rows()):
        spans = _spans(source, line, row)
        for span in spans:
            unfinished[span.trace].append(span)
        touched = dict.fromkeys(span.trace for span in spans)
        finished = [unfinished.pop(trace) for trace in touched if ends.get(trace) == at]
        for trace in sorted(finished, key=lambda trace: min((span.start for span in trace if span.start), default=0)):
            yield line, trace_record(trace)


def _spans(source: Source, line: int, row: Json) -> list[TraceSpan]:
    spans: list[TraceSpan] = []
    for item in list(_items(row)) or [row]:
        reader = next((each for each in _SPAN_READERS if isinstance(item, dict) and each.recognises(item)), None)
        if reader is None:
            raise FileError(source.path, f"The file holds traces, but this is no part of one: {describe(item)}.", line)
        try:
            spans += map(_timed_sanely, reader.read(item))
        except KeyError as error:
            raise FileError(source.path, f"A span here lacks its {error}.", line) from None
        except (AttributeError, OverflowError, TypeError, ValueError) as error:
            raise FileError(source.path, f"A span here is not as its format requires: {error}.", line) from None
    return spans


def _timed_sanely(span: TraceSpan) -> TraceSpan:
    if not (0 <= span.start < _LATEST_SECOND and 0 <= span.end < _LATEST_SECOND):
        raise ValueError("its start or end is not a time between 1970 and 3000")
    return span
