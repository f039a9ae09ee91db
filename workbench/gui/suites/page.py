"""The suite view."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

from PySide6.QtCore import QPoint, QSize, Qt, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QLineEdit, QMenu, QStackedWidget, QToolBar, QToolButton, QWidget

from workbench.cases.files import is_workbook
from workbench.cases.sheet import Records, Sheet
from workbench.document import edits
from workbench.document.case import read_case
from workbench.document.errors import EditError, WorkbenchError
from workbench.document.model import Project
from workbench.document.targets import HttpTarget
from workbench.engine.contract import target_problem
from workbench.gui import theme
from workbench.gui.permission import may_run
from workbench.gui.project_files import ProjectFiles
from workbench.gui.runs.runner import ShownRun
from workbench.gui.session import Session
from workbench.gui.start import FileDrops
from workbench.gui.suites.case_files import CaseFiles
from workbench.gui.suites.case_model import CaseModel, Change
from workbench.gui.suites.case_table import CaseTable
from workbench.gui.suites.form import SuiteForm
from workbench.gui.widgets import ElidedLabel, action, ask, button, column, empty_state, label, row
from workbench.results.records import CaseResult
from workbench.results.snapshot import Scope
from workbench.runs.checking import held_records
from workbench.workspace.accepting import run_outputs
from workbench.workspace.outside_files import withheld_cases

_EMPTY = "No cases yet. Add one, paste rows from a spreadsheet, or drop a case file here."


class SuitePage(QWidget):
    check_wanted = Signal(str)
    """The validator that a check is to be added to."""
    variants_wanted = Signal(str)
    """The suite whose variants are to be edited."""

    def __init__(self, session: Session, files: ProjectFiles) -> None:
        super().__init__()
        self._session, self.case_files = session, CaseFiles(self, session, files)
        self._title, self._source = label(tone="title"), ElidedLabel()
        self.form = SuiteForm(session)
        self.search = QLineEdit(placeholderText="Search cases", clearButtonEnabled=True)
        self.search.setAccessibleName("Search cases")
        self.search.setFixedWidth(130)
        self.model = CaseModel(lambda text, change: self._edit(text, {self.model.suite: change}))
        self.cases = CaseTable(self, self.model, self.search)
        self.table, self.add = self.cases.view, self.cases.add
        self._empty = empty_state("")
        self._empty.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.table)
        self._stack.addWidget(self._empty)

        self.allow = action(self, "Allow…", self.case_files.allow, icon="lock-open-outline")
        self.use_file = action(self, "Use Case File…", self.case_files.choose, icon="file-table-outline")
        self.map_columns = action(self, "Columns…", self.case_files.map_columns, icon="table-column")
        self.encoding = action(self, "Encoding…", self.case_files.choose_encoding, icon="translate")
        self.use_copy = action(self, "Continue in a Copy…", self.case_files.copy, icon="file-multiple-outline")
        self.export = action(self, "Export…", self._export, icon="export")
        self.menu = QMenu(self)
        for group in *self.cases.groups, [self.use_file, self.map_columns, self.encoding, self.use_copy, self.export]:
            self.menu.addSeparator()
            self.menu.addActions(group)
        # The canvas has the same keys.
        for item in chain(*self.cases.groups):
            item.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
            (self if item is self.add else self._stack).addAction(item)
        self.addAction(action(self, "Search Cases", self.search.setFocus, QKeySequence.StandardKey.Find))
        self.tools, self.more = self._tool_bar(), self._more_button()
        self.add_check = button("Add Check…", self._want_check)
        self.variants = button("Variants…", lambda: self.variants_wanted.emit(session.place.name))
        self.variants.setToolTip("Compare prompts and models on these cases.")
        self._variant_names = ElidedLabel()
        self._variant_names.hide()
        heading = row(self._title, self._source, self.variants, self.add_check)
        top = column(heading, self._variant_names, self.form, margin=10, spacing=8)
        self.setLayout(column(top, row(self.tools, self.more, None, self.search, margin=2, spacing=0), self._stack))
        FileDrops(self, self.case_files.use)

        self._stack.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self._stack.customContextMenuRequested.connect(self._show_menu)
        self.form.try_wanted.connect(self._try_target)
        self.search.textChanged.connect(self.model.search)
        self.search.returnPressed.connect(self.setFocus)
        for signal in session.changed, session.moved, session.problems_changed, self.search.textChanged:
            signal.connect(self._refresh)

    def _want_check(self) -> None:
        self.check_wanted.emit(self._session.project.suites[self._session.place.name].validator)

    def _try_target(self) -> None:
        from workbench.gui.suites.try_dialog import TryDialog

        project, name = self._session.project, self._session.place.name
        target, sheet = project.suites[name].target, self.model.sheet
        at = next(chain(self.cases.selected(), self.model.rows), None)
        try:
            if fault := target_problem(target):
                raise WorkbenchError(fault)
            if at is None:
                raise WorkbenchError("There is no case to send. Add one first.")
            case = read_case(sheet.records[at], at + 1, sheet.fields)
        except WorkbenchError as error:
            ask(self, "The target cannot be tried yet.", str(error))
            return
        if isinstance(target, HttpTarget) and may_run(self, project, [name], Scope()):
            dialog = TryDialog(self, target, case, project.folder)
            dialog.finished.connect(dialog.deleteLater)
            dialog.open()

    def selected_ids(self) -> list[str]:
        return self.model.sheet.ids(self.cases.selected())

    def accept_results(self, run: ShownRun, results: Sequence[CaseResult]) -> None:
        """Make what each case gave in the run its expected output."""

        def change(key: str, sheet: Sheet) -> Records:
            own = [result for result in results if result.suite == key]
            return sheet.accepting(run_outputs(sheet, own, run.folder, run.id))

        keys = dict.fromkeys(result.suite for result in results)
        changes = {run.snapshot.suite(key).suite: partial(change, key) for key in keys}
        if len(changes) < len(keys):
            self._session.refused.emit("A case expects one output. Select the results of one variant.")
        elif changes and self._edit("Accept output as expected", changes):
            self._session.told.emit(f"Accepted {len(results):,} output{'s' * (len(results) > 1)} as expected.")

    def _tool_bar(self) -> QToolBar:
        tools = QToolBar()
        tools.setIconSize(QSize(18, 18))
        tools.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        tools.addActions(
            [self.allow, self.add, self.cases.duplicate, self.cases.delete, self.use_file, self.map_columns]
        )
        return tools

    def _more_button(self) -> QToolButton:
        """Beside the tool bar, which drops its last buttons when it is short of room."""
        more = QToolButton()
        more.setText("More")
        more.setIcon(theme.icon("dots-horizontal"))
        more.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        more.clicked.connect(lambda: self.menu.popup(more.mapToGlobal(more.rect().bottomLeft())))
        return more

    def _show_menu(self, point: QPoint) -> None:
        self.menu.popup(self._stack.mapToGlobal(point))

    def _edit(self, text: str, changes: Mapping[str, Change]) -> bool:
        """Each by its suite, all in one step."""

        def apply(project: Project) -> Project:
            for name, change in changes.items():
                if name not in project.suites or held_records(project, project.suites[name]) is None:
                    raise EditError(f'The cases of the suite "{name}" are not open.')
                project = self.case_files.editable(project, name)
                project = edits.set_cases(project, name, self.model.changed(project, name, text, change))
            return project

        return self._session.edit(text, apply)

    def _export(self) -> None:
        sheet = self.model.sheet
        self.case_files.export(tuple(sheet.records[at] for at in self.model.rows), sheet.fields)

    def _refresh(self) -> None:
        project, (kind, name) = self._session.project, self._session.place
        if kind != "suite":
            return
        suite, moved = project.suites[name], name != self.model.suite
        self._title.setText(name)
        self.variants.setText(f"Variants ({len(suite.variants)})…" if suite.variants else "Variants…")
        self._variant_names.set_text(f"Run in place of the target below: {', '.join(suite.variants)}")
        self._variant_names.setVisible(bool(suite.variants))
        self.model.show_suite(project, name)
        if moved:
            self.search.clear()
        count, shown = len(self.model.sheet.records), len(self.model.rows)
        readable, in_file = held_records(project, suite) is not None, isinstance(suite.cases, str)
        where = suite.cases if in_file else "the project file"
        total = f"{shown:,} of " * (shown < count) + f"{count:,} case{'s' * (count != 1)} in {where}"
        waiting = bool(withheld_cases(project, suite))
        self.allow.setVisible(waiting)
        self._source.set_text(total if readable else f"{where} {'has not been' if waiting else 'cannot be'} read")
        problems = "\n".join(problem.message for problem in self._session.problems if problem.suite == name)
        self._empty.setText("No case matches." if count else _EMPTY if readable else problems)
        self._stack.setCurrentWidget(self.table if shown else self._empty)
        self.setFocusProxy(self.table if shown else self._empty)
        self.map_columns.setEnabled(in_file and not waiting)
        self.encoding.setEnabled(in_file and not waiting and not is_workbook(Path(str(where))))
        self.use_copy.setEnabled(in_file and readable)
        self.export.setEnabled(bool(shown))
        self.cases.writable = readable
        self.cases.enable()
