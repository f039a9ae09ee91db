"""The places in a case that a check's verdict rests on."""

from collections.abc import Iterator, Mapping

import msgspec

from workbench.document.case import part_value
from workbench.document.values import Json
from workbench.engine.outcomes import Grounds, inputs_of
from workbench.engine.plan import Plan, Step
from workbench.engine.trace import Trace
from workbench.nodes.base import STEP_PARTS, CaseSpan


def spans_of(plan: Plan, grounds: Grounds, trace: Trace, given: Mapping[str, Json], passed: bool) -> list[CaseSpan]:
    """For a check that reached a verdict. `given` is what its graph was given."""
    return [_with_kind(span, passed, grounds.negated) for span in _spans(plan, grounds, trace, given, passed)]


def _spans(plan: Plan, grounds: Grounds, trace: Trace, given: Mapping[str, Json], passed: bool) -> list[CaseSpan]:
    if grounds.spans_slot is not None:
        written = trace.values[grounds.spans_slot]
        found = _with_parts(plan, written, grounds, trace, given)
        in_texts = _spans_within(found, _as_read(plan, grounds.step, trace, given)) if found else []
        return in_texts + _marked_steps(plan, written, grounds.step, trace, given)
    # A node has found something in a failed check only where its verdict is inverted.
    if passed or not grounds.negated or grounds.step.node is None or not grounds.step.reads:
        return []
    inputs = inputs_of(plan, trace, grounds.step)
    spans: list[CaseSpan] = []
    reads_passages = isinstance(inputs[0], list) and inputs[0] == given.get("context")
    for whole, text in _texts(given):
        if whole.part == "context" if reads_passages else text == inputs[0] and not spans:
            places = grounds.step.node.places([text, *inputs[1:]])
            spans += [CaseSpan(whole.part, start, end, whole.item) for start, end in places]
    return spans


def _marked_steps(plan: Plan, spans: Json, step: Step, trace: Trace, given: Mapping[str, Json]) -> list[CaseSpan]:
    """The spans that are whole steps of the case. One that names no part lies in the node's first input."""
    parts = [part for part in STEP_PARTS if part in given]
    if not (parts and spans and step.reads and isinstance(spans, list)):
        return []
    inputs = inputs_of(plan, trace, step)
    read = dict(zip((port.name for port in step.ports.inputs), inputs, strict=False))
    parts = [part for part in parts if read.get(part, given[part]) in (given[part], msgspec.UNSET)]
    first = next((part for part in parts if given[part] == inputs[0]), None)
    named = [{"part": first} | span for span in spans if isinstance(span, dict)]
    return _as_spans([span for span in named if span["part"] in parts and span.get("item") is not None])


def _as_read(plan: Plan, step: Step, trace: Trace, given: Mapping[str, Json]) -> Mapping[str, Json]:
    """The case, less any part in whose place the node read something else: its spans are not in that part."""
    names = (port.name for port in step.ports.inputs)
    read = dict(zip(names, inputs_of(plan, trace, step), strict=False))
    marked = {part: given[part] for part in ("output", "context") if part in given}
    return {part: value for part, value in marked.items() if read.get(part, value) in (value, part_value(value))}


def _with_parts(plan: Plan, spans: Json, grounds: Grounds, trace: Trace, given: Mapping[str, Json]) -> Json:
    """A span that names no part lies in the node's first input, and so in whichever text of the case that is."""
    if not isinstance(spans, list) or not spans or not grounds.step.reads:
        return spans
    if not all(isinstance(span, dict) and "part" not in span for span in spans):
        return spans
    read = part_value(inputs_of(plan, trace, grounds.step)[0])
    for part in ("output", "context"):
        if part in given and part_value(given[part]) == read:
            return [span | {"part": part} for span in spans]
    return [span | {"part": at.part, "item": at.item} for at, text in _texts(given) if text == read for span in spans]


def _texts(given: Mapping[str, Json]) -> Iterator[tuple[CaseSpan, str]]:
    """Each text of the case that can be marked, with the span of all of it."""
    for part in ("output", "context"):
        value = part_value(given[part]) if part == "output" and part in given else given.get(part)
        items = enumerate(value) if isinstance(value, list) else [(None, value)]
        for item, text in items:
            if isinstance(text, str):
                yield CaseSpan(part, 0, len(text), item), text


def _as_spans(value: Json) -> list[CaseSpan]:
    """An output that only shares the name `spans` has none."""
    try:
        return msgspec.convert(value, list[CaseSpan])
    except msgspec.ValidationError:
        return []


def _spans_within(value: Json, given: Mapping[str, Json]) -> list[CaseSpan]:
    """Those of a node's spans that lie in the case."""
    spans = _as_spans(value)
    lengths = {(whole.part, whole.item): whole.end for whole, _ in _texts(given)}
    return [span for span in spans if 0 <= span.start < span.end <= lengths.get((span.part, span.item), 0)]


def _with_kind(span: CaseSpan, passed: bool, negated: bool) -> CaseSpan:
    """What supports a node's verdict is at fault in a check that inverts it."""
    supports = passed if span.kind is None else (span.kind == "support") != negated
    return msgspec.structs.replace(span, kind="support" if supports else "fault")
