"""An outside target between the graphs that make what it is given and read what it gives."""

from contextlib import AbstractAsyncContextManager
from typing import TYPE_CHECKING

from workbench.document.errors import WorkbenchError
from workbench.document.targets import WHOLE_INPUT
from workbench.document.values import Json
from workbench.engine.execute import Executor
from workbench.engine.trace import Child
from workbench.runs.targets.answers import TargetAnswer
from workbench.runs.targets.graph import read_outputs

if TYPE_CHECKING:
    from workbench.runs.targets.outside import Outside


class AdaptedAnswerer:
    def __init__(self, outside: "Outside", executor: Executor) -> None:
        self._outside, self._executor = outside, executor

    def session(self, name: str) -> AbstractAsyncContextManager[str]:
        """That of the target."""
        return self._outside.session(name)

    async def answer(self, given: dict[str, Json], session: str = "", recorded: Json = None) -> TargetAnswer:
        """Nothing is sent where the first graph fails. The time is the target's alone."""
        target, answer = self._outside.target, TargetAnswer()
        runs: list[Child] = []
        try:
            sent = given
            if target.before:
                sent, _ = await self._run("before", target.before, {**given, WHOLE_INPUT: given}, runs)
            if target.after:
                reply, answer.fault, answer.seconds = await self._outside.call(sent, session, recorded)
                if not answer.fault:
                    inputs = {"reply": reply, "sent": sent, WHOLE_INPUT: given}
                    answer.made, answer.reported = await self._run("after", target.after, inputs, runs)
            else:
                answer = await self._outside.answer(sent, session, recorded)
        except WorkbenchError as error:
            answer.fault = str(error)
        answer.earlier = runs
        return answer

    async def _run(
        self, label: str, graph: str, inputs: dict[str, Json], runs: list[Child]
    ) -> tuple[dict[str, Json], dict[str, Json]]:
        plan = self._executor.planner.plan(graph)
        trace = await self._executor.run(plan, inputs)
        runs.append(Child(label, graph, trace))
        return read_outputs(plan, trace)
