"""The suite view."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from msgspec import UNSET
from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFileDialog, QFormLayout, QStackedWidget, QToolBar, QWidget

from workbench.document import edits
from workbench.document.case import with_field
from workbench.document.model import GraphTarget, Recorded
from workbench.gui.project_files import ProjectFiles
from workbench.gui.session import Session
from workbench.gui.suites.case_model import CaseModel
from workbench.gui.widgets import Choice, ElidedLabel, action, ask, column, empty_state, label, table_view
from workbench.runs.checking import held_records


class SuitePage(QWidget):
    def __init__(self, session: Session, files: ProjectFiles) -> None:
        super().__init__()
        self._session, self._files = session, files
        self._title, self._source = label(tone="title"), ElidedLabel()
        self.target, self.validator = Choice("Target"), Choice("Validator")
        form = QFormLayout()
        for text, choice in ("Target", self.target), ("Validator", self.validator):
            choice.setMaximumWidth(360)
            form.addRow(label(text, "muted"), choice)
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
        self.setLayout(column(column(self._title, form, margin=10, spacing=8), self.tools, self._stack))
        self.setFocusProxy(self.table)

        self.target.chosen.connect(lambda target: self._set("target", target))
        self.validator.chosen.connect(lambda validator: self._set("validator", validator))
        self.table.selectionModel().selectionChanged.connect(self._enable)
        for signal in session.changed, session.moved, session.problems_changed:
            signal.connect(self._refresh)

    def selected_rows(self) -> list[int]:
        ranges = self.table.selectionModel().selection().toList()
        return sorted({at for span in ranges for at in range(span.top(), span.bottom() + 1)})

    def _refresh(self) -> None:
        project, (kind, name) = self._session.project, self._session.place
        if kind != "suite":
            return
        suite = project.suites[name]
        self._title.setText(name)
        graphs = dict.fromkeys(
            [*project.graphs, *([suite.target.graph] if isinstance(suite.target, GraphTarget) else [])]
        )
        targets = [
            (f"Graph: {graph}" + " (missing)" * (graph not in project.graphs), GraphTarget(graph)) for graph in graphs
        ]
        self.target.offer([("Recorded: each case's own output", Recorded()), *targets], suite.target)
        self.validator.offer_names(project.graphs, suite.validator)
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

    def _set(self, key: str, value: Any) -> None:
        name = self._session.place.name
        suite = replace(self._session.project.suites[name], **{key: value})
        self._session.edit(f"Change {key} of {name}", lambda project: edits.put_suite(project, name, suite))

    def _add(self) -> None:
        if self.model.replace("Add case", (*self.model.records, {})):
            self.table.setCurrentIndex(self.model.index(len(self.model.records) - 1, 1))
            self.table.setFocus()

    def _duplicate(self) -> None:
        records, rows = self.model.records, self.selected_rows()
        copies = (with_field(records[at], "id", UNSET) for at in rows)
        self.model.replace("Duplicate cases", (*records[: rows[-1] + 1], *copies, *records[rows[-1] + 1 :]))

    def _delete(self) -> None:
        rows = set(self.selected_rows())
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
