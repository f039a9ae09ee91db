"""The Narrative panel: a text, its data, and how each claim fares, kept up to date as either is typed."""

from functools import partial
from typing import NamedTuple

from msgspec import UNSET
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

from workbench.checks.narrative import Data, Report, Settings
from workbench.checks.narrative.assisted.advice import Advice, Task, advised_report
from workbench.document.errors import WorkbenchError
from workbench.document.model import Panel
from workbench.document.values import to_text
from workbench.gui.background import Background
from workbench.gui.panels.narrative.data import DataEditor
from workbench.gui.panels.narrative.findings import NarrativeFindings
from workbench.gui.panels.narrative.form import Forms
from workbench.gui.panels.narrative.marks import Highlight, marks_of
from workbench.gui.panels.narrative.plot import Plot
from workbench.gui.panels.narrative.text import MarkedText
from workbench.gui.panels.page import PanelHost, PanelPage
from workbench.gui.widgets import Choice, ElidedLabel, button, column, label, row, set_note, tip
from workbench.results.descriptions import NARRATIVE_OUTCOMES
from workbench.workspace.narrative_panel import configured, try_out

# Longer than the gap between keystrokes, so that checking a long text does not compete with typing it.
_PAUSE_MS = 200
_VERDICTS = {"pass": "✓ Pass:", "fail": "✕ Fail:", "error": "⚠ Error:"}
_KEY = "A wavy line marks a wrong claim, a solid one a confirmed claim, and a dashed one a claim that was not checked."
_NO_MODEL = "With a chat model, missed claims can be found and the whole text reviewed."
_READY = "The text is sent to the model only when you press a button."


class _Subject(NamedTuple):
    text: str
    data: Data
    settings: Settings


