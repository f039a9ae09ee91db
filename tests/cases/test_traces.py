"""Transcripts and traces as case files. The samples are one scripted agent under each library's own instrumentation."""

import csv
import json
import tracemalloc
from pathlib import Path

import pytest

from workbench.cases.files import edited_content, is_recording, read_cases, read_records, recorded_cases
from workbench.cli.main import run
from workbench.document.case import part_value
from workbench.document.conversation import UNREADABLE, steps_of
from workbench.document.errors import FileError

FOLDER = Path(__file__).parent / "traces"
TRUTH = json.loads((FOLDER / "truth.json").read_text("utf-8"))
SAMPLES = sorted(path for path in FOLDER.iterdir() if path.name != "truth.json")
WITH_RETRIEVER = ("openinference-chat", "langfuse", "langsmith")


def lines(tmp_path, rows, name="log.jsonl"):
    path = tmp_path / name
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def user(text):
    return {"role": "user", "content": text}


def says(text):
    return {"role": "assistant", "content": text}


def calls(name, arguments="{}"):
    return {"role": "assistant", "tool_calls": [{"id": name, "function": {"name": name, "arguments": arguments}}]}


def result(name, text):
    return {"role": "tool", "tool_call_id": name, "content": text}


def seen(second, kind, given=None, made=None, parent="0", **more):
    """An observation of Langfuse's scheduled export, whose id is the second at which it starts."""
    return {
        "id": str(second),
        "trace_id": "t",
        "parent_observation_id": parent if second else "",
        "type": kind,
        "start_time": f"2024-05-29 13:46:{second:02}.000",
        "end_time": f"2024-05-29 13:46:{second or 30:02}.500",
        "input": given and json.dumps(given) if not isinstance(given, str) else given,
        "output": made and json.dumps(made) if not isinstance(made, str) else made,
    } | more


def only_case(tmp_path, *rows):
    (case,) = read_cases(lines(tmp_path, rows))
    return case


def gist(case):
    return part_value(case.input), [call["name"] for call in case.tool_calls], part_value(case.output)


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.name)
def test_each_sample_gives_the_truth_and_imports_as_it_opens(path, tmp_path):
    cases = list(read_cases(path, needed=("input", "output")))
    assert [case.id for case in cases] == TRUTH["trace_ids"].get(path.name, ["1", "2", "3"])
    for case, truth in zip(cases, TRUTH["conversations"], strict=True):
        assert (part_value(case.input), part_value(case.output)) == (truth["question"], truth["answer"])
        assert case.tool_calls == truth["tool_calls"]
        assert case.messages[0] == {"role": "system", "content": TRUTH["system"]}
        earlier = [text for turn in truth["earlier_turns"] for text in turn]
        assert [step.text for step in steps_of(case.messages)][: len(earlier) + 1] == [*earlier, truth["question"]]
        marked = [each["text"] for each in truth["documents"] if path.name.startswith(WITH_RETRIEVER)]
        assert case.context == (marked or None)
    if path.name in TRUTH["trace_ids"]:
        assert cases[0].metadata["model"] == "mock-1"
        assert 0 < cases[0].metadata["latency_ms"] < 10_000
        assert cases[0].metadata.get("input_tokens") == (None if "observations" in path.name else 150)
    copy = tmp_path / "cases.jsonl"
    assert run(["import", str(path), "-o", str(copy)]) == 0
    assert list(read_cases(copy)) == cases
    assert not is_recording(copy)


def test_a_recording_is_never_overwritten(tmp_path):
    path = lines(tmp_path, [{"messages": [user("Hi"), says("Hello")]}])
    before = path.read_bytes()
    with pytest.raises(FileError, match="never overwritten"):
        edited_content(path, read_records(path))
    assert run(["import", str(path), "-o", str(path), "--force"]) != 0
    assert path.read_bytes() == before


def test_a_trace_without_content_is_an_error_beside_the_others(tmp_path, capsys):
    spans, logs = map(json.loads, (FOLDER / "otel-genai-legacy.otlp.jsonl").read_text("utf-8").splitlines())
    silent = TRUTH["trace_ids"]["otel-genai-legacy.otlp.jsonl"][0]
    for scope in logs["resourceLogs"][0]["scopeLogs"]:
        scope["logRecords"] = [record for record in scope["logRecords"] if record["traceId"] != silent]
    cases = list(read_cases(lines(tmp_path, [spans, logs])))
    assert [case.tool_calls is None for case in cases] == [True, False, False]
    project = tmp_path / "p.workbench.yaml"
    project.write_text(
        "format: 1\ngraphs: {g: {checks: {quick: {type: latency}}}}\nsuites: {s: {validator: g, cases: log.jsonl}}\n"
    )
    assert run(["run", str(project)]) != 0
    printed = capsys.readouterr().out
    assert "recorded without its messages" in printed
    assert "2 passed" in printed


