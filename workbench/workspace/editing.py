"""A project open for editing: its file and its case files, read and saved together."""

from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Literal

from workbench.cases.files import edited_content, held_cases, is_table, read_records
from workbench.document import edits
from workbench.document.atomic import write_together
from workbench.document.errors import FileError, WorkbenchError
from workbench.document.model import SUFFIX, Project, Record, Suite, same_project
from workbench.document.packed import PackedContent, packed
from workbench.document.project_file import parse_project, read_source, text_to_save
from workbench.document.values import same
from workbench.importers import Imported, importer_for, tool_names
from workbench.runs.checking import held_records, needed_parts, suite_fields
from workbench.workspace.disk_changes import FileVersions
from workbench.workspace.moving import moved, relative_path
from workbench.workspace.outside_files import allow, withheld_cases

_MOST_BYTES_UNPACKED = 20_000_000


class Conflict(WorkbenchError):
    """Files have changed on disk that were also edited here."""

    def __init__(self, paths: list[Path]) -> None:
        super().__init__(f"{' and '.join(path.name for path in paths)} changed on disk.")
        self.paths = paths


class Save:
    """One save of a project as it stood. It shares nothing with its workspace, so any thread may write it."""

    def __init__(self, project: Project, path: Path, edited: Mapping[Path, str], source: str | None) -> None:
        """`edited` are the case files to write, each with its name in the project."""
        self.before, self.path, self.source = project, path, source
        self.records = {file: project.case_files[name] for file, name in edited.items()}
        self._names = list(edited.values())
        self._moved = project if project.path and project.folder == path.parent else moved(project, path.parent)
        self.after = replace(self._moved, path=path)
        self.versions = FileVersions()

    @property
    def cases(self) -> int:
        """How many there are in the files that it writes."""
        inline = [suite.cases for suite in self.before.suites.values() if not isinstance(suite.cases, str)]
        return sum(map(len, [*inline, *self.records.values()]))

    def write(self) -> None:
        """Replace all of the files, or raise WorkbenchError and replace none."""
        project, source = self.before, text_to_save(self._moved, self.path, self.source)
        contents: dict[Path, bytes | PackedContent] = {self.path: source.encode()}
        for name in self._names:
            suite = next(suite for suite in project.suites.values() if suite.cases == name)
            file = project.folder / name
            contents[file] = edited_content(file, project.case_files[name], suite.columns, suite.encoding)
        write_together(contents)
        self.source = source
        for file in *self.records, self.path:
            self.versions.take(file)


