"""A suite's outputs with each judge's verdicts, what the labels make of them, and the setting of labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import msgspec
from msgspec import UNSET

from workbench.analysis.calibration.agreement import Agreement
from workbench.analysis.measuring import Measurer, editable_sheet, job_on, measured_suite
from workbench.document import edits
from workbench.document.case import Case, Part, fingerprint, read_case
from workbench.document.errors import EditError, WorkbenchError
from workbench.document.fields import EXTRAS
from workbench.document.model import Project
from workbench.document.values import Json, brief
from workbench.engine.trace import calls_in
from workbench.models.usage import Usage, usage_of
from workbench.results.given import with_output
from workbench.results.records import CaseResult, Evidence
from workbench.runs.checking import suite_cases
from workbench.runs.job import Job
from workbench.runs.masking import was_masked
from workbench.runs.own_judge import judging_own


@dataclass(frozen=True)
class Judged:
    case: Case
    output: Part
    results: tuple[CaseResult, ...]
    """By judge."""
    made: bool
    """False where the target failed, so that there is nothing to label."""

    @cached_property
    def label(self) -> str | None:
        return self.case.label_of(self.output) if self.made else self.case.label

    @property
    def stale(self) -> bool:
        return bool(self.case.label and not self.label)

    @property
    def standing(self) -> tuple[int, str]:
        """Its place in the order of review, and why."""
        statuses = {result.status for result in self.results}
        if self.label and statuses - {self.label, "error"}:
            return 0, "False pass" if self.label == "fail" else "False failure"
        if "error" in statuses:
            return 1, "No verdict"
        if len(statuses) > 1 or any(result.flaky for result in self.results):
            return 1, "Verdicts differ"
        if self.label:
            return 4, "Agrees"
        return (2, "Stale label") if self.stale else (3, "Unlabelled")


@dataclass(frozen=True)
class Calibration:
    suite: str
    checks: list[str]
    judges: list[tuple[str, Usage]]
    """The models of each, and what its validator used."""
    items: list[Judged]
    """In the order of review."""
    own_judges: Sequence[str] = ()
    """The models that judged outputs which they had made."""

    def agreement(self, judge: int, check: str | None = None) -> Agreement:
        labelled = [(item.label, item.results[judge]) for item in self.items if item.label]
        if check is None:
            return Agreement.of((label, result.status) for label, result in labelled)
        return Agreement.of((label, c.status) for label, result in labelled for c in result.checks if c.name == check)

    @property
    def counts(self) -> dict[str, int]:
        labelled, stale = sum(bool(item.label) for item in self.items), sum(item.stale for item in self.items)
        return {"labelled": labelled, "stale": stale, "unlabelled": len(self.items) - labelled - stale}

    def conclusion(self, min_kappa: float | None) -> tuple[bool, str]:
        """Whether every judge is good enough, and why."""
        for judge, (name, _) in enumerate(self.judges):
            if fault := _shortfall(self.agreement(judge), min_kappa):
                return False, f"{name}: {fault}" if len(self.judges) > 1 else fault
        return True, "Every verdict agrees with its label." if min_kappa is None else f"Kappa reaches {min_kappa:g}."

    def report(self, min_kappa: float | None) -> dict[str, Json]:
        """The first judge's figures also stand at the top."""
        judges = [
            {"model": name, **_figures(self.agreement(judge)), "usage": usage}
            | {"checks": [{"name": check, **_figures(self.agreement(judge, check))} for check in self.checks]}
            for judge, (name, usage) in enumerate(self.judges)
        ]
        ok, message = self.conclusion(min_kappa)
        review = [{"id": item.case.id, "why": item.standing[1]} for item in self.items if item.standing[0] < 3]
        outcome = {"suite": self.suite, "ok": ok, "message": message, "min_kappa": min_kappa}
        return (
            outcome
            | judges[0]
            | self.counts
            | {"judges": judges, "review": review, "own_judges": list(self.own_judges)}
        )


