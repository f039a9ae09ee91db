"""The summary's pictures: each check's rate, a histogram of scores, and the heat map."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPen
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from workbench.gui import theme
from workbench.gui.results.model import ROOT, Index, Role
from workbench.gui.widgets import set_up_table, tip
from workbench.results.figures import all_figures
from workbench.results.heat_map import Cell, HeatMap
from workbench.results.histogram import Bar
from workbench.results.insight import Insight
from workbench.results.intervals import percent, percent_range, wilson

WHOLE_CASE = "All checks"
_CENTRE = Qt.AlignmentFlag.AlignCenter
_ACROSS = Qt.Orientation.Horizontal
_BAR_COLUMN = 1


class _Grid(QAbstractTableModel):
    """Rows of texts, cells or bars."""

    def __init__(self) -> None:
        super().__init__()
        self.titles: list[str] = []
        self.rows: list[list[Any]] = []

    def fill(self, titles: list[str], rows: list[list[Any]]) -> None:
        self.beginResetModel()
        self.titles, self.rows = titles, rows
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.titles)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation != _ACROSS or role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        return self.titles[section] if role == Role.DisplayRole else tip(self.titles[section])

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        item = self.rows[index.row()][index.column()]
        if role == Role.DisplayRole and isinstance(item, str):
            return item
        if role == Role.ToolTipRole:
            return tip(_in_words(item))
        return _in_words(item) if role == Role.AccessibleTextRole else None


def _in_words(item: str | Cell | Bar) -> str:
    if isinstance(item, str):
        return item
    if isinstance(item, Bar):
        return f"Score {item.label}: {item.count:,}, of which {item.passed:,} passed"
    if not item.total:
        return "No case reached this check."
    interval = percent_range(wilson(item.passed, item.total))
    counts = f"{item.passed:,} passed, {item.failed:,} failed, {item.errors:,} ended in an error."
    return f"{counts}\n95% interval: {interval}" + "\nToo few to tell." * item.too_few


class _Painter(QStyledItemDelegate):
    def __init__(self, chart: "Chart") -> None:
        super().__init__(chart)
        self._chart = chart

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        item = self._chart.grid.rows[index.row()][index.column()]
        if not isinstance(item, str):
            painter.save()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._chart.draw(painter, option.rect, item, bool(option.state & QStyle.StateFlag.State_Selected))
            painter.restore()


class Chart(QTableView):
    """A picture that is a table, so that the keyboard, tooltips and screen readers reach each part of it."""

    picked = Signal(int, int)
    """The row and the column that the user clicked, or pressed Enter or Space on."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.grid = _Grid()
        set_up_table(self, self.grid, name)
        self.setObjectName("chart")
        self.setItemDelegate(_Painter(self))
        self.setShowGrid(False)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.horizontalHeader().setStretchLastSection(False)
        self.horizontalHeader().setSectionsClickable(False)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(self._pick)

    def draw(self, painter: QPainter, box: QRect, item: Any, selected: bool) -> None:
        """Paint an item that is not a text."""
        raise NotImplementedError

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space) and self.currentIndex().isValid():
            self.setCurrentIndex(self.currentIndex())
            self._pick(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _pick(self, index: QModelIndex) -> None:
        self.picked.emit(index.row(), index.column())

    def _fit_text(self, column: int, widest: int = 170) -> None:
        texts = [self.grid.titles[column], *(row[column] for row in self.grid.rows[:100])]
        self.setColumnWidth(column, min(max(map(self.fontMetrics().horizontalAdvance, texts)) + 20, widest))


class Rates(Chart):
    """Each check as a bar of its verdicts, with the 95% interval of its pass rate."""

    def __init__(self) -> None:
        super().__init__("Pass rates")
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def show_rates(self, insight: Insight) -> None:
        """The weakest check comes first, after the cases as wholes."""
        cells = sorted(insight.whole.values(), key=lambda cell: (cell.column is not None, cell.rate or 0))
        self.grid.fill(["Check", "", "Passed", "95% interval"], [_rate_row(cell) for cell in cells])
        for column in 0, 2, 3:
            self._fit_text(column, 220 if column else 180)
        self.horizontalHeader().setSectionResizeMode(_BAR_COLUMN, QHeaderView.ResizeMode.Stretch)
        self.setFixedHeight(self.horizontalHeader().sizeHint().height() + self.verticalHeader().length() + 2)

    def cell(self, row: int) -> Cell:
        """The counts behind a row."""
        found: Cell = self.grid.rows[row][_BAR_COLUMN]
        return found

    def draw(self, painter: QPainter, box: QRect, item: Cell, selected: bool) -> None:
        if not item.total:
            return
        track = QRectF(box.left() + 4, box.center().y() - 5, box.width() - 12, 8)
        left = track.left()
        for status, count in ("pass", item.passed), ("fail", item.failed), ("error", item.errors):
            width = track.width() * count / item.total
            painter.fillRect(QRectF(left, track.top(), width, track.height()), theme.color(status))
            left += width
        low, high = (track.left() + track.width() * end for end in wilson(item.passed, item.total))
        level = track.bottom() + 4
        painter.setPen(QPen(theme.color("muted"), 1.2))
        painter.drawLine(QPointF(low, level), QPointF(high, level))
        for end in low, high:
            painter.drawLine(QPointF(end, level - 2), QPointF(end, level + 2))


def _rate_row(cell: Cell) -> list[Any]:
    name = WHOLE_CASE if cell.column is None else cell.column
    if not cell.total:
        return [name, cell, "not reached", ""]
    rate = all_figures()["rate"].text(cell.rate)
    passed = f"{rate} · {cell.passed:,} of {cell.total:,}"
    if cell.errors:
        passed += f", {cell.errors:,} error{'s' * (cell.errors != 1)}"
    return [name, cell, passed, percent_range(wilson(cell.passed, cell.total)).replace("% to ", "–")]


class Histogram(Chart):
    """One check's scores. The part of a bar that passed is green."""

    def __init__(self, name: str, bars: list[Bar]) -> None:
        super().__init__(f"Scores of {name}")
        self._tallest = max(bar.count for bar in bars)
        self.grid.fill([bar.label for bar in bars], [list(bars)])
        self.horizontalHeader().hide()
        self.horizontalHeader().setMinimumSectionSize(8)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.setRowHeight(0, 76)
        self.setFixedHeight(78)

    def draw(self, painter: QPainter, box: QRect, item: Bar, selected: bool) -> None:
        font = painter.font()
        font.setPointSizeF(font.pointSizeF() * 0.85)
        painter.setFont(font)
        line = painter.fontMetrics().height()
        floor, unit = box.bottom() - line - 1, (box.height() - 2 * line - 2) / self._tallest
        height = max(item.count * unit, 2) if item.count else 0
        whole = QRectF(box.left() + 2, floor - height, box.width() - 4, height)
        painter.fillRect(whole, theme.color("fail"))
        if item.passed:
            painter.fillRect(whole.adjusted(0, height * (1 - item.passed / item.count), 0, 0), theme.color("pass"))
        painter.fillRect(QRectF(box.left(), floor, box.width(), 1), theme.color("border"))
        painter.setPen(theme.color("muted"))
        painter.drawText(QRectF(box.left(), floor + 1, box.width(), line), _CENTRE, item.tick)
        if item.count:
            painter.setPen(theme.color("text"))
            painter.drawText(QRectF(box.left(), whole.top() - line, box.width(), line), _CENTRE, f"{item.count:,}")


class HeatGrid(Chart):
    """Slices down, checks across. The first column names the slice."""

    def __init__(self) -> None:
        super().__init__("Heat map")
        self.verticalHeader().setDefaultSectionSize(2 * self.fontMetrics().height() + 8)
        self.horizontalHeader().setDefaultAlignment(_CENTRE | Qt.TextFlag.TextWordWrap)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)

    def show_map(self, heat: HeatMap) -> None:
        """Replace what is shown."""
        titles = [heat.key, *(WHOLE_CASE if column is None else column for column in heat.columns)]
        self.grid.fill(titles, [[row.label, *(row.cells[column] for column in heat.columns)] for row in heat.rows])
        header, measure = self.horizontalHeader(), self.fontMetrics().horizontalAdvance
        largest = max((row.overall.total for row in heat.rows), default=0)
        header.setMinimumSectionSize(max(measure(f"{largest:,} of {largest:,}") + 8, 72))
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Fixed)
        header.setFixedHeight(2 * self.fontMetrics().height() + 8)
        self._fit_text(0)
        scroll_bar = self.horizontalScrollBar().sizeHint().height()
        self.setMaximumHeight(header.height() + self.verticalHeader().length() + scroll_bar)

    def draw(self, painter: QPainter, box: QRect, item: Cell, selected: bool) -> None:
        tile = QRectF(box).adjusted(2, 2, -2, -2)
        outline = QPen(Qt.PenStyle.NoPen)
        if selected or item.weak:
            outline = QPen(theme.color("accent" if selected else "fail"), 2)
        painter.setPen(outline)
        painter.setBrush(_heat(item))
        painter.drawRoundedRect(tile, 4, 4)
        painter.setPen(theme.color("muted" if item.too_few else "text"))
        if not item.total:
            painter.drawText(tile, _CENTRE, "–")
            return
        half, font = tile.height() / 2, painter.font()
        font.setBold(not item.too_few)
        painter.setFont(font)
        rate = "error" if item.errors == item.total else percent(item.passed / item.total)
        painter.drawText(tile.adjusted(0, 2, 0, -half), _CENTRE, rate)
        font.setBold(False)
        font.setPointSizeF(font.pointSizeF() * 0.85)
        painter.setFont(font)
        painter.drawText(tile.adjusted(0, half, 0, -2), _CENTRE, f"{item.passed:,} of {item.total:,}")


def _heat(cell: Cell) -> QColor:
    """Deeper as fewer pass: red for failures, and amber where errors outnumber them."""
    if cell.too_few:
        return theme.color("skipped_fill")
    if cell.passed == cell.total:
        return theme.color("pass_fill")
    tint = QColor(theme.color("error" if cell.errors > cell.failed else "fail"))
    tint.setAlphaF(0.05 + 0.5 * (1 - cell.passed / cell.total))
    return tint
