"""Starting the window."""

import gc
import sys
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from workbench.document.folders import user_folder
from workbench.gui import theme
from workbench.gui.window import Window
from workbench.shipped import RESOURCES


def make_window() -> Window:
    file = user_folder("config") / "window.ini"
    preferences = QSettings(str(file), QSettings.Format.IniFormat)
    theme.apply(theme.preferred(preferences))
    return Window(preferences)


def tune_process() -> None:
    """Keep the window responsive beside a run. For once the window is made."""
    # A run's thread holds the interpreter between switches, and the window would wait that long for each of its calls.
    sys.setswitchinterval(0.0001)
    # Results set off full garbage collections, which stop every thread. Make those rare, and spare them the imports.
    gc.set_threshold(10_000, 3, 300)
    gc.freeze()
    gc.enable()


def open_window(project: Path | None) -> int:
    app = QApplication(sys.argv[:1])
    app.setApplicationName("Validation Workbench")
    app.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
    window = make_window()
    sys.excepthook = window.safety.on_exception
    tune_process()
    window.show()
    if not window.safety.recover():
        window.files.open_first(project)
    return app.exec()
