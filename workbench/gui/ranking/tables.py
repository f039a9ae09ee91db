"""The two tables of a ranking. Each has a column for each contender, the best first."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from threading import Event
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QItemSelectionModel, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QTableView

from workbench.analysis.comparison.reading import Entry
from workbench.analysis.ranking import words
from workbench.analysis.ranking.table import CaseRow, Ranking, rank
from workbench.gui import theme
from workbench.gui.results.model import ROOT, Index, Role
from workbench.gui.widgets import WrappingHeader, set_up_table, tip
from workbench.results.listing import Texts
from workbench.results.overview import row_key
from workbench.runs.case_texts import previews
from workbench.runs.store import Store

_FIRST_WIDTH, _NARROWEST = 170, 110
_PROMPT_LINES, _ROW_PADDING = 2, 7


class Ranked(NamedTuple):
    """A ranking, with what its tables need that is too slow to find on the window's thread."""

    folder: Path
    ranking: Ranking
    differing: list[CaseRow]
    differences: str
    figures: list[list[str]]
    texts: Mapping[str, Mapping[int, Texts]]
    """By run and `row_key`."""

    @property
    def titles(self) -> list[str]:
        """The contenders' names, numbered as in the plot."""
        places = enumerate(self.ranking.outcome.places, 1)
        return [f"{number}. {self.ranking.contenders[at].name}" for number, at in places]

    def output(self, contender: int, cell: Entry) -> str:
        """The start of it."""
        run = self.ranking.contenders[contender].run
        return self.texts[run.id][row_key(run.snapshot.suite_names.index(cell.suite), cell.position)].output


def read_ranked(folder: Path, runs: Sequence[str], suite: str | None, stop: Event) -> Ranked:
    """Rank stored runs, or their variants. `suite` is one to keep to."""
    with Store(folder) as store:
        ranking = rank(store, [store.run(run) for run in runs], suite, stop)
    prompts = ["Prompt or target", *(ranking.contenders[at].prompt for at in ranking.outcome.places)]
    texts = {run: previews(folder, run, stop) for run in runs}
    figures = [prompts, *words.figure_rows(ranking)]
    return Ranked(folder, ranking, ranking.differing, words.differences(ranking), figures, texts)


class _ByContender(QAbstractTableModel):
    """The first column says what a row is."""

    corner = ""

    def __init__(self) -> None:
        super().__init__()
        self.ranked: Ranked | None = None
        self.rows: Sequence[Any] = []

    def fill(self, ranked: Ranked | None, rows: Sequence[Any]) -> None:
        self.beginResetModel()
        self.ranked, self.rows = ranked, rows
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() or not self.ranked else len(self.ranked.ranking.contenders) + 1

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal or not self.ranked:
            return None
        outcome = self.ranked.ranking.outcome
        if role == Role.DecorationRole and section == 1 and outcome.winner is not None:
            return theme.icon("trophy", "pass")
        return _text_for(role, [self.corner, *self.ranked.titles][section])


class ContenderFigures(_ByContender):
    """A row for each figure."""

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.ForegroundRole and index.column() == 0:
            return theme.color("muted")
        return _text_for(role, self.rows[index.row()][index.column()] or "–")


class Cases(_ByContender):
    """A row for each case, whose cells have a verdict and the start of an output."""

    corner = "Case"

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        assert self.ranked
        row: CaseRow = self.rows[index.row()]
        if index.column() == 0:
            name = words.case_title(self.ranked.ranking, row)
            return _text_for(role, f"{name} · {row.case.hint}" if row.case.hint else name)
        contender = self.ranked.ranking.outcome.places[index.column() - 1]
        if (cell := row.cells[contender]) is None:
            return _text_for(role, words.status(cell))
        if role == Role.DecorationRole:
            return theme.status_icon(cell.status)
        if role == Role.BackgroundRole:
            return None if cell.status == "pass" else theme.color(f"{cell.status}_fill")
        output = self.ranked.output(contender, cell)
        if role == Role.DisplayRole:
            return _text_for(role, output or cell.status)
        faults = [f"{check}: {status}" if check else status for check, status in cell.faults]
        return _text_for(role, "\n".join([*(faults or [cell.status]), "", output]))


class ContenderTable(QTableView):
    """Shares its width evenly among the contenders, and scrolls where they are too many."""

    def __init__(self, model: _ByContender, name: str, first_share: float = 0) -> None:
        """`first_share` is the part of the width that the first column takes, if that is more than it needs."""
        super().__init__()
        self._first_share = first_share
        set_up_table(self, model, name)
        self.verticalHeader().hide()
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        header = WrappingHeader(self)
        self.setHorizontalHeader(header)
        # To paint itself, a header asks whether each whole column is selected, which visits every row.
        header.setSelectionModel(QItemSelectionModel(model, self))
        model.modelReset.connect(self._share_width)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._share_width()

    def _share_width(self) -> None:
        room, contenders = self.viewport().width(), self.model().columnCount() - 1
        first = max(int(room * self._first_share), _FIRST_WIDTH)
        self.setColumnWidth(0, first)
        for column in range(1, contenders + 1):
            self.setColumnWidth(column, max((room - first) // contenders, _NARROWEST))


class FigureTable(ContenderTable):
    """Its rows grow, so that no figure is cut. The first row, of prompts, shows only how each begins."""

    def __init__(self, model: ContenderFigures) -> None:
        super().__init__(model, "Figures")
        self.setWordWrap(True)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)

    def full_height(self) -> int:
        """That at which it need not scroll."""
        return self.horizontalHeader().sizeHint().height() + self.verticalHeader().length() + 2 * self.frameWidth()

    def _share_width(self) -> None:
        super()._share_width()
        for row in range(self.model().rowCount()):
            self.setRowHeight(row, self.sizeHintForRow(row) + _ROW_PADDING)
        self.setRowHeight(0, min(self.rowHeight(0), self.fontMetrics().height() * _PROMPT_LINES + _ROW_PADDING))


def _text_for(role: int, text: str) -> str | None:
    if role == Role.DisplayRole:
        return " ".join(text[:500].split())
    if role == Role.ToolTipRole:
        return tip(text)
    return text if role == Role.AccessibleTextRole else None
