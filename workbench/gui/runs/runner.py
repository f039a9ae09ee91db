"""Runs on a worker thread, reported to the window by signals."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from threading import Event

from PySide6.QtCore import QObject, Signal

from workbench.analysis.live.verdicts import Verdicts
from workbench.document.errors import WorkbenchError
from workbench.document.model import Project
from workbench.gui.background import Background
from workbench.results.records import CaseResult, RunTally
from workbench.results.review import Review
from workbench.results.snapshot import Snapshot
from workbench.runs.estimate import estimate
from workbench.runs.job import Job, prepare
from workbench.runs.options import Options
from workbench.runs.runner import Run
from workbench.runs.store import FILE, Store, default_folder

_CALLS_WORTH_ASKING = 100
_COST_WORTH_ASKING = 1.0
_BATCH = 2000


@dataclass(frozen=True)
class ShownRun:
    id: str
    snapshot: Snapshot
    folder: Path
    project: Project | None = field(default=None, compare=False)
    """The one that it ran, where this window carried it out."""

    def review(self, result: CaseResult) -> Review:
        with Store(self.folder) as store:
            evidence = store.evidence(self.id, self.snapshot.suite_names.index(result.suite), result.position)
        return Review(self.snapshot, result, evidence)


class Costly(WorkbenchError):
    """A run that waits for the user's word, and did not start."""


class Runner(QObject):
    """Holds the run that the window shows, which is the one in progress while there is one."""

    run_changed = Signal()
    arrived = Signal(object)
    """A list of results, already counted in `tally`."""
    live_changed = Signal()
    relocated = Signal()
    """The project's runs are in another store, where the shown one may have another id."""
    busy_changed = Signal()
    estimated = Signal(str)
    finished = Signal()
    failed = Signal(object)
    """The WorkbenchError that stopped a run from starting or going on."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.run: ShownRun | None = None
        self.tally = RunTally()
        self.stored: list[CaseResult] = []
        self.live: Verdicts | None = None
        """What is shown in place of the run's own results. `run` and `tally` are always the stored ones."""
        self._work = Background(self)
        self._work.busy_changed.connect(self.busy_changed)
        self._last: Callable[..., None] | None = None
        self._loading = False
        self.reopened = False
        """The run is shown because its project was opened, and not because the user asked for it."""

    @property
    def results(self) -> list[CaseResult]:
        """Those that are shown: the live ones, or else the run's own."""
        return self.live.results if self.live else self.stored

    @property
    def busy(self) -> bool:
        return self._work.busy

    @property
    def running(self) -> bool:
        """Busy with a run, and not just with reading a stored one."""
        return self.busy and not self._loading

    def start(
        self,
        project: Project,
        suites: Sequence[str] | None,
        options: Options,
        resume: str = "",
        *,
        agreed: bool = False,
    ) -> None:
        """`agreed` says that the user has already seen what the run will cost."""
        if not self.running:
            self._last = partial(self._carry_out, project, suites, options, resume)
            self._launch(partial(self._last, confirmed=agreed or bool(resume)))

    def again(self) -> None:
        """Start the last run anew, once the user has settled what held it up."""
        if self._last:
            self._launch(partial(self._last, confirmed=True))

    def open(self, folder: Path, run: str) -> None:
        def load(stop: Event) -> None:
            with Store(folder) as store:
                self._post_stored(stop, store, run)

        if not self.running:
            self._launch(load, loading=True)

    def reopen(self, project: Project, failed: Callable[[WorkbenchError], object]) -> None:
        """Show a saved project's last run, if it has one."""
        folder = default_folder(project)

        def load(stop: Event) -> None:
            with Store(folder) as store:
                if last := next(store.runs(project.name), None):
                    self._post_stored(stop, store, last.id)

        if project.path and (folder / FILE).is_file():
            self._loading = self.reopened = True
            self._work.start(load, lambda _: self.finished.emit(), failed)

    def relocate(self, folder: Path, ids: Mapping[str, str]) -> None:
        """Go on with the copy of the shown run. `ids` are the new ones, by the old."""
        if self.run and self.run.id in ids:
            with Store(folder) as store:
                copy = store.run(ids[self.run.id])
            self.run = ShownRun(copy.id, copy.snapshot, folder)
        self.relocated.emit()

    def show_live(self, verdicts: Verdicts | None) -> None:
        if verdicts is not self.live:
            self.live = verdicts
            self.live_changed.emit()

    def stop(self) -> None:
        self._work.ask_to_stop()

    def clear(self) -> None:
        """Stop, wait for the results so far to be stored, and show no run."""
        self._work.cancel(wait=True)
        self._show(None)

    def _launch(self, work: Callable[[Event], None], *, loading: bool = False) -> None:
        self._loading, self.reopened = loading, False
        self._work.start(work, lambda _: self.finished.emit(), self.failed.emit)

    def _carry_out(
        self,
        project: Project,
        suites: Sequence[str] | None,
        options: Options,
        resume: str,
        stop: Event,
        *,
        confirmed: bool,
    ) -> None:
        job = prepare(project, suites, options)
        outlook = "" if resume else _outlook(job, confirmed, stop)
        if stop.is_set():
            return
        with Store(job.options.folder(job.project)) as store:
            run = Run(job, store, partial(self._post_results, stop), stop, resume)
            self._post_stored(stop, store, run.id, project)
            self._work.post(stop, partial(self.estimated.emit, outlook))
            run.execute()
        if run.fault:
            raise run.fault

    def _post_stored(self, stop: Event, store: Store, run: str, project: Project | None = None) -> None:
        self._work.post(stop, partial(self._show, ShownRun(run, store.run(run).snapshot, store.path.parent, project)))
        results = store.results(run)
        while (batch := list(islice(results, _BATCH))) and not (stop.is_set() and self._loading):
            self._work.post_in_turn(stop, partial(self._add, batch))

    def _post_results(self, stop: Event, results: list[CaseResult]) -> None:
        self._work.post(stop, partial(self._add, results))

    def _show(self, run: ShownRun | None) -> None:
        self.run, self.tally = run, run.snapshot.blank_tally() if run else RunTally()
        self.live, self.stored = None, []
        self.run_changed.emit()

    def _add(self, results: list[CaseResult]) -> None:
        self.tally.add(results)
        self.stored += results
        self.arrived.emit(results)


def _outlook(job: Job, confirmed: bool, stop: Event) -> str:
    expected = estimate(job, stop)
    cost = expected.cost()
    outlook = expected.in_full() if expected.calls else ""
    many = expected.calls >= _CALLS_WORTH_ASKING and cost != 0
    if not confirmed and (many or (cost or 0) >= _COST_WORTH_ASKING):
        raise Costly(outlook)
    return outlook
