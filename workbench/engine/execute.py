"""Running a plan. Pure nodes are plain calls; only nodes that wait are awaited, and they wait together."""

from collections.abc import Collection, Coroutine, Iterable, Mapping
from functools import cached_property
from time import perf_counter_ns
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from workbench.document.values import Json
from workbench.engine import steps
from workbench.engine.members import read_group
from workbench.engine.outcomes import outcomes
from workbench.engine.plan import Plan, Planner, Step
from workbench.engine.stopping import heed_stop
from workbench.engine.trace import Child, Detail, GroupRun, Trace
from workbench.models.base import ModelCall, Request
from workbench.models.hub import Models, Reader
from workbench.models.names import LOCAL
from workbench.models.secrets import Secrets, model_keys
from workbench.nodes.base import CaseSpan, Halt, Outcome
from workbench.nodes.families.check_group import Member
from workbench.nodes.ports import NodeError

if TYPE_CHECKING:
    from workbench.models.local_worker import LocalWork

T = TypeVar("T")

_SLOW_NANOSECONDS = 1_000_000


class Executor:
    def __init__(
        self, planner: Planner, models: Models, sample: tuple[int, ...] = (), secrets: Secrets | None = None
    ) -> None:
        """`secrets` are masked in what is sent to models."""
        self.planner, self.models, self.sample, self.secrets = planner, models, sample, secrets

    @cached_property
    def keys(self) -> Secrets:
        """All that must not reach a model."""
        return self.secrets or model_keys(self.models.roles.settings)

    def sampling(self, number: int) -> "Executor":
        """An executor that shares no reply with this one, nor with that of another number."""
        return Executor(self.planner, self.models, (*self.sample, number), self.secrets)

    def recast(self, models: Mapping[str, str]) -> "Executor":
        """An executor with other models in these roles."""
        return Executor(self.planner, self.models.recast(models), self.sample, self.secrets)

    def inside(self, node: str, graph: str, labels: Collection[str]) -> list["Executor"]:
        """The executor for each of a node's runs of a graph."""
        return [self] * len(labels)

    def _start(self, plan: Plan, inputs: Mapping[str, Json]) -> tuple[Trace, list[Step]]:
        """A trace, and the steps that will complete it."""
        return steps.start(plan, inputs), plan.steps

    def run_pure(self, plan: Plan, inputs: Mapping[str, Json]) -> Trace:
        trace, wanted = self._start(plan, inputs)
        self._call_all(wanted, trace)
        del trace.values[len(plan.writers) :]
        return trace

    async def run(self, plan: Plan, inputs: Mapping[str, Json]) -> Trace:
        """Cancelling this cancels every call in flight. A plan that does not wait finishes without suspending."""
        if not plan.waits:
            return self.run_pure(plan, inputs)
        import asyncio

        trace, wanted = self._start(plan, inputs)
        unfinished: dict[int, asyncio.Task[None]] = {}

        async def later(step: Step, earlier: list[asyncio.Task[None]]) -> None:
            for task in earlier:
                await task
            if step.waits:
                await self._await(step, trace)
            else:
                self._call_all([step], trace)

        async with asyncio.TaskGroup() as group:
            for step in wanted:
                earlier = [unfinished[index] for index in step.after if index in unfinished]
                if earlier or step.waits:
                    unfinished[step.index] = group.create_task(later(step, earlier))
                else:
                    self._call_all([step], trace)
        del trace.values[len(plan.writers) :]
        return trace

    def _call_all(self, ready: Iterable[Step], trace: Trace) -> None:
        """The hot loop. It goes to `steps` only where a value is missing, of another type, or a Halt."""
        values, halts, nanoseconds = trace.values, trace.halts, trace.nanoseconds
        heed_stop()
        started = perf_counter_ns()
        for step in ready:
            try:
                usual = not halts
                for slot, exact in step.exact:
                    if type(values[slot]) is not exact:
                        usual = False
                if usual and step.passes_on is not None:
                    values[step.first] = values[step.passes_on]
                    continue
                if step.takes_context:
                    at_once(self._await(step, trace))
                elif (given := step.gather(values) if usual else steps.arguments(step, trace)) is not None:
                    result = step.call(*given)
                    if type(result) is not tuple and step.width == 1:
                        values[step.first] = result
                    elif type(result) is tuple and len(result) == step.width and Halt not in map(type, result):
                        values[step.first : step.first + step.width] = result
                    else:
                        steps.finish(step, trace, result)
            except Exception as error:  # noqa: BLE001 - whatever a node raises is that node's error
                steps.fail(step, trace, error)
            now = perf_counter_ns()
            spent = nanoseconds[step.index] = now - started
            started = now
            if spent > _SLOW_NANOSECONDS:
                heed_stop()

    async def _await(self, step: Step, trace: Trace) -> None:
        heed_stop()
        started = perf_counter_ns()
        try:
            if (values := steps.arguments(step, trace)) is not None:
                detail = trace.details[step.index] = Detail()
                steps.finish(step, trace, await step.call(_Context(self, step, detail), *values))
        except Exception as error:  # noqa: BLE001
            steps.fail(step, trace, error)
        trace.nanoseconds[step.index] = perf_counter_ns() - started


