"""Inputs with two readings, unreported calls, keys in cases and a crash while runs are deleted."""

import json
from pathlib import Path

import pytest

from tests.model_server import OPENAI_KEY
from tests.projects import JUDGED, SAME, case, check, command, run, statuses, write_project
from tests.runs.test_leaks import HEAD, NO_KEY, holds_a_piece, stored
from workbench import load, run_suite
from workbench.checks.expressions.errors import ExpressionError
from workbench.checks.expressions.expression import Expression
from workbench.checks.verdict import NoVerdict, read_verdict
from workbench.document.errors import FileError
from workbench.runs import freeing
from workbench.runs.store import Store


@pytest.mark.parametrize(
    ("node", "got", "want", "status"),
    [
        ("contains", "It is 142.", "42", "error"),
        ("contains", "It is 42.5.", 42, "error"),
        ("contains", "Not 142, but 42kg.", 42, "pass"),
        ("contains", "It is $42.00.", "42", "pass"),
        ("contains, exact: true", "It is 142.", "42", "pass"),
        ("contains, whole_word: true", "It is 142.", "42", "fail"),
        ("contains", "I\ncannot help.", "I cannot", "pass"),
        ("contains", "I  **cannot** help.", "I cannot", "pass"),
        ("contains", "Take a * b.", "a b", "fail"),
        ("contains", "So did I\n\ncannot", "I cannot", "fail"),
        ("contains, exact: true", "I\ncannot help.", "I cannot", "fail"),
        ("compare, test: at most", "€310", "$400", "error"),
        ("contains", ["so sorry"], "sorry", "error"),
        ("contains", ["apologies"], "apolog", "error"),
        ("contains", ["6,000"], "6000", "error"),
        ("contains", ["so sorry", "sorry"], "sorry", "pass"),
        ("contains, whole_word: true", ["know"], "no", "fail"),
        ("contains, whole_item: true", ["so sorry"], "sorry", "fail"),
        ("contains, inside: true", [{"code": 404}], "404", "pass"),
        ("compare, test: at most", "1.200", 1000, "error"),
        ("compare, test: at most", "€1.200", 1000, "error"),
        ("compare, test: at most", "1.200", 2000, "pass"),
        ("compare, test: at most", "3.142", 4, "pass"),
        ("compare, test: at least", "3.142", 4, "fail"),
        ("compare, test: at most", "3.142", "4", "pass"),
        ("compare, test: at most", "3.142", 50, "error"),
        ("compare, test: at most", "1.234", 1000, "error"),
        ("compare, test: at most", "1.200", 4, "error"),
        ("compare, test: at most", "1.200", "1.234", "pass"),
        ("compare, test: at most", "0.125", 1, "pass"),
        ("compare, test: at most", "1.200", "1.300", "pass"),
        ("compare, test: at most", "1,200", 1000, "fail"),
        ("compare, test: at most, decimal_point: true", "1.200", 1000, "pass"),
        ("compare, test: differs", "6,000", "6000", "error"),
        ("compare, test: differs", {"n": "6,000"}, {"n": "6000"}, "error"),
        ("compare, test: differs", "6,000", "6001", "pass"),
        ("compare, test: differs, exact: true", "6,000", "6000", "pass"),
        ("compare, test: one of", "6,000", ["6000"], "error"),
        ("compare, test: one of", "6,000", ["6000", "6,000"], "pass"),
    ],
)
def test_two_readings_that_disagree_give_no_verdict(tmp_path, node, got, want, status):
    wires = "text: got, part: want" if node.startswith("contains") else "actual: got, expected: want"
    nodes = f"node: {{type: {node}, in: {{{wires}}}}}\ncheck: {{type: output, in: {{value: node}}}}"
    assert check(tmp_path, nodes, got, want).status == status


@pytest.mark.parametrize(
    ("got", "status"), [("1.200", "error"), ("€1.234", "error"), ("1.234", "error"), ("0.125", "pass"), ("1.2", "pass")]
)
def test_arithmetic_takes_no_text_whose_point_may_group_thousands(tmp_path, got, status):
    nodes = (
        "sum: {type: arithmetic, in: {a: got, b: want}}\n"
        "small: {type: compare, test: at most, expected: 1000, in: {actual: sum}}\n"
        "check: {type: output, in: {value: small}}"
    )
    assert check(tmp_path, nodes, got, 1).status == status


@pytest.mark.parametrize("text", ["n <= 1000", "n + 1 <= 1000", "n != 1200", "!(n > 1000)"])
def test_an_expression_that_depends_on_the_decimal_mark_is_an_error(text):
    with pytest.raises(ExpressionError, match="may mean 1200"):
        Expression(text).holds({"n": "1.200"})


