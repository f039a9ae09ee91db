"""A suite's outputs with each judge's verdicts, and what the labels make of them, check by check."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import msgspec

from workbench.analysis.calibration.agreement import Agreement
from workbench.analysis.calibration.reasoning import reasoning
from workbench.document.case import Case, Part, has_label
from workbench.document.labels import Label
from workbench.models.usage import Usage
from workbench.results.records import CaseResult, CheckResult, Evidence
from workbench.results.review import Review
from workbench.results.sample import Sample
from workbench.results.true_rate import TrueRates
from workbench.runs.batches import unpack_evidence
from workbench.runs.job import Job

STANDINGS = {"False pass": 0, "False failure": 0, "Error": 1, "Verdicts differ": 1, "Stale label": 2, "Agrees": 3}
"""Each with its place in the order of review."""


@dataclass(frozen=True)
class Judged:
    """One output, with what each judge made of it."""

    case: Case
    """With no label, it may be `lean`."""
    results: tuple[CaseResult, ...]
    proofs: tuple[bytes, ...]
    """Both are by judge. The evidence is packed, since a trace repeats its case at every check."""
    checks: Sequence[str]
    """The validator's."""
    output: Part
    made: bool
    """False where the target failed, so that there is nothing to label."""

    @property
    def evidence(self) -> Evidence:
        """The first judge's."""
        return unpack_evidence(self.proofs[0])

    def lean(self) -> "Judged":
        """Most outputs have no label, and of those it is enough to hold the id and whether there was an output."""
        if has_label(self.case):
            return self
        return replace(self, case=Case(self.case.id), output=None if self.output is None else {})

    def whole(self) -> "Judged":
        """Undoes `lean`."""
        if has_label(self.case):
            return self
        evidence = self.evidence
        return replace(self, case=evidence.case, output=evidence.output)

    @cached_property
    def labels(self) -> dict[str | None, Label]:
        """Those that were given for this output: None has the whole's, and a name that check's."""
        if not self.made:
            # Its labels stay, so that the missing verdict counts as an error.
            return self._stored
        return {check: label for check, label in self._stored.items() if self.case.label_on(self.output, check)}

    @property
    def _stored(self) -> dict[str | None, Label]:
        stored = {check: self.case.stored_label(check) for check in (None, *self.checks)}
        return {check: label for check, label in stored.items() if label.verdict}

    @property
    def stale(self) -> bool:
        """It has labels, and all of them were given for another output."""
        return not self.labels and bool(self._stored)


@dataclass(frozen=True)
class LabelComparison:
    """A label beside the verdicts of one check, or with `check` None of the whole validator."""

    item: Judged
    check: str | None
    given_for: str | None
    """The check that the label was given for, or None for the whole output."""

    @property
    def label(self) -> Label:
        return self.item.labels[self.given_for]

    def status(self, judge: int) -> str:
        """Empty for an optional check that was not reached."""
        result = self.item.results[judge]
        if self.check is None:
            return result.status
        return next((check.status for check in result.checks if check.name == self.check), "")

    def disagrees(self, judge: int) -> bool:
        """An error is no verdict, so it does not."""
        return self.status(judge) in ("pass", "fail") and self.status(judge) != self.label.verdict

    def deciding(self, judge: int) -> list[CheckResult]:
        """The checks that the verdict rests on. A pass of the whole rests on all of them."""
        result = self.item.results[judge]
        if self.check is None:
            return [check for check in result.checks if check.status == result.status]
        return [check for check in result.checks if check.name == self.check]

    @property
    def standing(self) -> str:
        """One of STANDINGS."""
        judges = range(len(self.item.results))
        if any(map(self.disagrees, judges)):
            return "False pass" if self.label.verdict == "fail" else "False failure"
        return "Agrees" if all(self.status(judge) == self.label.verdict for judge in judges) else "Error"


