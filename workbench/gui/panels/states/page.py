"""A page that takes states through a node's checks, and shows each one's result at each step."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import ClassVar

from msgspec import UNSET
from PySide6.QtCore import QModelIndex, Qt, QTimer
from PySide6.QtWidgets import QLineEdit, QSplitter, QWidget

from workbench.checks.expressions.report import StatesReport
from workbench.document.case import Case
from workbench.document.errors import WorkbenchError
from workbench.document.values import Json
from workbench.gui import theme
from workbench.gui.background import Background
from workbench.gui.panels.page import PanelHost, PanelPage
from workbench.gui.panels.states.editor import StatesEditor
from workbench.gui.panels.states.lines import MarkedLines
from workbench.gui.panels.states.tables import Grid, GridModel, StateResultsModel, StateResultsTable
from workbench.gui.widgets import column, label, row, set_note
from workbench.nodes.families.conditions import Invariants, Rules
from workbench.nodes.settings import configure
from workbench.workspace.states_panel import case_report, case_status, fullest_part, tools_in

_PAUSE_MS = 60
_LONGEST_DETAIL = 400
_STEP_FORMS = "Such as  {0}: after({1})  or  count({0}) <= 1. Lines can also read previous.FIELD and earlier.{1}.FIELD."


class StatesPage(PanelPage):
    node_type: ClassVar[type[Invariants | Rules]]
    """Its setting of the same name as its type lists the checks."""
    noun: ClassVar[str]
    hint: ClassVar[str]

    def __init__(self, host: PanelHost, name: str) -> None:
        super().__init__(host, name)
        spec = self.node_type.spec
        self.node, self._faults = self.node_type(), ""
        self._wanted_step: int | None = None
        self._work = Background(self)
        self._soon = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._soon.timeout.connect(self._evaluate)
        self.lines, self.states = MarkedLines(spec.title, self.hint), StatesEditor(host)
        self.lines.typed.connect(lambda _: self.set_setting(spec.type, self.lines.lines() or UNSET))
        self.states.edited.connect(self._edit_sample)
        self.states.loaded.connect(self._soon.start)
        self.results_model, self.grid_model = StateResultsModel(self.noun), GridModel(self.noun)
        self.results, self.grid = StateResultsTable(self.results_model), Grid(self.grid_model)
        self._verdict, self.summary, self.detail = label(), label(wrap=True), label(wrap=True)
        self.states.cases_loaded.connect(self._adopt_cases)
        self.tools, self._forms = QLineEdit(placeholderText="All the agent's tools"), label(tone="muted", wrap=True)
        self.tools.setAccessibleName("Tools")
        self.tools.textEdited.connect(lambda text: self.set_setting("tools", _names(text) or UNSET))
        self._step_help = QWidget()
        self._step_help.setLayout(column(self._forms, row(label("Tools", "muted"), self.tools), spacing=6))
        self.left = column(label(spec.title, "title"), self.lines, self._step_help, self.states, margin=10, spacing=8)
        self.right = column(spacing=0)
        self._arrange()
        self.results.selectionModel().currentRowChanged.connect(self._go_to_first_fault)
        self.grid.selectionModel().currentChanged.connect(self._explain)
        self.setFocusProxy(self.lines)

    def _arrange(self) -> None:
        self.detail.setMargin(8)
        self.detail.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        heading = row(self._verdict, self.summary, margin=10)
        heading.setStretch(1, 1)
        self.right.addLayout(heading)
        self.right.addWidget(self.results)
        self.right.addWidget(self.grid, 1)
        self.right.addWidget(self.detail)
        self.left.setStretchFactor(self.lines, 1)
        self.left.setStretchFactor(self.states, 1)
        splitter = QSplitter(childrenCollapsible=False)
        for layout in self.left, self.right:
            side = QWidget()
            side.setLayout(layout)
            splitter.addWidget(side)
        splitter.setSizes([3600, 6400])
        self.setLayout(column(splitter))

    def refresh(self) -> None:
        node, faults = configure(self.node_type, self.panel.settings)
        assert isinstance(node, Invariants | Rules)
        if (node, " ".join(faults)) != (self.node, self._faults):
            self.node, self._faults = node, " ".join(faults)
            self._soon.start()
        self.lines.show_lines(getattr(node, node.spec.type))
        if _names(self.tools.text()) != list(node.tools):
            self.tools.setText(", ".join(node.tools))
        self._step_help.setVisible(bool(node.steps))
        example = node.tools or ("get_order", "refund")
        self._forms.setText(_STEP_FORMS.format(example[-1], example[0]))
        self.states.show_sample(self.panel.sample)

    def show_state(self, state: dict[str, Json]) -> None:
        self._wanted_step = self.states.add(state)
        self._soon.start()

    def _edit_sample(self, values: Mapping[str, Json]) -> None:
        sample = {key: value for key, value in {**self.panel.sample, **values}.items() if value is not UNSET}
        settings = self.panel.settings
        if "file" in values:
            # Another source may hold plain states. One that holds conversations sets this again.
            settings = {key: value for key, value in settings.items() if key != "steps"}
        typing = values.keys() in ({"states"}, {"case"})
        self.put(replace(self.panel, settings=settings, sample=sample), "the states", typing=typing)

    def _adopt_cases(self) -> None:
        """Conversations say which part has the steps, and which tools there are. A starter's lines give way."""
        if self.node.steps:
            return
        cases, kind = self.states.case_list.cases, self.node_type.spec.type
        settings = {**self.panel.settings, "steps": fullest_part(cases)}
        with suppress(WorkbenchError):
            if tools := sorted({*self.node.tools, *tools_in(cases)}):
                settings["tools"] = tools
        if settings.get(kind) == self.starter.settings[kind]:
            del settings[kind]
        self.put(replace(self.panel, settings=settings), "the states")

    def _evaluate(self) -> None:
        if self._work.busy:
            # Keystrokes would otherwise pile up threads.
            self._soon.start()
            return
        node, states, cases = self.node, self.states.states, self.states.case_list.cases
        if case := self.states.case_list.current:
            self._work.start(
                lambda _: (case_report(node, case), [case_status(node, each) for each in cases]),
                lambda found: self._show_cases(cases, *found),
                self._show_fault,
            )
        elif node.part and states:
            self._work.start(lambda _: node.report(node.states_in(states)), self._show, self._show_fault)
        else:
            self._work.start(lambda _: node.report(states), self._show, self._show_fault)

    def _show_fault(self, error: BaseException) -> None:
        self._show(StatesReport([], []))
        self._tell("error", str(error))

    def _show_cases(self, cases: Sequence[Case], report: StatesReport, statuses: list[str]) -> None:
        if cases is not self.states.case_list.cases:
            return
        self._show(report)
        self.states.case_list.mark(statuses if report.results else ["skipped"] * len(cases))
        if report.results and len(cases) > 1 and not self._faults:
            counts = Counter(statuses)
            found = [status for status in ("pass", "error", "fail") if counts[status]]
            tally = ", ".join(f"{counts[status]} {status}" for status in found)
            self._tell(found[-1], f"{len(cases)} conversations: {tally}. This one: {report.summary}")

    def _tell(self, status: str, text: str) -> None:
        self._verdict.setPixmap(theme.status_icon(status).pixmap(18, 18))
        set_note(self.summary, text, status)

    def _show(self, report: StatesReport) -> None:
        self.lines.mark({result.text: result.status for result in report.results})
        self.results_model.show(report)
        self.grid_model.show(report)
        self._tell("error" if self._faults else report.status, self._faults or report.summary)
        self.detail.setText("Select a cell to see the values behind it.")
        faults = [(result.step - 1, at) for at, result in enumerate(report.results) if result.step]
        if self._wanted_step is not None and report.states is self.states.states:
            self.grid.go_to(self._wanted_step)
            self._wanted_step = None
        elif faults:
            self.grid.go_to(*min(faults))

    def _go_to_first_fault(self, index: QModelIndex) -> None:
        if index.isValid():
            result = self.results_model.report.results[index.row()]
            if result.step:
                self.grid.go_to(result.step - 1, index.row())
            self._show_detail(f"{result.text}: {result.message}")

    def _explain(self, index: QModelIndex) -> None:
        if index.isValid():
            self._show_detail(self.grid_model.detail(index))

    def _show_detail(self, text: str) -> None:
        self.detail.setText(text if len(text) <= _LONGEST_DETAIL else f"{text[:_LONGEST_DETAIL]}…")


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]
