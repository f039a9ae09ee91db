"""The cases of two runs, and what changed between them."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from msgspec import UNSET
from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QSplitter, QWidget

from workbench.analysis.comparison import summary
from workbench.analysis.comparison.compare import KINDS, CasePair, RunComparison
from workbench.analysis.comparison.reading import ComparedRun, Entry
from workbench.document.values import to_text
from workbench.gui.results.page import Page
from workbench.gui.views.compare.parts import Details, Rows, RunFigures, rows_view, write_case
from workbench.gui.widgets import Choice, column, label, row, set_note


class PairsTab(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._folder = Path()
        self.comparison: RunComparison | None = None
        self._listed: list[CasePair] = []
        self.gate, self.kind, self.counts = label(wrap=True), Choice("Kind of change"), label(tone="muted", wrap=True)
        self.kind.setMinimumContentsLength(18)
        self.kind.chosen.connect(self._list)
        filters = row(self.kind)
        filters.addWidget(self.counts, 1)
        self.note, self.figures, self.rows = label(wrap=True), RunFigures(), Rows()
        self.table, self.details = rows_view(self.rows, "Cases"), Details("The selected case")
        self.table.selectionModel().currentRowChanged.connect(self._select)
        split = QSplitter(childrenCollapsible=False)
        split.addWidget(self.table)
        split.addWidget(self.details)
        split.setSizes([550, 450])
        layout = column(self.gate, self.note, self.figures.view, filters, margin=8, spacing=6)
        layout.addWidget(split, 1)
        self.setLayout(layout)
        self._reveal(False)

    def say(self, text: str) -> None:
        """In place of any results."""
        self._reveal(False)
        self.note.setText(text)

    def _reveal(self, shown: bool) -> None:
        for widget in self.findChildren(QWidget):
            if widget.parent() is self and widget is not self.note:
                widget.setVisible(shown)

    def _select_first(self) -> None:
        self.details.display(lambda page: page.text("No case to show.", "muted"))
        self.table.setCurrentIndex(self.rows.index(0, 0))

    def _select(self, index: QModelIndex) -> None:
        if index.isValid():
            self.details.display(partial(write_case, self._folder, self._entries(index.row())))

    def set_comparison(self, folder: Path, comparison: RunComparison) -> None:
        self._folder, self.comparison = folder, comparison
        set_note(self.gate, summary.gate(comparison), "pass" if comparison.ok else "fail")
        self.note.setText(summary.noise(comparison))
        self.counts.setText(summary.counts(comparison))
        self.figures.set_runs([comparison.before, comparison.after])
        kinds = [kind for kind in KINDS if comparison.counts[kind] and kind != "unchanged"]
        self.kind.offer([("All changes", ""), *((summary.kind_words(kind).capitalize(), kind) for kind in kinds)], "")
        self._reveal(True)
        self._list("")

    def _list(self, kind: str) -> None:
        assert self.comparison
        self._listed = [item for item in self.comparison.pairs if not kind or item.kind == kind]
        self.rows.fill(["Change", "Suite", "Case", "Earlier", "Later", "Text"], len(self._listed), self._row, (3, 4))
        self._select_first()

    def _row(self, at: int) -> list[str]:
        item = self._listed[at]
        statuses = map(_status, (item.before, item.after))
        return [summary.kind_words(item.kind), item.case.suite, item.case.id, *statuses, item.case.hint]

    def _entries(self, at: int) -> Sequence[tuple[ComparedRun, Entry | None]]:
        assert self.comparison
        return (self.comparison.before, self._listed[at].before), (self.comparison.after, self._listed[at].after)


def write_changes(comparison: RunComparison, page: Page) -> None:
    names = f"Run {comparison.before.run.id}", f"Run {comparison.after.run.id}"
    for change in comparison.changes:
        old, new = ("(none)" if value is UNSET else to_text(value, 2) for value in (change.before, change.after))
        page.heading(change.where)
        page.side_by_side(names, (old, new), True)
    if not comparison.changes:
        page.text("The graphs, models and targets are the same in both runs.", "muted")


def _status(entry: Entry | None) -> str:
    return entry.status if entry else "–"
