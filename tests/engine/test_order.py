"""Stored traces were laid out in networkx's order, so the order must stay that one."""

import random

import networkx as nx

from workbench.engine.order import in_order


def test_the_order_is_that_of_stored_traces():
    rng = random.Random(0)
    for _ in range(200):
        names = [f"node {number}" for number in range(rng.randint(1, 12))]
        wired = [(name, rng.choices(names[:at], k=rng.randint(0, 3) if at else 0)) for at, name in enumerate(names)]
        feeders = dict(rng.sample(wired, len(wired)))
        digraph = nx.DiGraph()
        digraph.add_nodes_from(feeders)
        digraph.add_edges_from((feeder, name) for name, before in feeders.items() for feeder in before)
        assert in_order(feeders) == list(nx.topological_sort(digraph))
