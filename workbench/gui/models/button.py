"""The model in use, and a menu to change it."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QToolButton

from workbench.gui import theme
from workbench.gui.session import Session
from workbench.gui.widgets import action, caption
from workbench.models.names import LOCAL, SUGGESTED_MODELS

_LONGEST_NAME = 30


def _cut(models: str) -> str:
    return models if len(models) <= _LONGEST_NAME else f"{models[: _LONGEST_NAME - 1]}…"


class ModelButton(QToolButton):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.edit = action(self, "&Models…", self._edit, "Ctrl+M", "robot-outline")
        self._menu = QMenu(self)
        self._menu.aboutToShow.connect(self._fill)
        self.setMenu(self._menu)
        self.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.setIcon(theme.icon("robot-outline"))
        self.setToolTip("The model behind each role")
        session.changed.connect(self._refresh)

    def _refresh(self) -> None:
        models = list(self._session.project.models.items())
        text = f"{models[0][0]}: {_cut(models[0][1])}" if models else "No model"
        self.setText(caption(text) + (f" +{len(models) - 1}" if len(models) > 1 else "") + " ▾")

    def _fill(self) -> None:
        self._menu.clear()
        roles = self._session.roles()
        for role in roles:
            menu = self._menu if len(roles) == 1 else self._menu.addMenu(caption(role))
            current = self._session.project.models.get(role, "")
            for model in filter(None, dict.fromkeys([current, LOCAL, *SUGGESTED_MODELS])):
                item = action(menu, caption(model), partial(self._set, role, model))
                item.setCheckable(True)
                item.setChecked(model == current)
                menu.addAction(item)
        self._menu.addSeparator()
        self._menu.addAction(self.edit)

    def _edit(self) -> None:
        from workbench.gui.models.dialog import edit_models

        edit_models(self.window(), self._session)

    def _set(self, role: str, model: str) -> None:
        self._session.edit(
            f"Change the {role} model", lambda project: replace(project, models={**project.models, role: model})
        )
