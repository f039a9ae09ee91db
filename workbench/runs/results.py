"""Verdicts, and the evidence for them."""

from collections.abc import Iterable
from typing import Literal, TypeAlias

import msgspec

from workbench.document.case import Case, Part
from workbench.engine.trace import Trace
from workbench.models.usage import Usage

Status: TypeAlias = Literal["pass", "fail", "error"]


class CheckResult(msgspec.Struct, frozen=True, gc=False):
    name: str
    status: Status
    reason: str = ""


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

    def faults(self) -> list[CheckResult]:
        """What to show for a case that did not pass, failures first."""
        if self.reason:
            return [CheckResult("", self.status, self.reason)]
        return sorted((check for check in self.checks if check.status != "pass"), key=lambda c: c.status != "fail")


class Evidence(msgspec.Struct, omit_defaults=True):
    case: Case
    made: Part = None
    """What the target gave, unless the output is the case's own."""
    target: Trace | None = None
    validator: Trace | None = None
    repeat: int = 0
    """Which repeat this is, from 0."""
    others: list["Evidence"] = []
    """The other repeats. This one is the first that gave the case its status."""
    result: CaseResult | None = None
    """This repeat's own, where there were several."""

    @property
    def output(self) -> Part:
        return self.made if self.target else self.case.output


class Tally(msgspec.Struct):
    total: int = 0
    passed: int = 0
    failed: int = 0
    errors: int = 0
    flaky: int = 0
    """Of those that failed."""
    usage: Usage = Usage()

    def add(self, results: Iterable[CaseResult]) -> None:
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

    @property
    def done(self) -> int:
        return self.passed + self.failed + self.errors

    @property
    def ok(self) -> bool:
        return 0 < self.total == self.passed

    def __str__(self) -> str:
        counts = {
            f"failed ({self.flaky} flaky)" if self.flaky else "failed": self.failed,
            "error" if self.errors == 1 else "errors": self.errors,
            "not run": self.total - self.done,
        }
        parts = [f"{self.passed} passed", *(f"{count} {word}" for word, count in counts.items() if count)]
        return f"{', '.join(parts)} of {self.total}"
