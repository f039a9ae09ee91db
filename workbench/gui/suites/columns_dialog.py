"""Saying which column of a case file holds what, above a preview of its rows."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QInputDialog, QTableWidget, QTableWidgetItem, QWidget

from workbench.cases.columns import Mapper
from workbench.document.fields import AS_LIST, TABLE_COLUMNS, UNUSED, CaseError, cell_text, short_name
from workbench.gui.suites.case_model import one_line
from workbench.gui.tab_order import Dialog
from workbench.gui.widgets import button, column, label, row, tip

_CHOICES: Sequence[str] = [
    *map(short_name, TABLE_COLUMNS),
    *(field + AS_LIST for field in ("context", "expected", "tags")),
    UNUSED,
]
_BOX_MARGINS = 48
_WIDEST_COLUMN = 220
_HELP = "Choose what each column holds, or type a nested field such as output.name. The file itself is not changed."


class ColumnsDialog(Dialog):
    def __init__(self, parent: QWidget, name: str, mapper: Mapper) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Columns of {name}")
        self._mapper = mapper
        self.preview = QTableWidget(len(mapper.records) + 1, len(mapper.choices))
        self.preview.setAccessibleName("Preview")
        self.preview.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.preview.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.preview.setTabKeyNavigation(False)
        # It would hand the keyboard on to a drop-down, which Shift+Tab could then never leave.
        self.preview.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.preview.setWordWrap(False)
        self.preview.setHorizontalHeaderLabels(list(mapper.choices))
        self.preview.setVerticalHeaderLabels(["Holds", *(str(at + 1) for at in range(len(mapper.records)))])
        self.preview.horizontalHeader().setStretchLastSection(True)
        self.fault = label(tone="fail", wrap=True)
        self.ok = button("Use These Columns", self.accept, default=True)
        self.boxes = {key: self._add_column(at, key) for at, key in enumerate(mapper.choices)}
        self.preview.resizeRowToContents(0)
        self.add_path = button("Add Path…", self._ask_for_path)
        buttons = row(self.add_path, None, self.ok, button("Cancel", self.reject))
        self.help = label(_HELP, wrap=True)
        self.body = column(self.help, self.preview, self.fault, buttons, margin=12, spacing=8)
        self.setLayout(self.body)
        self._fit_columns()
        self.check()

    def find_fault(self) -> str:
        """Why the choices cannot be used, or nothing."""
        return self._mapper.fault()

    def check(self) -> None:
        """Show what follows from the choices as they now stand."""
        self.fault.setText(self.find_fault())
        self.ok.setEnabled(not self.fault.text())

    def _fit_columns(self) -> None:
        """Wide enough to show every choice at once, where the screen allows."""
        header = self.preview.horizontalHeader()
        beside = self.preview.verticalHeader().sizeHint().width() + _BOX_MARGINS
        room = self.screen().availableSize().width() - 40
        least = [
            max(header.sectionSizeHint(at), box.fontMetrics().horizontalAdvance(box.currentText()) + _BOX_MARGINS)
            for at, box in enumerate(self.boxes.values())
        ]
        spare = max(0, room - beside - sum(least)) // len(least)
        for at, width in enumerate(least):
            cells = min(self.preview.sizeHintForColumn(at), _WIDEST_COLUMN, width + spare)
            header.resizeSection(at, max(width, cells))
        self.resize(min(max(880, header.length() + beside), room), 460)

    def _ask_for_path(self) -> None:
        text, given = QInputDialog.getText(self, "Add Path", "A path into each row, such as messages[-1].content:")
        if not given or not (path := text.strip()):
            return
        try:
            self._mapper.add_path(path)
        except CaseError as error:
            self.fault.setText(str(error))
            return
        at = self.preview.columnCount()
        self.preview.insertColumn(at)
        self.preview.setHorizontalHeaderItem(at, QTableWidgetItem(path))
        self.boxes[path] = self._add_column(at, path)
        self._fit_columns()
        self.boxes[path].setFocus()
        self.check()

    def _add_column(self, at: int, key: str) -> QComboBox:
        box = QComboBox(editable=True)
        box.addItems(_CHOICES)
        box.setCurrentIndex(box.findText(self._mapper.choices[key]))
        box.setCurrentText(self._mapper.choices[key])
        box.setAccessibleName(f"What {key} holds")
        box.currentTextChanged.connect(partial(self._choose, key))
        self.preview.setCellWidget(0, at, box)
        for number, cell in enumerate(self._mapper.cells(key), 1):
            text = cell_text("", cell)
            item = QTableWidgetItem(one_line(text))
            item.setToolTip(tip(text))
            self.preview.setItem(number, at, item)
        return box

    def _choose(self, key: str, choice: str) -> None:
        self._mapper.choices[key] = choice.strip()
        self.check()
