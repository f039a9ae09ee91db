"""One rule: when its condition holds, a field must equal its effect."""

import re
from contextlib import suppress
from enum import Enum
from typing import Any, NamedTuple

from workbench.checks.expressions import Expression, ExpressionError, members
from workbench.checks.expressions.errors import Fault
from workbench.checks.expressions.lines import Line
from workbench.checks.expressions.report import NOTE, Mark, is_note
from workbench.checks.expressions.spelled import CellText
from workbench.checks.expressions.syntax import COMPARISONS, MAX_LENGTH, SyntaxNode, parse
from workbench.checks.expressions.values import compare, meant, shown
from workbench.checks.text.normal import folded
from workbench.document.errors import WorkbenchError

_HEAD = re.compile(
    r"\s*(?:(?P<field>[^\W\d][\w.\u0300-\u036f]*|`[^`]+`)\s*=\s*)?"
    r"""(?P<effect>[\w.+\u0300-\u036f-]+|"[^"]*"|'[^']*')\s+(?:if|when)\b""",
    re.IGNORECASE,
)
_FORMS = 'Write a rule as "EFFECT if condition" or "field = VALUE when condition". Quote an effect of several words.'


class RuleViolation(NamedTuple):
    rule: str
    expected: str
    actual: Any
    message: str


class Rule:
    """One that does not parse has a `fault` and no condition. A note has neither."""

    def __init__(
        self, text: str, state_field: str = "state", *, data_only: bool = False, over_steps: bool = False
    ) -> None:
        self.line = Line(text, over_steps=over_steps)
        self.text, self.field, self.effect, self.note, self.fault = text, state_field, "", "", ""
        self.unchanged = False
        self.expected: Any = None
        self.condition: Expression | None = None
        if len(text) > MAX_LENGTH:
            self.fault = f"A rule can have {MAX_LENGTH:,} characters."
        elif head := _HEAD.match(self.line.body):
            self._read(head, data_only)
        elif not is_note(text):
            self.fault = _FORMS

    @property
    def skipped(self) -> bool:
        return is_note(self.text)

    @property
    def can_fail(self) -> bool:
        return not (self.unchanged or is_note(self.text))

    def _read(self, head: re.Match[str], data_only: bool) -> None:
        effect = head["effect"]
        self.field, self.unchanged = (head["field"] or self.field).strip("`"), effect.lower() == "unchanged"
        if effect[0] in "\"'":
            self.effect = self.expected = effect[1:-1]
        else:
            self.effect, self.expected = effect, None if effect.lower() == "null" else CellText(effect).meant
        try:
            # Blanking the head keeps columns true to the whole rule.
            condition, self.note = _without_note(" " * head.end() + self.text[head.end() :].rstrip())
            self.condition = self.line.compile(condition, data_only=data_only)
        except ExpressionError as error:
            self.fault = str(error)

    def fires(self, state: object) -> bool:
        if self.fault:
            raise WorkbenchError(self.fault)
        return self.condition is not None and self.condition.holds(state)

    def actual(self, state: object) -> Any:
        try:
            if (value := members.find(state, self.field)) is not members.MISSING:
                return value
            for name in self.field.split("."):
                state = members.field(state, name)
        except Exception as error:
            raise Fault(f"Cannot read the state field. {error}") from error
        return state

    def accepts(self, actual: Any) -> bool:
        if isinstance(actual, Enum):
            return bool(compare(actual, self.effect))
        if isinstance(actual, str) and folded(actual) == folded(self.effect):
            return True
        return bool(compare(actual, self.expected))

    def mark(self, state: object) -> Mark:
        if not self.fires(state):
            return "skipped"
        if self.unchanged:
            return "fired"
        return "pass" if self.accepts(self.actual(state)) else "fail"

    def explain(self, state: object, mark: Mark) -> str:
        if is_note(self.text):
            return NOTE
        if mark in ("skipped", "fired"):
            return "Did not fire." if mark == "skipped" else "Fired, and checks nothing."
        evidence = self.condition.evidence(state) if self.condition else ""
        found = f"{self.field} is {shown(self.actual(state))}"
        if evidence:
            found += f", with {evidence}"
        return f"Passed: {found}." if mark == "pass" else f"Expected {self.effect}, but {found}."

    def violation(self, state: object) -> RuleViolation:
        message = f"{self.text}: {self.explain(state, 'fail')}"
        return RuleViolation(self.text, self.effect, meant(self.actual(state)), message)


def _without_note(text: str) -> tuple[str, str]:
    """Closing parentheses are a note if the condition is whole without them, and they are not a call's."""
    start = _last_group(text)
    before, note = text[:start], text[start + 1 : -1].strip()
    if start < 0 or not _parsed(before) or (not (note and before[-1].isspace()) and _parsed(text)):
        return text, ""
    if (term := _parsed(note)) and term.op in (*COMPARISONS, "&&", "||") and re.search(r"[<>=&|]", note):
        raise ExpressionError("This note reads like a condition. Join it with && or ||, or put it in words.", start + 1)
    return before, note


def _last_group(text: str) -> int:
    depth = 0
    for at in reversed(range(len(text) * text.endswith(")"))):
        depth += {")": 1, "(": -1}.get(text[at], 0)
        if not depth:
            return at
    return -1


def _parsed(text: str) -> SyntaxNode | None:
    with suppress(ExpressionError):
        return parse(text)
    return None
