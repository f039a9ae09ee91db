"""The evidence for live verdicts, kept aside so that memory does not grow with the size of the traces."""

import weakref
from tempfile import SpooledTemporaryFile
from threading import Lock

import msgspec
import zstandard

from workbench.document.errors import WorkbenchError
from workbench.results.records import Evidence
from workbench.runs.sharing import read_evidence, without_repeats

_BYTES_IN_MEMORY = 2 << 20
_encode = msgspec.json.Encoder().encode


class Shelf:
    """Evidence by `row_key`. One thread fills it, and then the window and the next pass may read it at once."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115 - it lasts as long as this does
        weakref.finalize(self, self._file.close)
        self._spans: dict[int, tuple[int, int]] = {}
        self._reading = Lock()
        # A trace repeats its case's text at every node that passes it on.
        self._compress = zstandard.ZstdCompressor(1).compress

    def __contains__(self, key: int) -> bool:
        return key in self._spans

    def __setitem__(self, key: int, evidence: Evidence) -> None:
        data = self._compress(_encode(without_repeats(evidence)))
        try:
            self._spans[key] = self._file.tell(), self._file.write(data)
        except OSError as error:
            raise WorkbenchError(f"Live verdicts do not fit in the temporary folder: {error.strerror}.") from None

    def __getitem__(self, key: int) -> Evidence:
        start, size = self._spans[key]
        with self._reading:
            self._file.seek(start)
            data = self._file.read(size)
        return read_evidence(zstandard.decompress(data))
