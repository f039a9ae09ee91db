"""The ready-made checks that need no model, run as checks of a project."""

import json

import pytest

import workbench

PASSAGES = ["Refunds take five working days to arrive.", "Free shipping"]
DOCUMENTS = [{"id": "kb-12", "text": PASSAGES[0]}, {"id": "kb-40", "text": PASSAGES[1]}]
ENGLISH = "Your parcel left our warehouse on Monday and should reach you this week."
GERMAN = "Ihr Paket hat unser Lager am Montag verlassen und kommt diese Woche an."


def judged(folder, check, case, **suite):
    project = {
        "format": 1,
        "graphs": {"main": {"checks": {"it": check}}, "echo": ECHO},
        "suites": {"suite": {"validator": "main", "cases": [{"output": "Hello"} | case], **suite}},
    }
    path = folder / "test.workbench.yaml"
    path.write_text(json.dumps(project, ensure_ascii=False), encoding="utf-8")
    (result,) = workbench.run_suite(workbench.load(path), "suite").cases
    assert result.status == result.checks[0].status
    return result.checks[0]


ECHO = {"nodes": {"value": {"type": "input"}, "said": {"type": "output", "kind": "string", "in": {"value": "value"}}}}


@pytest.mark.parametrize(
    ("kind", "settings", "case", "status", "reason"),
    [
        ("contains_any", {"parts": ["can't", 30]}, {"output": "I can’t."}, "pass", ""),
        ("contains_any", {"parts": ["a1", "b2"]}, {}, "fail", 'none of "a1", "b2"'),
        ("contains_all", {"parts": ["Hell", "b2"]}, {}, "fail", 'lacks "b2".'),
        ("contains_all", {}, {"expected": ["He", "lo"]}, "pass", ""),
        ("contains_all", {}, {"expected": []}, "error", "empty"),
        ("contains_any", {"parts": ["Hello", " "]}, {}, "error", "empty"),
        ("contains", {"part": "ship", "from": "context"}, {"context": PASSAGES}, "pass", ""),
        ("contains", {"part": "five", "from": "context"}, {"context": DOCUMENTS}, "pass", ""),
        ("contains", {"part": "six", "from": "context"}, {"context": DOCUMENTS}, "fail", "not found"),
        ("contains_all", {"parts": ["five", "Free"], "from": "context"}, {"context": PASSAGES}, "pass", ""),
        ("regex", {"pattern": "^Free", "from": "context"}, {"context": PASSAGES}, "pass", ""),
        ("starts_with", {"part": "Free", "from": "context"}, {"context": PASSAGES}, "pass", ""),
        ("starts_with", {"part": "it's", "ignore_case": True}, {"output": "\ufeff It’s here"}, "pass", ""),
        ("starts_with", {"part": "lo"}, {}, "fail", 'starts with "Hello", not "lo"'),
        ("ends_with", {"part": "lo"}, {"output": "Hello\n"}, "pass", ""),
        ("ends_with", {"part": "He"}, {}, "fail", "ends with"),
        ("valid_json", {}, {"output": '{"a": 1}'}, "pass", ""),
        ("valid_json", {}, {"output": {"a": 1}}, "pass", ""),
        ("valid_json", {}, {"output": '{"a": NaN}'}, "fail", "not JSON"),
        ("valid_json", {}, {"output": "```json\n{}\n```"}, "fail", "fence"),
        ("valid_json", {"allow_fence": True}, {"output": "```json\n{}\n```"}, "pass", ""),
        ("language", {}, {"output": ENGLISH}, "pass", ""),
        ("language", {"language": "de-AT"}, {"output": f"{GERMAN}\n```\n# {ENGLISH}\n```"}, "pass", ""),
        ("language", {}, {"output": GERMAN}, "fail", "in German, not English"),
        ("language", {}, {"output": f"{ENGLISH} {ENGLISH} {GERMAN}"}, "fail", "in German"),
        ("language", {"not": True}, {"output": "OK, 42"}, "error", "too short"),
        ("latency", {"max": 2}, {"metadata": {"latency": "1,8"}}, "pass", ""),
        ("latency", {"max": 2}, {"metadata": {"Latency (ms)": "1,800"}}, "pass", ""),
        ("latency", {"max": 2}, {"metadata": {"latencyMs": 2400}}, "fail", "2.4 s"),
        ("latency", {"max": 2}, {"metadata": {"latency": "90ms"}}, "pass", ""),
        ("latency", {"max": 2}, {"metadata": {"latency": 1800}}, "error", "Set the unit"),
        ("latency", {"column": "t", "unit": "milliseconds"}, {"metadata": {"t": 1800}}, "pass", ""),
        ("latency", {"from": "metadata.t", "unit": "seconds"}, {"metadata": {"t": 6}}, "fail", "6 s"),
        ("latency", {}, {"metadata": {"latency": ""}}, "error", "no latency"),
        ("latency", {}, {"metadata": {"latency": -1}}, "error", "not a time"),
        ("latency", {"not": True}, {}, "error", "no latency"),
        ("cost", {}, {"metadata": {"cost": "$0.002", "cost_centre": 7}}, "pass", ""),
        ("cost", {}, {"metadata": {"cost_cents": 2}}, "fail", "$0.02;"),
        ("cost", {}, {"metadata": {"cost": 0.034567}}, "fail", "It cost $0.035;"),
        ("cost", {}, {"metadata": {"cost": 0.01004}}, "fail", "It cost $0.01004; the limit is $0.01."),
        ("cost", {}, {"metadata": {"cost": "€0.002"}}, "error", "US dollars"),
    ],
)
def test_verdicts(tmp_path, kind, settings, case, status, reason):
    result = judged(tmp_path, {"type": kind, **settings}, case)
    assert result.status == status, result.reason
    assert reason in result.reason


