"""The project's stored runs."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QInputDialog, QToolBar, QTreeWidget, QTreeWidgetItem, QWidget

from workbench.analysis.ranking.table import suites_with_variants
from workbench.document.errors import WorkbenchError
from workbench.gui import theme
from workbench.gui.background import Background
from workbench.gui.results.page import suites_in_words
from workbench.gui.runs.commands import RunCommands
from workbench.gui.runs.naming import NameDialog
from workbench.gui.runs.past_window import PastWindow
from workbench.gui.runs.runner import Runner
from workbench.gui.session import Session
from workbench.gui.widgets import action, ask, choose_export, column, empty_state, tip
from workbench.runs.freeing import prune
from workbench.runs.store import FILE, Store, StoredRun, default_folder

_WIDEST = 340
_NOTE = 6
_REPORTS = {
    "HTML report (*.html)": ("html", ".html"),
    "JUnit XML (*.xml)": ("junit", ".xml"),
    "CSV (*.csv)": ("csv", ".csv"),
    "JSON (*.json)": ("json", ".json"),
    "Markdown summary (*.md)": ("markdown", ".md"),
}


class HistoryPanel(QWidget):
    named = Signal(str)
    """The run with this id has another name or note."""

    def __init__(self, session: Session, runner: Runner, commands: RunCommands) -> None:
        super().__init__()
        self._session, self._runner = session, runner
        self._work = Background(self)
        self._in_front = False
        self.runs: list[StoredRun] = []
        self.list = QTreeWidget()
        self.list.setRootIsDecorated(False)
        self.list.setAccessibleName("Stored runs")
        self.list.setHeaderLabels(["Run", "Started", "Suites", "Result", "State", "Models", "Note"])
        self.list.header().moveSection(_NOTE, 1)
        self.list.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.open = action(self, "Open", self._open, icon="open-in-app")
        self.resume = action(self, "Resume", lambda: commands.resume(self.selected()[0]), icon="play-pause")
        self.rejudge = action(self, "Judge Again", lambda: commands.rejudge(self.selected()[0]), icon="gavel")
        self.rejudge.setToolTip("Run today's validator on this run's outputs, without calling the target")
        self.compare = action(self, "Compare", lambda: commands.compare(self.selected()), icon="file-compare")
        self.compare.setToolTip("Compare two selected runs, or show more side by side")
        self.name = action(self, "Name…", self._name, "F2", "tag-outline")
        self.name.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.name.setToolTip("Give the run a name and a note (F2)")
        self.export = action(self, "Export…", self._export, icon="export")
        self.delete = action(self, "Delete", self._delete, icon="trash-can-outline")
        self.prune = action(self, "Prune…", self._prune, icon="broom")
        self.tools = QToolBar(iconSize=QSize(16, 16), toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.tools.addActions(
            [self.open, self.compare, self.resume, self.rejudge, self.name, self.export, self.delete, self.prune]
        )
        self.list.addActions(self.tools.actions())
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self._empty = empty_state("Each run is stored, and is listed here.")
        self.setLayout(column(self.tools, self.list, self._empty))
        self.setFocusProxy(self.list)
        self.list.itemSelectionChanged.connect(self._enable)
        self.list.itemActivated.connect(self.open.trigger)
        for signal in runner.busy_changed, runner.relocated, self._work.busy_changed:
            signal.connect(self.refresh)
        # Queued, since the runs of an unsaved project are deleted only once the next one is open.
        session.opened.connect(self.refresh, Qt.ConnectionType.QueuedConnection)

    @property
    def folder(self) -> Path:
        return default_folder(self._session.project)

    def selected(self) -> list[StoredRun]:
        return [self.runs[self.list.indexOfTopLevelItem(item)] for item in self.list.selectedItems()]

    def set_in_front(self, in_front: bool) -> None:
        """Its dock must say, since to Qt a tab behind another is still visible."""
        self._in_front = in_front
        self.refresh()

    def refresh(self) -> None:
        if not self._in_front:
            return
        self.list.clear()
        self.runs = []
        try:
            if (self.folder / FILE).exists():
                with Store(self.folder) as store:
                    self.runs = list(store.runs(self._session.project.name))
        except WorkbenchError as error:
            self._session.refused.emit(str(error))
        self.list.addTopLevelItems([_item(run) for run in self.runs])
        if first := self.list.topLevelItem(0):
            self.list.setCurrentItem(first)
        self.list.showColumn(_NOTE)
        for index in range(self.list.columnCount()):
            self.list.resizeColumnToContents(index)
            self.list.setColumnWidth(index, min(self.list.columnWidth(index), _WIDEST))
        self.list.setColumnHidden(_NOTE, not any(run.snapshot.note for run in self.runs))
        self.list.setVisible(bool(self.runs))
        self._empty.setVisible(not self.runs)
        self._enable()

    def _enable(self) -> None:
        states = [run.state for run in self.selected()]
        idle = not self._runner.running and not self._work.busy
        for item in self.open, self.name, self.export:
            item.setEnabled(idle and len(states) == 1)
        has_variants = any(suites_with_variants(run.snapshot) for run in self.selected())
        self.compare.setEnabled(idle and (len(states) > 1 or has_variants))
        self.resume.setEnabled(idle and states == ["stopped"])
        self.rejudge.setEnabled(idle and states == ["finished"])
        self.delete.setEnabled(idle and bool(states) and "running" not in states)
        self.prune.setEnabled(idle and bool(self.runs))

    def _open(self) -> None:
        [run] = self.selected()
        if run.snapshot.ran_as(self._session.project.graphs):
            self._runner.open(self.folder, run.id)
        else:
            PastWindow(self.window(), self.folder, run.id, run.snapshot)

    def _name(self) -> None:
        [run] = self.selected()
        if NameDialog(self, self.folder, run).exec():
            self.refresh()
            at = next((at for at, each in enumerate(self.runs) if each.id == run.id), 0)
            self.list.setCurrentIndex(self.list.model().index(at, 0))
            self.named.emit(run.id)

    def _export(self) -> None:
        from workbench.reports.write import write_report

        [run] = self.selected()
        suggested = self.folder.parent / f"{run.snapshot.project}-run-{run.id}"
        if chosen := choose_export(self, "Export Run", suggested, _REPORTS):
            kind, path = chosen
            self._with_store(lambda store: write_report(kind, path, store, run.id), f"Exported {path}")

    def _delete(self) -> None:
        runs = [run.id for run in self.selected()]
        if ask(self, f"Delete run {', '.join(runs)}?", "This cannot be undone.", ["Delete", "Cancel"], -1) == "Delete":
            self._leave(runs)
            self._with_store(lambda store: list(map(store.delete, runs)), "Deleted.")

    def _prune(self) -> None:
        keep, agreed = QInputDialog.getInt(self, "Prune", "Delete all runs but the baseline and the newest:", 20, 0)
        if agreed:
            name = self._session.project.name
            self._leave([run.id for run in self.runs[keep:]])
            self._with_store(lambda store: prune(store, name, keep), "Pruned.")

    def _leave(self, runs: list[str]) -> None:
        if self._runner.run and self._runner.run.id in runs:
            self._runner.clear()

    def _with_store(self, work: Callable[[Store], object], done: str) -> None:
        folder = self.folder

        def opened(_: object) -> None:
            with Store(folder) as store:
                work(store)

        self._work.start(opened, lambda _: self._session.told.emit(done), lambda error: ask(self, str(error)))


def _item(run: StoredRun) -> QTreeWidgetItem:
    snapshot, usage = run.snapshot, run.tally.usage
    suites = suites_in_words(snapshot) + " (part)" * snapshot.scope.narrowed
    suites += f", outputs of run {snapshot.scope.outputs_of}" * bool(snapshot.scope.outputs_of)
    asked = [*(model for part in snapshot.suites for model in part.models.values()), *snapshot.models.values()]
    models = ", ".join([*dict.fromkeys(asked), *([str(usage)] if usage.calls else [])])
    started = f"{datetime.fromtimestamp(run.started):%Y-%m-%d %H:%M}"
    name = f"{run.id} · {snapshot.name}" if snapshot.name else run.id
    texts = [name, started, suites, _result(run), run.state, models, snapshot.note]
    item = QTreeWidgetItem([" ".join(text.split()) for text in texts])
    for index, text in enumerate(texts):
        item.setToolTip(index, tip(text))
    item.setIcon(3, theme.status_icon("pass" if run.tally.ok else "fail" if run.tally.failed else "error"))
    return item


def _result(run: StoredRun) -> str:
    """Variants are rivals, so their sum says little."""
    if not suites_with_variants(run.snapshot):
        return str(run.tally)
    parts = [(part.variant or part.name, run.tally.suites[part.name]) for part in run.snapshot.suites]
    return ";\n".join(f"{name}: {tally}" for name, tally in parts)
