"""Claims that two metrics go together, or that one causes the other."""

from collections.abc import Sequence
from typing import Literal

from workbench.checks.narrative.claims import Cause, Correlation, Strength
from workbench.checks.narrative.names import better_way
from workbench.checks.narrative.reading.clauses import Clause
from workbench.checks.narrative.reading.context import Context
from workbench.checks.narrative.reading.marks import COMPARATIVES, MOVES, Mark, having
from workbench.checks.narrative.reading.trends import OPPOSITE, direction_of

_STRENGTHS: tuple[Strength, ...] = ("moderate", "weak", "strong", "meaningful")
_WAYS = (*(MOVES - {"flat"}), *COMPARATIVES, "high", "low")
_Pair = tuple[str, str]


def read_relations(clauses: Sequence[Clause], context: Context) -> None:
    marks = [mark for clause in clauses for mark in (*clause.joints, *clause.marks)]
    named = _named(marks, context)
    count, relating = len(context.claims), context.relating
    _covariation(clauses, marks, named, context)
    for clause in clauses:
        _cause(clause, named, context)
        relating = _correlation(clause, named, relating or len(context.claims) > count, context) or (
            relating and not clause.having("metric")
        )
    context.relating = len(context.claims) > count or bool(having(marks, "related") and len(named) > 1)


def _named(marks: Sequence[Mark], context: Context) -> list[str]:
    return list(dict.fromkeys(name for mark in marks if mark.metrics for name in context.meant(mark)))


def _pairs(clause: Clause, named: Sequence[str], context: Context) -> list[_Pair]:
    own, known = _named(clause.marks, context), [(pair.a, pair.b) for pair in context.data.correlations]
    if len(own) > 1:
        pairs = [(a, b) for index, a in enumerate(own) for b in own[index + 1 :]]
        given = [pair for pair in pairs if pair in known or pair[::-1] in known]
        return [pair for pair in given if own[0] in pair] or given or pairs[:1]
    if own:
        others = [*(context.pair or ())[:1], *clause.topic, *named, *context.mentioned]
        partners = [name for name in others if (name, own[0]) in known or (own[0], name) in known]
        # The other metric may go by a word that is not recognised.
        unnamed = [name for pair in known if own[0] in pair for name in pair if name not in context.named]
        if not partners and len(unnamed) == 1 and not clause.having("foreign"):
            partners = unnamed
        return [(name, own[0]) for name in partners[:1]]
    if context.pair and (context.relating or set(named) <= set(context.pair) or len(named) > 2):
        return [context.pair]
    if len(named) == 2:
        return [(named[0], named[1])]
    if len(known) == 1 and not clause.having("foreign"):
        return known
    return [(context.mentioned[0], context.mentioned[1])] if len(context.mentioned) == 2 else []


def _covariation(clauses: Sequence[Clause], marks: Sequence[Mark], named: Sequence[str], context: Context) -> None:
    """ "When stress is up, sleep is shorter" tells the sign of a correlation, and no trend."""
    present = (
        any(mark.text == "as" for mark in marks)
        and not having(marks, "be")
        and all(not mark.text.endswith(("ed", "ing", "rose", "fell", "grew")) for mark in having(marks, *MOVES))
    )
    related = [clause for clause in clauses if clause.having("related") and len(_named(clause.marks, context)) > 1]
    explaining = (
        (context.relating or related)
        and any(clause.opens_with(":", "as", "—") for clause in clauses)
        and not any(mark.text in ("has", "have") for mark in marks)
    )
    whenever = having(marks, "whenever")
    if len(named) < 2 or not (whenever or present or related or explaining):
        if len(named) == 1 and any(mark.text in ("when", "whenever") for mark in whenever):
            for mark in having(marks, *_WAYS):
                mark.used = True
        return
    within = clauses if whenever or present or explaining else related
    ways: dict[str, str | None] = {}
    for clause in within:
        row = [*having(clause.joints, "whenever"), *clause.marks]
        mentions = having(row, "metric")
        for mark in row:
            way = _as_way(mark)
            if not way or not mentions:
                continue
            mark.used = True
            nearest = min(
                mentions,
                key=lambda other: abs(
                    row.index(other)
                    - row.index(mark)
                    - (0.6 if mark.has(*COMPARATIVES, "high", "low", "whenever") else -1.1)
                ),
            )
            for name in context.meant(nearest):
                if mark.asserted and not (mark in clause.marks and clause.denies(mark)):
                    ways.setdefault(name, _way(way, name, context))
    if len(ways) == 2 and None not in ways.values():
        (a, first), (b, second) = ways.items()
        context.pair = a, b
        sign: Literal["positive", "negative"] = "positive" if first == second else "negative"
        context.claims.append(
            Correlation(start=within[0].marks[0].start, end=within[-1].marks[-1].end, a=a, b=b, sign=sign)
        )


