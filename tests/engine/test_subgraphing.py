import random
import shutil
from collections import Counter

import pytest

from tests import projects
from workbench import load, run_suite
from workbench.document.errors import EditError
from workbench.document.model import Project, Suite, Wire
from workbench.document.project_data import graph_from_data, graph_to_data
from workbench.engine import editing
from workbench.engine.catalog import Catalog
from workbench.engine.contract import runnable_problems
from workbench.engine.execute import Executor
from workbench.engine.plan import Planner
from workbench.engine.rules import node_faults
from workbench.engine.subgraphing import make_subgraph, movable
from workbench.results.checks import CheckReader

KINDS = [
    ("field", {"path": "a"}, ["from"]),
    ("field", {"path": "value"}, ["from"]),
    ("compare", {}, ["actual", "expected"]),
    ("contains", {"part": "YES"}, ["text"]),
    ("constant", {"value": {"value": "YES"}}, []),
    ("constant", {"value": True}, []),
    ("match", {"mode": "word"}, ["text"]),
    ("match", {"mode": "word", "allow_unmatched": True}, ["text", "value"]),
    ("if", {}, ["condition", "value"]),
    ("coalesce", {}, ["in1", "in2"]),
    ("together", {}, ["in1", "in2"]),
    ("has_value", {"any_branch": True}, ["value"]),
    ("text", {"template": "{{x}}"}, ["x"]),
    ("check_group", {"checks": {"m": {"type": "contains", "part": "YES"}}}, ["output", "context"]),
    ("placeholder", {"switched_off": True}, []),
    ("and", {}, ["in1", "in2"]),
    ("or", {}, ["in1", "in2"]),
    ("not", {}, ["value"]),
]
VALUES = [{"value": "YES"}, {"value": "NO"}, {"value": True}, {"value": "?"}, {"a": False}, {"a": {"value": "YES"}}]
PARTS = "output", "expectedOutput", "context"


def project_of(nodes, checks=None):
    return Project({"main": graph_from_data({"nodes": nodes, "checks": checks or {}})}, {"suite": Suite("main")})


def errors_in(project):
    return [problem for problem in runnable_problems(Catalog(project.graphs), "main") if problem.severity == "error"]


def random_validator(rng):
    """One with branches, joins, nodes that often go wrong, and checks that are wired from and to."""
    nodes, checks = {part: {"type": "input"} for part in PARTS}, {}
    wires = list(PARTS)
    for number in range(14):
        kind, settings, ports = rng.choice(KINDS)
        if number > 9:
            kind, settings, ports = "output", {"optional": rng.random() < 0.3}, ["value"]
        name, where = f"n{number}", checks if kind in ("compare", "contains") and rng.random() < 0.3 else nodes
        where[name] = {"type": kind, **settings, "in": {port: rng.choice(wires[-9:]) for port in ports}}
        project = project_of(nodes, checks)
        catalog = Catalog(project.graphs)
        bound = catalog.nodes("main")[name]
        if any(node_faults(catalog, "main", name)):
            del where[name]
        else:
            wires += [f"{name}.{port.name}" for port in bound.ports.outputs if port.name not in ("reason", "spans")]
    return project_of(nodes, checks)


def results(project, cases):
    planner = Planner(Catalog(project.graphs))
    plan, executor = planner.plan("main"), Executor(planner, None)
    return [CheckReader(plan).read(executor.run_pure(plan, case), case) for case in cases]


