"""The rules of one graph: settings, wires, types and cycles."""

from collections.abc import Iterator

from msgspec import UNSET

from workbench.checks.paths import compile_path
from workbench.document.errors import WorkbenchError, did_you_mean
from workbench.document.fields import GIVEN, PARTS
from workbench.document.model import Wire
from workbench.document.values import KIND_PHRASES, spelled_truth
from workbench.engine.catalog import Catalog, Group, upstream
from workbench.engine.order import find_cycle
from workbench.engine.problems import Problem
from workbench.nodes.as_check import PART_NAMES, deciding_outputs, own_threshold, split_path, written_sources
from workbench.nodes.base import Site
from workbench.nodes.families.boundary import Input, Output
from workbench.nodes.families.branches import Match
from workbench.nodes.families.check_group import CheckGroup
from workbench.nodes.families.flow import Placeholder
from workbench.nodes.families.logic import Not
from workbench.nodes.ports import FIELD_HINT, may_fit
from workbench.nodes.scores import NO_THRESHOLD
from workbench.nodes.settings import named_by, setting_for

MAX_SUBGRAPH_DEPTH = 32
MAX_EXPANDED_NODES = 100_000

_UNDER_TEST = {"output", "tool_calls", "messages", "target"}


def graph_problems(catalog: Catalog, graph: str) -> list[Problem]:
    """A fault in a node that no output depends on is only a warning, so a half-drawn idea does not stop a run."""
    outputs = [port.name for port in catalog.graph_ports(graph).outputs]
    needed = upstream(catalog.graphs[graph], *outputs)
    needed.update(given for name in outputs for given in catalog.inputs_read(graph, name))
    problems = []
    for name, bound in catalog.nodes(graph).items():
        # A node of unknown type that ends a chain may be a check, mistyped.
        matters = name in needed or (bound.node is None and bool(catalog.graphs[graph].nodes[name].wires))
        faults = list(node_faults(catalog, graph, name))
        problems += [Problem(fault, graph, name, severity="error" if matters else "warning") for fault in faults]
        if placeholders := [node for node in catalog.working(bound.node) if isinstance(node, Placeholder)]:
            problems += [Problem(node.warning, graph, name, severity="warning") for node in placeholders]
        elif not matters and not faults and bound.ports.inputs:
            problems.append(Problem("No Output depends on this node.", graph, name, severity="warning"))
    for inner in catalog.called(graph):
        for name, node in catalog.graphs[inner].nodes.items():
            if node.check and node.check.every_reply:
                move = f'Put "replies: every" on the check of the validator that runs "{inner}".'
                problems.append(Problem(f"A graph that another runs is given one reply. {move}", inner, name))
        problems += idle_rate_problems(catalog, inner)
    if cycle := find_cycle(catalog.graphs[graph]):
        problems.append(Problem(_cycle_fault(cycle), graph, cycle[0]))
    if fault := _nesting_fault(catalog, graph):
        problems.append(Problem(fault, graph))
    return problems


def idle_rate_problems(catalog: Catalog, graph: str) -> list[Problem]:
    """For a graph that serves as something other than a suite's validator, where no pass rate is counted."""
    idle = "This min_pass_rate would gate nothing here. Put it on a check of the suite's own validator."
    return [Problem(idle, graph, name) for name in catalog.check_rates(graph)]


def node_faults(catalog: Catalog, graph: str, name: str) -> Iterator[str]:
    bound, wires = catalog.nodes(graph)[name], catalog.graphs[graph].nodes[name].wires
    yield from bound.faults
    if bound.node is None:
        return
    try:
        bound.node.check()
        if isinstance(bound.node, CheckGroup) and not bound.node.reads_case:
            yield from member_faults(catalog.group(bound.node.written))
    except WorkbenchError as error:
        yield str(error)
    for called in named_by(bound.node, "graph"):
        if called not in catalog.graphs:
            yield missing_graph(catalog, called)
            return
        if not catalog.graph_ports(called).outputs:
            yield f'The graph "{called}" has no Output.'
    for called in bound.node.validators():
        for problem in validator_problems(catalog, called):
            if problem.severity == "error" and problem.node:
                yield f'"{called}" cannot be the validator because of its node "{problem.node}". {problem.message}'
    node = catalog.graphs[graph].nodes[name]
    supplied = {*wires, *catalog.sources(node)}
    for port in bound.ports.inputs:
        if port.required and port.name not in supplied and setting_for(bound.node, port) is UNSET:
            advice = f'Give the input "{port.name}" a path in "from"' if node.check else f'Wire the input "{port.name}"'
            yield advice + (", or fill in its setting." if port.from_setting else ".")
    for port_name, wire in wires.items():
        if fault := wire_fault(catalog, graph, wire, name, port_name):
            yield fault
    yield from _check_faults(catalog, graph, name)


