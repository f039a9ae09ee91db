"""The shown view. Each is made on first use, and keeps what it found until another project is opened."""

import pkgutil
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QStackedWidget, QWidget

from workbench.document.model import Project
from workbench.gui.background import retire
from workbench.gui.focus import Focus
from workbench.gui.runs.commands import RunCommands
from workbench.gui.runs.runner import Runner
from workbench.gui.session import Session
from workbench.gui.waiting import awaited


class View(NamedTuple):
    icon: str
    page: str


VIEWS = {
    "Label": View("tag-check-outline", "label.page:LabelPage"),
    "Calibrate": View("scale-balance", "calibrate.page:CalibratePage"),
    "Draft": View("playlist-plus", "draft.page:DraftPage"),
    "Mutate": View("dna", "mutate.page:MutatePage"),
    "Compare": View("file-compare", "compare.page:ComparePage"),
}


class Host(NamedTuple):
    session: Session
    runner: Runner
    commands: RunCommands
    """Has the toolbar's suite and options."""
    focus: Focus
    editable: Callable[[Project, str], Project]
    """The project with a suite's cases ready to edit, which for a workbook means asking about a copy."""

    def edit_cases(self, text: str, suite: str, change: Callable[[Project], Project]) -> bool:
        """As `Session.edit`, for a change that may look through all of a suite's cases."""

        def apply(project: Project) -> Project:
            if suite in project.suites:
                project = self.editable(project, suite)
            return awaited(text, partial(change, project), can_cancel=True)

        return self.session.edit(text, apply)


class ViewFrame(QStackedWidget):
    def __init__(self, host: Host) -> None:
        super().__init__()
        self._host = host
        self.pages: dict[str, QWidget] = {}
        host.session.moved.connect(self._show)
        host.session.opened.connect(self._forget)

    @property
    def measuring(self) -> bool:
        """Whether a view is running a suite, or asking a judge."""
        return any(getattr(page, "measuring", False) for page in self.pages.values())

    def _show(self) -> None:
        kind, name = self._host.session.place
        if kind != "view":
            return
        if name not in self.pages:
            self.pages[name] = pkgutil.resolve_name(f"{__package__}.{VIEWS[name].page}")(self._host)
            self.addWidget(self.pages[name])
        self.setCurrentWidget(self.pages[name])
        self.setFocusProxy(self.pages[name])

    def _forget(self) -> None:
        while self.pages:
            _, page = self.pages.popitem()
            self.removeWidget(page)
            retire(page)
