"""A graph of the project as the target."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from time import perf_counter

from workbench.document.errors import WorkbenchError
from workbench.document.targets import WHOLE_INPUT
from workbench.document.values import Json
from workbench.engine.execute import Executor
from workbench.engine.outcomes import outcomes
from workbench.engine.plan import Plan
from workbench.engine.trace import Trace, calls_in
from workbench.nodes.base import Halt
from workbench.runs.targets.answers import TargetAnswer, graph_usage, reports_parts, split_answer


class GraphAnswerer:
    def __init__(self, plan: Plan, executor: Executor) -> None:
        self._plan, self._executor = plan, executor

    @asynccontextmanager
    async def session(self, name: str) -> AsyncIterator[str]:
        """A graph remembers nothing, so it can have the same id in every run, and its prompts stay cached."""
        yield name

    async def answer(self, given: dict[str, Json], session: str = "", recorded: Json = None) -> TargetAnswer:
        """Run the graph once."""
        answer, started = TargetAnswer(graph=self._plan.name), perf_counter()
        try:
            answer.trace = await self._executor.run(self._plan, {**given, WHOLE_INPUT: given})
            answer.made, reported = read_outputs(self._plan, answer.trace)
            usage = graph_usage(calls_in(answer.trace.details.values()))
            answer.reported = reported | {"usage": usage | reported.get("usage", {})}
        except WorkbenchError as error:
            answer.fault = str(error)
        answer.seconds = perf_counter() - started
        return answer


def read_outputs(plan: Plan, trace: Trace) -> tuple[dict[str, Json], dict[str, Json]]:
    """The output, and the parts beside it. The Outputs that the graph has decide, whichever of them were reached."""
    values = {name: reached.value for name, reached in outcomes(plan, trace).items()}
    halts = [value for value in values.values() if isinstance(value, Halt)]
    if errors := [halt for halt in halts if halt.cause == "error"]:
        raise WorkbenchError(str(errors[0]))
    if len(halts) == len(values):
        raise WorkbenchError(f"It reached no Output. {halts[0]}")
    answer = {name: value for name, value in values.items() if not isinstance(value, Halt)}
    if not reports_parts(values):
        return answer, {}
    if "output" not in answer:
        raise WorkbenchError(f'It did not reach the Output "output". {values["output"]}')
    return split_answer(answer)
