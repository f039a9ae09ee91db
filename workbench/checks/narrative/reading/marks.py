"""A sentence as a row of marks: figures, dates, metrics, listed phrases and other words.

A mark has the tags that the word lists give it, "=" with its own spelling, and its ending, such as "-ing".
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import get_args

from workbench.checks.narrative.claims import Period, Relation
from workbench.checks.narrative.lexicon import FORMS, GENERIC, METRICS, SYNONYMS, TAGS, Phrases, Word
from workbench.checks.narrative.names import MetricNames, is_agent, is_measure
from workbench.checks.narrative.reading.dates import Calendar
from workbench.checks.narrative.reading.numbers import StatedNumber, figure_at, multiple_at

MOVES = ("up", "down", "flat", "better", "worse", "faster", "slower")
COMPARATIVES = ("more", "less", "nicer", "poorer", "quicker", "tardier")
WAYS = (*(move for move in MOVES if move != "flat"), *COMPARATIVES)
EXTREMES = ("max", "min", "best", "worst", "fastest", "slowest", "superlative")
STATISTICS = (*EXTREMES, "mean", "median", "typical", "sum", "spread")
VERBS = ("be", "modal", "becoming", "reach", "stay", "-ed", *MOVES)

_RELATIONS: tuple[Relation, ...] = get_args(Relation)
_NOUNS = {"aspect", "occasions", "label", "talk", "portion", "apart", "beyond", "plus", "minus", "derived", "periodic"}
_NO_PLURALS = (*VERBS, "article", "preposition", "joint", "every", "caveat", "max", "multiple", "once", "figure")
_ENDING = re.compile(r"(?<=\w\w)(?:ing|(?<!e)ed|ly)$")
_IMPLIED = Phrases(
    (f"{way} {thing}", listed) for way, things in METRICS["implied"].items() for thing, listed in things.items()
)


@dataclass(slots=True, eq=False)
class Mark:
    """One word or phrase, among the others of its clause."""

    words: Sequence[Word]
    tags: set[str]
    metrics: tuple[str, ...] = ()
    figure: StatedNumber | None = None
    periods: tuple[Period, ...] = ()
    """One date, or the two ends of a stretch."""
    used: bool = False
    """It is part of a claim already."""
    asserted: bool = True
    row: Sequence["Mark"] = ()
    text: str = field(init=False)
    start: int = field(init=False)
    end: int = field(init=False)

    def __post_init__(self) -> None:
        self.text = " ".join(word.text for word in self.words)
        self.start, self.end = self.words[0].start, self.words[-1].end

    def has(self, *tags: str) -> bool:
        return not self.tags.isdisjoint(tags)

    def before(self, count: int = 0) -> Sequence["Mark"]:
        return self.row[: self.row.index(self)][-count:]

    def after(self, count: int | None = None) -> Sequence["Mark"]:
        return self.row[self.row.index(self) + 1 :][:count]

    def follows(self, *tags: str, within: int = 1) -> "Mark | None":
        """The nearest earlier mark with one of these tags. Articles and adverbs do not count as distance."""
        return _nearest(reversed(self.before()), tags, within)

    def precedes(self, *tags: str, within: int = 1) -> "Mark | None":
        """As `follows`, the other way."""
        return _nearest(self.after(), tags, within)

    @property
    def number(self) -> StatedNumber:
        """Of a mark that is known to be a figure or a multiple."""
        assert self.figure
        return self.figure

    @property
    def is_denied(self) -> bool:
        """Two negations cancel, but "neither ... nor" is one."""
        negations = having(self.before(), "not")
        return len(negations) % 2 == 1 or bool(having(negations[-1:], "=nor", "=rather than", "=instead of"))

    @property
    def is_adjunct(self) -> bool:
        """It stands in a phrase that a preposition opens, and so is not a subject."""
        opening = self.follows("preposition", "against", "spanning", "figure", *VERBS, within=3)
        return bool(opening and opening.has("preposition", "against", "spanning"))


def having(marks: Iterable[Mark], *tags: str) -> list[Mark]:
    return [mark for mark in marks if not mark.tags.isdisjoint(tags)]


def use(marks: Iterable[Mark]) -> None:
    for mark in marks:
        mark.used = True


def has_verb(marks: Sequence[Mark]) -> bool:
    """A known one, or one that a subject such as "you" must have."""
    return bool(having(marks, *VERBS) or having(marks[1:], "showing") or (having(marks[:1], "person") and marks[3:]))


def _nearest(marks: Iterable[Mark], tags: Sequence[str], within: int) -> Mark | None:
    for mark in marks:
        if mark.has(*tags):
            return mark
        within -= not mark.has("article", "-ly", "degree")
        if not within:
            break
    return None


def mark_up(text: str, words: Sequence[Word], names: MetricNames, calendar: Calendar) -> list[Mark]:
    marks: list[Mark] = []
    at = 0
    while at < len(words):
        candidates = [*_dated(text, words, at, calendar), *_named(words, at, names), *_listed(text, words, at)]
        if words[at].text in ("a", "an") and _expects_amount(marks, words[at + 2 : at + 3]):
            candidates = [mark for mark in candidates if not mark.has("rate")]
        candidates.append(Mark(words[at : at + (SYNONYMS.longest(words, at)[0] or 1)], set()))
        # Of two that are equally long, the earlier is meant.
        mark = max(candidates, key=lambda mark: len(mark.words))
        at += len(mark.words)
        mark.tags |= _form_of(mark, text, is_first=not marks)
        if mark.figure:
            _settle_figure(mark, marks, is_before_verb=bool({"be", "stay"} & TAGS.longest(words, at)[1]))
        elif mark.has("=flat") and having(marks[-1:], "figure"):
            mark.tags = {"filler"}
        elif mark.has("aspect") and having(marks[-1:], "metric"):
            marks[-1] = Mark(marks[-1].words, {"unknown", "measure"})
        marks.append(mark)
    return marks


def _expects_amount(earlier: Sequence[Mark], later: Sequence[Word]) -> bool:
    """After a word such as "under" or "took", or before "ago", "a day" is one day, and not each day."""
    is_led = having(earlier[-1:], "than", "mean", "lasting", "=for", "=to", "=by", "=had", *_RELATIONS)
    return bool(is_led or [word for word in later if word.text == "ago"]) and not having(earlier[-3:], "figure")


def _form_of(mark: Mark, text: str, is_first: bool) -> set[str]:
    """The tags that its spelling gives it."""
    first = mark.words[0].text
    tags = {f"={mark.text}", *(f"-{ending}" for ending in _ENDING.findall(first))}
    if first in FORMS and not mark.has("be") and first != "goes":
        tags.add("-ed")
    if re.search(r"[^su]s$", mark.text) and (mark.has("occasions", "bump") or not mark.has(*_NO_PLURALS)):
        tags.add("-s")
    if mark.words[-1].text == "than":
        tags.add("than")
    if text.startswith("-", mark.end):
        tags.add("hyphenated")
    if mark.tags <= _NOUNS and "-ly" not in tags:
        tags |= {"unknown", "measure"} if is_measure(mark.words) and mark.words[0].root not in GENERIC else {"unknown"}
        tags |= {"capital" if is_first else "name"} if text[mark.start].isupper() else set()
    return tags | {"doer"} if is_agent(mark.words) else tags


def _settle_figure(mark: Mark, earlier: list[Mark], is_before_verb: bool) -> None:
    """A figure takes in the word that makes it rough or a bound. After "per" or a name, a number is no figure."""
    last = next((word for word in reversed(earlier[-2:]) if not word.has("article")), None)
    if not last:
        return
    is_named = last.has("label", "name") or (last.has("unknown", "metric") and is_before_verb)
    if last.has("=per") or (is_named and mark.text.isdigit()):
        mark.tags, mark.figure = {"filler"}, None
    elif relations := [relation for relation in _RELATIONS if last.has(relation)]:
        del earlier[earlier.index(last) :]
        mark.tags |= {f"={last.text}", *last.tags & {"spanning", "recent", "than", "beyond"}}
        mark.tags |= {"touch"} if last.has("-ed", "-ing") else set()
        mark.start, mark.figure = last.start, mark.number._replace(relation=relations[0])


def _up_to(end: int, words: Sequence[Word], at: int) -> list[Word]:
    return [word for word in words[at : at + 20] if word.start < end]


def _dated(text: str, words: Sequence[Word], at: int, calendar: Calendar) -> list[Mark]:
    found = calendar.periods_at(text, words, at)
    return [Mark(_up_to(found[1], words, at), {"date"}, periods=found[0])] if found else []


def _named(words: Sequence[Word], at: int, names: MetricNames) -> Iterator[Mark]:
    """A metric, with the direction that a word such as "warmer" gives it."""
    length, implied = _IMPLIED.longest(words, at)
    for way, thing in map(str.split, sorted(implied)):
        if metrics := names.meaning(thing):
            yield Mark(words[at : at + length], {"metric", way}, metrics)
    if not (mention := names.at(words, at)):
        return
    # A listed word is a metric only if it is spelled as one, or is the verb of "crashing less".
    is_listed = TAGS.longest(words, at)[1] & {*MOVES, *STATISTICS, "cause", "joint", "be", "unreal", "related"}
    is_compared = any(word.text in ("more", "less") for word in words[at + 1 : at + 2])
    is_object = words[at - 1].text == "with"
    if mention.literal or mention.length > 1 or is_compared or is_object or not is_listed:
        yield Mark(words[at : at + mention.length], {"metric", "whole" if mention.whole else "part"}, mention.metrics)


def _listed(text: str, words: Sequence[Word], at: int) -> Iterator[Mark]:
    """A multiple, a listed phrase or a figure."""
    (length, tags), counted = _phrase(text, words, at), figure_at(text, words[at])
    if multiple := multiple_at(text, words[at].start):
        own = _up_to(max(multiple[1], words[at + length - 1].end if length else 0), words, at)
        yield Mark(own, {"multiple", *tags & {"up", "down"}}, figure=multiple[0])
    if length and not (counted and tags & {"not", "somewhere"}):
        yield Mark(words[at : at + length], set(tags))
    if counted:
        yield Mark(_up_to(counted[1], words, at), {"figure"}, figure=counted[0])


def _phrase(text: str, words: Sequence[Word], at: int) -> tuple[int, frozenset[str]]:
    """The length and tags of the listed phrase that begins here, short of any words that belong to a figure."""
    length, tags = TAGS.longest(words, at)
    last, following = words[at + length - 1], words[at + length : at + length + 2]
    for index in range(at + 1, at + length):
        if (inner := figure_at(text, words[index])) and inner[1] > last.end:
            return TAGS.longest(words[:index], at)
    has_figure = any(figure_at(text, word) or multiple_at(text, word.start) for word in following)
    # "More than" is a bound only before a figure, and "was over" is a phrase only with none.
    if tags & {"above", "below"}:
        is_too_long = last.text == "than" and not has_figure
    else:
        is_too_long = has_figure and last.text in ("over", "under", "above", "below") and tags.isdisjoint(_RELATIONS)
    return TAGS.longest(words[: at + length - 1], at) if length > 1 and is_too_long else (length, tags)
