"""Reading claims out of a text."""

import re

from workbench.checks.narrative.claims import Claim, Trend
from workbench.checks.narrative.data import Data
from workbench.checks.narrative.settings import DEFAULTS, Settings


def read_claims(text: str, data: Data, settings: Settings = DEFAULTS) -> list[Claim]:
    return [
        Trend(start=found.start(), end=found.end(), metric=name, direction="up" if found[1] else "down")
        for name in data.metrics
        for found in re.finditer(
            rf"(?i){re.escape(name.split('_')[0])}[\w ]{{0,30}}?(?:(increasing|rising)|decreasing|falling)", text
        )
    ]
