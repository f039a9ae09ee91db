"""The models to compare, and the grid of variants that they make with the prompts."""

from collections.abc import Iterable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from workbench.document.errors import WorkbenchError
from workbench.document.model import Suite, Variant
from workbench.document.targets import target_to_data
from workbench.document.values import to_text
from workbench.gui.widgets import button, column, fit_to_contents, label, row, set_note, table_view, tip
from workbench.models.names import LOCAL, SUGGESTED_MODELS, WRITER
from workbench.models.roles import Roles
from workbench.results.descriptions import shortened
from workbench.workspace.variant_grid import VariantGrid

_OTHERS_LISTED = 5
_TARGET_LENGTH = 70


class CellsPane(QWidget):
    changed = Signal()

    def __init__(self, grid: VariantGrid, suite: Suite, known_models: Iterable[str]) -> None:
        super().__init__()
        self._grid = grid
        self.typed = QLineEdit(placeholderText="A model, such as ollama:llama3")
        self.choice = QComboBox(insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.choice.setLineEdit(self.typed)
        self.choice.setAccessibleName("Model to add")
        self.choice.addItems([model for model in dict.fromkeys([*known_models, *SUGGESTED_MODELS]) if model != LOCAL])
        self.choice.setCurrentIndex(-1)
        self.add, self.remove = button("Add &Model", self.add_typed), button("Remove Model", self._remove)
        self.fault = label(wrap=True)
        self.fault.hide()
        self.cells = QStandardItemModel()
        self.table = table_view(self.cells, "Variants")
        self.table.setEditTriggers(self.table.EditTrigger.NoEditTriggers)
        self.table.setSelectionMode(self.table.SelectionMode.SingleSelection)
        fit_to_contents(self.table)
        self.others = label(_listed(grid.others, suite), "muted", wrap=True)
        self.others.setVisible(bool(grid.others))
        adding = row(label("Models", "title"), self.choice, self.add, self.remove)
        adding.setStretch(1, 1)
        self.setLayout(column(adding, self.fault, self.table, self.others, spacing=6))
        self.typed.returnPressed.connect(self.add_typed)
        self.cells.itemChanged.connect(self._ticked)
        self.table.selectionModel().selectionChanged.connect(self._enable)
        self.refresh()

    def refresh(self) -> None:
        """Show the grid as it is now."""
        grid, names = self._grid, self._grid.cells()
        self.cells.clear()
        for line in grid.rows:
            self.cells.appendRow([_cell(names.get((line, model))) for model in grid.columns])
        self.cells.setHorizontalHeaderLabels([model or "The project's model" for model in grid.columns])
        self.cells.setVerticalHeaderLabels([line.name for line in grid.rows])
        self._enable()

    def add_typed(self) -> bool:
        """Add any model that is in the field. False means that the text is not a model's name."""
        try:
            models = [_chat_model(text) for text in self.typed.text().replace(",", " ").split()]
        except WorkbenchError as error:
            set_note(self.fault, str(error), "fail")
            self.fault.show()
            return False
        self.fault.hide()
        self.choice.setCurrentIndex(-1)
        self.typed.clear()
        for model in models:
            self._grid.add_model(model)
        if models:
            self.refresh()
            self.changed.emit()
        return True

    def _remove(self) -> None:
        self._grid.remove_model(self._grid.models[self.table.selectedIndexes()[0].column()])
        self.refresh()
        self.changed.emit()

    def _enable(self) -> None:
        self.remove.setEnabled(bool(self._grid.models and self.table.selectedIndexes()))

    def _ticked(self, item: QStandardItem) -> None:
        line, model = self._grid.rows[item.row()], self._grid.columns[item.column()]
        if (item.checkState() == Qt.CheckState.Checked) == (model in line.left_out):
            line.left_out ^= {model}
            item.setText(self._grid.cells().get((line, model), "left out"))
            self.changed.emit()


def _cell(name: str | None) -> QStandardItem:
    item = QStandardItem(name or "left out")
    item.setToolTip(tip(name or ""))
    item.setCheckable(True)
    item.setCheckState(Qt.CheckState.Checked if name else Qt.CheckState.Unchecked)
    return item


def _chat_model(text: str) -> str:
    return Roles({WRITER: text}).chat_model_for(WRITER)


def _listed(others: dict[str, Variant], suite: Suite) -> str:
    lines = ["These variants are run too. They are edited in the project file."]
    for name, variant in list(others.items())[:_OTHERS_LISTED]:
        settings = target_to_data(variant.target or suite.target).items()
        kind = next((f"{key} {to_text(value)}" for key, value in settings), "recorded outputs")
        lines.append(f"{name}: {shortened(' '.join([*kind.split(), *variant.models.values()]), _TARGET_LENGTH)}")
    if len(others) > _OTHERS_LISTED:
        lines.append(f"There are {len(others) - _OTHERS_LISTED:,} more.")
    return "\n".join(lines)
