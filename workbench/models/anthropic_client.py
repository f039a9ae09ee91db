"""Messages, through the anthropic SDK."""

import anthropic
import httpx2
import msgspec

from workbench.document.values import Json
from workbench.models.base import Request
from workbench.models.client import CUT_OFF, REFUSED, THINKING_ONLY, Reply, Response, exchange, http_options
from workbench.models.prices import Tokens

_FINISHED = {None, "end_turn", "stop_sequence"}
_FAULTS = {"refusal": REFUSED, "max_tokens": CUT_OFF, "model_context_window_exceeded": CUT_OFF}


class _Block(msgspec.Struct):
    type: str
    text: str = ""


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
        turns = [message for message in request.messages if message.role != "system"]
        body = {"model": name, "messages": msgspec.to_builtins(turns), "max_tokens": request.max_tokens}
        if system := [message.content for message in request.messages if message.role == "system"]:
            body["system"] = "\n\n".join(system)
        # The typed `messages.create` has no parameter for it.
        if request.temperature is not None:
            body["temperature"] = request.temperature
        return await exchange(self._sdk.post("/v1/messages", body=body, cast_to=httpx2.Response), anthropic)

    async def list_models(self) -> Response:
        return await exchange(self._sdk.get("/v1/models?limit=1000", cast_to=httpx2.Response), anthropic)

    def read(self, body: Json) -> Reply:
        message = msgspec.convert(body, _Message)
        text = "".join(block.text for block in message.content if block.type == "text")
        stop, fault = message.stop_reason, ""
        if stop not in _FINISHED:
            fault = _FAULTS.get(str(stop), f'stopped before it finished the reply, with "{stop}"')
        elif not text.strip() and any(block.type.endswith("thinking") for block in message.content):
            fault = THINKING_ONLY
        return Reply(text, fault, (message.usage or _Usage()).tokens())

    async def aclose(self) -> None:
        await self._sdk.close()
