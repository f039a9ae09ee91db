"""The ways to start a run, each behind the question of whether to trust its targets."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeAlias

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu, QWidget

from workbench.document.errors import WorkbenchError
from workbench.gui.background import retire
from workbench.gui.permission import may_run
from workbench.gui.runs.options import RunOptions
from workbench.gui.runs.runner import Runner, ShownRun
from workbench.gui.session import Place, Session
from workbench.gui.waiting import awaited
from workbench.gui.widgets import action, caption
from workbench.results.records import CaseResult, Status
from workbench.runs.checking import suite_cases
from workbench.runs.history import Rerun, on_cases_of, rerun
from workbench.runs.options import Options
from workbench.runs.store import Store, StoredRun
from workbench.workspace.outside_files import withheld_cases

_TAGS_LISTED = 40

Selection: TypeAlias = dict[str, list[str]] | list[CaseResult]
"""Ids by suite, or results of the shown run."""


class RunCommands(QObject):
    comparison_wanted = Signal(list)
    """Run ids, oldest first, for the Compare view."""
    suite_chosen = Signal()

    def __init__(self, window: QWidget, session: Session, runner: Runner, selection: Callable[[], Selection]) -> None:
        super().__init__(window)
        self._window, self._session, self._runner, self._selection = window, session, runner, selection
        self.options = RunOptions(self)
        self.suite = ""
        self.run_suite = action(
            self, "Run suite", lambda: self.run([self.suite]), ["F5", "Ctrl+R"], "play", "on_accent"
        )
        self.run_suite.setIconVisibleInMenu(False)
        self.run_case = action(self, "Run selected", self._run_selected, "Shift+F5", "play-outline")
        self.run_all = action(self, "Run all", lambda: self.run(None), "Ctrl+F5", "playlist-play")
        self.variants = action(
            self, "Compare &Variants…", lambda: self.edit_variants(self.suite), icon="view-grid-plus-outline"
        )
        self.stop = action(self, "Stop", runner.stop, "Ctrl+.", "stop", "fail")
        self.rerun_failed = action(self, "Rerun &Failures", partial(self._rerun, "fail"), "F6")
        self.rerun_errors = action(self, "Rerun &Errors", partial(self._rerun, "error"), "Shift+F6")
        self.tags = QMenu("Run a Ta&g", window)
        self.tags.aboutToShow.connect(self._list_tags)
        for signal in runner.run_changed, runner.busy_changed:
            signal.connect(self._enable)
        self._enable()

    def choose(self, suite: str) -> None:
        self.suite = suite
        self._enable()
        self.suite_chosen.emit()

    def run(
        self, suites: Sequence[str] | None, options: Options | None = None, resume: str = "", *, agreed: bool = False
    ) -> None:
        self._session.finish_typing()
        self._session.settling.emit()
        options = options or self.options.current
        project = self._session.project
        waiting = any(withheld_cases(project, suite) for suite in project.suites.values())
        if may_run(self._window, project, suites, options.scope):
            self._runner.start(self._session.project, suites, options, resume, agreed=agreed)
            if waiting:
                self._session.machine_changed.emit()

    def resume(self, run: StoredRun) -> None:
        self.run(run.snapshot.project_suites, replace(self.options.current, scope=run.snapshot.scope), run.id)

    def rejudge(self, run: StoredRun | ShownRun, *, same_models: bool = False) -> None:
        """`same_models` keeps any that the run was given in place of the project's."""
        options = on_cases_of(run.snapshot, self.options.current).within(outputs_of=run.id)
        if same_models:
            options = options.within(model=run.snapshot.scope.model)
        self.run(run.snapshot.project_suites, options)

    def compare(self, runs: Sequence[StoredRun]) -> None:
        self._session.go(Place("view", "Compare"))
        self.comparison_wanted.emit(sorted((run.id for run in runs), key=int))

    def edit_variants(self, suite: str) -> None:
        """Open the grid of the suite's prompts and models."""
        from workbench.gui.variants.dialog import VariantsDialog

        self._session.finish_typing()
        self._session.go(Place("suite", suite))
        dialog = VariantsDialog(self._window, self._session, suite, self.options.current)
        dialog.run.setEnabled(not self._runner.running)
        dialog.exec()
        run_wanted, estimated = dialog.run_wanted, dialog.estimated
        retire(dialog)
        # A try may have filled the cache, or been given permissions.
        self._session.machine_changed.emit()
        if run_wanted:
            self.run([suite], agreed=estimated)

    def _enable(self) -> None:
        idle, tally = not self._runner.busy, self._runner.tally
        for item in self.run_suite, self.run_case, self.run_all, self.variants, self.tags.menuAction():
            item.setEnabled(not self._runner.running and bool(self.suite))
        self.stop.setEnabled(not idle)
        self.rerun_failed.setEnabled(idle and bool(tally.failed))
        self.rerun_errors.setEnabled(idle and bool(tally.errors))

    def _run_selected(self) -> None:
        chosen = self._selection()
        if not chosen:
            self._session.refused.emit("Select a case first, in Results or in a suite's table.")
        elif isinstance(chosen, dict):
            self.run(list(chosen), self.options.current.within(only=chosen))
        else:
            self._run_again(lambda store, run: chosen)

    def _rerun(self, status: Status) -> None:
        self._run_again(lambda store, run: (r for r in store.results(run, faults_only=True) if r.status == status))

    def _run_again(self, choose: Callable[[Store, str], Iterable[CaseResult]]) -> None:
        """The cases behind some results of the shown run, wherever they stand now."""
        if (shown := self._runner.run) is None:
            return
        self._session.finish_typing()
        project = self._session.project
        current = self.options.current

        def find() -> Rerun:
            with Store(shown.folder) as store:
                return rerun(store, shown.id, choose(store, shown.id), project, current)

        try:
            options, lost = awaited("Finding the cases", find, can_cancel=True)
        except WorkbenchError as error:
            self._session.refused.emit(str(error))
            return
        keys = [key for key, ids in (options.scope.only or {}).items() if ids]
        self.run(list(dict.fromkeys(shown.snapshot.suite(key).suite for key in keys)), options)
        if lost:
            self._session.refused.emit(f"{lost} They were not run.")

    def _list_tags(self) -> None:
        self.tags.clear()
        project = self._session.project
        suite = project.suites[self.suite]
        try:
            cases = () if withheld_cases(project, suite) else suite_cases(project, suite)
            tags = awaited("Finding the tags", lambda: sorted({tag for case in cases for tag in case.tags}))
        except WorkbenchError:
            tags = []
        for tag in tags[:_TAGS_LISTED]:
            run = partial(self.run, [self.suite], self.options.current.within(tags=(tag,)))
            self.tags.addAction(action(self.tags, caption(tag), run))
        if not tags:
            self.tags.addAction("This suite's cases have no tags").setEnabled(False)
