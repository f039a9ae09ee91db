"""Random graphs of logic and branches over the fields of one case."""

from hypothesis import given, settings
from hypothesis import strategies as st

from workbench.document.case import Case
from workbench.document.model import Graph, Node, Project, Suite, Wire
from workbench.engine.catalog import upstream
from workbench.engine.execute import at_once
from workbench.runs.job import prepare

FIELDS = ("a", "b", "c")
SHAPES = {
    "and": (("in1", "in2"), ("result",)),
    "or": (("in1", "in2"), ("result",)),
    "not": (("value",), ("result",)),
    "if": (("condition", "value"), ("then", "else")),
    "coalesce": (("in1", "in2"), ("value",)),
    "compare": (("actual", "expected"), ("result",)),
    "subgraph": (("x",), ("y",)),
}
INNER = Graph({"x": Node("input"), "y": Node("output", wires={"value": Wire("x")})})
outputs = st.fixed_dictionaries(dict.fromkeys(FIELDS, st.sampled_from([True, False, "yes", "NO"])))


@st.composite
def graphs(draw):
    nodes = {"output": Node("input")} | {
        name: Node("field", {"path": name}, {"from": Wire("output")}) for name in FIELDS
    }
    sources = [Wire(name) for name in FIELDS]
    for index, kind in enumerate(draw(st.lists(st.sampled_from(list(SHAPES)), min_size=1, max_size=10))):
        takes, gives = SHAPES[kind]
        wires = {port: draw(st.sampled_from(sources)) for port in takes}
        nodes[f"n{index}"] = Node(kind, {"graph": "inner"} if kind == "subgraph" else {}, wires)
        sources += [Wire(f"n{index}", port) for port in gives]
    for index, source in enumerate(sources):
        nodes[f"check{index}"] = Node("output", {"optional": draw(st.booleans())}, {"value": source})
    return Graph(nodes)


def verdicts(graph, output):
    project = Project({"main": graph, "inner": INNER}, {"suite": Suite("main", cases=({"output": output},))})
    job = prepare(project)
    result, _ = at_once(job.judge(job.snapshot.suites[0]).judge(0, Case("1", output=output)))
    return {check.name: (check.status, check.reason) for check in result.checks}


@settings(max_examples=60)
@given(graphs(), outputs, st.randoms())
def test_node_order_changes_no_verdict_or_reason(graph, output, random):
    shuffled = Graph(dict(random.sample(list(graph.nodes.items()), len(graph.nodes))))
    found = verdicts(graph, output)
    assert verdicts(shuffled, output) == found
    assert all(status == "pass" or (status == "fail" and reason) for status, reason in found.values())


@settings(max_examples=60)
@given(graphs(), outputs, st.sampled_from(FIELDS))
def test_an_error_reaches_exactly_the_checks_that_depend_on_it(graph, output, lost):
    before = verdicts(graph, output)
    after = verdicts(graph, {name: value for name, value in output.items() if name != lost})
    for name in (name for name, node in graph.nodes.items() if node.type == "output"):
        if lost in upstream(graph, name):
            assert after[name][0] == "error"
            assert f'There is no "{lost}"' in after[name][1]
        else:
            assert after.get(name) == before.get(name)
