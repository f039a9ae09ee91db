"""Claims that two metrics go together, or that one causes the other."""

from collections.abc import Sequence

from msgspec.structs import replace

from workbench.checks.narrative.claims import Cause, Correlation, Either, Strength, Unclear
from workbench.checks.narrative.reading.clauses import Clause
from workbench.checks.narrative.reading.context import MOST_GUESSES, ReadingContext
from workbench.checks.narrative.reading.covariation import NO_PAIR, read_covariation
from workbench.checks.narrative.reading.marks import COMPARATIVES, MOVES, Mark, having, use

_STRENGTHS: tuple[Strength, ...] = ("moderate", "weak", "strong", "meaningful")


def read_links(clauses: Sequence[Clause], context: ReadingContext) -> None:
    """Of one sentence, since a link may run across its clauses."""
    named = context.named_in(mark for clause in clauses for mark in clause.marks)
    if len(pairs := context.pairs(among=named)) == 1:
        context.pair = pairs[0] if named.index(pairs[0][0]) < named.index(pairs[0][1]) else pairs[0][::-1]
    elif named and not set(named) & set(context.pair or ()):
        context.pair = None
    is_relating = read_covariation(clauses, named, context) or context.is_relating
    for clause in clauses:
        _read_cause(clause, named, context)
        cues = _cues(clause, context)
        if cues or (is_relating and _may_grade_link(clause)):
            _read_correlation(clause, cues, named, context)
        is_relating = is_relating or bool(cues)
    _grade_alike(clauses)
    context.is_relating = any(clause.tells(Correlation) or clause.having("related") for clause in clauses)


def _grade_alike(clauses: Sequence[Clause]) -> None:
    """A link that one clause only states is as strong as another says."""
    links = [claim for clause in clauses for claim in clause.claims if isinstance(claim, Correlation)]
    graded = {frozenset((link.a, link.b)): link for link in links if link.strength or link.r is not None}
    bare = [link for link in links if not (link.strength or link.sign or link.r is not None)]
    alike = {id(link): graded.get(frozenset((link.a, link.b)), link) for link in bare}
    for clause in clauses:
        clause.claims = [alike.get(id(claim), claim) for claim in clause.claims]


def _pairs_of(clause: Clause, named: Sequence[str], context: ReadingContext) -> list[tuple[str, str]]:
    """Each metric before the word for the link with each after it, or else a pair that is under discussion."""
    own = context.named_in(clause.marks)
    if len(own) > 1:
        subjects = [name for cue in clause.having("related")[:1] for name in context.named_in(cue.before())]
        subjects = subjects if 0 < len(subjects) < len(own) else own[:1]
        pairs = [(a, b) for a in subjects for b in own if b not in subjects]
        return [pair for pair in pairs if context.pairs(among=pair)] or context.pairs(among=own) or pairs[:1]
    if own:
        others = [*(context.pair or ())[:1], *clause.topic, *named, *context.mentioned]
        return [(name, own[0]) for name in others if context.pairs(among=(name, own[0]))][:1]
    if not clause.having("related") and any(word.follows("=with", "=to") for word in clause.having("unknown", "=time")):
        return []
    only = context.pairs() if len(context.pairs()) == 1 and not clause.having("measure") else []
    return [context.pair] if context.pair else only


def _cues(clause: Clause, context: ReadingContext) -> list[Mark]:
    """The words that speak of a link. Weaker ones do so only between two metrics."""
    if (cues := clause.having("related", "unrelated")) or len(context.named_in(clause.marks)) < 2:
        return cues
    return [cue for cue in clause.having("negative", "positive") if cue.words[1:]] + clause.having("loosely_related")


def _may_grade_link(clause: Clause) -> bool:
    """A clause with no word for a link may go on about the last one."""
    is_elided = not clause.having("metric") or having([*clause.joints, *clause.marks], "=with", "=to", "=for")
    return bool(is_elided) and not clause.having(*MOVES, "change", "mean", "max", "min", "readings", "evidence")


def _read_correlation(clause: Clause, cues: Sequence[Mark], named: Sequence[str], context: ReadingContext) -> None:
    if not (cues or clause.marks)[0].asserted:
        return
    own, (start, end) = context.named_in(clause.marks), clause.span
    link = Correlation(start=start, end=end, a="", b="")
    said = [*_strengths(link, clause, cues), *_signs(link, clause), *_coefficients(link, clause)]
    is_stated = cues and (len(own) > 1 or clause.having("pair")) and not clause.having("causality", "cause")
    if not said and (not is_stated or clause.tells(Correlation)):
        return
    guesses = [pair for pair in context.pairs(of=own) if set(pair) - context.named][:MOST_GUESSES]
    if _has_unread_degree(clause, said):
        clause.claims.append(Unclear(start=start, end=end, why="It is not clear how strong this says the link is."))
    elif pairs := _pairs_of(clause, named, context):
        context.pair = pairs[-1]
        clause.claims += [replace(claim, a=a, b=b) for a, b in pairs for claim in said or [link]]
    elif said and guesses:
        # A coefficient that fits shows which pair is meant.
        is_shown = len(guesses) == 1 and (clause.having("figure") or clause.later.having("=r", "=coefficient"))
        clause.claims += [Either.of([replace(one, a=a, b=b) for a, b in guesses], int(bool(is_shown))) for one in said]
    elif cues or (not clause.tells(Unclear) and clause.having("unknown")):
        clause.claims.append(Unclear(start=start, end=end, why=NO_PAIR))


