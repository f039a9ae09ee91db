"""One node's turn: take its inputs, and put its result or its error into the trace."""

from collections.abc import Mapping, Sequence

from msgspec import UNSET

from workbench.document.case import part_value
from workbench.document.errors import WorkbenchError, did_you_mean
from workbench.document.values import Json, brief, describe
from workbench.engine.plan import Plan, Step
from workbench.engine.trace import Trace
from workbench.nodes.base import Halt
from workbench.nodes.families.boundary import Input
from workbench.nodes.ports import FIELD_HINT, NodeError, Port, fit

_NOT_GIVEN = "The case does not give it."


def start(plan: Plan, inputs: Mapping[str, Json]) -> Trace:
    trace = Trace(plan.blank.copy(), [0] * len(plan.nodes), {}, {})
    for step in plan.inputs:
        value = inputs.get(step.given_as, UNSET)
        if type(value) is step.usual_type:
            trace.values[step.first] = value
        else:
            _take_input(plan, step, trace, inputs)
    return trace


def _take_input(plan: Plan, step: Step, trace: Trace, inputs: Mapping[str, Json]) -> None:
    node: Input = step.node  # type: ignore[assignment]
    value = inputs.get(step.given_as, UNSET)
    if value is UNSET and step.part:
        # A graph that is run by a node is given `expected` under that name.
        value = inputs.get(step.part, UNSET)
    kind = step.ports.outputs[0].kind
    if value is UNSET or (value is None and kind != "any" and node.has_default):
        value = node.default
    if value is UNSET:
        unused = inputs.keys() - {other.name for other in plan.inputs}
        _halt(step, trace, Halt("error", f"{_NOT_GIVEN}{did_you_mean(step.name, unused)}", step.name))
    elif type(value) is Halt:
        _halt(step, trace, value)
    elif kind == "any" or type(value) is step.usual_type:
        trace.values[step.first] = value
    else:
        try:
            trace.values[step.first] = fit(value, Port(step.name, kind))
        except NodeError as error:
            fail(step, trace, error)


def arguments(step: Step, trace: Trace) -> Sequence[Json] | None:
    """The node's inputs, or None where one never came and the node must not run."""
    values = step.gather(trace.values)
    if trace.halts and not trace.halts.keys().isdisjoint(step.reads):
        halted = [(index, trace.halts[slot]) for index, slot in enumerate(step.reads) if slot in trace.halts]
        halted = [(index, halt) for index, halt in halted if not _can_do_without(step, index, halt)]
        errors = [halt for _, halt in halted if halt.cause == "error"]
        stops = errors or [halt for index, halt in halted if not step.ports.inputs[index].takes_skipped]
        if stops and not step.inline:
            _halt(step, trace, _missing_part(step, {step.reads[index] for index, _ in halted}) or stops[0])
            return None
        values = [UNSET if slot in trace.halts else value for slot, value in zip(step.reads, values, strict=True)]
        if step.inline:
            handed_on = dict(halted)
            values = [handed_on.get(index, value) for index, value in enumerate(values)]
    for index, port in step.unchecked:
        if values[index] is not UNSET and type(values[index]) is not Halt:
            values = [*values[:index], fit(values[index], port), *values[index + 1 :]]
    return values


def _can_do_without(step: Step, index: int, halt: Halt) -> bool:
    """Whether this is an optional input that reads a part by default, and the case lacks that part."""
    return index in step.may_lack and halt.message.startswith(_NOT_GIVEN)


def _missing_part(step: Step, halted: set[int]) -> Halt | None:
    """Where a check reads a part that the case lacks, there is no Input to blame, so the error is the check's."""
    missing = [part for slot, part in step.implied.items() if slot in halted]
    return Halt("error", f'The case has no "{missing[0]}".', step.name) if missing else None


def finish(step: Step, trace: Trace, result: Json) -> None:
    if type(result) is not tuple:
        result = (result,)
    if len(result) != len(step.writes):
        raise TypeError(f"it returned {len(result)} values for {len(step.writes)} outputs")
    slot = step.writes.start
    for value in result:
        if type(value) is Halt:
            port = step.ports.outputs[slot - step.writes.start].name
            passed_through = step.inline and value.node
            trace.halts[slot] = value if passed_through else Halt(value.cause, value.message, step.name, port)
        elif slot in step.unwired:
            raise NodeError(f"{step.unwired[slot]}: {brief(value)}")
        else:
            trace.values[slot] = value
        slot += 1


def fail(step: Step, trace: Trace, error: Exception) -> None:
    """The one place where an exception becomes a node's error, whether it was meant or a crash."""
    message = str(error) if isinstance(error, WorkbenchError) else f"The node crashed: {type(error).__name__}: {error}"
    if step.path:
        message = f"{step.path} cannot be read. {_plain_part_fault(step, trace) or message}"
    elif step.of_check:
        message = message.replace(FIELD_HINT, ' Pick one property with "from", such as output.name.')
    _halt(step, trace, Halt("error", message, step.name))


def _plain_part_fault(step: Step, trace: Trace) -> str:
    """Why a check's path finds nothing in a part that is neither an object nor a list."""
    part = part_value(trace.values[step.reads[0]])
    if isinstance(part, dict | list) or (isinstance(part, str) and ("{" in part or "[" in part)):
        return ""
    return f"The part has no properties: it is {describe(part)}."


def _halt(step: Step, trace: Trace, halt: Halt) -> None:
    for slot in step.writes:
        trace.values[slot], trace.halts[slot] = None, halt
