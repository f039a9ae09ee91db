import json
import os
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import workbench
from tests.projects import EXAMPLES, JUDGED, SAME, run, statuses

APP = """
import asyncio, dataclasses, json, os, sys, time

def answer(case):
    print("chatter")
    match case["value"]:
        case "raise": raise ValueError("no such order")
        case "exit": print("dying", file=sys.stderr, flush=True); os._exit(3)
        case "hang": open("pid", "w").write(str(os.getpid())); time.sleep(60)
        case "key": return os.environ["OPENAI_API_KEY"]
        case "set": return {1}
    return case["value"].upper()

async def later(case):
    await asyncio.sleep(0)
    return dataclasses.make_dataclass("Reply", ["value"])(answer(case))

if __name__ == "__main__":
    real, sys.stdout = sys.stdout, sys.stderr
    print(answer(json.load(sys.stdin)), file=real)
"""
TARGETS = [{"python": "app.py:answer"}, {"python": "app:later"}, {"command": [sys.executable, "app.py"]}]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "app.py").write_text(APP)
    return tmp_path


def asking(*words):
    return [{"input": word, "expected": word.upper()} for word in words]


@pytest.mark.parametrize("target", TARGETS)
def test_a_failure_is_that_case_s_error_and_the_rest_go_on(folder, target):
    cases = asking("007", "raise", "exit", "hang", "$(echo x); y")
    result = run(folder, SAME, cases, target=target | {"timeout": 1.5}, concurrency=2)
    assert statuses(result) == ["pass", "error", "error", "error", "pass"]
    for item, said in zip(result.cases[1:4], ["no such order", "status 3", "within 1.5 seconds"], strict=True):
        assert item.reason.startswith("The target failed.")
        assert said in item.reason
    if os.name == "posix":
        with pytest.raises(ProcessLookupError):
            os.kill(int((folder / "pid").read_text()), 0)


@pytest.mark.parametrize(
    ("target", "said"),
    [
        ({"python": "app.py:answr"}, "could not be loaded. AttributeError"),
        ({"python": "app.py:answer", "interpreter": "venv/bin/python"}, '"venv/bin/python" could not be started'),
        ({"python": "app.py:answer"}, "returned a set, which is not JSON"),
        ({"command": "no-such-program --flag"}, '"no-such-program" could not be started'),
        ({"command": [sys.executable, "-c", "while True: print('y' * 99999)"]}, "over 50 MB"),
    ],
)
def test_a_target_that_cannot_work_says_why(folder, target, said):
    assert said in run(folder, SAME, asking("set"), target=target).cases[0].reason


def test_a_target_is_called_once_a_case_and_leaks_no_key(folder, model_server):
    result = run(folder, JUDGED, asking("key"), target=TARGETS[0])
    assert result.ok
    assert "[API key]" in model_server.requests[0].prompt


@pytest.fixture
def service(monkeypatch):
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            word = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["value"]
            seen.append(self.headers["Authorization"])
            time.sleep(word == "slow")
            self.send_response({"down": 503, "moved": 307}.get(word, 200))
            self.send_header("Location", "/")
            self.end_headers()
            self.wfile.write((seen[-1] if word == "down" else json.dumps({"value": word.upper()})).encode())

        def log_message(self, *_):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield {"http": f"http://127.0.0.1:{server.server_port}", "headers": {"Authorization": "Bearer ${TOKEN}"}}, seen
        server.shutdown()


def test_an_endpoint_gets_each_case_once_with_its_header(tmp_path, service, monkeypatch):
    target, seen = service
    with pytest.raises(workbench.WorkbenchError, match="environment variable TOKEN"):
        run(tmp_path, SAME, asking("a"), target=target)
    monkeypatch.setenv("TOKEN", "secret-0123456789")
    result = run(tmp_path, SAME, asking("é", "down", "moved", "slow"), target=target | {"timeout": 0.7})
    assert statuses(result) == ["pass", "error", "error", "error"]
    assert result.cases[1].reason.endswith("HTTP 503. Bearer [API key]")
    assert seen == ["Bearer secret-0123456789"] * 4


def test_a_project_cannot_send_a_model_s_key(tmp_path, service, model_server):
    target, seen = service
    with pytest.raises(workbench.WorkbenchError, match="a model's key"):
        run(tmp_path, SAME, asking("a"), target=target | {"headers": {"X": "${OPENAI_API_KEY}"}})
    assert not seen


@pytest.mark.parametrize("suite", ["function", "command"])
def test_the_example_reaches_its_minimum_pass_rate(tmp_path, suite):
    result = workbench.run_suite(workbench.load(EXAMPLES / "systems.workbench.yaml"), suite, store=tmp_path)
    assert (result.ok, result.passed, result.failed) == (True, 3, 1)
