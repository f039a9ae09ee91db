"""Finding the stretch of a series that a claim is about."""

from bisect import bisect_left, bisect_right
from calendar import monthrange
from datetime import date, timedelta

from workbench.checks.narrative.claims import Period
from workbench.checks.narrative.data import Data, Metric
from workbench.checks.narrative.series import Series
from workbench.checks.text.dates import NamedDate

# People divide a series by eye, so the parts overlap.
_PARTS = {"start": (0, 0.42), "middle": (0.2, 0.8), "end": (0.58, 1), "first_half": (0, 0.55), "second_half": (0.45, 1)}


def spelled(period: Period | None) -> str:
    """To follow a statement, with its own space."""
    if period is None or period == Period():
        return ""
    if period.part:
        return (
            " at some time" if period.part == "somewhere" else f" in the {period.part.replace('_', ' ')} of the series"
        )
    first, last = _named(period.first), _named(period.last)
    if first == last:
        return f" {'on' if first.day else 'in'} {first.in_words()}"
    return f" from {first.in_words() or 'the start'} to {last.in_words() or 'the end'}"


def _named(text: str) -> NamedDate:
    """A part that is unknown or does not exist is left out."""
    year, month, day = [int(part) if part.isdecimal() else None for part in f"{text[:10]}--".split("-")[:3]]
    return NamedDate(year, month if month and month <= 12 else None, day)


def bounds(period: Period, series: Series) -> tuple[date, date] | None:
    """None where the dates do not exist, or lack a year that the series does not settle."""
    if not series.dates or period.part:
        return None
    start, end = series.dates[0], series.dates[-1]
    try:
        if "?" not in period.first + period.last:
            return _day(period.first, False) or start, _day(period.last, True) or end
        fits = []
        for year in range(start.year, end.year + 1):
            first = _day(period.first.replace("????", f"{year:04}"), False) or start
            wraps = bool(period.last) and period.last[4:] < period.first[4:]
            last = _day(period.last.replace("????", f"{year + wraps:04}"), True) or end
            fits.append((first, last))
    except ValueError:
        return None
    fits = [(first, last) for first, last in fits if first <= end and last >= start] or fits[:1]
    return fits[0] if len(fits) == 1 else None


def stretch(period: Period, series: Series, slack: bool = False) -> range | None:
    """The indexes of its values. With `slack`, a date between two values takes them both."""
    last = len(series.values) - 1
    if period.part in _PARTS:
        start, end = _PARTS[period.part]
        return range(round(start * last), round(end * last) + 1)
    if not (days := bounds(period, series)) or days[0] > days[1]:
        return None
    found = range(bisect_left(series.dates, days[0]), bisect_right(series.dates, days[1]))
    return range(found.start - 1, found.stop + 1) if slack and not found and 0 < found.start <= last else found


def calendar_period_before(period: Period, series: Series) -> range | None:
    """The indexes of the day, month, quarter, half or year before this one. Other periods have none."""
    days = bounds(period, series)
    if not days or not period.first or not period.last or not (period.first == period.last or period.whole):
        return None
    first, last = days
    if first == date.min:
        return None
    if len(period.first) == len("YYYY-MM-DD"):
        start, stop = bisect_left(series.dates, first), bisect_right(series.dates, last)
        return range(max(start - max(stop - start, 1), 0), start)
    months = (last.year - first.year) * 12 + last.month - first.month + 1
    year, month = divmod(first.year * 12 + first.month - 1 - months, 12)
    eve = first - timedelta(days=1)
    return stretch(Period(first=f"{year:04}-{month + 1:02}", last=eve.isoformat()), series)


def is_everything(period: Period | None, metric: Metric, data: Data) -> bool:
    """With no dates to go by, a named period is all the data if it is about as long."""
    if period is None:
        return True
    if metric.series or period.part or not period.first:
        return False
    if not period.last:
        return True
    try:
        first, last = (
            _day(text.replace("????", "2000"), end) for text, end in ((period.first, False), (period.last, True))
        )
    except ValueError:
        return False
    return bool(first and last and data.days and 0.8 <= ((last - first).days % 366 + 1) / data.days <= 1.25)


def _day(text: str, last: bool) -> date | None:
    if not text:
        return None
    year, month, day = (*map(int, text[:10].split("-")), 0, 0)[:3]
    month = month or (12 if last else 1)
    return date(year, month, day or (monthrange(year, month)[1] if last else 1))
