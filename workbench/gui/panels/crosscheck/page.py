"""The Cross-check panel: the node's settings, a prompt to try them on, and what came back."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Event

from msgspec import UNSET
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea, QSplitter, QWidget

from workbench.checks.crosscheck import Response, Result
from workbench.checks.crosscheck.asking import distinct
from workbench.document.errors import WorkbenchError
from workbench.document.model import Panel
from workbench.document.values import Json, to_text
from workbench.gui.background import Background
from workbench.gui.models.dialog import get_local_model
from workbench.gui.panels.crosscheck.findings import CrossCheckFindings
from workbench.gui.panels.page import PanelHost, PanelPage
from workbench.gui.runs.options import refuse_download
from workbench.gui.settings.editors import Editor, editor_for
from workbench.gui.widgets import action, button, column, label, row, set_note
from workbench.nodes.families.crosscheck import Crosscheck
from workbench.nodes.settings import Setting, settings_of
from workbench.workspace.crosscheck_panel import configured, try_out

_PROMPT = Setting("prompt", str, "", "The text to try the settings on. It is not part of the node.", "text")
_FIRST_STEP = (
    "Add two or more participants under Models, on the left: pick a model, or type one such as openai:NAME and press "
    "Enter.\n\nTheir answers will appear here side by side."
)
_READY = "Press Ask to send this to every participant at once. Nothing is sent until then."


class CrosscheckPage(PanelPage):
    starter = Panel(
        "crosscheck", sample={"prompt": "A jacket costs $80 after a discount of 20%. How much did it cost before?"}
    )

    def __init__(self, host: PanelHost, name: str) -> None:
        super().__init__(host, name)
        self.work = Background(self)
        self._asked: object = None
        self.editors = {item.name: editor_for(item, self.session) for item in settings_of(Crosscheck)}
        for editor in self.editors.values():
            editor.edited.connect(partial(self._set, editor))
        self.prompt = editor_for(_PROMPT, self.session)
        self.prompt.edited.connect(lambda read: self.set_sample("prompt", read()))
        for editor in self.prompt, self.editors["expectation"]:
            editor.field.setFixedHeight(self.fontMetrics().lineSpacing() * 3 + 18)
        self.ask, self.stop = button("Ask", self._ask, default=True), button("Stop", self._stop)
        self.ask.setToolTip("Ask every participant afresh (Ctrl+Enter)")
        self.addAction(action(self, "Ask", self.ask.click, ["Ctrl+Return", "Ctrl+Enter"]))
        self.status, self.findings = label(wrap=True), CrossCheckFindings()

        form, settings, main, split = QWidget(), QScrollArea(widgetResizable=True), QWidget(), QSplitter()
        form.setLayout(column(*self.editors.values(), None, margin=10, spacing=8))
        settings.setWidget(form)
        settings.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        settings.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        asking = row(self.prompt, column(None, self.ask, self.stop, spacing=4), spacing=8)
        layout = column(asking, self.status, self.findings, margin=10, spacing=6)
        layout.setStretchFactor(self.findings, 1)
        main.setLayout(layout)
        for part in settings, main:
            split.addWidget(part)
        split.setChildrenCollapsible(False)
        split.setStretchFactor(1, 1)
        split.setSizes([300, 750])
        self.setLayout(column(split))
        self.setFocusProxy(self.editors["models"])
        self.work.busy_changed.connect(self._enable)

    def refresh(self) -> None:
        settings = self.panel.settings
        jury = settings.get("mode") == "jury"
        unused = {"strategy", "synthesis", "comparison", "threshold"} if jury else {"expectation"}
        for key, editor in self.editors.items():
            editor.show_value(settings.get(key, UNSET))
            editor.setVisible(key not in unused)
        self.prompt.show_value(self.panel.sample.get("prompt", UNSET))
        self.prompt.heading.setText("Output to judge" if jury else "Prompt")
        self._enable()

    def _enable(self) -> None:
        seated, fault = any(self.panel.settings.get(key) for key in ("models", "agents")), ""
        try:
            configured(self.panel.settings)
        except WorkbenchError as error:
            fault = str(error)
        self.ask.setEnabled(not fault and not self.work.busy)
        if self.stop.hasFocus() and not self.work.busy:
            self.ask.setFocus()
        self.stop.setEnabled(self.work.busy)
        if self._asked is None:
            self.findings.show_hint(_READY if seated else _FIRST_STEP)
        if fault and seated:
            set_note(self.status, f"✕ {fault}", "fail")
        else:
            stale = self._asked not in (None, self._question())
            set_note(self.status, "The set-up has changed since these answers were given." if stale else "", "muted")
        self.status.setVisible(bool(self.status.text()))

    def _question(self) -> object:
        return self.panel, self.session.project.models

    def _set(self, editor: Editor, read: Callable[[], Json]) -> None:
        editor.report_valid(Crosscheck, read, self.set_setting)

    def _ask(self) -> None:
        node, project, options = configured(self.panel.settings), self.session.project, self.host.options.current
        text = to_text(self.panel.sample.get("prompt", ""))

        no_model = Event()

        def fetch(stop: Event) -> Path:
            no_model.set()
            return refuse_download(stop)

        def work(stop: Event) -> Result | None:
            def heard(seat: int, response: Response) -> None:
                self.work.post(stop, partial(self.findings.show_response, seat, response))

            return try_out(project, node, text, replace(options, fetch=fetch), heard, stop)

        def done(result: Result | None) -> None:
            if result:
                self.findings.show_result(result, jury=node.mode == "jury")
            offer_download()

        def failed(error: WorkbenchError) -> None:
            self.findings.show_hint(f"✕ {error}")
            offer_download()

        def offer_download() -> None:
            if no_model.is_set() and get_local_model(self):
                self._ask()

        self._asked = self._question()
        self.findings.wait_for(distinct(node.models + node.agents))
        self.work.start(work, done, failed)
        self.stop.setFocus()

    def _stop(self) -> None:
        self.work.cancel()
        self.findings.show_stopped()
