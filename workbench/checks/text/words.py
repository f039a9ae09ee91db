"""How a text is cut into words and sentences."""

import re
from collections.abc import Iterable
from functools import lru_cache

import regex

from workbench.checks.text.normal import folded

# These scripts put no spaces between words, so a word may start or end at any character.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--{_UNSPACED}]"
_IN_NUMBER = r"(?<=\d)[.,](?=\d)"
_WORD = regex.compile(rf"(?V1){_UNSPACED}\p{{M}}*|(?:{_LETTER}+|{_IN_NUMBER})+[+#]*")
_INSIDE_WORD = regex.compile(
    rf"(?V1)(?<={_LETTER}|_)(?:{_LETTER}|_)|\p{{M}}|{_IN_NUMBER}|(?<=\d[.,])\d|(?<=(?<!\w)-)\d"
)
_SENTENCE_END = regex.compile(
    r"(?<=[.!?][\"')”’]?)(?<!\b(?:Mrs?|Ms|Dr|Prof|St|vs|e\.g|i\.e|[A-Z])\.)"
    r"(?<!\b(?:Gov|Sen|Rep|Gen|Lt|Sgt|Capt|Rev)\.)(?!(?<=\b(?:Jan|Feb|Aug|Sept?|Oct|Nov|Dec)\.) \d)"
    r"\s++(?!\p{Ll})|\n"
)
_UNSPACED_STOPS = "。！？"
_COUNTED_ALONE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]")
_LONGEST_STEMMED = 40


def words(text: str) -> list[str]:
    """The folded words. A number such as `7,250.5` is one word, and so is each Han character."""
    return _WORD.findall(folded(text))


def stems(text: str) -> list[str]:
    """The words without their English endings."""
    return [word if len(word) > _LONGEST_STEMMED else _stem(word) for word in words(text)]


def count_words(text: str) -> int:
    """As a word processor counts: what stands between spaces, and each Chinese or Japanese character."""
    if text.isascii():
        return len(text.split())
    rest, characters = _COUNTED_ALONE.subn(" ", text)
    if not characters:
        return len(text.split())
    return characters + sum(1 for piece in rest.split() if _WORD.search(piece))


def sentences(text: str) -> list[str]:
    """Each sentence or line that has a word in it, trimmed."""
    for stop in _UNSPACED_STOPS:
        text = text.replace(stop, f"{stop}\n")
    return [part.strip() for part in _SENTENCE_END.split(text) if _WORD.search(part)]


def find_whole(text: str, part: str, start: int = 0) -> int:
    """Where the part first stands without cutting a word or a number, or -1. Give both in one normal form."""
    at = text.find(part, start)
    while at >= 0 and (_INSIDE_WORD.match(text, at) or _INSIDE_WORD.match(text, at + len(part))):
        at = text.find(part, at + 1)
    return at


def any_of(options: Iterable[str]) -> str:
    """A pattern for any of the texts that prefers the longest."""
    return "(?:" + "|".join(map(re.escape, sorted(options, key=lambda option: (-len(option), option)))) + ")"


@lru_cache(maxsize=10_000)
def _stem(word: str) -> str:
    import snowballstemmer  # type: ignore[import-untyped]

    # A stemmer has state, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(word))
