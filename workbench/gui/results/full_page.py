"""The Results page: the variants compared, the summary over the table, or the reader.

It borrows the table from under the canvas.
"""

from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSplitter, QStackedWidget, QTabWidget, QWidget

from workbench.analysis.ranking.table import suites_with_variants
from workbench.gui.focus import Focus
from workbench.gui.results.panel import ResultsPanel
from workbench.gui.results.summary import SummaryView
from workbench.gui.runs.runner import Runner
from workbench.gui.session import LABELLING, RESULTS, Place, Session
from workbench.gui.views.frame import Host
from workbench.gui.widgets import action, button, column, empty_state, label
from workbench.results.listing import CASE, RESULT

if TYPE_CHECKING:
    from workbench.gui.ranking.board import RankingBoard
    from workbench.gui.ranking.run_board import RunBoard
    from workbench.gui.reader import Reader
    from workbench.gui.reader.label_bar import LabelBar

_ASCENDING = Qt.SortOrder.AscendingOrder


class ResultsPage(QStackedWidget):
    turned = Signal()
    """The page took the user somewhere else, or brought them here."""

    def __init__(
        self, session: Session, runner: Runner, focus: Focus, panel: ResultsPanel, host: Host | None = None
    ) -> None:
        """`host` is for labelling and pairwise judging."""
        super().__init__()
        self._host = host
        self._session, self._runner, self._focus, self._panel = session, runner, focus, panel
        self._last_graph = ""
        self._came_from: Place | None = None
        """Where the reader was opened, if not on this page."""
        self._was_sorted = False
        self.summary = SummaryView(session, runner, panel)
        self.label_bar: LabelBar | None = None
        """It is made with the reader."""
        self.home, self._seat = _holder(), _holder()
        """`home` holds the table while this page is not shown."""
        self._overview = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self._overview.addWidget(self.summary)
        self._overview.addWidget(self._seat)
        self._overview.setSizes([5300, 4700])
        self._nothing = empty_state("Press Run suite (F5). This page then shows where the outputs are weak, and why.")
        self.tabs = QTabWidget(documentMode=True, tabBarAutoHide=True)
        self.tabs.addTab(self._overview, "Summary")
        for part in self._nothing, self.tabs:
            self.addWidget(part)
        self.switch = action(self, "Canvas or Results &Page", self._switch, "F4")
        self.open_summary = button("Summary (F4)", lambda: session.go(RESULTS), default=True)
        self.open_summary.setToolTip("See each check's pass rate, and where the outputs are weak")
        self._hint = label("Enter reads a case", "muted")
        self._hint.setContentsMargins(4, 0, 8, 0)
        self.open_labelling = button("Label…", self._go_labelling)
        self.open_labelling.setToolTip("Give your own verdicts, with the validator's hidden")
        panel.add_tool(self.open_summary)
        panel.add_tool(self.open_labelling)
        panel.add_tool(self._hint)

        focus.reading_wanted.connect(self._read)
        panel.model.arranged.connect(self._follow_case)
        focus.case_changed.connect(self._follow_case)
        session.moved.connect(self._moved)
        self.tabs.currentChanged.connect(self._show_overview)
        runner.run_changed.connect(self._run_changed)
        self._moved()

    @cached_property
    def reader(self) -> "Reader":
        """Made on first use."""
        from workbench.gui.reader import Reader
        from workbench.gui.reader.label_bar import LabelBar

        made = Reader()
        self.label_bar = LabelBar(made, self._host) if self._host else None
        self.addWidget(made)
        made.previous.connect(lambda: self._step(-1))
        made.next.connect(lambda: self._step(1))
        made.closed.connect(self._close_reader)
        made.graph_wanted.connect(self._show_on_graph)
        return made

    @cached_property
    def variants(self) -> "RunBoard":
        """The tab of a run that has variants, made on first use."""
        from workbench.gui.ranking.run_board import RunBoard

        made = RunBoard(self._session, self._runner, self._host)
        made.board.graph_wanted.connect(lambda _, case: self.show_case_on_graph(case.suite, case.position))
        return made

    @property
    def board(self) -> "RankingBoard":
        """The ranking of the shown run's variants."""
        return self.variants.board

    @property
    def measuring(self) -> bool:
        """Whether a judge is being asked about pairs of the shown run."""
        return self.tabs.count() > 1 and self.board.measuring

    def show_case_on_graph(self, suite: str, position: int) -> None:
        """Select a case of the shown run, and go to its first fault."""
        self._panel.select(suite, position)
        self._show_on_graph()

    def run_named(self, run: str) -> None:
        """Show a run's new name and note, if its variants are on this page."""
        if self.tabs.count() > 1 and self._runner.run and self._runner.run.id == run:
            self.variants.refresh()

    def show_canvas(self) -> None:
        """Go to the graph that was last shown, or else to a validator."""
        project = self._session.project
        wanted = [self._last_graph, *(suite.validator for suite in project.suites.values())]
        self._session.go(Place("graph", next((name for name in wanted if name in project.graphs), "")))

    def _run_changed(self) -> None:
        """A run of variants is about which won, so it comes here as it starts, unless it only reruns some cases."""
        run = self._runner.run
        if run and suites_with_variants(run.snapshot):
            if self.tabs.count() == 1:
                self.tabs.insertTab(0, self.variants, "Variants")
            self.tabs.setCurrentWidget(self.variants)
            if run.snapshot.scope.only is None and self._session.place.kind in ("graph", "suite"):
                self._session.go(RESULTS)
                self.turned.emit()
        elif self.tabs.count() > 1:
            self.tabs.removeTab(0)
        self.open_summary.setText("Variants (F4)" if self.tabs.count() > 1 else "Summary (F4)")
        self._show_overview()

    def _go_labelling(self) -> None:
        if self._host and (run := self._runner.run):
            suites = [name for name in run.snapshot.project_suites if name in self._session.project.suites]
            if suites and self._host.commands.suite not in suites:
                self._host.commands.choose(suites[0])
        self._session.go(LABELLING)
        self.turned.emit()

    def _switch(self) -> None:
        if self._session.place == RESULTS:
            self.show_canvas()
        else:
            self._session.go(RESULTS)

    def _moved(self) -> None:
        here = self._session.place == RESULTS
        if self._session.place.kind == "graph":
            self._last_graph = self._session.place.name
        holder = self._seat if here else self.home
        if self._panel.parent() is not holder and (layout := holder.layout()):
            layout.addWidget(self._panel)
            self._panel.table.prefer([])
        self.open_summary.setVisible(not here)
        self._hint.setVisible(here)
        self.open_labelling.setVisible(here and self._host is not None)
        if not here:
            self._came_from = None
        elif not self._came_from and not self._was_sorted:
            self._sort_worst_first()
        self._show_overview()
        self.summary.prefer_columns()

    def _sort_worst_first(self) -> None:
        """Once, and only where the user has not chosen an order."""
        self._was_sorted = True
        if self._panel.model.order == (CASE, _ASCENDING):
            self._panel.model.order = RESULT, _ASCENDING
            self._panel.model.arrange()
            self._panel.table.scrollToTop()

    def _show_overview(self) -> None:
        shown = self._panel.table if self.tabs.currentWidget() is self._overview else self.variants
        self.setCurrentWidget(self.tabs if self._runner.run else self._nothing)
        self.setFocusProxy(shown if self._runner.run else self._nothing)

    def _read(self) -> None:
        if self._focus.review is None:
            return
        if self._session.place != RESULTS:
            self._came_from = self._session.place
            self._session.go(RESULTS)
        self.setCurrentWidget(self.reader)
        self.setFocusProxy(self.reader)
        self._follow_case()
        self.reader.setFocus()

    def _follow_case(self) -> None:
        if self.currentWidget() in (self._nothing, self.tabs):
            return
        if (review := self._focus.review) is None:
            self._show_overview()
            return
        at = self._row_read()
        position = "not among those listed" if at is None else f"{at + 1:,} of {len(self._panel.model.rows):,}"
        if subset := self._panel.subset:
            position += f" in {subset.title}"
        if self.label_bar:
            self.label_bar.show_case(review)
        self.reader.show_case(review, position)

    def _row_read(self) -> int | None:
        """The table's row of the case in the reader. One that came from Calibrate has none."""
        at, review = self._panel.table.currentIndex().row(), self._focus.review
        if at < 0 or review is None:
            return None
        listed = self._panel.model.rows[at]
        return at if (listed.suite, listed.id) == (review.result.suite, review.result.id) else None

    def _step(self, by: int) -> None:
        at = self._panel.table.currentIndex().row() + by
        if 0 <= at < len(self._panel.model.rows):
            self._panel.table.setCurrentIndex(self._panel.model.index(at, 0))

    def _close_reader(self) -> None:
        if self._came_from:
            self._session.go(self._came_from)
        self._show_overview()
        self._panel.table.setFocus()

    def show_table(self) -> None:
        """Bring the table of results into sight, and give it the keyboard."""
        if self._session.place == RESULTS:
            self.tabs.setCurrentWidget(self._overview)
        self._panel.table.setFocus()

    def _show_on_graph(self) -> None:
        if review := self._focus.review:
            faults = review.result.faults()
            self._focus.jump(review.first_graph, faults[0].name if faults else "")
        self.turned.emit()


def _holder() -> QWidget:
    holder = QWidget()
    holder.setLayout(column())
    return holder
