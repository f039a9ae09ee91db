"""A list of the project's roles or graphs. Adding a model's name makes a role for it."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QComboBox, QToolButton, QWidget

from workbench.document.errors import EditError
from workbench.engine import editing
from workbench.gui import theme
from workbench.gui.session import Session
from workbench.gui.widgets import Choice, ElidedLabel, column, row
from workbench.models.names import SUGGESTED_MODELS


class _Adder(Choice):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Stepping through a closed list would add every name on the way.
        steps = event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)
        if steps or (event.text().isalnum() and not self.isEditable()):
            self.showPopup()
        else:
            super().keyPressEvent(event)


class NameList(QWidget):
    edited = Signal(list)
    refused = Signal(str)

    def __init__(self, session: Session, roles: bool) -> None:
        super().__init__()
        self._session, self._roles = session, roles
        self._names: list[str] = []
        self._captions: list[str] = []
        self.removers: list[QToolButton] = []
        self._rows = QWidget()
        self.adder = _Adder("Add a model" if roles else "Add a graph")
        self.adder.setPlaceholderText("Add a graph…")
        self.adder.chosen.connect(self._add)
        if roles:
            self.adder.setEditable(True)
            self.adder.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
            # Completing in line would turn a typed name into a longer one that starts with it.
            self.adder.setCompleter(None)  # type: ignore[arg-type]
            if box := self.adder.lineEdit():
                box.setPlaceholderText("Pick or type a model…")
                box.returnPressed.connect(self._add_typed)
        self._layout = column(self._rows, self.adder, spacing=2)
        self.setLayout(self._layout)
        self.setFocusProxy(self.adder)

    def show_names(self, names: list[str]) -> None:
        project, self._names = self._session.project, names
        if self._roles:
            unused = [model for model in SUGGESTED_MODELS if model not in project.models.values()]
            offered = [*((self._caption(role), role) for role in project.models), *((name, name) for name in unused)]
        else:
            offered = [(graph, graph) for graph in project.graphs if graph not in names]
        self.adder.offer(offered, None)
        if (captions := [self._caption(name) for name in names]) != self._captions:
            self._captions = captions
            self._fill()

    def _caption(self, name: str) -> str:
        project = self._session.project
        if name not in (project.models if self._roles else project.graphs):
            return f"{name} (missing)"
        model = project.models[name] if self._roles else name
        return model if model.partition(":")[2] == name or model == name else f"{name} ({model})"

    def _fill(self) -> None:
        rows, lines, self.removers = QWidget(), [], []
        for index, text in enumerate(self._captions):
            name, remove = ElidedLabel(), QToolButton()
            name.setProperty("tone", "")
            name.set_text(text)
            remove.setIcon(theme.icon("close"))
            remove.setFixedSize(26, 26)
            remove.setToolTip("Remove")
            remove.setAccessibleName(f"Remove {text}")
            remove.clicked.connect(partial(self._remove, index))
            self.removers.append(remove)
            lines.append(row(name, remove, spacing=0))
        rows.setLayout(column(*lines))
        self._layout.replaceWidget(self._rows, rows)
        self._rows.hide()
        self._rows.deleteLater()
        self._rows = rows
        for remove in self.removers:
            self.setTabOrder(self.adder.previousInFocusChain() or self.adder, remove)

    def _remove(self, index: int, *_: object) -> None:
        self.adder.setFocus()
        self.edited.emit(self._names[:index] + self._names[index + 1 :])

    def _add_typed(self) -> None:
        if typed := self.adder.currentText().strip():
            self._add(typed)

    def _add(self, name: str) -> None:
        project = self._session.project
        try:
            project, name = editing.role_for(project, name) if self._roles else (project, name)
        except EditError as error:
            self.refused.emit(str(error))
            return
        self.adder.setCurrentIndex(-1)
        self.adder.clearEditText()
        self._session.undo_stack.beginMacro(f"Add {name}")
        self._session.edit(f"Add {name}", lambda _: project)
        self.edited.emit([*self._names, name])
        self._session.undo_stack.endMacro()
