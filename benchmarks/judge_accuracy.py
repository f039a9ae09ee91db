"""How often the local judge answers, and how often rightly: `python benchmarks/judge_accuracy.py FILE...`."""

import argparse
import json
import sys
import threading
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

from msgspec import UNSET

from workbench.checks.local_judge.decide import decide
from workbench.checks.question import Question
from workbench.models.local import files
from workbench.models.local.model import LocalModel


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="JSON Lines with id, output, expectation and holds")
    parser.add_argument("--folder", type=Path, help="the model's folder; by default the downloaded copy")
    parser.add_argument("--misses", action="store_true", help="also list wrong answers and abstentions")
    options = parser.parse_args()

    @cache
    def model() -> LocalModel:
        if not options.folder and not files.downloaded():
            print(f"Downloading {files.NAME} ({files.DOWNLOAD_BYTES / 1e6:.0f} MB)", file=sys.stderr)
        return LocalModel(options.folder or files.download(lambda done: None, threading.Event()))

    kinds: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for path in options.files:
        for case in map(json.loads, filter(str.strip, path.read_text(encoding="utf-8").split("\n"))):
            decision = decide(Question(*(case.get(part, UNSET) for part in Question._fields)), model)
            kinds[case["id"].rpartition("-")[0]].update(
                cases=1,
                answered=int(decision.passed is not None),
                right=int(decision.passed is case["holds"]),
                false=int(not case["holds"]),
                false_passes=int(decision.passed is True and not case["holds"]),
            )
            if options.misses and decision.passed is not case["holds"]:
                print(f"{case['id']} holds={case['holds']} margin={decision.margin}", *decision.reason.splitlines())

    print(f"{'kind':<10}{'answered':>20}{'right':>20}{'false passes':>20}")
    for kind, count in [*kinds.items(), ("all", sum(kinds.values(), Counter()))]:
        pairs = (("answered", "cases"), ("right", "answered"), ("false_passes", "false"))
        cells = (f"{count[part]}/{count[whole]} ({count[part] / (count[whole] or 1):.0%})" for part, whole in pairs)
        print(f"{kind:<10}" + "".join(f"{cell:>20}" for cell in cells))


if __name__ == "__main__":
    main()
