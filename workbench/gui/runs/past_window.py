"""A stored run on its graphs as they were, apart from the project that is being edited."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QMainWindow, QSplitter, QStackedWidget, QWidget

from workbench.analysis.live.verdicts import stored_overview
from workbench.document.errors import WorkbenchError
from workbench.document.model import Project
from workbench.gui.background import Background
from workbench.gui.focus import Focus
from workbench.gui.graph_page import GraphPage
from workbench.gui.results.full_page import ResultsPage
from workbench.gui.results.inspector import Inspector
from workbench.gui.results.panel import ResultsPanel
from workbench.gui.runs.runner import Runner
from workbench.gui.session import RESULTS, Place, Session
from workbench.gui.tab_order import move_focus
from workbench.gui.widgets import action
from workbench.results.snapshot import Snapshot


class PastWindow(QMainWindow):
    def __init__(self, parent: QWidget, folder: Path, run: str, snapshot: Snapshot) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(f"Run {run}, on its graphs as they were")
        session = Session(self, locked="This is a past run, so it cannot be edited. Its nodes can be copied.")
        self.runner, self.focus = Runner(self), Focus(session)
        self.graph_page, self.inspector = GraphPage(session, self.focus), Inspector(session, self.focus)
        self.results = ResultsPanel(session, self.runner, self.focus)
        self.results_page = ResultsPage(session, self.runner, self.focus, self.results)
        left, whole = QSplitter(Qt.Orientation.Vertical), QSplitter()
        for splitter, parts in (left, (self.graph_page, self.results_page.home)), (whole, (left, self.inspector)):
            for part in parts:
                splitter.addWidget(part)
            splitter.setSizes([700, 300])
        pages = QStackedWidget()
        pages.addWidget(whole)
        pages.addWidget(self.results_page)
        session.moved.connect(lambda: pages.setCurrentWidget(self.results_page if session.place == RESULTS else whole))
        self.setCentralWidget(pages)
        self.addToolBar("Pages").addAction(self.results_page.switch)
        self.addAction(action(self, "Close", self.close, "Ctrl+W"))
        session.refused.connect(self.statusBar().showMessage)
        self.runner.failed.connect(self._failed)
        self._counting = Background(self)
        self.resize(parent.size() * 0.9)
        self.show()
        session.open(Project(snapshot.graphs))
        session.go(Place("graph", snapshot.suites[0].validator))
        self.runner.open(folder, run)
        count = partial(stored_overview, folder, run)
        self.runner.finished.connect(lambda: self._counting.start(count, self.focus.set_overview, self._failed))

    def focusNextPrevChild(self, forward: bool) -> bool:
        return move_focus(self, forward=forward)

    def show_case(self, suite: str, position: int) -> None:
        """Go to a case on its graph, once the run has been read."""
        self.runner.finished.connect(partial(self.results_page.show_case_on_graph, suite, position))

    def _failed(self, error: WorkbenchError) -> None:
        self.statusBar().showMessage(str(error))

    def closeEvent(self, event: QCloseEvent) -> None:
        self._counting.cancel(wait=True)
        self.runner.clear()
