"""Claims that a pattern is present, or absent."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from workbench.checks.narrative.claims import Pattern
from workbench.checks.narrative.data import folded_name
from workbench.checks.narrative.lexicon import FORMS, name_words
from workbench.checks.narrative.names import ideas
from workbench.checks.narrative.reading.clauses import Clause
from workbench.checks.narrative.reading.context import ReadingContext, is_adjunct
from workbench.checks.narrative.reading.marks import COMPARATIVES, MOVES, Mark, having, saying, unknown

_EDGES = (
    "article",
    "be",
    "preposition",
    "not",
    "detect",
    "and",
    "joint",
    "break",
    "pronoun",
    "figure",
    "hedge",
    "unreal",
)
_LONGEST_NAME = 5

Known = list[tuple[str, list[frozenset[str]]]]


def known_patterns(context: ReadingContext) -> Known:
    detected = {folded_name(name): name for name in context.data.patterns or ()}
    spellings = [(name, name) for name in detected.values()]
    spellings += [
        (detected[folded_name(name)], alias)
        for alias, name in context.settings.aliases.items()
        if folded_name(name) in detected
    ]
    return [(name, parts) for name, spelling in spellings if (parts := ideas(name_words(spelling)))]


def read_patterns(clauses: Sequence[Clause], known: Known, context: ReadingContext) -> None:
    first = len(context.claims)
    named = [list(_detected_in(clause, known)) for clause in clauses]
    for index, clause in enumerate(clauses):
        taken: list[Mark] = []
        # One word, in a sentence that names a detected pattern, only says what kind of thing that is.
        coined = [(name, marks) for name, marks in _coined_in(clause, context) if len(marks) > 1 or not any(named)]
        for name, marks in [*named[index], *coined]:
            if not set(marks) & set(taken):
                taken += marks
                _claim(clauses, index, marks, name, context)
        if not taken and (not index or clause.having("not", "fruitless")):
            _any_pattern(clause, context)
        for mark in clause.having("sole"):
            context.claims += [Pattern(start=mark.start, end=mark.end, name="", count=1)] * mark.asserted
    if not any(isinstance(claim, Pattern) and claim.name for claim in context.claims[first:]):
        _described(clauses, known, context)
    if context.data.patterns is not None and not any(isinstance(claim, Pattern) for claim in context.claims[first:]):
        _habits(clauses, context)


def _habits(clauses: Sequence[Clause], context: ReadingContext) -> None:
    """A move in the simple present, at a time that comes round, is a pattern."""
    for clause in clauses:
        times = [mark for mark in clause.having("recurring") if is_adjunct(clause, mark) or _recurs(clause, mark)]
        moves = [mark for mark in clause.having("up", "down", "max", "min")[:1] if _is_simple_present(clause, mark)]
        if times and moves and not clause.having("figure", "not", "related"):
            moves[0].used = True
            name = f"{times[0].text} {_bump(moves[0]) or moves[0].text}"
            context.claims.append(Pattern(start=clause.marks[0].start, end=clause.marks[-1].end, name=name))


def _recurs(clause: Clause, time: Mark) -> bool:
    return time.text.endswith("s") or bool(having(clause.before(time, 1), "every"))


def _is_simple_present(clause: Clause, mark: Mark) -> bool:
    verb = mark.words[0].text
    is_inflected = verb.endswith(("ed", "ing")) or verb in FORMS
    return mark.asserted and not is_inflected and not having(clause.before(mark), "be")


def _meanings(marks: Sequence[Mark]) -> dict[Mark, frozenset[str]]:
    return {mark: frozenset[str]().union(*ideas([*mark.words, *name_words(_bump(mark))])) for mark in marks}


def _bump(mark: Mark) -> str:
    """The shape that a move makes."""
    return "spike" if mark.has("up") else "dip" if mark.has("down") else ""


def _detected_in(clause: Clause, known: Known) -> Iterator[tuple[str, list[Mark]]]:
    """The detected patterns for which the clause has every word of the name, or one like it."""
    meanings = _meanings(clause.marks) if known else {}
    for name, parts in known:
        found = [next((mark for mark, meaning in meanings.items() if meaning & part), None) for part in parts]
        marks = [mark for mark in clause.marks if mark in found]
        if None not in found and not all(mark.metrics for mark in marks):
            yield name, marks


def _coined_in(clause: Clause, context: ReadingContext) -> Iterator[tuple[str, list[Mark]]]:
    """The phrases that are put as the name of a pattern. One that only has a metric and a direction is a trend."""
    for mark in clause.marks:
        phrase = _phrase(clause, mark, context)
        words = [word for word in phrase if not word.has("plain", "pattern")]
        if any(not word.has("metric", "stand_in", *MOVES) or word.has("bump") for word in words):
            yield " ".join(word.text for word in words), phrase


def _any_pattern(clause: Clause, context: ReadingContext) -> None:
    """A claim that there is some pattern, or none."""
    for mark in clause.having("pattern")[:1]:
        denied = clause.denies(mark) or bool(clause.having("fruitless"))
        particular = saying(clause.before(mark, 3), "other", "this", "that", "the", "these", "such")
        if mark.asserted and (denied or clause.having("detect")) and (clause.having("fruitless") or not particular):
            start, end = clause.span(mark)
            context.claims.append(Pattern(start=start, end=end, name="", negated=denied))


def _described(clauses: Sequence[Clause], known: Known, context: ReadingContext) -> None:
    """A detected pattern told in other words: all that sets its name apart is there, and no opposite shape."""
    marks = [mark for clause in clauses for mark in clause.marks if mark.asserted]
    if (
        not known
        or not having(marks, "detect", "pattern", "recurring")
        or having(marks, "not", "sought", "related", "elsewhen")
    ):
        return
    meanings = _meanings(marks)
    said = frozenset[str]().union(*meanings.values())
    for name, parts in known:
        shapes = [part for part in parts if _shapes(part)]
        telling = [part for part in parts if part not in shapes]
        named = [mark for mark in marks if any(meanings[mark] & part for part in telling)]
        if (
            all(part & said for part in telling)
            and set(named) - set(having(named, "metric"))
            and _fits(shapes, said, marks)
        ):
            for mark in having(marks, *MOVES, *COMPARATIVES):
                mark.used = mark.used or any(
                    mark in clause.marks and set(named) & set(clause.marks) for clause in clauses
                )
            context.claims.append(Pattern(start=marks[0].start, end=named[-1].end, name=name))
            return


def _shapes(idea: frozenset[str]) -> set[str]:
    return {key for key in idea if key.startswith("shape ")}


def _fits(shapes: Sequence[frozenset[str]], said: frozenset[str], marks: Sequence[Mark]) -> bool:
    """The sentence has the pattern's shape, or has none and says that it was detected."""
    if _shapes(said):
        return any(_shapes(shape) & said for shape in shapes)
    return bool(having(marks, "detect", "pattern"))


