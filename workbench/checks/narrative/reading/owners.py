"""Which metrics a figure can belong to."""

from collections.abc import Iterable, Sequence

from workbench.checks.narrative.claims import Value
from workbench.checks.narrative.reading.clauses import Clause
from workbench.checks.narrative.reading.context import ReadingContext
from workbench.checks.narrative.reading.marks import Mark, having
from workbench.checks.narrative.units import conversions, same_kind

_MOST_RIVALS = 12


def owners(clause: Clause, mark: Mark, cued: bool, figures: Sequence[Mark], context: ReadingContext) -> Sequence[str]:
    """The thing that the figure counts, or else its clause's subject. `cued`: a word says which statistic it is."""
    assert mark.figure
    after, unit, known = clause.after(mark, 3), mark.figure.unit, context.data.metrics
    counted = next((word for word in after if word.text not in ("of", "in", "for") and not word.has("article")), None)
    if counted and counted.metrics and (not unit or not having(clause.before(mark), "metric")):
        return context.meant(counted)
    names = context.subjects(clause, mark, loose=cued or bool(clause.having("date")))
    if len(names) > 1:
        paired = clause.having("respectively") and len(names) == len(figures)
        return [names[figures.index(mark)]] if paired else names if clause.having("pronoun") else ()
    # A unit that only one metric has tells the owner, where the clause names none that can take it.
    fitting = [name for name, metric in known.items() if unit and same_kind(unit, metric)]
    if len(fitting) != 1:
        return names
    if comparable(unit, names, context):
        return names if clause.having("metric", "pronoun") else fitting
    return fitting if cued else names


def rivals(clause: Clause, reading: Value, context: ReadingContext) -> list[str]:
    """The other metrics that a figure could belong to, unless its clause plainly names this one."""
    mentions, known = clause.having("metric"), context.data.metrics
    own = [word for word in mentions if word.metrics == (reading.metric,)]
    if clause.having("respectively") or (own == mentions and having(own, "whole")):
        return []
    # Any number of metrics may keep to a bound.
    if own and reading.statistic == "every":
        return []
    leads = own == mentions and any(word in clause.marks[:2] for word in own)
    others = [name for name in (context.unnamed if leads else known) if name != reading.metric]
    if reading.metric in known and same_kind(reading.unit, known[reading.metric]):
        others = [name for name in others if same_kind(reading.unit, known[name])]
    return comparable(reading.unit, others[:_MOST_RIVALS], context)


def comparable(unit: str, names: Iterable[str], context: ReadingContext) -> list[str]:
    known = context.data.metrics
    return [name for name in names if name in known and conversions(unit, known[name])]
