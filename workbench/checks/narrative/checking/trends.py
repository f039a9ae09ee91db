"""Checking directions, peaks and their framing."""

from collections.abc import Sequence
from itertools import accumulate
from statistics import fmean

from workbench.checks.narrative.checking.outcomes import judged, unchecked
from workbench.checks.narrative.checking.periods import is_everything, spelled, stretch
from workbench.checks.narrative.claims import NO_STRETCH, Extreme, Framing, Trend
from workbench.checks.narrative.data import Data, Metric, shown
from workbench.checks.narrative.names import better_way
from workbench.checks.narrative.report import NarrativeFinding, Outcome
from workbench.checks.narrative.series import Series, trend_of
from workbench.checks.narrative.settings import Settings
from workbench.checks.narrative.units import is_about_as_long

_TRENDS = {"up": "increasing", "down": "decreasing", "flat": "stable"}
_SAID = _TRENDS | {"better": "improving", "worse": "getting worse"}


def check_trend(claim: Trend, metric: Metric, data: Data, settings: Settings) -> Outcome:
    way: str = claim.direction
    if way in ("better", "worse"):
        if better := better_way(metric.name, settings):
            way = "up" if (better == "up") == (way == "better") else "down"
        elif metric.trend != "stable":
            return unchecked(
                claim, f"It is not known whether a higher {metric.name} is better. Say so in the settings."
            )
    said = f"{metric.name} is {'not ' * claim.negated}{_SAID[claim.direction]}{spelled(claim.period)}"
    if claim.every and way in ("up", "down"):
        if metric.series:
            return _check_every_step(claim, metric.series, way, said)
        if (metric.trend == _TRENDS[way]) != claim.negated:
            return unchecked(claim, "Only a series can show that this holds at every step.")
    if is_everything(claim.period, metric, data):
        if metric.trend is None:
            return unchecked(claim, f"The data gives no trend for {metric.name}.")
        holds = metric.trend == _TRENDS.get(way)
        if (
            not holds
            and metric.series
            and metric.trend == trend_of(metric.series.values)
            and _is_mixed(metric.series.values, way)
        ):
            return unchecked(claim, f"{metric.name} both rises and falls, and this does not say when.")
        figures = metric.evidence.removeprefix(f"{metric.name}: {metric.trend} trend").removeprefix(", ")
        found = f"its trend is {metric.trend}" + f" ({figures})" * bool(figures)
        return judged(claim, holds != claim.negated, said, found, metric.evidence)
    indexes = claim.period and metric.series and stretch(claim.period, metric.series)
    if not metric.series or not indexes:
        return unchecked(claim, NO_STRETCH)
    everything = metric.series.values
    # A move at one date starts from the value before.
    values = everything[max(indexes.start - (len(indexes) < 3), 0) : indexes.stop]
    moves = _moves(values, way, max(everything) - min(everything)) if len(values) > 1 else None
    if moves is None:
        return unchecked(claim, f"{metric.name} has no clear direction in this stretch.")
    found = f"it goes from {shown(values[0])} to {shown(values[-1])}"
    return judged(claim, moves != claim.negated, said, found, f"{metric.name}{spelled(claim.period)}: {found}")


def _check_every_step(claim: Trend, series: Series, way: str, said: str) -> Outcome:
    indexes = stretch(claim.period, series) if claim.period else range(len(series.values))
    days = claim.every or 0
    if not indexes or len(indexes) < 2 or (series.dates and not is_about_as_long(series.spacing, days)):
        return unchecked(claim, "The series does not have one value for each of these steps.")
    if claim.period and claim.period.last and (claim.period.whole or claim.period.first == claim.period.last):
        # The first step of a named period is the one into it.
        indexes = range(max(indexes.start - 1, 0), indexes.stop)
    sign, values = 1 if way == "up" else -1, series.values
    against = next((at for at in indexes[1:] if (sign * (values[at] - values[at - 1]) > 0) == claim.negated), None)
    found = "that holds at every step"
    if against is not None:
        found = f"it goes from {shown(values[against - 1])} to {shown(values[against])} {when(series, against)}"
    return judged(claim, against is None, f"{said} at every step", found, f"{claim.metric}: {found}")


