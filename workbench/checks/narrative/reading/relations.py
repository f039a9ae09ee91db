"""Claims that two metrics go together."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

from msgspec.structs import replace

from workbench.checks.narrative.claims import Correlation, Strength
from workbench.checks.narrative.lexicon import TAGS
from workbench.checks.narrative.names import better_way
from workbench.checks.narrative.reading.causes import read_cause
from workbench.checks.narrative.reading.clauses import Clause
from workbench.checks.narrative.reading.context import ReadingContext
from workbench.checks.narrative.reading.marks import COMPARATIVES, MOVES, Mark, having, saying, unknown
from workbench.checks.narrative.reading.pairs import follow_pair, named_in, pairs_of, possible_pairs
from workbench.checks.narrative.reading.trends import OPPOSITE, direction_of

_STRENGTHS: tuple[Strength, ...] = ("moderate", "weak", "strong", "meaningful")
_WAYS = (*(MOVES - {"flat"}), *COMPARATIVES, "high", "low")


def read_relations(clauses: Sequence[Clause], context: ReadingContext) -> None:
    marks = [mark for clause in clauses for mark in (*clause.joints, *clause.marks)]
    if not marks:
        return
    named = named_in(marks, context)
    count, relating = len(context.claims), context.relating
    follow_pair(named, context)
    _covariation(clauses, marks, named, context)
    for clause in clauses:
        read_cause(clause, named, context)
        relating = relating or len(context.claims) > count
        if cues := _cues(clause, context):
            _correlation(clause, cues, named, context)
        elif relating and _may_grade_link(clause):
            _correlation(clause, [], named, context)
        relating = relating or bool(cues)
    context.relating = len(context.claims) > count or bool(having(marks, "related"))


def _covariation(
    clauses: Sequence[Clause], marks: Sequence[Mark], named: Sequence[str], context: ReadingContext
) -> None:
    """One metric's direction given with another's tells the sign of a correlation, and no trend."""
    if len(named) > 1 and _is_general_rule(clauses, marks):
        within = clauses
    else:
        within = [clause for clause in clauses if clause.having("related", "unrelated")]
    rows = [[*having(clause.joints, "whenever"), *clause.marks] for clause in within]
    ways: dict[str, str | None] = {}
    count = 0
    for row in rows:
        for mark in row:
            if not (way := _as_way(mark)):
                continue
            mark.used = mark.used or mark.has(*COMPARATIVES) or len(named) > 1
            count += mark.asserted and not mark.has("related") and bool(having(row, "metric"))
            for name in _moved_by(mark, row, context):
                ways.setdefault(name, _way(way, name, context))
    if len(ways) == 2 and None not in ways.values():
        (a, first), (b, second) = ways.items()
        context.pair = a, b
        sign: Literal["positive", "negative"] = "positive" if first == second else "negative"
        context.claims.append(Correlation(start=rows[0][0].start, end=rows[-1][-1].end, a=a, b=b, sign=sign))
    elif count > 1:
        context.unclear((rows[0][0].start, rows[-1][-1].end), "It is not clear which way these two are said to go.")


def _is_general_rule(clauses: Sequence[Clause], marks: Sequence[Mark]) -> bool:
    """The sentence says what goes with what, and not what has been happening."""
    if having(marks, "whenever"):
        return True
    in_progress = any(verb.has("be") and word.text.endswith("ing") for verb, word in pairwise(marks))
    opening = having([mark for mark in marks[:2] if not mark.has("article")][:1], *COMPARATIVES)
    return bool(opening) and len(having(marks, *COMPARATIVES)) > 1 and not in_progress and not clauses[0].having(*MOVES)


def _moved_by(mark: Mark, row: Sequence[Mark], context: ReadingContext) -> tuple[str, ...]:
    """The nearest metric: an adjective leans to the one after it, and a verb to the one before."""
    place = row.index(mark) + (0.6 if mark.has(*COMPARATIVES, "high", "low", "whenever") else -1.1)
    nearest = min(having(row, "metric"), key=lambda other: abs(row.index(other) - place), default=None)
    return context.meant(nearest) if nearest and mark.asserted else ()


def _as_way(mark: Mark) -> Mark | None:
    if mark.has("whenever") and mark.text.startswith("the "):
        return Mark(mark.words, TAGS.longest(mark.words, 1)[1] & COMPARATIVES or frozenset({"more"}))
    return mark if mark.has(*_WAYS) and not mark.has("weak") else None


def _way(mark: Mark, name: str, context: ReadingContext) -> str | None:
    direction = direction_of(mark, name)
    if direction not in ("better", "worse"):
        return direction
    better = better_way(name, context.settings)
    return better and (better if direction == "better" else OPPOSITE[better])


def _cues(clause: Clause, context: ReadingContext) -> list[Mark]:
    """The words that speak of a link. Weaker ones do so only between two metrics."""
    if cues := clause.having("related", "unrelated"):
        return cues
    if len(named_in(clause.marks, context)) < 2 and not clause.having("pair"):
        return []
    return [cue for cue in clause.having("negative", "positive") if len(cue.words) > 1] + clause.having(
        "loosely_related"
    )


def _may_grade_link(clause: Clause) -> bool:
    """A clause with no word for a link may go on about the last one."""
    has_adverb = any(mark.text.endswith("ly") for mark in clause.having("strong", "moderate", "weak"))
    elided = has_adverb or not clause.having("metric") or saying([*clause.joints, *clause.marks], "with", "to", "for")
    own_claim = clause.having(*MOVES, "change", "mean", "max", "min", "readings", "evidence")
    return bool(elided) and not own_claim and len(unknown(clause.marks)) < 2


def _correlation(clause: Clause, cues: Sequence[Mark], named: Sequence[str], context: ReadingContext) -> None:
    marks, own = [mark for mark in clause.marks if mark.asserted], named_in(clause.marks, context)
    if not marks or (cues and not cues[0].asserted):
        return
    link = Correlation(start=marks[0].start, end=marks[-1].end, a="", b="")
    said = [*_strengths(link, clause, cues), *_signs(link, clause), *_coefficients(link, clause)]
    if not said and (not cues or clause.having("causality", "cause") or (len(own) < 2 and not clause.having("pair"))):
        return
    if _has_unread_degree(clause, said):
        context.unclear((link.start, link.end), "It is not clear how strong this says that the link is.")
    elif pairs := pairs_of(clause, named, context):
        context.pair = pairs[-1]
        context.claims += [replace(claim, a=a, b=b) for a, b in pairs for claim in said or [link]]
    elif said and cues and (guesses := possible_pairs(own, context)):
        # A coefficient that fits shows which pair is meant.
        is_sure = len(guesses) == 1 and any(claim.r is not None for claim in said)
        for claim in said:
            context.either([replace(claim, a=a, b=b) for a, b in guesses], likely=is_sure)
    elif clause.having("related", "unrelated"):
        context.unclear((link.start, link.end), "It is not clear which two metrics this relates.")


def _has_unread_degree(clause: Clause, said: Sequence[Correlation]) -> bool:
    """A link with no strength that was read is confirmed only if no other word could be giving one."""
    if any(claim.negated for claim in said):
        return any(mark.words[-1].text == "than" and not mark.has("not") for mark in clause.marks)
    if any(claim.strength not in (None, "meaningful") or claim.r is not None for claim in said):
        return False
    beside = [word for cue in clause.having("related") for word in clause.before(cue, 1)]
    return any(not word.tags for word in beside) or bool(clause.having("superlative", "at_most"))


def _strengths(link: Correlation, clause: Clause, cues: Sequence[Mark]) -> list[Correlation]:
    graded = [mark for mark in clause.having(*_STRENGTHS) if mark.asserted and _grades_link(clause, mark, cues)]
    graded = having(graded, "strong", "moderate", "weak") or graded
    if len(graded) > 1 and saying(clause.after(graded[0], 1), "to", "or"):
        return []
    if graded:
        return [_strength(link, clause, mark) for mark in graded]
    if cues and cues[0].has("unrelated") != clause.denies(cues[0]):
        return [] if clause.having("positive", "negative", "causality", "cause") else [replace(link, strength="none")]
    return [replace(link, strength="strong", negated=True)] if cues and clause.having("modest") else []


def _grades_link(clause: Clause, mark: Mark, cues: Sequence[Mark]) -> bool:
    """A word of strength may belong to the noun after it instead."""
    following = clause.after(mark, 1)
    if having(following, "metric", "up", "down", "strong", "weak", *COMPARATIVES) and not mark.text.endswith("ly"):
        return False
    return bool(cues or not unknown(following) or saying(following, "degree", "extent"))


def _strength(link: Correlation, clause: Clause, mark: Mark) -> Correlation:
    strength = next(strength for strength in _STRENGTHS if mark.has(strength))
    if strength == "strong" and having(clause.before(mark, 1), "moderate", "vague"):
        strength = "meaningful"
    return replace(
        link, strength=strength, negated=clause.denies(mark) or bool(having(clause.before(mark, 2), "below"))
    )


def _signs(link: Correlation, clause: Clause) -> list[Correlation]:
    signs = clause.having("negative") or clause.having("positive") or clause.having("together")
    if not signs or not signs[0].asserted or (signs[0].has("together") and clause.denies(signs[0])):
        return []
    negated = clause.denies(signs[0]) and not clause.having(*_STRENGTHS)
    return [replace(link, sign="negative" if signs[0].has("negative") else "positive", negated=negated)]


def _coefficients(link: Correlation, clause: Clause) -> list[Correlation]:
    said = []
    for mark in clause.having("figure"):
        assert mark.figure
        r = mark.figure.value
        if (
            mark.asserted
            and not saying(clause.before(mark, 2), "p", "r2", "squared")
            and abs(r) <= 1
            and not mark.figure.unit
            and not having(clause.before(mark, 1), "above", "below")
        ):
            mark.used = True
            said.append(replace(link, r=-abs(r) if clause.having("negative") else r))
    return said
