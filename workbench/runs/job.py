"""Everything that a run needs, checked and planned before the first case."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from operator import or_
from typing import TYPE_CHECKING

import msgspec

from workbench.document.errors import WorkbenchError, did_you_mean
from workbench.document.model import Project, Suite
from workbench.document.targets import OutsideTarget, Recorded
from workbench.document.values import Json
from workbench.engine.catalog import Catalog
from workbench.engine.contract import suite_graphs
from workbench.engine.execute import Executor
from workbench.engine.held_checks import foresee
from workbench.engine.plan import Planner
from workbench.engine.problems import CannotRun, Problem, refuse_errors
from workbench.models.hub import Models
from workbench.models.roles import Override, Roles, override_by_role
from workbench.models.secrets import Secrets, model_keys
from workbench.results.snapshot import Snapshot, SuiteSnapshot, take_snapshot
from workbench.runs.case_runner import CaseRunner
from workbench.runs.checking import NO_CASES, NO_SUITES, cut_text_problems
from workbench.runs.label_faults import LabelFaults, labelled_checks
from workbench.runs.lookup import lineage
from workbench.runs.masking import keys_in_code, masked_snapshot
from workbench.runs.options import Options
from workbench.runs.own_judge import own_judges, writer_models
from workbench.runs.selection import Item, items
from workbench.runs.spool import Spool
from workbench.runs.store import Store
from workbench.runs.targets.prompt import prompt_of
from workbench.runs.targets.prompt_source import kept_target, with_prompts
from workbench.runs.variants import (
    Entrant,
    VariantRunner,
    choose_variants,
    entrant_problems,
    entrants_of,
    shared_problems,
    shared_roles,
)

if TYPE_CHECKING:
    from workbench.runs.targets.outside import Outside


@dataclass(frozen=True)
class Job:
    project: Project
    options: Options
    models: Models
    planner: Planner
    outside: dict[str, "Outside"]
    cases: dict[str, Spool]
    suites: dict[str, Suite]
    """All three by the names in the snapshot. A variant is a suite with its own target."""
    snapshot: Snapshot
    label_problems: Sequence[Problem] = ()
    """Labels that nothing would use. They change no verdict, so they do not stop a run."""
    case_warnings: Sequence[Problem] = ()
    """The cases whose own checks cannot run. Each is an error by itself, so they do not stop the others."""

    @cached_property
    def secrets(self) -> Secrets:
        """All that its records must not hold."""
        known = model_keys(self.models.roles.settings) | keys_in_code(self.planner.plans.values())
        return reduce(or_, (target.secrets for target in self.outside.values()), known)

    @property
    def kept_snapshot(self) -> Snapshot:
        """The snapshot as it is stored."""
        return masked_snapshot(self.snapshot, self.secrets)

    def judge(self, suite: SuiteSnapshot, models: Models | None = None) -> CaseRunner:
        models = models or self.models
        target = self.planner.plan(suite.target_graph) if suite.target_graph else self.outside.get(suite.name)
        runner = VariantRunner if suite.variant else CaseRunner
        return runner(
            Executor(self.planner, models),
            suite.name,
            self.planner.plan(suite.validator),
            target,
            self.options.scope.repeat,
            prompt=prompt_of(suite.target),
            target_models=models.recast(suite.models),
            secrets=self.secrets,
        )

    def items(self, suite: str) -> Iterator[Item]:
        return iter(self.cases[suite])

    async def aclose(self) -> None:
        for target in self.outside.values():
            await target.aclose()
        await self.models.aclose()


def prepare(project: Project, suites: Sequence[str] | None = None, options: Options | None = None) -> Job:
    """A job for the named suites, or for all. Raises CannotRun with every error found."""
    project, options = with_prompts(project), options or Options()
    entrants = _entrants(project, _chosen(project, suites), options)
    catalog, models = Catalog(project.graphs), options.models(project)
    planner = Planner(catalog)
    reader = _CaseReader(project, options, planner)
    cases, kept, outside, unread = {}, {}, {}, {}
    # The cases come first, since their own checks may use roles and graphs.
    for entrant in entrants:
        try:
            cases[entrant.key] = reader.read(entrant)
        except WorkbenchError as error:
            unread[entrant.key] = Problem(str(error), suite=entrant.name)
    roles = list(dict.fromkeys(role for entrant in entrants for role in shared_roles(catalog, entrant)))
    if options.scope.model is not None and not unread:
        _check_override(catalog, entrants, roles, models.roles, options.scope.model)
    problems = [*cut_text_problems(project), *shared_problems(catalog, entrants, models)]
    for entrant in entrants:
        problems += entrant_problems(catalog, entrant, models)
        if entrant.key in unread:
            problems.append(unread[entrant.key])
            continue
        try:
            asked = (case for _, case, _ in cases[entrant.key])
            kept[entrant.key] = kept_target(entrant.suite.target, project.folder, asked)
            if isinstance(entrant.suite.target, OutsideTarget):
                from workbench.runs.targets.outside import Outside

                outside[entrant.key] = Outside(entrant.suite.target, project.folder, models.roles.settings)
        except WorkbenchError as error:
            problems.append(entrant.about(Problem(str(error), suite=entrant.name)))
    refuse_errors(problems)

    parts, own = [], set()
    for entrant in entrants:
        if cases[entrant.key].count:
            writers = _writers(project, options, catalog, entrant, models.roles)
            parts.append(_part(planner, entrant, cases[entrant.key], kept[entrant.key], writers))
            own.update(own_judges(catalog, entrant.suite.validator, models.roles, writers.values()))
    if not parts:
        raise CannotRun([Problem("No case matches the selection, so nothing would be checked.")])
    used = {role: models.roles.model_for(role) for role in roles}
    snapshot = take_snapshot(project, planner, parts, used, options.scope)
    sampled = {key: spool.declared for key, spool in cases.items() if spool.has_sample}
    fitted = tuple(entrant.key for entrant in entrants if entrant.suite.fitted_to_labels)
    snapshot = msgspec.structs.replace(snapshot, own_judges=sorted(own), sampled=sampled, fitted=fitted)
    by_key = {entrant.key: entrant.suite for entrant in entrants}
    warnings = reader.label_problems, reader.case_warnings
    return Job(project, options, models, planner, outside, cases, by_key, snapshot, *warnings)


def _entrants(project: Project, names: list[str], options: Options) -> list[Entrant]:
    """Outputs that are judged again are those of the variants that ran then, and need no target."""
    scope, entrants = options.scope, []
    if scope.outputs_of:
        with Store(options.folder(project)) as store:
            past = store.run(scope.outputs_of).snapshot
        for name in names:
            suite = replace(project.suites[name], target=Recorded(), variants={})
            variants = [part.variant for part in past.variants_of(name)] or [""]
            entrants += [Entrant(name, variant, suite, {}) for variant in variants]
    else:
        entrants = [entrant for name in names for entrant in entrants_of(name, project.suites[name])]
    for entrant in entrants:
        if entrant.variant and entrant.key in project.suites:
            clash = Problem(f'A run calls it "{entrant.key}", which is also the name of a suite. Rename one.')
            raise CannotRun([entrant.about(clash)])
    return choose_variants(entrants, scope.variants)


def _check_override(
    catalog: Catalog, entrants: list[Entrant], shared: list[str], roles: Roles, override: Override
) -> None:
    roles.check_override(shared, catalog.roles(*catalog.graphs))
    fixed = [role for entrant in entrants for role in entrant.models if role not in shared]
    for role in fixed:
        if roles.overrides(role) or (not shared and "" in override_by_role(override)):
            raise WorkbenchError(
                f'Each variant has its own model for the role "{role}", so the one that was given would not be asked. '
                "Add a variant for it."
            )


class _CaseReader:
    """Reads a suite's cases once for all of its variants that take the same ones."""

    def __init__(self, project: Project, options: Options, planner: Planner) -> None:
        self._project, self._options, self._planner = project, options, planner
        self.case_warnings: list[Problem] = []
        self._read: dict[object, Spool] = {}
        self.label_problems: list[Problem] = []

    def read(self, entrant: Entrant) -> Spool:
        scope = self._options.scope
        source = entrant.key if scope.outputs_of else entrant.name
        alike = source, scope.ids_of(entrant.name, entrant.variant)
        if alike not in self._read:
            # A suite declares its own cases a random sample, and not a file that replaces them.
            declared = entrant.suite.random_sample and not scope.cases
            self._read[alike] = Spool(self._items(entrant), declared)
            warnings = foresee(self._planner, entrant.suite.validator, (case for _, case, _ in self._read[alike]))
            self.case_warnings += [Problem(text, suite=entrant.name, severity="warning") for text in warnings]
        if not self._read[alike].count and not scope.narrowed:
            raise WorkbenchError(NO_CASES)
        return self._read[alike]

    def _items(self, entrant: Entrant) -> Iterator[Item]:
        faults = LabelFaults(labelled_checks(self._project, entrant.name))
        for item in items(self._project, entrant.name, self._options, entrant.variant):
            if item[1].check_labels:
                faults.see(item[1])
            yield item
        self.label_problems += [Problem(fault, suite=entrant.name, severity="warning") for fault in faults.messages]


