"""One case through its target and its validator."""

from collections.abc import Sequence

from msgspec import UNSET
from msgspec.structs import replace

from workbench.document.case import Case
from workbench.document.values import brief, spelled_truth
from workbench.engine.execute import Executor
from workbench.engine.outcomes import outcome, outcomes
from workbench.engine.plan import Plan
from workbench.engine.trace import Trace, calls_in
from workbench.models.usage import usage_of
from workbench.nodes.base import Halt
from workbench.runs.repeats import merge
from workbench.runs.results import CaseResult, CheckResult, Evidence, Status


class Judge:
    def __init__(self, executors: Sequence[Executor], suite: str, validator: Plan, target: Plan | None) -> None:
        """There is an executor for each repeat."""
        self._executors, self._suite, self._validator, self._target = executors, suite, validator, target
        self._passes = [(step, CheckResult(name, "pass")) for name, step in validator.outputs.items()]
        self.waits = validator.waits or bool(target and target.waits)

    async def judge(self, position: int, case: Case) -> tuple[CaseResult, Evidence]:
        judged = []
        for executor in self._executors:
            result, evidence = await self._once(executor, position, case)
            if self.waits:
                traces = filter(None, (evidence.target, evidence.validator))
                usage = usage_of(call for trace in traces for call in calls_in(trace.details.values()))
                result = replace(result, usage=usage if usage.calls else UNSET)
            judged.append((result, evidence))
        return merge(judged) if len(judged) > 1 else judged[0]

    async def _once(self, executor: Executor, position: int, case: Case) -> tuple[CaseResult, Evidence]:
        evidence = Evidence(case)
        if self._target:
            evidence.target = await executor.run(self._target, case.input or {})
            if fault := _take_output(self._target, evidence.target, evidence):
                reason = f"The target failed. {fault}"
                errors = tuple(CheckResult(name, "error", reason) for name in self._validator.outputs)
                return CaseResult(self._suite, position, case.id, "error", errors, reason=reason), evidence
        output = evidence.output
        given = {
            "input": UNSET if case.input is None else case.input,
            "output": UNSET if output is None else output,
            "expectedOutput": UNSET if case.expected is None else case.expected,
        }
        evidence.validator = await executor.run(self._validator, given)
        checks = self._checks(evidence.validator)
        reason = "" if checks else "Nothing was checked: every check is optional, and none was reached."
        return CaseResult(self._suite, position, case.id, case_status(checks), checks, reason=reason), evidence

    def _checks(self, trace: Trace) -> tuple[CheckResult, ...]:
        checks = []
        for step, passed in self._passes:
            if trace.values[step.writes[0]] is True:
                checks.append(passed)
                continue
            value, reason, left_out = outcome(self._validator, trace, step)
            truth = spelled_truth(value) if isinstance(value, str) else value
            if isinstance(value, Halt):
                if not left_out:
                    checks.append(CheckResult(step.name, "error" if value.cause == "error" else "fail", reason))
            elif isinstance(truth, bool):
                checks.append(passed if truth else CheckResult(step.name, "fail", reason))
            else:
                checks.append(CheckResult(step.name, "error", f"{brief(value)} is not true, false, yes or no."))
        return tuple(checks)


def case_status(checks: tuple[CheckResult, ...]) -> Status:
    statuses = {check.status for check in checks}
    return "fail" if "fail" in statuses else "pass" if statuses == {"pass"} else "error"


def _take_output(plan: Plan, trace: Trace, evidence: Evidence) -> str | None:
    """Put the target graph's outputs into the evidence, or say why there are none."""
    values = {name: reached.value for name, reached in outcomes(plan, trace).items()}
    halts = [value for value in values.values() if isinstance(value, Halt)]
    if errors := [halt for halt in halts if halt.cause == "error"]:
        return str(errors[0])
    if len(halts) == len(values):
        return f"It reached no Output. {halts[0]}"
    evidence.made = {name: value for name, value in values.items() if not isinstance(value, Halt)}
    return None
