"""The case table's view, which gives its width to the columns that hold something."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QTableView

from workbench.document.fields import TABLE_COLUMNS
from workbench.gui.suites.case_model import CaseModel
from workbench.gui.widgets import set_up_table

_ROWS_MEASURED, _LETTERS_MEASURED = 30, 80
_ALWAYS_ROOMY = "input", "output", "expectedOutput"
"""These are typed in, so they have room even while they are empty."""
_ROOMY, _PADDING = 150, 16


class CaseView(QTableView):
    def __init__(self, model: CaseModel) -> None:
        super().__init__()
        self._model = model
        self._fitted: list[int] = []
        set_up_table(self, model, "Cases")
        self.horizontalHeader().setStretchLastSection(False)
        model.modelReset.connect(self._fit)
        model.dataChanged.connect(self._fit)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._fit()

    def _fit(self) -> None:
        """Long texts share what the other columns leave. A column that the user has dragged keeps its width."""
        wanted = [self._wanted_width(column) for column in range(len(TABLE_COLUMNS))]
        long = [width for width in wanted if width >= _ROOMY]
        room = self.viewport().width() - (sum(wanted) - sum(long))
        share = max(room // len(long), _ROOMY)
        widths = [share if width >= _ROOMY else width for width in wanted]
        for column, width in enumerate(widths):
            if not self._fitted or self.columnWidth(column) == self._fitted[column]:
                self.setColumnWidth(column, width)
        self._fitted = widths

    def _wanted_width(self, column: int) -> int:
        if TABLE_COLUMNS[column] in _ALWAYS_ROOMY:
            return _ROOMY
        rows = range(min(self._model.rowCount(), _ROWS_MEASURED))
        texts = {self._model.data(self._model.index(row, column))[:_LETTERS_MEASURED] for row in rows}
        longest = max(map(self.fontMetrics().horizontalAdvance, texts), default=0)
        return max(longest + _PADDING, self.horizontalHeader().sectionSizeHint(column))
