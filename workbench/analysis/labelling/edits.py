"""Labels and notes written to a suite's cases. Each edit returns a new project."""

from msgspec.structs import replace

from workbench.analysis.measuring import editable_sheet
from workbench.cases.sheet import Sheet
from workbench.document import edits
from workbench.document.case import Case, Part, fingerprint, read_case
from workbench.document.errors import EditError
from workbench.document.fields import EXTRAS
from workbench.document.labels import Label, Queue, Verdict
from workbench.document.model import Project
from workbench.document.values import brief


def set_label(
    project: Project,
    suite: str,
    case: Case,
    output: Part,
    verdict: Verdict | None,
    *,
    check: str | None = None,
    note: str | None = None,
    queue: Queue = "",
) -> Project:
    """Label the output of a case that was judged, as a whole or for a check. No verdict takes the label away.

    With no `note`, the one that this output has stays. A random label stays random when it is corrected.
    """
    if output is None:
        raise EditError("The case gave no output to label.")
    sheet = editable_sheet(project, suite)
    at, now = _found(sheet, case)
    old = now.stored_label(check)
    if old.verdict and not now.label_on(output, check):
        old = Label()
    label = Label(note=old.note if note is None else note.strip(), check=check or "")
    if verdict:
        came_from = old.queue if old.verdict and (old.queue == "random" or not queue) else queue
        label = replace(label, verdict=verdict, queue=came_from, given_for=fingerprint(output))
    return edits.set_cases(project, suite, sheet.with_label(at, label))


def set_note(project: Project, suite: str, case: Case, note: str, *, check: str | None = None) -> Project:
    """The label, if there is one, stays as it is."""
    sheet = editable_sheet(project, suite)
    at, now = _found(sheet, case)
    return edits.set_cases(project, suite, sheet.with_label(at, replace(now.stored_label(check), note=note.strip())))


def unchanged(then: Case, now: Case) -> bool:
    """Whether a validator would be given the same, whatever has become of the labels."""
    return all(getattr(then, part) == getattr(now, part) for part in ("input", "output", "expected", *EXTRAS))


def _found(sheet: Sheet, case: Case) -> tuple[int, Case]:
    """The case's row, and the case as it is now."""
    at = sheet.row_of(case.id)
    if at is not None and unchanged(case, now := read_case(sheet.records[at], at + 1, sheet.fields)):
        return at, now
    raise EditError(f"Case {brief(case.id)} has changed since it was judged. Judge it again first.")
