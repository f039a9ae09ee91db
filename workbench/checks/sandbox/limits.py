"""What one script may use, and how its faults are worded."""

from workbench.document.errors import WorkbenchError

SECONDS = 1.0
GRACE_SECONDS = 0.25
"""The engines do not look at the clock in all of their native code, so a worker that is this late is ended."""
MEMORY_BYTES = 128 << 20
OUTPUT_CHARACTERS = 10_000_000
CODE_CHARACTERS = 200_000

TOO_SLOW = f"The code ran for more than {SECONDS:g} second and was stopped."
TOO_BIG = f"The code needed more than {MEMORY_BYTES >> 20} MB of memory and was stopped."
TOO_MUCH = f"The code returned more than {OUTPUT_CHARACTERS:,} characters of JSON."
CRASHED = "The code crashed its sandbox, which too much memory or nesting can do."

_LONGEST_MESSAGE = 500


class ScriptError(WorkbenchError):
    """The script could not be read, failed, or went past a limit."""


def fault_at(code: str, lines: list[int], message: str) -> ScriptError:
    """`lines` are those of the call stack, innermost first. Any past the end of the code are not the user's."""
    message = message if len(message) <= _LONGEST_MESSAGE else message[: _LONGEST_MESSAGE - 1] + "…"
    own = [line for line in lines if 1 <= line <= code.count("\n") + 1]
    return ScriptError(f"Line {own[0]}: {message}" if own else message)


def syntax_fault(code: str, line: int, message: str) -> ScriptError:
    """Something left open is found only after the last line, and is reported on it."""
    return fault_at(code, [min(line, code.rstrip().count("\n") + 1)], message)
