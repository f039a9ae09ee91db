import sys
from pathlib import Path

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMessageBox

from tests.gui import gestures as do
from workbench.document.model import Project
from workbench.gui import waiting
from workbench.gui.app import make_window


@pytest.fixture(autouse=sys.platform != "linux")
def plain_file_dialogs(monkeypatch):
    """Qt's file dialog keeps its history in the user's registry or preferences, which only Linux lets a test move."""

    def choose(parent, title, start="", kinds=""):
        path, accepted = QInputDialog.getText(parent, title, "File")
        return (path, kinds.split(";;")[0]) if accepted else ("", "")

    def choose_to_save(parent, title, *rest):
        path, kind = choose(parent, title, *rest)
        if Path(path).is_file() and QMessageBox.question(parent, title, "Replace it?") != QMessageBox.Yes:
            return "", ""
        return path, kind

    monkeypatch.setattr(QFileDialog, "getOpenFileName", choose)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", choose_to_save)
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *given: choose(*given)[0])


@pytest.fixture(autouse=True)
def patient_window(monkeypatch):
    """On a busy machine any wait could bring up its dialog, which takes the keyboard."""
    monkeypatch.setattr(waiting, "_QUIET_MS", 60_000)


@pytest.fixture
def usual_look(qapp):
    """Making a window themes the whole application, so that is undone."""
    sheet, palette = qapp.styleSheet(), QPalette(qapp.palette())
    yield
    qapp.setStyleSheet(sheet)
    qapp.setPalette(palette)


@pytest.fixture
def window(private_environment, usual_look, qtbot, qapp):
    """The shown, active window on a new project. Unsaved edits and runs are dropped when the test ends."""
    window = make_window()
    window.resize(1560, 940)
    window.show()
    window.files.new()
    do.activate(window)
    yield window
    window.session.finish_typing()
    window.session.undo_stack.setClean()
    window.session.open(Project())
    assert window.close()
    window.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
