"""How far a text trusts its data: caveats, hedges and certainties."""

from workbench.checks.narrative.claims import Absolute, Caveat, Hedge, Unclear
from workbench.checks.narrative.reading.clauses import Clause
from workbench.checks.narrative.reading.marks import MOVES, Mark, having
from workbench.checks.narrative.units import days_in


def read_confidence(clause: Clause, sentence: tuple[int, int]) -> None:
    """A hedge has the span of the `sentence`, except that one on what follows from a claim is none on the claim."""
    if _belittles_data(clause) or _is_reservation(clause):
        clause.claims.append(Caveat(start=clause.span[0], end=clause.span[1]))
    for mark in clause.marks:
        if _is_caveat(mark):
            clause.claims.append(Caveat(start=mark.start, end=mark.end))
        elif mark.has("hedge") and mark.asserted:
            start = clause.span[0] if clause.opens_with("=so", "=which") else sentence[0]
            clause.claims.append(Hedge(start=start, end=sentence[1]))
        elif _is_absolute(clause, mark):
            clause.claims.append(Absolute(start=mark.start, end=mark.end))
            if mark.has("universal") and not clause.marks[-1].is_denied:
                why = "Statistics cannot show that something holds every time."
                clause.claims.append(Unclear(start=mark.start, end=mark.end, why=why))


def _is_caveat(mark: Mark) -> bool:
    """A caveat that is not waved away or about some action, or a certainty that is denied."""
    if mark.has("caveat"):
        is_of_action = mark.has("=too early") and mark.precedes("=to") and mark.precedes("unknown", within=2)
        return not is_of_action and not (having(mark.before(1), "not") and having(mark.before(2), "be", "=no"))
    is_doubted = _is_doubted(mark) or mark.precedes("=nothing", "=little")
    return mark.has("certain", "firm") and bool(is_doubted) and not having(mark.before(), "caveat")


def _is_doubted(mark: Mark) -> bool:
    """A phrase with "without" does not deny the verb after it."""
    return mark.is_denied and not having(mark.before(), "=without")


def _is_absolute(clause: Clause, mark: Mark) -> bool:
    if mark.has("ever"):
        return mark.is_denied and not having(mark.before(), "caveat", "hedge", "firm", "certain")
    if not mark.has("certain", "universal") or _is_doubted(mark) or having(mark.before(), "=whether", "=to"):
        return False
    # A bound on a figure only reports, and advice concludes nothing. A sure forecast does conclude.
    is_bound = mark.has("universal") and mark.precedes("figure", within=5)
    return not is_bound and bool(mark.asserted or clause.having("=will", "=ll", "=can", "=bound to"))


def _belittles_data(clause: Clause) -> bool:
    """A caveat in the writer's own words: the data or its length, with a denial or a word for little."""
    data = [mark for mark in clause.marks if mark.has("readings", "evidence", "duration") or days_in(mark.text)]
    is_little = any(mark.follows("scant", within=3) or mark.precedes("scant", within=4) for mark in data)
    is_brief = any(mark.figure and mark.figure.relation == "below" for mark in data)
    denials = [mark for mark in clause.having("not") if not mark.has("=never", "=without")]
    claims = clause.having("certain", "universal", "pattern", "detect", "related", "change", *MOVES)
    return bool(data and (is_little or is_brief or denials)) and not claims


def _is_reservation(clause: Clause) -> bool:
    """A "but" that says nothing of any metric, only that something is too little or not yet so."""
    is_not_yet = clause.having("not") and clause.having("figure", "firm", "=yet")
    is_lacking = is_not_yet or clause.having("scant", "=too", "duration")
    return clause.opens_with("contrast") and bool(is_lacking) and not clause.having("metric", "certain", *MOVES)
