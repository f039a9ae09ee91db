"""Chat completions, through the openai SDK."""

from typing import Annotated

import httpx2
import msgspec
import openai

from workbench.document.values import Json, parse_json, to_text
from workbench.models.base import TOOL_CHOICES, Message, Request, ToolCall
from workbench.models.client import CUT_OFF, REFUSED, THINKING_ONLY, Reply, Response, exchange, given, http_options
from workbench.models.prices import Tokens

# Some compatible servers give no finish reason, or their own word for a natural end.
_FINISHED = {None, "", "stop", "eos", "eos_token", "end_turn"}
_FAULTS = {"length": CUT_OFF, "content_filter": "had its reply stopped by a content filter"}


class _Part(msgspec.Struct):
    type: str
    text: str = ""


class _Function(msgspec.Struct):
    name: str
    arguments: Json = None


class _Call(msgspec.Struct):
    function: _Function
    id: str | None = None

    def read(self, number: int) -> ToolCall:
        # Compatible servers may leave out the id, send no arguments for a tool with none, or send them parsed.
        arguments = "{}" if self.function.arguments in (None, "") else to_text(self.function.arguments)
        return ToolCall(self.function.name, arguments, self.id or f"call_{number}")


class _Message(msgspec.Struct):
    tool_calls: list[_Call] | None = None
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning: Json = None
    reasoning_content: Json = None


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None


class _Details(msgspec.Struct):
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    prompt_tokens_details: _Details | None = None

    def tokens(self) -> Tokens | None:
        if self.prompt_tokens is None or self.completion_tokens is None:
            return None
        part = self.prompt_tokens_details or _Details()
        return Tokens(self.prompt_tokens, self.completion_tokens, part.cached_tokens or 0, part.cache_write_tokens or 0)


class _Completion(msgspec.Struct):
    choices: Annotated[list[_Choice], msgspec.Meta(min_length=1)]
    usage: _Usage | None = None


class OpenAIClient:
    def __init__(self, url: str, key: str, *, built_in: bool) -> None:
        own = {"authorization": f"Bearer {key}"} if key else {}
        self._sdk = openai.AsyncOpenAI(
            base_url=url,
            api_key=key or "none",
            max_retries=0,
            timeout=openai.Timeout(None, connect=10),
            http_client=openai.DefaultAsyncHttpxClient(**http_options(None if built_in else own)),
        )

    async def send(self, name: str, request: Request) -> Response:
        body = _body(name, request)
        # The typed `chat.completions` takes a fifth of a second to import, for checks that `read` makes anyway.
        return await exchange(self._sdk.post("/chat/completions", body=body, cast_to=httpx2.Response), openai)

    async def list_models(self) -> Response:
        return await exchange(self._sdk.get("/models", cast_to=httpx2.Response), openai)

    def read(self, body: Json) -> Reply:
        completion = msgspec.convert(body, _Completion)
        message, finish = completion.choices[0].message, completion.choices[0].finish_reason
        content = message.content or ""
        text = content if isinstance(content, str) else "".join(part.text for part in content if part.type == "text")
        calls = tuple(call.read(number) for number, call in enumerate(message.tool_calls or (), 1))
        fault = ""
        if message.refusal:
            fault = f"{REFUSED}: {message.refusal}"
        elif finish not in _FINISHED and not (calls and finish == "tool_calls"):
            fault = _FAULTS.get(str(finish), f'stopped before it finished the reply, with "{finish}"')
        elif not text.strip() and not calls and (message.reasoning or message.reasoning_content):
            fault = THINKING_ONLY
        return Reply(text, fault, (completion.usage or _Usage()).tokens(), calls)

    async def aclose(self) -> None:
        await self._sdk.close()


def _body(name: str, request: Request) -> dict[str, Json]:
    body = {"model": name, "messages": list(map(_turn, request.messages)), "max_completion_tokens": request.max_tokens}
    body |= given(temperature=request.temperature, top_p=request.top_p, stop=request.stop, seed=request.seed)
    if request.tools:
        body["tools"] = [
            _function(name=tool.name, **given(description=tool.description), parameters=parse_json(tool.parameters))
            for tool in request.tools
        ]
    if (choice := request.tool_choice) != "auto":
        body["tool_choice"] = choice if choice in TOOL_CHOICES else _function(name=choice)
    if request.schema:
        schema = {"name": "reply", "schema": parse_json(request.schema)}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    elif request.json:
        body["response_format"] = {"type": "json_object"}
    return body


def _turn(message: Message) -> Json:
    calls = [{"id": call.id, **_function(name=call.name, arguments=call.arguments)} for call in message.tool_calls]
    return {"role": message.role, "content": message.content} | given(
        tool_calls=calls, tool_call_id=message.tool_call_id
    )


def _function(**fields: Json) -> Json:
    return {"type": "function", "function": fields}
