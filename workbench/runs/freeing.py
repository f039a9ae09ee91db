"""Deleting runs, also on a full disk, where SQLite has no room to note what it deletes."""

import os
import sqlite3
from collections.abc import Collection, Sequence
from contextlib import closing, suppress
from pathlib import Path

from workbench.document.atomic import write_atomically
from workbench.document.database import database_uri
from workbench.document.errors import FileError
from workbench.document.folders import user_folder
from workbench.runs.lookup import can_be_baseline
from workbench.runs.store import FILE, VERSION, Store, StoredRun, stored_run

_WAL_MARK = slice(18, 20)
"""The bytes of a SQLite file's header that are 2 where it keeps a write-ahead log."""


def delete_runs(folder: Path, project: str, delete: Collection[str], keep: int | None) -> None:
    """Delete the named runs, and prune the project's to `keep`. Raises WorkbenchError."""
    try:
        with Store(folder) as store:
            for run in delete:
                store.delete(run)
            if keep is not None:
                prune(store, project, keep)
        return
    except FileError:
        if not (folder / FILE).is_file():
            raise
    # Outside the handler, whose exception keeps a connection that failed to open alive.
    _rewrite(folder, project, delete, keep)


def prune(store: Store, project: str, keep: int) -> None:
    """Delete all but the newest runs and those that the gate needs for them."""
    for run in _spare(list(store.runs(project)), keep):
        store.delete(run)


def _spare(runs: Sequence[StoredRun], keep: int) -> list[str]:
    """The runs, given newest first, that can go without changing the baseline of the newest `keep`."""
    lineages: dict[str, list[StoredRun]] = {}
    for run in reversed(runs):
        lineages[run.id] = [run, *lineages.get(run.snapshot.scope.outputs_of, [])]
    needed = set()
    for kept in runs[: max(keep, 0)]:
        needed.add(kept.id)
        # Outputs that the gate refused would pass for good ones if the run that made them were forgotten.
        if not can_be_baseline(lineages[kept.id][1:], kept.snapshot):
            needed.update(run.id for run in lineages[kept.id])
        alike = (run for run in runs if set(run.snapshot.project_suites) == set(kept.snapshot.project_suites))
        for run in alike:
            if can_be_baseline(lineages[run.id], kept.snapshot):
                needed.add(run.id)
                break
    return [run.id for run in runs if run.id not in needed and run.state != "running"]


def _rewrite(folder: Path, project: str, delete: Collection[str], keep: int | None) -> None:
    """Replace the store with one of the runs that stay. It fails if another process has the store open."""
    path = (folder / FILE).resolve()
    try:
        with closing(sqlite3.connect(database_uri(path.absolute(), "rw"), timeout=1, uri=True)) as store:
            # In this mode SQLite reads its log without making the file that indexes it.
            store.execute("PRAGMA locking_mode = EXCLUSIVE")
            if store.execute("PRAGMA user_version").fetchone()[0] > VERSION:
                raise FileError(path, "This was stored by a newer Validation Workbench. Upgrade to open it.")
            runs = store.execute("SELECT project, id, started, ended, tally, snapshot FROM runs ORDER BY id DESC")
            left = [(owner, row) for owner, *row in runs if str(row[0]) not in delete]
            kept = {row[0] for _, row in left}
            if keep is not None:
                own = [stored_run(*row) for owner, row in left if owner == project]
                kept -= set(map(int, _spare(own, keep)))
            image = _copy_of(store, kept)
        if kept:
            _swap(path, bytes(image))
        else:
            _drop_log(path)
            path.write_bytes(image)
    except (sqlite3.Error, OSError) as error:
        raise FileError(path, f"The store cannot be used: {error}.") from None


def _swap(path: Path, image: bytes) -> None:
    """Put the image in the store's place, so that at every moment the path leads to a whole store.

    While the old file's space is freed and filled again, the path is a link to a copy in the user's own folder.
    """
    name = f"runs-{os.urandom(8).hex()}"
    copy = user_folder("data") / f"{name}.sqlite"
    link, back = path.with_name(f".{name}.link"), path.with_name(f".{name}.tmp")
    try:
        copy.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(copy, image)
        link.symlink_to(copy.absolute())
    except (OSError, FileError):
        with suppress(OSError):
            copy.unlink()
        raise FileError(
            path,
            f"There is no room to delete runs without risk to the others, so nothing was deleted. Free "
            f"{len(image) // 1_000_000 + 1} MB on this disk, or delete all runs with --keep 0.",
        ) from None
    link.replace(path)
    _drop_log(path)
    write_atomically(back, image)
    back.replace(path)
    copy.unlink()


def _drop_log(path: Path) -> None:
    for suffix in "-wal", "-shm":
        path.with_name(path.name + suffix).unlink(missing_ok=True)


def _copy_of(store: sqlite3.Connection, runs: Collection[int]) -> bytearray:
    """The file of a store that has only these runs."""
    with closing(sqlite3.connect(":memory:")) as copy:
        for setting in "page_size", "auto_vacuum", "user_version":
            (value,) = store.execute(f"PRAGMA {setting}").fetchone()
            copy.execute(f"PRAGMA {setting} = {value}")
        tables = "SELECT name, sql FROM sqlite_master WHERE type = 'table' AND name != 'sqlite_sequence'"
        for table, definition in store.execute(tables).fetchall():
            copy.execute(definition)
            column = "id" if table == "runs" else "run"
            for run in runs:
                for row in store.execute(f"SELECT * FROM {table} WHERE {column} = ?", (run,)):
                    copy.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
        # So that no later run gets the number of a deleted one.
        copy.execute("DELETE FROM sqlite_sequence")
        copy.executemany("INSERT INTO sqlite_sequence VALUES (?, ?)", store.execute("SELECT * FROM sqlite_sequence"))
        copy.commit()
        image = bytearray(copy.serialize())
    image[_WAL_MARK] = b"\2\2"
    return image
