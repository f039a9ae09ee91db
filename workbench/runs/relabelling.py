"""A resumed run takes the labels that its cases have now, so that its true pass rate rests on one whole sample."""

from functools import partial

from msgspec.structs import replace

from workbench.document.case import Case, has_label, with_labels_of
from workbench.models.secrets import Secrets
from workbench.results.records import CaseResult, Evidence
from workbench.runs.job import Job
from workbench.runs.masking import Masking
from workbench.runs.store import Store


def relabel(store: Store, run: str, job: Job) -> None:
    """Give the cases that the run has already judged their labels in the job that is to finish it."""
    for index, suite in enumerate(job.snapshot.suite_names):
        labelled = {position: case for position, case, _ in job.items(suite) if has_label(case)}
        store.amend(run, index, partial(_relabelled, labelled, job.secrets))
    store.revise(run, replace(store.run(run).snapshot, sampled=job.snapshot.sampled))


def _relabelled(labelled: dict[int, Case], secrets: Secrets, result: CaseResult, evidence: Evidence) -> Evidence:
    case = with_labels_of(evidence.case, labelled.get(result.position) or Case(""))
    if case == evidence.case:
        return evidence
    others = [_relabelled(labelled, secrets, result, other) for other in evidence.others]
    evidence = replace(evidence, case=case, others=others)
    return Masking(secrets).evidence(evidence) if secrets.are_in(case) else evidence
