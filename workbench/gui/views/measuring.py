"""What Calibrate and Mutate share: measuring the toolbar's suite when asked, and showing rows and a detail."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from functools import partial
from threading import Event
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QEvent, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QLabel,
    QLayout,
    QSplitter,
    QTableView,
    QTextBrowser,
    QWidget,
)

from workbench.analysis.measuring import Measurer
from workbench.document.errors import WorkbenchError
from workbench.document.model import Project
from workbench.gui.background import Background
from workbench.gui.models.dialog import get_local_model
from workbench.gui.permission import may_run
from workbench.gui.results.model import ROOT, Index, Role
from workbench.gui.results.page import Page
from workbench.gui.runs.options import NotDownloaded
from workbench.gui.views.frame import Host
from workbench.gui.waiting import awaited
from workbench.gui.widgets import (
    Choice,
    ElidedLabel,
    action,
    ask,
    button,
    column,
    fit_to_contents,
    label,
    row,
    set_note,
    table_view,
    tip,
)
from workbench.models.usage import dollars
from workbench.runs.estimate import Estimate
from workbench.runs.job import Job, prepare
from workbench.runs.options import Options

Rows = Sequence[Sequence[object]]

_LONGEST_CELL, _LONGEST_LAST_CELL = 60, 300


class FiguresModel(QAbstractTableModel):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.heads: Sequence[str] = ()
        self.rows: Rows = ()
        self.view = table_view(self, name)
        self.view.verticalHeader().hide()
        self.view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.view.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        fit_to_contents(self.view)

    def fill(self, heads: Sequence[str], rows: Rows) -> None:
        """The current row stays while the shape does."""
        if rows and (heads, len(rows)) == (self.heads, len(self.rows)):
            self.rows = rows
            self.dataChanged.emit(self.index(0, 0), self.index(len(rows) - 1, len(heads) - 1))
        else:
            self.beginResetModel()
            self.heads, self.rows = heads, rows
            self.endResetModel()
        # The last column takes the spare width, which an empty one should not have.
        for at in range(len(heads)):
            self.view.setColumnHidden(at, at == len(heads) - 1 and bool(rows) and all(row[at] == "" for row in rows))

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.heads)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        return self.heads[section] if role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        text = str(self.rows[index.row()][index.column()])
        if role == Role.DisplayRole:
            longest = _LONGEST_LAST_CELL if index.column() == len(self.heads) - 1 else _LONGEST_CELL
            return text[:longest] + "…" * (len(text) > longest)
        return tip(text) if role == Role.ToolTipRole else None


def window_measurer(parent: QWidget, work: Background, status: QLabel, stop: Event) -> Measurer:
    """One that asks before paid calls and shows its progress. For the worker's thread."""

    def progress(done: int, total: int) -> None:
        work.post(stop, partial(set_note, status, f"Judged {done:,} of {total:,}…", "muted"))

    return Measurer(partial(_confirm_calls, parent, work, stop), progress, stop)


def _confirm_calls(parent: QWidget, work: Background, stop: Event, expected: Estimate) -> None:
    """Ask before paid calls, and raise if they are declined. For the worker's thread, which waits for the answer."""
    if (cost := expected.cost()) == 0:
        return
    answer: Future[str] = Future()
    question = partial(ask, parent, "Make these calls?", f"{expected} ({dollars(cost)}).", ["Run", "Cancel"])
    work.post(stop, lambda: answer.set_result(question()))
    while not stop.is_set() and not answer.done():
        wait([answer], timeout=0.1)
    if stop.is_set() or answer.result() != "Run":
        raise WorkbenchError("Cancelled, so nothing was measured.")


