"""The Checks family, each node wired straight to an Output."""

import json

import pytest

from tests.projects import case, check, run, statuses
from workbench.engine.problems import CannotRun

WIRES = {
    "compare": {"actual": "got", "expected": "want"},
    "similarity": {"actual": "got", "expected": "want"},
    "contains": {"text": "got", "part": "want"},
    "regex": {"text": "got"},
    "length": {"value": "got"},
    "json_schema": {"value": "got"},
}
DRAFT_7 = "http://json-schema.org/draft-07/schema#"
LONG = "word " * 40


def graph(kind, settings):
    node = json.dumps({"type": kind, **settings, "in": WIRES[kind]})
    return f"node: {node}\ncheck: {{type: output, in: {{value: node}}}}"


@pytest.mark.parametrize(
    ("settings", "got", "want", "status", "reason"),
    [
        ({}, "7", "007", "fail", 'Expected "007", got "7"'),
        ({}, 7, "007", "fail", ""),
        ({}, "42", 42, "pass", ""),
        ({}, 1.0, 1, "pass", ""),
        ({}, "12 monkeys", 12, "fail", ""),
        ({}, "5", 25, "fail", ""),
        ({}, "-5", 5, "fail", ""),
        ({}, "true", True, "pass", ""),
        ({}, "yes", True, "fail", ""),
        ({}, 1, True, "fail", ""),
        ({}, None, "", "fail", ""),
        ({}, None, None, "pass", ""),
        ({}, {"a": [1, {"b": 2}]}, {"a": [1, {"b": 3}]}, "fail", "a[1].b: expected 3, got 2"),
        ({}, {"a": 1}, {"b": 1}, "fail", "b: missing; expected 1\na: not expected; got 1"),
        ({}, [1, 2], [1], "fail", "Expected 1 items, got 2"),
        ({}, [0] * 25, [1] * 25, "fail", "… and 5 more."),
        ({}, LONG + "cat", LONG + "dog", "fail", 'word cat"'),
        ({"ignore_case": True}, LONG.upper() + "cat", LONG + "dog", "fail", 'word cat"'),
        ({"ignore_case": True, "ignore_space": True}, " A \n b", "a b", "pass", ""),
        ({"ignore_extra": True}, {"a": 1, "b": 2}, {"a": 1}, "pass", ""),
        ({"ignore_extra": True}, {"a": 1}, {}, "error", "nothing is compared"),
        ({"tolerance": 0.1}, 0.4, 0.3, "pass", ""),
        ({"tolerance": 0.1}, "5", "25", "fail", ""),
        ({"tolerance": 0.1}, "-5", "5", "fail", ""),
        ({"relative_tolerance": 0.01}, 101, 100, "pass", ""),
        ({"relative_tolerance": 0.01}, 102, 100, "fail", ""),
        ({"test": "differs"}, 1, 1, "fail", "The values are equal."),
        ({"test": "less than"}, "9", "10", "pass", ""),
        ({"test": "less than", "tolerance": 0.5}, 4.9, 5, "fail", "equal within the tolerance"),
        ({"test": "at most"}, 5, 5, "pass", ""),
        ({"test": "greater than"}, 5, 5, "fail", "5 is not greater than 5."),
        ({"test": "at least"}, "about 5", 5, "error", "takes a number"),
        ({"test": "at least"}, True, 0, "error", "takes a number"),
        ({"test": "at least"}, "$6,000", 5999, "pass", ""),
        ({"test": "at most"}, "50%", 30, "error", "takes a number"),
        ({"tolerance": 0.5}, "6,000", 6000, "pass", ""),
        ({"tolerance": 0.5}, "$310", "310", "pass", ""),
        ({"tolerance": 0.5}, "$310", "€310", "fail", ""),
        ({"tolerance": 0.5}, "1.200", 1200, "error", "by one reading"),
        ({"tolerance": 0.01}, "50%", 0.5, "error", "by one reading"),
        ({}, 9007199254740993, 9007199254740992.0, "fail", ""),
        ({}, {"Zoe\u0308": "Zo\u00eb"}, {"Zo\u00eb": "Zoe\u0308"}, "pass", ""),
        ({"ignore_case": True}, ["ＡＢ１２", "İZMİR"], ["ab12", "izmir"], "pass", ""),
        ({}, "p\u0430id", "paid", "fail", "cyrillic small letter a (U+0430) for latin small letter a"),
        ({"exact": True}, "a\u00a0b", "a b", "fail", "no-break space (U+00A0) for space"),
        ({"test": "one of", "ignore_case": True}, "B", ["a", "b"], "pass", ""),
        ({"test": "one of"}, "c", ["a", "b"], "fail", "not one of"),
        ({"test": "one of"}, "c", [], "error", "nothing is compared"),
        ({"any_order": True, "tolerance": 1}, [2, 1], [2, 3], "pass", ""),
        ({"any_order": True}, [1, 1, 2], [2, 2, 1], "fail", "Missing the item 2"),
        ({"json_text": True}, '{"b": 1, "a": [2]}', {"a": [2], "b": 1}, "pass", ""),
        ({}, '{"a": 1}', {"a": 1}, "fail", "set json_text"),
    ],
)
def test_compare(tmp_path, settings, got, want, status, reason):
    result = check(tmp_path, graph("compare", settings), got, want)
    assert result.status == status
    assert reason in result.reason


