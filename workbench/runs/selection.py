"""The cases that a run takes: a suite's own or another file's, all or some, or those of a past run."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TypeAlias

import msgspec

from workbench.document.case import Case
from workbench.document.errors import WorkbenchError
from workbench.document.fields import MARKS
from workbench.document.model import Project
from workbench.runs.checking import suite_cases
from workbench.runs.comparison.pairing import ACROSS_EDITS, Identity, digests, pair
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
        found = _past(options.folder(project), scope.outputs_of, suite, list(cases))
    if scope.only is not None:
        ids = frozenset(scope.only.get(suite, ()))
        found = (item for item in found if item[1].id in ids)
    if tags := {tag.casefold() for tag in scope.tags}:
        found = (item for item in found if not tags.isdisjoint(map(str.casefold, item[1].tags)))
    return found


def _past(folder: Path, run: str, suite: str, current: list[Case]) -> Iterator[Item]:
    """A case that is still there with the same input is taken as it is now, so that a mended expectation counts."""
    with Store(folder) as store:
        names = store.run(run).snapshot.suite_names
        if suite not in names:
            raise WorkbenchError(f"Run {run} did not run this suite.")
        judged = partial(store.judged, run, names.index(suite))
        partners: dict[int, int] | None = None
        for at, (result, evidence) in enumerate(judged()):
            then = evidence.case
            # Pairing reads the run a second time, which an edit to a graph alone never needs.
            if current[result.position : result.position + 1] != [then]:
                if partners is None:
                    stored = [_identity(other.case) for _, other in judged()]
                    partners = pair(list(map(_identity, current)), stored, ACROSS_EDITS)
                if at in partners:
                    then = _as_now(then, current[partners[at]])
            yield result.position, then, evidence.repeats()


def _identity(case: Case) -> Identity:
    return Identity(case.id, case.numbered, *digests(case.input, case.expected, case.output))


def _as_now(then: Case, now: Case) -> Case:
    if now.input != then.input:
        return then
    # A label belongs to the output that it was given for.
    by = now if now.output == then.output else then
    marks = {name: getattr(by, name) for name in ("label", *MARKS)}
    return msgspec.structs.replace(now, id=then.id, output=then.output, **marks)
