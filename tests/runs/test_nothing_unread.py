"""Checks read what they speak of: inside subgraphs, in conversations, and where there is next to nothing."""

import json

import pytest

import workbench
from workbench.document.conversation import call_message, result_message
from workbench.document.errors import WorkbenchError

ASKED = {"role": "user", "content": "Hi"}
FINE = {"role": "assistant", "content": "Fine."}
OF_MESSAGES = {
    "said": {"type": "invariants", "from": "messages", "invariants": ['assistant: text != "Sorry"']},
    "called": {"type": "tool_calls", "from": "messages", "forbidden": ["delete"]},
}
RATED = {"checks": {"short": {"type": "length", "max": 9, "min_pass_rate": 0.5}}}


def run(folder, checks, cases, graphs=None, **suite):
    project = {
        "format": 1,
        "models": {"judge": "openai:test", "writer": "openai:test"},
        "graphs": {"main": {"checks": checks}, **(graphs or {})},
        "suites": {"suite": {"validator": "main", "cases": cases, **suite}},
    }
    (folder / "test.yaml").write_text(json.dumps(project))
    return workbench.run_suite(workbench.load(folder / "test.yaml"), "suite")


def verdicts(result):
    return [" ".join(check.status for check in case.checks) for case in result.cases]


def test_checks_need_the_same_parts_inside_a_subgraph_as_outside(tmp_path, model_server):
    model_server.script = lambda seen: "1: SUPPORTED by 1" if "CLAIM" in seen.prompt else "NO"
    checks = {
        "grounded": {"type": "grounded"},
        "answers": {"type": "refusal", "not": True},
        "asked": {"type": "refusal", "not": True, "from": {"question": "metadata.question"}},
        "calls": {"type": "tool_calls", "forbidden": ["delete"]},
        "quick": {"type": "latency", "max": 1},
    }
    cases = [
        {"output": "It is red.", "context": "It is red.", "tool_calls": [], "latency": 0.5, "question": "Which?"},
        {"output": "It is red.", "tool_calls": [{"name": "delete", "arguments": {}, "result": "red"}], "latency": 2},
        {"output": "It is red."},
    ]
    graphs = {name: {"checks": {name: check}} for name, check in checks.items()}
    graphs |= {f"via {name}": {"checks": {name: {"type": "subgraph", "graph": name}}} for name in checks}
    nested = {name: {"type": "subgraph", "graph": f"via {name}"} for name in checks}
    expected = ["pass pass pass pass pass", "pass pass error fail fail", "error pass error error error"]
    assert verdicts(run(tmp_path, checks, cases)) == verdicts(run(tmp_path, nested, cases, graphs)) == expected


def test_a_pass_rate_that_would_gate_nothing_is_refused(tmp_path):
    with pytest.raises(WorkbenchError, match="would gate nothing"):
        run(tmp_path, {"inner": {"type": "subgraph", "graph": "inner"}}, [{"output": "a"}], {"inner": RATED})
    bot = {"value": {"type": "input"}, "said": {"type": "output", "min_pass_rate": 1, "in": {"value": "value"}}}
    with pytest.raises(WorkbenchError, match="would gate nothing"):
        run(tmp_path, RATED["checks"], [{"input": "a"}], {"bot": {"nodes": bot}}, target={"graph": "bot"})


def test_messages_that_stop_short_of_the_output_are_followed_by_it(tmp_path):
    cases = [
        {"messages": [ASKED], "output": "Sorry"},
        {"messages": [ASKED, FINE], "input": "And now?", "output": "Sorry"},
        {"messages": [ASKED], "output": "Done.", "tool_calls": [{"name": "delete", "arguments": {}}]},
        {"messages": [ASKED, FINE], "input": "Hi", "output": "Fine."},
        {"messages": [ASKED, call_message("1", "find", {}), result_message("1", "None")], "output": "Sorry"},
    ]
    expected = ["fail pass", "fail pass", "pass fail", "pass pass", "fail pass"]
    assert verdicts(run(tmp_path, OF_MESSAGES, cases)) == expected


def test_a_targets_reply_takes_the_place_of_the_recorded_one(tmp_path, model_server):
    model_server.script = lambda seen: "Sorry" if "Hi" in seen.prompt else "Fine."
    cases = [
        {"input": "Hi", "messages": [ASKED, FINE]},
        {"input": "Bye", "messages": [ASKED | {"content": "Bye"}, FINE | {"content": "Sorry"}]},
    ]
    result = run(tmp_path, OF_MESSAGES, cases, target={"prompt": "{{input}}"})
    # A bare reply does not say which tools were called, and the recorded calls are not this target's.
    assert verdicts(result) == ["fail error", "pass error"]
    assert all("did not say which tools it called" in case.checks[1].reason for case in result.cases)


def test_has_value_as_a_check_fails_what_is_blank(tmp_path):
    cases = [{"output": output} for output in (" \n", {}, [""], {"a": None}, "a", {"a": 0})]
    assert verdicts(run(tmp_path, {"filled": {"type": "has_value"}}, cases)) == ["fail"] * 4 + ["pass"] * 2


def test_a_row_of_totals_is_no_case(tmp_path):
    checks, rows = {"private": {"type": "no_pii"}}, "input,output,cost\nHi,Hello,1\n"
    (tmp_path / "logs.csv").write_text(rows + "Total,It is 3.,2\n")
    assert verdicts(run(tmp_path, checks, "logs.csv")) == ["pass", "pass"]
    (tmp_path / "logs.csv").write_text(rows + "Total,,$1.00\n,,\n")
    with pytest.raises(WorkbenchError, match=r"logs\.csv:3.*totals"):
        run(tmp_path, checks, "logs.csv")
