"""Chat completions, through the openai SDK."""

from typing import Annotated

import msgspec
import openai

from workbench.document.values import Json
from workbench.models.base import Request
from workbench.models.client import CUT_OFF, REFUSED, THINKING_ONLY, Reply, Response

# Some compatible servers give no finish reason, or their own word for a natural end.
_FINISHED = {None, "", "stop", "eos", "eos_token", "end_turn"}
_FAULTS = {"length": CUT_OFF, "content_filter": "had its reply stopped by a content filter"}


class _Part(msgspec.Struct):
    type: str
    text: str = ""


class _Message(msgspec.Struct):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning: Json = None
    reasoning_content: Json = None


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(msgspec.Struct):
    choices: Annotated[list[_Choice], msgspec.Meta(min_length=1)]
    usage: _Usage | None = None


class OpenAIClient:
    def __init__(self, key: str, timeout: float) -> None:
        self._sdk = openai.AsyncOpenAI(api_key=key, timeout=openai.Timeout(timeout, connect=10))
        self._completions = self._sdk.chat.completions.with_raw_response

    async def send(self, name: str, request: Request) -> Response:
        try:
            answer = await self._completions.create(
                model=name,
                messages=msgspec.to_builtins(list(request.messages)),
                max_completion_tokens=request.max_tokens,
                temperature=openai.omit if request.temperature is None else request.temperature,
            )
        except openai.APIStatusError as error:
            return Response(error.status_code, error.response.text)
        except openai.APIConnectionError as error:
            raise ConnectionError(f"{error.request.url.host}: {str(error.__cause__ or '') or error}") from error
        return Response(answer.status_code, answer.http_response.text)

    def read(self, body: Json) -> Reply:
        completion = msgspec.convert(body, _Completion)
        message, finish = completion.choices[0].message, completion.choices[0].finish_reason
        content = message.content or ""
        text = content if isinstance(content, str) else "".join(part.text for part in content if part.type == "text")
        fault = ""
        if message.refusal:
            fault = f"{REFUSED}: {message.refusal}"
        elif finish not in _FINISHED:
            fault = _FAULTS.get(str(finish), f'stopped before it finished the reply, with "{finish}"')
        elif not text.strip() and (message.reasoning or message.reasoning_content):
            fault = THINKING_ONLY
        usage = completion.usage or _Usage()
        return Reply(text, fault, usage.prompt_tokens, usage.completion_tokens)

    async def aclose(self) -> None:
        await self._sdk.close()
