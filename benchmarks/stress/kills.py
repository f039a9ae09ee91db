"""Kills runs, saves and imports at random moments. Usage: python -m benchmarks.stress.kills [KILLS] [SEED]

Each victim is forked from this process, which has imported the product and starts no thread, so a kill is cheap.
"""

import json
import multiprocessing
import os
import random
import shutil
import signal
import sys
import zlib
from collections import Counter
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout, suppress
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from tests.model_server import Answer, ModelServer, Seen
from tests.private import isolate, private_variables
from tests.projects import ROOT, write_records
from workbench.analysis.labelling.edits import set_label
from workbench.cases.files import read_cases
from workbench.cli import main as cli
from workbench.runs.store import FOLDER, Store
from workbench.workspace.editing import Workspace

FORK = multiprocessing.get_context("fork")
PROJECT = "test.workbench.yaml"
STEPS = 6
EXACT = {"same": {"type": "compare"}, "short": {"type": "length", "max": 8}}
JUDGED = {"right": {"type": "yes_no", "expectation": "It is right.", "replies": "every"}}
TRACES = ["langsmith-runs.jsonl", "otel-genai.otlp.json", "openai-chat.jsonl"]


class Server(ModelServer):
    def handle_error(self, *request: object) -> None:
        """A killed client leaves half a request."""


def model(seen: Seen) -> Answer:
    """A reply depends on all that was asked, so a lost turn changes it. The delay makes cases finish out of turn."""
    chance = random.Random(zlib.crc32(f"{seen.body['model']} {seen.prompt}".encode()))
    replies = ["YES", "NO", "Perhaps."] if seen.body["model"] == "judge" else [f"Reply {chance.random()}"]
    return Answer(chance.choice(replies), delay=chance.random() / 20)


def lay_out(folder: Path, name: str, records: list[dict], checks: dict, **suite: object) -> None:
    write_records(folder / name, records)
    suites = {"suite": {"validator": "main", "cases": name, **suite}}
    parts = {"models": {"judge": "openai:judge"}, "graphs": {"main": {"checks": checks}}, "suites": suites}
    lines = [f"{key}: {json.dumps(part)}\n" for key, part in parts.items()]
    (folder / PROJECT).write_text("".join(["format: 1\n", *lines]), encoding="utf-8")


def recorded(count: int, name: str, checks: dict, folder: Path) -> None:
    records = [{"id": f"c{n}", "output": f"item {n}", "expected": f"item {n - n % 3}"} for n in range(count)]
    lay_out(folder, name, records, checks)


def conversations(folder: Path) -> None:
    records = [{"id": f"c{n}", "turns": [f"Hello {n}", "And then?"]} for n in range(6)]
    target = {"prompt": "Be brief. {{value}}"}
    variants = {name: {"target": target, "models": {"writer": f"openai:{name}"}} for name in ("old", "new")}
    lay_out(folder, "cases.jsonl", records, JUDGED, variants=variants)


def sources(folder: Path) -> None:
    for name in TRACES:
        shutil.copy(ROOT / "tests/cases/traces" / name, folder)
    for number in range(2):
        tests = [{"vars": {"q": n}, "assert": [{"type": "contains", "value": f"{n + number}"}]} for n in range(5)]
        config = {"prompts": ["A {{q}}", "B {{q}}"], "providers": ["echo"], "tests": tests}
        (folder / f"config{number}.json").write_text(json.dumps(config), encoding="utf-8")


def command(*arguments: object) -> None:
    with Path(os.devnull).open("w", encoding="utf-8") as nowhere, redirect_stdout(nowhere), redirect_stderr(nowhere):
        status = cli.run(list(map(str, arguments)))
    assert status != cli.COULD_NOT_START, f"The command could not start: {arguments}"


def resume(folder: Path) -> None:
    os.environ.update(private_variables(folder / "home"))
    command("run", folder / PROJECT, "--resume", "--concurrency", 4)


def label(name: str, folder: Path, step: int) -> None:
    """Changes both the project and its case file."""
    workspace = Workspace()
    project = replace(workspace.open(folder / PROJECT), description=f"Step {step}")
    case = list(read_cases(folder / name))[step]
    check = "same" if step % 2 else None
    labelled = set_label(project, "suite", case, case.output, "fail", check=check, note=f'Not "so", {step}\nat all')
    workspace.save(labelled, folder / PROJECT)


def import_traces(folder: Path, step: int) -> None:
    command("import", folder / TRACES[step % len(TRACES)], "-o", folder / "cases.jsonl", "--force")


def import_config(folder: Path, step: int) -> None:
    command("import", folder / f"config{step % 2}.json", "-o", folder / PROJECT, "--force")


def killed(work: Callable[[], object], seconds: float | None = None) -> bool:
    """Does the work in another process, and kills it if it lasts that long."""
    process = FORK.Process(target=work)
    process.start()
    process.join(seconds)
    process.kill()
    process.join()
    assert process.exitcode in (0, -signal.SIGKILL), "The work failed."
    return bool(process.exitcode)


