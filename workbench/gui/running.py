"""Runs on a worker thread, reported to the window by signals."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Event, Thread

from PySide6.QtCore import QObject, Signal

from workbench.document.errors import WorkbenchError
from workbench.document.model import Project
from workbench.models.usage import dollars
from workbench.runs.estimate import estimate
from workbench.runs.job import Job, Options, prepare
from workbench.runs.results import CaseResult, Tally
from workbench.runs.review import Review
from workbench.runs.runner import Run
from workbench.runs.snapshot import Snapshot
from workbench.runs.store import Store

_CALLS_WORTH_ASKING = 100
_COST_WORTH_ASKING = 1.0


@dataclass(frozen=True)
class ShownRun:
    id: str
    snapshot: Snapshot
    folder: Path

    def review(self, result: CaseResult) -> Review:
        suite = self.snapshot.suites.index(self.snapshot.suite(result.suite))
        with Store(self.folder) as store:
            return Review(self.snapshot, result, store.evidence(self.id, suite, result.position))


class Costly(WorkbenchError):
    """A run that waits for the user's word, and did not start."""


class Runner(QObject):
    """Holds the run that the window shows, which is the one in progress while there is one."""

    run_changed = Signal()
    arrived = Signal(object)
    """A list of results, already counted in `tally`."""
    busy_changed = Signal()
    estimated = Signal(str)
    finished = Signal()
    failed = Signal(object)
    """The WorkbenchError that stopped a run from starting or going on."""

    _posted = Signal(object, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.run: ShownRun | None = None
        self.tally = Tally()
        self._thread: Thread | None = None
        self._stop = Event()
        self._last: Callable[[], Job] | None = None
        self._posted.connect(self._receive)

    @property
    def busy(self) -> bool:
        return self._thread is not None

    def start(self, project: Project, suites: Sequence[str] | None, options: Options) -> None:
        if not self.busy:
            self._last = partial(prepare, project, suites, options)
            self._launch(confirmed=False)

    def again(self) -> None:
        """Start the last run anew, once the user has settled what held it up."""
        self._launch(confirmed=True)

    def _launch(self, *, confirmed: bool) -> None:
        self._stop = Event()
        self._thread = Thread(target=self._work, args=(self._last, confirmed, self._stop), daemon=True)
        self._thread.start()
        self.busy_changed.emit()

    def stop(self) -> None:
        self._stop.set()

    def clear(self) -> None:
        """Stop, wait for the results so far to be stored, and show no run."""
        self.stop()
        if self._thread:
            self._thread.join()
        self._thread, self._stop, self.run, self.tally = None, Event(), None, Tally()
        self.run_changed.emit()
        self.busy_changed.emit()

    def _work(self, make_job: Callable[[], Job], confirmed: bool, stop: Event) -> None:
        outcome: Exception | None = None
        try:
            job = make_job()
            expected, folder = estimate(job), job.options.folder(job.project)
            cost = expected.cost()
            outlook = f"{expected}, {'roughly ' * bool(cost)}{dollars(cost)}." if expected.calls else ""
            many = expected.calls >= _CALLS_WORTH_ASKING and cost != 0
            if not confirmed and (many or (cost or 0) >= _COST_WORTH_ASKING):
                raise Costly(outlook)
            with Store(folder) as store:
                run = Run(job, store, lambda results: self._posted.emit(stop, results), stop)
                self._posted.emit(stop, ShownRun(run.id, job.snapshot, folder))
                self._posted.emit(stop, outlook)
                run.execute()
                outcome = run.fault
        except Exception as error:  # noqa: BLE001 - raised again on the window's thread
            outcome = error
        self._posted.emit(stop, outcome)

    def _receive(self, token: Event, message: object) -> None:
        if token is not self._stop:
            return
        match message:
            case ShownRun() as run:
                self.run, self.tally = run, Tally(run.snapshot.total)
                self.run_changed.emit()
            case str():
                self.estimated.emit(message)
            case list():
                self.tally.add(message)
                self.arrived.emit(message)
            case _:
                self._thread = None
                self.busy_changed.emit()
                if isinstance(message, WorkbenchError):
                    self.failed.emit(message)
                elif isinstance(message, Exception):
                    raise message
                else:
                    self.finished.emit()