def member_faults(group: Group) -> Iterator[str]:
    """Why the members of a Check Group cannot run, each with the member's name."""
    catalog, graph, _ = group
    for name, node in catalog.graphs[graph].nodes.items():
        yield from (f"{name}: {fault}" for fault in node_faults(catalog, graph, name))
        if node.check and node.check.every_reply:
            yield f'{name}: A member is given one reply. Put "replies: every" on the group.'
    for problem in *idle_rate_problems(catalog, graph), *validator_problems(catalog, graph):
        if problem.severity == "error":
            yield f"{problem.node}: {problem.message}"
    if cycle := find_cycle(catalog.graphs[graph]):
        yield _cycle_fault(cycle)


def _check_faults(catalog: Catalog, graph: str, name: str) -> Iterator[str]:
    node = catalog.graphs[graph].nodes[name]
    if not node.check:
        return
    configured, ports, _ = catalog.bind_type(node)
    if not configured:
        return
    threshold, title = own_threshold(configured, node.check), configured.spec.title
    if not deciding_outputs(configured, ports, threshold):
        if threshold is not None:
            yield f"{title} gives no score, so it takes no threshold."
        elif any(port.kind == "boolean" for port in configured.spec.outputs):
            yield f"{title} gives no verdict with these settings, so it checks nothing."
        elif any(port.kind == "number" for port in ports.outputs):
            yield f"{title} gives no verdict. {NO_THRESHOLD}"
        else:
            yield f'{title} gives no verdict, so it cannot be a check. Put it under "nodes", and wire a check to it.'
    for port_name, path in written_sources(node.check, ports).items():
        if fault := source_fault(catalog, graph, name, port_name, path):
            yield fault


def source_fault(catalog: Catalog, graph: str, check: str, port_name: str, path: str) -> str | None:
    """Why an input of a check cannot read this path."""
    ports = catalog.nodes(graph)[check].ports
    if not ports.input(port_name):
        return f'There is no input "{port_name}" to read {path}.{_choices([port.name for port in ports.inputs])}'
    part, rest = split_path(path)
    known = list(dict.fromkeys([*PART_NAMES, *catalog.input_nodes(graph)]))
    if part not in known:
        hint = did_you_mean(part, known) or f" A path starts with one of: {', '.join(known)}."
        return f'"{port_name}" reads {path}, but a case has no part "{part}".{hint}'
    try:
        compile_path(rest or "$")
    except WorkbenchError as error:
        return f'"{port_name}" cannot read {path}. {error}'
    return None


def validator_problems(catalog: Catalog, graph: str) -> list[Problem]:
    inputs, outputs = catalog.declared_ports(graph)
    nothing = "A validator needs at least one Output or check, or it checks nothing."
    problems = [] if outputs else [Problem(nothing, graph)]
    for port in inputs:
        if port.name not in GIVEN and port.required:
            given = f"A validator is given only {', '.join(GIVEN[:-1])} and {GIVEN[-1]}."
            problems.append(Problem(given + did_you_mean(port.name, GIVEN), graph, port.name))
        elif port.name in PARTS and port.kind not in ("object", "any"):
            problems.append(
                Problem(f"A validator's inputs are objects, not {KIND_PHRASES[port.kind]}.", graph, port.name)
            )
    for port in outputs:
        if port.kind not in ("boolean", "string"):
            hint = f" {NO_THRESHOLD}" if port.kind == "number" else ""
            problems.append(Problem(f"A check must be boolean or string, not {port.kind}.{hint}", graph, port.name))
        elif problem := _branch_problem(catalog, graph, port.name):
            problems.append(problem)
        elif _is_blind(catalog, graph, port.name):
            blind = 'This check never looks at the "output" input, so a wrong output cannot fail it.'
            problems.append(Problem(blind, graph, port.name, severity="warning"))
    return problems


def _is_blind(catalog: Catalog, graph: str, check: str) -> bool:
    """Whether a check reads something, but nothing that the target made."""
    nodes, feeding = catalog.graphs[graph].nodes, upstream(catalog.graphs[graph], check)
    parts = {part for name in feeding for part in catalog.parts_read(nodes[name])}
    for name in feeding:
        if isinstance(given := catalog.nodes(graph)[name].node, Input):
            parts.add(given.name or name)
    if not parts.isdisjoint(_UNDER_TEST) or (len(feeding) == 1 and not parts):
        return False
    return not any(_check_faults(catalog, graph, check))


