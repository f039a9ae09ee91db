"""A suite's cases as an editable table."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from msgspec import UNSET
from PySide6.QtCore import QAbstractTableModel, Qt, QTimer

from workbench.cases.sheet import Records, Sheet
from workbench.document.case import Case, read_case
from workbench.document.fields import PLAIN, TABLE_COLUMNS, CaseError, cell_text, short_name
from workbench.document.model import Project
from workbench.document.values import Json, same
from workbench.gui import theme
from workbench.gui.results.model import ROOT, Index, Role
from workbench.gui.waiting import awaited
from workbench.gui.widgets import tip
from workbench.runs.checking import held_records, suite_fields

Change = Callable[[Sheet], Records]

_FLAGS = Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsEditable
_SHOWN_ROLES = frozenset((Role.DisplayRole, Role.EditRole, Role.ToolTipRole, Role.ForegroundRole))
_INDEXED_AT_ONCE = 100


class CaseModel(QAbstractTableModel):
    def __init__(self, edit: Callable[[str, Change], bool]) -> None:
        super().__init__()
        self.edit = edit
        self.suite = ""
        self.sheet = Sheet((), PLAIN)
        self.rows: Sequence[int] = ()
        """The place among the suite's cases of each row that the search leaves."""
        self._query, self._indexed = "", 0
        self._coming = object()
        """Stands for the newest call of `_show`, which may overtake one that is still searching."""
        self._indexer = QTimer(self, interval=1)
        self._indexer.timeout.connect(self._index_more)

    def sheet_of(self, project: Project, name: str) -> Sheet:
        """That of the shown suite keeps what it has learned."""
        suite = project.suites[name]
        records, fields, old = held_records(project, suite) or (), suite_fields(suite), self.sheet.fields
        if (name, fields.columns, fields.table) == (self.suite, old.columns, old.table):
            return self.sheet.holding(records)
        return Sheet(records, fields)

    def changed(self, project: Project, name: str, text: str, change: Change) -> Records:
        """The suite's records after an edit, which may be of very many rows. `text` names the edit."""
        sheet = self.sheet_of(project, name)

        def work() -> Records:
            records = sheet.checked(change(sheet))
            return sheet.records if same(records, sheet.records) else records

        return awaited(text, work, can_cancel=True)

    def show_suite(self, project: Project, name: str) -> None:
        sheet = self.sheet_of(project, name)
        if sheet.fields is not self.sheet.fields or sheet.records is not self.sheet.records:
            self._show(sheet, name)
            self._indexed = 0
            self._indexer.start()

    def search(self, query: str) -> None:
        self._query = query
        self._show(self.sheet, self.suite)

    def value(self, index: Index) -> Json:
        return self.sheet.values(self.rows[index.row()]).get(TABLE_COLUMNS[index.column()], UNSET)

    def set_value(self, index: Index, value: Json) -> bool:
        at, field = self.rows[index.row()], TABLE_COLUMNS[index.column()]
        if field == "turns" and isinstance(value, str):
            value = self.sheet.typed(at, field, value)
        change = at, field, value
        return self.edit(f"Edit case {change[0] + 1}", lambda sheet: sheet.with_values([change]))

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(TABLE_COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role != Role.DisplayRole:
            return None
        if orientation == Qt.Orientation.Horizontal:
            return short_name(TABLE_COLUMNS[section]).replace("_", " ").capitalize()
        return self.rows[section] + 1 if section < len(self.rows) else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _FLAGS

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in _SHOWN_ROLES:
            return None
        value, field = self.value(index), TABLE_COLUMNS[index.column()]
        text = cell_text(field, value)
        if field == "label" and role != Role.EditRole:
            text = self._label(self.rows[index.row()], text)
        if role == Role.ForegroundRole:
            return theme.color("disabled") if value is UNSET and not text else None
        if role == Role.DisplayRole:
            return str(self.rows[index.row()] + 1) if field == "id" and not text else one_line(text)
        return text if role == Role.EditRole else tip(text)

    def setData(self, index: Index, text: Any, role: int = Role.EditRole) -> bool:
        if text == self.data(index, Role.EditRole):
            return True
        return self.set_value(index, self.sheet.typed(self.rows[index.row()], TABLE_COLUMNS[index.column()], text))

    def must_fail(self, at: int) -> bool:
        case = self._case(at)
        return bool(case and case.must_fail)

    def _case(self, at: int) -> Case | None:
        try:
            return read_case(self.sheet.records[at], at + 1, self.sheet.fields)
        except CaseError:
            return None

    def _label(self, at: int, text: str) -> str:
        if not (case := self._case(at)):
            return text
        if case.must_fail:
            return "must fail"
        shown = []
        for label in case.labels:
            said = f"{label.check}: {label.verdict or label.unread}" if label.check else text
            if label.verdict and case.output is not None and not case.label_on(case.output, label.check):
                said += " (for another output)"
            if label.verdict or label.unread:
                shown.append(said)
        return ", ".join(shown)

    def _show(self, sheet: Sheet, suite: str) -> None:
        self._coming = coming = object()
        rows = awaited("Searching", partial(sheet.search, self._query)) if self._query else sheet.search("")
        if coming is not self._coming:
            return
        if rows and rows == self.rows and sheet.fields is self.sheet.fields:
            self.sheet = sheet
            self.dataChanged.emit(self.index(0, 0), self.index(len(rows) - 1, len(TABLE_COLUMNS) - 1))
        else:
            self.beginResetModel()
            self.sheet, self.rows, self.suite = sheet, rows, suite
            self.endResetModel()

    def _index_more(self) -> None:
        self.sheet.index(self._indexed, self._indexed + _INDEXED_AT_ONCE)
        self._indexed += _INDEXED_AT_ONCE
        if self._indexed >= len(self.sheet.records):
            self._indexer.stop()


def one_line(text: str) -> str:
    return text[:300].replace("\r\n", "\n").replace("\n", " ⏎ ")
