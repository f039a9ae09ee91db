"""One case through its target and its validator."""

from collections.abc import Sequence
from operator import attrgetter
from typing import TYPE_CHECKING

from msgspec import UNSET
from msgspec.structs import replace

from workbench.document.case import Case
from workbench.document.conversation import UNREADABLE
from workbench.document.targets import adapter_graphs
from workbench.document.values import to_text
from workbench.engine.execute import Executor
from workbench.engine.plan import Plan
from workbench.engine.trace import calls_in
from workbench.models.hub import Models
from workbench.models.secrets import Secrets
from workbench.models.usage import usage_of
from workbench.results.checks import CheckReader
from workbench.results.given import given_to_validator, judged_metadata
from workbench.results.records import CaseResult, CheckResult, Evidence, worst_status
from workbench.results.repeats import merge
from workbench.results.slicing import slice_values
from workbench.runs.every_reply import EveryReply
from workbench.runs.masking import CANNOT_JUDGE_AGAIN, Masking, was_masked
from workbench.runs.playing import ask
from workbench.runs.sharing import without_repeats
from workbench.runs.targets.adapted import AdaptedAnswerer
from workbench.runs.targets.answers import Answerer
from workbench.runs.targets.graph import GraphAnswerer
from workbench.runs.targets.prompt import Prompt, PromptAnswerer

if TYPE_CHECKING:
    from workbench.runs.targets.outside import Outside

_status_of = attrgetter("status")


class CaseRunner:
    """Takes the cases of one suite through its target, if it has one, and its validator."""

    def __init__(
        self,
        executor: Executor,
        suite: str,
        validator: Plan,
        target: "Plan | Outside | None",
        repeat: int = 1,
        prompt: Prompt | None = None,
        target_models: Models | None = None,
        secrets: Secrets | None = None,
    ) -> None:
        """With a `prompt`, the target is the graph that sends it. `target_models` are for the target alone."""
        self._prompt, self._target_models = prompt, target_models
        self._executor, self._suite, self._validator, self._target = executor, suite, validator, target
        self._repeat = repeat
        self._checks = CheckReader(validator)
        self._secrets = executor.keys if secrets is None else secrets
        nodes = executor.planner.catalog.graphs[validator.name].nodes
        of_every_reply = [name for name, node in nodes.items() if node.check and node.check.every_reply]
        self._every_reply = EveryReply(validator, self._checks, of_every_reply) if of_every_reply else None
        self.waits = validator.waits or (target.waits if isinstance(target, Plan) else target is not None)
        # A recorded output, judged once with no model, needs none of the general path's steps.
        self._is_plain = not (self.waits or target or repeat > 1 or of_every_reply)

    async def judge(self, position: int, case: Case, past: Sequence[Evidence] = ()) -> tuple[CaseResult, Evidence]:
        """`past` has an output for each repeat, in place of the target's."""
        if case.metadata and (cause := case.metadata.get(UNREADABLE)):
            evidence = Evidence(case)
            return self._masked(self._unjudged(position, evidence, to_text(cause)), evidence)
        if self._is_plain and not (past or case.must_fail):
            evidence = Evidence(case)
            given = given_to_validator(evidence)
            evidence.validator = self._executor.run_pure(self._validator, given)
            checks = self._checks.read(evidence.validator, given)
            return self._masked(self._result(position, evidence, checks), evidence)
        judged = []
        for number in range(max(self._repeat, len(past))):
            # A single run shares its replies with the first repeat.
            executor = self._executor.sampling(number) if number else self._executor
            evidence = Evidence(case)
            if past and not case.must_fail:
                then = past[number % len(past)]
                evidence = Evidence(case, then.recorded, then.made, then.fault, then.seconds, reported=then.reported)
            elif self._target and not case.must_fail:
                own_models = self._target_models
                making = Executor(executor.planner, own_models, executor.sample) if own_models else executor
                await _make_output(self._target, self._prompt, making, evidence, number)
            evidence.masked = any(then.masked for then in past)
            if past and was_masked(evidence):
                result = self._unjudged(position, evidence, CANNOT_JUDGE_AGAIN)
            elif self._secrets.are_in([case, evidence.made, evidence.reported]):
                guarded = Executor(executor.planner, executor.models, executor.sample, self._secrets)
                result = await self._validate(guarded, position, evidence)
            else:
                result = await self._validate(executor, position, evidence)
            if case.must_fail:
                result = _reversed(result, case)
            if self.waits:
                traces = filter(None, (evidence.target, evidence.validator, *(run.trace for run in evidence.earlier)))
                usage = usage_of(call for trace in traces for call in calls_in(trace.details.values()))
                result = replace(result, usage=usage if usage.calls else UNSET)
            judged.append(self._masked(result, evidence))
        return merge(judged) if len(judged) > 1 else judged[0]

    def _unjudged(self, position: int, evidence: Evidence, reason: str) -> CaseResult:
        errors = tuple(CheckResult(name, "error", reason) for name in self._validator.outputs)
        return _sliceable(CaseResult(self._suite, position, evidence.case.id, "error", errors, reason=reason), evidence)

    def _masked(self, result: CaseResult, evidence: Evidence) -> tuple[CaseResult, Evidence]:
        """Checks have read the real text. Whoever gets the result sees any key in it masked."""
        if not self._secrets or not self._secrets.are_in(without_repeats(evidence)):
            return result, evidence
        masking = Masking(self._secrets)
        masked = masking.evidence(evidence)
        return _sliceable(masking.result(result), masked), masked

    async def _validate(self, executor: Executor, position: int, evidence: Evidence) -> CaseResult:
        if evidence.fault:
            return self._unjudged(position, evidence, f"The target failed. {evidence.fault}")
        given = given_to_validator(evidence)
        evidence.validator = await executor.run(self._validator, given)
        checks = self._checks.read(evidence.validator, given)
        if self._every_reply:
            checks = await self._every_reply.judge(executor, evidence, given, checks)
        return self._result(position, evidence, checks)

    def _result(self, position: int, evidence: Evidence, checks: tuple[CheckResult, ...]) -> CaseResult:
        reason = "" if checks else "Nothing was checked: no optional check was reached, and the case has no others."
        status = worst_status(set(map(_status_of, checks)), if_none="error")
        return _sliceable(CaseResult(self._suite, position, evidence.case.id, status, checks, False, reason), evidence)


