"""Telling a reply's own words from its reasoning blocks and from what it quotes."""

import re

# Each form stops at the next mark of its kind, which keeps a scan linear.
# A repeated group is atomic, not possessive: Debian 12's Python 3.11.2 matches `(...)*+` wrongly.
QUOTED = (
    r'(?<![\w\\])"(?>(?:[^"\\]++|\\.)*)"(?!\w)'
    r"|“[^“”]*+”|„[^„“]*+“|«[^«»]*+»|「[^「」]*+」|`[^`\n]++`"
    r"|(?<!\w)['‘](?>(?:[^'‘’\n]++|(?<=\w)['’](?=\w))*)['’](?!\w)"
)
_NAMES = "think|thinking|thought|reasoning|scratchpad"
_TAG = re.compile(rf"{QUOTED}|<(?P<closing>/?)(?P<name>{_NAMES})>", re.IGNORECASE)
_OPENING_BLOCK = re.compile(rf"\A\s*+<(?:{_NAMES})>|^</(?:{_NAMES})>", re.IGNORECASE | re.MULTILINE)


def after_reasoning(reply: str) -> str:
    """The answer of a reply that opens with reasoning. In any other, such a tag may be part of the data."""
    if not _OPENING_BLOCK.search(reply):
        return reply
    return without_reasoning(reply) or ""


def without_reasoning(reply: str) -> str | None:
    """The reply less its `<think>` blocks and the like, or None if one is never closed."""
    kept: list[str] = []
    start = position = 0
    while tag := _TAG.search(reply, position):
        position = tag.end()
        if not tag["name"]:
            continue
        if tag["closing"]:
            # Some chat templates open the block in the prompt, so only its end is in the reply.
            kept.clear()
        else:
            kept.append(reply[start : tag.start()])
            end = re.compile(f"</{tag['name']}>", re.IGNORECASE).search(reply, position)
            if end is None:
                return None
            position = end.end()
        start = position
    return "\n".join([*kept, reply[start:]])
