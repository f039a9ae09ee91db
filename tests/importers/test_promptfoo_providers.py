"""promptfoo's prompts and providers, converted and then run against servers and scripts on this machine."""

import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import workbench
from tests.model_server import Answer
from workbench.document.case import part_value
from workbench.document.errors import WorkbenchError
from workbench.document.model import Check, Graph, Node, Project, Suite
from workbench.document.targets import GraphTarget, PromptTarget
from workbench.engine.editing import rename_graph
from workbench.importers.promptfoo.context import ImportContext
from workbench.importers.promptfoo.providers import convert_judge, convert_targets
from workbench.runs.store import Store

QUOTED = 'say "hi" {{x}} \\'
KEY = "hunter2-not-for-files"


class Converted:
    def __init__(self, folder, config, tests=({"q": "Why?"},), files=None, **more):
        for name, text in (files or {}).items():
            (folder / name).write_text(text, "utf-8")
        self.folder, context = folder, ImportContext(folder / "promptfooconfig.yaml")
        self.made = made = convert_targets({"providers": ["echo"], **config}, context, tests=tests, **more)
        self.report = "\n".join(map(str, context.notes))
        checks = Graph({"ran": Node("code", {"style": "assertion", "code": "return True"}, check=Check())})
        suite = Suite("checks", made.target, tuple({"input": test} for test in tests), variants=made.variants)
        graphs = made.graphs | {"checks": checks}
        self.project = Project(graphs, {"suite": suite}, made.models, path=folder / "p.workbench.yaml")

    @property
    def written(self):
        return self.report + repr(self.project)

    def evidence(self, **options):
        result = workbench.run_suite(self.project, "suite", store=self.folder / "runs", concurrency=1, **options)
        with Store(self.folder / "runs") as store:
            parts = range(len(self.made.variants) or 1)
            return [evidence for part in parts for _, evidence in store.judged(result.run, part)]

    def outputs(self, **options):
        return [f"error: {one.fault}" if one.fault else part_value(one.made) for one in self.evidence(**options)]


class _Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        seen = {"method": self.command, "path": self.path, "body": json.loads(body or "null")}
        data = json.dumps(seen | {"team": self.headers["X-Team"], "auth": self.headers["Authorization"]}).encode()
        self.send_response(500 if "broken" in self.path else 200)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    do_POST = do_PUT = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), _Mirror) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_every_form_of_prompt(tmp_path):
    files = {
        "two.txt": " A {{q}}\n---\nB --- {{q}}\n",
        "g1.md": " C {{q}}\n",
        "g2.j2": "{% for n in list %}{{ n }};{% endfor %}{{ missing }}",
        "chat.yaml": "- role: user\n  content: '{{q}}'\n",
        "make.js": "module.exports = async ({vars, provider}) => `${provider.id}: ${vars.q}`;",
        "make.py": "def ask(context):\n    return [{'role': 'user', 'content': context['vars']['q']}]\n",
    }
    prompts = ["file://two.txt", "file://g*", {"id": "chat.yaml", "label": "chat"}, "file://make.js", "make.py:ask"]
    converted = Converted(
        tmp_path, {"prompts": [*prompts, {"raw": "{{list | join(',')}}"}]}, [{"q": QUOTED, "list": [1, 2]}], files
    )
    assert list(converted.made.variants) == ["two 1", "two 2", "g1", "g2", "chat", "make", "make ask", "prompt 8"]
    messages = json.dumps([{"role": "user", "content": QUOTED}], indent=2)
    texts = [f"A {QUOTED}", f"B --- {QUOTED}", f" C {QUOTED}\n", "1;2;", messages, f"echo: {QUOTED}", messages, "1,2"]
    assert converted.outputs() == texts


def test_prefix_suffix_and_transform(tmp_path):
    provider = {"id": "echo", "transform": "({text: output, q: context.vars.value})"}
    config = {"prompts": "{{value}}", "providers": provider}
    converted = Converted(tmp_path, config, [{"value": "v"}], prefix="<{{value}} ", suffix=">")
    assert converted.outputs() == [{"text": "<v v>", "q": "v"}]


def test_what_cannot_be_carried_over_spoils_only_its_own_variants(tmp_path, monkeypatch):
    monkeypatch.setenv("PRIVATE", KEY)
    config = {"prompts": ["{{q}}", "file://gone.txt", "{{ env.PRIVATE }}"], "providers": ["echo", "file://own.js"]}
    converted = Converted(tmp_path, config)
    first, *others = converted.outputs()
    assert first == "Why?"
    assert [output[:6] for output in others] == ["error:"] * 5
    assert "gone.txt is missing" in converted.report
    assert KEY not in converted.written + str(others)


