"""The node's settings, in two forms: the thresholds, and what concerns the model."""

from collections.abc import Callable, Mapping
from functools import partial

from msgspec import UNSET
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QLayout, QScrollArea, QWidget

from workbench.checks.narrative.assisted.review import PROFILE
from workbench.document.values import Json
from workbench.gui.session import Session
from workbench.gui.settings.editors import Editor, editor_for
from workbench.gui.widgets import column, row
from workbench.nodes.families.narrative import Narrative
from workbench.nodes.settings import settings_of


class Forms(QObject):
    edited = Signal(str, object)

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        # The built-in profile is shown, so that there is something to edit. It is saved only once it differs.
        self.editors = {
            item.name: editor_for(item._replace(default=PROFILE) if item.name == "profile" else item, session)
            for item in settings_of(Narrative)
        }
        for editor in self.editors.values():
            editor.edited.connect(partial(self._set, editor))
        profile = self.editors["profile"]
        profile.heading.setText("Review profile")
        profile.field.setFixedHeight(profile.fontMetrics().lineSpacing() * 8 + 18)
        self.editors["task"].heading.setText("Task, as a node")
        self.thresholds = self._form(
            "strong_above weak_below",
            "sparse_days tolerance",
            "higher_is_better lower_is_better aliases",
            "allow_unchecked",
        )
        self.model = self._form("profile", "task reasoning_effort", "max_tokens temperature")

    def show_settings(self, settings: Mapping[str, Json]) -> None:
        for key, editor in self.editors.items():
            editor.show_value(settings.get(key, UNSET))

    def _form(self, *lines: str) -> QScrollArea:
        rows: list[QLayout] = []
        for line in lines:
            rows.append(layout := row(spacing=16))
            for name in line.split():
                layout.addWidget(self.editors[name], 1, Qt.AlignmentFlag.AlignTop)
        form, area = QWidget(), QScrollArea(widgetResizable=True)
        form.setLayout(column(*rows, None, margin=10, spacing=8))
        area.setWidget(form)
        area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        return area

    def _set(self, editor: Editor, read: Callable[[], Json]) -> None:
        editor.report_valid(Narrative, read, self.edited.emit)
