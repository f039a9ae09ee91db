"""Pairwise judging of two of the variants or runs on show."""

from collections.abc import Sequence
from functools import partial
from threading import Event

from PySide6.QtCore import QEvent, Signal
from PySide6.QtWidgets import QLineEdit, QSplitter, QTextBrowser, QWidget

from workbench.analysis.pairwise.judging import ROLE, judge_pairwise
from workbench.analysis.pairwise.result import JudgedPair, Pairwise
from workbench.analysis.pairwise.sides import Side, sides_of
from workbench.checks.judged.pairwise import DEFAULT_CRITERIA
from workbench.document.errors import WorkbenchError
from workbench.gui.background import Background
from workbench.gui.results.page import Page, show_whole
from workbench.gui.views.frame import Host
from workbench.gui.views.measuring import FiguresModel, window_measurer
from workbench.gui.widgets import Choice, button, column, label, row, set_note
from workbench.runs.store import StoredRun

_INVITATION = "A judge reads each case's two outputs in both orders, without their names, and says which is better."
_START = "Judge Pairs"


class PairwisePanel(QWidget):
    """Call `offer` with the runs on show. `found` is the result for them, once there is one."""

    judged = Signal()

    def __init__(self, host: Host) -> None:
        super().__init__()
        self.host, self.work = host, Background(self)
        self.found: Pairwise | None = None
        self._sides: list[Side] = []
        self.a, self.b = Choice("Side A"), Choice("Side B")
        self.judge = QLineEdit(placeholderText="The project's judge, or one such as openai:NAME")
        self.judge.setAccessibleName("Judge")
        self.criteria = QLineEdit(placeholderText=DEFAULT_CRITERIA)
        self.criteria.setAccessibleName("Criteria")
        self.start = button(_START, self._start, default=True)
        self.status, self.figures = label(_INVITATION, "muted", wrap=True), label(wrap=True)
        self.cases, self.detail = FiguresModel("Judged pairs"), QTextBrowser(openLinks=False)
        self.detail.setAccessibleName("The selected pair")
        self._arrange()
        self.criteria.returnPressed.connect(self._start_if_idle)
        self.judge.returnPressed.connect(self._start_if_idle)
        self.detail.anchorClicked.connect(lambda url: self._page.links[int(url.toString())]())
        self.cases.view.selectionModel().currentRowChanged.connect(self._show_detail)
        self.work.busy_changed.connect(lambda: self.start.setText("Stop" if self.work.busy else _START))
        self.setFocusProxy(self.start)

    def _arrange(self) -> None:
        sides = row(self.a, label("against"), self.b, label("Judge"), self.judge)
        for stretched in 0, 2, 4:
            sides.setStretch(stretched, 1)
        body = QSplitter(childrenCollapsible=False)
        body.addWidget(self.cases.view)
        body.addWidget(self.detail)
        body.setSizes([350, 650])
        asking = row(label("Criteria"), self.criteria, self.start)
        whole = column(sides, asking, self.status, self.figures, body, margin=10, spacing=6)
        whole.setStretch(4, 1)
        self.setLayout(whole)

    def offer(self, runs: Sequence[StoredRun]) -> None:
        """Offer these runs' variants, or the runs themselves. What was found for other runs is dropped."""
        before, self._sides = self._sides, sides_of(runs)
        if list(map(_key, before)) == list(map(_key, self._sides)):
            return
        self.work.cancel()
        other = self._sides[0] if len(runs) == 1 else None
        options = [(side.name_beside(other), at) for at, side in enumerate(self._sides)]
        self.a.offer(options, 0)
        self.b.offer(options, 1)
        self.start.setEnabled(len(options) > 1)
        self._show(None)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.found:
            self._show_detail()

    def _start_if_idle(self) -> None:
        if self.start.isEnabled() and not self.work.busy:
            self._start()

    def _start(self) -> None:
        if self.work.busy:
            self.work.ask_to_stop()
            return
        project, criteria = self.host.session.project, self.criteria.text()
        a, b = (self._sides[choice.currentIndex()] for choice in (self.a, self.b))
        model = self.judge.text().strip()
        options = self.host.commands.options.current.within(model=f"{ROLE}={model}" if model else None)

        def work(stop: Event) -> Pairwise:
            measurer = window_measurer(self, self.work, self.status, stop)
            return judge_pairwise(project, a, b, criteria, options, measurer)

        self._show(None)
        set_note(self.status, "Pairing the outputs…", "muted")
        self.work.start(work, self._show, self._failed)

    def _failed(self, error: WorkbenchError) -> None:
        set_note(self.status, f"! {error}", "error")

    def _show(self, found: Pairwise | None) -> None:
        self.found = found
        self.figures.setVisible(bool(found))
        self.cases.fill(("Case", "Result"), [])
        if found:
            set_note(self.status, "\n".join([found.sentence, *found.warnings]), "error" if found.warnings else "")
            self.figures.setText("\n".join(f"{name}: {figure}" for name, figure in found.figures()))
            self.cases.fill(
                ("Case", "Result"), [(found.title(each), found.outcome_words(each)) for each in found.cases]
            )
            self.cases.view.selectRow(0)
        else:
            set_note(self.status, _INVITATION, "muted")
        self._show_detail()
        self.judged.emit()

    def _show_detail(self) -> None:
        self._page = Page(partial(show_whole, self))
        if self.found and (at := self.cases.view.currentIndex().row()) >= 0:
            _describe(self._page, self.found, self.found.cases[at])
        self.detail.setHtml(self._page.html)


def _key(side: Side) -> tuple[str, float, str]:
    # Another project's store may have a run with the same id.
    return side.run.id, side.run.started, side.variant


def _describe(page: Page, found: Pairwise, case: JudgedPair) -> None:
    page.heading(f"{found.title(case)}: {found.outcome_words(case)}")
    if case.input:
        page.value("Input", case.input)
    a, b = ("(no output)" if text is None else text for text in (case.a, case.b))
    page.side_by_side((found.a, found.b), (a, b), mark=False)
    page.heading("The judge's reasons" if case.opinions else "The judge was not asked")
    for reason in found.reasons(case):
        page.text(reason)
