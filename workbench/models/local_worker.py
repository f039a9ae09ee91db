"""Running the local judge off the event loop, and getting its model when it is first needed."""

import asyncio
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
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
    def __init__(self, folder: Path | None, fetch: Fetch | None) -> None:
        self._folder, self._fetch = folder, fetch or fetch_aloud
        self._thread = ThreadPoolExecutor(1)
        self._stop = Event()
        self._fault: ModelSetupError | None = None

    async def run(self, work: LocalWork) -> ModelCall:
        return await asyncio.wrap_future(self._thread.submit(work, self._model))

    def close(self) -> None:
        self._stop.set()
        self._thread.shutdown(wait=False, cancel_futures=True)

    def _model(self) -> "LocalModel":
        if self._fault:
            raise self._fault
        try:
            self._folder = self._folder or files.downloaded() or self._fetch(self._stop)
            return _load(self._folder)
        except ModelSetupError as error:
            self._fault = error
            raise


@lru_cache(maxsize=1)
def _load(folder: Path) -> "LocalModel":
    from workbench.models.local.model import LocalModel

    return LocalModel(folder)
