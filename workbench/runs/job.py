"""Everything that a run needs, checked and planned before the first case."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.document.case import Case
from workbench.document.errors import WorkbenchError, did_you_mean
from workbench.document.model import GraphTarget, Project
from workbench.engine.catalog import Catalog
from workbench.engine.contract import contract_problems, runnable_problems, suite_graphs
from workbench.engine.execute import Executor
from workbench.engine.plan import Planner
from workbench.engine.problems import CannotRun, Problem, refuse_errors
from workbench.models.hub import Models, Policy
from workbench.models.roles import Roles
from workbench.runs.checking import NO_SUITES, count_cases, model_problems, suite_cases
from workbench.runs.judging import Judge
from workbench.runs.snapshot import Snapshot, SuiteSnapshot, take_snapshot
from workbench.runs.store import default_folder

if TYPE_CHECKING:
    from workbench.models.local_worker import Fetch

MAX_CONCURRENCY = 1000
MAX_REPEAT = 100


@dataclass(frozen=True)
class Options:
    cases: Path | None = None
    """Replaces each suite's cases."""
    only: frozenset[int] | None = None
    """The positions of the cases to run."""
    model: str | None = None
    """Replaces every role's model."""
    concurrency: int = Policy.concurrency
    repeat: int = 1
    cache: bool = True
    max_cost: float | None = None
    """In US dollars, in place of the limit in the user's settings."""
    store: Path | None = None
    """Replaces the folder beside the project."""
    fetch: "Fetch | None" = None

    def __post_init__(self) -> None:
        if not 1 <= self.concurrency <= MAX_CONCURRENCY:
            raise WorkbenchError(f"The concurrency must be from 1 to {MAX_CONCURRENCY}.")
        if not 1 <= self.repeat <= MAX_REPEAT:
            raise WorkbenchError(f"The number of repeats must be from 1 to {MAX_REPEAT}.")
        if self.max_cost is not None and not self.max_cost >= 0:
            raise WorkbenchError("The spending limit must be 0 or more.")

    def folder(self, project: Project) -> Path:
        return self.store or default_folder(project)

    def models(self, project: Project) -> Models:
        cache = self.folder(project) if self.cache else None
        return Models(Roles(project.models, self.model), Policy(self.concurrency, cache, self.max_cost, self.fetch))


@dataclass(frozen=True)
class Job:
    project: Project
    options: Options
    models: Models
    planner: Planner
    snapshot: Snapshot

    def judge(self, suite: SuiteSnapshot, models: Models | None = None) -> Judge:
        # A single run shares its replies with the first repeat.
        samples = [(number,) if number else () for number in range(self.options.repeat)]
        executors = [Executor(self.planner, models or self.models, sample) for sample in samples]
        target = self.planner.plan(suite.target_graph) if suite.target_graph else None
        return Judge(executors, suite.name, self.planner.plan(suite.validator), target)

    def cases(self, suite: str) -> Iterator[tuple[int, Case]]:
        numbered = enumerate(suite_cases(self.project, self.project.suites[suite], self.options.cases))
        only = self.options.only
        return numbered if only is None else ((position, case) for position, case in numbered if position in only)


def prepare(project: Project, suites: Sequence[str] | None = None, options: Options | None = None) -> Job:
    """A job for the named suites, or for all. Raises CannotRun with every error found."""
    options = options or Options()
    names = _chosen(project, suites)
    catalog, models = Catalog(project.graphs), options.models(project)
    graphs = [graph for name in names for graph in suite_graphs(project.suites[name])]
    problems = runnable_problems(catalog, *graphs) + model_problems(catalog, graphs, models)
    totals = {}
    for name in names:
        count, case_problems = count_cases(project, name, options.cases)
        totals[name] = count if options.only is None else sum(position < count for position in options.only)
        problems += contract_problems(catalog, name, project.suites[name]) + case_problems
    refuse_errors(problems)

    planner = Planner(catalog)
    parts = []
    for name in names:
        suite = project.suites[name]
        target = planner.plan(suite.target.graph) if isinstance(suite.target, GraphTarget) else None
        validator = planner.plan(suite.validator)
        parts.append(
            SuiteSnapshot(name, totals[name], list(validator.outputs), validator.name, target.name if target else None)
        )
    used = {role: models.roles.model_for(role) for role in catalog.roles(*graphs)}
    return Job(project, options, models, planner, take_snapshot(project, planner, parts, used))


def _chosen(project: Project, suites: Sequence[str] | None) -> list[str]:
    names = list(dict.fromkeys(project.suites if suites is None else suites))
    if not names:
        raise CannotRun([Problem(NO_SUITES)])
    for name in names:
        if name not in project.suites:
            hint = did_you_mean(name, project.suites) or f" It has: {', '.join(project.suites) or 'none'}."
            raise CannotRun([Problem(f'There is no suite "{name}".{hint}')])
    return names
