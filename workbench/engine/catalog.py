"""A project's nodes joined to their types: settings read and ports worked out, once each."""

from collections.abc import Iterator, Mapping
from hashlib import blake2b
from typing import TYPE_CHECKING, NamedTuple

from workbench.document.errors import did_you_mean
from workbench.document.model import Graph, Node, Wire
from workbench.document.values import parse_json
from workbench.nodes import registry
from workbench.nodes.as_check import (
    PART_NAMES,
    check_ports,
    deciding_outputs,
    handed_settings,
    part_name,
    sources_of,
    split_path,
    written_sources,
)
from workbench.nodes.base import Editor, NodeType, Site
from workbench.nodes.families.boundary import Input, Output
from workbench.nodes.families.check_group import CheckGroup, read_members
from workbench.nodes.families.flow import Placeholder
from workbench.nodes.families.subgraphs import Subgraph
from workbench.nodes.ports import NodeError, Port, Ports
from workbench.nodes.settings import configure, named_by

if TYPE_CHECKING:
    import networkx as nx

# Subgraphs that are nested deeper than this are refused by the rules, and must not exhaust the stack first.
_DEEPEST = 64
GROUP_GRAPH = "Check\u00a0Group"
"""How the name of a group's graph starts. No graph of a project can have it."""


class BoundNode(NamedTuple):
    """A node as the engine sees it. One of an unknown type has no `node` and no ports."""

    node: NodeType | None
    ports: Ports
    faults: list[str]


class Group(NamedTuple):
    """A Check Group's members as a graph, in a catalog that has it beside the project's."""

    catalog: "Catalog"
    graph: str
    weights: dict[str, float]


