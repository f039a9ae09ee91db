"""The validator's agreement with the labels, check by check, and the labelled outputs behind the figures."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit

from workbench.analysis.calibration.measure import calibrate, relabelled
from workbench.analysis.calibration.report import FIGURES, caution, figures_row, rate_lines
from workbench.analysis.calibration.result import Calibration, LabelComparison
from workbench.analysis.labelling.edits import set_label, set_note
from workbench.analysis.measuring import Measurer
from workbench.document.labels import Verdict
from workbench.document.model import Project
from workbench.gui.results.page import Page
from workbench.gui.session import Place
from workbench.gui.views.frame import Host
from workbench.gui.views.measuring import FiguresModel, MeasuringPage
from workbench.gui.widgets import button, caption, column, label, row
from workbench.results.descriptions import part_texts
from workbench.runs.job import Job

_INVITATION = "Calibrate runs the toolbar's suite and compares each check's verdicts with your labels."
_NOTHING_LISTED = "No output has a label for this yet. Choose Label outputs, which hides the verdict until you decide."
_NO_SAMPLE = "Label a random sample of the outputs to see the true pass rate."
_WHOLE = "Whole output"
_WIDEST_NAME = 200


class _Relabelled(NamedTuple):
    """With the figures that take a look at every output."""

    calibration: Calibration
    conclusion: tuple[bool, str]
    counts: dict[str, int]
    rates: list[str]


class CalibratePage(MeasuringPage):
    """It lists labelled outputs only, so that no verdict is in view before its label is given."""

    found: Calibration

    def __init__(self, host: Host) -> None:
        super().__init__(host, "Calibrate", _INVITATION)
        self._listed: list[LabelComparison] = []
        self._places: dict[tuple[str, str | None], int] = {}
        """Where each label stands in the list. A corrected one keeps its place until there are new labels."""
        self._arranged: Calibration | None = None
        self._scopes: list[str | None] = []
        """The check of each row of figures."""
        self.versus = QLineEdit(placeholderText="Second judge: openai:NAME")
        self.versus.setAccessibleName("Second judge model")
        self.versus.setFixedWidth(200)
        self.note = QLineEdit(placeholderText="Why")
        self.note.setAccessibleName("Note on the label")
        self.note.returnPressed.connect(self.queue.view.setFocus)
        self.note.editingFinished.connect(self._keep_note)
        self.figures = FiguresModel("Agreement with the labels")
        self.figures.view.selectionModel().currentRowChanged.connect(self._list_anew)
        self.rate, self.caution = label(wrap=True), label(tone="notice", wrap=True)
        self.improve = button("Improve…", self._improve)
        self.improve.setToolTip("Improve this check from its labels. To improve another, select it in the table.")
        self.label_outputs = button("Label outputs…", lambda: host.session.go(Place("view", "Label")))
        self.queue.view.doubleClicked.connect(self._show_on_canvas)
        commands = row(
            self.command("Pass", "P", partial(self._correct, "pass")),
            self.command("Fail", "F", partial(self._correct, "fail")),
            self.command("Unlabel", "U", partial(self._correct, None)),
            self.command("Note", "N", self.note.setFocus),
            self.note,
            self.command("Show on graph", "G", self._show_on_canvas),
        )
        under = row(self.rate, self.improve)
        under.setStretch(0, 1)
        figures = column(self.figures.view, self.caution, under, spacing=6)
        figures.setContentsMargins(0, 0, 0, 6)
        self.arrange([self.label_outputs, self.versus], figures, commands)

    def measurement(self) -> Callable[[Job, Measurer], object]:
        return partial(calibrate, others=self.versus.text().split())

    @property
    def check(self) -> str | None:
        """The one that is selected among the figures."""
        at = self.figures.view.currentIndex().row()
        return self._scopes[at] if 0 <= at < len(self._scopes) else None

    def read_cases(self, found: Calibration, project: Project) -> _Relabelled:
        shown, suite = relabelled(found, project), project.suites.get(found.suite)
        conclusion = shown.conclusion(suite.min_kappa if suite else None)
        return _Relabelled(shown, conclusion, shown.counts, rate_lines(shown))

    def show_found(self, read: _Relabelled) -> None:
        if self.found is not self._arranged:
            self._arranged, self._places = self.found, {}
        self._shown = read.calibration
        self.conclude(*read.conclusion)
        self.rate.setText("\n".join(read.rates) or _NO_SAMPLE)
        self.summary.set_text(", ".join(f"{count:,} {word}" for word, count in read.counts.items()))
        self._show_figures()
        self._show_list()

    def describe(self, page: Page, at: int) -> None:
        comparison = self._listed[at]
        item = comparison.item
        self.note.setText(comparison.label.note)
        for judge, (name, usage) in enumerate(self._shown.judges):
            if reason := item.results[judge].reason:
                page.verdict("error", "Error", reason)
                continue
            for check in comparison.deciding(judge):
                note = f"{check.status}, by {name}" if len(self._shown.judges) > 1 and usage.calls else check.status
                page.verdict(check.status, check.name, note, partial(self._go_to_node, comparison, judge, check.name))
                if said := self._shown.reasoning(item, check.name, judge):
                    page.text(said, indent=14)
        for name, text in part_texts(item.case, item.output).items():
            page.value(name, text)

    def describe_none(self, page: Page) -> None:
        self.note.clear()
        page.text("Select a label to see why." if self._listed else _NOTHING_LISTED, "muted")

    def _show_figures(self) -> None:
        shown, rows = self._shown, []
        self._scopes = []
        for check in None, *shown.checks:
            for judge, (name, usage) in enumerate(shown.judges):
                title = check or "Overall"
                if len(shown.judges) > 1:
                    title += f": {name}"
                cost = usage if usage.calls and not check else ""
                rows.append([title, *figures_row(shown, judge, check), cost])
                self._scopes.append(check)
        self.figures.fill(("Check", *FIGURES, "Cost"), rows)
        self.caution.setText(caution(shown))
        self.caution.setVisible(bool(self.caution.text()))

    def _show_list(self) -> None:
        listed = self._shown.listed(self.check)
        keys = [(each.item.case.id, each.check) for each in listed]
        if not all(key in self._places for key in keys):
            self._places = {key: place for place, key in enumerate(keys)}
        self._listed = sorted(listed, key=lambda each: self._places[each.item.case.id, each.check])
        at, judges = self.at, range(len(self._shown.judges))
        rows = []
        for each in self._listed:
            verdicts = " / ".join(each.status(judge) or "not reached" for judge in judges)
            rows.append([each.item.case.id, each.given_for or _WHOLE, each.label.verdict, verdicts, each.standing])
        self.queue.fill(("Case", "Label for", "Label", "Verdict", "Review"), rows)
        if self.at < 0:
            self.queue.view.selectRow(min(max(at, 0), len(rows) - 1))
        check = self._check_to_improve()
        self.improve.setVisible(check is not None)
        name = self.fontMetrics().elidedText(check or "", Qt.TextElideMode.ElideMiddle, _WIDEST_NAME)
        self.improve.setText(caption(f"Improve {name}…"))

    def _list_anew(self) -> None:
        self._places = {}
        self._show_list()
        self.queue.view.selectRow(0)
        self._show_detail()

    def _check_to_improve(self) -> str | None:
        """The selected one, or else the one that disagrees with the most labels."""

        def disagreements(check: str) -> int:
            return sum(each.disagrees(0) for each in self._shown.listed(check))

        return self.check or max(self._shown.checks, key=disagreements, default=None)

    def _improve(self) -> None:
        from workbench.gui.views.improve.dialog import open_improve

        self.host.session.finish_typing()
        if check := self._check_to_improve():
            open_improve(self, self.host, self._shown, check)

    def _show_on_canvas(self) -> None:
        if self.at < 0:
            return
        comparison = self._listed[self.at]
        judge = next(filter(comparison.disagrees, range(len(self._shown.judges))), 0)
        self._go_to_node(comparison, judge, next((check.name for check in comparison.deciding(judge)), ""))

    def _go_to_node(self, comparison: LabelComparison, judge: int, check: str) -> None:
        review = self._shown.traced(comparison.item, judge)
        self.host.focus.set_case(review)
        self.host.focus.jump(review.first_graph, check)

    def _correct(self, verdict: Verdict | None) -> None:
        if self.at < 0:
            return
        count, item = len(self._listed), self._listed[self.at].item
        edit = partial(set_label, output=item.output if item.made else None, verdict=verdict)
        # A row that left the list has already made way for the next.
        if self._save("Label", edit) and len(self._listed) == count:
            self.advance()

    def _keep_note(self) -> None:
        if self.note.isModified() and self.at >= 0:
            self._save("Write a note on", set_note)

    def _save(self, verb: str, edit: Callable[..., Project]) -> bool:
        comparison, suite = self._listed[self.at], self.found.suite
        case = comparison.item.case
        change = partial(edit, suite=suite, case=case, check=comparison.given_for, note=self.note.text())
        # Enter and the loss of focus both end the typing, and one edit is enough.
        self.note.setModified(False)
        return self.host.edit_cases(f"{verb} case {case.id}", suite, change)
