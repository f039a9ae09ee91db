"""Checking claims against data."""

from collections.abc import Iterable

from workbench.checks.narrative.claims import Claim, Trend
from workbench.checks.narrative.data import Data
from workbench.checks.narrative.report import Confirmed, Finding, Report, Unchecked
from workbench.checks.narrative.settings import DEFAULTS, Settings


def check_claims(claims: Iterable[Claim], text: str, data: Data, settings: Settings = DEFAULTS) -> Report:
    findings, confirmed, unchecked = [], [], []
    for c in claims:
        if not isinstance(c, Trend) or c.metric not in data.metrics:
            unchecked.append(Unchecked(c.start, c.end, "Only trends are checked."))
        elif (m := data.metrics[c.metric]).trend == {"up": "increasing", "down": "decreasing"}.get(c.direction):
            confirmed.append(Confirmed(c.start, c.end, "The trend matches.", m.evidence, m.name))
        else:
            findings.append(Finding("data_consistency", c.start, c.end, f"{m.name} is {m.trend}.", m.evidence, m.name))
    return Report(tuple(findings), tuple(confirmed), tuple(unchecked))
