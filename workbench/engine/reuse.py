"""Running a plan again after an edit: the nodes that it does not affect keep what they gave before."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import msgspec

from workbench.document.model import Graph
from workbench.document.targets import PROMPT_GRAPH
from workbench.document.values import Json
from workbench.engine import steps
from workbench.engine.catalog import GROUP_GRAPH, Catalog, flow, reads_case
from workbench.engine.execute import Executor
from workbench.engine.plan import Plan, Planner, Step
from workbench.engine.trace import NodeShape, Shape, Trace
from workbench.models.hub import Models

_encode = msgspec.json.Encoder().encode


def same_nodes(then: Graph, now: Graph) -> bool:
    """Wherever they have been moved."""
    return then.nodes is now.nodes or all(_same_node(then, now, name) for name in {*then.nodes, *now.nodes})


def unaffected(
    then: Mapping[str, Graph], now: Catalog, graph: str, roles: Collection[str] = (), also: Collection[str] = ()
) -> set[str]:
    """The nodes that are, with all that feeds them, as they were. `roles` and the nodes in `also` count as edited."""
    import networkx as nx

    if graph not in then or graph not in now.graphs:
        return set()
    document = now.graphs[graph]

    def edited(name: str) -> bool:
        node = now.nodes(graph)[name].node
        if name in also or not _same_node(then[graph], document, name):
            return True
        called, asked = now.named(node, "graph"), now.named(node, "role")
        if any(map(reads_case, now.working(node))):
            # A case's own checks may ask any role, and run any graph that does not lead back to them.
            asked += roles
            written = (inner for inner in then if not inner.startswith((PROMPT_GRAPH, GROUP_GRAPH)))
            called += [inner for inner in written if not now.runs_held_checks(inner)]
        return any(role in roles for role in (*asked, *now.roles(*called))) or not all(
            inner in then and inner in now.graphs and _same_slots(then[inner], now.graphs[inner])
            for inner in (*called, *now.reached(*called))
        )

    digraph = flow(document)
    digraph.add_edges_from((given, name) for name in document.checks for given in now.inputs_read(graph, name))
    layers = nx.bfs_layers(digraph, list(filter(edited, document.nodes)))
    return set(document.nodes).difference(*layers)


def _same_slots(then: Graph, now: Graph) -> bool:
    """Whether a trace of one is a trace of the other. Slots follow the order of the nodes."""
    return same_nodes(then, now) and list(then.nodes) == list(now.nodes)


def _same_node(then: Graph, now: Graph, name: str) -> bool:
    a, b = then.nodes.get(name), now.nodes.get(name)
    if a is None or b is None or a != b:
        return False
    # Python calls `1`, `1.0` and `true` equal, but a node that spells its setting as text does not.
    return all(_encode(value) == _encode(b.settings[key]) for key, value in a.settings.items())


def _written(node: NodeShape) -> dict[str, int]:
    """The slots that the node's own step fills."""
    return node.own or node.outputs


class _Kept(NamedTuple):
    slots: dict[int, int]
    """The present slot, by the earlier one."""
    nodes: dict[int, int]
    rest: list[Step]


