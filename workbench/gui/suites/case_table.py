"""The case table, and the spreadsheet's gestures on it."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, count
from typing import cast

from msgspec import UNSET
from PySide6.QtCore import QItemSelectionModel, QMimeData, QObject, Qt, QTimer
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication, QInputDialog, QLineEdit, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from workbench.cases.sheet import Records, Sheet
from workbench.cases.spreadsheet import read_block, write_block
from workbench.document.fields import FIELDS, TABLE_COLUMNS, cell_text, short_name
from workbench.document.values import Json, parse_json, to_json
from workbench.gui.results.model import Index
from workbench.gui.suites.case_model import CaseModel, Change
from workbench.gui.suites.case_view import CaseView
from workbench.gui.suites.value_dialog import ValueDialog
from workbench.gui.waiting import awaited
from workbench.gui.widgets import action, selected_rows

Keys = QKeySequence.StandardKey

# The values themselves, since the text for spreadsheets loses their types and disarms formulas.
_EXACT = "application/x-workbench-cells"
_LONGEST_IN_PLACE = 2000


class CaseTable(QObject):
    def __init__(self, page: QWidget, model: CaseModel, search: QLineEdit) -> None:
        super().__init__(page)
        self._model, self._search = model, search
        self.view = view = CaseView(model)
        view.setItemDelegate(_Delegate(self))
        # A header that knows the selection asks about every selected cell each time it is painted.
        for header in view.horizontalHeader(), view.verticalHeader():
            header.setSelectionModel(QItemSelectionModel(model, header))

        self.add = action(self, "&Add Case", self._add, "Ctrl+Return", "plus")
        self.paste = action(self, "&Paste", self._paste, Keys.Paste, "content-paste")
        self.duplicate = action(self, "Dupl&icate", self._duplicate, "Ctrl+D", "content-duplicate")
        self.delete = action(self, "&Delete", self._delete, "Ctrl+Delete", "trash-can-outline")
        self.accept = action(self, "Accept Output as E&xpected", self._accept, "Ctrl+E", "check-all")
        self.open_value = action(self, "&Edit as Text or JSON…", self.edit_value, "Shift+F2", "code-json")
        self.copy = action(self, "&Copy", self._copy, Keys.Copy, "content-copy")
        self.cut = action(self, "Cu&t", self._cut, Keys.Cut, "content-cut")
        self.clear = action(self, "C&lear Cells", self._clear, ["Delete", "Backspace"], "eraser")
        self.tag = action(self, "Add Ta&gs…", lambda: self._tag(remove=False), "Ctrl+T", "tag-outline")
        self.untag = action(self, "Rem&ove Tags…", lambda: self._tag(remove=True), icon="tag-off-outline")
        self.must_fail = action(
            self, "Toggle &Must Fail", self._toggle_must_fail, "Ctrl+Shift+M", "close-circle-outline"
        )
        self.groups: list[list[QAction]] = [
            [self.cut, self.copy, self.paste, self.clear, self.open_value],
            [self.add, self.duplicate, self.delete],
            [self.tag, self.untag, self.accept, self.must_fail],
        ]
        self._current, self._suite = (-1, 0), ""
        self.writable = False
        view.selectionModel().selectionChanged.connect(self.enable)
        model.modelAboutToBeReset.connect(self._remember)
        model.modelReset.connect(self._return)

    def enable(self) -> None:
        selected = bool(self.view.selectionModel().selection().count())
        for item in chain(*self.groups):
            item.setEnabled(self.writable and (selected or item in (self.add, self.paste)))

    def selected(self) -> list[int]:
        """Places among the suite's cases."""
        return list(map(self._model.rows.__getitem__, selected_rows(self.view)))

    def edit_value(self) -> None:
        index = self.view.currentIndex()
        if not index.isValid():
            return
        field, old = TABLE_COLUMNS[index.column()], self._model.value(index)
        title = f"{short_name(field).replace('_', ' ').capitalize()} of case {self._model.rows[index.row()] + 1}"
        dialog = ValueDialog(self.view, title, old)
        # A refused value comes back, so that the typing is not lost.
        while dialog.exec() and dialog.value is not old and not self._model.set_value(index, dialog.value):
            dialog.fault.setText("This value was refused. The status bar says why.")
        dialog.deleteLater()

    def _cells(self) -> Callable[[], Iterator[tuple[int, str]]]:
        """Lists the cells that are selected now. They may be a million, so that is left to another thread."""
        blocks = [
            (self._model.rows[span.top() : span.bottom() + 1], TABLE_COLUMNS[span.left() : span.right() + 1])
            for span in self.view.selectionModel().selection().toList()
        ]
        return lambda: ((at, field) for rows, fields in blocks for at in rows for field in fields)

    def _grow(self, text: str, change: Change, at: int, column: int) -> None:
        """An edit that may add rows, which a search would hide."""
        self._finish_cell()
        before = len(self._model.sheet.records)
        if self._model.edit(text, change) and len(self._model.sheet.records) > before:
            self._search.clear()
            self._go(at, column)
            self.view.setFocus()

    def _finish_cell(self) -> None:
        """A cell that is being typed in is kept once it loses the focus."""
        if self.view.isAncestorOf(QApplication.focusWidget() or self.view):
            self.view.setFocus()

    def _go(self, row: int, column: int) -> None:
        # The view's own method would extend the selection while a shortcut's Ctrl is down.
        only = QItemSelectionModel.SelectionFlag.ClearAndSelect
        self.view.selectionModel().setCurrentIndex(self._model.index(row, column), only)

    def _add(self) -> None:
        self._grow("Add case", Sheet.added, len(self._model.sheet.records), 1)

    def _duplicate(self) -> None:
        rows = self.selected()
        self._grow("Duplicate cases", lambda sheet: sheet.duplicated(rows), rows[-1] + 1, 1)

    def _delete(self) -> None:
        rows = self.selected()
        self._model.edit("Delete cases", lambda sheet: sheet.without(rows))

    def _clear(self) -> None:
        cells = self._cells()
        self._model.edit("Clear cells", lambda sheet: sheet.with_values((*cell, UNSET) for cell in cells()))

    def _accept(self) -> None:
        self._finish_cell()
        rows = self.selected()

        def change(sheet: Sheet) -> Records:
            return sheet.accepting({at: sheet.values(at).get("output", UNSET) for at in rows})

        self._model.edit("Accept output as expected", change)

    def _toggle_must_fail(self) -> None:
        """Marks them all, unless all are marked."""
        self._finish_cell()
        rows = self.selected()

        def change(sheet: Sheet) -> Records:
            value = UNSET if all(map(self._model.must_fail, rows)) else True
            return sheet.with_values((at, "must_fail", value) for at in rows)

        self._model.edit("Toggle must fail", change)

    def _tag(self, *, remove: bool) -> None:
        rows, title = self.selected(), "Remove tags" if remove else "Add tags"
        text, given = QInputDialog.getText(self.view, title.title(), "Tags, separated by commas:")
        if given:
            self._model.edit(title, lambda sheet: sheet.tagged(rows, text, remove=remove))

    def _copy(self) -> None:
        text, exact = awaited("Copy", partial(_copied, self._model.sheet, self._cells()))
        data = QMimeData()
        data.setText(text)
        data.setData(_EXACT, exact)
        QApplication.clipboard().setMimeData(data)

    def _cut(self) -> None:
        self._copy()
        self._clear()

    def _paste(self) -> None:
        data, model = QApplication.clipboard().mimeData(), self._model
        if data is None or not (data.hasFormat(_EXACT) or data.text()):
            return
        typed = not data.hasFormat(_EXACT)
        read = partial(read_block, data.text()) if typed else partial(_exact_block, bytes(data.data(_EXACT).data()))
        block: list[list[Json]] = awaited("Paste", read)
        spans, end = self.view.selectionModel().selection().toList(), len(model.sheet.records)
        top = min((span.top() for span in spans), default=len(model.rows))
        left = min((span.left() for span in spans), default=int(len(block[0]) < len(FIELDS)))
        cells = self._cells()

        def change(sheet: Sheet) -> Records:
            if spans and len(block) == len(block[0]) == 1:
                one = block[0][0]
                return sheet.with_values((*cell, sheet.typed(*cell, one) if typed else one) for cell in cells())
            return sheet.pasted(block, chain(model.rows[top:], count(end)), left, typed=typed)

        self._grow("Paste", change, end, left)

    def _remember(self) -> None:
        index = self.view.currentIndex()
        self._current = (self._model.rows[index.row()], index.column()) if index.isValid() else (-1, 0)
        self._suite = self._model.suite

    def _return(self) -> None:
        """After rows have come or gone, to where the user was."""
        (at, column), rows = self._current, self._model.rows
        if at >= 0 and rows and self._suite == self._model.suite:
            self._go(min(bisect_left(rows, at), len(rows) - 1), column)
        self.enable()


