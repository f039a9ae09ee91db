"""The true pass rates on the Results page, which follow the labels as they are given."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from workbench.analysis.live.verdicts import Verdicts
from workbench.document.errors import WorkbenchError
from workbench.gui.background import Background
from workbench.gui.runs.runner import Runner, ShownRun
from workbench.gui.session import Session
from workbench.gui.widgets import column, label
from workbench.results.records import CaseResult, Evidence
from workbench.results.sample import rate_lines
from workbench.results.true_rate import TrueRates
from workbench.runs.store import Store
from workbench.workspace.sampling import current_rates


class TrueRateLines(QWidget):
    def __init__(self, session: Session, runner: Runner) -> None:
        super().__init__()
        self._session, self._runner = session, runner
        self._suite = ""
        self.work = Background(self)
        self.lines, self._others = label(wrap=True), label(tone="muted", wrap=True)
        self.setLayout(column(self.lines, self._others, spacing=4))
        self._show({})
        session.changed.connect(self._refresh)
        runner.run_changed.connect(lambda: self.follow(""))
        for signal in runner.finished, runner.failed, runner.live_changed:
            signal.connect(self._refresh)

    def follow(self, suite: str) -> None:
        """Show those of this suite or variant of the shown run."""
        if suite != self._suite:
            self._suite = suite
            self._show({})
            self._refresh()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()

    def _refresh(self) -> None:
        run, live = self._runner.run, self._runner.live
        self.work.cancel()
        if not run or self._runner.busy or not self.isVisible():
            return
        snapshot = live.snapshot if live else run.snapshot
        if self._suite in snapshot.suite_names:
            judged = partial(_judged, run, live, self._suite)
            rates = partial(current_rates, self._session.project, snapshot, self._suite, judged)
            self.work.start(rates, self._show, self._failed)

    def _show(self, rates: TrueRates) -> None:
        lines = rate_lines(rates)
        for part, shown in (self.lines, lines[:1]), (self._others, lines[1:]):
            part.setText("\n".join(shown))
            part.setVisible(bool(shown))

    def _failed(self, _: WorkbenchError) -> None:
        """Cases that cannot be read are among the project's problems already."""
        self._show({})


def _judged(run: ShownRun, live: Verdicts | None, suite: str) -> Iterator[tuple[CaseResult, Evidence]]:
    if live:
        yield from ((result, live.review(result).evidence) for result in live.results if result.suite == suite)
        return
    with Store(run.folder) as store:
        yield from store.judged(run.id, run.snapshot.suite_names.index(suite))
