"""Brings word of the local judge's loading to the window's thread."""

from functools import cache

from PySide6.QtCore import QObject, Signal

from workbench.models.local.progress import show_loading_with


class Loading(QObject):
    """Outlives every window, as another thread emits its signal."""

    stepped = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        show_loading_with(self.stepped.emit)


loading = cache(Loading)
