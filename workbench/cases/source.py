"""A case file's bytes and text."""

import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

from workbench.document.errors import FileError

MAX_LINE = 50_000_000

_CODE_PAGES = (932, 949, 1250, 1251, 1252, 1253, 1254, 1255, 1256)
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", *(f"cp{n}" for n in _CODE_PAGES))
# A few accents fit any code page about as well, and most often they are Western.
_HEAD_START = {"Windows-1252": 0.05}
_BLOCK = 1 << 16


class Source(NamedTuple):
    path: Path
    data: bytes | None = None
    """Stands in for what is on disk."""

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        try:
            with self.path.open("rb") if self.data is None else io.BytesIO(self.data) as file:
                yield file
        except OSError as error:
            raise FileError(self.path, f"Cannot read the file: {error.strerror}.") from error

    def unicode_encoding(self) -> str:
        """For JSON and YAML, which are always Unicode."""
        with self.open() as file:
            return json.detect_encoding(file.read(4))

    def any_encoding(self) -> str:
        """Judged where the file stops being plain ASCII, however far in that is."""
        with self.open() as file:
            blocks = iter(partial(file.read, _BLOCK), b"")
            sample = next((block for block in blocks if not block.isascii() or b"\0" in block), b"") + file.read(_BLOCK)
        if not sample:
            return "utf-8"
        import chardet

        guesses = chardet.detect_all(sample, include_encodings=_ENCODINGS, prefer_superset=True, ignore_threshold=True)
        best = max(guesses, key=lambda guess: guess["confidence"] + _HEAD_START.get(guess["encoding"] or "", 0))
        return best["encoding"] or "utf-8"

    def lines(self, encoding: str) -> Iterator[str]:
        """With their line ends."""
        with self.open() as file:
            text = io.TextIOWrapper(file, encoding, newline="")
            try:
                for number, line in enumerate(iter(partial(text.readline, MAX_LINE + 1), ""), 1):
                    if len(line) > MAX_LINE:
                        raise FileError(self.path, f"A line can hold {MAX_LINE:,} characters.", number)
                    yield line
            except UnicodeError:
                raise self._undecodable(encoding) from None

    def text(self, encoding: str, limit: int) -> str:
        with self.open() as file:
            data = file.read(limit + 1)
        if len(data) > limit:
            raise FileError(self.path, f"This kind of file can hold {limit // 10**6} MB. Use JSON Lines or CSV.")
        try:
            return data.decode(encoding)
        except UnicodeError:
            raise self._undecodable(encoding) from None

    def _undecodable(self, encoding: str) -> FileError:
        with self.open() as file:
            text = io.TextIOWrapper(file, encoding, "replace", newline="")
            line = next((number for number, line in enumerate(text, 1) if "\ufffd" in line), None)
        name = encoding.upper().removesuffix("-SIG")
        return FileError(self.path, f"This is not {name} text. Save the file as UTF-8.", line)


def line_end(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\r" if "\r" in text and "\n" not in text else "\n"