def _copied(sheet: Sheet, cells: Callable[[], Iterator[tuple[int, str]]]) -> tuple[str, bytes]:
    """The cells as text for spreadsheets, and as their exact values, a row to a line."""
    chosen: dict[str, set[int]] = defaultdict(set)
    for at, field in cells():
        chosen[field].add(at)
    fields = sorted(chosen, key=TABLE_COLUMNS.index)
    rows = []
    for at in sorted(set().union(*chosen.values())):
        values = sheet.values(at)
        rows.append([values.get(field, UNSET) if at in chosen[field] else UNSET for field in fields])
    exact = "\n".join(to_json([[] if cell is UNSET else [cell] for cell in row]) for row in rows)
    return write_block(map(cell_text, fields, row) for row in rows), exact.encode()


def _exact_block(exact: bytes) -> list[list[Json]]:
    return [[cell[0] if cell else UNSET for cell in parse_json(line)] for line in exact.split(b"\n")]


class _Delegate(QStyledItemDelegate):
    """Nested, long and multi-line values open in the dialog, since a one-line editor would mangle them."""

    def __init__(self, table: CaseTable) -> None:
        super().__init__(table)
        self._table = table

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        model = index.model()
        assert isinstance(model, CaseModel)
        text, nested = index.data(Qt.ItemDataRole.EditRole), isinstance(model.value(index), dict | list)
        if (nested and TABLE_COLUMNS[index.column()] != "tags") or len(text) > _LONGEST_IN_PLACE or "\n" in text:
            QTimer.singleShot(0, self, self._table.edit_value)
            return cast(QWidget, None)
        editor = QLineEdit(parent, frame=False)
        editor.setMaxLength(2**31 - 1)
        return editor
