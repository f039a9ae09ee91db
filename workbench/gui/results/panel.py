"""The results table with its filters."""

from collections.abc import Collection
from itertools import islice
from typing import NamedTuple

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QAction, QIcon
from PySide6.QtWidgets import QButtonGroup, QLineEdit, QStackedWidget, QToolButton, QWidget

from workbench.document.errors import WorkbenchError
from workbench.gui import theme
from workbench.gui.focus import Focus
from workbench.gui.overlay import Count
from workbench.gui.results.model import ResultsModel
from workbench.gui.results.page import suites_in_words
from workbench.gui.results.table import ResultsTable
from workbench.gui.runs.runner import Runner
from workbench.gui.session import Session
from workbench.gui.widgets import (
    Choice,
    ElidedLabel,
    action,
    button,
    caption,
    column,
    empty_state,
    row,
    selected_rows,
    tip,
)
from workbench.results.listing import Filter, Search
from workbench.results.overview import NodeTotals, ResultGroup
from workbench.results.records import CaseResult
from workbench.results.review import Review

_FILTERS = {"All": "", "Failed": "fail", "Errors": "error", "Passed": "pass"}
_GROUPS_LISTED = 100
_SEARCH_HELP = """Type any text of a case, or conditions on columns:
tier = free, latency > 2
output: refund"""


class Subset(NamedTuple):
    """The cases behind a figure of the summary."""

    title: str
    cases: Collection[int]


