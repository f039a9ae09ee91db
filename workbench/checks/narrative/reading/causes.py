"""Claims that one metric causes another."""

from collections.abc import Sequence

from workbench.checks.narrative.claims import Cause
from workbench.checks.narrative.reading.clauses import Clause
from workbench.checks.narrative.reading.context import ReadingContext
from workbench.checks.narrative.reading.marks import COMPARATIVES, Mark, having, saying, unknown
from workbench.checks.narrative.reading.pairs import named_in, pairs_of


def read_cause(clause: Clause, named: Sequence[str], context: ReadingContext) -> None:
    """`named` are the metrics of the whole sentence."""
    for mark in [*having(clause.joints, "cause"), *clause.marks]:
        row = [*clause.joints, *clause.marks]
        before, after = clause.marks[: max(row.index(mark) - len(clause.joints), 0)], row[row.index(mark) + 1 :]
        if not _is_causal(mark, before, after, context):
            continue
        if (
            not (mark.asserted or saying(before[-1:], "will"))
            or clause.having("hedge", "caveat")
            or (mark in clause.marks and clause.denies(mark))
        ):
            mark.used = mark.has("transitive")
            continue
        start, end = min(mark.start, clause.marks[0].start), clause.marks[-1].end
        if pairs := pairs_of(clause, named, context) if _has_two_parties(clause, before, context) else []:
            context.pair = pairs[0]
            context.claims.append(Cause(start=start, end=end, a=pairs[0][0], b=pairs[0][1]))
            # What a cause is said to do to its effect is no trend.
            for word in (mark, *clause.having(*COMPARATIVES)):
                word.used = True
            return
        if named and not mark.has("filler") and not having(after[:3], "figure"):
            context.unclear((start, end), "The data does not say what causes what.")
            return


def _is_causal(mark: Mark, before: Sequence[Mark], after: Sequence[Mark], context: ReadingContext) -> bool:
    """A word for causing, or a verb of change with one metric for its subject and another for its object."""
    if mark.has("causality"):
        return not after and bool(having(before[-2:], "be"))
    if mark.has("making"):
        acts_on_metric = having(after[:4], "metric") and not after[0].has("figure", *COMPARATIVES)
        return bool(having(before, "metric", "pronoun") and (acts_on_metric or having(after[1:4], *COMPARATIVES)))
    if mark.has("cause"):
        return True
    objects = [word for word in after if not word.has("article")][:4]
    objects = objects if mark.has("moving") and unknown(objects[:1]) else objects[:1]
    is_verb = mark.has("transitive", "moving") and not having(before[-1:], "article", "preposition", "related", "and")
    others = set(named_in(before, context)) - set(named_in(objects, context))
    return bool(is_verb and having(objects, "metric") and others) and not mark.has(*COMPARATIVES)


def _has_two_parties(clause: Clause, before: Sequence[Mark], context: ReadingContext) -> bool:
    """The clause names both metrics, or points to one that it does not name."""
    own = named_in(clause.marks, context)
    if len(own) != 1:
        return bool(own or clause.having("pair"))
    return bool(clause.having("pair", "pronoun") or not before)
