"""A suite's dealings with case files: choosing one, its columns, copies and exports."""

from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFileDialog, QWidget

from workbench.cases.columns import PREVIEW_ROWS, Mapper, absent_columns, keys_of
from workbench.cases.export import export
from workbench.cases.files import SUFFIXES, ColumnsError, first_records, is_recording, is_table, is_workbook
from workbench.cases.sheet import Records
from workbench.cases.source import EncodingError, Source
from workbench.document import edits
from workbench.document.errors import EditError, FileError, WorkbenchError
from workbench.document.fields import Fields
from workbench.document.model import Project
from workbench.gui.permission import may_use
from workbench.gui.project_files import CASE_FILTER, ProjectFiles
from workbench.gui.session import Session
from workbench.gui.suites.columns_dialog import ColumnsDialog
from workbench.gui.suites.encoding_dialog import EncodingDialog, ask_encoding
from workbench.gui.waiting import awaited
from workbench.gui.widgets import ask, may_write
from workbench.runs.checking import held_records, needed_parts, suite_fields
from workbench.workspace.outside_files import withheld_cases

_EXPORTS = {
    "Excel (*.xlsx)": ".xlsx",
    "CSV (*.csv)": ".csv",
    "TSV (*.tsv)": ".tsv",
    "JSON Lines (*.jsonl)": ".jsonl",
    "JSON (*.json)": ".json",
    "YAML (*.yaml)": ".yaml",
}
_COPIES = {"CSV Copy": ".csv", "JSON Lines Copy": ".jsonl"}
_ABOUT_COPY = "The suite can go on in a copy beside it, which is written when you save. The original stays as it is."


