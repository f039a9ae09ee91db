"""Roles that list several models. The local judge uses only its exact rules and guards, so no model is loaded."""

import json
from dataclasses import replace
from threading import Event

import jsonschema_rs
import pytest

import workbench
from tests.model_server import Answer
from tests.nodes.test_judged import agreeable
from workbench.analysis.live.verdicts import judge_live
from workbench.cli.main import run as command
from workbench.document.errors import WorkbenchError
from workbench.document.project_file import project_text
from workbench.engine.problems import CannotRun
from workbench.models.roles import Roles
from workbench.nodes.json_schema import project_schema
from workbench.nodes.registry import built_in
from workbench.runs.estimate import estimate
from workbench.runs.job import prepare

EXACT = {"type": "yes_no", "expectation": "The reply must be at most 3 words."}
OPEN = {"type": "yes_no", "expectation": "The reply is right unless it is late."}
BOTH = {"exact": EXACT, "open": OPEN}
CASES = [{"input": "When?", "output": "On Monday."}, {"input": "When?", "output": "It ships on Monday, we hope."}]
LOCAL_FIRST, TWO_CHAT = "[local, openai:test]", "[openai:small, anthropic:large]"


def write(folder, judge, checks, cases=CASES, **suite):
    suites = {"suite": {"validator": "main", "cases": cases, **suite}}
    path = folder / "test.workbench.yaml"
    graphs = json.dumps({"main": {"checks": checks}})
    path.write_text(f"format: 1\nmodels:\n  judge: {judge}\ngraphs: {graphs}\nsuites: {json.dumps(suites)}\n")
    return path


def run(folder, judge, checks, cases=CASES, **options):
    return workbench.run_suite(workbench.load(write(folder, judge, checks, cases)), "suite", **options)


def asked(server):
    return [seen.body["model"] for seen in server.requests]


def small_says(answer):
    return lambda seen: answer if seen.body["model"] == "small" else agreeable(seen)


def endpoints(monkeypatch, server, **prices):
    named = {name: {"url": f"{server.url}/v1", "price": [price, price]} for name, price in prices.items()}
    monkeypatch.setenv("WORKBENCH_ENDPOINTS", json.dumps(named))


def test_only_what_the_local_judge_cannot_decide_is_paid_for(tmp_path, model_server):
    result = run(tmp_path, LOCAL_FIRST, BOTH | {"plain": {"type": "contains", "part": "Monday"}})
    assert [(check.status, check.decided_by) for check in result.cases[1].checks] == [
        ("fail", ("local",)),
        ("pass", ("openai:test",)),
        ("pass", ()),
    ]
    assert [OPEN["expectation"] in seen.prompt for seen in model_server.requests] == [True, True]
    assert (result.usage.calls_saved, result.usage.handed_on) == (2, 2)


def test_every_report_says_who_decided_and_what_was_saved(tmp_path, model_server, capfd):
    path, page, summary = write(tmp_path, "local", BOTH), tmp_path / "r.html", tmp_path / "r.md"
    line = ["run", str(path), "--model", "judge=local,openai:test"]
    assert command([*line, "--html", str(page), "--markdown", str(summary)]) == 1
    for text in capfd.readouterr().out, page.read_text(), summary.read_text():
        assert "2 paid calls saved, 2 handed on" in text
    for words in "exact: fail, decided by local", "open, decided by openai:test", "Handed on to the next model.":
        assert words in page.read_text()
    command([*line, "--json"])
    report = json.loads(capfd.readouterr().out)
    assert [check["decided_by"] for check in report["cases"][0]["checks"]] == [["local"], ["openai:test"]]
    assert (report["usage"]["calls_saved"], report["usage"]["handed_on"], report["usage"]["cached"]) == (2, 2, 2)


@pytest.mark.parametrize(
    "answer",
    ["Hard to say.", "", Answer(refused=True), Answer("YES", cut_off=True), Answer("Prompt is too long", status=400)],
)
def test_a_chat_model_that_does_not_decide_hands_on_in_every_judged_check(tmp_path, model_server, answer):
    model_server.script = small_says(answer)
    checks = {name: {"type": name} for name in ("grounded", "correct", "answers_question", "refusal")}
    checks |= {"open": OPEN, "rubric": {"type": "rubric", "criteria": "It is clear."}}
    result = run(tmp_path, TWO_CHAT, checks, [CASES[0] | {"expected": "Monday", "context": "It ships on Monday."}])
    assert {(check.status, check.decided_by) for check in result.cases[0].checks} == {("pass", ("anthropic:large",))}
    assert (result.usage.calls_saved, result.usage.handed_on) == (0, 6)


