"""Words beside a claim that narrow it to something which the data does not hold apart."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from workbench.checks.narrative.claims import NO_STRETCH, Change, Extreme, Trend, Value, first_reading
from workbench.checks.narrative.lexicon import name_words, split
from workbench.checks.narrative.names import is_agent, telling_words
from workbench.checks.narrative.reading.clauses import Clause
from workbench.checks.narrative.reading.context import ReadingContext
from workbench.checks.narrative.reading.marks import Mark, having
from workbench.checks.narrative.units import UNITS, days_in, same_kind, unit_of

_PHYSICAL = frozenset({"celsius", "fahrenheit", "length", "pressure", "speed", "volume", "energy", "power"})
_SENTENCE_CLAIMS = 200
_NO_GROUP = "The data does not show this place or group by itself."
_NO_RATIO = "The data does not give the metric as this ratio."


def mark_qualifiers(clauses: Sequence[Clause], context: ReadingContext) -> None:
    """For a sentence that tells a trend or a figure."""
    for clause in clauses:
        narrowed = [(phrase, _NO_GROUP) for phrase in (*_groups(clause, context), *_modified(clause, context))]
        narrowed += [([mark], _NO_GROUP) for mark in _channels(clause, context)]
        narrowed += [(phrase, _NO_RATIO) for phrase in _ratios(clause, context)]
        narrowed += [(phrase, NO_STRETCH) for phrase in _stretches(clause, context)]
        if narrowed:
            _withdraw(clause, context)
        for phrase, why in narrowed:
            context.unclear((phrase[0].start, phrase[-1].end), why)


def _withdraw(clause: Clause, context: ReadingContext) -> None:
    """What is said of a part can be neither confirmed nor refuted by the whole."""
    first, last = clause.marks[0].start, clause.marks[-1].end
    context.claims[-_SENTENCE_CLAIMS:] = [
        claim
        for claim in context.claims[-_SENTENCE_CLAIMS:]
        if not (first <= claim.start < last and isinstance(first_reading(claim), Trend | Value | Change | Extreme))
    ]


def _channels(clause: Clause, context: ReadingContext) -> list[Mark]:
    """Words such as "online", which narrow a claim wherever they stand."""
    return [mark for mark in clause.having("channel") if mark.asserted and not _is_in_title(mark, context)]


def _groups(clause: Clause, context: ReadingContext) -> Iterator[list[Mark]]:
    """A name or a bare plural after a preposition. A definite noun only says where all the data is from."""
    for opening, mark in pairwise(clause.marks):
        if not mark.asserted or mark.used or opening.text not in ("in", "among", "for", "from", "at", "across"):
            continue
        is_group = opening.text == "among" or (mark.is_content and mark.text not in UNITS and _is_bare(opening, mark))
        if _is_name(mark, context) or (is_group and not _is_in_title(mark, context)):
            yield [opening, mark]


def _modified(clause: Clause, context: ReadingContext) -> Iterator[list[Mark]]:
    """A metric with a word before it that its name does not have."""
    for word, mark in pairwise(clause.marks):
        if not (mark.asserted and mark.metrics and _is_full_name(mark, context)) or _is_physical(mark, context):
            continue
        is_owner = word.text == "s" and any(_is_name(owner, context) for owner in clause.before(word, 1))
        is_kind = (word.is_content and not is_agent(word.words)) or word.has("narrowing")
        if is_owner or (is_kind and not word.used and not _is_in_title(word, context)):
            yield [word, mark]


def _is_name(mark: Mark, context: ReadingContext) -> bool:
    return mark.is_content and context.text[mark.start].isupper() and not _is_in_title(mark, context)


def _is_full_name(mark: Mark, context: ReadingContext) -> bool:
    """Before a part of a name, an unknown word may stand for the rest. Before a verb, it is the subject."""
    metric = context.data.metrics.get(mark.metrics[0])
    is_amount = metric is not None and not same_kind("%", metric) and len(telling_words(metric.name)) == 1
    return (mark.has("whole") or is_amount) and not mark.text.endswith("ed")


def _is_physical(mark: Mark, context: ReadingContext) -> bool:
    """A word before a physical quantity says where it was measured, and picks out no part of it."""
    metric = context.data.metrics.get(mark.metrics[0])
    return metric is not None and not _PHYSICAL.isdisjoint(UNITS.get(unit_of(metric), {}))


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
        if divides and mark.asserted and not is_step and not _is_in_title(Mark([divisor]), context):
            yield [owners[at], mark]


def _is_averaged(names: Sequence[str], context: ReadingContext) -> bool:
    """A time or a share is a figure for each thing already."""
    metrics = [context.data.metrics[name] for name in names if name in context.data.metrics]
    return any(same_kind("%", metric) or same_kind("hours", metric) for metric in metrics)


def _is_bare(opening: Mark, mark: Mark) -> bool:
    """A plural with no article."""
    return opening.text in ("for", "from", "in") and mark.text.endswith("s") and not mark.has("occasions")


def _is_in_title(mark: Mark, context: ReadingContext) -> bool:
    known = " ".join([context.data.about, *context.data.names, *(context.data.patterns or ())])
    return mark.words[0].root in {word.root for word in split(known)}


def _stretches(clause: Clause, context: ReadingContext) -> Iterator[list[Mark]]:
    """A mean or sum for a recent stretch that is much shorter than the data."""
    if context.has_series or not context.data.days or not having(clause.marks, "mean", "sum"):
        return
    for opening, mark in pairwise(clause.marks):
        is_recent = opening.has("recent") or opening.text == "this"
        if is_recent and mark.asserted and not mark.figure and 0 < days_in(mark.text) < context.data.days / 2:
            yield [opening, mark]