def test_cases_with_their_own_input_or_output_stay_as_written(tmp_path):
    history = [user("Hi"), says("Hello")]
    for row in (
        {"input": "Q", "output": "A", "messages": history},
        {"Output": "A", "messages": history},
        {"input": history, "expected": "A"},
        {"input": history, "output": "A", "instructions": "Be brief."},
    ):
        assert list(read_records(lines(tmp_path, [row]))) == [row]
    row = {"messages": history}
    assert list(read_records(lines(tmp_path, [row]), {"messages": "input"})) == [row]


def test_keys_beside_a_transcript_stay_and_a_broken_one_is_only_its_own_error(tmp_path):
    extra = {"id": "a", "expected": "Hello", "tags": ["x"], "tier": "gold"}
    rows = [
        {"messages": [user("Hi"), says("Hello")], **extra},
        {"messages": [user("Hi"), 7], "tier": "free"},
        {"messages": [user("Hi")]},
    ]
    good, broken, unanswered = read_cases(lines(tmp_path, rows))
    assert (good.id, good.expected, good.tags, good.metadata) == ("a", {"value": "Hello"}, ("x",), {"tier": "gold"})
    assert "Message 2" in broken.metadata[UNREADABLE]
    assert (unanswered.output, unanswered.tool_calls) == (None, None)


def test_sharegpt_and_messages_under_a_mapped_name(tmp_path):
    row = {"conversations": [{"from": "human", "value": "Q"}, {"from": "gpt", "value": "A"}]}
    assert gist(only_case(tmp_path, row)) == ("Q", [], "A")
    (case,) = read_cases(lines(tmp_path, [{"log": [user("Q"), says("A")]}]), {"log": "messages"})
    assert (gist(case), case.messages) == (("Q", [], "A"), [user("Q"), says("A")])


