"""Verdicts, and the evidence for them."""

from collections.abc import Collection, Iterable
from itertools import groupby
from operator import attrgetter
from typing import Any, Literal, TypeAlias

import msgspec

from workbench.document.case import Case, Part
from workbench.document.values import Json
from workbench.engine.trace import Child, Trace
from workbench.models.usage import Usage
from workbench.nodes.base import CaseSpan

Status: TypeAlias = Literal["pass", "fail", "error"]

_WORST_FIRST: tuple[Status, ...] = ("fail", "error", "pass")


def status_rank(status: str) -> int:
    """Sorts the worst status first, and last whatever is not a status, such as a node that did not run."""
    return _WORST_FIRST.index(status) if status in _WORST_FIRST else len(_WORST_FIRST)


def worst_status(statuses: Collection[str], *, if_none: Status) -> Status:
    """A failure outweighs an error, since no verdict that is missing could undo it."""
    for status in _WORST_FIRST:
        if status in statuses:
            return status
    return if_none


class CheckResult(msgspec.Struct, frozen=True, gc=False, omit_defaults=True):
    name: str
    status: Status
    reason: str = msgspec.field(default_factory=lambda: "")
    """Always in the JSON, which leaves out only plain defaults."""
    score: float | None = None
    """An error has none."""
    spans: tuple[CaseSpan, ...] = ()
    decided_by: tuple[str, ...] = ()
    """Where a role lists several models, those on whose answers the verdict rests."""


class Effort(msgspec.Struct, frozen=True, gc=False):
    """What one output took to make and to judge. A cached reply counts as it did when it was first asked for."""

    seconds: float | None = None
    """The target's. Each of the three is a mean over any repeats, and None where it is unknown."""
    target_cost: float | None = None
    judge_cost: float | None = None
    """In US dollars."""


class CaseResult(msgspec.Struct, frozen=True, gc=False):
    suite: str
    position: int
    """Among the suite's cases, from 0."""
    id: str
    status: Status
    checks: tuple[CheckResult, ...]
    """Optional checks on branches that were not taken are left out."""
    flaky: bool = False
    reason: str = ""
    """Set where the cause is not one check's, as when the target failed."""
    repeats: tuple[Status, ...] | msgspec.UnsetType = msgspec.UNSET
    """Each repeat's status, where there were several."""
    usage: Usage | msgspec.UnsetType = msgspec.UNSET
    tags: tuple[str, ...] = ()
    metadata: dict[str, str] = {}
    """The case's short plain values, as text, to slice results by."""
    effort: Effort | msgspec.UnsetType = msgspec.UNSET
    """Set in the results of variants. `usage` is what this run paid, and this is what a fresh one would."""
    variant: str | msgspec.UnsetType = msgspec.UNSET
    """Set only as a result leaves a run, when `suite` changes from the variant's key to the suite's own name."""

    def faults(self) -> list[CheckResult]:
        """What to show for a case that did not pass, failures first."""
        if self.reason:
            return [CheckResult("", self.status, self.reason)]
        faults = [check for check in self.checks if check.status != "pass"]
        return sorted(faults, key=lambda check: status_rank(check.status))


class Evidence(msgspec.Struct, omit_defaults=True):
    case: Case
    recorded: bool = True
    """The output is the case's own."""
    made: Part = None
    """What the target gave."""
    fault: str = ""
    """Why it gave nothing."""
    seconds: float = 0
    """How long the target took."""
    target: Trace | None = None
    validator: Trace | None = None
    repeat: int = 0
    """Which repeat this is, from 0."""
    others: list["Evidence"] = []
    """The other repeats. This one is the first that gave the case its status."""
    result: CaseResult | None = None
    """This repeat's own, where there were several."""
    reported: dict[str, Json] = {}
    """What the target gave beside its output: any of context, tool_calls, messages, metadata and usage."""
    earlier: list[Child] = []
    """In a conversation, the runs of the target graph and of the validator for the replies before the last."""
    masked: bool = False
    """It held a key, so it is not quite what the checks read."""

    @property
    def output(self) -> Part:
        return self.case.output if self.recorded else self.made

    def repeats(self) -> list["Evidence"]:
        return sorted([self, *self.others], key=lambda evidence: evidence.repeat)


