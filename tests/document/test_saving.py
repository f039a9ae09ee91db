from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workbench.document import edits
from workbench.document.errors import FileError
from workbench.document.model import Graph, Node, Project, Suite, Wire
from workbench.document.project_data import to_data
from workbench.document.project_file import parse_project, project_text, read_source
from workbench.document.targets import GraphTarget, Recorded
from workbench.document.values import same
from workbench.workspace.editing import Workspace

PATH = Path(__file__).with_name("hand_written.workbench.yaml")
HAND = PATH.read_text(encoding="utf-8")
ALIASED = """\
# Checks for the order desk.
format: 1
graphs:
  exact:
    nodes:
      output: &input {type: input}
      other: *input
      reply: &reply
        type: field
        path: &path value
      again:
        <<: *reply
        default: *path
suites:
  orders:
    cases: &cases
      - &one {output: 1}
      - *one
  copy: {cases: *cases}
# The end.
"""
FLOW = '# Checks for the order desk.\n{"format": 1,\n "graphs": {"exact": {"nodes": {"a": {"type":"x"}}}}}\n# The end.'


def parse(text):
    return parse_project(text, PATH)


def with_settings(project, name, **changes):
    graph = project.graphs["exact"]
    node = replace(graph.nodes[name], settings={**graph.nodes[name].settings, **changes})
    return edits.put_graph(project, "exact", edits.put_node(graph, name, node))


def test_a_fresh_file_is_pretty():
    ask = Node("ask", {"prompt": "One\n\nTwo", "words": ["YES", "12:30", "ok"]}, {"text": Wire("output", "value")})
    graph = Graph({"output": Node("input"), "ask": ask}, positions={"ask": (10, -20)})
    suite = Suite("g", GraphTarget("g"), ({"id": "007", "output": r"\d: x"},))
    assert project_text(Project({"g": graph}, {"s": suite})).splitlines() == [
        "format: 1",
        "graphs:",
        "  g:",
        "    nodes:",
        "      output: {type: input}",
        "      ask:",
        "        type: ask",
        "        prompt: |-",
        "          One",
        "",
        "          Two",
        '        words: ["YES", "12:30", ok]',
        "        in: {text: output.value}",
        "suites:",
        "  s:",
        "    target: {graph: g}",
        "    validator: g",
        "    cases:",
        '      - id: "007"',
        r"        output: '\d: x'",
        "layout:",
        "  g:",
        "    ask: [10, -20]",
    ]


@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n"), ("", "\r")])
def test_saving_keeps_the_byte_order_mark_and_line_endings(tmp_path, mark, newline):
    path, source = tmp_path / "p.workbench.yaml", mark + HAND.replace("\n", newline)
    path.write_bytes(source.encode())
    workspace = Workspace()
    project = workspace.open(path)
    assert project == parse(HAND)
    workspace.save(project, path)
    assert read_source(path) == source
    workspace.save(with_settings(project, "reply", path="other"), path)
    assert path.read_bytes() == source.replace("'value'", "'other'").encode()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"openai:gpt-6-luna"', '"local"'),
        ("exact", "renamed"),
        ("    orders:", "    renamed:"),
        ("{ from: output }", "{ from: output, also: reply }"),
        ("{ from: output }", "{ source: output }"),
        ("1,  # low", "true,  # low"),
        ("2,  # high\n", "2,  # high\n                    3,\n"),
        ("                    1,  # low\n", ""),
        ("- NO\n", "- maybe\n                - NO\n"),
        ("                - YES   # first word\n", ""),
        ("        - {id: b, output: 12:30, expected: 2024-01-02}  # beside b\n", ""),
        ("- id: a\n          output", "- output"),
        ("            lines\n", "            more lines\n"),
        ("path: 'value'\n", "path: 'value'\n                extra:\n                    a: 1\n"),
        ("target: recorded", "target: {graph: exact}"),
        ("    empty:\n", "    empty:\n        description: Soon\n"),
        ("output: [0, 0]", "output: [0, 40]"),
        (HAND[HAND.index("            # about reply") : HAND.index("            # about verdict")], ""),
    ],
)
def test_only_the_edit_changes(old, new):
    wanted = HAND.replace(old, new).replace("about renamed", "about exact")
    assert wanted != HAND
    assert project_text(parse(wanted), HAND) == wanted


def test_a_heading_outlives_the_entry_below_it():
    source = "format: 1\nmodels:\n  a: x\n\n  # Judges\n\n  # about b\n  b: x\n  c: z\n"
    saved = project_text(Project(models={"a": "x", "c": "z"}), source)
    assert saved == "format: 1\nmodels:\n  a: x\n\n  # Judges\n\n  c: z\n"


def test_editing_an_anchor_spells_out_only_its_aliases():
    saved = project_text(with_settings(parse(ALIASED), "output", part="x"), ALIASED)
    assert saved == ALIASED.replace("{type: input}", "{type: input, part: x}").replace("*input", "{type: input}")


def test_an_ignored_position_does_not_place_a_new_node():
    project = parse(HAND)
    project = edits.put_graph(project, "exact", edits.put_node(project.graphs["exact"], "gone", Node("x")))
    saved = project_text(project, HAND)
    assert parse(saved) == project
    assert "# The end." in saved


@pytest.mark.parametrize("cases", [({"id": 1}, {"id": 1}), ({"output": float("inf")},), ({"wrong": 1},)])
def test_a_project_that_would_not_open_again_is_not_saved(tmp_path, cases):
    path = tmp_path / "p.workbench.yaml"
    path.write_text(HAND)
    with pytest.raises(FileError, match="Not saved"):
        Workspace().save(Project(suites={"s": Suite(cases=cases)}), path)
    assert path.read_text() == HAND


