"""A user's file as bytes and as text."""

import io
from codecs import getincrementalencoder
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import zip_longest
from pathlib import Path
from stat import S_ISREG
from typing import BinaryIO, NamedTuple

from workbench.document.encoding import MARK, encoding_fault, marked_encoding
from workbench.document.errors import FileError
from workbench.document.packed import PackedContent, opened
from workbench.document.values import brief

MAX_LINE = 50_000_000
MAX_BYTES = 100_000_000

_EXCERPT = 70
_HOW_TO_NAME = (
    "Save the file as UTF-8, or name its encoding with `encoding: NAME` on the suite, or `--encoding NAME` for a "
    "command. Windows uses cp1252 in Western Europe and the Americas, cp1250 in Central Europe and cp1251 for Cyrillic."
)


class EncodingError(FileError):
    """A file that another encoding may put right."""


class Source(NamedTuple):
    """A file is read as its byte order mark says. With no mark it is in `encoding`, or else in UTF-8."""

    path: Path
    data: bytes | PackedContent | None = None
    """Stands in for what is on disk."""
    encoding: str | None = None

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """The file's bytes. A device or a pipe is refused, since it may never end."""
        try:
            if self.data is None and not S_ISREG(self.path.stat().st_mode):
                raise FileError(self.path, "Cannot read the file: it is a folder, a device or a pipe.")
            with self.path.open("rb") if self.data is None else opened(self.data) as file:
                yield file
        except OSError as error:
            raise FileError(self.path, f"Cannot read the file: {error.strerror}.") from error

    def read_lines(self, longest: int | None = None) -> Iterator[str]:
        """The text a line at a time, with its line ends."""
        longest = longest or MAX_LINE
        try:
            for number, line in enumerate(self._lines("strict", longest), 1):
                if len(line) > longest:
                    raise FileError(self.path, f"A line can hold {longest:,} characters.", number)
                # UTF-16 with no mark is also valid UTF-8, with a zero beside each letter.
                if number == 1 and "\0" in line:
                    raise self._unreadable(number, line.replace("\0", "\ufffd"), 0)
                yield line
        except UnicodeError:
            raise self._first_unreadable() from None

    def read_text(self, limit: int = MAX_BYTES) -> str:
        """The whole text, of a file of at most `limit` bytes."""
        with self.open() as file:
            if file.seek(0, io.SEEK_END) > limit:
                raise FileError(self.path, f"This kind of file can hold {limit // 10**6} MB. Use JSON Lines or CSV.")
        # Joining them would hold a million lines at once, and then stop every thread to free them.
        text = io.StringIO(newline="")
        text.writelines(self.read_lines(limit))
        return text.getvalue()

    def encode(self, text: str) -> bytes:
        """New content for the file, in its encoding and with its mark."""
        return self.encode_pieces([text])

    def encode_pieces(self, pieces: Iterable[str]) -> bytes:
        """As `encode`, without ever holding the whole text."""
        content = io.BytesIO()
        content.writelines(self.encoded(pieces))
        return content.getvalue()

    def encoded(self, pieces: Iterable[str]) -> Iterator[bytes]:
        """That content, a piece at a time."""
        encoding, mark = self._codec()
        encoder = getincrementalencoder(encoding)()
        yield mark
        try:
            for piece in pieces:
                yield encoder.encode(piece)
            yield encoder.encode("", final=True)
        except UnicodeEncodeError as error:
            cause = f"Its encoding, {encoding}, has no {brief(error.object[error.start])}. Continue in a copy."
            raise FileError(self.path, cause) from None

    def _codec(self) -> tuple[str, bytes]:
        """The encoding in force, and the file's byte order mark."""
        if self.encoding and (fault := encoding_fault(self.encoding)):
            raise FileError(self.path, fault)
        with self.open() as file:
            marked = marked_encoding(file.read(4))
        return (marked, MARK.encode(marked)) if marked else (self.encoding or "utf-8", b"")

    def _lines(self, errors: str, longest: int = MAX_BYTES) -> Iterator[str]:
        encoding, mark = self._codec()
        with self.open() as file:
            file.seek(len(mark))
            with io.TextIOWrapper(file, encoding, errors, newline="") as text:
                yield from iter(partial(text.readline, longest + 1), "")

    def _first_unreadable(self) -> FileError:
        # Looking for U+FFFD would not do: models write that character too.
        pairs = zip_longest(self._lines("replace"), self._lines("ignore"), fillvalue="")
        with suppress(UnicodeError):
            for number, (shown, readable) in enumerate(pairs, 1):
                if shown != readable:
                    return self._unreadable(number, shown, shown.find("\ufffd"))
        return EncodingError(self.path, f"This is not {self._codec()[0].upper()} text. {_HOW_TO_NAME}")

    def _unreadable(self, number: int, line: str, index: int) -> FileError:
        encoding, mark = self._codec()
        start = max(0, index - _EXCERPT // 2)
        excerpt = brief("…" * bool(start) + line[start:].rstrip("\r\n"), _EXCERPT)
        cause = f"This line is not {encoding.upper()} text: {excerpt}."
        if mark:
            return FileError(self.path, f"{cause} Retype the damaged text, and save the file as UTF-8.", number)
        return EncodingError(self.path, f"{cause} {_HOW_TO_NAME}", number)


def line_end(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\r" if "\r" in text and "\n" not in text else "\n"
