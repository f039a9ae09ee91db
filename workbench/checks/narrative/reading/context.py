"""What a text has spoken of so far, and so which metric a predicate belongs to."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from workbench.checks.narrative.claims import Trend
from workbench.checks.narrative.data import Data
from workbench.checks.narrative.lexicon import GENERIC, name_words
from workbench.checks.narrative.names import ideas
from workbench.checks.narrative.reading.clauses import Clause
from workbench.checks.narrative.reading.marks import COMPARATIVES, MOVES, STATISTICS, VERBS, Mark, has_verb, having
from workbench.checks.narrative.series import NAMELESS
from workbench.checks.narrative.settings import Settings

MOST_GUESSES = 12


class Subject(NamedTuple):
    """The metrics that a predicate is about, or else the `guesses`, of which it may be about one."""

    names: Sequence[str] = ()
    guesses: Sequence[str] = ()
    is_loose: bool = False
    """A word beside the name may make it a part of the metric, or another thing."""
    is_other: bool = False
    """It names something that people measure, and that no metric is known by."""


@dataclass
class ReadingContext:
    """The state of reading one text."""

    data: Data
    settings: Settings
    named: set[str]
    """The metrics that the text mentions anywhere."""
    is_report: bool
    """It is long enough to speak of much that the data does not hold."""
    topic: tuple[str, ...] = ()
    mentioned: tuple[str, ...] = ()
    """The last two metrics."""
    pair: tuple[str, str] | None = None
    """Of the last correlation."""
    is_relating: bool = False
    """The last sentence was about that correlation."""
    trends: list[Trend] = field(default_factory=list)
    """Of the last clause that told one."""
    told: set[str] = field(default_factory=set)
    """The metrics whose trend has been told."""
    is_dated: bool = False
    """The last sentence opened with a date, which may hold for this one too."""
    unit: str = ""
    """Of the last figure in this paragraph that had one."""

    @property
    def unnamed(self) -> list[str]:
        """The text may have words of its own for these."""
        return [name for name in self.data.metrics if name not in self.named][:MOST_GUESSES]

    @cached_property
    def spacings(self) -> list[float]:
        """The days between two values, for each metric that has a series."""
        return [metric.series.spacing for metric in self.data.metrics.values() if metric.series]

    @property
    def has_series(self) -> bool:
        return bool(self.spacings)

    def pairs(self, of: Iterable[str] = (), among: Sequence[str] | None = None) -> list[tuple[str, str]]:
        """The correlated pairs that have all of some metrics, or both of which are among some."""
        pairs = [(pair.a, pair.b) for pair in self.data.correlations if {pair.a, pair.b} >= set(of)]
        return pairs if among is None else [pair for pair in pairs if set(pair) <= set(among)]

    def begin_paragraph(self) -> None:
        self.is_relating, self.is_dated, self.unit, self.trends, self.topic = False, False, "", [], ()

    def follow(self, clauses: Sequence[Clause]) -> None:
        """Gives each clause its topic. An opening such as "after peaking" has the subject of the clause after it."""
        for clause in clauses:
            mentions = clause.having("metric")
            is_waiting = not clause.previous and not clause.having("metric", "unknown", "pronoun")
            awaited = clause.later.having("metric") if is_waiting else []
            clause.topic = self.meant(awaited[0]) if awaited else self.topic
            for name in self.named_in(mentions):
                self.mentioned = (*(known for known in self.mentioned[-2:] if known != name), name)[-2:]
            # In "orders, not returns, fell", the topic stays.
            if mentions and not (clause.previous and clause.marks[0].has("not") and not has_verb(clause.marks)):
                subjects = [mark for mark in mentions if not mark.is_adjunct]
                self.topic = self._listed((subjects or mentions)[0])

    def meant(self, mark: Mark) -> tuple[str, ...]:
        """Words that fit several metrics mean the one that the clause names otherwise, or the last spoken of."""
        if len(mark.metrics) < 2:
            return mark.metrics
        beside = [other.metrics[0] for other in mark.row if len(other.metrics) == 1 and not other.has("whole")]
        return tuple(name for name in (*self.mentioned, *beside) if name in mark.metrics)[-1:]

    def named_in(self, marks: Iterable[Mark]) -> list[str]:
        return list(dict.fromkeys(name for mark in marks for name in self.meant(mark)))

    def knows(self, mark: Mark) -> bool:
        """Whether the data has this word, or one like it, in a metric's name or a description."""
        return any(not self._ideas.isdisjoint(idea) for idea in ideas(mark.words[-1:]))

    @cached_property
    def _ideas(self) -> frozenset[str]:
        texts = self.data.about, *self.data.names
        return frozenset[str]().union(*(idea for text in texts for idea in ideas(name_words(text))))

    def subject(self, clause: Clause, mark: Mark) -> Subject:
        """Of the predicate or figure `mark`."""
        verbs = having(mark.before(), *VERBS) if mark.figure else []
        opening = (verbs[0] if verbs else mark).before()
        strangers = [word for word in having(opening, "unknown") if not word.is_adjunct and not self.knows(word)]
        if mention := _mention_of(mark):
            names = self._listed(mention)
            return Subject(names, () if names else mention.metrics, self._is_loose(mention, mark))
        if having(opening, "all_metrics") and not strangers:
            return Subject(self.mentioned if having(opening, "pair") else tuple(self.data.metrics))
        if self.data.names == [NAMELESS] or (self.data.about and (not strangers or any(map(self.knows, opening)))):
            return Subject(self.data.names[:1])
        if clause.topic and (not strangers or clause.marks[0].has("=it", "=they")):
            return Subject(clause.topic)
        guesses = [*self.named_in(clause.marks), *self.unnamed, *clause.topic, *self.mentioned]
        return Subject((), list(dict.fromkeys(guesses)), is_other=bool(having(strangers[-1:], "measure")))

    def _listed(self, mention: Mark) -> tuple[str, ...]:
        """With the metrics that "and" joins to it."""
        groups: list[list[Mark]] = [[]]
        is_joined = False
        for word in mention.row:
            if word.metrics:
                groups += [] if is_joined else [[]]
                groups[-1].append(word)
                is_joined = False
            elif word.has("and", "break", "=nor", "=as well as"):
                is_joined = True
            elif word.has("be", "figure", *MOVES, *COMPARATIVES, *STATISTICS):
                groups.append([])
        return tuple(self.named_in(next(group for group in groups if mention in group)))

    def _is_loose(self, mention: Mark, mark: Mark) -> bool:
        """It is a doer alone, or has an unknown noun before or after it, as "rooftop temperature" has."""
        if mention.has("doer") and mention.has("part"):
            return not mark.has(*COMPARATIVES) and not mention.precedes("stand_in", "unknown")
        kinds = [word for word in mention.before(1) if not word.follows("be", "person", "=to")]
        if having(kinds, "=s"):
            kinds = having(mention.before(2), "name", "capital")
        heads = [word for word in mention.after(1) if word.precedes("mean", *VERBS)]
        # After a part of a name, an unknown word may stand for the rest.
        heads = [word for word in heads if word.words[0].root not in GENERIC and mention.has("whole")]
        nouns = having([*kinds, *heads], "unknown") + having(mention.after(1), "derived")
        return any(not noun.has("-ed", "doer") and noun is not mark and not self.knows(noun) for noun in nouns)


def _mention_of(mark: Mark) -> Mark | None:
    """The metric that an adjective or a noun of change governs, or else the subject, or else the object."""
    if mark.metrics:
        return mark
    mentions = [word for word in having(mark.row, "metric") if not word.has("base") or mark.has("base")]
    earlier = [word for word in mentions if word.start < mark.start]
    is_noun = mark.follows("article", within=2) and mark.precedes("=in", "=of")
    if (governed := mark.precedes("metric", within=3 if is_noun else 1)) in mentions:
        return governed
    subjects = [word for word in earlier if not word.is_adjunct and not word.has("base")]
    return next(iter([*subjects[::-1], *earlier[::-1], *mentions]), None)
