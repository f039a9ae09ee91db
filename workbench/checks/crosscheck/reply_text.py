"""What can be told from a reply's words alone: overlap, key phrases, claims, and how sure it sounds."""

import re
from typing import NamedTuple

from workbench.checks.text.normal import plain
from workbench.checks.text.words import sentences, stems, words

_FILLERS = frozenset(
    """a an the is are was were be been being am do does did has have had will would shall should can could may might
    must it its this that these those there here i we you he she they them his her their our your my me s t d m ll re ve
    of in on at to for from by as with and or so but then also very really quite actually indeed therefore thus hence
    definitely certainly clearly absolutely undoubtedly obviously surely maybe perhaps possibly probably likely
    think believe say guess sure course well answer final called named known which what who
    not no never none neither nor nothing nobody""".split()  # noqa: SIM905
)
NEGATION = re.compile(r"\b(?:not|no|never|none|neither|nothing|nobody|cannot)\b|n't\b", re.IGNORECASE)
_CONTRACTED = re.compile(r"\b(?:cannot|\w+n't)\b", re.IGNORECASE)
# It also splits "understand", which does no harm: both sides of a comparison are split alike.
_NEGATING_PREFIX = re.compile(r"\b(?:un|non-?|in|im|il|ir|dis)(?=[a-z]{4})")
_SURE = re.compile(r"(?<!not )\b(?:definitely|certainly|clearly|absolutely|undoubtedly|without a doubt)\b", re.I)
_HEDGE = re.compile(r"\b(?:might|maybe|perhaps|possibly|probably|unsure|uncertain|not sure|I think|I guess)\b", re.I)
_STRUCTURE = re.compile(r"^[ \t]*+(?:[-*•] |\d++[.)] |#++ |```)", re.MULTILINE)
ASIDE = re.compile(
    r"\A(?:(?:to )?(?:double-)?check|(?:to )?verify|note\b|(?:please )?let me know|(?:I )?hope|confidence|source"
    r"|feel free|good luck|thanks|thank you)"
    r"|\A(?:sure|certainly|of course|okay|ok|(?:great|good) question)\W*\Z|[?:]\Z",
    re.IGNORECASE,
)


class StatedPoint(NamedTuple):
    about: frozenset[str]
    negated: bool


def word_set(text: str) -> frozenset[str]:
    return frozenset(words(text))


def number_set(text: str) -> frozenset[str]:
    return frozenset(word for word in words(text) if word[0].isdigit())


def jaccard(first: frozenset[str], second: frozenset[str]) -> float:
    return len(first & second) / len(first | second) if first or second else 0.0


def content(text: str) -> list[str]:
    """The stems of the words that carry meaning, in order."""
    return stems(" ".join(word for word in words(_CONTRACTED.sub("", plain(text))) if word not in _FILLERS))


def claim(sentence: str) -> StatedPoint:
    bare, prefixes = _NEGATING_PREFIX.subn("", plain(sentence))
    return StatedPoint(frozenset(content(bare)), (prefixes + len(NEGATION.findall(bare))) % 2 == 1)


def key_phrases(text: str) -> dict[StatedPoint, str]:
    """Each sentence, by what it claims, so that word order, endings and filler words do not count."""
    return {found: sentence for sentence in sentences(text) if (found := claim(sentence)).about}


def confidence(text: str) -> float:
    """A text heuristic from 0 to 1 for how sure a reply sounds. It does not come from the model."""
    length = sum(0.1 for threshold in (200, 800) if len(text) > threshold)
    structure = 0.1 if _STRUCTURE.search(text) else 0.0
    tone = 0.1 * (min(len(_SURE.findall(text)), 2) - min(len(_HEDGE.findall(text)), 4))
    return round(0.5 + length + structure + tone, 2)
