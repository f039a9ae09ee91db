"""One piece of work in a trace, whichever tool recorded it."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal, TypeAlias

from workbench.document.values import Json

Kind: TypeAlias = Literal["model", "tool", "retriever", "agent", "other", "message"]

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("llm", "generation", "chat", "text_completion", "generate_content"), "model"),
    **dict.fromkeys(("tool", "execute_tool"), "tool"),
    **dict.fromkeys(("retriever", "retrieval"), "retriever"),
    **dict.fromkeys(("agent", "invoke_agent"), "agent"),
}


@dataclass(slots=True)
class TraceSpan:
    """A `message` is no work, but one message of the model span that has the same id."""

    trace: str
    id: str
    parent: str = ""
    kind: Kind = "other"
    name: str = ""
    start: float = 0
    """In seconds since 1970, or 0 where it was not recorded."""
    end: float = 0
    input: Json = None
    """A model's request, a tool's arguments or an agent's question. None where it was not recorded."""
    output: Json = None
    error: str = ""
    model: Json = None
    tokens: tuple[int | None, int | None] = (None, None)
    tags: list[Json] = field(default_factory=list)


def kind_named(name: Json) -> Kind:
    """The kind that any of the conventions means by this word."""
    return _KINDS.get(str(name).lower(), "other")


def seconds_at(written: Json) -> float:
    """An ISO time, which is in UTC unless it says otherwise. Raises ValueError."""
    if not written:
        return 0
    time = datetime.fromisoformat(written)
    # Some exporters write the year 1 for a time that is not known.
    return max((time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp(), 0)
