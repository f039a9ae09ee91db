"""The open project, its one undo stack, and which part of it is shown. Every panel edits through here."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack
from PySide6.QtWidgets import QApplication

from workbench.document.errors import WorkbenchError
from workbench.document.model import Project, same_project
from workbench.document.targets import PromptTarget
from workbench.engine.catalog import Catalog
from workbench.engine.problems import Problem
from workbench.models.names import DEFAULT_ROLES, WRITER


class Place(NamedTuple):
    kind: Literal["graph", "suite", "panel", "view", "results", "none"] = "none"
    name: str = ""


RESULTS = Place("results", "Results")
LABELLING = Place("view", "Label")
"""While it is shown, no other part of the window may show a verdict."""


class Session(QObject):
    changed = Signal()
    """The project is another one. `place` is already valid for it."""
    moved = Signal()
    """`place` changed."""
    opened = Signal()
    refused = Signal(str)
    told = Signal(str)
    """News for the status bar."""
    settling = Signal()
    """A run is about to start. Whatever is still writing the project's files finishes before this returns."""
    problems_changed = Signal()
    machine_changed = Signal()
    """The user's endpoints, keys or permissions, or the cache of replies, may have changed."""

    def __init__(self, parent: QObject | None = None, locked: str = "") -> None:
        """`locked` is why every edit is refused."""
        super().__init__(parent)
        self._locked = locked
        self.undo_stack = QUndoStack(self)
        self.project = Project()
        self.catalog = Catalog(self.project.graphs)
        self.place = Place()
        self._path: Path | None = None
        self.problems: list[Problem] = []

    def open(self, project: Project) -> None:
        self.undo_stack.clear()
        self.place, self._path = Place(), project.path
        self.show(project, Place("graph", next((suite.validator for suite in project.suites.values()), "")))
        self.opened.emit()

    def relocate(self, project: Project) -> None:
        """Carry on with the project as it was saved, which may be at another path."""
        self._path = project.path
        self.show(project, self.place)

    def places(self) -> list[Place]:
        return [
            *(Place("graph", name) for name in self.project.graphs),
            *(Place("suite", name) for name in self.project.suites),
            *(Place("panel", name) for name in self.project.panels),
        ]

    def roles(self) -> list[str]:
        """Those that the project maps, and those that its nodes and prompts ask."""
        asked = self.catalog.roles(*self.project.graphs)
        if any(isinstance(target, PromptTarget) for suite in self.project.suites.values() for target in suite.targets):
            asked.append(WRITER)
        if any(map(self.catalog.runs_held_checks, self.project.graphs)):
            asked += DEFAULT_ROLES
        return list(dict.fromkeys([*self.project.models, *asked] or DEFAULT_ROLES))

    def finish_typing(self) -> None:
        """Commit a cell or a name that is still being typed, before the project is saved or run."""
        if typing := QApplication.focusWidget():
            typing.clearFocus()
            typing.setFocus()

    def edit(
        self, text: str, change: Callable[[Project], Project], *, then: Place | None = None, merge: Hashable = None
    ) -> bool:
        """Apply a change as one undo step and go to `then`, or emit `refused` with the reason.

        Successive edits with the same `merge` key, such as keystrokes in one field, make one step.
        """
        try:
            if self._locked:
                raise WorkbenchError(self._locked)
            project = self._changed_by(change)
        except WorkbenchError as error:
            self.refused.emit(str(error))
            return False
        if not same_project(project, self.project):
            self.undo_stack.push(_Edit(self, text, (project, then or self.place), merge))
        return True

    def amend(self, change: Callable[[Project], Project]) -> None:
        """Apply a change that is no edit, and so no undo step."""
        self.show(self._changed_by(change), self.place)

    def _changed_by(self, change: Callable[[Project], Project]) -> Project:
        """A change may wait for slow work. If another edit comes meanwhile, it is made again on top of that one."""
        while True:
            before = self.project
            after = change(before)
            if self.project is before:
                return after

    def go(self, place: Place) -> None:
        self.show(self.project, place)

    def show(self, project: Project, place: Place) -> None:
        """Make a project current without an undo step."""
        before = self.project, self.place
        # Where the file is does not go back with undo.
        self.project = project if project.path == self._path else replace(project, path=self._path)
        if project.graphs is not self.catalog.graphs:
            self.catalog = Catalog(project.graphs)
        places = self.places()
        self.place = place if place in places or place.kind in ("view", "results") else next(iter(places), Place())
        if self.place != before[1]:
            self.moved.emit()
        if self.project is not before[0]:
            self.changed.emit()

    def set_problems(self, problems: list[Problem]) -> None:
        if problems != self.problems:
            self.problems = problems
            self.problems_changed.emit()


class _Edit(QUndoCommand):
    """Projects are immutable and share their parts, so an edit is just the project before and after."""

    def __init__(self, session: Session, text: str, after: tuple[Project, Place], merge: Hashable) -> None:
        super().__init__(text)
        self._session, self._merge = session, merge
        self._before, self._after = (session.project, session.place), after

    def redo(self) -> None:
        self._session.show(*self._after)

    def undo(self) -> None:
        self._session.show(*self._before)

    def id(self) -> int:
        return -1 if self._merge is None else 1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, _Edit) or other._merge != self._merge:
            return False
        self._after = other._after
        return True
