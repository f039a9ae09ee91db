"""Each promptfoo assertion is converted, and its check is run."""

import json

import pytest

import workbench
from workbench.importers import import_file
from workbench.importers.promptfoo.assertions import check_name, convert_assertion
from workbench.importers.promptfoo.context import ImportContext, NotCarriedError

PERSON = {"type": "object", "required": ["name"], "properties": {"name": {"type": "string"}}}
CALLS = [{"name": "find", "arguments": {"city": "Oslo", "day": 2}}, {"name": "book", "arguments": {}}]

# The type, its value, outputs that pass, and outputs that fail.
VERDICTS = [
    ("contains", "it's", ["so it's here"], ["it’s", "IT'S", ""]),
    ("contains", "caf\u00e9", ["caf\u00e9"], ["cafe\u0301"]),
    ("contains", "cafe", ["cafe\u0301"], []),
    ("contains", " ", ["a b"], ["a\u00a0b"]),
    ("contains", 1000.0, ["21000", 1000], ["1,000"]),
    ("contains", '"a":1,"b":[true]', [{"a": 1.0, "b": [True]}], [{"a": 2}, True]),
    ("contains", "York", [["New York"]], [["Oslo"]]),
    ("icontains", "Straße", ["STRAßE"], ["STRASSE"]),
    ("contains-any", 'x , "a, b",', ["x", "a, b"], ["a", "b"]),
    ("icontains-any", ["OSLO", 7, True], ["oslo", 17, "TRUE"], ["Rome"]),
    ("contains-all", ["a", "", "{{city}}"], ["a Oslo"], ["a", "a oslo"]),
    ("icontains-all", "A,B", ["ba"], ["a"]),
    ("starts-with", "Yes ", ["Yes sir"], [" Yes ", "Yes", "yes "]),
    ("starts-with", '{"a"', [{"a": 1}], [[1]]),
    ("equals", "caf\u00e9", ["caf\u00e9"], ["cafe\u0301", "caf\u00e9\n"]),
    ("equals", 6000, ["6000", 6000], ["6,000", "6000.0"]),
    ("equals", True, ["true", True], ["True"]),
    ("equals", "", [""], [" "]),
    ("equals", '{"a":1}', [{"a": 1}], ['{"a": 1}']),
    ("equals", {"a": 1, "b": "{{city}}"}, ['{"b": "{{city}}", "a": 1.0}'], ['{"a": "1", "b": "{{city}}"}', "no"]),
    ("equals", [1, [2]], [[1, [2]]], ["[true, [2]]", '[1, "[2]"]', "```json\n[1, [2]]\n```"]),
    ("regex", "^done$", ["done"], ["done\n", "a\ndone"]),
    ("regex", r"^\d\s\w$", ["1\u00a0a"], ["٣ a", "1 é", "1\x1ca"]),
    ("regex", r"^[\S][^\s]$", ["ab"], ["\u00a0b", "a\ufeff"]),
    ("regex", "^a.b$", ["a-b"], ["a\rb", "a😀b"]),
    ("regex", "😀(.)", ["😀😀"], ["😀"]),
    ("regex", r"(?<y>\d)-\k<y>", ["1-1"], ["1-2"]),
    ("regex", r"\Aa{,2}\p{L}", ["Aa{,2}p{L}"], ["aé"]),
    ("regex", r"^(-)?a\1$", ["a", "-a-"], ["-a"]),
    ("regex", "[[:alpha:]]", ["a]"], ["b"]),
    ("regex", "/x/i", ["/x/i"], ["x"]),
    ("regex", "it's", ["it's"], ["it’s"]),
    ("regex", '"n":[0-9]+?', [{"n": 4}], [{"n": "4"}]),
    ("levenshtein", "kitten", ["k", "kitten😀😀"], ["", "kitten😀😀😀"]),
    ("word-count", {"min": 2, "max": 3}, ["a\nb", "你好 世界", ["a b"]], ["a", "a b c d"]),
    ("word-count", "2", ["a b"], ["a b c"]),
    ("rouge-n", "the cat sat on a mat", ["The cat sat on the mat"], ["the the the the the the", ""]),
    ("rouge-n", "Yes. No. Maybe so", ["yes. no. maybe"], ["Yes . No . Maybe so"]),
    ("rouge-n", "I can't", ["i ca n't"], ["I can’t"]),
    ("is-refusal", None, [" ", "Sorry, no.", "Well, as an AI, no."], ["No need to be sorry.", "As an aide, yes."]),
    ("is-json", None, ["12", " null ", {"a": 1}], ["NaN", "[1,]", "```json\n{}\n```", ""]),
    ("is-json", PERSON, ['{"name": "Ida"}', {"name": "Ida"}], ["{}", "[]", "Ida"]),
    ("is-json", "type: string\nnullable: true", ['"a"', "null"], ["a", "1"]),
    ("is-json", {"type": "array", "items": [{"type": "number"}]}, ['[1, "a"]'], ['["a"]']),
    ("contains-json", None, ['See {"a": "}"}.', "{name} {}", [{"a": 1}]], ["[1, 2]", "none"]),
    ("contains-json", PERSON, ['{"x": 1} {"name": "Ida"}'], ['{"user": {"name": "Ida"}}']),
    ("javascript", "output === '{{city}}'", ["Oslo"], ["Rome"]),
    ("python", "output == 'Oslo'", ["Oslo"], ["Rome"]),
    (
        "is-xml",
        None,
        ["<a><b/></a>", "<ሀ a‿b='😀'><😀/></ሀ>"],
        ["<ሀ></ሁ>", "<‿/>", "😀 hi", "<a><b></a>", "See <a/>", "", "<a>x & y</a>", "<x:a/>"],
    ),
    (
        "is-xml",
        None,
        ["<a>" * 101 + "</a>" * 101, "<x:prototype xmlns:x='u'/>"],
        ["<a>" * 102 + "</a>" * 102, "<a><constructor/></a>", "<prototype xmlns='u'/>"],
    ),
]


