"""A program that is started for each case, with no shell."""

import asyncio
from contextlib import aclosing
from pathlib import Path

import msgspec

from workbench.document.targets import CommandTarget
from workbench.document.values import Json
from workbench.runs.targets.base import read_output
from workbench.runs.targets.process import Child


class CommandCaller:
    def __init__(self, target: CommandTarget, folder: Path) -> None:
        self._target, self._folder = target, folder

    async def call(self, given: dict[str, Json]) -> Json:
        async with aclosing(await Child.start(self._target.command, self._folder)) as child:
            child.stdin.write(msgspec.json.encode(given) + b"\n")
            child.stdin.write_eof()
            async with asyncio.timeout(self._target.timeout):
                return read_output(await child.whole_output())

    async def aclose(self) -> None:
        """Each call closes its own process."""
