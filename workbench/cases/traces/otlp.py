"""OTLP JSON, in the conventions of GenAI, OpenInference and Langfuse. One trace may mix them."""

from collections.abc import Iterator
from typing import TypeAlias

from workbench.cases.traces.spans import TraceSpan, kind_named
from workbench.cases.traces.transcripts import token_counts
from workbench.document.conversation import parsed
from workbench.document.model import Record
from workbench.document.values import Json

Attributes: TypeAlias = dict[str, Json]

_NANOSECONDS = 1e9
_HIDDEN = "__REDACTED__"
_EVENTS = {f"gen_ai.{role}.message": role for role in ("system", "user", "assistant", "tool")}


def recognises(row: Record) -> bool:
    """Whether the row is a batch of spans, logs or metrics."""
    return "resourceSpans" in row or "resourceLogs" in row or "resourceMetrics" in row


def read(row: Record) -> Iterator[TraceSpan]:
    """The batch's spans, and the messages among its log records."""
    for span in _inside(row, "resourceSpans", "scopeSpans", "spans"):
        yield _span(span)
    for record in _inside(row, "resourceLogs", "scopeLogs", "logRecords"):
        yield from _logged_message(record)


def _inside(row: Record, resources: str, scopes: str, items: str) -> Iterator[Json]:
    for resource in row.get(resources) or ():
        for scope in resource.get(scopes) or ():
            yield from scope.get(items) or ()


def _attributes(pairs: Json) -> Attributes:
    values = {str(pair["key"]): _value(pair.get("value")) for pair in pairs or ()}
    return {key: value for key, value in values.items() if value != _HIDDEN}


def _value(held: Json) -> Json:
    match held:
        case {"intValue": number}:
            return int(number)
        case {"arrayValue": array}:
            return [_value(item) for item in array.get("values", ())]
        case {"kvlistValue": pairs}:
            return _attributes(pairs.get("values"))
    return next(iter(held.values())) if held else None


def _first(attributes: Attributes, *keys: str) -> Json:
    return next((parsed(attributes[key]) for key in keys if attributes.get(key) is not None), None)


def _span(written: Json) -> TraceSpan:
    found = _attributes(written.get("attributes"))
    kind = _first(
        found, "openinference.span.kind", "langfuse.observation.type", "gen_ai.operation.name", "llm.request.type"
    )
    span = TraceSpan(
        trace=str(written["traceId"]),
        id=str(written["spanId"]),
        parent=str(written.get("parentSpanId") or ""),
        kind=kind_named(kind or found.get("traceloop.span.kind")),
        name=str(_first(found, "gen_ai.tool.name", "tool.name", "traceloop.entity.name") or written.get("name", "")),
        start=int(written.get("startTimeUnixNano", 0)) / _NANOSECONDS,
        end=int(written.get("endTimeUnixNano", 0)) / _NANOSECONDS,
        input=_first(found, "gen_ai.tool.call.arguments", "input.value", "langfuse.observation.input"),
        output=_first(found, "gen_ai.tool.call.result", "output.value", "langfuse.observation.output", "final_result"),
    )
    status = written.get("status") or {}
    if status.get("code") in (2, "STATUS_CODE_ERROR") or found.get("langfuse.observation.level") == "ERROR":
        span.error = str(status.get("message") or found.get("error.type") or "It failed.")
    if span.kind == "model":
        _read_model_call(span, found)
    elif span.kind == "retriever":
        documents = [{"text": item.get("document.content")} for item in _numbered(found, "retrieval.documents")]
        span.output = documents or _first(found, "gen_ai.retrieval.documents") or span.output
    elif span.kind == "tool" and span.input is None:
        span.input, span.output = _first(found, "traceloop.entity.input"), _first(found, "traceloop.entity.output")
    return span


def _read_model_call(span: TraceSpan, found: Attributes) -> None:
    sent = _first(found, "gen_ai.input.messages") or _flat_messages(found, "llm.input_messages", "gen_ai.prompt")
    if sent:
        tools = span.input.get("tools") if isinstance(span.input, dict) else _first(found, "gen_ai.tool.definitions")
        span.input = {"messages": sent, "system": _first(found, "gen_ai.system_instructions"), "tools": tools}
    choices = _first(found, "gen_ai.output.messages")
    replied = choices[:1] if isinstance(choices, list) else None
    span.output = replied or _flat_messages(found, "llm.output_messages", "gen_ai.completion") or span.output
    span.model = _first(
        found, "gen_ai.response.model", "gen_ai.request.model", "llm.model_name", "langfuse.observation.model.name"
    )
    usage = {
        "input": _first(found, "gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt"),
        "output": _first(
            found, "gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "llm.token_count.completion"
        ),
    }
    span.tokens = token_counts(_first(found, "langfuse.observation.usage_details") or usage)


def _numbered(found: Attributes, prefix: str) -> list[Json]:
    """The list that was flattened into keys such as `PREFIX.0.message.role`. An inner list stays flat."""
    items: dict[int, Attributes] = {}
    for key, value in found.items():
        number, _, rest = key.removeprefix(f"{prefix}.").partition(".")
        if key.startswith(f"{prefix}.") and number.isdecimal():
            items.setdefault(int(number), {})[rest.removeprefix("message.").removeprefix("tool_call.")] = value
    return [items[number] for number in sorted(items)]


def _flat_messages(found: Attributes, *prefixes: str) -> list[Json]:
    messages = []
    for flat in (item for prefix in prefixes for item in _numbered(found, prefix)):
        parts = [part.get("message_content.text") for part in _numbered(flat, "contents") if not _is_thought(part)]
        calls = [
            {
                "id": call.get("id"),
                "name": call.get("function.name", call.get("name")),
                "arguments": call.get("function.arguments", call.get("arguments")),
            }
            for call in _numbered(flat, "tool_calls")
        ]
        content = flat.get("content") or "\n".join(filter(None, parts))
        role = flat.get("role", "assistant")
        # Anthropic's results are sent by the user.
        role = "tool" if flat.get("tool_call_id") else role
        messages.append({"role": role, "content": content, "tool_calls": calls, "id": flat.get("tool_call_id")})
    return messages


def _is_thought(part: Attributes) -> bool:
    return part.get("message_content.type") in ("reasoning", "thinking")


def _logged_message(record: Json) -> Iterator[TraceSpan]:
    event = record.get("eventName") or _attributes(record.get("attributes")).get("event.name")
    if event not in _EVENTS and event != "gen_ai.choice":
        return
    span = TraceSpan(str(record.get("traceId", "")), str(record.get("spanId", "")), kind="message")
    body = parsed(_value(record.get("body"))) or {}
    if event in _EVENTS:
        span.input = {"role": _EVENTS[event], **body}
    elif not body.get("index"):
        span.output = {"role": "assistant", **(body.get("message") or {})}
    yield span
