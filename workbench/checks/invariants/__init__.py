"""Conditions that must always hold, on data and on Python classes. See docs/reference/invariants.md."""

from workbench.checks.invariants.checker import InvariantChecker, InvariantError, InvariantViolation, ViolationType
from workbench.checks.invariants.declarations import State
from workbench.checks.invariants.decorators import action, invariant_check
from workbench.checks.invariants.invariant import Invariant, check_invariants

__all__ = [
    "Invariant",
    "InvariantChecker",
    "InvariantError",
    "InvariantViolation",
    "State",
    "ViolationType",
    "action",
    "check_invariants",
    "invariant_check",
]
