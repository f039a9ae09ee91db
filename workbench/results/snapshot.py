"""What a run keeps of its project, so that its traces still open after the project has changed."""

from collections.abc import Mapping
from functools import cached_property

import msgspec

from workbench.document.model import Graph, Project
from workbench.document.project_data import graph_from_data, graph_to_data
from workbench.document.targets import PROMPT_GRAPH, target_from_data, target_graph
from workbench.document.values import Json, same
from workbench.engine.catalog import Catalog
from workbench.engine.plan import Planner
from workbench.engine.reuse import same_nodes
from workbench.engine.trace import Shape
from workbench.models.roles import Override
from workbench.results.records import CaseResult, CheckTally, RunTally, Tally


class Scope(msgspec.Struct, frozen=True, omit_defaults=True):
    """The options that decide what a run's results are results of."""

    cases: str = ""
    """A file that replaces each suite's cases."""
    only: dict[str, list[str]] | None = None
    """The ids to run, by suite or by the key of a variant."""
    tags: tuple[str, ...] = ()
    model: Override = None
    repeat: int = 1
    outputs_of: str = ""
    """A past run whose outputs are judged again, with no target called."""
    encoding: str = ""
    """That of the case file, in place of the suite's."""
    variants: tuple[str, ...] = ()
    """The variants to run, where not all."""

    @property
    def narrowed(self) -> bool:
        return self.only is not None or bool(self.tags)

    def ids_of(self, suite: str, variant: str) -> frozenset[str] | None:
        """The ids to run of a suite or its variant, or None for all."""
        if self.only is None:
            return None
        return frozenset(self.only.get(variant_key(suite, variant), self.only.get(suite, ())))


def variant_key(suite: str, variant: str) -> str:
    """What a suite's variant is called among the suites of a run. With no variant, it is the suite's name."""
    return f"{suite} [{variant}]" if variant else suite


class SuiteSnapshot(msgspec.Struct, frozen=True, omit_defaults=True):
    """A suite as it was run. Each variant of a suite is one of these."""

    name: str
    """Its key in the run, which its results have as their `suite`."""
    total: int
    digest: str
    """Of the cases."""
    checks: list[str]
    validator: str
    target: dict[str, Json]
    """As in the project file. Empty where the outputs were recorded."""
    min_pass_rate: float
    check_rates: dict[str, float] = msgspec.field(default_factory=lambda: {})  # noqa: PIE807 - so it is never left out
    """By name, for the checks that have a minimum pass rate of their own."""
    variant: str = ""
    models: dict[str, str] = {}
    """For a variant, the model of each role that its target asks."""

    @property
    def suite(self) -> str:
        """The suite's name in the project."""
        return self.name.removesuffix(variant_key("", self.variant))

    def published(self, result: CaseResult) -> CaseResult:
        """One of its results as scripts get it, with the suite and the variant apart."""
        return msgspec.structs.replace(result, suite=self.suite, variant=self.variant) if self.variant else result

    def blank_tally(self) -> Tally:
        checks = {name: CheckTally(min_pass_rate=self.check_rates.get(name)) for name in self.checks}
        return Tally(self.total, min_pass_rate=self.min_pass_rate, checks=checks)

    @property
    def target_graph(self) -> str | None:
        return target_graph(target_from_data(self.target)) if "prompt" in self.target else self.target.get("graph")


class Snapshot(msgspec.Struct, frozen=True, dict=True):
    project: str
    suites: list[SuiteSnapshot]
    models: dict[str, str]
    graph_data: dict[str, Json]
    shapes: dict[str, Shape]
    scope: Scope
    refused: bool = False
    """It was put to a gate and has not passed it, so it does not become the next baseline."""
    own_judges: list[str] = []
    """The models that judged outputs which they had made."""
    by: tuple[str, ...] = ()
    """The keys that its reports slice by."""
    name: str = ""
    """What the user calls the run. It works wherever its id does."""
    note: str = ""
    sampled: dict[str, bool] = {}
    """The suites that have random labels, by key, and whether all of a suite's labels were declared to be such."""
    fitted: tuple[str, ...] = ()
    """The suites whose validator learned from their labels, by key."""

    @cached_property
    def graphs(self) -> dict[str, Graph]:
        return {name: graph_from_data(data) for name, data in self.graph_data.items()}

    @property
    def total(self) -> int:
        return sum(suite.total for suite in self.suites)

    @property
    def suite_names(self) -> list[str]:
        return [suite.name for suite in self.suites]

    @property
    def project_suites(self) -> list[str]:
        """The names that its suites have in the project, each once however many variants it has."""
        return list(dict.fromkeys(suite.suite for suite in self.suites))

    def variants_of(self, suite: str) -> list[SuiteSnapshot]:
        """The variants that were run of the suite with this name in the project."""
        return [part for part in self.suites if part.variant and part.suite == suite]

    def writers(self, name: str) -> dict[str, str]:
        """By role, the models that made the outputs of one of its suites."""
        suite = self.suite(name)
        if suite.variant or not suite.target_graph:
            return suite.models
        return {role: self.models[role] for role in Catalog(self.graphs).roles(suite.target_graph)}

    def blank_tally(self) -> RunTally:
        return RunTally(self.total, suites={suite.name: suite.blank_tally() for suite in self.suites})

    def ran_as(self, graphs: Mapping[str, Graph]) -> bool:
        """Whether its graphs still have the same nodes, wherever they have been moved."""
        own = {name: graph for name, graph in self.graphs.items() if not name.startswith(PROMPT_GRAPH)}
        return all(name in graphs and same_nodes(graph, graphs[name]) for name, graph in own.items())

    def difference(self, other: "Snapshot") -> str:
        """A word for what would make the two runs' results differ, if anything."""
        # A setting that is a tuple when it is planned is a list once it has been stored.
        ours, theirs = (msgspec.json.encode(run.shapes, order="sorted") for run in (self, other))
        parts = {
            "graphs": not self.ran_as(other.graphs) or ours != theirs,
            "models": self.models != other.models,
            "cases": [suite.digest for suite in self.suites] != [suite.digest for suite in other.suites],
            "suites": not same(msgspec.to_builtins(self.suites), msgspec.to_builtins(other.suites)),
        }
        return next((word for word, differs in parts.items() if differs), "")

    def suite(self, name: str) -> SuiteSnapshot:
        return next(suite for suite in self.suites if suite.name == name)


def take_snapshot(
    project: Project, planner: Planner, suites: list[SuiteSnapshot], models: dict[str, str], scope: Scope
) -> Snapshot:
    graphs = {name: graph_to_data(project.graphs[name]) for name in planner.plans}
    shapes = {name: plan.shape for name, plan in planner.plans.items()}
    return Snapshot(project.name, suites, models, graphs, shapes, scope)
