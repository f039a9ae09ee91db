"""Runs and their results in SQLite."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from functools import cache
from itertools import starmap
from operator import is_not
from pathlib import Path
from tempfile import TemporaryDirectory
from time import time
from typing import Literal, NamedTuple

import msgspec

from workbench.document.database import Database, database_uri
from workbench.document.errors import WorkbenchError
from workbench.document.model import Project
from workbench.results.records import CaseResult, Evidence, RunTally
from workbench.results.snapshot import Snapshot
from workbench.runs.batches import Batch, in_order, pack

FOLDER = ".workbench"
FILE = "runs.sqlite"
VERSION = 1

_SCHEMA = """
CREATE TABLE IF NOT EXISTS runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT, project TEXT NOT NULL, started REAL NOT NULL, ended REAL,
    tally BLOB NOT NULL, snapshot BLOB NOT NULL
);
CREATE TABLE IF NOT EXISTS batches (
    run INTEGER NOT NULL, suite INTEGER NOT NULL, first INTEGER NOT NULL, last INTEGER NOT NULL,
    faults INTEGER NOT NULL, results BLOB NOT NULL, evidence BLOB NOT NULL,
    UNIQUE (run, suite, first)
);
"""
_RUNS = "SELECT id, started, ended, tally, snapshot FROM runs"
_encode = msgspec.json.Encoder().encode


class StoredRun(NamedTuple):
    id: str
    started: float
    ended: float | None
    state: Literal["running", "finished", "stopped"]
    tally: RunTally
    snapshot: Snapshot

    @property
    def title(self) -> str:
        """Its name, or else its number."""
        return self.snapshot.name or f"Run {self.id}"


def default_folder(project: Project) -> Path:
    return project.folder / FOLDER if project.path else Path(_scratch().name)


@cache
def _scratch() -> TemporaryDirectory[str]:
    """The runs of a project that was never saved last as long as the process."""
    return TemporaryDirectory(prefix="workbench-", ignore_cleanup_errors=True)


def stored_run(number: int, started: float, ended: float, counts: bytes, data: bytes) -> StoredRun:
    """The run in a row of the store. Whether an unfinished one is still going on is not in the row."""
    tally, snapshot = msgspec.json.decode(counts, type=RunTally), msgspec.json.decode(data, type=Snapshot)
    return StoredRun(
        str(number), started, ended, "finished" if tally.done == tally.total else "stopped", tally, snapshot
    )


class Store(Database):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder / FILE, _SCHEMA, VERSION)
        self._claims: dict[str, sqlite3.Connection] = {}
        self._last_opened: dict[tuple[str, int], Batch] = {}

    def close(self) -> None:
        for run in list(self._claims):
            self.release(run)
        super().close()

    def begin(self, snapshot: Snapshot) -> str:
        with self._faults(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            self.check_name(snapshot.project, snapshot.name)
            insert = "INSERT INTO runs (project, started, tally, snapshot) VALUES (?, ?, ?, ?)"
            row = snapshot.project, time(), _encode(snapshot.blank_tally()), _encode(snapshot)
            run = str(self._db.execute(insert, row).lastrowid)
            self.claim(run)
        return run

    def claim(self, run: str) -> None:
        """Mark a run as this process's own, by a file lock that even a kill releases."""
        with self._faults():
            lock = sqlite3.connect(self._lock_path(run), timeout=1, check_same_thread=False)
            try:
                lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
            except sqlite3.OperationalError as error:
                lock.close()
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
                raise WorkbenchError(f"Run {run} is still going on.") from None
        self._claims[run] = lock

    def release(self, run: str) -> None:
        self._claims.pop(run).close()
        with suppress(OSError):
            self._lock_path(run).unlink()

    def add(self, run: str, suite: int, judged: Iterable[tuple[CaseResult, Evidence]], tally: RunTally) -> None:
        """`tally` counts these too, and is written with them."""
        row = pack(judged)
        with self._faults(), self._db:
            self._db.execute("INSERT INTO batches VALUES (?, ?, ?, ?, ?, ?, ?)", (run, suite, *row))
            self._db.execute("UPDATE runs SET tally = ?, ended = ? WHERE id = ?", (_encode(tally), time(), run))

    def revise(self, run: str, snapshot: Snapshot) -> None:
        """Replace what a run says of itself. Its results, its name and its note stay."""
        with self._faults(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            stored = self.run(run).snapshot
            self._set_snapshot(run, msgspec.structs.replace(snapshot, name=stored.name, note=stored.note))

    def amend(self, run: str, suite: int, change: Callable[[CaseResult, Evidence], Evidence]) -> None:
        """Replace the evidence of a suite's cases with what `change` gives. To leave one, it gives that one back."""
        with self._faults(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            rows = self._db.execute("SELECT rowid FROM batches WHERE run = ? AND suite = ?", (run, suite)).fetchall()
            for (row,) in rows:
                query = "SELECT results, evidence FROM batches WHERE rowid = ?"
                batch = Batch(*self._db.execute(query, (row,)).fetchone())
                old = [batch.evidence(index) for index in range(len(batch.results))]
                new = list(map(change, batch.results, old))
                if any(map(is_not, old, new)):
                    packed = pack(zip(batch.results, new, strict=True))
                    self._db.execute("UPDATE batches SET evidence = ? WHERE rowid = ?", (packed.evidence, row))
        self._last_opened.pop((run, suite), None)

    def describe(self, run: str, name: str | None = None, note: str | None = None) -> None:
        """Give a run a name or a note. An empty one removes it, and None leaves it. Raises WorkbenchError."""
        with self._faults(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            snapshot = self.run(run).snapshot
            if name is not None:
                snapshot = msgspec.structs.replace(snapshot, name=self.check_name(snapshot.project, name, run))
            if note is not None:
                snapshot = msgspec.structs.replace(snapshot, note=note.strip())
            self._set_snapshot(run, snapshot)

    def check_name(self, project: str, name: str, run: str = "") -> str:
        """The name with its spaces tidied. Raises WorkbenchError if it would stand for another run than this."""
        name = " ".join(name.split())
        if name.lower().removeprefix("run ").isdecimal() or name.lower() in ("last", "previous"):
            raise WorkbenchError(f'A run cannot be named "{name}": numbers, last and previous already stand for runs.')
        if (other := self.named(project, name)) and other.id != run:
            raise WorkbenchError(f'Run {other.id} is already named "{other.title}". Rename it, or choose another name.')
        return name

    def named(self, project: str, name: str) -> StoredRun | None:
        """The project's run with this name, in any letter case."""
        wanted = " ".join(name.split()).casefold()
        if not wanted or wanted.isdecimal():
            return None
        return next((run for run in self.runs(project) if run.snapshot.name.casefold() == wanted), None)

    def _set_snapshot(self, run: str, snapshot: Snapshot) -> None:
        self._db.execute("UPDATE runs SET snapshot = ? WHERE id = ?", (_encode(snapshot), run))

    def run(self, run: str) -> StoredRun:
        for stored in self._runs(f"{_RUNS} WHERE id = ?", run):
            return stored
        raise WorkbenchError(f'There is no run "{run}" in {self.path}.')

    def runs(self, project: str) -> Iterator[StoredRun]:
        """Newest first. Projects in one folder share a store."""
        return self._runs(f"{_RUNS} WHERE project = ? ORDER BY id DESC", project)

    def results(self, run: str, *, faults_only: bool = False) -> Iterator[CaseResult]:
        """In the order of the suites and their cases, however they finished."""
        for suite in range(len(self.run(run).snapshot.suites)):
            for batch, index in in_order(self._batches("results", run, suite, int(faults_only))):
                if not faults_only or batch.results[index].status != "pass":
                    yield batch.results[index]

    def judged(self, run: str, suite: int, start: int = 0) -> Iterator[tuple[CaseResult, Evidence]]:
        """A suite's cases in order, from the position `start` on."""
        for batch, index in in_order(self._batches("results, evidence", run, suite, start=start)):
            if batch.results[index].position >= start:
                yield batch.results[index], batch.evidence(index)

    def positions(self, run: str, suite: int) -> Iterator[int]:
        return (batch.results[index].position for batch, index in in_order(self._batches("results", run, suite)))

    def evidence(self, run: str, suite: int, position: int) -> Evidence:
        return self.case(run, suite, position)[1]

    def case(self, run: str, suite: int, position: int) -> tuple[CaseResult, Evidence]:
        # Neighbours are often asked for in turn.
        batch = self._last_opened.get((run, suite))
        if batch is None or position not in batch.indexes:
            where = "run = ? AND suite = ? AND ? BETWEEN first AND last ORDER BY first DESC"
            with self._faults():
                rows = self._db.execute(f"SELECT results, evidence FROM batches WHERE {where}", (run, suite, position))
                batch = next((found for found in starmap(Batch, rows) if position in found.indexes), None)
            if batch is None:
                raise WorkbenchError(f"Run {run} has no such case in {self.path}.")
            self._last_opened[run, suite] = batch
        return batch.results[batch.indexes[position]], batch.evidence(batch.indexes[position])

    def delete(self, run: str) -> None:
        self.claim(run := self.run(run).id)
        with self._faults():
            with self._db:
                self._db.execute("DELETE FROM batches WHERE run = ?", (run,))
                self._db.execute("DELETE FROM runs WHERE id = ?", (run,))
            self._db.executescript("PRAGMA incremental_vacuum")
        self.release(run)

    def _batches(self, columns: str, run: str, suite: int, least_faults: int = 0, start: int = 0) -> Iterator[Batch]:
        query = (
            f"SELECT {columns} FROM batches WHERE run = ? AND suite = ? AND faults >= ? AND last >= ? ORDER BY first"
        )
        with self._faults():
            yield from starmap(Batch, self._db.execute(query, (run, suite, least_faults, start)))

    def _runs(self, query: str, key: str) -> Iterator[StoredRun]:
        with self._faults():
            rows = self._db.execute(query, (key,)).fetchall()
        for row in rows:
            run = stored_run(*row)
            yield run._replace(state="running") if run.state == "stopped" and self._claimed(run.id) else run

    def _claimed(self, run: str) -> bool:
        try:
            with closing(sqlite3.connect(database_uri(self._lock_path(run), "ro"), timeout=0, uri=True)) as lock:
                lock.execute("PRAGMA user_version")
        except sqlite3.OperationalError as error:
            return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
        return False

    def _lock_path(self, run: str) -> Path:
        return self.path.absolute().with_name(f"run-{run}.lock")
