"""Claims that a pattern is present, or absent."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from workbench.checks.narrative.claims import Either, Pattern
from workbench.checks.narrative.data import folded_name
from workbench.checks.narrative.lexicon import name_words
from workbench.checks.narrative.names import ideas
from workbench.checks.narrative.reading.clauses import Clause, span_of
from workbench.checks.narrative.reading.context import ReadingContext
from workbench.checks.narrative.reading.marks import COMPARATIVES, MOVES, Mark, having, use

_EDGES = (
    *("article", "be", "preposition", "not", "detect", "and", "joint", "break", "pronoun", "person", "figure"),
    *("hedge", "unreal", "reach", "against", "showing", "sought", "=there", "=also"),
)
_LONGEST_NAME = 5

_Idea = frozenset[str]
Known = list[tuple[str, list[_Idea]]]
"""Each detected pattern, with what each word of its name or alias can stand for."""


def known_patterns(context: ReadingContext) -> Known:
    detected = {folded_name(name): name for name in context.data.patterns or ()}
    spellings = {name: folded for folded, name in detected.items()}
    spellings |= {alias: folded_name(name) for alias, name in context.settings.aliases.items()}
    named = [(detected.get(folded), ideas(name_words(spelling))) for spelling, folded in spellings.items()]
    return [(name, parts) for name, parts in named if name and parts]


def read_patterns(clauses: Sequence[Clause], known: Known, context: ReadingContext) -> None:
    """Of one sentence, since a pattern may be described across its clauses."""
    named = {
        clause: [(name, own) for name, parts in known if (own := _words_for(parts, clause.marks))] for clause in clauses
    }
    for clause in clauses:
        # One word, in a sentence that names a detected pattern, only says what kind of thing that is.
        coined = [found for found in _coined_in(clause, context) if len(found[1]) > 1 or not any(named.values())]
        for name, marks in [*named[clause], *coined]:
            if not any(mark.used for mark in marks):
                _claim(clause, marks, name)
        if not clause.tells(Pattern) and (not clause.previous or clause.having("not", "fruitless")):
            _read_any_pattern(clause)
        clause.claims += [Pattern(start=mark.start, end=mark.end, name="", count=1) for mark in clause.unread("sole")]
    if not any(isinstance(claim, Pattern) and claim.name for clause in clauses for claim in clause.claims):
        _read_described(clauses, known)
    if context.data.patterns is not None and not any(clause.tells(Pattern) for clause in clauses):
        for clause in clauses:
            _read_habit(clause)


def _shape(mark: Mark) -> str:
    """The shape that a move makes."""
    return "spike" if mark.has("up", "max") else "dip" if mark.has("down", "min") else ""


def _meaning(mark: Mark) -> _Idea:
    return _Idea().union(*ideas([*mark.words, *name_words(_shape(mark))]))


def _of_kind(parts: Sequence[_Idea], kind: str) -> list[_Idea]:
    return [part for part in parts if any(key.startswith(f"{kind} ") for key in part)]


def _words_for(parts: Sequence[_Idea], marks: Sequence[Mark]) -> list[Mark]:
    """The marks that have every word of a name or one like it, unless all of them are metrics."""
    meanings = {mark: _meaning(mark) for mark in marks}
    found = [next((mark for mark in marks if meanings[mark] & part), None) for part in parts]
    own = [mark for mark in marks if mark in found]
    return [] if None in found or all(mark.metrics for mark in own) else own


def _read_described(clauses: Sequence[Clause], known: Known) -> None:
    """A detected pattern told in other words: its shape and time, or the rest of its name and no other shape."""
    marks = [mark for clause in clauses for mark in clause.marks if mark.asserted]
    if not having(marks, "detect", "pattern", "recurring", "habitual") or having(marks, "not", "sought", "related"):
        return
    said = _Idea().union(*_of_kind([_meaning(mark) for mark in marks], "shape"))
    for name, parts in known:
        shapes, rest = _of_kind(parts, "shape"), [part for part in parts if not _of_kind([part], "shape")]
        if said and shapes:
            own = _words_for(_of_kind(parts, "time") or rest, marks) if any(shape & said for shape in shapes) else []
        else:
            own = _words_for(rest, marks) if having(marks, "detect", "pattern") else []
        for clause in (clause for clause in clauses if set(own) & set(clause.marks) and not clause.having("figure")):
            clause.claims.append(Pattern(start=marks[0].start, end=own[-1].end, name=name))
            use([*own, *clause.having(*MOVES, *COMPARATIVES, "max", "min")])


def _read_habit(clause: Clause) -> None:
    """A move in the simple present, at a time that comes round, is a pattern."""
    times = [mark for mark in clause.having("recurring") if mark.is_adjunct or mark.follows("every")]
    for move in clause.unread("up", "down", "max", "min")[:1]:
        if times and not move.has("-ed", "-ing") and not clause.having("figure", "not", "related"):
            _claim(clause, sorted([times[0], move], key=lambda mark: mark.start), f"{times[0].text} {_shape(move)}")


def _read_any_pattern(clause: Clause) -> None:
    """A claim that there is some pattern, or none. "No such pattern" denies only one."""
    for mark in clause.unread("pattern")[:1]:
        denied = bool(mark.is_denied or clause.having("fruitless") or clause.later.having("fruitless"))
        is_particular = having(mark.before(3), "=other", "=this", "=that", "=these", "=such") or mark.follows("=the")
        if denied or (clause.having("detect") and not is_particular):
            (start, end), doubt = span_of(mark), "It is not clear which pattern this is about." * bool(is_particular)
            clause.claims.append(Either.of([Pattern(start=start, end=end, name="", negated=denied)], doubt=doubt))
            use(clause.having("detect"))


def _claim(clause: Clause, marks: Sequence[Mark], name: str) -> None:
    """A pattern that was only looked for is claimed to be absent if the search found nothing."""
    last = marks[-1]
    trailing = [word for word in having([*last.after(3), *last.after()[-1:]], "not") if not word.has("=without")]
    denied = bool(last.is_denied or trailing or _is_in_denied_list(clause))
    is_claimed = marks[0].asserted
    if clause.having("sought"):
        is_claimed = denied = any(part.having("fruitless", "not") for part in (clause, clause.later))
    if is_claimed:
        start = span_of(*marks)[0] if denied else marks[0].start
        clause.claims.append(Pattern(start=start, end=last.end, name=name, negated=denied))
    use([*marks, *clause.having("detect")])


def _is_in_denied_list(clause: Clause) -> bool:
    """A denial reaches the items that follow it, if "or" joins them."""
    head = clause.previous if clause.opens_with("=or") or clause.later.opens_with("=or") else None
    while head and not head.having("be", "detect", "not"):
        head = head.previous
    return bool(head and head.marks[-1].is_denied)


def _coined_in(clause: Clause, context: ReadingContext) -> Iterator[tuple[str, list[Mark]]]:
    """The phrases that are put as the name of a pattern. One that only has a metric and a direction is a trend."""
    for mark in clause.having("pattern", *(() if context.data.patterns is None else ("shape", "bump", "detect"))):
        phrase = _phrase(mark)
        words = [word for word in phrase if not word.has("plain", "pattern", "pronoun", "=mid")]
        if any(not word.has("metric", "stand_in", *MOVES) or word.has("bump") for word in words):
            yield " ".join(word.text for word in words), phrase


def _phrase(mark: Mark) -> list[Mark]:
    """The words that name a pattern, if this mark shows that one is being named."""
    modifiers = _run(mark.before()[::-1])[::-1]
    if mark.has("pattern"):
        subject = _run(mark.row)
        is_predicate = len(subject) > 1 and subject[-1].precedes("be", "emerging") and mark not in subject
        if is_predicate and not having(subject, "detector", "record"):
            return subject
        is_of = mark.precedes("=of") and not having(mark.after(2), "=any")
        return [*modifiers, mark, *(_run(mark.after()[1:]) if is_of else [])]
    if not mark.has("bump", "shape"):
        return _thing_detected(mark)
    time = mark.precedes("recurring", within=4)
    if time and all(word.has("plain") for word in modifiers):
        return [mark, time] if time.has("-s") or time.follows("every") or having(modifiers, "habitual") else []
    is_named = having(modifiers, "recurring", "regular", "hyphenated") or (modifiers and having(mark.row, "detect"))
    return [*modifiers, mark] if is_named or mark.has("shape") else []


def _thing_detected(mark: Mark) -> list[Mark]:
    """The subject of a passive verb of finding, or the object of an active or denied one."""
    has_finder = having(mark.before(), "detector")
    if mark.follows("be", within=2) and not (has_finder or mark.has(*MOVES) or mark.precedes("object")):
        named = [word for word in mark.before() if not word.has("be", "not", "article", "=also")]
        named = named if 1 < len(named) <= _LONGEST_NAME else []
    else:
        is_denied = mark.is_denied and not mark.precedes(*MOVES, "metric", "-ing", within=3)
        named = _run(mark.after()) if has_finder or is_denied or mark.words[0].root in ("detect", "flag") else []
    return [] if having(named, "related", "pattern", "shape", "bump", "figure", "mean", "max", "min") else named


def _run(marks: Sequence[Mark]) -> list[Mark]:
    """The words up to the edge of a noun phrase, after any article that opens it."""
    opens = len(marks) > 1 and marks[0].has("article") and marks[0].start < marks[-1].start
    return list(takewhile(lambda mark: not mark.has(*_EDGES), marks[opens : opens + _LONGEST_NAME]))
