"""What is asked of a model, and the record of what came back."""

from typing import Literal

import msgspec

from workbench.document.errors import WorkbenchError


class Message(msgspec.Struct, frozen=True):
    role: Literal["system", "user", "assistant"]
    content: str


class Request(msgspec.Struct, frozen=True, omit_defaults=True):
    messages: tuple[Message, ...]
    max_tokens: int = 4096
    temperature: float | None = None
    sample: tuple[int, ...] = ()
    """Not sent. It tells apart equal requests that must each be asked, such as a case's repeats."""


class ModelCall(msgspec.Struct, frozen=True, omit_defaults=True):
    """One exchange, as the trace keeps it. A call that failed has an `error` and whatever did arrive."""

    model: str
    messages: tuple[Message, ...]
    text: str = ""
    raw: str = ""
    error: str = ""
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = 0.0
    """In US dollars, or None where it is unknown."""
    cached: bool = False
    decided_by: str = ""
    """For the local judge: an exact rule, or its model with a `margin`."""
    margin: float | None = None


class ModelSetupError(WorkbenchError):
    """A model cannot be used as things are set up, such as for want of a key."""
