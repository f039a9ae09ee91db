"""Going back to a stored run: to finish it, or to run part of it again."""

from collections.abc import Collection, Sequence

from workbench.document.errors import WorkbenchError
from workbench.document.model import Project
from workbench.runs.options import Options
from workbench.runs.results import Status
from workbench.runs.snapshot import Snapshot
from workbench.runs.store import Store, StoredRun


def latest(store: Store, project: Project, suites: Sequence[str] | None) -> StoredRun:
    """The last run that had any of the suites."""
    for run in store.runs(project.name):
        if suites is None or not set(suites).isdisjoint(run.snapshot.suite_names):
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


def only_those(store: Store, run: StoredRun, statuses: Collection[Status], options: Options) -> Options:
    """Options for the cases of a run that ended in one of these ways."""
    ids: dict[str, list[str]] = {}
    for result in store.results(run.id, faults_only=True):
        if result.status in statuses:
            ids.setdefault(result.suite, []).append(result.id)
    return options.within(only=ids, cases=options.scope.cases or run.snapshot.scope.cases)