@pytest.mark.parametrize(
    ("filters", "names"),
    [
        ({}, ["a:short on one", "a:short on two", "b on two"]),
        ({"prompts": ["b"]}, ["b on two"]),
        ({"providers": ["o*"]}, ["a:short on one"]),
        ({"providers": []}, ["no provider"]),
    ],
)
def test_filters(tmp_path, filters, names):
    prompts = [{"raw": "1 {{q}}", "label": "a:short"}, {"raw": "2 {{q}}", "label": "b"}]
    providers = [{"id": "echo", "label": "one", "prompts": ["a"]}, {"id": "echo", "label": "two"}]
    assert list(Converted(tmp_path, {"prompts": prompts, "providers": providers}, **filters).made.variants) == names


def test_models_are_sent_what_promptfoo_would_send(tmp_path, model_server):
    chat = '[{"role": "system", "content": "Be brief."}, {"role": "user", "content": "{{q}}"}]'
    prompts = ["Q: {{q}}", chat, "No marks.", "{{talk}}", "- role: user\n  content: {{n}} apples"]
    provider = {"id": "openai:chat:small:8b", "config": {"temperature": 0.5, "max_tokens": 99}}
    tests = [{"q": QUOTED, "n": 3, "talk": '[{"role": "user", "content": "Hi"}]'}]
    converted = Converted(tmp_path, {"prompts": prompts, "providers": [provider]}, tests)
    kinds = [type(variant.target) for variant in converted.made.variants.values()]
    assert kinds == [PromptTarget, PromptTarget, GraphTarget, GraphTarget, GraphTarget]
    assert converted.outputs() == ["YES"] * 5
    bodies = [seen.body for seen in model_server.requests]
    assert {(body["model"], body["temperature"]) for body in bodies} == {("small:8b", 0.5)}
    sent = sorted([message["content"] for message in body["messages"]] for body in bodies)
    assert sent == sorted([[f"Q: {QUOTED}"], ["Be brief.", QUOTED], ["No marks."], ["Hi"], ["3 apples"]])


def test_tools_and_a_schema_give_promptfoos_shapes(tmp_path, model_server):
    def script(seen):
        return Answer(calls=(("find", {"id": 7}),)) if "tools" in seen.body else '{"a": 1}'

    model_server.script = script
    tools = json.dumps([{"type": "function", "function": {"name": "find", "parameters": {"type": "object"}}}])
    schema = {"type": "json_schema", "json_schema": {"schema": {"type": "object"}}}
    providers = [
        {"id": "openai:a", "config": {"tools": "file://tools.json", "tool_choice": "auto"}},
        {"id": "anthropic:messages:b", "config": {"tools": [{"name": "find", "input_schema": {"type": "object"}}]}},
        {"id": "openai:c", "config": {"response_format": schema}},
    ]
    config = {"prompts": "{{q}}", "providers": providers}
    calls, block, parsed = Converted(tmp_path, config, files={"tools.json": tools}).outputs()
    assert calls[0]["function"] == {"name": "find", "arguments": '{"id":7}'}
    assert json.loads(block)["input"] == {"id": 7}
    assert parsed == {"a": 1}


def test_a_configs_server_and_key_are_never_used_or_written(tmp_path, model_server):
    provider = {"id": "openai:chat:own", "config": {"apiBaseUrl": f"{model_server.url}/v1", "apiKey": KEY}}
    converted = Converted(tmp_path, {"prompts": "{{q}}", "providers": [provider]})
    assert KEY not in converted.written
    assert model_server.url not in converted.written
    with pytest.raises(WorkbenchError, match="own server"):
        converted.outputs()
    assert not model_server.requests
    assert converted.outputs(model={"own (own server)": "openai:chosen"}) == ["YES"]


def test_python_and_exec_providers(tmp_path):
    files = {
        "app.py": (
            "open(__file__ + '.ran', 'w').close()\n"
            "def call_api(prompt, options, context):\n"
            "    if context['vars']['q'] == 'bad':\n        return {'error': 'No luck.'}\n"
            "    return {'output': {'p': prompt, 'c': options['config']}, 'tokenUsage': {'prompt': 4}}\n"
        ),
        "bot.py": "import sys, json\nprint(' ', json.dumps([sys.argv[1], json.loads(sys.argv[3])['vars']['q']]), '')",
    }
    providers = [{"id": "file://app.py", "config": {"k": 1, "apiKey": KEY}}, f'exec: "{sys.executable}" bot.py']
    config = {"prompts": "Q: {{q}}", "providers": providers}
    converted = Converted(tmp_path, config, [{"q": QUOTED}, {"q": "bad"}], files)
    assert not (tmp_path / "app.py.ran").exists()
    assert KEY not in converted.written
    for old in converted.made.graphs:
        converted.project = rename_graph(converted.project, old, f"new {old}")
    good, bad, said, _ = converted.evidence()
    assert (good.made, good.reported["usage"]) == ({"p": f"Q: {QUOTED}", "c": {"k": 1}}, {"input_tokens": 4})
    assert "No luck." in bad.fault
    assert part_value(said.made) == json.dumps([f"Q: {QUOTED}", QUOTED])
    assert "usage" not in said.reported


