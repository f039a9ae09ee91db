"""Verdicts on recorded outputs before any run. Nothing here calls a target or a model, or stores anything."""

from itertools import islice
from threading import Event

from workbench.analysis.live.cache_only import CacheOnly
from workbench.document import edits
from workbench.document.model import Project
from workbench.engine.catalog import Catalog
from workbench.engine.contract import contract_problems, runnable_problems
from workbench.engine.execute import Executor
from workbench.engine.held_checks import foresee
from workbench.engine.plan import Planner
from workbench.engine.problems import refuse_errors
from workbench.engine.rules import node_faults
from workbench.engine.stopping import stoppable
from workbench.models.roles import Roles
from workbench.results.overview import Overview, OverviewCounter, row_key
from workbench.results.snapshot import Scope, SuiteSnapshot, take_snapshot
from workbench.runs.case_runner import CaseRunner
from workbench.runs.checking import held_records, suite_cases, takes_recorded
from workbench.runs.waiting import wait_for

MOST_PREVIEWED = 500


def previewed_suite(project: Project, graph: str) -> str | None:
    """The graph's first suite whose outputs are recorded and already in memory."""
    for name, suite in project.suites.items():
        if suite.validator == graph and takes_recorded(suite) and held_records(project, suite):
            return name
    return None


def preview(project: Project, name: str, stop: Event) -> Overview | None:
    """The counts over a suite's first cases, or None if they need a model. Raises WorkbenchError if it cannot run."""
    suite = project.suites[name]
    project = _with_ready_checks(project, suite.validator)
    catalog = Catalog(project.graphs)
    refuse_errors(runnable_problems(catalog, suite.validator) + contract_problems(catalog, name, suite))
    planner, models = Planner(catalog), CacheOnly(Roles(project.models), None)
    plan, cases = planner.plan(suite.validator), list(islice(suite_cases(project, suite), MOST_PREVIEWED))
    foresee(planner, suite.validator, cases)
    if catalog.roles(suite.validator):
        return None
    about = SuiteSnapshot(name, len(cases), "", list(plan.outputs), suite.validator, {}, suite.min_pass_rate)
    counter = OverviewCounter(take_snapshot(project, planner, [about], {}, Scope()))
    runner = CaseRunner(Executor(planner, models), name, plan, None)

    async def judge_all() -> None:
        try:
            with stoppable(stop):
                for position, case in enumerate(cases):
                    if stop.is_set():
                        return
                    counter.add(row_key(0, position), *await runner.judge(position, case))
        finally:
            await models.aclose()

    wait_for(judge_all())
    return counter.overview()


def _with_ready_checks(project: Project, graph: str) -> Project:
    """Without the checks that ask a model or are not filled in yet, so that they do not hold up the others."""
    catalog, document = Catalog(project.graphs), project.graphs[graph]
    feeding = {wire.node for node in document.nodes.values() for wire in node.wires.values()}
    waiting = set()
    for name in set(document.checks) - feeding:
        configured = catalog.nodes(graph)[name].node
        if configured is None or catalog.named(configured, "role") or any(node_faults(catalog, graph, name)):
            waiting.add(name)
    return edits.put_graph(project, graph, edits.remove_nodes(document, waiting))
