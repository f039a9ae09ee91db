"""Going back to a stored run: to finish it, or to run part of it again."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from workbench.document.case import Case
from workbench.document.errors import WorkbenchError
from workbench.document.model import Project
from workbench.document.values import brief
from workbench.results.descriptions import part_text
from workbench.results.records import CaseResult
from workbench.results.snapshot import Snapshot, SuiteSnapshot
from workbench.runs.identity import content, identify, is_only_an_output
from workbench.runs.job import Job
from workbench.runs.options import Options
from workbench.runs.selection import current_cases, follow
from workbench.runs.store import Store, StoredRun

_MOST_NAMED = 10


class Rerun(NamedTuple):
    options: Options
    lost: str
    """Names the cases that cannot be found any more, if there are any."""


def latest(store: Store, project: Project, suites: Sequence[str] | None, variants: Collection[str] = ()) -> StoredRun:
    """The last run that had any of the suites. A stopped rerun has not tried all its cases, so it is passed over."""
    for run in store.runs(project.name):
        if run.state != "finished" and run.snapshot.scope.only is not None:
            continue
        parts = (part for part in run.snapshot.suites if not variants or part.variant in variants)
        if any(suites is None or part.suite in suites for part in parts):
            return run
    raise WorkbenchError(f"There is no earlier run in {store.path}.")


def unfinished(store: Store, snapshot: Snapshot) -> StoredRun:
    """The last run made in this way, if it can be finished."""
    wanted = snapshot.suite_names, snapshot.scope
    alike = (run for run in store.runs(snapshot.project) if (run.snapshot.suite_names, run.snapshot.scope) == wanted)
    run = next(alike, None)
    if run is None:
        raise WorkbenchError("There is no run of these suites and options to resume.")
    check_resumable(run, snapshot)
    return run


def check_resumable(run: StoredRun, now: Snapshot) -> None:
    if run.state != "stopped":
        raise WorkbenchError(f"Run {run.id} is {'finished' if run.state == 'finished' else 'still going on'}.")
    if changed := run.snapshot.difference(now):
        raise WorkbenchError(f"Run {run.id} cannot be resumed, because its {changed} changed.")


def on_cases_of(snapshot: Snapshot, options: Options) -> Options:
    """The options with the case file of that run, unless they name their own."""
    if options.scope.cases:
        return options
    return options.within(cases=snapshot.scope.cases, encoding=options.scope.encoding or snapshot.scope.encoding)


def rerun(store: Store, run: str, results: Iterable[CaseResult], project: Project, options: Options) -> Rerun:
    """Options for the cases behind some of a run's results, wherever those stand now. Raises if none is left."""
    snapshot = store.run(run).snapshot
    options = on_cases_of(snapshot, options)
    positions: dict[str, set[int]] = {}
    for result in results:
        positions.setdefault(result.suite, set()).add(result.position)
    only, lost = {}, []
    for suite, wanted in positions.items():
        part = snapshot.suite(suite)
        current = list(current_cases(project, part.suite, options.scope)) if _can_run(project, part, options) else []
        only[suite], gone = _find_again(store, run, suite, wanted, current, is_partial=snapshot.scope.narrowed)
        lost += [_name(suite, case) for case in gone]
    message = f"These cases of run {run} are no longer in the project as they were: {_listed(lost)}." if lost else ""
    if lost and not any(only.values()):
        raise WorkbenchError(f"{message} Run the whole suite.")
    return Rerun(options.within(only=only), message)


def _can_run(project: Project, part: SuiteSnapshot, options: Options) -> bool:
    """Whether the project still has that suite, and the variant too unless its outputs are stored."""
    if part.suite not in project.suites:
        return False
    return not part.variant or bool(options.scope.outputs_of) or part.variant in project.suites[part.suite].variants


def _find_again(
    store: Store, run: str, suite: str, positions: Collection[int], current: list[Case], *, is_partial: bool
) -> tuple[list[str], list[Case]]:
    """The present ids of the cases at those positions, and the cases that are gone.

    Where a case without an id could be any of several rows, all of them are taken.
    """
    ids, gone, nameless, seen = set(), [], [], set()
    for result, evidence, now, *_ in follow(store, run, suite, current):
        then = identify(evidence.case)
        seen.add(content(then))
        if result.position not in positions:
            continue
        # A case that is only an output is paired by its place, which a run of some of the cases does not show.
        is_bare = then.numbered and is_only_an_output(then)
        if now is None or (is_partial and is_bare and content(identify(now)) != content(then)):
            gone.append(evidence.case)
        else:
            ids.add(now.id)
        if then.numbered:
            nameless.append(then)
    rows = [identify(case) for case in current] if nameless else []
    wanted, present = set(map(content, nameless)), set(map(content, rows))
    edited_inputs = {case.input for case in nameless if content(case) not in present}
    for row in rows:
        if content(row) in wanted or (row.input in edited_inputs and content(row) not in seen):
            ids.add(row.id)
    return [case.id for case in current if case.id in ids], gone


def left_out(job: Job) -> str:
    """For outputs that are judged again: names the suites' cases that have none there, if there are any."""
    scope, names = job.options.scope, []
    for suite in job.snapshot.suite_names if scope.outputs_of and not scope.narrowed else ():
        judged = {content(identify(case)) for _, case, _ in job.items(suite)}
        cases = current_cases(job.project, job.snapshot.suite(suite).suite, scope)
        names += [_name(suite, case) for case in cases if content(identify(case)) not in judged]
    if not names:
        return ""
    return f"Run {scope.outputs_of} has no output for these cases as they are now. They need a run: {_listed(names)}."


def _name(suite: str, case: Case) -> str:
    hint = f" ({brief(part_text(case.shown_input or case.output), 60)})" if case.numbered else ""
    return f"{suite} / {case.id}{hint}"


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
