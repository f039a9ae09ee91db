"""The Code node, on the real engines."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.projects import case, check, command, run, statuses, write_project
from workbench.checks.sandbox.limits import ScriptError
from workbench.checks.sandbox.script import check_syntax, run_script
from workbench.document.values import to_json
from workbench.nodes.families.code import Code
from workbench.nodes.ports import NodeError

PY, JS = "python", "javascript"
both = pytest.mark.parametrize("language", [PY, JS])


def result(language, code, value=None):
    check_syntax(language, code)
    return run_script(language, code, {"value": value}, ["result"])["result"]


def nodes(language, code, outputs=("result",), checked="script"):
    script = {"type": "code", "language": language, "code": code, "outputs": outputs, "in": {"value": "got"}}
    return f"script: {to_json(script)}\ncheck: {{type: output, in: {{value: {checked}}}}}\n"


@both
def test_values_come_back_unchanged(language):
    value = {"a": [1, -2.5, None, True, ""], "text": 'é😀\n\x00"\\', "__proto__": {}, "big": 2**53}
    assert to_json(result(language, 'return inputs["value"]', value)) == to_json(value)


@both
def test_each_case_gets_its_own_verdict(tmp_path, language):
    graph = nodes(language, 'return inputs["value"]["n"]["m"] > 1')
    cases = [case({"n": {"m": 2}}), case({"n": {"m": 0}}), case({}), case({"n": {"m": 3}})]
    assert statuses(run(tmp_path, graph, cases)) == ["pass", "fail", "error", "pass"]


@both
def test_skip_is_a_branch_not_taken(tmp_path, language):
    code = 'return {"a": SKIP, "b": "yes"}'
    assert check(tmp_path, nodes(language, code, ["a", "b"], "script.b")).status == "pass"
    skipped = check(tmp_path, nodes(language, code, ["a", "b"], "script.a"))
    assert (skipped.status, '"script.a" was not taken' in skipped.reason) == ("fail", True)


@pytest.mark.parametrize(
    ("language", "code", "expected"),
    [
        (PY, 'text = """a\n  b\'\n"""  # it\'s\nif text:\n\treturn text', "a\n  b'\n"),
        (PY, "import re\r\nn = 0\r\ndef up():\r\n    nonlocal n\r\n    n += 1\r\nup()\r\nprint(n)\r\nreturn n", 1),
        (PY, "return {'result': None}", None),
        (JS, "console.log(1); return await Promise.resolve(4) // end", 4),
        (JS, "const f = n => n ? 1 + f(n - 1) : 0; return f(200)", 200),
    ],
)
def test_the_code_is_a_function_body(language, code, expected, capfd):
    assert result(language, code) == expected
    assert capfd.readouterr().out == ""


@pytest.mark.parametrize(
    ("language", "code", "message"),
    [
        (PY, "x = 1", 'no value for "result"'),
        (JS, "let x = 1", 'no value for "result"'),
        *((PY, f"return [{value}]", "not JSON") for value in ("float('nan')", "{1}", "len", "SKIP", "b''")),
        *((JS, f"return [{value}]", "not JSON") for value in ("NaN", "undefined", "new Map", "SKIP", "1n", "new Date")),
        (PY, "a = []\na.append(a)\nreturn a", "not JSON"),
        (JS, "const a = []; a.push(a); return a", "not JSON"),
        (PY, "def f():\n    return 1 / 0\nreturn f()", "^Line 2: ZeroDivisionError"),
        (JS, "await 1\nconst f = x => x.y\nreturn f(null)", "^Line 2: TypeError"),
        (JS, "throw 'no good'", "^no good$"),
        (JS, "await new Promise(() => {})", "never settles"),
        (PY, "return 'a' * 11_000_000", "returned more than"),
        (JS, "return 'a'.repeat(11e6)", "returned more than"),
        (PY, "while True: pass", "more than 1 second"),
        (PY, "return 10 ** 10 ** 7 > 0", "more than 1 second"),
        (JS, "for (;;) try { for (;;); } catch {}", "more than 1 second"),
        (JS, "return /(a|aa)+$/.test('a'.repeat(60) + 'b')", "more than 1 second"),
        (PY, "import re\nre.match(r'(a|aa)+\\1$', 'a' * 60 + 'b')", "^Line 2: .*backtracking"),
        (JS, "return 'a'.repeat(1e7).indexOf('a'.repeat(1e5) + 'b')", "more than 1 second"),
        (PY, "import time\ntime.sleep(5)", "^Line 2: .*sleep"),
        (PY, "return 'a' * 10 ** 10", "128 MB"),
        (JS, "return new ArrayBuffer(1e9).byteLength", "128 MB"),
        (PY, "def f(): return f()\nf()", "^Line 1: RecursionError"),
        (JS, "const f = () => f() + 1; f()", "^Line 1: RangeError"),
    ],
)
def test_a_fault_is_an_error_and_the_next_script_runs(language, code, message):
    with pytest.raises(ScriptError, match=message):
        result(language, code)
    assert result(language, "return 1") == 1


