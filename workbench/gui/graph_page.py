"""The canvas with its heading, tools and notices."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QToolBar, QToolButton, QWidget

from workbench.engine.trace import Child
from workbench.gui.canvas.canvas import Canvas
from workbench.gui.check_list import CheckList
from workbench.gui.focus import Focus
from workbench.gui.preview import Preview
from workbench.gui.results.page import case_name
from workbench.gui.session import Session
from workbench.gui.settings.form import SettingsPanel
from workbench.gui.widgets import ElidedLabel, action, column, label, row
from workbench.nodes.settings import named_by


class GraphPage(QWidget):
    settings_wanted = Signal()

    def __init__(self, session: Session, focus: Focus) -> None:
        super().__init__()
        self._session, self._focus = session, focus
        self._callers: list[tuple[str, str, str]] = []
        self.canvas = Canvas(session)
        self._preview = Preview(session, focus)
        self.checks = CheckList(session, self.canvas)
        self.list_checks = action(self, "List the Checks", self._refresh, icon="format-list-checks")
        self.list_checks.setCheckable(True)
        self.list_checks.setChecked(True)
        self._title, self._detail = label(tone="title"), ElidedLabel()
        self.notice = label("Edited since this run: nodes that the edit affects show no value.", "notice", wrap=True)
        self.back = action(self, "Back to the Calling Graph", self._go_back, "Alt+Left", "arrow-left")
        tools = QToolBar()
        tools.setIconSize(QSize(18, 18))
        tools.addActions([self.list_checks, self.back])
        tools.addWidget(self._title)
        tools.addWidget(self._detail)
        self.whole = action(self, "Whole suite", lambda: focus.set_case(None), icon="sigma")
        self.whole.setToolTip("Show the counts of all the cases (Esc)")
        tools.addAction(self.whole)
        tools.addAction(self.canvas.actions_by_name["add_check"])
        for named in self.whole, self.canvas.actions_by_name["add_check"]:
            if isinstance(button := tools.widgetForAction(named), QToolButton):
                button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        tools.addActions(
            [self.canvas.actions_by_name[name] for name in ("add", "layout", "zoom_out", "zoom_in", "fit")]
        )
        self.setLayout(column(tools, row(self.checks, self.canvas, spacing=0), self.notice))
        self.setFocusProxy(self.canvas)

        self.canvas.selection_changed.connect(self._selected)
        self.canvas.node_activated.connect(self._activate)
        self.canvas.check_added.connect(self._check_added)
        self.canvas.board.count_chosen.connect(focus.count_chosen)
        self.canvas.viewer.escaped.connect(self.whole.trigger)
        focus.group_wanted.connect(self._open_group)
        focus.reveal.connect(self._reveal)
        session.moved.connect(self._selected)
        self._preview.changed.connect(self._refresh)
        for signal in session.changed, session.moved, focus.case_changed, focus.overview_changed:
            signal.connect(self._refresh)
        self._refresh()

    def open_gallery(self, graph: str) -> None:
        """Go to a graph and offer the checks for it."""
        self._focus.jump(graph)
        if self._focus.graph == graph:
            self.canvas.open_gallery()

    def _check_added(self, setting: str) -> None:
        # The whole suite's counts show a new check's effect better than one case does.
        self._focus.set_case(None)
        self._preview.follow(self._focus.graph)
        # The list may have just appeared, which narrows the canvas.
        if layout := self.layout():
            layout.activate()
        if setting:
            self.settings_wanted.emit()
            if panel := self.window().findChild(SettingsPanel):
                panel.start_editing(setting)

    def _selected(self) -> None:
        names = self.canvas.selected() if self._focus.graph else []
        self._focus.set_node(names[0] if len(names) == 1 else "")

    def _reveal(self, name: str) -> None:
        self.canvas.select([name], reveal=True)

    def _activate(self, name: str) -> None:
        graph = self._focus.graph
        node = self._session.catalog.nodes(graph)[name].node
        called = [inner for inner in named_by(node, "graph") if inner in self._session.project.graphs] if node else []
        trace = self._focus.review.traces.get(graph, {}).get(name) if self._focus.review else None
        runs = trace.children if trace else []
        called = [run.graph for run in runs if run.group] or called
        if not called:
            self.settings_wanted.emit()
            return
        if called[0] in self._session.project.graphs:
            self._callers.append((graph, name, called[0]))
        if len(runs) == 1:
            self._focus.enter(runs[0])
        self._focus.jump(called[0])

    def _open_group(self, child: Child) -> None:
        # That window has a page like this one.
        from workbench.gui.group_window import GroupWindow

        if self._focus.review:
            window = GroupWindow(self, self._focus.review, child)
            window.focus.reading_wanted.connect(self._focus.reading_wanted)

    def _go_back(self) -> None:
        if self._callers:
            graph, node, _ = self._callers.pop()
            self._focus.jump(graph, node)

    def _refresh(self) -> None:
        graph, review, overlay = self._focus.graph, self._focus.review, self._focus.overlay()
        while self._callers and self._callers[-1][2] != graph:
            self._callers.pop()
        self.back.setVisible(bool(self._callers))
        suite_totals = self._focus.totals_in(self._focus.overview or self._preview.overview)
        totals = {} if review else suite_totals
        self.whole.setVisible(review is not None)
        self.canvas.set_overlay(overlay, totals)
        if not graph:
            return
        has_checks = bool(self._session.project.graphs[graph].checks)
        self.list_checks.setVisible(has_checks)
        self.checks.setVisible(has_checks and self.list_checks.isChecked())
        self.checks.show_checks(suite_totals)
        self._title.setText(graph)
        detail = self._session.project.graphs[graph].description
        if review and overlay:
            detail = f"case {case_name(review)}" + (f", {review.labels[graph]}" if review.labels[graph] else "")
        elif totals and self._preview.overview:
            count = self._preview.overview.snapshot.total
            detail = f"preview of {count:,} recorded output{'s' * (count != 1)}. Run the suite to see each case."
        elif totals:
            parts = self._focus.overview.snapshot.suites if self._focus.overview else []
            counted = "all cases of all variants" if any(part.variant for part in parts) else "all cases"
            detail = f"{counted}. Click a count, or select a node and press 1, 2 or 3, to filter the results."
        self._detail.set_text(detail)
        nodes = self._session.catalog.nodes(graph)
        working = {name for name, bound in nodes.items() if any(bound.ports)}
        self.notice.setVisible(overlay is not None and bool(working - overlay.nodes.keys()))
