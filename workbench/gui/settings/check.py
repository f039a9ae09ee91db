"""The parts of a node's form that only a check has: what it reads, and how it is judged."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from msgspec import UNSET
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from workbench.document.errors import EditError
from workbench.document.model import Check, Node
from workbench.document.values import Json, as_share
from workbench.engine import editing
from workbench.gui.canvas.face import origins_of
from workbench.gui.session import Session
from workbench.gui.settings.editors import Editor, beside, editor_for
from workbench.gui.widgets import column, label, tip
from workbench.nodes.as_check import written_sources
from workbench.nodes.families.boundary import Output
from workbench.nodes.ports import Port
from workbench.nodes.settings import Setting, settings_of
from workbench.workspace.sources import source_paths

_NEGATED = Setting("negated", bool, False, "Turns a pass into a fail and a fail into a pass. An error stays one.", "")
_EVERY_REPLY = Setting("every_reply", bool, False, "Judges each reply of a conversation, and not only the last.", "")
SPACING = 6
VERDICT_SETTINGS = ("threshold", "min_pass_rate", "message", "optional")


class SourceBox(QComboBox):
    """A path to pick or type. Left empty, it shows what the input takes instead."""

    chosen = Signal(str)

    def __init__(self, port: Port, paths: list[str]) -> None:
        super().__init__()
        self._shown = ""
        self.line = QLineEdit()
        self.setLineEdit(self.line)
        self.setObjectName(f"from.{port.name}")
        self.setAccessibleName(f"Source of {port.name}")
        self.setToolTip(tip(f"A path into the case. Takes {port.phrase}. {port.doc}"))
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.addItems(paths)
        self.setCurrentIndex(-1)
        if completer := self.completer():
            # Completing in the line would turn a typed `output.id` into `output.idea`.
            completer.setCompletionMode(completer.CompletionMode.PopupCompletion)
            completer.setCaseSensitivity(Qt.CaseSensitivity.CaseSensitive)
            completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self.activated.connect(self._finish)
        self.line.editingFinished.connect(self._finish)

    def show_path(self, path: str, otherwise: str) -> None:
        self.line.setPlaceholderText(otherwise)
        if path != self._shown:
            self._shown = path
            self.setCurrentIndex(self.findText(path))
            self.setEditText(path)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def _finish(self) -> None:
        if (path := self.currentText().strip()) != self._shown:
            self._shown = path
            self.chosen.emit(path)


class _CheckPart(QWidget):
    def __init__(self, session: Session, graph: str, name: str) -> None:
        super().__init__()
        self._session, self._graph, self._name = session, graph, name

    def _node(self) -> Node | None:
        """A field that loses the focus may report after its check has gone."""
        graph = self._session.project.graphs.get(self._graph)
        return graph.nodes.get(self._name) if graph else None


class SourcesForm(_CheckPart):
    """Where in the case each input is read."""

    def __init__(self, session: Session, graph: str, name: str) -> None:
        super().__init__(session, graph, name)
        self._paths = list(dict.fromkeys([*source_paths(session.project, graph), *session.catalog.input_nodes(graph)]))
        self._rows: dict[str, tuple[QWidget, SourceBox]] = {}
        self._column = column(spacing=SPACING)
        self.setLayout(self._column)

    def refresh(self) -> None:
        node, bound = self._node(), self._session.catalog.nodes(self._graph)[self._name]
        if node is None or node.check is None:
            return
        written = written_sources(node.check, bound.ports)
        ports = {port.name: port for port in bound.ports.inputs}
        ports |= {name: Port(name, doc="The node has no such input.") for name in written if name not in ports}
        for name in self._rows.keys() - ports.keys():
            row, _ = self._rows.pop(name)
            row.hide()
            row.deleteLater()
        unwritten = replace(node, check=replace(node.check, sources={}))
        otherwise = origins_of(self._session.catalog, unwritten)
        for name, port in ports.items():
            box = self._box(port)
            if name in node.wires:
                box.show_path("", f"the wire from {node.wires[name]}")
            else:
                box.show_path(written.get(name, ""), otherwise[name].hint if name in otherwise else "nothing")
            box.setEnabled(name not in node.wires)

    def _box(self, port: Port) -> SourceBox:
        if port.name not in self._rows:
            row, box = QWidget(), SourceBox(port, self._paths)
            row.setLayout(beside(label(f"Read {port.name} from", "muted"), box))
            box.chosen.connect(partial(self._choose, port.name))
            self._column.addWidget(row)
            self._rows[port.name] = row, box
        return self._rows[port.name][1]

    def _choose(self, port: str, path: str) -> None:
        change = partial(editing.set_source, graph=self._graph, name=self._name, port=port, path=path)
        if self._node() and not self._session.edit(f"Change the source of {port}", change):
            self.refresh()


class VerdictForm(_CheckPart):
    """`not`, and the settings that a check shares with an Output."""

    def __init__(self, session: Session, graph: str, name: str) -> None:
        super().__init__(session, graph, name)
        node = session.catalog.nodes(graph)[name].node
        # A node type's own threshold has its default and its help.
        known = {item.name: item for item in (*settings_of(Output), *(settings_of(type(node)) if node else ()))}
        settings = [_NEGATED, _EVERY_REPLY, *(known[key] for key in VERDICT_SETTINGS)]
        self._editors = [editor_for(item, session) for item in settings]
        for editor in self._editors:
            editor.edited.connect(partial(self._set, editor))
        self.setLayout(column(*self._editors, spacing=SPACING))

    def refresh(self) -> None:
        node = self._node()
        if node is None or node.check is None:
            return
        has_score = self._session.catalog.nodes(self._graph)[self._name].ports.output("score") is not None
        for editor in self._editors:
            value = getattr(node.check, editor.setting.name)
            editor.show_value(UNSET if value is None else value)
            if editor.setting.name == "threshold":
                editor.setVisible(has_score or value is not None)

    def _set(self, editor: Editor, read: Callable[[], Json]) -> None:
        key = editor.setting.name
        try:
            value = read()
            if key == "min_pass_rate" and value is not UNSET:
                value = as_share(value)
            fields = {key: getattr(Check(), key) if value is UNSET else value}
            changed = editing.set_check(self._session.project, self._graph, self._name, **fields)
        except EditError as error:
            editor.show_fault(str(error))
            return
        editor.show_fault("")
        self._session.edit(f"Change {self._name}", lambda _: changed, merge=(self._graph, self._name, key))