def _as_way(mark: Mark) -> Mark | None:
    if mark.has("whenever") and mark.text.startswith("the "):
        word = mark.words[-1].text
        tag = "less" if word in ("less", "lower", "shorter", "fewer") else "nicer" if word == "better" else "more"
        return Mark(mark.words, frozenset({tag}))
    return mark if mark.has(*_WAYS) and mark.text not in ("stronger", "weaker", "little") else None


def _way(mark: Mark, name: str, context: Context) -> str | None:
    direction = direction_of(mark, name)
    if direction not in ("better", "worse"):
        return direction
    better = better_way(name, context.settings)
    return better and (better if direction == "better" else OPPOSITE[better])


def _cause(clause: Clause, named: Sequence[str], context: Context) -> None:
    for mark in [*having(clause.joints, "cause"), *clause.having("cause", "transitive", "causality")]:
        inside = mark in clause.marks
        before, after = (clause.before(mark), clause.after(mark)) if inside else ([], clause.marks)
        objects = [word for word in after if not word.has("article")][:1]
        if not mark.has("cause", "causality") and not (
            having(objects, "metric")
            and set(_named(before, context)) - set(_named(objects, context))
            and not having(before[-1:], "article", "preposition", "related", "and")
            and not (mark.has(*COMPARATIVES) and not having(before[-1:], "metric"))
            and not clause.having("related", "whenever")
        ):
            continue
        if mark.text.startswith(("mak", "made", "produc", "generat")) and not (
            having(after[:4], "metric") or (having(before[-1:], "metric") and having(after[:4], *COMPARATIVES))
        ):
            continue
        denied = (inside and clause.denies(mark)) or mark.has("causality") or bool(clause.having("hedge", "caveat"))
        sure = mark.asserted or (
            bool(having(before, "unreal"))
            and having(before, "unreal")[0].text == "will"
            and not clause.opens_with("if")
        )
        if denied or not sure:
            mark.used = mark.has("transitive")
            continue
        own = _named(clause.marks, context)
        pointing = (
            clause.having("pair", "pronoun") or clause.joints or not before or mark.text.endswith(("why", "reason"))
        )
        pairs = (
            _pairs(clause, named, context)
            if len(own) > 1
            or (pointing and (own or clause.having("pair")))
            or (own and _has_unnamed_partner(own[0], context))
            else []
        )
        span = (mark if not inside else clause.marks[0]).start, clause.marks[-1].end
        if (
            len(own) == 1
            and pairs
            and pairs[0][0] in context.named
            and any(word.is_content for word in (before if having(after, "metric") else after))
            and inside
        ):
            pairs = []
        if pairs:
            mark.used = True
            context.pair = pairs[0]
            context.claims.append(Cause(start=span[0], end=span[1], a=pairs[0][0], b=pairs[0][1]))
            # What "more exercise lowers stress" says of direction is no trend.
            for word in clause.having(*COMPARATIVES, "transitive"):
                word.used = word.used or not word.text.endswith(("ed", "ing"))
            return
        if named and not mark.text.startswith(("mak", "made", "because")):
            context.unclear(span, "The data does not say what causes what.")
            return


def _has_unnamed_partner(name: str, context: Context) -> bool:
    return any(name in (pair.a, pair.b) and not {pair.a, pair.b} <= context.named for pair in context.data.correlations)


