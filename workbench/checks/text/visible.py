"""A text as its reader sees it, with the way back to the characters that were written."""

import html
import re
import unicodedata
from bisect import bisect_right
from functools import lru_cache

from workbench.checks.text.normal import plain
from workbench.checks.text.places import Place

_MARKUP = (
    r"[*`]+|~~|(?<![\w\\-])_++|(?<!_)_++(?![\w-])|\\(?=[!-/:-@\[-`{-~])|</?(?:b|i|u|em|strong|code|span|mark|wbr)>"
)
_ESCAPE = r"%40|\\u(?![dD][89a-fA-F])[0-9a-fA-F]{4}"
"""The @ of an address in a link, or a character in JSON that is held as text."""
# Looking at the first character alone passes over plain text several times as fast.
_DISGUISE = re.compile(rf"(?=[*`~_\\<&%\x80-\U0010ffff])(?:(?P<markup>{_MARKUP})|&#?\w{{2,8}};|{_ESCAPE}|[^\x00-\x7f])")
_CODE = re.compile(r"```.*?```|`[^`\n]+`", re.DOTALL)


class Visible:
    """`text` has no emphasis, escapes, entities or invisible marks, and has the keyboard's digits and punctuation."""

    def __init__(self, written: str) -> None:
        pieces: list[str] = []
        self._disguises: list[tuple[Place, Place]] = [((0, 0), (0, 0))]
        """Where each stands in `text`, and where it was written."""
        at = length = 0
        for found in _DISGUISE.finditer(written):
            shown = "" if found["markup"] else _shown(found[0])
            pieces += written[at : found.start()], shown
            start = length + found.start() - at
            at, length = found.end(), start + len(shown)
            self._disguises.append(((start, length), found.span()))
        self.text = "".join(pieces) + written[at:]

    def as_written(self, start: int, end: int) -> Place:
        """Where a stretch of `text`, which must not be empty, stands in what was written."""
        return self._source(start)[0], self._source(end - 1)[1]

    def _source(self, index: int) -> Place:
        """What was written for one character of `text`."""
        nearest = bisect_right(self._disguises, index, key=lambda disguise: disguise[0][0]) - 1
        (_, shown_end), written = self._disguises[nearest]
        if index < shown_end:
            return written
        start = written[1] + index - shown_end
        return start, start + 1


def without_code(text: str) -> str:
    """The text with spaces in place of its Markdown code, so that all else stays where it was."""
    return _CODE.sub(lambda code: " " * len(code[0]), text)


@lru_cache(maxsize=4096)
def _shown(piece: str) -> str:
    if piece[0] in "%\\":
        piece = chr(int(piece.lstrip("%\\u"), 16))
    piece = plain(html.unescape(piece))
    if len(piece) == 1 and piece.isdecimal():
        return str(int(piece))
    # A raised digit marks a footnote, and is no part of the number before it.
    if piece.isdigit():
        return " "
    return unicodedata.normalize("NFKC", piece).replace("—", "-")
