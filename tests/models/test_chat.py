"""Both real SDKs against the scripted server."""

import asyncio
from contextlib import aclosing

import msgspec
import pytest

from tests.model_server import Answer
from workbench.models.base import Message, Request
from workbench.models.hub import Models
from workbench.models.roles import Roles

QUESTION = Request((Message("system", "Be brief."), Message("user", "Is it so?")))


@pytest.fixture(params=["openai", "anthropic"])
def provider(request, model_server):
    return request.param


def open_models(provider):
    return aclosing(Models(Roles({"judge": f"{provider}:m"})))


def ask(provider, request=QUESTION):
    async def call():
        async with open_models(provider) as models:
            return await models.chat("judge", request)

    return asyncio.run(call())


def test_a_reply_comes_with_its_record(provider, model_server):
    model_server.script = Answer("It is.\nYES", thinking="NO?")
    call = ask(provider)
    assert (call.model, call.messages) == (f"{provider}:m", QUESTION.messages)
    assert (call.text, call.error, call.input_tokens, call.output_tokens) == ("It is.\nYES", "", 5, 3)
    assert "NO?" in call.raw
    [seen] = model_server.requests
    assert (seen.provider, seen.body["model"], seen.prompt) == (provider, "m", "Be brief.\nIs it so?")
    assert model_server.environment[f"{provider.upper()}_API_KEY"] in str(seen.headers)
    assert "temperature" not in seen.body


def test_settings_reach_the_server(provider, model_server):
    assert ask(provider, Request(QUESTION.messages, max_tokens=50_000, temperature=0)).error == ""
    body = model_server.requests[0].body
    assert body["temperature"] == 0
    assert body["max_completion_tokens" if provider == "openai" else "max_tokens"] == 50_000


@pytest.mark.parametrize(
    ("answer", "error", "raw"),
    [
        (Answer("Down", status=503), "HTTP 503: Down.", "Down"),
        (Answer(status=401), "_API_KEY", "Scripted"),
        (Answer(status=502, body="<h1>Bad gateway</h1>"), "HTTP 502", "<h1>"),
        (Answer("Not that", refused=True), "refused", "Not that"),
        (Answer("YES, unless", cut_off=True), "cut off", "YES, unless"),
        (Answer(" \n"), "empty", "assistant"),
        (Answer(thinking="YES"), "only its reasoning", "YES"),
        (Answer("<think>YES</think>"), "only its reasoning", "YES"),
        (Answer("<think>YES"), "only its reasoning", "YES"),
        (Answer(body="<html>", headers={"content-type": "text/html"}), "malformed", "<html>"),
        (Answer(body='{"choices": ['), "malformed", "choices"),
        (Answer(body="{}"), "malformed", "{}"),
        (Answer(body="[" * 100_000), "malformed", "[["),
        (Answer(body=b"\xff\xfe\xfd"), "malformed", "\ufffd"),
        (Answer(body={"choices": [], "content": "YES"}), "malformed", "YES"),
        (Answer(body={"error": {"message": "No credit"}}), "No credit", "No credit"),
    ],
)
def test_a_fault_is_an_error_with_the_raw_reply(provider, model_server, answer, error, raw):
    model_server.script = answer
    call = ask(provider)
    assert error in call.error
    assert raw in call.raw


def test_a_passing_fault_is_retried(provider, model_server):
    model_server.script = [Answer(status=429), Answer(status=500), "YES"]
    assert (ask(provider).text, len(model_server.requests)) == ("YES", 3)


def test_a_dropped_connection_is_an_error(provider, model_server, monkeypatch):
    monkeypatch.setattr("workbench.models.endpoint._FIRST_WAIT", 0.001)
    model_server.script = Answer(reset=True)
    assert "could not be reached at 127.0.0.1" in ask(provider).error


def test_the_deadline_bounds_a_call(provider, model_server, monkeypatch):
    monkeypatch.setenv("WORKBENCH_ENDPOINTS", f'{{"{provider}": {{"timeout": 0.3}}}}')
    model_server.script = Answer(hang=True)
    assert "did not answer within 0.3 seconds" in ask(provider).error


@pytest.mark.parametrize("wait", ["3600", "Fri, 01 Jan 2100 00:00:00 GMT"])
def test_a_wait_past_the_deadline_is_not_waited_for(provider, model_server, wait):
    model_server.script = Answer(status=429, headers={"retry-after-ms": "soon", "retry-after": wait})
    assert "HTTP 429" in ask(provider).error
    assert len(model_server.requests) == 1


def test_a_redirect_is_not_followed(provider, model_server):
    model_server.script = [Answer(status=307, headers={"location": f"{model_server.url}/v1/messages"}), "YES"]
    assert "HTTP 307" in ask(provider).error
    assert len(model_server.requests) == 1


def test_calls_overlap_and_can_be_cancelled(provider, model_server):
    model_server.script = Answer(hang=True)

    async def cancel():
        async with open_models(provider) as models:
            calls = [asyncio.create_task(models.chat("judge", QUESTION)) for _ in range(8)]
            while model_server.peak_concurrency < len(calls):
                await asyncio.sleep(0.01)
            for call in calls:
                call.cancel()
            await asyncio.wait(calls)
            model_server.script = "NO"
            return calls, await models.chat("judge", QUESTION)

    calls, later = asyncio.run(cancel())
    assert all(call.cancelled() for call in calls)
    assert later.text == "NO"


def test_lone_surrogates_are_replaced_both_ways(provider, model_server):
    model_server.script = "\ud83d 😀"
    call = ask(provider, Request((Message("user", "a\udc00"),)))
    assert (model_server.requests[0].prompt, call.text) == ("a\ufffd", "\ufffd 😀")
    assert msgspec.json.decode(msgspec.json.encode(call))["text"] == call.text


@pytest.mark.parametrize(
    "echo",
    [
        Answer,
        lambda key: Answer(f"Wrong key {key}", status=401),
        lambda key: Answer("." * 440 + key, status=400),
        lambda key: Answer(status=400, body='{"error": "KEY"}'.replace("KEY", key.replace("/", "\\/"))),
    ],
)
def test_an_echoed_key_is_hidden(provider, model_server, echo):
    model_server.script = echo(model_server.environment[f"{provider.upper()}_API_KEY"])
    call = ask(provider)
    assert "[API key]" in call.raw
    assert "sk-fake" not in repr(call)


def test_a_stand_in_key_leaves_the_answer_alone(provider, model_server, monkeypatch):
    monkeypatch.setenv(f"{provider.upper()}_API_KEY", "test")
    model_server.script = "The test passed."
    assert ask(provider).text == "The test passed."
