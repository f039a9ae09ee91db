"""New, open, save and the recent files, with the prompts that guard unsaved work."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import Literal, TypeVar

from PySide6.QtCore import QObject, QSettings, Qt, QTimer, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from workbench.cases.files import SUFFIXES
from workbench.cases.source import EncodingError
from workbench.document.errors import WorkbenchError
from workbench.document.model import SUFFIX, Project, same_project
from workbench.engine.editing import new_project
from workbench.gui.background import Background, let_go
from workbench.gui.permission import may_use
from workbench.gui.session import Session
from workbench.gui.start import FileDrops, StartDialog
from workbench.gui.suites.encoding_dialog import ask_encoding
from workbench.gui.waiting import Cancelled, awaited, is_waiting, wait_until
from workbench.gui.widgets import ask, may_write
from workbench.importers import all_importers, importer_for, tool_names
from workbench.workspace.editing import Conflict, Save, Workspace
from workbench.workspace.examples import FIRST_EXAMPLE, example_copy
from workbench.workspace.moving import forget_unsaved_runs
from workbench.workspace.outside_files import carry_permissions
from workbench.workspace.starting import Start, first_case_file

T = TypeVar("T")

CASE_FILTER = f"Cases ({' '.join(f'*{suffix}' for suffix in SUFFIXES)});;All files (*)"
_FILTER = f"Projects (*{SUFFIX});;All files (*)"
_RECENT = 10
_RETRY_MS = 100
_MOST_CASES_WAITED_FOR = 1000
_SIDES: dict[str, Literal["disk", "mine"]] = {"Reload": "disk", "Keep Mine": "mine"}
_BOTH_CHANGED = "You have edited it here too. Reload can be undone. If you keep yours, saving replaces the file."


def open_filter() -> str:
    """What the Open dialog offers: our projects, and those that can be imported."""
    patterns = " ".join(pattern for importer in all_importers() for pattern in importer.PATTERNS)
    return f"Projects and {tool_names()} projects (*{SUFFIX} {patterns});;All files (*)"


def _opened(workspace: Workspace, path: Path) -> Project:
    project = workspace.open(path)
    if any(graph.nodes.keys() - graph.positions.keys() for graph in project.graphs.values()):
        # The canvas will lay these nodes out, and the import for that would stall the window's thread.
        import_module("networkx")
    return project


class ProjectFiles(QObject):
    saved = Signal()
    saved_elsewhere = Signal(object, object)
    """The project where it was, and where it is now."""

    def __init__(self, window: QWidget, session: Session, preferences: QSettings, running: Callable[[], bool]) -> None:
        """`running` says whether leaving the project would stop a run."""
        super().__init__(window)
        self._running = running
        self._window, self._session, self._preferences = window, session, preferences
        self.workspace = Workspace()
        self._writer = Background(self)
        session.settling.connect(self.finish_saving)
        FileDrops(window, self.take_file)
        # Undo can bring back the project as it was before a file was allowed.
        for signal in session.changed, session.moved, session.machine_changed:
            signal.connect(self.read_allowed_cases, Qt.ConnectionType.QueuedConnection)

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
            self.adopt(Workspace(), new_project())

    def choose_case_file(self) -> None:
        """Ask for a file of cases, and start a project from it."""
        chosen, _ = QFileDialog.getOpenFileName(self._window, "New from File", str(self._folder()), CASE_FILTER)
        if chosen:
            self.take_file(Path(chosen))

    def take_file(self, path: Path) -> None:
        """Open a project, or start one from any other file."""
        if path.name.endswith(SUFFIX) or importer_for(path):
            self.open(path)
        else:
            self.new_from_file(path)

    def new_from_file(self, path: Path, encoding: str = "") -> None:
        """Start a project on a file of cases, once the user has confirmed its columns."""
        try:
            start = awaited(f"Reading {path.name}", partial(Start, path, encoding), can_cancel=True)
        except Cancelled:
            return
        except EncodingError:
            ask_encoding(self._window, path, partial(self.new_from_file, path), encoding)
            return
        except WorkbenchError as error:
            ask(self._window, "The file cannot be used.", str(error))
            return
        dialog = StartDialog(self._window, start)
        if dialog.exec() and self.may_close():
            self.adopt(dialog.workspace, dialog.project)
            self._session.told.emit(f"{path.name} is ready. Press F5 to run these checks, or C to add another.")
        dialog.deleteLater()

    def choose_and_open(self) -> None:
        chosen, _ = QFileDialog.getOpenFileName(self._window, "Open Project", str(self._folder()), open_filter())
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
            project = awaited(f"Opening {path.name}", partial(_opened, workspace, path), can_cancel=True)
        except Cancelled:
            return
        except WorkbenchError as error:
            ask(self._window, "The project could not be opened.", str(error))
            return
        self.adopt(workspace, project)

    def adopt(self, workspace: Workspace, project: Project) -> None:
        self.finish_saving()
        let_go(chain.from_iterable(self._session.project.case_files.values()))
        self.workspace = workspace
        self._session.open(project)
        forget_unsaved_runs()
        if project.path:
            self._remember(project.path)
        elif workspace.original:
            self._remember(workspace.original)

    @property
    def name(self) -> str:
        project, origin = self._session.project, self._origin()
        return origin.stem if origin and not project.path else project.name

    def read_allowed_cases(self) -> None:
        """Take in the case files that the user has allowed since opening. That is no edit."""
        if not self.workspace.has_allowed_cases(self._session.project):
            return
        if is_waiting():
            QTimer.singleShot(_RETRY_MS, self, self.read_allowed_cases)
        else:
            self._session.amend(lambda project: self.read(partial(self.workspace.with_allowed_cases, project)))

    def read(self, work: Callable[[], T]) -> T:
        """Have the workspace read files, off the window's thread and never while they are being saved."""
        self.finish_saving()
        return awaited("Reading the project's files", work)

    def reload(self) -> bool:
        """Take in what has changed on disk, as a step that can be undone."""
        self._session.finish_typing()
        self.read_allowed_cases()
        try:
            try:
                project = self.read(partial(self.workspace.reloaded, self._session.project))
            except Conflict as conflict:
                answer = ask(self._window, str(conflict), _BOTH_CHANGED, [*_SIDES, "Later"])
                if answer not in _SIDES:
                    return False
                project = self.read(partial(self.workspace.reloaded, self._session.project, _SIDES[answer]))
        except WorkbenchError as error:
            self._session.refused.emit(f"Changed on disk, and not reloaded: {error}")
            return False
        if not same_project(project, self._session.project):
            self._session.told.emit("Reloaded what changed on disk.")
        self._session.edit("Reload from disk", lambda _: project)
        self._session.relocate(project)
        if not self.workspace.is_edited(project):
            self._session.undo_stack.setClean()
        return True

    @property
    def saving(self) -> bool:
        return self._writer.busy

    def finish_saving(self) -> None:
        """Wait for a save that is going on, and for the user to read why it failed."""
        wait_until(f"Saving {self.name}", lambda: not self.saving)

    def save(self) -> bool:
        """False if it is not saved. A large project goes on being written after this, and tells of its own faults."""
        self._session.finish_typing()
        return self._save(self._session.project.path) if self._session.project.path else self.save_as()

    def save_as(self) -> bool:
        self._session.finish_typing()
        suggested = self._folder() / f"{self.name}{SUFFIX}"
        chosen, _ = QFileDialog.getSaveFileName(self._window, "Save Project", str(suggested), _FILTER)
        if not chosen:
            return False
        path = Path(chosen)
        if not path.name.endswith(SUFFIX):
            path = path.with_name(path.name.removesuffix(".yaml").removesuffix(".workbench") + SUFFIX)
            if not may_write(self._window, path):
                return False
        return self._save(path)

    def may_close(self) -> bool:
        self._session.finish_typing()
        if (
            self._running()
            and ask(self._window, "Stop the run that is going on?", "", ["Stop", "Cancel"], -1) != "Stop"
        ):
            return False
        self.finish_saving()
        if self._session.undo_stack.isClean():
            return True
        answer = ask(self._window, f"Save the changes to {self.name}?", "", ["Save", "Discard", "Cancel"])
        if answer == "Save" and self.save():
            self.finish_saving()
            return self._session.undo_stack.isClean()
        return answer == "Discard"

    def _save(self, path: Path) -> bool:
        self.finish_saving()
        before = self._session.project
        if not may_use(self._window, before, map(before.file, self.workspace.edited_cases(before))):
            return False
        try:
            save = self.read(partial(self.workspace.begin_save, before, path))
        except Conflict as conflict:
            if (
                ask(self._window, str(conflict), "Saving loses that change.", ["Overwrite", "Cancel"], -1)
                != "Overwrite"
            ):
                return False
            for file in conflict.paths:
                self.workspace.versions.take(file)
            return self._save(path)
        except WorkbenchError as error:
            self._not_saved(error)
            return False
        step = self._session.undo_stack.index()
        if save.path == before.path and save.cases > _MOST_CASES_WAITED_FOR:
            self._session.told.emit(f"Saving {path}…")
            self._writer.start(lambda _: save.write(), lambda _: self._saved(save, step), self._not_saved)
            return True
        return self._write_now(save, step)

    def _write_now(self, save: Save, step: int) -> bool:
        """A save to another place renames the case files, so no edit can be made meanwhile."""
        try:
            awaited(f"Saving {save.path.name}", save.write)
        except WorkbenchError as error:
            self._not_saved(error)
            return False
        self._saved(save, step)
        return True

    def _saved(self, save: Save, step: int) -> None:
        """`step` is where the undo stack stood when the save began."""
        self.workspace.end_save(save)
        carry_permissions(save.before, save.after)
        if save.path != save.before.path:
            self._go_on_at(save.before, save.after)
        elif step != self._session.undo_stack.index() or self.workspace.is_edited(self._session.project):
            # It was edited while it was being written, so no step of the undo stack is known to be what is on disk.
            self._session.undo_stack.resetClean()
        else:
            self._session.undo_stack.setClean()
        self._remember(save.path)
        self._session.told.emit(f"Saved {save.path}")
        self.saved.emit()

    def _go_on_at(self, before: Project, after: Project) -> None:
        if not same_project(after, before):
            # Earlier steps name their case files from the old folder.
            self._session.undo_stack.clear()
        self._session.relocate(after)
        self._session.undo_stack.setClean()
        self.saved_elsewhere.emit(before, after)

    def _not_saved(self, error: WorkbenchError) -> None:
        self._session.told.emit("The project was not saved.")
        ask(self._window, "The project was not saved. Your changes are still here.", str(error))

    def _origin(self) -> Path | None:
        return self.workspace.original or first_case_file(self._session.project)

    def _folder(self) -> Path:
        path = self._session.project.path or self._origin()
        return path.parent if path else Path.home()

    def _remember(self, path: Path) -> None:
        paths = dict.fromkeys([path.absolute(), *self.recent()])
        self._preferences.setValue("recent", [str(item) for item in paths][:_RECENT])
