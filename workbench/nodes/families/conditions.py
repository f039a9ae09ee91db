"""Checks written in the expression language. Its libraries are imported on first use."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Literal

from workbench.document.case import as_part
from workbench.document.values import Json
from workbench.nodes.base import REASON, RESULT, SPANS, NodeType, Site, Spec, setting
from workbench.nodes.ports import NodeError, Port, Ports
from workbench.nodes.scores import NO_THRESHOLD, SCORED_OUTPUTS, Threshold, check_threshold, judge_score

if TYPE_CHECKING:
    from workbench.checks import expressions
    from workbench.checks.expressions.report import LineCheck, StatesReport
    from workbench.checks.invariants import Invariant
    from workbench.checks.rules import Rule

_STATES = (Port("state", doc="One state, or a list of states in order."),)


class ExpressionNode(NodeType, frozen=True):
    """Checks one condition, such as `total >= 0 && items.size() > 0`. The reason gives the values that it read.

    An object's properties are its fields, and anything else is `value`. A missing field is an error, on either side
    of `&&` and `||`, unless `has(name)` guards it.

    With a threshold, the expression gives a number, such as `found / total`, which is the check's score.
    """

    spec = Spec(
        "expression",
        "Expression",
        "Checks",
        "function-variant",
        (Port("state", doc="The value under test."),),
        (RESULT, REASON),
    )

    expression: Annotated[str, setting("The condition, or with a threshold the score.", "text")] = ""
    threshold: Threshold = None

    @cached_property
    def _compiled(self) -> "expressions.Expression":
        from workbench.checks import expressions

        return expressions.Expression(self.expression, data_only=True)

    def ports(self, site: Site) -> Ports:
        return Ports(self.spec.inputs, self.spec.outputs if self.threshold is None else SCORED_OUTPUTS)

    def check(self) -> None:
        from workbench.checks.expressions.closures import is_arithmetic, is_condition

        check_threshold(self.threshold)
        if not self.expression.strip():
            raise NodeError("Give an expression, such as total >= 0.")
        term = self._compiled.term
        if self.threshold is None and is_arithmetic(term):
            raise NodeError(f"The expression is not true or false. {NO_THRESHOLD}")
        if self.threshold is not None and is_condition(term):
            raise NodeError("The expression is true or false, which is no score. Remove the threshold.")

    def run(self, state: Json) -> tuple[bool, str] | tuple[bool, float, str]:
        state = as_part(state)
        if self.threshold is not None:
            holds, score, reason = judge_score(self._compiled.number(state), self.threshold)
            evidence = self._compiled.evidence(state)
            return holds, score, f"{reason} It is {self.expression.strip()}, with {evidence}." if evidence else reason
        holds, evidence = self._compiled.holds(state), self._compiled.evidence(state)
        verdict = f"{self.expression.strip()} is {'true' if holds else 'false'}"
        return holds, f"{verdict}: {evidence}." if evidence else f"{verdict}."


class _Lines(NodeType, frozen=True, kw_only=True):
    """What Invariants and Rules share: lines that are taken through states, or through an agent's steps."""

    steps: Annotated[
        Literal["", "tool_calls", "messages"], setting("Check an agent's steps, from this part of the case.")
    ] = ""
    tools: Annotated[tuple[str, ...], setting("All the agent's tools. Other names are errors.", "tools")] = ()

    def parse(self, *, over_steps: bool) -> "Sequence[LineCheck]":
        """Its lines, read as speaking of steps or of plain states."""
        raise NotImplementedError

    def report(self, states: Sequence[object]) -> "StatesReport":
        """Takes the states through its lines."""
        raise NotImplementedError

    @cached_property
    def part(self) -> str:
        """The part of a case that has its steps, as set or as its lines imply. Empty for plain states."""
        from workbench.checks.expressions.lines import SPEAKERS

        if self.steps:
            return self.steps
        lines = [check.line for check in self.parse(over_steps=True) if not check.skipped]
        if not any(line.needs_steps for line in lines):
            return ""
        return "messages" if any(line.kinds.intersection(SPEAKERS) for line in lines) else "tool_calls"

    @cached_property
    def _parsed(self) -> "Sequence[Any]":
        return self.parse(over_steps=bool(self.part))

    def ports(self, site: Site) -> Ports:
        if not self.part:
            return Ports(self.spec.inputs, self.spec.outputs)
        return Ports((Port("state", doc="Messages or tool calls.", part=self.part),), (*self.spec.outputs, SPANS))

    def states_in(self, value: Json) -> Sequence[object]:
        """What its lines are taken through, given its input."""
        from workbench.checks.expressions.history import Steps
        from workbench.checks.expressions.states import as_states

        return Steps(value, self.tools) if self.part else as_states(value)

    def run(self, state: Json) -> tuple[bool, str] | tuple[bool, str, list[Json]]:
        report = self.report(self.states_in(state))
        if report.status == "error":
            raise NodeError(report.reason)
        if not self.part:
            return report.ok, report.reason
        broken = sorted({result.step for result in report.results if result.status == "fail" and result.step})
        return report.ok, report.reason, [{"start": 0, "end": 0, "item": step - 1} for step in broken]

    def _refuse_faults(self) -> None:
        from workbench.checks.expressions.history import undeclared_tool

        found = [(check.text, check.fault or undeclared_tool(check.line, self.tools)) for check in self._parsed]
        if faults := [f'"{text[:80]}": {fault}' for text, fault in found if fault]:
            raise NodeError(" ".join(faults))


