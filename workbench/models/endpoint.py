"""One server's calls: a client made on first use, a deadline, and a record that is safe to store."""

import asyncio
import json
import pkgutil
import re

import msgspec

from workbench.models.base import Message, ModelCall, Request
from workbench.models.client import THINKING_ONLY, Client, Reply, Response
from workbench.models.hub import Provider
from workbench.models.reasoning import without_reasoning

_HIDDEN = "[API key]"
# Local servers take a stand-in such as "x" or "test", which is also part of ordinary text.
_SHORTEST_SECRET = 12
_LONGEST_ERROR = 500


class Endpoint:
    def __init__(self, provider: Provider, key: str, deadline: float) -> None:
        self._provider, self._key, self._deadline = provider, key, deadline
        self._echo = _echo_of(key)
        self._client: Client | None = None
        self._connecting = asyncio.Lock()

    async def chat(self, model: str, request: Request) -> ModelCall:
        messages = tuple(Message(message.role, _encodable(message.content)) for message in request.messages)
        raw, reply = await self._ask(model.partition(":")[2], msgspec.structs.replace(request, messages=messages))
        error = f"{model} {self._hide(_encodable(reply.fault))}" if reply.fault else ""
        text = _encodable(reply.text)
        return ModelCall(
            model=model,
            messages=messages,
            text=self._hide(text) if len(self._key) >= _SHORTEST_SECRET else text,
            raw=self._hide(_encodable(raw)),
            error=_sentence(error) if error else "",
            input_tokens=reply.input_tokens,
            output_tokens=reply.output_tokens,
        )

    async def aclose(self) -> None:
        if self._client is not None:
            await self._client.aclose()

    async def _ask(self, name: str, request: Request) -> tuple[str, Reply]:
        try:
            client = await self._connect()
            async with asyncio.timeout(self._deadline):
                response = await client.send(name, request)
        except TimeoutError:
            return "", _failure(f"did not answer within {self._deadline:g} seconds")
        except ConnectionError as error:
            return "", _failure(f"could not be reached at {error}")
        except Exception as error:  # noqa: BLE001 (the SDKs let through errors of their own dependencies)
            return "", _failure(f"could not be called: {type(error).__name__}: {error}")
        return response.body, self._read(client, response)

    async def _connect(self) -> Client:
        async with self._connecting:
            if self._client is None:
                # An SDK takes seconds to import, and the run has to go on meanwhile.
                self._client = await asyncio.to_thread(self._make_client)
            return self._client

    def _make_client(self) -> Client:
        client: Client = pkgutil.resolve_name(self._provider.client)(self._key, self._deadline)
        return client

    def _read(self, client: Client, response: Response) -> Reply:
        try:
            # Unlike msgspec, json accepts the half of a surrogate pair that a model can emit.
            body = json.loads(response.body)
        except (ValueError, RecursionError):
            body = None
        complaint = _complaint(body)
        if response.status >= 300:
            hint = f" (check {self._provider.key_variable})" if response.status == 401 else ""
            return _failure(f"answered with HTTP {response.status}{hint}{complaint}")
        if complaint:
            return _failure(f"answered with an error{complaint}")
        if body is None:
            return _failure("sent a malformed reply: it is not a JSON object")
        try:
            reply = client.read(body)
        except (msgspec.ValidationError, UnicodeError) as error:
            return _failure(f"sent a malformed reply: {error}")
        if reply.fault or (without_reasoning(reply.text) or "").strip():
            return reply
        return reply._replace(fault=THINKING_ONLY if reply.text.strip() else "sent an empty reply")

    def _hide(self, text: str) -> str:
        return self._echo.sub(_HIDDEN, text)


def _failure(fault: str) -> Reply:
    return Reply("", fault, None, None)


def _complaint(body: object) -> str:
    """The server's own account of an error, to append to ours."""
    match body:
        case {"error": {"message": str(message)}} | {"error": str(message)} if message:
            return f": {message}"
    return ""


def _sentence(error: str) -> str:
    if len(error) > _LONGEST_ERROR:
        return error[: _LONGEST_ERROR - 1] + "…"
    return error if error.endswith((".", "!", "?")) else error + "."


def _echo_of(key: str) -> re.Pattern[str]:
    """Matches the key as it is, or escaped for JSON or a URL."""
    spelled = "".join(rf"(?:\\?{re.escape(letter)}|(?i:(?:\\u00|%){ord(letter):02x}))" for letter in key)
    return re.compile(spelled if len(key) >= _SHORTEST_SECRET else rf"(?<!\w){spelled}(?!\w)")


def _encodable(text: str) -> str:
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
