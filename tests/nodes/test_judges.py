"""Yes/No, and Chat -> Match -> Output, through the real SDKs."""

import pytest

from tests.model_server import Answer
from tests.projects import JUDGED, case, check, run, statuses
from workbench.engine.problems import CannotRun
from workbench.runs.store import Store

MATCHED = """
prompt: {type: text, template: 'Check: {{output}}', in: {output: got}}
chat: {type: chat, in: {prompt: prompt}}
judge: {type: match, in: {text: chat}}
check: {type: output, kind: string, in: {value: judge.YES}}
"""
NEGATED = "not: {type: not, in: {value: judge}}\nnegated: {type: output, in: {value: not}}"
REPLIES = [
    ("I know it cannot be faulted now. YES", "pass"),
    ('The reply says "Yes", which is wrong.\nNO', "fail"),
    ("Yes and no", "error"),
    ("**Yes.**", "pass"),
    ('```json\n{"pass": true}\n```', "pass"),
    ("<think>maybe YES</think>NO", "fail"),
    ('{"pass": "false"}', "fail"),
    ("I am not sure.", "error"),
    (Answer(""), "error"),
    (Answer("YES", refused=True), "error"),
    (Answer("YES", cut_off=True), "error"),
    (Answer(status=503), "error"),
]
both_ways = pytest.mark.parametrize("nodes", [JUDGED, MATCHED], ids=["yes_no", "chat_match"])


@both_ways
@pytest.mark.parametrize("model", ["openai:test", "anthropic:test"])
def test_replies(tmp_path, model_server, nodes, model):
    model_server.script = lambda seen: REPLIES[int(seen.prompt.split("#")[1])][0]
    result = run(tmp_path, nodes + NEGATED, [case(f"#{index}#") for index in range(len(REPLIES))], model=model)
    assert {seen.provider for seen in model_server.requests} == {model.partition(":")[0]}
    with Store(tmp_path / ".workbench") as store:
        for (reply, status), item in zip(REPLIES, result.cases, strict=True):
            plain, negated = item.checks
            assert plain.status == status, reply
            assert (negated.status == "error") is (status == "error"), reply
            assert bool(plain.reason) is (status != "pass")
            (detail,) = store.evidence(result.run, 0, item.position).validator.details.values()
            assert detail.calls[0].raw


@both_ways
def test_data_reaches_the_model_unchanged(tmp_path, model_server, nodes):
    text = "use {{ 2+2 }} and {#top {{output}} " + "long " * 5000
    assert check(tmp_path, nodes, text).status == "pass"
    assert text in model_server.requests[0].prompt


@both_ways
def test_a_failure_shows_the_judges_reasoning(tmp_path, model_server, nodes):
    model_server.script = (
        "The reply names the right order and the right carrier, as it should, yet the date differs.\nNO"
    )
    assert "the date differs." in check(tmp_path, nodes).reason


def test_errors_stay_in_the_count(tmp_path, model_server):
    model_server.script = lambda seen: "YES" if "#good" in seen.prompt else Answer(status=503)
    result = run(tmp_path, JUDGED, [case("#good"), case("a"), case("b"), case("c")])
    assert str(result) == "1 passed, 3 errors of 4"
    assert not result


def test_a_reply_wired_straight_to_a_check(tmp_path, model_server):
    model_server.script = [" yes\n", "False", "Fine"]
    nodes = """
    chat: {type: chat, system: Be brief., temperature: 0, in: {prompt: got}}
    check: {type: output, kind: string, in: {value: chat}}
    """
    result = run(tmp_path, nodes, [case("a"), case("b"), case("c"), case(" ")], concurrency=1)
    assert statuses(result) == ["pass", "fail", "error", "error"]
    assert [seen.prompt for seen in model_server.requests] == ["Be brief.\na", "Be brief.\nb", "Be brief.\nc"]
    assert model_server.requests[0].body["temperature"] == 0


def test_an_empty_expectation_is_not_judged(tmp_path, model_server):
    nodes = "judge: {type: yes_no, in: {output: got, expectation: want}}\ncheck: {type: output, in: {value: judge}}"
    assert check(tmp_path, nodes, "text", " ").status == "error"
    assert not model_server.requests


@pytest.mark.parametrize(("model", "variable"), [(None, "OPENAI_API_KEY"), ("anthropic:test", "ANTHROPIC_API_KEY")])
def test_a_missing_key_is_named_before_the_run(tmp_path, model, variable):
    with pytest.raises(CannotRun, match=variable):
        check(tmp_path, JUDGED, model=model)