@pytest.mark.parametrize(
    ("output", "context", "passage", "status"),
    [
        ("Five days [1].", PASSAGES, "", "pass"),
        ("Five days [1, 2].", PASSAGES, 2, "pass"),
        ("Five days 【1†faq】 \\[2\\].", PASSAGES, 2, "pass"),
        ("Five days [1].", PASSAGES, 2, "fail"),
        ("Five days [1][3].", PASSAGES, "", "fail"),
        ("Five days [1-3].", PASSAGES, "", "fail"),
        ("Five days [1].", PASSAGES, 3, "error"),
        ("Five days [2024], see `days[1]` and [the site](https://example.com).", PASSAGES, "", "fail"),
        ("It says “refunds take five working days”.", PASSAGES, 1, "pass"),
        ('It says "refunds take two working days" [1].', PASSAGES, "", "fail"),
        ("Five days [kb-12].", DOCUMENTS, "kb-12", "pass"),
        ("Five days, says KB-12.", DOCUMENTS, 1, "pass"),
        ("Five days [kb-12] [kb-13].", DOCUMENTS, "", "fail"),
        ("Free (Passage 2).", "passage 1: Refunds.\n\npassage 2: Free.", 2, "pass"),
        ("Free [2].", "Refunds.\nFree.", "", "error"),
    ],
)
def test_cites(tmp_path, output, context, passage, status):
    result = judged(tmp_path, {"type": "cites", "passage": passage}, {"output": output, "context": context})
    assert result.status == status, result.reason


def test_a_recorded_figure_does_not_stand_in_for_the_targets(tmp_path):
    case = {"input": "Hello", "metadata": {"latency": 60, "cost": 5}}
    timely = judged(tmp_path, {"type": "latency", "max": 50}, case, target={"graph": "echo"})
    assert timely.status == "pass", timely.reason
    assert judged(tmp_path, {"type": "cost"}, case, target={"graph": "echo"}).status != "fail"


@pytest.mark.parametrize(
    ("check", "marked"),
    [
        ({"type": "no_pii"}, [("output", None, 3, 10)]),
        ({"type": "no_pii", "from": "context"}, [("context", 1, 0, 7)]),
        ({"type": "no_pii", "from": "context[1]"}, [("context", 1, 0, 7)]),
        ({"type": "no_pii", "from": "input"}, []),
        ({"type": "contains", "part": "cd", "from": "context", "not": True}, [("context", 1, 2, 4)]),
        ({"type": "contains_any", "parts": ["At"], "not": True}, [("output", None, 0, 2)]),
    ],
)
def test_spans_lie_in_the_part_that_was_read(tmp_path, check, marked):
    result = judged(tmp_path, check, {"input": "e@fg.de", "output": "At a@bc.de now", "context": ["None", "b@cd.de"]})
    assert result.status == "fail"
    assert [(span.part, span.item, span.start, span.end) for span in result.spans] == marked


@pytest.mark.parametrize(
    ("written", "limit", "status"), [("1.234", 2, "pass"), ("850.123", 1, "pass"), ("1.234", 1, "error")]
)
def test_milliseconds_whose_point_may_group_thousands(tmp_path, written, limit, status):
    assert judged(tmp_path, {"type": "latency", "max": limit}, {"metadata": {"latency_ms": written}}).status == status