def _has_unread_degree(clause: Clause, said: Sequence[Correlation]) -> bool:
    """A link with no strength that was read is confirmed only if no other word could be giving one."""
    if any(claim.negated for claim in said):
        return any(not mark.has("not") for mark in clause.having("than"))
    if any(claim.strength not in (None, "meaningful") or claim.r is not None for claim in said):
        return False
    beside = [word for cue in clause.having("related") if not cue.words[1:] for word in cue.before(1)]
    return bool(having(beside, "unknown") or clause.having("superlative", "at_most"))


def _strengths(link: Correlation, clause: Clause, cues: Sequence[Mark]) -> list[Correlation]:
    """A word of strength may belong to the noun after it instead."""
    nouns = ("metric", *COMPARATIVES) if cues else ("metric", "unknown", *COMPARATIVES)
    graded = [mark for mark in clause.unread(*_STRENGTHS) if mark.has("-ly") or not having(mark.after(1), *nouns)]
    if graded:
        return [_strength(link, mark) for mark in graded if not having(mark.after(1), *_STRENGTHS)]
    if cues and cues[0].has("unrelated") != cues[0].is_denied:
        return [] if clause.having("positive", "negative", "causality", "cause") else [replace(link, strength="none")]
    return [replace(link, strength="strong", negated=True)] if cues and clause.having("modest") else []


def _strength(link: Correlation, mark: Mark) -> Correlation:
    strength = next(strength for strength in _STRENGTHS if mark.has(strength))
    if strength == "strong" and having(mark.before(1), "moderate", "vague"):
        strength = "meaningful"
    return replace(link, strength=strength, negated=mark.is_denied or bool(mark.follows("below")))


def _signs(link: Correlation, clause: Clause) -> list[Correlation]:
    """To move together is to move the same way, unless that only adds to what has been said."""
    together = [mark for mark in clause.unread("together") if not mark.is_denied and not clause.previous]
    signs = clause.unread("negative") or clause.unread("positive") or together
    return [
        replace(link, sign="negative" if mark.has("negative") else "positive", negated=mark.is_denied)
        for mark in signs[:1]
    ]


def _coefficients(link: Correlation, clause: Clause) -> list[Correlation]:
    said = []
    for mark in clause.unread("figure") or ([] if clause.earlier.having("metric") else clause.earlier.unread("figure")):
        r, _, unit, relation, _ = mark.number
        if abs(r) <= 1 and not unit and not mark.follows("=p", "=r2", "=squared"):
            mark.used = True
            said.append(replace(link, r=-abs(r) if clause.having("negative") else r, relation=relation))
    return said


def _read_cause(clause: Clause, named: Sequence[str], context: ReadingContext) -> None:
    """`named` are the metrics of the whole sentence. A reason for advice is no cause, and a hedged one is no claim."""
    joints = having(clause.joints, "cause") if all(mark.asserted for mark in clause.earlier.marks[-1:]) else []
    words = [mark for mark in clause.marks if _is_causal(mark, context)]
    claimed = [mark for mark in words if (mark.asserted or mark.follows("=will")) and not mark.is_denied]
    if not (joints or claimed) or clause.having("hedge", "caveat"):
        use(having(words, "transitive"))
        return
    mark, own = [*joints, *claimed][0], context.named_in(clause.marks)
    start, end = min(mark.start, clause.span[0]), clause.span[1]
    has_two_parties = own or clause.having("pair") or clause.tells(Correlation)
    if has_two_parties and (pairs := _pairs_of(clause, named, context)):
        context.pair = pairs[0]
        clause.claims.append(Cause(start=start, end=end, a=pairs[0][0], b=pairs[0][1]))
        # What a cause is said to do to its effect is no trend.
        use([mark, *clause.having(*COMPARATIVES)])
    elif named and not mark.has("filler") and (joints or not mark.precedes("figure", within=3)):
        clause.claims.append(Unclear(start=start, end=end, why="The data does not say what causes what."))


def _is_causal(mark: Mark, context: ReadingContext) -> bool:
    """A word for causing, or a verb of change that has a metric for its object and something else for its subject."""
    if mark.has("causality"):
        return not mark.after() and bool(mark.follows("be", within=2))
    if mark.has("making"):
        has_effect = mark.precedes("metric", "measure", *COMPARATIVES, within=3) and not mark.precedes("figure")
        return bool(has_effect and having(mark.before(), "metric", "pronoun", *COMPARATIVES))
    if mark.has("cause"):
        return bool(mark.before() or mark.has("-ing", "-s", "-ed") or mark.words[1:] or mark.precedes("metric"))
    effect = mark.precedes("metric", within=3 if mark.has("moving") else 1)
    if not effect or not mark.has("transitive", "moving") or mark.has(*COMPARATIVES) or mark.precedes("=in"):
        return False
    agents = set(context.named_in(mark.before())) - set(effect.metrics)
    return bool(agents or (mark.text.endswith("s") and mark.before())) and not mark.follows("preposition", "and")
