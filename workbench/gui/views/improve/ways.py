"""A tab for each way of improving a check. Each shows its change, and gives the work that measures it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QTextBrowser, QWidget

from workbench.analysis.improving.examples import choose_examples, with_examples
from workbench.analysis.improving.rewording import current_wording, propose_wording, with_wording
from workbench.analysis.improving.study import Labelled, Study
from workbench.analysis.improving.threshold import FOLDS, current_threshold, fit_threshold, moved_by
from workbench.analysis.improving.trial import Trial, try_change
from workbench.analysis.measuring import Measurer
from workbench.document.values import to_text
from workbench.gui.results.page import Page, score_text, show_whole
from workbench.gui.views.measuring import FiguresModel
from workbench.gui.widgets import button, column, label, row
from workbench.results.descriptions import part_text


class Way(QWidget):
    """Making one raises NotApplicable where it cannot be used."""

    title: str
    edit_name: str
    """For the undo step, before the check's name."""
    needs_measuring = True
    changes_something = True
    edited = Signal()
    """The change is another one now."""
    asked = Signal(object, object)
    """It has work for another thread, which takes a Measurer, and a function for the result."""

    def __init__(self, study: Study) -> None:
        super().__init__()
        self.study = study
        self.trial: Trial | None = None

    def measurement(self) -> Callable[[Measurer], Trial]:
        """The work for another thread, with the change as it is now."""
        raise NotImplementedError

    def _split_text(self) -> str:
        learning, held_out = len(self.study.learning), len(self.study.held_out)
        return f"Of {learning + held_out:,} labels, {learning:,} may be learned from and {held_out:,} are held out."


class ThresholdWay(Way):
    title, edit_name = "Threshold", "Fit the threshold of"
    needs_measuring = False

    def __init__(self, study: Study) -> None:
        _, current = current_threshold(study)
        trial = fit_threshold(study)
        super().__init__(study)
        self.trial = trial
        fitted = trial.change.value
        finding = f"Change the threshold from {current:g} to {fitted:.15g}."
        self.changes_something = fitted != current
        if not self.changes_something:
            finding = f"The threshold, {current:g}, fits the labels best already."
        self.finding = label(finding, "title", wrap=True)
        method = (
            f"It is fitted to all {len(study.labelled):,} labels, from the known scores, so no model is asked. "
            f"The figures below are cross-validated in {FOLDS} folds: each label is compared with the verdict of a "
            "threshold that was fitted without it."
        )
        self.moved = FiguresModel("The verdicts that would change")
        self.moved.fill(("Case", "Score", "Label", "Would", "Output"), list(map(_moved_row, moved_by(study, fitted))))
        self.setLayout(column(self.finding, label(method, "muted", wrap=True), self.moved.view, margin=12, spacing=8))


def _moved_row(item: Labelled) -> list[str]:
    turn = f"{'fail' if item.status == 'pass' else 'pass'}, {'rightly' if item.disagrees else 'wrongly'}"
    output = " ".join(part_text(item.judged.output).split())
    return [item.judged.case.id, score_text(item.score or 0), item.label, turn, output]


class ExamplesWay(Way):
    title, edit_name = "Examples", "Add examples to"

    def __init__(self, study: Study) -> None:
        self.chosen = choose_examples(study)
        super().__init__(study)
        page = Page(partial(show_whole, self))
        for item in self.chosen:
            said = {"pass": "passed it", "fail": "failed it", "error": "ended in an error"}[item.status]
            page.verdict(
                item.label, f"Case {item.judged.case.id}", f"labelled {item.label}; the check {said}", bold=True
            )
            page.text(to_text(item.given["output"], 2), indent=14)
            if item.note:
                page.text(f"Note: {item.note}", "muted", 14)
        shown = QTextBrowser(openLinks=False)
        shown.setAccessibleName("The examples to add")
        shown.setHtml(page.html)
        shown.anchorClicked.connect(lambda url: page.links[int(url.toString())]())
        about = f"These would be copied into the project, and shown to the judge in every call. {self._split_text()}"
        self.setLayout(column(label(about, "muted", wrap=True), shown, margin=12, spacing=8))

    def measurement(self) -> Callable[[Measurer], Trial]:
        return partial(try_change, self.study, with_examples(self.study, self.chosen))


class WordingWay(Way):
    title, edit_name = "Wording", "Reword"

    def __init__(self, study: Study) -> None:
        name, current = current_wording(study)
        super().__init__(study)
        present = QPlainTextEdit(readOnly=True)
        present.setPlainText(current)
        present.setAccessibleName("The present wording")
        self.wording = QPlainTextEdit(placeholderText="Press Propose, or write your own.", tabChangesFocus=True)
        self.wording.setAccessibleName("The new wording")
        self.wording.textChanged.connect(self.edited)
        self.model = QLineEdit(study.chat_model, placeholderText="A chat model: openai:NAME")
        self.model.setAccessibleName("The model that proposes")
        self.propose = button("Propose", self._propose)
        about = f"A chat model proposes a wording from the disagreements and your notes. {self._split_text()}"
        sides = row(
            column(label(f"Present {name}", "muted"), present, spacing=3),
            column(label(f"New {name}", "muted"), self.wording, spacing=3),
        )
        asking = row(label("Proposed by", "muted"), self.model, self.propose)
        self.setLayout(column(label(about, "muted", wrap=True), asking, sides, margin=12, spacing=8))

    def measurement(self) -> Callable[[Measurer], Trial]:
        return partial(try_change, self.study, with_wording(self.study, self.wording.toPlainText()))

    def _propose(self) -> None:
        self.asked.emit(partial(propose_wording, self.study, self.model.text()), self._take)

    def _take(self, wording: str) -> None:
        # Unlike setPlainText, this lets Undo bring back what was typed.
        self.wording.selectAll()
        self.wording.insertPlainText(wording)
        self.wording.setFocus()


WAYS = ThresholdWay, ExamplesWay, WordingWay
