"""Calling a suite's outside target."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from secrets import token_hex
from time import perf_counter
from typing import NamedTuple

from workbench.document.case import as_part
from workbench.document.targets import CommandTarget, HttpTarget, OutsideTarget, PythonTarget
from workbench.document.values import Json
from workbench.models.keys import checked_key
from workbench.models.secrets import Secrets, model_keys
from workbench.models.settings import ModelSettings
from workbench.models.side_loop import SideLoop
from workbench.runs.targets.answers import TargetAnswer, reports_parts, split_answer
from workbench.runs.targets.base import Caller, TargetError


class TargetReply(NamedTuple):
    """What came of one call."""

    output: Json
    """As the target gave it, with any key that it gave away."""
    fault: str
    """Why there is no output. Keys are masked here."""
    seconds: float


class Outside:
    def __init__(self, target: OutsideTarget, folder: Path, settings: ModelSettings) -> None:
        """Raises a WorkbenchError where a header or a file is lacking. Nothing is started until the first call."""
        self.target, self._folder = target, folder
        self._caller: Caller | None = None
        self._side: SideLoop | None = None
        if isinstance(target, PythonTarget):
            source = target.python.rpartition(":")[0]
            if source.endswith(".py") and not (folder / source).is_file():
                raise TargetError(f"The target's file {source} does not exist. Paths start at the project's folder.")
        used = target.variables if isinstance(target, HttpTarget) else []
        for name in used:
            if name.upper() in {key.upper() for key in settings.key_variables()}:
                raise TargetError(f"{name} is a model's key, which a project cannot send anywhere.")
            if not checked_key(os.environ.get(name, "").strip(), name):
                raise TargetError(f"The target's headers need the environment variable {name}.")
        self.secrets = model_keys(settings) | Secrets(os.environ[name].strip() for name in used)

    @asynccontextmanager
    async def session(self, name: str) -> AsyncIterator[str]:
        """The id is new each time, or a target that remembers would go on with the conversation of an earlier run."""
        session = token_hex(len(name) // 2)
        yield session
        # A conversation that was cancelled is ended by `aclose`.
        if self._side:
            await self._side.run(partial(self._end_session, session))

    async def answer(self, given: dict[str, Json], session: str = "", recorded: Json = None) -> TargetAnswer:
        """One call, with the output apart from what is reported beside it."""
        output, fault, seconds = await self.call(given, session, recorded)
        if isinstance(output, dict) and reports_parts(output):
            return TargetAnswer(*split_answer(output), seconds=seconds)
        return TargetAnswer(None if fault else as_part(output), fault=fault, seconds=seconds)

    async def call(self, given: dict[str, Json], session: str = "", recorded: Json = None) -> TargetReply:
        """The target's answer to one input."""
        self._side = self._side or SideLoop()
        return await self._side.run(partial(self._timed_call, given, session, recorded))

    async def aclose(self) -> None:
        """End the calls in flight, and the target's processes and connections."""
        side, self._side = self._side, None
        if side:
            await side.aclose(self._disconnect)

    async def _timed_call(self, given: dict[str, Json], session: str, recorded: Json) -> TargetReply:
        self._caller = self._caller or self._connect()
        output, fault, started = None, "", perf_counter()
        try:
            output = await self._caller.call(given, session, recorded)
        except TimeoutError:
            fault = f"It did not answer within {self.target.timeout:g} seconds."
        except TargetError as error:
            fault = self.secrets.masked(str(error))
        return TargetReply(output, fault, perf_counter() - started)

    async def _end_session(self, session: str) -> None:
        if self._caller:
            self._caller.end_session(session)

    async def _disconnect(self) -> None:
        caller, self._caller = self._caller, None
        if caller:
            await caller.aclose()

    def _connect(self) -> Caller:
        match target := self.target:
            case PythonTarget():
                from workbench.runs.targets.python import PythonCaller

                return PythonCaller(target, self._folder)
            case CommandTarget():
                from workbench.runs.targets.command import CommandCaller

                return CommandCaller(target, self._folder)
            case HttpTarget():
                from workbench.runs.targets.web import HttpCaller, filled_headers

                return HttpCaller(target, filled_headers(target))
