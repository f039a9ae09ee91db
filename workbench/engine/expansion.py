"""The ordinary nodes that a check stands for. The plan runs them and Expand shows them, so the two cannot differ."""

from collections.abc import Iterable
from dataclasses import replace

from workbench.document.edits import free_name
from workbench.document.model import Check, Graph, Node, Wire
from workbench.document.values import Json
from workbench.engine.catalog import Catalog, reads_case
from workbench.nodes.as_check import (
    EXPECTED,
    EXPECTED_OUTPUT,
    deciding_outputs,
    handed_settings,
    own_threshold,
    split_path,
)
from workbench.nodes.families.code import Code

NEGATED = "Expected the opposite:"


class Expansion:
    """A graph with some of its checks spelled out. Each check's name passes to its Output."""

    def __init__(self, catalog: Catalog, graph: str, checks: Iterable[str], expected: str = EXPECTED_OUTPUT) -> None:
        """`expected` names the Input for that part, if one has to be added."""
        self._catalog, self._written, self._expected = catalog, catalog.graphs[graph], expected
        self._nodes = dict(self._written.nodes)
        self._inputs = dict(catalog.input_nodes(graph))
        self._wired_from = {wire for node in self._nodes.values() for wire in node.wires.values()}
        self._moved: dict[Wire, Wire] = {}
        self.owners: dict[str, str] = {}
        """The check that each added node belongs to. Inputs belong to none."""
        self.tests: dict[str, str] = {}
        """The node of each check's own type."""
        self.paths: dict[str, str] = {}
        """The path that each added Field reads."""
        self.parts: dict[str, dict[str, str]] = {}
        """For each check, the Input of each part that it reads."""
        self.added_inputs: dict[str, str] = {}
        """The part that each added Input gives."""
        for name in checks:
            self._expand(name)
        self.graph: Graph = replace(self._written, nodes={name: self._rewired(n) for name, n in self._nodes.items()})

    def _expand(self, name: str) -> None:
        node = self._written.nodes[name]
        check = node.check or Check()
        configured, own_ports, _ = self._catalog.bind_type(node)
        handed = handed_settings(type(configured), check) if configured else {}
        self.parts[name] = {}
        reads = {
            port: self._read(name, port, path, plain=isinstance(configured, Code) and configured.style == "plain")
            for port, path in self._catalog.sources(node).items()
        }
        test = self._add(name, "test", Node(node.type, {**node.settings, **handed}, {**reads, **node.wires}))
        self.tests[name] = test

        threshold = own_threshold(configured, check) if configured else None
        deciding = deciding_outputs(configured, own_ports, threshold) if configured else []
        values = [Wire(test, port.name) for port in deciding] or [Wire(test)]
        verdict_port, *others = [port.name for port in self._catalog.bind(node).ports.outputs] or [""]
        ways_to_verdict = {Wire(name), Wire(name, verdict_port)}
        settings = _output_settings(check, handed)
        if reads_case(configured):
            settings["optional"] = True
        if threshold is not None and not check.negated:
            settings["threshold"], verdict = threshold, values[0]
            if ways_to_verdict & self._wired_from:
                self._moved |= dict.fromkeys(ways_to_verdict, self._verdict(name, check, values, threshold))
        else:
            verdict = self._verdict(name, check, values, threshold)
            self._moved |= dict.fromkeys(ways_to_verdict, verdict)
        self._moved |= {Wire(name, port): Wire(test, port) for port in others}
        self._nodes[name] = Node("output", settings, {"value": verdict})

    def _verdict(self, name: str, check: Check, values: list[Wire], threshold: float | None) -> Wire:
        verdict = values[0]
        if threshold is not None:
            compare = Node("compare", {"test": "at least", "expected": threshold}, {"actual": verdict})
            verdict = Wire(self._add(name, "threshold", compare))
        elif len(values) > 1:
            wires = {f"in{number}": wire for number, wire in enumerate(values, 1)}
            verdict = Wire(self._add(name, "all", Node("and", wires=wires)))
        if check.negated:
            verdict = Wire(self._add(name, "not", Node("not", wires={"value": verdict})))
        return verdict

    def _read(self, name: str, port: str, path: str, *, plain: bool) -> Wire:
        """`plain` takes a part out of its wrapper, for a node that a wire would give it to wrapped."""
        part, rest = split_path(path)
        given = self.parts[name][part] = self._input(part)
        if rest:
            field = self._add(name, port, Node("field", {"path": rest, "json_text": True}, {"from": Wire(given)}))
            self.paths[field] = path
            return Wire(field)
        if plain:
            return Wire(self._add(name, port, Node("query", {"path": "$"}, {"from": Wire(given)})))
        return Wire(given)

    def _input(self, part: str) -> str:
        if part not in self._inputs:
            given = self._expected if part == EXPECTED else part
            name = self._inputs[part] = free_name(given, self._nodes)
            self._nodes[name] = Node("input", {} if name == given else {"name": given})
            self.added_inputs[name] = part
        return self._inputs[part]

    def _add(self, check: str, role: str, node: Node) -> str:
        name = free_name(f"{check} {role}".replace(".", " ").strip(), self._nodes)
        self._nodes[name], self.owners[name] = node, check
        return name

    def _rewired(self, node: Node) -> Node:
        return replace(node, wires={port: self._moved.get(wire, wire) for port, wire in node.wires.items()})


def _output_settings(check: Check, handed: dict[str, Json]) -> dict[str, Json]:
    settings = {"message": check.message, "optional": check.optional, "min_pass_rate": check.min_pass_rate}
    settings = {key: value for key, value in settings.items() if value and key not in handed}
    if check.negated:
        settings.setdefault("message", NEGATED)
    return settings
