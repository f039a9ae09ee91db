"""The shown panel, under its heading and the button that turns it into a node."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QMenu, QToolButton, QWidget

from workbench.document import edits
from workbench.engine import editing
from workbench.gui.background import retire
from workbench.gui.focus import Focus
from workbench.gui.panels.kinds import KINDS
from workbench.gui.panels.page import PanelHost, PanelPage
from workbench.gui.permission import may_use, named
from workbench.gui.session import Place
from workbench.gui.widgets import ElidedLabel, action, button, caption, column, empty_state, label, row
from workbench.workspace.outside_files import panel_files, withheld


class PanelFrame(QWidget):
    def __init__(self, host: PanelHost, focus: Focus) -> None:
        super().__init__()
        self._host, self._session, self._focus = host, host.session, focus
        self._key: tuple[str, str, list[Path]] | None = None
        self._graph = ""
        self.page: QWidget = QWidget()
        self._title, self._kind = label(tone="title"), ElidedLabel()
        self.add = action(self, "", lambda: self._add_to(self._graph), icon="graph-outline")
        self._graphs = QMenu(self)
        self._graphs.aboutToShow.connect(self._list_graphs)
        adding, others = QToolButton(), QToolButton()
        adding.setDefaultAction(self.add)
        adding.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        others.setText("▾")
        others.setAccessibleName("Add to another graph")
        others.setMenu(self._graphs)
        others.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        heading = row(self._title, self._kind, adding, others, spacing=0)
        heading.setContentsMargins(10, 4, 6, 4)
        self._layout = column(heading, self.page)
        self.setLayout(self._layout)
        self._session.opened.connect(self._start_afresh)
        for signal in self._session.changed, self._session.moved:
            signal.connect(self._refresh)

    def _start_afresh(self) -> None:
        self._key = None
        self._refresh()

    def _refresh(self) -> None:
        project, (kind, name) = self._session.project, self._session.place
        if kind == "graph":
            self._graph = name
        key = None
        if kind == "panel":
            panel = project.panels[name]
            key = name, panel.type, withheld(project, panel_files(project, panel))
        if key != self._key:
            self._key = key
            self._swap(self._page_for(*key) if key else QWidget())
        if key:
            self._graph = self._graph if self._graph in project.graphs else next(iter(project.graphs), "")
            self.add.setText(caption(f"Add as a Node to {self._graph or 'a New Validator'}"))
            self._title.setText(name)
            self._kind.set_text(KINDS[key[1]].title if key[1] in KINDS else "")
        if isinstance(self.page, PanelPage):
            self.page.refresh()

    def _page_for(self, name: str, kind: str, outside: list[Path]) -> QWidget:
        if kind not in KINDS:
            return empty_state(f'There is no panel of the type "{kind}". It stays in the project as it is.')
        return self._asking_page(outside) if outside else KINDS[kind].page_type()(self._host, name)

    def _asking_page(self, outside: list[Path]) -> QWidget:
        """Stands in for the panel, which would read its data as soon as it was shown."""

        def allow() -> None:
            if may_use(self, self._session.project, outside):
                self._refresh()

        def do_without() -> None:
            name = self._session.place.name
            panel = self._session.project.panels[name]
            panel = replace(panel, sample=edits.without(panel.sample, {"file"}))
            self._session.edit(f"Change file of {name}", lambda project: edits.put_panel(project, name, panel))

        page = QWidget()
        note = empty_state(f"This panel takes its data from {named(outside)}, which is outside the project's folder.")
        buttons = row(None, button("Allow…", allow), button("Do Without It", do_without), None)
        page.setLayout(column(None, note, buttons, None))
        return page

    def _swap(self, page: QWidget) -> None:
        old, self.page = self.page, page
        self._layout.removeWidget(old)
        self._layout.addWidget(page, 1)
        self.setFocusProxy(page)
        # Hidden with the keyboard, the old page would pass it to the tool bar.
        if (typing_in := QApplication.focusWidget()) and old.isAncestorOf(typing_in):
            page.show()
            page.setFocus()
        old.hide()
        retire(old)

    def _list_graphs(self) -> None:
        self._graphs.clear()
        for graph in *self._session.project.graphs, "":
            self._graphs.addAction(
                action(self._graphs, caption(graph or "A New Validator"), partial(self._add_to, graph))
            )

    def _add_to(self, graph: str) -> None:
        self._session.finish_typing()
        panel = self._session.place.name
        project, graph, node = editing.panel_to_node(self._session.project, panel, graph)
        self._session.edit(f"Add {node}", lambda _: project, then=Place("graph", graph))
        self._focus.jump(graph, node)
