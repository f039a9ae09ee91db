"""Rivet's inputs, outputs, branches, subgraphs and loops."""

from workbench.document.model import Wire
from workbench.document.names import tidy
from workbench.document.values import Json, Kind, kind_of, spelled_number, to_json
from workbench.importers.rivet.conversion import Conversion, Converter, Source, Unconvertible
from workbench.importers.rivet.declared import as_kind, fits
from workbench.importers.rivet.restructure import FOR_EACH, LOOP
from workbench.importers.rivet.source import End, RivetGraph, RivetNode, shaped
from workbench.nodes.families.loops import MAX_ROUNDS

_ZEROS: dict[str, Json] = {"string": "", "number": 0, "boolean": False, "object": {}}
_KINDS: dict[str, Kind] = {"string": "string", "number": "number", "boolean": "boolean"}


def output_name(node: RivetNode) -> str:
    return tidy(node.text("id"), node=True)


def _default(node: RivetNode) -> Json:
    """The stored default as the declared type, or None."""
    value, declared = node.data.get("defaultValue"), node.text("dataType")
    if isinstance(value, str) and declared == "number":
        return spelled_number(value.strip())
    if isinstance(value, str) and value and declared == "boolean":
        return value != "false"
    if value and declared.endswith("[]") and kind_of(value) != "list":
        return [value]
    return None if value == "" else value


def _input(c: Conversion) -> None:
    declared, given = c.node.text("dataType"), c.node.text("id")
    kind: Kind = "list" if declared.endswith("[]") else _KINDS.get(declared, "any")
    if c.around.validator and given == "baselineOutput":
        given = "expectedOutput"
    settings: dict[str, Json] = {"name": "" if given == c.name else given}
    by_port = c.data.get("useDefaultValueInput")
    if by_port and (fallback := c.take("default")):
        either = _unless_null(c, c.main("input", default=None, **settings), fallback)
        c.outputs["data"] = (
            c.add("together", {"in1": either, "in2": fallback}) if c.may_be_skipped("default") else either
        )
        return
    default = _ZEROS[kind] if by_port and kind in ("string", "boolean") else _default(c.node)
    # An Input stays strict, so that a slip is an error, unless the file's own cases rely on Rivet's leniency.
    values = [] if c.around.checking else [case.get(given) for case in c.around.cases]
    if default is None and None in values and kind != "any":
        default = _zero(declared)
        c.note(f"A case gives it no value, so it has the default {to_json(default)}, which Rivet fills in unasked.")
    if default is not None:
        settings["default"] = default
    if kind == "boolean" or all(value is None or fits(value, kind) for value in values):
        c.outputs["data"] = c.main("input", kind=kind, **settings)
        return
    c.note(f"A case gives it a value of another type, so a node after it converts to the declared {declared}.")
    value = c.main("input", **settings)
    c.outputs["data"] = as_kind(c, value if default is None else _unless_null(c, value, c.constant(default)), kind)


def _unless_null(c: Conversion, value: Source, fallback: Source) -> Wire:
    present = c.add("compare", {"actual": value}, test="differs", expected=None)
    return c.add("coalesce", {"in1": c.add("if", {"condition": present, "value": value}), "in2": fallback})


def _output(c: Conversion) -> None:
    """Outputs that share an id have been merged, so this one has their values as `value1` and so on."""
    source = c.take("value")
    if several := c.numbered("value"):
        source = c.add("coalesce", several)
    kind = "any" if not c.around.validator else "string" if c.carried("value") == "string" else "boolean"
    if source is None and c.around.validator:
        c.note("It is unwired or disabled. Rivet passes the case unchecked; here the suite cannot run (Q1).")
    elif source is None:
        source = c.add("placeholder", original="no value", why="Nothing is wired to the Output.", switched_off=True)
    elif c.around.validator and c.name == "cost":
        c.note('Rivet ignores a check named "cost"; here it counts (Q1).')
    for abort in c.around.aborts if source else ():
        aborted = c.add("has_value", {"value": End(abort.id, "aborted")}, any_branch=True)
        source = c.add("together", {"in1": source, "in2": aborted})
    c.main("output", {"value": source}, kind=kind, message=c.node.description * c.around.validator)
    if source:
        c.outputs["valueOutput"] = source


