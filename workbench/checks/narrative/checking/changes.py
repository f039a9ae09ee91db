"""Checking the size of a change: an amount, a percentage or a multiple."""

from collections.abc import Iterator
from math import fsum
from statistics import fmean

from workbench.checks.narrative.checking.figures import ROUGH, agrees, figure_in_words, is_on_bound
from workbench.checks.narrative.checking.outcomes import judged, unchecked
from workbench.checks.narrative.checking.periods import calendar_period_before, spelled, stretch
from workbench.checks.narrative.claims import BOUNDS, Change, Comparison, Gap, Period, Term
from workbench.checks.narrative.data import Data, Metric, shown
from workbench.checks.narrative.report import Outcome
from workbench.checks.narrative.series import Series
from workbench.checks.narrative.settings import Settings
from workbench.checks.narrative.units import conversions, same_kind, unit_of

_NO_UNIT = "The data does not give these two in one unit."
_NO_ENDS = "The size of a change can be checked only between two known values."


def check_change(claim: Change, metric: Metric, settings: Settings) -> Outcome:
    """It is confirmed between two values of a series. A range alone can show only that it is too large."""
    ends = list(_ends(claim.period, metric.series)) if metric.series else []
    if not ends:
        return _check_against_range(claim, metric, settings)
    sizes = [(size, first, last) for first, last in ends for size in _sizes(claim, metric, first, last)]
    if not sizes:
        return unchecked(claim, f"A change of this kind cannot be worked out for {metric.name}.")
    fitting = [item for item in sizes if _fits(claim, item[0], settings)]
    if not fitting and claim.period is None and _fits_last_step(claim, metric, settings):
        return unchecked(claim, f"This fits only the latest change in {metric.name}, and does not say when it was.")
    size, first, last = (fitting or sizes)[0]
    found = f"it goes from {shown(first)} to {shown(last)}, {_in_words(float(f'{size:.3g}'), claim.unit)}"
    return judged(claim, bool(fitting), _said(claim), found, f"{metric.name}: {found}")


def check_gap(claim: Gap, data: Data, settings: Settings) -> Outcome:
    """The two values come from the statistics, or from the text, where they are claims of their own."""
    metric, other = data.metrics.get(claim.subject.metric), data.metrics.get(claim.base.metric)
    if not metric or not other or unit_of(metric) != unit_of(other):
        return unchecked(claim, _NO_UNIT)
    ends = zip(_values_of(claim.base, other), _values_of(claim.subject, metric), strict=False)
    sizes = [(size, first, last) for first, last in ends for size in _sizes(claim.change, metric, first, last)]
    if not sizes:
        return unchecked(claim, _NO_ENDS)
    fitting = [item for item in sizes if _fits(claim.change, item[0], settings)]
    size, first, last = (fitting or sizes)[0]
    said = f"{_named(claim.subject)} is {_distance(claim.change.amount, claim.change.unit)} {_named(claim.base)}"
    found = f"{shown(last)} is {_distance(float(f'{size:.3g}'), claim.change.unit)} {shown(first)}"
    return judged(claim, bool(fitting), said, found, metric.evidence)


def check_comparison(claim: Comparison, data: Data) -> Outcome:
    metric, other = data.metrics.get(claim.higher), data.metrics.get(claim.lower)
    if not metric or not other or unit_of(metric) != unit_of(other):
        return unchecked(claim, _NO_UNIT)
    subject, base = (
        Term(metric.name, "mean", period=claim.periods[0]),
        Term(other.name, "mean", period=claim.periods[1]),
    )
    if not (highs := _values_of(subject, metric)) or not (lows := _values_of(base, other)):
        return unchecked(claim, "The data does not give both of these values.")
    higher, lower = highs[0], lows[0]
    said, found = f"{_named(subject)} is above {_named(base)}", f"they are {shown(higher)} and {shown(lower)}"
    return judged(claim, higher > lower, said, found, f"{metric.evidence}; {other.evidence}")


def _values_of(term: Term, metric: Metric) -> list[float]:
    """Three ways to take it, or none if it is not known. A period is taken by its mean, its sum, or as it ended."""
    series = metric.series
    if term.statistic == "stated":
        return [term.value * factor + offset for factor, offset in conversions(term.unit, metric)[:1]] * 3
    if term.period and not (series and stretch(term.period, series)):
        return []
    if series and term.statistic == "mean":
        indexes = (term.period and stretch(term.period, series)) or range(len(series.values))
        values = series.values[indexes.start : indexes.stop]
        return [fmean(values), fsum(values), values[-1]] if term.period else [fmean(values), fsum(values)]
    ends = {"first": series.values[0], "last": series.values[-1]} if series else {}
    value = ({"mean": metric.mean, "min": metric.min, "max": metric.max} | ends).get(term.statistic)
    return [] if value is None else [value] * 3


