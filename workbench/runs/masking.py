"""A case whose target gave a key away: its checks read the real output, and what is kept of it is masked."""

from msgspec.structs import replace

from workbench.document.values import Json, to_json
from workbench.engine.trace import Detail, Trace
from workbench.models.base import ModelCall
from workbench.models.secrets import MASK, Secrets
from workbench.nodes.base import CaseSpan
from workbench.results.records import CaseResult, CheckResult, Evidence

CANNOT_JUDGE_AGAIN = f'The stored output has "{MASK}" in place of a key, so it cannot be judged again. Run the case.'


def was_masked(evidence: Evidence) -> bool:
    """Whether the stored output, or a part beside it, is not what the target gave."""
    return not evidence.recorded and MASK in to_json([evidence.made, evidence.reported])


def _steps(check: CheckResult) -> tuple[CaseSpan, ...]:
    return tuple(span for span in check.spans if span.part in ("messages", "tool_calls"))


class Masking:
    """Makes the masked copy of one case."""

    def __init__(self, secrets: Secrets) -> None:
        self._secrets, self._text = secrets, secrets.masked
        # By identity, so that a value which many nodes pass on is masked once, and stays one value.
        self._values: dict[int, Json] = {}

    def result(self, result: CaseResult) -> CaseResult:
        """The same verdicts, with masked reasons. Spans of text are dropped, since masking moves what they mark."""
        checks = tuple(replace(check, reason=self._text(check.reason), spans=_steps(check)) for check in result.checks)
        return replace(result, checks=checks, reason=self._text(result.reason))

    def evidence(self, evidence: Evidence) -> Evidence:
        """All that the target gave, and the validator's trace, masked."""
        trace = self._trace(evidence.validator) if evidence.validator else None
        reported = {part: self._value(value) for part, value in evidence.reported.items()}
        earlier = [replace(run, trace=self._trace(run.trace)) for run in evidence.earlier]
        made, fault = self._value(evidence.made), self._text(evidence.fault)
        return replace(evidence, made=made, fault=fault, reported=reported, validator=trace, earlier=earlier)

    def _value(self, value: Json) -> Json:
        if id(value) not in self._values:
            self._values[id(value)] = self._secrets.masked_value(value)
        return self._values[id(value)]

    def _trace(self, trace: Trace) -> Trace:
        halts = {slot: replace(halt, message=self._text(halt.message)) for slot, halt in trace.halts.items()}
        details = {node: self._detail(detail) for node, detail in trace.details.items()}
        return Trace(list(map(self._value, trace.values)), trace.nanoseconds, halts, details)

    def _detail(self, detail: Detail) -> Detail:
        children = [
            replace(child, label=self._text(child.label), trace=self._trace(child.trace)) for child in detail.children
        ]
        reasons = {port: self._text(reason) for port, reason in detail.reasons.items()}
        return Detail(list(map(self._call, detail.calls)), children, reasons)

    def _call(self, call: ModelCall) -> ModelCall:
        """The local judge is given the real text, and may quote it."""
        fields = "text", "raw", "error", "decided_by", "handed_on"
        texts = {name: self._text(getattr(call, name)) for name in fields}
        return replace(call, messages=self._secrets.masked_messages(call.messages), **texts)
