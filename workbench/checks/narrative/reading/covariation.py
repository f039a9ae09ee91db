"""The sign of a correlation that is told as two directions, such as "more caffeine, less sleep"."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from workbench.checks.narrative.claims import Correlation, Either, Unclear
from workbench.checks.narrative.lexicon import TAGS
from workbench.checks.narrative.names import better_way
from workbench.checks.narrative.reading.clauses import Clause
from workbench.checks.narrative.reading.context import ReadingContext
from workbench.checks.narrative.reading.marks import COMPARATIVES, WAYS, Mark, having, use
from workbench.checks.narrative.reading.trends import OPPOSITE, direction_of

NO_PAIR = "It is not clear which two metrics this relates."


class _Side(NamedTuple):
    """A word that tells a direction, and the metric that it is nearest to."""

    clause: Clause
    mark: Mark
    name: str


def read_covariation(clauses: Sequence[Clause], named: Sequence[str], context: ReadingContext) -> bool:
    """Whether the sentence has one. Its directions are then no trends."""
    marks = [mark for clause in clauses for mark in (*clause.joints, *clause.marks)]
    is_rule = _is_general_rule(clauses, marks, named, context)
    within = [clause for clause in clauses if is_rule or clause.having("related", "unrelated")]
    sides = [side for clause in within for side in _sides(clause, context)]
    use(side.mark for side in sides if side.mark.has(*COMPARATIVES) or len(named) > 1)
    sides = [side for side in sides if side.mark.asserted]
    ways, doubt = {side.name: side.mark for side in sides[::-1] if side.name}, ""
    if len(ways) < 2 and len(sides) == 2 and len(pairs := context.pairs(of=named)) == 1:
        # One is called by other words, which may run the other way.
        names = pairs[0][::-1] if sides[0].name == pairs[0][1] or sides[1].name == pairs[0][0] else pairs[0]
        ways, doubt = {name: side.mark for name, side in zip(names, sides, strict=True)}, NO_PAIR
    if len(ways) != 2:
        return False
    (a, one), (b, other) = ((name, _way(mark, name, context)) for name, mark in ways.items())
    context.pair, start, end = context.pair or (b, a), within[0].span[0], within[-1].span[1]
    link = Correlation(start=start, end=end, a=b, b=a, sign="positive" if one == other else "negative")
    is_graded = having(marks, "strong", "moderate", "weak", "meaningful", "modest", "=r", "=coefficient")
    claim = Either.of([link], int(bool(is_graded or not doubt)), doubt)
    unclear = Unclear(start=start, end=end, why="It is not clear which way these two are said to go.")
    for clause in dict.fromkeys(side.clause for side in sides):
        clause.claims.append(claim if one and other else unclear)
    return True


def _is_general_rule(
    clauses: Sequence[Clause], marks: Sequence[Mark], named: Sequence[str], context: ReadingContext
) -> bool:
    """The sentence says what goes with what, and not what has been happening."""
    comparatives = [mark for mark in having(marks, *COMPARATIVES) if not mark.has("=up", "=down")]
    if having(marks, "whenever"):
        return len(named) > 1 or bool(comparatives and context.pairs(of=named) and not context.has_series)
    opening = next((clause for clause in clauses[:2] if clause.having(*COMPARATIVES)), Clause())
    is_explained = having(marks, "related") or (having(opening.marks[:2], *COMPARATIVES) and context.pairs(of=named))
    is_in_progress = any(verb.follows("be") for verb in having(marks, "-ing"))
    return bool(is_explained) and len(comparatives) > 1 and not is_in_progress


def _sides(clause: Clause, context: ReadingContext) -> Iterator[_Side]:
    row = [*having(clause.joints, "whenever"), *clause.marks]
    for at, mark in enumerate(row):
        if mark.has("whenever") and mark.text.startswith("the "):
            mark.tags |= {*TAGS.longest(mark.words, 1)[1]} & {*COMPARATIVES} or {"more"}
        if mark.has(*WAYS, "high", "low", "=slow") and not mark.has("weak"):
            # An adjective leans to the metric after it, and a verb to the one before.
            place = at + (0.6 if mark.has(*COMPARATIVES, "high", "low") else -1.1)
            distances = {other: abs(row.index(other) - place) for other in having(row, "metric")}
            yield _Side(clause, mark, "".join(context.named_in(sorted(distances, key=distances.__getitem__)[:1])))


def _way(mark: Mark, name: str, context: ReadingContext) -> str | None:
    direction = direction_of(mark, name)
    if direction not in ("better", "worse"):
        return direction
    better = better_way(name, context.settings)
    return better and (better if direction == "better" else OPPOSITE[better])
