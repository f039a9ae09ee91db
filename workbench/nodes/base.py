"""How a node type is declared: its settings, its ports and one function."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, Protocol, TypeAlias

import msgspec

from workbench.checks.text.places import MAX_PLACES, Place
from workbench.document.values import Json, brief, same
from workbench.models.base import ModelCall, Request
from workbench.nodes.ports import Port, Ports

if TYPE_CHECKING:
    from workbench.models.hub import Models, Reader
    from workbench.models.local_worker import LocalWork

Editor: TypeAlias = Literal["", "text", "code", "graph", "role", "tools"]
Family: TypeAlias = Literal["Graph", "Data", "Checks", "Logic", "Models"]
STEP_PARTS: tuple[Literal["messages", "tool_calls"], ...] = ("messages", "tool_calls")
"""The parts of a case that hold an agent's steps."""


def setting(doc: str, editor: Editor = "", **limits: Any) -> msgspec.Meta:
    """Annotates a field. `text` and `code` editors have several lines; `graph` and `role` name the project's."""
    return msgspec.Meta(description=doc, extra={"editor": editor}, **limits)


class Spec(NamedTuple):
    type: str
    title: str
    family: Family
    icon: str
    """A Material Design Icons name."""
    inputs: tuple[Port, ...] = ()
    outputs: tuple[Port, ...] = ()
    delegates: bool = False
    """The node waits only for the graphs that it calls, so it is a plain call when they are."""
    works_locally: bool = False
    """The node can do with the local judge, which cannot chat."""
    words: tuple[str, ...] = ()
    """Users' own words for what the node does, by which a search finds it."""


class Site(NamedTuple):
    """What a node's ports may depend on, besides its settings."""

    wired: Collection[str] = ()
    graph_ports: Callable[[str], Ports] = lambda name: Ports()


class Halt(msgspec.Struct, frozen=True, omit_defaults=True):
    """Stands in for a value that never came. A node may return one for any output; the engine adds the origin."""

    cause: Literal["error", "skipped"]
    message: str = ""
    node: str = ""
    port: str = ""

    def __str__(self) -> str:
        if self.cause == "error":
            return f"{self.node}: {self.message}"
        return f'The branch "{self.node}.{self.port}" was not taken' + (f": {self.message}" if self.message else ".")


class CaseSpan(msgspec.Struct, frozen=True, gc=False, omit_defaults=True):
    """The characters of a case that a verdict rests on, from `start` up to `end`."""

    part: Literal["output", "context", "messages", "tool_calls"]
    start: int
    end: int
    item: int | None = None
    """Which text, from 0, where the part is a list; or which step of `messages` or `tool_calls`, marked whole."""
    kind: Literal["fault", "support"] | None = None
    """Where a node does not say, it follows from the verdict."""


class Outcome(NamedTuple):
    """What reached a graph's output, and why if it is a failed check."""

    value: Json | Halt
    reason: str = ""
    left_out: bool = False
    """The output is optional and its branch was not taken."""
    score: float | None = None


class Context(Protocol):
    """What an async node is given before its inputs. All that goes through it is traced."""

    @property
    def ports(self) -> Ports: ...

    async def chat(self, role: str, request: Request, read: "Reader" = str) -> str:
        """The reply's text. A reply for which `read` raises a WorkbenchError is not cached."""

    def is_local(self, role: str) -> bool:
        """Whether the role has the local judge and no other model."""

    @property
    def models(self) -> "Models":
        """For what is known of the models. A call that is made through it is not traced."""

    def with_model(self, role: str, model: str, calls: list[ModelCall]) -> "Context":
        """A context in which the role has this model alone. Its calls go to `calls`, to be given to `trace`."""

    def trace(self, calls: Iterable[ModelCall]) -> None:
        """Keep these among the node's calls."""

    async def locally(self, work: "LocalWork") -> ModelCall:
        """Do work that may need the local judge's model, on that model's thread."""

    async def run_graph(
        self, name: str, runs: Mapping[str, Mapping[str, Json]], sample: int | None = None
    ) -> list[dict[str, Outcome]]:
        """Run a graph once for each labelled set of inputs. Calls with another `sample` share no model's reply."""

    def explain(self, port: str, reason: str) -> None:
        """Give the reason for one output's value."""


class ToolContext(Context, Protocol):
    """The engine's Context, for a node that offers a model tools."""

    async def converse(self, role: str, request: Request, read: "Reader" = str) -> ModelCall:
        """The whole reply, tool calls included."""


class NodeType(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, dict=True):
    """Fields are settings and the docstring is the help text.

    `run` takes the inputs in port order and returns the output, or a tuple where there are several.
    It raises NodeError when it cannot. An async `run` takes a Context first.
    """

    spec: ClassVar[Spec]
    run: ClassVar[Callable[..., Any]]

    def ports(self, site: Site) -> Ports:
        return Ports(self.spec.inputs, self.spec.outputs)

    def check(self) -> None:
        """Raise NodeError if the settings cannot work."""

    def chats(self) -> bool:
        """Whether its roles must be chat models, which the local judge is not."""
        return not self.spec.works_locally

    def request(self) -> Request:
        """What its settings ask of a model, with no messages yet. It is checked against the model before a run."""
        return Request(())

    def validators(self) -> tuple[str, ...]:
        """Those of its graphs that must keep a validator's contract."""
        return ()

    def keeps_wrapper(self, port: Port) -> bool:
        """Whether this input takes a case's plain part as `{"value": part}`. Other inputs are given the part itself.

        Nodes that only route a value keep it, since what comes after them may ask for `value`.
        """
        return self.spec.family in ("Graph", "Logic") and port.kind == "any"

    def summary(self) -> str:
        """The settings in a few words, for the canvas."""
        changed: dict[str, Json] = msgspec.to_builtins(self)
        words = (_in_words(name, value) for name, value in changed.items())
        return ", ".join(words)

    def places(self, inputs: Sequence[Json]) -> list[tuple[int, int]]:
        """Where in its first input, a text, it found what it looks for. This is asked only when a check fails.

        A node that cannot tell so from its inputs alone gives an output named `spans` instead.
        """
        return []

    def blame(self, inputs: Sequence[Json], result: Json) -> list[int]:
        """Which inputs explain the result, for a node with no `reason` output of its own."""
        return [index for index, value in enumerate(inputs) if same(value, result)]


def _in_words(name: str, value: Json) -> str:
    if isinstance(value, str):
        return " ".join(value[:200].split())
    return name.replace("_", " ") if value is True else f"{name.replace('_', ' ')} {brief(value)}"


# Enough of a value to show a judge's sentence of reasoning whole.
REASON_LENGTH = 400

RESULT = Port("result", "boolean", "Whether the check holds.")
REASON = Port("reason", "string", "Why. An Output shows it without a wire.")
SPANS = Port("spans", "list", "The places that the verdict rests on.")


def marks(places: Iterable[Place], item: int | None = None) -> list[Json]:
    """Spans in the node's first input, or in one item of it. They name no part, since a node may read any."""
    return [{"start": start, "end": end, "item": item} for start, end in islice(places, MAX_PLACES)]
