"""Edits that need the node types or the graph rules. Each returns a new project, or raises EditError."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from msgspec import UNSET, to_builtins

from workbench.document import edits
from workbench.document.case import PARTS
from workbench.document.errors import EditError
from workbench.document.model import FIRST_INPUT, Check, Graph, Node, Panel, Position, Project, Suite, Wire
from workbench.document.project_data import DataError, graph_from_data, graph_to_data
from workbench.document.targets import with_graph_renamed
from workbench.document.values import Json, same
from workbench.engine.catalog import Catalog
from workbench.engine.expansion import Expansion
from workbench.engine.rules import needs_field, node_faults, source_fault, why_not_connect
from workbench.models.base import ModelSetupError
from workbench.models.names import DEFAULT_ROLES
from workbench.models.roles import Roles
from workbench.nodes import registry
from workbench.nodes.as_check import (
    EXPECTED,
    EXPECTED_OUTPUT,
    PART_NAMES,
    SHARED_KEYS,
    handed_settings,
    part_name,
    split_path,
    written_sources,
)
from workbench.nodes.families.boundary import Input, Output
from workbench.nodes.families.check_group import CheckGroup
from workbench.nodes.settings import names_in, setting_fault, settings_of

Configured = TypeVar("Configured", Node, Panel)

_STEP = 250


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


def add_check(project: Project, graph: str, node: Node, name: str, position: Position) -> tuple[Project, str]:
    """The project with a new check, and the name that it got. It takes the place of any unused starter nodes."""
    if not Catalog(project.graphs).can_be_check(node.type):
        raise EditError(f'A node of type "{node.type}" gives no verdict, so it cannot be a check.')
    document = edits.remove_nodes(project.graphs[graph], unused_starters(project, graph))
    name = edits.free_name(name, document.nodes)
    document = edits.put_node(document, name, replace(node, check=node.check or Check()))
    return edits.put_graph(project, graph, edits.move_nodes(document, {name: position})), name


def unused_starters(project: Project, graph: str) -> set[str]:
    """The nodes of a new validator that are still as they came, while its Output is and no other graph runs it."""
    catalog, nodes = Catalog(project.graphs), project.graphs[graph].nodes
    if any(graph in catalog.called(outer) for outer in project.graphs):
        return set()
    untouched = {name for name, node in new_validator().nodes.items() if nodes.get(name) == node}
    unused = untouched - {wire.node for node in nodes.values() for wire in node.wires.values()}
    return unused if any(nodes[name].is_output for name in unused) else set()


def set_check(project: Project, graph: str, name: str, **fields: Json) -> Project:
    """Change fields of a check's `Check`. What could not be saved, or is refused by its type, is an EditError."""
    node = project.graphs[graph].nodes[name]
    check = replace(_check_of(node, name), **fields)
    if check.min_pass_rate == 0:
        raise EditError("min_pass_rate must be above 0 and at most 1, such as 0.9.")
    try:
        changed = graph_from_data(graph_to_data(Graph({name: replace(node, check=check)}))).nodes[name]
    except DataError as error:
        raise EditError(error.cause) from None
    if node_type := registry.find(node.type):
        for key, value in handed_settings(node_type, check).items():
            if key in fields and (fault := setting_fault(node_type, key, value)):
                raise EditError(fault)
    return _put_node(project, graph, name, replace(node, check=changed.check))


def set_source(project: Project, graph: str, name: str, port: str, path: str) -> Project:
    """Have an input of a check read a path into the case, or with an empty one its default."""
    catalog, node = Catalog(project.graphs), project.graphs[graph].nodes[name]
    check, path = _check_of(node, name), path.strip()
    if path and (fault := source_fault(catalog, graph, name, port, path)):
        raise EditError(fault)
    written = written_sources(check, catalog.bind(node).ports)
    if not path:
        sources = edits.without(written, {port})
    elif FIRST_INPUT in check.sources and port in written:
        sources = {FIRST_INPUT: path}
    else:
        sources = written | {port: path}
    return set_check(project, graph, name, sources=sources)


def expand_check(project: Project, graph: str, name: str) -> Project:
    """Replace a check by ordinary nodes that give the same verdicts. Its name passes to their Output."""
    catalog, document = Catalog(project.graphs), project.graphs[graph]
    if _check_of(document.nodes[name], name).every_reply:
        raise EditError(f'"{name}" judges every reply, which ordinary nodes cannot. Have it judge the last one first.')
    if fault := next(node_faults(catalog, graph, name), None):
        raise EditError(f'Mend "{name}" before you expand it. {fault}')
    callers = [outer for outer in project.graphs if graph in catalog.called(outer)]
    bound = (node for outer in callers for node, _, _ in catalog.nodes(outer).values() if node)
    validators = {suite.validator for suite in project.suites.values()}.union(*(node.validators() for node in bound))
    expected = EXPECTED if callers and graph not in validators else EXPECTED_OUTPUT
    expansion = Expansion(catalog, graph, [name], expected)
    x, y = document.positions.get(name, (0, 0))
    added = [*expansion.added_inputs, *expansion.owners]
    positions = {each: (x - _STEP * distance, y) for distance, each in enumerate(reversed(added), 1)}
    expanded = edits.put_graph(project, graph, edits.move_nodes(expansion.graph, positions))
    for outer in callers:
        if EXPECTED in expansion.added_inputs.values():
            followed = _follow_port(expanded, outer, graph, Input.spec.type, EXPECTED, expected)
            expanded = edits.put_graph(expanded, outer, followed)
        expanded = edits.put_graph(expanded, outer, _keep_first_outputs(catalog, expanded, outer))
    return expanded


