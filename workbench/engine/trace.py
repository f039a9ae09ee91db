"""What happened in one run of a graph.

A Trace is compact: flat lists that only make sense beside the graph's Shape, which a run stores once.
`read_trace` joins the two for people.
"""

from collections.abc import Iterable, Iterator
from typing import Literal, TypeAlias

import msgspec

from workbench.document.values import Json
from workbench.models.base import ModelCall
from workbench.nodes.base import Halt
from workbench.nodes.families.check_group import Member

State: TypeAlias = Literal["ok", "error", "blocked", "skipped"]


class GroupRun(msgspec.Struct):
    """What one run of a Check Group keeps, since its members are not a graph of the project."""

    written: str
    """The members, as JSON."""
    shape: "Shape"
    members: list[Member]


class Child(msgspec.Struct, array_like=True, omit_defaults=True):
    """One run of a subgraph, or of a group's members."""

    label: str
    graph: str
    trace: "Trace"
    group: GroupRun | None = None


class Detail(msgspec.Struct, omit_defaults=True):
    calls: list[ModelCall] = []
    children: list[Child] = []
    reasons: dict[str, str] = {}


class Trace(msgspec.Struct, array_like=True):
    values: list[Json]
    """By slot: one for each output of each node."""
    nanoseconds: list[int]
    """By node."""
    halts: dict[int, Halt]
    """By slot, for the values that never came."""
    details: dict[int, Detail]
    """By node."""


class NodeShape(msgspec.Struct, frozen=True, omit_defaults=True):
    name: str
    inputs: dict[str, int]
    """The slot that each wired input reads."""
    outputs: dict[str, int]
    constants: dict[str, Json] = {}
    """Inputs that a setting supplies."""
    parts: dict[str, int] = {}
    """For a check, the slot of each part of the case that it reads."""
    own: dict[str, int] = {}
    """For a check, the outputs as its type gave them, before `not`."""


Shape: TypeAlias = list[NodeShape]


class NodeTrace(msgspec.Struct, frozen=True):
    """`blocked` means an error upstream; `skipped` a branch not taken. An Output node's one output is `value`."""

    state: State
    message: str
    inputs: dict[str, Json | Halt]
    outputs: dict[str, Json | Halt]
    seconds: float
    calls: list[ModelCall]
    children: list[Child]


def read_trace(shape: Shape, trace: Trace) -> dict[str, NodeTrace]:
    def read(slots: dict[str, int]) -> dict[str, Json]:
        return {port: trace.halts.get(slot) or trace.values[slot] for port, slot in slots.items()}

    nodes = {}
    for index, node in enumerate(shape):
        outputs = read(node.outputs)
        detail = trace.details.get(index) or Detail()
        state, message = _state(node.name, list(outputs.values()), ran_graph=bool(detail.children))
        inputs, seconds = read(node.inputs) | node.constants, trace.nanoseconds[index] / 1e9
        nodes[node.name] = NodeTrace(state, message, inputs, outputs, seconds, detail.calls, detail.children)
    return nodes


def calls_in(details: Iterable[Detail | NodeTrace]) -> Iterator[ModelCall]:
    """Those of subgraphs included."""
    for detail in details:
        yield from detail.calls
        for child in detail.children:
            yield from calls_in(child.trace.details.values())


def _state(name: str, outputs: list[Json], *, ran_graph: bool) -> tuple[State, str]:
    if not outputs or not all(isinstance(value, Halt) for value in outputs):
        return "ok", ""
    halt: Halt = next((halt for halt in outputs if halt.cause == "error"), outputs[0])
    if halt.cause == "skipped" and ran_graph and halt.node == name:
        # The node ran. The branch that was not taken is inside it.
        return "ok", halt.message
    if halt.cause == "skipped":
        return "skipped", str(halt)
    return ("error", halt.message) if halt.node == name else ("blocked", str(halt))
