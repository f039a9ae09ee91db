"""A suite's dealings with case files: choosing one, its columns, copies and exports."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from workbench.cases.export import export
from workbench.cases.files import SUFFIXES, ColumnsError, first_records, is_table, is_workbook
from workbench.cases.mapping import PREVIEW_ROWS, Mapper
from workbench.cases.sheet import Records
from workbench.document.errors import EditError, WorkbenchError
from workbench.document.fields import Fields
from workbench.document.model import Project
from workbench.gui.project_files import ProjectFiles
from workbench.gui.session import Session
from workbench.gui.suites.columns_dialog import ColumnsDialog
from workbench.gui.widgets import ask, may_write
from workbench.runs.checking import held_records, needed_parts, suite_fields

_OPEN = f"Cases ({' '.join(f'*{suffix}' for suffix in SUFFIXES)});;All files (*)"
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

    def choose(self) -> None:
        chosen, _ = QFileDialog.getOpenFileName(self._page, "Use Case File", str(self._session.project.folder), _OPEN)
        if chosen:
            self.use(Path(chosen))

    def use(self, path: Path) -> None:
        inline = self._session.project.suites[self._session.place.name].cases
        question = "The file takes the place of the cases that are in the project."
        if isinstance(inline, str) or not inline or ask(self._page, question, "", ["Replace", "Cancel"]) == "Replace":
            self._explaining("The file cannot be used.", lambda: self._use(path, asking=False))

    def map_columns(self) -> None:
        project = self._session.project
        if isinstance(name := project.suites[self._session.place.name].cases, str):
            self._explaining("The columns cannot be used.", lambda: self._use(project.folder / name, asking=True))

    def copy(self) -> None:
        name = self._session.place.name
        table = suite_fields(self._session.project.suites[name]).table
        choices = [*_COPIES] if table else ["JSON Lines Copy"]
        if suffix := _COPIES.get(ask(self._page, _ABOUT_COPY, "", [*choices, "Cancel"])):
            self._session.edit("Continue in a copy", lambda old: self._files.workspace.use_copy(old, name, suffix))

    def editable(self, project: Project, suite: str) -> Project:
        """A workbook is never overwritten, so its first edit moves the suite to a copy."""
        cases = project.suites[suite].cases
        if not isinstance(cases, str) or not is_workbook(Path(cases)):
            return project
        why = f"Saving {Path(cases).name} would lose its formulas and formats."
        if suffix := _COPIES.get(ask(self._page, why, _ABOUT_COPY, [*_COPIES, "Cancel"])):
            return self._files.workspace.use_copy(project, suite, suffix)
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
            if path.resolve() in {file.resolve() for file in self._files.workspace.stamps.digests}:
                raise WorkbenchError(f"The project uses {path.name}. Choose another name.")
            export(path, records, fields)
            self._session.told.emit(f"Exported {len(records):,} case{'s' * (len(records) != 1)} to {path}")

        self._explaining("The cases were not exported.", write)

    def _use(self, path: Path, *, asking: bool) -> None:
        project, name = self._session.project, self._session.place.name
        suite, workspace = project.suites[name], self._files.workspace
        held = held_records(project, suite) if asking else None
        first = held[:PREVIEW_ROWS] if held else first_records(path, suite.columns, PREVIEW_ROWS)
        mapper = Mapper(first, Fields(suite.columns, table=is_table(path)), needed_parts(project, suite))
        if not mapper.choices or not (asking or mapper.worth_asking):
            try:
                used = workspace.use_case_file(project, name, path)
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
            mapped = workspace.use_case_file(project, name, path, mapper.columns())
            self._session.edit("Map columns" if asking else "Use case file", lambda _: mapped)

    def _explaining(self, headline: str, work: Callable[[], None]) -> None:
        try:
            work()
        except WorkbenchError as error:
            ask(self._page, headline, str(error))
