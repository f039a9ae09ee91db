"""Invariants, marked as they are typed."""

from workbench.document.model import Panel
from workbench.gui.panels.states.page import StatesPage
from workbench.nodes.families.conditions import Invariants


class InvariantsPage(StatesPage):
    node_type = Invariants
    noun = "Invariant"
    hint = "One on each line, such as stock >= 0"
    starter = Panel(
        "invariants",
        {"invariants": ["stock >= 0", "stock <= 1000"]},
        {"states": [{"stock": 10}, {"stock": 4}, {"stock": -1}]},
    )
