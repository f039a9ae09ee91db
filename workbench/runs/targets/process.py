"""A child process that cannot outlive its use, nor fill the memory."""

import asyncio
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import cast

from workbench.runs.targets import guardian, windows
from workbench.runs.targets.base import LONGEST_COMPLAINT, MAX_OUTPUT_BYTES, TOO_LARGE, TargetError

_ON_WINDOWS = sys.platform == "win32"


class ChildProcess(asyncio.SubprocessProtocol):
    def __init__(self, encoding: str) -> None:
        self.output = bytearray()
        self._encoding = encoding
        self._complaint = b""
        self._news = asyncio.Event()
        self._ended = asyncio.Event()
        self._family: guardian.ProcessGroup | windows.JobObject | None = None

    @classmethod
    async def start(cls, arguments: Sequence[str], folder: Path, encoding: str = "utf-8") -> "ChildProcess":
        """Start a program whose standard streams are in this encoding. Raises TargetError."""
        program, *rest = arguments
        if Path(program).name != program:
            program = str(folder / Path(program).expanduser())
        line = windows.command_line(program, rest) if _ON_WINDOWS else [program, *rest]
        try:
            transport, child = await asyncio.get_running_loop().subprocess_exec(
                partial(cls, encoding),
                *line,
                cwd=folder,
                # On a pipe, Python would use the system's code page.
                env=os.environ | {"PYTHONIOENCODING": encoding},
                start_new_session=True,
                creationflags=windows.CREATION_FLAGS if _ON_WINDOWS else 0,
            )
            if _ON_WINDOWS:
                child._join_job(transport.get_pid())
        except (OSError, ValueError) as error:
            raise TargetError(f'"{arguments[0]}" could not be started: {getattr(error, "strerror", error)}.') from None
        return child

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.SubprocessTransport, transport)
        self.stdin = cast(asyncio.WriteTransport, self._transport.get_pipe_transport(0))
        if not _ON_WINDOWS:
            self._family = guardian.ProcessGroup(self._transport.get_pid())

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd == 2:
            self._complaint = (self._complaint + data)[-LONGEST_COMPLAINT:]
        elif len(self.output) <= MAX_OUTPUT_BYTES:
            self.output += data
            if b"\n" in data or len(self.output) > MAX_OUTPUT_BYTES:
                self._news.set()

    def process_exited(self) -> None:
        # What it started would keep the pipes open.
        self._kill()

    def connection_lost(self, exc: Exception | None) -> None:
        self._ended.set()
        self._news.set()

    async def line(self) -> bytes:
        while not self.output.endswith(b"\n"):
            if self._ended.is_set():
                raise self._failure()
            await self._wait()
        line, self.output = bytes(self.output), bytearray()
        return line

    async def whole_output(self) -> bytes:
        while not self._ended.is_set():
            await self._wait()
        if self._transport.get_returncode():
            raise self._failure()
        return bytes(self.output)

    async def aclose(self) -> None:
        self._kill()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._ended.wait(), 0.5)
        self._transport.close()

    async def _wait(self) -> None:
        await self._news.wait()
        self._news.clear()
        if len(self.output) > MAX_OUTPUT_BYTES:
            raise TargetError(TOO_LARGE)

    def _failure(self) -> TargetError:
        complaint = self._complaint.decode(self._encoding, errors="replace").strip()
        return TargetError(f"It exited with status {self._transport.get_returncode()}. {complaint}".strip())

    def _join_job(self, pid: int) -> None:
        try:
            self._family = windows.JobObject(pid)
        except OSError:
            self._transport.close()
            raise

    def _kill(self) -> None:
        family, self._family = self._family, None
        if family:
            family.close()
