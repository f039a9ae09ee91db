"""Keeping work safe: a copy of unsaved edits, files that change on disk, and faults of our own."""

import os
import traceback
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QLockFile, QObject, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from workbench.document.errors import WorkbenchError
from workbench.gui.background import Background
from workbench.gui.project_files import ProjectFiles
from workbench.gui.session import Session
from workbench.gui.waiting import awaited, is_waiting
from workbench.gui.widgets import ask
from workbench.workspace.editing import Workspace
from workbench.workspace.recovery import keep, read_unsaved, recovery_folder, restore, unsaved_work

_COPY_DELAY_MS = 700
_POLL_MS = 1000


class Safety(QObject):
    def __init__(self, window: QWidget, session: Session, files: ProjectFiles) -> None:
        super().__init__(window)
        self._window, self._session, self._files = window, session, files
        self.copy = recovery_folder() / f"{os.urandom(8).hex()}.json"
        self._lock = _lock_for(self.copy)
        self._lock.tryLock(0)
        self._writer = Background(self)
        self._complaining = False
        self._disk_state: list[str] = []
        self._due = QTimer(self, singleShot=True, interval=_COPY_DELAY_MS)
        self._due.timeout.connect(self._copy_when_free)
        for signal in session.changed, session.undo_stack.cleanChanged, files.saved:
            signal.connect(self._plan_copy)
        self._poll = QTimer(self, interval=_POLL_MS)
        self._poll.timeout.connect(self.look_at_disk)
        self._poll.start()

    def close(self) -> None:
        for timer in self._due, self._poll:
            timer.stop()
        self._writer.cancel(wait=True)
        self._drop_copy()
        self._lock.unlock()

    def keep_copy(self) -> None:
        self._writer.cancel(wait=True)
        if not self._session.undo_stack.isClean():
            unsaved = unsaved_work(self._files.workspace, self._session.project)
            self._writer.start(partial(keep, self.copy, unsaved), self._copied, self._cannot_copy)

    def recover(self) -> bool:
        """Offer the work of a window that never closed. True if some is now open."""
        for file in sorted(recovery_folder().glob("*.json"), key=os.path.getmtime, reverse=True):
            lock = _lock_for(file)
            if not lock.tryLock(0):
                continue
            try:
                if self._offer(file):
                    return True
            except WorkbenchError as error:
                ask(self._window, "Unsaved work could not be restored.", f"{error}\n\nIt stays in {file}.")
            finally:
                lock.unlock()
        return False

    def look_at_disk(self) -> None:
        """Each state of the files is dealt with once, so a file that does not parse is not complained of again."""
        versions = self._files.workspace.versions
        if QApplication.activeModalWidget() or is_waiting() or self._files.saving:
            return
        if versions.touched():
            self._files.read(versions.state)
        if not versions.changed() or versions.state() == self._disk_state:
            return
        self._disk_state = versions.state()
        if self._files.reload():
            self._disk_state = []

    def on_exception(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        traceback.print_exception(kind, error, trace)
        if not self._complaining:
            self._complaining = True
            # This may be the middle of a paint, where no dialog can open.
            QTimer.singleShot(0, self, partial(self._complain, "".join(traceback.format_exception(error, limit=-3))))

    def _complain(self, details: str) -> None:
        with suppress(Exception):
            self.keep_copy()
        ask(self._window, "Something went wrong in Validation Workbench. Your project is still open.", details[-2000:])
        self._complaining = False

    def _offer(self, file: Path) -> bool:
        unsaved = awaited("Looking for unsaved changes", partial(read_unsaved, file))
        name = Path(unsaved.path).name or "an untitled project"
        answer = ask(self._window, f"Restore the unsaved changes to {name}?", "", ["Restore", "Discard", "Later"])
        if answer == "Restore":
            workspace = Workspace()
            saved, edited = awaited(f"Restoring {name}", partial(restore, unsaved, workspace))
            self._files.adopt(workspace, saved)
            self._session.edit("Restore unsaved changes", lambda _: edited)
            file.replace(self.copy)
        elif answer == "Discard":
            file.unlink()
        return answer == "Restore"

    def _plan_copy(self) -> None:
        if self._session.undo_stack.isClean():
            self._drop_copy()
        elif not self._due.isActive():
            self._due.start()

    def _copy_when_free(self) -> None:
        """A copy that is being written is let finish, or steady typing in a large project would never leave one."""
        if self._writer.busy or is_waiting():
            self._due.start()
        else:
            self.keep_copy()

    def _copied(self, _: None) -> None:
        if self._session.undo_stack.isClean():
            self._drop_copy()

    def _drop_copy(self) -> None:
        self._writer.ask_to_stop()
        self.copy.unlink(missing_ok=True)

    def _cannot_copy(self, error: WorkbenchError) -> None:
        self._session.refused.emit(f"No copy of your unsaved changes could be kept. {error}")


def _lock_for(file: Path) -> QLockFile:
    lock = QLockFile(str(file.with_suffix(".lock")))
    # Stale only once its process is gone, however old.
    lock.setStaleLockTime(0)
    return lock