def _largest_rise(values: Sequence[float]) -> float:
    return max(value - low for value, low in zip(values, accumulate(values, min), strict=True))


def _is_mixed(values: Sequence[float], way: str) -> bool:
    """It makes a long run the way that is claimed, which noise would not."""
    width = max(len(values) // 8, 1)
    means = [fmean(values[at : at + width]) * (-1 if way == "down" else 1) for at in range(0, len(values), width)]
    spread = max(values) - min(values)
    if spread <= 0.2 * abs(fmean(values)):
        return False
    return _rests(values, len(values) // 3, spread) if way == "flat" else _largest_rise(means) > 0.35 * spread


def _rests(values: Sequence[float], width: int, spread: float) -> bool:
    """It is level for so many values in a row."""
    width = max(width, 3)
    runs = (values[at : at + width] for at in range(0, len(values) - width + 1, max(width // 4, 1)))
    return any(max(run) - min(run) <= 0.1 * spread for run in runs)


def _moves(values: Sequence[float], way: str, spread: float) -> bool | None:
    own = max(values) - min(values)
    if way == "flat":
        if own <= 0.25 * spread and (len(values) > 3 or own <= 0.03 * abs(values[0])):
            return True
        return (
            False
            if abs(values[-1] - values[0]) > 0.6 * spread and not _rests(values, len(values) // 2, spread)
            else None
        )
    if way not in ("up", "down"):
        return None
    signed = values if way == "up" else [-value for value in values]
    rise, net = _largest_rise(signed), signed[-1] - signed[0]
    if net > 0.3 * own or (net > 0 and trend_of(signed) == "increasing"):
        return True
    return False if (rise <= 0.15 * spread and (net < -0.5 * own or not own)) or rise <= 0.25 * own else None


def check_extreme(claim: Extreme, metric: Metric) -> Outcome:
    series = metric.series
    indexes = series and stretch(claim.period, series, slack=True)
    if series is None or indexes is None:
        return unchecked(claim, NO_STRETCH)
    values = series.values if claim.which == "max" else [-value for value in series.values]
    top, noun = values.index(max(values)), "high" if claim.which == "max" else "low"
    said = f"{metric.name} has {'its' if claim.overall else 'a'} {noun} point{spelled(claim.period)}"
    found = f"it is {noun}est {when(series, top)}, at {shown(series.values[top])}"
    holds = False
    if indexes:
        best, spread = max(values[indexes.start : indexes.stop]), values[top] - min(values)
        reach = max(len(values) // 12, 1)
        around = values[max(indexes.start - reach, 0) : indexes.stop + reach]
        holds = best >= values[top] - 0.02 * spread
        if holds and best < values[top] and not claim.period.part:
            return unchecked(claim, f"This is near the {noun} point, but {found}.")
        if not holds and not claim.overall and best >= max(around) - 0.02 * spread:
            return unchecked(claim, f"This is a {noun} point only among its neighbours: {found}.")
    return judged(claim, holds, said, found, f"{metric.name}: {found}")


def when(series: Series, index: int) -> str:
    return f"on {series.dates[index]}" if series.dates else f"in place {index + 1} of {len(series.values)}"


def check_framing(claim: Framing, metric: Metric, settings: Settings) -> Outcome | None:
    """Tone is free, unless it cheers a bad trend or laments a good one."""
    better = better_way(metric.name, settings)
    if (
        better is None
        or metric.trend in (None, "stable")
        or (metric.trend == _TRENDS[better]) == (claim.tone == "good")
    ):
        return None
    tone, truth = ("Positive", "worse") if claim.tone == "good" else ("Negative", "better")
    message = f"{tone} framing does not fit: {metric.name} is {metric.trend}, which is a change for the {truth}."
    return NarrativeFinding("data_consistency", claim.start, claim.end, message, metric.evidence, metric.name)
