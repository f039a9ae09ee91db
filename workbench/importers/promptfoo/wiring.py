"""Building the graphs that make a suite's outputs."""

from collections.abc import Mapping

from workbench.document.model import Graph, Node, Wire
from workbench.document.names import Names, tidy
from workbench.document.targets import WHOLE_INPUT
from workbench.document.values import Json
from workbench.importers.promptfoo.context import OneLineCheck

_OUTPUTS = ("value", "output", "metadata", "usage", "tool_calls", "prompt", "options", "context", "body", "query")


class GraphSketch:
    """One graph, a node at a time. Each method that adds a node gives the wire from it."""

    def __init__(self) -> None:
        self._nodes: dict[str, Node] = {}
        self._inputs: dict[str, Wire] = {}
        self._names = Names(_OUTPUTS)

    @property
    def graph(self) -> Graph:
        return Graph(dict(self._nodes))

    def add(self, title: str, node_type: str, wires: Mapping[str, Wire] | None = None, /, **settings: Json) -> Wire:
        """A node, named as nearly by its title as the others allow."""
        name = self._names.take(tidy(title, node=True))
        self._nodes[name] = Node(node_type, settings, wires or {})
        return Wire(name)

    def given(self, name: str) -> Wire:
        """The Input for what the graph is given under this name."""
        if name not in self._inputs:
            wire = self._inputs[name] = self.add("vars" if name == WHOLE_INPUT else name, "input")
            if wire.node != name:
                self._nodes[wire.node] = Node("input", {"name": name})
        return self._inputs[name]

    def variables(self) -> Wire:
        """All of the test's vars, as one object."""
        return self.given(WHOLE_INPUT)

    def javascript(self, title: str, code: str, value: Wire, outputs: tuple[str, ...] = ()) -> Wire:
        """A step of our own, which reads `inputs.value`."""
        named = {"outputs": list(outputs)} if outputs else {}
        return self.add(title, "code", {"value": value}, language="javascript", code=code, **named)

    def script(self, title: str, node: OneLineCheck, output: Wire) -> Wire:
        """One of the config's own scripts, as a transform of `output`."""
        wires = {"output": output}
        if "context" in node["code"]:
            wires["vars"] = self.variables()
        return self.add(title, "code", wires, **{key: value for key, value in node.items() if key != "type"})

    def give(self, name: str, value: Wire, kind: str = "any") -> None:
        """An Output."""
        self._nodes[name] = Node("output", {"kind": kind}, {"value": value})

    def give_output(self, output: Wire, **parts: Wire) -> None:
        """An output of any kind. It needs a part beside it, or an object would be judged inside another."""
        self.give("output", output)
        for name, part in (parts or {"metadata": self.add("no metadata", "constant", value={})}).items():
            self.give(name, part)
