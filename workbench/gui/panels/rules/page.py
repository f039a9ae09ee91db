"""Rules against states, and what is wrong with the rules themselves."""

from msgspec import UNSET
from PySide6.QtWidgets import QCheckBox, QLineEdit

from workbench.document.model import Panel
from workbench.gui.panels.page import PanelHost
from workbench.gui.panels.rules.findings import RuleFindings
from workbench.gui.panels.states.page import StatesPage
from workbench.gui.widgets import label, row
from workbench.nodes.families.conditions import Rules


class RulesPage(StatesPage):
    node_type = Rules
    noun = "Rule"
    hint = "One on each line, such as DEAD if neighbors < 2"
    starter = Panel(
        "rules",
        {
            "rules": ["DEAD if neighbors < 2 (lonely)", "ALIVE if neighbors == 3", "unchanged if neighbors == 2"],
            "field": "status",
        },
        {
            "states": [
                {"neighbors": 3, "status": "ALIVE"},
                {"neighbors": 2, "status": "ALIVE"},
                {"neighbors": 1, "status": "ALIVE"},
            ]
        },
    )

    def __init__(self, host: PanelHost, name: str) -> None:
        super().__init__(host, name)
        self.field, self.allow = QLineEdit(placeholderText=Rules().field), QCheckBox("Allow uncovered")
        self.field.setAccessibleName("State field")
        self.field.textEdited.connect(lambda text: self.set_setting("field", text or UNSET))
        self.allow.setToolTip("Pass a state that no rule covers")
        self.allow.clicked.connect(lambda checked: self.set_setting("allow_uncovered", checked or UNSET))
        self.left.insertLayout(2, row(label("State field", "muted"), self.field, self.allow))
        self.setTabOrder(self.lines, self.field)
        self.setTabOrder(self.field, self.allow)
        self.findings = RuleFindings(self.states)
        self.findings.chosen.connect(self.show_state)
        self.right.addWidget(self.findings)

    def refresh(self) -> None:
        super().refresh()
        assert isinstance(self.node, Rules)
        field = self.node.field if "field" in self.panel.settings else ""
        if field != self.field.text():
            self.field.setText(field)
        self.allow.setChecked(self.node.allow_uncovered)
        self.findings.set_rules(self.node.rules, self.node.field.strip(), over_steps=bool(self.node.part))
