import json
from pathlib import Path

import pytest

from workbench.document.errors import FileError, WorkbenchError
from workbench.document.model import Graph, Node, Project, Suite, Wire
from workbench.document.project_data import graph_from_data, graph_to_data
from workbench.document.project_file import line_of, load_project, parse_project, project_text
from workbench.document.values import same
from workbench.document.yaml_reader import MAX_BYTES

PATH = Path(__file__).with_name("hand_written.workbench.yaml")
LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
DEEP_ALIAS = f"a: &a {'[' * 60}{']' * 60}\nb: {'[' * 60}*a{']' * 60}"


def parse(text):
    return parse_project(text, PATH)


def test_a_hand_written_file_loads(monkeypatch):
    monkeypatch.chdir(PATH.parent)
    project = load_project(Path(PATH.name))
    assert project.path == PATH
    assert project.graphs["exact"].nodes["reply"] == Node("field", {"path": "value"}, {"from": Wire("output")})
    assert project.graphs["exact"].positions == {"output": (0, 0)}
    assert project.graphs["empty"] == Graph()
    assert project.suites["filed"] == Suite("exact", cases="orders.jsonl")


def test_empty_sections_are_fine():
    assert parse("%YAML 1.2\n---\nformat: 1\nmodels:\ngraphs:\nsuites:\nlayout:\n---\n") == Project()


def test_what_the_engine_judges_is_kept():
    project = parse("format: 1\ngraphs: {g: {nodes: {1: {type: later, odd: [1], in: {a: 2, b: no.port}}}}}")
    assert project.graphs["g"].nodes == {"1": Node("later", {"odd": [1]}, {"a": Wire("2"), "b": Wire("no", "port")})}


AS_WRITTEN = ["NO", "YES", "on", "12:30", "2024-01-02", "007", "0x1F", "0o7", "1_000", ".inf", ".nan", "+1", "1e999"]


@pytest.mark.parametrize(
    ("spelled", "value"),
    [
        *((text, text) for text in [*AS_WRITTEN, "a\x85b\u2028c"]),
        *[("-12", -12), ("1.5e3", 1500.0), ("True", True), ("~", None), ("", None), ("'1'", "1")],
        *[("!!str 1", "1"), ("!!int '1'", 1), (r'"\ud83d\ude00"', "😀"), ("{1: a, null: b}", {"1": "a", "null": "b"})],
        ("{<<: [{a: 1, b: 1}, {a: 2, c: 2}], b: 3}", {"a": 1, "b": 3, "c": 2}),
    ],
)
def test_typing_also_after_saving(spelled, value):
    project = parse(f"format: 1\nsuites:\n  s:\n    cases:\n      - expected: {spelled}\n")
    for each in (project, parse(project_text(project))):
        assert same(each.suites["s"].cases[0]["expected"], value)


@pytest.mark.parametrize(
    ("text", "line", "column", "cause"),
    [
        ("grahps: {}", 2, 1, 'Did you mean "graphs"?'),
        ("suites:\n  s:\n    validater: g", 4, 5, 'Did you mean "validator"?'),
        ("graphs: [a]", 2, 1, "must be an object"),
        ("graphs:\n  ' g': {}", 3, 3, "no space at either end"),
        ("graphs:\n  g:\n    nodes:\n      a.b: {type: x}", 5, 7, "cannot hold a dot"),
        ("graphs:\n  g:\n    nodes:\n      a: {path: x}", 5, 7, 'needs a "type"'),
        ("graphs: {g: {nodes: {a: {type: x}}}}\nlayout:\n  g: {a: [1]}", 4, 7, "[x, y]"),
        ("description: 1.10", 2, 1, "Put it in quotes"),
        ("suites:\n  s: {target: live}", 3, 7, "A target must be"),
        ("suites:\n  s: {cases: 3}", 3, 7, "a list or the name of a file"),
        ("suites:\n  s:\n    cases:\n    - {id: a}\n    - {id: a}", 6, 5, 'both have the id "a"'),
        ("suites:\n  s:\n    cases:\n      - hello", 5, 7, "A case must be an object"),
        ("models:\n  a: x\n  a: y", 4, 3, "already on line 3"),
        ("models:\n\ta: x", 3, 1, "not tabs"),
        ("description: a: b", 2, 15, "put quotes around"),
        ("description: 'open\n", 3, 1, "starts on line 2"),
        ("description: {{output}}", 2, 15, "A key must be text"),
        ("description: !!python/name:os.getcwd", 2, 14, "is not allowed"),
        ("description: !!int x", 2, 14, "does not fit"),
        ("description: a\x01", 2, 15, "U+0001"),
        (r'description: "\ud83d"', 2, 14, "half of a Unicode character"),
        (r'description: "\UFFFFFFFF"', 2, 17, "out of range"),
        ("description: &a [*a]", 2, 18, "No value above"),
        ("models: {<<: 1}", 2, 10, "merges objects"),
        ("---\nformat: 1", 2, 1, "second YAML document"),
        pytest.param("a: " + "[" * 5000, 2, 103, "nested more than 100", id="deep"),
        pytest.param(DEEP_ALIAS, 3, 64, "nested more than 100", id="deep alias"),
        pytest.param(LAUGHS, 19, 18, "aliases", id="laughs"),
    ],
)
def test_a_broken_file_says_where_and_why(text, line, column, cause):
    with pytest.raises(FileError) as caught:
        parse("format: 1\n" + text)
    assert cause in caught.value.cause
    assert (caught.value.path, caught.value.line, caught.value.column) == (PATH, line, column)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", ":1:1: This is not a project file"),
        (b"format: true", ":1:1: The format must be"),
        (b"later: 1\nformat: 2", ":2:1: This file has format 2"),
        (b"format: 2\na: !later x", ":1:1: This file has format 2"),
        (b"format: 1\ndescription: caf\xe9", ":2:17: This is not UTF-8"),
        pytest.param(b" " * (MAX_BYTES + 1), "10 MB", id="large"),
        (None, "Cannot read"),
    ],
)
def test_a_file_that_is_no_project_is_refused(tmp_path, content, message):
    path = tmp_path / "p.workbench.yaml"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(FileError, match=message):
        load_project(path)


def test_line_of_finds_the_deepest_existing_key():
    text = "format: 1\r\nsuites:\r\n  s:\r\n    cases:\r\n    - id: a\r\n    - id: b\r\n      output: x\r\n"
    assert line_of(text, ("suites", "s", "cases", 1, "output")) == 7
    assert line_of(text, ("suites", "s", "validator")) == 3
    assert line_of(text, ("graphs",)) is None


def test_a_graph_travels_as_json():
    graph = load_project(PATH).graphs["exact"]
    assert graph_from_data(json.loads(json.dumps(graph_to_data(graph)))) == graph


@pytest.mark.parametrize("data", ["text", {"other": 1}, {"nodes": {"a": {"type": "x", "in": {"p": []}}}}])
def test_other_data_is_no_graph(data):
    with pytest.raises(WorkbenchError):
        graph_from_data(data)
