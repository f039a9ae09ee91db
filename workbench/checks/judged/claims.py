"""Cutting an answer into claims and its context into passages, each with its place."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt

from workbench.checks.question import is_blank
from workbench.checks.text.words import sentences
from workbench.checks.tool_calls import are_calls, calls_in
from workbench.document.values import Json, to_text
from workbench.document.yaml_reader import line_starts

MAX_CLAIMS = 1000
MAX_ANSWER_LENGTH = 200_000
TOO_MANY_CLAIMS = f"Grounded reads at most {MAX_CLAIMS:,} claims and {MAX_ANSWER_LENGTH:,} characters."

_MARKERS = re.compile(r"(?:\s*+(?:>|(?:[-+*]|\d{1,9}[.)]|#{1,6})(?=\s)))*\s*")
_AFTER_EMPHASIS = re.compile(r"(?:(?<=[.!?][*_])|(?<=[.!?][*_]{2})) ")
"""The end of a sentence whose stop is inside bold or italics."""
_BLANK_LINE = re.compile(r"\n[^\S\n]*+\n")


class Claim(NamedTuple):
    """A sentence, a table row or a block of code. `text` is on one line."""

    text: str
    start: int
    end: int
    columns: str = ""
    """For a table row, the table's header."""


class ContextPassage(NamedTuple):
    text: str
    start: int
    end: int
    item: int | None
    """Which item, where the context is a list."""
    part: Literal["context", "tool_calls"] = "context"


def claims_in(answer: str) -> list[Claim]:
    """The claims of a Markdown text, in order. Every word of it is in a claim or in the header of a claim's table."""
    claims: list[Claim] = []
    columns = ""
    for kind, start, end in _blocks(answer):
        block = answer[start:end]
        if kind == "header":
            columns = _one_line(block)
        elif kind == "prose":
            claims += _sentences(block, start)
        elif sentences(block):
            first = end - len(block.lstrip())
            claims.append(Claim(_one_line(block), first, start + len(block.rstrip()), columns if kind == "row" else ""))
    return claims


def passages_in(context: Json) -> dict[int, ContextPassage]:
    """By number, from 1: a list's items, tool results or a text's paragraphs. An empty item leaves its number out."""
    if are_calls(context):
        return {
            call.place + 1: ContextPassage(
                f"{call.name} {to_text(call.arguments)} {call.outcome}", 0, 0, call.place, "tool_calls"
            )
            for call in calls_in(context)
            if call.outcome
        }
    if isinstance(context, list):
        texts = {item: to_text(value) for item, value in enumerate(context) if not is_blank(value)}
        return {item + 1: ContextPassage(text, 0, len(text), item) for item, text in texts.items()}
    text = "" if is_blank(context) else to_text(context)
    passages, end = {}, 0
    for number, paragraph in enumerate(filter(None, map(str.strip, _BLANK_LINE.split(text))), 1):
        start = text.index(paragraph, end)
        end = start + len(paragraph)
        passages[number] = ContextPassage(paragraph, start, end, None)
    return passages


def _blocks(text: str) -> Iterator[tuple[str, int, int]]:
    """Each block's kind and place. A line that the parser puts in no block is prose by itself, so none is lost."""
    starts = [*line_starts(text), len(text)]
    found: dict[int, tuple[str, int]] = {}
    tokens = MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline").parse(text)
    for token in tokens:
        if token.map is None:
            continue
        first, after = token.map
        if token.type == "table_open":
            has_rows = after - first > 2
            found[first] = "header" if has_rows else "whole", first + 1
        elif token.type == "tr_open":
            found.setdefault(first, ("row", after))
        elif token.type == "paragraph_open":
            found[first] = "prose", after
        elif token.type == "fence":
            found[first] = "whole", after
    line = 0
    while line < len(starts) - 1:
        kind, after = found.get(line, ("prose", line + 1))
        yield kind, starts[line], starts[after]
        line = after


def _sentences(block: str, offset: int) -> Iterator[Claim]:
    markers = _MARKERS.match(block)
    end = markers.end() if markers else 0
    # A number and a stop with nothing after them, such as "42.", are the answer and no list's marker.
    if not block[end:].strip():
        end = 0
    # A sentence may be wrapped over lines, but a line that starts with a capital is more likely one of its own.
    unwrapped = re.sub(r"\r?\n(?=[ >]*+[a-z])", lambda wrap: " " * len(wrap[0]), block)
    for piece in _AFTER_EMPHASIS.split(unwrapped[end:]):
        for sentence in sentences(piece):
            start = unwrapped.index(sentence, end)
            end = start + len(sentence)
            yield Claim(_one_line(sentence), offset + start, offset + end)


def _one_line(text: str) -> str:
    return " ".join(text.split())
