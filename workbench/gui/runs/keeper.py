"""Keeps a project's runs with it when it is saved at a new place."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from workbench.document.errors import WorkbenchError
from workbench.document.model import Project
from workbench.gui.runs.runner import Runner
from workbench.gui.widgets import ask
from workbench.runs.store import default_folder
from workbench.workspace.moving import copy_runs


class RunKeeper(QObject):
    def __init__(self, window: QWidget, runner: Runner) -> None:
        super().__init__(window)
        self._window, self._runner = window, runner
        self._moves: list[tuple[Project, Project]] = []
        runner.busy_changed.connect(self._copy_when_idle)

    def follow(self, before: Project, after: Project) -> None:
        """A run in progress goes on where it began, so the copying waits for its end."""
        self._moves.append((before, after))
        self._copy_when_idle()

    def _copy_when_idle(self) -> None:
        while self._moves and not self._runner.busy:
            before, after = self._moves.pop(0)
            try:
                self._runner.relocate(default_folder(after), copy_runs(before, after))
            except WorkbenchError as error:
                ask(self._window, "The project was saved, but its runs could not be taken along.", str(error))
