"""A Python callable, in worker processes that each take one case at a time."""

import asyncio
import sys
from pathlib import Path

import msgspec

from workbench.document.targets import PythonTarget
from workbench.document.values import Json, parse_json
from workbench.runs.targets.base import TargetError, arguments_in
from workbench.runs.targets.process import ChildProcess

_WORKER = Path(__file__).with_name("python_worker.py")
_LEAST_SECONDS_TO_IMPORT = 60


class PythonCaller:
    def __init__(self, target: PythonTarget, folder: Path) -> None:
        self._target, self._folder = target, folder
        self._idle: list[ChildProcess] = []
        self._held: dict[str, ChildProcess] = {}
        """The worker of each conversation, between its turns."""
        self._cannot_load = ""

    async def call(self, given: dict[str, Json], session: str = "", recorded: Json = None) -> Json:
        arguments = arguments_in(given, self._target.arguments) or [given]
        child = self._held.pop(session, None) or await self._free_worker()
        try:
            child.stdin.write(msgspec.json.encode(arguments) + b"\n")
            answer = await _answer(child, self._target.timeout)
        except BaseException:
            await child.aclose()
            raise
        if session:
            self._held[session] = child
        else:
            self._idle.append(child)
        if "error" in answer:
            raise TargetError(answer["error"])
        return answer["output"]

    def end_session(self, session: str) -> None:
        if child := self._held.pop(session, None):
            self._idle.append(child)

    async def aclose(self) -> None:
        idle, self._idle, self._held = [*self._idle, *self._held.values()], [], {}
        await asyncio.gather(*(child.aclose() for child in idle))

    async def _free_worker(self) -> ChildProcess:
        return self._idle.pop() if self._idle else await self._start()

    async def _start(self) -> ChildProcess:
        if self._cannot_load:
            raise TargetError(self._cannot_load)
        interpreter = self._target.interpreter or sys.executable
        child = await ChildProcess.start([interpreter, str(_WORKER), self._target.python], self._folder)
        try:
            answer = await _answer(child, max(self._target.timeout, _LEAST_SECONDS_TO_IMPORT))
            if "error" in answer:
                self._cannot_load = f"{self._target.python} could not be loaded. {answer['error']}"
                raise TargetError(self._cannot_load)
        except BaseException:
            await child.aclose()
            raise
        return child


async def _answer(child: ChildProcess, seconds: float) -> dict[str, Json]:
    async with asyncio.timeout(seconds):
        line = await child.line()
    try:
        answer: dict[str, Json] = parse_json(line)
    except ValueError as error:
        raise TargetError(f"Its output is not JSON: {error}.") from None
    return answer
