"""A conversation: its messages in one shape, whoever wrote them, and its steps in order.

The shape is that of OpenAI's chat: `role`, `content` as text, `tool_calls` and `tool_call_id`. The result of a tool
that failed also has `is_error`.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Literal, TypeAlias

import msgspec
from msgspec import UNSET

from workbench.document.extras import normal_calls
from workbench.document.values import Json, as_list, describe, parse_json, to_text

Message: TypeAlias = dict[str, Json]

UNREADABLE = "unreadable_trace"
"""The metadata key that says why a transcript or trace gave no conversation. Such a case is an error."""

_ROLES = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "ai": "assistant",
    "model": "assistant",
    "gpt": "assistant",
    "tool": "tool",
    "function": "tool",
}
_CALLS = ("tool_use", "server_tool_use", "mcp_tool_use", "tool_call", "function_call", "custom_tool_call")
_RESULTS = ("tool_result", "tool_call_response", "_call_output")
_TEXTS = ("text", "input_text", "output_text", "refusal")
_UNSPOKEN = ("thinking", "redacted_thinking", "reasoning", "mcp_list_tools")


class ConversationError(ValueError):
    """Messages or calls of a shape that is not understood."""


class ConversationStep(msgspec.Struct, frozen=True):
    """What the user said, what the assistant said, or one call with its result."""

    number: int
    """From 1."""
    kind: Literal["user", "assistant", "call"]
    text: str = ""
    name: str = ""
    arguments: Json = None
    """Text, where the model wrote something that is not JSON."""
    result: Json = UNSET
    """UNSET where none was recorded."""
    error: str = ""
    """What a tool that failed said."""

    def as_call(self) -> dict[str, Json]:
        """As an item of a case's `tool_calls`."""
        call = {"name": self.name, "arguments": self.arguments}
        if self.result is not UNSET:
            call["result"] = self.result
        if self.error:
            call["error"] = self.error
        return call


def steps_of(value: Json) -> list[ConversationStep]:
    """The steps of a case's `messages` or of its `tool_calls`. System text is no step. Raises ConversationError."""
    if isinstance(value, list) and any(map(is_message, value)):
        return _message_steps(chat_messages(value))
    calls = normal_calls(value)
    if not isinstance(calls, list):
        raise ConversationError(f"This is not a list of messages or tool calls, but {describe(value)}.")
    return [_call_step(number, call) for number, call in enumerate(calls, 1)]


def is_message(item: Json) -> bool:
    """Whether this is a message of any known shape, and not a call or other data."""
    if not isinstance(item, dict):
        return False
    if "role" in item or "lc" in item:
        return True
    return ("value" in item and str(item.get("from")) in _ROLES) or (
        "content" in item and str(item.get("type")) in _ROLES
    )


def chat_messages(items: Json) -> list[Message]:
    """Messages of OpenAI's chat or Responses, Anthropic, GenAI, LangChain or ShareGPT, in the one shape."""
    if not isinstance(items, list):
        raise ConversationError(f"Messages must be a list, but this is {describe(items)}.")
    messages: list[Message] = []
    for number, item in enumerate(items, 1):
        try:
            read = list(_read_item(item))
        except ConversationError as error:
            raise ConversationError(f"Message {number}: {error}") from None
        # Responses writes one reply as several items: its text, then each call.
        if read and "tool_calls" in read[0] and not is_message(item) and messages and _by_assistant(messages[-1]):
            messages[-1].setdefault("tool_calls", []).extend(read.pop(0)["tool_calls"])
        messages += read
    return messages


def text_message(role: str, text: str) -> Message:
    """A message that is only text."""
    return {"role": role, "content": text}


def call_message(call_id: Json, name: Json, arguments: Json) -> Message:
    """The assistant's message that makes one call."""
    return {"role": "assistant", "content": "", "tool_calls": [_call(call_id, name, arguments)]}


def result_message(call_id: Json, result: Json, *, failed: bool = False) -> Message:
    """The message that answers a call."""
    if isinstance(result, list) and result and all(_kind(part) in _TEXTS for part in result):
        result = "\n".join(map(_part_text, result))
    message: Message = {"role": "tool", "tool_call_id": _id(call_id), "content": to_text(result)}
    return message | {"is_error": True} if failed else message


