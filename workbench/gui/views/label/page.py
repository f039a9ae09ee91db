"""The choice of a queue to label from, which then opens in the reader."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication, QProgressBar, QStackedWidget, QWidget

from workbench.document.errors import WorkbenchError
from workbench.document.labels import Queue
from workbench.gui.background import Background
from workbench.gui.reader.label_bar import subjects
from workbench.gui.views.frame import Host
from workbench.gui.views.label.walk import TITLES, Walk
from workbench.gui.widgets import Choice, button, column, label, row, set_note
from workbench.results.snapshot import SuiteSnapshot
from workbench.workspace.labelling import Queues

_ABOUT = "Give your own verdict on each output, by one key. The validator's verdict stays hidden until you have."
_PURPOSES: dict[Queue, str] = {
    "random": "For measuring: only these labels give the true pass rate. Aim for 30 or more.",
    "doubtful": "For improving a judge: errors, scores near the threshold, and verdicts that differ.",
}
_WIDEST = 820
_MOST_DRAWN_AT_ONCE = 200


class QueueCard(QWidget):
    """What a queue is for, and how far the person has got."""

    def __init__(self, queue: Queue, begin: Callable[[], None]) -> None:
        super().__init__()
        self.start, self.progress = button("Start", begin, default=queue == "random"), label()
        self.start.setAccessibleName(f"Label from the queue {TITLES[queue]}")
        self.start.setMinimumWidth(110)
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName(f"{TITLES[queue]} labelled")
        top = row(label(TITLES[queue], "heading"), None, self.progress, self.start, spacing=14)
        self.setLayout(column(top, label(_PURPOSES[queue], "muted", wrap=True), self._bar, spacing=6))

    def show_count(self, done: int, total: int) -> None:
        """`total` is the length of the queue."""
        self.progress.setText(f"{done:,} of {total:,} labelled" if total else "There are none")
        self._bar.setRange(0, total or 1)
        self._bar.setValue(done)
        self.start.setEnabled(bool(total))
        if not done:
            self.start.setText("Start")
        else:
            self.start.setText("Read again" if done == total else "Continue")

    def show_waiting(self) -> None:
        """There is no run to draw a queue from."""
        self.show_count(0, 0)
        self.progress.clear()


class LabelPage(QStackedWidget):
    def __init__(self, host: Host) -> None:
        super().__init__()
        self._host = host
        self._queues: Queues | None = None
        self._variant = ""
        self._check: str | None = None
        self.walk, self.work = Walk(host), Background(self)
        self.title, self.status = label("", "heading"), label(wrap=True)
        self.subject, self.variant = Choice("What to label"), Choice("Variant whose outputs to label")
        for choice in self.subject, self.variant:
            choice.setMinimumContentsLength(24)
        self.run = button("Run suite (F5)", host.commands.run_suite.trigger, default=True)
        self.cards = {queue: QueueCard(queue, partial(self._begin, queue)) for queue in TITLES}
        self._choices = QWidget()
        self._choices.setLayout(row(label("Label"), self.subject, self.variant, None))
        heading = column(self.title, label(_ABOUT, "muted", wrap=True), spacing=6)
        needs = row(self.status, self.run, spacing=14)
        needs.setStretch(0, 1)
        body = QWidget()
        body.setMaximumWidth(_WIDEST)
        body.setLayout(column(heading, self._choices, *self.cards.values(), needs, None, margin=28, spacing=26))
        self._menu = QWidget()
        self._menu.setLayout(row(body))
        self.addWidget(self._menu)
        self.addWidget(self.walk)

        self.subject.chosen.connect(self._choose_check)
        self.variant.chosen.connect(self._choose_variant)
        self.walk.closed.connect(self._close_walk)
        for signal in host.session.moved, host.runner.run_changed, host.commands.suite_chosen:
            signal.connect(self._close_walk)
        for signal in host.session.changed, host.runner.busy_changed, host.runner.live_changed:
            signal.connect(self._refresh)
        host.runner.relocated.connect(self._close_walk)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _choose_check(self, check: str | None) -> None:
        self._check = check
        self._refresh()

    def _choose_variant(self, variant: str) -> None:
        self._variant = variant
        self._refresh()

    def _begin(self, queue: Queue) -> None:
        if self._queues:
            self.walk.begin(self._host.commands.suite, self._queues, queue)
            self.setCurrentWidget(self.walk)
            self.setFocusProxy(self.walk)
            self.walk.setFocus()

    def _close_walk(self) -> None:
        had_keyboard = self._has_keyboard()
        if self.currentWidget() is self.walk:
            self.walk.bar.keep_note()
            self.walk.end()
            self.setCurrentWidget(self._menu)
        self._refresh()
        if had_keyboard and self.isVisible():
            self.setFocus()

    def _refresh(self) -> None:
        self.work.cancel()
        if not self.isVisible() or self.currentWidget() is self.walk:
            return
        self.title.setText(f"Label the outputs of {self._host.commands.suite or 'a suite'}")
        self._choices.setVisible(bool(self._parts()) and not self._host.runner.busy)
        try:
            draw = self._drawing()
            if len(self._host.runner.results) <= _MOST_DRAWN_AT_ONCE:
                self._show_queues(draw())
                return
        except WorkbenchError as error:
            self._show_fault(error)
            return
        self._show_none("Drawing the queues…", "muted", needs_run=False)
        self.work.start(lambda _: draw(), self._show_queues, self._show_fault)

    def _show_fault(self, error: WorkbenchError) -> None:
        self._show_none(str(error), "", needs_run=True)

    def _show_none(self, why: str, tone: str, *, needs_run: bool) -> None:
        had_keyboard, self._queues = self._has_keyboard(), None
        set_note(self.status, why, tone)
        self.run.setVisible(needs_run)
        self.setFocusProxy(self.run if needs_run else self._menu)
        if had_keyboard and not needs_run:
            self.setFocus()
        for card in self.cards.values():
            card.show_waiting()

    def _show_queues(self, queues: Queues) -> None:
        was_waiting, self._queues = self._queues is None, queues
        cases = self.walk.bar.cases_of(self._host.commands.suite)
        for queue, card in self.cards.items():
            card.show_count(queues.count_done(queue, cases), len(queues.order[queue]))
        one_variant = "A case keeps a label for one output only, so stay with one variant."
        set_note(self.status, one_variant if len(self._parts()) > 1 else "", "muted")
        self.setFocusProxy(self.cards["random"].start)
        if was_waiting and self._has_keyboard():
            self.setFocus()
        self.run.hide()

    def _has_keyboard(self) -> bool:
        focused = QApplication.focusWidget()
        return focused is not None and self.isAncestorOf(focused)

    def _drawing(self) -> Callable[[], Queues]:
        """The work of drawing the queues, for any thread.

        Both raise WorkbenchError, which says what to do, unless the window has a run of the whole suite.
        """
        runner, suite = self._host.runner, self._host.commands.suite
        source = runner.live or runner.run
        if runner.busy:
            raise WorkbenchError("The queues open when the run has ended.")
        parts = self._parts()
        if source is None or not parts:
            raise WorkbenchError("Run the suite first. Its verdicts stay hidden while you are on this page.")
        part = self._offer(parts)
        project, shown, check, current = self._host.session.project, runner.results, self._check, self.walk.bar.cases

        def draw() -> Queues:
            results = [result for result in shown if result.suite == part.name]
            cases = current.of(project, suite)
            judged = {result.id for result in results}
            if not results or source.snapshot.scope.cases or any(name not in judged for name in cases):
                raise WorkbenchError("The last run left some cases out, and a sample is drawn from all. Run the suite.")
            queues = Queues(source.snapshot, results, source.review, cases, check)
            if not queues.order["random"]:
                raise WorkbenchError("No case has an output to label. The Results page says why.")
            return queues

        return draw

    def _parts(self) -> list[SuiteSnapshot]:
        """The toolbar's suite in the shown run, once for each variant."""
        source = self._host.runner.live or self._host.runner.run
        return [part for part in source.snapshot.suites if part.suite == self._host.commands.suite] if source else []

    def _offer(self, parts: list[SuiteSnapshot]) -> SuiteSnapshot:
        """Fill the drop-downs, and give the chosen variant."""
        part = next((part for part in parts if part.variant == self._variant), parts[0])
        if self._check not in part.checks:
            self._check = None
        self.subject.offer(subjects(part.checks), self._check)
        self.variant.offer([(f"of the variant {each.variant}", each.variant) for each in parts], part.variant)
        self.variant.setVisible(bool(part.variant))
        return part
