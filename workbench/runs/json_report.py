"""A run as one JSON object, written a case at a time."""

from collections.abc import Iterable
from typing import BinaryIO

import msgspec

from workbench.runs.results import CaseResult, RunTally, Tally


def write_json(stream: BinaryIO, run: str, tally: RunTally, results: Iterable[CaseResult]) -> None:
    encode = msgspec.json.Encoder().encode
    head = encode(
        {"run": run, **_counts(tally), "suites": {name: _counts(suite) for name, suite in tally.suites.items()}}
    )
    stream.write(head.removesuffix(b"}") + b',"cases":[')
    for index, result in enumerate(results):
        stream.write((b",\n" if index else b"\n") + encode(result))
    stream.write(b"\n]}\n")
    stream.flush()


def _counts(tally: Tally) -> dict[str, object]:
    counts = {name: getattr(tally, name) for name in ("ok", "total", "passed", "failed", "errors", "flaky", "usage")}
    return counts | ({"min_pass_rate": tally.min_pass_rate} if tally.min_pass_rate < 1 else {})
