"""Units: which one a metric is in, and what a figure comes to in it."""

from collections import defaultdict

from workbench.checks.narrative.data import Metric
from workbench.checks.narrative.lexicon import METRICS, name_words
from workbench.checks.text import numbers, units

DAY = 86_400
SCALES = {name: float(size) for name, size in numbers.SCALES.items()} | {
    "thousands": 1e3,
    "millions": 1e6,
    "b": 1e9,
    "billions": 1e9,
    **{f"{scale}{currency}": size for scale, size in (("k", 1e3), ("m", 1e6)) for currency in ("usd", "eur", "gbp")},
}
"""As they stand in the names of metrics."""
UNITS: dict[str, dict[str, float]] = defaultdict(dict)
"""For each word, its size in each kind of unit it can be."""
for _name, _unit in units.UNITS.items():
    UNITS[_name][_unit.kind] = float(_unit.size)
for _kind, _sizes in METRICS["units"].items():
    for _names, _size in _sizes.items():
        for _name in _names.split():
            UNITS[_name][_kind] = _size
UNITS = dict(UNITS)

_NUMERATORS = {name for name, kinds in UNITS.items() if "time" not in kinds}
_USUAL = "µs ms s min h day g kg lb tonne km mile mm ml l m3 mb gb kwh mwh kw mw kph mph"
_SHORT_SCALES = SCALES | {"m": 1e6}
_DIVISORS = ("hour", "minute", "m", "metre", "meter", "km", "mile", "ft", "foot", "cm")
_PERIODS = ("day", "week", "month", "quarter", "year")


def _measure(name: str) -> list[str]:
    words = [word.text for word in name_words(name.replace("%", " pct "))]
    if "per" in words:
        head, divisor = words[: words.index("per")], words[words.index("per") + 1 :]
        # The unit of catch_per_trip_kg comes last, but orders_per_staff_hour has none.
        trailing = len(divisor) > 1 and divisor[-1] in UNITS and divisor[-1] not in _DIVISORS
        return [*head, divisor[-1]] if trailing and not UNITS.keys() & head else head
    # In mg_l and eur_mwh, the "per" is left out.
    return words[:-1] if len(words) > 2 and words[-1] in UNITS and words[-2] in _NUMERATORS else words


def unit_of(metric: Metric) -> str:
    words = [*_measure(metric.name), *_measure(metric.unit), metric.unit.lower()]
    return next((word for word in reversed(words) if word in UNITS and word not in _PERIODS), "")


def is_about_as_long(spacing: float, days: float) -> bool:
    """Whether values `spacing` days apart are one for each period of so many days. Months and years vary."""
    return abs(spacing - days) <= days / 4


def days_in(unit: str) -> float:
    """0 for what is not a day or longer."""
    days = UNITS.get(unit, {}).get("time", 0) / DAY
    return days if days >= 1 else 0


def same_kind(unit: str, metric: Metric) -> bool:
    if unit == "%" and _is_fraction(metric):
        return True
    return bool(UNITS.get(unit, {}).keys() & UNITS.get(unit_of(metric), {}).keys())


def conversions(unit: str, metric: Metric) -> list[tuple[float, float]]:
    """Each factor and offset that may take a figure to the metric's unit. None where they measure different things."""
    unit, own = unit.strip().lower(), unit_of(metric)
    said, held = UNITS.get(unit, {}), UNITS.get(own, {})
    last = "".join(_measure(metric.name)[-1:])
    scale = SCALES.get(last, 1e6 if last == "m" and "length" not in said and "time" not in said else 1)
    if unit.startswith("/") and unit[1:].isdigit() and (whole := int(unit[1:])):
        return [(100 / whole, 0)] if "share" in held else [(1 / whole if _is_fraction(metric) else 1, 0)]
    if "share" in said and _is_fraction(metric):
        # A unit of percent on a rate below 1 leaves open which is meant.
        return [(said["share"] / 100, 0.0)] + [(said["share"], 0.0)] * ("share" in held)
    if "celsius" in said and "fahrenheit" in held:
        return [(1.8, 32)]
    if "fahrenheit" in said and "celsius" in held:
        return [(1 / 1.8, -32 / 1.8)]
    if kinds := said.keys() & held.keys():
        return [(said[kind] / held[kind] / scale, 0) for kind in sorted(kinds)]
    if unit == "m":
        return [(1e6 / scale, 0), (1, 0)]
    if said and held and own != "m":
        return []
    if "share" in said and (metric.max or 0) > 200:
        return []
    return [(1 / scale, 0.0)] + [(1.0, 0.0)] * (scale != 1)


def other_scales(unit: str, metric: Metric) -> list[float]:
    """The factors that could apply if the metric, whose unit is unknown, is kept in another of the same kind."""
    # As in cells_m_ml, where the m may be millions.
    scales = [1 / _SHORT_SCALES[word.text] for word in name_words(metric.name)[:-1] if word.text in _SHORT_SCALES]
    if unit_of(metric):
        return scales
    said, usual = UNITS.get(unit.lower(), {}), [UNITS[name] for name in _USUAL.split()]
    return scales + [size / other[kind] for kind, size in said.items() for other in usual if kind in other]


def _is_fraction(metric: Metric) -> bool:
    known = [abs(value) for value in (metric.min, metric.mean, metric.max) if value is not None]
    named = any("share" in UNITS.get(word, {}) for word in _measure(metric.name))
    return bool(known) and max(known) <= 1 and not named and unit_of(metric) in ("", "percentage")
