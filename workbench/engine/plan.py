"""A graph made ready to run: its nodes in order, and every wire turned into an index into one list of values."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from inspect import iscoroutinefunction
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias

from msgspec import UNSET, Struct, field

from workbench.document.case import is_wrapper, part_value
from workbench.document.model import Wire
from workbench.document.values import Json, kind_of
from workbench.engine.catalog import Catalog
from workbench.engine.contract import runnable_problems
from workbench.engine.expansion import Expansion
from workbench.engine.order import awaited, in_order
from workbench.engine.rules import member_faults, node_faults
from workbench.engine.trace import NodeShape, Shape
from workbench.nodes.as_check import part_name
from workbench.nodes.base import NodeType
from workbench.nodes.families.boundary import Comment, Input, Output
from workbench.nodes.families.branches import Match
from workbench.nodes.families.check_group import CheckGroup
from workbench.nodes.families.data import Text
from workbench.nodes.families.flow import Placeholder
from workbench.nodes.families.subgraphs import Subgraph
from workbench.nodes.guard import guarded_run
from workbench.nodes.ports import NodeError, Port, Ports, always_fits
from workbench.nodes.settings import named_by, setting_for

Gather: TypeAlias = Callable[[list[Json]], Sequence[Json]]

EXACT_TYPES = {"string": str, "number": int, "boolean": bool, "object": dict, "list": list}
GROUPS_KEPT = 1000


class Step(Struct, eq=False):
    name: str
    index: int
    node: NodeType | None
    ports: Ports
    writes: range
    call: Callable[..., Any] = NodeError
    reads: Sequence[int] = ()
    gather: Gather = lambda values: ()
    unchecked: list[tuple[int, Port]] = field(default_factory=list)
    """Inputs whose kind is known only when the value arrives."""
    exact: list[tuple[int, type]] = field(default_factory=list)
    """The slots of those inputs, each with the type that needs no closer look."""
    wrapped: list[int] = field(default_factory=list)
    """Inputs that may be given a case's plain part in its wrapper, and want the part itself."""
    may_lack: set[int] = field(default_factory=set)
    """Optional inputs that read their default part. One that was pointed elsewhere must find what it asks for."""
    gives_part: bool = False
    """It is an Input, or passes on what one gave."""
    unwired: dict[int, str] = field(default_factory=dict)
    """Outputs that nothing takes, where a value would be an error."""
    first: int = 0
    width: int = 0
    """The first slot and how many there are, for the hot loop. The width is 0 where `unwired` needs a closer look."""
    slots: dict[str, int] = field(default_factory=dict)
    """By output."""
    passes_on: int | None = None
    """For an Output that has nothing to work out, the slot whose value it takes."""
    given_as: str = ""
    usual_type: type | None = None
    """For an Input, the name of its value, and the type that needs no closer look."""
    takes_context: bool = False
    waits: bool = False
    after: set[int] = field(default_factory=set)
    called: list["Plan"] = field(default_factory=list)
    """The graphs that it runs."""
    of_check: bool = False
    """It is one of the nodes that a check stands for, and has the check's name."""
    path: str = ""
    """What it reads for a check."""
    part: str = ""
    """What it gives, if it is an Input that only checks imply."""
    implied: dict[int, str] = field(default_factory=dict)
    """The parts that it reads from such Inputs, by slot."""
    inline: bool = False
    """It is a Subgraph that hands the inputs which never came on to its graph."""
    wording: str = ""
    """For a Text or a Chat, the words that the graph's author gave it, without any case's."""

    def gives_part_by(self, output: str) -> bool:
        """Whether what leaves by this output may be a part of the case in its wrapper."""
        if self.inline and output in self.called[0].outputs:
            return self.called[0].outputs[output].gives_part
        return self.gives_part


class Plan(Struct, eq=False):
    name: str
    nodes: list[Step]
    """Every node but comments, in topological order. Those that only serve a check have indexes past the shape's."""
    inputs: list[Step]
    steps: list[Step]
    outputs: dict[str, Step]
    """In the order of the graph."""
    blank: list[Json]
    """The starting values: empty slots, then the constants that stand in for unwired inputs."""
    writers: list[Step]
    """By slot."""
    shape: Shape
    waits: bool


class GroupPlan(NamedTuple):
    """The members of a Check Group, ready to run."""

    plan: Plan
    weights: dict[str, float]
    askers: dict[object, NodeType]
    """Those that name a role or a graph, by all that is checked of them before a run."""
    placeholders: list[Placeholder]


