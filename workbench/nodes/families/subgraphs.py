"""Nodes that run another graph."""

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Literal

from msgspec import UNSET

from workbench.checks.paths import missing_key
from workbench.document.values import Json
from workbench.nodes.base import REASON, Context, Halt, NodeType, Outcome, Site, Spec, setting
from workbench.nodes.ports import NodeError, Port, Ports
from workbench.nodes.verdicts import failed_checks, refuse_errors

GraphName = Annotated[str, setting("The graph to run.", "graph")]

_SUPPLIED = {"items": ("item", "index"), "properties": ("name", "output", "expected"), "inputs": ()}
_REASONS_SHOWN = 20


class Subgraph(NodeType, frozen=True):
    """Runs another graph. Its Input and Output nodes are this node's ports."""

    spec = Spec("subgraph", "Subgraph", "Graph", "graph-outline", delegates=True)

    graph: GraphName = ""
    inline: Annotated[
        bool, setting("An input that is an error, or on a branch not taken, stops only the nodes inside that read it.")
    ] = False

    def ports(self, site: Site) -> Ports:
        return site.graph_ports(self.graph)

    def summary(self) -> str:
        return self.graph

    async def run(self, context: Context, *values: Json) -> tuple[Json, ...]:
        (outcomes,) = await context.run_graph(self.graph, {self.graph: given_inputs(context.ports.inputs, values)})
        for name, outcome in outcomes.items():
            context.explain(name, outcome.reason)
        return tuple(_from_inside(outcome.value, values) for outcome in outcomes.values())


class ForEach(NodeType, frozen=True):
    """Runs a graph for each item of a list, or for each property of `expected` paired with that of `output`.

    Over items, the graph's inputs `item` and `index` (from 0) are supplied. Over properties, `name`, `output` and
    `expected` are, and a property that `output` lacks is an error. Any other input of the graph becomes a port.
    An item passes when all the graph's outputs do. An error on any item is an error of the whole.

    Over inputs, the node has the graph's own ports. Lists go in item by item and in step, other values are repeated,
    and each output gives a list, with null where an item did not reach it.
    """

    spec = Spec(
        "for_each",
        "For Each",
        "Graph",
        "repeat",
        outputs=(
            Port("all", "boolean", "Whether every item passed."),
            Port("any", "boolean", "Whether at least one did."),
            Port("results", doc="The graph's output for each item, or an object of its outputs if it has several."),
            REASON,
        ),
        delegates=True,
    )

    graph: GraphName = ""
    over: Annotated[Literal["items", "properties", "inputs"], setting("What to go through.")] = "items"
    allow_empty: Annotated[
        bool, setting("If no item reaches a check, all is true and any is false. Otherwise both are errors.")
    ] = False

    @cached_property
    def _sources(self) -> tuple[Port, ...]:
        if self.over == "items":
            return (Port("list", "list", "The items."),)
        return Port("output", "object", "The values under test."), Port("expected", "object", "The properties.")

    def ports(self, site: Site) -> Ports:
        if self.over == "inputs":
            inputs, outputs = site.graph_ports(self.graph)
            lists = tuple(Port(port.name, "list") for port in outputs)
            return Ports(tuple(Port(port.name, required=port.required, part=port.part) for port in inputs), lists)
        taken = {*_SUPPLIED[self.over], *(port.name for port in self._sources)}
        shared = (port for port in site.graph_ports(self.graph).inputs if port.name not in taken)
        return Ports((*self._sources, *shared), self.spec.outputs)

    def summary(self) -> str:
        return f"{self.graph}, over {self.over}" if self.graph else ""

    async def run(self, context: Context, *values: Json) -> tuple[Json, ...]:
        count = len(self._sources)
        shared = given_inputs(context.ports.inputs, values)
        own = self._in_step(shared) if self.over == "inputs" else self._runs(*values[:count])
        runs = {label: shared | inputs for label, inputs in own.items()}
        outcomes = dict(zip(runs, await context.run_graph(self.graph, runs), strict=True))
        for label, item in outcomes.items():
            refuse_errors(label, item)
        if self.over == "inputs":
            names = (port.name for port in context.ports.outputs)
            return tuple([_result({name: item[name]}) for item in outcomes.values()] for name in names)
        results = [_result(item) for item in outcomes.values()]
        gathered = results if self.over == "items" else dict(zip(runs, results, strict=True))
        try:
            passed, failures = self._judge(outcomes)
        except NodeError as error:
            # A graph that makes values and not verdicts is still of use through `results`.
            unjudged = Halt("error", str(error))
            return unjudged, unjudged, gathered, unjudged
        agreed = f"All {len(passed)} {self.over} passed." if passed else f"There are no {self.over} to check."
        reason = listed(failures) or agreed
        context.explain("all", reason)
        context.explain("any", listed([f"{label} passed." for label in passed]) or reason)
        return not failures, bool(passed), gathered, reason

    def _in_step(self, given: Mapping[str, Json]) -> dict[str, dict[str, Json]]:
        lists = {name: value for name, value in given.items() if isinstance(value, list)}
        lengths = set(map(len, lists.values())) or {1}
        if len(lengths) > 1:
            each = ", ".join(f'"{name}" has {len(items)}' for name, items in lists.items())
            raise NodeError(f"The lists must have the same number of items, but {each}.")
        if lengths == {0} and not self.allow_empty:
            raise NodeError("There are no items to go through.")
        return {f"item {at + 1}": {name: items[at] for name, items in lists.items()} for at in range(lengths.pop())}

    def _runs(self, values: Json, expected: Json = None) -> dict[str, dict[str, Json]]:
        if self.over == "items":
            return {f"item {index + 1}": {"item": item, "index": index} for index, item in enumerate(values)}
        for name in expected:
            if name not in values:
                raise missing_key(name, values, "the output")
        return {name: {"name": name, "output": values[name], "expected": item} for name, item in expected.items()}

    def _judge(self, outcomes: Mapping[str, Mapping[str, Outcome]]) -> tuple[list[str], list[str]]:
        """The labels of the items that passed, and a line for each that failed."""
        checked = {label: item for label, item in outcomes.items() if not all(o.left_out for o in item.values())}
        if not checked and not self.allow_empty:
            raise NodeError(f"There are no {self.over} to check.")
        failures = {label: reasons for label, item in checked.items() if (reasons := failed_checks(label, item))}
        lines = [f"{label}: {' '.join(reasons)}" for label, reasons in failures.items()]
        return [label for label in checked if label not in failures], lines


def listed(lines: list[str]) -> str:
    """The first of the lines, and how many more there are."""
    more = len(lines) - _REASONS_SHOWN
    return "\n".join(lines[:_REASONS_SHOWN] + [f"… and {more} more."] * (more > 0))


def given_inputs(ports: tuple[Port, ...], values: tuple[Json, ...]) -> dict[str, Json]:
    return {port.name: value for port, value in zip(ports, values, strict=True) if value is not UNSET}


def _from_inside(value: Json, given: tuple[Json, ...]) -> Json:
    """A Halt that arose inside becomes the node's own. One that only passed through keeps its origin."""
    if isinstance(value, Halt) and not any(value is each for each in given):
        return Halt(value.cause, str(value))
    return value


def _result(item: Mapping[str, Outcome]) -> Json:
    values = {name: None if isinstance(outcome.value, Halt) else outcome.value for name, outcome in item.items()}
    return next(iter(values.values())) if len(values) == 1 else values
