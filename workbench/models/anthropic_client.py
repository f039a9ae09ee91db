"""Messages, through the anthropic SDK."""

import anthropic
import httpx2
import msgspec

from workbench.document.values import Json, parse_json, to_json
from workbench.models.base import Message, Request, ToolCall
from workbench.models.client import CUT_OFF, REFUSED, THINKING_ONLY, Reply, Response, exchange, given, http_options
from workbench.models.prices import Tokens

_FINISHED = {None, "end_turn", "stop_sequence"}
_FAULTS = {"refusal": REFUSED, "max_tokens": CUT_OFF, "model_context_window_exceeded": CUT_OFF}
_CHOICES = {"none": "none", "required": "any"}
# The API has a JSON mode only for a given schema.
_ONLY_JSON = "Reply with one JSON object and nothing else."


class _Block(msgspec.Struct):
    type: str
    text: str = ""
    id: str = ""
    name: str = ""
    input: Json = None


class _Usage(msgspec.Struct):
    input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    output_tokens: int | None = None

    def tokens(self) -> Tokens | None:
        if self.input_tokens is None or self.output_tokens is None:
            return None
        read, written = self.cache_read_input_tokens or 0, self.cache_creation_input_tokens or 0
        return Tokens(self.input_tokens + read + written, self.output_tokens, read, written)


class _Message(msgspec.Struct):
    content: list[_Block]
    stop_reason: str | None = None
    usage: _Usage | None = None


class AnthropicClient:
    def __init__(self, url: str, key: str, *, built_in: bool) -> None:
        # Compatible servers read one header or the other.
        own = {"authorization": f"Bearer {key}", "x-api-key": key} if key else {}
        self._sdk = anthropic.AsyncAnthropic(
            base_url=url,
            api_key=key or "none",
            max_retries=0,
            timeout=anthropic.Timeout(None, connect=10),
            open_telemetry=False,
            http_client=anthropic.DefaultAsyncHttpxClient(**http_options(None if built_in else own)),
        )

    async def send(self, name: str, request: Request) -> Response:
        # The typed `messages.create` has no parameters for sampling.
        body = _body(name, request)
        return await exchange(self._sdk.post("/v1/messages", body=body, cast_to=httpx2.Response), anthropic)

    async def list_models(self) -> Response:
        return await exchange(self._sdk.get("/v1/models?limit=1000", cast_to=httpx2.Response), anthropic)

    def read(self, body: Json) -> Reply:
        message = msgspec.convert(body, _Message)
        text = "".join(block.text for block in message.content if block.type == "text")
        uses = (block for block in message.content if block.type == "tool_use")
        calls = tuple(ToolCall(block.name, to_json(block.input), block.id) for block in uses)
        stop, fault = message.stop_reason, ""
        if stop not in _FINISHED and not (calls and stop == "tool_use"):
            fault = _FAULTS.get(str(stop), f'stopped before it finished the reply, with "{stop}"')
        elif not text.strip() and not calls and any(block.type.endswith("thinking") for block in message.content):
            fault = THINKING_ONLY
        return Reply(text, fault, (message.usage or _Usage()).tokens(), calls)

    async def aclose(self) -> None:
        await self._sdk.close()


def _body(name: str, request: Request) -> dict[str, Json]:
    system = [message.content for message in request.messages if message.role == "system"]
    # The API joins turns of one role that follow each other, such as the results of several calls.
    turns = [_turn(message) for message in request.messages if message.role != "system"]
    body: dict[str, Json] = {"model": name, "messages": turns, "max_tokens": request.max_tokens}
    if request.tools:
        body["tools"] = [
            given(name=tool.name, description=tool.description, input_schema=parse_json(tool.parameters))
            for tool in request.tools
        ]
    if (choice := request.tool_choice) != "auto":
        body["tool_choice"] = {"type": _CHOICES[choice]} if choice in _CHOICES else {"type": "tool", "name": choice}
    if request.schema:
        body["output_config"] = {"format": {"type": "json_schema", "schema": parse_json(request.schema)}}
    elif request.json:
        system.append(_ONLY_JSON)
    return body | given(
        system="\n\n".join(system), temperature=request.temperature, top_p=request.top_p, stop_sequences=request.stop
    )


def _turn(message: Message) -> Json:
    if message.role == "tool":
        result = {"type": "tool_result", "tool_use_id": message.tool_call_id, "content": message.content}
        return {"role": "user", "content": [result]}
    uses = [
        {"type": "tool_use", "id": call.id, "name": call.name, "input": parse_json(call.arguments)}
        for call in message.tool_calls
    ]
    said = [{"type": "text", "text": message.content}] if message.content.strip() else []
    return {"role": message.role, "content": said + uses if uses else message.content}
