"""Fetches one file whose size and hash are known, and can be stopped at any point."""

import asyncio
import hashlib
import threading
import uuid
from collections.abc import Callable
from pathlib import Path

import httpx2

from workbench.models.base import ModelSetupError

_SILENCE_SECONDS = 60
_POLL_SECONDS = 0.1


def fetch(
    url: str, target: Path, size: int, sha256: str, progress: Callable[[int], None], stop: threading.Event
) -> None:
    """`target` appears only once it is whole and verified."""
    part = target.with_name(f"{target.name}.{uuid.uuid4().hex}.part")

    async def receive() -> None:
        digest, received = hashlib.sha256(), 0
        async with (
            httpx2.AsyncClient(follow_redirects=True, timeout=_SILENCE_SECONDS) as client,
            client.stream("GET", url) as response,
        ):
            if not response.is_success:
                raise ModelSetupError(f"{response.url.host} answered HTTP {response.status_code} for {target.name}.")
            with part.open("wb") as file:
                async for chunk in response.aiter_bytes():
                    received += len(chunk)
                    if received > size:
                        break
                    file.write(chunk)
                    digest.update(chunk)
                    progress(received)
        if received != size or digest.hexdigest() != sha256:
            raise ModelSetupError(f"{target.name} arrived damaged: its checksum is not the expected one. Try again.")

    async def receive_until_stopped() -> None:
        task = asyncio.create_task(receive())
        while not stop.is_set() and not task.done():
            await asyncio.wait([task], timeout=_POLL_SECONDS)
        task.cancel()
        await task

    # Not asyncio.run, which would wait for a name lookup that hangs.
    loop = asyncio.new_event_loop()
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            loop.run_until_complete(receive_until_stopped())
            part.replace(target)
        finally:
            part.unlink(missing_ok=True)
    except asyncio.CancelledError:
        raise ModelSetupError("The download of the local judge was cancelled.") from None
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError) as error:
        raise ModelSetupError(f"{target.name} could not be downloaded: {str(error) or type(error).__name__}") from None
    finally:
        loop.run_until_complete(loop.shutdown_asyncgens())
        loop.close()
