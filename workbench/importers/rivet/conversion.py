"""One Rivet node on its way to being one or more of ours."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

import msgspec

from workbench.document.model import Wire
from workbench.document.names import Names
from workbench.document.values import Json
from workbench.importers.rivet.restructure import FOR_EACH
from workbench.importers.rivet.source import End, RivetGraph, RivetNode
from workbench.nodes import registry

Topic: TypeAlias = Literal["Placeholders", "Dropped wires", "Differs from Rivet", "Models", "Names"]
"""The headings of the report, in their order."""

Source: TypeAlias = End | Wire
"""An output of a Rivet node, which may not be converted yet, or of one of ours."""

BRANCHING = ("if", "ifElse", "coalesce", "raceInputs", "goes on")
"""The types that run on a branch that was not taken."""

_CARRIED = {
    "list": {"splitString", "all_matches", "matches", "filtered", "restOfArray", "allBlocks", "languages", "indices"},
    "messages": {"all-messages", "in-messages"},
    "boolean": {"succeeded", "failed"},
    "string": {"response", "firstBlock", "json", "yaml", "hash"},
}
_MADE = {"array": "list", "slice": "list", "prompt": "message", "assembleMessage": "message"}
_MADE |= {"assemblePrompt": "messages", "compare": "boolean", "boolean": "boolean", "text": "string", "join": "string"}
_DECLARED = {"chat-message": "message", "chat-message[]": "messages", "boolean": "boolean", "string": "string"}
_PASSED_ON = {"if": ("value",), "ifElse": ("true", "false"), "coalesce": ("input1", "input2")}
_NEED_TEXT = ("prompt", "match", "join", "hash")
_STOP_AT_GAPS = ("coalesce", "join", "passthrough", "delay")
_CERTAIN = ("graphInput", "text", "prompt", "chat", "assemblePrompt", "array", "object", "number", "userInput")
_TRACED = 6


class Unconvertible(Exception):
    """The node becomes a placeholder, for this reason."""


class PendingNode(NamedTuple):
    type: str
    settings: dict[str, Json]
    wires: dict[str, Source]


def before_a_branch(graph: RivetGraph) -> set[str]:
    found, waiting = set(), [node for node in graph.nodes.values() if node.type in BRANCHING]
    while waiting:
        if (node := waiting.pop()).id not in found:
            found.add(node.id)
            waiting += (graph.nodes[end.node] for end in node.inputs.values())
    return found


@dataclass
class Surroundings:
    """What the nodes of one graph share."""

    graph: RivetGraph
    graphs: Mapping[str, RivetGraph]
    validator: bool
    models: dict[str, str]
    setters: Mapping[str, list[RivetNode]]
    """The file's Set Global nodes, by variable. Those that take its name by wire are under the empty name."""
    cases: list[dict[str, Json]]
    """The inputs of each case that tests this graph."""
    checking: bool
    """Whether it is a validator, or a validator runs it."""
    unasked: bool
    """Whether it is a validator, or a validator runs it with no branch after it to ask what it gave."""
    names: Names = field(default_factory=Names)

    @cached_property
    def takers(self) -> dict[str, dict[str, list[RivetNode]]]:
        return self.graph.takers()

    @cached_property
    def before_a_branch(self) -> set[str]:
        return before_a_branch(self.graph)

    @cached_property
    def on_a_branch(self) -> set[str]:
        """The nodes whose outputs may be branches not taken."""
        found, waiting = (
            set(),
            [n for n in self.graph.nodes.values() if n.disabled or n.conditional or n.type not in _CERTAIN],
        )
        while waiting:
            if (node := waiting.pop()).id not in found:
                found.add(node.id)
                waiting += (taker for nodes in self.takers[node.id].values() for taker in nodes)
        return found

    @cached_property
    def aborts(self) -> list[RivetNode]:
        nodes = self.graph.nodes.values()
        return [n for n in nodes if n.type == "abortGraph" and not n.disabled and not n.data.get("successfully")]

    def carried(self, end: Source | None, depth: int = 0) -> str:
        """What Rivet would have labelled a value, where the drawing tells. Its nodes go by such labels."""
        if not isinstance(end, End) or depth > _TRACED:
            return ""
        node = self.graph.nodes[end.node]
        if node.type == "graphInput":
            declared = node.text("dataType")
            return _DECLARED.get(declared, "list" if declared.endswith("[]") else "")
        if node.type == FOR_EACH:
            return "list"
        if node.type in _PASSED_ON:
            ports = (port for port in _PASSED_ON[node.type] if port in node.inputs)
            kinds = {self.carried(node.inputs[port], depth + 1) for port in ports}
            return kinds.pop() if len(kinds) == 1 else ""
        made = _MADE.get(node.type, "") if end.port not in ("length", "tokenCount") else ""
        return next((kind for kind, ports in _CARRIED.items() if end.port in ports), made)


