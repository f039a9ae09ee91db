"""Checking figures, with room for rounding."""

from collections.abc import Sequence
from itertools import pairwise
from math import fsum
from statistics import fmean, median

from msgspec.structs import replace

from workbench.checks.narrative.checking.outcomes import judged, unchecked
from workbench.checks.narrative.checking.periods import is_everything, spelled, stretch
from workbench.checks.narrative.claims import BOUNDS, NO_STRETCH, Relation, Statistic, Value
from workbench.checks.narrative.data import Data, Metric, shown
from workbench.checks.narrative.report import Outcome
from workbench.checks.narrative.series import Series
from workbench.checks.narrative.settings import Settings
from workbench.checks.narrative.units import conversions, other_scales, same_kind, unit_of

ROUGH = 0.08
"""The share by which a figure may be off after "about"."""

_BOUND_ROOM = 0.005
_SCALE = 4
_NOUNS = {"typical": "mean", "min": "minimum", "max": "maximum", "first": "first value", "last": "last value"}
_SAID = {
    "mean": "the mean of {} is",
    "typical": "{} is typically",
    "median": "the median of {} is",
    "min": "the minimum of {} is",
    "max": "the maximum of {} is",
    "count": "the number of values of {} is",
    "sum": "the sum of {} is",
    "overall": "{} is",
    "first": "{} starts at",
    "last": "{} ends at",
    "every": "{} is always",
    "some": "{} reaches",
}


def agrees(actual: float, relation: Relation, value: float, room: float) -> bool:
    room += 1e-9 * abs(value)
    if relation in ("above", "at_least"):
        return actual >= value - room
    if relation in ("below", "at_most"):
        return actual <= value + room
    low, high = {"just_above": (0, 1.5), "just_below": (1.5, 0)}.get(relation, (1, 1))
    return value - low * room <= actual <= value + high * room


def is_on_bound(actual: float, relation: Relation, value: float) -> bool:
    return relation in ("above", "below") and actual == value


def figure_in_words(value: float, unit: str, relation: Relation) -> str:
    """Such as "about $1,200" or "5 hours"."""
    hedge = "" if relation == "equal" else relation.replace("_", " ") + " "
    if unit in tuple("$€£¥₹"):
        return f"{hedge}{unit}{shown(value)}"
    space = " " if unit[:1].isalpha() else ""
    return f"{hedge}{shown(value)}{space}{unit.strip(':')}"


def _last_place(value: float) -> float:
    return 10.0 ** -len(f"{value:.10f}".rstrip("0").partition(".")[2])


def _room(claim: Value, value: float, factor: float, metric: Metric, settings: Settings) -> float:
    step = claim.step or _last_place(claim.value)
    if claim.relation in BOUNDS:
        return min(step * factor / 2, abs(value) * _BOUND_ROOM)
    rough = claim.relation != "equal" or claim.statistic == "typical"
    share = abs(value) * (settings.tolerance + (ROUGH if rough else 0))
    # The zeros of 8,000 may or may not be rounding.
    rounding = step * factor / 2 if step <= 1 else min(step * factor / 2, abs(value) * (0.1 if rough else 0.05))
    # A figure in a large unit is not rounded by half of that unit.
    rounding = min(rounding, abs(value) / 4) if factor > 1 and value else rounding
    width = 0 if metric.min is None or metric.max is None else metric.max - metric.min
    if width > 0 and claim.statistic not in ("sum", "count"):
        # A small share is a lot for a metric with a narrow range.
        limit = width / (4 if rough else 16)
        share, rounding = min(share, limit), min(rounding, max(limit, factor / 2))
    return max(share, rounding)


def check_value(claim: Value, metric: Metric, data: Data, settings: Settings) -> Outcome:
    ways = [(1.0, 0.0)] if claim.statistic == "count" else conversions(claim.unit, metric)
    if claim.unit == ":" and unit_of(metric) in ("s", "sec", "secs", "seconds"):
        ways = [(60, 0)]
    if not ways:
        return unchecked(claim, f"A figure in {claim.unit} cannot be compared with {metric.name}.")
    outcomes = [_check(claim, factor, offset, metric, data, settings) for factor, offset in ways]
    verdict, found = max(outcomes, key=lambda outcome: (outcome[0] is True, outcome[0] is None))
    if verdict is None:
        return unchecked(claim, found)
    if not verdict and _is_out_of_scale(claim, metric):
        return unchecked(
            claim, f"This figure is so far from any value of {metric.name} that it may be of something else."
        )
    if not verdict and _fits_otherwise(claim, metric, data, settings):
        return unchecked(claim, f"This figure fits {metric.name} only if it is a total, a change or a loss.")
    if not verdict and any(
        _check(claim, factor, 0, metric, data, settings)[0] for factor in other_scales(claim.unit, metric)
    ):
        return unchecked(claim, f"The unit of {metric.name} is not known. Put it in the name, as in wait_minutes.")
    figure = figure_in_words(claim.value, claim.unit, claim.relation)
    said = f"{_SAID[claim.statistic].format(metric.name)} {figure}{spelled(claim.period) * bool(metric.series)}"
    return judged(
        claim,
        verdict,
        said,
        found,
        f"{metric.name}{spelled(claim.period)}: {found}" if metric.series and claim.period else metric.evidence,
    )


