"""A project's graph as a participant in a cross-check, outside a run."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from workbench.document.errors import WorkbenchError
from workbench.document.model import Project
from workbench.document.values import Json
from workbench.engine.catalog import Catalog
from workbench.engine.contract import runnable_problems
from workbench.engine.execute import Executor
from workbench.engine.outcomes import outcomes
from workbench.engine.plan import Planner
from workbench.engine.problems import refuse_errors
from workbench.engine.rules import missing_graph
from workbench.engine.trace import calls_in
from workbench.models.base import ModelCall, Request
from workbench.models.hub import Models, Reader
from workbench.models.names import LOCAL
from workbench.models.roles import Roles
from workbench.nodes.base import Outcome
from workbench.nodes.families.crosscheck import graph_reply
from workbench.nodes.ports import Ports

if TYPE_CHECKING:
    from workbench.models.local_worker import LocalWork


@dataclass(frozen=True)
class GraphAgent:
    """A graph that takes the prompt as its input `prompt` or `value`, and replies with its first output."""

    project: Project
    name: str

    async def chat(self, prompt: str) -> str:
        models = Models(Roles(self.project.models))
        try:
            context = Untraced(Executor(Planner(Catalog(self.project.graphs)), models), [])
            return await graph_reply(context, self.name, {"prompt": prompt, "value": prompt})
        finally:
            await models.aclose()


class Untraced:
    """A node's context for one participant. Nothing was checked beforehand, so each call checks what it needs."""

    ports = Ports()

    def __init__(self, executor: Executor, calls: list[ModelCall]) -> None:
        self._executor, self.models, self._calls = executor, executor.models, calls

    async def chat(self, role: str, request: Request, read: Reader = str) -> str:
        self.models.require(role)
        return self._counted(await self.models.chat(role, request, read)).text

    def is_local(self, role: str) -> bool:
        return self.models.roles.model_for(role) == LOCAL

    def with_model(self, role: str, model: str, calls: list[ModelCall]) -> "Untraced":
        return Untraced(self._executor.recast({role: model}), calls)

    def trace(self, calls: Iterable[ModelCall]) -> None:
        self._calls += calls

    async def locally(self, work: "LocalWork") -> ModelCall:
        return self._counted(await self.models.locally(work))

    async def run_graph(
        self, name: str, runs: Mapping[str, Mapping[str, Json]], sample: int | None = None
    ) -> list[dict[str, Outcome]]:
        planner = self._executor.planner
        if name not in planner.catalog.graphs:
            raise WorkbenchError(missing_graph(planner.catalog, name))
        refuse_errors(runnable_problems(planner.catalog, name))
        for role in planner.catalog.roles(name):
            self.models.require(role)
        plan = planner.plan(name)
        executor = self._executor if sample is None else self._executor.sampling(sample)
        traces = [await executor.run(plan, inputs) for inputs in runs.values()]
        self._calls += (call for trace in traces for call in calls_in(trace.details.values()))
        return [outcomes(plan, trace) for trace in traces]

    def explain(self, port: str, reason: str) -> None:
        """There is no trace to keep it in."""

    def _counted(self, call: ModelCall) -> ModelCall:
        self._calls.append(call)
        if call.error:
            raise WorkbenchError(call.error)
        return call