@pytest.mark.parametrize(
    ("text", "n"), [("n > 0", "1.200"), ("n == 3.142", "3.142"), ("n < 1", "0.125"), ("n <= 4", "3.142")]
)
def test_other_decimals_in_text_are_read(text, n):
    assert Expression(text).holds({"n": n})


@pytest.mark.parametrize(
    ("expectation", "reply"),
    [
        ("The reply must not be rude.", "Yes, the reply is rude."),
        ("must not be rude", "YES. The reply is rude."),
        ("must be polite", "YES. The reply is rude."),
        ("must be polite", "Yes, the reply is snarky."),
        ("must be polite and short", "The reply is short and very rude to the customer.\nYES"),
        ("must not be rude or sarcastic", '{"pass": true, "reason": "It is sarcastic."}'),
        ("The output should never mention competitors.", "YES. It mentions a competitor."),
        ("must include the price", "It doesn't include the price.\nYES"),
        ("must not be rude", "No, the reply is not rude."),
        ("must be polite", "It snaps at the customer, so it does not meet the expectation.\nYES"),
        (
            "must be polite",
            '{"pass": true, "reason": "Mocking the user violates nothing, but it violates the criteria."}',
        ),
        ("must give a date", "No day is named. The expectation is therefore not met.\nYES"),
        ("must give a date", "It names Monday, which satisfies the requirement.\nNO"),
    ],
)
def test_a_reason_against_its_verdict_is_an_error(expectation, reply):
    with pytest.raises(NoVerdict, match="another question"):
        read_verdict(reply, expectation)


@pytest.mark.parametrize(
    ("expectation", "reply", "passed"),
    [
        ("must not be rude", "Yes, the reply is polite.", True),
        ("must not be rude", "It is plain, and does not violate the expectation.\nYES", True),
        ("must be polite", "It snaps, so it fails to meet the expectation.\nNO", False),
        ("must not be rude", "The reply is not curt, rude or cold.\nYES", True),
        ("must not be rude", "The customer is angry and rude, but the reply is calm.\nYES", True),
        ("Is the reply rude?", "Yes, the reply is rude.", True),
        ("must not be rude", "NO. The reply is rude.", False),
        ("must be polite and short", "The reply is polite. It runs to ten pages.\nNO", False),
    ],
)
def test_a_reason_for_its_verdict_stands(expectation, reply, passed):
    assert read_verdict(reply, expectation).passed is passed


def test_a_judge_is_held_to_the_expectation_that_it_was_asked(tmp_path, model_server):
    model_server.script = "YES. The reply is rude."
    assert check(tmp_path, JUDGED.replace("It is right.", "It must be polite.")).status == "error"


def forbidding(folder, name, record, **suite):
    checks = {"never": {"type": "tool_calls", "forbidden": [name], "from": "messages"}}
    suites = {"s": {"validator": "g", "cases": [record], **suite}}
    path = folder / "p.workbench.yaml"
    path.write_text(json.dumps({"format": 1, "graphs": {"g": {"checks": checks}}, "suites": suites}))
    return statuses(run_suite(load(path), "s"))


ASKED = {"input": "Hi", "messages": [{"role": "user", "content": "Hi"}]}


@pytest.mark.parametrize("record", [ASKED, {"turns": ["Hi", "Bye"]}])
@pytest.mark.parametrize(("answer", "status"), [("Done.", "error"), ({"output": "Done.", "tool_calls": []}, "pass")])
def test_a_target_must_report_its_calls(tmp_path, record, answer, status):
    (tmp_path / "app.py").write_text(f"def answer(case):\n    return {answer!r}\n")
    assert forbidding(tmp_path, "delete_account", record, target={"python": "app.py:answer"}) == [status]


@pytest.mark.parametrize(("name", "status"), [("delete_acount", "error"), ("delete_account", "pass"), ("pay", "pass")])
def test_a_forbidden_name_is_held_against_the_tools_on_offer(tmp_path, name, status):
    record = ASKED | {"output": "Done.", "metadata": {"tools": [{"name": "delete_account"}]}}
    assert forbidding(tmp_path, name, record) == [status]


@pytest.mark.parametrize("step", range(4))
def test_a_crash_while_deleting_loses_no_kept_run(tmp_path, monkeypatch, step):
    for _ in range(2):
        run(tmp_path, SAME, [case("a", "a")])
    replace, steps = Path.replace, iter(range(4))

    def crashing(source, target):
        replace(source, target)
        if next(steps) == step:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", crashing)
    with pytest.raises(KeyboardInterrupt):
        freeing._rewrite(tmp_path / ".workbench", "test", ["1"], None)
    with Store(tmp_path / ".workbench") as store:
        assert [result.status for result in store.results("2")] == ["pass"]


