"""Judges the shown run again after each edit, off the window's thread."""

from functools import partial
from typing import Literal

from PySide6.QtCore import QObject, QTimer, Signal

from workbench.document.errors import WorkbenchError
from workbench.document.model import Project
from workbench.engine.problems import CannotRun
from workbench.gui.background import Background
from workbench.gui.focus import Focus
from workbench.gui.runs.options import RunOptions
from workbench.gui.runs.runner import Runner
from workbench.gui.session import Session
from workbench.runs.live.overview import Overview
from workbench.runs.live.verdicts import MOST_UNASKED, Verdicts, judge_live, judges_alike, stored_overview

State = Literal["settled", "working", "waiting", "blocked"]

_PAUSE_MS = 80


class Follower(QObject):
    changed = Signal()

    def __init__(self, session: Session, runner: Runner, focus: Focus, options: RunOptions) -> None:
        super().__init__(session)
        self._session, self._runner, self._focus, self._options = session, runner, focus, options
        self.state: State = "settled"
        self.fault = ""
        self.on = True
        self._seen: Project | None = None
        self._last: Verdicts | None = None
        self._work = Background(self)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self.judge)
        session.changed.connect(self._edited)
        session.machine_changed.connect(self._follow)
        runner.run_changed.connect(self._forget)
        runner.busy_changed.connect(self._run_settled)

    def switch(self, on: bool) -> None:
        self.on = on
        self.judge()

    def judge(self) -> None:
        self._halt()
        if (run := self._runner.run) is None or self._runner.busy:
            return
        self._seen = project = self._session.project
        if self.on:
            cache = self._options.current.cache
            work = partial(judge_live, project, run.folder, run.id, last=self._last, cache=cache)
            self._work.start(work, self._judged, self._failed)
            self._enter("working")
        else:
            self._show(None, None, "settled")
            self._work.start(partial(stored_overview, run.folder, run.id), self._focus.set_overview, self._failed)

    def _halt(self) -> None:
        self._pause.stop()
        self._work.cancel()

    def _forget(self) -> None:
        self._halt()
        self._seen = self._last = None
        self._show(None, None, "settled")

    def _run_settled(self) -> None:
        if self._runner.busy:
            self._halt()
            self._enter("settled")
        else:
            self._pause.start()

    def _edited(self) -> None:
        if self._seen and not judges_alike(self._seen, self._session.project):
            self._follow()

    def _follow(self) -> None:
        if not self.on or not self._runner.run or self._runner.busy:
            return
        self._halt()
        self._seen = self._session.project
        if self._runner.tally.done > MOST_UNASKED:
            self._show(None, None, "waiting")
        else:
            self._pause.start()
            self._enter("working")

    def _judged(self, answer: tuple[Verdicts, Overview]) -> None:
        self._last = answer[0] if answer[0].edited else None
        self._show(self._last, answer[1], "settled")

    def _failed(self, error: WorkbenchError) -> None:
        self.fault = error.problems[0].message if isinstance(error, CannotRun) else str(error)
        self._show(None, None, "blocked")

    def _show(self, verdicts: Verdicts | None, overview: Overview | None, state: State) -> None:
        self._runner.show_live(verdicts)
        self._focus.set_overview(overview)
        self._enter(state)

    def _enter(self, state: State) -> None:
        self.state = state
        self.changed.emit()
