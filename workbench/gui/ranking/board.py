"""A ranking's page: who won, each contender's figures, and the table of cases with its reader."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from PySide6.QtCore import QModelIndex, Qt, QTimer, Signal
from PySide6.QtWidgets import QCheckBox, QSplitter, QStackedWidget, QWidget

from workbench.analysis.ranking import words
from workbench.analysis.ranking.table import CaseRow, Ranking
from workbench.document.errors import WorkbenchError
from workbench.gui.background import Background
from workbench.gui.ranking.plot import CostPlot
from workbench.gui.ranking.tables import Cases, ContenderFigures, ContenderTable, FigureTable, Ranked, read_ranked
from workbench.gui.reader.reader import key_action, key_button
from workbench.gui.reader.side_by_side import SideBySide
from workbench.gui.results.page import show_whole
from workbench.gui.session import Session
from workbench.gui.views.frame import Host
from workbench.gui.widgets import ElidedLabel, ask, button, choose_export, column, empty_state, label, row, tip
from workbench.results.review import Review
from workbench.runs.store import Store

if TYPE_CHECKING:
    from workbench.gui.views.pairwise import PairwisePanel

_MOST_FOR_FIGURES, _LEAST_FOR_PLOT = 0.68, 230
_EXPORTS = {"HTML page (*.html)": ("html", ".html"), "Markdown (*.md)": ("markdown", ".md")}


class RankingBoard(QStackedWidget):
    graph_wanted = Signal(object, object)
    """A StoredRun, and the Entry of one of its cases."""

    def __init__(self, session: Session, host: Host | None) -> None:
        """With no host, as for a past run, there is no pairwise judging."""
        super().__init__()
        self._session, self._host = session, host
        self._ranked: Ranked | None = None
        self.work, self.exporting = Background(self), Background(self)
        self.pairwise: PairwisePanel | None = None
        self.message = empty_state("")
        self.verdict, self.explanation = label(tone="heading", wrap=True), label(wrap=True)
        self.explanation.setToolTip(tip(words.METHOD))
        self.judge_pairs = button("Pairwise…", self._open_pairwise)
        self.judge_pairs.setToolTip("Ask a judge which of two outputs is better, case by case")
        self.export = button("Export…", self._export)
        self.figures, self.cases, self.plot = ContenderFigures(), Cases(), CostPlot()
        self.figure_table = FigureTable(self.figures)
        self.table = ContenderTable(self.cases, "Cases side by side", first_share=0.2)
        self.only_differing = QCheckBox("Only where they &differ")
        self._count = ElidedLabel()
        self.reader, self._sheet, self._pairs_page = SideBySide(), QWidget(), QWidget()
        self._lay_out()
        self.judge_pairs.setVisible(host is not None)

        for key in "Return", "Enter":
            key_action(self.table, "Read the Case", self._read, key)
        key_action(self.table, "On the Graph", self._show_on_graph, "G")
        self.table.doubleClicked.connect(self._read)
        self.figure_table.activated.connect(self._show_figure)
        self.only_differing.toggled.connect(self._list_cases)
        self.reader.previous.connect(partial(self._step, -1))
        self.reader.next.connect(partial(self._step, 1))
        self.reader.closed.connect(self._close_reader)
        self.reader.graph_wanted.connect(self._show_on_graph)

    def _lay_out(self) -> None:
        heading = row(self.verdict, self.judge_pairs, self.export)
        heading.setStretch(0, 1)
        figures = QSplitter(childrenCollapsible=False)
        figures.addWidget(self.figure_table)
        figures.addWidget(self.plot)
        figures.setSizes([7900, 2100])
        cases = QWidget()
        hint = label("Enter reads the outputs side by side", "muted")
        cases.setLayout(column(row(self.only_differing, self._count, hint, margin=8), self.table))
        self._halves = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self._halves.addWidget(figures)
        self._halves.addWidget(cases)
        self._halves.setSizes([4600, 5400])
        layout = column(column(heading, self.explanation, margin=10, spacing=2))
        layout.addWidget(self._halves, 1)
        self._sheet.setLayout(layout)
        self._sheet.setFocusProxy(self.table)
        for page in self.message, self._sheet, self.reader, self._pairs_page:
            self.addWidget(page)

    @property
    def ranking(self) -> Ranking | None:
        """The one that is shown."""
        return self._ranked.ranking if self._ranked else None

    @property
    def measuring(self) -> bool:
        """Whether a judge is being asked about pairs."""
        return self.pairwise is not None and self.pairwise.work.busy

    def say(self, text: str) -> None:
        """In place of any ranking."""
        self.work.cancel()
        self._ranked = None
        self.figures.fill(None, [])
        self.cases.fill(None, [])
        self.message.setText(text)
        self._turn_to(self.message)

    def forget_pairs(self) -> None:
        """Stop any pairwise judging, and drop what it found."""
        if self.pairwise:
            self.pairwise.offer([])

    def show_runs(self, folder: Path, runs: Sequence[str], suite: str | None = None) -> None:
        """Rank stored runs, or their variants. `suite` is one to keep to."""
        self.say("Comparing…")
        self.work.start(partial(read_ranked, folder, runs, suite), self._show, lambda error: self.say(str(error)))

    def _show(self, ranked: Ranked) -> None:
        self._ranked = ranked
        self.verdict.setText(words.headline(ranked.ranking))
        self.explanation.setText(" ".join(words.explanation(ranked.ranking)))
        self.figures.fill(ranked, ranked.figures)
        self.plot.show_ranking(ranked.ranking)
        self._count.set_text(ranked.differences)
        self._list_cases()
        self._offer_pairs()
        self._turn_to(self._sheet)
        # The table has no width until the event loop lays it out.
        QTimer.singleShot(0, self, self._fit_figures)

    def _fit_figures(self) -> None:
        room = sum(self._halves.sizes())
        height = min(max(self.figure_table.full_height(), _LEAST_FOR_PLOT), int(room * _MOST_FOR_FIGURES))
        self._halves.setSizes([height, room - height])

    def _turn_to(self, page: QWidget) -> None:
        had_keyboard = self.isAncestorOf(self.window().focusWidget() or self.window())
        self.setCurrentWidget(page)
        self.setFocusProxy(page)
        if had_keyboard:
            page.setFocus()

    def _list_cases(self) -> None:
        if ranked := self._ranked:
            self.cases.fill(ranked, ranked.differing if self.only_differing.isChecked() else ranked.ranking.rows)
            self.table.setCurrentIndex(self.cases.index(0, 0))
            if self.only_differing.hasFocus():
                self.table.setFocus()

    def _show_figure(self, index: QModelIndex) -> None:
        show_whole(self, self.figures.rows[index.row()][index.column()])

    def _read(self) -> None:
        self._read_at(self.table.currentIndex().row(), self._place)

    def _step(self, by: int) -> None:
        self._read_at(self.table.currentIndex().row() + by, self._place)

    @property
    def _place(self) -> int:
        """That in the ranking of the contender which the user is on."""
        if self.currentWidget() is self.reader:
            return self.reader.current
        return max(self.table.currentIndex().column() - 1, 0)

    def _read_at(self, at: int, place: int) -> None:
        if self._ranked is None or not 0 <= at < len(self.cases.rows):
            return
        try:
            reviews = _reviews(self._ranked, self.cases.rows[at])
        except WorkbenchError as error:
            self._session.refused.emit(str(error))
            return
        self.table.setCurrentIndex(self.cases.index(at, place + 1))
        position = f"{at + 1:,} of {len(self.cases.rows):,}" + " where they differ" * self.only_differing.isChecked()
        self.reader.show_case(list(zip(self._ranked.titles, reviews, strict=True)), position)
        self._turn_to(self.reader)
        self.reader.choose(place)

    def _close_reader(self) -> None:
        self.table.setCurrentIndex(self.table.currentIndex().siblingAtColumn(self._place + 1))
        self._turn_to(self._sheet)

    def _show_on_graph(self) -> None:
        if (ranking := self.ranking) and (at := self.table.currentIndex().row()) >= 0:
            contender = ranking.outcome.places[self._place]
            if cell := self.cases.rows[at].cells[contender]:
                self.graph_wanted.emit(ranking.contenders[contender].run, cell)

    def _open_pairwise(self) -> None:
        from workbench.gui.views.pairwise import PairwisePanel

        if self.pairwise is None and self._host:
            self.pairwise = PairwisePanel(self._host)
            back = key_action(self._pairs_page, "Back (Esc)", partial(self._turn_to, self._sheet), "Esc", "arrow-left")
            layout = column(row(key_button(back), label("Pairwise judging", "title"), None, margin=6))
            layout.addWidget(self.pairwise, 1)
            self._pairs_page.setLayout(layout)
            self._pairs_page.setFocusProxy(self.pairwise)
            self._offer_pairs()
        self._turn_to(self._pairs_page)

    def _offer_pairs(self) -> None:
        if self.pairwise and self.ranking:
            self.pairwise.offer(list({each.run.id: each.run for each in self.ranking.contenders}.values()))

    def _export(self) -> None:
        from workbench.reports.write import write_ranking

        if (ranked := self._ranked) is None:
            return
        project = ranked.ranking.contenders[0].run.snapshot.project
        chosen = choose_export(self, "Export Comparison", ranked.folder.parent / f"{project}-comparison", _EXPORTS)
        if chosen is None:
            return
        (kind, path), pairwise = chosen, self.pairwise.found if self.pairwise else None

        def write(_: Event) -> str:
            with Store(ranked.folder) as store:
                write_ranking(kind, path, store, [ranked.ranking], pairwise)
            return f"Exported {path}"

        self.exporting.start(write, self._session.told.emit, lambda error: ask(self, str(error)))


def _reviews(ranked: Ranked, case: CaseRow) -> list[Review | None]:
    ranking, reviews = ranked.ranking, list[Review | None]()
    with Store(ranked.folder) as store:
        for at in ranking.outcome.places:
            found = ranking.read(store, case, at)
            reviews.append(Review(ranking.contenders[at].run.snapshot, *found) if found else None)
    return reviews
