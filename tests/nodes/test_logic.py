"""And, Or, Not and the nodes that branch."""

import pytest

from tests.projects import case, check, run, statuses
from workbench.engine.problems import CannotRun

OUT = "\ncheck: {type: output, in: {value: node}}"


@pytest.mark.parametrize(
    ("kind", "expected"),
    [("and", ["pass", "fail", "fail", "error", "error"]), ("or", ["pass", "pass", "fail", "error", "error"])],
)
def test_logic_never_short_circuits_past_an_error(tmp_path, kind, expected):
    cases = [case(True, "yes"), case(True, "no"), case(False, False), case(True, "maybe"), case(False, None)]
    assert statuses(run(tmp_path, f"node: {{type: {kind}, in: {{in1: got, in3: want}}}}" + OUT, cases)) == expected


def test_the_reason_comes_from_the_checks_to_blame(tmp_path):
    nodes = """
    a: {type: contains, part: a, in: {text: got}}
    b: {type: contains, part: b, in: {text: got}}
    c: {type: contains, part: c, in: {text: got}}
    no c: {type: not, in: {value: c}}
    node: {type: and, in: {in1: a, in2: b, in3: no c}}
    check: {type: output, message: Wrong letters., in: {value: node}}
    """
    assert check(tmp_path, nodes, "ac").reason == 'Wrong letters. "b" was not found in "ac".\n"c" was found.'


def test_a_wired_reason_replaces_the_one_upstream(tmp_path):
    nodes = "check: {type: output, in: {value: got, reason: want}}"
    assert check(tmp_path, nodes, False, "Because.").reason == "Because."


BRANCHES = """
split: {type: if, in: {condition: want, value: got}}
short: {type: length, max: 2, in: {value: split.then}}
long: {type: length, min: 3, in: {value: split.else}}
"""


@pytest.mark.parametrize("join", ["coalesce", "or"])
def test_branches_that_rejoin_give_one_check(tmp_path, join):
    nodes = BRANCHES + f"node: {{type: {join}, in: {{in1: short, in2: long}}}}" + OUT
    result = run(tmp_path, nodes, [case("ab", True), case("abc", True), case("ab", False), case("abc", False)])
    assert statuses(result) == ["pass", "fail", "fail", "pass"]
    assert all(len(item.checks) == 1 for item in result.cases)
    assert result.cases[2].checks[0].reason == "It has 2 characters; the minimum is 3."


def test_a_judge_after_a_join_is_asked_once(tmp_path, model_server):
    nodes = """
    split: {type: if, in: {condition: want, value: got}}
    join: {type: coalesce, in: {in1: split.then, in2: split.else}}
    node: {type: yes_no, expectation: It is right., in: {output: join}}
    check: {type: output, in: {value: node}}
    """
    assert check(tmp_path, nodes, "text", False).status == "pass"
    assert len(model_server.requests) == 1


def test_a_check_on_a_branch_not_taken_fails_even_through_not(tmp_path):
    result = check(tmp_path, BRANCHES + "node: {type: not, in: {value: short}}" + OUT, "abc", False)
    assert (result.status, result.reason) == ("fail", 'The branch "split.then" was not taken: the condition was false.')


def test_optional_checks_are_left_out_but_not_all_of_them(tmp_path):
    optional = BRANCHES + "a: {type: output, optional: true, in: {value: short}}\n"
    (alone,) = run(tmp_path, optional, [case("abc", False)]).cases
    assert alone.status == "error"
    assert "Nothing was checked" in alone.reason
    (beside,) = run(tmp_path, optional + "b: {type: output, in: {value: long}}", [case("abc", False)]).cases
    assert (beside.status, [item.name for item in beside.checks]) == ("pass", ["b"])


def test_neither_optional_nor_coalesce_hides_an_error(tmp_path):
    nodes = """
    typo: {type: field, path: valeu, in: {from: output}}
    node: {type: coalesce, in: {in1: got, in2: typo}}
    check: {type: output, optional: true, in: {value: node}}
    """
    assert check(tmp_path, nodes, True).status == "error"


def test_an_optional_field_is_a_branch(tmp_path):
    nodes = """
    extra: {type: field, path: extra, optional: true, in: {from: output}}
    node: {type: coalesce, in: {in1: extra, in2: got}}
    """
    cases = [{"output": {"value": True}}, {"output": {"value": True, "extra": False}}]
    assert statuses(run(tmp_path, nodes + "check: {type: output, in: {value: node}}", cases)) == ["pass", "fail"]


@pytest.mark.parametrize(
    ("settings", "text", "status", "reason"),
    [
        ("mode: answer", "YES", "pass", ""),
        ("mode: answer", "NO", "fail", "gives NO"),
        ("mode: answer", "Perhaps", "error", 'none of the cases YES, NO: "Perhaps"'),
        ("allow_unmatched: true", "Perhaps", "fail", "gives no case"),
        ("allow_unmatched: true", "YES or NO", "error", ""),
        ("mode: word", "I know: yes", "pass", ""),
        ("mode: word", "no and yes", "error", "several cases"),
        ("mode: word, several: first", "no and yes", "pass", ""),
        ("mode: word, several: all, cases: [NO, YES]", "no and yes", "pass", ""),
        ("mode: regex", "EYES", "pass", ""),
    ],
)
def test_match(tmp_path, settings, text, status, reason):
    nodes = f"node: {{type: match, {settings}, in: {{text: got}}}}\ncheck: {{type: output, in: {{value: node.YES}}}}"
    result = check(tmp_path, nodes, text)
    assert result.status == status
    assert reason in result.reason


def test_a_wired_unmatched_port_takes_other_text(tmp_path):
    nodes = """
    match: {type: match, in: {text: got}}
    node: {type: contains, part: haps, in: {text: match.unmatched}}
    check: {type: output, in: {value: node}}
    """
    assert check(tmp_path, nodes, "Perhaps").status == "pass"


def test_a_joined_match_shows_the_reply_as_its_reason(tmp_path):
    nodes = "match: {type: match, in: {text: got}}\nnode: {type: coalesce, in: {in1: match.YES, in2: match.NO}}" + OUT
    result = check(tmp_path, nodes, "It is long. " * 10 + "The date differs.\nNO")
    assert result.status == "fail"
    assert "The date differs." in result.reason


@pytest.mark.parametrize("cases", ["[]", "[A, A]", "[unmatched]"])
def test_match_needs_distinct_cases(tmp_path, cases):
    with pytest.raises(CannotRun, match="case"):
        check(tmp_path, f"node: {{type: match, cases: {cases}, in: {{text: got}}}}" + OUT)
