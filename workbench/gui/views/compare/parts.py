"""The table and the pane of details that the view's tabs share."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QAbstractTableModel, QEvent, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QTableView, QTextBrowser

from workbench.analysis.comparison import summary
from workbench.analysis.comparison.reading import ComparedRun, Entry, read_evidence
from workbench.document.errors import WorkbenchError
from workbench.gui import theme
from workbench.gui.results.page import Link, Page
from workbench.gui.widgets import column, table_view, tip
from workbench.results.descriptions import outcome, part_texts, reasons
from workbench.runs.store import Store, StoredRun

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()


class Rows(QAbstractTableModel):
    """Rows of text, each made when it is seen."""

    def __init__(self) -> None:
        super().__init__()
        self._heads: Sequence[str] = ()
        self._count = 0
        self._row: Callable[[int], Sequence[str]] = lambda at: ()
        self._statuses: Sequence[int] = ()

    def fill(
        self, heads: Sequence[str], count: int, row: Callable[[int], Sequence[str]], statuses: Sequence[int] = ()
    ) -> None:
        """`statuses` are the columns that get an icon."""
        self.beginResetModel()
        self._heads, self._count, self._row, self._statuses = heads, count, row, statuses
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return self._count

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self._heads)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        shown = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self._heads[section] if shown else None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        text = self._row(index.row())[index.column()]
        if role == Qt.ItemDataRole.DecorationRole and index.column() in self._statuses and text in theme.STATUS_ICONS:
            return theme.status_icon(text)
        if role == Qt.ItemDataRole.ToolTipRole:
            return tip(text)
        return text if role == Qt.ItemDataRole.DisplayRole else None


def rows_view(rows: Rows, name: str) -> QTableView:
    table = table_view(rows, name)
    table.verticalHeader().hide()
    table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
    table.horizontalHeader().setMaximumSectionSize(320)
    rows.modelReset.connect(table.resizeColumnsToContents)
    return table


def run_name(run: StoredRun) -> str:
    return f"{run.title}  {summary.models(run)}".rstrip()


class RunFigures(Rows):
    """A row for each run."""

    def __init__(self) -> None:
        super().__init__()
        self.view = rows_view(self, "Pass rate, cost and time")

    def set_runs(self, compared: Sequence[ComparedRun]) -> None:
        figures = [{"Run": run_name(side.run), **summary.figures(side)} for side in compared]
        self.fill(list(figures[0]), len(figures), lambda at: list(figures[at].values()))
        view = self.view
        bars = view.horizontalHeader().sizeHint().height() + view.horizontalScrollBar().sizeHint().height()
        view.setFixedHeight(bars + view.rowHeight(0) * min(len(compared), 5) + 4)


class Details(QTextBrowser):
    def __init__(self, name: str) -> None:
        super().__init__()
        self._write: Callable[[Page], None] = lambda page: None
        self._links: list[Link] = []
        self.setAccessibleName(name)
        self.setOpenLinks(False)
        self.anchorClicked.connect(lambda url: self._links[int(url.toString())]())

    def display(self, write: Callable[[Page], None]) -> None:
        page, self._write = Page(self._show_whole), write
        try:
            write(page)
        except WorkbenchError as error:
            page.text(str(error), "error")
        self._links = page.links
        self.setHtml(page.html)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.toPlainText():
            self.display(self._write)

    def _show_whole(self, text: str) -> None:
        dialog = QDialog(self)
        dialog.setWindowTitle("Whole value")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setLayout(column(QPlainTextEdit(text, readOnly=True)))
        dialog.resize(800, 600)
        dialog.show()


def write_case(folder: Path, entries: Sequence[tuple[ComparedRun, Entry | None]], page: Page) -> None:
    """A case as each run has it."""
    with Store(folder) as store:
        found = [(side.run, *read_evidence(store, side.run, entry)) for side, entry in entries if entry]
    for run, result, _ in found:
        page.verdict(result.status, run_name(run), outcome(result), bold=True)
        for reason in reasons(result):
            page.text(reason, indent=16)
    names = [run_name(run) for run, _, _ in found]
    parts = [part_texts(evidence.case, evidence.output) for _, _, evidence in found]
    for title in "Output", "Expected", "Input":
        texts = [each.get(title, "") for each in parts]
        if len(set(texts)) > 1:
            page.heading(title)
            for name, text in zip(names[1:], texts[1:], strict=True):
                page.side_by_side((names[0], name), (texts[0], text), True)
        elif any(texts):
            page.value(title, texts[0])
