"""A run as one JSON object, written a case at a time."""

from collections.abc import Iterable
from typing import BinaryIO

import msgspec

from workbench.runs.results import CaseResult, Tally


def write_json(stream: BinaryIO, run: str, tally: Tally, results: Iterable[CaseResult]) -> None:
    encode = msgspec.json.Encoder().encode
    head = encode({"run": run, "ok": tally.ok, **msgspec.structs.asdict(tally)})
    stream.write(head.removesuffix(b"}") + b',"cases":[')
    for index, result in enumerate(results):
        stream.write((b",\n" if index else b"\n") + encode(result))
    stream.write(b"\n]}\n")
    stream.flush()
