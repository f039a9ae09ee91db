"""The canvas widget: which graph it shows, and the commands that edit it."""

from collections.abc import Collection, Iterable, Mapping
from functools import partial

from PySide6.QtCore import QPoint, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from workbench.document import edits
from workbench.document.model import Graph, Node, Position, Project, Wire
from workbench.engine import editing
from workbench.engine.layout import CHECK_SIZE, DEFAULT_SIZE, ROW_GAP, arrange
from workbench.engine.subgraphing import make_subgraph, movable
from workbench.gui import widgets
from workbench.gui.canvas import clipboard, gallery, placing
from workbench.gui.canvas.card import HEADER, ROW, WIDTH
from workbench.gui.canvas.name_editor import NameEditor
from workbench.gui.canvas.palette import Palette, PickerPopup
from workbench.gui.canvas.viewer import Viewer
from workbench.gui.canvas.wires import Dot
from workbench.gui.overlay import Count, Overlay
from workbench.gui.renaming import renamed
from workbench.gui.session import Session
from workbench.nodes import registry
from workbench.nodes.ports import may_fit
from workbench.results.overview import NodeTotals
from workbench.workspace.gallery import GalleryEntry

_NUDGE, _ZOOM_STEP = 10, 1.25
_COUNTS = {"pass": "Show Cases That Passed Here", "fail": "Show Cases That Failed Here", "error": "Show Errors Here"}
_MENU = (
    ("add_check", "add"),
    tuple(_COUNTS),
    ("cut", "copy", "paste", "duplicate"),
    ("expand", "subgraph", "rename", "delete"),
    ("select_all", "layout", "fit"),
)


