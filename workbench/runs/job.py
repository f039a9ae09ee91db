"""Everything that a run needs, checked and planned before the first case."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from workbench.document.case import Case
from workbench.document.errors import WorkbenchError, did_you_mean
from workbench.document.model import GraphTarget, Project
from workbench.engine.catalog import Catalog
from workbench.engine.contract import contract_problems, runnable_problems, suite_graphs
from workbench.engine.execute import Executor
from workbench.engine.plan import Planner
from workbench.engine.problems import CannotRun, Problem, refuse_errors
from workbench.models.hub import Models
from workbench.runs.checking import NO_SUITES, count_cases, model_problems, suite_cases
from workbench.runs.judging import Judge
from workbench.runs.snapshot import Snapshot, SuiteSnapshot, take_snapshot

MAX_CONCURRENCY = 1000


@dataclass(frozen=True)
class Options:
    cases: Path | None = None
    """Replaces each suite's cases."""
    only: frozenset[int] | None = None
    """The positions of the cases to run."""
    model: str | None = None
    """Replaces every role's model."""
    concurrency: int = 8

    def __post_init__(self) -> None:
        if not 1 <= self.concurrency <= MAX_CONCURRENCY:
            raise WorkbenchError(f"The concurrency must be from 1 to {MAX_CONCURRENCY}.")


@dataclass(frozen=True)
class Job:
    project: Project
    options: Options
    models: Models
    judges: dict[str, Judge]
    snapshot: Snapshot

    def cases(self, suite: str) -> Iterator[tuple[int, Case]]:
        numbered = enumerate(suite_cases(self.project, self.project.suites[suite], self.options.cases))
        only = self.options.only
        return numbered if only is None else ((position, case) for position, case in numbered if position in only)


def prepare(project: Project, suites: Sequence[str] | None = None, options: Options | None = None) -> Job:
    """A job for the named suites, or for all. Raises CannotRun with every error found."""
    options = options or Options()
    names = _chosen(project, suites)
    catalog, models = Catalog(project.graphs), Models(project.models, override=options.model)
    graphs = [graph for name in names for graph in suite_graphs(project.suites[name])]
    problems = runnable_problems(catalog, *graphs) + model_problems(catalog, graphs, models)
    totals = {}
    for name in names:
        count, case_problems = count_cases(project, name, options.cases)
        totals[name] = count if options.only is None else sum(position < count for position in options.only)
        problems += contract_problems(catalog, name, project.suites[name]) + case_problems
    refuse_errors(problems)

    planner = Planner(catalog)
    executor = Executor(planner, models)
    judges, parts = {}, []
    for name in names:
        suite = project.suites[name]
        target = planner.plan(suite.target.graph) if isinstance(suite.target, GraphTarget) else None
        validator = planner.plan(suite.validator)
        judges[name] = Judge(executor, name, validator, target)
        parts.append(
            SuiteSnapshot(name, totals[name], list(validator.outputs), validator.name, target.name if target else None)
        )
    used = {role: models.model_for(role) for role in catalog.roles(*graphs)}
    return Job(project, options, models, judges, take_snapshot(project, planner, parts, used))


def _chosen(project: Project, suites: Sequence[str] | None) -> list[str]:
    names = list(dict.fromkeys(project.suites if suites is None else suites))
    if not names:
        raise CannotRun([Problem(NO_SUITES)])
    for name in names:
        if name not in project.suites:
            hint = did_you_mean(name, project.suites) or f" It has: {', '.join(project.suites) or 'none'}."
            raise CannotRun([Problem(f'There is no suite "{name}".{hint}')])
    return names
