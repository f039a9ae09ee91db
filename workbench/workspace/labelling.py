"""The window's queues of outputs to label: which cases are in each, and which of them are done."""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain, compress, count
from operator import is_not
from typing import NamedTuple

from msgspec.structs import replace

from workbench.analysis.labelling.queues import doubtful_queue, random_queue, thresholds_of
from workbench.document.case import Case, Part, read_case
from workbench.document.errors import WorkbenchError
from workbench.document.fields import CaseError, Fields
from workbench.document.labels import Queue
from workbench.document.model import Project, Record, Suite
from workbench.results.records import CaseResult
from workbench.results.review import Review
from workbench.results.snapshot import Snapshot
from workbench.runs.checking import held_records, suite_cases, suite_fields
from workbench.workspace.outside_files import withheld_cases

_MOST_READ_SINGLY = 1000


class _Read(NamedTuple):
    source: object
    """All else that decides what the records mean."""
    records: tuple[Record, ...] | None
    cases: dict[str, Case]


class CurrentCases:
    """The labels that a suite's cases have now, by id. After an edit, only the edited cases are read again."""

    def __init__(self) -> None:
        self._suites: dict[str, _Read] = {}

    def of(self, project: Project, name: str) -> Mapping[str, Case]:
        """Raises WorkbenchError if they cannot be read."""
        cases = self.at_hand(project, name)
        if cases is None:
            suite = project.suites[name]
            cases = {case.id: _for_labelling(case) for case in suite_cases(project, suite)}
            self._suites[name] = _Read(_source(project, suite), held_records(project, suite), cases)
        return cases

    def at_hand(self, project: Project, name: str) -> Mapping[str, Case] | None:
        """As `of`, or None where they would all have to be read."""
        suite = project.suites.get(name)
        if suite is None or withheld_cases(project, suite):
            raise WorkbenchError(f'The cases of the suite "{name}" are not open.')
        last, records = self._suites.get(name), held_records(project, suite)
        if last is None or last.source != _source(project, suite):
            return None
        if records is last.records:
            return last.cases
        if (edited := _edited_cases(last, records, suite_fields(suite))) is None:
            return None
        self._suites[name] = now = _Read(last.source, records, last.cases | edited)
        return now.cases


def _for_labelling(case: Case) -> Case:
    """Without the texts that no label depends on, which may be most of a large file."""
    is_labelled = case.label or case.check_labels
    return replace(case, input=None, output=case.output if is_labelled else None, context=None, messages=None)


def _source(project: Project, suite: Suite) -> object:
    if held_records(project, suite) is None:
        return project
    return suite.columns, isinstance(suite.cases, str) and suite.cases


def _edited_cases(last: _Read, records: tuple[Record, ...] | None, fields: Fields) -> dict[str, Case] | None:
    """Those that differ from the last reading. None unless they are few, and each has kept its row and its id."""
    if records is None or last.records is None or len(records) != len(last.records):
        return None
    rows = list(compress(count(), map(is_not, records, last.records)))
    if len(rows) > _MOST_READ_SINGLY:
        return None
    try:
        cases = [read_case(records[at], at + 1, fields) for at in rows]
    except CaseError:
        return None
    ids = list(last.cases)
    in_place = all(case.id == ids[at] for at, case in zip(rows, cases, strict=True))
    return {case.id: _for_labelling(case) for case in cases} if in_place else None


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
        self._members = {queue: {result.id: result for result in order} for queue, order in self.order.items()}
        self._done: dict[Queue, set[str]] = {queue: set() for queue in self.order}
        self._counted: Mapping[str, Case] = {}
        self._count(cases)

    def is_done(self, queue: Queue, result: CaseResult, cases: Mapping[str, Case]) -> bool:
        """A random sample may not pass over a case because someone chose to label it, so it asks for that again."""
        case = cases.get(result.id)
        stored = case and case.stored_label(self.check)
        if not case or not stored or not stored.verdict or (queue == "random" and stored.queue != "random"):
            return False
        return case.label_on(self._output(result), self.check) is not None

    def count_done(self, queue: Queue, cases: Mapping[str, Case]) -> int:
        """How many of the queue's outputs need no label."""
        self._count(cases)
        return len(self._done[queue])

    def next_open(self, queue: Queue, start: int, cases: Mapping[str, Case]) -> int | None:
        """The first place from `start` on that needs a label, or else the first that was skipped."""
        self._count(cases)
        order, done = self.order[queue], self._done[queue]
        places = chain(range(start, len(order)), range(start))
        return next((at for at in places if order[at].id not in done), None)

    def _count(self, cases: Mapping[str, Case]) -> None:
        """Bring `_done` up to date, by looking only at the cases that are not the very ones of the last count."""
        last, self._counted = self._counted, cases
        if cases is last:
            return
        if len(cases) == len(last):
            differs = list(map(is_not, cases.values(), last.values()))
            changed = {*compress(cases, differs), *compress(last, differs)}
        else:
            changed = {*cases, *last}
        for queue, members in self._members.items():
            self._done[queue] -= changed
            self._done[queue] |= {
                name for name in changed if name in members and self.is_done(queue, members[name], cases)
            }

    def _can_be_labelled(self, result: CaseResult, case: Case | None) -> bool:
        if case is None or case.must_fail:
            return False
        return not result.reason or self._output(result) is not None

    def _output(self, result: CaseResult) -> Part:
        if result.id not in self._outputs:
            self._outputs[result.id] = self.review(result).evidence.output
        return self._outputs[result.id]
