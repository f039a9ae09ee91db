"""A process that ends the targets' process groups if this program is killed, and so cannot end them itself."""

import atexit
import os
import signal
import subprocess
import sys
from contextlib import suppress
from functools import cache


class ProcessGroup:
    """A process group, which ends when this is closed, or this program ends in any way."""

    def __init__(self, number: int) -> None:
        self._number = number
        _tell(number)

    def close(self) -> None:
        """End all of its processes. Its number may then go to another group, so the guardian forgets it."""
        _end(self._number)
        _tell(-self._number)


def _end(group: int) -> None:
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(group, signal.SIGKILL)


def _tell(number: int) -> None:
    with suppress(OSError):
        os.write(_pipe(), b"%d\n" % number)


@cache
def _pipe() -> int:
    line = [sys.executable, "-I", "-S", __file__]
    null = subprocess.DEVNULL
    guardian = subprocess.Popen(line, stdin=subprocess.PIPE, stdout=null, stderr=null, start_new_session=True)
    assert guardian.stdin
    atexit.register(_dismiss, guardian)
    return guardian.stdin.fileno()


def _dismiss(guardian: "subprocess.Popen[bytes]") -> None:
    # A child that this program forked may still hold the pipe open.
    with suppress(subprocess.TimeoutExpired):
        guardian.communicate(timeout=1)


def _guard() -> None:
    groups: set[int] = set()
    for number in map(int, sys.stdin):
        if number > 0:
            groups.add(number)
        else:
            groups.discard(-number)
    for group in groups:
        _end(group)


if __name__ == "__main__":
    _guard()
