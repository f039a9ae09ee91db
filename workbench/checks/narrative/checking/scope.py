"""Checking how much data there is, and whether the text is as sure as that allows."""

from collections.abc import Sequence

from workbench.checks.narrative.checking.figures import agrees
from workbench.checks.narrative.checking.outcomes import judged, unchecked
from workbench.checks.narrative.checking.periods import bounds, spelled
from workbench.checks.narrative.claims import Absolute, Caveat, Coverage, Hedge, Reading, Span, Unclear
from workbench.checks.narrative.data import Data, shown
from workbench.checks.narrative.report import NarrativeFinding, Outcome
from workbench.checks.narrative.settings import Settings


def check_span(claim: Span, data: Data) -> Outcome:
    if data.days is None:
        return unchecked(claim, "The data does not say how many days it covers.")
    # Weeks and months are round figures; a few days are not.
    room = claim.days * (0.12 if claim.relation == "equal" else 0.2) if claim.days >= 7 else 0.5
    room = max(room, 1) if claim.days == 7 else room
    counted = any(metric.count == claim.days for metric in data.metrics.values())
    holds = counted or agrees(data.days, claim.relation, claim.days, room)
    if not holds and not claim.whole and claim.days < data.days:
        return unchecked(claim, f"This is only part of the {shown(data.days)} days that the data covers.")
    relation = "" if claim.relation == "equal" else claim.relation.replace("_", " ") + " "
    found = f"the data covers {shown(data.days)} days"
    return judged(claim, holds, f"the period is {relation}{shown(claim.days)} days", found, found.capitalize())


def check_coverage(claim: Coverage, data: Data) -> Outcome:
    dated = [metric.series for metric in data.metrics.values() if metric.series and metric.series.dates]
    series = max(dated, key=lambda series: len(series.dates), default=None)
    if series is None or not (days := bounds(claim.period, series)):
        return unchecked(claim, "The data has no dates to compare these with.")
    first, last = series.dates[0], series.dates[-1]
    # The first and last values have to fall in the month or year that is named, or next to it.
    rooms = [
        {4: 365, 7: 30}.get(len(text), 0) + min(series.spacing, 7) for text in (claim.period.first, claim.period.last)
    ]
    near = min(series.spacing, 7)
    holds = -near <= (first - days[0]).days <= rooms[0] and -near <= (days[1] - last).days <= rooms[1]
    found = f"it runs from {first} to {last}"
    return judged(claim, holds, f"the data runs{spelled(claim.period)}", found, found.capitalize())


def _few_values(data: Data, settings: Settings) -> str:
    count = max((metric.count or 0 for metric in data.metrics.values()), default=0)
    return f"{count} data point{'s' * (count != 1)}" if 0 < count < settings.sparse_days else ""


def sparseness(data: Data, settings: Settings) -> str:
    """How little data there is, or nothing if there is enough."""
    if data.days is None:
        return _few_values(data, settings)
    return f"{shown(data.days)} day{'s' * (data.days != 1)} of data" if data.days < settings.sparse_days else ""


def check_absolute(claim: Absolute, text: str, data: Data, settings: Settings) -> NarrativeFinding | None:
    """With enough data, how sure a text sounds is a matter of style."""
    if not (little := sparseness(data, settings) or _few_values(data, settings)):
        return None
    message = f'"{text[claim.start : claim.end]}" is too definite a conclusion from {little}.'
    return NarrativeFinding("overgeneralization", claim.start, claim.end, message, f"Only {little}")


def missing_caveat(claims: Sequence[Reading], data: Data, settings: Settings) -> Outcome | None:
    """A caveat serves the whole text, and a hedge its own sentence."""
    little = sparseness(data, settings)
    if not little or not claims or any(isinstance(claim, Caveat) for claim in claims):
        return None
    if hedges := [claim for claim in claims if isinstance(claim, Hedge)]:
        told = (claim for claim in claims if not isinstance(claim, Span | Unclear))
        bare = [claim for claim in told if not any(hedge.start <= claim.start < hedge.end for hedge in hedges)]
        why = f"This rests on only {little}, and the text hedges only its other claims."
        return unchecked(bare[0], why) if bare else None
    first = next((claim for claim in claims if not isinstance(claim, Span)), claims[0])
    message = f"The narrative rests on only {little}, and does not say that its conclusions are uncertain."
    return NarrativeFinding("missing_caveats", first.start, first.end, message, f"Only {little}")