def test_javascript_refuses_a_number_that_it_would_round():
    with pytest.raises(ScriptError, match="would round"):
        result(JS, "return inputs.value", [2**53 + 1])


@both
def test_a_syntax_error_is_found_before_the_run(tmp_path, language):
    done = command("check", write_project(tmp_path, nodes(language, "a = 1\nb = = 2\nreturn a"), [case("x")]))
    assert done.returncode and "Line 2: SyntaxError" in done.stdout + done.stderr


@pytest.mark.parametrize(("language", "code"), [(PY, "while True: pass"), (JS, "}); for (;;); (function () {")])
def test_checking_runs_nothing(language, code):
    assert check_syntax(language, code) is None


def test_nothing_is_shared():
    value = [1]
    for _ in range(2):
        assert result(JS, "inputs.value.push(2); return Math.n = (Math.n ?? 0) + 1", value) == 1
        code = "global n\ninputs['value'].append(2)\ntry:\n    n += 1\nexcept NameError:\n    n = 1\nreturn n"
        assert result(PY, code, value) == 1
    assert value == [1]


def test_files_servers_and_programs_are_out_of_reach(tmp_path, model_server):
    secret, made = tmp_path / "secret.js", tmp_path / "made"
    secret.write_text("export default 1")
    attempts = [
        (PY, "return open(inputs['value'][0]).read()"),
        (PY, "from pathlib import Path\nreturn Path(inputs['value'][1]).write_text('x')"),
        (PY, "import os\nreturn os.getenv('OPENAI_API_KEY', 'unset')"),
        *((PY, f"import {name}\nreturn 1") for name in ("socket", "subprocess", "urllib.request")),
        (JS, "return (await import(inputs.value[0])).default"),
        (JS, "await fetch(inputs.value[2]); return 1"),
        *((JS, f"await import('{name}'); return 1") for name in ("os", "std", "qjs:os", "qjs:std")),
    ]
    for language, code in attempts:
        with pytest.raises(ScriptError, match=r"Permission|not supported|ModuleNotFound|ReferenceError"):
            result(language, code, [str(secret), str(made), model_server.url])
    assert not made.exists()


def test_scripts_on_several_threads_get_their_own_answers():
    with ThreadPoolExecutor() as pool:
        stuck = [pool.submit(result, *script) for script in ((PY, "while True: pass"), (JS, "for (;;);"))]
        assert [result(PY, "return 2"), result(JS, "return 2")] == [2, 2]
        assert all(isinstance(future.exception(), ScriptError) for future in stuck)


def test_a_mistyped_input_is_not_undefined():
    with pytest.raises(ScriptError, match=r"inputs\.valu,"):
        run_script("javascript", 'return inputs.valu !== "x"', {"value": "x"}, ["result"])
    assert run_script("javascript", "return inputs", {"value": "x"}, ["result"]) == {"result": {"value": "x"}}


def test_a_score_does_not_overrule_the_codes_own_failure():
    with pytest.raises(NodeError, match="only one"):
        Code(code='return {"score": 1, "pass": False}', threshold=0.5).run("x")