def test_http_providers(tmp_path, mirror):
    headers = {"Authorization": f"Bearer {KEY}", "X-Team": "red", "X-Who": "{{env.USER}}"}
    configs = [
        {"url": f"{mirror}/a?key={KEY}&v=1", "headers": headers, "body": {"p": "{{prompt}}", "api_key": KEY}},
        {"url": mirror.replace("//", f"//me:{KEY}@") + "/b?q={{word}}", "transformResponse": "json.method + json.path"},
        {"url": mirror, "method": "put", "body": '{"w": "{{word}}"{% if no %}, "x": 1{% endif %}}'},
        {"url": f"{mirror}/broken"},
    ]
    config = {"prompts": "Q: {{q}}", "providers": [{"id": "http", "config": config} for config in configs]}
    converted = Converted(tmp_path, config, [{"q": QUOTED, "word": "a&b"}])
    assert KEY not in converted.written
    assert all(name in converted.report for name in ("Authorization", "X-Who", '"key"', "api_key", "password"))
    posted, got, put, broken = converted.outputs()
    assert posted == {"method": "POST", "path": "/a?v=1", "body": {"p": f"Q: {QUOTED}"}, "team": "red", "auth": None}
    assert got == "GET/b?q=a%26b"
    assert (put["method"], put["body"]) == ("PUT", {"w": "a&b"})
    assert "HTTP 500" in broken


@pytest.mark.parametrize(
    ("grader", "providers", "model"),
    [
        ("google:gemini-x", [], "gemini:gemini-x"),
        ({"text": {"id": "ollama:chat:qwen:7b"}}, [], "ollama:qwen:7b"),
        ({"id": "openai:x", "config": {"apiBaseUrl": "http://own"}}, [], ""),
        ("ollama:a, openai:b", [], ""),
        ("file://grader.py", [], ""),
        (None, ["echo"], "local"),
        (None, ["ollama:chat:small"], "ollama:small"),
        (None, ["anthropic:messages:old"], "anthropic:claude-haiku-5-5"),
    ],
)
def test_the_judge(tmp_path, grader, providers, model):
    context = ImportContext(tmp_path / "promptfooconfig.yaml")
    assert convert_judge(grader, context, {"providers": providers}) == model
    assert bool(context.notes) == (not grader or not model)


def test_an_assertion_reads_the_prompt_that_each_provider_was_sent(tmp_path, model_server, mirror):
    (tmp_path / "app.py").write_text("def call_api(*_):\n    return {'output': 'x', 'metadata': {'k': 1}}\n", "utf-8")
    (tmp_path / "make.js").write_text("module.exports = ({vars}) => `Q: ${vars.q}`;", "utf-8")
    providers = ["echo", "openai:small", "file://app.py", {"id": mirror, "config": {"body": {"p": "{{prompt}}"}}}]
    assertions = [
        {"type": "javascript", "value": "const {prompt} = context; prompt.includes('Q: ' + context.vars.q)"},
        {"type": "python", "value": "'Q: Why?' in context['prompt']"},
    ]
    tests = [
        {"description": "right", "vars": {"q": "Why?"}},
        {"description": "wrong", "vars": {"q": "How?"}},
        {"description": "recorded", "vars": {"q": "Why?"}, "providerOutput": "x"},
    ]
    prompts = ["Q: {{q}}", '[{"role": "user", "content": "Q: {{q}}"}]', "file://make.js"]
    config = {"prompts": prompts, "providers": providers, "defaultTest": {"assert": assertions}, "tests": tests}
    (tmp_path / "promptfooconfig.json").write_text(json.dumps(config), "utf-8")
    project = workbench.load(tmp_path / "promptfooconfig.json")
    *sent, recorded = [case for suite in project.suites for case in workbench.run_suite(project, suite).cases]
    assert [(case.id, case.status) for case in sent] == [("right", "pass"), ("wrong", "fail")] * 12
    assert {case.metadata.get("k") for case in sent if "app.py" in case.variant} == {"1"}
    assert recorded.status == "error"
    assert all("no prompt is known" in check.reason for check in recorded.checks)
