"""One case's traces as the HTML report shows them."""

from collections import deque
from typing import NamedTuple

from workbench.document.model import Graph
from workbench.document.values import Json, brief, to_json, to_text
from workbench.engine.trace import Child, NodeTrace
from workbench.nodes.base import Halt
from workbench.results.looks import node_look
from workbench.results.review import Review

GRAPH_RUNS = 8
NODES = 150


class NodeView(NamedTuple):
    trace: NodeTrace
    on_path: str
    """`fail` or `error`, on the way to an output that did not pass."""
    tone: str
    caption: str


class GraphView(NamedTuple):
    role: str
    graph: str
    nodes: dict[str, NodeView]
    left_out: int
    """How many nodes."""
    group: Graph | None
    """The members, where this is the run of a Check Group."""


def graph_views(review: Review) -> tuple[list[GraphView], int]:
    """The validator, the target and their subgraphs' runs, bad ones first, and how many more were found."""
    suite, evidence = review.suite, review.evidence
    roots = ("Validator", suite.validator, evidence.validator), ("Target", suite.target_graph, evidence.target)
    first = deque((role, Child("", graph, trace)) for role, graph, trace in roots if graph and trace)
    later: deque[tuple[str, Child]] = deque()
    views: list[GraphView] = []
    while (first or later) and len(views) < GRAPH_RUNS:
        role, child = (first or later).popleft()
        review.choose(child)
        views.append(_view(review, role, child.graph))
        for name, node in review.traces[child.graph].items():
            for inner in node.children:
                role = _role_of(name, inner)
                (later if review.status_of(inner) == "pass" else first).append((role, inner))
    return views, len(first) + len(later)


def _role_of(node: str, child: Child) -> str:
    if child.group:
        return f"Members of {node}"
    return f"Subgraph of {node}" + (f" ({child.label})" if child.label else "")


def value_text(value: Json) -> str:
    return f"({value})" if isinstance(value, Halt) else to_text(value) or to_json(value)


def _view(review: Review, role: str, graph: str) -> GraphView:
    traces, path, verdicts = review.traces[graph], review.path(graph), review.verdicts(graph)
    # The path runs from the outputs backwards, so a cut keeps what is nearest to the fault.
    kept = set([*path, *(name for name in traces if name not in path)][:NODES])
    nodes = {
        name: _node_view(trace, verdicts.get(name, ""), path.get(name, ""))
        for name, trace in traces.items()
        if name in kept
    }
    group = None if graph in review.snapshot.graphs else review.graphs[graph]
    return GraphView(role, graph, nodes, len(traces) - len(nodes), group)


def _node_view(trace: NodeTrace, verdict: str, on_path: str) -> NodeView:
    look = node_look(trace, verdict, on_path)
    if look.word:
        return NodeView(trace, on_path, look.tone, look.word)
    # The caption has room for one value, and takes the tone only if that is the Boolean.
    value = next(iter(look.values.values()), None)
    return NodeView(trace, on_path, look.tone if isinstance(value, bool) else "", brief(value, 22))
