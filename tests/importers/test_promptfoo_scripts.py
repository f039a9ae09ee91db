"""promptfoo's scripts and transforms, converted and then run in the real sandboxes."""

import json

import pytest

import workbench
from workbench.importers.promptfoo.context import ImportContext, NotCarriedError
from workbench.importers.promptfoo.scripts import response_node, script_check
from workbench.importers.promptfoo.transforms import transformed

JS, PY = "javascript", "python"
VARS = {"day": "Monday", "limit": 10}


@pytest.fixture
def context(tmp_path):
    return ImportContext(tmp_path / "promptfooconfig.yaml")


def results(context, checks, output="Ships Monday; soon", nodes=None, **parts):
    case = {"output": output, "input": VARS, **parts}
    suite = {"validator": "main", "cases": [{key: part for key, part in case.items() if part is not None}]}
    project = {"format": 1, "graphs": {"main": {"nodes": nodes or {}, "checks": checks}}, "suites": {"s": suite}}
    path = context.folder / "p.workbench.yaml"
    path.write_text(json.dumps(project), encoding="utf-8")
    return workbench.run_suite(workbench.load(path), "s").cases[0].checks


def convert(context, language, value, **more):
    return script_check({"type": language, "value": value, **more}, VARS, context)


def from_file(context, name, source, **more):
    (context.folder / name.partition(":")[0]).write_text(source, encoding="utf-8")
    return convert(context, PY if ".py" in name else JS, f"file://{name}", **more)


RESULT = "{'pass': %s, 'score': 0.3, 'reason': 'why'}"
KINDS = [
    (JS, "output.includes('Ships');", None, "pass", None),
    (JS, "output.includes('x') // none", 0, "fail", None),
    (JS, "output.length < {{limit}}", None, "fail", None),
    (JS, "const n = 1; output.includes('; soon');", None, "pass", None),
    (JS, "const n = output.length;\nreturn n > 3;\n", None, "pass", None),
    (JS, "const n = 1;\nn > 0", None, "error", None),
    (JS, "0", None, "fail", 0),
    (JS, "0.1", None, "pass", 0.1),
    (JS, "0.5", 0.5, "pass", 0.5),
    (JS, "0.7 + 0.1", 0.8, "fail", 0.7 + 0.1),
    (JS, "0 / 0", None, "error", None),
    (JS, "'true'", None, "error", None),
    (JS, "output.match(/S/)", None, "error", None),
    (JS, "({result: true})", None, "error", None),
    (JS, "({pass: true, score: 1})", None, "error", None),
    (JS, "({pass: true, score: 1, reason: '', more: undefined})", None, "pass", 1),
    (JS, RESULT % "true", 0.9, "pass", 0.3),
    (JS, "JSON.parse(output)", None, "error", None),
    (JS, "output.includes(context.vars.day) && context.test.vars.limit === 10", None, "pass", None),
    (JS, "context.vars.none === undefined && !context.config.none", None, "pass", None),
    (JS, "!context.providerResponse", None, "error", None),
    (JS, "!context.test.assert", None, "error", None),
    (JS, "try { context.prompt } catch {}\nreturn true", None, "error", None),
    (JS, "!/process|fetch/.test(output + 'require(1)'[0]) // import", None, "pass", None),
    (PY, "json.loads('[1]') == [1]", None, "pass", None),
    (PY, "import re\nreturn bool(re.search(context['vars']['day'], output))", None, "pass", None),
    (PY, "isinstance(context, dict) and context.get('vars', {})['limit'] == 10", None, "pass", None),
    (PY, "isinstance(output, dict)", None, "fail", None),
    (PY, "not context.get('prompt')", None, "error", None),
    (PY, "try:\n  context['prompt']\nexcept KeyError:\n  return True", None, "error", None),
    (PY, RESULT % "True", 0.9, "fail", 0.3),
    (PY, f"json.dumps({RESULT % 'True'})", None, "pass", 0.3),
    (PY, "'True'", None, "pass", None),
    (PY, "'0.4'", 0.5, "fail", 0.4),
    (PY, "'yes'", None, "error", None),
    (PY, "None", None, "error", None),
    (PY, "1 / 0", None, "error", None),
]


@pytest.mark.parametrize(("key", "negated"), [("not", False), ("not", True), ("invert", True)])
def test_every_kind_of_result(context, key, negated):
    checks = {
        f"n{number}": convert(context, language, value, threshold=threshold) | {key: negated}
        for number, (language, value, threshold, *_) in enumerate(KINDS)
    }
    opposite = {"pass": "fail", "fail": "pass"} if negated else {}
    for found, (_, value, _, status, score) in zip(results(context, checks), KINDS, strict=True):
        assert found.status == opposite.get(status, status), (value, found.reason)
        assert found.score == score, value
    assert any("context.prompt" in note.message for note in context.notes)


