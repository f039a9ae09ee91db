"""The stored runs that ids, `last` and `previous` stand for."""

from collections.abc import Sequence

from workbench.document.errors import WorkbenchError
from workbench.runs.store import Store, StoredRun


def find_run(store: Store, project: str, name: str, suites: Sequence[str] = ()) -> StoredRun:
    """With `suites`, `last` is the newest run of just those."""
    word = name.strip().lower()
    if word not in ("last", "previous"):
        run = store.run(name)
        if run.snapshot.project != project:
            raise WorkbenchError(f'Run {run.id} is a run of "{run.snapshot.project}", not of "{project}".')
        return run
    runs = [run for run in store.runs(project) if not suites or set(run.snapshot.suite_names) == set(suites)]
    found = next(iter(runs), None)
    if found and word == "previous":
        found = previous(runs, found)
    if found is None:
        raise WorkbenchError(f"There is no {word} run{' of these suites' * bool(suites)} in {store.path}.")
    return found


def previous(runs: Sequence[StoredRun], later: StoredRun) -> StoredRun | None:
    """The newest older run that shares a suite with it. `runs` has the newest first."""
    return next((run for run in runs if int(run.id) < int(later.id) and shares(run, later.snapshot.suite_names)), None)


def shares(run: StoredRun, suites: Sequence[str]) -> bool:
    return not set(suites).isdisjoint(run.snapshot.suite_names)
