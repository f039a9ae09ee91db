"""A project open for editing: its file and its case files, read and saved together."""

import os
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from workbench.cases.files import read_records, write_records
from workbench.document import edits
from workbench.document.errors import FileError
from workbench.document.model import SUFFIX, Project, Record
from workbench.document.project_file import parse_project, read_source, save_project
from workbench.shipped import EXAMPLES

FIRST_EXAMPLE = "orders"


class Workspace:
    """Remembers what is on disk, so that a save writes only what was edited."""

    def __init__(self) -> None:
        self._source: str | None = None
        self._on_disk: dict[Path, tuple[Record, ...]] = {}

    def open(self, path: Path) -> Project:
        source = read_source(path)
        project = parse_project(source, path)
        self._source = source
        for suite in project.suites.values():
            # A case file that cannot be read is one of the project's problems, and is never written.
            if isinstance(suite.cases, str) and suite.cases not in project.case_files:
                with suppress(FileError):
                    project = self._hold(project, suite.cases)
        return project

    def use_case_file(self, project: Project, suite: str, path: Path) -> Project:
        name = _relative(path, project.folder) if project.path else path.absolute().as_posix()
        if name not in project.case_files:
            project = self._hold(project, name)
        return edits.put_suite(project, suite, replace(project.suites[suite], cases=name))

    def save(self, project: Project, path: Path) -> Project:
        """The project as it now stands at `path`. In another folder it still points to the same case files."""
        path = path.absolute()
        used = {suite.cases for suite in project.suites.values() if isinstance(suite.cases, str)}
        for name in used & project.case_files.keys():
            file, records = project.folder / name, project.case_files[name]
            if self._on_disk.get(file.resolve()) is not records:
                write_records(file, records)
                self._on_disk[file.resolve()] = records
        if project.path is None or project.folder != path.parent:
            project = _moved(project, path.parent)
        self._source = save_project(project, path, self._source)
        return replace(project, path=path)

    def _hold(self, project: Project, name: str) -> Project:
        file = project.folder / name
        records = self._on_disk[file.resolve()] = tuple(read_records(file))
        return replace(project, case_files={**project.case_files, name: records})


def example_names() -> list[str]:
    return sorted(path.name.removesuffix(SUFFIX) for path in EXAMPLES.glob(f"*{SUFFIX}"))


def example_copy(name: str) -> Path:
    """The user's own copy of an example. Files that they already have are left alone."""
    from platformdirs import user_data_path

    folder = user_data_path("validation-workbench", appauthor=False) / "examples"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for file in EXAMPLES.iterdir():
            if file.is_file() and not (folder / file.name).exists():
                shutil.copyfile(file, folder / file.name)
    except OSError as error:
        raise FileError(folder, f"Cannot copy the examples here: {error.strerror}.") from None
    return folder / f"{name}{SUFFIX}"


def _relative(path: Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()
    except ValueError:
        # Another drive, on Windows.
        return path.resolve().as_posix()


def _moved(project: Project, folder: Path) -> Project:
    def rebase(name: str) -> str:
        return _relative(project.folder / name, folder)

    suites = {
        name: replace(suite, cases=rebase(suite.cases)) if isinstance(suite.cases, str) else suite
        for name, suite in project.suites.items()
    }
    return replace(project, suites=suites, case_files={rebase(name): held for name, held in project.case_files.items()})
