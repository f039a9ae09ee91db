"""Judging a suite's outputs for a calibration, with each judge in turn."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec

from workbench.analysis.calibration.result import Calibration, Judged
from workbench.analysis.labelling.edits import unchanged
from workbench.analysis.measuring import Measurer, job_on, measured_suite
from workbench.document.case import Case, has_label
from workbench.document.errors import WorkbenchError
from workbench.document.model import Project
from workbench.engine.trace import calls_in
from workbench.models.usage import Usage, usage_of
from workbench.results.given import with_output
from workbench.results.records import Evidence
from workbench.runs.batches import pack_evidence
from workbench.runs.checking import suite_cases
from workbench.runs.job import Job
from workbench.runs.masking import was_masked
from workbench.runs.own_judge import judging_own


def calibrate(job: Job, measurer: Measurer, others: Sequence[str] = (), *, random_sample: bool = False) -> Calibration:
    """`others` are models that judge the same outputs again."""
    suite = measured_suite(job)
    if job.label_problems:
        raise WorkbenchError("\n".join(problem.message for problem in job.label_problems))
    own = set(job.snapshot.own_judges)
    for model in others:
        # A model that is not set up is found before anything is spent.
        versus = job_on(job, [Evidence(Case("", output={}))], model)
        own.update(judging_own(job.snapshot.writers(suite.name).values(), versus.snapshot.models.values()))
    items, usage = [], Usage()
    for result, evidence in measurer.judged(job):
        usage += _usage(evidence)
        if others and was_masked(evidence):
            raise WorkbenchError(
                f'The target gave a key away in the case "{result.id}", so no second judge can see it.'
            )
        if not evidence.case.must_fail:
            proofs = (pack_evidence(evidence),)
            item = Judged(evidence.case, (result,), proofs, suite.checks, evidence.output, not evidence.fault)
            items.append(item.lean())
    judges = [(_name(job), usage)]
    for model in others:
        items, usage = _judged_again(job, measurer, items, model)
        judges.append((model, usage))
    return Calibration(job, suite.suite, suite.checks, judges, items, sorted(own), random_sample)


def needed_kappa(job: Job, given: float | None) -> float | None:
    """The gate that was given, or else the suite's."""
    if given is None:
        return job.project.suites[measured_suite(job).suite].min_kappa
    if not -1 <= given <= 1:
        raise WorkbenchError("The minimum kappa must be from -1 to 1, such as 0.8.")
    return given


def _judged_again(job: Job, measurer: Measurer, items: list[Judged], model: str) -> tuple[list[Judged], Usage]:
    outputs = [with_output(proof, proof.output) for proof in (item.evidence for item in items if item.made)]
    if not outputs:
        raise WorkbenchError("The suite gave no output for a second judge to see.")
    second = measurer.judged(job_on(job, outputs, model))
    extended, usage = [], Usage()
    for item in items:
        result, proof = next(second) if item.made else (item.results[0], item.evidence)
        usage += _usage(proof)
        extended.append(replace(item, results=(*item.results, result), proofs=(*item.proofs, pack_evidence(proof))))
    return extended, usage


def _name(job: Job) -> str:
    return ", ".join(dict.fromkeys(job.snapshot.models.values())) or "no model"


def _usage(evidence: Evidence) -> Usage:
    traces = filter(None, (repeat.validator for repeat in evidence.repeats()))
    return usage_of(call for trace in traces for call in calls_in(trace.details.values()))


def relabelled(calibration: Calibration, project: Project) -> Calibration:
    """With the labels as they are now. Those of a case that was edited since are stale."""
    suite = project.suites.get(calibration.suite)
    then, now = {item.case.id: item for item in calibration.items}, {}
    for case in suite_cases(project, suite) if suite else ():
        item = then.get(case.id)
        if item and not has_label(case) and not has_label(item.case):
            now[case.id] = item
        elif item and unchanged((item := item.whole()).case, case):
            now[case.id] = item if case == item.case else replace(item, case=case)
    return replace(calibration, items=[now.get(item.case.id) or _made_stale(item) for item in calibration.items])


def _made_stale(item: Judged) -> Judged:
    stale = tuple(msgspec.structs.replace(label, given_for="changed") for label in item.case.check_labels)
    return replace(item, case=msgspec.structs.replace(item.case, label_for="changed", check_labels=stale))
