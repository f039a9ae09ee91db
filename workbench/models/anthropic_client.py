"""Messages, through the anthropic SDK."""

import anthropic
import msgspec

from workbench.document.values import Json
from workbench.models.base import Request
from workbench.models.client import CUT_OFF, REFUSED, THINKING_ONLY, Reply, Response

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


class _Message(msgspec.Struct):
    content: list[_Block]
    stop_reason: str | None = None
    usage: _Usage | None = None


class AnthropicClient:
    def __init__(self, key: str, timeout: float) -> None:
        self._sdk = anthropic.AsyncAnthropic(api_key=key, timeout=anthropic.Timeout(timeout, connect=10))
        self._messages = self._sdk.messages.with_raw_response

    async def send(self, name: str, request: Request) -> Response:
        system = "\n\n".join(message.content for message in request.messages if message.role == "system")
        try:
            answer = await self._messages.create(
                model=name,
                system=system or anthropic.omit,
                messages=msgspec.to_builtins([message for message in request.messages if message.role != "system"]),
                max_tokens=request.max_tokens,
                # The SDK has no parameter for it.
                extra_body=None if request.temperature is None else {"temperature": request.temperature},
            )
        except anthropic.APIStatusError as error:
            return Response(error.status_code, error.response.text)
        except anthropic.APIConnectionError as error:
            raise ConnectionError(f"{error.request.url.host}: {str(error.__cause__ or '') or error}") from error
        return Response(answer.status_code, answer.http_response.text)

    def read(self, body: Json) -> Reply:
        message = msgspec.convert(body, _Message)
        text = "".join(block.text for block in message.content if block.type == "text")
        stop, fault = message.stop_reason, ""
        if stop not in _FINISHED:
            fault = _FAULTS.get(str(stop), f'stopped before it finished the reply, with "{stop}"')
        elif not text.strip() and any(block.type.endswith("thinking") for block in message.content):
            fault = THINKING_ONLY
        usage = message.usage or _Usage()
        cached = (usage.cache_creation_input_tokens or 0) + (usage.cache_read_input_tokens or 0)
        read = None if usage.input_tokens is None else usage.input_tokens + cached
        return Reply(text, fault, read, usage.output_tokens)

    async def aclose(self) -> None:
        await self._sdk.close()
