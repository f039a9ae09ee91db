"""A program that is started for each case, with no shell."""

import asyncio
import json
from contextlib import aclosing
from pathlib import Path

import msgspec

from workbench.document.encoding import MARK
from workbench.document.targets import CommandTarget
from workbench.document.values import Json, to_text
from workbench.runs.targets.base import TargetError, arguments_in, output_of_text
from workbench.runs.targets.process import ChildProcess


class CommandCaller:
    def __init__(self, target: CommandTarget, folder: Path) -> None:
        self._target, self._folder = target, folder

    async def call(self, given: dict[str, Json], session: str = "", recorded: Json = None) -> Json:
        target = self._target
        arguments = [to_text(value, -1) for value in arguments_in(given, target.arguments)]
        line, folder = [*target.command, *arguments], self._folder / target.folder
        async with aclosing(await ChildProcess.start(line, folder, target.encoding or "utf-8")) as child:
            if not arguments:
                child.stdin.write(self._encoded(given))
            child.stdin.write_eof()
            async with asyncio.timeout(target.timeout):
                output = await child.whole_output()
        text = self._decoded(output).replace("\r\n", "\n")
        return text if target.after else output_of_text(text)

    def end_session(self, session: str) -> None:
        """Nothing is kept between calls."""

    async def aclose(self) -> None:
        """Each call closes its own process."""

    def _encoded(self, given: dict[str, Json]) -> bytes:
        if not self._target.encoding:
            return msgspec.json.encode(given) + b"\n"
        # JSON's escapes carry the characters that a code page lacks.
        return f"{json.dumps(given, separators=(',', ':'))}\n".encode(self._target.encoding)

    def _decoded(self, output: bytes) -> str:
        try:
            return output.decode(self._target.encoding or "utf-8").removeprefix(MARK)
        except UnicodeError as error:
            raise TargetError(
                f"Its output is not text in {self._target.encoding or 'UTF-8'}: {error}. Have the program write "
                "UTF-8, or set the target's encoding to the one that it writes, such as cp1252."
            ) from None
