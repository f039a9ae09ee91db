"""Words beside a claim that narrow it to something which the data does not hold apart."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from workbench.checks.narrative.claims import (
    NO_STRETCH,
    Change,
    Correlation,
    Extreme,
    Reading,
    Trend,
    Value,
    first_reading,
)
from workbench.checks.narrative.lexicon import name_words
from workbench.checks.narrative.reading.clauses import Clause
from workbench.checks.narrative.reading.context import ReadingContext, is_adjunct
from workbench.checks.narrative.reading.marks import Mark, having
from workbench.checks.narrative.units import UNITS, days_in, same_kind

_Measured = Trend | Value | Change | Extreme
_SENTENCE_CLAIMS = 200
_NO_GROUP = "The data does not show this place or group by itself."
_NO_RATIO = "The data does not give the metric as this ratio."


def mark_qualifiers(clauses: Sequence[Clause], told: Sequence[Reading], context: ReadingContext) -> None:
    """`told` are the claims of the sentence."""
    readings = [first_reading(claim) for claim in told]
    rules = {_groups: _NO_GROUP, _parts: _NO_GROUP}
    if any(isinstance(reading, _Measured) for reading in readings):
        rules |= {_modified: _NO_GROUP, _ratios: _NO_RATIO, _stretches: NO_STRETCH}
    elif any(isinstance(reading, Correlation) for reading in readings):
        rules |= {_times: NO_STRETCH}
    else:
        return
    for clause in clauses:
        narrowed = [
            (phrase, why) for rule, why in rules.items() for phrase in rule(clause, context) if phrase[-1].asserted
        ]
        for own in clauses if narrowed else ():
            if clause in (own, own.lead):
                _withdraw(own, context)
        for phrase, why in narrowed:
            context.unclear((phrase[0].start, phrase[-1].end), why)


def _withdraw(clause: Clause, context: ReadingContext) -> None:
    """What is said of a part can be neither confirmed nor refuted by the whole."""
    first, last = clause.marks[0].start, clause.marks[-1].end
    context.claims[-_SENTENCE_CLAIMS:] = [
        claim
        for claim in context.claims[-_SENTENCE_CLAIMS:]
        if not (first <= claim.start < last and isinstance(first_reading(claim), _Measured | Correlation))
    ]


def _parts(clause: Clause, context: ReadingContext) -> Iterator[list[Mark]]:
    """A word such as "online", wherever it stands, or a branch or a shift that a preposition brings in."""
    for mark in clause.having("channel", "portion"):
        is_brought_in = is_adjunct(clause, mark) or mark.text.startswith("on ")
        if (mark.has("channel") or is_brought_in) and not context.is_in_title(Mark(mark.words[-1:])):
            yield [mark]


def _times(clause: Clause, context: ReadingContext) -> Iterator[list[Mark]]:
    """A link that is said to hold at some times."""
    return ([mark] for mark in clause.having("recurring") if not mark.used and is_adjunct(clause, mark))


def _groups(clause: Clause, context: ReadingContext) -> Iterator[list[Mark]]:
    """A name or a bare plural after a preposition. A definite noun only says where all the data is from."""
    for opening, mark in pairwise(clause.marks):
        if mark.used or opening.text not in ("in", "among", "for", "from", "at", "across"):
            continue
        is_group = opening.text == "among" or (mark.is_content and mark.text not in UNITS and _is_bare(opening, mark))
        if _is_name(mark, context) or (is_group and not context.is_in_title(mark)):
            yield [opening, mark]


def _modified(clause: Clause, context: ReadingContext) -> Iterator[list[Mark]]:
    """A metric with a word such as "new", which its name does not have."""
    for word, mark in pairwise(clause.marks):
        if mark.metrics and word.has("narrowing") and not word.used and not context.is_in_title(word):
            yield [word, mark]


def _is_name(mark: Mark, context: ReadingContext) -> bool:
    return mark.is_content and context.text[mark.start].isupper() and not context.is_in_title(mark)


def _ratios(clause: Clause, context: ReadingContext) -> Iterator[list[Mark]]:
    """A metric that is divided by something which its name does not have. A step of time divides nothing."""
    names = [name for mark in clause.having("metric") for name in mark.metrics]
    if (
        not names
        or any(word.text == "per" for name in names for word in name_words(name))
        or _is_averaged(names, context)
    ):
        return
    owners = [mark for mark in clause.marks for _ in mark.words]
    words = [word for mark in clause.marks for word in mark.words]
    for at, (link, divisor) in enumerate(pairwise(words)):
        divides = link.text == "per" or (link.text in ("each", "every") and at and words[at - 1].text == "for")
        mark = owners[at + 1]
        is_step = divisor.text in UNITS or divisor.text[0].isdigit() or mark.has("occasions")
        if divides and not is_step and not context.is_in_title(Mark([divisor])):
            yield [owners[at], mark]


def _is_averaged(names: Sequence[str], context: ReadingContext) -> bool:
    """A time or a share is a figure for each thing already."""
    metrics = [context.data.metrics[name] for name in names if name in context.data.metrics]
    return any(same_kind("%", metric) or same_kind("hours", metric) for metric in metrics)


def _is_bare(opening: Mark, mark: Mark) -> bool:
    """A plural with no article."""
    return opening.text in ("for", "from", "in") and mark.text.endswith("s") and not mark.has("occasions")


def _stretches(clause: Clause, context: ReadingContext) -> Iterator[list[Mark]]:
    """A mean or sum for a recent stretch that is much shorter than the data."""
    if context.has_series or not context.data.days or not having(clause.marks, "mean", "sum"):
        return
    for opening, mark in pairwise(clause.marks):
        is_recent = opening.has("recent") or opening.text == "this"
        if is_recent and not mark.figure and 0 < days_in(mark.text) < context.data.days / 2:
            yield [opening, mark]