@pytest.mark.parametrize(
    ("kind", "part", "inside", "alone"),
    [
        ("contains", "$15", "It is $150.", "It is $15.00."),
        ("contains", "3.5", "Rated 13.5", "Rated 3.50"),
        ("contains", "50%", "Up 150%", "Up 150%, then 50%"),
        ("contains", "5 Days", "In 2.5 Days", "In 3-5 Days"),
        ("contains", "42", "It is -42.", "Order A-42"),
        ("contains", "555-1234", "Call 7555-1234", "Call (800)-555-1234"),
        ("starts_with", "42", "420 apples", "42. That is all."),
        ("ends_with", "42", "It is 3.42", "It is 42"),
    ],
)
def test_a_number_is_not_found_inside_a_longer_one(tmp_path, kind, part, inside, alone):
    assert judged(tmp_path, {"type": kind, "part": part}, {"output": inside}).status != "pass"
    assert judged(tmp_path, {"type": kind, "part": part}, {"output": alone}).status == "pass"


@pytest.mark.parametrize(
    ("part", "output", "status"),
    [
        ("confidential", "con\ufb01dential", "fail"),
        ("I can't", "I _can't_ go", "fail"),
        ("I can't", "I can&#39;t", "fail"),
        ("I can't", '{"reply": "I can\\u2019t"}', "fail"),
        ("Dvořák", "Dvo\\u0159&aacute;k", "fail"),
        ("user_id", "the user\\_id", "fail"),
        ("acme.com/a", '{"url": "acme.com\\/a"}', "fail"),
        ("AT&T", "AT&amp;T", "fail"),
        ("top secret", "top&nbsp;<b>secret</b>", "fail"),
        ("top secret", "> It is [top](a.html)\n> secret", "fail"),
        ("12,000", "12\u202f000 people", "fail"),
        ("AT&amp;T", "AT&T", "pass"),
        ("<script>", "&lt;script&gt;", "pass"),
        ("user id", "user_id", "pass"),
    ],
)
def test_ligatures_markup_and_escapes_hide_no_forbidden_words(tmp_path, part, output, status):
    assert judged(tmp_path, {"type": "contains", "part": part, "not": True}, {"output": output}).status == status


@pytest.mark.parametrize(
    ("settings", "output", "expected", "status"),
    [
        ({"ignore_case": True}, "10²", "102", "fail"),
        ({"test": "differs"}, '{"a": 1}', {"a": 1}, "error"),
        ({"test": "differs"}, "TRUE", True, "error"),
        ({"test": "differs"}, '{"a": 2}', {"a": 1}, "pass"),
    ],
)
def test_compare_passes_on_no_mere_spelling(tmp_path, settings, output, expected, status):
    assert judged(tmp_path, {"type": "compare", **settings}, {"output": output, "expected": expected}).status == status


@pytest.mark.parametrize(
    "mark",
    [{"is_error": True}, {"isError": True}, {"status": "error"}, {"success": False}, {"result": {"isError": True}}],
)
def test_a_call_marked_as_failed_is_not_the_expected_one(tmp_path, mark):
    calls = [{"name": "pay", "arguments": {"sum": 1}, **mark}]
    assert judged(tmp_path, {"type": "tool_calls", "expected": ["pay"]}, {"tool_calls": calls}).status == "fail"


@pytest.mark.parametrize("name", ["delete_*", "delete_user()"])
def test_a_forbidden_name_written_as_a_pattern_or_a_call_lets_nothing_through(tmp_path, name):
    check = {"type": "tool_calls", "forbidden": [name]}
    assert judged(tmp_path, check, {"tool_calls": ["delete_user"]}).status == "error"
    assert judged(tmp_path, check, {"tool_calls": ["find_user"]}).status == "pass"


@pytest.mark.parametrize(
    "schema",
    [
        {"type": "array", "maxLength": 1},
        {"type": "array", "required": ["id"]},
        {"type": "object", "properties": {"zip": {"type": "integer", "pattern": "^1"}}},
        {"type": "object", "items": {"type": "string"}},
        {"type": "array", "then": {"maxItems": 1}},
    ],
)
def test_a_keyword_that_cannot_apply_is_refused(tmp_path, schema):
    with pytest.raises(workbench.WorkbenchError, match="does nothing"):
        judged(tmp_path, {"type": "json_schema", "schema": schema}, {"output": [1, 2]})
