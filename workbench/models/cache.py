"""Paying for a reply once: identical calls in flight are made as one, and replies are kept."""

import asyncio
import os
from collections import Counter
from collections.abc import Callable, Coroutine
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec

from workbench.document.database import Database
from workbench.models.base import ModelCall, Request
from workbench.models.context import may_be_cut
from workbench.models.prices import Tokens, cost_of
from workbench.models.settings import Server

FILE = "replies.sqlite"

_SCHEMA = "CREATE TABLE IF NOT EXISTS replies (key BLOB PRIMARY KEY, call BLOB NOT NULL);"


class _Checked(msgspec.Struct):
    """Stored beside a call's own fields. Older files lack it, and may hold replies to prompts that were cut."""

    whole_prompt: bool = False


def cache_key(model: str, server: Server, request: Request) -> bytes:
    if request.temperature is None:
        request = msgspec.structs.replace(request, temperature=server.temperature)
    # A gateway may route on these headers.
    headers = os.environ.get(f"{model.partition(':')[0].upper()}_CUSTOM_HEADERS")
    return sha256(ascii(msgspec.to_builtins([model, server.api, server.url, headers, request])).encode()).digest()


def reused(call: ModelCall) -> ModelCall:
    return msgspec.structs.replace(call, cached=not call.error, cost=0.0, saved=call.cost)


def at_own_price(call: ModelCall, server: Server) -> ModelCall:
    """An endpoint's own price may have been set or changed since the reply was kept."""
    if server.price is None or call.input_tokens is None or call.output_tokens is None:
        return call
    tokens = Tokens(call.input_tokens, call.output_tokens)
    return msgspec.structs.replace(call, saved=cost_of(call.model, server, tokens))


class Cache(Database):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder / FILE, _SCHEMA, 1)

    def get(self, key: bytes) -> ModelCall | None:
        with self._faults():
            row = self._db.execute("SELECT call FROM replies WHERE key = ?", (key,)).fetchone()
        if row is None:
            return None
        call = msgspec.json.decode(row[0], type=ModelCall)
        if not msgspec.json.decode(row[0], type=_Checked).whole_prompt and may_be_cut(call):
            return None
        return reused(call)

    def put(self, key: bytes, call: ModelCall) -> None:
        stored = msgspec.json.encode(msgspec.to_builtins(call) | msgspec.to_builtins(_Checked(whole_prompt=True)))
        with self._faults(), self._db:
            self._db.execute("INSERT OR REPLACE INTO replies VALUES (?, ?)", (key, stored))

    def copy_from(self, folder: Path) -> None:
        """Take in the replies of another folder's cache."""
        with self._faults():
            self._db.execute("ATTACH ? AS source", (str(folder / FILE),))
            with self._db:
                self._db.execute("INSERT OR IGNORE INTO main.replies SELECT * FROM source.replies")


class InFlight:
    """Calls that have not been answered yet, by their cache key."""

    def __init__(self) -> None:
        self._tasks: dict[bytes, asyncio.Task[ModelCall]] = {}
        self._waiting: Counter[bytes] = Counter()

    async def once(self, key: bytes, ask: Callable[[], Coroutine[Any, Any, ModelCall]]) -> ModelCall:
        """The call is cancelled when the last of those who wait for it is."""
        first = key not in self._tasks
        if first:
            self._tasks[key] = asyncio.create_task(ask())
        self._waiting[key] += 1
        try:
            call = await asyncio.shield(self._tasks[key])
        finally:
            self._waiting[key] -= 1
            if not self._waiting[key]:
                del self._waiting[key]
                self._tasks.pop(key).cancel()
        return call if first else reused(call)