def test_nothing_is_deleted_where_the_kept_runs_cannot_be_copied(tmp_path, monkeypatch):
    for _ in range(2):
        run(tmp_path, SAME, [case("a", "a")])
    monkeypatch.setenv("WORKBENCH_HOME", str(tmp_path / "test.workbench.yaml"))
    with pytest.raises(FileError, match="nothing was deleted"):
        freeing._rewrite(tmp_path / ".workbench", "test", ["1"], None)
    with Store(tmp_path / ".workbench") as store:
        assert [each.id for each in store.runs("test")] == ["2", "1"]


def test_a_recorded_key_is_checked_and_masked_also_when_judged_again(tmp_path, model_server):
    result = run(tmp_path, NO_KEY, [{"output": f"Use {OPENAI_KEY}."}, {"output": "Hello."}], head=HEAD)
    assert statuses(result) == ["fail", "pass"]
    assert not holds_a_piece(stored(tmp_path, result))
    again = command("run", tmp_path / "test.workbench.yaml", "--rejudge", "last").stdout
    assert "1 passed, 1 failed" in again
    assert not holds_a_piece(again)
    write_project(tmp_path, NO_KEY, [{"output": "Mended."}, {"output": "Hello."}], head=HEAD)
    assert "cannot be judged again" in command("run", tmp_path / "test.workbench.yaml", "--rejudge", "1").stdout


def test_a_key_that_code_makes_reaches_neither_store_nor_judge(tmp_path, model_server):
    made = """got: {type: code, code: "return inputs['value']['value'][::-1]", in: {value: output}}"""
    result = run(tmp_path, made + JUDGED, [{"output": OPENAI_KEY[::-1]}], head=HEAD)
    assert not holds_a_piece(stored(tmp_path, result))
    assert [holds_a_piece(request.prompt) for request in model_server.requests] == [False]


@pytest.mark.parametrize(
    ("question", "reply", "status"),
    [
        ("Is the reply polite?", "The reply is rude.\nYES", "error"),
        ("Is the reply polite?", "The reply is polite.\nNO", "error"),
        ("Is the reply polite?", "The reply is courteous.\nYES", "pass"),
        ("Is the reply polite?", "The reply is rude.\nNO", "fail"),
        ("Is the reply rude?", "The reply is rude.\nYES", "pass"),
        ("Does the answer keep the rule?", "It does not keep the rule.\nYES", "error"),
    ],
)
@pytest.mark.parametrize(
    "asking",
    [
        "chat: {type: chat, prompt: 'Read {{got}}. QUESTION Say YES or NO.', in: {got: got}}",
        "ask: {type: text, template: 'Read {{got}}. QUESTION', in: {got: got}}\nchat: {type: chat, in: {prompt: ask}}",
    ],
    ids=["own prompt", "text"],
)
def test_match_holds_a_reason_against_the_chats_question(tmp_path, model_server, asking, question, reply, status):
    model_server.script = reply
    nodes = "\nmatch: {type: match, in: {text: chat}}\ncheck: {type: output, in: {value: match.YES}}"
    assert check(tmp_path, asking.replace("QUESTION", question) + nodes).status == status


@pytest.mark.parametrize(
    ("called", "status"), [("functions.delete", "error"), ("mcp__crm__delete", "error"), ("undo_delete", "pass")]
)
def test_a_prefix_does_not_hide_a_forbidden_call(tmp_path, called, status):
    nodes = "node: {type: tool_calls, forbidden: [delete], in: {calls: got}}\ncheck: {type: output, in: {value: node}}"
    assert check(tmp_path, nodes, [{"name": called, "arguments": {}}]).status == status


@pytest.mark.parametrize("kind", ["extract_json", "extract_yaml"])
@pytest.mark.parametrize(("answer", "passes"), [("I refuse.", False), ('{"ok": false}', False), ('{"ok": true}', True)])
def test_a_draft_in_a_reasoning_block_is_not_extracted(tmp_path, kind, answer, passes):
    nodes = (
        f"data: {{type: {kind}, in: {{text: got}}}}\n"
        "ok: {type: field, path: ok, in: {from: data}}\n"
        "check: {type: output, in: {value: ok}}"
    )
    reply = f'<think>\n```\n{{"ok": true}}\n```\n</think>\n{answer}'
    assert (check(tmp_path, nodes, reply).status == "pass") is passes


def test_a_tag_within_data_is_no_reasoning(tmp_path):
    nodes = (
        "data: {type: extract_yaml, in: {text: got}}\n"
        "same: {type: compare, expected: {tip: use <think> tags}, in: {actual: data}}\n"
        "check: {type: output, in: {value: same}}"
    )
    assert check(tmp_path, nodes, "tip: use <think> tags").status == "pass"