class NarrativePage(PanelPage):
    starter = Panel(
        "narrative",
        sample={
            "narrative": "Orders have been rising over the past 30 days, averaging about 120. Refunds are falling.",
            "data": {
                "temporalStats": {
                    "orders": {"trend": "increasing", "mean": 118.6, "min": 84, "max": 151},
                    "refunds": {"trend": "increasing", "mean": 6.2, "min": 2, "max": 11},
                },
                "dataDays": 30,
            },
        },
    )

    def __init__(self, host: PanelHost, name: str) -> None:
        super().__init__(host, name)
        self._checking, self._asking = Background(self), Background(self)
        self._subject: _Subject | None = None
        self._advice, self._typed = Advice(), ""
        self._soon = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self.text, self.data, self.forms = MarkedText(), DataEditor(self.session), Forms(self.session, self)
        self.findings, self.plot, self.plotted, self._figures = (
            NarrativeFindings(),
            Plot(),
            Choice("Metric"),
            ElidedLabel(),
        )
        self.summary, self.evidence = label(wrap=True), label(wrap=True)
        self.find_claims = button("Find Missed Claims", partial(self._ask, "claims"))
        self.review = button("Review Text", partial(self._ask, "review"))
        self.stop, self.note = button("Stop", self._stop), label(wrap=True)
        self.tabs, self._picture = QTabWidget(), QWidget()
        self._arrange()
        self._soon.timeout.connect(self._check)
        self.text.typed.connect(self._keep_text)
        self.text.cursorPositionChanged.connect(self._explain_caret)
        self.data.edited.connect(self.set_sample)
        self.data.loaded.connect(self._update)
        self.forms.edited.connect(self.set_setting)
        self.findings.chosen.connect(self._go_to)
        self.plotted.chosen.connect(self._draw)
        self._asking.busy_changed.connect(self._enable)
        self.setFocusProxy(self.text)

    def _arrange(self) -> None:
        for title, tab in ("Data", self.data), ("Thresholds", self.forms.thresholds), ("Model", self.forms.model):
            self.tabs.addTab(tab, title)
        self.evidence.setFixedHeight(self.fontMetrics().lineSpacing() * 3 + 4)
        self.evidence.setAlignment(Qt.AlignmentFlag.AlignTop)
        left = column(column(self.text, self.evidence, margin=10, spacing=6), self.tabs)
        left.setStretch(0, 1)
        left.setStretch(1, 1)
        self.summary.setMargin(10)
        self.plotted.setMinimumContentsLength(14)
        self._picture.setLayout(column(row(self.plotted, self._figures), self.plot, margin=10, spacing=4))
        model = self.forms.editors["model"]
        model.heading.hide()
        asking = row(label("Model", "muted"), model, self.find_claims, self.review, self.stop)
        asking.setStretch(1, 1)
        right = column(self.summary, self.findings, self._picture, column(asking, self.note, margin=10, spacing=6))
        right.setStretch(1, 1)
        splitter = QSplitter(childrenCollapsible=False)
        for layout in left, right:
            side = QWidget()
            side.setLayout(layout)
            splitter.addWidget(side)
        splitter.setSizes([580, 480])
        self.setLayout(column(splitter))

    def refresh(self) -> None:
        # Rewriting what the user has just typed would move the cursor.
        if (text := to_text(self.panel.sample.get("narrative", ""))) != self._typed:
            self._typed = text
            self.text.show_text(text)
            self._soon.start()
        self.forms.show_settings(self.panel.settings)
        self.data.show_sample(self.panel.sample)
        self._update()

    def _keep_text(self, text: str) -> None:
        self._typed = text
        self._soon.start()
        self.set_sample("narrative", text or UNSET)

    def _update(self) -> None:
        """What a model said, or is about to, is dropped when it was said of another text, data or thresholds."""
        subject, fault = None, self.data.fault
        try:
            settings = configured(self.panel.settings).thresholds
            subject = _Subject(self.text.text(), self.data.data, settings) if self.data.data else None
        except WorkbenchError as error:
            fault = str(error)
        if subject != self._subject:
            self._subject, self._advice = subject, Advice()
            self._asking.cancel()
            self._soon.start()
        if subject is None:
            self._fail(fault)
        self._enable()

    def _check(self) -> None:
        if self._checking.busy:
            # Keystrokes would otherwise pile up threads.
            self._soon.start()
        elif subject := self._subject:
            work = partial(advised_report, *subject, self._advice)
            self._checking.start(lambda _: work(), partial(self._show, subject), self._fail)

    def _fail(self, error: WorkbenchError | str) -> None:
        self._show_marks("", [])
        self._tell("error", f"Nothing was checked. {error}")

    def _show(self, subject: _Subject, report: Report) -> None:
        if subject is self._subject:
            self._tell(NARRATIVE_OUTCOMES[report.status], report.summary)
            self._show_marks(subject.text, marks_of(report))

    def _tell(self, status: str, text: str) -> None:
        set_note(self.summary, f"{_VERDICTS[status]} {text}", status)

    def _show_marks(self, text: str, marks: list[Highlight]) -> None:
        self.text.show_marks(marks)
        self.findings.show_marks(text, marks)
        self._draw(self.plotted.currentText())
        self._explain_caret()

    def _go_to(self, mark: Highlight) -> None:
        self.text.go_to(mark)
        self._explain([mark])

    def _explain_caret(self) -> None:
        self._explain(self.text.marks_at(self.text.textCursor().position()))

    def _explain(self, marks: list[Highlight]) -> None:
        set_note(self.evidence, marks[0].detail if marks else _KEY, "" if marks else "muted")
        self.evidence.setToolTip(tip("\n\n".join(mark.detail for mark in marks)))
        if marks and marks[0].metric:
            self._draw(marks[0].metric)

    def _draw(self, name: str) -> None:
        metrics = self.data.data.metrics if self.data.data else {}
        self._picture.setVisible(bool(metrics))
        if metrics:
            metric = metrics.get(name) or next(iter(metrics.values()))
            self.plotted.offer_names(metrics, metric.name)
            self._figures.set_text(metric.evidence.removeprefix(f"{metric.name}: "))
            self.plot.show_metric(metric)

    def _enable(self) -> None:
        busy, model = self._asking.busy, self.panel.settings.get("model")
        for ask in self.find_claims, self.review:
            ask.setEnabled(bool(model and self._subject and self._subject.text.strip() and not busy))
        if self.stop.hasFocus() and not busy:
            self.findings.setFocus()
        self.stop.setEnabled(busy)
        claims, issues = self._advice
        said = [] if claims is None else [f"Claims added by the model: {len(claims)}."]
        said += [] if issues is None else [f"Issues in its review: {len(issues)}."]
        set_note(self.note, "Asking…" if busy else " ".join(said) or (_READY if model else _NO_MODEL), "muted")

    def _ask(self, task: Task) -> None:
        assert self._subject
        node, (text, data, _) = configured(self.panel.settings), self._subject
        work = partial(try_out, self.session.project, node, task, text, data, self.host.options.current)

        def done(advice: Advice) -> None:
            old = self._advice
            self._advice = (
                old._replace(claims=advice.claims) if task == "claims" else old._replace(issues=advice.issues)
            )
            self._enable()
            self._check()

        self._asking.start(work, done, lambda error: set_note(self.note, f"✕ {error}", "error"))
        self.stop.setFocus()

    def _stop(self) -> None:
        self._asking.cancel()
