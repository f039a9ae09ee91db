"""Moving some of a graph's nodes into a graph of their own, which one Subgraph node runs in their place."""

from collections.abc import Collection
from dataclasses import replace

from workbench.document import edits
from workbench.document.errors import EditError
from workbench.document.fields import GIVEN
from workbench.document.model import Graph, Node, Project, Wire
from workbench.document.values import Json
from workbench.engine.catalog import Catalog, upstream
from workbench.engine.contract import runnable_problems
from workbench.engine.outcomes import grounds_of
from workbench.engine.plan import Planner
from workbench.engine.rules import node_faults, validator_problems
from workbench.nodes.as_check import PART_NAMES
from workbench.nodes.families.boundary import Input, Output
from workbench.nodes.families.subgraphs import Subgraph
from workbench.nodes.ports import Port

_NAMES_WITH_MEANING = (*GIVEN, *PART_NAMES, "result", "reason", "score", "spans")
"""A port with one of these names would be taken for a part of the case, or for what a verdict rests on."""


def movable(graph: Graph, names: Collection[str]) -> list[str]:
    """Those that can go into a subgraph. Inputs, Outputs and checks are what others know the graph by, so they stay."""
    nodes = graph.nodes.items()
    return [name for name, node in nodes if name in names and not node.is_output and node.type != Input.spec.type]


def make_subgraph(project: Project, graph: str, names: Collection[str], name: str) -> Project:
    """Move the `movable` nodes to a new graph, and run it from a node. Both are called `name`.

    Every check keeps its verdict on every case. Where that cannot be, this raises EditError.
    """
    document, catalog = project.graphs[graph], Catalog(project.graphs)
    moved = movable(document, names)
    _refuse_unless_whole(document, moved)
    _refuse_problems(project, graph, moved)
    edits.check_name(name, project.graphs, "graph")
    edits.check_name(name, document.nodes.keys() - moved, "node")

    cut = _Cut(catalog, graph, moved)
    caller = Node(Subgraph.spec.type, {"graph": name, "inline": True}, cut.caller_wires)
    nodes = {}
    for each, node in document.nodes.items():
        if each in moved:
            nodes[name] = caller
        else:
            nodes[each] = cut.rewired_outside(node, name)
    outer = replace(document, nodes=nodes, positions=edits.without(document.positions, moved))
    made = edits.put_graph(edits.put_graph(project, graph, outer), name, cut.inner)
    _refuse_problems(made, graph, [name])
    if lost := sorted(_scored(project, graph) - _scored(made, graph)):
        raise EditError(f'"{lost[0]}" would lose its score. Select the node that gives the score too.')
    return made


def _refuse_unless_whole(graph: Graph, moved: list[str]) -> None:
    if not moved:
        raise EditError(
            "Inputs, Outputs and checks stay in their graph. Select the nodes between them, or expand a check first."
        )
    for between in sorted(upstream(graph, *moved).difference(moved)):
        node = graph.nodes[between]
        if any(wire.node in moved for wire in node.wires.values()):
            advice = "A check cannot move, so expand it first." if node.check else "Select it too."
            raise EditError(f'"{between}" is fed by the selection and feeds it, which would make a cycle. {advice}')


def _refuse_problems(project: Project, graph: str, moved: list[str]) -> None:
    """A node that stays may be unfinished. Any other problem would be hidden or changed by the move."""
    catalog = Catalog(project.graphs)
    for name in moved:
        if fault := next(node_faults(catalog, graph, name), None):
            raise EditError(f'Mend "{name}" before you make a subgraph. {fault}')
    problems = runnable_problems(catalog, graph)
    if any(suite.validator == graph for suite in project.suites.values()):
        problems += [problem for problem in validator_problems(catalog, graph) if problem.node]
    for problem in problems:
        own_faults = node_faults(catalog, problem.graph, problem.node) if problem.node else ()
        if problem.severity == "error" and problem.message not in own_faults:
            raise EditError(f"No subgraph can be made while there is this problem: {problem}")


def _scored(project: Project, graph: str) -> set[str]:
    plan = Planner(Catalog(project.graphs)).plan(graph)
    return {name for name, step in plan.outputs.items() if grounds_of(plan, step).is_scored}