def _sliceable(result: CaseResult, evidence: Evidence) -> CaseResult:
    """The result with the tags and metadata by which summaries slice."""
    case = evidence.case
    if not (case.tags or case.metadata or evidence.reported):
        return result
    return replace(result, tags=case.tags, metadata=slice_values(judged_metadata(evidence)))


def _reversed(result: CaseResult, case: Case) -> CaseResult:
    """For a case that must fail. Once it has, no check of it counts as a failure."""
    if case.output is None:
        return replace(result, status="error", reason="This case must fail, but it has no recorded output to judge.")
    if result.status == "pass":
        return replace(result, status="fail", reason="This case must fail, but the validator passed it.")
    if result.status == "error":
        return result
    checks = tuple(
        replace(check, status="pass", reason=f"Failed, as it must. {check.reason}") if check.status == "fail" else check
        for check in result.checks
    )
    return replace(result, status="pass", checks=checks)


async def _make_output(
    target: "Plan | Outside", prompt: Prompt | None, executor: Executor, evidence: Evidence, repeat: int
) -> None:
    """Put the target's answer into the evidence."""
    answerer: Answerer
    if isinstance(target, Plan):
        answerer = GraphAnswerer(target, executor)
    else:
        answerer = AdaptedAnswerer(target, executor) if adapter_graphs(target.target) else target
    if prompt:
        answerer = PromptAnswerer(prompt, evidence.case, answerer)
    answer = await ask(answerer, evidence.case, repeat)
    evidence.recorded, evidence.made, evidence.reported = False, answer.made, answer.reported
    evidence.fault, evidence.seconds = answer.fault, answer.seconds
    evidence.target, evidence.earlier = answer.trace, answer.earlier
