"""Markdown code fences, and the JSON that models put in them."""

import re
from typing import NamedTuple

from workbench.document.errors import WorkbenchError
from workbench.document.values import Json, brief, parse_json

_LANGUAGE = re.compile(r"[ \t]*([A-Za-z][\w+#-]*)?[ \t]*\r?\n|(json)\s*(?=[\[{])")
# A fence opens or closes at either end of a line. In the middle of one it is part of the content.
_FENCE = re.compile(r"^[ \t]*`{3,}|(?<!`)`{3,}(?=[\w+#-]*[ \t]*\r?$)", re.MULTILINE)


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
