"""The stored runs that ids, `last` and `previous` stand for."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from workbench.document.errors import WorkbenchError
from workbench.results.snapshot import Snapshot
from workbench.runs.store import Store, StoredRun


def find_run(
    store: Store,
    project: str,
    name: str,
    suites: Sequence[str] = (),
    fit: Callable[[StoredRun], bool] = lambda run: True,
) -> StoredRun:
    """With `suites`, `last` is the newest run of just those. It passes over runs that are not `fit`."""
    word = name.strip().lower()
    if word not in ("last", "previous"):
        run = store.named(project, name) or store.run(name)
        if run.snapshot.project != project:
            raise WorkbenchError(f'Run {run.id} is a run of "{run.snapshot.project}", not of "{project}".')
        return run
    runs = [run for run in store.runs(project) if not suites or set(run.snapshot.project_suites) == set(suites)]
    unfit = [run.id for run in runs if not fit(run)]
    runs = [run for run in runs if run.id not in unfit]
    found = next(iter(runs), None)
    if found and word == "previous":
        found = previous(runs, found)
    if found is None:
        aside = f" Run {unfit[0]} was stopped, partial or refused by the gate." if unfit else ""
        raise WorkbenchError(f"There is no {word} run{' of these suites' * bool(suites)} in {store.path}.{aside}")
    return found


def find_baseline(store: Store, name: str, now: Snapshot) -> StoredRun:
    """Here `last` is a finished run that no gate refused, of every case or of the same ones as now."""

    def fit(run: StoredRun) -> bool:
        return can_be_baseline(lineage(store, run), now)

    baseline = find_run(store, now.project, name, now.project_suites, fit)
    if not shares(baseline, now.project_suites):
        raise WorkbenchError(f"Run {baseline.id} ran none of these suites, so it cannot be their baseline.")
    return baseline


def can_be_baseline(run_and_sources: Sequence[StoredRun], now: Snapshot) -> bool:
    """Whether `last` may stand for a run, given with those whose outputs it judged again."""
    for run in run_and_sources:
        scope = run.snapshot.scope
        other_cases = scope.narrowed and (scope.only, scope.tags) != (now.scope.only, now.scope.tags)
        other_file = scope.cases and not now.scope.cases
        other_variants = scope.variants and not set(scope.variants).issuperset(part.variant for part in now.suites)
        if run.state != "finished" or run.snapshot.refused or other_cases or other_file or other_variants:
            return False
    return True


def find_outputs(store: Store, project: str, name: str, suites: Sequence[str]) -> StoredRun:
    """A run to judge again. Here `last` passes over an attempt at that which was stopped, so that it can be resumed."""

    def fit(run: StoredRun) -> bool:
        return run.state == "finished" or not run.snapshot.scope.outputs_of

    run = find_run(store, project, name, suites, fit)
    if run.state != "finished":
        raise WorkbenchError(f"Run {run.id} did not finish, so some outputs are missing. Resume it first.")
    return run


def lineage(store: Store, run: StoredRun) -> list[StoredRun]:
    """The run, then the one whose outputs it judged again, and so on as far as those are still stored."""
    found = [run]
    with suppress(WorkbenchError):
        while source := found[-1].snapshot.scope.outputs_of:
            found.append(store.run(source))
    return found


def previous(runs: Sequence[StoredRun], later: StoredRun) -> StoredRun | None:
    """The newest older run that shares a suite with it. `runs` has the newest first."""
    older = (run for run in runs if int(run.id) < int(later.id))
    return next((run for run in older if shares(run, later.snapshot.project_suites)), None)


def shares(run: StoredRun, suites: Sequence[str]) -> bool:
    return not set(suites).isdisjoint([*run.snapshot.suite_names, *run.snapshot.project_suites])