class Baseline:
    """The graphs as they were when some traces were made, set against the graphs of now."""

    def __init__(
        self, graphs: Mapping[str, Graph], shapes: Mapping[str, Shape], now: Catalog, changed_roles: Collection[str]
    ) -> None:
        self._graphs, self._shapes, self._now, self._roles = graphs, shapes, now, changed_roles
        self.indexes = {graph: {node.name: at for at, node in enumerate(shape)} for graph, shape in shapes.items()}
        self._inputs: dict[str, list[tuple[str, int, int]]] = {}
        self._kept: dict[tuple[str, ...], _Kept] = {}
        self.outdated = False
        """Whether any trace so far held less than was needed."""

    def holds(self) -> set[tuple[str, str]]:
        """The graph and name of each node that no edit has reached."""
        return {(graph, n) for graph in self._shapes for n in unaffected(self._graphs, self._now, graph, self._roles)}

    def fill(self, plan: Plan, earlier: Trace, trace: Trace, wanted: list[Step]) -> list[Step]:
        """Copy what still holds into a trace that has its inputs, and say which of the steps are left to run."""
        values, old = trace.values, earlier.values
        key: tuple[str, ...] = (plan.name,)
        for name, was, slot in self._inputs.get(plan.name) or self._pair_inputs(plan):
            if _encode(old[was]) != _encode(values[slot]) or earlier.halts.get(was) != trace.halts.get(slot):
                key += (name,)
        slots, nodes, rest = self._kept.get(key) or self._work_out(plan, key)
        if wanted is not plan.steps:
            left = {step.index for step in wanted}
            slots = {was: slot for was, slot in slots.items() if plan.writers[slot].index in left}
            nodes = {was: index for was, index in nodes.items() if index in left}
            rest = [step for step in rest if step.index in left]
        for was, slot in slots.items():
            values[slot] = old[was]
        for was, index in nodes.items():
            trace.nanoseconds[index] = earlier.nanoseconds[was]
        if earlier.halts:
            trace.halts.update({slots[was]: halt for was, halt in earlier.halts.items() if was in slots})
        if earlier.details:
            trace.details.update({nodes[was]: detail for was, detail in earlier.details.items() if was in nodes})
        return rest

    def _pair_inputs(self, plan: Plan) -> list[tuple[str, int, int]]:
        """Each Input, and each check for each part that it reads, with the slots of then and now."""
        then = {node.name: node for node in self._shapes[plan.name]}
        declared = [step for step in plan.inputs if step.name in then and not step.part]
        pairs = [(step.name, min(then[step.name].outputs.values()), step.writes[0]) for step in declared]
        for node in plan.shape:
            was = then[node.name].parts if node.name in then else {}
            pairs += [(node.name, was[part], slot) for part, slot in node.parts.items() if part in was]
        self._inputs[plan.name] = pairs
        return self._inputs[plan.name]

    def _work_out(self, plan: Plan, key: tuple[str, ...]) -> _Kept:
        shape, indexes = self._shapes[plan.name], self.indexes[plan.name]
        taken = {slot for node in shape for slot in node.inputs.values()}

        def differs(step: Step) -> bool:
            """Some nodes fail when nothing takes an output, so a wire from them is part of what they do."""
            then, now = shape[indexes[step.name]], plan.shape[step.index]
            outputs = _written(then)
            if outputs.keys() != _written(now).keys() or then.parts.keys() != now.parts.keys():
                return True
            return any(
                port.if_unwired and (slot in step.unwired) == (outputs[port.name] in taken)
                for slot, port in zip(step.writes, step.ports.outputs, strict=False)
            )

        # The steps that only serve a check are quick, and always run again.
        shown = {step.index: step for step in plan.nodes if step.index < len(plan.shape)}
        also = {*key[1:], *(step.name for step in shown.values() if step.name not in indexes or differs(step))}
        names = unaffected(self._graphs, self._now, plan.name, self._roles, also)
        kept = self._kept[key] = _Kept({}, {}, [])
        for step in plan.steps:
            if step.index in shown and step.name in names:
                kept.nodes[indexes[step.name]] = step.index
                for port, was in _written(shape[indexes[step.name]]).items():
                    kept.slots[was] = _written(plan.shape[step.index])[port]
            else:
                kept.rest.append(step)
        self.outdated |= any(step.index in shown for step in kept.rest) or names.intersection(indexes) != indexes.keys()
        return kept


class Earlier(NamedTuple):
    baseline: Baseline
    graph: str
    trace: Trace


class Reusing(Executor):
    """Set `repeats` before each case: for each of its repeats the traces to draw on, the preferred one first."""

    def __init__(
        self, planner: Planner, models: Models, sample: tuple[int, ...] = (), repeats: Sequence[list[Earlier]] = ([],)
    ) -> None:
        super().__init__(planner, models, sample)
        self.repeats = repeats

    def sampling(self, number: int) -> Executor:
        own = self.repeats[number % len(self.repeats)]
        return Reusing(self.planner, self.models, (*self.sample, number), [own])

    def inside(self, node: str, graph: str, labels: Collection[str]) -> list[Executor]:
        found: dict[str, list[Earlier]] = {label: [] for label in labels}
        for baseline, outer, trace in self.repeats[0]:
            detail = trace.details.get(baseline.indexes[outer].get(node, -1))
            runs: dict[str, list[Trace]] = {}
            for child in detail.children if detail else ():
                if child.graph == graph and not child.group:
                    runs.setdefault(child.label, []).append(child.trace)
            for label, earlier in found.items():
                if len(runs.get(label, ())) == 1:
                    earlier.append(Earlier(baseline, graph, runs[label][0]))
        return [Reusing(self.planner, self.models, self.sample, [earlier]) for earlier in found.values()]

    def _start(self, plan: Plan, inputs: Mapping[str, Json]) -> tuple[Trace, list[Step]]:
        trace, wanted = steps.start(plan, inputs), plan.steps
        for baseline, graph, earlier in self.repeats[0]:
            if wanted and graph == plan.name:
                wanted = baseline.fill(plan, earlier, trace, wanted)
        return trace, wanted
