"""Transcripts: the requests and replies of OpenAI's chat and Responses and of Anthropic's messages."""

from collections.abc import Iterator, Sequence

from workbench.document.conversation import UNREADABLE, ConversationError, Message, chat_messages, is_message, steps_of
from workbench.document.fields import Fields
from workbench.document.guessing import guess_columns
from workbench.document.model import Record
from workbench.document.values import Json, spelled_number, to_text

_TEXT_KEYS = ("page_content", "text", "content")
_OTHER_NAMES = ("conversations", "conversation")
_PROMPTS = ("system", "instructions")
_READ = (*_PROMPTS, "input", "output", "choices", "content", "role", "request", "response")


def is_transcript(record: Json, fields: Fields) -> bool:
    """Whether it holds a conversation and has no input or output of its own."""
    if not isinstance(record, dict):
        return False
    request = _request(record, fields)
    if "messages" not in request:
        return _is_responses(request, record)
    messages = request["messages"]
    if not isinstance(messages, list) or (messages and not any(map(is_message, messages))):
        return False
    fitted, seen = fields.view(record)
    if isinstance(seen.get("turns"), list) or any(fitted.place(key)[:1] in (("input",), ("output",)) for key in seen):
        return False
    texts = [key for key in fitted.unknown(seen) if isinstance(seen[key], str) and key not in _PROMPTS]
    return not guess_columns(texts, ("output",))


def transcript_record(record: Record, fields: Fields) -> Record:
    """The case that a transcript holds. Its other keys stay."""
    request, reply = _request(record, fields), _reply(record)
    own_key = _messages_key(record, fields)
    kept = {key: value for key, value in record.items() if key != own_key and not _was_read(key, value)}
    try:
        parts = case_parts(request_messages(request) + (reply_messages(reply) if _is_reply(reply) else []))
    except ConversationError as error:
        return _unreadable(kept, fields, f"The transcript cannot be read. {error}")
    if "input" not in parts and "output" not in parts:
        return _unreadable(kept, fields, "The transcript has neither a question nor an answer.")
    if own_key and fields.named(own_key):
        # The suite's mapping must still find its key.
        parts[own_key] = parts.pop("messages")
    if found := list(_marked_passages([request, reply.get("output")])):
        parts["context"] = found
    figures = {"model": reply.get("model") or request.get("model"), "tools": request.get("tools")}
    figures["input_tokens"], figures["output_tokens"] = token_counts(reply.get("usage"))
    given = {place[0] for place in map(fields.named, kept) if place}
    added = {key: value for key, value in (parts | figures).items() if value is not None and key not in given}
    return added | kept


def _unreadable(kept: Record, fields: Fields, cause: str) -> Record:
    """Other keys are spelled as metadata, or the lack of an input would be taken for a missing mapping."""
    others = fields.unknown(kept)
    record = {f"metadata.{key}" if key in others else key: value for key, value in kept.items()}
    return record | {f"metadata.{UNREADABLE}": cause}


def case_parts(messages: Sequence[Message]) -> dict[str, Json]:
    """The last question, the calls and the answer after it, and the messages. What did not happen is left out."""
    steps = steps_of(list(messages))
    asked = max((step.number for step in steps if step.kind == "user"), default=0)
    parts: dict[str, Json] = {"input": steps[asked - 1].text} if asked else {}
    if turn := steps[asked:]:
        if turn[-1].kind == "assistant":
            parts["output"] = turn[-1].text
        parts["tool_calls"] = [step.as_call() for step in turn if step.kind == "call"]
    return parts | {"messages": list(messages)}


def request_messages(request: Json) -> list[Message]:
    """What a model was sent: a request, its list of messages, or a plain prompt."""
    if not isinstance(request, dict):
        request = {"messages": request}
    history = request.get("messages") or request.get("input") or request.get("prompt") or []
    if isinstance(history, str):
        history = [{"role": "user", "content": history}]
    # LangChain sends a batch of one conversation.
    if isinstance(history, list) and len(history) == 1 and isinstance(history[0], list):
        history = history[0]
    system = request.get("system") or request.get("instructions")
    return chat_messages([{"role": "system", "content": system}] if system else []) + chat_messages(history)


