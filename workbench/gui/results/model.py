"""Results as a table of cases by checks. It sorts and filters its own rows: Qt's proxy is too slow for large runs."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt

from workbench.gui import theme
from workbench.gui.widgets import tip
from workbench.runs.results import CaseResult, CheckResult
from workbench.runs.snapshot import Snapshot

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
Role = Qt.ItemDataRole

_WORST_FIRST = {"fail": 0, "error": 1, "pass": 2}
_CASE, _RESULT, _FIRST_CHECK = 0, 1, 2


class ResultsModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[CaseResult] = []
        self._all: list[CaseResult] = []
        self._checks: list[str] = []
        self._suites: dict[str, int] = {}
        self._status = self._search = ""
        self._sort = _CASE, Qt.SortOrder.AscendingOrder

    def start(self, snapshot: Snapshot | None) -> None:
        self.beginResetModel()
        suites = snapshot.suites if snapshot else []
        self._suites = {suite.name: index for index, suite in enumerate(suites)}
        self._checks = list(dict.fromkeys(name for suite in suites for name in suite.checks))
        self.rows, self._all = [], []
        self.endResetModel()

    def add(self, results: list[CaseResult]) -> None:
        """New rows go at the end, so that nothing moves under the pointer during a run."""
        self._all += results
        if shown := self._filtered(results):
            self.beginInsertRows(ROOT, len(self.rows), len(self.rows) + len(shown) - 1)
            self.rows += shown
            self.endInsertRows()

    def set_filter(self, status: str, search: str) -> None:
        self._status, self._search = status, search.strip().casefold()
        self.arrange()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._sort = max(column, _CASE), order
        self.arrange()

    def arrange(self) -> None:
        self.beginResetModel()
        self._all.sort(key=lambda result: (self._suites[result.suite] << 40) + result.position)
        self.rows = self._filtered(self._all)
        column, descending = self._sort[0], self._sort[1] == Qt.SortOrder.DescendingOrder
        if _CASE < column < self.columnCount():
            self.rows.sort(key=self._key(column), reverse=descending)
        elif descending:
            self.rows.reverse()
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else _FIRST_CHECK + len(self._checks) + 1

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Horizontal and role == Role.DisplayRole:
            return ["Case", "Result", *self._checks, "Why"][section]
        return None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        result, column = self.rows[index.row()], index.column()
        if column == _CASE:
            name = f"{result.suite} / {result.id}" if len(self._suites) > 1 else result.id
            return name if role == Role.DisplayRole else tip(name) if role == Role.ToolTipRole else None
        if column == _FIRST_CHECK + len(self._checks):
            if role == Role.DisplayRole:
                return " ".join(_why(result)[:500].split())
            return tip(_why(result)) if role == Role.ToolTipRole else None
        if (check := self._check(result, column)) is None:
            return "–" if role == Role.DisplayRole else tip("Not checked.") if role == Role.ToolTipRole else None
        if role == Role.DisplayRole:
            return "flaky" if column == _RESULT and result.flaky else check.status
        if role == Role.DecorationRole:
            return theme.status_icon(check.status)
        if role == Role.BackgroundRole and check.status != "pass":
            return theme.color(f"{check.status}_fill")
        return tip(check.reason) if role == Role.ToolTipRole else None

    def _check(self, result: CaseResult, column: int) -> CheckResult | None:
        if column == _RESULT:
            return CheckResult("", result.status, result.reason)
        name = self._checks[column - _FIRST_CHECK]
        return next((check for check in result.checks if check.name == name), None)

    def _key(self, column: int) -> Callable[[CaseResult], int | str]:
        if column == _RESULT:
            return lambda result: _WORST_FIRST[result.status]
        if column == _FIRST_CHECK + len(self._checks):
            return _why
        return lambda result: (
            _WORST_FIRST[check.status] if (check := self._check(result, column)) else len(_WORST_FIRST)
        )

    def _filtered(self, results: list[CaseResult]) -> list[CaseResult]:
        shown = [result for result in results if result.status == self._status] if self._status else list(results)
        if self._search:
            shown = [result for result in shown if self._search in f"{result.id}\n{_why(result)}".casefold()]
        return shown


def _why(result: CaseResult) -> str:
    if result.status == "pass":
        return ""
    return "\n".join(f"{fault.name}: {fault.reason}" if fault.name else fault.reason for fault in result.faults())
