"""What a graph must be to serve as a suite's validator or target."""

from collections.abc import Iterable, Mapping

from workbench.checks.json_template import fill_json, mark_names
from workbench.checks.paths import compile_path
from workbench.document.errors import WorkbenchError
from workbench.document.model import Graph, Node, Suite, Wire
from workbench.document.targets import (
    GraphTarget,
    HttpTarget,
    PromptTarget,
    Target,
    adapter_graphs,
    target_fault,
    target_graph,
)
from workbench.document.values import to_text
from workbench.engine.catalog import Catalog
from workbench.engine.problems import Problem
from workbench.engine.rules import graph_problems, idle_rate_problems, missing_graph, validator_problems
from workbench.models.names import WRITER


def suite_graphs(suite: Suite) -> list[str]:
    """The graphs that a suite starts. That of a prompt is among `with_prompt_graphs`."""
    graph = target_graph(suite.target)
    return [*adapter_graphs(suite.target), suite.validator] if graph is None else [graph, suite.validator]


def with_prompt_graphs(graphs: Mapping[str, Graph], targets: Iterable[Target]) -> dict[str, Graph]:
    """The graphs, and for each prompt among the targets one that sends its filled-in messages to the writer."""
    added = {target.graph: _prompt_graph(target) for target in targets if isinstance(target, PromptTarget)}
    return {**graphs, **added}


def _prompt_graph(target: PromptTarget) -> Graph:
    nodes = {
        "prompt": Node("input", {"kind": "list"}),
        WRITER: Node("chat", {"model": WRITER, **target.settings}, {"prompt": Wire("prompt")}),
        "value": Node("output", {"kind": "string"}, {"value": Wire(WRITER)}),
    }
    return Graph(nodes)


def runnable_problems(catalog: Catalog, *graphs: str) -> list[Problem]:
    """The problems of the graphs and of all that they run."""
    return [problem for graph in catalog.reached(*graphs) for problem in graph_problems(catalog, graph)]


def target_problem(target: Target) -> str | None:
    """What stops a target from being called, whatever the case."""
    if (fault := target_fault(target)) or not isinstance(target, HttpTarget):
        return fault
    body = to_text(target.body)
    try:
        fill_json(body, dict.fromkeys(mark_names(body), ""), stays_itself=lambda _: True)
    except ValueError as error:
        return f"The target's body is not JSON: {error}."
    for key, path in target.paths.items():
        try:
            compile_path(path)
        except WorkbenchError as error:
            return f"The target's {key} is not a path. {error}"
    return None


def contract_problems(catalog: Catalog, name: str, suite: Suite) -> list[Problem]:
    problems = [Problem(fault, suite=name)] if (fault := target_problem(suite.target)) else []
    adapters = adapter_graphs(suite.target)
    for graph in [suite.target.graph] if isinstance(suite.target, GraphTarget) else adapters:
        if graph not in catalog.graphs:
            problems.append(Problem(f"The target is missing. {missing_graph(catalog, graph)}", suite=name))
        elif not catalog.graph_ports(graph).outputs:
            problems.append(Problem("A target graph needs at least one Output.", graph))
        elif adapters and catalog.roles(graph):
            problems.append(Problem("A graph that runs before or after a target cannot ask a model.", graph))
        else:
            problems += idle_rate_problems(catalog, graph)
    if suite.validator not in catalog.graphs:
        return [*problems, Problem(f"The validator is missing. {missing_graph(catalog, suite.validator)}", suite=name)]
    return problems + validator_problems(catalog, suite.validator)
