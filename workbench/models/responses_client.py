"""OpenAI's Responses API, through the openai SDK."""

import re

import msgspec

from workbench.document.values import Json, parse_json
from workbench.models.abilities import abilities_of
from workbench.models.base import TOOL_CHOICES, Message, Request, ToolCall
from workbench.models.client import (
    CUT_OFF,
    FILTERED,
    REFUSED,
    THINKING_ONLY,
    HttpResponse,
    Reply,
    given,
    stopped_early,
    temperature_of,
    token_limit,
)
from workbench.models.openai_client import OpenAIClient, messages_to_send, schema_format
from workbench.models.prices import tokens_in

_FAULTS = {"max_output_tokens": CUT_OFF, "content_filter": FILTERED}


class _ContentPart(msgspec.Struct):
    type: str
    text: str = ""
    refusal: str = ""


class _OutputItem(msgspec.Struct):
    type: str
    content: list[_ContentPart] | None = None
    phase: str | None = None
    name: str = ""
    arguments: str = ""
    call_id: str = ""


class _Incomplete(msgspec.Struct):
    reason: str | None = None


class _Response(msgspec.Struct):
    output: list[_OutputItem]
    status: str
    incomplete_details: _Incomplete | None = None


class ResponsesClient(OpenAIClient):
    """The same SDK and model list as chat completions, with another form of request and reply."""

    _FORM = "responses"

    async def send(self, name: str, request: Request) -> HttpResponse:
        return await self._post("/responses", self._body(name, request))

    def read(self, body: Json, request: Request) -> Reply:
        response = msgspec.convert(body, _Response)
        messages = [item for item in response.output if item.type == "message"]
        uses = (item for item in response.output if item.type == "function_call")
        calls = tuple(ToolCall(item.name, item.arguments or "{}", item.call_id) for item in uses)
        # What a model remarks on the way is no part of its answer.
        answers = [item for item in messages if calls or item.phase != "commentary"]
        text = "".join(part.text for item in answers for part in item.content or () if part.type == "output_text")
        refusals = [part.refusal for item in messages for part in item.content or () if part.type == "refusal"]
        reasoned = any(item.type == "reasoning" for item in response.output)
        if request.stop:
            # This API has no stop sequences.
            text = re.split("|".join(re.escape(stop) for stop in request.stop if stop) or r"\Z", text, maxsplit=1)[0]
        fault = ""
        if refusals:
            fault = f"{REFUSED}: {' '.join(refusals)}"
        elif response.status != "completed":
            reason = (response.incomplete_details or _Incomplete()).reason or response.status
            fault = _FAULTS.get(reason) or stopped_early(reason)
        elif not text.strip() and not calls and reasoned:
            fault = THINKING_ONLY
        reasoning = self._reasoning.pack(text, calls, body["output"]) if reasoned else ""
        return Reply(text, fault, tokens_in(body, self._server, "responses"), calls, reasoning)

    def _body(self, name: str, request: Request) -> dict[str, Json]:
        items = [item for message in messages_to_send(request) for item in self._items(message)]
        # OpenAI keeps every response unless it is told not to.
        body: dict[str, Json] = {"model": name, "input": items, "store": False}
        body |= given(max_output_tokens=token_limit(request, self._server), top_p=request.top_p)
        body |= given(temperature=temperature_of(request, self._server))
        if request.effort:
            body["reasoning"] = {"effort": request.effort}
        if request.tools:
            # This API makes a tool strict by default, which turns its optional arguments into required ones.
            body["tools"] = [
                {"type": "function", "strict": False}
                | given(name=tool.name, description=tool.description, parameters=parse_json(tool.parameters))
                for tool in request.tools
            ]
            if not abilities_of(name).never_reasons:
                body["include"] = ["reasoning.encrypted_content"]
        if (choice := request.tool_choice) != "auto":
            body["tool_choice"] = choice if choice in TOOL_CHOICES else {"type": "function", "name": choice}
        if request.schema:
            body["text"] = {"format": {"type": "json_schema", "strict": False} | schema_format(request.schema)}
        elif request.json:
            body["text"] = {"format": {"type": "json_object"}}
        return body

    def _items(self, message: Message) -> list[Json]:
        if message.role == "tool":
            return [{"type": "function_call_output", "call_id": message.tool_call_id, "output": message.content}]
        if as_it_came := self._reasoning.unpack(message):
            return list(as_it_came)
        calls = [
            {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments}
            for call in message.tool_calls
        ]
        said = [{"role": message.role, "content": message.content}] if message.content or not calls else []
        return [*said, *calls]
