"""The Models dialog. Roles go into the project; all else is the user's own."""

from dataclasses import replace

import msgspec
from PySide6.QtWidgets import QLineEdit, QTabWidget, QWidget

from workbench.document.errors import WorkbenchError
from workbench.gui.models.endpoints_page import EndpointsPage
from workbench.gui.models.local_page import LocalDialog, LocalPage
from workbench.gui.models.roles_page import RolesPage
from workbench.gui.session import Session
from workbench.gui.tab_order import Dialog
from workbench.gui.widgets import ask, button, column, label, row, set_note
from workbench.models.endpoint_draft import save_drafts, typed_number
from workbench.models.roles import Roles
from workbench.models.settings import ModelSettings, load_settings, save_settings


class ModelsDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, settings: ModelSettings) -> None:
        super().__init__(parent)
        self._session, self._settings = session, settings
        self.setWindowTitle("Models")
        self.roles = RolesPage({role: session.project.models.get(role, "") for role in session.roles()})
        self.endpoints, self.local = EndpointsPage(settings), LocalPage(settings.local_folder)
        self.tabs = QTabWidget()
        for page, title in (self.roles, "&Roles"), (self.endpoints, "&Endpoints"), (self.local, "&Local judge"):
            self.tabs.addTab(page, title)
        self.limit = QLineEdit(
            "" if settings.max_cost is None else f"{settings.max_cost:g}", placeholderText="No limit"
        )
        self.limit.setAccessibleName("Spending limit")
        self.limit.setFixedWidth(90)
        self.fault = label(wrap=True)
        self.save = button("Save", self._save, default=True)
        foot = row(label("Stop a run after spending $"), self.limit, None, self.save, button("Cancel", self.reject))
        self.setLayout(column(self.tabs, self.fault, foot, margin=10, spacing=8))
        self.endpoints.listed.connect(self.roles.offer)
        self.resize(680, 540)

    def _save(self) -> None:
        models = self.roles.models
        try:
            for role in models:
                Roles(models).model_for(role)
            limit = typed_number(self.limit.text(), "The spending limit")
            settings = msgspec.structs.replace(self._settings, max_cost=limit, local_folder=self.local.folder)
            save_drafts(settings, self.endpoints.drafts)
        except WorkbenchError as error:
            set_note(self.fault, f"✕ {error}", "fail")
            return
        self._session.edit("Change models", lambda project: replace(project, models=models))
        self.accept()


def edit_models(parent: QWidget, session: Session) -> None:
    try:
        dialog = ModelsDialog(parent, session, load_settings())
    except WorkbenchError as error:
        ask(parent, "Your model settings could not be read.", str(error))
        return
    dialog.exec()
    dialog.deleteLater()
    session.machine_changed.emit()


def get_local_model(parent: QWidget) -> bool:
    dialog = LocalDialog(parent)
    accepted = bool(dialog.exec())
    if accepted and dialog.page.folder:
        save_settings(msgspec.structs.replace(load_settings(), local_folder=dialog.page.folder))
    dialog.deleteLater()
    return accepted
