"""The Variants dialog. It works on a copy of the suite's variants, which Save or Run makes one edit."""

from functools import partial
from threading import Event

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QWidget

from workbench.document.errors import WorkbenchError
from workbench.document.model import Project
from workbench.engine.problems import CannotRun
from workbench.gui.background import Background
from workbench.gui.permission import may_run
from workbench.gui.session import Session
from workbench.gui.tab_order import Dialog
from workbench.gui.variants.cells import CellsPane
from workbench.gui.variants.prompts import PromptsPane
from workbench.gui.variants.trying import TryPane
from workbench.gui.widgets import ask, button, column, label, row, set_note
from workbench.models.names import WRITER
from workbench.results.descriptions import shortened
from workbench.runs.estimate import estimate
from workbench.runs.job import prepare
from workbench.runs.options import Options
from workbench.runs.own_judge import own_judge_warning
from workbench.workspace.outside_files import run_files, withheld
from workbench.workspace.prompts import sample_cases
from workbench.workspace.variant_grid import read_grid
from workbench.workspace.variant_trying import try_variants

_PAUSE_MS = 300
_NOTE_LENGTH = 400


class VariantsDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, name: str, options: Options) -> None:
        super().__init__(parent)
        self._session, self._name, self._options = session, name, options
        project, suite = session.project, session.project.suites[name]
        self.run_wanted = False
        self.estimated = False
        """The estimate on show is that of the variants as they are."""
        self.grid = read_grid(project, name)
        self._first_draft = self._draft()
        self.setWindowTitle(f"Variants of {name}")
        self.prompts = PromptsPane(self.grid, session, name)
        self.cells = CellsPane(self.grid, suite, project.models.values())
        self.trying = TryPane(sample_cases(project, suite))
        self.judge, self.estimate = label(_judge_words(session, name), wrap=True), label(wrap=True)
        self.save, self.run = button("&Save", self._save), button("Save and &Run", self._run, default=True)
        self._estimating = Background(self)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)

        below = row(self.cells, self.trying, spacing=12)
        below.setStretch(0, 1)
        below.setStretch(1, 1)
        foot = row(column(self.judge, self.estimate, spacing=4), button("Cancel", self.reject), self.save, self.run)
        foot.setStretch(0, 1)
        layout = column(self.prompts, below, foot, margin=12, spacing=14)
        layout.setStretch(0, 2)
        layout.setStretch(1, 3)
        self.setLayout(layout)
        self.resize(self.screen().availableSize().boundedTo(parent.window().size()) * 0.88)
        self.prompts.setFocus()

        self.prompts.changed.connect(self.cells.refresh)
        for signal in self.prompts.changed, self.cells.changed:
            signal.connect(self._changed)
        self.trying.wanted.connect(self._try)
        self.prompts.editor.case.chosen.connect(self.trying.case.setCurrentIndex)
        self._pause.timeout.connect(self._estimate)
        self._estimate()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Enter adds a model, and must not go on to start a run that costs money.
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)

    def reject(self) -> None:
        question = "Discard the changes to the variants?"
        if self._draft() == self._first_draft or ask(self, question, "", ["Discard", "Keep Editing"], -1) == "Discard":
            super().reject()

    def _draft(self) -> Project:
        return self.grid.applied(self._session.project, self._name)

    def _changed(self) -> None:
        self.trying.outdate()
        self._estimating.cancel()
        self.estimated = False
        set_note(self.estimate, "Estimating…", "muted")
        self._pause.start()

    def _estimate(self) -> None:
        draft = self._draft()
        if not (self.grid.models or WRITER in draft.models) and any(line.role == WRITER for line in self.grid.rows):
            set_note(self.estimate, "Add a model to see what a run would cost.", "muted")
        elif withheld(draft, run_files(draft, [self._name], self._options.scope)):
            set_note(self.estimate, "There is no estimate until you allow the files outside the project.", "muted")
        else:
            work = partial(_outlook, draft, self._name, self._options)
            self._estimating.start(work, self._show_estimate, self._show_fault)

    def _show_estimate(self, words: str) -> None:
        self.estimated = True
        set_note(self.estimate, words)

    def _show_fault(self, error: WorkbenchError) -> None:
        first = error.problems[0].message if isinstance(error, CannotRun) else str(error)
        set_note(self.estimate, shortened(first, _NOTE_LENGTH), "error")

    def _try(self, case: str) -> None:
        if self.cells.add_typed() and may_run(self, self._draft(), [self._name], self._options.scope):
            self.trying.start(partial(try_variants, self._draft(), self._name, case, self._options), self._estimate)

    def _save(self) -> None:
        change = partial(self.grid.applied, name=self._name)
        if self.cells.add_typed() and self._session.edit(f"Change variants of {self._name}", change):
            self.accept()

    def _run(self) -> None:
        self._save()
        self.run_wanted = self.result() == QDialog.DialogCode.Accepted


def _outlook(project: Project, name: str, options: Options, stop: Event) -> str:
    job = prepare(project, [name], options)
    count, cases = len(project.suites[name].variants), job.snapshot.suites[0].total
    size = f"{count or 'No'} variant{'s' * (count != 1)} on {cases:,} case{'s' * (cases != 1)}."
    return " ".join([size, estimate(job, stop).in_full(), *map(own_judge_warning, job.snapshot.own_judges)])


def _judge_words(session: Session, name: str) -> str:
    validator, models = session.project.suites[name].validator, session.project.models
    judges = [f"{role} is {models.get(role, 'not set')}" for role in session.catalog.roles(validator)]
    asks = f"whose {' and '.join(judges)}" if judges else "which asks no model"
    return f'Every variant is checked by the validator "{validator}", {asks}.'
