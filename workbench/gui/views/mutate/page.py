"""What the validator caught, and the mutants that it did not."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QSpinBox

from workbench.analysis.measuring import Measurer
from workbench.analysis.mutation.kinds import KINDS
from workbench.analysis.mutation.measure import (
    FATES,
    MAX_MUTANTS,
    Mutation,
    case_id,
    mutate,
    save_as_case,
    set_harmless,
    share,
)
from workbench.document.case import part_value
from workbench.document.model import Project
from workbench.document.values import to_text
from workbench.gui.results.page import Page
from workbench.gui.views.frame import Host
from workbench.gui.views.measuring import FiguresModel, MeasuringPage
from workbench.gui.widgets import row
from workbench.runs.checking import suite_cases
from workbench.runs.job import Job

_INVITATION = "Mutate runs the toolbar's suite, spoils the outputs that pass, and shows those that still do."


class MutatePage(MeasuringPage):
    found: Mutation

    def __init__(self, host: Host) -> None:
        super().__init__(host, "Mutate", _INVITATION)
        self.seed = QSpinBox(prefix="Seed ", maximum=9999)
        self.seed.setAccessibleName("Seed")
        self.cap = QSpinBox(prefix="At most ", minimum=1, maximum=100_000)
        self.cap.setAccessibleName("Most mutants")
        self.cap.setValue(MAX_MUTANTS)
        self.kinds, self.checks = FiguresModel("Caught by kind"), FiguresModel("Caught by check")
        figures = row(self.kinds.view, self.checks.view)
        figures.setStretch(0, 5)
        figures.setStretch(1, 3)
        commands = row(
            self.command("Save as must fail", "S", self._save), self.command("Harmless", "H", self._dismiss), None
        )
        self.arrange([self.seed, self.cap], figures, commands)

    def measurement(self) -> Callable[[Job, Measurer], object]:
        return partial(mutate, seed=self.seed.value(), cap=self.cap.value())

    def read_cases(self, found: Mutation, project: Project) -> set[str]:
        """The ids of the mutants that have been saved as cases."""
        suite, ids = project.suites.get(found.suite), {case_id(item.mutant) for item in found.tried}
        return ids.intersection(case.id for case in suite_cases(project, suite)) if suite else set()

    def show_found(self, saved: set[str]) -> None:
        suite = self.host.session.project.suites.get(self.found.suite)
        shown = self.found.dismissing(suite.harmless if suite else ())
        self.conclude(*shown.conclusion())
        self.summary.set_text(shown.summary)
        counts = {title: shown.counts(kind) for kind, title in KINDS.items()}
        rows = [[title, share(own["caught"], own), *own.values()] for title, own in counts.items()]
        self.kinds.fill(("Kind", "Share", *map(str.capitalize, FATES)), rows)
        rows = [[name, share(n, shown.counts()), n or "Never fails"] for name, n in shown.by_check().items()]
        self.checks.fill(("Check", "Share", "Caught"), rows)
        self._listed = sorted((item for item in shown.tried if item.fate != "caught"), key=lambda i: i.fate == "errors")
        words = {"survived": "Survived", "dismissed": "Harmless", "errors": "Error"}
        rows = [
            [i.mutant.case.id, KINDS[i.mutant.kind], "Saved" if case_id(i.mutant) in saved else words[i.fate]]
            for i in self._listed
        ]
        self.queue.fill(("Case", "Change", "Fate"), rows)

    def describe(self, page: Page, at: int) -> None:
        mutant, result, *_ = self._listed[at]
        page.side_by_side(("Mutant", "Original"), mutant.texts(2)[::-1], mark=True)
        for fault in result.faults():
            page.verdict("error", fault.name or "Error", fault.reason)
        if mutant.case.input is not None:
            page.value("Input", to_text(part_value(mutant.case.input), 2))

    def _save(self) -> None:
        if self.at >= 0:
            change = partial(save_as_case, suite=self.found.suite, mutant=self._listed[self.at].mutant)
            if self.host.edit_cases("Save a case that must fail", self.found.suite, change):
                self.advance()

    def _dismiss(self) -> None:
        if self.at < 0:
            return
        item = self._listed[self.at]
        change = partial(set_harmless, name=self.found.suite, mutant=item.mutant, harmless=not item.harmless)
        if item.fate == "errors":
            self.host.session.refused.emit("An error is not a verdict, so it cannot be dismissed.")
        elif self.host.session.edit("Restore a mutant" if item.harmless else "Dismiss a mutant", change):
            self.advance()
