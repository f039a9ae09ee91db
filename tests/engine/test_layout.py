from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from workbench.document.model import Graph, Node, Wire
from workbench.engine.layout import arrange


def node(kind, *sources):
    return Node(kind, wires={f"in{number}": Wire(source) for number, source in enumerate(sources, 1)})


@st.composite
def tangles(draw):
    """Graphs with cycles, dangling wires and unknown types, and their nodes' sizes."""
    names = [f"n{number}" for number in range(draw(st.integers(0, 12)))]
    kinds = st.sampled_from(["input", "output", "comment", "and", "unknown"])
    sources = st.lists(st.sampled_from([*names, "gone"]), max_size=3)
    sizes = st.tuples(st.integers(100, 400), st.integers(40, 300))
    return Graph({name: node(draw(kinds), *draw(sources)) for name in names}), {name: draw(sizes) for name in names}


@given(tangles())
def test_any_graph_is_placed_without_overlap_and_with_outputs_last_in_order(tangle):
    graph, sizes = tangle
    places = arrange(graph, sizes)
    assert list(places) == list(graph.nodes)
    for a, b in combinations(places, 2):
        assert any(
            places[a][axis] + sizes[a][axis] <= places[b][axis] or places[b][axis] + sizes[b][axis] <= places[a][axis]
            for axis in (0, 1)
        )
    outputs = [places[name] for name, item in graph.nodes.items() if item.type == "output"]
    others = [places[name][0] for name, item in graph.nodes.items() if item.type not in ("output", "comment")]
    assert outputs == sorted(outputs)
    assert all(x == outputs[0][0] > max(others, default=-1) for x, _ in outputs)


def test_parallel_chains_are_straight_and_do_not_cross():
    nodes = {f"in {chain}": node("input") for chain in "cab"}
    nodes |= {f"not {chain}": node("not", f"in {chain}") for chain in "bca"}
    nodes |= {f"out {chain}": node("output", f"not {chain}") for chain in "abc"}
    places = arrange(Graph(nodes))
    for chain in "abc":
        assert places[f"in {chain}"][1] == places[f"not {chain}"][1] == places[f"out {chain}"][1]


def test_wires_run_left_to_right_through_a_thousand_stacked_diamonds():
    nodes = {"join 0": node("input")}
    for level in range(1000):
        nodes |= {f"{side} {level}": node("not", f"join {level}") for side in "ab"}
        nodes[f"join {level + 1}"] = node("and", f"a {level}", f"b {level}")
    places = arrange(Graph(nodes))
    assert all(places[wire.node][0] < places[name][0] for name in nodes for wire in nodes[name].wires.values())


def test_a_constant_sits_just_before_what_it_feeds():
    places = arrange(
        Graph({"a": node("input"), "k": node("constant"), "b": node("not", "a"), "c": node("or", "b", "k")})
    )
    assert places["k"][0] == places["b"][0]
