"""The model in use, and a menu to change it."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog, QMenu, QToolButton

from workbench.gui import theme
from workbench.gui.session import Session
from workbench.gui.widgets import action, caption
from workbench.models.names import DEFAULT_ROLES, SUGGESTED_MODELS


class ModelButton(QToolButton):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._menu = QMenu(self)
        self._menu.aboutToShow.connect(self._fill)
        self.setMenu(self._menu)
        self.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.setIcon(theme.icon("robot-outline"))
        self.setToolTip("The model behind each role")
        session.changed.connect(self._refresh)

    def _roles(self) -> list[str]:
        project = self._session.project
        return list(dict.fromkeys([*project.models, *self._session.catalog.roles(*project.graphs)] or DEFAULT_ROLES))

    def _refresh(self) -> None:
        models = list(self._session.project.models.items())
        text = f"{models[0][0]}: {models[0][1][:40]}" if models else "No model"
        self.setText(caption(text) + (f" +{len(models) - 1}" if len(models) > 1 else "") + " ▾")

    def _fill(self) -> None:
        self._menu.clear()
        roles = self._roles()
        for role in roles:
            menu = self._menu if len(roles) == 1 else self._menu.addMenu(caption(role))
            current = self._session.project.models.get(role, "")
            for model in filter(None, dict.fromkeys([current, *SUGGESTED_MODELS])):
                item = action(menu, caption(model), partial(self._set, role, model))
                item.setCheckable(True)
                item.setChecked(model == current)
                menu.addAction(item)
            menu.addAction(action(menu, "Other…", partial(self._ask, role, current)))

    def _ask(self, role: str, current: str) -> None:
        model, accepted = QInputDialog.getText(self, "Model", "openai:NAME or anthropic:NAME", text=current)
        if accepted and model.strip():
            self._set(role, model.strip())

    def _set(self, role: str, model: str) -> None:
        self._session.edit(
            f"Change the {role} model", lambda project: replace(project, models={**project.models, role: model})
        )
