"""The results table with its filters."""

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QButtonGroup, QLineEdit, QStackedWidget, QToolButton, QWidget

from workbench.document.errors import WorkbenchError
from workbench.gui import theme
from workbench.gui.focus import Focus
from workbench.gui.results.model import ResultsModel
from workbench.gui.runs.runner import Runner
from workbench.gui.session import Session
from workbench.gui.widgets import ElidedLabel, column, empty_state, row, selected_rows, table_view
from workbench.runs.results import CaseResult

_FILTERS = {"All": "", "Failed": "fail", "Errors": "error", "Passed": "pass"}


class ResultsPanel(QStackedWidget):
    def __init__(self, session: Session, runner: Runner, focus: Focus) -> None:
        super().__init__()
        self._session, self._runner, self._focus = session, runner, focus
        self._last: tuple[str, str] | None = None
        self._sized = False
        self.model = ResultsModel()
        self.table = table_view(self.model, "Results")
        self.table.setSelectionBehavior(self.table.SelectionBehavior.SelectRows)
        self.table.setSelectionMode(self.table.SelectionMode.ExtendedSelection)
        self.table.verticalHeader().hide()
        self.table.horizontalHeader().setSortIndicator(0, Qt.SortOrder.AscendingOrder)
        self.table.setSortingEnabled(True)
        self.search = QLineEdit(placeholderText="Filter by case or reason", clearButtonEnabled=True)
        self.search.setFixedWidth(190)
        self.search.setAccessibleName("Filter results")
        self.filters = QButtonGroup(self)
        for index, (text, status) in enumerate(_FILTERS.items()):
            button = QToolButton()
            button.setText(text)
            button.setCheckable(True)
            button.setChecked(not status)
            button.setIcon(theme.status_icon(status) if status else theme.icon("format-list-bulleted"))
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            self.filters.addButton(button, index)
        self.summary = ElidedLabel()
        tools = row(*self.filters.buttons(), self.search, margin=4, spacing=4)
        tools.addWidget(self.summary, 1)
        page = QWidget()
        page.setLayout(column(tools, self.table))
        self.addWidget(empty_state("Press Run suite (F5). Then select a case here to see why it passed or failed."))
        self.addWidget(page)

        self.filters.idClicked.connect(self._filter)
        self.search.textChanged.connect(self._filter)
        self.table.selectionModel().currentRowChanged.connect(self._selected)
        self.table.clicked.connect(self._selected)
        self.model.modelReset.connect(self._reselect)
        runner.run_changed.connect(self._start)
        runner.arrived.connect(self._add)
        runner.finished.connect(self._finish)
        runner.busy_changed.connect(self._summarise)

    def selected(self) -> list[CaseResult]:
        return [self.model.rows[at] for at in selected_rows(self.table)]

    def offer(self, action: QAction) -> None:
        """Something to do with the selected results, in their context menu."""
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.table.addAction(action)
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

    def selected_ids(self) -> dict[str, list[str]]:
        """By suite."""
        ids: dict[str, list[str]] = {}
        for result in self.selected():
            ids.setdefault(result.suite, []).append(result.id)
        return ids

    def _start(self) -> None:
        run = self._runner.run
        self._sized = False
        self._focus.set_case(None)
        self.model.start(run.snapshot if run else None)
        self.setCurrentIndex(int(run is not None))
        self._summarise()

    def _add(self, results: list[CaseResult]) -> None:
        self.model.add(results)
        if not self._sized and self.model.rows:
            self._sized = True
            for index in range(self.model.columnCount() - 1):
                self.table.resizeColumnToContents(index)
                self.table.setColumnWidth(index, min(max(self.table.columnWidth(index) + 8, 80), 220))
        self._summarise()

    def _finish(self) -> None:
        """Go back to the case that was being looked at, or else to the first that did not pass."""
        self.model.arrange()
        rows = self.model.rows
        if rows and not self._focus.review:
            same = (index for index, result in enumerate(rows) if (result.suite, result.id) == self._last)
            bad = (index for index, result in enumerate(rows) if result.status != "pass")
            self.table.selectRow(next(same, next(bad, 0)))
            self.table.scrollTo(self.table.currentIndex())

    def _summarise(self) -> None:
        if run := self._runner.run:
            suites = ", ".join(suite.name for suite in run.snapshot.suites)
            tally = self._runner.tally
            self.summary.set_text(f"Run {run.id}, {suites}: {tally}" + f" · {tally.usage}" * bool(tally.usage.calls))

    def _filter(self) -> None:
        self.model.set_filter(list(_FILTERS.values())[self.filters.checkedId()], self.search.text())

    def _reselect(self) -> None:
        shown = self._focus.review.result if self._focus.review else None
        index = next((index for index, result in enumerate(self.model.rows) if result is shown), None)
        if index is not None:
            self.table.selectRow(index)

    def _selected(self, index: QModelIndex) -> None:
        if not index.isValid() or not self._runner.run:
            return
        result, review = self.model.rows[index.row()], self._focus.review
        self._last = result.suite, result.id
        try:
            if review is None or review.result is not result:
                self._focus.set_case(self._runner.run.review(result))
            elif self.sender() is self.table:
                self._focus.set_case(review)
        except WorkbenchError as error:
            self._session.refused.emit(str(error))
