"""The keys and buttons under the reader that label the output which it shows."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from workbench.analysis.labelling.edits import set_label, set_note
from workbench.document.case import Case
from workbench.document.errors import WorkbenchError
from workbench.document.labels import Label, Queue, Verdict
from workbench.document.model import Project
from workbench.gui import widgets
from workbench.gui.reader.reader import Reader, key_action, key_button
from workbench.gui.views.frame import Host
from workbench.gui.waiting import awaited
from workbench.gui.widgets import Choice, ElidedLabel, ask, label, row
from workbench.results.descriptions import shortened
from workbench.results.review import Review
from workbench.workspace.labelling import CurrentCases

_ORIGINS = {"random": "from the random sample", "doubtful": "from the doubtful cases", "": "in no queue"}
_ONE_LABEL = (
    "A case keeps a label for one output only, so label the outputs of one variant. "
    "If you go on, labels given for this variant replace those given for other outputs."
)


def subjects(checks: Sequence[str]) -> list[tuple[str, object]]:
    """What a label can be about, as the options of a drop-down."""
    return [(_subject(check), check) for check in (None, *checks)]


def _subject(check: str | None) -> str:
    return f'the check "{shortened(check, 40)}"' if check else "the whole output"


class LabelBar(QWidget):
    labelled = Signal(object)
    """A verdict was saved. It carries the label that the output had before, or None."""

    def __init__(self, reader: Reader, host: Host) -> None:
        super().__init__()
        self._reader, self._host, self.cases = reader, host, CurrentCases()
        self._review: Review | None = None
        self._check: str | None = None
        self._queue: Queue = ""
        self._replacing = ""
        """The variant whose labels, as the user has agreed, replace those of other outputs."""
        self.subject = Choice("What to label")
        self.subject.setMinimumContentsLength(20)
        self.subject.setToolTip("Label the whole output, or one check (C)")
        self.note = QLineEdit(placeholderText="Why")
        self.note.setAccessibleName("Note on the label")
        self._lead, self.state, self.fault = label("Label"), label(), ElidedLabel()
        key = partial(key_action, reader)
        self._keys = [
            key("Pass (P)", partial(self._label, "pass"), "P", "thumb-up-outline"),
            key("Fail (F)", partial(self._label, "fail"), "F", "thumb-down-outline"),
            key("Unlabel (U)", partial(self._label, None), "U", "tag-off-outline"),
            key("Note (N)", self.note.setFocus, "N", "pencil-outline"),
        ]
        for item in self._keys:
            # A key that is held down would label outputs that nobody has read.
            item.setAutoRepeat(False)
        self._next_subject = key("Label another check", self._cycle, "C")
        buttons = map(key_button, self._keys)
        layout = row(self._lead, self.subject, *buttons, self.note, self.state, self.fault, margin=6, spacing=8)
        self.setLayout(layout)
        reader.add_strip(self)

        self.subject.chosen.connect(self._choose)
        self.note.returnPressed.connect(reader.setFocus)
        self.note.editingFinished.connect(self.keep_note)
        host.session.changed.connect(self._follow_edit)

    def fix_subject(self, check: str | None) -> None:
        """Label only this, as a queue does."""
        self._check = check
        self.subject.hide()
        self._lead.setText(f"Label {_subject(check)}")
        self._next_subject.setEnabled(False)

    def show_case(self, review: Review, queue: Queue = "") -> None:
        """Give a `queue` only while the verdict is covered. Any earlier label is then covered too."""
        shown = self._review and (self._review.result.suite, self._review.result.id)
        if shown != (review.result.suite, review.result.id):
            self.keep_note()
        self._review, self._queue = review, queue
        if self._check not in review.suite.checks:
            self._check = None
        self.subject.offer(subjects(review.suite.checks), self._check)
        self._show_label()

    def cases_of(self, suite: str) -> Mapping[str, Case]:
        """A suite's cases by id, as they are now. Raises WorkbenchError if they cannot be read."""
        project = self._host.session.project
        return self.cases.at_hand(project, suite) or awaited(
            "Reading the cases", partial(self.cases.of, project, suite)
        )

    def _choose(self, check: str | None) -> None:
        self.keep_note()
        self._check = check
        if self._review:
            self.show_case(self._review)
        self._reader.setFocus()

    def _cycle(self) -> None:
        if self._review:
            checks = [None, *self._review.suite.checks]
            self._choose(checks[(checks.index(self._check) + 1) % len(checks)])

    def _follow_edit(self) -> None:
        if self.isVisible():
            self._show_label()

    def _stored(self, review: Review) -> tuple[Label, bool]:
        """The case's label, and whether that was given for another output. Raises if there is nothing to label."""
        case = self.cases_of(review.suite.suite).get(review.result.id)
        if case is None:
            raise WorkbenchError("This case is not in the suite, so it cannot be labelled.")
        if review.evidence.output is None:
            raise WorkbenchError("There is no output to label.")
        if case.must_fail:
            raise WorkbenchError("A case that must fail takes no label.")
        stored = case.stored_label(self._check)
        return stored, bool(stored.verdict) and not case.label_on(review.evidence.output, self._check)

    def _show_label(self) -> None:
        if self._review is None:
            return
        stored, is_stale, fault = Label(), False, ""
        try:
            stored, is_stale = self._stored(self._review)
        except WorkbenchError as error:
            fault = str(error)
        for key in self._keys:
            key.setEnabled(not fault)
        self.note.setEnabled(not fault)
        self.fault.set_text(fault)
        self.fault.setVisible(bool(fault))
        self.state.setVisible(not fault)
        if not self.note.isModified():
            self.note.setText("" if is_stale else stored.note)
        if is_stale:
            widgets.set_note(self.state, "Its label is for another output", "muted")
        elif stored.verdict and not self._queue:
            widgets.set_note(self.state, f"Your label: {stored.verdict}, {_ORIGINS[stored.queue]}", stored.verdict)
        else:
            widgets.set_note(self.state, "Waiting for your label" if self._queue else "No label", "muted")

    def _label(self, verdict: Verdict | None) -> None:
        if (review := self._review) is None:
            return
        stored, is_stale = self._stored(review)
        if not verdict and (is_stale or self._queue):
            return
        change = partial(set_label, output=review.evidence.output, verdict=verdict, queue=self._queue)
        if self._save(review, "Label" if verdict else "Unlabel", change):
            self._reader.setFocus()
            if verdict:
                self.labelled.emit(None if is_stale else stored.verdict)

    def keep_note(self) -> None:
        """Save what has been typed, if anything."""
        if (review := self._review) is None or not self.note.isModified():
            return
        _, is_stale = self._stored(review)
        # The note must not end up beside a label that was given for another output.
        without_label = partial(set_label, output=review.evidence.output, verdict=None)
        self._save(review, "Write a note on", without_label if is_stale else set_note)

    def _save(self, review: Review, verb: str, edit: Callable[..., Project]) -> bool:
        suite, note = review.suite.suite, self.note.text()
        # Enter and the loss of focus both end the typing, and one edit is enough.
        self.note.setModified(False)
        change = partial(edit, suite=suite, case=review.evidence.case, check=self._check, note=note)
        return self._may_replace(review) and self._host.edit_cases(f"{verb} case {review.result.id}", suite, change)

    def _may_replace(self, review: Review) -> bool:
        _, is_stale = self._stored(review)
        if is_stale and review.suite.variant and self._replacing != review.suite.name:
            question = "This case has a label for another output."
            if ask(self, question, _ONE_LABEL, ["Replace", "Cancel"], default=1) != "Replace":
                return False
            self._replacing = review.suite.name
        return True