class Workspace:
    """Remembers what is on disk, so that a save writes only what was edited and overwrites nobody's change."""

    def __init__(self, original: Path | None = None) -> None:
        self.original = original
        """The other tool's file that the project came from."""
        self.imported: Imported | None = None
        self.versions = FileVersions()
        self._source: str | None = None
        self._saved = Project()
        self._on_disk: dict[Path, tuple[Record, ...]] = {}
        self._waiting: set[str] = set()
        """The case files that were left unread for want of permission."""

    def open(self, path: Path) -> Project:
        """Another tool's file gives a project that has not been saved yet."""
        if importer := importer_for(path):
            self.original, self.imported = path.absolute(), importer.convert(path)
            return self.imported.project
        return self._hold_cases(self._read(path.absolute()))

    def refuse_original(self, path: Path) -> None:
        """Raises FileError where saving to this path would write another tool's file."""
        original = self.original
        is_original = original and original.exists() and path.exists() and path.samefile(original)
        if is_original or importer_for(path.resolve()):
            raise FileError(path, f"A {tool_names()} file is never written to. Choose a name that ends in {SUFFIX}.")

    def is_edited(self, project: Project, file: Path | None = None) -> bool:
        """Whether it differs from what was last read or saved, in one file or in any."""
        edited = {project.file(name) for name in self.edited_cases(project)}
        if file is not None and file != project.path:
            return file in edited
        own = not same_project(replace(project, case_files={}), replace(self._saved, case_files={}))
        return own or (file is None and bool(edited))

    def edited_cases(self, project: Project) -> dict[str, tuple[Record, ...]]:
        used = {suite.cases for suite in project.suites.values() if isinstance(suite.cases, str)}
        held = {name: records for name, records in project.case_files.items() if name in used}
        return {name: records for name, records in held.items() if self._on_disk.get(project.file(name)) is not records}

    def reloaded(self, project: Project, prefer: Literal["disk", "mine"] | None = None) -> Project:
        """With what has changed on disk. A file that was edited here as well needs `prefer`, or is a Conflict."""
        changed = self.versions.changed()
        both = [file for file in changed if self.is_edited(project, file)]
        if both and prefer is None:
            raise Conflict(both)
        for file in both if prefer == "mine" else ():
            self.versions.take(file)
            changed.remove(file)
        if project.path and project.path in changed:
            before, project = project, replace(self._read(project.path), case_files=project.case_files)
            recoded = {name for name, _ in _encodings(project) - _encodings(before)}
            changed += map(project.file, recoded - self.edited_cases(project).keys())
        held = {name: records for name, records in project.case_files.items() if project.file(name) not in changed}
        return self._hold_cases(replace(project, case_files=held))

    def has_allowed_cases(self, project: Project) -> bool:
        """Whether a case file that was withheld may now be read."""
        unread = self._waiting - project.case_files.keys()
        suites = [suite for suite in project.suites.values() if isinstance(suite.cases, str) and suite.cases in unread]
        return any(not withheld_cases(project, suite) for suite in suites)

    def with_allowed_cases(self, project: Project) -> Project:
        """With the case files that were withheld and have since been allowed."""
        held = self._hold_cases(project)
        # One that cannot be read is now a problem like any other, and is read again only once it changes.
        self._waiting -= {suite.cases for suite in held.suites.values() if _is_unreadable(held, suite)}
        return held

    def use_case_file(
        self, project: Project, suite: str, path: Path, columns: Mapping[str, str] | None = None
    ) -> Project:
        """Without `columns` the suite keeps its mapping. A file that has been edited here keeps the edits."""
        name = relative_path(path, project.folder) if project.path else path.absolute().as_posix()
        old = project.suites[suite]
        new = replace(old, cases=name, columns=old.columns if columns is None else columns)
        file = project.file(name)
        edited = {project.file(other): records for other, records in self.edited_cases(project).items()}
        if file in edited:
            deque(held_cases(edited[file], suite_fields(new)), maxlen=0)
            project = _holding(project, name, edited[file])
        else:
            project = self._hold(project, new)
        if not (isinstance(old.cases, str) and project.file(old.cases) == file):
            # To choose a file is to allow it. To map the columns of one that the project came with is not.
            allow(project, [file])
        return edits.put_suite(project, suite, new)

    def use_copy(self, project: Project, suite: str, suffix: str) -> Project:
        """Go on in a new file beside the suite's own, written at the next save. Suites that read it alike follow."""
        old = project.suites[suite]
        source = PurePosixPath(str(old.cases))
        names = (str(source.with_name(f"{source.stem}{f'-{n}' * (n > 1)}{suffix}")) for n in count(1))
        name = next(each for each in names if each not in project.case_files and not (project.folder / each).exists())
        records = project.case_files[str(old.cases)]
        if not is_table(Path(name)):
            records = tuple(map(suite_fields(old).counted, records))
        self.versions.take(project.file(name))
        self._on_disk.pop(project.file(name), None)
        suites = {
            key: replace(each, cases=name, encoding="") if _read_alike(project, each, old) else each
            for key, each in project.suites.items()
        }
        return replace(project, suites=suites, case_files={**project.case_files, name: records})

    def save(self, project: Project, path: Path) -> Project:
        """The project as it now stands at `path`. In another folder it still points to the same files."""
        save = self.begin_save(project, path)
        save.write()
        self.end_save(save)
        return save.after

    def begin_save(self, project: Project, path: Path) -> Save:
        """What is to be written. Until `end_save`, nothing may be reloaded, and no other save may begin."""
        path = path.absolute()
        self.refuse_original(path)
        edited = {project.file(name): name for name in self.edited_cases(project)}
        if changed := [file for file in self.versions.changed() if file in edited or file == path]:
            raise Conflict(changed)
        return Save(project, path, edited, self._source)

    def end_save(self, save: Save) -> None:
        """Note that it has been written. Edits that were made meanwhile still count as edits."""
        self._on_disk |= save.records
        self.versions.forget(save.before.path)
        self.versions.update(save.versions)
        self._source, self._saved = save.source, save.after

    def _read(self, path: Path) -> Project:
        with self.versions.reading(path):
            source = read_source(path)
            self._saved, self._source = parse_project(source, path), source
        return self._saved

    def _hold_cases(self, project: Project) -> Project:
        for suite in project.suites.values():
            if not isinstance(suite.cases, str) or suite.cases in project.case_files:
                continue
            file = project.file(suite.cases)
            if other_names := _names_of(project, file):
                project = _holding(project, suite.cases, project.case_files[other_names[0]])
                continue
            if withheld_cases(project, suite):
                self._waiting.add(suite.cases)
                continue
            self.versions.take(file)
            # A case file that cannot be read is one of the project's problems, and is never written.
            with suppress(FileError):
                project = self._hold(project, suite)
        return project

    def _hold(self, project: Project, suite: Suite) -> Project:
        name = str(suite.cases)
        file = project.file(name)
        with self.versions.reading(file):
            needed = needed_parts(project, suite)
            read = read_records(project.folder / name, suite.columns, needed, suite.encoding)
            records = tuple(map(packed, read) if _is_large(file) else read)
        # Undo steps hold the records that were read before, and must not count as edits.
        if same(records, self._on_disk.get(file)):
            records = self._on_disk[file]
        self._on_disk[file] = records
        return _holding(project, name, records)


def _is_large(file: Path) -> bool:
    try:
        return file.stat().st_size > _MOST_BYTES_UNPACKED
    except OSError:
        return False


def _is_unreadable(project: Project, suite: Suite) -> bool:
    return held_records(project, suite) is None and not withheld_cases(project, suite)


def _names_of(project: Project, file: Path) -> list[str]:
    return [name for name in project.case_files if project.file(name) == file]


def _holding(project: Project, name: str, records: tuple[Record, ...]) -> Project:
    """One file has one list of records, under every name that leads to it."""
    names = [name, *_names_of(project, project.file(name))]
    return replace(project, case_files={**project.case_files, **dict.fromkeys(names, records)})


def _read_alike(project: Project, one: Suite, other: Suite) -> bool:
    if not isinstance(one.cases, str) or not isinstance(other.cases, str):
        return False
    return project.file(one.cases) == project.file(other.cases) and one.columns == other.columns


def _encodings(project: Project) -> set[tuple[str, str]]:
    return {(suite.cases, suite.encoding) for suite in project.suites.values() if isinstance(suite.cases, str)}
