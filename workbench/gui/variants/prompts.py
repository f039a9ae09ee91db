"""The prompts to compare, one tab each."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QStackedWidget, QTabBar, QWidget

from workbench.document.targets import GraphTarget, PromptTarget
from workbench.gui.session import Session
from workbench.gui.suites.prompt_editor import PromptEditor
from workbench.gui.widgets import Choice, button, caption, column, empty_state, label, row
from workbench.workspace.variant_grid import Row, VariantGrid


class PromptsPane(QWidget):
    changed = Signal()

    def __init__(self, grid: VariantGrid, session: Session, suite: str) -> None:
        super().__init__()
        self._grid, self._session, self._suite = grid, session, suite
        self.tabs = QTabBar(expanding=False, drawBase=False)
        self.tabs.setAccessibleName("Prompts")
        self.add, self.remove = button("Add &Prompt", self._add), button("Remove Prompt", self._remove)
        self.add.setToolTip("It starts as a copy of the prompt on show.")
        self.name = QLineEdit()
        self.name.setAccessibleName("Name of the prompt")
        self.editor = PromptEditor(session)
        # A prompt has no one model here, so it is tried on all of them below.
        self.editor.try_button.hide()
        self.role, self._about_graph, self._graph = Choice("Role"), label(wrap=True), QWidget()
        roles = row(label("The models take the role", "muted"), self.role, None)
        self._graph.setLayout(column(self._about_graph, roles, None, spacing=8))
        self._empty = empty_state("Add a prompt to compare it on these cases.")
        self._stack = QStackedWidget()
        for page in self.editor, self._graph, self._empty:
            self._stack.addWidget(page)
        self.name.setFixedWidth(170)
        heading = row(
            label("Prompts", "title"), self.tabs, self.add, None, label("Name", "muted"), self.name, self.remove
        )
        self.setLayout(column(heading, self._stack, spacing=6))
        for line in grid.rows:
            self.tabs.addTab(caption(line.name))
        self.tabs.currentChanged.connect(self._show)
        self.name.textEdited.connect(self._rename)
        self.editor.edited.connect(self._rewrite)
        self.role.chosen.connect(self._set_role)
        self.setFocusProxy(self.editor if grid.rows else self.add)
        self._show()

    @property
    def _row(self) -> Row:
        return self._grid.rows[self.tabs.currentIndex()]

    def _show(self) -> None:
        for widget in self.name, self.remove:
            widget.setEnabled(bool(self._grid.rows))
        self.name.setText(self._row.name if self._grid.rows else "")
        match self._row.target if self._grid.rows else None:
            case PromptTarget() as prompt:
                self.editor.show_prompt(self._suite, prompt)
                self._stack.setCurrentWidget(self.editor)
            case GraphTarget(graph):
                self._about_graph.setText(f'The graph "{graph}" makes these outputs. Its prompt is edited there.')
                self.role.offer_names(self._session.catalog.roles(graph), self._row.role)
                self._stack.setCurrentWidget(self._graph)
            case _:
                self._stack.setCurrentWidget(self._empty)

    def _add(self) -> None:
        shown = self._row.target if self._grid.rows else None
        # A copy of a prompt in a file would be the same file.
        self._grid.add_prompt(shown if isinstance(shown, PromptTarget) and shown.file is None else PromptTarget(""))
        self.tabs.setCurrentIndex(self.tabs.addTab(caption(self._grid.rows[-1].name)))
        self.editor.setFocus()
        self.editor.text.selectAll()
        self.changed.emit()

    def _remove(self) -> None:
        at = self.tabs.currentIndex()
        del self._grid.rows[at]
        self.tabs.removeTab(at)
        self.changed.emit()

    def _rename(self, name: str) -> None:
        self._row.rename(name)
        self.tabs.setTabText(self.tabs.currentIndex(), caption(self._row.name))
        self.changed.emit()

    def _rewrite(self, prompt: PromptTarget) -> None:
        self._row.rewrite(prompt)
        self.changed.emit()

    def _set_role(self, role: str) -> None:
        self._row.role = role
        self.changed.emit()
