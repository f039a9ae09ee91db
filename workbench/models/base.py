"""What is asked of a model, and the record of what came back."""

from typing import Literal

import msgspec

from workbench.document.errors import WorkbenchError

TOOL_CHOICES = ("auto", "none", "required")
DEFAULT_MAX_TOKENS = 4096

Effort = Literal["auto", "none", "minimal", "low", "medium", "high", "xhigh", "max"]


class Tool(msgspec.Struct, frozen=True):
    name: str
    description: str
    parameters: str
    """A JSON Schema. JSON is kept as text here, so that a request can be hashed."""


class ToolCall(msgspec.Struct, frozen=True):
    name: str
    arguments: str
    """A JSON object, as text."""
    id: str


class Message(msgspec.Struct, frozen=True, omit_defaults=True):
    role: Literal["system", "user", "assistant", "tool"]
    content: str
    tool_calls: tuple[ToolCall, ...] = ()
    tool_call_id: str = ""
    reasoning: str = ""
    """What the provider wants back with these tool calls, as its client packed it."""


class Request(msgspec.Struct, frozen=True, omit_defaults=True):
    messages: tuple[Message, ...]
    max_tokens: int = DEFAULT_MAX_TOKENS
    temperature: float | None = None
    sample: tuple[int, ...] = ()
    """Not sent. It tells apart equal requests that must each be asked, such as a case's repeats."""
    tools: tuple[Tool, ...] = ()
    tool_choice: str = "auto"
    """One of TOOL_CHOICES, or a tool's name."""
    top_p: float | None = None
    stop: tuple[str, ...] = ()
    seed: int | None = None
    json: bool = False
    schema: str = ""
    """The JSON Schema that a `json` reply should keep to."""
    effort: str = ""
    """How hard the model should reason. Empty leaves that to the model."""

    def asking(self, messages: tuple[Message, ...], sample: tuple[int, ...] = ()) -> "Request":
        """The same settings, for these messages."""
        return msgspec.structs.replace(self, messages=messages, sample=sample)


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
    tool_calls: tuple[ToolCall, ...] = ()
    reasoning: str = ""
    """As in a Message."""
    seconds: float | None = None
    """How long the model took to give the reply, also where it is now cached."""
    saved: float | None = None
    """What a cached reply cost when it was asked for."""
    declined: bool = False
    """The `error` is the model's answer to this one question, such as an abstention, and not a failure to ask it."""
    handed_on: str = ""
    """In a role that lists several models, why the question went on to the next."""
    decided: bool = False
    """In such a role, this model's answer is the one that stood."""
    spared: str = ""
    """The paid model that was not asked, because this one decided for nothing."""

    @property
    def full_cost(self) -> float | None:
        """What the reply cost when it was asked for, whether or not it now came from the cache."""
        return self.saved if self.cached else self.cost


class ModelSetupError(WorkbenchError):
    """A model cannot be used as things are set up, such as for want of a key."""