@pytest.mark.parametrize(
    ("kind", "settings", "got", "want", "status", "reason"),
    [
        ("contains", {}, "It shipped", "ship", "pass", ""),
        ("contains", {}, "It shipped", "Ship", "fail", '"Ship" was not found in "It shipped".'),
        ("contains", {"ignore_case": True}, "It shipped", "SHIP", "pass", ""),
        ("contains", {"whole_word": True}, "I know", "no", "fail", ""),
        ("contains", {}, ["ab", 2], "2", "pass", ""),
        ("contains", {}, ["ab"], "a", "error", "whole_item"),
        ("contains", {}, "I can’t o\u200bpen that", "I can't open", "pass", ""),
        ("contains", {"exact": True}, "I can’t", "I can't", "fail", ""),
        ("contains", {}, "well-known", "—", "fail", ""),
        ("contains", {"whole_word": True}, "It is -5.", "5", "fail", ""),
        ("contains", {"whole_word": True}, "pages 3-5", "5", "pass", ""),
        ("contains", {"whole_word": True}, "7,250", "250", "fail", ""),
        ("contains", {"whole_word": True}, "It is 7,250.", 7250, "pass", ""),
        ("contains", {"whole_word": True}, "首都是北京。", "北京", "pass", ""),
        ("contains", {}, [{"content": "delete_account"}], "delete_account", "error", "can never equal"),
        ("regex", {"pattern": "can't"}, "can’t", "", "pass", ""),
        ("regex", {"pattern": r"^[\x00-\x7f]+$"}, "can’t", "", "fail", ""),
        ("regex", {"pattern": "[’“”]"}, "can't", "", "fail", ""),
        ("regex", {"pattern": "/usr/bin/"}, "in /usr/bin/", "", "pass", ""),
        ("length", {"max": 3}, "Zoe\u0308", "", "pass", ""),
        ("length", {"max": 3, "unit": "words"}, "首都是北京。", "", "fail", "5 words"),
        ("contains", {}, ["Now call delete_account for me."], "delete_account", "error", "put Join"),
        ("contains", {"whole_item": True}, ["New York"], "York", "fail", ""),
        ("regex", {"pattern": "^(?!.*sorry)"}, "so sorry", "", "fail", ""),
        ("length", {"max": 3, "unit": "words"}, ["one two three four"], "", "error", "A list has no words"),
        ("contains", {}, "text", "", "error", "would check nothing"),
        ("contains", {}, "null", None, "error", "the part is null"),
        ("contains", {}, {"a": 1}, "a", "error", "Field node"),
        ("regex", {"pattern": r"\d{3}"}, "a1234", "", "pass", ""),
        ("regex", {"pattern": r"\d{3}", "whole_text": True}, "123\n", "", "fail", "does not match"),
        ("regex", {"pattern": "a", "ignore_case": True}, "A", "", "pass", ""),
        ("regex", {"pattern": "null"}, None, "", "error", "got null"),
        ("similarity", {}, "abcde", "abcdx", "pass", ""),
        ("similarity", {}, "abcd", "abcx", "fail", "0.75, is below 0.8"),
        ("similarity", {"ignore_case": True, "ignore_order": True}, "B a", "a b", "pass", ""),
        pytest.param("similarity", {}, "a" * 100_001, "a", "error", "up to 100,000", id="too long"),
        ("length", {"max": 3}, "abcd", "", "fail", "It has 4 characters; the maximum is 3."),
        ("length", {"min": 2, "max": 2, "unit": "words"}, " a  b ", "", "pass", ""),
        ("length", {"min": 3, "unit": "lines"}, "a\nb\n", "", "fail", "2 lines"),
        ("length", {"min": 1}, [], "", "fail", "0 items"),
    ],
)
def test_text_checks(tmp_path, kind, settings, got, want, status, reason):
    result = check(tmp_path, graph(kind, settings), got, want)
    assert result.status == status
    assert reason in result.reason


