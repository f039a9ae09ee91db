"""The pass rate that a person would find, from a judge's verdicts on every case and a random sample of labels."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from math import hypot, sqrt
from typing import TypeAlias

import msgspec

from workbench.results.intervals import Z, percent, percent_range, wilson

FEW_LABELS = 30
"""The interval's coverage is measured from this many labels up."""

# A little over the usual 1.96, since with few labels coverage moves in steps, and some of them fall short.
_Z = 2.0
# Always taking the narrower of two intervals would favour lucky samples, so the judge's has this much leeway.
_TOLERATED = 1.05


class TrueRate(msgspec.Struct, frozen=True):
    estimate: float
    low: float
    high: float
    """The ends of the 95% interval."""
    raw: float
    """The share of the same cases that the judge passed."""
    cases: int
    labels: int
    stale: int
    """Labels of the sample that were given for other outputs."""
    labels_alone: tuple[float, float]
    """The interval without the judge."""
    more_labels: int | None
    """About how many more would halve the interval. None where labelling every case would not."""
    fitted: bool = False
    """The validator learned from the labels, so its verdicts were not used."""

    @property
    def figure(self) -> str:
        """The estimate with its interval."""
        return f"{percent(self.estimate)} (95% interval {percent_range((self.low, self.high))})"

    @property
    def advice(self) -> str:
        """What would make it surer."""
        if self.stale:
            return f"Stale labels ({self.stale:,}) widen the interval. Label those outputs again."
        if self.more_labels is None:
            return "Halving the interval needs more cases, not only more labels."
        return f"About {self.more_labels:,} more labels would halve the interval."

    @property
    def basis(self) -> str:
        """The labels that it rests on."""
        labels = "1 random label" if self.labels == 1 else f"{self.labels:,} random labels"
        if self.fitted:
            labels += " alone, as the validator learned from them"
        return f"only {labels}" if self.labels < FEW_LABELS else labels

    @property
    def finding(self) -> str:
        """The estimate beside the raw rate."""
        return f"True pass rate {self.figure} from {self.basis}; the raw rate is {percent(self.raw)}."

    def __str__(self) -> str:
        return f"{self.finding} {self.advice}"


TrueRates: TypeAlias = dict[str | None, TrueRate]
"""By check, and under None for the whole output. Only those with random labels are there."""


@dataclass
class Stratum:
    """The cases that the judge passed, or those that it did not."""

    cases: int = 0
    good: float = 0
    bad: float = 0
    """How many of them the sample labels pass, and fail. They are fractions only in a forecast."""
    stale: int = 0

    @property
    def labels(self) -> float:
        return self.good + self.bad


@dataclass
class Counted:
    """All that a true pass rate is worked out from."""

    passed: Stratum
    others: Stratum
    """Failures and errors alike."""
    unmade: int = 0
    """The cases with no output. They cannot be labelled, and are known not to pass."""
    fitted: bool = False
    """The judge learned from the labels. It errs less on them than elsewhere, so they cannot correct its rate."""

    @property
    def made(self) -> int:
        return self.passed.cases + self.others.cases

    @property
    def cases(self) -> int:
        return self.made + self.unmade

    @property
    def labels(self) -> int:
        return round(self.passed.labels + self.others.labels)

    @property
    def good(self) -> float:
        return self.passed.good + self.others.good

    def true_rate(self) -> TrueRate:
        """There must be a label."""
        low, high = self.interval()
        estimate, more_labels = self._estimate(low, high), self._labels_to_halve(high - low)
        if stale := self.passed.stale + self.others.stale:
            # The outputs that changed are no random part of the sample, so either label is allowed for on them.
            low = min(low, self._with_stale(good=False).interval()[0])
            high = max(high, self._with_stale(good=True).interval()[1])
        raw = self.passed.cases / self.cases
        counts = self.cases, self.labels, stale
        return TrueRate(estimate, low, high, raw, *counts, self.labels_alone(), more_labels, self.fitted)

    def interval(self) -> tuple[float, float]:
        """The judge's, unless the judge adds nothing to the labels."""
        alone = self.labels_alone(_Z)
        if self.fitted or self.labels == self.made or not (self.passed.cases and self.others.cases):
            return alone
        with_judge = self._with_judge()
        return with_judge if _width(with_judge) <= _TOLERATED * _width(alone) else alone

    def labels_alone(self, z: float = Z) -> tuple[float, float]:
        """Wilson's interval, times the share of cases that have an output, which has an interval of its own."""
        rate, (low, high) = self.good / self.labels, wilson(self.good, self.labels, z)
        if not self.unmade:
            return low, high
        share, (least, most) = self.made / self.cases, wilson(self.made, self.cases, z)
        below = hypot(share * (rate - low), rate * (share - least))
        above = hypot(share * (high - rate), rate * (most - share))
        return max(share * rate - below, 0), min(share * rate + above, 1)

    def _with_judge(self) -> tuple[float, float]:
        """Each group's rate by its labels, weighted by its share of all cases.

        As in Agresti and Caffo's interval, each group gets one more pass and one more failure, so that seeing no
        disagreement in a few labels is not taken for certainty.
        """
        middle = mean_square = from_labels = 0.0
        for group in self.passed, self.others:
            share, rate = group.cases / self.cases, (group.good + 1) / (group.labels + 2)
            middle += share * rate
            mean_square += share * rate**2
            from_labels += share**2 * rate * (1 - rate) / (group.labels + 2)
        from_cases = (mean_square - middle**2) / self.cases
        half = _Z * sqrt(from_labels + from_cases)
        return max(middle - half, 0), min(middle + half, 1)

    def _estimate(self, low: float, high: float) -> float:
        """The judge's rate plus the mean of label minus verdict, unless the labels' own rate is the surer."""
        share = self.made / self.cases
        own = self.good / self.labels
        correction = (self.others.good - self.passed.bad) / self.labels
        disagreement = (self.others.good + self.passed.bad) / self.labels
        corrected = min(max(self.passed.cases / self.cases + share * correction, 0), share)
        judge_helps = not self.fitted and disagreement - correction**2 <= own * (1 - own)
        return min(max(corrected if judge_helps else share * own, low), high)

    def _labels_to_halve(self, width: float) -> int | None:
        more = range(1, self.made - self.labels + 1)
        at = bisect_left(more, True, key=lambda count: _width(self._forecast(count).interval()) <= width / 2)
        return more[at] if at < len(more) else None

    def _forecast(self, more: int) -> "Counted":
        """With that many more labels, spread as those so far suggest."""

        def grown(group: Stratum) -> Stratum:
            added = more * (group.cases - group.labels) / (self.made - self.labels)
            rate = (group.good + 0.5) / (group.labels + 1)
            return Stratum(group.cases, group.good + added * rate, group.bad + added * (1 - rate))

        return replace(self, passed=grown(self.passed), others=grown(self.others))

    def _with_stale(self, *, good: bool) -> "Counted":
        def filled(group: Stratum) -> Stratum:
            return (
                replace(group, good=group.good + group.stale) if good else replace(group, bad=group.bad + group.stale)
            )

        return replace(self, passed=filled(self.passed), others=filled(self.others))


def _width(ends: tuple[float, float]) -> float:
    return ends[1] - ends[0]