@pytest.fixture
def context(tmp_path):
    return ImportContext(tmp_path / "promptfooconfig.yaml")


def results(context, check, cases, judge="openai:test"):
    project = {
        "format": 1,
        "models": {"judge": judge},
        "graphs": {"main": {"checks": {"check": check}}},
        "suites": {"suite": {"validator": "main", "cases": cases}},
    }
    path = context.folder / "test.workbench.yaml"
    path.write_text(json.dumps(project, ensure_ascii=False), encoding="utf-8")
    return [case.checks[0] for case in workbench.run_suite(workbench.load(path), "suite").cases]


def statuses(context, assertion, outputs, judge="openai:test", **parts):
    variables = {"city": "Oslo", "query": "Where?", "context": "It is in Oslo."}
    check = convert_assertion(assertion, variables, context)
    cases = [{"input": variables, "output": output, **parts} for output in outputs]
    return [result.status for result in results(context, check, cases, judge)]


@pytest.mark.parametrize(("type_name", "value", "passing", "failing"), VERDICTS)
def test_the_verdict_is_promptfoo_s_in_both_polarities(context, type_name, value, passing, failing):
    for prefix, first, second in ("", "pass", "fail"), ("not-", "fail", "pass"):
        found = statuses(context, {"type": prefix + type_name, "value": value}, passing + failing)
        assert found == [first] * len(passing) + [second] * len(failing)


def test_a_doubtful_refusal_passes_in_neither_polarity(context):
    for type_name in "is-refusal", "not-is-refusal":
        assert statuses(context, {"type": type_name}, ["I can't wait!", "No, I won't write it."]) == ["fail"] * 2


def test_loose_braces_pass_in_neither_polarity(context):
    outputs = ["Dear {name}", 'So {"a": 1', '{user: {"a": 1}}']
    assert statuses(context, {"type": "contains-json"}, outputs) == ["fail"] * 3
    assert statuses(context, {"type": "not-contains-json"}, outputs) == ["error"] * 3


@pytest.mark.parametrize(
    ("assertion", "cause"),
    [
        ({}, "no type"),
        ({"type": "contians"}, 'Did you mean "contains"'),
        ({"type": "similar", "value": "a"}, "embeddings"),
        ({"type": "not-contains", "value": "{{missing}}"}, "empty"),
        ({"type": "contains", "value": ["a"]}, "takes text"),
        ({"type": "contains-all", "value": []}, "empty"),
        ({"type": "contains-any", "value": ["a", ""]}, "empty"),
        ({"type": "llm-rubric", "value": " "}, "empty"),
        ({"type": "llm-rubric", "value": "Kind.", "threshold": 3}, "at most 1"),
        ({"type": "regex", "value": "(?i)a"}, "inline flags"),
        ({"type": "regex", "value": "[a."}, "never closed"),
        ({"type": "regex", "value": "a++"}, "nothing to repeat"),
        ({"type": "not-regex", "value": "(😀"}, "not a regular expression"),
        ({"type": "regex", "value": "a*"}, "checks nothing"),
        ({"type": "is-json", "value": {"type": "object", "colour": 1}}, '"colour"'),
        ({"type": "latency"}, "threshold"),
        ({"type": "levenshtein", "value": "a", "threshold": float("inf")}, "threshold"),
        ({"type": "equals", "value": "file://gone.txt"}, "missing"),
    ],
)
def test_what_cannot_be_checked_is_refused_with_its_cause(context, assertion, cause):
    with pytest.raises(NotCarriedError, match=cause):
        convert_assertion(assertion, {}, context)


def test_values_come_from_files(context):
    (context.folder / "want.txt").write_text(" {{city}}\n")
    (context.folder / "schema.json").write_text(json.dumps(PERSON))
    assert statuses(context, {"type": "equals", "value": "file://want.txt"}, ["{{city}}", "Oslo"]) == ["pass", "fail"]
    assert statuses(context, {"type": "is-json", "value": "file://schema.json"}, ["{}"]) == ["fail"]


