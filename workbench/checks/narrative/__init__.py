"""Checking each claim in a narrative against the data it describes, with no model."""

from workbench.checks.narrative.checking import check_claims
from workbench.checks.narrative.claims import Claim, Reading
from workbench.checks.narrative.data import Data, read_data, read_table
from workbench.checks.narrative.reading import read_claims
from workbench.checks.narrative.report import Report
from workbench.checks.narrative.settings import DEFAULTS, Settings

__all__ = [
    "Claim",
    "Data",
    "Reading",
    "Report",
    "Settings",
    "check_claims",
    "read_claims",
    "read_data",
    "read_table",
    "validate",
]


def validate(text: str, data: Data, settings: Settings = DEFAULTS) -> Report:
    return check_claims(read_claims(text, data, settings), text, data, settings)
