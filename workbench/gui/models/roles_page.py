"""The project's roles, each with its model or its list of models."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QMenu, QPushButton, QWidget

from workbench.document.roles import join_models, split_models
from workbench.gui.widgets import action, button, caption, column, label, row
from workbench.models.names import LOCAL, SUGGESTED_MODELS

_ABOUT = (
    "Nodes name a role, and this project gives each role a model: local, or ENDPOINT:NAME, such as ollama:llama3. "
    "Test an endpoint's connection to list its models here. A role left empty is removed.\n\n"
    "A role can list several, with commas between: what one cannot decide goes to the next."
)


class RolesPage(QWidget):
    def __init__(self, models: Mapping[str, str]) -> None:
        super().__init__()
        self.choices: dict[str, QComboBox] = {}
        self.then_ask: dict[str, QPushButton] = {}
        self._offered = [LOCAL, *SUGGESTED_MODELS]
        self._form = QFormLayout()
        self.new_role = QLineEdit(placeholderText="Another role, such as writer")
        adding = row(self.new_role, button("&Add Role", self._add_typed))
        self.setLayout(column(label(_ABOUT, "muted", wrap=True), self._form, adding, None, margin=14, spacing=12))
        for role, model in models.items():
            self._add(role, model)

    @property
    def models(self) -> dict[str, str]:
        return {role: model for role, choice in self.choices.items() if (model := choice.currentText().strip())}

    def offer(self, models: list[str]) -> None:
        new = [model for model in models if model not in self._offered]
        self._offered += new
        for choice in self.choices.values():
            choice.addItems(new)

    def _add(self, role: str, model: str) -> None:
        choice = self.choices[role] = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        choice.setAccessibleName(f"Model of {role}")
        choice.addItems(self._offered)
        choice.setCurrentText(model)
        then_ask = self.then_ask[role] = QPushButton("Then Ask", autoDefault=False)
        then_ask.setAccessibleName(f"Add a model to {role}")
        menu = QMenu(then_ask)
        menu.aboutToShow.connect(partial(self._offer_next, menu, choice))
        then_ask.setMenu(menu)
        fields = row(choice, then_ask)
        fields.setStretch(0, 1)
        self._form.addRow(label(role), fields)

    def _offer_next(self, menu: QMenu, choice: QComboBox) -> None:
        menu.clear()
        listed = split_models(choice.currentText())
        for model in self._offered:
            if model not in listed:
                menu.addAction(action(menu, caption(model), partial(choice.setEditText, join_models([*listed, model]))))

    def _add_typed(self) -> None:
        role = " ".join(self.new_role.text().split())
        if role and role not in self.choices:
            self._add(role, "")
            self.new_role.clear()
            self.choices[role].setFocus()
