"""Runs and their results in SQLite. A Store serves one thread at a time."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from time import time
from typing import Literal, NamedTuple

import msgspec

from workbench.document.database import Database
from workbench.document.errors import WorkbenchError
from workbench.document.model import Project
from workbench.runs.results import CaseResult, Evidence
from workbench.runs.snapshot import Snapshot

FOLDER = ".workbench"
VERSION = 1

_SCHEMA = """
CREATE TABLE IF NOT EXISTS runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT, started REAL NOT NULL, ended REAL, state TEXT NOT NULL, snapshot BLOB NOT NULL
);
CREATE TABLE IF NOT EXISTS results (
    run INTEGER NOT NULL, suite INTEGER NOT NULL, position INTEGER NOT NULL,
    status TEXT NOT NULL, result BLOB NOT NULL, evidence BLOB NOT NULL,
    UNIQUE (run, suite, position)
);
"""
_encode = msgspec.json.Encoder().encode
_decode_result = msgspec.json.Decoder(CaseResult).decode

RunState = Literal["running", "finished", "stopped"]


class StoredRun(NamedTuple):
    id: str
    started: float
    ended: float | None
    state: RunState
    snapshot: Snapshot


def default_folder(project: Project) -> Path:
    if project.path:
        return project.folder / FOLDER
    from platformdirs import user_cache_path

    return user_cache_path("validation-workbench", appauthor=False) / "unsaved"


class Store(Database):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder / "runs.sqlite", _SCHEMA, VERSION)

    def begin(self, snapshot: Snapshot) -> str:
        with self._faults(), self._db:
            insert = "INSERT INTO runs (started, state, snapshot) VALUES (?, 'running', ?)"
            return str(self._db.execute(insert, (time(), _encode(snapshot))).lastrowid)

    def add(self, run: str, suite: int, judged: Iterable[tuple[CaseResult, Evidence]]) -> None:
        rows = ((run, suite, item.position, item.status, _encode(item), _encode(evidence)) for item, evidence in judged)
        with self._faults(), self._db:
            self._db.executemany("INSERT INTO results VALUES (?, ?, ?, ?, ?, ?)", rows)

    def end(self, run: str, state: RunState) -> None:
        with self._faults(), self._db:
            self._db.execute("UPDATE runs SET ended = ?, state = ? WHERE id = ?", (time(), state, run))

    def run(self, run: str) -> StoredRun:
        with self._faults():
            row = self._db.execute("SELECT started, ended, state, snapshot FROM runs WHERE id = ?", (run,)).fetchone()
        if row is None:
            raise WorkbenchError(f'There is no run "{run}" in {self.path}.')
        return StoredRun(run, row[0], row[1], row[2], msgspec.json.decode(row[3], type=Snapshot))

    def results(self, run: str, *, faults_only: bool = False) -> Iterator[CaseResult]:
        """In the order of the suites and their cases, however they finished."""
        query = "SELECT result FROM results WHERE run = ? AND NOT (? AND status = 'pass') ORDER BY suite, position"
        with self._faults():
            for (data,) in self._db.execute(query, (run, faults_only)):
                yield _decode_result(data)

    def evidence(self, run: str, suite: int, position: int) -> Evidence:
        query = "SELECT evidence FROM results WHERE run = ? AND suite = ? AND position = ?"
        with self._faults():
            row = self._db.execute(query, (run, suite, position)).fetchone()
        if row is None:
            raise WorkbenchError(f"Run {run} has no such case in {self.path}.")
        return msgspec.json.decode(row[0], type=Evidence)