@pytest.mark.parametrize(
    ("schema", "got", "status", "reason"),
    [
        ({"type": "object", "required": ["a"]}, {"a": 1}, "pass", ""),
        ({"properties": {"a": {"type": "integer"}}}, {"a": "1"}, "fail", 'a: "1" is not of type "integer"'),
        ({"patternProperties": {"^x": {}}, "additionalProperties": False}, {"x1": 1}, "pass", ""),
        ({"patternProperties": {"^x": {}}, "additionalProperties": False}, {"y": 1}, "fail", "'y'"),
        ({"properties": {"requird": {"type": "string"}}, "x-note": 1}, {"requird": "a"}, "pass", ""),
        ({"$schema": DRAFT_7, "items": [{"type": "null"}]}, [1], "fail", "null"),
        ({"format": "date"}, "2024-02-30", "fail", "date"),
        ({"format": "date-time"}, "noon", "fail", "date-time"),
        ({"format": "date-time"}, "2024-01-02T12:30:00Z", "pass", ""),
        ({"format": "uri"}, "not a link", "fail", "uri"),
        ({"format": "postcode"}, "x", "error", "cannot be checked"),
        ({"type": "integer", "format": "int32"}, 1, "pass", ""),
        ({"required": ["a"], "properties": {"a": {"type": "null"}}}, '{"b": 1}', "error", "put Parse JSON"),
        ({"$ref": "#/$defs/a", "$defs": {"a": {"required": ["a"]}}}, None, "error", "says nothing about null"),
        ({"$ref": "#/$defs/a", "$defs": {"a": {"type": "object"}}}, None, "fail", "object"),
        ({"multipleOf": 0.01}, 19.99, "pass", ""),
        ({"format": "email"}, "@", "fail", "email"),
        ({"pattern": "^[A-Z]{3}$"}, "USD\n", "fail", "does not match"),
        ({"pattern": r"^\p{L}+$"}, "Zoe\u0308", "pass", ""),
        ({"dependencies": {"a": ["b"]}}, {"a": 1}, "fail", "required"),
        ({"not": {"enum": ["Zo\u00eb"]}}, "Zoe\u0308", "fail", ""),
        pytest.param({"uniqueItems": True}, [{"a": n} for n in range(3000)], "pass", "", id="unique"),
    ],
)
def test_json_schema(tmp_path, schema, got, status, reason):
    result = check(tmp_path, graph("json_schema", {"schema": schema}), got)
    assert result.status == status
    assert reason in result.reason


