"""Invariants or rules, each taken through a sequence of states."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, TypeAlias

from workbench.checks.expressions.errors import Fault, NoPreviousError
from workbench.checks.expressions.history import OUTSIDE, Steps, View, step_title, views_of
from workbench.checks.expressions.lines import Line
from workbench.document.errors import WorkbenchError

Status: TypeAlias = Literal["pass", "fail", "error", "skipped"]
Mark: TypeAlias = Literal[Status, "fired", "outside"]
"""`fired` is for a rule that applied and checks nothing, and `outside` for a step that a line does not speak of."""

NOTE = "This is a note."
_FAULTS_SHOWN = 20


class LineCheck(Protocol):
    text: str
    line: Line
    fault: str
    """Why it cannot be evaluated on any state."""

    @property
    def skipped(self) -> bool:
        """Whether it is a note or a sentence, which is never evaluated."""

    def mark(self, state: object) -> Mark:
        """Raises WorkbenchError where there is no verdict."""

    def explain(self, state: object, mark: Mark) -> str: ...


@dataclass(frozen=True)
class StateResult:
    check: LineCheck = field(repr=False)
    status: Status
    message: str
    step: int | None
    """The first state, counted from 1, that failed it, or else that gave an error."""
    marks: list[Mark] = field(repr=False)
    views: Sequence[View] = field(repr=False)
    """Each state as the check saw it."""

    @property
    def text(self) -> str:
        return self.check.text


@dataclass(frozen=True)
class StatesReport:
    results: list[StateResult]
    states: Sequence[object] = field(repr=False)

    def __bool__(self) -> bool:
        return self.ok

    @property
    def over_steps(self) -> bool:
        """Whether the states are an agent's steps. An agent that took none has broken nothing."""
        return isinstance(self.states, Steps)

    @property
    def ok(self) -> bool:
        return self.status == "pass"

    @property
    def status(self) -> Status:
        found = {result.status for result in self.results}
        if "fail" in found:
            return "fail"
        return "error" if "error" in found or self.unchecked else "pass"

    @property
    def unchecked(self) -> str:
        """Why it is not ok even if nothing failed."""
        if not self.states and not self.over_steps:
            return "There is no state, so nothing was checked."
        if all(result.status == "skipped" for result in self.results):
            return "Nothing was evaluated."
        return ""

    @property
    def summary(self) -> str:
        counts = Counter(result.status for result in self.results)
        errors = "error" if counts["error"] == 1 else "errors"
        words: dict[Status, str] = {"pass": "passed", "fail": "failed", "error": errors, "skipped": "skipped"}
        found = ", ".join(f"{counts[status]} {word}" for status, word in words.items() if counts[status])
        if not found:
            return self.unchecked
        if len(self.states) > 1:
            found += f" over {len(self.states):,} {'steps' if self.over_steps else 'states'}"
        return f"{found}. {self.unchecked}".strip()

    @property
    def reason(self) -> str:
        faults = [f"{item.text}: {item.message}" for item in self.results if item.status in ("fail", "error")]
        if len(faults) > _FAULTS_SHOWN:
            faults[_FAULTS_SHOWN:] = [f"… and {len(faults) - _FAULTS_SHOWN} more."]
        return "\n".join(faults) or self.summary

    def as_json(self) -> dict[str, Any]:
        results = [
            {"text": item.text, "status": item.status, "message": item.message, "step": item.step}
            for item in self.results
        ]
        return {"ok": self.ok, "summary": self.summary, "states": len(self.states), "results": results}


def is_note(line: str) -> bool:
    """Whether a line among invariants or rules is only for people to read."""
    return line.lstrip().startswith("#")


def outcome(check: LineCheck, view: View) -> tuple[Mark, str]:
    """The mark at one step, and why."""
    if view is OUTSIDE:
        return "outside", "It does not apply to this step."
    if isinstance(view, Fault):
        return "error", str(view)
    try:
        mark = check.mark(view)
        return mark, check.explain(view, mark)
    except NoPreviousError as error:
        return "outside", error.cause
    except WorkbenchError as error:
        return "error", str(error)


def result_of(check: LineCheck, states: Sequence[object]) -> StateResult:
    """A failure is a verdict whatever else went wrong, so it outranks an error."""
    try:
        if check.fault:
            raise Fault(check.fault)
        views = views_of(check.line, states)
    except Fault as fault:
        return StateResult(check, "error", str(fault), None, ["error"] * len(states), [fault] * len(states))
    marks = [_mark(check, view) for view in views]
    ranked: tuple[Mark, ...] = ("fail", "error", "pass", "fired", "skipped")
    worst = next((mark for mark in ranked if mark in marks), None)
    if worst is None and not isinstance(states, Steps):
        return StateResult(check, "skipped", "There is no state.", None, marks, views)
    if worst is None and check.skipped:
        return StateResult(check, "skipped", check.explain({}, "skipped"), None, marks, views)
    if worst is None:
        return StateResult(check, "pass", "It applied to no step.", None, marks, views)
    first, faulty = marks.index(worst), worst in ("fail", "error")
    message = _message(check, states, views, marks, first)
    if worst == "fail" and "error" in marks:
        at = marks.index("error")
        message += f" Error at step {at + 1}. {outcome(check, views[at])[1]}"
    status: Status = "skipped" if worst in ("fired", "outside") else worst
    return StateResult(check, status, message, first + 1 if faulty else None, marks, views)


def _message(check: LineCheck, states: Sequence[object], views: Sequence[View], marks: list[Mark], first: int) -> str:
    """Of the worst mark, which is first found at this index."""
    worst, why = marks[first], outcome(check, views[first])[1]
    if worst == "skipped" or (len(states) == 1 and not isinstance(states, Steps)):
        return why
    noun = "steps" if isinstance(states, Steps) else "states"
    share = f"{marks.count(worst):,} of {len(states):,} {noun}"
    if worst == "pass" and "outside" in marks:
        return f"Passed wherever it applied: {share}."
    if worst in ("pass", "fired"):
        return f"Passed in {share}." if worst == "pass" else f"Fired in {share}, and checks nothing."
    if not isinstance(states, Steps):
        return f"First at step {first + 1} ({share}). {why}"
    if worst == "error" and not check.line.scope and len(states.called) + states.has_messages > 1:
        why += ' To speak of one tool alone, start the line with its name, as in "refund: amount > 0".'
    more = f" It is the first of {marks.count(worst):,}." if marks.count(worst) > 1 else ""
    return f"Step {first + 1}, {step_title(states[first])}. {why}{more}"


def _mark(check: LineCheck, view: View) -> Mark:
    if view is OUTSIDE:
        return "outside"
    try:
        return "error" if isinstance(view, Fault) else check.mark(view)
    except NoPreviousError:
        return "outside"
    except WorkbenchError:
        return "error"


def one_or_many(states: object) -> Sequence[object]:
    """A named tuple is one state."""
    return states if isinstance(states, list | tuple) and not hasattr(states, "_fields") else [states]
