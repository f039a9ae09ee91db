"""Slow work off the window's thread."""

from collections.abc import Callable, Iterable
from functools import cache, partial
from threading import Event, Thread, Timer
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from workbench.document.errors import WorkbenchError
from workbench.document.gradual import empty_gradually

T = TypeVar("T")

_MOST_FREED_AT_ONCE = 5000
_HELD_FOR_S = 1
_POLL_S = 0.02


class _Relay(QObject):
    """Outlives every Background: to emit a signal of an object that another thread is deleting crashes the process."""

    posted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.posted.connect(self._call)

    def _call(self, call: Callable[[], object]) -> None:
        call()


_relay = cache(_Relay)


class Background(QObject):
    """One piece of work at a time: starting another sets the last one's `stop` and drops whatever it still says."""

    busy_changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._current: list[Event] = []
        self._thread: Thread | None = None
        self._relay = _relay()
        self.destroyed.connect(partial(_stop_all, self._current))

    @property
    def busy(self) -> bool:
        return bool(self._current)

    def start(
        self, work: Callable[[Event], T], done: Callable[[T], object], failed: Callable[[WorkbenchError], object]
    ) -> None:
        _stop_all(self._current)
        stop = Event()
        self._current.append(stop)

        def run() -> None:
            outcome: Callable[[], object]
            try:
                outcome = partial(done, work(stop))
            except WorkbenchError as error:
                outcome = partial(failed, error)
            except Exception as error:  # noqa: BLE001 - raised again on the window's thread
                outcome = partial(_raise, error)
            self.post(stop, partial(self._finish, outcome))

        self._thread = Thread(target=run, daemon=True)
        self._thread.start()
        self.busy_changed.emit()

    def post(self, stop: Event, call: Callable[[], object]) -> None:
        """For the work to call: have something done on the window's thread."""
        if stop in self._current:
            self._relay.posted.emit(partial(self._receive, stop, call))

    def post_in_turn(self, stop: Event, call: Callable[[], object]) -> None:
        """As `post`, and wait for the window to get to it. Calls that pile up would all be made with no pause."""
        taken = Event()
        self.post(stop, taken.set)
        self.post(stop, call)
        while not (stop.is_set() or taken.wait(_POLL_S)):
            pass

    def ask_to_stop(self) -> None:
        """Unlike `cancel`, this still hears how it ends."""
        for stop in self._current:
            stop.set()

    def cancel(self, *, wait: bool = False) -> None:
        _stop_all(self._current)
        if wait and self._thread:
            self._thread.join()
        self.busy_changed.emit()

    def _receive(self, stop: Event, call: Callable[[], object]) -> None:
        if stop in self._current:
            call()

    def _finish(self, outcome: Callable[[], object]) -> None:
        self._current.clear()
        self.busy_changed.emit()
        outcome()


def retire(page: QObject) -> None:
    """Delete a page. Until Qt gets to that, its work and timers must not report on what is no longer in the project."""
    for work in page.findChildren(Background):
        _stop_all(work._current)
    for timer in page.findChildren(QTimer):
        timer.stop()
    page.deleteLater()


def let_go(items: Iterable[object]) -> None:
    """For things that the window is about to drop. Many are held a moment longer, and then freed on another thread."""
    if len(held := list(items)) > _MOST_FREED_AT_ONCE:
        timer = Timer(_HELD_FOR_S, empty_gradually, [held])
        timer.daemon = True
        timer.start()


def _stop_all(events: list[Event], *_: object) -> None:
    while events:
        events.pop().set()


def _raise(error: Exception) -> None:
    raise error
