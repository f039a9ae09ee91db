import pytest

from tests.projects import case, check, run, statuses

POSITIVE = """
item: {type: input}
test: {type: compare, test: greater than, expected: 0, in: {actual: item}}
ok: {type: output, in: {value: test}}
"""
PAIRED = """
output: {type: input}
expected: {type: input}
test: {type: compare, in: {actual: output, expected: expected}}
ok: {type: output, in: {value: test}}
"""


@pytest.mark.parametrize(
    ("got", "status", "reason"),
    [(1, "pass", ""), (0, "fail", "0 is not greater than 0."), ("x", "error", 'call: test: "actual" takes a number')],
)
def test_a_subgraph_passes_on_verdict_reason_and_error(tmp_path, got, status, reason):
    nodes = "call: {type: subgraph, graph: inner, in: {item: got}}\ncheck: {type: output, in: {value: call.ok}}"
    result = check(tmp_path, nodes, got, graphs={"inner": POSITIVE})
    assert result.status == status
    assert result.reason.startswith(reason)


def each(port, settings=""):
    return f"""
    each: {{type: for_each, graph: inner, {settings} in: {{list: got}}}}
    none: {{type: not, in: {{value: each.any}}}}
    check: {{type: output, in: {{value: {port}}}}}
    """


@pytest.mark.parametrize(
    ("port", "settings", "items", "status", "reason"),
    [
        ("each.all", "", [1, 2], "pass", ""),
        ("each.all", "", [1, 0], "fail", "item 2: 0 is not greater than 0."),
        ("each.all", "", [0] * 22, "fail", "… and 2 more."),
        ("each.any", "", [1, 0], "pass", ""),
        ("each.any", "", [0], "fail", "item 1: 0 is not"),
        ("none", "", [0, 1], "fail", "item 2 passed."),
        ("each.any", "", [1, "x"], "error", "item 2"),
        ("each.all", "", [], "error", "no items to check"),
        ("none", "", [], "error", "no items to check"),
        ("each.all", "allow_empty: true,", [], "pass", ""),
        ("each.any", "allow_empty: true,", [], "fail", "no items to check"),
        ("each.all", "", "12", "error", "takes a list"),
    ],
)
def test_for_each_item(tmp_path, port, settings, items, status, reason):
    result = check(tmp_path, each(port, settings), items, graphs={"inner": POSITIVE})
    assert result.status == status
    assert reason in result.reason


def test_for_each_property(tmp_path):
    nodes = """
    each: {type: for_each, graph: inner, over: properties, in: {output: got, expected: want}}
    check: {type: output, in: {value: each}}
    """
    given = {"name": "Ada", "age": 36}
    cases = [case(given, wanted) for wanted in ({"age": 36}, {"name": "Ada", "age": 37}, {"nmae": "Ada"}, {})]
    result = run(tmp_path, nodes, cases, graphs={"inner": PAIRED})
    assert statuses(result) == ["pass", "fail", "error", "error"]
    assert result.cases[1].checks[0].reason == "age: Expected 37, got 36"
    assert 'nearest key is "name"' in result.cases[2].checks[0].reason


def test_for_each_gathers_values_but_does_not_call_them_verdicts(tmp_path):
    inner = """
    item: {type: input}
    index: {type: input}
    list: {type: input}
    mark: {type: input}
    line: {type: text, template: '{{a}}{{b}}{{c}}{{d[0]}}', in: {a: index, b: mark, c: item, d: list}}
    made: {type: output, kind: string, in: {value: line}}
    """
    nodes = """
    colon: {type: constant, value: ':'}
    each: {type: for_each, graph: inner, in: {list: got, mark: colon}}
    same: {type: compare, in: {actual: each.results, expected: want}}
    values: {type: output, in: {value: same}}
    verdict: {type: output, in: {value: each.all}}
    """
    (result,) = run(tmp_path, nodes, [case(["a", "b"], ["0:aa", "1:ba"])], graphs={"inner": inner}).cases
    assert [item.status for item in result.checks] == ["pass", "error"]


@pytest.mark.parametrize(("optional", "expected"), [("true", ["pass", "error"]), ("false", ["fail", "fail"])])
def test_items_whose_checks_are_not_reached(tmp_path, optional, expected):
    inner = f"""
    item: {{type: input}}
    flag: {{type: field, path: ok, optional: true, in: {{from: item}}}}
    ok: {{type: output, optional: {optional}, in: {{value: flag}}}}
    """
    result = run(tmp_path, each("each.all"), [case([{"ok": True}, {}]), case([{}])], graphs={"inner": inner})
    assert statuses(result) == expected