def reply_messages(reply: Json) -> list[Message]:
    """What a model answered: a whole response, its messages, or plain text."""
    match reply:
        case {"choices": [{"message": message}, *_]} | {"generations": [[{"message": message}, *_], *_]}:
            return chat_messages([message])
        case {"choices": [{"text": text}, *_]} | {"generations": [[{"text": text}, *_], *_]}:
            return reply_messages(text)
        case {"output": output}:
            return reply_messages(output)
        case {"role": _} | {"type": "function_call" | "ai"}:
            return chat_messages([reply])
        case {"content": _} | {"tool_calls": _}:
            return chat_messages([{**reply, "role": "assistant"}])
        case list() if any(is_message(item) or _is_responses_item(item) for item in reply):
            return chat_messages(reply)
    return chat_messages([{"role": "assistant", "content": reply}]) if reply else []


def token_counts(usage: Json) -> tuple[int | None, int | None]:
    """The tokens in and out, however the provider names them."""

    def count(*keys: str) -> int | None:
        # An export that went through a table has 150 as 150.0, or as text.
        numbers = (spelled_number(to_text(usage[key])) for key in keys if key in usage)
        return next((int(number) for number in numbers if number is not None and number == int(number)), None)

    if not isinstance(usage, dict):
        return None, None
    return count("input_tokens", "prompt_tokens", "input"), count("output_tokens", "completion_tokens", "output")


def retrieved_texts(found: Json) -> list[str] | None:
    """The texts of what a retriever returned, or None where they were not recorded."""
    if isinstance(found, str):
        return [found]
    if isinstance(found, dict):
        keys = (*_TEXT_KEYS, "documents", "output", "results", "kwargs")
        return next((retrieved_texts(found[key]) for key in keys if found.get(key) is not None), None)
    if not isinstance(found, list):
        return None
    texts = [text for item in found for text in retrieved_texts(item) or ()]
    return texts if texts or not found else None


def _marked_passages(value: Json) -> Iterator[str]:
    match value:
        case {"type": "file_search_call" | "search_result"}:
            yield from retrieved_texts(value) or ()
        case dict():
            yield from _marked_passages([value.get(key) for key in ("messages", "input", "content")])
        case list():
            for item in value:
                if isinstance(item, dict | list):
                    yield from _marked_passages(item)


def _messages_key(record: Record, fields: Fields) -> str | None:
    named = [key for key in record if fields.named(key) == ("messages",)]
    return next(iter(named or fields.unknown(key for key in _OTHER_NAMES if key in record)), None)


def _request(record: Record, fields: Fields) -> dict[str, Json]:
    if key := _messages_key(record, fields):
        return {**record, "messages": record[key]}
    inner = record.get("request")
    return inner if isinstance(inner, dict) else {key: record[key] for key in record if key != "messages"}


def _reply(record: Record) -> Record:
    inner = record.get("response")
    return inner if isinstance(inner, dict) else record


def _is_reply(reply: Record) -> bool:
    return any(reply.get(key) for key in ("choices", "content", "output"))


def _was_read(key: str, value: Json) -> bool:
    if key in ("request", "response"):
        return isinstance(value, dict)
    return key in _READ


def _is_responses(request: Record, record: Record) -> bool:
    """A case may have messages as its input too, so it takes something that only Responses writes."""
    history, output = request.get("input"), _reply(record).get("output")
    if output is not None:
        return history is not None and isinstance(output, list) and any(map(_is_responses_item, output))
    if not isinstance(history, list) or not history or not any(map(is_message, history)):
        return False
    answered = isinstance(history[-1], dict) and history[-1].get("role") != "user"
    return answered and ("instructions" in request or any(map(_is_responses_item, history)))


def _is_responses_item(item: Json) -> bool:
    match item:
        case {"type": "message", "role": _} | {"type": str(), "call_id": _}:
            return True
    return False