def _branch_problem(catalog: Catalog, graph: str, check: str) -> Problem | None:
    """Why a check that is wired to a branch of a Match, straight or through a Not, can never pass or never fail."""
    nodes, bound = catalog.graphs[graph].nodes, catalog.nodes(graph)
    wire = nodes[check].wires.get("value")
    negated = False
    if wire and wire.node in bound and isinstance(bound[wire.node].node, Not):
        wire, negated = nodes[wire.node].wires.get("value"), True
    branch = catalog.source(graph, wire) if wire else None
    if wire is None or branch is None:
        return None
    match, output = bound[wire.node].node, bound[check].node
    if not isinstance(match, Match) or not isinstance(output, Output):
        return None
    text = match.carried(branch.name, Site(nodes[wire.node].wires))
    if text is None:
        return None
    truth = spelled_truth(text)
    if output.optional and truth is not None and truth != negated and _only_branch(catalog, graph, wire.node):
        cause = f"on any answer but {text} it is left out. Make it not optional, or check the other branches too."
        return Problem(f"This check can never fail: {cause}", graph, check)
    # An optional check that only fails has a use: it is left out on the other answers.
    if truth is not None and (truth != negated or output.optional):
        return None
    fix = f'wire a Constant that is true to the input "value" of "{wire.node}"'
    if negated:
        cause = f"Not does not run unless the answer is {text}. Instead, {fix}, and check the branch that should pass."
    else:
        cause = f'its branch carries the text "{text}", and only true or yes passes. To pass on {text}, {fix}.'
    return Problem(f"This check can never pass: {cause}", graph, check, severity="warning" if negated else "error")


def _only_branch(catalog: Catalog, graph: str, match: str) -> bool:
    wires = (wire for node in catalog.graphs[graph].nodes.values() for wire in node.wires.values())
    return len({catalog.source(graph, wire) for wire in wires if wire.node == match}) == 1


def missing_graph(catalog: Catalog, name: str) -> str:
    return f'There is no graph "{name}".{did_you_mean(name, catalog.graphs)}' if name else "Choose a graph."


def wire_fault(catalog: Catalog, graph: str, wire: Wire, node: str, port_name: str) -> str | None:
    nodes = catalog.nodes(graph)
    port = nodes[node].ports.input(port_name)
    if port is None:
        names = [port.name for port in nodes[node].ports.inputs]
        return f'There is no input "{port_name}" for the wire from "{wire}".{_choices(names)}'
    if wire.node not in nodes:
        return f'"{port_name}" is wired to "{wire.node}", but there is no such node.{did_you_mean(wire.node, nodes)}'
    source = catalog.source(graph, wire)
    if source is None and nodes[wire.node].node is not None:
        names = [port.name for port in nodes[wire.node].ports.outputs]
        return f'"{port_name}" is wired to "{wire}", but there is no such output.{_choices(names)}'
    giver = nodes[wire.node].node
    is_part = isinstance(giver, Input) and (giver.name or wire.node) in PARTS
    # A case's part counts as an object, but may be a plain text, number or list. Only the case can tell.
    if is_part and needs_field(catalog, graph, wire, node, port_name):
        return None
    if source and not may_fit(source.kind, port):
        hint = FIELD_HINT if source.kind == "object" else ""
        return f'"{wire.node}" gives {KIND_PHRASES[source.kind]}, but "{port_name}" takes {port.phrase}.{hint}'
    return None


def needs_field(catalog: Catalog, graph: str, wire: Wire, node: str, port_name: str) -> bool:
    """Whether the wire brings an object to an input that wants a text, number or list from inside it."""
    source, port = catalog.source(graph, wire), catalog.nodes(graph)[node].ports.input(port_name)
    if not source or not port or source.kind != "object":
        return False
    return port.kind in ("string", "number", "list") and not may_fit(source.kind, port)


def why_not_connect(catalog: Catalog, graph: str, wire: Wire, node: str, port: str) -> str | None:
    """Why a new wire is refused. One that `needs_field` is not."""
    if node in upstream(catalog.graphs[graph], wire.node):
        feeds = "A node cannot feed itself" if node == wire.node else f'"{node}" already feeds "{wire.node}"'
        return f"{feeds}: the wire would make a cycle."
    return None if needs_field(catalog, graph, wire, node, port) else wire_fault(catalog, graph, wire, node, port)


def _choices(names: list[str]) -> str:
    return f" The node has: {', '.join(names)}." if names else " The node has none."


def _cycle_fault(cycle: list[str]) -> str:
    return f"The wires form a cycle: {' → '.join([*cycle, cycle[0]])}."


def _nesting_fault(catalog: Catalog, graph: str) -> str | None:
    measured: dict[str, tuple[int, int]] = {}

    def measure(name: str, path: list[str]) -> tuple[int, int]:
        if name in path:
            raise WorkbenchError(f"A graph cannot run itself: {' → '.join([*path, name])}.")
        if name not in measured and len(path) <= MAX_SUBGRAPH_DEPTH:
            nodes = catalog.working_in(name)
            calls = [called for node in nodes for called in named_by(node, "graph") if called in catalog.graphs]
            inner = [measure(called, [*path, name]) for called in calls]
            measured[name] = max((depth + 1 for depth, _ in inner), default=0), len(nodes) + sum(n for _, n in inner)
        if name not in measured or measured[name][0] > MAX_SUBGRAPH_DEPTH:
            raise WorkbenchError(f"Subgraphs are nested more than {MAX_SUBGRAPH_DEPTH} deep.")
        return measured[name]

    try:
        _, size = measure(graph, [])
    except WorkbenchError as error:
        return str(error)
    return f"With its subgraphs this has over {MAX_EXPANDED_NODES:,} nodes." if size > MAX_EXPANDED_NODES else None