class _Cut:
    """The wires that cross the edge of the selection, each as an Input or an Output of the new graph."""

    def __init__(self, catalog: Catalog, graph: str, moved: list[str]) -> None:
        self._catalog, self._graph, self._moved = catalog, graph, set(moved)
        self._nodes = catalog.graphs[graph].nodes
        self._steps = {step.name: step for step in Planner(catalog).plan(graph).nodes if not step.of_check}
        self._taken = {*self._nodes, *catalog.input_nodes(graph), *_NAMES_WITH_MEANING}
        self._inputs: dict[Wire, str] = {}
        self._outputs: dict[Wire, str] = {}
        self._input_nodes: dict[str, Node] = {}
        self._output_nodes: dict[str, Node] = {}
        self.caller_wires: dict[str, Wire] = {}
        inside = {name: self._rewired_inside(self._nodes[name]) for name in moved}
        self._add_outputs(moved)
        self.inner = Graph(self._input_nodes | inside | self._output_nodes)

    def rewired_outside(self, node: Node, caller: str) -> Node:
        """The node, with what it took from the selection taken from the Subgraph node."""
        leaving = {port: wire for port, wire in node.wires.items() if wire.node in self._moved}
        wires = {port: Wire(caller, self._outputs[self._named(wire)]) for port, wire in leaving.items()}
        return replace(node, wires={**node.wires, **wires}) if wires else node

    def _rewired_inside(self, node: Node) -> Node:
        entering = {port: wire for port, wire in node.wires.items() if wire.node not in self._moved}
        for wire in entering.values():
            if self._named(wire) not in self._inputs:
                self._add_input(wire)
        wires = {port: Wire(self._inputs[self._named(wire)]) for port, wire in entering.items()}
        return replace(node, wires={**node.wires, **wires})

    def _add_input(self, wire: Wire) -> None:
        source, port = self._catalog.nodes(self._graph)[wire.node], self._port(wire)
        settings: dict[str, Json] = {} if port.kind == "any" else {"kind": port.kind}
        if isinstance(source.node, Input):
            # Nodes tell a part of the case by its name, so that is kept.
            name, given_as = wire.node, source.node.name or wire.node
            if given_as in self.caller_wires:
                raise EditError(f'Two Inputs are given as "{given_as}". Wire the selection to only one of them.')
            if given_as != name:
                settings["name"] = given_as
        elif port == source.ports.outputs[0] and port.name in ("value", "result", "text", "passed"):
            name = given_as = wire.node if wire.node not in _NAMES_WITH_MEANING else self._name_for(wire)
        else:
            name = given_as = self._name_for(wire)
        step = self._steps.get(wire.node)
        if port.kind in ("any", "object") and not (step and step.gives_part_by(port.name)):
            settings["as_is"] = True
        self._inputs[self._named(wire)], self.caller_wires[given_as] = name, wire
        self._input_nodes[name] = Node(Input.spec.type, settings)

    def _add_outputs(self, moved: list[str]) -> None:
        for name, node in self._nodes.items():
            for port, wire in node.wires.items():
                if name not in self._moved and wire.node in self._moved:
                    is_result = node.type == Output.spec.type and port == "value"
                    self._add_output(wire, name if is_result and name not in _NAMES_WITH_MEANING else "")
        if not self._outputs:
            feeding = {wire.node for name in moved for wire in self._nodes[name].wires.values()}
            for name in moved:
                if name not in feeding and self._catalog.source(self._graph, Wire(name)):
                    self._add_output(Wire(name), "")
        if not self._outputs:
            raise EditError("The selection gives no value, so a subgraph of it would have no Output.")

    def _add_output(self, wire: Wire, name: str) -> None:
        if self._named(wire) not in self._outputs:
            name = self._outputs[self._named(wire)] = name or self._name_for(wire)
            kind = self._port(wire).kind
            settings = {} if kind == Output().kind else {"kind": kind}
            self._output_nodes[name] = Node(Output.spec.type, settings, {"value": wire})

    def _name_for(self, wire: Wire) -> str:
        wanted = self._port(wire).name
        # A subgraph's outputs have telling names already.
        if self._nodes[wire.node].type != Subgraph.spec.type or wanted in self._taken:
            wanted = f"{wire.node} {wanted}"
        words = "".join(letter if letter.isprintable() and letter != "." else " " for letter in wanted).split()
        name = edits.free_name(" ".join(words), self._taken)
        self._taken.add(name)
        return name

    def _named(self, wire: Wire) -> Wire:
        """The one spelling of a wire, which may leave out a first output."""
        return Wire(wire.node, self._port(wire).name)

    def _port(self, wire: Wire) -> Port:
        if port := self._catalog.source(self._graph, wire):
            return port
        raise EditError(f'Mend the wire from "{wire}" before you make a subgraph: there is no such output.')