class Planner:
    """Plans each graph once. The graphs must have passed `runnable_problems`."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.plans: dict[str, Plan] = {}
        self._groups = lru_cache(GROUPS_KEPT)(self._make_group)

    def plan(self, graph: str) -> Plan:
        if graph not in self.plans:
            self.plans[graph] = self._make(self.catalog, graph)
        return self.plans[graph]

    def group(self, written: str, *, held: bool = False) -> GroupPlan:
        """The plan for a group's members, which a case `held` or a setting gave. Raises NodeError with their faults."""
        group = self._groups(written, held)
        if isinstance(group, str):
            raise NodeError(group)
        return group

    def _make_group(self, written: str, held: bool) -> GroupPlan | str:
        try:
            group = self.catalog.group(written)
        except NodeError as error:
            return str(error)
        catalog, graph, weights = group
        # The members of a setting were checked with their graph.
        if held:
            problems = runnable_problems(catalog, *catalog.called(graph))
            faults = [*member_faults(group), *(str(problem) for problem in problems if problem.severity == "error")]
            if catalog.runs_held_checks(graph):
                faults.append('A group among a case\'s own checks needs the setting "checks", or it would run itself.')
            if faults:
                return "\n".join(faults)
        nodes = catalog.working_in(graph)
        placeholders = [node for node in nodes if isinstance(node, Placeholder)]
        return GroupPlan(self._make(catalog, graph), weights, _askers(nodes), placeholders)

    def _make(self, source: Catalog, graph: str) -> Plan:
        written = source.graphs[graph]
        expansion = Expansion(source, graph, written.checks)
        document = expansion.graph
        catalog = Catalog({**source.graphs, graph: document}) if written.checks else source
        bound, feeders = catalog.nodes(graph), awaited(document)
        order = [name for name in in_order(feeders) if not isinstance(bound[name].node, Comment)]
        # In a trace, a check is the node of its own type. The others that it stands for are not shown.
        shown = {expansion.tests.get(name, name): name for name in written.nodes}
        indexes = {name: index for index, name in enumerate(sorted(order, key=lambda name: name not in shown))}
        steps: dict[str, Step] = {}
        writers: list[Step] = []
        for name in order:
            node, ports, _ = bound[name]
            writes = range(len(writers), len(writers) + max(1, len(ports.outputs)))
            step = steps[name] = Step(expansion.owners.get(name, name), indexes[name], node, ports, writes)
            step.of_check = name in expansion.owners
            step.path, step.part = expansion.paths.get(name, ""), expansion.added_inputs.get(name, "")
            step.slots = {port.name: slot for port, slot in zip(ports.outputs, writes, strict=False)}
            if isinstance(node, Input):
                # A case's parts are objects.
                step.given_as, step.usual_type = node.name or step.name, EXACT_TYPES.get(ports.outputs[0].kind, dict)
            writers += [step] * len(writes)
        blank: list[Json] = [None] * len(writers)
        shape = []
        for name, step in steps.items():
            fault = next(node_faults(source, graph, step.name), "") if name in shown else ""
            wires = document.nodes[name].wires if feeders[name] else {}
            node_shape = self._wire(step, wires, fault, steps, blank)
            if name in shown:
                ports = source.nodes(graph)[step.name].ports
                shape.append(self._check_shape(ports, node_shape, expansion, steps) if step.of_check else node_shape)
        taken = {slot for step in steps.values() for slot in step.reads}
        for step in steps.values():
            outputs = zip(step.writes, step.ports.outputs, strict=False)
            step.unwired = {slot: port.if_unwired for slot, port in outputs if port.if_unwired and slot not in taken}
            step.first, step.width = step.writes.start, 0 if step.unwired else len(step.writes)
        nodes = list(steps.values())
        return Plan(
            graph,
            nodes,
            inputs=[step for step in nodes if isinstance(step.node, Input)],
            steps=[step for step in nodes if not isinstance(step.node, Input)],
            outputs={name: steps[name] for name in written.outputs},
            blank=blank,
            writers=writers,
            shape=shape,
            waits=any(step.waits for step in nodes),
        )

    def _check_shape(self, ports: Ports, test: NodeShape, expansion: Expansion, steps: dict[str, Step]) -> NodeShape:
        """A check as one node: what the node of its type was given, and the verdict that reached its Output."""
        verdict, *others = [port.name for port in ports.outputs] or ["value"]
        outputs = {verdict: steps[test.name].writes[0]} | {port: test.outputs[port] for port in others}
        parts = {part: steps[given].writes[0] for part, given in expansion.parts[test.name].items()}
        return NodeShape(test.name, test.inputs, outputs, test.constants, parts, own=test.outputs)

    def _wire(
        self, step: Step, wires: Mapping[str, Wire], fault: str, steps: dict[str, Step], blank: list[Json]
    ) -> NodeShape:
        names = [port.name for port in step.ports.outputs] or ["value"]
        shape = NodeShape(step.name, {}, dict(zip(names, step.writes, strict=True)), {})
        if fault or step.node is None:
            step.call = _failing(fault)
            return shape
        step.gives_part = isinstance(step.node, Input) and not step.node.as_is
        step.inline = isinstance(step.node, Subgraph) and step.node.inline
        reads = []
        for index, port in enumerate(step.ports.inputs):
            if port.name in wires:
                slot, source = _source(steps, wires[port.name])
                shape.inputs[port.name] = slot
                writer = steps[wires[port.name].node]
                step.after.add(writer.index)
                if not port.required and isinstance(writer.node, Input):
                    given = writer.part or part_name(writer.node.name or writer.name)
                    if given == port.part:
                        step.may_lack.add(index)
                if writer.part:
                    step.implied[slot] = writer.part
                if source.kind in ("any", "object") and writer.gives_part_by(source.name):
                    if _wants_plain_part(step.node, port):
                        step.wrapped.append(index)
                        source = Port("")
                    elif step.node.spec.family in ("Graph", "Logic"):
                        step.gives_part = True
            else:
                slot, source = len(blank), Port("")
                blank.append(setting_for(step.node, port))
                if blank[slot] is not UNSET:
                    shape.constants[port.name] = blank[slot]
            reads.append(slot)
            if blank[slot] is not UNSET and not always_fits(source.kind, port):
                step.unchecked.append((index, port))
                step.exact.append((slot, EXACT_TYPES[port.kind]))
        step.reads, step.gather = reads, _gatherer(reads)
        if step.wrapped:
            step.gather = _unwrapping(step.gather, step)
        elif isinstance(step.node, Output) and step.node.threshold is None:
            step.passes_on = reads[0]
        if not isinstance(step.node, Input):
            step.call = guarded_run(step.node, step.ports.outputs)
            step.wording = _wording(step.node, wires, steps)
            if isinstance(step.node, Match) and "text" in wires:
                step.call = partial(step.call, prompt=steps[wires["text"].node].wording)
            step.takes_context = iscoroutinefunction(step.call)
            step.called = [self.plan(name) for name in named_by(step.node, "graph")]
            inner_waits = [plan.waits for plan in step.called]
            if isinstance(step.node, CheckGroup):
                # Only a case can tell whether its own checks wait.
                inner_waits.append(step.node.reads_case or self.group(step.node.written).plan.waits)
            step.waits = step.takes_context and (any(inner_waits) or not step.node.spec.delegates)
        return shape


