"""What the user is looking at: the selected case of the shown run, and the selected node."""

from PySide6.QtCore import QObject, Signal

from workbench.engine.reuse import unaffected
from workbench.engine.trace import Child
from workbench.gui.overlay import Overlay
from workbench.gui.session import Place, Session
from workbench.results.overview import NodeTotals, Overview
from workbench.results.records import Evidence
from workbench.results.review import Review


class Focus(QObject):
    case_changed = Signal()
    node_changed = Signal()
    overview_changed = Signal()
    count_chosen = Signal(object)
    reading_wanted = Signal()
    """Asks for the selected case in the reader."""
    group_wanted = Signal(object)
    """Asks for a window on one run of a group."""
    reveal = Signal(str)
    """Asks the canvas to select a node of the shown graph."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.review: Review | None = None
        self.overview: Overview | None = None
        self.node = ""

    @property
    def graph(self) -> str:
        return self._session.place.name if self._session.place.kind == "graph" else ""

    def set_case(self, review: Review | None) -> None:
        self.review = review
        stays = self._session.place.kind in ("view", "results")
        if (
            review
            and not stays
            and self.graph not in review.traces
            and review.first_graph in self._session.project.graphs
        ):
            self._session.go(Place("graph", review.first_graph))
        self.case_changed.emit()

    def update_case(self, review: Review) -> None:
        """The same case with another verdict, which takes the user nowhere."""
        self.review = review
        self.case_changed.emit()

    def set_overview(self, overview: Overview | None) -> None:
        self.overview = overview
        self.overview_changed.emit()

    def totals(self) -> dict[str, NodeTotals]:
        """The shown run's counts, unless a case is selected."""
        return {} if self.review else self.totals_in(self.overview)

    def totals_in(self, overview: Overview | None) -> dict[str, NodeTotals]:
        """The counts of the shown graph's nodes that are still as they were counted."""
        if overview is None or not self.graph:
            return {}
        names = unaffected(overview.snapshot.graphs, self._session.catalog, self.graph)
        return {name: totals for name, totals in overview.nodes.get(self.graph, {}).items() if name in names}

    def set_node(self, name: str) -> None:
        if name != self.node:
            self.node = name
            self.node_changed.emit()

    def jump(self, graph: str, node: str = "") -> None:
        if graph in self._session.project.graphs:
            self._session.go(Place("graph", graph))
            if node in self._session.project.graphs[graph].nodes:
                self.reveal.emit(node)

    def enter(self, child: Child) -> None:
        """Show one run of a subgraph or of a group."""
        if child.group and child.graph not in self._session.project.graphs:
            self.group_wanted.emit(child)
        elif self.review:
            self.review.choose(child)
            self.jump(child.graph)
            self.case_changed.emit()

    def show_repeat(self, evidence: Evidence) -> None:
        if self.review:
            self.review.show(evidence)
            self.case_changed.emit()

    def overlay(self) -> Overlay | None:
        if not self.review or self.graph not in self.review.traces:
            return None
        nodes = self.review.current(self.graph, self._session.project.graphs)
        verdicts, path = (
            {name: status for name, status in statuses.items() if name in nodes}
            for statuses in (self.review.verdicts(self.graph), self.review.path(self.graph))
        )
        checks = {name: check for name, check in self.review.checks(self.graph).items() if name in nodes}
        return Overlay(self.graph, nodes, verdicts, path, checks)
