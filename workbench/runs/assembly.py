"""What the command line, the Python interface and pytest share in putting a run together.

`prepare` checks and plans a job, and `Run` carries it out. The steps around those two are here.
"""

import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path

import msgspec

from workbench.document.case import Case
from workbench.document.errors import WorkbenchError
from workbench.document.model import Project
from workbench.document.values import Json, brief, parse_json, to_json
from workbench.engine.catalog import Catalog
from workbench.engine.contract import contract_problems, runnable_problems, suite_graphs
from workbench.engine.execute import Executor
from workbench.engine.held_checks import foresee
from workbench.engine.outcomes import outcomes
from workbench.engine.plan import Planner
from workbench.engine.problems import Problem, refuse_errors
from workbench.engine.rules import missing_graph
from workbench.engine.trace import Trace
from workbench.models.hub import Models
from workbench.models.roles import Override, Roles
from workbench.results.records import Status
from workbench.results.slicing import check_keys
from workbench.runs.checking import model_problems, setting_problems
from workbench.runs.history import latest, on_cases_of, rerun
from workbench.runs.job import Job, prepare
from workbench.runs.lookup import find_baseline, find_outputs
from workbench.runs.options import Options
from workbench.runs.own_judge import own_judge_warning
from workbench.runs.runner import Run
from workbench.runs.store import Store, StoredRun
from workbench.runs.variants import Entrant, placed_in_file
from workbench.runs.waiting import wait_for

# Past this function, contextlib and the face that called it.
_USERS_FRAME = 4


def case_file(path: str | PathLike[str] | None) -> str:
    """A case file as a scope names it, so that a later run finds it from any folder."""
    return str(Path(path).absolute()) if path else ""


@contextmanager
def suite_run(project: Project, suite: str, options: Options, by: Sequence[str] = ()) -> Iterator[tuple[Run, Store]]:
    """Run one suite as far as it goes. Its store stays open in the block, so that the results can be read."""
    job = sliced(prepare(project, [suite], options), by)
    for model in job.snapshot.own_judges:
        warnings.warn(own_judge_warning(model), stacklevel=_USERS_FRAME)
    with Store(options.folder(project)) as store:
        run = Run(job, store)
        run.execute()
        yield run, store


def from_past_run(
    project: Project, suites: list[str] | None, options: Options, statuses: Collection[Status], outputs_of: str | None
) -> tuple[list[str], Options, str]:
    """The suites and options to go over a stored run again, and words for any of its cases that cannot be found.

    It is the last run, or the one named by `outputs_of`, whose outputs are then judged with no target.
    With `statuses`, only the cases that ended in one of them are taken.
    """
    lost, variants = "", options.scope.variants
    with Store(options.folder(project)) as store:
        if outputs_of is None:
            past = latest(store, project, suites, variants)
        else:
            past = find_outputs(store, project.name, outputs_of, suites or list(project.suites))
            options = on_cases_of(past.snapshot, options).within(outputs_of=past.id)
        suites = suites or past.snapshot.project_suites
        if statuses:
            parts = (part for part in past.snapshot.suites if not variants or part.variant in variants)
            keys = {part.name for part in parts if part.suite in suites}
            faults = store.results(past.id, faults_only=True)
            wanted = (case for case in faults if case.status in statuses and case.suite in keys)
            options, lost = rerun(store, past.id, wanted, project, options)
    return suites, options, lost


def held_to_baseline(store: Store, job: Job, name: str, resume: str) -> tuple[Job, StoredRun]:
    """The job to run, and its baseline, which is found beforehand so that a wrong name costs nothing.

    The run counts as refused until `pass_gate`, so that a kill before the gate lets nothing through.
    """
    baseline = find_baseline(store, name, job.snapshot)
    if baseline.id == resume:
        raise WorkbenchError(f"Run {resume} is the one to resume, so it cannot be its own baseline.")
    job = replace(job, snapshot=msgspec.structs.replace(job.snapshot, refused=True))
    if resume:
        store.revise(resume, job.kept_snapshot)
    return job, baseline


def titled(store: Store, job: Job, name: str, note: str, resume: str) -> Job:
    """The job with a name and a note for its run. One that is resumed keeps those that are not given again."""
    name = store.check_name(job.project.name, name, resume)
    if resume:
        store.describe(resume, name or None, note or None)
    return replace(job, snapshot=msgspec.structs.replace(job.snapshot, name=name, note=note.strip()))


def pass_gate(store: Store, run: StoredRun) -> None:
    """Record that a run was no worse than its baseline."""
    store.revise(run.id, msgspec.structs.replace(run.snapshot, refused=False))


def refuse_unmatched(job: Job, ids: Sequence[str], tags: Sequence[str]) -> None:
    """A mistyped name beside a right one would leave its cases unchecked, and the run would pass."""
    lost_ids, lost_tags = set(ids), set(map(str.casefold, tags))
    for suite in job.snapshot.suite_names:
        for _, case, _ in job.items(suite):
            lost_ids.discard(case.id)
            lost_tags.difference_update(map(str.casefold, case.tags))
    for kind, lost in ("case", lost_ids), ("tag", lost_tags):
        if lost:
            names = ", ".join(map(brief, sorted(lost)))
            raise WorkbenchError(f"Not every {kind} given with --{kind} was found: {names}. Nothing was run.")


def sliced(job: Job, keys: Sequence[str]) -> Job:
    """The job, with its summaries sliced by these keys. One that would say nothing is refused before the run."""
    if not keys:
        return job
    check_keys(keys, (case for suite in job.snapshot.suite_names for _, case, _ in job.items(suite)))
    return replace(job, snapshot=msgspec.structs.replace(job.snapshot, by=tuple(dict.fromkeys(keys))))


def weaknesses(job: Job) -> list[Problem]:
    """What did not stop the run but may weaken it, such as a check that was never wired to an Output."""
    catalog, problems = job.planner.catalog, [*job.label_problems, *job.case_warnings]
    for part in job.snapshot.suites:
        suite, roles = job.suites[part.name], job.models.roles
        *targets, validator = suite_graphs(suite)
        found = runnable_problems(catalog, *targets, validator) + contract_problems(catalog, part.suite, suite)
        found += setting_problems(catalog, targets, roles.recast(part.models))
        found += setting_problems(catalog, [validator], roles)
        problems += placed_in_file(found, [Entrant(part.suite, part.variant, suite, part.models)])
    return list(dict.fromkeys(problems))


def graph_values(project: Project, name: str, inputs: Mapping[str, Json], model: Override) -> dict[str, Json]:
    """Run one graph once. An output that was not reached has a Halt for its value."""
    catalog, models = Catalog(project.graphs), Models(Roles(project.models, model))
    planner = Planner(catalog)
    foresee(planner, name, [Case("", expected=inputs.get("expectedOutput", inputs.get("expected")))])
    if model is not None:
        models.roles.check_override(catalog.roles(name), catalog.roles(*project.graphs))
    missing = [] if name in project.graphs else [Problem(missing_graph(catalog, name))]
    refuse_errors(missing + runnable_problems(catalog, name) + model_problems(catalog, [name], models))
    try:
        given = parse_json(to_json(dict(inputs)))
    except (TypeError, ValueError, RecursionError) as error:
        raise WorkbenchError(f"A graph's inputs must be JSON values: {error}.") from None
    plan = planner.plan(name)

    async def run() -> Trace:
        try:
            return await Executor(planner, models).run(plan, given)
        finally:
            await models.aclose()

    return {output: reached.value for output, reached in outcomes(plan, wait_for(run())).items()}