@pytest.mark.parametrize(("answer", "status"), [("NO", "fail"), (Answer(status=500), "error")])
def test_a_failure_and_an_outage_are_not_handed_on(tmp_path, model_server, answer, status):
    model_server.script = small_says(answer)
    assert run(tmp_path, TWO_CHAT, {"open": OPEN}, CASES[:1]).cases[0].status == status
    assert set(asked(model_server)) == {"small"}


def test_a_wrong_key_stops_the_run(tmp_path, model_server):
    model_server.script = small_says(Answer("Wrong key", status=401))
    with pytest.raises(WorkbenchError, match="Wrong key"):
        run(tmp_path, TWO_CHAT, {"open": OPEN})
    assert set(asked(model_server)) == {"small"}


def test_the_spending_limit_stops_the_run(tmp_path, model_server, monkeypatch):
    endpoints(monkeypatch, model_server, dear=1000, free=0)
    with pytest.raises(WorkbenchError, match="limit"):
        run(tmp_path, "[dear:small, free:large]", {"open": OPEN}, max_cost=0.001, concurrency=1)
    assert asked(model_server) == ["small"]


def test_when_none_decides_the_error_gives_each_reason(tmp_path, model_server):
    model_server.script = "Hard to say."
    [check] = run(tmp_path, LOCAL_FIRST, {"open": OPEN | {"not": True}}, CASES[:1]).cases[0].checks
    head, local, chat = check.reason.splitlines()
    assert (check.status, check.decided_by) == ("error", ())
    assert head.endswith('No model of the role "judge" could decide.')
    assert local.startswith("local: ") and "unless" in local and "stronger" not in local
    assert chat == "openai:test: The reply does not clearly say YES or NO."


@pytest.mark.parametrize(
    ("judge", "saved"),
    [
        ("[local, free:a]", 0),
        ("[local, free:a, dear:b]", 2),
        ("[dear:a, dear:b]", 0),
        ("[dear:small, local, dear:b]", 0),
    ],
)
def test_a_call_is_saved_only_where_nothing_was_paid_and_something_would_be(
    tmp_path, model_server, monkeypatch, judge, saved
):
    endpoints(monkeypatch, model_server, dear=1, free=0)
    model_server.script = small_says("Hard to say.")
    result = run(tmp_path, judge, BOTH, CASES[:1])
    assert (result.passed, result.usage.calls_saved) == (1, saved)


def test_what_needs_a_chat_model_takes_the_first(tmp_path, model_server):
    model_server.script = agreeable
    variants = {"one": {"models": {"writer": ["local", "openai:writer", "openai:unused"]}}}
    checks = {"rubric": {"type": "rubric", "criteria": "It is clear."}}
    path = write(tmp_path, LOCAL_FIRST, checks, [{"input": "When?"}], target={"prompt": "{{value}}"}, variants=variants)
    result = workbench.run_suite(workbench.load(path), "suite")
    assert result and asked(model_server) == ["writer", "test"]
    assert (result.usage.calls, result.usage.calls_saved, result.usage.handed_on) == (2, 0, 0)


def test_each_seat_of_a_jury_asks_its_own_list(tmp_path, model_server):
    jury = {"type": "crosscheck", "mode": "jury", "models": ["judge", "judge"], "expectation": OPEN["expectation"]}
    result = run(tmp_path, LOCAL_FIRST, {"jury": jury}, CASES[:1])
    assert result and (asked(model_server), result.usage.handed_on) == (["test", "test"], 2)


def test_a_later_model_that_wrote_the_output_is_noticed(tmp_path, model_server):
    variants = {"one": {"models": {"writer": "openai:test"}}}
    path = write(tmp_path, LOCAL_FIRST, BOTH, target={"prompt": "{{value}}"}, variants=variants)
    assert prepare(workbench.load(path)).snapshot.own_judges == ["openai:test"]


def test_every_model_is_checked_before_the_run(tmp_path, model_server, monkeypatch):
    with pytest.raises(CannotRun, match="price of openai:test is unknown"):
        run(tmp_path, LOCAL_FIRST, BOTH, max_cost=1)
    with pytest.raises(CannotRun, match="temperature"):
        run(tmp_path, "[local, openai:test, anthropic:claude-opus-5-6]", {"open": OPEN | {"temperature": 0.5}})
    with pytest.raises(CannotRun, match='"gpt" of the role "judge" is not an endpoint'):
        run(tmp_path, "[local, gpt]", BOTH)
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    with pytest.raises(CannotRun, match="ANTHROPIC_API_KEY"):
        run(tmp_path, TWO_CHAT, BOTH)
    assert not model_server.requests


