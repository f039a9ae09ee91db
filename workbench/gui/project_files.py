"""New, open, save and the recent files, with the prompts that guard unsaved work."""

from pathlib import Path

from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from workbench.document.errors import WorkbenchError
from workbench.document.model import SUFFIX, same_project
from workbench.engine.editing import new_project
from workbench.gui.session import Session
from workbench.gui.widgets import ask
from workbench.runs.workspace import FIRST_EXAMPLE, Workspace, example_copy

_FILTER = f"Projects (*{SUFFIX});;All files (*)"
_RECENT = 10


class ProjectFiles(QObject):
    saved = Signal()

    def __init__(self, window: QWidget, session: Session, preferences: QSettings) -> None:
        super().__init__(window)
        self._window, self._session, self._preferences = window, session, preferences
        self.workspace = Workspace()

    def recent(self) -> list[Path]:
        stored = self._preferences.value("recent", [], list)
        return [Path(text) for text in stored if Path(text).is_file()] if isinstance(stored, list) else []

    def open_first(self, path: Path | None) -> None:
        """The given project, else the last one, else a copy of the examples."""
        path = path or next(iter(self.recent()), None)
        if path:
            self.open(path)
        else:
            self.open_example(FIRST_EXAMPLE)

    def new(self) -> None:
        if self.may_close():
            self.workspace = Workspace()
            self._session.open(new_project())

    def choose_and_open(self) -> None:
        chosen, _ = QFileDialog.getOpenFileName(self._window, "Open Project", str(self._folder()), _FILTER)
        if chosen:
            self.open(Path(chosen))

    def open_example(self, name: str) -> None:
        try:
            self.open(example_copy(name))
        except WorkbenchError as error:
            ask(self._window, "The example could not be opened.", str(error))

    def open(self, path: Path) -> None:
        if not self.may_close():
            return
        workspace = Workspace()
        try:
            project = workspace.open(path)
        except WorkbenchError as error:
            ask(self._window, "The project could not be opened.", str(error))
            return
        self.workspace = workspace
        self._session.open(project)
        self._remember(path)

    def save(self) -> bool:
        self._session.finish_typing()
        return self._save(self._session.project.path) if self._session.project.path else self.save_as()

    def save_as(self) -> bool:
        self._session.finish_typing()
        suggested = self._folder() / f"{self._session.project.name}{SUFFIX}"
        chosen, _ = QFileDialog.getSaveFileName(self._window, "Save Project", str(suggested), _FILTER)
        if not chosen:
            return False
        path = Path(chosen)
        if not path.name.endswith(SUFFIX):
            path = path.with_name(path.name.removesuffix(".yaml").removesuffix(".workbench") + SUFFIX)
            if path.exists() and ask(self._window, f"{path.name} exists.", "", ["Replace", "Cancel"]) != "Replace":
                return False
        return self._save(path)

    def may_close(self) -> bool:
        self._session.finish_typing()
        if self._session.undo_stack.isClean():
            return True
        answer = ask(
            self._window, f"Save the changes to {self._session.project.name}?", "", ["Save", "Discard", "Cancel"]
        )
        return answer == "Discard" or (answer == "Save" and self.save())

    def _save(self, path: Path) -> bool:
        try:
            project = self.workspace.save(self._session.project, path)
        except WorkbenchError as error:
            ask(self._window, "The project was not saved. Your changes are still here.", str(error))
            return False
        if not same_project(project, self._session.project):
            # Earlier steps name their case files from the old folder.
            self._session.undo_stack.clear()
        self._session.relocate(project)
        self._session.undo_stack.setClean()
        self._remember(path)
        self.saved.emit()
        return True

    def _folder(self) -> Path:
        return self._session.project.folder if self._session.project.path else Path.home()

    def _remember(self, path: Path) -> None:
        paths = dict.fromkeys([path.absolute(), *self.recent()])
        self._preferences.setValue("recent", [str(item) for item in paths][:_RECENT])
