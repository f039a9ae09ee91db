"""Messages, through the anthropic SDK."""

import anthropic
import httpx2
import msgspec

from workbench.document.values import Json, parse_json, to_json
from workbench.models.base import Message, Request, ToolCall
from workbench.models.client import (
    CUT_OFF,
    ONLY_JSON,
    REFUSED,
    THINKING_ONLY,
    CarriedReasoning,
    HttpResponse,
    Reply,
    credentials,
    exchange,
    given,
    http_options,
    stopped_early,
    temperature_of,
)
from workbench.models.prices import tokens_in
from workbench.models.proxies import proxy_options
from workbench.models.schemas import survives_closing
from workbench.models.settings import Server

_FINISHED = {None, "end_turn", "stop_sequence"}
_FAULTS = {"refusal": REFUSED, "max_tokens": CUT_OFF, "model_context_window_exceeded": CUT_OFF}
_CHOICES = {"none": "none", "required": "any"}


class _Block(msgspec.Struct):
    type: str
    text: str = ""
    id: str = ""
    name: str = ""
    input: Json = None


class _Answer(msgspec.Struct):
    content: list[_Block]
    stop_reason: str | None = None


class AnthropicClient:
    def __init__(self, server: Server, key: str, *, built_in: bool) -> None:
        self._server, self._reasoning = server, CarriedReasoning("messages", server)
        # Compatible servers read one header or the other.
        only = credentials(server, key, {"authorization": f"Bearer {key}", "x-api-key": key}, built_in=built_in)
        self._sdk = anthropic.AsyncAnthropic(
            base_url=server.base_url,
            default_query=server.query or None,
            api_key=key or "none",
            max_retries=0,
            timeout=anthropic.Timeout(None, connect=10),
            open_telemetry=False,
            http_client=anthropic.DefaultAsyncHttpxClient(**http_options(only), **proxy_options(server.url)),
        )

    async def send(self, name: str, request: Request) -> HttpResponse:
        # The typed `messages.create` has no parameters for sampling, which older models and other servers take.
        body = self._body(name, request)
        return await exchange(self._sdk.post("/v1/messages", body=body, cast_to=httpx2.Response), anthropic)

    async def list_models(self) -> HttpResponse:
        listing = self._sdk.get("/v1/models", options={"params": {"limit": 1000}}, cast_to=httpx2.Response)
        return await exchange(listing, anthropic)

    def read(self, body: Json, request: Request) -> Reply:
        message = msgspec.convert(body, _Answer)
        text = "".join(block.text for block in message.content if block.type == "text")
        uses = (block for block in message.content if block.type == "tool_use")
        calls = tuple(ToolCall(block.name, to_json(block.input), block.id) for block in uses)
        reasoned = any(block.type.endswith("thinking") for block in message.content)
        stop, fault = message.stop_reason, ""
        if stop not in _FINISHED and not (calls and stop == "tool_use"):
            fault = _FAULTS.get(str(stop)) or stopped_early(stop)
        elif not text.strip() and not calls and reasoned:
            fault = THINKING_ONLY
        reasoning = self._reasoning.pack(text, calls, body["content"]) if reasoned else ""
        return Reply(text, fault, tokens_in(body, self._server, "default"), calls, reasoning)

    async def aclose(self) -> None:
        await self._sdk.close()

    def _body(self, name: str, request: Request) -> dict[str, Json]:
        system = [message.content for message in request.messages if message.role == "system"]
        # The API joins turns of one role that follow each other, such as the results of several calls.
        turns = [self._turn(message) for message in request.messages if message.role != "system"]
        body: dict[str, Json] = {"model": name, "messages": turns, "max_tokens": request.max_tokens}
        if request.tools:
            body["tools"] = [
                given(name=tool.name, description=tool.description, input_schema=parse_json(tool.parameters))
                for tool in request.tools
            ]
        if (choice := request.tool_choice) in _CHOICES:
            body["tool_choice"] = {"type": _CHOICES[choice]}
        elif choice != "auto":
            body["tool_choice"] = {"type": "tool", "name": choice}
        output: dict[str, Json] = {}
        if request.effort == "none":
            body["thinking"] = {"type": "disabled"}
        elif request.effort:
            output["effort"] = request.effort
        if request.schema and survives_closing(schema := parse_json(request.schema)):
            output["format"] = {"type": "json_schema", "schema": anthropic.transform_schema(schema)}
        elif request.schema:
            system.append(f"Reply with JSON that keeps to this JSON Schema, and nothing else.\n{request.schema}")
        elif request.json:
            # The API has a JSON mode only for a given schema.
            system.append(ONLY_JSON)
        return body | given(
            system="\n\n".join(system),
            output_config=output or None,
            temperature=temperature_of(request, self._server),
            top_p=request.top_p,
            stop_sequences=request.stop,
        )

    def _turn(self, message: Message) -> Json:
        if message.role == "tool":
            result = {"type": "tool_result", "tool_use_id": message.tool_call_id, "content": message.content}
            return {"role": "user", "content": [result]}
        if as_it_came := self._reasoning.unpack(message):
            return {"role": message.role, "content": as_it_came}
        uses = [
            {"type": "tool_use", "id": call.id, "name": call.name, "input": parse_json(call.arguments)}
            for call in message.tool_calls
        ]
        said = [{"type": "text", "text": message.content}] if message.content.strip() else []
        return {"role": message.role, "content": said + uses if uses else message.content}
