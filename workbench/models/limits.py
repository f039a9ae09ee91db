"""What holds calls back: an endpoint's rate and deadlines, and a run's spending limit."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from time import monotonic

from workbench.models.base import ModelSetupError
from workbench.models.usage import dollars, exact_dollars


class Pace:
    """Spaces out one endpoint's requests, retries included."""

    def __init__(self, per_minute: int | None) -> None:
        self._gap = 60 / per_minute if per_minute else 0
        self._next = 0.0
        self._queue = asyncio.Lock()
        self._step = self._backed_off_until = 0.0

    async def turn(self) -> None:
        async with self._queue:
            while (wait := self._next - monotonic()) > 0:
                await asyncio.sleep(wait)
            self._next = monotonic() + self._gap

    def pause(self, seconds: float) -> None:
        """Hold back every request."""
        self._next = max(self._next, monotonic() + seconds)

    def back_off(self, first: float, longest: float) -> float:
        """The seconds to pause for a busy server: twice the last pause, or what is left of one that is under way."""
        now = monotonic()
        if now >= self._backed_off_until:
            self._step = min(self._step * 2 or first, longest)
            self._backed_off_until = now + self._step
        return self._backed_off_until - now

    def recover(self) -> None:
        """The server has answered, so the next pause is short again."""
        self._step = 0


class Deadlines:
    """Time limits that leave out the wait in a server's own queue.

    That wait cannot be seen, but a call can only be queued behind the others in flight. So its time starts again
    when another is answered, at most once for each that can be ahead of it.
    """

    def __init__(self, seconds: float, in_flight: int) -> None:
        self._seconds, self._most_ahead = seconds, in_flight - 1
        self._renewals: dict[asyncio.Timeout, int] = {}

    @asynccontextmanager
    async def limit(self) -> AsyncIterator[asyncio.Timeout]:
        """Raises TimeoutError when the time is up."""
        async with asyncio.timeout(self._seconds) as timer:
            self._renewals[timer] = self._most_ahead
            try:
                yield timer
            finally:
                del self._renewals[timer]

    def renew(self) -> None:
        """A call has been answered."""
        due = asyncio.get_running_loop().time() + self._seconds
        # Moving a timer costs time, and a call that has only just started gains nothing by it.
        worth_moving = due - self._seconds / 100
        for timer, left in self._renewals.items():
            if left and not timer.expired() and (timer.when() or due) < worth_moving:
                timer.reschedule(due)
                self._renewals[timer] = left - 1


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
                f"The spending limit of {exact_dollars(self._limit)} was reached, with {dollars(self._spent)} spent."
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