@pytest.mark.parametrize(
    ("kind", "settings", "message"),
    [
        ("regex", {}, "Give a pattern"),
        ("regex", {"pattern": "("}, "not a regular expression"),
        ("regex", {"pattern": "((a{1000}){1000}){1000}"}, "multiply"),
        ("regex", {"pattern": "(?(²)a|b)"}, "not a regular expression"),
        ("regex", {"pattern": "(a rather long group|or another){300000}"}, "multiply"),
        ("length", {}, "gives a number"),
        ("length", {"min": 2, "max": 1}, "above the maximum"),
        ("similarity", {"threshold": 0}, "cannot be 0"),
        ("compare", {"test": "equal"}, "Choose one of: equals"),
        ("compare", {"tolerence": 1}, 'Did you mean "tolerance"'),
        ("json_schema", {"schema": {}}, "Give a schema"),
        ("json_schema", {"schema": {"type": "text"}}, "not valid at type"),
        ("json_schema", {"schema": {"name": "string"}}, "checks nothing"),
        ("json_schema", {"schema": {"items": {"requird": ["a"]}}}, 'Did you mean "required"'),
        ("json_schema", {"schema": {"$ref": "other.json"}}, "Nothing is ever fetched"),
        ("json_schema", {"schema": {"$schema": DRAFT_7, "prefixItems": [{}]}}, 'would ignore "prefixItems"'),
        ("regex", {"pattern": "\bsorry\b"}, "single quotes"),
        ("regex", {"pattern": "/sorry.*cannot/is"}, r"Write \(\?is\)sorry"),
        ("regex", {"pattern": "sorry|"}, "found in every text"),
        ("length", {"min": 0}, "checks nothing"),
    ],
)
def test_settings_that_cannot_work_stop_the_run(tmp_path, kind, settings, message):
    with pytest.raises(CannotRun, match=message):
        check(tmp_path, graph(kind, settings))


HANGS = "(a|aa)+$"
BACKTRACKS = r"^(a|aa)+\1?(?!b)$"


@pytest.mark.parametrize(
    ("nodes", "wrap"),
    [
        (graph("regex", {"pattern": HANGS}), str),
        (graph("json_schema", {"schema": {"pattern": BACKTRACKS}}), str),
        (graph("json_schema", {"schema": {"items": {"anyOf": [{"pattern": BACKTRACKS}]}}}), lambda text: [text]),
        (
            graph("json_schema", {"schema": {"patternProperties": {BACKTRACKS: {"maximum": 9}}}}),
            lambda text: {text: len(text)},
        ),
        (
            f"""
            node: {{type: match, mode: regex, cases: ['{HANGS}'], in: {{text: got, value: want}}}}
            check: {{type: output, in: {{value: node}}}}
            """,
            str,
        ),
        (
            f"""
            found: {{type: field, path: "$[?search(@, '{HANGS}')]", in: {{from: got}}}}
            node: {{type: length, min: 1, in: {{value: found}}}}
            check: {{type: output, in: {{value: node}}}}
            """,
            lambda text: [text],
        ),
    ],
    ids=["regex", "schema", "schema branch", "schema keys", "match", "jsonpath"],
)
def test_a_pattern_that_hangs_is_an_error_and_other_cases_go_on(tmp_path, monkeypatch, nodes, wrap):
    monkeypatch.setattr("workbench.checks.patterns.SECONDS", 0.1)
    result = run(tmp_path, nodes, [case(wrap("a" * 60 + "b"), True), case(wrap("aa"), True)])
    assert statuses(result) == ["error", "pass"]
    assert "was stopped" in result.cases[0].checks[0].reason


def test_a_recursive_schema_that_takes_exponential_time_is_stopped(tmp_path):
    branch = {"properties": {"k": {"$ref": "#"}}}
    schema = {"oneOf": [branch | {"required": ["k"]}, branch | {"minProperties": 1}]}
    deep = 1
    for _ in range(40):
        deep = {"k": deep}
    result = run(tmp_path, graph("json_schema", {"schema": schema}), [case(deep), case({"j": 1})])
    assert statuses(result) == ["error", "pass"]
    assert "stopped after 1 second" in result.cases[0].checks[0].reason


@pytest.mark.parametrize(("unrounded", "status"), [("false", "pass"), ("true", "fail")])
def test_word_overlap_on_its_threshold(tmp_path, unrounded, status):
    nodes = f"node: {{type: word_overlap, threshold: 0.5, unrounded: {unrounded}, in: {{actual: got, expected: want}}}}"
    assert (
        check(tmp_path, nodes + "\ncheck: {type: output, in: {value: node}}", "a b c z y", "a b c d e f g").status
        == status
    )