class MeasuringPage(QWidget):
    def __init__(self, host: Host, title: str, invitation: str) -> None:
        super().__init__()
        self.host, self.work = host, Background(self)
        self.found: Any = None
        self._title, self._measured = title, Project()
        self.start = button(title, self._start, default=True)
        self.variant = Choice("Variant to measure on")
        self.variant.setToolTip("The variant whose outputs are judged")
        self.variant.setMinimumContentsLength(14)
        self.status, self.summary = label(invitation, "muted", wrap=True), ElidedLabel()
        self.queue, self.detail = FiguresModel("Outputs to review"), QTextBrowser(openLinks=False)
        self.detail.setAccessibleName("The selected output")
        self.detail.anchorClicked.connect(lambda url: self._page.links[int(url.toString())]())
        self._body = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self.queue.view.selectionModel().currentRowChanged.connect(self._show_detail)
        self.work.busy_changed.connect(lambda: self.start.setText("Stop" if self.work.busy else title))
        host.session.changed.connect(self._refresh)
        host.commands.suite_chosen.connect(self._offer_variants)
        self.setFocusProxy(self.start)

    def measurement(self) -> Callable[[Job, Measurer], object]:
        """The work for another thread, with the page's settings as they are now."""
        raise NotImplementedError

    def work_on(self, project: Project, suite: str, options: Options) -> Callable[[Measurer], object]:
        """The work for another thread. By default it is `measurement` on a job for the suite's chosen variant."""
        measure = self.measurement()
        if variant := self.variant.currentText():
            options = options.within(variants=(variant,))
        return lambda measurer: measure(prepare(project, [suite], options), measurer)

    def is_allowed(self, project: Project, suite: str, options: Options) -> bool:
        """Whether the user allows all that the work would use. By default that is what a run of the suite uses."""
        return may_run(self, project, [suite], options.scope)

    def read_cases(self, found: Any, project: Project) -> Any:
        """For another thread: what `show_found` needs from the suite's cases as they are now."""

    def show_found(self, read: Any) -> None:
        raise NotImplementedError

    def describe(self, page: Page, at: int) -> None:
        raise NotImplementedError

    def describe_none(self, page: Page) -> None:
        """The detail while no row is selected."""

    def arrange(self, settings: Sequence[QWidget], figures: QLayout, commands: QLayout) -> None:
        review = row(self.queue.view, self.detail)
        review.setStretch(0, 1)
        review.setStretch(1, 1)
        for layout in figures, column(review, commands, spacing=6):
            part = QWidget()
            part.setLayout(layout)
            self._body.addWidget(part)
        self._body.setSizes([280, 300])
        policy = self._body.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self._body.setSizePolicy(policy)
        self._body.hide()
        top = row(label(self._title, "title"), self.summary, self.variant, *settings, self.start)
        whole = column(top, self.status, self._body, margin=10, spacing=6)
        whole.setStretch(2, 1)
        self.setLayout(whole)

    def command(self, text: str, key: str, run: Callable[[], object]) -> QWidget:
        """A button, and a key for it in the list."""
        item = action(self, text, run, key)
        item.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.queue.view.addAction(item)
        return button(f"{text} ({key})", run)

    @property
    def measuring(self) -> bool:
        return self.work.busy

    @property
    def at(self) -> int:
        return self.queue.view.currentIndex().row()

    def advance(self) -> None:
        self.queue.view.selectRow(min(self.at + 1, len(self.queue.rows) - 1))
        self.queue.view.setFocus()

    def conclude(self, ok: bool, message: str) -> None:
        now, then = self.host.session.project, self._measured
        nodes = [{name: graph.nodes for name, graph in project.graphs.items()} for project in (now, then)]
        if nodes[0] != nodes[1] or now.models != then.models:
            set_note(self.status, f"! A graph or model has changed since. {self._title} again.", "error")
        else:
            set_note(self.status, f"{'✓' if ok else '✕'} {self.found.suite}: {message}", "pass" if ok else "fail")

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.found:
            self._show_detail()

    def _start(self) -> None:
        commands = self.host.commands
        if self.work.busy:
            self.work.ask_to_stop()
            return
        self.host.session.finish_typing()
        self._offer_variants()
        project, options = self.host.session.project, commands.options.current
        measure = self.work_on(project, commands.suite, options)
        if not self.is_allowed(project, commands.suite, options):
            return

        def work(stop: Event) -> object:
            return measure(window_measurer(self, self.work, self.status, stop))

        set_note(self.status, f"Running {commands.suite}…", "muted")
        self.work.start(work, partial(self._done, project), self._failed)

    def _done(self, project: Project, found: object) -> None:
        self.host.session.finish_typing()
        self.host.session.machine_changed.emit()
        self.found, self._measured = found, project
        self._body.show()
        self._refresh()
        self.queue.view.selectRow(0)
        if self.isVisible():
            self.queue.view.setFocus()

    def _failed(self, error: WorkbenchError) -> None:
        # The calls that were made before it ended are in the cache.
        self.host.session.machine_changed.emit()
        set_note(self.status, f"! {error}", "error")
        if isinstance(error, NotDownloaded) and get_local_model(self):
            self._start()

    def _offer_variants(self) -> None:
        suite = self.host.session.project.suites.get(self.host.commands.suite)
        names, chosen = list(suite.variants) if suite else [], self.variant.currentText()
        self.variant.offer_names(names, chosen if chosen in names else next(iter(names), ""))
        self.variant.setVisible(bool(names))

    def _refresh(self) -> None:
        self._offer_variants()
        found, project = self.found, self.host.session.project
        if not (found and self.isVisible()):
            return
        read = awaited("Reading the cases", partial(self.read_cases, found, project))
        # Otherwise a later refresh has overtaken this one.
        if self.found is found and self.host.session.project is project:
            self.show_found(read)
            self._show_detail()

    def _show_detail(self) -> None:
        self._page = Page(self.detail.setPlainText)
        if self.at >= 0:
            self.describe(self._page, self.at)
        else:
            self.describe_none(self._page)
        self.detail.setHtml(self._page.html)