class Catalog:
    def __init__(self, graphs: Mapping[str, Graph]) -> None:
        self.graphs = graphs
        self._bound: dict[str, dict[str, BoundNode]] = {}
        self._ports: dict[str, Ports] = {}
        self._groups: dict[str, list[NodeType]] = {}
        self._depth = 0
        self.held: dict[object, NodeType] = {}
        """Once a run's cases have been read, one of each kind of their own checks that names a role or a graph."""

    def nodes(self, graph: str) -> dict[str, BoundNode]:
        if graph not in self._bound:
            self._bound[graph] = {name: self.bind(node) for name, node in self.graphs[graph].nodes.items()}
        return self._bound[graph]

    def bind(self, node: Node) -> BoundNode:
        """A check's first output is its verdict."""
        bound = self.bind_type(node)
        if node.check and bound.node:
            return bound._replace(ports=check_ports(bound.node, bound.ports, node.check))
        return bound

    def bind_type(self, node: Node) -> BoundNode:
        """The node with the ports that its type gives it, even if it is a check."""
        node_type = registry.find(node.type)
        if node_type is None:
            hint = did_you_mean(node.type, registry.all_types())
            return BoundNode(None, Ports(), [f'There is no node type "{node.type}".{hint}', *registry.load_faults()])
        handed = handed_settings(node_type, node.check) if node.check else {}
        configured, faults = configure(node_type, {**node.settings, **handed})
        ports = configured.ports(Site(node.wires.keys(), self.graph_ports))
        if node.check and node.check.sources:
            supplied = {*node.wires, *written_sources(node.check, ports)}
            ports = configured.ports(Site(supplied, self.graph_ports))
        return BoundNode(configured, ports, faults)

    def can_be_check(self, type_name: str) -> bool:
        """Whether the type gives a verdict, at least with some settings."""
        configured, ports, _ = self.bind_type(Node(type_name))
        if configured is None or isinstance(configured, Placeholder):
            return False
        declared = Ports(outputs=(*ports.outputs, *configured.spec.outputs))
        return isinstance(configured, Subgraph) or bool(deciding_outputs(configured, declared))

    def sources(self, node: Node) -> Mapping[str, str]:
        """For a check, the path into the case that each unwired input reads, be it written or the default."""
        if not node.check:
            return {}
        configured, ports, _ = self.bind_type(node)
        return sources_of(node, configured, ports) if configured else {}

    def parts_read(self, node: Node) -> list[str]:
        """Where those paths start."""
        return [split_path(path)[0] for path in self.sources(node).values()]

    def input_nodes(self, graph: str) -> dict[str, str]:
        """The name of each Input node, by the name that a path in `from` starts with to read it."""
        nodes = self.graphs[graph].nodes.items()
        inputs = ((name, node.settings.get("name")) for name, node in nodes if node.type == Input.spec.type)
        return {part_name(str(given or name)): name for name, given in inputs}

    def inputs_read(self, graph: str, check: str) -> list[str]:
        """The Input nodes that a check reads with no wire."""
        parts = self.parts_read(self.graphs[graph].nodes[check])
        inputs = self.input_nodes(graph) if parts else {}
        return [inputs[part] for part in parts if part in inputs]

    def declared_ports(self, graph: str) -> Ports:
        """A port for each of a graph's Inputs, Outputs and checks."""
        document, inputs, outputs = self.graphs.get(graph, Graph()), [], []
        for name, node in document.nodes.items():
            if node.type == Input.spec.type and not node.check and isinstance(given := self.bind(node).node, Input):
                name = given.name or name
                part = part_name(name) if part_name(name) in PART_NAMES else ""
                inputs.append(Port(name, given.kind, required=not given.has_default, part=part))
        for name in document.outputs:
            node = document.nodes[name]
            output = None if node.check else self.bind(node).node
            outputs.append(Port(name, output.gives if isinstance(output, Output) else "boolean"))
        return Ports(tuple(inputs), tuple(outputs))

    def graph_ports(self, graph: str) -> Ports:
        """A graph seen from outside: its declared ports, and an input for each other part that its checks read."""
        if graph in self._ports:
            return self._ports[graph]
        # These stand in meanwhile, for a graph that runs itself.
        declared = self._ports[graph] = self.declared_ports(graph)
        if graph in self.graphs and self._depth < _DEEPEST:
            self._depth += 1
            needed: dict[str, bool] = {}
            for node in self.graphs[graph].nodes.values():
                for part, required in self._needs(node):
                    needed[part] = needed.get(part, False) or required
            self._depth -= 1
            given = self.input_nodes(graph)
            parts = [part for part in needed if part in PART_NAMES and part not in given]
            implied = (Port(part, required=needed[part], part=part) for part in parts)
            self._ports[graph] = Ports((*declared.inputs, *implied), declared.outputs)
        return self._ports[graph]

    def _needs(self, node: Node) -> Iterator[tuple[str, bool]]:
        """Each part that a check reads, and whether it cannot do without it."""
        configured = self.bind_type(node).node if node.check else None
        if configured is None:
            return
        sources = self.sources(node)
        for port in configured.ports(Site({*node.wires, *sources}, self.graph_ports)).inputs:
            if path := sources.get(port.name):
                yield split_path(path)[0], port.required or path != port.part

    def check_rates(self, graph: str) -> dict[str, float]:
        """The minimum pass rate of each check that has its own."""
        rates = {}
        for name, bound in self.nodes(graph).items():
            if check := self.graphs[graph].nodes[name].check:
                rates[name] = check.min_pass_rate
            elif isinstance(bound.node, Output):
                rates[name] = bound.node.rate
        return {name: rate for name, rate in rates.items() if rate is not None}

    def source(self, graph: str, wire: Wire) -> Port | None:
        """The output that a wire comes from, if there is one."""
        bound = self.nodes(graph).get(wire.node)
        return bound.ports.output(wire.port) if bound else None

    def group(self, written: str) -> Group:
        """The members that this JSON spells. Raises NodeError where they are wrongly written."""
        graph, weights = read_members(parse_json(written))
        name = f"{GROUP_GRAPH} {blake2b(written.encode(), digest_size=4).hexdigest()}"
        return Group(Catalog({**self.graphs, name: graph}), name, weights)

    def working(self, node: NodeType | None) -> list[NodeType]:
        """The node itself, and for a Check Group its members at any depth."""
        if not isinstance(node, CheckGroup):
            return [node] if node else []
        found: list[NodeType] = [node] if node.reads_case else [node, *self._members(node.written)]
        return [*found, *self.held.values()] if any(map(reads_case, found)) else found

    def _members(self, written: str) -> list[NodeType]:
        if written not in self._groups:
            try:
                catalog, graph, _ = self.group(written)
            except NodeError:
                return []
            self._groups[written] = catalog.working_in(graph)
        return self._groups[written]

    def working_in(self, *graphs: str) -> list[NodeType]:
        """The nodes of these graphs, and the members of their groups."""
        return [node for graph in graphs for bound in self.nodes(graph).values() for node in self.working(bound.node)]

    def named(self, node: NodeType | None, editor: Editor) -> list[str]:
        """The graphs or the roles that a node or its members name."""
        return [name for one in self.working(node) for name in named_by(one, editor)]

    def called(self, graph: str) -> list[str]:
        """The existing graphs that a graph's nodes run."""
        named = (name for node in self.working_in(graph) for name in named_by(node, "graph"))
        return [name for name in dict.fromkeys(named) if name in self.graphs]

    def runs_held_checks(self, graph: str) -> bool:
        """Whether the graph, or one that it runs, has a group that reads the case's own checks."""
        return any(map(reads_case, self.working_in(*self.reached(graph))))

    def reached(self, *graphs: str) -> list[str]:
        """The graphs themselves and all that they run, at any depth."""
        found = [name for name in dict.fromkeys(graphs) if name in self.graphs]
        for name in found:
            found += [inner for inner in self.called(name) if inner not in found]
        return found

    def roles(self, *graphs: str) -> list[str]:
        nodes = self.working_in(*self.reached(*graphs))
        return list(dict.fromkeys(role for node in nodes for role in named_by(node, "role")))


def reads_case(node: NodeType | None) -> bool:
    """Whether it is a group that runs the checks which each case holds."""
    return isinstance(node, CheckGroup) and node.reads_case


def flow(graph: Graph) -> "nx.DiGraph[str]":
    """Which node feeds which."""
    import networkx as nx

    digraph: nx.DiGraph[str] = nx.DiGraph()
    digraph.add_nodes_from(graph.nodes)
    for name, node in graph.nodes.items():
        digraph.add_edges_from((wire.node, name) for wire in node.wires.values() if wire.node in graph.nodes)
    return digraph


def upstream(graph: Graph, *names: str) -> set[str]:
    """The named nodes and all that feed them."""
    found, waiting = set(), list(names)
    while waiting:
        name = waiting.pop()
        if name in graph.nodes and name not in found:
            found.add(name)
            waiting += (wire.node for wire in graph.nodes[name].wires.values())
    return found