def test_any_selection_keeps_every_verdict_and_error_or_is_refused():
    rng, seen = random.Random(1), Counter()
    for _ in range(150):
        project = random_validator(rng)
        cases = [{part: rng.choice(VALUES) for part in PARTS if rng.random() < 0.9} for _ in range(15)]
        before = results(project, cases)
        # The second subgraph may take in the first.
        for name in "first", "second":
            nodes = list(project.graphs["main"].nodes)
            try:
                project = make_subgraph(project, "main", rng.sample(nodes, rng.randint(1, len(nodes))), name)
            except EditError:
                seen["refused"] += 1
                continue
            seen["made"] += 1
            assert not errors_in(project)
            assert graph_from_data(graph_to_data(project.graphs[name])) == project.graphs[name]
            for then, now in zip(before, results(project, cases), strict=True):
                assert [(check.name, check.status) for check in now] == [(check.name, check.status) for check in then]
                for was, check in zip(then, now, strict=True):
                    seen[check.status] += 1
                    if check.status == "error":
                        assert check.reason.endswith(was.reason.rpartition(": ")[2])
    assert min(seen[key] for key in ("made", "pass", "fail", "error")) > 100
    assert seen["refused"]


def test_an_example_gives_the_same_results_with_its_target_and_its_validator_wrapped(tmp_path):
    suite = "routing"
    wrapped = project = load(shutil.copy(projects.EXAMPLES / "triage.workbench.yaml", tmp_path))
    for name, graph in project.graphs.items():
        if any(graph.nodes[node].wires for node in movable(graph, graph.nodes)):
            wrapped = make_subgraph(wrapped, name, graph.nodes, f"inside {name}")
    assert len(wrapped.graphs) > len(project.graphs)
    assert projects.statuses(run_suite(wrapped, suite)) == projects.statuses(run_suite(project, suite))


CHAIN = {
    "output": {"type": "input", "kind": "object"},
    "city": {"type": "field", "path": "city", "in": {"from": "output"}},
    "known": {"type": "contains", "part": "Oslo", "in": {"text": "city"}},
    "unknown": {"type": "not", "in": {"value": "known"}},
    "elsewhere": {"type": "output", "in": {"value": "unknown"}},
}


def test_ports_are_named_after_what_they_are_wired_to():
    made = make_subgraph(project_of(CHAIN), "main", ["known", "unknown", "elsewhere"], "part")
    assert list(made.graphs["part"].nodes) == ["city", "known", "unknown", "elsewhere"]
    assert made.graphs["main"].nodes["part"].wires == {"city": Wire("city")}
    assert made.graphs["main"].nodes["elsewhere"].wires == {"value": Wire("part", "elsewhere")}
    inner = make_subgraph(project_of(CHAIN), "main", ["city"], "part").graphs["part"]
    assert list(inner.nodes) == ["output", "city", "city value"]


@pytest.mark.parametrize(
    ("more", "selected", "said"),
    [
        ({}, ["city", "unknown"], '"known" is fed by the selection and feeds it'),
        ({}, ["output", "elsewhere"], "stay in their graph"),
        ({"note": {"type": "comment"}}, ["note"], "gives no value"),
        ({"known": {"type": "check_group", "in": {"output": "city"}}}, ["unknown"], "would lose its score"),
        ({"loose": {"type": "not"}}, ["loose"], 'Mend "loose"'),
        ({"loop": {"type": "not", "in": {"value": "loop"}}}, ["city"], "cycle"),
    ],
)
def test_a_refusal_says_why(more, selected, said):
    with pytest.raises(EditError, match=said):
        make_subgraph(project_of(CHAIN | more), "main", selected, "part")


def test_members_of_groups_follow_a_renamed_graph_at_any_depth():
    def group(graph):
        inner = {"type": "check_group", "checks": {"deep": {"type": "subgraph", "graph": graph, "weight": 2}}}
        members = {"inner": inner, "text": {"type": "contains", "part": "old"}}
        return {"type": "check_group", "checks": members, "nodes": {"n": {"type": "subgraph", "graph": graph}}}

    graphs = {"main": project_of({}, {"own": group("old")}).graphs["main"], "old": editing.new_graph()}
    renamed = editing.rename_graph(Project(graphs), "old", "new")
    assert renamed.graphs["main"] == project_of({}, {"own": group("new")}).graphs["main"]
