"""How far a text trusts its data: caveats, hedges and certainties."""

from collections.abc import Sequence

from workbench.checks.narrative.claims import Absolute, Caveat, Hedge
from workbench.checks.narrative.reading.clauses import Clause
from workbench.checks.narrative.reading.context import ReadingContext
from workbench.checks.narrative.reading.marks import MOVES, Mark, having, saying
from workbench.checks.narrative.units import days_in


def read_confidence(clauses: Sequence[Clause], context: ReadingContext) -> None:
    for clause in clauses:
        if _belittles_data(clause):
            context.claims.append(Caveat(start=clause.marks[0].start, end=clause.marks[-1].end))
        for mark in clause.marks:
            if _is_caveat(clause, mark):
                context.claims.append(Caveat(start=mark.start, end=mark.end))
            elif _is_hedge(clause, mark):
                context.claims.append(Hedge(start=clauses[0].marks[0].start, end=clauses[-1].marks[-1].end))
            elif _is_absolute(clause, mark):
                context.claims.append(Absolute(start=mark.start, end=mark.end))
                if mark.has("universal") and not clause.denies(clause.marks[-1]):
                    context.unclear((mark.start, mark.end), "Statistics cannot show that something holds every time.")


def _is_caveat(clause: Clause, mark: Mark) -> bool:
    """A caveat that is not waved away, or a certainty that is denied."""
    if mark.has("caveat"):
        return not saying(clause.before(mark, 1), "no", "no longer", "not", "n't")
    return mark.has("certain", "firm") and (clause.denies(mark) or bool(saying(clause.after(mark, 1), "nothing")))


def _is_hedge(clause: Clause, mark: Mark) -> bool:
    """A hedge on advice or on a word of praise doubts no claim."""
    following = having(clause.after(mark, 1), "good", "bad", "order", "unreal")
    is_on_comment = following and not having(following, "be", "every", *MOVES) and mark.words[-1].text != "to"
    return mark.has("hedge") and mark.asserted and not is_on_comment


def _is_absolute(clause: Clause, mark: Mark) -> bool:
    before = clause.before(mark)
    if mark.has("ever"):
        return clause.denies(mark) and not having(before, "caveat", "hedge", "firm", "certain")
    if not mark.has("certain", "universal") or clause.denies(mark) or saying(before, "whether", "to"):
        return False
    # A bound on a figure only reports, and advice concludes nothing. A sure forecast does conclude.
    if mark.has("universal") and having(clause.after(mark, 5), "figure"):
        return False
    return mark.asserted or (clause.marks[0].asserted and bool(saying(clause.marks, "will", "ll", "can", "bound to")))


def _belittles_data(clause: Clause) -> bool:
    """A caveat in the writer's own words: the data or its length, with a denial or a word for little."""
    data = [
        mark
        for mark in clause.marks
        if mark.has("readings", "evidence") or days_in(mark.figure.unit if mark.figure else mark.text)
    ]
    near = [word for mark in data for word in (*clause.before(mark, 2), *clause.after(mark, 4))]
    is_brief = any(
        having(clause.before(mark, 1), "below") for mark in data if mark.figure and not clause.having("mean")
    )
    denials = [mark for mark in clause.having("not") if mark.text not in ("never", "without")]
    limits = is_brief or having(near, "scant") or denials
    claims = clause.having("certain", "universal", "above", "pattern", "detect", "related", "change", *MOVES)
    return bool(data and limits) and not claims
