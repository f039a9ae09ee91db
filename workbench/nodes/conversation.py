"""Messages and tools as the JSON values that go along wires, and as a model is given them."""

import re
from collections.abc import Iterator
from typing import Literal, TypeVar

import msgspec

from workbench.document.conversation import parsed
from workbench.document.values import Json, describe, parse_json, to_json, to_text
from workbench.models.base import Message, Tool, ToolCall
from workbench.nodes.ports import NodeError

T = TypeVar("T")

NO_PARAMETERS = {"type": "object", "properties": {}}


class _WrittenCall(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    arguments: dict[str, Json]
    id: str


class _WrittenMessage(msgspec.Struct, forbid_unknown_fields=True):
    role: Literal["system", "user", "assistant", "tool"]
    content: str
    tool_calls: list[_WrittenCall] = []
    tool_call_id: str = ""
    reasoning: str = ""


class _Tool(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    description: str = ""
    parameters: Json = None


def messages_in(value: Json) -> list[Message]:
    """A text is a user message, and lists are spread."""
    return [_message(item) for item in _spread(value)]


def tools_in(value: Json) -> tuple[Tool, ...]:
    given = [_read(item, _Tool, "A tool is an object with a name, as a Tool node makes") for item in _spread(value)]
    if len({item.name for item in given}) < len(given):
        raise NodeError("Two tools have the same name.")
    for item in given:
        check_tool_name(item.name)
    return tuple(Tool(item.name, item.description, to_json(parameters_in(item.parameters))) for item in given)


def check_tool_name(name: str) -> None:
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name):
        raise NodeError(f"A tool's name is 1 to 64 letters, digits, hyphens and underscores, but got {describe(name)}.")


def parameters_in(value: Json) -> Json:
    return NO_PARAMETERS if value in (None, "", {}) else schema_in(value, "parameters")


def schema_in(value: Json, name: str) -> Json:
    try:
        schema = parse_json(value) if isinstance(value, str) else value
    except ValueError as error:
        raise NodeError(f'"{name}" is not JSON: {error}.') from None
    if not isinstance(schema, dict):
        raise NodeError(f'"{name}" takes a JSON Schema object, but got {describe(schema)}.')
    return schema


def message_value(message: Message) -> Json:
    value = msgspec.to_builtins(message)
    return value | {"tool_calls": list(map(call_value, message.tool_calls))} if message.tool_calls else value


def call_value(call: ToolCall) -> Json:
    return {"name": call.name, "arguments": parse_json(call.arguments), "id": call.id}


def _message(value: Json) -> Message:
    if type(value) in (str, int, float):
        return Message("user", to_text(value))
    given = _read(_from_chat_shape(value), _WrittenMessage, "A message is a text, or an object with a role and content")
    if (given.role == "tool") != bool(given.tool_call_id):
        raise NodeError('A tool result needs the "tool_call_id" of the call that it answers. No other message has one.')
    if given.tool_calls and given.role != "assistant":
        raise NodeError("Only an assistant message can hold tool calls.")
    calls = tuple(ToolCall(call.name, to_json(call.arguments), call.id) for call in given.tool_calls)
    return Message(given.role, given.content, calls, given.tool_call_id, given.reasoning)


def _from_chat_shape(message: Json) -> Json:
    """A case's `messages` spell a call as OpenAI does, and mark the result of one that failed."""
    if not isinstance(message, dict):
        return message
    plain = {key: item for key, item in message.items() if key != "is_error"}
    if isinstance(plain.get("tool_calls"), list):
        plain["tool_calls"] = list(map(_plain_call, plain["tool_calls"]))
    return plain


def _plain_call(call: Json) -> Json:
    function = call.get("function") if isinstance(call, dict) else None
    if not isinstance(function, dict):
        return call
    return {"id": call.get("id"), "name": function.get("name"), "arguments": parsed(function.get("arguments"))}


def _read(value: Json, shape: type[T], rule: str) -> T:
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        raise NodeError(f"{rule}, but got {describe(value)}. {error}.") from None


def _spread(value: Json) -> Iterator[Json]:
    if isinstance(value, list):
        for item in value:
            yield from _spread(item)
    elif value is not msgspec.UNSET:
        yield value
