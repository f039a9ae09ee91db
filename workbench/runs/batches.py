"""Results as the store keeps them: in compressed batches, since a trace repeats its case and its neighbours."""

import heapq
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import msgspec
import zstandard

from workbench.document.errors import WorkbenchError
from workbench.document.packed import LEAST_PACKED, compressed
from workbench.results.records import CaseResult, Evidence
from workbench.runs.sharing import read_evidence, without_repeats

_encode = msgspec.json.Encoder().encode
_decode_results = msgspec.json.Decoder(list[CaseResult]).decode
_split = msgspec.json.Decoder(list[msgspec.Raw]).decode


class BatchRow(NamedTuple):
    first: int
    last: int
    """The lowest and the highest position. Cases finish out of turn, so the spans of batches may overlap."""
    faults: int
    results: bytes
    evidence: bytes


def pack(judged: Iterable[tuple[CaseResult, Evidence]]) -> BatchRow:
    results, evidence = zip(*sorted(judged, key=lambda pair: pair[0].position), strict=True)
    faults = sum(result.status != "pass" for result in results)
    packed = (compressed(_encode(part)) for part in (results, list(map(without_repeats, evidence))))
    return BatchRow(results[0].position, results[-1].position, faults, *packed)


def pack_evidence(evidence: Evidence) -> bytes:
    """One case's on its own, for `unpack_evidence`."""
    data = _encode(without_repeats(evidence))
    return compressed(data) if len(data) >= LEAST_PACKED else data


def unpack_evidence(data: bytes) -> Evidence:
    return read_evidence(_unpack(data) if data.startswith(zstandard.FRAME_HEADER) else data)


def _unpack(data: bytes) -> bytes:
    try:
        return zstandard.decompress(data)
    except zstandard.ZstdError:
        raise WorkbenchError("Part of this stored run is damaged. Delete the run, and run it again.") from None


class Batch:
    def __init__(self, results: bytes, evidence: bytes = b"") -> None:
        self.results, self._packed = _decode_results(_unpack(results)), evidence

    def evidence(self, index: int) -> Evidence:
        return read_evidence(self._evidence[index])

    @cached_property
    def indexes(self) -> dict[int, int]:
        """By position."""
        return {result.position: index for index, result in enumerate(self.results)}

    @cached_property
    def _evidence(self) -> list[msgspec.Raw]:
        return _split(_unpack(self._packed))


def in_order(batches: Iterable[Batch]) -> Iterator[tuple[Batch, int]]:
    """Each case by position, as its batch and its index there. The batches come in the order of their first."""
    waiting: list[tuple[int, int, Batch]] = []
    for batch in batches:
        while waiting and waiting[0][0] < batch.results[0].position:
            _, index, earlier = heapq.heappop(waiting)
            yield earlier, index
        for index, result in enumerate(batch.results):
            heapq.heappush(waiting, (result.position, index, batch))
    for _, index, batch in sorted(waiting):
        yield batch, index


class Unstored:
    """The results of a run that has no store, packed as they would be in one."""

    def __init__(self) -> None:
        self._by_suite: dict[int, list[BatchRow]] = {}

    def add(self, suite: int, judged: Iterable[tuple[CaseResult, Evidence]]) -> None:
        self._by_suite.setdefault(suite, []).append(pack(judged))

    def judged(self, suite: int) -> Iterator[tuple[CaseResult, Evidence]]:
        """In the order of the cases, however they finished."""
        batches = (Batch(packed.results, packed.evidence) for packed in sorted(self._by_suite.get(suite, [])))
        for batch, index in in_order(batches):
            yield batch.results[index], batch.evidence(index)
