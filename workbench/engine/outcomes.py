"""What reached a graph's outputs, and what a check's verdict rests on: its reason, its score and its spans."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec import UNSET

from workbench.document.values import Json, brief, to_text
from workbench.engine.plan import Plan, Step
from workbench.engine.trace import Trace
from workbench.nodes.base import REASON_LENGTH, Halt, Outcome
from workbench.nodes.families.boundary import Output
from workbench.nodes.families.logic import Not
from workbench.nodes.families.subgraphs import Subgraph
from workbench.nodes.ports import fit
from workbench.nodes.scores import NO_THRESHOLD, SCORE, as_score, judge_score
from workbench.nodes.verdicts import verdict_of


def outcomes(plan: Plan, trace: Trace) -> dict[str, Outcome]:
    return {name: outcome(plan, trace, step) for name, step in plan.outputs.items()}


def outcome(plan: Plan, trace: Trace, step: Step, grounds: "Grounds | None" = None) -> Outcome:
    """What reached one Output. A caller that reads many traces passes its `grounds`, to have them found once."""
    node = step.node
    assert isinstance(node, Output)
    if halt := trace.halts.get(step.writes[0]):
        if halt.cause == "error":
            # The node at fault is named, unless it is the check itself.
            return Outcome(halt, halt.message if halt.node == step.name else str(halt))
        return Outcome(halt, f"{node.message} {halt}".strip(), left_out=node.optional)
    value = trace.values[step.writes[0]]
    verdict = verdict_of(value)
    if verdict is None:
        return Outcome(value)
    given = _value(plan, trace, step.reads[1])
    score = (grounds or grounds_of(plan, step)).score(trace)
    if given:
        reason = to_text(given)
    elif node.threshold is not None:
        _, _, reason = judge_score(score, node.threshold)
    else:
        reason = "\n".join(dict.fromkeys(_reasons(plan, trace, step.reads[0])))
    # A true value has a reason too, for the caller that negates it.
    return Outcome(value, reason if verdict else f"{node.message} {reason}".strip(), score=score)


def why_no_verdict(reached: Outcome) -> str:
    """The reason of a check that is an error."""
    if isinstance(reached.value, Halt):
        return reached.reason
    hint = "" if as_score(reached.value) is None else f" {NO_THRESHOLD}"
    return f"{brief(reached.value)} is not true, false, yes or no.{hint}"


def _value(plan: Plan, trace: Trace, slot: int) -> Json:
    if slot >= len(plan.writers):
        return plan.blank[slot]
    return UNSET if slot in trace.halts else trace.values[slot]


def _reasons(plan: Plan, trace: Trace, first: int) -> Iterator[str]:
    """Follow the blame upstream until a node gives a reason of its own."""
    waiting, seen = [first], set()
    while waiting:
        slot = waiting.pop()
        if slot in seen:
            continue
        seen.add(slot)
        step, value = plan.writers[slot], trace.values[slot]
        if reason := _own_reason(trace, step, slot):
            yield reason
            continue
        blamed = step.node.blame(inputs_of(plan, trace, step), value) if step.node else []
        # A case's own part has no reason to give, and would be shown in its wrapper.
        blamed = [index for index in blamed if index not in step.wrapped]
        wired = [step.reads[index] for index in blamed if step.reads[index] < len(plan.writers)]
        waiting += reversed(wired)
        if not wired:
            yield f'"{step.name}" gave {brief(value, REASON_LENGTH)}.'


def _own_reason(trace: Trace, step: Step, slot: int) -> str:
    slots = step.slots
    detail = trace.details.get(step.index)
    if detail and detail.reasons:
        return detail.reasons.get(step.ports.outputs[slot - step.writes.start].name, "")
    # A reason speaks of the node's verdict, not of a value that it passes on.
    port = step.ports.outputs[slot - step.writes.start]
    is_verdict = port.kind == "boolean" or (port.name == "result" and isinstance(trace.values[slot], bool))
    speaks = is_verdict and "reason" in slots
    reason = trace.values[slots["reason"]] if speaks else None
    return reason if isinstance(reason, str) else ""


def inputs_of(plan: Plan, trace: Trace, step: Step) -> list[Json]:
    """The inputs as the node got them."""
    gathered = step.gather(trace.values + plan.blank[len(plan.writers) :])
    values = [UNSET if slot in trace.halts else value for slot, value in zip(step.reads, gathered, strict=True)]
    for index, port in step.unchecked:
        if values[index] is not UNSET:
            values[index] = fit(values[index], port)
    return values


class Grounds(NamedTuple):
    """Where a trace holds what a check's verdict rests on."""

    step: Step
    """The node that decides."""
    negated: bool
    score_slot: int | None = None
    spans_slot: int | None = None
    thresholded: bool = False
    """The score is held to a threshold, and so may be a text that spells a number."""
    inner: "Grounds | None" = None
    """Where the node is a Subgraph, those of the check inside it."""

    @property
    def is_scored(self) -> bool:
        return self.score_slot is not None or self.inner is not None

    def score(self, trace: Trace) -> float | None:
        """Ask only for a check that reached a verdict."""
        if self.inner:
            return self.inner.score(trace.details[self.step.index].children[0].trace)
        if self.score_slot is None or self.score_slot in trace.halts:
            return None
        value = trace.values[self.score_slot]
        return as_score(fit(value, SCORE) if self.thresholded else value)


def grounds_of(plan: Plan, check: Step) -> Grounds:
    """Follow a check's wire upstream, through any Not."""
    step, slot, negated = check, check.writes[0], False
    while isinstance(step.node, Output | Not) and step.reads and step.reads[0] < len(plan.writers):
        slot = step.reads[0]
        if isinstance(step.node, Output) and step.node.threshold is not None:
            return Grounds(plan.writers[slot], negated, slot, plan.writers[slot].slots.get("spans"), thresholded=True)
        negated ^= isinstance(step.node, Not)
        step = plan.writers[slot]
    slots = step.slots
    if isinstance(step.node, Subgraph) and step.called:
        (graph,) = step.called
        inner = grounds_of(graph, list(graph.outputs.values())[slot - step.writes.start])
        if inner.is_scored:
            return Grounds(step, negated, inner=inner)
    # A node's score speaks of its own verdict, not of whatever else it gives.
    if slot not in (step.writes[0], slots.get("result")):
        return Grounds(step, negated)
    return Grounds(step, negated, slots.get("score"), slots.get("spans"))