AWKWARD = ["NO", "007", "1e3", "null", "<<", "---", "a: b", "a #b", "a\nb", "a\n#b\n", "a\n\n", " a\nb", "k" * 1100]
texts = st.sampled_from(AWKWARD) | st.text() | st.text(" \n\t\r\x85\u2028\ufeff\xa0\0#:-?,[]{}'\"\\|a1.", max_size=6)
values = st.recursive(
    texts | st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=5,
)
names = st.sampled_from(["a", "1", "NO", "x: y", "é #", "gone", "[z]", "true"])


@settings(derandomize=True, deadline=None, max_examples=300)
@given(values)
def test_any_value_survives_a_fresh_file(value):
    project = Project(suites={"s": Suite(cases=({"output": value},))})
    assert same(parse(project_text(project)).suites["s"].cases[0]["output"], value)


def changed(draw, value):
    """The value with one change somewhere inside it."""
    if not isinstance(value, dict | list) or not value or draw(st.integers(0, 5)) == 0:
        return draw(values)
    copy = value.copy()
    key = draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    action = draw(st.sampled_from(["change", "add", "remove", "move"]))
    if action == "change":
        copy[key] = changed(draw, value[key])
    elif action == "remove":
        del copy[key]
    else:
        item = copy.pop(key) if action == "move" else draw(values)
        if isinstance(copy, dict):
            copy[draw(texts)] = item
        else:
            copy.insert(draw(st.integers(0, len(copy))), item)
    return copy


def edited_graph(draw, graph, touched):
    name = draw(st.sampled_from([*graph.nodes, None]))
    if name is None:
        return edits.put_node(graph, edits.free_name(draw(names), graph.nodes), Node("new"))
    node = graph.nodes[name]
    action = draw(st.sampled_from(["settings", "settings", "wire", "move", "remove", "copy"]))
    if action == "settings":
        new = changed(draw, dict(node.settings))
        touched.add(name)
        return edits.put_node(graph, name, replace(node, settings=new if isinstance(new, dict) else {"path": new}))
    if action == "wire":
        port = draw(st.sampled_from([*node.wires, "port"]))
        return edits.set_wire(graph, name, port, draw(st.none() | st.builds(Wire, names)))
    if action == "move":
        return edits.move_nodes(graph, {name: (draw(st.integers(-999, 999)), 7)})
    if action == "remove":
        touched.add(name)
        return edits.remove_nodes(graph, {name})
    return edits.insert(graph, edits.extract(graph, {name}), (20, 20))[0]


def edited(draw, project, touched):
    action = draw(st.sampled_from(["graph"] * 4 + ["cases"] * 2 + ["rename", "remove", "suite", "describe"]))
    if action == "graph":
        name = draw(st.sampled_from([*project.graphs, "added"]))
        return edits.put_graph(project, name, edited_graph(draw, project.graphs.get(name, Graph()), touched))
    if action == "describe":
        return replace(project, description=draw(texts))
    name = draw(st.sampled_from([*project.suites, "added"]))
    suite = project.suites.get(name, Suite())
    if action == "rename" and name in project.suites:
        return edits.rename_suite(project, name, edits.free_name(draw(names), project.suites))
    touched.add("suites")
    if action == "remove":
        return edits.remove_suite(project, name)
    if action == "suite":
        return edits.put_suite(
            project, name, replace(suite, target=draw(st.sampled_from([Recorded(), GraphTarget("1")])))
        )
    cases = [] if isinstance(suite.cases, str) else list(draw(st.permutations(suite.cases)))
    at = draw(st.integers(0, len(cases)))
    cases[at : at + draw(st.integers(0, 1))] = [{"output": draw(values)}] * draw(st.integers(0, 1))
    return edits.put_suite(project, name, replace(suite, cases=tuple(cases)))


COMMENTS = {
    "": ["# Checks for the order desk.", "# the cheap one", "# about exact", "# The end."],
    "output": ["# about output", "# beside output"],
    "reply": ["# about reply", "# beside reply", "# default: none"],
    "verdict": ["# about verdict", "# first word", "# low", "# high"],
    "suites": ["# about orders", "# spelled out", "# about a", "# beside a", "# beside b"],
}


@pytest.mark.parametrize(
    "source",
    [
        HAND,
        "\ufeff" + HAND.replace("\n", "\r\n"),
        HAND.replace("\n", "\r\n", 30),
        ALIASED,
        FLOW,
        project_text(parse(HAND)),
    ],
    ids=["hand-written", "windows", "mixed endings", "aliases", "flow", "fresh"],
)
@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.data())
def test_any_edits_reload_equal_and_keep_other_comments(source, data):
    project, text, touched = parse(source), source, set()
    for _ in range(data.draw(st.integers(1, 4))):
        for _ in range(data.draw(st.integers(1, 2))):
            project = edited(data.draw, project, touched)
        text = project_text(project, text)
        assert same(to_data(parse(text)), to_data(project))
        assert project_text(project, text) == text
        kept = [comment for part in COMMENTS.keys() - touched for comment in COMMENTS[part] if comment in source]
        assert [comment for comment in kept if comment not in text] == []


def test_a_file_that_must_be_written_afresh_keeps_its_comments():
    damaged = "# Why these checks\r\nformat: 1\r\nmodels: {judge: local  # the free one\r\n"
    text = project_text(Project(models={"judge": "local"}), damaged)
    assert text.endswith("\n# Why these checks\n# the free one\n")
    assert parse_project(text, Path("p.workbench.yaml")).models == {"judge": "local"}
