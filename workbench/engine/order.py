"""The order in which the nodes of a graph run. networkx is slow to import, so a plain run does without it."""

from graphlib import CycleError, TopologicalSorter

from workbench.document.model import Graph
from workbench.engine.catalog import flow
from workbench.nodes.families.flow import Placeholder


def awaited(graph: Graph) -> dict[str, list[str]]:
    """By node, those that it waits for. A placeholder that lies on a cycle fails without waiting for any."""
    feeders = {
        name: [wire.node for wire in node.wires.values() if wire.node in graph.nodes]
        for name, node in graph.nodes.items()
    }
    return feeders | {name: [] for name in _looped_placeholders(graph)}


def in_order(feeders: dict[str, list[str]]) -> list[str]:
    """Each node after those that feed it, and otherwise as they are written. A trace's slots follow this order."""
    sorter: TopologicalSorter[str] = TopologicalSorter(dict.fromkeys(feeders, ()))
    for name, before in feeders.items():
        sorter.add(name, *before)
    return list(sorter.static_order())


def find_cycle(graph: Graph) -> list[str]:
    """The nodes of one cycle, each feeding the next, or none."""
    try:
        in_order(awaited(graph))
    except CycleError as error:
        cycle: list[str] = error.args[1][:-1]
        first = cycle.index(min(cycle))
        return cycle[first:] + cycle[:first]
    return []


def _looped_placeholders(graph: Graph) -> set[str]:
    held = {name for name, node in graph.nodes.items() if node.type == Placeholder.spec.type}
    if not held:
        return held
    import networkx as nx

    digraph = flow(graph)
    parts = [part for part in nx.strongly_connected_components(digraph) if len(part) > 1]
    return held & set(nx.nodes_with_selfloops(digraph)).union(*parts)