def _part(
    planner: Planner, entrant: Entrant, cases: Spool, target: dict[str, Json], writers: dict[str, str]
) -> SuiteSnapshot:
    suite = entrant.suite
    for graph in suite_graphs(suite):
        planner.plan(graph)
    return SuiteSnapshot(
        name=entrant.key,
        total=cases.count,
        digest=cases.digest,
        checks=list(planner.plan(suite.validator).outputs),
        validator=suite.validator,
        target=target,
        min_pass_rate=suite.min_pass_rate,
        check_rates=planner.catalog.check_rates(suite.validator),
        variant=entrant.variant,
        models=writers if entrant.variant else {},
    )


def _writers(project: Project, options: Options, catalog: Catalog, entrant: Entrant, roles: Roles) -> dict[str, str]:
    """By role, the models that make the outputs, or that made those which are judged again."""
    if not options.scope.outputs_of:
        return writer_models(catalog, entrant.suite, roles.recast(entrant.models))
    with Store(options.folder(project)) as store:
        made = lineage(store, store.run(options.scope.outputs_of))[-1].snapshot
    return made.writers(entrant.key)


def _chosen(project: Project, suites: Sequence[str] | None) -> list[str]:
    names = list(dict.fromkeys(project.suites if suites is None else suites))
    if not names:
        raise CannotRun([Problem(NO_SUITES)])
    for name in names:
        if name not in project.suites:
            hint = did_you_mean(name, project.suites) or f" It has: {', '.join(project.suites) or 'none'}."
            raise CannotRun([Problem(f'There is no suite "{name}".{hint}')])
    return names
