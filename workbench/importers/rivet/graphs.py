"""One graph: every node converted, then the wires joined up and the cards placed."""

from typing import NamedTuple

from workbench.document.errors import WorkbenchError
from workbench.document.model import Graph, Node, Wire
from workbench.document.names import tidy
from workbench.document.values import Json
from workbench.engine.catalog import Catalog
from workbench.importers import Note
from workbench.importers.rivet import data_nodes, flow_nodes, model_nodes, text_nodes
from workbench.importers.rivet.conversion import BRANCHING, Conversion, Source, Surroundings, Unconvertible, switch_of
from workbench.importers.rivet.source import End, RivetGraph, RivetNode

CONVERTERS = text_nodes.CONVERTERS | data_nodes.CONVERTERS | flow_nodes.CONVERTERS | model_nodes.CONVERTERS

_WHY = {
    "userInput": "It waits for a person. Use an Input instead.",
    "externalCall": "It calls a function of the host program.",
    "loopController": "Its loop shares a graph with another, or values leave it before it ends. Use Loop Until.",
}
_NEEDS = dict.fromkeys(("match", "extractJson", "extractYaml", "extractRegex", "extractMarkdownCodeBlocks"), "input")
_NEEDS |= {
    "extractObjectPath": "object",
    "destructure": "object",
    "toJson": "data",
    "toYaml": "object",
    "hash": "input",
}
# Outputs that other nodes come to depend on without a wire in the file.
_IMPLIED = {"abortGraph": ("aborted",), "setGlobal": ("saved-value",)}
_SECRET = ("headers", "apikey", "token", "password", "authorization")


class Converted(NamedTuple):
    graph: Graph
    spots: dict[str, tuple[float, float]]
    notes: list[Note]
    placeholders: int


def merge_boundaries(graph: RivetGraph) -> None:
    """Inputs that share an id become one, and so do outputs."""
    first: dict[tuple[str, str], RivetNode] = {}
    moved = {}
    for node in [node for node in graph.nodes.values() if node.type in ("graphInput", "graphOutput")]:
        if node.type == "graphOutput" and node.disabled:
            node.disabled, node.inputs = False, {}
        if not node.disabled and (kept := first.setdefault((node.type, node.text("id")), node)) is not node:
            moved[graph.nodes.pop(node.id).id] = kept.id
            if node.type == "graphOutput" and "value" in node.inputs:
                if "value" in kept.inputs:
                    kept.inputs["value0"] = kept.inputs.pop("value")
                kept.inputs[f"value{len(kept.inputs) + 1}"] = node.inputs["value"]
    for node in graph.nodes.values():
        node.inputs = {port: End(moved.get(end.node, end.node), end.port) for port, end in node.inputs.items()}


def convert_graph(around: Surroundings) -> Converted:
    graph, names = around.graph, {}
    # An Output's name is its id, so those choose first.
    for node in sorted(graph.nodes.values(), key=lambda node: (node.type != "graphOutput", node.type != "graphInput")):
        title = node.text("id") if node.type in ("graphInput", "graphOutput") else node.title or node.type
        names[node.id] = around.names.take(tidy(title, node=True))
    done = {node.id: _convert(node, names[node.id], around) for node in graph.nodes.values()}
    notes = [Note("Dropped wires", f"{what} (Q12)", graph.name, names.get(node, "")) for node, what in graph.lost]

    def resolve(source: Source) -> Wire:
        seen = set()
        while isinstance(source, End):
            origin = done[source.node]
            if source.port not in origin.outputs or source in seen:
                why = f'"{origin.name}" has no output "{source.port}".'
                origin.note(f"{why} What it fed is an error, not empty (Q12).", "Dropped wires")
                origin.outputs[source.port] = origin.add("placeholder", original="a lost wire", why=why)
            seen.add(source)
            source = origin.outputs[source.port]
        return source

    drafts = [draft for c in done.values() for draft in c.drafts.values()]
    for draft in drafts:
        draft.wires.update({port: resolve(source) for port, source in draft.wires.items()})
    nodes, spots = {}, {}
    for c in done.values():
        for name, draft in c.drafts.items():
            wires = {port: resolve(source) for port, source in draft.wires.items()}
            nodes[name], spots[name] = Node(draft.type, draft.settings, wires), c.node.at
        notes += [Note(topic, message, graph.name, c.name) for topic, message in dict.fromkeys(c.notes)]
    held = sum(c.drafts[c.name].type == "placeholder" for c in done.values())
    return Converted(Graph(nodes, graph.description), spots, notes, held)


def _convert(node: RivetNode, name: str, around: Surroundings) -> Conversion:
    c = Conversion(node, name, around)
    if node.disabled:
        return _placeholder(c, "It was disabled in Rivet.", off=True)
    if (needed := _NEEDS.get(node.type)) and needed not in node.inputs and not around.validator:
        return _placeholder(c, f'Nothing is wired to "{needed}", so Rivet never runs it.', off=True)
    if node.type not in CONVERTERS:
        return _placeholder(c, _WHY.get(node.type, "There is no node of this kind here."))
    try:
        condition = c.truth("$if") if node.conditional else None
        # Closing one input keeps the node from running at all, which matters where it asks a model.
        gated = next((port for port in c.inputs if port != "$if"), None) if node.type not in BRANCHING else None
        if condition and gated:
            c.inputs[gated] = c.add("if", {"condition": condition, "value": c.inputs[gated]})
        CONVERTERS[node.type](c)
        for port in [port for port in c.outputs if c.wanted(port)] if condition and gated not in c.read else ():
            c.outputs[port] = c.add("if", {"condition": condition, "value": c.outputs[port]})
        for port in (port for port in node.inputs if port not in c.read):
            if node.data.get(switch_of(port)):
                raise Unconvertible(f'It takes "{port}" by wire, which is a setting here.')
            c.note(f'The wire into "{port}" was dropped: the node has no such input (Q12).', "Dropped wires")
        if node.split:
            c.note("It is a split run whose results go nowhere. Here it runs once, on the whole input.")
        _require_sound(c)
    except (Unconvertible, WorkbenchError) as error:
        return _placeholder(Conversion(node, name, around), str(error))
    if node.type == "graphOutput" and name != node.text("id"):
        c.note(f'The output "{node.text("id")}" is named "{name}" here.', "Names")
    return c


def _require_sound(c: Conversion) -> None:
    """Settings that cannot work would stop the whole suite, where a placeholder spoils only what depends on it."""
    for draft in c.drafts.values():
        node, _, faults = Catalog({}).bind(Node(draft.type, draft.settings))
        if faults or node is None:
            raise Unconvertible(faults[0])
        node.check()


def _placeholder(c: Conversion, why: str, off: bool = False) -> Conversion:
    node, outputs = c.node, list(c.around.takers[c.node.id])
    outputs += [port for port in _IMPLIED.get(node.type, ()) if port not in outputs]
    c.main(
        "placeholder",
        c.inputs,
        original=node.type,
        why=why,
        inputs=list(c.inputs),
        outputs=outputs,
        settings=_without_secrets(node.data),
        switched_off=off,
    )
    c.give({port: port for port in outputs})
    c.note(f"{node.type}. {why}", "Placeholders")
    return c


def _without_secrets(data: dict[str, Json]) -> dict[str, Json]:
    """A project file is made to be shared."""
    return {
        key: "(left out)" if value and key.lower().endswith(_SECRET) and value is not True else value
        for key, value in data.items()
    }
