"""A judge that fails 30% of calls in mixed ways. Usage: python -m benchmarks.stress.faulty_judge [CASES] [SEED]"""

import faulthandler
import json
import os
import random
import re
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import workbench
from tests.model_server import Answer, ModelServer, Seen
from tests.private import isolate

SHARE = 0.3
TIMEOUT_SECONDS, HANG_SECONDS = 10, 300
JUDGES = ["openai:test", "anthropic:test", "openai:first, anthropic:second"]


class Kind(NamedTuple):
    """A check, the replies that fail and pass it, and replies that give no verdict though they lean to one."""

    check: dict[str, str]
    replies: tuple[str, str]
    unclear: list[str]


KINDS = [
    Kind({"type": "yes_no", "expectation": "It is right."}, ("NO", "YES"), ["YES or NO, it is hard to say."]),
    Kind(
        {"type": "rubric", "criteria": "It is clear."},
        ("It is muddled.\n2", "It is clear.\nScore: 5"),
        ["It is clear.\n9", "It is clear.\n4/10", "Score: 1\nOn reflection:\nScore: 5", "It makes 5 points.", "4 or 5"],
    ),
    Kind(
        {"type": "grounded"},
        ("1: SUPPORTED by 1\n2: UNSUPPORTED - not there", "1: SUPPORTED by 1\n2: SUPPORTED by 1"),
        [
            "1: SUPPORTED by 1",
            "1: SUPPORTED by 1\n2: SUPPORTED by 7",
            "1: SUPPORTED\n2: SUPPORTED",
            "1: SUPPORTED by 1\n2: SUPPORTED by 1\n2: UNSUPPORTED - no",
            "1: SUPPORTED by 1\n2: SUPPORTED by 1\n3: UNSUPPORTED - no",
        ],
    ),
]


def faults(wrong: str, unclear: list[str]) -> list[Answer]:
    """Where a fault can carry text, it carries the wrong verdict."""
    return [
        *(Answer(wrong, status=status) for status in (429, 500, 502, 503, 529)),
        Answer(reset=True),
        Answer(hang=True),
        Answer(body=f"<html>{wrong}</html>"),
        Answer(body=b"\xff\xfe\x00" + wrong.encode()),
        Answer(body=f'{{"choices": [{{"message": {{"content": {json.dumps(wrong)}'),
        Answer(body={"choices": [], "content": wrong}),
        Answer(body={"error": {"message": wrong}}),
        Answer(wrong, headers={"content-encoding": "gzip"}),
        Answer(wrong, cut_off=True),
        Answer(wrong, refused=True),
        Answer(thinking=wrong),
        Answer(""),
        *map(Answer, unclear),
    ]


class Faulty:
    """A call's fate depends on its case and its turn alone, so the order of the calls does not matter.

    Odd cases deserve to pass.
    """

    def __init__(self, kind: Kind, seed: str) -> None:
        self.kind, self.seed, self.share = kind, seed, SHARE
        self.calls, self.faults, self.answered = Counter(), [], set()

    def __call__(self, seen: Seen) -> Answer:
        number = int(re.search(r"item-(\d+)", seen.prompt)[1])
        self.calls[number] += 1
        chance = random.Random(f"{self.seed} {number} {self.calls[number]}")
        right, wrong = self.kind.replies[number % 2], self.kind.replies[1 - number % 2]
        if chance.random() < self.share:
            self.faults.append(number)
            return chance.choice(faults(wrong, self.kind.unclear))
        self.answered.add(number)
        return Answer(right)


def project_in(folder: Path, kind: Kind, models: str, count: int) -> Path:
    cases = [
        {"output": f"We sell item-{n}. It ships on Monday.", "context": "All ships on Monday."} for n in range(count)
    ]
    graphs, suites = {"main": {"checks": {"check": kind.check}}}, {"suite": {"validator": "main", "cases": cases}}
    path = folder / "test.workbench.yaml"
    path.write_text(json.dumps({"format": 1, "models": {"judge": models}, "graphs": graphs, "suites": suites}), "utf-8")
    return path


def holds(kind: Kind, models: str, count: int, seed: int) -> bool:
    title = f"{kind.check['type']} by {models}"
    judge, deserved = Faulty(kind, f"{title} {seed}"), [("fail", "pass")[number % 2] for number in range(count)]
    with ModelServer(judge) as server, TemporaryDirectory() as folder:
        endpoints = json.dumps({provider: {"timeout": TIMEOUT_SECONDS} for provider in ("openai", "anthropic")})
        os.environ |= server.environment | {"no_proxy": "127.0.0.1", "WORKBENCH_ENDPOINTS": endpoints}
        project = workbench.load(project_in(Path(folder), kind, models, count))
        result = workbench.run_suite(project, "suite", concurrency=16)
        calls = judge.calls.total()
        verdicts = {item.position: item.status for item in result.cases if item.status != "error"}
        wrong = [n for n, status in verdicts.items() if status != deserved[n] or n not in judge.answered]
        scored = [item for item in result.cases if item.status == "error" and item.checks[0].score is not None]
        lost = judge.answered - verdicts.keys()
        judge.share = 0
        again = workbench.run_suite(project, "suite", concurrency=16)
    mended = [item.status for item in again.cases] == deserved
    print(
        f"{title}: {len(judge.faults)} of {calls} calls failed; {len(verdicts)} verdicts, {result.errors} errors, "
        f"{len(wrong)} wrong, {len(scored)} errors with a score, {len(lost)} answers lost; "
        f"with the same cache and a sound server, {'all right' if mended else f'FAILED: {again}'}",
        flush=True,
    )
    for item in [*(result.cases[n] for n in lost), *(item for item in again.cases if item.status == "error")]:
        print(f"  Case {item.position}: {item.faults()[0].reason}")
    return len(result.cases) == count and mended and not (wrong or scored or lost)


def main(count: int = 500, seed: int = 1) -> int:
    failures = 0
    for kind in KINDS:
        for models in JUDGES:
            faulthandler.dump_traceback_later(HANG_SECONDS + count / 10, exit=True)
            failures += not holds(kind, models, count, seed)
    return failures


if __name__ == "__main__":
    isolate()
    sys.exit(main(*map(int, sys.argv[1:])))