def at_once(coroutine: Coroutine[Any, Any, T]) -> T:
    """The result of a coroutine that has nothing to wait for, without the cost of an event loop."""
    try:
        coroutine.send(None)
    except StopIteration as done:
        result: T = done.value
        return result
    coroutine.close()
    raise RuntimeError("A node waited although its plan was pure.")


class _Context:
    def __init__(self, executor: Executor, step: Step, detail: Detail) -> None:
        self._executor, self._step, self._detail = executor, step, detail
        self.ports, self.models = step.ports, executor.models

    async def chat(self, role: str, request: Request, read: Reader = str) -> str:
        return (await self.converse(role, request, read)).text

    async def converse(self, role: str, request: Request, read: Reader = str) -> ModelCall:
        secrets = self._executor.keys
        if self._executor.secrets or secrets.are_in(request):
            request = secrets.masked_request(request)
        sampled = msgspec.structs.replace(request, sample=self._executor.sample + request.sample)
        return self._traced(await self.models.chat(role, sampled, read))

    def is_local(self, role: str) -> bool:
        return self.models.roles.model_for(role) == LOCAL

    def with_model(self, role: str, model: str, calls: list[ModelCall]) -> "_Context":
        detail = msgspec.structs.replace(self._detail, calls=calls)
        return _Context(self._executor.recast({role: model}), self._step, detail)

    def trace(self, calls: Iterable[ModelCall]) -> None:
        self._detail.calls += calls

    async def locally(self, work: "LocalWork") -> ModelCall:
        return self._traced(await self.models.locally(work))

    def _traced(self, call: ModelCall) -> ModelCall:
        self._detail.calls.append(call)
        if call.error:
            raise NodeError(call.error)
        return call

    async def run_graph(
        self, name: str, runs: Mapping[str, Mapping[str, Json]], sample: int | None = None
    ) -> list[dict[str, Outcome]]:
        executors = self._executor.inside(self._step.name, name, runs)
        if sample is not None:
            executors = [executor.sampling(sample) for executor in executors]
        plan, work = self._executor.planner.plan(name), zip(executors, runs.values(), strict=True)
        if plan.waits:
            import asyncio

            traces = await asyncio.gather(*(executor.run(plan, inputs) for executor, inputs in work))
        else:
            traces = [executor.run_pure(plan, inputs) for executor, inputs in work]
        self._detail.children += (Child(label, name, trace) for label, trace in zip(runs, traces, strict=True))
        return [outcomes(plan, trace) for trace in traces]

    async def run_group(
        self, written: str, given: Mapping[str, Json], *, held: bool
    ) -> tuple[list[Member], list[CaseSpan]]:
        planner = self._executor.planner
        group = planner.group(written, held=held)
        if held and not group.askers.keys() <= planner.catalog.held.keys():
            raise NodeError("Checks that ask a model or run a graph must stand in the case's own expected.checks.")
        plan = group.plan
        (executor,) = self._executor.inside(self._step.name, plan.name, [self._step.name])
        trace = await executor.run(plan, given)
        members, spans = read_group(group, trace, given)
        self._detail.children.append(Child(self._step.name, plan.name, trace, GroupRun(written, plan.shape, members)))
        return members, spans

    def explain(self, port: str, reason: str) -> None:
        if reason:
            self._detail.reasons[port] = reason
