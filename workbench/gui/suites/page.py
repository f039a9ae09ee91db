"""The suite view."""

from pathlib import Path

from msgspec import UNSET
from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFileDialog, QStackedWidget, QToolBar, QWidget

from workbench.document.case import read_case, with_field
from workbench.gui.project_files import ProjectFiles
from workbench.gui.session import Session
from workbench.gui.suites.case_model import CaseModel
from workbench.gui.suites.form import SuiteForm
from workbench.gui.widgets import (
    ElidedLabel,
    action,
    ask,
    column,
    empty_state,
    label,
    selected_rows,
    table_view,
)
from workbench.runs.checking import held_records


class SuitePage(QWidget):
    def __init__(self, session: Session, files: ProjectFiles) -> None:
        super().__init__()
        self._session, self._files = session, files
        self._title, self._source = label(tone="title"), ElidedLabel()
        self.form = SuiteForm(session)
        self.model = CaseModel(session)
        self.table = table_view(self.model, "Cases")
        for index, width in enumerate((100, 180, 220, 220, 60)):
            self.table.setColumnWidth(index, width)
        self._empty = empty_state("")
        self._stack = QStackedWidget()
        self._stack.addWidget(self.table)
        self._stack.addWidget(self._empty)

        self.add = action(self, "Add Case", self._add, "Ctrl+Return", "plus")
        self.duplicate = action(self, "Duplicate", self._duplicate, "Ctrl+D", "content-duplicate")
        self.delete = action(self, "Delete", self._delete, "Ctrl+Delete", "trash-can-outline")
        self.use_file = action(self, "Use Case File…", self._use_file, icon="file-table-outline")
        self.tools = QToolBar()
        self.tools.setIconSize(QSize(18, 18))
        self.tools.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.tools.addActions([self.add, self.duplicate, self.delete, self.use_file])
        self.tools.addWidget(self._source)
        self.setLayout(column(column(self._title, self.form, margin=10, spacing=8), self.tools, self._stack))
        self.setFocusProxy(self.table)

        self.table.selectionModel().selectionChanged.connect(self._enable)
        for signal in session.changed, session.moved, session.problems_changed:
            signal.connect(self._refresh)

    def selected_ids(self) -> list[str]:
        return [read_case(self.model.records[at], at + 1).id for at in selected_rows(self.table)]

    def _refresh(self) -> None:
        project, (kind, name) = self._session.project, self._session.place
        if kind != "suite":
            return
        suite = project.suites[name]
        self._title.setText(name)
        self.model.show_suite(name)
        count, readable = len(self.model.records), held_records(project, suite) is not None
        where = suite.cases if isinstance(suite.cases, str) else "the project file"
        self._source.set_text(f"{count:,} case{'s' * (count != 1)} in {where}")
        problems = "\n".join(problem.message for problem in self._session.problems if problem.suite == name)
        self._empty.setText("No cases yet. Add one, or use a case file." if readable else problems)
        self._stack.setCurrentWidget(self.table if count else self._empty)
        self.add.setEnabled(readable)
        self._enable()

    def _enable(self) -> None:
        for item in self.duplicate, self.delete:
            item.setEnabled(self.table.selectionModel().hasSelection())

    def _add(self) -> None:
        if self.model.replace("Add case", (*self.model.records, {})):
            self.table.setCurrentIndex(self.model.index(len(self.model.records) - 1, 1))
            self.table.setFocus()

    def _duplicate(self) -> None:
        records, rows = self.model.records, selected_rows(self.table)
        copies = (with_field(records[at], "id", UNSET) for at in rows)
        self.model.replace("Duplicate cases", (*records[: rows[-1] + 1], *copies, *records[rows[-1] + 1 :]))

    def _delete(self) -> None:
        rows = set(selected_rows(self.table))
        self.model.replace("Delete cases", tuple(item for at, item in enumerate(self.model.records) if at not in rows))

    def _use_file(self) -> None:
        name, project = self._session.place.name, self._session.project
        chosen, _ = QFileDialog.getOpenFileName(self, "Use Case File", str(project.folder), "Cases (*.jsonl *.ndjson)")
        inline = project.suites[name].cases
        question = "The file takes the place of the cases that are in the project."
        if chosen and (
            isinstance(inline, str) or not inline or ask(self, question, "", ["Replace", "Cancel"]) == "Replace"
        ):
            self._session.edit(
                "Use case file", lambda project: self._files.workspace.use_case_file(project, name, Path(chosen))
            )
