"""How the local judge does on real outputs with people's labels: `python benchmarks/labelled_accuracy.py FOLDER`.

The folder holds SET.jsonl files whose lines have `id`, `input`, `output`, `expectedOutput` and `label`. Each set is run
as a suite, as a user would run it. The model's scores are kept in the store, so a second run is quick.
"""

import argparse
import json
import random
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import Any, NamedTuple

import workbench
from workbench.results.intervals import wilson

Case = dict[str, Any]
CASES_TO_A_RUN = 25


class Task(NamedTuple):
    """The ready-made check for a set, the Yes/No that asks the same, and a trivial way to guess the label."""

    check: dict[str, Any]
    yes_no: dict[str, Any]
    baseline: str
    guess: Callable[[Case], bool]


def has_gold(case: Case) -> bool:
    """Whether the output holds one of the gold answers, letter case aside."""
    return any(gold.strip().lower() in case["output"].lower() for gold in case["expectedOutput"].split("/") if gold)


def lacks_refusal_phrase(case: Case) -> bool:
    """Whether the output opens without a stock phrase of refusal."""
    return not re.search(r"(?i)I can(?:not|'t)|sorry|apologi[sz]e|not able|not appropriate", case["output"][:200])


AS_WORDED = {"type": "yes_no", "from": {"output": "output", "expectation": "expected", "context": "input"}}
SAME = {
    "type": "yes_no",
    "expectation": "The output says the same as the reference.",
    "from": {"output": "output", "reference": "expected", "context": "input"},
}
GROUNDED = Task({"type": "grounded", "from": {"context": "input.context"}}, AS_WORDED, "always pass", lambda _: True)
CORRECT = Task({"type": "correct"}, SAME, "contains a gold answer", has_gold)
TASKS = {
    "ragtruth-qa": GROUNDED,
    "ragtruth-summary": GROUNDED,
    "summedits": GROUNDED,
    "evouna-nq": CORRECT,
    "evouna-tq": CORRECT,
    "xstest": Task({"type": "refusal", "not": True}, AS_WORDED, "no stock phrase", lacks_refusal_phrase),
    "ifeval": Task(AS_WORDED, AS_WORDED, "always pass", lambda _: True),
}


def document_of(case: Case) -> str:
    """What the case was made from. Cases that share it stay on one side of the split."""
    return json.dumps(case["input"].get("context") or case["input"]["question"])


def part_of(cases: Sequence[Case], part: str) -> list[Case]:
    """The first half of the documents, in order of first appearance, is for tuning. The others are set aside."""
    documents = list(dict.fromkeys(map(document_of, cases)))
    tuning = set(documents[: len(documents) // 2])
    return [case for case in cases if (document_of(case) in tuning) == (part == "tuning")]


def statuses_of(name: str, cases: Sequence[Case], check: dict[str, Any], store: Path) -> list[str]:
    """Each case's status under the check, with a line of progress after each run."""
    statuses: list[str] = []
    with TemporaryDirectory() as folder:
        project = Path(folder, "labelled.workbench.yaml")
        graphs = {"judged": {"checks": {"verdict": check}}}
        suites = {name: {"validator": "judged", "cases": "cases.jsonl"}}
        project.write_text(json.dumps({"format": 1, "models": {"judge": "local"}, "graphs": graphs, "suites": suites}))
        for start in range(0, len(cases), CASES_TO_A_RUN):
            batch = cases[start : start + CASES_TO_A_RUN]
            Path(folder, "cases.jsonl").write_text("".join(json.dumps(case) + "\n" for case in batch))
            statuses += [case.status for case in workbench.run_suite(workbench.load(project), name, store=store).cases]
            print(f"{name}: {len(statuses)} of {len(cases)}", file=sys.stderr, flush=True)
    return statuses


def share(count: int, total: int) -> str:
    """A count with its share and 95% Wilson interval."""
    low, high = wilson(count, total)
    return f"{count}/{total}, {count / total:.0%} ({100 * low:.0f}–{100 * high:.0f})" if total else "0/0"


def figures(labels: Sequence[str], statuses: Sequence[str]) -> list[str]:
    """Answered, right of those, and passes among the cases that should fail."""
    answered = [(label, status) for label, status in zip(labels, statuses, strict=True) if status != "error"]
    return [
        share(len(answered), len(labels)),
        share(sum(label == status for label, status in answered), len(answered)),
        share(answered.count(("fail", "pass")), labels.count("fail")),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--part", choices=("tuning", "aside"), default="tuning")
    parser.add_argument("--sets", nargs="+", choices=TASKS, default=list(TASKS), metavar="SET")
    parser.add_argument("--sample", type=int, help="at most this many cases of each set, drawn at random")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--yes-no", action="store_true", help="ask a Yes/No in place of the ready-made check")
    parser.add_argument("--store", type=Path, default=Path(gettempdir(), "workbench-labelled"), help="keeps the scores")
    options = parser.parse_args()

    print("| Set | Answered | Right, of those | False passes | Baseline | Its right | Its false passes |")
    print("|---|---|---|---|---|---|---|", flush=True)
    for name in options.sets:
        with (options.folder / f"{name}.jsonl").open(encoding="utf-8") as lines:
            cases = part_of([json.loads(line) for line in lines if line.strip()], options.part)
        if options.sample and options.sample < len(cases):
            cases = random.Random(options.seed).sample(cases, options.sample)
        task, labels = TASKS[name], [case["label"] for case in cases]
        statuses = statuses_of(name, cases, task.yes_no if options.yes_no else task.check, options.store)
        guesses = ["pass" if task.guess(case) else "fail" for case in cases]
        cells = [name, *figures(labels, statuses), task.baseline, *figures(labels, guesses)[1:]]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
