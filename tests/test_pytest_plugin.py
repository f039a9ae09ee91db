import json
import os
import subprocess
import sys

import pytest

from tests.model_server import Answer
from tests.projects import JUDGED, SAME, case, write_project
from workbench.runs.store import Store

CASES = [
    {"id": "good", **case("a", "a")},
    {"id": "bad", "tags": ["slow"], **case("a", "b")},
    {"id": "odd", "output": 1},
]
SPY = """
import json, sys
def pytest_unconfigure():
    json.dump([name for name in sys.modules if name.startswith(("workbench", "PySide6"))], open("modules.json", "w"))
"""


def run_pytest(folder, *arguments):
    (folder / "conftest.py").write_text(SPY)
    # `-p workbench` finds the entry point. The other plugins here are left out, since pytest-qt loads Qt.
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "DISPLAY": "", "QT_QPA_PLATFORM": "none"}
    line = [sys.executable, "-m", "pytest", "-p", "workbench", "-q", *arguments]
    done = subprocess.run(line, cwd=folder, env=environment, capture_output=True, encoding="utf-8")
    return done.returncode, done.stdout


def modules(folder):
    return set(json.loads((folder / "modules.json").read_text()))


def totals(folder):
    with Store(folder) as store:
        return [run.tally.total for run in store.runs("test")]


def test_unasked_it_collects_and_imports_nothing(tmp_path):
    write_project(tmp_path, SAME, CASES)
    assert run_pytest(tmp_path)[0] == pytest.ExitCode.NO_TESTS_COLLECTED
    assert modules(tmp_path) == {"workbench", "workbench.pytest_plugin"}


@pytest.mark.parametrize("asking", ["--workbench", "test.workbench.yaml", "-oworkbench=true"])
def test_each_case_is_a_test_of_one_run(tmp_path, asking):
    write_project(tmp_path, SAME, CASES)
    status, printed = run_pytest(tmp_path, asking)
    assert status == 1 and "1 failed, 1 passed, 1 error" in printed
    assert "FAILED test.workbench.yaml::suite::bad" in printed and "ERROR test.workbench.yaml::suite::odd" in printed
    assert "Output: a\nExpected: b" in printed
    assert totals(tmp_path / ".workbench") == [3]
    assert "PySide6" not in modules(tmp_path)


@pytest.mark.parametrize("selection", [("--workbench", "-k", "slow"), ("test.workbench.yaml::suite::bad",)])
def test_only_selected_cases_are_paid_for(tmp_path, model_server, selection):
    write_project(tmp_path, JUDGED, CASES)
    status, _ = run_pytest(tmp_path, *selection, "--workbench-model=openai:other", "--workbench-store=kept")
    assert status == 0 and totals(tmp_path / "kept") == [1]
    assert [seen.body["model"] for seen in model_server.requests] == ["other"]


@pytest.mark.parametrize(("rate", "status", "summary"), [(0.3, 0, "1 passed, 2 xfailed"), (0.5, 1, "1 failed")])
def test_the_minimum_pass_rate_decides(tmp_path, rate, status, summary):
    path = write_project(tmp_path, SAME, CASES)
    path.write_text(path.read_text() + f"    min_pass_rate: {rate}\n")
    found, printed = run_pytest(tmp_path, "--workbench")
    assert found == status and summary in printed


@pytest.mark.parametrize(
    ("nodes", "cases", "cause"),
    [(SAME, [], "has no cases"), (JUDGED, CASES, "OPENAI_API_KEY"), ("a: [", CASES, "test.workbench.yaml:")],
)
def test_a_suite_that_cannot_start_is_an_error(tmp_path, nodes, cases, cause):
    write_project(tmp_path, nodes, cases)
    status, printed = run_pytest(tmp_path, "--workbench")
    assert status in (1, 2) and cause in printed and "error" in printed.splitlines()[-1]


def test_cases_that_a_stopped_run_left_are_errors(tmp_path, model_server):
    model_server.script = Answer(status=401)
    path = write_project(tmp_path, JUDGED, [case("a"), case("b")])
    path.write_text(path.read_text() + "    min_pass_rate: 0.1\n")
    status, printed = run_pytest(tmp_path, "--workbench")
    assert status == 1 and "Not run." in printed and "2 errors" in printed


def test_under_xdist_a_suite_still_runs_once(tmp_path):
    write_project(tmp_path, SAME, CASES)
    status, printed = run_pytest(tmp_path, "--workbench", "-p", "xdist", "-n", "2")
    assert status == 1 and "1 passed, 1 failed, 1 error of 3" in printed
    assert totals(tmp_path / ".workbench") == [3]
