"""Making identical calls in flight once."""

import asyncio
from collections import Counter
from collections.abc import Callable, Coroutine
from typing import Any

from workbench.models.base import ModelCall
from workbench.models.cache import reused


class InFlight:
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
