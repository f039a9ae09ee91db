"""A case that holds a key: its checks read the real text, and what is kept of it is masked."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from workbench.document.case import Case
from workbench.document.values import Json, parse_json, to_json
from workbench.engine.plan import Plan
from workbench.engine.trace import Child, Detail, GroupRun, Trace
from workbench.models.base import ModelCall
from workbench.models.secrets import MASK, Secrets
from workbench.nodes.base import CaseSpan
from workbench.nodes.families.code import Code
from workbench.results.records import CaseResult, CheckResult, Evidence
from workbench.results.snapshot import Snapshot

CANNOT_JUDGE_AGAIN = f'The stored output has "{MASK}" in place of a key, so it cannot be judged again. Run the case.'

_MAY_HOLD_KEY = re.compile(r"[\w-]{12}")
_QUOTED_OR_COMMENT = re.compile(r"""\"[^"]*"|'[^']*'|`[^`]*`|#.*|//.*""")


def was_masked(evidence: Evidence) -> bool:
    """Whether the stored output, or a part beside it, is not what the case or the target gave."""
    if evidence.masked and MASK in to_json(evidence.case):
        return True
    return not evidence.recorded and MASK in to_json([evidence.made, evidence.reported])


def is_masked_copy(stored: Case, case: Case) -> bool:
    """Whether the stored case is this one with MASK in place of some of its text."""
    first, *others = to_json(stored).split(MASK)
    text = to_json(case)
    if not others or not text.startswith(first) or not text.endswith(others[-1]):
        return False
    end = len(first)
    for piece in others:
        if (start := text.find(piece, end)) < 0:
            return False
        end = start + len(piece)
    return True


def keys_in_code(plans: Iterable[Plan]) -> Secrets:
    """What looks like a key or a password in the Code nodes."""
    nodes = (step.node for plan in plans for step in plan.steps)
    scripts = [node.code for node in nodes if isinstance(node, Code) and _MAY_HOLD_KEY.search(node.code)]
    if not scripts:
        return Secrets(())
    from workbench.checks.credentials import secrets

    found = (script[find.start : find.end] for script in scripts for find in secrets(script))
    # Outside quotes, what follows `token =` is more code.
    quoted = " ".join(text for script in scripts for text in _QUOTED_OR_COMMENT.findall(script))
    return Secrets(key for key in found if key in quoted)


def masked_snapshot(snapshot: Snapshot, secrets: Secrets) -> Snapshot:
    """With any key masked that was typed into a node or a target."""

    def masked(data: dict[str, Json]) -> Json:
        return secrets.masked_value(data) if secrets.are_in(data) else data

    if not secrets.are_in([snapshot.graph_data, [suite.target for suite in snapshot.suites]]):
        return snapshot
    shapes = {
        name: [replace(node, constants=masked(node.constants)) for node in shape]
        for name, shape in snapshot.shapes.items()
    }
    graphs = {name: masked(graph) for name, graph in snapshot.graph_data.items()}
    suites = [replace(suite, target=masked(suite.target)) for suite in snapshot.suites]
    return replace(snapshot, graph_data=graphs, shapes=shapes, suites=suites)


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
        return replace(result, id=self._text(result.id), checks=checks, reason=self._text(result.reason))

    def evidence(self, evidence: Evidence) -> Evidence:
        """The case, all that the target gave, and the traces, masked."""
        trace = self._trace(evidence.validator) if evidence.validator else None
        reported = {part: self._value(value) for part, value in evidence.reported.items()}
        earlier = [replace(run, trace=self._trace(run.trace)) for run in evidence.earlier]
        made, fault = self._value(evidence.made), self._text(evidence.fault)
        target = self._trace(evidence.target) if evidence.target else None
        masked = replace(evidence, made=made, fault=fault, reported=reported, validator=trace, earlier=earlier)
        return replace(masked, case=self._case(evidence.case), target=target, masked=True)

    def _case(self, case: Case) -> Case:
        if not self._secrets.are_in(case):
            return case
        parts = {name: self._value(getattr(case, name)) for name in case.__struct_fields__}
        return replace(case, **parts | {"tags": tuple(map(self._text, case.tags))})

    def _value(self, value: Json) -> Json:
        if id(value) not in self._values:
            self._values[id(value)] = self._secrets.masked_value(value)
        return self._values[id(value)]

    def _trace(self, trace: Trace) -> Trace:
        halts = {slot: replace(halt, message=self._text(halt.message)) for slot, halt in trace.halts.items()}
        details = {node: self._detail(detail) for node, detail in trace.details.items()}
        return Trace(list(map(self._value, trace.values)), trace.nanoseconds, halts, details)

    def _detail(self, detail: Detail) -> Detail:
        children = list(map(self._child, detail.children))
        reasons = {port: self._text(reason) for port, reason in detail.reasons.items()}
        return Detail(list(map(self._call, detail.calls)), children, reasons)

    def _child(self, child: Child) -> Child:
        group = child.group
        if group:
            shape = [replace(node, constants=self._secrets.masked_value(node.constants)) for node in group.shape]
            members = [replace(member, reason=self._text(member.reason)) for member in group.members]
            group = GroupRun(to_json(self._secrets.masked_value(parse_json(group.written))), shape, members)
        return Child(self._text(child.label), child.graph, self._trace(child.trace), group)

    def _call(self, call: ModelCall) -> ModelCall:
        """The local judge is given the real text, and may quote it."""
        fields = "text", "raw", "error", "decided_by", "handed_on"
        texts = {name: self._text(getattr(call, name)) for name in fields}
        return replace(call, messages=self._secrets.masked_messages(call.messages), **texts)
