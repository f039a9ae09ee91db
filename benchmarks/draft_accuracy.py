"""How drafted validators do on real outputs with people's labels: `python benchmarks/draft_accuracy.py FOLDER`.

The folder and its split are those of labelled_accuracy.py. A validator is drafted from a seeded sample of each set's
tuning part. It is then run on the tuning part's other documents, or with `--part aside` on those that are set aside.
"""

import argparse
import json
import random
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

from labelled_accuracy import TASKS, Case, document_of, part_of, share

import workbench
from workbench.analysis.drafting.result import Figures

SETS = [*TASKS, "tau-airline"]


def some(cases: Sequence[Case], count: int | None, seed: int) -> list[Case]:
    """At most so many, drawn at random."""
    return random.Random(seed).sample(cases, min(count or len(cases), len(cases)))


def saved(cases: Sequence[Case], path: Path) -> Path:
    """The path, once it holds the cases."""
    path.write_text("".join(json.dumps(case) + "\n" for case in cases), encoding="utf-8")
    return path


def row(labelled: Sequence[Case], unseen: Sequence[Case], store: Path) -> list[str]:
    """The checks, what cross-validation promised, and what they do on the unseen cases."""
    with TemporaryDirectory() as folder:
        project = Path(folder, "drafted.workbench.yaml")
        draft = workbench.draft_validator(saved(labelled, Path(folder, "labelled.jsonl")), project, store=store)
        if not draft:
            return [" ".join(["No validator.", *draft.not_tried]), "", "", "", "", ""]
        results = []
        if unseen:
            cases = saved(unseen, Path(folder, "unseen.jsonl"))
            results = workbench.run_suite(workbench.load(project), "drafted", cases=cases, store=store).cases
    found = Figures.of((case["label"], result.status) for case, result in zip(unseen, results, strict=True))
    return [
        " ".join([", ".join(check.name for check in draft.checks), *draft.not_tried]),
        f"{draft.figures.catches}/{draft.figures.failures}",
        f"{draft.figures.false_alarms}/{draft.figures.good}",
        share(found.catches, found.failures),
        share(found.false_alarms, found.good),
        share(found.abstentions, len(unseen)),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--part", choices=("tuning", "aside"), default="tuning", help="what the validator is run on")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS, metavar="SET")
    parser.add_argument("--labels", type=int, default=40, help="how many cases to draft from (%(default)s)")
    parser.add_argument("--sample", type=int, help="run it on at most this many cases of each set, drawn at random")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--store", type=Path, default=Path(gettempdir(), "workbench-labelled"), help="keeps the scores")
    options = parser.parse_args()

    print("| Set | Checks | Cross-validated catches | And false alarms | Catches | False alarms | Errors |")
    print("|---|---|---|---|---|---|---|", flush=True)
    for name in options.sets:
        with (options.folder / f"{name}.jsonl").open(encoding="utf-8") as lines:
            cases = [json.loads(line) for line in lines if line.strip()]
        labelled = some(part_of(cases, "tuning"), options.labels, options.seed)
        seen = set(map(document_of, labelled))
        unseen = [case for case in part_of(cases, options.part) if document_of(case) not in seen]
        cells = row(labelled, some(unseen, options.sample, options.seed), options.store)
        print(f"| {' | '.join([name, *cells])} |", flush=True)


if __name__ == "__main__":
    main()
