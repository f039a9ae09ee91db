"""The data that a narrative describes: given as statistics, or worked out from a series."""

import re
from collections.abc import Mapping
from datetime import date
from itertools import combinations
from pathlib import Path
from statistics import StatisticsError, correlation, fmean

import msgspec

from workbench.cases.files import is_table, read_rows
from workbench.cases.source import Source
from workbench.checks.narrative.series import DATE_COLUMNS, NAMELESS, Series, TrendName, number, read_series, trend_of
from workbench.document.errors import FileError, WorkbenchError
from workbench.document.fields import Fields, Place
from workbench.document.values import Json, brief

MAX_METRICS = 200

_TRENDS: dict[TrendName, str] = {
    "increasing": "increasing increase rising up upward",
    "decreasing": "decreasing decrease falling declining down downward",
    "stable": "stable flat steady",
}


class Metric(msgspec.Struct, frozen=True):
    name: str
    trend: TrendName | None = None
    mean: float | None = None
    min: float | None = None
    max: float | None = None
    count: int | None = None
    unit: str = ""
    series: Series | None = None

    @property
    def evidence(self) -> str:
        parts = [f"{self.trend} trend"] if self.trend else []
        parts += [f"mean {shown(self.mean)}"] if self.mean is not None else []
        if self.min is not None and self.max is not None:
            parts.append(f"range {shown(self.min)} to {shown(self.max)}")
        return f"{self.name}: {', '.join(parts) or 'no trend, mean or range is given'}"


class Pair(msgspec.Struct, frozen=True):
    a: str
    b: str
    r: float


class Data(msgspec.Struct, frozen=True):
    metrics: dict[str, Metric] = {}
    correlations: tuple[Pair, ...] = ()
    patterns: tuple[str, ...] | None = None
    """None if no detection was run, and empty if it found nothing."""
    days: float | None = None
    about: str = ""
    """The title and description of a series."""

    @property
    def names(self) -> list[str]:
        """Of every metric, those known only from a correlation too."""
        return list(dict.fromkeys([*self.metrics, *(name for pair in self.correlations for name in (pair.a, pair.b))]))


class _DatedColumns(Fields):
    """The header, and with it the separator, is known by its date column."""

    def place(self, key: str) -> Place:
        return ("input",) if key.strip().casefold() in DATE_COLUMNS else ()