def _named(term: Term) -> str:
    if term.statistic == "stated":
        return figure_in_words(term.value, term.unit, "equal")
    return f"the {term.statistic} of {term.metric}{spelled(term.period)}"


def _distance(amount: float, unit: str) -> str:
    if unit == "times":
        return f"{shown(amount)} times"
    return f"{figure_in_words(abs(amount), unit, 'equal')} {'below' if amount < 0 else 'above'}"


def _ends(period: Period | None, series: Series) -> Iterator[tuple[float, float]]:
    """The pairs of values that a change in this period can be counted between, the plainest first."""
    values = series.values
    indexes = stretch(period, series) if period else range(len(values))
    if not indexes or (period and period.part):
        return
    inside = values[indexes.start : indexes.stop]
    earlier = period and calendar_period_before(period, series)
    if earlier:
        # A named period is set against the one before: as a whole, or as it ended.
        before = values[earlier.start : earlier.stop]
        yield fmean(before), fmean(inside)
        yield fsum(before), fsum(inside)
        yield before[-1], inside[-1]
    if len(inside) > 1:
        yield inside[0], inside[-1]
    if period and period.first and period.first != period.last:
        # Two named periods may be compared as wholes.
        opening = stretch(Period(first=period.first, last=period.first), series)
        closing = period.last and stretch(Period(first=period.last, last=period.last), series)
        if opening and closing and opening != closing:
            first, last = values[opening.start : opening.stop], values[closing.start : closing.stop]
            yield fmean(first), fmean(last)
            yield fsum(first), fsum(last)


def _sizes(claim: Change, metric: Metric, first: float, last: float) -> list[float]:
    """The change between two values, in each way that the claim's unit can be meant."""
    if claim.unit == "times":
        return [last / first] if first > 0 else []
    sizes = [100 * (last - first) / abs(first)] if claim.unit == "%" and first else []
    if claim.unit != "%" or same_kind("%", metric):
        unit = claim.unit.replace("points", "%")
        sizes += [(last - first) / factor for factor, _ in conversions(unit, metric)]
    return sizes


def _rises(amount: float, unit: str) -> bool:
    return amount > (1 if unit == "times" else 0)


def _fits(claim: Change, size: float, settings: Settings) -> bool:
    rises = _rises(claim.amount, claim.unit)
    if claim.amount and rises != _rises(size, claim.unit):
        return False
    said, actual = abs(claim.amount), abs(size)
    if claim.unit == "times" and not rises:
        # In a fall, the larger change is the smaller multiple.
        said, actual = 1 - claim.amount, 1 - size
    fits = agrees(actual, claim.relation, said, _room(claim, said, settings))
    return fits and not is_on_bound(actual, claim.relation, said)


def _room(claim: Change, said: float, settings: Settings) -> float:
    if claim.relation in BOUNDS:
        return 0
    step = claim.step or 1
    rough = claim.relation != "equal" or (claim.unit == "times" and float(claim.amount).is_integer())
    share = settings.tolerance + (ROUGH if rough else 0)
    # A whole multiple is not rounded by a half, and trailing zeros may or may not be rounding.
    rounding = step / 2 if step <= 1 and claim.unit != "times" else min(step / 2, said / 10)
    return max(said * share, rounding)


def _fits_last_step(claim: Change, metric: Metric, settings: Settings) -> bool:
    assert metric.series
    return any(_fits(claim, size, settings) for size in _sizes(claim, metric, *metric.series.values[-2:]))


def _check_against_range(claim: Change, metric: Metric, settings: Settings) -> Outcome:
    low, high = metric.min, metric.max
    # A named period may be set against a time before the data.
    if low is None or high is None or low <= 0 or claim.period or claim.relation in ("below", "at_most"):
        return unchecked(claim, _NO_ENDS)
    rises = _rises(claim.amount, claim.unit)
    largest = _sizes(claim, metric, *((low, high) if rises else (high, low)))
    reachable = any(
        _fits(claim, size, settings) or (size > claim.amount if rises else size < claim.amount) for size in largest
    )
    if reachable or not largest:
        return unchecked(claim, _NO_ENDS)
    return judged(claim, False, _said(claim), f"it only ranges from {shown(low)} to {shown(high)}", metric.evidence)


def _in_words(amount: float, unit: str) -> str:
    if unit == "times":
        return f"{shown(amount)} times its earlier value"
    return f"a {'fall' if amount < 0 else 'rise'} of {figure_in_words(abs(amount), unit, 'equal')}"


def _said(claim: Change) -> str:
    when = spelled(claim.period)
    if claim.unit == "times":
        return f"{claim.metric} goes to {_in_words(claim.amount, claim.unit)}{when}"
    way = "falls" if claim.amount < 0 else "rises"
    return f"{claim.metric} {way} by {figure_in_words(abs(claim.amount), claim.unit, claim.relation)}{when}"