def _context(c: Conversion) -> None:
    if source := c.take("default") if c.data.get("useDefaultValueInput") else None:
        c.outputs["data"] = c.main("together", {"in1": source})
    elif c.data.get("defaultValue") is not None:
        c.outputs["data"] = c.main("constant", value=c.data["defaultValue"])
    else:
        raise Unconvertible("It reads a value from the host program, and has no default.")
    c.note("There is no host program to give a context value, so its default is used, as under Trivet.")


def _zero(declared: str) -> Json:
    return [] if declared.endswith("[]") else _ZEROS.get(declared)


def _set_global(c: Conversion) -> None:
    name = c.node.text("id")
    if c.data.get("useIdInput") or len(c.around.setters[name]) > 1:
        raise Unconvertible("There are no global variables. Pass the value by wire.")
    c.outputs["saved-value"] = c.main("together", {"in1": c.take("value")})
    for port, value in ("previous-value", _zero(c.node.text("dataType"))), ("variable_id_out", name):
        if c.wanted(port):
            c.outputs[port] = c.constant(value)


def _get_global(c: Conversion) -> None:
    """A variable that is set once, in the same graph, is just a wire."""
    name, setters = c.node.text("id"), c.around.setters.get(c.node.text("id"), [])
    elsewhere = any(c.around.graph.nodes.get(node.id) is not node for node in setters)
    waits = not setters or c.data.get("onDemand") or c.data.get("wait")
    if c.data.get("useIdInput") or "" in c.around.setters or len(setters) > 1 or elsewhere or not waits:
        raise Unconvertible("There are no global variables. Pass the value by wire.")
    if setters:
        c.outputs["value"] = c.main("together", {"in1": End(setters[0].id, "saved-value")})
    else:
        c.outputs["value"] = c.main("constant", value=_zero(c.node.text("dataType")))
        c.note(f'Nothing sets the variable "{name}", so it is empty.')
    if c.wanted("variable_id_out"):
        c.outputs["variable_id_out"] = c.constant(name)


def _abort(c: Conversion) -> None:
    """Every Output waits for this, and so is an error where the node is reached."""
    if c.data.get("successfully") or c.data.get("useSuccessfullyInput"):
        raise Unconvertible("A graph cannot be ended early, so every check counts (Q1).")
    why = f"The graph was aborted. {c.node.text('errorMessage')}".strip()
    value = c.take("data") or c.constant(None)
    c.main("placeholder", {"data": value}, original=c.node.type, why=why, inputs=["data"], outputs=["aborted"])
    c.give({"aborted": "aborted"})
    c.note(f"{c.node.type}. Where it is reached, each Output of its graph is an error.", "Placeholders")


def _if(c: Conversion) -> None:
    absent = "value" not in c.inputs and c.data.get("unconnectedControlFlowExcluded")
    value = c.nothing() if absent else c.take("value") or c.constant(None)
    c.main("if", {"condition": c.truth("if"), "value": value})
    c.give({"output": "then", "falseOutput": "else"})


def _if_else(c: Conversion) -> None:
    condition = c.truth("if")
    branches: list[Source] = []
    for port, side in ("true", "then"), ("false", "else"):
        if port in c.inputs or not c.data.get("unconnectedControlFlowExcluded"):
            branch = c.add("if", {"condition": condition, "value": c.take(port) or c.constant(None)})
            branches.append(Wire(branch.node, side))
    c.outputs["output"] = c.main("coalesce", {f"in{n}": wire for n, wire in enumerate(branches or [c.nothing()], 1)})


def _coalesce(c: Conversion) -> None:
    first = c.main("coalesce", c.numbered("input") or {"in1": c.nothing()})
    if gate := c.take("conditional"):
        first = c.add("together", {"in1": first, "in2": gate})
    c.outputs["output"] = c.outputs["result"] = first
    if c.node.type == "raceInputs":
        c.note("Every branch runs to its end, and the first in order wins, not the quickest.")


def _pass(c: Conversion) -> None:
    ports = c.series("input")
    c.main("together", {f"in{n}": c.take(port) for n, port in enumerate(ports, 1)} or {"in1": c.nothing()})
    c.give({port.replace("input", "output"): f"out{n}" for n, port in enumerate(ports, 1)})
    for port in c.around.takers[c.node.id].keys() - c.outputs.keys():
        c.outputs[port] = c.nothing()
    if c.node.type == "delay":
        c.note("It does not wait.")


def _event(c: Conversion) -> None:
    c.switched("eventName")
    c.outputs["result"] = c.main("together", {"in1": c.take("data") or c.constant(None)})
    c.note(f'The data passes on, but there is no host program to tell of "{c.node.text("eventName")}".')