def _fits_otherwise(claim: Value, metric: Metric, data: Data, settings: Settings) -> bool:
    """The words that make it a loss, a total or a change may have gone unread."""
    is_exact, others = claim.relation not in BOUNDS, []
    if is_exact and (metric.min or 0) < 0 < min(metric.max or 0, claim.value):
        others.append(replace(claim, value=-claim.value))
    if claim.statistic in ("some", "overall"):
        periods = [*([claim.period] if claim.period else []), *([None] if is_exact else [])]
        others += [replace(claim, statistic="sum", period=period) for period in periods]
        steps = pairwise(metric.series.values if metric.series else ())
        is_of_some_stretch = claim.period and claim.period.part and claim.value > (metric.max or 0)
        if is_of_some_stretch or any(abs(later - earlier) == claim.value for earlier, later in steps):
            return True
    factors = [factor for factor, _ in conversions(claim.unit, metric)]
    return any(_check(other, factor, 0, metric, data, settings)[0] for other in others for factor in factors)


def _is_out_of_scale(claim: Value, metric: Metric) -> bool:
    """Where neither a unit nor a named statistic ties the figure to the metric."""
    if metric.min is None or metric.max is None or metric.min < 0 or metric.series or not claim.value:
        return False
    loose = claim.statistic in ("some", "typical", "first", "last") and not same_kind(claim.unit, metric)
    return loose and "/" not in claim.unit and not metric.min / _SCALE <= claim.value <= metric.max * _SCALE


def _check(
    claim: Value, factor: float, offset: float, metric: Metric, data: Data, settings: Settings
) -> tuple[bool | None, str]:
    """The verdict, and what the data shows or why there is none."""
    if claim.statistic == "sum":
        return _check_sum(claim, factor, metric, data, settings)
    if claim.statistic == "overall":
        return _check_overall(claim, factor, offset, metric, data, settings)
    value = claim.value * factor + offset
    room = _room(claim, value, factor, metric, settings)
    if claim.period is None or is_everything(claim.period, metric, data):
        return _check_statistic(claim, claim.statistic, value, room, metric)
    indexes = stretch(claim.period, metric.series, slack=True) if metric.series else None
    if metric.series and indexes is not None:
        return _check_stretch(claim, value, room, metric.series.values[indexes.start : indexes.stop])
    if claim.statistic in ("every", "count"):
        return None, NO_STRETCH
    if claim.statistic in ("min", "max") and not metric.series:
        return _check_statistic(claim, claim.statistic, value, room, metric)
    # Of a stretch that cannot be found, all that is known is that it lies within the whole.
    verdict, found = _check_statistic(claim, "some", value, room, metric)
    return (None, NO_STRETCH) if verdict and not (claim.statistic == "some" and metric.series) else (verdict, found)


def _check_stretch(claim: Value, value: float, room: float, values: tuple[float, ...]) -> tuple[bool | None, str]:
    assert claim.period
    if not values:
        return False, "the series has no values then"
    part = Metric(claim.metric, None, fmean(values), min(values), max(values), len(values), series=Series(values))
    is_point = claim.period.first == claim.period.last and claim.statistic in ("min", "max", "typical")
    statistic = "some" if is_point else claim.statistic
    verdict, found = _check_statistic(claim, statistic, value, room, part)
    if verdict and claim.period.part and statistic != claim.statistic:
        return None, NO_STRETCH
    return verdict, found


