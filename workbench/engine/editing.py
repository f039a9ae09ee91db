"""Edits that need the node types or the graph rules. Each returns a new project, or raises EditError."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from msgspec import UNSET, to_builtins

from workbench.document import edits
from workbench.document.case import PARTS
from workbench.document.errors import EditError
from workbench.document.model import Graph, Node, Panel, Position, Project, Suite, Wire
from workbench.document.targets import GraphTarget
from workbench.document.values import Json, same
from workbench.engine.catalog import Catalog
from workbench.engine.rules import needs_field, why_not_connect
from workbench.models.base import ModelSetupError
from workbench.models.names import DEFAULT_ROLES
from workbench.models.roles import Roles
from workbench.nodes import registry
from workbench.nodes.families.boundary import Input, Output
from workbench.nodes.settings import names_in, setting_fault, settings_of

Configured = TypeVar("Configured", Node, Panel)


def new_validator() -> Graph:
    nodes = {name: Node(Input.spec.type, {"kind": "object"}) for name in PARTS} | {"check": Node(Output.spec.type)}
    positions = {name: (0, 130 * row) for row, name in enumerate(PARTS)} | {"check": (760, 130)}
    return Graph(nodes, positions=positions)


def new_graph() -> Graph:
    """A start for a target or a subgraph."""
    nodes = {"value": Node(Input.spec.type), "result": Node(Output.spec.type, {"kind": "any"})}
    return Graph(nodes, positions={"value": (0, 0), "result": (560, 0)})


def new_project() -> Project:
    return Project({"validator": new_validator()}, {"suite": Suite("validator")}, dict(DEFAULT_ROLES))


def add_node(project: Project, graph: str, type_name: str, position: Position) -> tuple[Project, str]:
    """The project with a new node, and that node's name."""
    document = project.graphs[graph]
    title = registry.all_types()[type_name].spec.title.lower()
    name = edits.free_name("check" if type_name == Output.spec.type else title, document.nodes)
    document = edits.move_nodes(edits.put_node(document, name, Node(type_name)), {name: position})
    return edits.put_graph(project, graph, document), name


def panel_to_node(project: Project, panel: str, graph: str) -> tuple[Project, str, str]:
    """The project with the panel's settings as a node below the others, with the graph's name and the node's.

    With no graph named, a validator is made.
    """
    document = project.graphs[graph] if graph else new_validator()
    graph = graph or edits.free_name("validator", project.graphs)
    setup, name = project.panels[panel], edits.free_name(panel.replace(".", " "), document.nodes)
    below = max((y for _, y in document.positions.values()), default=-160) + 160
    document = edits.move_nodes(edits.put_node(document, name, Node(setup.type, setup.settings)), {name: (380, below)})
    return edits.put_graph(project, graph, document), graph, name


def connect(project: Project, graph: str, wire: Wire, node: str, port: str, field_at: Position = (0, 0)) -> Project:
    """A wire that needs a Field node gets one, at `field_at`."""
    catalog = Catalog(project.graphs)
    if refusal := why_not_connect(catalog, graph, wire, node, port):
        raise EditError(refusal)
    if needs_field(catalog, graph, wire, node, port):
        project, field = add_node(project, graph, "field", field_at)
        project, wire = connect(project, graph, wire, field, "from"), Wire(field, "value")
    return edits.put_graph(project, graph, edits.set_wire(project.graphs[graph], node, port, wire))


def set_setting(project: Project, graph: str, name: str, key: str, value: Json) -> Project:
    """A setting at its default, or set to UNSET, is left out of the file."""
    document = project.graphs[graph]
    node = document.nodes[name]
    node_type = registry.find(node.type)
    if node_type and value is not UNSET:
        if fault := setting_fault(node_type, key, value):
            raise EditError(fault)
        default = next(item.default for item in settings_of(node_type) if item.name == key)
        if default is not UNSET and same(value, to_builtins(default)):
            value = UNSET
    settings = edits.without(node.settings, {key}) if value is UNSET else {**node.settings, key: value}
    changed = replace(node, settings=settings)
    catalog = Catalog(project.graphs)
    before, after = (catalog.bind(version).ports.output("") for version in (node, changed))
    document = edits.put_node(document, name, changed)
    # A wire that names no port means the first output, and must not move when that becomes another.
    if before and (after is None or after.name != before.name):
        document = _rewire(document, lambda wire: Wire(name, before.name) if wire == Wire(name) else wire)
    return edits.put_graph(project, graph, document)


