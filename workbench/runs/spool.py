"""A run's cases, read and checked once before it starts, and kept aside so that memory stays flat."""

import weakref
from collections.abc import Iterator
from hashlib import sha256
from itertools import islice
from tempfile import SpooledTemporaryFile

import msgspec

from workbench.document.case import has_label, unlabelled
from workbench.document.errors import WorkbenchError
from workbench.results.sample import has_sampled_label
from workbench.runs.selection import Item

_BYTES_IN_MEMORY = 8 << 20
_BYTES_A_CHUNK = 200_000
_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(list[Item]).decode


class Spool:
    """What is judged is thus what was checked, even if the file changes during the run."""

    def __init__(self, items: Iterator[Item], declared: bool = False) -> None:
        """`declared` says that all the labels are a random sample."""
        self.declared, self.has_sample = declared, False
        self._file = SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115 - it lasts as long as this does
        weakref.finalize(self, self._file.close)
        self._sizes: list[int] = []
        self.count, digest, wanted = 0, sha256(), 1
        while chunk := list(islice(items, wanted)):
            labelled = [case for _, case, _ in chunk if has_label(case)]
            data = judged = _encode(chunk)
            if labelled:
                # A label changes no verdict, so it changes neither the digest nor where its chunks end.
                judged = _encode([(position, unlabelled(case), past) for position, case, past in chunk])
            digest.update(judged)
            try:
                self._sizes.append(self._file.write(data))
            except OSError as error:
                raise WorkbenchError(f"The cases do not fit in the temporary folder: {error.strerror}.") from None
            self.count += len(chunk)
            self.has_sample = self.has_sample or any(has_sampled_label(case, declared) for case in labelled)
            wanted = max(1, min(2 * wanted, wanted * _BYTES_A_CHUNK // len(judged)))
        self.digest = digest.hexdigest()

    def __iter__(self) -> Iterator[Item]:
        start = 0
        for size in self._sizes:
            self._file.seek(start)
            start += size
            yield from _decode(self._file.read(size))
