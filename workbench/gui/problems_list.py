"""The project's problems, kept up to date as it is edited."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStackedWidget

from workbench.document.errors import WorkbenchError
from workbench.engine.problems import Problem
from workbench.gui import theme
from workbench.gui.background import Background
from workbench.gui.focus import Focus
from workbench.gui.session import Place, Session
from workbench.gui.waiting import awaited
from workbench.gui.widgets import empty_state, tip
from workbench.workspace.problems import PanelProblem, project_problems

_PAUSE_MS = 120


def place_of(problem: Problem) -> Place:
    if problem.graph:
        return Place("graph", problem.graph)
    return Place("panel", problem.panel) if isinstance(problem, PanelProblem) else Place("suite", problem.suite)


class ProblemsList(QStackedWidget):
    def __init__(self, session: Session, focus: Focus) -> None:
        super().__init__()
        self._session, self._focus = session, focus
        self.list = QListWidget()
        self.list.setWordWrap(True)
        self.list.setAccessibleName("Problems")
        self.addWidget(empty_state("No problems. Anything that would stop a run is listed here as you edit."))
        self.addWidget(self.list)
        self._timer = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._timer.timeout.connect(self._check_in_background)
        self._work = Background(self)
        for signal in session.changed, session.machine_changed:
            signal.connect(self._timer.start)
        session.opened.connect(self._work.cancel)
        session.problems_changed.connect(self._refresh)
        self.list.itemClicked.connect(self._picked)
        self.list.itemActivated.connect(self._picked)

    @property
    def busy(self) -> bool:
        """Whether the list has yet to catch up with the project."""
        return self._timer.isActive() or self._work.busy

    def check(self) -> None:
        """Bring the list up to date before going on."""
        self._timer.stop()
        self._work.cancel()
        find = partial(project_problems, self._session.project, asking=True)
        self._session.set_problems(awaited("Looking for problems", find))

    def _check_in_background(self) -> None:
        """It looks through every case, and cannot be stopped, so one look ends before the next begins."""
        if self._work.busy:
            self._timer.start()
            return
        project = self._session.project
        self._work.start(lambda _: project_problems(project, asking=True), self._found, self._failed)

    def _found(self, problems: list[Problem]) -> None:
        if not self._timer.isActive():
            self._session.set_problems(problems)

    def _failed(self, error: WorkbenchError) -> None:
        self._found([Problem(str(error))])

    def jump(self, problem: Problem) -> None:
        if problem.graph:
            self._focus.jump(problem.graph, problem.node)
        elif (place := place_of(problem)).name:
            self._session.go(place)

    def _picked(self, item: QListWidgetItem) -> None:
        self.jump(self._session.problems[self.list.row(item)])

    def _refresh(self) -> None:
        self.list.clear()
        for problem in self._session.problems:
            icon = (
                theme.icon("alert-circle", "fail")
                if problem.severity == "error"
                else theme.icon("alert-outline", "error")
            )
            where = (
                " › ".join(filter(None, (place_of(problem).name, problem.node, problem.graph and problem.suite)))
                or "Project"
            )
            QListWidgetItem(icon, f"{where}:  {problem.message}", self.list).setToolTip(
                tip(f"{problem.severity}: {problem}")
            )
        self.setCurrentIndex(int(bool(self._session.problems)))
