"""Running the local judge off the event loop, and getting its model when it is first needed."""

import asyncio
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, TypeAlias

from workbench.models.base import ModelCall, ModelSetupError
from workbench.models.local import files

if TYPE_CHECKING:
    from workbench.models.local.model import LocalModel

LocalWork: TypeAlias = Callable[[Callable[[], "LocalModel"]], ModelCall]
"""Given a function that loads the model, which it calls only if it needs it."""
Fetch: TypeAlias = Callable[[Event], Path]
"""Downloads the model, until the event is set."""

DOWNLOAD_NOTICE = f"The local judge needs its model, {files.NAME}: {files.DOWNLOAD_BYTES / 1e6:,.0f} MB, once."


def fetch_aloud(stop: Event) -> Path:
    print(f"{DOWNLOAD_NOTICE} Downloading.", file=sys.stderr)
    return files.download(lambda done: None, stop)


class LocalWorker:
    """Does one piece of work at a time. `cache` is the folder that keeps scores."""

    def __init__(self, folder: Path | None, fetch: Fetch | None, cache: Path | None = None) -> None:
        self._folder, self._fetch, self._cache = folder, fetch or fetch_aloud, cache
        self._thread = ThreadPoolExecutor(1)
        self._closed = Event()
        self._fault: ModelSetupError | None = None

    async def run(self, work: LocalWork) -> ModelCall:
        """Work that is cancelled ends before its next score."""
        abandoned = Event()
        try:
            return await asyncio.wrap_future(self._thread.submit(self._carry_out, work, abandoned))
        finally:
            abandoned.set()

    def close(self) -> None:
        """Ends all work, and any download."""
        self._closed.set()
        self._thread.shutdown(wait=False, cancel_futures=True)

    def _carry_out(self, work: LocalWork, abandoned: Event) -> ModelCall:
        try:
            return work(partial(self._model, abandoned))
        except ModelSetupError as error:
            self._fault = error
            raise

    def _model(self, abandoned: Event) -> "LocalModel":
        if self._fault:
            raise self._fault
        self._folder = self._folder or files.downloaded() or self._fetch(self._closed)
        return _load(self._folder, self._cache, lambda: abandoned.is_set() or self._closed.is_set())


def _load(folder: Path, cache: Path | None, stopped: Callable[[], bool]) -> "LocalModel":
    from workbench.models.local.model import LocalModel

    return LocalModel(folder, cache, stopped)
