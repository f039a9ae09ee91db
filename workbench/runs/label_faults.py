"""Labels that nothing would use: those of a check that does not exist, and those that are no verdict."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from workbench.document.case import Case, read_case
from workbench.document.errors import nearest
from workbench.document.fields import CaseError, Fields
from workbench.document.labels import check_key
from workbench.document.model import Project, Record, Suite
from workbench.document.values import brief

_MOST_TOLD = 20


class LabelFaults:
    """Gathers them as cases go by, each kind once for a check."""

    def __init__(self, checks: Collection[str]) -> None:
        self._checks = checks
        self._by_key: dict[str, list[str]] = {}
        for check in checks:
            self._by_key.setdefault(check_key(check), []).append(check)
        self._found: dict[str, str] = {}

    @property
    def messages(self) -> list[str]:
        return list(self._found.values())

    def see(self, case: Case) -> None:
        """Note the faults of one case."""
        for label in case.check_labels:
            key = check_key(label.check)
            named = self._by_key.get(key, [])
            if (len(named) == 1 and not label.unread) or key in self._found or len(self._found) >= _MOST_TOLD:
                continue
            place = f"Case {brief(case.id)} has {brief(f'label.{label.check}')}"
            if len(named) > 1:
                fault = f"{place}, which may mean the check {brief(named[0])} or {brief(named[1])}. Rename one."
            elif named:
                fault = f"{place} as {brief(label.unread)}, but a label must be pass or fail."
            else:
                close = nearest(label.check, self._checks)
                hint = f" The nearest is {brief(close)}." if close else ""
                fault = f"{place}, but the validator has no such check.{hint} Rename it, or map it to `unused`."
            self._found[key] = fault


def label_faults(cases: Iterable[Case], checks: Collection[str]) -> list[str]:
    """What is wrong with these cases' labels, given the checks that they may speak of."""
    faults = LabelFaults(checks)
    for case in cases:
        faults.see(case)
    return faults.messages


def _sharing_cases(project: Project, name: str) -> dict[str, Suite]:
    """The suite, and any others that read its case file."""
    suite = project.suites[name]
    if not isinstance(suite.cases, str):
        return {name: suite}
    files = {key: project.file(each.cases) for key, each in project.suites.items() if isinstance(each.cases, str)}
    return {key: project.suites[key] for key in files if files[key] == files[name]}


def labelled_checks(project: Project, name: str) -> tuple[str, ...]:
    """The checks that a suite's labels may speak of. A case file may hold labels for several validators."""
    validators = [suite.validator for suite in _sharing_cases(project, name).values()]
    graphs = [project.graphs[validator] for validator in validators if validator in project.graphs]
    return tuple(dict.fromkeys(check for graph in graphs for check in graph.outputs))


def label_examples(records: tuple[Record, ...], fields: Fields) -> Iterator[Case]:
    """The first case with each different label. The window asks after every edit, too often to read them all."""
    seen = tuple(fields.view(record)[1] for record in records) if fields.paths else records
    rows: set[int] = set()
    for key in set().union(*seen):
        place = fields.named(key)
        if place[:1] == ("label",):
            first: dict[str, int] = {}
            for at, record in enumerate(seen):
                if key in record and (len(place) > 1 or type(record[key]) is dict):
                    first.setdefault(repr(record[key]), at)
            rows.update(first.values())
    for at in sorted(rows):
        with suppress(CaseError):
            yield read_case(records[at], at + 1, fields)
