"""Checks that judge every reply of a conversation. The last reply is the output, which the validator has judged."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from workbench.document.case import as_part, part_value
from workbench.document.conversation import ConversationError, Message, chat_messages, parsed, steps_of
from workbench.document.turns import AssistantReply, calls_made, replies_in, reply_text
from workbench.document.values import Json
from workbench.engine.execute import Executor
from workbench.engine.plan import Plan, Step
from workbench.engine.trace import Child, Trace
from workbench.nodes.base import CaseSpan, Halt
from workbench.results.checks import CheckReader
from workbench.results.records import CheckResult, Evidence, worst_status

_REASONS_SHOWN = 5


class _Judged(NamedTuple):
    turn: int
    spans: tuple[CaseSpan, ...]
    """The reply's place in the conversation, if it has one."""
    checks: dict[str, CheckResult]


class EveryReply:
    """Takes the named checks of a validator, and the nodes that feed them, over the earlier replies."""

    def __init__(self, plan: Plan, reader: CheckReader, names: Sequence[str]) -> None:
        self._plan, self._reader, self._names = plan, reader, names
        self._wanted = {plan.outputs[name].index for name in names}
        for step in reversed(plan.steps):
            if step.index in self._wanted:
                self._wanted |= step.after
        self._parts = {step.given_as for step in plan.inputs if step.index in self._wanted}

    async def judge(
        self, executor: Executor, evidence: Evidence, given: Mapping[str, Json], last: Sequence[CheckResult]
    ) -> tuple[CheckResult, ...]:
        """The validator's results `last`, with those of these checks now speaking of all replies."""
        checks = {check.name: check for check in last}
        try:
            judged = await self._judge_replies(executor, evidence, given, checks)
            joined = {name: _joined(name, judged) for name in self._names}
        except ConversationError as error:
            joined = {name: CheckResult(name, "error", f"Not every reply can be read. {error}") for name in self._names}
        return tuple(filter(None, map((checks | joined).get, self._plan.outputs)))

    async def _judge_replies(
        self, executor: Executor, evidence: Evidence, given: Mapping[str, Json], last: dict[str, CheckResult]
    ) -> list[_Judged]:
        # Messages that a target did not give say nothing of how it replied.
        is_targets = "messages" in evidence.reported or not evidence.seconds
        messages = chat_messages(given.get("messages", [])) if is_targets else []
        replies = replies_in(messages, given.get("turns"))
        final = replies.pop() if replies and _is_output(replies[-1], messages, given.get("output")) else None
        partial, places = _Partial(executor, self._plan, self._wanted), _places(messages)
        read = {part: value for part, value in given.items() if part in self._parts}
        judged = []
        for reply in replies:
            so_far = _given_at(reply, messages, read)
            trace = await partial.run(self._plan, so_far)
            evidence.earlier = [*evidence.earlier, Child(f"turn {reply.turn}", self._plan.name, trace)]
            checks = {check.name: replace(check, spans=()) for check in self._reader.read(trace, so_far)}
            judged.append(_Judged(reply.turn, places.get(reply.end, ()), checks))
        if final:
            return [*judged, _Judged(final.turn, places.get(final.end, ()), last)]
        turns = len(given.get("turns") or [message for message in messages if message["role"] == "user"])
        return [*judged, _Judged(max(turns, 1), (), last)]


class _Partial(Executor):
    """Runs only some steps of one plan."""

    def __init__(self, whole: Executor, plan: Plan, wanted: set[int]) -> None:
        super().__init__(whole.planner, whole.models, whole.sample, whole.secrets)
        self._plan, self._wanted = plan, wanted

    def _start(self, plan: Plan, inputs: Mapping[str, Json]) -> tuple[Trace, list[Step]]:
        trace, steps = super()._start(plan, inputs)
        if plan is not self._plan:
            return trace, steps
        for step in steps:
            if step.index not in self._wanted:
                trace.halts |= dict.fromkeys(step.writes, Halt("skipped", "it judges the last reply.", step.name))
        return trace, [step for step in steps if step.index in self._wanted]


def _is_output(reply: AssistantReply, messages: Sequence[Message], output: Json) -> bool:
    """Whether the conversation ends with this reply, and the output is it."""
    if output is None or any(message["role"] == "user" for message in messages[reply.end :]):
        return False
    return reply.text == reply_text(output) or _as_output(reply.text, output) == output


def _as_output(text: str, last: Json) -> dict[str, Json]:
    """A reply in the shape of the last one, so that one path reads both."""
    shape = part_value(last)
    if not isinstance(shape, dict | list):
        return as_part(text)
    value = parsed(text)
    if isinstance(shape, dict) and len(shape) == 1 and not (isinstance(value, dict) and value.keys() == shape.keys()):
        return dict.fromkeys(shape, text)
    return as_part(value)


def _given_at(reply: AssistantReply, messages: list[Message], given: Mapping[str, Json]) -> dict[str, Json]:
    """What the validator would be given, had the conversation ended with this reply."""
    parts = {
        **given,
        "input": given.get("input", {}) | {"value": reply.question},
        "output": _as_output(reply.text, given.get("output")),
    }
    if "messages" in given:
        parts["messages"] = messages[: reply.end]
    if "tool_calls" in given:
        parts["tool_calls"] = calls_made(messages[: reply.end])
    return parts


def _places(messages: list[Message]) -> dict[int, tuple[CaseSpan, ...]]:
    """The span of each reply that is a step, by its `end`."""
    ends = (reply.end for reply in replies_in(messages) if reply.text.strip())
    steps = (step for step in steps_of(messages) if step.kind == "assistant")
    return {end: (CaseSpan("messages", 0, 0, step.number - 1, "fault"),) for end, step in zip(ends, steps, strict=True)}


def _joined(name: str, judged: Sequence[_Judged]) -> CheckResult | None:
    """The worst of a check's verdicts, and the lowest of its scores. None where no reply reached an optional check."""
    found = [(reply, reply.checks[name]) for reply in judged if name in reply.checks]
    if not found:
        return None
    status = worst_status({check.status for _, check in found}, if_none="error")
    worst = [(reply, check) for reply, check in found if check.status == status]
    score = min((check.score for _, check in worst if check.score is not None), default=None)
    decided_by = tuple(sorted({model for _, check in worst for model in check.decided_by}))
    if status == "pass":
        return replace(worst[-1][1], score=score, decided_by=decided_by)
    lines = [f"Turn {reply.turn}: {check.reason}" for reply, check in worst[:_REASONS_SHOWN]]
    if len(worst) > _REASONS_SHOWN:
        lines.append(f"… and {len(worst) - _REASONS_SHOWN} more.")
    spans = tuple(span for reply, check in worst for span in (*reply.spans, *check.spans))
    return CheckResult(name, status, "\n".join(lines), score, spans if status == "fail" else (), decided_by)
