"""Which labels make up the random sample, and the true pass rates that they give."""

from collections.abc import Iterable

from workbench.document.case import Case, Part
from workbench.document.labels import Label
from workbench.results.records import CaseResult
from workbench.results.true_rate import Counted, Stratum, TrueRates


def is_sampled(label: Label, declared: bool) -> bool:
    """Whether it is of the random sample. `declared` is the user's word that all the labels are."""
    return bool(label.verdict) and (declared or label.queue == "random")


def has_sampled_label(case: Case, declared: bool) -> bool:
    """Whether any of its labels is of the random sample, stale or not."""
    return any(is_sampled(label, declared) for label in (case.stored_label(), *case.check_labels))


class Sample:
    """Counts the verdicts of one suite or variant, with the random labels on its outputs."""

    def __init__(self, checks: Iterable[str], declared: bool = False, *, fitted: bool = False) -> None:
        self._declared = declared
        self._counted = {check: Counted(Stratum(), Stratum(), fitted=fitted) for check in (None, *checks)}

    def add(self, result: CaseResult, case: Case, output: Part, made: bool = True) -> None:
        """`made` is false where the target failed. A case that must fail tests the validator, so it is left out."""
        if case.must_fail:
            return
        has_output = made and not (result.reason and output is None)
        statuses = {None: result.status} | {check.name: check.status for check in result.checks}
        for check, status in statuses.items():
            counted = self._counted[check]
            if not has_output:
                counted.unmade += 1
                continue
            group = counted.passed if status == "pass" else counted.others
            group.cases += 1
            if is_sampled(case.stored_label(check), self._declared):
                verdict = case.label_of(output, check)
                group.good += verdict == "pass"
                group.bad += verdict == "fail"
                group.stale += verdict is None

    def rates(self) -> TrueRates:
        """For the whole output and for each check, where it has labels."""
        return {check: counted.true_rate() for check, counted in self._counted.items() if counted.labels}


def rate_lines(rates: TrueRates) -> list[str]:
    """Each in words, with its advice unless the line above gave it. A check's name is the user's text."""
    lines, advice = [], ""
    for check, rate in rates.items():
        words = rate.finding if rate.advice == advice else str(rate)
        lines.append(words if check is None else f"{check}: {words}")
        advice = rate.advice
    return lines