def calibrate(job: Job, measurer: Measurer, others: Sequence[str] = ()) -> Calibration:
    """`others` are models that judge the same outputs again."""
    suite = measured_suite(job)
    own = set(job.snapshot.own_judges)
    for model in others:
        # A model that is not set up is found before anything is spent.
        versus = job_on(job, [Evidence(Case("", output={}))], model)
        own.update(judging_own(job.snapshot.writers(suite.name).values(), versus.snapshot.models.values()))
    items, outputs, usage = [], [], Usage()
    for result, evidence in measurer.judged(job):
        usage += _usage(evidence)
        if others and was_masked(evidence):
            raise WorkbenchError(
                f'The target gave a key away in the case "{result.id}", so no second judge can see it.'
            )
        if not evidence.case.must_fail:
            items.append(Judged(evidence.case, evidence.output, (result,), not evidence.fault))
            if others and not evidence.fault:
                outputs.append(with_output(evidence, evidence.output))
    judges = [(_name(job), usage)]
    for model in others:
        if not outputs:
            raise WorkbenchError("The suite gave no output for a second judge to see.")
        second = [(result, _usage(proof)) for result, proof in measurer.judged(job_on(job, outputs, model))]
        judges.append((model, sum((used for _, used in second), Usage())))
        results = (result for result, _ in second)
        items = [replace(i, results=(*i.results, next(results) if i.made else i.results[0])) for i in items]
    return Calibration(suite.suite, suite.checks, judges, sorted(items, key=lambda item: item.standing[0]), sorted(own))


def _name(job: Job) -> str:
    return ", ".join(dict.fromkeys(job.snapshot.models.values())) or "no model"


def _usage(evidence: Evidence) -> Usage:
    traces = filter(None, (repeat.validator for repeat in evidence.repeats()))
    return usage_of(call for trace in traces for call in calls_in(trace.details.values()))


def _figures(agreement: Agreement) -> dict[str, Json]:
    return {"kappa": agreement.kappa, "interval": agreement.interval, **agreement._asdict()}


def _shortfall(agreement: Agreement, min_kappa: float | None) -> str:
    if agreement.errors:
        return f"No verdict on {agreement.errors:,} of the labelled cases, so the figures leave them out."
    if not agreement.compared:
        return "No output has a label, so nothing was measured."
    if min_kappa is None:
        wrong = agreement.false_passes + agreement.false_failures
        return f"The validator disagrees with {wrong:,} of {agreement.compared:,} labels." if wrong else ""
    if agreement.kappa is None:
        return "Kappa is undefined. Label both good and bad outputs."
    return f"Kappa is {agreement.kappa:.3f}, and {min_kappa:g} is needed." if agreement.kappa < min_kappa else ""


def set_label(project: Project, suite: str, item: Judged, label: str | None, note: str) -> Project:
    """None takes the label away."""
    if not item.made:
        raise EditError("The target failed, so there is no output to label.")
    values = {"label": label, "label_for": label and fingerprint(item.output), "label_note": note.strip()}
    return _with_marks(project, suite, item, values)


def set_note(project: Project, suite: str, item: Judged, note: str) -> Project:
    """The label, if there is one, stays as it is."""
    return _with_marks(project, suite, item, {"label_note": note.strip()})


def _with_marks(project: Project, suite: str, item: Judged, values: dict[str, Json]) -> Project:
    sheet = editable_sheet(project, suite)
    ids = sheet.ids(range(len(sheet.records)))
    at = ids.index(item.case.id) if item.case.id in ids else -1
    if at < 0 or not _unchanged(item.case, read_case(sheet.records[at], at + 1, sheet.fields)):
        raise EditError(f"Case {brief(item.case.id)} has changed since it was judged. Calibrate again first.")
    return edits.set_cases(project, suite, sheet.with_values((at, key, new or UNSET) for key, new in values.items()))


def relabelled(calibration: Calibration, project: Project) -> Calibration:
    """With the labels as they are now, in the same order. The label of a case that was edited since is stale."""
    suite = project.suites.get(calibration.suite)
    cases = {case.id: case for case in suite_cases(project, suite)} if suite else {}
    items = []
    for item in calibration.items:
        now = cases.get(item.case.id)
        if now is None or not _unchanged(item.case, now):
            now = msgspec.structs.replace(item.case, label_for="changed")
        items.append(item if now == item.case else replace(item, case=now))
    return replace(calibration, items=items)


def _unchanged(then: Case, now: Case) -> bool:
    return all(getattr(then, part) == getattr(now, part) for part in ("input", "output", "expected", *EXTRAS))