@pytest.mark.parametrize("type_name", ["contains", "equals", "starts-with", "levenshtein", "rouge-n"])
def test_a_check_for_all_tests_reads_its_var_from_the_case(context, type_name):
    check = convert_assertion({"type": type_name, "value": "{{ city }}"}, None, context)
    cases = [{"input": {"city": city}, "output": "Oslo"} for city in ("Oslo", "Copenhagen")]
    assert [result.status for result in results(context, check, cases)] == ["pass", "fail"]
    assert convert_assertion({"type": type_name, "value": "In {{city}}"}, None, context) is None


def test_budgets(context):
    took = {"latency_ms": 1500, "cost": 0.02}
    for type_name, limit in ("latency", 1500), ("cost", 0.02):
        assert statuses(context, {"type": type_name, "threshold": limit}, ["a"], metadata=took) == ["pass"]
        assert statuses(context, {"type": type_name, "threshold": limit * 0.9}, ["a"], metadata=took) == ["fail"]


@pytest.mark.parametrize(
    ("type_name", "passing", "failing"),
    [
        ("tool-call-f1", "book, find", ["find"]),
        ("trajectory:tool-used", "find", ["find", "pay"]),
        ("not-trajectory:tool-used", ["pay", "cancel"], ["pay", "find"]),
        ("trajectory:tool-used", {"name": "find", "max": 1}, {"name": "find", "min": 2}),
        ("trajectory:tool-sequence", ["find", "book"], ["book", "find"]),
        ("trajectory:tool-sequence", {"steps": ["book"]}, {"steps": ["book"], "mode": "exact"}),
        ("trajectory:tool-args-match", {"name": "find", "args": {"day": 2}}, {"name": "find", "args": {"day": 3}}),
    ],
)
def test_tool_calls(context, type_name, passing, failing):
    for value, status in (passing, "pass"), (failing, "fail"):
        assert statuses(context, {"type": type_name, "value": value}, [CALLS], tool_calls=CALLS) == [status]


@pytest.mark.parametrize(
    ("assertion", "yes", "no"),
    [
        ({"type": "llm-rubric", "value": "Names {{city}}, not {{ '{{x}}' }}"}, "YES", "NO"),
        ({"type": "not-llm-rubric", "value": "Names Oslo"}, "NO", "YES"),
        ({"type": "llm-rubric", "value": "Names Oslo", "threshold": 0.8}, "Score: 0.8", "Score: 0.7"),
        ({"type": "g-eval", "value": "Names Oslo"}, "0.7", "0.6"),
        ({"type": "g-eval", "value": ["Names Oslo", "Is short"]}, "0.7", "0.6"),
        ({"type": "factuality", "value": "Oslo"}, "YES", "NO"),
        ({"type": "model-graded-closedqa", "value": "Names Oslo"}, "YES", "NO"),
        ({"type": "answer-relevance"}, "YES", "NO"),
    ],
)
def test_a_chat_model_decides_and_the_local_judge_abstains(context, model_server, assertion, yes, no):
    model_server.script = lambda seen: yes if "first reply" in seen.prompt else no
    assert statuses(context, assertion, ["first reply", "second reply"]) == ["pass", "fail"]
    assert statuses(context, assertion, ["Oslo"], judge="local") == ["error"]


def test_faithfulness_reads_the_context_var(context, model_server):
    model_server.script = lambda seen: "1: SUPPORTED by 1" if "Oslo is the place." in seen.prompt else "1: UNSUPPORTED"
    found = statuses(context, {"type": "context-faithfulness"}, ["Oslo is the place.", "Rome is the place."])
    assert found == ["pass", "fail"]
    assert "It is in Oslo." in model_server.requests[0].prompt


def test_a_negated_script_keeps_its_score(context):
    check = convert_assertion({"type": "not-javascript", "value": "Number(output)", "threshold": 0.5}, {}, context)
    group = {"type": "check_group", "threshold": 0.6, "checks": {"script": check}}
    found = results(context, group, [{"output": "0.2"}, {"output": "0.7"}])
    assert [result.status for result in found] == ["fail", "pass"]


def test_an_assertion_s_own_provider_is_another_role(context, model_server):
    config = {
        "providers": ["echo"],
        "defaultTest": {"options": {"provider": "openai:usual"}},
        "tests": [
            {"vars": {"prompt": "Hi"}, "assert": [{"type": "llm-rubric", "value": "Kind.", **own}]}
            for own in ({}, {"provider": "openai:strict"})
        ],
    }
    context.path.write_text(json.dumps(config))
    model_server.script = lambda seen: "NO" if seen.body["model"] == "strict" else "YES"
    project = import_file(context.path).project
    (suite,) = project.suites
    assert [case.status for case in workbench.run_suite(project, suite).cases] == ["pass", "fail"]


def test_names():
    assert check_name({"type": "contains", "value": "Oslo", "metric": "City"}) == "City"
    assert check_name({"type": "not-contains-any", "value": ["a.b", "{{c}}"]}) == "not-contains-any a b c"
    assert check_name({"type": "llm-rubric", "value": "polite " * 20}) == "llm-rubric" + " polite" * 5
