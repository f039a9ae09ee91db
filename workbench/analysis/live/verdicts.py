"""A stored run's outputs under the project as it is now. Nothing here calls a target, pays or writes to the run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event

from msgspec.structs import replace

from workbench.analysis.live.cache_only import CacheOnly
from workbench.analysis.live.current import listed_cases
from workbench.analysis.live.shelf import Shelf
from workbench.document.case import Case
from workbench.document.errors import WorkbenchError
from workbench.document.gradual import empty_gradually
from workbench.document.model import Project, Suite
from workbench.engine.catalog import Catalog
from workbench.engine.contract import contract_problems, runnable_problems
from workbench.engine.execute import at_once
from workbench.engine.held_checks import foresee
from workbench.engine.plan import Planner
from workbench.engine.problems import refuse_errors
from workbench.engine.reuse import Baseline, Earlier, Reusing, same_nodes
from workbench.engine.stopping import stoppable
from workbench.models.roles import Roles
from workbench.results.overview import Overview, OverviewCounter, row_key
from workbench.results.records import CaseResult, CheckResult, Evidence, RunTally, Status
from workbench.results.review import Review
from workbench.results.snapshot import Snapshot, SuiteSnapshot, take_snapshot
from workbench.runs.case_runner import CaseRunner
from workbench.runs.checking import model_problems
from workbench.runs.selection import Followed, current_cases, follow
from workbench.runs.store import Store
from workbench.runs.variants import VariantRunner
from workbench.runs.waiting import wait_for

MOST_UNASKED = 20_000
"""In a run with more results, an edit waits to be asked."""
PENDING = "Pending: it needs model calls that have not been made."
OUTDATED = "Pending: its input or its recorded output has changed, so it needs a run."


@dataclass
class Verdicts:
    """Cases are given by `row_key`."""

    snapshot: Snapshot
    tally: RunTally
    results: list[CaseResult] = field(default_factory=list)
    flips: dict[int, Status] = field(default_factory=dict)
    """What each flipped case was in the stored run."""
    pending: set[int] = field(default_factory=set)
    """Cases that lack a call or an output. They are errors, and not flips."""
    missing: int = 0
    edited: bool = False
    """False where all is as in the stored run."""
    evidence: Shelf = field(default_factory=Shelf)

    def review(self, result: CaseResult) -> Review:
        key = row_key(self.snapshot.suite_names.index(result.suite), result.position)
        note = f", live (was {self.flips[key]})" if key in self.flips else ", live"
        return Review(self.snapshot, result, self.evidence[key], note)


def judges_alike(a: Project, b: Project) -> bool:
    """A quick test that is true after a move. Projects share the parts that an edit left alone."""

    def judged(project: Project) -> list[object]:
        held = [(name, id(records)) for name, records in project.case_files.items()]
        suites = [
            (name, suite.validator, id(suite.cases), suite.columns, suite.encoding, suite.min_pass_rate)
            for name, suite in project.suites.items()
        ]
        return [project.models, project.graphs.keys(), held, suites]

    return judged(a) == judged(b) and all(same_nodes(graph, b.graphs[name]) for name, graph in a.graphs.items())


def stored_overview(folder: Path, run: str, stop: Event) -> Overview:
    with Store(folder) as store:
        snapshot = store.run(run).snapshot
        counter = OverviewCounter(snapshot)
        for index in range(len(snapshot.suites)):
            for result, evidence in store.judged(run, index):
                _heed(stop)
                counter.add(row_key(index, result.position), result, evidence)
    return counter.overview()


def judge_live(
    project: Project,
    folder: Path,
    run: str,
    stop: Event,
    last: Verdicts | None = None,
    *,
    cache: bool = True,
    held: Sequence[CaseResult] = (),
) -> tuple[Verdicts, Overview]:
    """`last` is an earlier answer for this run, whose work is reused too. Raises WorkbenchError if it cannot run.

    `held` are any of the run's results that are in memory. Checks that come out the same are shared with those.
    """
    with Store(folder) as store:
        work = _Pass(project, store, run, stop, last, cache)
        work.share_with(held)
        if work.waits:
            wait_for(work.judge_all())
        else:
            at_once(work.judge_all())
    return work.verdicts, work.counter.overview()


class _Pass:
    def __init__(
        self, project: Project, store: Store, run: str, stop: Event, last: Verdicts | None, cache: bool
    ) -> None:
        self._project, self._store, self._run, self._stop, self._last = project, store, run, stop, last
        self._then = then = store.run(run).snapshot
        self._held: dict[int, tuple[CheckResult, ...]] = {}
        self._catalog = Catalog(project.graphs)
        self._models = CacheOnly(Roles(project.models, then.scope.model), store.path.parent if cache else None)
        self.planner = Planner(self._catalog)
        now = self._plan()
        self.waits = any(plan.waits for plan in self.planner.plans.values())
        self._stored, self._latest = self._baseline(then, now), last and self._baseline(last.snapshot, now)
        if self._latest and self._latest.holds() <= self._stored.holds() and not self.waits:
            # As while typing in one field: reading the last answer would cost more than it saves.
            self._latest = None
        # A target's trace is read with the graphs that made it, so it goes where the validator shares an edited one.
        targets = Catalog(then.graphs).reached(*filter(None, (suite.target_graph for suite in then.suites)))
        self._keeps_targets = all(
            then.shapes[name] == now.shapes[name] and same_nodes(then.graphs[name], project.graphs[name])
            for name in targets
            if name in now.shapes
        )
        now = replace(now, graph_data=then.graph_data | now.graph_data, shapes=then.shapes | now.shapes)
        self.verdicts, self.counter = (
            Verdicts(now, now.blank_tally(), edited=now.suites != then.suites),
            OverviewCounter(now),
        )

    def share_with(self, held: Sequence[CaseResult]) -> None:
        suites = {name: index for index, name in enumerate(self._then.suite_names)}
        self._held = {row_key(suites[result.suite], result.position): result.checks for result in held}

    def _plan(self) -> Snapshot:
        project, catalog, then = self._project, self._catalog, self._then
        if gone := [name for name in then.project_suites if name not in project.suites]:
            raise WorkbenchError(f'The suite "{gone[0]}" is no longer in the project.')
        graphs = [project.suites[part.suite].validator for part in then.suites]
        for name in then.project_suites:
            foresee(self.planner, project.suites[name].validator, self._cases(name))
        problems = runnable_problems(catalog, *graphs) + model_problems(catalog, graphs, self._models, "warning")
        for part, graph in zip(then.suites, graphs, strict=True):
            problems += contract_problems(catalog, part.suite, Suite(graph))
        refuse_errors(problems)
        suites = []
        for part, graph in zip(then.suites, graphs, strict=True):
            checks, rate = list(self.planner.plan(graph).outputs), project.suites[part.suite].min_pass_rate
            rates = catalog.check_rates(graph)
            suites.append(replace(part, validator=graph, checks=checks, min_pass_rate=rate, check_rates=rates))
        used = {role: self._models.roles.model_for(role) for role in catalog.roles(*graphs)}
        return take_snapshot(project, self.planner, suites, used, then.scope)

    def _cases(self, suite: str) -> Iterator[Case]:
        """The suite's cases as they are now. They are read only when asked for."""
        yield from current_cases(self._project, suite, self._then.scope)

    def _baseline(self, then: Snapshot, now: Snapshot) -> Baseline:
        roles = [role for role, model in now.models.items() if then.models.get(role) != model]
        return Baseline(then.graphs, then.shapes, self._catalog, roles)

    async def judge_all(self) -> None:
        verdicts = self.verdicts
        try:
            with stoppable(self._stop):
                for index, suite in enumerate(verdicts.snapshot.suites):
                    await self._judge_suite(index, suite)
        finally:
            await self._models.aclose()
        _heed(self._stop)
        verdicts.tally.add(verdicts.results)
        verdicts.missing = self._models.missing
        verdicts.tally.total = sum(suite.total for suite in verdicts.tally.suites.values())
        verdicts.edited |= self._stored.outdated or bool(verdicts.flips)

    async def _judge_suite(self, index: int, suite: SuiteSnapshot) -> None:
        verdicts, scope = self.verdicts, self._then.scope
        executor = Reusing(self.planner, self._models)
        runner = VariantRunner if suite.variant else CaseRunner
        judge = runner(executor, suite.name, self.planner.plan(suite.validator), None)
        current = listed_cases(self._project, suite.suite, scope)
        # A run that judged old outputs again is about those, whatever has become of their cases.
        of_the_suite = not scope.outputs_of
        removed = 0
        for found in follow(self._store, self._run, suite.name, current):
            _heed(self._stop)
            if found.now is None and of_the_suite:
                removed += 1
                continue
            key = row_key(index, found.result.position)
            executor.repeats = self._earlier(index, key, found.evidence.repeats())
            # No target was asked for a case that had to fail.
            lacks_output = bool(suite.target) and found.evidence.recorded and not found.to_judge().must_fail
            await self._judge_case(judge, key, found, outdated=of_the_suite and (found.outdated or lacks_output))
        # Cases that were added since count as not run.
        total = len(current) if of_the_suite and not scope.narrowed else suite.total - removed
        verdicts.tally.suites[suite.name].total = total
        verdicts.edited |= bool(removed) or total != suite.total
        if isinstance(current, list):
            empty_gradually(current)

    async def _judge_case(self, judge: CaseRunner, key: int, found: Followed, *, outdated: bool) -> None:
        verdicts, stored, past = self.verdicts, found.result, found.evidence.repeats()
        refusals = self._models.refusals
        result, evidence = await judge.judge(stored.position, found.to_judge(), past)
        if self._keeps_targets and not evidence.recorded:
            for one in evidence.repeats():
                one.target = past[one.repeat].target
        if outdated or self._models.refusals > refusals:
            verdicts.pending.add(key)
            result = replace(result, status="error", flaky=False, reason=OUTDATED if outdated else PENDING)
        elif result.status != stored.status:
            verdicts.flips[key] = stored.status
        if outdated:
            result = replace(result, checks=())
        elif held := self._held.get(key):
            result = replace(result, checks=_sharing(result.checks, held))
        verdicts.edited |= outdated or result.id != stored.id
        verdicts.results.append(result)
        verdicts.evidence[key] = evidence
        self.counter.add(key, result, evidence)

    def _earlier(self, suite: int, key: int, past: list[Evidence]) -> list[list[Earlier]]:
        """The stored run comes first, so that undoing an edit brings back its very verdicts."""
        graph = self._then.suites[suite].validator
        found = [
            [Earlier(self._stored, graph, one.validator)] if one.validator and not one.masked else [] for one in past
        ]
        if self._last and self._latest and key in self._last.evidence and key not in self._last.pending:
            graph = self._last.snapshot.suites[suite].validator
            for traces, one in zip(found, self._last.evidence[key].repeats(), strict=True):
                if one.validator and not one.masked:
                    traces.append(Earlier(self._latest, graph, one.validator))
        return found


def _sharing(checks: tuple[CheckResult, ...], held: tuple[CheckResult, ...]) -> tuple[CheckResult, ...]:
    """The same checks, as the very objects of `held` where those are equal. Their spans may take much memory."""
    if checks == held:
        return held
    by_name = {check.name: check for check in held}
    return tuple(by_name[check.name] if by_name.get(check.name) == check else check for check in checks)


def _heed(stop: Event) -> None:
    if stop.is_set():
        raise WorkbenchError("It was stopped.")