def _check_of(node: Node, name: str) -> Check:
    if not node.check:
        raise EditError(f'"{name}" is not a check.')
    return node.check


def _put_node(project: Project, graph: str, name: str, node: Node) -> Project:
    return edits.put_graph(project, graph, edits.put_node(project.graphs[graph], name, node))


def _keep_first_outputs(before: Catalog, project: Project, graph: str) -> Graph:
    """A wire that names no port means the first output, and must not move when that becomes another."""
    after, nodes = Catalog(project.graphs), project.graphs[graph].nodes

    def pinned(wire: Wire) -> Wire:
        was, now = before.source(graph, wire), after.source(graph, wire)
        if wire.port or not was or nodes[wire.node].check or (now and now.name == was.name):
            return wire
        return Wire(wire.node, was.name)

    return _rewire(project.graphs[graph], pinned)


def panel_to_node(project: Project, panel: str, graph: str) -> tuple[Project, str, str]:
    """The project with the panel's settings as a node that has no position yet, with the graph's name and the node's.

    With no graph named, a validator is made.
    """
    document = project.graphs[graph] if graph else new_validator()
    graph = graph or edits.free_name("validator", project.graphs)
    setup, name = project.panels[panel], edits.free_name(panel.replace(".", " "), document.nodes)
    check = Check() if setup.settings.get("steps") else None
    document = edits.put_node(document, name, Node(setup.type, setup.settings, check=check))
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
    node = project.graphs[graph].nodes[name]
    node_type = registry.find(node.type)
    if node_type and value is not UNSET:
        if fault := setting_fault(node_type, key, value):
            raise EditError(fault)
        default = next(item.default for item in settings_of(node_type) if item.name == key)
        if default is not UNSET and same(value, to_builtins(default)):
            value = UNSET
    if node.check and key in SHARED_KEYS:
        return set_check(project, graph, name, **{key: getattr(Check, key) if value is UNSET else value})
    settings = edits.without(node.settings, {key}) if value is UNSET else {**node.settings, key: value}
    changed = _put_node(project, graph, name, replace(node, settings=settings))
    return edits.put_graph(changed, graph, _keep_first_outputs(Catalog(project.graphs), changed, graph))


def rename_node(project: Project, graph: str, old: str, new: str) -> Project:
    """Wires follow the new name, also those of the nodes that run this graph."""
    document = project.graphs[graph]
    edits.check_name(new, document.nodes.keys() - {old}, "node")
    node = document.nodes[old]
    node_type = Output.spec.type if node.is_output else node.type
    if node_type == Input.spec.type and not node.settings.get("name"):
        document = replace(document, nodes={name: _reading(each, old, new) for name, each in document.nodes.items()})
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
            target=with_graph_renamed(suite.target, old, new),
            variants={
                key: replace(variant, target=variant.target and with_graph_renamed(variant.target, old, new))
                for key, variant in suite.variants.items()
            },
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


def _reading(node: Node, old: str, new: str) -> Node:
    """A check's paths follow an Input that is renamed. Those into a part of the case need no Input, and stay."""
    if not node.check or part_name(old) in PART_NAMES:
        return node
    paths = node.check.sources.items()
    sources = {port: path.replace(old, new, 1) if split_path(path)[0] == old else path for port, path in paths}
    return replace(node, check=replace(node.check, sources=sources))


def _follow_graph(holder: Configured, old: str, new: str) -> Configured:
    settings = dict(holder.settings)
    for key in _keys_naming(holder, old):
        settings[key] = new if settings[key] == old else [new if name == old else name for name in settings[key]]
    if holder.type == CheckGroup.spec.type:
        for key in settings.keys() & {"checks", "nodes"}:
            if isinstance(members := settings[key], dict):
                settings[key] = {name: _member_following(member, old, new) for name, member in members.items()}
    return replace(holder, settings=settings)


def _member_following(member: Json, old: str, new: str) -> Json:
    """A group's member is written as a node is in a file, with its settings beside its type."""
    if not isinstance(member, dict) or not isinstance(member.get("type"), str):
        return member
    return _follow_graph(Node(member["type"], member), old, new).settings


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
            check = caller.check and replace(caller.check, sources=edits.renamed(caller.check.sources, old, new))
            caller = replace(caller, wires=edits.renamed(caller.wires, old, new), check=check)
            document = edits.put_node(document, name, caller)
        elif node_type == Output.spec.type and ports.output(new) and not ports.output(old):
            moved = {Wire(name, old): Wire(name, new)}
            document = _rewire(document, lambda wire, moved=moved: moved.get(wire, wire))  # type: ignore[misc]
    return document
