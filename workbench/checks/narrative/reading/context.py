"""What has been said so far, and which metric and period a predicate belongs to."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import cast

from workbench.checks.narrative.claims import Correlation, Either, Part, Period, Reading, Trend, Unclear, Value
from workbench.checks.narrative.data import Data
from workbench.checks.narrative.lexicon import name_words, split
from workbench.checks.narrative.names import ideas, is_agent, is_measure
from workbench.checks.narrative.reading.clauses import Clause
from workbench.checks.narrative.reading.marks import COMPARATIVES, MOVES, STATISTICS, Mark, having, saying, unknown
from workbench.checks.narrative.series import NAMELESS
from workbench.checks.narrative.settings import Settings

SOMEWHERE = Period(part="somewhere")

_PARTS = ("first_half", "second_half", "middle", "end", "start")
_LASTING = ("who", "despite", "in spite of")


@dataclass
class ReadingContext:
    text: str
    data: Data
    settings: Settings
    named: set[str]
    """The metrics that the text mentions anywhere."""
    claims: list[Reading] = field(default_factory=list)
    topic: tuple[str, ...] = ()
    mentioned: tuple[str, ...] = ()
    """The last two metrics."""
    in_sentence: set[str] = field(default_factory=set)
    """The metrics that this sentence mentions."""
    pair: tuple[str, str] | None = None
    """Of the last correlation."""
    relating: bool = False
    """The last sentence was about that correlation."""
    trends: list[Trend] = field(default_factory=list)
    """Of the last clause that told one."""
    recent: Period | None = None
    """The end of the series that this sentence keeps to."""
    unit: str = ""
    """Of the last figure in this paragraph that had one."""
    is_report: bool = False
    """It is long enough to speak of much that the data does not hold."""
    in_part: bool = False
    """The last heading names a part, another time or a target."""

    @property
    def unnamed(self) -> list[str]:
        """The text may have words of its own for these."""
        return [name for name in self.data.metrics if name not in self.named]

    @property
    def has_series(self) -> bool:
        return any(metric.series for metric in self.data.metrics.values())

    def unclear(self, span: tuple[int, int], why: str) -> None:
        self.claims.append(Unclear(start=span[0], end=span[1], why=why))

    def either(self, readings: Sequence[Trend | Value | Correlation], likely: bool) -> None:
        first = readings[0]
        several = Either(start=first.start, end=first.end, readings=tuple(readings), likely=likely)
        self.claims.append(first if likely and len(readings) == 1 else several)

    def unnamed_subject(self, clause: Clause, mark: Mark, readings: Sequence[Trend | Value]) -> None:
        """A claim whose subject is not recognised may be about the one metric that the text never names."""
        left = [reading for reading in readings if self.unnamed == [reading.metric]]
        ordered = tuple(dict.fromkeys([*left, *readings]))
        is_own_proof = mark.figure and not names_another_measure(clause, mark)
        if left and not is_own_proof:
            self.claims.append(Either(start=left[0].start, end=left[0].end, readings=ordered, needs_figure=True))
        else:
            self.either(ordered, likely=bool(left))

    def begin_paragraph(self) -> None:
        self.relating, self.unit, self.trends = False, "", []
        self.topic = self.topic if len(self.data.names) == 1 else ()

    def candidates(self, clause: Clause) -> list[str]:
        """The metrics that a clause could be about, when its subject is not known."""
        own = [name for mark in clause.having("metric") for name in mark.metrics]
        if not self.unnamed and not (own and clause.having("figure")):
            return []
        if self.named and not own and clause.having("foreign"):
            return []
        return list(dict.fromkeys([*self.unnamed, *own, *clause.topic, *self.mentioned]))

    def follow(self, clauses: Sequence[Clause]) -> None:
        """Gives each clause its topic."""
        self.in_sentence = {name for clause in clauses for mark in clause.marks for name in mark.metrics}
        for clause in clauses:
            clause.topic = self.topic or self._awaited_subject(clause, clauses)
            mentions = clause.having("metric")
            subjects = [mark for mark in mentions if not is_adjunct(clause, mark)]
            for name in (name for mark in mentions for name in self.meant(mark)):
                self.mentioned = (*(known for known in self.mentioned[-2:] if known != name), name)[-2:]
            if subjects or (mentions and (not self.topic or clause is clauses[0])):
                self.topic = self._listed(clause, (subjects or mentions)[0])

    def _awaited_subject(self, clause: Clause, clauses: Sequence[Clause]) -> tuple[str, ...]:
        """An opening such as "far from rising" has the subject of the clause after it."""
        is_opening = clause is clauses[0] and clause.marks[-1].text.endswith("ing") and not unknown(clause.marks)
        subjects = [mark for later in clauses[1:2] for mark in later.having("metric")[:1]]
        return self.meant(subjects[0]) if is_opening and subjects else ()

    def meant(self, mark: Mark) -> tuple[str, ...]:
        """Words that fit several metrics mean the one last spoken of, if any."""
        if len(mark.metrics) == 1:
            return mark.metrics
        return tuple(name for name in self.mentioned if name in mark.metrics)[-1:]

    def subjects(self, clause: Clause, mark: Mark, loose: bool = False) -> tuple[str, ...]:
        """The metrics that a predicate is about. If `loose`, an unknown word for the subject is no obstacle."""
        if mark.metrics:
            return self.meant(mark)
        if any(word.text.startswith("follow") for word in clause.before(mark)) and having(clause.marks[:1], "metric"):
            return self.meant(clause.marks[0])
        if named := _governed_metric(clause, mark) or _metric_before(clause, mark):
            return self._listed(clause, named)
        before, after = clause.before(mark), clause.after(mark)
        if having(before, "all_metrics") and not unknown(before):
            return self.mentioned if having(before, "pair") else tuple(self.data.metrics)
        strangers = [word for word in unknown(before) if not is_adjunct(clause, word)]
        if not mark.figure and not having(before, "pronoun"):
            strangers += having(after[:3], "foreign")
        if (later := having(after, "metric")) and not strangers:
            return self._listed(clause, later[0])
        return self._inherited(clause, mark, strangers, loose)

    def _inherited(self, clause: Clause, mark: Mark, strangers: Sequence[Mark], loose: bool) -> tuple[str, ...]:
        """The subject of a clause that names no metric. `strangers` are the unknown words in its place."""
        only = tuple(self.data.names) if len(self.data.names) == 1 else ()
        if mark.figure and clause.topic and clause.marks[0].text in ("it", "they"):
            return clause.topic
        if only and self._may_name_series(strangers):
            return only
        if having(strangers, "foreign"):
            return ()
        return (clause.topic or only) if loose or not strangers else ()

    def _may_name_series(self, strangers: Sequence[Mark]) -> bool:
        """A series with no name goes by any words, and one with a title by those that the data has."""
        if self.data.names == [NAMELESS]:
            return True
        return bool(self.data.about) and (not strangers or any(map(self.is_in_title, strangers)))

    def is_in_title(self, mark: Mark) -> bool:
        """Whether the data has this word in a name or a description."""
        return mark.words[0].root in self._own_words

    def is_in_a_name(self, mark: Mark) -> bool:
        """Whether a metric's name has this word, or one like it."""
        return any(not self._named_ideas.isdisjoint(idea) for idea in ideas(mark.words[-1:]))

    @cached_property
    def _named_ideas(self) -> frozenset[str]:
        return frozenset[str]().union(*(idea for name in self.data.names for idea in ideas(name_words(name))))

    @cached_property
    def _own_words(self) -> set[str]:
        known = " ".join([self.data.about, *self.data.names, *(self.data.patterns or ())])
        return {word.root for word in split(known)}

    def period(self, clause: Clause, mark: Mark) -> Period | None:
        """None for the whole of the data."""
        if dates := clause.setting("date"):
            return _dated_period(clause, mark, clause.having("date") or dates)
        parts = {
            part for word in clause.setting(*_PARTS) for part in _PARTS if word.has(part) and _is_time(clause, word)
        }
        if {"start", "end"} <= parts or clause.having("overall"):
            return self.recent
        if len(parts) == 1:
            return Period(part=cast(Part, parts.pop()))
        if _is_episode(clause, mark, self) or (self.has_series and clause.setting("lately")):
            return SOMEWHERE
        return self.recent

    def _listed(self, clause: Clause, mark: Mark) -> tuple[str, ...]:
        """With the metrics that "and" joins to it."""
        groups: list[list[Mark]] = [[]]
        joined = False
        for word in clause.marks:
            if word.metrics:
                groups += [] if joined else [[]]
                groups[-1].append(word)
                joined = False
            elif word.has("and", "break") or word.text in ("nor", "as well as"):
                joined = True
            elif word.has("be", "figure", *MOVES, *COMPARATIVES, *STATISTICS):
                groups.append([])
        group = next(group for group in groups if mark in group)
        return tuple(dict.fromkeys(name for word in group for name in self.meant(word)))