@dataclass(frozen=True)
class Calibration:
    job: Job
    suite: str
    checks: list[str]
    judges: list[tuple[str, Usage]]
    """The models of each, and what its validator used."""
    items: list[Judged]
    own_judges: Sequence[str] = ()
    """The models that judged outputs which they had made."""
    random_sample: bool = False
    """The user has declared all the labels a random sample."""

    def label(self, item: Judged, check: str | None) -> Label | None:
        """The label that a check, or with None the whole validator, is measured against."""
        comparison = self._comparison(item, check)
        return comparison.label if comparison else None

    def _comparison(self, item: Judged, check: str | None) -> LabelComparison | None:
        # A validator of one check has one verdict, so either label speaks of both.
        sources = [check, None, *self.checks] if len(self.checks) == 1 else [check]
        return next((LabelComparison(item, check, source) for source in sources if source in item.labels), None)

    @cached_property
    def comparisons(self) -> dict[str | None, list[LabelComparison]]:
        """Those that agreement is worked out from: under None the whole validator's, and then each check's."""
        labelled = [item for item in self.items if item.labels]
        return {
            check: [found for item in labelled if (found := self._comparison(item, check))]
            for check in (None, *self.checks)
        }

    def _implied(self, check: str | None) -> Iterator[LabelComparison]:
        """A good output should pass every check. A bad one may well pass any one of them, so it implies nothing."""
        for whole in self.comparisons[None]:
            if whole.label.verdict == "pass" and not self._comparison(whole.item, check):
                yield replace(whole, check=check)

    def implied_failures(self, judge: int, check: str | None) -> int:
        """How many outputs the check failed that are labelled pass as a whole, and have no label for it."""
        return sum(comparison.disagrees(judge) for comparison in self._implied(check))

    def agreement(self, judge: int, check: str | None = None) -> Agreement:
        """On the labels of a check, or of the whole output."""
        return Agreement.of((each.label.verdict or "", each.status(judge)) for each in self.comparisons[check])

    def listed(self, check: str | None = None) -> list[LabelComparison]:
        """A check's comparisons with its implied false failures, or else every label once. The worst come first."""
        if check is None:
            found = [each for part in self.comparisons.values() for each in part if each.check == each.given_for]
        else:
            found = self.comparisons[check] + [
                each for each in self._implied(check) if each.standing == "False failure"
            ]
        return sorted(found, key=lambda each: (STANDINGS[each.standing], each.item.results[0].position))

    def review(self) -> list[tuple[Judged, str]]:
        """Each output that needs a look and why, the worst first."""
        by_label = {each.item.case.id: each.standing for each in reversed(self.listed())}
        found = []
        for item in self.items:
            whys = [by_label.get(item.case.id, "Agrees"), *_doubts(item)]
            if (why := min(whys, key=STANDINGS.__getitem__)) != "Agrees":
                found.append((item, why))
        return sorted(found, key=lambda pair: STANDINGS[pair[1]])

    def traced(self, item: Judged, judge: int = 0) -> Review:
        """The case with that judge's trace, for the canvas."""
        # A second judge's run knows nothing of variants.
        result = msgspec.structs.replace(item.results[judge], suite=item.results[0].suite)
        return Review(self.job.snapshot, result, unpack_evidence(item.proofs[judge]))

    def reasoning(self, item: Judged, check: str, judge: int = 0) -> str:
        """Why the check gave its verdict, whether that was a pass or not."""
        reached = next((each for each in item.results[judge].checks if each.name == check), None)
        return reasoning(self.traced(item, judge), reached) if reached else ""

    def true_rates(self, judge: int) -> TrueRates:
        """For the whole output and for each check, where there is a random sample of labels."""
        declared = self.random_sample or any(self.job.snapshot.sampled.values())
        sample = Sample(self.checks, declared, fitted=bool(self.job.snapshot.fitted))
        for item in self.items:
            sample.add(item.results[judge], item.case, item.output, item.made)
        return sample.rates()

    @property
    def counts(self) -> dict[str, int]:
        """Of outputs. One is labelled if it has a label for the whole or for one of the checks."""
        labelled = sum(bool(item.labels) for item in self.items)
        stale = sum(item.stale for item in self.items)
        return {"labelled": labelled, "stale": stale, "unlabelled": len(self.items) - labelled - stale}

    def conclusion(self, min_kappa: float | None) -> tuple[bool, str]:
        """Whether every judge is good enough, overall and on each check that has labels, and why."""
        labelled = [check for check, comparisons in self.comparisons.items() if comparisons]
        if not labelled:
            return False, "No output has a label, so nothing was measured."
        for judge, (name, _) in enumerate(self.judges):
            for check in labelled:
                if fault := _shortfall(self.agreement(judge, check), min_kappa):
                    fault = fault if check is None else f'Check "{check}": {fault}'
                    return False, f"{name}: {fault}" if len(self.judges) > 1 else fault
        return True, "Every verdict agrees with its label." if min_kappa is None else f"Kappa reaches {min_kappa:g}."


def _doubts(item: Judged) -> Iterator[str]:
    """The reasons to look at an output that hold whatever its labels say."""
    statuses = {result.status for result in item.results}
    if "error" in statuses:
        yield "Error"
    if len(statuses) > 1 or any(result.flaky for result in item.results):
        yield "Verdicts differ"
    if item.stale:
        yield "Stale label"


def _shortfall(agreement: Agreement, min_kappa: float | None) -> str:
    if agreement.errors:
        return f"{agreement.errors:,} of the labelled cases ended in an error, so the figures leave them out."
    if not agreement.compared:
        return "No labelled case reached it, so nothing was measured."
    if min_kappa is None:
        wrong = agreement.false_passes + agreement.false_failures
        return f"The validator disagrees with {wrong:,} of {agreement.compared:,} labels." if wrong else ""
    if agreement.kappa is None:
        return "Kappa is undefined. Label both good and bad outputs."
    return f"Kappa is {agreement.kappa:.3f}, and {min_kappa:g} is needed." if agreement.kappa < min_kappa else ""
