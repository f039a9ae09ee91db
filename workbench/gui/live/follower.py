"""Judges the shown run again after each edit, off the window's thread."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from threading import Event
from typing import Literal, NamedTuple

from msgspec.structs import replace
from PySide6.QtCore import QObject, QTimer, Signal

from workbench.analysis.live.verdicts import MOST_UNASKED, Verdicts, judge_live, judges_alike, stored_overview
from workbench.document.errors import WorkbenchError
from workbench.document.model import Project
from workbench.engine.problems import CannotRun
from workbench.gui.background import Background
from workbench.gui.focus import Focus
from workbench.gui.runs.options import RunOptions
from workbench.gui.runs.runner import Runner, ShownRun
from workbench.gui.session import Session
from workbench.results.overview import Overview
from workbench.workspace.outside_files import run_files, withheld

State = Literal["settled", "working", "waiting", "blocked", "withheld", "earlier"]

_PAUSE_MS = 80


class _Outcome(NamedTuple):
    answer: tuple[Verdicts, Overview] | None
    fault: WorkbenchError | None
    """Why the newest version of the project cannot run. Any answer is then for an earlier one."""


class Follower(QObject):
    changed = Signal()

    def __init__(self, session: Session, runner: Runner, focus: Focus, options: RunOptions) -> None:
        super().__init__(session)
        self._session, self._runner, self._focus, self._options = session, runner, focus, options
        self.state: State = "settled"
        self.fault = ""
        self.on = True
        self._seen: Project | None = None
        self._unjudged: list[Project] = []
        """Each version since the last verdicts, oldest first."""
        self._last: Verdicts | None = None
        self._work = Background(self)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self.judge)
        session.changed.connect(self._edited)
        session.machine_changed.connect(self._follow)
        runner.run_changed.connect(self._forget)
        runner.busy_changed.connect(self._run_settled)
        runner.relocated.connect(self._run_settled)

    def switch(self, on: bool) -> None:
        self.on = on
        self.judge()

    def judge(self) -> None:
        self._halt()
        if (run := self._runner.run) is None or self._runner.busy:
            return
        project = self._session.project
        has_just_run = self._seen is None and run.project is not None and judges_alike(run.project, project)
        self._seen = project
        if self.on and has_just_run:
            self._work.start(partial(stored_overview, run.folder, run.id), self._counted, self._failed)
            self._enter("working")
        elif self.on and not self._outside(project, run):
            earlier = [each for each in self._unjudged if each is not project and not self._outside(each, run)]
            cache, held = self._options.current.cache, self._runner.stored[:]
            judge = partial(judge_live, folder=run.folder, run=run.id, last=self._last, cache=cache, held=held)
            self._work.start(partial(_judge_newest, [*earlier, project], judge), self._judged, self._failed)
            self._enter("working")
        else:
            self._show(None, None, "withheld" if self.on else "settled")
            self._work.start(partial(stored_overview, run.folder, run.id), self._focus.set_overview, self._failed)

    @property
    def outside(self) -> list[Path]:
        """The files that live verdicts need, and that the user has not allowed."""
        return self._outside(self._session.project, self._runner.run) if self._runner.run else []

    @staticmethod
    def _outside(project: Project, run: ShownRun) -> list[Path]:
        scope = replace(run.snapshot.scope, outputs_of=run.id)
        return withheld(project, run_files(project, run.snapshot.project_suites, scope))

    def _halt(self) -> None:
        self._pause.stop()
        self._work.cancel()

    def _forget(self) -> None:
        self._halt()
        self._seen = self._last = None
        self._unjudged = []
        self._show(None, None, "settled")

    def _run_settled(self) -> None:
        if self._runner.busy:
            self._halt()
            self._enter("settled")
        elif self._runner.reopened and self._seen is None and (run := self._runner.run):
            self._show_reopened(run)
        else:
            self._pause.start()

    def _show_reopened(self, run: ShownRun) -> None:
        """Opening a project runs none of its nodes, so live verdicts wait for an edit or the user's word."""
        self._seen = self._session.project
        self._enter("settled" if run.snapshot.ran_as(self._seen.graphs) else "earlier")
        self._work.start(partial(stored_overview, run.folder, run.id), self._focus.set_overview, self._failed)

    def _edited(self) -> None:
        if self._seen is None or not judges_alike(self._seen, self._session.project):
            self._follow()

    def _follow(self) -> None:
        if not self.on or not self._runner.run or self._runner.busy:
            return
        self._halt()
        self._seen = self._session.project
        if self._runner.tally.done > MOST_UNASKED:
            self._show(self._last, None, "waiting")
        else:
            self._unjudged.append(self._seen)
            self._pause.start()
            self._enter("working")

    def _counted(self, overview: Overview) -> None:
        self._show(None, overview, "settled")

    def _judged(self, outcome: _Outcome) -> None:
        self._unjudged = []
        if outcome.answer:
            verdicts, overview = outcome.answer
            self._last = verdicts if verdicts.edited else None
            self._show(self._last, overview, "settled")
        if outcome.fault:
            self._failed(outcome.fault)

    def _failed(self, error: WorkbenchError) -> None:
        self.fault = error.problems[0].message if isinstance(error, CannotRun) else str(error)
        # The stored run may hold errors that have been mended since, so the last verdicts stay.
        self._show(self._last, None, "blocked")

    def _show(self, verdicts: Verdicts | None, overview: Overview | None, state: State) -> None:
        self._runner.show_live(verdicts)
        self._focus.set_overview(overview)
        self._enter(state)

    def _enter(self, state: State) -> None:
        self.state = state
        self.changed.emit()


def _judge_newest(versions: list[Project], judge: Callable[..., tuple[Verdicts, Overview]], stop: Event) -> _Outcome:
    """Judge the newest version that can run, so that what is shown does not depend on how fast the edits came."""
    fault = None
    for project in reversed(versions):
        try:
            return _Outcome(judge(project, stop=stop), fault)
        except CannotRun as error:
            fault = fault or error
    return _Outcome(None, fault)
