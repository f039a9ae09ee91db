"""Markdown code fences, and the JSON that models put in them."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from workbench.document.errors import WorkbenchError
from workbench.document.values import Json, brief, parse_json

_LANGUAGE = re.compile(r"[ \t]*([A-Za-z][\w+#-]*)?[ \t]*\r?\n|(json)\s*(?=[\[{])")
# A fence opens or closes at either end of a line. In the middle of one it is part of the content.
_FENCE = re.compile(r"^[ \t]*`{3,}|(?<!`)`{3,}(?=[\w+#-]*[ \t]*\r?$)", re.MULTILINE)
# Looser than JSON's grammar, so that an object with single quotes or bare keys is seen whole, and not for its parts.
_OPENING = re.compile(r"""\{(?=\s*(?:["'}/]|\w+\s*:))|\[(?=\s*(?:[-\d"'\[\]{]|true|false|null))""")
_BRACKET_OR_TEXT = re.compile(r'[\[\]{}]|"(?:[^"\\\n]|\\.)*+"?')
_DEPTH = {"[": 1, "{": 1, "]": -1, "}": -1}
_CITATION = re.compile(r"\[\s*(?:\d{1,3}(?:, ?\d{1,3})*)?\]")


class NotJson(WorkbenchError):
    pass


class Block(NamedTuple):
    language: str
    text: str


def code_blocks(text: str) -> list[Block]:
    blocks = []
    for inside in _FENCE.split(text)[1:-1:2]:
        head = _LANGUAGE.match(inside)
        blocks.append(Block((head[1] or head[2] or "").lower(), inside[head.end() :]) if head else Block("", inside))
    return blocks


def json_in(text: str, fenced: bool = True) -> Json:
    """The text as JSON, or else its one fenced block of JSON."""
    try:
        return parse_json(text)
    except ValueError as error:
        cause = error
    blocks = [block.text for block in code_blocks(text) if block.language in ("", "json")] if fenced else []
    if len(blocks) > 1:
        raise NotJson(f"The text has {len(blocks)} fenced blocks, so it is unclear which is the JSON.")
    if blocks:
        return json_in(blocks[0], fenced=False)
    raise NotJson(f"{brief(text)} is not JSON: {cause}.")


def json_amid(text: str) -> list[Json]:
    """The values that a text gives as its JSON, by the plainest way that gives any."""
    blocks = [block.text for block in code_blocks(text) if block.language in ("", "json")]
    for pieces in [text], blocks:
        if found := _parsed(pieces):
            return found
    pieces = list(_bracketed(text))
    found = _parsed(piece for piece in pieces if not _CITATION.fullmatch(piece))
    # Where an object was meant and is broken, a citation must not stand in for it.
    return found if found or "{" in text else _parsed(pieces)


def braced(text: str) -> Iterator[str]:
    """Each outermost stretch in braces, whatever it holds. One that is never closed runs to the end."""
    end = 0
    while (start := text.find("{", end)) >= 0:
        end = _closing(text, start) or len(text)
        yield text[start:end]


def _closing(text: str, start: int) -> int | None:
    """Where the bracket at `start` has been closed, if it ever is."""
    depth = 0
    for token in _BRACKET_OR_TEXT.finditer(text, start):
        depth += _DEPTH.get(token[0], 0)
        if not depth:
            return token.end()
    return None


def _parsed(pieces: Iterable[str]) -> list[Json]:
    values = []
    for piece in pieces:
        with suppress(ValueError):
            values.append(parse_json(piece))
    return values


def _bracketed(text: str) -> Iterator[str]:
    """Each outermost stretch in brackets. A piece of broken or cut-off JSON is never taken for the whole."""
    at = 0
    while opening := _OPENING.search(text, at):
        end = _closing(text, opening.start())
        if end is None:
            return
        at = end
        is_link = opening[0] == "[" and text.startswith("(", at)
        if not is_link:
            yield text[opening.start() : at]