def test_the_code_is_the_users_own(context):
    expected = {"type": "code", "language": JS, "style": "assertion", "code": "return output.length < 9"}
    assert convert(context, JS, "output.length < 9") == expected
    assert script_check({"type": JS, "value": "output === '{{day}}'"}, None, context) is None


@pytest.mark.parametrize(("given", "seen"), [(None, "{}"), ({"value": "a"}, '{"value":"a"}')])
def test_vars_are_always_an_object(context, given, seen):
    check = convert(context, JS, "JSON.stringify(context.vars) === output")
    assert results(context, {"c": check}, seen, input=given)[0].status == "pass"


FILES = {
    "a.js": "module.exports = (output, context) => output.length > context.config.least;",
    "b.cjs:long": "'use strict';\nexports.long = async (output) => output.length > 3;",
    "c.mjs": "const text = `\nexport default 1`;\nexport default async function () { return text.includes('export'); }",
    "d.mjs:long": "export const least = 3;\nexport function long(o) { return o.length > least; }",
    "e.js:other": "// export const x\nconst long = (o) => o.length > 3;\nexport { long as other };",
    "f.js": "#!/usr/bin/env node\nexport default function long(o) { return !!long; }",
    "g.py": "from __future__ import annotations\nN = 0\ndef get_assert(output, context):\n    global N\n"
    "    N += context['config']['least']\n    return N == 3\nif __name__ == '__main__':\n    import nope\n    1 / 0",
    "h.py:long": "async def long(output, context):\n    return len(output) > 3",
}


def test_files(context):
    checks = {name[0]: from_file(context, name, source, config={"least": 3}) for name, source in FILES.items()}
    assert [(found.name, found.reason) for found in results(context, checks) if found.status != "pass"] == []


@pytest.mark.parametrize(
    ("name", "source", "cause"),
    [
        ("a.js", "const fs = require('fs');\nmodule.exports = () => true", "uses fs"),
        ("a.mjs", "import { x } from './x.js';\nexport default () => true", "uses ./x.js"),
        ("a.js", "module.exports = (o) => { try { return !new URL(o) } catch { return true } }", "uses URL"),
        ("a.mjs:b", "export const a = () => true", 'no export named "b"'),
        ("a.js", "module.exports = (", "cannot be read"),
        ("a.ts", "export default () => true", "only JavaScript and Python"),
        ("a.py", "def get_assert(o, c):\n    import numpy", "import numpy"),
        ("a.py", "def get_assert(o, c):\n    return open(o)", "uses files"),
        ("a.py", "def other(o, c):\n    return True", 'no function named "get_assert"'),
    ],
)
def test_what_cannot_run_is_found_at_import(context, name, source, cause):
    with pytest.raises(NotCarriedError, match=cause):
        from_file(context, name, source)


@pytest.mark.parametrize(("language", "text"), [(JS, "a' || 'b"), (PY, "a' or 'b")])
def test_a_var_does_not_leave_its_quotes(context, language, text):
    with pytest.raises(NotCarriedError, match="run as code"):
        script_check({"type": language, "value": "output == '{{v}}'"}, {"v": text}, context)
    check = script_check({"type": language, "value": 'output == "{{v}}"'}, {"v": text}, context)
    assert results(context, {"c": check}, text)[0].status == "pass"


def test_transforms_chain_and_stand_once(context):
    (context.folder / "t.py").write_text("def get_transform(o, c):\n    return o['city'] + c['vars']['day']")
    nodes, parse = {}, "JSON.parse(output)"
    wanted = {
        "upper": ({"type": "contains", "part": "OSLO!"}, [parse, "output.city.toUpperCase() + '!'"], "pass"),
        "file": ({"type": "contains", "part": "OsloMonday"}, [parse, "file://t.py"], "pass"),
        "script": (convert(context, JS, "output.result === 1"), [parse], "pass"),
        "local": (convert(context, JS, "typeof output === 'string'"), [], "pass"),
        "path": ({"type": "contains", "part": "x", "from": "output.a"}, ["({a: 'x'})"], "pass"),
        "nothing": ({"type": "contains", "part": "x", "not": True}, [parse, "output.none"], "error"),
    }
    checks = {name: transformed(check, chain, nodes, context) for name, (check, chain, _) in wanted.items()}
    found = results(context, checks, '{"city": "Oslo", "result": 1}', nodes)
    assert [item.status for item in found] == [status for *_, status in wanted.values()]
    assert [node.get("code") for node in nodes.values()].count(f"return {parse}") == 1


def test_responses(context):
    for source in "json.a || json.b", "(body) => ({output: body.b})":
        nodes = {"output": {"type": "input"}, "reply": response_node(source, context) | {"in": {"output": "output"}}}
        check = convert(context, JS, "output === 'x'") | {"in": {"output": "reply"}}
        assert results(context, {"c": check}, {"b": "x"}, nodes)[0].status == "pass"
