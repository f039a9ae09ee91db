"""The true pass rates of a run, by the labels that the project has now."""

from collections.abc import Callable, Iterable
from threading import Event

from workbench.document.case import Case
from workbench.document.model import Project, Suite
from workbench.results.records import CaseResult, Evidence
from workbench.results.sample import Sample, has_sampled_label
from workbench.results.snapshot import Snapshot
from workbench.results.true_rate import TrueRates
from workbench.runs.checking import held_records, suite_cases
from workbench.workspace.outside_files import withheld_cases


def current_rates(
    project: Project,
    snapshot: Snapshot,
    key: str,
    judged: Callable[[], Iterable[tuple[CaseResult, Evidence]]],
    stop: Event,
) -> TrueRates:
    """Those of the run's suite or variant `key`. `judged` gives its results, and is called only if there are labels.

    Where the suite's cases are not open for labelling, the labels are those that the run kept.
    """
    part = snapshot.suite(key)
    suite = None if snapshot.scope.cases else project.suites.get(part.suite)
    labelled = _sampled_cases(project, suite, key in snapshot.sampled) if suite else None
    if labelled == {} or (labelled is None and key not in snapshot.sampled):
        return {}
    declared = suite.random_sample if suite and labelled else snapshot.sampled[key]
    sample = Sample(part.checks, declared, fitted=key in snapshot.fitted or bool(suite and suite.fitted_to_labels))
    for result, evidence in judged():
        if stop.is_set():
            return {}
        case = evidence.case
        if labelled and not case.must_fail:
            case = labelled.get(case.id) or Case(case.id)
        sample.add(result, case, evidence.output, not evidence.fault)
    return sample.rates()


def _sampled_cases(project: Project, suite: Suite, had_sample: bool) -> dict[str, Case] | None:
    """By id. None where they may not be read, or are in a file that is not worth reading through for nothing."""
    if withheld_cases(project, suite) or (held_records(project, suite) is None and not had_sample):
        return None
    return {case.id: case for case in suite_cases(project, suite) if has_sampled_label(case, suite.random_sample)}
