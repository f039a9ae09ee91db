"""What a validator is given beside the input, output and expected output."""

import msgspec
import pytest

import workbench
from tests.model_server import OPENAI_KEY, Answer
from tests.projects import JUDGED, run, statuses, write_project
from workbench.analysis.calibration.measure import calibrate
from workbench.analysis.measuring import Measurer
from workbench.analysis.mutation.measure import mutate, save_as_case
from workbench.models.secrets import MASK
from workbench.results.given import given_to_validator
from workbench.runs.checking import suite_cases
from workbench.runs.job import prepare
from workbench.runs.store import Store

APP = """
import os

def answer(case):
    return case["answer"]

def leak(case):
    key = os.environ["OPENAI_API_KEY"]
    parts = {"context": [key], "metadata": {"k": key}, "messages": [key], "tool_calls": [{"name": "f", "args": key}]}
    return {"output": "Hello.", case["value"]: parts[case["value"]]}
"""
ECHO = {"python": "app.py:answer"}
HEAD = "output: {type: input, kind: object}\ngot: {type: field, in: {from: output}}\n"
SUPPORTED = """
context: {type: input}
found: {type: contains, in: {text: context, part: got}}
check: {type: output, in: {value: found}}
"""
CHEAP = """
target: {type: input}
tokens: {type: field, path: input_tokens, in: {from: target}}
few: {type: compare, expected: 3, in: {actual: tokens}}
cheap: {type: output, in: {value: few}}
"""
ANSWER = {"output": "Paris", "context": "It is Paris.", "usage": {"prompt_tokens": 3}, "metadata": {"route": "a"}}


@pytest.fixture
def folder(tmp_path, model_server):
    (tmp_path / "app.py").write_text(APP)
    return tmp_path


def given(folder, result):
    with Store(folder / ".workbench") as store:
        return [given_to_validator(evidence) for _, evidence in store.judged(result.run, 0)]


def test_a_missing_context_is_an_error(folder):
    parts = [
        {"context": "In Paris"},
        {"input": {"context": "In Paris"}},
        {"context": "Rome", "tier": 1, "tags": "a"},
        {},
    ]
    result = run(folder, SUPPORTED, [{"output": "Paris", **part} for part in parts], head=HEAD)
    assert statuses(result) == ["pass", "pass", "fail", "error"]
    assert (result.cases[2].tags, result.cases[2].metadata) == (("a",), {"tier": "1"})
    assert given(folder, result)[3] == {"output": {"value": "Paris"}}


def test_a_target_gives_parts_only_in_an_object_with_no_other_key(folder):
    answers = [ANSWER | {"tool_calls": ["find"]}, ANSWER | {"score": 1}, {"output": "Paris"}]
    cases = [{"input": {"answer": answer}, "tool_calls": ["recorded"], "tier": "gold"} for answer in answers]
    result = run(folder, SUPPORTED + CHEAP, cases, head=HEAD, target=ECHO)
    assert statuses(result) == ["pass", "error", "error"]
    assert result.cases[0].metadata == {"tier": "gold", "route": "a"}
    first, *others = given(folder, result)
    assert first["tool_calls"] == [{"name": "find", "arguments": {}}]
    assert first["target"]["seconds"] > 0
    assert [(one["output"], "tool_calls" in one) for one in others] == [(answer, False) for answer in answers[1:]]


def test_the_cache_does_not_make_a_target_graph_look_cheap_or_quick(folder, model_server, monkeypatch):
    bot = """
    value: {type: input}
    ask: {type: chat, model: judge, in: {prompt: value}}
    output: {type: output, kind: any, in: {value: ask}}
    context: {type: output, kind: any, in: {value: value}}
    """
    # The provider charges less for the part of the prompt that it had cached itself.
    usage = {"prompt_tokens": 200, "completion_tokens": 1, "prompt_tokens_details": {"cached_tokens": 150}}
    model_server.script = lambda seen: Answer("Paris", usage=usage)
    path = write_project(folder, SUPPORTED, [{"input": "In Paris"}], head=HEAD, graphs={"bot": bot}, target="bot")
    results = [workbench.run_suite(workbench.load(path), "suite", model="openai:gpt-4o") for _ in range(2)]
    assert list(map(statuses, results)) == [["pass"], ["pass"]]
    fresh, cached = (given(folder, result)[0]["target"] for result in results)
    assert fresh.pop("seconds") > 0
    assert fresh["input_tokens"] > 0
    assert fresh["cost"] > 0
    assert cached == fresh

    monkeypatch.setenv("WORKBENCH_ENDPOINTS", '{"openai": {"price": [10000, 0]}}')
    repriced = workbench.run_suite(workbench.load(path), "suite", model="openai:gpt-4o")
    assert (given(folder, repriced)[0]["target"]["cost"], len(model_server.requests)) == (2, 1)


def test_a_key_is_masked_in_every_part(folder):
    cases = [{"input": part} for part in ("context", "metadata", "messages", "tool_calls")]
    result = run(folder, SUPPORTED, cases, head=HEAD, target={"python": "app.py:leak"})
    with Store(folder / ".workbench") as store:
        stored = [msgspec.json.encode(pair).decode() for pair in store.judged(result.run, 0)]
    assert [(MASK in text, OPENAI_KEY[:12] in text) for text in stored] == [(True, False)] * 4


def test_mutants_and_second_judges_are_given_what_the_target_gave(folder, model_server):
    model_server.script = lambda seen: "YES"
    cases = [{"input": {"answer": ANSWER}, "label": "pass"}]
    project = workbench.load(write_project(folder, SUPPORTED + CHEAP, cases, head=HEAD, target=ECHO))
    tried = mutate(prepare(project), Measurer()).tried
    assert {item.result.checks[1].status for item in tried} == {"pass"}
    caught = next(item.mutant for item in tried if item.fate == "caught")
    saved = save_as_case(project, "suite", caught)
    *_, case = suite_cases(saved, saved.suites["suite"])
    assert (case.context, case.metadata) == ("It is Paris.", {"route": "a"})

    nodes = SUPPORTED + CHEAP + JUDGED.replace("check:", "asked:")
    project = workbench.load(write_project(folder, nodes, cases, head=HEAD, target=ECHO))
    (item,) = calibrate(prepare(project), Measurer(), ["openai:other"]).items
    assert [result.status for result in item.results] == ["pass", "pass"]