def _correlation(clause: Clause, named: Sequence[str], relating: bool, context: Context) -> bool:
    own = _named(clause.marks, context)
    cues = clause.having("related", "unrelated") or (
        clause.having("negative", "positive") + clause.having("loosely_related")
        if len(own) > 1 or clause.having("pair")
        else []
    )
    cues = [cue for cue in cues if not cue.has("negative", "positive") or " " in cue.text or cue.has("related")]
    elided = not own or any(word.text in ("with", "to", "for") for word in [*clause.joints, *clause.marks])
    if not cues and not (
        relating
        and elided
        and not clause.having(*MOVES, "change", "mean", "max", "min")
        and sum(word.is_content for word in clause.marks) < 2
    ):
        return False
    marks = [mark for mark in clause.marks if mark.asserted]
    if not marks or (cues and not cues[0].asserted):
        return False
    said = _qualities(clause, marks, cues)
    if not said and (not cues or clause.having("causality", "cause") or (len(own) < 2 and not clause.having("pair"))):
        return bool(cues)
    start, end = marks[0].start, marks[-1].end
    pairs = _pairs(clause, named, context)
    if not pairs and (cues and not cues[0].has("loosely_related")):
        context.unclear((start, end), "It is not clear which two metrics this relates.")
    for a, b in pairs:
        context.pair = a, b
        context.claims += [Correlation(start=start, end=end, a=a, b=b, **quality) for quality in said or [{}]]  # type: ignore[arg-type]
    for mark in clause.having(*MOVES) if cues else ():
        mark.used = mark.used or mark.has("flat") or len(own) > 1
    return True


def _qualities(clause: Clause, marks: Sequence[Mark], cues: Sequence[Mark]) -> list[dict[str, object]]:
    """The strength, sign and coefficient that a clause gives."""
    said: list[dict[str, object]] = []
    graded = [
        mark
        for mark in having(marks, *_STRENGTHS)
        if not having(clause.after(mark, 1), "metric", "up", "down", *COMPARATIVES)
        or (mark.text.endswith("ly") and not having(clause.after(mark, 1), *COMPARATIVES))
    ]
    graded = [mark for mark in graded if not mark.has("meaningful") or not having(graded, "strong", "moderate", "weak")]
    hedged = len(graded) > 1 and any(mark.text in ("to", "or") for mark in clause.after(graded[0], 1))
    for mark in [] if hedged else graded:
        if mark.has("moderate") and having(clause.after(mark, 1), "strong", "weak"):
            continue
        strength = next(strength for strength in _STRENGTHS if mark.has(strength))
        if strength == "strong" and having(clause.before(mark, 1), "moderate", "vague"):
            strength = "meaningful"
        negated = clause.denies(mark) and not (mark.has("weak") and mark.text == "little")
        negated = negated or any(word.has("below") or word.text == "not quite" for word in clause.before(mark, 2))
        said.append({"strength": strength, "negated": negated})
    if (
        not graded
        and cues
        and (cues[0].has("unrelated") != clause.denies(cues[0]))
        and not having(marks, "positive", "negative", "causality", "cause")
    ):
        said.append({"strength": "none"})
    signs = having(marks, "negative") or having(marks, "positive") or having(marks, "together")
    for mark in signs[:1]:
        if not (mark.has("together") and (clause.denies(mark) or having(graded, "weak"))) and not having(
            clause.after(mark, 1), "good", "bad"
        ):
            said.append(
                {
                    "sign": "negative" if mark.has("negative") else "positive",
                    "negated": clause.denies(mark) and not graded,
                }
            )
    for mark in having(marks, "figure"):
        assert mark.figure
        if abs(mark.figure.value) <= 1 and not mark.figure.unit and not mark.used:
            mark.used = True
            if not having(clause.before(mark, 1), "above", "below") and not any(
                word.text in ("p", "r2", "r²", "squared") for word in clause.before(mark, 2)
            ):
                inverse = having(signs, "negative") and mark.figure.value > 0
                said.append({"r": -mark.figure.value if inverse else mark.figure.value})
    return said