def import_for(work: Callable[[], object]) -> None:
    """Imports here what the work imports on first use, so that the kills land in the work itself."""
    with TemporaryDirectory() as folder:
        names = Path(folder, "names")
        killed(lambda: (work(), names.write_text("\n".join(sys.modules), encoding="utf-8")))
        for name in names.read_text(encoding="utf-8").split():
            with suppress(ImportError):
                import_module(name)


def seconds_for(work: Callable[[], object]) -> float:
    started = perf_counter()
    killed(work)
    return perf_counter() - started


def stored(folder: Path) -> dict[tuple[str, int], object]:
    """Each stored case of the one run, whose counts must agree with them."""
    with Store(folder / FOLDER) as store:
        runs = list(store.runs("test"))
        if not runs:
            return {}
        (run,) = runs
        judged = [pair for part in range(len(run.snapshot.suites)) for pair in store.judged(run.id, part)]
    assert run.state != "running", "A killed run is still held."
    statuses = Counter(result.status for result, _ in judged)
    assert statuses == Counter({"pass": run.tally.passed, "fail": run.tally.failed, "error": run.tally.errors})
    cases = {
        (result.suite, result.position): (
            result.status,
            result.checks,
            evidence.case,
            evidence.made,
            evidence.reported.get("messages"),
            evidence.validator is None,
        )
        for result, evidence in judged
    }
    assert len(cases) == len(judged), "A case is stored twice."
    return cases


def kill_runs(fresh: Callable[[], Path], count: int, chance: random.Random) -> Counter[str]:
    """Each run is killed and resumed until it ends. What is stored only grows, and is what an unbroken run stores."""
    import_for(partial(resume, fresh()))
    span = seconds_for(partial(resume, folder := fresh()))
    unbroken, moments = stored(folder), Counter()
    assert {"pass", "fail"} <= {status for status, *_ in unbroken.values()}, "The unbroken run judged nothing."
    while moments.total() < count:
        folder, before = fresh(), {}
        while before != unbroken:
            seconds = chance.uniform(0, span) if moments.total() < count else None
            was_killed = killed(partial(resume, folder), seconds)
            now = stored(folder)
            assert before.keys() <= now.keys(), "A stored case was lost."
            assert all(now[key] == unbroken[key] for key in now), "A case differs from that of the unbroken run."
            assert was_killed or now == unbroken, "The resumed run lacks cases."
            if was_killed:
                moments["all stored" if now == unbroken else "part stored" if now else "nothing stored"] += 1
            before = now
    return moments


def contents(folder: Path) -> dict[str, bytes]:
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.suffix != ".tmp"}


def kill_steps(
    step: Callable[[Path, int], None], fresh: Callable[[], Path], count: int, chance: random.Random
) -> Counter[str]:
    """Each file is as the last finished step left it, or as the next one does. Doing that step again mends all."""
    finished = FORK.RawValue("i")

    def work(folder: Path) -> None:
        for number in range(STEPS):
            step(folder, number)
            finished.value = number + 1

    states, moments = [contents(folder := fresh())], Counter()
    for number in range(STEPS):
        step(folder, number)
        states.append(contents(folder))
        assert states[-1] != states[-2], "A step changed nothing."
    span = seconds_for(partial(work, fresh()))
    while moments.total() < count:
        folder, finished.value = fresh(), 0
        if not killed(partial(work, folder), chance.uniform(0, span)) or finished.value == STEPS:
            continue
        now, (old, new) = contents(folder), states[finished.value : finished.value + 2]
        assert all(now.get(name) in (old.get(name), new.get(name)) for name in now | old), "A file is torn or lost."
        moments["left a temporary file" if any(folder.glob("*.tmp")) else "left none"] += 1
        step(folder, finished.value)
        assert contents(folder) == new, "The step cannot be done again."
    return moments


# Each kind's share of the kills in percent, its files, and how it is killed.
KINDS = {
    "exact runs": (15, partial(recorded, 2000, "cases.jsonl", EXACT), kill_runs),
    "judged runs": (10, partial(recorded, 24, "cases.jsonl", JUDGED), kill_runs),
    "runs with variants and turns": (25, conversations, kill_runs),
    **{
        f"saves of labels in {name}": (
            15,
            partial(recorded, 50, name, EXACT),
            partial(kill_steps, partial(label, name)),
        )
        for name in ("cases.jsonl", "cases.csv")
    },
    "imports of traces": (10, sources, partial(kill_steps, import_traces)),
    "imports from promptfoo": (10, sources, partial(kill_steps, import_config)),
}


def emptied(folder: Path, fill: Callable[[Path], None]) -> Path:
    shutil.rmtree(folder)
    folder.mkdir()
    fill(folder)
    return folder


def main(kills: int = 1000, seed: int = 1) -> None:
    isolate()
    chance, server = random.Random(seed), Server(model)
    os.environ |= server.environment | {"no_proxy": "127.0.0.1"}
    serving = FORK.Process(target=server.serve_forever)
    serving.start()
    try:
        for kind, (share, fill, kill) in KINDS.items():
            with TemporaryDirectory() as folder:
                moments = kill(partial(emptied, Path(folder), fill), kills * share // 100, chance)
            print(f"{kind}: {moments.total()} kills, no fault: {dict(moments)}", flush=True)
    finally:
        serving.kill()
        serving.join()
    print(f"{sum(os.times()[:4]):.0f} s of CPU")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
