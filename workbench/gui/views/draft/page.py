"""The checks that a suite's labels call for, to tick and take, and the failures that none of them catches."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Event
from typing import Any, NamedTuple

from PySide6.QtCore import Qt, Signal

from workbench.analysis.drafting.result import HEADINGS, Draft
from workbench.analysis.drafting.search import draft
from workbench.analysis.measuring import Measurer
from workbench.document.edits import free_name
from workbench.document.model import Project
from workbench.document.targets import Recorded
from workbench.document.values import to_text
from workbench.gui.models.dialog import get_local_model
from workbench.gui.results.model import Index, Role
from workbench.gui.results.page import Page
from workbench.gui.runs.options import refuse_download
from workbench.gui.session import Place
from workbench.gui.views.frame import Host
from workbench.gui.views.measuring import FiguresModel, MeasuringPage
from workbench.gui.widgets import button, column, label, row, set_note
from workbench.results.descriptions import part_texts
from workbench.runs.options import Options
from workbench.workspace.drafts import accept_draft

_INVITATION = (
    "Draft tries the ready-made checks on the labelled outputs of the toolbar's suite, and proposes the few that catch "
    "your failures. Nothing changes until you accept them."
)
_METHOD = "The figures are cross-validated: no output is counted by a check that was fitted to it."
_NEW_GRAPH = "drafted"


class _Found(NamedTuple):
    suite: str
    draft: Draft
    lacks_model: bool
    """The local judge would have been asked, had it been downloaded."""


class _Proposals(FiguresModel):
    """A row with a tick box for each check, and a last one for the whole."""

    ticked = Signal()

    def __init__(self) -> None:
        super().__init__("Proposed checks")
        self.draft = Draft("")
        self.chosen: set[str] = set()
        self.view.setWordWrap(False)

    def propose(self, found: Draft) -> None:
        """Show a draft. A new one starts with every check ticked."""
        if found is self.draft:
            return
        self.draft, self.chosen = found, {check.name for check in found.checks}
        settings = [_spelled_out(check["check"]) for check in found.report()["checks"]]
        rows = [[*cells, setting] for cells, setting in zip(found.rows(), [*settings, ""], strict=True)]
        self.fill((*HEADINGS, "What it checks"), rows)

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsUserCheckable if self._check_at(index) else flags

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.CheckStateRole and (name := self._check_at(index)):
            return Qt.CheckState.Checked if name in self.chosen else Qt.CheckState.Unchecked
        return super().data(index, role)

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        name = self._check_at(index)
        if role != Role.CheckStateRole or not name:
            return False
        if Qt.CheckState(value) == Qt.CheckState.Checked:
            self.chosen.add(name)
        else:
            self.chosen.discard(name)
        self.dataChanged.emit(index, index)
        self.ticked.emit()
        return True

    def _check_at(self, index: Index) -> str:
        """The name of the check whose tick box is in this cell, if any."""
        has_box = index.column() == 0 and index.row() < len(self.draft.checks)
        return self.draft.checks[index.row()].name if has_box else ""


class DraftPage(MeasuringPage):
    found: _Found

    def __init__(self, host: Host) -> None:
        super().__init__(host, "Draft", _INVITATION)
        self.proposals = _Proposals()
        self.notes, self.uncaught = label("", "muted", wrap=True), label()
        self.uncaught.setAlignment(Qt.AlignmentFlag.AlignBottom)
        self.get_model = button("Get the Local Judge…", self._get_model)
        self.add = button("Add to Validator", self._add)
        self.add.setToolTip("Add the ticked checks to those that the suite's validator has.")
        self.use = button("Use as New Validator", self._use)
        self.use.setToolTip("Give the suite a new graph of the ticked checks. Its present graph stays in the project.")
        self.queue.view.setAccessibleName("Failures that nothing catches")
        self.queue.view.horizontalHeader().setStretchLastSection(True)
        self.proposals.ticked.connect(self._show_choice)
        accepting = row(self.notes, self.get_model, self.add, self.use)
        accepting.setStretch(0, 1)
        self.arrange([], column(self.proposals.view, accepting, self.uncaught, spacing=6), row())

    def work_on(self, project: Project, suite: str, options: Options) -> Callable[[Measurer], object]:
        model_wanted = Event()

        def fetch(stop: Event) -> Path:
            model_wanted.set()
            return refuse_download(stop)

        def work(measurer: Measurer) -> _Found:
            def stage(sentence: str) -> None:
                self.work.post(measurer.stop, partial(self.summary.set_text, sentence))

            try:
                found = draft(project, suite, measurer, replace(options, fetch=fetch), stage)
                return _Found(suite, found, model_wanted.is_set())
            finally:
                stage("")

        return work

    def is_allowed(self, project: Project, suite: str, options: Options) -> bool:
        """A draft reads the suite's own cases, and calls no target."""
        recorded = {name: replace(each, target=Recorded(), variants={}) for name, each in project.suites.items()}
        return super().is_allowed(replace(project, suites=recorded), suite, options.within(cases=""))

    def show_found(self, read: None) -> None:
        suite, found, _ = self.found
        if not self.work.busy:
            mark, tone = ("✓", "pass") if found else ("✕", "fail")
            set_note(self.status, f"{mark} {suite}: {found.message}", tone)
        self.proposals.propose(found)
        for part in self.proposals.view, self.add, self.use:
            part.setVisible(bool(found))
        for review in self.uncaught, self.queue.view, self.detail:
            review.setVisible(bool(found.uncaught))
        self.get_model.setVisible(self.found.lacks_model)
        fitted = ", once fitted to every label" if found else ""
        self.uncaught.setText(f"Failures that nothing catches{fitted}: {len(found.uncaught):,}")
        rows = [[case.id, case.label_note or ""] for case in found.uncaught]
        self.queue.fill(("Case", "Your note"), rows)
        self._show_choice()

    def describe(self, page: Page, at: int) -> None:
        case = self.found.draft.uncaught[at]
        if case.label_note:
            page.value("Your note", case.label_note)
        for name, text in part_texts(case, case.output).items():
            page.value(name, text)
        if case.context is not None:
            page.value("Context", to_text(case.context, 2))

    def _done(self, project: Project, found: object) -> None:
        super()._done(project, found)
        # With no checks to list, the failures take the room.
        share = 0.48 if self.found.draft else 0.2
        room = self._body.height()
        self._body.setSizes([round(room * share), round(room * (1 - share))])

    def _get_model(self) -> None:
        if not self.work.busy and get_local_model(self):
            self._start()

    def _offer_variants(self) -> None:
        """A draft reads recorded outputs, which no variant changes."""
        self.variant.hide()

    def _show_choice(self) -> None:
        found, chosen = self.found.draft, self.proposals.chosen
        for way in self.add, self.use:
            way.setEnabled(bool(chosen))
        notes = [_METHOD] if found else []
        if len(chosen) < len(found.checks):
            notes.append("The last row still counts the checks that you unticked.")
        self.notes.setText(" ".join([*notes, *found.not_tried]))

    def _add(self) -> None:
        suite = self.host.session.project.suites.get(self.found.suite)
        if suite and suite.validator:
            self._accept(suite.validator)
        else:
            self._use()

    def _use(self) -> None:
        self._accept(free_name(_NEW_GRAPH, self.host.session.project.graphs))

    def _accept(self, graph: str) -> None:
        suite, found, _ = self.found
        change = partial(accept_draft, suite=suite, graph=graph, draft=found, chosen=self.proposals.chosen)
        self.host.session.edit("Accept drafted checks", change, then=Place("graph", graph))


def _spelled_out(check: dict[str, Any]) -> str:
    """A check's type and settings, as its line in a project file has them."""
    return ", ".join(f"{key}: {to_text(value)}" for key, value in check.items())
