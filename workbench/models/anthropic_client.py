"""Messages, through the anthropic SDK."""

from functools import partial

import anthropic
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
        self._messages = self._sdk.messages.with_raw_response

    async def send(self, name: str, request: Request) -> Response:
        system = "\n\n".join(message.content for message in request.messages if message.role == "system")
        create = partial(
            self._messages.create,
            model=name,
            system=system or anthropic.omit,
            messages=msgspec.to_builtins([message for message in request.messages if message.role != "system"]),
            max_tokens=request.max_tokens,
            # The SDK has no parameter for it.
            extra_body=None if request.temperature is None else {"temperature": request.temperature},
        )
        return await exchange(create, anthropic)

    async def list_models(self) -> Response:
        return await exchange(partial(self._sdk.models.with_raw_response.list, limit=1000), anthropic)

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