def _check_statistic(
    claim: Value, statistic: Statistic, value: float, room: float, metric: Metric
) -> tuple[bool | None, str]:
    values, relation = metric.series.values if metric.series else (), claim.relation
    known = {"mean": metric.mean, "typical": metric.mean, "min": metric.min, "max": metric.max, "count": metric.count}
    if values:
        known |= {"median": median(values), "first": values[0], "last": values[-1]}
    if values and statistic == "typical" and relation in BOUNDS:
        return _check_most(values, relation, value)
    if (actual := known.get(statistic)) is not None:
        room = 0 if statistic == "count" and relation == "equal" else room
        return agrees(actual, relation, value, room), f"the {_NOUNS.get(statistic, statistic)} is {shown(actual)}"
    return _check_by_range(claim, statistic, value, room, metric)


def _check_by_range(
    claim: Value, statistic: Statistic, value: float, room: float, metric: Metric
) -> tuple[bool | None, str]:
    """For a statistic that the data does not state."""
    values, relation = metric.series.values if metric.series else (), claim.relation
    low, high = metric.min, metric.max
    if low is None or high is None or statistic in ("mean", "count"):
        return None, f"The data does not give this statistic of {metric.name}."
    found = f"it ranges from {shown(low)} to {shown(high)}" if low < high else f"it is {shown(low)}"
    if statistic == "every" and _hangs_on_its_end(claim, values, value, room):
        return None, "It is not clear whether the date that is named belongs to the period."
    if statistic == "every" and is_on_bound(high if relation == "below" else low, relation, value):
        return None, f"{metric.name} reaches this very figure, which may have been rounded."
    if statistic == "every":
        return all(agrees(end, relation, value, room) for end in (low, high)), found
    # With no series, a figure that is given no statistic can be any of the three that are known.
    points = values or [point for point in (low, high, metric.mean) if point is not None]
    if statistic == "some" and any(agrees(point, relation, value, room) for point in points):
        return True, found
    if 0 < len(values) < 3 or not agrees(min(max(value, low), high), relation, value, room):
        return False, found
    return None, f"This lies within the range of {metric.name}, but the data does not confirm it."


def _check_most(values: Sequence[float], relation: Relation, value: float) -> tuple[bool, str]:
    count = sum(agrees(one, relation, value, 0) and not is_on_bound(one, relation, value) for one in values)
    return count > len(values) / 2, f"that holds for {count} of {len(values)} values"


def _hangs_on_its_end(claim: Value, values: Sequence[float], value: float, room: float) -> bool:
    """A bound until or since a date, which is broken at that date alone."""
    period = claim.period
    if not period or bool(period.first) == bool(period.last) or len(values) < 2:
        return False
    broken = [at for at, one in enumerate(values) if not agrees(one, claim.relation, value, room)]
    return broken == [0 if period.first else len(values) - 1]


def _check_sum(claim: Value, factor: float, metric: Metric, data: Data, settings: Settings) -> tuple[bool | None, str]:
    value = claim.value * factor
    room = _room(claim, value, factor, metric, settings)
    if metric.series:
        indexes = stretch(claim.period, metric.series) if claim.period else range(len(metric.series.values))
        if not indexes or (claim.period and claim.period.part):
            return None, NO_STRETCH
        total = fsum(metric.series.values[indexes.start : indexes.stop])
    elif metric.mean is not None and metric.count and is_everything(claim.period, metric, data):
        total = metric.mean * metric.count
        # The mean that is given has been rounded too.
        room += min(_last_place(metric.mean) / 2, abs(metric.mean) * _BOUND_ROOM) * metric.count
    else:
        return None, f"The data does not give the sum of {metric.name}."
    return agrees(total, claim.relation, value, room), f"the sum is {shown(total)}"


def _check_overall(
    claim: Value, factor: float, offset: float, metric: Metric, data: Data, settings: Settings
) -> tuple[bool | None, str]:
    """One value from inside the period does not confirm a figure for all of it, but it may be what was meant."""
    total, mean, point = (
        _check(replace(claim, statistic=statistic), factor, offset, metric, data, settings)
        for statistic in ("sum", "mean", "some")
    )
    if not metric.series and not claim.period and point[0] and not total[0]:
        return mean if mean[0] else (None, f"This is a value of {metric.name}, but not its mean.")
    if not metric.series or not claim.period or len(stretch(claim.period, metric.series) or ()) < 2:
        return total if total[0] and claim.relation not in BOUNDS else point
    if claim.relation in BOUNDS and total[0] != mean[0]:
        return None, "It is not clear whether this bounds the period's sum or its mean."
    for verdict, found in (total, mean):
        if verdict:
            return True, found
    if point[0] is False:
        return False, f"{total[1]} and {point[1]}"
    return None, f"This is neither the sum nor the mean of {metric.name} in the period: {total[1]} and {mean[1]}."
