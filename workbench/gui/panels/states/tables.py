"""A report as two tables: a row for each check, and a grid of states by checks."""

from itertools import chain, islice
from typing import Any

from msgspec import UNSET
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QTableView

from workbench.checks.expressions.history import step_title
from workbench.checks.expressions.report import StateResult, StatesReport, outcome
from workbench.checks.expressions.values import shown
from workbench.document.conversation import ConversationStep
from workbench.gui import theme
from workbench.gui.widgets import WrappingHeader, set_up_table, tip

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_Role = Qt.ItemDataRole
_STEP_ICONS = {"user": "account-outline", "assistant": "robot-outline", "call": "wrench-outline"}
_MARK_WORDS = {"skipped": "–", "outside": ""}
_MOST_FIELDS, _WIDEST_FIELD = 30, 220
_NARROWEST_CHECK, _WIDEST_CHECK = 110, 260
_STEP_WIDTH, _CHECK_BESIDE_STEP = 320, 160
_LINES_SHOWN = 9


class _ReportModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.report = StatesReport([], [])

    def show(self, report: StatesReport) -> None:
        self.beginResetModel()
        self.report = report
        self.endResetModel()


class StateResultsModel(_ReportModel):
    def __init__(self, noun: str) -> None:
        super().__init__()
        self._headings = noun, "Result"

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.report.results)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self._headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if role != _Role.DisplayRole:
            return None
        return self._headings[section] if orientation == Qt.Orientation.Horizontal else section + 1

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        result = self.report.results[index.row()]
        text = result.message if index.column() else result.text
        if role in (_Role.DisplayRole, _Role.ToolTipRole):
            return text if role == _Role.DisplayRole else tip(text)
        if role == _Role.AccessibleTextRole:
            return f"{result.status}: {text}"
        return theme.status_icon(result.status) if role == _Role.DecorationRole and not index.column() else None


class StateResultsTable(QTableView):
    """As tall as its rows, which wrap, up to a limit that leaves room for the grid."""

    def __init__(self, model: StateResultsModel) -> None:
        super().__init__()
        set_up_table(self, model, "Results")
        self.setWordWrap(True)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._line = self.verticalHeader().defaultSectionSize()
        self.verticalHeader().setMinimumSectionSize(self._line)
        model.modelReset.connect(self._fit)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._fit()

    def _fit(self) -> None:
        self.setColumnWidth(0, self.width() * 2 // 5)
        self.resizeRowsToContents()
        rows = min(max(self.verticalHeader().length(), self._line), _LINES_SHOWN * self._line)
        self.setFixedHeight(rows + self.horizontalHeader().sizeHint().height() + 8)


class GridModel(_ReportModel):
    """A column for each of the states' fields, or one for a conversation's steps, and then one for each check."""

    def __init__(self, noun: str) -> None:
        super().__init__()
        self._noun = noun
        self.fields: list[str] = []

    def show(self, report: StatesReport) -> None:
        self.beginResetModel()
        states: Any = report.states
        names = ["Step"] if report.over_steps else dict.fromkeys(chain.from_iterable(states))
        self.report, self.fields = report, list(islice(names, _MOST_FIELDS))
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.report.states)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.fields) + len(self.report.results)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return section + 1 if role == _Role.DisplayRole else None
        if role not in (_Role.DisplayRole, _Role.ToolTipRole):
            return None
        result = self._result(section)
        title = result.text if result else str(self.fields[section])
        return title if role == _Role.DisplayRole else tip(title)

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if role == _Role.ToolTipRole:
            return tip(self.detail(index))
        if (result := self._result(index.column())) is None:
            return self._state_data(index, role)
        mark = result.marks[index.row()]
        if role == _Role.DisplayRole:
            return _MARK_WORDS.get(mark, mark)
        if role == _Role.DecorationRole and mark not in ("skipped", "outside"):
            return theme.icon("circle-medium") if mark == "fired" else theme.status_icon(mark)
        if role == _Role.BackgroundRole and mark in ("fail", "error"):
            return theme.color(f"{mark}_fill")
        return theme.color("muted") if role == _Role.ForegroundRole and mark == "skipped" else None

    def detail(self, index: Index) -> str:
        """The values behind a cell, in a sentence."""
        step = index.row()
        if result := self._result(index.column()):
            return f"Step {step + 1}, {result.check.text}: {outcome(result.check, result.views[step])[1]}"
        idle = {result.marks[step] for result in self.report.results} == {"skipped"}
        whole = f"Step {step + 1}: {self._state(step)}"
        return f"{whole}. No {self._noun.lower()} applies." if idle else whole

    def _result(self, column: int) -> StateResult | None:
        return self.report.results[column - len(self.fields)] if column >= len(self.fields) else None

    def _state_data(self, index: Index, role: int) -> Any:
        state: Any = self.report.states[index.row()]
        if not isinstance(state, ConversationStep):
            field = self.fields[index.column()]
            return shown(state[field]) if role == _Role.DisplayRole and field in state else None
        if role == _Role.DisplayRole:
            return self._state(index.row())
        if role == _Role.DecorationRole:
            return theme.icon(_STEP_ICONS[state.kind])
        broke = any(result.status == "fail" and result.step == state.number for result in self.report.results)
        return theme.color("fail_fill") if role == _Role.BackgroundRole and broke else None

    def _state(self, step: int) -> str:
        state: Any = self.report.states[step]
        if isinstance(state, ConversationStep):
            return step_title(state) + _ending(state)
        return ", ".join(f"{name} = {shown(value)}" for name, value in list(state.items())[:_MOST_FIELDS])


class Grid(QTableView):
    """Fields are as wide as their values, and the checks share what is left. A note has no column."""

    def __init__(self, model: GridModel) -> None:
        super().__init__()
        self._model = model
        set_up_table(self, model, "Steps")
        self.setHorizontalHeader(WrappingHeader(self))
        self.horizontalHeader().setResizeContentsPrecision(30)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        model.modelReset.connect(self._share_width)

    def go_to(self, step: int, check: int | None = None) -> None:
        """Select a check's cell at a step, or else the state's first."""
        index = self._model.index(step, 0 if check is None else len(self._model.fields) + check)
        self.setCurrentIndex(index)
        self.scrollTo(index)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._share_width()

    def _share_width(self) -> None:
        header, report = self.horizontalHeader(), self._model.report
        room, checks = self.viewport().width(), sum(not result.check.skipped for result in report.results)
        widths = [
            min(max(self.sizeHintForColumn(column) + 12, header.sectionSizeHint(column)), _WIDEST_FIELD)
            for column in range(len(self._model.fields))
        ]
        if report.over_steps:
            widths = [max(room - checks * _CHECK_BESIDE_STEP, _STEP_WIDTH)]
        share = (room - sum(widths)) // max(checks, 1)
        check_width = min(max(share, _NARROWEST_CHECK), _WIDEST_CHECK)
        widths += [0 if result.check.skipped else check_width for result in report.results]
        for column, width in enumerate(widths):
            self.setColumnHidden(column, not width)
            self.setColumnWidth(column, width)


def _ending(step: ConversationStep) -> str:
    if step.error:
        return f" failed: {shown(step.error)}"
    return "" if step.result is UNSET else f" → {shown(step.result)}"
