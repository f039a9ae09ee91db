"""Records whose long values are held compressed.

As text, a long answer takes up to five times its size on disk, so a large case file would not fit in the window.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from io import BytesIO
from typing import BinaryIO

import msgspec
import zstandard

from workbench.document.model import Record
from workbench.document.values import Json, same

LEAST_PACKED = 2000
_encode, _decode = msgspec.json.Encoder().encode, msgspec.json.Decoder().decode


class PackedRecord(Mapping[str, Json]):
    """Reads as the record that it was made of. JSON has no bytes, so those among its values are the packed ones."""

    __slots__ = ("_values",)

    def __init__(self, record: Record) -> None:
        self._values = {key: _packed_value(value) for key, value in record.items()}

    def __getitem__(self, key: str) -> Json:
        value = self._values[key]
        return _unpacked(value) if isinstance(value, bytes) else value

    def __contains__(self, key: object) -> bool:
        return key in self._values

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Mapping) and same(dict(self), dict(other))

    __hash__ = None  # type: ignore[assignment]


class PackedContent:
    """What a file of such records is to hold."""

    def __init__(self, pieces: Iterable[bytes]) -> None:
        data = BytesIO()
        with zstandard.ZstdCompressor(1).stream_writer(data, closefd=False) as writer:
            for piece in pieces:
                writer.write(piece)
        self._data = data.getvalue()

    def open(self) -> BinaryIO:
        """The bytes, which can be read forwards only."""
        return zstandard.ZstdDecompressor().stream_reader(self._data, read_across_frames=True)


def opened(content: bytes | PackedContent) -> BinaryIO:
    return BytesIO(content) if isinstance(content, bytes) else content.open()


def packed(record: Record) -> Record:
    """The record itself, unless it is long."""
    return PackedRecord(record) if len(_encode(record)) >= LEAST_PACKED else record


def _packed_value(value: Json) -> Json:
    data = _encode(value)
    if len(data) < LEAST_PACKED or _decode(data) != value:
        return value
    return compressed(data)


def compressed(data: bytes) -> bytes:
    """For holding in memory."""
    # The compressor's own answer keeps the room that it would have needed for text that does not shrink.
    return bytes(memoryview(zstandard.compress(data, 1)))


# A table asks for each row in view many times as it paints.
@lru_cache(maxsize=128)
def _unpacked(data: bytes) -> Json:
    return _decode(zstandard.decompress(data))
