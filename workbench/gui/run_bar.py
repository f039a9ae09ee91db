"""The toolbar: what to run, the buttons that run it, and how the run is going."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QToolBar, QWidget

from workbench.engine.contract import suite_graphs
from workbench.gui.focus import Focus
from workbench.gui.models.button import ModelButton
from workbench.gui.run_options import RunOptions
from workbench.gui.running import Runner
from workbench.gui.session import Session
from workbench.gui.widgets import Choice, action, label, row, set_note
from workbench.runs.checking import position_of


class RunBar(QToolBar):
    def __init__(self, session: Session, runner: Runner, focus: Focus, selected_rows: Callable[[], list[int]]) -> None:
        super().__init__("Toolbar", movable=False)
        self.setObjectName("main")
        self._session, self._runner, self._focus, self._selected_rows = session, runner, focus, selected_rows
        self.suite = ""
        self.setIconSize(QSize(18, 18))
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.suites = Choice("Suite to run")
        self.suites.setMinimumWidth(150)
        self.suites.setToolTip("The suite to run")
        self.run_suite = action(self, "Run suite", self._run_suite, ["F5", "Ctrl+R"], "play", "on_accent")
        self.run_suite.setIconVisibleInMenu(False)
        self.run_case = action(self, "Run case", self._run_case, "Shift+F5", "play-outline")
        self.run_all = action(self, "Run all", lambda: self._run(None), "Ctrl+F5", "playlist-play")
        self.stop = action(self, "Stop", runner.stop, "Ctrl+.", "stop", "fail")
        self.run_actions = [self.run_suite, self.run_case, self.run_all, self.stop]
        self.model_button, self.options = ModelButton(session), RunOptions(self)
        self.progress = QProgressBar(textVisible=False)
        self.progress.setAccessibleName("Progress")
        self.progress.setFixedWidth(130)
        self.counts = {status: label() for status in ("pass", "fail", "error")}
        status = QWidget()
        status.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        status.setLayout(row(None, self.progress, *self.counts.values(), margin=2, spacing=14))

        self.addWidget(self.suites)
        self.addActions(self.run_actions)
        self.widgetForAction(self.run_suite).setObjectName("primary")
        self.addSeparator()
        self.addWidget(self.model_button)
        self.addWidget(status)

        self.suites.chosen.connect(self._choose)
        self.options.changed.connect(self._show_repeats)
        for signal in session.changed, session.moved:
            signal.connect(self._follow)
        for signal in runner.run_changed, runner.arrived, runner.busy_changed:
            signal.connect(self._show_progress)
        self._show_progress()

    def _choose(self, suite: str) -> None:
        self.suite = suite

    def _show_repeats(self) -> None:
        repeat = self.options.current.repeat
        self.run_suite.setText("Run suite" + f" ×{repeat}" * (repeat > 1))

    def _follow(self) -> None:
        """The suite to run is the one shown, or one that uses the graph shown."""
        suites, (kind, name) = self._session.project.suites, self._session.place
        reached = self._session.catalog.reached
        using = [key for key, suite in suites.items() if name in reached(*suite_graphs(suite))]
        candidates = [name] if kind == "suite" else using or list(suites)
        if self.suite not in candidates:
            self.suite = next(iter(candidates), "")
        self.suites.offer_names(suites, self.suite)
        self._enable()

    def _enable(self) -> None:
        for item in self.run_suite, self.run_case, self.run_all:
            item.setEnabled(bool(self.suite) and not self._runner.busy)
        self.stop.setEnabled(self._runner.busy)

    def _show_progress(self) -> None:
        tally = self._runner.tally
        self.progress.setMaximum(tally.total or int(not self._runner.busy))
        self.progress.setValue(tally.done)
        self.progress.setToolTip(str(tally))
        texts = (
            f"✓ {tally.passed:,} passed",
            f"✕ {tally.failed:,} failed",
            f"! {tally.errors:,} error{'s' * (tally.errors != 1)}",
        )
        counts = tally.passed, tally.failed, tally.errors
        for (status, widget), text, count in zip(self.counts.items(), texts, counts, strict=True):
            set_note(widget, text, status if count else "muted")
        self._enable()

    def _run(self, suites: list[str] | None, only: list[int] | None = None) -> None:
        self._session.finish_typing()
        self._runner.start(
            self._session.project, suites, replace(self.options.current, only=frozenset(only) if only else None)
        )

    def _run_suite(self) -> None:
        self._run([self.suite])

    def _run_case(self) -> None:
        project, review = self._session.project, self._focus.review
        if self._session.place.kind == "suite" and (rows := self._selected_rows()):
            self._run([self._session.place.name], rows)
        elif review and (position := position_of(project, review.result.suite, review.result.id)) is not None:
            self._run([review.result.suite], [position])
        else:
            self._session.refused.emit("Select a case first, in Results or in a suite's table.")