def test_replies_beside_their_requests(tmp_path):
    text = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "A"}]}
    search = {"type": "file_search_call", "id": "f", "queries": ["q"], "results": [{"text": "Passage"}]}
    rows = [
        {
            "request": {"messages": [user("Q")]},
            "response": {"choices": [{"message": says("A")}], "usage": {"input": 4}},
        },
        {"messages": [user("Q")], "content": [{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": "A"}]},
        {"input": "Q", "output": [{"type": "reasoning"}, search, text]},
    ]
    chat, anthropic, responses = read_cases(lines(tmp_path, rows))
    assert gist(chat) == gist(anthropic) == ("Q", [], "A")
    assert chat.metadata == {"input_tokens": 4}
    assert (gist(responses), responses.context) == (("Q", ["file_search"], "A"), ["Passage"])


def test_a_json_file_may_be_one_conversation_or_one_download(tmp_path):
    history = [user("Q"), says("A")]
    download = {"observations": [seen(1, "GENERATION", [user("Q")], says("A"))], "scores": [{"name": "x"}]}
    for document in history, {"messages": history, "tools": [{"name": "x"}]}, download:
        assert list(map(gist, read_cases(lines(tmp_path, [document], "one.json")))) == [("Q", [], "A")]


def test_failed_tools_and_broken_arguments(tmp_path):
    history = [user("Q"), calls("pay", '{"sum": '), result("pay", "Bad JSON")]
    case = only_case(
        tmp_path,
        seen(1, "GENERATION", history[:1], history[1]),
        seen(2, "TOOL", name="pay", level="ERROR"),
        seen(3, "GENERATION", history, says("Sorry")),
    )
    assert case.tool_calls == [{"name": "pay", "arguments": '{"sum": ', "result": "Bad JSON", "error": "Bad JSON"}]


def test_calls_trimmed_from_the_history_still_count(tmp_path):
    case = only_case(
        tmp_path,
        seen(1, "GENERATION", [user("Q")], calls("first")),
        seen(2, "GENERATION", [user("Q"), calls("first"), result("first", "one")], calls("second")),
        seen(3, "GENERATION", [calls("second"), result("second", "two")], says("A")),
    )
    assert gist(case) == ("Q", ["first", "second"], "A")
    assert [call["result"] for call in case.tool_calls] == ["one", "two"]


def test_a_sub_agent_gives_its_calls_and_a_side_job_nothing(tmp_path):
    case = only_case(
        tmp_path,
        seen(0, "SPAN"),
        seen(1, "GENERATION", [user("Q")], calls("delegate")),
        seen(2, "TOOL", {"task": 1}, "Done", name="delegate"),
        seen(3, "GENERATION", [user("Task")], calls("delete"), parent="2"),
        seen(4, "GENERATION", [user("Task"), calls("delete"), result("delete", "ok")], says("Done"), parent="2"),
        seen(5, "GENERATION", [user("Q"), calls("delegate"), result("delegate", "Done")], says("A")),
        seen(6, "GENERATION", [user("Write a title")], says("Title")),
    )
    assert gist(case) == ("Q", ["delegate", "delete"], "A")
    assert case.metadata["latency_ms"] == 30_500


def test_only_the_root_can_tell_two_plain_calls_apart(tmp_path):
    both = seen(1, "GENERATION", [user("Q")], says("A")), seen(2, "GENERATION", [user("A title")], says("Title"))
    assert gist(only_case(tmp_path, seen(0, "SPAN", "Q", "A"), *both)) == ("Q", [], "A")
    assert "root span" in only_case(tmp_path, *both).metadata[UNREADABLE]


def test_langchain_runs(tmp_path):
    def message(kind, **fields):
        return {"lc": 1, "id": ["langchain", kind], "kwargs": fields}

    history = [
        message("HumanMessage", content="Q"),
        message("AIMessage", content="", tool_calls=[{"name": "find", "args": {"n": 1}, "id": "c"}]),
        message("ToolMessage", content="Found", tool_call_id="c"),
    ]
    outputs = {"generations": [[{"message": message("AIMessage", content="A")}]]}
    run = {"id": "r", "trace_id": "t", "run_type": "llm", "inputs": {"messages": [history]}, "outputs": outputs}
    assert only_case(tmp_path, run).tool_calls == [{"name": "find", "arguments": {"n": 1}, "result": "Found"}]


def test_a_table_of_observations_is_imported(tmp_path):
    row, path = seen(1, "GENERATION", [user("Q")], says("A")), tmp_path / "export.csv"
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([row, row.values()])
    assert [(record["input"], record["output"]) for record in recorded_cases(path)] == [("Q", "A")]


def test_a_damaged_span_is_refused_with_its_line(tmp_path):
    path = lines(tmp_path, [seen(0, "SPAN"), seen(1, "TOOL", start_time="noon")])
    with pytest.raises(FileError, match="noon") as caught:
        list(read_cases(path))
    assert caught.value.line == 2


def test_a_span_attribute_whose_key_is_no_text_ends_in_a_message(tmp_path):
    exported = json.loads((Path(__file__).parent / "traces/otel-genai.otlp.json").read_text(encoding="utf-8"))
    odd = {"kvlistValue": {"values": [{"key": None, "value": {"stringValue": "x"}}]}}
    for span in exported["resourceSpans"][0]["scopeSpans"][0]["spans"]:
        for attribute in span["attributes"]:
            if attribute["key"].endswith(".messages"):
                attribute["value"] = {"arrayValue": {"values": [odd]}}
    first, *_ = read_cases(lines(tmp_path, [exported]))
    assert "no role" in first.metadata[UNREADABLE]


def test_a_span_from_beyond_the_calendar_is_refused(tmp_path):
    exported = json.loads((Path(__file__).parent / "traces/otel-genai.otlp.json").read_text(encoding="utf-8"))
    exported["resourceSpans"][0]["scopeSpans"][0]["spans"][0]["startTimeUnixNano"] = "9" * 30
    with pytest.raises(FileError, match="not a time"):
        list(read_cases(lines(tmp_path, [exported])))


def test_lines_of_traces_stream(tmp_path):
    rows = (seen(1, "GENERATION", [user("Q" * 20_000)], says("A"), trace_id=str(n)) for n in range(300))
    path = lines(tmp_path, rows)
    tracemalloc.start()
    count = sum(1 for _ in read_cases(path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 300
    assert peak < path.stat().st_size / 5
