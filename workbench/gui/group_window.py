"""One run of a Check Group's members on a canvas. They are no graph of the project, so they get a window."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMainWindow, QSplitter, QWidget

from workbench.document.model import Project
from workbench.engine.trace import Child
from workbench.gui.focus import Focus
from workbench.gui.graph_page import GraphPage
from workbench.gui.results.inspector import Inspector
from workbench.gui.results.page import case_name
from workbench.gui.session import Session
from workbench.gui.tab_order import move_focus
from workbench.gui.widgets import action
from workbench.results.review import Review


class GroupWindow(QMainWindow):
    def __init__(self, parent: QWidget, shown: Review, child: Child) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(f"Members of {child.label}, case {case_name(shown)}")
        session = Session(self, locked="These checks are shown as they ran. Edit them in their case or their group.")
        self.focus = Focus(session)
        self.graph_page, self.inspector = GraphPage(session, self.focus), Inspector(session, self.focus)
        whole = QSplitter()
        whole.addWidget(self.graph_page)
        whole.addWidget(self.inspector)
        whole.setSizes([700, 300])
        self.setCentralWidget(whole)
        self.addAction(action(self, "Close", self.close, "Ctrl+W"))
        session.refused.connect(self.statusBar().showMessage)
        # This window has one case, and no suite or reader to turn to.
        self.graph_page.whole.setEnabled(False)
        self.focus.reading_wanted.connect(self.close)
        self.resize(parent.window().size() * 0.8)
        self.show()
        review = Review(shown.snapshot, shown.result, shown.evidence, shown.note)
        review.choose(child)
        session.open(Project(dict(review.graphs)))
        self.focus.update_case(review)
        self.focus.enter(child)

    def focusNextPrevChild(self, forward: bool) -> bool:
        return move_focus(self, forward=forward)
