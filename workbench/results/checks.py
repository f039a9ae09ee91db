"""A validator's trace as the results of its checks."""

from collections.abc import Mapping
from functools import cached_property

import msgspec

from workbench.document.values import Json
from workbench.engine.outcomes import Grounds, grounds_of, outcome, why_no_verdict
from workbench.engine.plan import Plan, Step
from workbench.engine.spans import spans_of
from workbench.engine.trace import Trace, calls_in
from workbench.nodes.base import Halt, Outcome
from workbench.nodes.verdicts import verdict_of
from workbench.results.records import CheckResult


class CheckReader:
    """Reads the traces of one validator."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._checks = []
        for name, step in plan.outputs.items():
            grounds = grounds_of(plan, step)
            shared_pass = None if grounds.is_scored else CheckResult(name, "pass")
            self._checks.append((step, step.writes[0], grounds, shared_pass))

    def read(self, trace: Trace, given: Mapping[str, Json]) -> tuple[CheckResult, ...]:
        """`given` is what the validator was given. Optional checks that were not reached are left out."""
        results = []
        for step, slot, grounds, shared_pass in self._checks:
            # Most checks give a plain true, and their reasons need not be looked for.
            if trace.values[slot] is True and grounds.spans_slot is None:
                results.append(shared_pass or CheckResult(step.name, "pass", "", grounds.score(trace)))
            elif not (reached := outcome(self._plan, trace, step, grounds)).left_out:
                results.append(self._result(step, reached, grounds, trace, given))
        if trace.details and any(call.decided for call in calls_in(trace.details.values())):
            return tuple(self._with_deciders(result, trace) for result in results)
        return tuple(results)

    @cached_property
    def _upstream(self) -> dict[int, set[int]]:
        """For each step, itself and all that feeds it."""
        upstream: dict[int, set[int]] = {}
        for step in self._plan.steps:
            upstream[step.index] = {step.index}.union(*(upstream.get(index, ()) for index in step.after))
        return upstream

    def _with_deciders(self, result: CheckResult, trace: Trace) -> CheckResult:
        if result.status == "error":
            return result
        feeding = self._upstream[self._plan.outputs[result.name].index]
        calls = calls_in(trace.details[index] for index in feeding.intersection(trace.details))
        return msgspec.structs.replace(result, decided_by=tuple(sorted({call.model for call in calls if call.decided})))

    def _result(
        self, step: Step, reached: Outcome, grounds: Grounds, trace: Trace, given: Mapping[str, Json]
    ) -> CheckResult:
        verdict = verdict_of(reached.value)
        if verdict is None:
            return CheckResult(step.name, "error", why_no_verdict(reached))
        if isinstance(reached.value, Halt):
            return CheckResult(step.name, "fail", reached.reason)
        spans = tuple(spans_of(self._plan, grounds, trace, given, verdict))
        if verdict:
            return CheckResult(step.name, "pass", "", reached.score, spans)
        return CheckResult(step.name, "fail", reached.reason, reached.score, spans)
