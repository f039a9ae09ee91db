"""What the three kinds of outside target have in common."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Protocol

from workbench.document.errors import WorkbenchError, did_you_mean
from workbench.document.values import Json, parse_json

MAX_OUTPUT_BYTES = 50_000_000
TOO_LARGE = f"Its output is over {MAX_OUTPUT_BYTES // 10**6} MB."
LONGEST_COMPLAINT = 2000


class TargetError(WorkbenchError):
    """The system under test gave no output."""


class Caller(Protocol):
    async def call(self, given: dict[str, Json], session: str = "", recorded: Json = None) -> Json:
        """Raises TargetError, or TimeoutError after the target's time-out. Calls of one `session` come in turn."""

    def end_session(self, session: str) -> None:
        """Let go of what was kept for a conversation."""

    async def aclose(self) -> None: ...


def arguments_in(given: dict[str, Json], names: Sequence[str]) -> list[Json]:
    """The values of the fields that a target takes as its arguments. Raises TargetError."""
    for name in names:
        if name not in given:
            raise TargetError(f'Its argument "{name}" is no field of what it is given.{did_you_mean(name, given)}')
    return [given[name] for name in names]


def decoded(data: bytes, encoding: str = "utf-8-sig") -> str:
    """The text that these bytes hold. Raises TargetError."""
    try:
        return data.decode(encoding)
    except (UnicodeError, LookupError) as error:
        raise TargetError(f"Its output is not text: {error}.") from None


def output_of_text(text: str) -> Json:
    """A JSON object, list or string is read as one. All else is text, so `1.50` stays as it was written."""
    if text.lstrip().startswith(("{", "[", '"')):
        with suppress(ValueError):
            return parse_json(text)
    return text.removesuffix("\n").removesuffix("\r")
