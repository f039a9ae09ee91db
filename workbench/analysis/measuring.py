"""Runs made to measure a validator. They share the cache of replies, and stay out of the history."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Event

from workbench.cases.files import is_recording, is_workbook
from workbench.cases.sheet import Sheet
from workbench.document import edits
from workbench.document.errors import EditError, WorkbenchError
from workbench.document.model import Project, Suite
from workbench.models.roles import Override
from workbench.results.records import CaseResult, Evidence
from workbench.results.snapshot import Scope, SuiteSnapshot
from workbench.runs.checking import held_records, suite_fields
from workbench.runs.estimate import Estimate, estimate
from workbench.runs.job import Job, prepare
from workbench.runs.runner import Run
from workbench.runs.spool import Spool


@dataclass(frozen=True)
class Measurer:
    announce: Callable[[Estimate], None] = lambda expected: None
    """Hears of model calls before they are made, and may raise to prevent them."""
    progress: Callable[[int, int], None] = lambda done, total: None
    stop: Event = field(default_factory=Event)

    def judged(self, job: Job) -> Iterator[tuple[CaseResult, Evidence]]:
        """Every case of the job's one suite. A run that did not finish measures nothing, so it raises."""
        if (expected := estimate(job, self.stop)).calls and not self.stop.is_set():
            self.announce(expected)
        run: Run = Run(job, report=lambda _: self.progress(run.tally.done, run.tally.total), stop=self.stop)
        run.execute()
        if run.tally.done < run.tally.total:
            raise run.fault or WorkbenchError("Stopped before the end, so nothing was measured.")
        yield from run.judged(0)


def measured_suite(job: Job) -> SuiteSnapshot:
    """The job's one suite. Raises WorkbenchError if it has several variants."""
    first, *others = job.snapshot.suites
    if others:
        names = ", ".join(part.variant for part in job.snapshot.suites)
        raise WorkbenchError(
            f'The suite "{first.suite}" has several variants ({names}), and a validator is measured on the outputs of '
            "one. Choose it with --variant NAME on the command line."
        )
    return first


def job_on(job: Job, unjudged: Sequence[Evidence], model: Override) -> Job:
    """The job's validator on this evidence, with no target."""
    suite = measured_suite(job)
    # What is expected may hold checks, whose roles and graphs the job must know.
    outputs = tuple({"output": evidence.output, "expected": evidence.case.expected} for evidence in unjudged)
    project = edits.put_suite(job.project, suite.suite, Suite(suite.validator, cases=outputs))
    prepared = prepare(project, [suite.suite], replace(job.options, scope=Scope(model=model)))
    # No case record can say what a target took, so the evidence is judged as that of a past run is.
    items = ((position, evidence.case, [evidence]) for position, evidence in enumerate(unjudged))
    return replace(prepared, cases={suite.suite: Spool(items)})


def editable_sheet(project: Project, name: str) -> Sheet:
    suite = project.suites.get(name)
    if suite is None or (records := held_records(project, suite)) is None:
        raise EditError(f'The cases of the suite "{name}" are not open.')
    if isinstance(suite.cases, str) and is_workbook(Path(suite.cases)):
        raise EditError("A workbook is never overwritten. Choose Continue in a Copy on the suite's page first.")
    if isinstance(suite.cases, str) and is_recording(project.file(suite.cases), suite.columns, suite.encoding):
        raise EditError("A file of transcripts or traces is never overwritten. Choose Continue in a Copy first.")
    return Sheet(records, suite_fields(suite))