def _governed_metric(clause: Clause, mark: Mark) -> Mark | None:
    """The metric that follows an adjective or a noun of change."""
    after = clause.after(mark, 4)
    if not (later := having(after, "metric")):
        return None
    gap = after[: after.index(later[0])]
    if not all(word.has("article") or word.text in ("in", "into", "of") or word.is_content for word in gap):
        return None
    is_noun = saying(gap[:1], "in", "of") and having(clause.before(mark, 3), "article")
    return later[0] if not gap or is_noun or not having(clause.before(mark), "metric") else None


def _metric_before(clause: Clause, mark: Mark) -> Mark | None:
    """The nearest one, unless another measure stands between."""
    before = clause.before(mark)
    if not (earlier := having(before, "metric")):
        return None
    nearest = ([word for word in earlier if not is_adjunct(clause, word)] or earlier)[-1]
    between = having(before[before.index(nearest) + 2 :], "foreign")
    return nearest if all(is_adjunct(clause, word) for word in between) else None


def names_another_measure(clause: Clause, mark: Mark) -> bool:
    """Whether what stands before the mark is about something measurable that the data does not have."""
    before = clause.before(mark)
    if having(before, "metric"):
        return False
    nouns = [word for word in unknown(before) if not is_adjunct(clause, word)]
    return any(is_measure(word.words) for word in nouns)


