"""What a graph must be to serve as a suite's validator or target."""

from workbench.document.case import PARTS
from workbench.document.errors import did_you_mean
from workbench.document.model import Suite
from workbench.document.targets import GraphTarget, target_fault
from workbench.document.values import KIND_PHRASES
from workbench.engine.catalog import Catalog, upstream
from workbench.engine.problems import Problem
from workbench.engine.rules import graph_problems, missing_graph


def suite_graphs(suite: Suite) -> list[str]:
    return [suite.target.graph, suite.validator] if isinstance(suite.target, GraphTarget) else [suite.validator]


def runnable_problems(catalog: Catalog, *graphs: str) -> list[Problem]:
    """The problems of the graphs and of all that they run."""
    return [problem for graph in catalog.reached(*graphs) for problem in graph_problems(catalog, graph)]


def contract_problems(catalog: Catalog, name: str, suite: Suite) -> list[Problem]:
    problems = [Problem(fault, suite=name)] if (fault := target_fault(suite.target)) else []
    if isinstance(suite.target, GraphTarget):
        if suite.target.graph not in catalog.graphs:
            problems.append(Problem(f"The target is missing. {missing_graph(catalog, suite.target.graph)}", suite=name))
        elif not catalog.graph_ports(suite.target.graph).outputs:
            problems.append(Problem("A target graph needs at least one Output.", suite.target.graph))
    if suite.validator not in catalog.graphs:
        return [*problems, Problem(f"The validator is missing. {missing_graph(catalog, suite.validator)}", suite=name)]
    return problems + validator_problems(catalog, suite.validator)


def validator_problems(catalog: Catalog, graph: str) -> list[Problem]:
    inputs, outputs = catalog.graph_ports(graph)
    problems = [] if outputs else [Problem("A validator needs at least one Output, or it checks nothing.", graph)]
    for port in inputs:
        if port.name not in PARTS and port.required:
            given = "A validator is given only input, output and expectedOutput."
            problems.append(Problem(given + did_you_mean(port.name, PARTS), graph, port.name))
        elif port.name in PARTS and port.kind not in ("object", "any"):
            problems.append(
                Problem(f"A validator's inputs are objects, not {KIND_PHRASES[port.kind]}.", graph, port.name)
            )
    for port in outputs:
        feeding = upstream(catalog.graphs[graph], port.name)
        if port.kind not in ("boolean", "string"):
            problems.append(Problem(f"A check must be boolean or string, not {port.kind}.", graph, port.name))
        elif len(feeding) > 1 and "output" not in feeding:
            blind = 'This check never looks at the "output" input, so a wrong output cannot fail it.'
            problems.append(Problem(blind, graph, port.name, severity="warning"))
    return problems
