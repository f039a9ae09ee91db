"""The window's queues of outputs to label: which cases are in each, and which of them are done."""

from collections.abc import Callable, Mapping, Sequence

from workbench.analysis.labelling.queues import doubtful_queue, random_queue, thresholds_of
from workbench.document.case import Case, Part
from workbench.document.errors import WorkbenchError
from workbench.document.labels import Queue
from workbench.document.model import Project
from workbench.results.records import CaseResult
from workbench.results.review import Review
from workbench.results.snapshot import Snapshot
from workbench.runs.checking import suite_cases
from workbench.workspace.outside_files import withheld_cases


class CurrentCases:
    """A suite's cases by id, with their labels as they are now. They are read again only after an edit."""

    def __init__(self) -> None:
        self._project: Project | None = None
        self._suites: dict[str, dict[str, Case]] = {}

    def of(self, project: Project, name: str) -> Mapping[str, Case]:
        """Raises WorkbenchError if they cannot be read."""
        if project is not self._project:
            self._project, self._suites = project, {}
        if name not in self._suites:
            suite = project.suites.get(name)
            if suite is None or withheld_cases(project, suite):
                raise WorkbenchError(f'The cases of the suite "{name}" are not open.')
            self._suites[name] = {case.id: case for case in suite_cases(project, suite)}
        return self._suites[name]


class Queues:
    """Both queues of one suite or variant of a run, for the whole output or for one check."""

    def __init__(
        self,
        snapshot: Snapshot,
        results: Sequence[CaseResult],
        review: Callable[[CaseResult], Review],
        cases: Mapping[str, Case],
        check: str | None,
    ) -> None:
        self.review, self.check = review, check
        self._outputs: dict[str, Part] = {}
        fit = [result for result in results if self._can_be_labelled(result, cases.get(result.id))]
        validator = snapshot.suite(results[0].suite).validator
        doubts = doubtful_queue(([result] for result in fit), thresholds_of(snapshot.graphs, validator), check)
        self.doubts = {doubt.result.id: doubt.why for doubt in doubts}
        self.order: dict[Queue, list[CaseResult]] = {
            "random": random_queue(fit),
            "doubtful": [doubt.result for doubt in doubts],
        }

    def is_done(self, queue: Queue, result: CaseResult, cases: Mapping[str, Case]) -> bool:
        """A random sample may not pass over a case because someone chose to label it, so it asks for that again."""
        case = cases.get(result.id)
        stored = case and case.stored_label(self.check)
        if not case or not stored or not stored.verdict or (queue == "random" and stored.queue != "random"):
            return False
        return case.label_on(self._output(result), self.check) is not None

    def count_done(self, queue: Queue, cases: Mapping[str, Case]) -> int:
        """How many of the queue's outputs need no label."""
        return sum(self.is_done(queue, result, cases) for result in self.order[queue])

    def next_open(self, queue: Queue, start: int, cases: Mapping[str, Case]) -> int | None:
        """The first place from `start` on that needs a label, or else the first that was skipped."""
        order = self.order[queue]
        places = (*range(start, len(order)), *range(start))
        return next((at for at in places if not self.is_done(queue, order[at], cases)), None)

    def _can_be_labelled(self, result: CaseResult, case: Case | None) -> bool:
        if case is None or case.must_fail:
            return False
        return not result.reason or self._output(result) is not None

    def _output(self, result: CaseResult) -> Part:
        if result.id not in self._outputs:
            self._outputs[result.id] = self.review(result).evidence.output
        return self._outputs[result.id]