def names_only_a_doer(clause: Clause) -> bool:
    """The only word of a metric's name is someone who does many things."""
    mentions = clause.having("metric")
    return len(mentions) == 1 and is_agent(mentions[0].words) and not mentions[0].has("whole")


def is_adjunct(clause: Clause, mark: Mark) -> bool:
    """It follows a preposition, and so is not the subject."""
    for word in reversed(clause.before(mark, 4)):
        if word.has("preposition", "against", "spanning") and not word.has("article"):
            return True
        if word.has("be", "metric", "figure", *MOVES):
            break
    return False


def _dated_period(clause: Clause, mark: Mark, dates: Sequence[Mark]) -> Period | None:
    first, last = dates[0].period, dates[-1].period
    assert first and last
    if _is_landmark(clause, mark, dates):
        return SOMEWHERE
    return first if len(dates) == 1 else Period(first=first.first, last=last.last)


def _is_landmark(clause: Clause, mark: Mark, dates: Sequence[Mark]) -> bool:
    """The one date is that of an earlier event, or the one at which a move ended."""
    if dates[0] not in clause.marks:
        lead = clause.lead or Clause()
        is_from_extreme = lead.having("max", "min") and lead.marks[0].has("preposition")
        return bool(is_from_extreme or lead.opens_with("after", "before"))
    arrives = any(word.start < dates[0].start for word in saying(clause.after(mark), "to", "by", "through"))
    return mark.has(*MOVES) and len(dates) == 1 and arrives


def _is_episode(clause: Clause, mark: Mark, context: ReadingContext) -> bool:
    """It is about some times, and does not say which."""
    lead = clause.lead
    is_opening_phrase = lead and (len(lead.marks) < 3 or lead.marks[0].has("preposition", "somewhere", "whenever"))
    words = [*clause.marks, *(lead.marks if lead and is_opening_phrase else ())]
    # A metric such as night_wakings is all about that time.
    other_times = [word for word in having(words, "recurring") if not context.is_in_a_name(word)]
    times = having(words, "somewhere") or other_times
    joints = [joint for joint in having(clause.joints, "somewhere", "whenever", "aside") if joint.text not in _LASTING]
    is_habit = mark.has(*MOVES) and having(clause.before(mark, 1), "whenever")
    return bool(times or joints or is_habit)


def _is_time(clause: Clause, mark: Mark) -> bool:
    """The start is no part of the series where it is only what a change is counted from."""
    if mark not in clause.marks:
        return True
    return not clause.opens_with("since") and not saying(clause.before(mark, 5), "than", "since")
