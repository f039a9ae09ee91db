"""Results as a table of cases by checks. It sorts and filters its own rows: Qt's proxy is too slow for large runs."""

from functools import partial
from threading import Event
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal

from workbench.analysis.live.verdicts import Verdicts
from workbench.document.errors import WorkbenchError
from workbench.gui import theme
from workbench.gui.background import Background, let_go
from workbench.gui.results.page import score_text
from workbench.gui.runs.runner import ShownRun
from workbench.gui.widgets import tip
from workbench.results.descriptions import outcome
from workbench.results.listing import CASE, INPUT, OUTPUT, RESULT, Column, Filter, Texts, columns_of, ranked
from workbench.results.overview import row_key
from workbench.results.records import CaseResult, CheckResult
from workbench.runs.case_texts import previews, whole_texts

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
Role = Qt.ItemDataRole

_MOST_AT_ONCE = 3000
_MOST_SEARCHED_AT_ONCE = 100
_UNREAD = Texts("…", "…")


class ResultsModel(QAbstractTableModel):
    arranged = Signal()
    failed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[CaseResult] = []
        self.columns = columns_of(None, [])
        self.live: Verdicts | None = None
        """Where the rows are from, unless it is the stored run."""
        self.run: ShownRun | None = None
        self.work, self.reading = Background(self), Background(self)
        self.order = CASE, Qt.SortOrder.AscendingOrder
        self.stored: list[CaseResult] = []
        self._texts: dict[int, Texts] = {}
        self._wanted: Verdicts | None = None
        self._suites: dict[str, int] = {}
        self._plain_names: dict[str, str] = {}
        """Each suite's name in the project, where the run has several."""
        self._filter = Filter()

    @property
    def results(self) -> list[CaseResult]:
        """All of them, whether or not the filter lets them through."""
        return self.live.results if self.live else self.stored

    def start(self, run: ShownRun | None) -> None:
        """Turn to another run, of which no result has come yet."""
        self.work.cancel()
        self.reading.cancel()
        self.beginResetModel()
        self._suites = {name: index for index, name in enumerate(run.snapshot.suite_names if run else [])}
        several = run.snapshot.suites if run and len(run.snapshot.project_suites) > 1 else []
        self._plain_names = {part.name: part.suite for part in several}
        self.run, self.columns = run, columns_of(run.snapshot if run else None, [])
        let_go([*self.stored, *self._texts.values()])
        self._take_live(None)
        self.rows, self.stored, self._texts, self._wanted = [], [], {}, None
        self.endResetModel()

    def _take_live(self, live: Verdicts | None) -> None:
        if self.live and self.live is not live:
            let_go([*self.live.results, self.live])
        self.live = live

    def key(self, result: CaseResult) -> int:
        return row_key(self._suites[result.suite], result.position)

    def now(self, result: CaseResult) -> CaseResult | None:
        """The same case among the results that are shown, whether or not the filter lets it through."""
        position, suite = result.position, result.suite
        return next((other for other in self.results if other.position == position and other.suite == suite), None)

    def add(self, results: list[CaseResult]) -> None:
        """New rows go at the end, so that nothing moves under the pointer during a run."""
        self.stored += results
        if shown := self._filter.apply(results, self._suites):
            self.beginInsertRows(ROOT, len(self.rows), len(self.rows) + len(shown) - 1)
            self.rows += shown
            self.endInsertRows()

    def read_texts(self, *, complete: bool) -> None:
        """Fill the Input and Output columns from the store. A large run is read only once it is complete."""
        worth_it = complete or len(self.stored) <= _MOST_AT_ONCE
        run, suites, read = self.run, self._suites, self._texts
        if not run or not worth_it or len(read) >= len(self.stored) or self.reading.busy:
            return
        results = self.stored[:]

        def work(stop: Event) -> dict[int, Texts]:
            keys = (row_key(suites[result.suite], result.position) for result in results)
            return read | previews(run.folder, run.id, stop, (key for key in keys if key not in read))

        self.reading.start(work, partial(self._read, len(results)), self._fail)

    def _read(self, known: int, texts: dict[int, Texts]) -> None:
        self._texts = texts
        if self.order[0] in (INPUT, OUTPUT):
            self.arrange()
        elif self.rows:
            first, last = self.columns.index(INPUT), self.columns.index(OUTPUT)
            self.dataChanged.emit(self.index(0, first), self.index(len(self.rows) - 1, last))
        if self.run and len(self.stored) > known:
            self.read_texts(complete=len(self.stored) == self.run.snapshot.total)

    def _fail(self, error: WorkbenchError) -> None:
        self.failed.emit(str(error))

    def show(self, live: Verdicts | None, wanted: Filter) -> None:
        self._wanted, self._filter = live, wanted
        self.arrange()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self.order = self.columns[column] if 0 <= column < len(self.columns) else CASE, order
        self.arrange()

    def arrange(self) -> None:
        """Many rows are arranged off the window's thread, and the old ones stay until `arranged`."""
        if (run := self.run) is None:
            return
        live, wanted, suites, known = self._wanted, self._filter, self._suites, len(self.stored)
        source, texts = live.results if live else self.stored[:], self._texts
        by, descending = self.order[0], self.order[1] == Qt.SortOrder.DescendingOrder

        def key(result: CaseResult) -> int:
            return row_key(suites[result.suite], result.position)

        plain = run.snapshot.project_suites
        places = {part.name: plain.index(part.suite) for part in run.snapshot.suites}

        def work(stop: Event) -> tuple[list[CaseResult], list[Column]]:
            columns = columns_of(live.snapshot if live else run.snapshot, source)
            rows = wanted.apply(source, suites, whole_texts(run.folder, run.id, stop))
            rows.sort(key=key)
            if len(plain) < len(places):
                # A case's variants stand together.
                rows.sort(key=lambda result: row_key(places[result.suite], result.position))
            if by != CASE and by in columns and not stop.is_set():
                rows = ranked(rows, lambda result: by.rank(result, texts.get(key(result), _UNREAD)), descending)
            elif descending:
                rows.reverse()
            return rows, columns

        def done(found: tuple[list[CaseResult], list[Column]]) -> None:
            self.beginResetModel()
            self.rows, self.columns = found
            self._take_live(live)
            if len(self.stored) > known:
                self.rows += wanted.apply(self.stored[known:], suites)
            self.endResetModel()
            self.arranged.emit()

        if len(source) > (_MOST_SEARCHED_AT_ONCE if wanted.search.reads_texts else _MOST_AT_ONCE):
            self.work.start(work, done, self._fail)
            return
        self.work.cancel()
        try:
            done(work(Event()))
        except WorkbenchError as error:
            self._fail(error)

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal or role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        title = self.columns[section].title
        return title if role == Role.DisplayRole else tip(title)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        result, column = self.rows[index.row()], self.columns[index.column()]
        if role == Role.DisplayRole:
            return " ".join(self.cell_text(result, column)[:500].split())
        check = column.check(result)
        if role == Role.ToolTipRole:
            if check:
                return tip(check.reason)
            return tip("Not checked." if column.kind == "check" else self.cell_text(result, column))
        if check and role == Role.DecorationRole:
            return theme.status_icon(check.status)
        if check and role == Role.BackgroundRole and check.status != "pass":
            return theme.color(f"{check.status}_fill")
        return None

    def cell_text(self, result: CaseResult, column: Column) -> str:
        """What the table says of a case in one column."""
        if column == CASE and self._plain_names:
            return f"{self._plain_names[result.suite]} / {result.id}"
        if column == RESULT:
            return self._verdict(result)
        if column.kind == "check":
            return _check_text(column.check(result))
        return column.text(result, self._texts.get(self.key(result), _UNREAD))

    def _verdict(self, result: CaseResult) -> str:
        status = outcome(result)
        if self.live and self.key(result) in self.live.pending:
            return "pending"
        was = self.live.flips.get(self.key(result)) if self.live else None
        return f"{was} → {status}" if was else status


def _check_text(check: CheckResult | None) -> str:
    if check is None:
        return "–"
    return check.status if check.score is None else f"{check.status} · {score_text(check.score)}"