def parsed(value: Json) -> Json:
    """The object or list that a text spells as JSON. Anything else stays as it is."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        with suppress(ValueError):
            return parse_json(value)
    return value


def _by_assistant(message: Message) -> bool:
    return bool(message["role"] == "assistant")


def _read_item(item: Json) -> Iterator[Message]:
    kind = _kind(item)
    if is_message(item):
        yield from _read_message(_without_langchain_wrapper(item))
    elif kind in _CALLS:
        yield {"role": "assistant", "content": "", "tool_calls": [_read_call(item)]}
    elif kind.endswith(_RESULTS):
        yield _read_result(item)
    elif kind.endswith("_call"):
        # A tool that the provider ran, such as file_search_call, holds its own result.
        arguments = item.get("arguments") or {key: item[key] for key in ("queries", "action", "code") if key in item}
        call_id = item.get("call_id") or item.get("id")
        yield call_message(call_id, item.get("name") or kind.removesuffix("_call"), arguments)
        if (result := _first(item, "error", "results", "output", "outputs")) is not None:
            yield result_message(call_id, result, failed=bool(item.get("error")))
    elif kind not in _UNSPOKEN:
        raise ConversationError(f"This has no role: it is {describe(item)}.")


def _without_langchain_wrapper(item: Message) -> Message:
    if "lc" in item and isinstance(item.get("kwargs"), dict) and isinstance(item.get("id"), list) and item["id"]:
        role = str(item["id"][-1]).removesuffix("Chunk").removesuffix("Message")
        return {"role": role, **item["kwargs"]}
    return item


def _read_message(item: Message) -> Iterator[Message]:
    written = _first(item, "role", "from", "type")
    role = _ROLES.get(str(written).strip().lower())
    if role is None:
        raise ConversationError(f"The role must be system, user, assistant or tool, but it is {describe(written)}.")
    content = _first(item, "content", "parts", "refusal", "value")
    parts = as_list(content)
    if role == "tool" and not any(_kind(part).endswith(_RESULTS) for part in parts):
        failed = bool(item.get("is_error")) or item.get("status") == "error"
        yield result_message(_first(item, "tool_call_id", "id"), "" if content is None else content, failed=failed)
        return
    listed = item.get("tool_calls") or item.get("function_call") or []
    calls = [_read_call(call) for call in as_list(listed)]
    calls += map(_read_call, item.get("invalid_tool_calls") or ())
    # Some writers give each call twice, in the list and among the parts.
    written_twice = bool(calls)
    texts: list[str] = []
    answered = False
    for part in parts:
        if _kind(part) in _CALLS:
            calls += [] if written_twice else [_read_call(part)]
        elif _kind(part).endswith(_RESULTS):
            if texts or calls:
                yield _message(role, texts, calls)
            texts, calls, answered = [], [], True
            yield _read_result(part)
        elif text := _part_text(part):
            texts.append(text)
    if texts or calls or not answered:
        yield _message(role, texts, calls)


def _message(role: str, texts: Sequence[str], calls: list[Json]) -> Message:
    message: Message = {"role": "user" if role == "tool" else role, "content": "\n".join(texts)}
    return message | {"tool_calls": calls} if calls else message


def _part_text(part: Json) -> str:
    kind = _kind(part)
    if part is None or kind in _UNSPOKEN:
        return ""
    if kind in _TEXTS:
        return to_text(_first(part, "text", "content", "refusal") or "")
    if kind.endswith(("image", "image_url", "audio", "file", "document", "blob", "uri", "search_result")):
        return f"[{kind}]"
    return to_text(part)


def _read_call(call: Json) -> Json:
    if not isinstance(call, dict):
        raise ConversationError(f"A tool call must be an object, but this is {describe(call)}.")
    inner = _first(call, "function", "custom")
    inner = inner if isinstance(inner, dict) else call
    if not isinstance(inner.get("name"), str):
        raise ConversationError(f"A tool call has no name: it is {describe(call)}.")
    return _call(_first(call, "call_id", "id"), inner["name"], _first(inner, "arguments", "input", "args"))


def _call(call_id: Json, name: Json, arguments: Json) -> Json:
    function = {"name": to_text(name), "arguments": "{}" if arguments is None else to_text(arguments)}
    return {"id": _id(call_id), "type": "function", "function": function}


def _read_result(part: Message) -> Message:
    result = _first(part, "content", "response", "result", "output")
    call_id = _first(part, "tool_use_id", "call_id", "id")
    return result_message(call_id, "" if result is None else result, failed=bool(part.get("is_error")))


def _id(value: Json) -> str:
    return "" if value is None else to_text(value)


def _kind(part: Json) -> str:
    return str(part.get("type", "")) if isinstance(part, dict) else ""


def _first(item: Message, *keys: str) -> Json:
    return next((item[key] for key in keys if item.get(key) is not None), None)


def _message_steps(messages: Sequence[Message]) -> list[ConversationStep]:
    steps: list[ConversationStep] = []
    waiting: dict[str, list[int]] = {}
    for message in messages:
        role, text = message["role"], message["content"]
        if role == "tool":
            _join_result(steps, waiting, message)
        elif role != "system" and text.strip():
            steps.append(ConversationStep(len(steps) + 1, role, text))
        calls = message.get("tool_calls", ())
        for call in calls:
            # An id may be used again in a later turn, after a call that got no result.
            waiting.pop(call["id"], None)
        for call in calls:
            waiting.setdefault(call["id"], []).append(len(steps))
            steps.append(_call_step(len(steps) + 1, normal_calls([call])[0]))
    return steps


def _join_result(steps: list[ConversationStep], waiting: dict[str, list[int]], message: Message) -> None:
    """A result with no id answers the first call that waits. One whose call was trimmed away is no step."""
    call_id, text = message["tool_call_id"], message["content"]
    if not call_id or "" in waiting:
        call_id = call_id if call_id in waiting else next(iter(waiting), "")
    if call_id not in waiting:
        return
    index = waiting[call_id].pop(0)
    if not waiting[call_id]:
        del waiting[call_id]
    error = (text or "The tool failed.") if message.get("is_error") else ""
    steps[index] = msgspec.structs.replace(steps[index], result=parsed(text), error=error)


def _call_step(number: int, call: Json) -> ConversationStep:
    if not isinstance(call, dict) or not isinstance(call.get("name"), str) or "arguments" not in call:
        raise ConversationError(f"Call {number} is not a name with arguments, but {describe(call)}.")
    error = to_text(call["error"]) if call.get("error") else ""
    return ConversationStep(number, "call", "", call["name"], call["arguments"], call.get("result", UNSET), error)