class Conversion:
    def __init__(self, node: RivetNode, name: str, around: Surroundings) -> None:
        self.node, self.name, self.around, self.data = node, name, around, node.data
        self.inputs: dict[str, Source] = dict(node.inputs)
        self.drafts: dict[str, PendingNode] = {}
        self.outputs: dict[str, Source] = {}
        self.read: set[str] = set()
        self.notes: list[tuple[Topic, str]] = []

    def note(self, message: str, topic: Topic = "Differs from Rivet") -> None:
        self.notes.append((topic, message))

    def take(self, port: str) -> Source | None:
        self.read.add(port)
        return self.inputs.get(port)

    def switched(self, port: str) -> Source | None:
        """An input that exists only while its switch is on."""
        return self.take(port) if self.data.get(switch_of(port)) else None

    def series(self, stem: str) -> list[str]:
        """The wired ports `input1`, `input2` and so on that Rivet reads, in its order."""
        ports = sorted(port for port in self.inputs if port.startswith(stem) and port.removeprefix(stem).isdecimal())
        if self.node.type in _STOP_AT_GAPS:
            seen = [f"{stem}{number + 1}" for number in range(len(ports))]
            for port in sorted(set(ports).difference(seen)):
                self.read.add(port)
                self.note(f'Rivet never reads "{port}", because an input before it is unwired.', "Dropped wires")
            return [port for port in seen if port in self.inputs]
        return ports if self.node.type == "assemblePrompt" else sorted(ports, key=len)

    def numbered(self, stem: str, read: Callable[[str], Source | None] | None = None) -> dict[str, Source | None]:
        return {f"in{number}": (read or self.take)(port) for number, port in enumerate(self.series(stem), 1)}

    def carried(self, port: str) -> str:
        return self.around.carried(self.node.inputs.get(port))

    def content(self, port: str) -> Source | None:
        """An input, with each message as its text."""
        source, kind = self.take(port), self.carried(port)
        if kind in ("message", "messages"):
            return self.add("field", {"from": source}, path="content" if kind == "message" else "$[*].content")
        return source

    def text(self, port: str) -> Source | None:
        """An input that Rivet reads as text."""
        source = self.content(port)
        if source is None or self.carried(port) in ("string", "message"):
            return source
        return self.add(
            "text", {"value": source}, template="{{value}}", plain=True, refuse_null=self.node.type in _NEED_TEXT
        )

    def nothing(self) -> Wire:
        """A branch that is never taken."""
        return self.add("if", {"condition": self.constant(False), "value": self.constant(None)})

    def by_choice(self, choice: Source, value: Source, ways: Mapping[str, Callable[[Wire], Wire]]) -> Wire:
        """For a setting that comes by wire: a branch for each of its values, fed with `value`."""
        cases = {rf"^{name}\Z": way for name, way in ways.items()}
        match = self.add("match", {"text": choice, "value": value}, cases=list(cases), mode="regex")
        ends = (way(Wire(match.node, case)) for case, way in cases.items())
        return self.main("coalesce", {f"in{number}": end for number, end in enumerate(ends, 1)})

    def truth(self, port: str) -> Source:
        """An input as a condition, which is false on a branch that was not taken."""
        source, end = self.content(port), self.node.inputs.get(port)
        if source is None or end is None:
            return self.constant(False)
        test = self.add("has_value", {"value": source}, any_branch=True, every_item=port == "$if")
        origin = self.around.graph.nodes[end.node]
        if origin.type == "match" and "value" not in origin.inputs:
            return Wire(test.node, "reached")
        if self.carried(port) != "boolean":
            self.note('Null, false, 0, "false" and an empty text or list are false here; all else is true (Q5).')
        return test

    def may_be_skipped(self, *ports: str) -> bool:
        return self.node.conditional or any(self.node.inputs[port].node in self.around.on_a_branch for port in ports)

    def wanted(self, port: str) -> bool:
        return port in self.around.takers[self.node.id]

    def constant(self, value: Json) -> Wire:
        return self.add("constant", value=value)

    def add(self, type_name: str, wires: Mapping[str, Source | None] | None = None, /, **settings: Json) -> Wire:
        """A node that helps the main one."""
        return self._put(self.around.names.take(registry.built_in()[type_name].spec.title), type_name, wires, settings)

    def main(self, type_name: str, wires: Mapping[str, Source | None] | None = None, /, **settings: Json) -> Wire:
        """The node that keeps the title."""
        return self._put(self.name, type_name, wires, settings)

    def give(self, ports: Mapping[str, str]) -> None:
        """Which of the main node's outputs each of Rivet's is."""
        self.outputs |= {theirs: Wire(self.name, ours) for theirs, ours in ports.items()}

    def _put(self, name: str, kind: str, wires: Mapping[str, Source | None] | None, settings: dict[str, Json]) -> Wire:
        usual = msgspec.structs.asdict(registry.built_in()[kind]())
        changed = {key: value for key, value in settings.items() if repr(value) != repr(usual[key])}
        self.drafts[name] = PendingNode(
            kind, changed, {port: source for port, source in (wires or {}).items() if source}
        )
        return Wire(name)


def switch_of(port: str) -> str:
    return f"use{port[:1].upper()}{port[1:]}Input"


Converter: TypeAlias = Callable[[Conversion], None]
