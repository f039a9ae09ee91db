"""Rules of the form "effect if condition". See docs/reference/rules.md."""

from workbench.checks.rules.analysis import Analysis, Finding, analyse
from workbench.checks.rules.engine import RuleEngine, RuleError, RuleReport, RuleViolationError, check_rules
from workbench.checks.rules.rule import Rule, RuleViolation

__all__ = [
    "Analysis",
    "Finding",
    "Rule",
    "RuleEngine",
    "RuleError",
    "RuleReport",
    "RuleViolation",
    "RuleViolationError",
    "analyse",
    "check_rules",
]