def _wording(node: NodeType, wires: Mapping[str, Wire], steps: Mapping[str, Step]) -> str:
    if isinstance(node, Text):
        return node.template
    if node.spec.type != "chat":
        return ""
    names = "system", "prompt"
    return "\n".join(steps[wires[name].node].wording if name in wires else getattr(node, name) for name in names)


def _askers(nodes: Sequence[NodeType]) -> dict[object, NodeType]:
    found: dict[object, NodeType] = {}
    for node in nodes:
        roles, graphs = tuple(named_by(node, "role")), tuple(named_by(node, "graph"))
        if roles or graphs:
            found[roles, graphs, node.chats(), repr(node.request())] = node
    return found


def _wants_plain_part(node: NodeType, port: Port) -> bool:
    return not node.keeps_wrapper(port) and (port.kind != "object" or bool(port.also))


def _unwrapping(gather: Gather, step: Step) -> Gather:
    """Gathers the inputs, with a case's plain parts out of their wrappers."""

    def unwrapped(values: list[Json]) -> Sequence[Json]:
        given = list(gather(values))
        # Beside a real object whose one key is `value`, the part is such an object too.
        if step.node and step.node.spec.family == "Checks" and any(is_wrapper(given[index]) for index in others):
            return given
        for index in step.wrapped:
            part, port = part_value(given[index]), step.ports.inputs[index]
            # Field has no use for a text, and can say more about a mistyped path with the wrapper in hand.
            if port.kind != "object" or always_fits(kind_of(part), port):
                given[index] = part
        return given

    ports = enumerate(step.ports.inputs)
    others = [index for index, port in ports if port.kind == "any" and index not in step.wrapped]
    return unwrapped


def _source(steps: dict[str, Step], wire: Wire) -> tuple[int, Port]:
    step = steps[wire.node]
    port = step.ports.output(wire.port)
    # Only a node of unknown type lacks the port, and its one slot holds its error.
    return (step.writes[step.ports.outputs.index(port)], port) if port else (step.writes[0], Port(""))


def _gatherer(slots: list[int]) -> Gather:
    if len(slots) > 1:
        return itemgetter(*slots)
    return itemgetter(slice(slots[0], slots[0] + 1) if slots else slice(0))


def _failing(fault: str) -> Callable[[], None]:
    def fail() -> None:
        raise NodeError(fault)

    return fail
