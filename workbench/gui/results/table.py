"""The table of results. It shows the columns that fit beside the reasons, and any that the user asks for."""

from functools import partial

from PySide6.QtCore import QItemSelectionModel, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QMenu, QTableView

from workbench.gui import theme
from workbench.gui.results.model import ResultsModel
from workbench.gui.widgets import action, caption, set_up_table
from workbench.results.listing import INPUT, OUTPUT, RESULT, WHY, Column

_SHARE_FOR_REASONS = 0.36
_LEAST_FOR_REASONS = 320
_TEXT_WIDTH, _WIDEST = 200, 180
_ROWS_MEASURED = 40
_ALWAYS_SHOWN = "case", "variant", "result"


class ResultsTable(QTableView):
    def __init__(self, results: ResultsModel) -> None:
        super().__init__()
        self._results = results
        self._chosen: dict[Column, bool] = {}
        """Whether to show a column, where the user has said."""
        self._dragged: dict[Column, int] = {}
        self._first: list[Column] = []
        self._fitting = False
        self.when_empty = ""
        set_up_table(self, results, "Results")
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.ExtendedSelection)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setSortIndicator(0, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(True)
        # To paint itself, a header asks whether each whole column is selected, which visits every row.
        header.setSelectionModel(QItemSelectionModel(results, self))
        self.column_menu = QMenu(self)
        self.column_menu.aboutToShow.connect(self._list_columns)
        header.sectionResized.connect(self._resized)
        results.arranged.connect(self.fit_columns)
        results.dataChanged.connect(self._drop_empty_input)

    def prefer(self, columns: list[Column]) -> None:
        """Give these columns room before the checks have any."""
        self._first = columns
        self.fit_columns()

    def fit_columns(self) -> None:
        """Size the columns, and hide those that would crowd out the reasons."""
        columns, header = self._results.columns, self.horizontalHeader()
        widths = {column: self._dragged.get(column) or self._width(column) for column in columns}
        shown = {column for column in columns if column.kind in _ALWAYS_SHOWN or self._chosen.get(column)}
        room = self.width() - max(self.width() * _SHARE_FOR_REASONS, _LEAST_FOR_REASONS)
        for group in self._candidates():
            more = shown | {column for column in group if column in widths and column not in self._chosen}
            if sum(widths[column] for column in more) <= room:
                shown = more
        self._fitting = True
        for index, column in enumerate(columns):
            self.setColumnHidden(index, column != WHY and column not in shown)
            self.setColumnWidth(index, widths[column])
        by, order = self._results.order
        header.blockSignals(True)
        header.setSortIndicator(columns.index(by) if by in columns else 0, order)
        header.blockSignals(False)
        self._fitting = False

    def _candidates(self) -> list[list[Column]]:
        """The most useful first. The checks without scores come all together or not at all."""
        checks = [column for column in self._results.columns if column.kind == "check"]
        sample = self._results.results[:_ROWS_MEASURED]
        found = (check for result in sample for check in result.checks if check.score is not None)
        scored = dict.fromkeys(Column("check", check.name) for check in found)
        groups = [*([column] for column in self._first), checks, *([column] for column in scored), [INPUT]]
        return [[OUTPUT] if group == [INPUT] else group for group in groups] if self._lacks_input() else groups

    def _lacks_input(self) -> bool:
        sample = self._results.results[:_ROWS_MEASURED]
        return bool(sample) and not any(self._results.cell_text(result, INPUT) for result in sample)

    def _drop_empty_input(self) -> None:
        """The texts are read after the rows have come."""
        if self._lacks_input():
            self.fit_columns()

    def _width(self, column: Column) -> int:
        if column == WHY:
            return _LEAST_FOR_REASONS - 20
        if column in (INPUT, OUTPUT):
            return _TEXT_WIDTH
        results = self._results.results
        sample = results[:_ROWS_MEASURED] + results[-1:]
        texts = {self._results.cell_text(result, column)[:60] for result in sample}
        texts.update(name for _, name in column.variants)
        if column == RESULT and self._results.live:
            texts.add("error → pass")
        measure = self.fontMetrics().horizontalAdvance
        padding = 40 if column.kind in ("result", "check") else 16
        return min(max([measure(column.title) + 30, *(measure(text) + padding for text in texts)]), _WIDEST)

    def _resized(self, index: int, _: int, width: int) -> None:
        if (
            not self._fitting
            and width
            and self.horizontalHeader().underMouse()
            and index < len(self._results.columns) - 1
        ):
            self._dragged[self._results.columns[index]] = width

    def _list_columns(self) -> None:
        self.column_menu.clear()
        for index, column in enumerate(self._results.columns):
            if column.kind not in _ALWAYS_SHOWN and column != WHY:
                hidden = self.isColumnHidden(index)
                item = action(self.column_menu, caption(column.title), partial(self._choose, column, hidden))
                item.setCheckable(True)
                item.setChecked(not hidden)
                self.column_menu.addAction(item)
        self.column_menu.addSeparator()
        self.column_menu.addAction(action(self.column_menu, "Those That Fit", self._forget_choices))

    def _choose(self, column: Column, shown: bool) -> None:
        self._chosen[column] = shown
        self.fit_columns()

    def _forget_choices(self) -> None:
        self._chosen, self._dragged = {}, {}
        self.fit_columns()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width() and not self._fitting:
            self.fit_columns()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self._results.rows:
            with QPainter(self.viewport()) as painter:
                painter.setPen(theme.color("muted"))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.viewport().rect(), flags, self.when_empty)
