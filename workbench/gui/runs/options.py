"""How the window's runs are made: repeats, concurrency and the cache."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Event
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu

from workbench.gui.widgets import action
from workbench.models.base import ModelSetupError
from workbench.runs.options import Options

_CHOICES = {"repeat": ("Repea&t Each Case", (1, 3, 5, 10)), "concurrency": ("Cases at &Once", (1, 4, 8, 16, 32, 64))}


class NotDownloaded(ModelSetupError):
    """The window asks before it downloads."""


class RunOptions(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.current = Options(fetch=refuse_download)

    def add_to(self, menu: QMenu) -> None:
        for key, (title, numbers) in _CHOICES.items():
            group = QActionGroup(self)
            for number in numbers:
                item = group.addAction(action(self, str(number), partial(self._set, key, number)))
                item.setCheckable(True)
                item.setChecked(number == getattr(self.current.scope if key == "repeat" else self.current, key))
            menu.addMenu(title).addActions(group.actions())
        cache = action(self, "Reuse &Cached Replies", lambda: self._set("cache", cache.isChecked()))
        cache.setCheckable(True)
        cache.setChecked(self.current.cache)
        menu.addAction(cache)

    def _set(self, key: str, value: Any) -> None:
        self.current = self.current.within(repeat=value) if key == "repeat" else replace(self.current, **{key: value})
        self.changed.emit()


def refuse_download(stop: Event) -> Path:
    raise NotDownloaded("The local judge's model has not been downloaded.")
