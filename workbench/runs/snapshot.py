"""What a run keeps of its project, so that its traces still open after the project has changed."""

from functools import cached_property

import msgspec

from workbench.document.model import Graph, Project
from workbench.document.project_data import graph_from_data, graph_to_data
from workbench.document.values import Json
from workbench.engine.plan import Planner
from workbench.engine.trace import Shape


class SuiteSnapshot(msgspec.Struct, frozen=True):
    name: str
    total: int
    checks: list[str]
    validator: str
    target_graph: str | None = None


class Snapshot(msgspec.Struct, frozen=True, dict=True):
    project: str
    suites: list[SuiteSnapshot]
    models: dict[str, str]
    graph_data: dict[str, Json]
    shapes: dict[str, Shape]

    @cached_property
    def graphs(self) -> dict[str, Graph]:
        return {name: graph_from_data(data) for name, data in self.graph_data.items()}

    @property
    def total(self) -> int:
        return sum(suite.total for suite in self.suites)

    def suite(self, name: str) -> SuiteSnapshot:
        return next(suite for suite in self.suites if suite.name == name)


def take_snapshot(project: Project, planner: Planner, suites: list[SuiteSnapshot], models: dict[str, str]) -> Snapshot:
    graphs = {name: graph_to_data(project.graphs[name]) for name in planner.plans}
    return Snapshot(project.name, suites, models, graphs, {name: plan.shape for name, plan in planner.plans.items()})
