"""Runs on a worker thread, reported to the window by signals."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Event, Thread

from PySide6.QtCore import QObject, Signal

from workbench.document.errors import WorkbenchError
from workbench.document.model import Project
from workbench.runs.job import Options, prepare
from workbench.runs.results import CaseResult, Tally
from workbench.runs.review import Review
from workbench.runs.runner import Run
from workbench.runs.snapshot import Snapshot
from workbench.runs.store import Store, default_folder


@dataclass(frozen=True)
class ShownRun:
    id: str
    snapshot: Snapshot
    folder: Path

    def review(self, result: CaseResult) -> Review:
        suite = self.snapshot.suites.index(self.snapshot.suite(result.suite))
        with Store(self.folder) as store:
            return Review(self.snapshot, result, store.evidence(self.id, suite, result.position))


class Runner(QObject):
    """Holds the run that the window shows, which is the one in progress while there is one."""

    run_changed = Signal()
    arrived = Signal(object)
    """A list of results, already counted in `tally`."""
    busy_changed = Signal()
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
        self._posted.connect(self._receive)

    @property
    def busy(self) -> bool:
        return self._thread is not None

    def start(self, project: Project, suites: Sequence[str] | None, options: Options | None = None) -> None:
        if not self.busy:
            self._stop = Event()
            self._thread = Thread(target=self._work, args=(project, suites, options, self._stop), daemon=True)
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

    def _work(self, project: Project, suites: Sequence[str] | None, options: Options | None, stop: Event) -> None:
        outcome: Exception | None = None
        try:
            job, folder = prepare(project, suites, options), default_folder(project)
            with Store(folder) as store:
                run = Run(job, store, lambda results: self._posted.emit(stop, results), stop)
                self._posted.emit(stop, ShownRun(run.id, job.snapshot, folder))
                run.execute()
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
            case list():
                for result in message:
                    self.tally.add(result.status)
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
