"""What the name of a metric or pattern says: the words that refer to it, and which way is better."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from workbench.checks.narrative.data import Data, folded_name
from workbench.checks.narrative.lexicon import (
    GENERIC,
    METRICS,
    SYNONYMS,
    TAGS,
    Phrases,
    Word,
    base,
    grouped,
    name_words,
    root,
)
from workbench.checks.narrative.settings import Settings
from workbench.checks.narrative.units import SCALES, UNITS

SHAPES, TIMES = grouped(METRICS["shapes"]), grouped(METRICS["times"])

_TRAITS = Phrases((trait, METRICS[trait]) for trait in ("lower_is_better", "higher_is_better", "timed", "paced"))
_LINKS = frozenset({"of", "per", "to", "on", "in", "at", "and", "the", "a", "for", "against"})
_NO_HEADS = frozenset(map(root, METRICS["no_heads"].split()))
_AGENTS = frozenset(map(root, METRICS["agents"].split()))
_LONGEST_MENTION = 8


def better_way(name: str, settings: Settings) -> Literal["up", "down"] | None:
    if folded_name(name) in map(folded_name, settings.lower_is_better):
        return "down"
    if folded_name(name) in map(folded_name, settings.higher_is_better):
        return "up"
    words = name_words(name)
    traits = _TRAITS.within(words)
    if any(word.text in ("free", "resolved", "fixed", "closed", "saved", "avoided", "reduction") for word in words):
        return None
    # In a name with both a good and a bad thing, the bad one is what is counted.
    return "down" if "lower_is_better" in traits else "up" if "higher_is_better" in traits else None


def is_measure(words: Sequence[Word]) -> bool:
    """Whether these name something that people commonly measure, and not someone who does things."""
    return bool(_TRAITS.longest(words, 0)[0] or SYNONYMS.longest(words, 0)[0]) and not is_agent(words)


def is_agent(words: Sequence[Word]) -> bool:
    """Whether this is one word, for someone or something that does many things."""
    return len(words) == 1 and words[0].root in _AGENTS


def faster_way(name: str) -> Literal["up", "down"] | None:
    words = name_words(name)
    traits = _TRAITS.within(words)
    in_time = any("time" in UNITS.get(word.text, {}) for word in words[-1:])
    if in_time and [word.text for word in words[-2:-1]] == ["per"] and "timed" not in traits:
        return "up"
    takes_time = [word.text for word in words[1:2]] == ["to"] and "time" in UNITS.get(words[0].text, {})
    timed = in_time or takes_time or ("timed" in traits and words[-1].text not in ("rate", "pct"))
    return "up" if "paced" in traits and not timed else "down" if timed else None


def _ends_name(words: Sequence[Word], length: int) -> bool:
    """The last word cannot go on with the name that the others begin: it is said again, or is the verb "average"."""
    *earlier, last = words
    if not earlier:
        return length == 1 and last.text in _LINKS
    is_verb = last.root in (root("average"), "total") and earlier[-1].text not in _LINKS
    return is_verb or (last.text not in _LINKS and any(word.root == last.root for word in earlier))


def is_rank(name: str) -> bool:
    return any(word.text in ("rank", "ranking", "position") for word in name_words(name))


def _is_minor(word: Word) -> bool:
    return word.root in GENERIC or word.text in UNITS or word.text in SCALES or word.text.isdigit()


def telling_words(name: str) -> set[str]:
    """The roots of the words that set a name apart."""
    return {word.root for word in name_words(name) if not _is_minor(word)}


class Mention(NamedTuple):
    length: int
    metrics: tuple[str, ...]
    """Several, where the words fit them equally."""
    literal: bool
    """Spelled as in the name, so not to be taken for an ordinary word."""
    whole: bool
    """No word of the name that matters is left out."""


class MetricNames:
    """Finds where a text refers to the data's metrics."""

    def __init__(self, data: Data, settings: Settings) -> None:
        self._words = {name: name_words(name) for name in data.names}
        self._exact, self._weights = Phrases(), dict[str, dict[str, float]]()
        self._compounds = {word.root for words in self._words.values() for word in words if len(word.text) > 5}
        spelling = {folded_name(name): name for name in data.names}
        for alias, name in settings.aliases.items():
            if folded_name(name) in spelling:
                self._exact.add([word.root for word in name_words(alias)], spelling[folded_name(name)])
        for name, words in self._words.items():
            for at, word in enumerate(words):
                minor = _is_minor(word) and not (word.text in UNITS and not telling_words(name))
                self._weigh(word.root, name, 0.3 if minor else 1)
                if not minor:
                    self._weigh(f"^{base(word.text)}", name, 0.7)
                length, things = SYNONYMS.longest(words, at)
                for thing in things:
                    self._weigh(f"~{thing}", name, 0.2 if minor and length == 1 else 0.7)
            for first, second in pairwise(words):
                self._weigh(root(first.text + second.text), name, 1)
            if words and UNITS.get(words[-1].text, {}).keys() & {"celsius", "fahrenheit"}:
                self._weigh("~temperature", name, 0.7)
            if faster_way(name) == "up":
                self._weigh("~speed", name, 0.7)
            initials = "".join(word.text[0] for word in words if word.text not in UNITS)
            if len(initials) > 2:
                self._weigh(f"={initials}", name, 1)

    def _weigh(self, key: str, name: str, weight: float) -> None:
        weights = self._weights.setdefault(key, {})
        weights[name] = max(weight, weights.get(name, 0))

    def meaning(self, thing: str) -> tuple[str, ...]:
        return tuple(self._weights.get(f"~{thing}", self._weights.get(root(thing), {})))

    def at(self, words: Sequence[Word], at: int) -> Mention | None:
        length, aliased = self._exact.longest(words, at)
        if length:
            return Mention(length, tuple(sorted(aliased)), True, True)
        scores: dict[str, float] = {}
        index = end = at
        while index < min(len(words), at + _LONGEST_MENTION):
            length, weights = self._fits(words, index)
            shared = {
                name: scores.get(name, 0) + weight for name, weight in weights.items() if name in scores or end == at
            }
            if not shared or _ends_name(words[at : index + 1], length):
                break
            index += length
            if length > 1 or words[index - 1].text not in _LINKS:
                scores, end = shared, index
        if not scores:
            return None
        best, said = max(scores.values()), {word.text for word in words[at:end]}
        names = tuple(name for name, score in scores.items() if score > best - 0.01)
        whole = tuple(name for name in names if all(word.text in said for word in self._words[name]))
        if best < 0.65 and not whole and (len(names) > 1 or not self._is_head(names[0], words[end - 1])):
            return None
        literal = best >= 1 and any(
            {word.text, f"{word.text}s", f"{word.text}es"} & said for word in self._words[names[0]]
        )
        roots = {word.root for word in words[at:end]}
        telling = telling_words(names[0])
        return Mention(end - at, whole or names, literal, telling <= roots and bool(whole or roots - _AGENTS))

    def _fits(self, words: Sequence[Word], at: int) -> tuple[int, dict[str, float]]:
        # A name may write two words as one.
        joined = "".join(word.text for word in words[at : at + 2])
        adjacent = at + 1 < len(words) and words[at + 1].start == words[at].end + 1 and words[at].text.isalpha()
        if adjacent and root(joined) != words[at].root and root(joined) in self._compounds:
            return 2, self._weights[root(joined)]
        length, things = SYNONYMS.longest(words, at)
        alike = {name: w for thing in sorted(things) for name, w in self._weights.get(f"~{thing}", {}).items()}
        if alike and length > 1:
            return length, dict.fromkeys(alike, float(length))
        if not TAGS.longest(words, at)[0]:
            alike |= self._weights.get(f"^{base(words[at].text)}", {})
        alike |= self._weights.get(words[at].text.removesuffix("s"), {})
        return 1, alike | self._weights.get(words[at].root, {}) | self._weights.get(f"={words[at].text}", {})

    def _is_head(self, name: str, word: Word) -> bool:
        """A test_score can go by "scores", but sleep_hours not by "hours"."""
        own = {own.root for own in self._words[name]}
        return word.root in own and word.root not in _NO_HEADS and word.text not in UNITS


def ideas(words: Sequence[Word]) -> list[frozenset[str]]:
    """For each word of a pattern's name that matters, all that it can stand for."""
    return [
        frozenset(
            {word.root}
            | {f"~{thing}" for thing in SYNONYMS.longest(words, at)[1]}
            | {f"shape {shape}" for shape in SHAPES.longest(words, at)[1]}
            | {f"time {time}" for time in TIMES.longest(words, at)[1]}
        )
        for at, word in enumerate(words)
        if word.text not in _LINKS and word.root not in ("pattern", "effect", "pre", "post")
    ]