class Invariants(_Lines, frozen=True):
    """Checks that every invariant holds in every state. The reason gives the first step and the values that broke each.

    A line that starts with `#` is a note. Any other that cannot be evaluated, such as a sentence, is an error.

    Over an agent's steps, `refund: after(get_order)` says that no refund comes before a lookup.
    """

    spec = Spec("invariants", "Invariants", "Checks", "shield-check-outline", _STATES, (RESULT, REASON))

    invariants: Annotated[tuple[str, ...], setting("Expressions that must hold, such as stock >= 0.")] = ()

    def parse(self, *, over_steps: bool) -> "list[Invariant]":
        from workbench.checks.invariants import Invariant

        return [Invariant(text, data_only=True, over_steps=over_steps) for text in self.invariants]

    def check(self) -> None:
        self._refuse_faults()
        if all(invariant.skipped for invariant in self._parsed):
            raise NodeError("Give an invariant that is an expression, such as stock >= 0.")

    def summary(self) -> str:
        return "; ".join(self.invariants[:5])

    def report(self, states: Sequence[object]) -> "StatesReport":
        from workbench.checks.invariants.invariant import report_on

        return report_on(states, self._parsed)


class Rules(_Lines, frozen=True):
    """Checks states against rules such as `DEAD if neighbors < 2`: where the condition holds, the field must be that.

    A state that no rule covers is an error unless that is allowed. An `unchanged` rule covers a state and never fails.

    Over an agent's steps, a rule may start with a tool: `set_status: status = SHIPPED when previous.status == PAID`.
    """

    spec = Spec("rules", "Rules", "Checks", "state-machine", _STATES, (RESULT, REASON))

    rules: Annotated[tuple[str, ...], setting("Each is EFFECT if condition, or field = VALUE when condition.")] = ()
    field: Annotated[str, setting("The state field, for rules that name none.")] = "state"
    allow_uncovered: Annotated[bool, setting("Pass a state that no rule covers.")] = False

    def parse(self, *, over_steps: bool) -> "list[Rule]":
        from workbench.checks.rules import Rule

        return [Rule(text, self.field.strip(), data_only=True, over_steps=over_steps) for text in self.rules]

    def check(self) -> None:
        self._refuse_faults()
        if not any(rule.can_fail for rule in self._parsed):
            raise NodeError("Give a rule that can fail, such as DEAD if neighbors < 2.")
        if not all(rule.field for rule in self._parsed):
            raise NodeError("Name the state field.")

    def summary(self) -> str:
        return "; ".join(self.rules[:5])

    def report(self, states: Sequence[object]) -> "StatesReport":
        from workbench.checks.rules.engine import report_on

        return report_on(states, self._parsed, self.allow_uncovered)
