"""The settings panel: a form for the selected node, or for the graph when no node is."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from inspect import getdoc

from msgspec import UNSET
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QPushButton, QScrollArea, QWidget

from workbench.document import edits
from workbench.document.errors import EditError
from workbench.document.model import Project
from workbench.document.values import Json
from workbench.engine import editing
from workbench.gui.focus import Focus
from workbench.gui.renaming import renamed
from workbench.gui.session import Session
from workbench.gui.settings.check import SPACING, VERDICT_SETTINGS, SourcesForm, VerdictForm
from workbench.gui.settings.editors import Editor, editor_for
from workbench.gui.settings.wiring import WiringForm
from workbench.gui.widgets import column, label, tip
from workbench.nodes.settings import Setting, settings_of
from workbench.workspace.sources import tools_called


class SettingsPanel(QScrollArea):
    form_changed = Signal()
    """Another form is shown, or this one has grown."""
    escaped = Signal()

    def __init__(self, session: Session, focus: Focus) -> None:
        super().__init__()
        self._session, self._focus = session, focus
        self._key: object = None
        self._needed = 0
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        for signal in session.changed, session.moved, session.problems_changed, focus.node_changed:
            signal.connect(self._refresh)
        self._refresh()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.escaped.emit()
        else:
            super().keyPressEvent(event)

    def start_editing(self, setting: str = "") -> None:
        """Focus the first field, or that of a setting, whose value typing then replaces."""
        if not isinstance(form := self.widget(), NodeForm):
            if form:
                form.setFocus()
            return
        named = next((editor for editor in form.findChildren(Editor) if editor.setting.name == setting), None)
        (named or form.first_field).setFocus(Qt.FocusReason.TabFocusReason)
        if named:
            if isinstance(named.field, QLineEdit | QPlainTextEdit):
                named.field.selectAll()
            # The form is new, and has no size until the event loop lays it out.
            QTimer.singleShot(0, named, lambda: self.ensureWidgetVisible(named, 0, 10))

    def height_lacking(self) -> int:
        """How much taller the panel must be to show the whole form. Negative if it has room to spare."""
        return self._form_height() - self.viewport().height()

    def _form_height(self) -> int:
        form = self.widget()
        return form.heightForWidth(self.viewport().width()) if form else 0

    def _refresh(self) -> None:
        place, graph = self._session.place, self._session.project.graphs.get(self._focus.graph)
        node = graph.nodes.get(self._focus.node) if graph else None
        key = place, node and (self._focus.node, node.type, node.check is None)
        if key != self._key:
            self._key, self._needed = key, 0
            # The old form may be the one whose signal is being handled.
            if old := self.takeWidget():
                old.deleteLater()
            self.setWidget(NodeForm(self._session, self._focus) if node else GraphForm(self._session))
        if isinstance(form := self.widget(), NodeForm | GraphForm):
            form.refresh()
        if (needed := self._form_height()) > self._needed:
            self._needed = needed
            self.form_changed.emit()


class GraphForm(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._place = session, session.place
        self._editor = editor_for(Setting("description", str, "", "What it is for.", "text"), session)
        self._editor.edited.connect(self._describe)
        hint = label("Select a node on the canvas to change its settings.", "muted", wrap=True)
        self.setLayout(column(hint, self._editor, None, margin=10, spacing=8))
        self.setEnabled(self._place.kind == "graph")
        self.setFocusProxy(self._editor)

    def refresh(self) -> None:
        if self._place.kind == "graph":
            self._editor.show_value(self._session.project.graphs[self._place.name].description)

    def _describe(self, read: Callable[[], Json]) -> None:
        name = self._place.name

        def change(project: Project) -> Project:
            return edits.put_graph(project, name, replace(project.graphs[name], description=read()))

        self._session.edit(f"Describe {name}", change, merge=(self._place, "description"))


class NodeForm(QWidget):
    def __init__(self, session: Session, focus: Focus) -> None:
        super().__init__()
        self._session, self._focus, self._graph, self._node = session, focus, focus.graph, focus.node
        node = session.catalog.nodes(self._graph)[self._node].node
        self._known = {item.name for item in settings_of(type(node))} if node else None
        self._name = QLineEdit(self._node)
        self._name.setObjectName("name")
        self._name.setAccessibleName("Name")
        self._name.editingFinished.connect(self._rename)
        paragraphs = [" ".join(part.replace("`", "").split()) for part in (getdoc(node) or "").split("\n\n")]
        about = label(f"{node.spec.title}: {paragraphs[0]}" if node else "", "muted", wrap=True)
        about.setToolTip(tip("\n\n".join(paragraphs)))
        self._problems = label(tone="fail", wrap=True)
        self._tidy = QPushButton("Remove Unknown Settings")
        self._tidy.clicked.connect(self._remove_unknown)
        is_check = session.project.graphs[self._graph].nodes[self._node].check is not None
        declared = settings_of(type(node)) if node else ()
        elsewhere = VERDICT_SETTINGS if is_check else ()
        tools = tools_called(session.project, self._graph) if any(item.editor == "tools" for item in declared) else []
        self._editors = [editor_for(item, session, tools) for item in declared if item.name not in elsewhere]
        for editor in self._editors:
            editor.edited.connect(partial(self._set, editor))
        self._wiring = WiringForm(session, self._graph, self._node)
        self.first_field: QWidget = self._editors[0] if self._editors else self._name
        fields: list[QWidget] = [*self._editors]
        self._subforms: list[WiringForm | SourcesForm | VerdictForm] = [self._wiring]
        if is_check:
            sources = SourcesForm(session, self._graph, self._node)
            verdict = VerdictForm(session, self._graph, self._node)
            fields = [*fields, sources, verdict]
            self._subforms += [sources, verdict]
        parts = self._name, about, *fields, self._wiring, self._problems, self._tidy
        self.setLayout(column(*parts, None, margin=10, spacing=SPACING))

    def refresh(self) -> None:
        settings = self._session.project.graphs[self._graph].nodes[self._node].settings
        for editor in self._editors:
            editor.show_value(settings.get(editor.setting.name, UNSET))
        for subform in self._subforms:
            subform.refresh()
        found = [
            item.message for item in self._session.problems if (item.graph, item.node) == (self._graph, self._node)
        ]
        self._problems.setText("\n".join(found))
        self._problems.setVisible(bool(found))
        for editor in self._editors:
            editor.show_node(settings, self._problems.text())
        self._tidy.setVisible(self._known is not None and bool(settings.keys() - self._known))

    def _set(self, editor: Editor, read: Callable[[], Json]) -> None:
        key = editor.setting.name
        try:
            changed = editing.set_setting(self._session.project, self._graph, self._node, key, read())
        except EditError as error:
            editor.show_fault(str(error))
            return
        editor.show_fault("")
        self._session.edit(f"Change {key} of {self._node}", lambda _: changed, merge=(self._graph, self._node, key))

    def _rename(self) -> None:
        name, graph = self._name.text().strip(), self._session.project.graphs.get(self._graph)
        if name == self._node or graph is None or self._node not in graph.nodes:
            return
        # Replacing this form takes its focus away, which would finish the edit a second time.
        self._name.setText(self._node)
        selected = self._focus.node == self._node
        rename = partial(renamed, graph=self._graph, old=self._node, new=name)
        if self._session.edit(f"Rename {self._node}", rename) and selected:
            self._focus.reveal.emit(name)

    def _remove_unknown(self) -> None:
        graph = self._session.project.graphs[self._graph]
        node = graph.nodes[self._node]
        kept = edits.without(node.settings, node.settings.keys() - (self._known or set()))
        graph = edits.put_node(graph, self._node, replace(node, settings=kept))
        self._session.edit("Remove unknown settings", lambda project: edits.put_graph(project, self._graph, graph))
