import json

import pytest

from tests.model_server import Answer, ModelServer
from tests.projects import JUDGED, case, command, run, statuses, write_project


def test_repeats_are_asked_once_each_and_a_flaky_case_does_not_pass(model_server, tmp_path):
    model_server.script = ["YES", "NO", "YES"]
    path = write_project(tmp_path, JUDGED, [case("a")])
    for cached in 0, 3:
        done = command("run", path, "--repeat", 3, "--json")
        report = json.loads(done.stdout)
        [result] = report["cases"]
        assert (done.returncode, report["passed"], len(model_server.requests)) == (1, 0, 3)
        assert (result["flaky"], result["repeats"]) == (True, ["pass", "fail", "pass"])
        assert result["checks"][0]["reason"].startswith("Flaky: passed 2 of 3 repeats.")
        assert result["usage"]["cached"] == report["usage"]["cached"] == cached


def test_an_error_among_repeats_is_an_error_and_not_flaky(model_server, tmp_path):
    model_server.script = ["YES", "Hard to say", "YES"]
    [result] = run(tmp_path, JUDGED, [case("a")], repeat=3).cases
    assert (result.status, result.flaky) == ("error", False)


@pytest.mark.parametrize(
    "change",
    [
        {"nodes": JUDGED.replace("right", "good")},
        {"nodes": JUDGED.replace("yes_no,", "yes_no, temperature: 0,")},
        {"nodes": JUDGED.replace("yes_no,", "yes_no, max_tokens: 99,")},
        {"cases": [case("b")]},
        {"model": "openai:other"},
        {"model": "anthropic:test"},
        {"cache": False},
    ],
)
def test_whatever_can_change_the_reply_is_asked_afresh(model_server, tmp_path, change):
    same = {"nodes": JUDGED, "cases": [case("a")]}
    model_server.script = ["YES", "NO"]
    assert [statuses(run(tmp_path, **given)) for given in (same, same, same | change)] == [["pass"], ["pass"], ["fail"]]


def test_another_server_is_asked_afresh(model_server, tmp_path, monkeypatch):
    assert run(tmp_path, JUDGED, [case("a")])
    with ModelServer("NO") as other:
        monkeypatch.setenv("OPENAI_BASE_URL", other.environment["OPENAI_BASE_URL"])
        assert statuses(run(tmp_path, JUDGED, [case("a")])) == ["fail"]


@pytest.mark.parametrize("fault", [Answer(status=400), Answer("YES", cut_off=True), Answer(""), "It depends."])
def test_an_error_is_never_cached(model_server, tmp_path, fault):
    model_server.script = [fault, "YES"]
    assert [statuses(run(tmp_path, JUDGED, [case("a")])) for _ in range(2)] == [["error"], ["pass"]]


def test_identical_calls_in_flight_are_made_and_paid_once(model_server, tmp_path):
    model_server.script = Answer("YES", delay=0.05)
    result = run(tmp_path, JUDGED, [case("a")] * 8)
    assert (result.passed, len(model_server.requests), result.usage.calls, result.usage.cached) == (8, 1, 8, 7)


def test_no_key_reaches_the_store(model_server, tmp_path):
    key = model_server.environment["OPENAI_API_KEY"]
    model_server.script = f"You sent {key}.\nYES"
    assert run(tmp_path, JUDGED, [case("a")])
    stored = b"".join(file.read_bytes() for file in (tmp_path / ".workbench").iterdir())
    assert b"You sent" in stored
    assert key.encode() not in stored