class ResultsPanel(QStackedWidget):
    narrowed = Signal()

    def __init__(self, session: Session, runner: Runner, focus: Focus) -> None:
        super().__init__()
        self._session, self._runner, self._focus = session, runner, focus
        self._last: tuple[str, str] | None = None
        self._sized = self._finishing = False
        self._among: Count | ResultGroup | Subset | None = None
        self._groups: list[ResultGroup] = []
        self.model = ResultsModel()
        self.table = ResultsTable(self.model)
        self.search = QLineEdit(placeholderText="Filter", clearButtonEnabled=True)
        self.search.setToolTip(tip(_SEARCH_HELP))
        self.search.setMinimumWidth(90)
        self.search.setAccessibleName("Filter results")
        self.filters = QButtonGroup(self)
        for index, (text, status) in enumerate(_FILTERS.items()):
            self.filters.addButton(
                _toggle(text, theme.status_icon(status) if status else theme.icon("format-list-bulleted")), index
            )
        self.filters.button(0).setChecked(True)
        self.flipped = _toggle("Flipped", theme.icon("swap-horizontal"))
        self.groups = Choice("Failures by check and reason")
        self.groups.setMinimumWidth(90)
        self.groups.view().setMinimumWidth(560)
        self.clear_filter = button("", lambda: self.narrow(None))
        self.clear_filter.setIcon(theme.icon("close"))
        self.clear_filter.setToolTip("Clear this filter")
        # Or a caption that was cut for the Results page would squeeze the docks beside the canvas.
        self.clear_filter.setMinimumWidth(90)
        self.clear_filter.setMaximumWidth(320)
        self.summary = ElidedLabel()
        self._tools = tools = row(*self.filters.buttons(), self.flipped, margin=4, spacing=4)
        tools.addWidget(self.search, 1)
        tools.addWidget(self.groups, 1)
        tools.addWidget(self.clear_filter)
        self.columns = QToolButton()
        self.columns.setText("Columns ▾")
        self.columns.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextOnly)
        self.columns.setMenu(self.table.column_menu)
        self.columns.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        tools.addWidget(self.columns)
        self._notes = row(self.summary, margin=4)
        page = QWidget()
        page.setLayout(column(tools, self.table, self._notes))
        self.offer(action(self, "Read the Case", self._read, ["Return", "Enter"], "book-open-outline"))
        self.offer(action(self, "Show the Whole Suite", lambda: focus.set_case(None), "Esc", "sigma"))
        self.addWidget(empty_state("Press Run suite (F5). Then select a case here to see why it passed or failed."))
        self.addWidget(page)

        self.filters.idClicked.connect(self._filter)
        self.search.textChanged.connect(self._filter)
        self.table.selectionModel().currentRowChanged.connect(self._selected)
        self.table.clicked.connect(self._selected)
        self.table.doubleClicked.connect(self._read)
        self.model.failed.connect(session.refused)
        self.flipped.clicked.connect(self._filter)
        self.groups.chosen.connect(lambda at: self.narrow(None if at is None else self._groups[at]))
        self.model.arranged.connect(self._arranged)
        focus.count_chosen.connect(self.narrow)
        focus.overview_changed.connect(self._counted)
        focus.case_changed.connect(self._unselect)
        runner.live_changed.connect(self._filter)
        runner.run_changed.connect(self._start)
        runner.arrived.connect(self._add)
        runner.finished.connect(self._finish)
        runner.busy_changed.connect(self._summarise)
        runner.relocated.connect(self._relocated)

    def selected(self) -> list[CaseResult]:
        return [self.model.rows[at] for at in selected_rows(self.table)]

    def select(self, suite: str, position: int) -> None:
        """Select a case of the shown run, clearing the filters if they hide it."""
        result = next((each for each in self.model.results if (each.suite, each.position) == (suite, position)), None)
        if result is None:
            return
        self._focus.set_case(self._review(result))
        if not any(shown is result for shown in self.model.rows):
            self._clear_filters()
            self._among = None
        self._filter()

    def add_tool(self, tool: QWidget) -> None:
        """At the end of the row of filters."""
        self._tools.addWidget(tool)

    def add_strip(self, strip: QWidget) -> None:
        self._notes.insertWidget(0, strip, 3)
        self._notes.setStretchFactor(self.summary, 2)

    def offer(self, action: QAction) -> None:
        """Something to do with the selected results, in their context menu."""
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.table.addAction(action)
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

    @property
    def subset(self) -> Subset | None:
        """The figure of the summary whose cases are shown, if there is one."""
        return self._among if isinstance(self._among, Subset) else None

    def _read(self) -> None:
        if self.model.rows and not self.table.currentIndex().isValid():
            self.table.selectRow(0)
        if self.model.rows:
            self._selected(self.table.currentIndex())
            self._focus.reading_wanted.emit()

    def _relocated(self) -> None:
        self.model.run = self._runner.run
        self._summarise()

    def _start(self) -> None:
        run = self._runner.run
        self._sized, self._finishing, self._among = False, False, None
        self._focus.set_case(None)
        self.model.start(run)
        self.narrow(None)
        self.setCurrentIndex(int(run is not None))
        self._summarise()

    def _add(self, results: list[CaseResult]) -> None:
        self.model.add(results)
        if not self._sized and self.model.rows:
            self._sized = True
            self.table.fit_columns()
        self.model.read_texts(complete=False)
        self._summarise()

    def _finish(self) -> None:
        self._finishing = not self._runner.reopened
        self.model.arrange()
        self.model.read_texts(complete=True)

    def _select_first(self) -> None:
        """Go back to the case that was being looked at, or else to the first that did not pass."""
        rows = self.model.rows
        if rows and not self._focus.review and self._session.place.kind != "results":
            searched = rows if self._last else ()
            same = (index for index, result in enumerate(searched) if (result.suite, result.id) == self._last)
            bad = (index for index, result in enumerate(rows) if result.status != "pass")
            self.table.selectRow(next(same, next(bad, 0)))
            self.table.scrollTo(self.table.currentIndex())

    def _summarise(self) -> None:
        if run := self._runner.run:
            suites = suites_in_words(run.snapshot)
            tally = self._runner.tally
            self.summary.set_text(
                f"Run {run.id} as stored, {suites}: {tally}" + f" · {tally.usage}" * bool(tally.usage.calls)
            )

    def narrow(self, among: Count | ResultGroup | Subset | None) -> None:
        """To the cases behind one number, all of them."""
        self._among = among
        if among:
            self._clear_filters()
        self._filter()
        self.narrowed.emit()

    def _clear_filters(self) -> None:
        self.filters.button(0).setChecked(True)
        self.flipped.setChecked(False)
        self.search.clear()

    def renew(self, subset: Subset) -> None:
        """The same figure has other cases now. The other filters stay."""
        self._among = subset
        self._filter()

    def _counted(self) -> None:
        if self._among and not self.subset:
            self._filter()
        else:
            self._show_filters()

    def _filter(self) -> None:
        live, overview = self._runner.live, self._focus.overview
        self._show_filters()
        among: list[Collection[int]] = [live.flips] if live and self.flipped.isChecked() else []
        if self.subset:
            among.append(self.subset.cases)
        elif overview and isinstance(self._among, ResultGroup):
            among.append(overview.groups.get(self._among, ()))
        elif overview and isinstance(count := self._among, Count):
            totals = overview.nodes.get(count.graph, {}).get(count.node, NodeTotals())
            among.append(totals.cases[count.status] if count.status else totals.taken.get(count.port, ()))
        status = list(_FILTERS.values())[self.filters.checkedId()]
        search = Search(self.search.text(), self.model.columns)
        narrowed = status or search.text or among
        self.table.when_empty = "No case matches these filters." if narrowed else "There are no results yet."
        self.model.show(live, Filter(status, search, tuple(among)))

    def _show_filters(self) -> None:
        live, overview, among = self._runner.live, self._focus.overview, self._among
        self.flipped.setVisible(live is not None)
        self.flipped.setText(f"Flipped ({len(live.flips) if live else 0:,})")
        groups = overview.groups if overview else {}
        self._groups = list(islice(groups, _GROUPS_LISTED))
        options: list[tuple[str, object]] = [(f"Reasons ({len(groups):,})", None)]
        for at, group in enumerate(self._groups):
            words = " · ".join(filter(None, (group.status, group.check, group.reason[:200])))
            options.append((f"{len(groups[group]):,} × {words}", at))
        self.groups.offer(options, next((at for at, group in enumerate(self._groups) if group == among), None))
        self.groups.setEnabled(bool(groups))
        self.clear_filter.setVisible(bool(self.subset or (among and overview)))
        title = "One reason"
        if isinstance(among, Count | Subset):
            title = among.title if isinstance(among, Subset) else str(among)
        self.clear_filter.setText(
            caption(self.fontMetrics().elidedText(title, Qt.TextElideMode.ElideMiddle, self.width() // 6))
        )

    def _arranged(self) -> None:
        """The case that is looked at stays so, with the verdict that the table now has for it."""
        if review := self._focus.review:
            result = self.model.now(review.result)
            if result and result is not review.result and (fresh := self._review(result)):
                self._focus.update_case(fresh)
            index = next((index for index, shown in enumerate(self.model.rows) if shown is result), None)
            if index is not None:
                self.table.selectRow(index)
        if self._finishing:
            self._finishing = False
            self._select_first()

    def _unselect(self) -> None:
        if not self._focus.review:
            self.table.selectionModel().clear()

    def _review(self, result: CaseResult) -> Review | None:
        source = self.model.live or self._runner.run
        try:
            return source.review(result) if source else None
        except WorkbenchError as error:
            self._session.refused.emit(str(error))
            return None

    def _selected(self, index: QModelIndex) -> None:
        if not index.isValid():
            return
        result, review = self.model.rows[index.row()], self._focus.review
        self._last = result.suite, result.id
        if review is None or review.result is not result:
            self._focus.set_case(self._review(result))
        elif self.sender() is self.table:
            self._focus.set_case(review)


def _toggle(text: str, icon: QIcon) -> QToolButton:
    made = QToolButton()
    made.setText(text)
    made.setIcon(icon)
    made.setCheckable(True)
    made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return made
