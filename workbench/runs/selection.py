"""The cases that a run takes: a suite's own or another file's, all or some, or those of a past run."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeAlias

import msgspec

from workbench.document.case import Case
from workbench.document.errors import WorkbenchError
from workbench.document.fields import MARKS
from workbench.document.model import Project
from workbench.runs.checking import suite_cases
from workbench.runs.options import Options
from workbench.runs.results import Evidence
from workbench.runs.store import Store

Item: TypeAlias = tuple[int, Case, Sequence[Evidence]]
"""A position, its case, and each repeat of it in a past run if those outputs are to be judged again."""


def items(project: Project, suite: str, options: Options) -> Iterator[Item]:
    scope = options.scope
    cases = suite_cases(project, project.suites[suite], Path(scope.cases) if scope.cases else None)
    found: Iterator[Item] = ((position, case, ()) for position, case in enumerate(cases))
    if scope.outputs_of:
        found = _past(options.folder(project), scope.outputs_of, suite, cases)
    if scope.only is not None:
        ids = frozenset(scope.only.get(suite, ()))
        found = (item for item in found if item[1].id in ids)
    if tags := {tag.casefold() for tag in scope.tags}:
        found = (item for item in found if not tags.isdisjoint(map(str.casefold, item[1].tags)))
    return found


def pairing_key(case: Case) -> bytes:
    """What makes it the same case in another run. A row's number does not, since rows get inserted."""
    what = (case.input, None if case.input else case.expected or case.output) if case.numbered else case.id
    return msgspec.json.encode(what, order="sorted")


def _past(folder: Path, run: str, suite: str, current: Iterator[Case]) -> Iterator[Item]:
    """A case that is still there with the same input is taken as it is now, so that a mended expectation counts."""
    now: dict[bytes, Case | None] = {}
    for case in current:
        key = pairing_key(case)
        now[key] = None if key in now else case
    with Store(folder) as store:
        names = [part.name for part in store.run(run).snapshot.suites]
        if suite not in names:
            raise WorkbenchError(f"Run {run} did not run this suite.")
        for result, evidence in store.judged(run, names.index(suite)):
            then = evidence.case
            same = now.get(pairing_key(then))
            if same and same.input == then.input:
                # A label belongs to the output that it was given for.
                by = same if same.output == then.output else then
                marks = {name: getattr(by, name) for name in ("label", *MARKS)}
                then = msgspec.structs.replace(same, id=then.id, output=then.output, **marks)
            yield result.position, then, evidence.repeats()