class Canvas(QWidget):
    selection_changed = Signal()
    node_activated = Signal(str)
    check_added = Signal(str)
    """With the setting that it asks for, if any."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.viewer = Viewer(session)
        self.board = self.viewer.board
        self._views: dict[str, tuple[QPointF, float]] = {}
        self._name_editor = NameEditor(self.viewer)
        self.setLayout(widgets.column(self.viewer))
        self.setFocusProxy(self.viewer)
        self.actions_by_name = self._make_actions()
        self._menu = QMenu(self)
        for group in _MENU:
            self._menu.addSeparator()
            self._menu.addActions([self.actions_by_name[name] for name in group])

        self.board.selection_changed.connect(self._enable)
        self.board.selection_changed.connect(self.selection_changed)
        self.viewer.activated.connect(self.node_activated)
        self.viewer.search_wanted.connect(self.actions_by_name["add"].trigger)
        self.viewer.menu_wanted.connect(self._show_menu)
        self.viewer.arrow_pressed.connect(self._arrow)
        self.viewer.type_dropped.connect(self._drop_type)
        self.viewer.wire_dropped.connect(self._search_to_wire)
        self.viewer.view_changed.connect(self._name_editor.submit)
        self._name_editor.submitted.connect(self.rename)
        QApplication.clipboard().dataChanged.connect(self._enable_paste)
        session.changed.connect(self._follow)
        session.moved.connect(self._follow)
        session.opened.connect(self._start_afresh)
        session.problems_changed.connect(self.board.show_state)
        self._follow()

    @property
    def graph(self) -> str:
        return self.board.name

    def selected(self) -> list[str]:
        return list(self.board.selected)

    def select(self, names: Iterable[str], reveal: bool = False) -> None:
        self.board.select(names)
        if reveal:
            self.viewer.reveal(self.board.bounds(self.board.selected))

    def add_node(self, type_name: str) -> None:
        if self.graph:
            self._add(type_name, self.viewer.centre - QPointF(*DEFAULT_SIZE) / 2)

    def add_check(self, entry: GalleryEntry) -> None:
        """Add one of the gallery's checks beside the others, and show it."""
        starters = editing.unused_starters(self._session.project, self.graph)
        kept = self.board.cards.keys() - starters

        def change(project: Project) -> Project:
            project, name = editing.add_check(project, self.graph, entry.node, entry.check_name, (0, 0))
            spot = self._next_check_spot(placing.card_sizes(project, self.graph)[name], starters)
            return edits.put_graph(project, self.graph, edits.move_nodes(project.graphs[self.graph], {name: spot}))

        if not self.board.edit(f"Add {entry.title}", change):
            return
        if not kept:
            self.viewer.look_at(self.viewer.centre, 1)
        self.select(self.board.cards.keys() - kept)
        self.setFocus()
        self.check_added.emit(entry.ask)
        self.viewer.reveal_with(self.board.bounds(self.board.selected), self.board.bounds(self.board.cards))

    def _next_check_spot(self, size: tuple[int, int], ignoring: Collection[str]) -> Position:
        """The first free place in the grid of checks, which starts below any other nodes."""
        board = self.board
        kept = board.cards.keys() - set(ignoring)
        if board.graph.checks:
            grid = board.bounds(board.graph.checks)
        elif kept:
            grid = QRectF(board.bounds(kept).bottomLeft() + QPointF(0, ROW_GAP), QSizeF())
        else:
            grid = QRectF(self.viewer.centre - QPointF(*CHECK_SIZE) / 2, QSizeF())
        width = CHECK_SIZE[0] + ROW_GAP
        columns = max(2, int(max(self.viewer.width(), grid.width() + ROW_GAP) // width))
        taken, top = [board.cards[name].box for name in kept], grid.top()
        while True:
            row = [QRectF(grid.left() + column * width, top, *size) for column in range(columns)]
            if free := next((box for box in row if not any(map(box.intersects, taken))), None):
                return round(free.x()), round(free.y())
            top = max(box.bottom() for box in taken if any(map(box.intersects, row))) + ROW_GAP

    def set_overlay(self, overlay: Overlay | None, totals: Mapping[str, NodeTotals] | None = None) -> None:
        self.board.overlay, self.board.totals = overlay, totals or {}
        self.board.show_state()
        self._enable()

    def fit(self) -> None:
        self.viewer.fit()

    def _make_actions(self) -> dict[str, QAction]:
        keys, viewer, make = QKeySequence.StandardKey, self.viewer, widgets.action
        actions = {
            "add": make(self, "&Add Node…", self._search, "Tab", "plus-box-outline"),
            "add_check": make(self, "Add Chec&k…", self.open_gallery, "C", "checkbox-marked-circle-plus-outline"),
            "expand": make(self, "E&xpand Check", self._expand, "E", "arrow-expand-horizontal"),
            "subgraph": make(self, "Make Sub&graph from Selection", self._make_subgraph, "Ctrl+G", "graph-outline"),
            "cut": make(self, "Cu&t", self._cut, keys.Cut, "content-cut"),
            "copy": make(self, "&Copy", lambda: clipboard.put(self._piece()), keys.Copy, "content-copy"),
            "paste": make(self, "&Paste", self._paste, keys.Paste, "content-paste"),
            "duplicate": make(self, "Dupl&icate", self._duplicate, "Ctrl+D", "content-duplicate"),
            "delete": make(self, "&Delete", self._delete, ("Del", "Backspace"), "trash-can-outline"),
            "select_all": make(
                self, "&Select All", lambda: self.select(self.board.graph.nodes), "Ctrl+A", "select-all"
            ),
            "rename": make(self, "Re&name Node", self._start_rename, "F2", "form-textbox"),
            "layout": make(self, "Auto &Layout", self._lay_out, "Ctrl+L", "auto-fix"),
            "fit": make(self, "Zoom to &Fit", self.fit, ("Ctrl+0", "F"), "fit-to-screen-outline"),
            "zoom_in": make(
                self, "Zoom &In", lambda: viewer.zoom_by(_ZOOM_STEP), ("Ctrl++", "Ctrl+="), "magnify-plus-outline"
            ),
            "zoom_out": make(
                self, "Zoom &Out", lambda: viewer.zoom_by(1 / _ZOOM_STEP), "Ctrl+-", "magnify-minus-outline"
            ),
        }
        for key, (status, text) in enumerate(_COUNTS.items(), 1):
            actions[status] = make(self, text, partial(self._choose_count, status), str(key))
        for action in actions.values():
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
            viewer.addAction(action)
        return actions

    def _choose_count(self, status: str) -> None:
        self.board.count_chosen.emit(Count(self.graph, self.board.selected[0], status))

    def _enable(self) -> None:
        board, drawn = self.board, self._session.place.kind == "graph"
        enabled = {
            **dict.fromkeys(("add", "add_check", "zoom_in", "zoom_out"), True),
            **dict.fromkeys(("cut", "copy", "duplicate", "subgraph"), bool(board.selected)),
            **dict.fromkeys(("select_all", "layout", "fit"), bool(board.cards)),
            **dict.fromkeys(_COUNTS, len(board.selected) == 1 and board.selected[0] in board.totals),
            "delete": bool(board.selected or board.selected_wire),
            "expand": bool(self._selected_checks()),
            "rename": len(board.selected) == 1,
        }
        for name, state in enabled.items():
            self.actions_by_name[name].setEnabled(drawn and state)

    def _enable_paste(self) -> None:
        self.actions_by_name["paste"].setEnabled(self._session.place.kind == "graph" and clipboard.has_nodes())

    def _show_menu(self, point: QPoint) -> None:
        self._menu.popup(point)

    def _follow(self) -> None:
        viewer, (kind, name), graphs = self.viewer, self._session.place, self._session.project.graphs
        viewer.cancel_gesture()
        self._name_editor.dismiss()
        for search in self.findChildren(PickerPopup):
            search.close()
        if kind != "graph":
            name = self.graph if self.graph in graphs else next(iter(graphs), "")
        before = self.graph
        if name != before and not viewer.fit_pending:
            self._views[before] = viewer.centre, viewer.zoom
        self.board.show(name)
        if name != before and name in self._views:
            viewer.look_at(*self._views[name])
        elif name != before:
            viewer.fit(pending=True)
        self._enable()
        self._enable_paste()

    def _start_afresh(self) -> None:
        self.board.improvised.clear()
        self.board.overlay = None
        self.select([])
        self._follow()
        self._views.clear()
        self.viewer.fit(pending=True)

    def _pointed(self) -> QPointF | None:
        pointer = self.viewer.pointer
        inside = pointer is not None and self.viewer.viewport().rect().contains(pointer.toPoint())
        return self.viewer.to_scene(pointer) if pointer is not None and inside else None

    def _open_search(self, point: QPointF, only: Iterable[str] | None = None) -> PickerPopup:
        search = PickerPopup(self, Palette(None if only is None else set(only)))
        search.open_at(self.viewer.viewport().mapToGlobal(self.viewer.mapFromScene(point)))
        return search

    def _search(self) -> None:
        self.viewer.cancel_gesture()
        point = self._pointed()
        corner = self.viewer.centre - QPointF(*DEFAULT_SIZE) / 2 if point is None else point
        self._open_search(corner).types.chosen.connect(lambda type_name: self._add(type_name, corner))

    def open_gallery(self) -> None:
        """Offer the checks, at the top of the view."""
        self.viewer.cancel_gesture()
        offered = gallery.Gallery(self._session.project, self.graph)
        search = PickerPopup(self, offered, gallery.SIZE)
        offered.chosen.connect(lambda index: self.add_check(offered.entries[index]))
        search.open_at(self.mapToGlobal(QPoint(self.width() - search.width(), 0)))

    def _search_to_wire(self, anchor: Dot, point: QPointF) -> None:
        address, backwards = anchor.address, anchor.is_input
        ports: dict[str, str] = {}
        for type_name in registry.all_types():
            inputs, outputs = self._session.catalog.bind(Node(type_name)).ports
            for port in outputs if backwards else inputs:
                if backwards and port.name == "spans":
                    continue
                if may_fit(port.kind, anchor.port) if backwards else may_fit(anchor.port.kind, port):
                    ports.setdefault(type_name, port.name)
        corner = point - QPointF(WIDTH if backwards else 0, HEADER + ROW / 2)
        self._open_search(point, ports).types.chosen.connect(
            lambda type_name: self._add(type_name, corner, (address, ports[type_name], backwards))
        )

    def _drop_type(self, type_name: str, point: QPointF) -> None:
        self._add(type_name, point - QPointF(WIDTH, HEADER) / 2)
        self.setFocus()

    def _add(self, type_name: str, corner: QPointF, link: tuple[Wire, str, bool] | None = None) -> None:
        """A link is a port that exists, the new node's port for it, and whether the new node is the source."""

        def change(project: Project) -> Project:
            project, name = editing.add_node(project, self.graph, type_name, (round(corner.x()), round(corner.y())))
            if link:
                old, new = link[0], Wire(name, link[1])
                source, inlet = (new, old) if link[2] else (old, new)
                project = editing.connect(project, self.graph, source, *inlet)
            added = project.graphs[self.graph].nodes.keys() - self.board.cards.keys()
            if len(added) > 1:
                project = placing.laid_out(project, self.graph, added, corner + QPointF(*DEFAULT_SIZE) / 2)
            return self._settled(project, added)

        before = self.board.graph.nodes
        if self.board.edit(f"Add {registry.all_types()[type_name].spec.title}", change):
            self.select(self.board.cards.keys() - before.keys(), reveal=True)

    def _selected_checks(self) -> list[str]:
        return [name for name in self.board.selected if self.board.graph.nodes[name].check]

    def _expand(self) -> None:
        checks = self._selected_checks()
        kept = self.board.cards.keys() - set(checks)

        def change(project: Project) -> Project:
            for name in checks:
                project = editing.expand_check(project, self.graph, name)
            return self._with_room(project, project.graphs[self.graph].nodes.keys() - kept, checks)

        if self.board.edit("Expand check" if len(checks) == 1 else "Expand checks", change):
            self.select([name for name in self.board.cards if name not in kept], reveal=True)

    def _make_subgraph(self) -> None:
        selected, graphs = self.selected(), self._session.project.graphs
        moved = movable(self.board.graph, selected)
        name = edits.free_name("subgraph", {*graphs, *self.board.cards})

        def change(project: Project) -> Project:
            project = make_subgraph(project, self.graph, moved, name)
            project = placing.laid_out(project, name, project.graphs[name].nodes, QPointF())
            return self._with_room(project, [name], moved)

        if self.board.edit("Make subgraph", change):
            self.select([name], reveal=True)
            stayed = " Inputs, Outputs and checks stay here." if len(moved) < len(selected) else ""
            self._session.told.emit(f'The nodes are now the graph "{name}". Press Enter to open it.{stayed}')

    def _with_room(self, project: Project, new: Collection[str], replaced: Collection[str]) -> Project:
        """The project with its new nodes laid out in the free place nearest to the cards that they replace."""
        return self._settled(placing.laid_out(project, self.graph, new, self.board.bounds(replaced).center()), new)

    def _settled(self, project: Project, new: Collection[str]) -> Project:
        return placing.settled(project, self.graph, new, self.viewer.visible_area())

    def _piece(self) -> Graph:
        shown = {name: self.board.cards[name].position for name in self.board.selected}
        return edits.move_nodes(edits.extract(self.board.graph, shown), shown)

    def _cut(self) -> None:
        clipboard.put(self._piece())
        self._delete("Cut")

    def _delete(self, verb: str = "Delete") -> None:
        if names := set(self.board.selected):
            text = f"{verb} node" if len(names) == 1 else f"{verb} nodes"
            self.board.edit_graph(text, lambda graph: edits.remove_nodes(graph, names))
        elif self.board.selected_wire:
            self.board.unwire([self.board.selected_wire])

    def _paste(self) -> None:
        self._insert("Paste", clipboard.take(), self._pointed())

    def _duplicate(self) -> None:
        self._insert("Duplicate", self._piece(), None)

    def _insert(self, text: str, piece: Graph, corner: QPointF | None) -> None:
        if not piece.nodes:
            return
        view, before = self.viewer.visible_area(), self.board.graph.nodes

        def change(project: Project) -> Project:
            graph, names = edits.insert(project.graphs[self.graph], piece, (0, 0))
            project = edits.put_graph(project, self.graph, graph)
            if piece.positions.keys() != piece.nodes.keys():
                project = placing.laid_out(project, self.graph, names, view.center())
            return self._settled(placing.brought(project, self.graph, names, corner, view), names)

        self.board.edit(text, change)
        self.select([name for name in self.board.graph.nodes if name not in before], reveal=True)

    def _lay_out(self) -> None:
        self.board.move("Auto layout", arrange(self.board.graph, self.board.sizes()))
        self.fit()

    def _start_rename(self) -> None:
        card = self.board.cards[self.board.selected[0]]
        self.viewer.cancel_gesture()
        self.viewer.reveal(card.box)
        self._name_editor.open(card.id, self.viewer.mapFromScene(card.mapToScene(card.name_box())).boundingRect())

    def rename(self, old: str, new: str) -> None:
        """Rename a node of the shown graph, or have the session say why not."""
        if new != old:
            self.board.edit("Rename node", lambda project: renamed(project, self.graph, old, new))

    def _arrow(self, across: int, down: int, nudge: bool, extend: bool) -> None:
        self.viewer.cancel_gesture()
        cards, selected = self.board.cards, self.board.selected
        if not selected:
            self.select(sorted(cards, key=lambda name: cards[name].position)[:1], reveal=True)
        elif nudge:
            places = {name: cards[name].position for name in selected}
            moved = {name: (x + across * _NUDGE, y + down * _NUDGE) for name, (x, y) in places.items()}
            self.board.move("Nudge", moved, merge=("nudge", self.graph, *selected))
        else:
            costs, start = {}, cards[selected[-1]].box
            for name, card in cards.items():
                # By left edges, or a wide card would count as right of a narrow one in its own column.
                by = QPointF(card.box.left() - start.left(), card.box.center().y() - start.center().y())
                if (ahead := by.x() * across + by.y() * down) > 0:
                    costs[name] = ahead + 2 * abs(by.x() * down + by.y() * across)
            reached = min(costs, key=costs.__getitem__, default=selected[-1])
            kept = [name for name in selected if extend and name != reached]
            self.select([*kept, reached], reveal=True)
