"""Verdicts, and the evidence for them."""

from typing import Literal, TypeAlias

import msgspec

from workbench.document.case import Case, Part
from workbench.engine.trace import Trace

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

    @property
    def output(self) -> Part:
        return self.made if self.target else self.case.output


class Tally(msgspec.Struct):
    total: int = 0
    passed: int = 0
    failed: int = 0
    errors: int = 0

    def add(self, status: Status, count: int = 1) -> None:
        if status == "pass":
            self.passed += count
        elif status == "fail":
            self.failed += count
        else:
            self.errors += count

    @property
    def done(self) -> int:
        return self.passed + self.failed + self.errors

    @property
    def ok(self) -> bool:
        return 0 < self.total == self.passed

    def __str__(self) -> str:
        counts = {
            "failed": self.failed,
            "error" if self.errors == 1 else "errors": self.errors,
            "not run": self.total - self.done,
        }
        parts = [f"{self.passed} passed", *(f"{count} {word}" for word, count in counts.items() if count)]
        return f"{', '.join(parts)} of {self.total}"
