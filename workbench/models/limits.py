"""What holds calls back: an endpoint's concurrency and rate, and a run's spending limit."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from time import monotonic

from workbench.models.base import ModelSetupError
from workbench.models.usage import dollars


class Pace:
    """Spaces out one endpoint's requests, retries included."""

    def __init__(self, per_minute: int | None) -> None:
        self._gap = 60 / per_minute if per_minute else 0
        self._next = 0.0
        self._queue = asyncio.Lock()

    async def turn(self) -> None:
        async with self._queue:
            while (wait := self._next - monotonic()) > 0:
                await asyncio.sleep(wait)
            self._next = monotonic() + self._gap

    def pause(self, seconds: float) -> None:
        self._next = max(self._next, monotonic() + seconds)


class Budget:
    """Calls go together only while their worst case fits, so the limit is passed by one call at most."""

    def __init__(self, limit: float) -> None:
        self._limit, self._spent = limit, 0.0
        self._unpriced = ""
        self._held: list[float] = []
        self._settled = asyncio.Event()

    @asynccontextmanager
    async def holding(self, worst: float) -> AsyncIterator[None]:
        while self._held and self._spent + sum(self._held) + worst > self._limit:
            await self._settled.wait()
        if self._unpriced:
            raise ModelSetupError(f"{self._unpriced} did not report its tokens, so the spending limit cannot be kept.")
        if worst and self._spent >= self._limit:
            raise ModelSetupError(
                f"The spending limit of {dollars(self._limit)} was reached, with {dollars(self._spent)} spent."
            )
        self._held.append(worst)
        try:
            yield
        finally:
            self._held.remove(worst)
            self._settled.set()
            self._settled.clear()

    def charge(self, model: str, cost: float | None) -> None:
        if cost is None:
            self._unpriced = model
        else:
            self._spent += cost