class CheckTally(msgspec.Struct, omit_defaults=True):
    """One check's verdicts. A case in which it was optional and not reached is not counted."""

    passed: int = 0
    failed: int = 0
    errors: int = 0
    min_pass_rate: float | None = None
    """None where the check goes by its suite's rate."""

    def count(self, status: Status) -> None:
        if status == "pass":
            self.passed += 1
        elif status == "fail":
            self.failed += 1
        else:
            self.errors += 1

    @property
    def total(self) -> int:
        return self.passed + self.failed + self.errors

    @property
    def misses_rate(self) -> bool:
        """Errors count against the rate, and a check that no case reached has not met it."""
        return self.min_pass_rate is not None and not _meets(self.passed, self.total, self.min_pass_rate)

    def __str__(self) -> str:
        counts = f"passed {self.passed} of {self.total}" if self.total else "was reached by no case"
        return counts if self.min_pass_rate is None else f"{counts}, {self.min_pass_rate * 100:g}% needed"


def _meets(passed: int, total: int, rate: float) -> bool:
    return total > 0 and passed / total >= rate


class Tally(msgspec.Struct):
    total: int = 0
    passed: int = 0
    failed: int = 0
    errors: int = 0
    flaky: int = 0
    """Of those that failed."""
    usage: Usage = Usage()
    min_pass_rate: float = 1
    checks: dict[str, CheckTally] = {}
    """A suite's, by name. Runs that were stored before checks were counted have none."""
    excused: int = 0
    """The cases that did not pass only because of checks with rates of their own."""

    def add(self, results: Iterable[CaseResult]) -> None:
        gated, passed_all = self.gated, 0
        for result in results:
            if result.status == "pass":
                self.passed += 1
            elif result.status == "fail":
                self.failed += 1
                self.flaky += result.flaky
            else:
                self.errors += 1
            if result.usage:
                self.usage += result.usage
            if result.status == "pass" and len(result.checks) == len(self.checks):
                passed_all += 1
            elif self.checks:
                self._count_checks(result)
            if gated and result.status != "pass":
                self.excused += all(fault.name in gated for fault in result.faults())
        for counts in self.checks.values():
            counts.passed += passed_all

    def _count_checks(self, result: CaseResult) -> None:
        for check in result.checks:
            self.checks[check.name].count(check.status)

    @property
    def gated(self) -> set[str]:
        """The checks that have rates of their own."""
        return {name for name, check in self.checks.items() if check.min_pass_rate is not None}

    @property
    def missed_rates(self) -> list[str]:
        """Words for each check that is below its own rate."""
        return [f'"{name}" {check}' for name, check in self.checks.items() if check.misses_rate]

    @property
    def meets_rate(self) -> bool:
        """Whether enough cases passed the checks that have no rate of their own."""
        return _meets(self.passed + self.excused, self.total, self.min_pass_rate)

    def allows(self, result: CaseResult) -> bool:
        """Whether each of a case's faults is within the rate that it counts against, in a run that finished."""
        gated = self.gated
        within = (
            not self.checks[fault.name].misses_rate if fault.name in gated else self.meets_rate
            for fault in result.faults()
        )
        return self.done == self.total and all(within)

    @property
    def done(self) -> int:
        return self.passed + self.failed + self.errors

    @property
    def ok(self) -> bool:
        """Errors count against every rate, and a run that did not finish is never good enough."""
        return self.total == self.done and self.meets_rate and not self.missed_rates

    def __str__(self) -> str:
        counts = {
            f"failed ({self.flaky} flaky)" if self.flaky else "failed": self.failed,
            "error" if self.errors == 1 else "errors": self.errors,
            "not run": self.total - self.done,
        }
        parts = [f"{self.passed} passed", *(f"{count} {word}" for word, count in counts.items() if count)]
        needed = f", {self.min_pass_rate * 100:g}% needed" if self.min_pass_rate < 1 else ""
        missed = self.missed_rates if self.done == self.total else []
        return "; ".join([f"{', '.join(parts)} of {self.total}{needed}", *missed])


class RunTally(Tally):
    suites: dict[str, Tally] = {}

    def part(self, names: Iterable[str]) -> "RunTally":
        """The counts of some of its suites together, such as the variants of one."""
        suites = {name: self.suites[name] for name in names}
        counted = "total", "passed", "failed", "errors", "flaky", "excused"
        counts: dict[str, Any] = {name: sum(getattr(tally, name) for tally in suites.values()) for name in counted}
        return RunTally(**counts, usage=sum((tally.usage for tally in suites.values()), Usage()), suites=suites)

    def add(self, results: Iterable[CaseResult]) -> None:
        for suite, group in groupby(results, attrgetter("suite")):
            batch = list(group)
            super().add(batch)
            self.suites[suite].add(batch)

    @property
    def ok(self) -> bool:
        return self.total > 0 and all(suite.ok for suite in self.suites.values())

    def __str__(self) -> str:
        return str(*self.suites.values()) if len(self.suites) == 1 else super().__str__()
