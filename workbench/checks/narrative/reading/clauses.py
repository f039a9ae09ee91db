"""Cutting a sentence into clauses, and telling what each asserts from what it wishes, supposes or asks."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from workbench.checks.narrative.claims import Reading, first_reading
from workbench.checks.narrative.lexicon import TAGS
from workbench.checks.narrative.reading.marks import (
    COMPARATIVES,
    EXTREMES,
    MOVES,
    STATISTICS,
    VERBS,
    WAYS,
    Mark,
    has_verb,
    having,
)

_LINKS = ("related", "loosely_related", "unrelated", "strong", "weak", "moderate")
_PREDICATES = (*MOVES, *STATISTICS, "figure", "be", "related", "cause")
_TIMING = ("=since", "=after", "=before", "=until")


@dataclass(eq=False)
class Clause:
    """The marks between two joints, and the claims that were read from them."""

    joints: list[Mark] = field(default_factory=list)
    """The punctuation and conjunctions that open it."""
    marks: list[Mark] = field(default_factory=list)
    claims: list[Reading] = field(default_factory=list)
    previous: "Clause | None" = None
    next: "Clause | None" = None
    topic: tuple[str, ...] = ()
    """The metrics under discussion when it begins."""

    def having(self, *tags: str) -> list[Mark]:
        return having(self.marks, *tags)

    def unread(self, *tags: str) -> list[Mark]:
        """Those that are asserted, and part of no claim yet."""
        return [mark for mark in self.having(*tags) if mark.asserted and not mark.used]

    def setting(self, *tags: str) -> list[Mark]:
        """In it or in its lead."""
        return having([*self.lead, *self.marks], *tags)

    def opens_with(self, *tags: str) -> bool:
        return bool(having(self.joints, *tags))

    def tells(self, *kinds: type[Reading]) -> bool:
        return any(isinstance(first_reading(claim), kinds) for claim in self.claims)

    @property
    def earlier(self) -> "Clause":
        """The clause before, or an empty one."""
        return self.previous or Clause()

    @property
    def later(self) -> "Clause":
        return self.next or Clause()

    @property
    def lead(self) -> list[Mark]:
        """The clause before, if that is a phrase with no verb or value, which sets the scene."""
        has_value = any(not mark.has("duration") for mark in self.earlier.having("figure"))
        return [] if has_value or has_verb(self.earlier.marks) else self.earlier.marks

    @property
    def elaborates(self) -> bool:
        """It spells out the clause before, as after a colon or "with", and does not add another to it."""
        return bool(self.previous) and all(joint.has("break", "=with", "=which") for joint in self.joints)

    @property
    def span(self) -> tuple[int, int]:
        return self.marks[0].start, self.marks[-1].end


def span_of(*marks: Mark) -> tuple[int, int]:
    """From the metric or negation before these marks, where that is near."""
    near = min(marks, key=lambda mark: mark.start).before(6)
    opening = [] if any(mark.used for mark in near) else having(near, "metric", "not")
    return min(mark.start for mark in (*opening, *marks)), max(mark.end for mark in marks)


def clauses_of(marks: Sequence[Mark]) -> list[Clause]:
    clauses = [Clause()]
    for index, mark in enumerate(marks):
        current = clauses[-1]
        if not _divides(mark, current.marks, marks[index + 1 : index + 12]):
            current.marks.append(mark)
            mark.row = current.marks
        elif current.marks:
            clauses.append(Clause([mark]))
        else:
            current.joints.append(mark)
    clauses = [clause for clause in clauses if clause.marks]
    for earlier, clause in pairwise(clauses):
        earlier.next, clause.previous = clause, earlier
    for clause in clauses:
        _mark_bases(clause)
        _mark_unreal(clause, is_question=marks[-1].has("=?"))
    return clauses


def _divides(mark: Mark, left: Sequence[Mark], right: Sequence[Mark]) -> bool:
    if not mark.has("break", "and", "joint") or not right:
        return mark.has("break")
    if mark.has("hyphenated") or (mark.has("=which") and having(left[-1:], "=of")):
        return False
    if not left:
        return not (mark.has(*_TIMING) and right[0].has("date"))
    if mark.has("and", "=,"):
        return not any(joins(mark, left, right) for joins in (_joins_figures, _joins_metrics, _joins_words))
    return not _is_preposition(mark, left, right)


def _is_preposition(mark: Mark, left: Sequence[Mark], right: Sequence[Mark]) -> bool:
    """Some conjunctions can also open a phrase inside a clause."""
    if mark.has("=–", "=-"):
        return left[-1].has("figure") and right[0].has("figure")
    if mark.has("=with"):
        return bool(having(left, *_LINKS)) or not having(left, *_PREDICATES)
    if mark.has("=as", "=so", "=yet"):
        return right[0].has("figure", "steep") or left[-1].has("be", "not", "detect") or bool(having(left, "multiple"))
    if mark.has(*_TIMING):
        return right[0].has("date", "recurring") or not having(right, "be", "-ed", "-ing", *MOVES)
    return mark.has("against") and bool(having(left, "related"))


def _joins_figures(mark: Mark, left: Sequence[Mark], right: Sequence[Mark]) -> bool:
    """The two ends of a range, or the figures that "respectively" shares out."""
    if not mark.has("and"):
        return right[0].has("respectively")
    are_extremes = left[-1].has(*EXTREMES) and having(right[:2], *EXTREMES)
    is_open = having(left, "=between", "and")[-1:] == having(left, "=between")[-1:] != []
    return bool(are_extremes or is_open or having(right, "respectively"))


def _joins_words(mark: Mark, left: Sequence[Mark], right: Sequence[Mark]) -> bool:
    """Two adverbs, a word said twice, two moves that one word denies, or a verb and what an aside cuts off from it."""
    one, other = left[-1], right[0]
    if mark.has("=,"):
        closes_aside = any(word.follows("be") for word in having(left[-4:], "=,"))
        return closes_aside or (one.has("be") and bool(having(right[:4], "=,")))
    are_denied = mark.has("=or") and one.has(*WAYS, "figure") and having(left, "not")
    return bool(are_denied or (one.has("-ly") and other.has("-ly")) or one.text == other.text)


def _joins_metrics(mark: Mark, left: Sequence[Mark], right: Sequence[Mark]) -> bool:
    """A list is one subject, and a list of metrics may be one object."""
    if right[0].has("be", "modal", "and"):
        return False
    are_metrics = bool(having(left[-3:], "metric") and having(right[:3], "metric"))
    predicates = [word for word in having(left, *_PREDICATES, "not") if not word.has("=s", "hyphenated")]
    if not predicates and not left[-1].has(*COMPARATIVES) and (are_metrics or not has_verb(left)):
        return mark.has("and") or (are_metrics and bool(having(right[:6], "and")))
    return are_metrics and mark.has("and") and all(later.has("metric", "article", "break") for later in right[:3])


def _mark_bases(clause: Clause) -> None:
    """Tags as "base" what something is counted from or compared with: the words after "from", "than" or a multiple."""
    opener = None if clause.having("be") else next(iter(having(clause.joints, "against", "=since")), None)
    for mark in clause.marks:
        if mark.has("=to") and opener and not opener.has("than", "=as", "against"):
            opener = None
        if opener and len(mark.periods) < 2:
            mark.tags.add("base")
        if _opens_base(mark):
            opener = mark


def _opens_base(mark: Mark) -> bool:
    if mark.has("multiple"):
        return not mark.has("-ed", "-ing") and not mark.precedes("=as", *COMPARATIVES, "=in", "=to")
    if mark.has("=as", "=on"):
        is_after_size = (mark.has("=as") and mark.follows("multiple", within=9)) or (
            mark.follows("figure") and mark.follows("=up", "=down", within=2)
        )
        return bool(is_after_size) and not having(mark.after(), "=as")
    is_opener = mark.has("=from", "=since", "than", "against", "above", "below")
    return is_opener and not mark.has("figure", "spanning", "recent")


def _mark_unreal(clause: Clause, is_question: bool) -> None:
    """What is unreal stays so to the end of its clause, and in a following one that has no verb of its own."""
    goes_on = clause.opens_with("and", "=with", "=before", "=until", "=so", "=as") and not clause.having("be", "-ed")
    is_unreal = is_question or _is_supposed(clause) or _is_order(clause)
    is_unreal |= goes_on and any(not mark.asserted for mark in clause.earlier.marks[-1:])
    for mark in clause.marks:
        is_unreal = (is_unreal and not _is_presupposed(mark)) or _opens_unreal(mark)
        mark.asserted = not is_unreal
    for mark in _supposed_subject(clause):
        mark.asserted = False


def _is_presupposed(mark: Mark) -> bool:
    """Even advice takes "why returns doubled" and "the fall in returns" for facts."""
    if mark.has("=why"):
        return bool(having(mark.after(), "-ed", "be") and having(mark.after(), "metric"))
    move = mark.precedes(*MOVES, within=2) if mark.has("=the") else None
    return bool(move and move.precedes("=in") and move.precedes("metric", within=2))


def _is_supposed(clause: Clause) -> bool:
    """A condition or its result, a time to come, or a statement that its own last word takes back."""
    last, earlier = clause.marks[-1], clause.previous
    is_result = earlier and not earlier.previous and _is_condition(earlier)
    is_taken_back = last.has("refuted") or (last.has("unreal") and last.follows("be"))
    return bool(is_result or _is_condition(clause) or clause.setting("future") or is_taken_back)


def _is_condition(clause: Clause) -> bool:
    first = clause.marks[0]
    is_inverted = first.has("=should", "=had", "=were") and not clause.joints
    return is_inverted or first.has("condition") or clause.opens_with("condition")


def _is_order(clause: Clause) -> bool:
    """It opens with a listed verb of advice, or with a bare word that has an object."""
    marks = [mark for mark in clause.marks if not mark.has("universal", "=just", "=also", "=now")]
    if len(marks) < 2 or (marks[0].has("be") and clause.previous) or having(marks[1:3], "be"):
        return False
    verb, following = marks[:2]
    if verb.has("order") or (verb.has("not") and clause.opens_with("=so do")):
        return not following.has("=of") and not (verb.has(*MOVES) and following.has("preposition"))
    is_bare = verb.has("unknown", "becoming", "range", *MOVES) and not verb.has("-s", "-ed", "-ing", "flat")
    return is_bare and following.has("object") and not clause.having("be", "-ed")


def _opens_unreal(mark: Mark) -> bool:
    if mark.has("=to") and mark.precedes("transitive", *MOVES):
        return not mark.follows("continuing", "hedge", "related", "figure", *MOVES, within=2)
    is_in_a_name = mark.follows("metric") and mark.precedes("and", "related", *VERBS) and not mark.has("modal", "goal")
    takes_time = mark.has("lasting") and mark.precedes("figure", within=2)
    is_yardstick = mark.has("goal") and (mark.has("base") or mark.follows("figure"))
    return mark.has("unreal") and not (takes_time or is_in_a_name or is_yardstick)


def _supposed_subject(clause: Clause) -> Sequence[Mark]:
    """An action, or something indefinite, that could or would do something has not happened."""
    verbs = [mark for mark in clause.having("unreal", "advice") if _is_modal(mark)]
    subject = verbs[0].before() if verbs else ()
    is_fact = having(subject, "mean", "detect", "related") or (having(subject, "be") and not verbs[0].has("advice"))
    return () if is_fact else subject


def _is_modal(mark: Mark) -> bool:
    return mark.has("advice") or "modal" in TAGS.longest(mark.words[:1], 0)[1]
