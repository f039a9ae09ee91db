"""Keeping a key out of text that is stored, shown or sent to a model."""

import os
import re
from collections.abc import Iterable
from functools import cached_property

from msgspec.structs import replace

from workbench.document.values import Json, to_json
from workbench.models.base import Message, Request, ToolCall
from workbench.models.keys import keyring_keys
from workbench.models.settings import ModelSettings

# Local servers take a stand-in such as "x" or "test", which is also part of ordinary text.
SHORTEST_SECRET = 12
MASK = "[API key]"

_SHORTEST_PIECE = 8
_PERCENT_ESCAPE = re.compile("%[2-7][0-9A-Fa-f]")


class Secret:
    def __init__(self, key: str) -> None:
        # As it is, or escaped for JSON or a URL.
        spelled = "".join(rf"(?:\\?{re.escape(letter)}|(?i:(?:\\u00|%){ord(letter):02x}))" for letter in key)
        self._echo = re.compile(spelled if len(key) >= SHORTEST_SECRET else rf"(?<!\w){spelled}(?!\w)") if key else None

    def hidden_in(self, text: str) -> str:
        return self._echo.sub(MASK, text) if self._echo else text


class Secrets:
    """The keys that a case, a target or a node could give away.

    Once one has, nodes may cut a key short or change its letter case, so pieces of one are masked as well.
    """

    def __init__(self, keys: Iterable[str]) -> None:
        self._keys = sorted({key for key in keys if len(key) >= SHORTEST_SECRET}, key=len, reverse=True)
        self._whole = [Secret(key) for key in self._keys]

    def __bool__(self) -> bool:
        return bool(self._keys)

    def __or__(self, other: "Secrets") -> "Secrets":
        return Secrets([*self._keys, *other._keys])

    def are_in(self, value: Json) -> bool:
        """Whether a value holds a whole key."""
        if not self._keys:
            return False
        text = to_json(value)
        if not _PERCENT_ESCAPE.search(text) and "\\u00" not in text:
            # Far quicker than the patterns, and this is asked of every case.
            unescaped = text.replace("\\", "")
            return any(key.replace("\\", "") in unescaped for key in self._keys)
        return any(secret.hidden_in(text) != text for secret in self._whole)

    def masked(self, text: str) -> str:
        """The text with MASK in place of each key, and of each piece of one."""
        if not self._keys:
            return text
        for secret in self._whole:
            text = secret.hidden_in(text)
        parts: list[str] = []
        done = 0
        for piece in self._pieces.finditer(text):
            if not parts or piece.start() > done:
                parts += text[done : piece.start()], MASK
            done = piece.end(1)
        return "".join(parts) + text[done:]

    def masked_value(self, value: Json) -> Json:
        """A copy with every text in it masked, the names of properties included."""
        if isinstance(value, str):
            return self.masked(value)
        if isinstance(value, list):
            return [self.masked_value(item) for item in value]
        if isinstance(value, dict):
            return {self.masked(name): self.masked_value(item) for name, item in value.items()}
        return MASK if isinstance(value, int) and self.are_in(value) else value

    def masked_request(self, request: Request) -> Request:
        """The request with all that nodes can put into it masked."""
        tools = tuple(
            replace(tool, description=self.masked(tool.description), parameters=self.masked(tool.parameters))
            for tool in request.tools
        )
        messages, stop = self.masked_messages(request.messages), tuple(map(self.masked, request.stop))
        return replace(request, messages=messages, tools=tools, stop=stop, schema=self.masked(request.schema))

    def masked_messages(self, messages: Iterable[Message]) -> tuple[Message, ...]:
        """The messages with their texts and tool calls masked."""
        return tuple(
            Message(
                message.role,
                self.masked(message.content),
                tuple(map(self._masked_call, message.tool_calls)),
                self.masked(message.tool_call_id),
                self.masked(message.reasoning),
            )
            for message in messages
        )

    def _masked_call(self, call: ToolCall) -> ToolCall:
        return ToolCall(self.masked(call.name), self.masked(call.arguments), self.masked(call.id))

    @cached_property
    def _pieces(self) -> re.Pattern[str]:
        """It looks ahead, so that it finds pieces that overlap."""
        pieces = {key[at : at + _SHORTEST_PIECE] for key in self._keys for at in range(len(key) - _SHORTEST_PIECE + 1)}
        return re.compile(f"(?=({'|'.join(map(re.escape, pieces))}))", re.IGNORECASE)


def model_keys(settings: ModelSettings) -> Secrets:
    """The models' keys that are in the environment or the keyring."""
    return Secrets([*(os.environ.get(name, "").strip() for name in settings.key_variables()), *keyring_keys(settings)])