def _claim(clauses: Sequence[Clause], index: int, marks: Sequence[Mark], name: str, context: ReadingContext) -> None:
    clause = clauses[index]
    for mark in marks:
        mark.used = True
    denied = _is_denied(clause, marks[-1]) or _is_in_denied_list(clauses, index)
    if having(clause.before(marks[0]), "sought"):
        denied = any(later.having("fruitless") for later in clauses[index:])
        if not denied:
            return
    elif not marks[0].asserted or clause.setting("elsewhen"):
        return
    start = clause.span(*marks)[0] if denied else marks[0].start
    context.claims.append(Pattern(start=start, end=marks[-1].end, name=name, negated=denied))


def _is_denied(clause: Clause, last: Mark) -> bool:
    """By a word before the name, or by the verb after it."""
    return clause.denies(last) or any(word.text != "without" for word in having(clause.after(last, 3), "not"))


def _is_in_denied_list(clauses: Sequence[Clause], index: int) -> bool:
    """A denial reaches the items with no verb that follow it, if "or" joins them."""
    head = next((clause for clause in clauses[index::-1] if clause.having("be", "detect", "not")), None)
    if not head or head is clauses[index]:
        return False
    return head.denies(head.marks[-1]) and any(clause.opens_with("or") for clause in clauses[index:])


def _phrase(clause: Clause, mark: Mark, context: ReadingContext) -> list[Mark]:
    """The words that name a pattern, if this mark shows that one is being named."""
    if mark.has("pattern"):
        return _called_a_pattern(clause, mark)
    if context.data.patterns is None or not mark.has("shape", "bump", "detect"):
        return []
    if mark.has("shape"):
        return [*_modifiers(clause, mark), mark]
    return _named_bump(clause, mark) if mark.has("bump") else _thing_detected(clause, mark)


def _called_a_pattern(clause: Clause, mark: Mark) -> list[Mark]:
    """The subject that is said to be a pattern, or else the words around "pattern"."""
    before, after = clause.before(mark), clause.after(mark)
    words = before[1:] if having(before[:1], "article") else before
    subject = _run(words)
    is_predicate = having(words[len(subject) :][:1], "be", "emerging")
    if len(subject) > 1 and is_predicate and unknown(subject) and not having(subject, "detector", "record"):
        return subject
    return [*_modifiers(clause, mark), mark, *(_run(after[1:]) if saying(after[:1], "of") else [])]


def _named_bump(clause: Clause, mark: Mark) -> list[Mark]:
    """A rise or dip is a pattern if it recurs, was detected, or has a hyphenated name."""
    modifiers = _modifiers(clause, mark)
    is_coined = any(word.is_hyphenated for word in modifiers if not word.has("somewhere"))
    is_coined = is_coined or (mark.text == "effect" and bool(unknown(modifiers[-1:])))
    if is_coined or having(modifiers, "recurring", "regular") or (modifiers and clause.having("detect")):
        return [*modifiers, mark]
    habits = [word for word in having(clause.after(mark, 4), "recurring") if _recurs(clause, word)]
    return [mark, habits[0]] if habits else []


def _thing_detected(clause: Clause, mark: Mark) -> list[Mark]:
    """The subject of a passive verb of finding, or the object of an active one."""
    before, after = clause.before(mark), clause.after(mark)
    if mark.has(*MOVES) and not having(before, "detector"):
        return []
    if having(before[-2:], "be") and not having(before, "detector"):
        named = [word for word in before if not word.has("be", "not", "article") and word.text != "also"]
        named = named if 1 < len(named) <= _LONGEST_NAME else []
    elif having(before, "detector") or mark.words[0].root in ("detect", "flag"):
        named = _run(after[1:] if having(after[:1], "article") else after)
    else:
        return []
    return [] if having(named, "related", "pattern", "shape", "bump", "figure", "mean", "max", "min") else named


def _modifiers(clause: Clause, mark: Mark) -> list[Mark]:
    return _run(clause.before(mark)[::-1])[::-1]


def _run(marks: Sequence[Mark]) -> list[Mark]:
    """The words up to the edge of a noun phrase."""
    return list(takewhile(lambda mark: not mark.has(*_EDGES, "reach", "against", "showing"), marks[:_LONGEST_NAME]))
