"""Telling a claim about a part, a ratio or another period from one about the data as it is."""

import re

from workbench.checks.narrative.claims import Change, Value
from workbench.checks.narrative.lexicon import GENERIC, name_words
from workbench.checks.narrative.names import is_measure
from workbench.checks.narrative.reading.clauses import Clause
from workbench.checks.narrative.reading.context import ReadingContext
from workbench.checks.narrative.reading.marks import EXTREMES, Mark, having
from workbench.checks.narrative.reading.times import dates_for
from workbench.checks.narrative.units import UNITS, days_in, is_about_as_long, same_kind

_RATES = {"daily": 1, "weekly": 7, "monthly": 30, "quarterly": 91, "annual": 365, "yearly": 365, "yoy": 365}
_BASE = re.compile(r"per(\d+|hundred(?:thousand)?|thousand|million)")
_SPELLED = {"hundred": "100", "thousand": "1000", "hundredthousand": "100000", "million": "1000000"}


def is_narrowed(clause: Clause, context: ReadingContext) -> bool:
    marks = [mark for mark in (*clause.lead, *clause.marks) if mark.asserted]
    strange = [mark for mark in marks if not mark.used and not context.knows(mark)]
    strange = [mark for mark in strange if not mark.has("base") or mark.follows("=from", "figure")]
    if any(_is_part(mark) or _is_group(mark) or _is_another_measure(mark) for mark in strange):
        return True
    is_recent = clause.having("mean", "sum") and any(_is_short_stretch(mark, context) for mark in marks)
    is_divided = _has_a_ratio(clause, context) or _is_per_another_number(clause, context)
    return bool(is_recent) or is_divided or _has_another_period(clause, context) or _keeps_a_date(clause, context)


def _keeps_a_date(clause: Clause, context: ReadingContext) -> bool:
    """A figure with no time of its own may be for the date that opened the sentence before."""
    is_placed = dates_for(clause) or clause.setting("overall", "record", "=year", *EXTREMES)
    return context.is_dated and context.has_series and clause.tells(Value, Change) and not is_placed


def _is_part(mark: Mark) -> bool:
    """Another time or someone else, a word such as "online", or a branch or shift that a preposition brings in."""
    is_brought_in = mark.has("portion") and (mark.is_adjunct or mark.text.startswith("on "))
    is_setting = mark.has("label") and having(mark.before(1), "=the")
    is_kind = mark.has("narrowing") and mark.precedes("whole")
    return bool(mark.has("elsewhen", "apart", "channel") or (is_brought_in and not is_setting) or is_kind)


def _is_group(mark: Mark) -> bool:
    """A name or a bare plural after a preposition. A definite noun only says where all the data is from."""
    is_plural = mark.has("unknown") and mark.has("-s") and not mark.has("occasions") and mark.text not in UNITS
    is_name = mark.has("name") and not mark.precedes("filler", "=s")
    return bool(having(mark.before(1), "=among", *(("=in", "=for", "=from", "=at") if is_name or is_plural else ())))


def _is_another_measure(mark: Mark) -> bool:
    """As in "the churn rate" and "six hours of exercise", where the data has another rate or other hours."""
    head = next(iter(having(mark.after(1), "part")), None)
    is_kind = head and head.words[0].root in GENERIC and not head.words[1:]
    amount = mark.follows("figure", within=2) if mark.follows("=of") else None
    is_measured = amount and amount.number.unit != "%" and amount.follows("mean")
    return bool(is_kind or is_measured) and not mark.metrics and is_measure(mark.words)


def _has_a_ratio(clause: Clause, context: ReadingContext) -> bool:
    """A metric is divided by something that its name does not have. A time or a share is for each thing already."""
    metrics = [context.data.metrics[name] for name in context.named_in(clause.marks) if name in context.data.metrics]
    words = [word.text for metric in metrics for word in name_words(metric.name)]
    if not metrics or "per" in words or any(same_kind(unit, metric) for metric in metrics for unit in ("%", "hours")):
        return False
    pers = [mark for mark in clause.having("per") if not mark.follows("figure", within=3)]
    return any(not mark.precedes("occasions") for mark in pers)


def _is_per_another_number(clause: Clause, context: ReadingContext) -> bool:
    """A rate is per 100,000, say, and the data's is per 1,000."""
    about = " ".join([context.data.about, *(f"{one.name} {one.unit}" for one in context.data.metrics.values())])
    said, given = _bases(" ".join(mark.text for mark in clause.marks)), _bases(about)
    return bool(said and given and said != given)


def _bases(text: str) -> set[str]:
    found = _BASE.findall(re.sub(r"[\s,_]", "", text.lower()))
    return {_SPELLED.get(base, base) for base in found}


def _has_another_period(clause: Clause, context: ReadingContext) -> bool:
    """A figure is so much a day, a month or a year, and each value of the data is for another length of time."""
    is_daily = clause.having("whole") and context.data.days in [one.count for one in context.data.metrics.values()]
    spacings = context.spacings or ([1] if is_daily else [])
    rates = [mark for mark in clause.having("rate", "periodic") if mark.has("rate") or mark.precedes("metric")]
    rates = [mark for mark in rates if clause.tells(Value, Change) and not context.knows(mark)]
    words = [word.text for mark in (*rates, *clause.having("step_before")) for word in mark.words]
    periods = [days for word in words if (days := _RATES.get(word) or days_in(word))]
    return not all(is_about_as_long(step, days) for days in periods for step in spacings)


def _is_short_stretch(mark: Mark, context: ReadingContext) -> bool:
    """One such as "last week", which is much shorter than the data."""
    is_short = 0 < days_in(mark.text) < (context.data.days or 0) / 2
    return is_short and not context.has_series and bool(having(mark.before(1), "recent", "=this"))