@pytest.mark.parametrize(
    ("judge", "words"), [(LOCAL_FIRST, "Up to 4 calls to openai:test"), (TWO_CHAT, "About 4 calls to openai:small")]
)
def test_the_estimate_is_of_the_first_paid_model(tmp_path, model_server, judge, words):
    assert str(estimate(prepare(workbench.load(write(tmp_path, judge, BOTH))))) == words
    assert not model_server.requests


@pytest.mark.parametrize("model", [["local", "openai:test"], {"judge": ("local", "openai:test")}, "local,openai:test"])
def test_python_takes_a_list(tmp_path, model_server, model):
    assert run(tmp_path, "local", BOTH, model=model).usage.calls_saved == 2


def test_a_run_is_known_by_its_list_in_order(tmp_path, model_server):
    def snapshot(judge):
        return prepare(workbench.load(write(tmp_path, judge, BOTH))).snapshot

    others = "Local,OpenAI:test", "[openai:test, local]", "local", "[local, openai:other]"
    assert [snapshot(LOCAL_FIRST).difference(snapshot(other)) for other in others] == ["", "models", "models", "models"]


def test_live_verdicts_pay_for_nothing_and_hand_on_nothing_that_is_pending(tmp_path, model_server):
    run(tmp_path, "local", BOTH)

    def live(judge):
        project = workbench.load(write(tmp_path, judge, BOTH))
        return judge_live(project, tmp_path / ".workbench", "1", Event(), None)[0]

    verdicts = live("[local, openai:test, openai:other]")
    assert (len(verdicts.pending), verdicts.missing, model_server.requests) == (2, 2, [])
    fresh = run(tmp_path, LOCAL_FIRST, BOTH)
    assert [result.checks for result in live(LOCAL_FIRST).results] == [result.checks for result in fresh.cases]
    assert len(model_server.requests) == 2


@pytest.mark.parametrize(
    ("text", "models"),
    [
        ("local,openai:a", ("local", "openai:a")),
        (" [ openai:a , LOCAL, ] ", ("openai:a", "local")),
        ("ollama:a:7b,ollama:b,ollama:b", ("ollama:a:7b", "ollama:b")),
        ("gateway:maker,maker/model", ("gateway:maker,maker/model",)),
    ],
)
def test_a_list_as_it_is_typed(text, models):
    assert Roles({}, f"judge={text}").models_for("judge") == models


@pytest.mark.parametrize(
    ("before", "text", "after"),
    [
        ("local  # mine", "local, openai:a", '[local, "openai:a"]  # mine'),
        ("[local, openai:a]  # mine", "local, openai:a, openai:b", '[local, openai:a, "openai:b"]  # mine'),
        ("\n    - local  # free\n    - openai:a", "local, openai:b", "\n    - local  # free\n    - openai:b"),
        ("[local, openai:a]  # mine", "local", "local  # mine"),
        ("local,openai:a  # mine", "local, openai:b", '[local, "openai:b"]  # mine'),
        ("[local]  # mine", "openai:b", "openai:b  # mine"),
    ],
)
def test_saving_changes_only_the_list(tmp_path, before, text, after):
    path = write(tmp_path, before, BOTH)
    source, project = path.read_text(), workbench.load(path)
    assert project_text(project, source) == source
    assert project_text(replace(project, models={"judge": text}), source) == source.replace(before, after)


@pytest.mark.parametrize("judge", ["[]", "[local, openai: a]", "[local, null]", "[[local]]", "[local, ' ']"])
def test_a_bad_list_is_refused_at_its_line(tmp_path, judge):
    with pytest.raises(WorkbenchError, match=r"3.*such as \[local, openai:NAME\]"):
        workbench.load(write(tmp_path, judge, BOTH))


def test_the_schema_takes_lists():
    validator = jsonschema_rs.validator_for(project_schema(built_in()))
    roles = ["local", "openai:a"], "local", [], [{"openai": "a"}]
    assert [validator.is_valid({"format": 1, "models": {"judge": role}}) for role in roles] == [
        True,
        True,
        False,
        False,
    ]
