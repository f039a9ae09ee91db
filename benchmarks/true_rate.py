"""How often the true pass rate's interval holds the truth, and how wide it is, by seeded simulation.

python benchmarks/true_rate.py [RUNS_PER_SETTING]
"""

import sys
from collections.abc import Iterator
from functools import cache
from itertools import product
from statistics import fmean
from typing import NamedTuple

import numpy as np

from workbench.results.true_rate import Counted, Stratum

RATES = 0.3, 0.5, 0.7, 0.9, 0.97
JUDGES = {"good": (0.98, 0.95), "lenient": (0.95, 0.7), "poor": (0.75, 0.7), "useless": (0.6, 0.4)}
"""The share of good outputs that each passes, and of bad ones that it fails."""
ERRORS = (0, 0), (0.1, 0.3), (0.3, 0.1)
"""The share of good outputs that get no verdict, and of bad ones."""
LABELS = 30, 60, 300
UNLABELLED = 0, 100, 5000


class Setting(NamedTuple):
    rate: float
    judge: str
    errors: tuple[float, float]
    labels: int
    unlabelled: int


class Outcome(NamedTuple):
    coverage: float
    width: float
    """The mean width, as a share of that of Wilson's interval from the labels alone."""


def samples(setting: Setting, runs: int) -> Iterator[list[int]]:
    """Good and bad among the labelled that pass, the same among the others, and the unlabelled that pass."""
    random = np.random.default_rng([round(setting.rate * 100), setting.labels, setting.unlabelled])
    passes_good, fails_bad = JUDGES[setting.judge]
    good = setting.rate * passes_good * (1 - setting.errors[0])
    bad = (1 - setting.rate) * (1 - fails_bad) * (1 - setting.errors[1])
    labelled = random.multinomial(setting.labels, [good, bad, setting.rate - good, 1 - setting.rate - bad], runs)
    return iter(np.column_stack([labelled, random.binomial(setting.unlabelled, good + bad, runs)]).tolist())


def simulate(setting: Setting, runs: int) -> Outcome:
    """Draw that many sets of cases, and give each its interval."""

    @cache
    def intervals(agreed: int, missed: int, rejected: int, caught: int, passed: int) -> tuple[float, ...]:
        others = Stratum(rejected + caught + setting.unlabelled - passed, rejected, caught)
        counted = Counted(Stratum(agreed + missed + passed, agreed, missed), others)
        return *counted.interval(), *counted.labels_alone()

    low, high, alone_low, alone_high = np.array([intervals(*counts) for counts in samples(setting, runs)]).T
    covered = (low <= setting.rate) & (setting.rate <= high)
    return Outcome(float(covered.mean()), float((high - low).mean() / (alone_high - alone_low).mean()))


def main(runs: int) -> None:
    grid = map(Setting._make, product(RATES, JUDGES, ERRORS, LABELS, UNLABELLED))
    found = {setting: simulate(setting, runs) for setting in grid}
    print(f"{len(found)} settings, {runs:,} runs each. Mean coverage {fmean(o.coverage for o in found.values()):.1%}.")
    for setting in sorted(found, key=lambda setting: found[setting].coverage)[:3]:
        print(f"Least coverage {found[setting].coverage:.1%}: {setting}")
    widest = max(found, key=lambda setting: found[setting].width)
    print(f"Widest, against labels alone, {found[widest].width:.2f}: {widest}")
    print(f"\nWidth against labels alone, with no errors and 5,000 unlabelled, for {LABELS} labels:")
    print(" " * 8, *(f"{rate:<15}" for rate in RATES))
    for judge in JUDGES:
        cells = (" ".join(f"{found[rate, judge, (0, 0), n, 5000].width:.2f}" for n in LABELS) for rate in RATES)
        print(f"{judge:<8}", "  ".join(cells))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 4000)
