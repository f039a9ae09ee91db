"""Which two metrics a sentence relates."""

from collections.abc import Sequence

from workbench.checks.narrative.reading.clauses import Clause
from workbench.checks.narrative.reading.context import ReadingContext
from workbench.checks.narrative.reading.marks import Mark

_MOST_GUESSES = 12


def follow_pair(named: Sequence[str], context: ReadingContext) -> None:
    """The pair under discussion is the last to be named together."""
    pairs = [(pair.a, pair.b) for pair in context.data.correlations if pair.a in named and pair.b in named]
    if len(pairs) == 1 and set(pairs[0]) != set(context.pair or ()):
        context.pair = pairs[0] if named.index(pairs[0][0]) < named.index(pairs[0][1]) else pairs[0][::-1]
    elif named and not set(named) & set(context.pair or ()):
        context.pair = None


def named_in(marks: Sequence[Mark], context: ReadingContext) -> list[str]:
    return list(dict.fromkeys(name for mark in marks if mark.metrics for name in context.meant(mark)))


def pairs_of(clause: Clause, named: Sequence[str], context: ReadingContext) -> list[tuple[str, str]]:
    own, known = named_in(clause.marks, context), [(pair.a, pair.b) for pair in context.data.correlations]
    if len(own) > 1:
        pairs = [(a, b) for index, a in enumerate(own) for b in own[index + 1 :]]
        given = [pair for pair in pairs if pair in known or pair[::-1] in known]
        return [pair for pair in given if own[0] in pair] or given or pairs[:1]
    if own:
        others = [*(context.pair or ())[:1], *clause.topic, *named, *context.mentioned]
        partners = [name for name in others if (name, own[0]) in known or (own[0], name) in known]
        return [(name, own[0]) for name in partners[:1]]
    if context.pair:
        return [context.pair]
    if len(known) == 1 and not clause.having("foreign"):
        return known
    return [(context.mentioned[0], context.mentioned[1])] if len(context.mentioned) == 2 else []


def possible_pairs(own: Sequence[str], context: ReadingContext) -> list[tuple[str, str]]:
    """The correlations that a clause could be about, if the text has words of its own for one of their metrics."""
    pairs = [(pair.a, pair.b) for pair in context.data.correlations if set(own) <= {pair.a, pair.b}]
    return pairs if len(pairs) <= _MOST_GUESSES and any(set(pair) - context.named for pair in pairs) else []
