"""The kinds of panel, by the type of the node that each sets up."""

import pkgutil
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from workbench.gui.panels.page import PanelPage


class Kind(NamedTuple):
    title: str
    icon: str
    page: str

    def page_type(self) -> "type[PanelPage]":
        """Imported on first use, so that the window starts without it."""
        found: type[PanelPage] = pkgutil.resolve_name(f"{__package__}.{self.page}")
        return found


KINDS = {
    "crosscheck": Kind("Cross-check", "compare-horizontal", "crosscheck.page:CrosscheckPage"),
    "invariants": Kind("Invariants", "shield-check-outline", "invariants.page:InvariantsPage"),
    "narrative": Kind("Narrative", "text-box-check-outline", "narrative.page:NarrativePage"),
    "rules": Kind("Rules", "state-machine", "rules.page:RulesPage"),
}