def shown(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100_000 else f"{value:,.6g}"


def folded_name(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold()


def fields_of(value: Json, what: str) -> dict[str, Json]:
    """An object's fields, whatever their case and separators."""
    if not isinstance(value, Mapping):
        raise WorkbenchError(f"{what} must be an object, not {brief(value)}.")
    return {folded_name(str(key)): item for key, item in value.items() if item is not None}


def read_data(value: Json, table: Data | None = None) -> Data:
    """Statistics that are given take the place of those worked out from a series. `table` serves if none is given."""
    given = {"series": value} if isinstance(value, list) else fields_of(value, "The data")
    raw = given.get("series", value if "values" in given else None)
    data = (table or Data()) if raw is None else _from_series(raw)
    metrics = dict(data.metrics)
    stats: Json = given.get("temporalstats", {})
    fields_of(stats, "temporalStats")
    for name, entry in stats.items():
        metrics[name] = _metric(entry, metrics.get(name, Metric(str(name))))
    days = number(given["datadays"], "dataDays") if "datadays" in given else data.days
    if days is not None and days < 0:
        raise WorkbenchError("dataDays cannot be negative.")
    pairs = data.correlations
    if "correlations" in given:
        spelling = {folded_name(name): name for name in metrics}
        pairs = tuple(_pair(item, spelling) for item in _listed(given, "correlations"))
    patterns = tuple(map(_pattern, _listed(given, "patterns"))) if "patterns" in given else None
    data = Data(metrics, pairs, patterns, days, data.about)
    if not data.names and patterns is None:
        raise WorkbenchError("There is no data to check against. Give temporalStats, correlations, patterns or series.")
    _limit(max(len(data.names), len(patterns or ())))
    return data


def read_table(path: Path, encoding: str | None = None) -> dict[str, Json]:
    """A file with a column of dates and one for each metric, as JSON for `read_data`."""
    if not is_table(path):
        raise FileError(path, "A table must be a CSV, TSV or Excel file.")
    rows = [row for _, row in read_rows(Source(path, encoding=encoding), _DatedColumns(table=True))]
    if not rows:
        raise FileError(path, "The table has no rows.")
    try:
        columns = read_series(rows)
    except WorkbenchError as error:
        raise FileError(path, str(error)) from None
    clean: dict[date, dict[str, Json]] = {}
    for name, series in columns.items():
        if not series.dates:
            raise FileError(path, 'No column holds dates. Name it "date".')
        for day, value in zip(series.dates, series.values, strict=True):
            clean.setdefault(day, {"date": day.isoformat()})[name] = value
    return {"series": [clean[day] for day in sorted(clean)]}


def _limit(count: int) -> None:
    if count > MAX_METRICS:
        raise WorkbenchError(f"The data can have {MAX_METRICS} metrics, and as many patterns.")


def _from_series(raw: Json) -> Data:
    given = fields_of(raw, "series") if isinstance(raw, Mapping) else {}
    title, unit = str(given.get("title", given.get("name", NAMELESS))), str(given.get("unit", ""))
    if given:
        values = _listed(given, "values")
        dates = _listed(given, "dates") if "dates" in given else None
        if dates is not None and len(dates) != len(values):
            raise WorkbenchError(f"The series has {len(dates)} dates and {len(values)} values.")
        raw = [{"date": day, NAMELESS: value} for day, value in zip(dates, values, strict=True)] if dates else values
    columns = read_series(raw)
    if given:
        columns = {title: columns[NAMELESS]}
    _limit(len(columns))
    metrics = {
        name: Metric(name, trend_of(v := series.values), fmean(v), min(v), max(v), len(v), unit, series)
        for name, series in columns.items()
    }
    dated = {name: dict(zip(s.dates or range(len(s.values)), s.values, strict=True)) for name, s in columns.items()}
    pairs = []
    for a, b in combinations(columns, 2):
        shared = [day for day in dated[a] if day in dated[b]]
        try:
            r = correlation([dated[a][day] for day in shared], [dated[b][day] for day in shared])
        except StatisticsError:
            continue
        pairs += [Pair(a, b, round(r, 4))] if len(shared) > 2 else []
    days = max((series.days for series in columns.values()), default=0) or None
    return Data(metrics, tuple(pairs), None, days, f"{given.get('title', '')} {given.get('description', '')}".strip())


def _listed(given: Mapping[str, Json], key: str) -> list[Json]:
    if not isinstance(items := given.get(key), list | tuple):
        raise WorkbenchError(f"{key} must be a list, not {brief(items)}.")
    return list(items)


def _metric(entry: Json, known: Metric) -> Metric:
    given = fields_of(entry, f'The statistics of "{known.name}"')
    spellings = {"mean": "mean average avg", "min": "min minimum", "max": "max maximum", "count": "count"}
    changes: dict[str, Json] = {
        field: number(given[key], f'The {key} of "{known.name}"')
        for field, keys in spellings.items()
        for key in keys.split()
        if key in given
    }
    if changes.get("count") is not None:
        changes["count"] = int(changes["count"])
    if "trend" in given:
        said = folded_name(str(given["trend"]))
        changes["trend"] = next((trend for trend, words in _TRENDS.items() if said in words.split()), None)
        if changes["trend"] is None:
            raise WorkbenchError(
                f'The trend of "{known.name}" must be increasing, decreasing or stable, not {brief(given["trend"])}.'
            )
    metric = msgspec.structs.replace(known, unit=str(given.get("unit", known.unit)), **changes)
    if metric.min is not None and metric.max is not None and metric.min > metric.max:
        raise WorkbenchError(f'The min of "{known.name}" is above its max.')
    return metric


def _pair(item: Json, spelling: Mapping[str, str]) -> Pair:
    given = fields_of(item, "A correlation")
    if not {"a", "b", "r"} <= given.keys():
        raise WorkbenchError(f"A correlation needs a, b and r, and this one is {brief(item)}.")
    a, b = (spelling.get(folded_name(str(given[key])), str(given[key])) for key in "ab")
    r = number(given["r"], f'The r of "{a}" and "{b}"')
    if r is None or abs(r) > 1:
        raise WorkbenchError(f'The r of "{a}" and "{b}" must lie from -1 to 1.')
    return Pair(a, b, r)


def _pattern(item: Json) -> str:
    given = fields_of(item, "A pattern") if isinstance(item, Mapping) else {"name": item}
    name = given.get("name", given.get("type"))
    if not isinstance(name, str):
        raise WorkbenchError(f"A pattern must be a name, not {brief(item)}.")
    return name
