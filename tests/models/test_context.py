"""A cut prompt, as a server's token count shows it."""

import sqlite3
from contextlib import closing

import pytest

from tests.model_server import Answer
from tests.projects import JUDGED, case, run, statuses

LONG = "The parcel left our warehouse on Monday morning. " * 250


def counted(tokens, cached=0, **more):
    usage = {"prompt_tokens": tokens, "completion_tokens": 1, "prompt_tokens_details": {"cached_tokens": cached}}
    return Answer(body={"model": "test", "choices": [{"message": {"content": "YES"}}], "usage": usage, **more})


@pytest.mark.parametrize("text", [LONG, "".join(map(chr, range(0x4E00, 0x6000)))], ids=["English", "Chinese"])
@pytest.mark.parametrize("mark", [{}, {"system_fingerprint": "fp_ollama"}])
def test_a_verdict_on_a_cut_prompt_is_an_error_and_is_not_kept(model_server, tmp_path, text, mark):
    model_server.script = [counted(512, **mark), counted(4700, **mark)]
    [result] = run(tmp_path, JUDGED, [case(text)]).cases
    assert result.status == "error"
    assert "OLLAMA_CONTEXT_LENGTH" in result.checks[0].reason
    assert statuses(run(tmp_path, JUDGED, [case(text)])) == ["pass"]


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        *((LONG, counted(constant)) for constant in (0, 1, 10, 100)),
        (LONG, counted(300, cached=2200)),
        ("=" * 20_000, counted(530)),
        ("哈" * 4000, counted(700)),
        ("| - " * 2000, counted(1200)),
        ("Посылка отправлена со склада в понедельник. " * 100, counted(1100)),
    ],
    ids=range(9),
)
def test_a_low_count_with_another_cause_is_no_alarm(model_server, tmp_path, text, answer):
    model_server.script = answer
    assert statuses(run(tmp_path, JUDGED, [case(text)])) == ["pass"]


@pytest.mark.parametrize(("mark", "calls"), [({}, 1), ({"system_fingerprint": "fp_ollama"}, 2)])
def test_a_reply_that_ollama_gave_before_cuts_were_checked_is_asked_again(model_server, tmp_path, mark, calls):
    model_server.script = counted(300, **mark)
    assert run(tmp_path, JUDGED, [case("a")])
    with closing(sqlite3.connect(next(tmp_path.rglob("replies.sqlite")))) as cache, cache:
        cache.execute("UPDATE replies SET call = CAST(json_remove(CAST(call AS TEXT), '$.whole_prompt') AS BLOB)")
    for _ in range(2):
        assert run(tmp_path, JUDGED, [case("a")])
    assert len(model_server.requests) == calls


def reading_up_to(context):
    """A server that counts five tokens for four words, and cuts what does not fit."""
    return lambda seen: counted(min(len(seen.prompt.split()) * 5 // 4, context))


@pytest.mark.parametrize("context", [2560, 2559, 2048, 2000, 1900])
def test_a_small_cut_is_found_by_a_longer_prompt(model_server, tmp_path, context):
    model_server.script = reading_up_to(context)
    [result] = run(tmp_path, JUDGED, [case(LONG)]).cases
    assert result.status == "error"
    assert "cuts prompts" in result.checks[0].reason


@pytest.mark.parametrize(
    ("second", "status"), [(counted(2624), "pass"), (Answer(status=400), "pass"), (Answer(status=404), "error")]
)
def test_a_count_that_is_round_by_chance_is_no_alarm(model_server, tmp_path, second, status):
    model_server.script = [counted(2560), second]
    assert statuses(run(tmp_path, JUDGED, [case(LONG)])) == [status]


def test_an_ordinary_count_needs_no_second_call(model_server, tmp_path):
    model_server.script = reading_up_to(8192)
    assert statuses(run(tmp_path, JUDGED, [case(LONG)])) == ["pass"]
    assert len(model_server.requests) == 1