def _call(c: Conversion, key: str) -> tuple[RivetGraph, dict[str, Source | None]]:
    graph = c.around.graphs.get(c.node.text(key))
    if graph is None:
        raise Unconvertible("The graph that it runs is not in the file.")
    stored = shaped(c.data.get("inputData"), dict, "Its stored inputs")
    wires: dict[str, Source | None] = {}
    for node in graph.nodes.values():
        name, declared = node.text("id"), node.text("dataType")
        if node.type == "graphOutput":
            c.give({name: output_name(node)})
        elif node.type != "graphInput" or node.disabled or (c.node.type == LOOP and name == "round"):
            continue
        elif name in c.inputs:
            wires[name] = c.text(name) if declared == "string" else c.take(name)
            if declared.endswith("[]") and c.carried(name) not in ("list", "messages"):
                wires[name] = c.add("list", {"in1": wires[name]}, flatten="once")
        elif isinstance(stored.get(name), dict):
            wires[name] = c.constant(stored[name].get("value"))
        elif _default(node) is None and not node.data.get("useDefaultValueInput"):
            wires[name] = c.constant(_zero(declared))
    return graph, wires


def _subgraph(c: Conversion) -> None:
    graph, wires = _call(c, "graphId")
    c.main("subgraph", wires, graph=graph.name)
    if c.data.get("useErrorOutput"):
        c.outputs["error"] = c.nothing()
        c.note("An error in the graph stays an error. It does not become a value on the error port.")


def _for_each(c: Conversion) -> None:
    graph, wires = _call(c, "graphId")
    c.main("for_each", wires, graph=graph.name, over="inputs", allow_empty=not c.around.checking)
    c.note("Every item is run, not just the first few (Q3), and one that is excluded does not lose the others (Q4).")
    # A check must still see the items that did not match.
    if not c.around.checking and any(node.type == "extractRegex" for node in graph.nodes.values()):
        for port in [port for port in c.outputs if port not in ("succeeded", "failed")]:
            found = c.add("query", {"from": c.outputs[port]}, path="$[?@ != null]", no_match="allowed")
            c.outputs[port] = Wire(found.node, "all")


def _limit(c: Conversion) -> int:
    limit = c.data.get("maxIterations")
    return min(limit, MAX_ROUNDS) if type(limit) is int and limit > 0 else 100


def _loop(c: Conversion) -> None:
    graph, wires = _call(c, "graphId")
    stops = c.data.get("atMaxIterationsAction") == "break"
    # Rivet counts the pass that finds the loop finished.
    rounds = _limit(c) if stops else max(_limit(c) - 1, 1)
    c.main(
        "loop_until", wires, graph=graph.name, until="continue", equals="false", max_rounds=rounds, allow_limit=stops
    )
    values = enumerate(shaped(c.data.get("values"), list, "Its values"), 1)
    c.outputs = {"break": c.add("list", {f"in{n}": Wire(c.name, str(port)) for n, port in values})}


def _loop_until(c: Conversion) -> None:
    graph, wires = _call(c, "targetGraph")
    watched = c.node.text("conditionType") == "inputEqual"
    ending = {"until": tidy(c.node.text("inputToCheck"), node=True), "equals": c.node.text("targetValue")}
    c.main("loop_until", wires, graph=graph.name, max_rounds=_limit(c), allow_limit=True, **(ending if watched else {}))
    c.give({"iteration": "rounds"})
    if c.wanted("completed"):
        c.outputs["completed"] = c.add("has_value", {"value": Wire(c.name, "rounds")})


def _goes_on(c: Conversion) -> None:
    c.outputs["output"] = c.main("has_value", {"value": c.take("if") or c.constant(True)}, any_branch=True)


CONVERTERS: dict[str, Converter] = {
    "graphInput": _input,
    "graphOutput": _output,
    "context": _context,
    "if": _if,
    "ifElse": _if_else,
    "coalesce": _coalesce,
    "raceInputs": _coalesce,
    "passthrough": _pass,
    "delay": _pass,
    "raiseEvent": _event,
    "setGlobal": _set_global,
    "getGlobal": _get_global,
    "abortGraph": _abort,
    "subGraph": _subgraph,
    "loopUntil": _loop_until,
    FOR_EACH: _for_each,
    LOOP: _loop,
    "goes on": _goes_on,
}
