"""The local judge's speed, memory and verdicts, beside those of the numpy pass that it once had.

That pass is read from the repository's history. Each part runs in a process of its own, so that its peak of memory is
its own, with an empty cache folder. It needs Linux or macOS.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from unittest.mock import patch

from msgspec import UNSET

from workbench.checks.local_judge.decide import decide
from workbench.checks.question import Question
from workbench.document.folders import HOME_VARIABLE
from workbench.models.local import files
from workbench.models.local.model import LocalModel

HERE = Path(__file__).parent
NUMPY_PASS = "3b86583:workbench/models/local/deberta.py"
CASE_FILES = [HERE / "judge" / "tuning.jsonl", HERE / "judge" / "checking.jsonl"]
SENTENCE = "Many other things happened in the town that year, and few were good. "
CLAIM = "The shop is open on Sundays."
TIMED = {"25 tokens": (SENTENCE, 15), "100 tokens": (SENTENCE * 6, 7), "400 tokens": (SENTENCE * 26, 3)}


def numpy_network(folder, end_if_stopped):
    """The earlier pass, in the shape of today's Network."""
    source = subprocess.run(["git", "show", NUMPY_PASS], cwd=HERE, check=True, capture_output=True).stdout
    names = {}
    exec(source, names)
    return names["Deberta"](folder / "model.safetensors", json.loads((folder / "config.json").read_bytes()))


def timed(work, *arguments):
    """Seconds on the clock, and of CPU."""
    clock, cpu = time.perf_counter(), time.process_time()
    work(*arguments)
    return time.perf_counter() - clock, time.process_time() - cpu


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def build(folder):
    seconds, _ = timed(lambda: LocalModel(folder).score(SENTENCE, CLAIM))
    return seconds, peak_megabytes()


def measure(folder, cases, with_numpy):
    if with_numpy:
        patch("workbench.models.local.network.Network", numpy_network).start()
    times = {"load": timed(lambda: LocalModel(folder).score(SENTENCE, CLAIM))}
    model = LocalModel(folder)
    for name, (premise, repeats) in TIMED.items():
        clock, cpu = zip(*(timed(model.score, premise, CLAIM) for _ in range(repeats)), strict=True)
        times[name] = median(clock), median(cpu)
    # The window's full length sets the peak of memory.
    model.score("word " * (model.room - model.count_tokens(CLAIM) - 1), CLAIM)
    decisions = []
    with TemporaryDirectory() as scores:
        remembering = LocalModel(folder, Path(scores))
        questions = [Question(*(case.get(part, UNSET) for part in Question._fields)) for case in cases]
        times["all cases"] = timed(lambda: decisions.extend(decide(each, lambda: remembering) for each in questions))
    return SimpleNamespace(times=times, peak=peak_megabytes(), decisions=decisions)


def apart(work, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(work, *arguments).result()


def report(old, new, cases):
    print(f"{'seconds':<12}{'numpy':>9}{'onnx':>9}{'ratio':>7}{'numpy CPU':>12}{'onnx CPU':>10}{'ratio':>7}")
    for name, (clock, cpu) in new.times.items():
        old_clock, old_cpu = old.times[name]
        on_the_clock = f"{old_clock:>9.2f}{clock:>9.2f}{old_clock / clock:>7.1f}"
        print(f"{name:<12}{on_the_clock}{old_cpu:>12.2f}{cpu:>10.2f}{old_cpu / cpu:>7.1f}")
    print(f"{'peak, MB':<12}{old.peak:>9.0f}{new.peak:>9.0f}")
    compared = list(zip(cases, old.decisions, new.decisions, strict=True))
    changed = [(case, before, after) for case, before, after in compared if before.passed is not after.passed]
    scored = sum(before.margin is not None for before in old.decisions)
    print(f"Verdicts changed: {len(changed)} of {len(cases)} cases, of which {scored} have a margin from the model")
    for case, before, after in changed:
        print(f"  {case['id']}: {before.passed} at {before.margin}, now {after.passed} at {after.margin}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, help="the model's folder; by default the downloaded copy")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="judge only every Nth case")
    options = parser.parse_args()
    folder = options.folder or files.download(lambda done: None, threading.Event())
    lines = [line for path in CASE_FILES for line in path.read_bytes().splitlines()]
    cases = [json.loads(line) for line in lines[:: options.every]]
    with TemporaryDirectory() as home:
        os.environ[HOME_VARIABLE] = home
        print("First use, with the build: {:.1f} s, peak {:.0f} MB".format(*apart(build, folder)), flush=True)
        report(apart(measure, folder, cases, True), apart(measure, folder, cases, False), cases)


if __name__ == "__main__":
    main()
