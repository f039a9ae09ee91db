"""What loading the local judge is doing. One network serves the whole program, so any work may set this off."""

import logging
from collections.abc import Callable

LOADING = logging.getLogger("workbench.local_judge")


class _Listener(logging.Handler):
    def __init__(self, show: Callable[[str], object]) -> None:
        super().__init__()
        self._show = show

    def emit(self, record: logging.LogRecord) -> None:
        self._show(record.getMessage())


def show_loading_with(show: Callable[[str], object]) -> None:
    """From now on, `show` gets each step in words, on the thread that loads. It replaces any earlier one."""
    LOADING.setLevel(logging.INFO)
    LOADING.handlers = [_Listener(show)]
