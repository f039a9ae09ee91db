"""Putting a report where it was asked for."""

import errno
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from workbench.document.errors import FileError
from workbench.runs.store import Store


def write_report(kind: str, path: Path, store: Store, run: str) -> None:
    """The kind is junit, html, csv, markdown or json: a module here with `write(stream, store, run)`."""
    stored, report = store.run(run), import_module(f"workbench.runs.reports.{kind}_report")
    with _faults(path), _opened(path) as stream:
        report.write(stream, store, stored)


def check_paths(paths: Iterable[Path], sources: Iterable[Path]) -> None:
    """Before a run: raise what writing would, or if a report would replace another, or a file that the run reads."""
    taken = dict.fromkeys(map(os.path.realpath, sources), "the project or its cases")
    for path in paths:
        with _faults(path):
            if _shared(path) is None:
                with _draft(path) as (_, target):
                    if str(target) in taken:
                        raise FileError(path, f"A report here would replace {taken[str(target)]}.")
                    taken[str(target)] = "another report"


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    if (shared := _shared(path)) is not None:
        with open(shared, "ab", closefd=isinstance(shared, Path)) as stream:
            yield stream
        return
    with _draft(path) as (draft, target):
        with draft.open("wb") as stream:
            yield stream
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)


def _shared(path: Path) -> Path | int | None:
    """The file or descriptor to add to, where others write there too and it must not be replaced."""
    if not path.exists():
        return None
    if path.is_dir():
        raise IsADirectoryError(errno.EISDIR, "it is a folder")
    for descriptor in 1, 2:
        with suppress(OSError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return descriptor
    if not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, "it is read-only")
    return path if not path.is_file() or path == Path(os.environ.get("GITHUB_STEP_SUMMARY", "")) else None


@contextmanager
def _draft(path: Path) -> Iterator[tuple[Path, Path]]:
    """Where to write, and the file that it then replaces."""
    target = Path(os.path.realpath(path))
    if not target.parent.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=target.parent) as folder:
        yield Path(folder, target.name), target


@contextmanager
def _faults(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FileError(path, f"Cannot write the report: {error.strerror}.") from None
