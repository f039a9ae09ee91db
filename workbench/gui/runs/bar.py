"""The toolbar: what to run, the buttons that run it, and how the run is going."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QToolBar, QWidget

from workbench.document.model import Suite
from workbench.engine.contract import suite_graphs
from workbench.gui.live.follower import Follower
from workbench.gui.models.button import ModelButton
from workbench.gui.runs.commands import RunCommands
from workbench.gui.runs.runner import Runner
from workbench.gui.session import LABELLING, RESULTS, Session
from workbench.gui.widgets import Choice, action, label, row, set_note


class RunBar(QToolBar):
    switched = Signal()
    """The user chose the canvas or the Results page."""

    def __init__(
        self,
        session: Session,
        runner: Runner,
        commands: RunCommands,
        follower: Follower,
        show_canvas: Callable[[], None],
    ) -> None:
        super().__init__("Toolbar", movable=False)
        self.setObjectName("main")
        self._session, self._runner, self._commands = session, runner, commands
        self._follower, self.source = follower, label()
        self.setIconSize(QSize(18, 18))
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.suites = Choice("Suite to run")
        self.suites.setMinimumWidth(150)
        self.suites.setToolTip("The suite to run")
        self.model_button = ModelButton(session)
        self.progress = QProgressBar(textVisible=False)
        self.progress.setAccessibleName("Progress")
        self.progress.setMaximumWidth(130)
        # It gives way first, or the toolbar would hide the counts with it.
        self.progress.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.counts = {status: label() for status in ("pass", "fail", "error")}
        status = QWidget()
        status.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        parts = row(None, self.progress, self.source, *self.counts.values(), margin=2, spacing=14)
        parts.setStretchFactor(self.progress, 100)
        status.setLayout(parts)

        self.canvas = action(self, "Canvas", show_canvas, icon="graph-outline")
        self.results = action(self, "Results", lambda: session.go(RESULTS), icon="chart-box-outline")
        for page in self.canvas, self.results:
            page.setCheckable(True)
            page.setToolTip(f"{page.text()} (F4 switches)")
            page.triggered.connect(self._mark_page)
            page.triggered.connect(self.switched)
            self.addAction(page)
        self.addSeparator()
        self.addWidget(self.suites)
        self.addActions([commands.run_suite, commands.run_case, commands.run_all, commands.stop])
        self.widgetForAction(commands.run_suite).setObjectName("primary")
        self.addSeparator()
        self.addWidget(self.model_button)
        self.addWidget(status)

        self.suites.chosen.connect(commands.choose)
        commands.options.changed.connect(self._show_repeats)
        for signal in session.changed, session.moved:
            signal.connect(self._follow)
        session.moved.connect(self._mark_page)
        session.moved.connect(self._show_progress)
        for signal in runner.run_changed, runner.arrived, runner.busy_changed, runner.relocated, follower.changed:
            signal.connect(self._show_progress)
        self._show_progress()

    def _mark_page(self) -> None:
        self.canvas.setChecked(self._session.place.kind == "graph")
        self.results.setChecked(self._session.place == RESULTS)

    def _show_repeats(self) -> None:
        repeat = self._commands.options.current.scope.repeat
        self._commands.run_suite.setText("Run suite" + f" ×{repeat}" * (repeat > 1))

    def _follow(self) -> None:
        """The suite to run is the one shown, or one that uses the graph shown."""
        suites, (kind, name) = self._session.project.suites, self._session.place
        reached = self._session.catalog.reached
        using = [key for key, suite in suites.items() if kind == "graph" and name in reached(*_graphs_of(suite))]
        candidates = [name] if kind == "suite" else using or list(suites)
        if self._commands.suite not in candidates:
            self._commands.choose(next(iter(candidates), ""))
        self.suites.offer_names(suites, self._commands.suite)

    def _show_progress(self) -> None:
        run, live, state = self._runner.run, self._runner.live, self._follower.state
        tally = live.tally if live else self._runner.tally
        settled = ("Live", "") if live else (f"Run {run.id}" if run else "", "muted")
        if run and (variants := sum(bool(part.variant) for part in run.snapshot.suites)) > 1:
            settled = f"{settled[0]}, {variants} variants", settled[1]
        notes = {"blocked": ("Cannot run as edited", "fail"), "working": (f"{settled[0]}…", "muted")}
        set_note(self.source, *notes.get(state, settled))
        self.progress.setMaximum(tally.total or int(not self._runner.busy))
        self.progress.setValue(tally.done)
        is_labelling = self._session.place == LABELLING
        self.progress.setToolTip("" if is_labelling else str(tally))
        texts = (
            f"✓ {tally.passed:,} passed",
            f"✕ {tally.failed:,} failed",
            f"! {tally.errors:,} error{'s' * (tally.errors != 1)}",
        )
        counts = tally.passed, tally.failed, tally.errors
        for (status, widget), text, count in zip(self.counts.items(), texts, counts, strict=True):
            set_note(widget, text, status if count else "muted")
            widget.setVisible(state != "blocked" and not is_labelling)


def _graphs_of(suite: Suite) -> list[str]:
    return [graph for variant in suite.variants or [""] for graph in suite_graphs(suite.as_variant(variant))]
