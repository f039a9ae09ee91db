import json
import os
import random
import signal
import subprocess
import sys
import time

import pytest

from tests.projects import SAME, case, command, write_project
from workbench.runs.store import Store

APP = """
import os, time
def answer(case):
    with open("calls", "a") as calls:
        print(case["value"], file=calls)
    while case["value"] == 5 and os.path.exists("hold"):
        time.sleep(0.02)
    return case["value"] % 3 and case["value"]
"""
CASES = [{"input": number, "expected": number, "tags": ["odd"] * (number % 2)} for number in range(1, 9)]
UNBROKEN = ["pass", "pass", "fail"] * 2 + ["pass", "pass"]


@pytest.fixture
def path(tmp_path):
    (tmp_path / "app.py").write_text(APP)
    return write_project(tmp_path, SAME, CASES, target={"python": "app.py:answer"})


def calls(path):
    return (path.parent / "calls").read_text().split()


def report(*arguments):
    return json.loads(command("run", *arguments, "--json", "--concurrency", 1).stdout)


def statuses(found):
    return [item["status"] for item in found["cases"]]


def held_at_the_fifth(path):
    (path.parent / "hold").touch()
    line = [sys.executable, "-m", "workbench", "run", path, "--concurrency", "1"]
    process = subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    with Store(path.parent / ".workbench") as store:
        while [run.tally.done for run in store.runs("test")] != [4]:
            time.sleep(0.02)
    return process


@pytest.mark.skipif(os.name != "posix", reason="sends signals")
@pytest.mark.parametrize("way", ["SIGINT", "SIGKILL"])
def test_a_stopped_run_is_finished_without_repeating_a_case(path, way):
    with held_at_the_fifth(path) as process:
        assert "running" in command("runs", path).stdout
        assert "still going on" in command("runs", path, "--delete", 1).stderr
        process.send_signal(getattr(signal, way))
    (path.parent / "hold").unlink()
    resumed = report(path, "--resume")
    assert (resumed["run"], resumed["passed"], statuses(resumed)) == ("1", 6, UNBROKEN)
    assert calls(path) == list("123455678")
    assert report(path, "--resume")["run"] == "2"


def test_a_run_is_not_resumed_on_other_cases(path):
    with held_at_the_fifth(path) as process:
        process.kill()
    (path.parent / "hold").unlink()
    path.write_text(path.read_text().replace('"expected": 1', '"expected": 9'))
    done = command("run", path, "--resume")
    assert "its cases changed" in done.stderr
    assert "5 passed, 3 failed of 8 (run 2)" in done.stdout


@pytest.mark.skipif(os.name != "posix", reason="limits the size of files")
def test_a_full_disk_stops_the_run_and_it_resumes(tmp_path):
    texts = [random.Random(number).randbytes(400).hex() for number in range(4000)]
    (tmp_path / "cases.jsonl").write_text("".join(json.dumps(case(text, text)) + "\n" for text in texts))
    path = write_project(tmp_path, SAME, "cases.jsonl")
    limited = "import resource, sys; resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20,) * 2)"
    limited += "; from workbench.__main__ import main; sys.exit(main())"
    done = subprocess.run([sys.executable, "-c", limited, "run", path], capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert "The store cannot be used" in done.stderr
    assert "not run of 4000" in done.stdout
    assert "4000 passed of 4000 (run 1)" in command("run", path, "--resume").stdout


def test_parts_of_a_suite_run_again(path):
    report(path)
    for options, ids in (["--rerun", "failed"], "36"), (["--tag", "ODD"], "1357"), (["--case", 2, "--case", 8], "28"):
        assert [item["id"] for item in report(path, *options)["cases"]] == list(ids)
    for options in ["--rerun", "errors"], ["--tag", "none"], ["--case", 2, "--case", 99]:
        assert command("run", path, *options).returncode == 2


def test_outputs_are_judged_again_with_no_target_called(path):
    assert statuses(report(path)) == UNBROKEN
    path.write_text(path.read_text().replace('"expected": 3', '"expected": 0'))
    assert statuses(report(path, "--rejudge", 1)) == ["pass"] * 5 + UNBROKEN[5:]
    assert len(calls(path)) == 8


def test_errors_count_against_the_minimum_pass_rate(tmp_path):
    path = write_project(tmp_path, SAME, [case(1, 1)] * 3 + [{"output": 1}])
    for rate, status in ("75%", 0), (0.76, 1), (0, 2), (75, 2):
        (tmp_path / "rate.workbench.yaml").write_text(f"{path.read_text()}    min_pass_rate: {rate}\n")
        assert command("run", tmp_path / "rate.workbench.yaml").returncode == status


def test_several_commands_share_a_new_store_and_old_runs_are_pruned(tmp_path):
    path = write_project(tmp_path, SAME, [case(1, 1)] * 50)
    line = [sys.executable, "-m", "workbench", "run", path]
    processes = [subprocess.Popen(line, stdout=subprocess.DEVNULL) for _ in range(4)]
    assert [process.wait() for process in processes] == [0] * 4
    assert [line.split()[0] for line in command("runs", path, "--keep", 2).stdout.splitlines()] == ["4", "3"]
