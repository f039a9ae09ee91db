"""A suite's cases as an editable table."""

from contextlib import suppress
from typing import Any

from msgspec import UNSET
from PySide6.QtCore import QAbstractTableModel, Qt

from workbench.document import edits
from workbench.document.case import CaseError, key_of, read_case, with_field
from workbench.document.errors import EditError
from workbench.document.model import Project, Record
from workbench.document.values import Json, parse_json, to_text
from workbench.gui import theme
from workbench.gui.results.model import ROOT, Index, Role
from workbench.gui.session import Session
from workbench.gui.widgets import tip
from workbench.runs.checking import held_records

COLUMNS = {"id": "Id", "input": "Input", "output": "Output", "expectedOutput": "Expected", "tags": "Tags"}
_FIELDS = list(COLUMNS)


class CaseModel(QAbstractTableModel):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.suite = ""
        self.records: tuple[Record, ...] = ()

    def show_suite(self, suite: str) -> None:
        project = self._session.project
        records = held_records(project, project.suites[suite]) or ()
        if suite == self.suite and len(records) == len(self.records):
            if records is not self.records:
                self.records = records
                self.dataChanged.emit(self.index(0, 0), self.index(len(records) - 1, len(COLUMNS) - 1))
            return
        self.beginResetModel()
        self.suite, self.records = suite, records
        self.endResetModel()

    def replace(self, text: str, records: tuple[Record, ...]) -> bool:
        def change(project: Project) -> Project:
            _check(records)
            return edits.set_cases(project, self.suite, records)

        return self._session.edit(text, change)

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.records)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role != Role.DisplayRole:
            return None
        return COLUMNS[_FIELDS[section]] if orientation == Qt.Orientation.Horizontal else section + 1

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        value, field = self._value(index), _FIELDS[index.column()]
        if role == Role.ForegroundRole and value is UNSET:
            return theme.color("disabled")
        if role not in (Role.DisplayRole, Role.EditRole, Role.ToolTipRole):
            return None
        if field == "tags" and isinstance(value, list):
            value = ", ".join(map(to_text, value))
        text = "" if value is UNSET else to_text(value)
        if role == Role.DisplayRole:
            return str(index.row() + 1) if field == "id" and not text else text[:300].replace("\n", " ⏎ ")
        return text if role == Role.EditRole else tip(text)

    def setData(self, index: Index, text: Any, role: int = Role.EditRole) -> bool:
        if text == self.data(index, Role.EditRole):
            return True
        field, at = _FIELDS[index.column()], index.row()
        value = _read_cell(text, self._value(index))
        if field == "tags" and text:
            value = list(read_case({"tags": text}, 0).tags)
        record = with_field(self.records[at], field, value)
        return self.replace(f"Edit case {at + 1}", (*self.records[:at], record, *self.records[at + 1 :]))

    def _value(self, index: Index) -> Json:
        record = self.records[index.row()]
        key = key_of(record, _FIELDS[index.column()])
        return UNSET if key is None else record[key]


def _read_cell(text: str, old: Json) -> Json:
    """A cell keeps its type: text stays text, and JSON stays JSON. In an empty cell, an object or list is JSON."""
    if not text:
        return UNSET
    if not isinstance(old, str) and (old is not UNSET or text.lstrip().startswith(("{", "["))):
        with suppress(ValueError):
            return parse_json(text)
    return text


def _check(records: tuple[Record, ...]) -> None:
    rows: dict[str, int] = {}
    for number, record in enumerate(records, 1):
        try:
            name = read_case(record, number).id
        except CaseError as error:
            raise EditError(f"Row {number}: {error}") from None
        if rows.setdefault(name, number) != number:
            raise EditError(f'Rows {rows[name]} and {number} would both have the id "{name}".')
