"""One case does not reach another, and no target outlives its run."""

import os
import signal
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import workbench
from tests.model_server import Answer
from tests.projects import JUDGED, SAME, run, statuses, write_project
from workbench.engine import execute
from workbench.runs.job import prepare
from workbench.runs.runner import Run
from workbench.runs.store import Store

linux = pytest.mark.skipif(sys.platform != "linux", reason="It forks, and looks for processes in /proc.")

HANGS_ON_B = """
import os, time

def answer(case):
    if case["value"] == "b":
        os.mkdir(f"pid{os.getpid()}")
        time.sleep(99)
    return "a"
"""


def echoes(*words):
    return [{"input": word, "expected": word} for word in words]


def test_a_missing_file_is_refused_although_another_has_its_name(tmp_path):
    (tmp_path / "app.py").write_text("def answer(case): return case['value']")
    with pytest.raises(workbench.WorkbenchError, match=r"v2/app\.py does not exist"):
        run(tmp_path, SAME, echoes("a"), target={"python": "v2/app.py:answer"})


@pytest.mark.parametrize("name", ["app.py", "json.py", "time.py", "app.v2.py"])
def test_the_named_file_runs_whatever_else_has_its_name(tmp_path, name):
    (tmp_path / "v2" / "app").mkdir(parents=True)
    (tmp_path / "v2" / "app" / "__init__.py").write_text("def answer(case): return 'the package'")
    (tmp_path / "v2" / "helper.py").write_text("KEY = 'value'")
    (tmp_path / "v2" / name).write_text("from helper import KEY\ndef answer(case): return case[KEY]")
    assert run(tmp_path, SAME, echoes("a"), target={"python": f"v2/{name}:answer"}).ok


@linux
@pytest.mark.parametrize("ending", ["sys.exit(0)", "return 'child'", "raise ValueError"])
def test_a_forked_child_answers_no_case(tmp_path, ending):
    app = f"import os, sys\ndef answer(case):\n if not os.fork(): {ending}\n os.wait()\n return case['value']"
    (tmp_path / "app.py").write_text(app)
    assert run(tmp_path, SAME, echoes(*"abcd"), target={"python": "app.py:answer"}, concurrency=1).ok


@pytest.fixture
def service():
    """It answers with the cookie that it was sent, and sets one."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(200)
            self.send_header("Set-Cookie", "session=1")
            self.end_headers()
            self.wfile.write(self.headers.get("Cookie", "none").encode())

        def log_message(self, *message):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield {"http": f"http://127.0.0.1:{server.server_port}"}
        server.shutdown()


def test_a_cookie_reaches_no_other_case(tmp_path, service):
    assert run(tmp_path, SAME, echoes("none", "none"), target=service, concurrency=1).ok
    assert run(tmp_path, SAME, echoes("own=1", "own=1"), target=service | {"headers": {"Cookie": "own=1"}}).ok


def test_slow_nodes_do_not_use_up_a_target_s_time(tmp_path):
    # Each of these runs until its own limit of one second, so together they outlast the target's.
    slow = "".join(
        f'slow{n}: {{type: code, code: \'while inputs["value"] == "a": pass\', in: {{value: got}}}}\n' for n in range(4)
    )
    app = "import time\ndef answer(case):\n time.sleep(0 if case['value'] == 'a' else 1)\n return case['value']"
    (tmp_path / "app.py").write_text(app)
    target = {"command": [sys.executable, "-c", "import app, json; print(app.answer(json.loads(input())))"]}
    assert statuses(run(tmp_path, SAME + slow, echoes(*"abc"), target=target | {"timeout": 3})) == ["pass"] * 3


def test_slow_nodes_do_not_use_up_a_model_s_time(tmp_path, model_server, monkeypatch):
    monkeypatch.setenv("WORKBENCH_ENDPOINTS", '{"openai": {"timeout": 3}}')
    model_server.script = lambda request: Answer("YES", delay=1.5 if "waits" in request.prompt else 0)
    code = 'while inputs["value"] == "spins": pass'
    node = f"{{type: code, code: '{code}', inputs: [value, after], in: {{value: got, after: judge}}}}"
    slow = "".join(f"slow{n}: {node}\n" for n in range(4))
    assert statuses(run(tmp_path, JUDGED + slow, [{"output": "waits"}, {"output": "spins"}])) == ["pass"] * 2


@pytest.mark.parametrize("target", [None, {"python": "app.py:answer"}])
def test_stop_does_not_wait_for_the_rest_of_a_case(tmp_path, monkeypatch, target):
    (tmp_path / "app.py").write_text("def answer(case): return list(range(50))")
    nodes = "each: {type: for_each, graph: one, in: {list: got}}\ncheck: {type: output, in: {value: each.all}}"
    one = "item: {type: input}\nok: {type: has_value, in: {value: item}}\nout: {type: output, in: {value: ok}}"
    path = write_project(tmp_path, nodes, [{"output": list(range(50))}], graphs={"one": one}, target=target)
    stop, begun, start = threading.Event(), [], execute.steps.start

    def counted(plan, inputs):
        begun.append(plan.name)
        if begun.count("one") == 3:
            stop.set()
        return start(plan, inputs)

    monkeypatch.setattr(execute.steps, "start", counted)
    with Store(tmp_path / "store") as store:
        stopped = Run(prepare(workbench.load(path)), store, stop=stop)
        stopped.execute()
    assert (begun.count("one"), stopped.tally.done) == (3, 0)


def eventually(condition):
    for _ in range(1200):
        if condition():
            return True
        time.sleep(0.05)
    return False


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except OSError:
        return True


@linux
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL", "closed terminal"])
def test_a_signal_ends_the_targets_and_leaves_the_reports(tmp_path, name):
    (tmp_path / "app.py").write_text(HANGS_ON_B)
    path = write_project(tmp_path, SAME, echoes("a", "b"), target={"python": "app.py:answer"})
    report = tmp_path / "report.xml"
    line = [sys.executable, "-m", "workbench", "run", path, "--concurrency", "1", "--junit", report]
    terminal, screen = os.openpty()
    with subprocess.Popen(line, stdout=screen, stderr=screen) as process:
        os.close(screen)
        assert eventually(lambda: any(tmp_path.glob("pid*")))
        if name == "closed terminal":
            os.close(terminal)
        process.send_signal(getattr(signal, name, signal.SIGHUP))
    if name != "closed terminal":
        os.close(terminal)
    assert eventually(lambda: has_ended(next(tmp_path.glob("pid*")).name[3:]))
    if name != "SIGKILL":
        assert process.returncode == 1
        assert "<testcase" in report.read_text()


@linux
def test_an_interrupt_is_not_lost_in_a_python_script(tmp_path):
    nodes = """
    spin: {type: code, code: 'return sum(n for n in range(500000)) > 0', in: {value: got}}
    check: {type: output, in: {value: spin}}
    """
    job = prepare(workbench.load(write_project(tmp_path, nodes, [{"output": str(n)} for n in range(200)])))
    earlier = signal.signal(signal.SIGUSR1, signal.default_int_handler)
    interrupt = threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGUSR1))
    try:
        interrupt.start()
        with pytest.raises(KeyboardInterrupt):
            Run(job).execute()
    finally:
        interrupt.cancel()
        signal.signal(signal.SIGUSR1, earlier)
