"""A sentence as a row of marks: figures, dates, metrics, listed phrases and other words."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from workbench.checks.narrative.claims import Period
from workbench.checks.narrative.lexicon import FORMS, METRICS, SYNONYMS, TAGS, Phrases, Word
from workbench.checks.narrative.names import MetricNames
from workbench.checks.narrative.reading.dates import period_at
from workbench.checks.narrative.reading.numbers import StatedNumber, figure_at, multiple_at

MOVES = frozenset({"up", "down", "flat", "better", "worse", "faster", "slower"})
_MOVE_OF = {
    "more": "up",
    "less": "down",
    "nicer": "better",
    "poorer": "worse",
    "quicker": "faster",
    "tardier": "slower",
}
COMPARATIVES = frozenset(_MOVE_OF)
STATISTICS = frozenset(
    {"mean", "median", "typical", "max", "min", "best", "worst", "fastest", "slowest", "superlative", "sum", "spread"}
)

_THEN = re.compile(
    r" (?:(?:it|they|we|you) (?:used to|did|was|were|began|started)|before|ever|at the (?:start|beginning|outset))\b"
)
_SUPERLATIVE = re.compile(r"(?:i|[kmlpdfw]|[cs]h|[ht]t|ss|nn)est$(?<!modest)")
_IMPLIED = Phrases(
    (f"{way} {thing}", listed) for way, things in METRICS["implied"].items() for thing, listed in things.items()
)


@dataclass(slots=True, eq=False)
class Mark:
    words: Sequence[Word]
    tags: frozenset[str] = frozenset()
    metrics: tuple[str, ...] = ()
    figure: StatedNumber | None = None
    period: Period | None = None
    used: bool = False
    """It is part of a claim already."""
    asserted: bool = True
    is_hyphenated: bool = False
    """A hyphen joins it to the next word."""
    text: str = field(init=False)
    start: int = field(init=False)
    end: int = field(init=False)

    def __post_init__(self) -> None:
        self.text = " ".join(word.text for word in self.words)
        self.start, self.end = self.words[0].start, self.words[-1].end

    def has(self, *tags: str) -> bool:
        return not self.tags.isdisjoint(tags)

    @property
    def is_content(self) -> bool:
        """A word that no list explains, such as the name of something that is not in the data."""
        return self.tags <= {
            "foreign",
            "aspect",
            "occasions",
            "label",
            "talk",
            "portion",
            "apart",
            "beyond",
        } and not self.text.endswith("ly")


def having(marks: Iterable[Mark], *tags: str) -> list[Mark]:
    return [mark for mark in marks if not mark.tags.isdisjoint(tags)]


def saying(marks: Iterable[Mark], *texts: str) -> list[Mark]:
    return [mark for mark in marks if mark.text in texts]


def unknown(marks: Iterable[Mark]) -> list[Mark]:
    return [mark for mark in marks if mark.is_content]


def is_noun(mark: Mark) -> bool:
    """An unknown word that does not end as a verb does."""
    return mark.is_content and not mark.text.endswith(("ed", "ing")) and mark.text not in FORMS


def mark_up(text: str, words: Sequence[Word], names: MetricNames, years: range) -> list[Mark]:
    marks: list[Mark] = []
    at = 0
    while at < len(words):
        mark = max(_readings(text, words, at, names, years), key=lambda mark: len(mark.words))
        if not mark.metrics and (multiple := multiple_at(text, mark.start)):
            mark = _as_multiple(mark, words[at : at + 20], *multiple)
        # An aspect of a metric, such as its quality, is another thing.
        if marks and marks[-1].metrics and mark.has("aspect"):
            marks[-1].metrics, marks[-1].tags = (), frozenset({"foreign"})
        if mark.has("figure") and _is_label(text, mark, marks[-2:], TAGS.longest(words, at + 1)[1]):
            mark.tags, mark.figure = frozenset({"filler"}), None
        elif mark.has("figure") and _is_divisor(mark, marks[-3:]):
            mark.tags, mark.figure = frozenset({"rate"}), None
        mark.is_hyphenated = text.startswith("-", mark.end)
        marks.append(mark)
        at += len(mark.words)
    return marks


def _as_multiple(mark: Mark, words: Sequence[Word], figure: StatedNumber, end: int) -> Mark:
    """It keeps the direction that a word such as "doubled" has."""
    own = [word for word in words if word.start < max(end, mark.end)]
    return Mark(own, (mark.tags & MOVES) | {"multiple"}, figure=figure)


def _is_label(text: str, mark: Mark, before: Sequence[Mark], following: frozenset[str]) -> bool:
    """A number is part of a name after a capitalised word or one such as "route", or between a noun and its verb."""
    if not before or not mark.text.isdigit() or text[mark.start - 1] != " ":
        return False
    # The first word of a sentence has a capital anyway.
    is_name = len(before) > 1 and before[-1].is_content and text[before[-1].start : mark.start].istitle()
    is_subject = (is_noun(before[-1]) or before[-1].has("metric")) and not following.isdisjoint({"be", "every"})
    return is_name or is_subject or before[-1].has("label")


def _is_divisor(mark: Mark, before: Sequence[Mark]) -> bool:
    """After a figure, an article and a unit mean "per"."""
    return mark.words[0].text in ("a", "an") and len(mark.words) == 2 and bool(having(before, "figure"))


def _is_amount(words: Sequence[Word], at: int) -> bool:
    """After a word such as "under" or "averaged", an article and a unit are one of it, and not "per"."""
    before = TAGS.longest(words[:at], at - 1)[1] if at else frozenset()
    is_sized = not before.isdisjoint(("about", "just_below", "below", "mean")) or words[at - 1].text == "than"
    return words[at].text in ("a", "an") and is_sized


def _growing(words: Sequence[Word], at: int) -> Mark | None:
    """A comparative that is said twice, or follows "ever", tells a move."""
    said = [word.text for word in words[at : at + 3]]
    length = 3 if said[1:] == ["and", said[0]] else 2 * (said[0] == "ever" and len(said) > 1)
    tags = TAGS.longest(words[: at + length], at + length - 1)[1] if length else frozenset()
    moves = frozenset(_MOVE_OF[tag] for tag in tags & COMPARATIVES)
    return Mark(words[at : at + length], moves) if moves else None


def _phrase(text: str, words: Sequence[Word], at: int) -> tuple[int, frozenset[str]]:
    """The length and tags of the listed phrase that begins here."""
    length, tags = TAGS.longest(words, at)
    # A phrase gives up its last word to a figure that begins there.
    if length > 1 and (inner := figure_at(text, words[at + length - 1])) and inner[1] > words[at + length - 1].end:
        length, tags = TAGS.longest(words[: at + length - 1], at)
    # A comparison with an earlier time is a trend, and no bound.
    if length > 1 and words[at + length - 1].text == "than" and _THEN.match(text, words[at + length - 1].end):
        length, tags = TAGS.longest(words[: at + length - 1], at)
    return length, tags


def _readings(text: str, words: Sequence[Word], at: int, names: MetricNames, years: range) -> Iterable[Mark]:
    """Of two that are equally long, the earlier is meant."""

    def up_to(end: int) -> list[Word]:
        return [word for word in words[at : at + 20] if word.start < end]

    if dated := period_at(text, words, at, years):
        yield Mark(up_to(dated[1]), frozenset({"date"}), period=dated[0])
    length, tags = _phrase(text, words, at)
    for label in sorted(_IMPLIED.longest(words, at)[1]):
        way, thing = label.split()
        if metrics := names.meaning(thing):
            yield Mark(words[at : at + 1], frozenset({"metric", way}), metrics)
    mention = names.at(words, at)
    ordinary = not tags.isdisjoint(MOVES | STATISTICS | {"cause", "joint", "be", "article", "unreal", "related"})
    if mention and (mention.literal or mention.length > 1 or not ordinary) and not words[at].text.isdigit():
        yield Mark(
            words[at : at + mention.length],
            frozenset({"metric", "whole"} if mention.whole else {"metric"}),
            mention.metrics,
        )
    if length and not ("rate" in tags and _is_amount(words, at)):
        yield Mark(words[at : at + length], tags)
    if growing := _growing(words, at):
        yield growing
    if counted := figure_at(text, words[at]):
        # A number after "per" belongs to the unit.
        if at and words[at - 1].text == "per":
            yield Mark(up_to(counted[1]), frozenset({"filler"}))
        else:
            yield Mark(up_to(counted[1]), frozenset({"figure"}), figure=counted[0])
    if _SUPERLATIVE.search(words[at].text):
        yield Mark(words[at : at + 1], frozenset({"superlative"}))
    length, _ = SYNONYMS.longest(words, at)
    yield Mark(words[at : at + (length or 1)], frozenset({"foreign"} if length else ()))
