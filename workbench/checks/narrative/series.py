"""Raw series: reading their dates and numbers, and finding their trend."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date
from itertools import pairwise
from math import isfinite, sqrt
from statistics import correlation, fmean, linear_regression, median
from typing import Literal, TypeAlias

import msgspec

from workbench.checks.text.dates import read_dates
from workbench.checks.text.numbers import read_number
from workbench.document.errors import WorkbenchError
from workbench.document.values import Json, brief

TrendName: TypeAlias = Literal["increasing", "decreasing", "stable"]

DATE_COLUMNS = ("date", "datetime", "timestamp", "day", "week", "month", "year", "time", "period")
NAMELESS = "value"
"""What bare numbers are called."""
_MISSING = {"", "-", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none"}
_DATE_LIKE = re.compile(r"\d+[./-]\w+[./-]\d+|\d{4}-\d\d$|.*[a-z]{3}.* \d{4}$", re.I)
_LARGEST = 1e100


class Series(msgspec.Struct, frozen=True):
    values: tuple[float, ...]
    dates: tuple[date, ...] = ()
    """In order, one for each value, or empty."""

    @property
    def spacing(self) -> float:
        """The usual days from one value to the next."""
        return median([(later - day).days for day, later in pairwise(self.dates)] or [1])

    @property
    def days(self) -> float:
        return (self.dates[-1] - self.dates[0]).days + self.spacing if self.dates else 0


def trend_of(values: Sequence[float]) -> TrendName | None:
    """Stable unless the fitted line moves by 2% of the level, and by more than the noise explains."""
    if len(values) < 2:
        return None
    if min(values) == max(values):
        return "stable"
    steps = range(len(values))
    slope, r = linear_regression(steps, values).slope, abs(correlation(steps, values))
    clear = r > 0.8 or r * sqrt(len(values) - 2) > 2 * sqrt(1 - r * r)
    if not clear or (abs(slope) * (len(values) - 1) < 0.02 * abs(fmean(values)) and r < 0.9):
        return "stable"
    return "increasing" if slope > 0 else "decreasing"


def number(value: Json, what: str, decimal_comma: bool = False) -> float | None:
    """None for a gap."""
    read = value
    if isinstance(value, str):
        if value.strip().casefold() in _MISSING:
            return None
        if (found := read_number(value)) and abs(found.value) <= _LARGEST:
            read = float(found.other if decimal_comma and found.other is not None else found.value)
    if value is None:
        return None
    if isinstance(read, bool) or not isinstance(read, int | float) or abs(read) > _LARGEST or not isfinite(read):
        raise WorkbenchError(f"{what} must be a number, not {brief(value)}.")
    return float(read)


def read_series(rows: Json) -> dict[str, Series]:
    """From rows, or from bare numbers. A column with no number in it is left out."""
    if not isinstance(rows, list) or not rows:
        raise WorkbenchError("A series must be a list of rows or of numbers, or have dates and values.")
    rows = [row if isinstance(row, Mapping) else {NAMELESS: row} for row in rows]
    names = list(dict.fromkeys(name for row in rows for name in row))
    dated = _date_column(names, rows[0])
    days = _dates([row.get(dated) for row in rows]) if dated else []
    order = sorted(range(len(rows)), key=days.__getitem__) if days else range(len(rows))
    comma = any(_has_decimal_comma(cell) for row in rows for cell in row.values())
    columns = {}
    for name in names:
        cells = {index: rows[index].get(name) for index in order}
        if name == dated or not any(_is_number(cell, comma) for cell in cells.values()):
            continue
        read = {index: number(cell, f'Row {index + 1} of "{name}"', comma) for index, cell in cells.items()}
        kept = {index: value for index, value in read.items() if value is not None}
        columns[str(name)] = Series(tuple(kept.values()), tuple(days[index] for index in kept if days))
    if not columns:
        raise WorkbenchError("The series holds no numbers.")
    return columns


def _is_number(cell: Json, comma: bool) -> bool:
    with suppress(WorkbenchError):
        return number(cell, "", comma) is not None
    return False


def _has_decimal_comma(cell: Json) -> bool:
    return isinstance(cell, str) and bool(re.fullmatch(r"[-−$€£]?\d[\d.\s]{0,30},(?:\d\d?|\d{4,})\s?[%€]?", cell))


def _date_column(names: Sequence[str], first: Mapping[str, Json]) -> str | None:
    named = {str(name).strip().casefold(): name for name in names}
    by_shape = (name for name in names if _DATE_LIKE.match(str(first.get(name))[:40]))
    by_name = (named[word] for word in DATE_COLUMNS if re.search(r"\d{4}", str(first.get(named.get(word, "")))))
    return named.get("date") or next(by_shape, None) or next(by_name, None)


def _dates(cells: Sequence[Json]) -> list[date]:
    rows: dict[date, int] = {}
    for row, day in enumerate(read_dates([str(cell) for cell in cells]), 1):
        if rows.setdefault(day, row) != row:
            raise WorkbenchError(f"Rows {rows[day]} and {row} are both for {day}. Keep one row for each date.")
    return list(rows)
