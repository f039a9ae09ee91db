"""Slow work whose answer a gesture needs before it can go on, such as reading a file or editing many cases."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from threading import Thread
from typing import TypeVar

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication, QDialog, QProgressBar

from workbench.document.errors import WorkbenchError
from workbench.gui.widgets import button, column, label, row

T = TypeVar("T")

_UNNOTICED_S = 0.02
_QUIET_MS = 700
_POLL_MS = 5
_waits: list[object] = []


class Cancelled(WorkbenchError):
    """The user would not wait."""


class WaitDialog(QDialog):
    """Says what the window is waiting for."""

    def __init__(self, text: str, *, can_cancel: bool) -> None:
        active = QApplication.activeWindow()
        super().__init__(active if active and active.isVisible() else None, modal=True)
        self.setWindowTitle("Validation Workbench")
        self.setMinimumWidth(360)
        self._can_cancel = can_cancel
        self.cancel = button("Cancel", self.reject)
        # Keys that were typed ahead arrive here, and a space among them must not press it.
        self.cancel.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        bar = QProgressBar(minimum=0, maximum=0, textVisible=False)
        bar.setAccessibleName(text)
        self.setLayout(column(label(f"{text}…"), bar, row(None, self.cancel), margin=16, spacing=12))
        self.cancel.setVisible(can_cancel)

    def reject(self) -> None:
        if self._can_cancel:
            super().reject()


def awaited(text: str, work: Callable[[], T], *, can_cancel: bool = False) -> T:
    """What the work returns or raises. It is done on another thread, while the window goes on painting.

    Keys and clicks are kept until it ends. If that takes long, a dialog shows `text`. Cancelling raises Cancelled and
    leaves the work to end unheard, so allow it only for work that changes nothing.
    """
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:  # noqa: BLE001 - raised again on the window's thread
            outcome.set_exception(error)

    Thread(target=run, daemon=True).start()
    if not wait([outcome], _UNNOTICED_S).done:
        wait_until(text, outcome.done, can_cancel=can_cancel)
    return outcome.result()


def wait_until(text: str, is_done: Callable[[], bool], *, can_cancel: bool = False) -> None:
    """Wait as `awaited` does, for work that is already going on."""
    if is_done():
        return
    loop, poll, quiet = QEventLoop(), QTimer(interval=_POLL_MS), QTimer(singleShot=True, interval=_QUIET_MS)

    def look() -> None:
        if is_done():
            loop.quit()

    poll.timeout.connect(look)
    quiet.timeout.connect(loop.quit)
    poll.start()
    quiet.start()
    _waits.append(loop)
    try:
        loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
        if not is_done():
            _wait_in_dialog(WaitDialog(text, can_cancel=can_cancel), loop)
    finally:
        poll.stop()
        quiet.stop()
        _waits.remove(loop)
    if not is_done():
        raise Cancelled(f"{text}: cancelled.")


def is_waiting() -> bool:
    """Whether a gesture is half done. Timers still fire meanwhile, and must leave the project alone."""
    return bool(_waits)


def _wait_in_dialog(dialog: WaitDialog, loop: QEventLoop) -> None:
    dialog.rejected.connect(loop.quit)
    dialog.show()
    loop.exec()
    dialog.hide()
    dialog.deleteLater()
