"""A run cut down to what a comparison needs."""

from collections.abc import Iterable, Iterator
from statistics import median
from threading import Event
from typing import NamedTuple

import msgspec

from workbench.document.errors import WorkbenchError
from workbench.nodes.families.leaks import leaks_named
from workbench.results.descriptions import part_text
from workbench.results.records import CaseResult, Evidence, Status
from workbench.results.review import Review
from workbench.runs.identity import Identity, digest, identify
from workbench.runs.lookup import lineage
from workbench.runs.store import Store, StoredRun

_HINT_LENGTH = 80


class Entry(Identity, frozen=True, gc=False):
    """A case with all its repeats."""

    suite: str
    position: int
    status: Status
    faults: tuple[tuple[str, Status], ...]
    """The checks that did not pass. A fault of the case as a whole has no name."""
    judged: bytes
    """A digest of the output, recorded or made."""
    hint: str
    """The start of its input, or else of its output."""
    members: frozenset[tuple[tuple[str, ...], str]] = frozenset()
    """Its leaks, and the members of its Check Groups that did not pass: the names from its check down, and a status."""


class LatencySummary(msgspec.Struct, frozen=True):
    """Seconds for one repeat of a case."""

    median: float
    p95: float


class ComparedRun(NamedTuple):
    run: StoredRun
    entries: dict[str, list[Entry]]
    """By suite."""
    whole: set[str]
    """The suites of which it reached every case."""
    target: LatencySummary | None
    validator: LatencySummary | None


def read_compared(store: Store, run: StoredRun, stop: Event | None = None) -> ComparedRun:
    entries: dict[str, list[Entry]] = {}
    target: list[float] = []
    validator: list[float] = []
    for index, suite in enumerate(run.snapshot.suite_names):
        found = entries[suite] = []
        for result, evidence in unless_stopped(store.judged(run.id, index), stop):
            entry = entry_of(result, evidence)
            if entry.faults and evidence.validator and any(one.children for one in evidence.validator.details.values()):
                members = entry.members | _faulty_members(Review(run.snapshot, result, evidence))
                entry = msgspec.structs.replace(entry, members=members)
            found.append(entry)
            for repeat in evidence, *evidence.others:
                if not repeat.recorded:
                    target.append(repeat.seconds)
                if repeat.validator:
                    validator.append(sum(repeat.validator.nanoseconds) / 1e9)
    finished = {suite.name for suite in run.snapshot.suites if len(entries[suite.name]) == suite.total}
    whole = set() if _narrowed(store, run) else finished
    return ComparedRun(run, entries, whole, latency_of(target), latency_of(validator))


def unless_stopped(
    judged: Iterable[tuple[CaseResult, Evidence]], stop: Event | None
) -> Iterator[tuple[CaseResult, Evidence]]:
    """Raises WorkbenchError once `stop` is set."""
    for case in judged:
        if stop and stop.is_set():
            raise WorkbenchError("The comparison was stopped.")
        yield case


def read_evidence(store: Store, run: StoredRun, entry: Entry) -> tuple[CaseResult, Evidence]:
    return store.case(run.id, run.snapshot.suite_names.index(entry.suite), entry.position)


def _narrowed(store: Store, run: StoredRun) -> bool:
    """Outputs that were judged again are only as many as their own run had."""
    sources = lineage(store, run)
    return bool(sources[-1].snapshot.scope.outputs_of) or any(one.snapshot.scope.narrowed for one in sources)


def entry_of(result: CaseResult, evidence: Evidence) -> Entry:
    """What a comparison keeps of a case."""
    case = evidence.case
    hint = " ".join(part_text(case.shown_input or evidence.output)[:_HINT_LENGTH].split())
    return Entry(
        **msgspec.structs.asdict(identify(case)),
        suite=result.suite,
        position=result.position,
        status=result.status,
        faults=_faults(result),
        judged=digest(evidence.output),
        hint=hint,
        members=frozenset(
            ((check.name, leak), "fail") for check in result.faults() for leak in leaks_named(check.reason)
        ),
    )


def _faults(result: CaseResult) -> tuple[tuple[str, Status], ...]:
    if result.status == "pass":
        return ()
    faults = tuple((check.name, check.status) for check in result.checks if check.status != "pass")
    # No check's own rate covers a fault of the case as a whole, such as a target that failed.
    return (*faults, ("", result.status)) if result.reason or not faults else faults


def _faulty_members(review: Review) -> frozenset[tuple[tuple[str, ...], str]]:
    found = set()
    for check in review.result.checks:
        names = [check.name]
        for row in review.members(check.name) if check.status != "pass" else ():
            names[row.depth + 1 :] = [row.member.name]
            if row.member.weight and row.member.status in ("fail", "error"):
                found.add((tuple(names), row.member.status))
    return frozenset(found)


def latency_of(seconds: list[float]) -> LatencySummary | None:
    """Sorts the list."""
    seconds.sort()
    return LatencySummary(median(seconds), seconds[(len(seconds) * 95 - 1) // 100]) if seconds else None