class CaseFiles:
    def __init__(self, page: QWidget, session: Session, files: ProjectFiles) -> None:
        self._page, self._session, self._files = page, session, files
        # The window shows the project before it asks anything about it.
        session.opened.connect(lambda: QTimer.singleShot(0, page, self._ask_for_missing_encodings))

    def allow(self) -> None:
        """Ask whether the shown suite's file, which is outside the project, may be read."""
        project = self._session.project
        if may_use(self._page, project, withheld_cases(project, project.suites[self._session.place.name])):
            self._session.machine_changed.emit()
            self._files.read_allowed_cases()
            self._ask_for_missing_encodings()

    def choose(self) -> None:
        chosen, _ = QFileDialog.getOpenFileName(
            self._page, "Use Case File", str(self._session.project.folder), CASE_FILTER
        )
        if chosen:
            self.use(Path(chosen))

    def use(self, path: Path) -> None:
        inline = self._session.project.suites[self._session.place.name].cases
        question = "The file takes the place of the cases that are in the project."
        if isinstance(inline, str) or not inline or ask(self._page, question, "", ["Replace", "Cancel"]) == "Replace":
            self._use_new(path, _known_encoding(self._session.project, path))

    def map_columns(self) -> None:
        project = self._session.project
        suite = project.suites[self._session.place.name]
        if isinstance(suite.cases, str):
            path = project.folder / suite.cases
            self._explaining("The columns cannot be used.", lambda: self._use(path, suite.encoding, asking=True))

    def choose_encoding(self) -> None:
        """Read the shown suite's file again, in an encoding that the user picks."""
        project, name = self._session.project, self._session.place.name
        if project.suites[name].cases in self._files.workspace.edited_cases(project):
            ask(self._page, "The cases have unsaved edits.", "Save or undo them before changing the encoding.")
        else:
            self._ask_encoding_of(name)

    def copy(self) -> None:
        name = self._session.place.name
        table = suite_fields(self._session.project.suites[name]).table
        choices = [*_COPIES] if table else ["JSON Lines Copy"]
        if suffix := _COPIES.get(ask(self._page, _ABOUT_COPY, "", [*choices, "Cancel"])):
            self._session.edit("Continue in a copy", partial(self._in_copy, name, suffix))

    def editable(self, project: Project, suite: str) -> Project:
        """A workbook or a recording is never overwritten, so its first edit moves the suite to a copy."""
        held = project.suites[suite]
        if not isinstance(held.cases, str) or held.cases in self._files.workspace.edited_cases(project):
            return project
        path = project.file(held.cases)
        if is_workbook(path):
            why, copies = f"Saving {path.name} would lose its formulas and formats.", [*_COPIES]
        elif awaited(f"Reading {path.name}", partial(is_recording, path, held.columns, held.encoding)):
            why, copies = f"Saving {path.name} would lose all that is not in its cases.", ["JSON Lines Copy"]
        else:
            return project
        if suffix := _COPIES.get(ask(self._page, why, _ABOUT_COPY, [*copies, "Cancel"])):
            return self._in_copy(suite, suffix, project)
        raise EditError("Nothing was changed.")

    def export(self, records: Records, fields: Fields) -> None:
        project = self._session.project
        chosen, kind = QFileDialog.getSaveFileName(self._page, "Export Cases", str(project.folder), ";;".join(_EXPORTS))
        if not chosen:
            return
        path = Path(chosen)
        if path.suffix.lower() not in SUFFIXES:
            path = path.with_name(path.name + _EXPORTS.get(kind, ".csv"))
            if not may_write(self._page, path):
                return

        def write() -> None:
            if path.resolve() in {file.resolve() for file in self._files.workspace.versions.digests}:
                raise WorkbenchError(f"The project uses {path.name}. Choose another name.")
            awaited(f"Writing {path.name}", partial(export, path, records, fields))
            self._session.told.emit(f"Exported {len(records):,} case{'s' * (len(records) != 1)} to {path}")

        self._explaining("The cases were not exported.", write)

    def _in_copy(self, suite: str, suffix: str, project: Project) -> Project:
        return self._files.read(partial(self._files.workspace.use_copy, project, suite, suffix))

    def _ask_for_missing_encodings(self, asked: frozenset[Path] = frozenset()) -> None:
        """Once for each case file that could not be read as text, one after another."""
        project = self._session.project
        for name, suite in project.suites.items():
            if held_records(project, suite) is not None or withheld_cases(project, suite):
                continue
            file = project.file(str(suite.cases))
            if file not in asked and _needs_encoding(file, suite.encoding):
                dialog = self._ask_encoding_of(name)
                dialog.finished.connect(partial(self._ask_later, asked | {file}))
                return

    def _ask_later(self, asked: frozenset[Path], *_: object) -> None:
        QTimer.singleShot(0, self._page, partial(self._ask_for_missing_encodings, asked))

    def _ask_encoding_of(self, name: str) -> EncodingDialog:
        project = self._session.project
        suite = project.suites[name]
        path = project.folder / str(suite.cases)

        def chosen(encoding: str) -> None:
            self._explaining("The file cannot be used.", lambda: self._set_encoding(path, encoding))

        return ask_encoding(self._page, path, chosen, suite.encoding)

    def _set_encoding(self, path: Path, encoding: str) -> None:
        """On every suite that reads the file. Any other fault in it stays a problem of that suite."""
        project = self._session.project
        for name in _suites_reading(project, path):
            suite = replace(project.suites[name], encoding=encoding)
            project = edits.put_suite(project, name, suite)
            project = replace(project, case_files=edits.without(project.case_files, {str(suite.cases)}))
        project = self._files.read(partial(self._files.workspace.reloaded, project))
        self._session.edit("Set encoding", lambda _: project)

    def _use_new(self, path: Path, encoding: str) -> None:
        if _needs_encoding(path, encoding):
            ask_encoding(self._page, path, partial(self._use_new, path), encoding)
        else:
            self._explaining("The file cannot be used.", lambda: self._use(path, encoding, asking=False))

    def _use(self, path: Path, encoding: str, *, asking: bool) -> None:
        project, name = self._session.project, self._session.place.name
        suite = replace(project.suites[name], encoding=encoding)
        project = edits.put_suite(project, name, suite)
        held = held_records(project, suite) if asking else None
        read_first = partial(first_records, path, suite.columns, PREVIEW_ROWS, encoding)
        first = [dict(record) for record in held[:PREVIEW_ROWS]] if held else self._files.read(read_first)
        mapper = Mapper(first, Fields(suite.columns, table=is_table(path)), needed_parts(project, suite))
        if not mapper.choices or not (asking or mapper.worth_asking):
            try:
                used = self._using(project, name, path)
            except ColumnsError:
                if not mapper.choices or not mapper.fault():
                    raise
            else:
                self._session.edit("Use case file", lambda _: used)
                return
        dialog = ColumnsDialog(self._page, path.name, mapper)
        accepted = dialog.exec()
        dialog.deleteLater()
        if accepted:
            mapped = self._using(project, name, path, mapper.columns())
            self._session.edit("Map columns" if asking else "Use case file", lambda _: mapped)

    def _using(self, project: Project, name: str, path: Path, columns: Mapping[str, str] | None = None) -> Project:
        use = partial(self._files.workspace.use_case_file, project, name, path, columns)
        return self._files.read(lambda: _without_absent_columns(use(), name))

    def _explaining(self, headline: str, work: Callable[[], None]) -> None:
        try:
            work()
        except WorkbenchError as error:
            ask(self._page, headline, str(error))


def _needs_encoding(path: Path, encoding: str) -> bool:
    if path.suffix.lower() not in SUFFIXES or is_workbook(path):
        return False
    try:
        awaited(f"Reading {path.name}", partial(deque, Source(path, encoding=encoding).read_lines(), maxlen=0))
    except FileError as error:
        return isinstance(error, EncodingError)
    return False


def _suites_reading(project: Project, path: Path) -> list[str]:
    files = {name: suite.cases for name, suite in project.suites.items() if isinstance(suite.cases, str)}
    return [name for name, file in files.items() if project.file(file) == project.file(str(path.absolute()))]


def _known_encoding(project: Project, path: Path) -> str:
    """What the user has already said of this file."""
    return next((project.suites[name].encoding for name in _suites_reading(project, path)), "")


def _without_absent_columns(project: Project, name: str) -> Project:
    """The mapping of an earlier file would be a problem with this one."""
    suite = project.suites[name]
    fields = suite_fields(suite)
    absent = absent_columns(keys_of(held_records(project, suite) or (), fields), fields)
    return edits.put_suite(project, name, replace(suite, columns=edits.without(suite.columns, set(absent))))