def rename_node(project: Project, graph: str, old: str, new: str) -> Project:
    """Wires follow the new name, also those of the nodes that run this graph."""
    document = project.graphs[graph]
    edits.check_name(new, document.nodes.keys() - {old}, "node")
    node_type = document.nodes[old].type
    document = replace(
        document, nodes=edits.renamed(document.nodes, old, new), positions=edits.renamed(document.positions, old, new)
    )
    project = edits.put_graph(
        project, graph, _rewire(document, lambda wire: wire._replace(node=new) if wire.node == old else wire)
    )
    if node_type in (Input.spec.type, Output.spec.type):
        for outer in project.graphs:
            project = edits.put_graph(project, outer, _follow_port(project, outer, graph, node_type, old, new))
    return project


def rename_graph(project: Project, old: str, new: str) -> Project:
    edits.check_name(new, project.graphs.keys() - {old}, "graph")
    graphs = {}
    for name, graph in edits.renamed(project.graphs, old, new).items():
        nodes = {node_name: _follow_graph(node, old, new) for node_name, node in graph.nodes.items()}
        graphs[name] = replace(graph, nodes=nodes)
    suites = {
        name: replace(
            suite,
            validator=new if suite.validator == old else suite.validator,
            target=GraphTarget(new) if suite.target == GraphTarget(old) else suite.target,
        )
        for name, suite in project.suites.items()
    }
    panels = {name: _follow_graph(panel, old, new) for name, panel in project.panels.items()}
    return replace(project, graphs=graphs, suites=suites, panels=panels)


def role_for(project: Project, wanted: str) -> tuple[Project, str]:
    """A role's name stands for itself. A model's gives the role that has it, which is made if there is none."""
    if wanted in project.models:
        return project, wanted
    try:
        model = Roles({}, wanted).model_for(wanted)
    except ModelSetupError as error:
        raise EditError(str(error)) from None
    role = next((role for role, held in project.models.items() if held == model), None)
    role = role or edits.free_name(model.partition(":")[2] or model, project.models)
    return replace(project, models={**project.models, role: model}), role


def _follow_graph(holder: Configured, old: str, new: str) -> Configured:
    settings = dict(holder.settings)
    for key in _keys_naming(holder, old):
        settings[key] = new if settings[key] == old else [new if name == old else name for name in settings[key]]
    return replace(holder, settings=settings)


def _keys_naming(node: Node | Panel, graph: str) -> list[str]:
    node_type = registry.find(node.type)
    items = settings_of(node_type) if node_type else ()
    return [item.name for item in items if item.editor == "graph" and graph in names_in(node.settings.get(item.name))]


def _rewire(graph: Graph, change: Callable[[Wire], Wire]) -> Graph:
    nodes = dict(graph.nodes)
    for name, node in graph.nodes.items():
        if (wires := {port: change(wire) for port, wire in node.wires.items()}) != node.wires:
            nodes[name] = replace(node, wires=wires)
    return graph if nodes == graph.nodes else replace(graph, nodes=nodes)


def _follow_port(project: Project, outer: str, inner: str, node_type: str, old: str, new: str) -> Graph:
    document = project.graphs[outer]
    for name, node in project.graphs[outer].nodes.items():
        if not _keys_naming(node, inner):
            continue
        ports = Catalog(project.graphs).bind(node).ports
        if node_type == Input.spec.type and ports.input(new) and not ports.input(old) and new not in node.wires:
            caller = document.nodes[name]
            document = edits.put_node(document, name, replace(caller, wires=edits.renamed(caller.wires, old, new)))
        elif node_type == Output.spec.type and ports.output(new) and not ports.output(old):
            moved = {Wire(name, old): Wire(name, new)}
            document = _rewire(document, lambda wire, moved=moved: moved.get(wire, wire))  # type: ignore[misc]
    return document
