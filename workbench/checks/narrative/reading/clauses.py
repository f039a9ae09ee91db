"""Cutting a sentence into clauses, and telling what each asserts from what it wishes, supposes or denies."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from workbench.checks.narrative.reading.marks import COMPARATIVES, MOVES, STATISTICS, Mark, having, saying
from workbench.checks.narrative.units import days_in

_LINKS = ("related", "loosely_related", "unrelated", "strong", "weak", "moderate")
_PREDICATES = (*MOVES, *STATISTICS, "figure", "be", "related", "cause")


@dataclass(eq=False)
class Clause:
    joints: list[Mark] = field(default_factory=list)
    """The punctuation and conjunctions that open it."""
    marks: list[Mark] = field(default_factory=list)
    topic: tuple[str, ...] = ()
    """The metrics under discussion when it begins."""
    lead: "Clause | None" = None
    """The clause before, if that sets the scene, as an opening phrase does."""

    def having(self, *tags: str) -> list[Mark]:
        return having(self.marks, *tags)

    def setting(self, *tags: str) -> list[Mark]:
        """In it or in its lead."""
        return self.having(*tags) + (self.lead.setting(*tags) if self.lead else [])

    def opens_with(self, *words: str) -> bool:
        return any(joint.text in words for joint in self.joints)

    def before(self, mark: Mark, count: int = 0) -> list[Mark]:
        return self.marks[: self.marks.index(mark)][-count:]

    def after(self, mark: Mark, count: int | None = None) -> list[Mark]:
        return self.marks[self.marks.index(mark) + 1 :][:count]

    def denies(self, mark: Mark) -> bool:
        """Two negations cancel, but "neither ... nor" is one."""
        count = 0
        for earlier in self.before(mark):
            if earlier.text in ("nor", "rather than", "instead of"):
                count = 1
            elif earlier.has("not"):
                count += 1
        return count % 2 == 1

    def span(self, *marks: Mark) -> tuple[int, int]:
        """From the metric or negation before these marks, where that is near."""
        first = min(marks, key=lambda mark: mark.start)
        near = [mark for mark in self.marks if mark.start < first.start][-6:]
        opening = [] if any(mark.used for mark in near) else having(near, "metric", "not")
        return min(mark.start for mark in (*opening, first)), max(mark.end for mark in marks)


def clauses_of(marks: Sequence[Mark]) -> list[Clause]:
    clauses = [Clause()]
    for index, mark in enumerate(marks):
        current = clauses[-1]
        if not _divides(mark, current.marks, marks[index + 1 : index + 12]):
            current.marks.append(mark)
        elif current.marks:
            clauses.append(Clause([mark]))
        else:
            current.joints.append(mark)
    clauses = [clause for clause in clauses if clause.marks]
    for earlier, clause in pairwise(clauses):
        if _sets_scene(earlier) or _gives_its_figure(earlier, clause):
            clause.lead = earlier
    _scope(clauses, question=marks[-1].text == "?")
    return clauses


def _sets_scene(clause: Clause) -> bool:
    """It is short, and has no verb or figure of its own but a length of time."""
    claims = [mark for mark in clause.having(*MOVES, "figure", "be") if not (mark.figure and days_in(mark.figure.unit))]
    return not claims and len(clause.marks) < 9


def _gives_its_figure(earlier: Clause, clause: Clause) -> bool:
    """A figure with no subject or date of its own, as in ", at 950", is for the one date that went before."""
    words = [mark for mark in clause.marks if not mark.has("about", "article") and mark.text not in ("at", "just")]
    is_bare = having(words[:1], "figure") or (having(words[:1], "touch") and having(words[1:2], "figure"))
    is_dated = len(earlier.having("date")) == 1
    return bool(is_bare) and is_dated and not clause.having("date", "against", *COMPARATIVES)


def _divides(mark: Mark, left: Sequence[Mark], right: Sequence[Mark]) -> bool:
    if not mark.has("break", "and", "joint") or not right:
        return mark.has("break")
    if not left:
        return True
    if mark.has("and") or mark.text == ",":
        return not any(joins(mark, left, right) for joins in (_joins_figures, _joins_metrics, _joins_words))
    return not _is_preposition(mark, left, right)


def _is_preposition(mark: Mark, left: Sequence[Mark], right: Sequence[Mark]) -> bool:
    """Some conjunctions can also open a phrase inside a clause."""
    following = next((later for later in right if not later.has("article", "and")), right[0])
    if mark.text in ("–", "-"):
        return left[-1].has("figure") and following.has("figure")
    if mark.text == "with":
        return bool(having(left, *_LINKS)) or not having(left, *_PREDICATES)
    if mark.text in ("as", "so", "yet"):
        return following.has("figure", "steep", *MOVES) or left[-1].has("be", "not", "detect")
    if mark.text in ("since", "after", "before", "until"):
        return right[0].has("date", "recurring")
    return mark.has("against") and bool(having(left, "related"))


def _joins_figures(mark: Mark, left: Sequence[Mark], right: Sequence[Mark]) -> bool:
    """The two ends of a range, or the figures that "respectively" shares out."""
    if not mark.has("and"):
        return right[0].has("respectively")
    opened = saying(left, "between")
    if opened and not having(left[left.index(opened[-1]) :], "and", "date"):
        return True
    return right[0].has("figure", "about", *MOVES) and bool(having(right, "respectively"))


def _joins_words(mark: Mark, left: Sequence[Mark], right: Sequence[Mark]) -> bool:
    """Two adverbs, the parts of a hyphenated name, or two moves that one word denies."""
    one, other = left[-1], right[0]
    are_adverbs = one.has(*_LINKS) and one.text.endswith("ly") and other.text.endswith("ly")
    are_denied = mark.text == "or" and one.has(*MOVES) and other.has(*MOVES) and having(left, "not")
    return mark.has("and") and bool(are_adverbs or are_denied or mark.is_hyphenated)


def _joins_metrics(mark: Mark, left: Sequence[Mark], right: Sequence[Mark]) -> bool:
    """A list of metrics is one subject, or one object."""
    following = [later for later in right if not later.has("article", "and")][:1]
    if not having(left[-3:], "metric") or not having([*following, *right[:3]], "metric"):
        return False
    if not having(left, *_PREDICATES, *COMPARATIVES):
        return mark.has("and") or bool(having(right[:6], "and"))
    return mark.has("and") and all(later.has("metric", "article", "break") for later in right[:3])


def _scope(clauses: Sequence[Clause], question: bool) -> None:
    """Settles which marks are asserted. What is unreal stays so to the end of its clause."""
    unreal = False
    for clause in clauses:
        unreal = (
            question
            or _follows_condition(clauses, clause)
            or _is_supposed(clause)
            or _is_order(clause)
            or (unreal and _goes_on(clause))
        )
        for index, mark in enumerate(clause.marks):
            unreal = unreal or _opens_unreal(clause.marks, index)
            mark.asserted = not unreal
        if unreal and _has_supposed_subject(clause):
            for mark in clause.marks:
                mark.asserted = False


def _follows_condition(clauses: Sequence[Clause], clause: Clause) -> bool:
    """It is what would follow from an opening "if", or what the sentence sets out to contradict."""
    is_result = (
        clause in clauses[1:2] and clauses[0].opens_with("if", "unless") and clauses[0].marks[0].text != "anything"
    )
    return is_result or clause.opens_with("contrary to")


def _goes_on(clause: Clause) -> bool:
    """It has no verb of its own, and so shares the mood of the clause before."""
    return clause.opens_with("and", "or", "by", "with", "before", "until") and not clause.having("be")


def _is_supposed(clause: Clause) -> bool:
    """A condition, a time to come, or a statement that its own last word takes back."""
    first, last = clause.marks[0], clause.marks[-1]
    inverted = first.text in ("should", "had", "were") and not clause.joints
    was_supposed = last.has("unreal") and having(clause.marks[-2:-1], "be") and not clause.opens_with("as")
    taken_back = last.has("refuted") or was_supposed
    return bool(inverted or having([*clause.joints, first], "condition") or clause.setting("future") or taken_back)


def _has_supposed_subject(clause: Clause) -> bool:
    """An action, or something indefinite, that is the subject of a modal verb has not happened."""
    if not (modals := clause.having("unreal")):
        return False
    first, subject = clause.marks[0], clause.before(modals[0])
    is_action = first.words[0].text.endswith("ing") and not first.metrics and not first.has("matching")
    is_indefinite = (first.has("figure") or saying(subject, "a", "an", "any")) and not having(
        subject, "be", "mean", "reach", "detect"
    )
    is_modal = modals[0].text in ("would", "could", "might", "may", "will", "can", "should")
    return is_action or bool(is_indefinite and is_modal)


def _is_order(clause: Clause) -> bool:
    marks = [mark for mark in clause.marks if not mark.has("universal") and mark.text not in ("just", "also", "now")]
    if len(marks) < 2 or not marks[0].has("order") or clause.opens_with("which", "who"):
        return False
    is_noun = marks[1].text == "of" or marks[1].has("be")
    has_no_object = marks[0].has(*MOVES, "start") and marks[1].has("preposition", "start", "end", "steep")
    return not is_noun and not has_no_object


def _opens_unreal(marks: Sequence[Mark], index: int) -> bool:
    mark, earlier, following = marks[index], marks[max(index - 2, 0) : index], marks[index + 1 : index + 3]
    if mark.text == "to" and having(following[:1], "transitive", *MOVES):
        return not having(earlier, "continuing", "hedge", "related", "figure", *MOVES)
    takes_time = mark.has("lasting") and having(following, "figure")
    is_yardstick = mark.has("goal") and having(earlier, "above", "below", "just_above", "just_below")
    return mark.has("unreal") and not takes_time and not is_yardstick
