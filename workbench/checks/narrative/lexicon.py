"""The word lists, and finding their phrases among a text's words."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from importlib.resources import files
from itertools import product
from typing import Any, NamedTuple

from workbench.checks.text.words import stems


def _load(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("words", f"{name}.toml").read_text(encoding="utf-8"))


WORDS = _load("grammar")
for _name in ("trends", "figures", "stance", "relations"):
    WORDS["tags"] |= _load(_name)["tags"]
METRICS = _load("metrics") | _load("synonyms") | _load("units")

FORMS = {form: base for base, forms in WORDS["forms"].items() for form in forms.split()}
# These are no forms of "rate" and "even".
_NOUNS = ("rating", "evening")
# These only end as adverbs and adjectives do.
_VERBS = ("multiply", "rally", "tally", "supply", "reply", "apply", "revive", "derive", "arrive", "survive")
_DERIVED = re.compile(r"(?<=\w{4})(?:i?ness|ments?|[ae]nc[ey]|ity|ful|ive|al|age|i?ers?|iest|y)$")
_INFLECTED = re.compile(r"[aeiouy]\w*(?:ing|(?<!e)ed)$")
_TOKEN = re.compile(
    r"[^\W_]{1,12}?(?=n't)|n't|(?<=\w)'(?:s|re|ve|ll|d|m)\b"
    r"|[^\W_]+(?:(?<=[a-z]\d)\.\d\b)?|(?<= )-+(?= )|[-−+.](?=[$€£.]?\d)(?<!\w.)"
    r"|[,;:()—–!?&~≈<>≤≥±|↑↓→$€£¥₹]",
    re.I,
)


class Word(NamedTuple):
    text: str
    root: str
    start: int
    end: int


@lru_cache(maxsize=20_000)
def root(word: str) -> str:
    """What a word's inflections share. A stemmer alone would also join "relatively" to "related"."""
    if (noun := word.removesuffix("s")) in _NOUNS:
        return noun
    word = FORMS.get(word, word).replace(".", "") or word
    is_derived = word.endswith(("ly", "ive", "al", "ity", "ful")) and word not in _VERBS
    return stems(word)[0] if word.isalpha() and not is_derived else word


@lru_cache(maxsize=20_000)
def base(word: str) -> str:
    """What words derived from one another share, such as "cloud", "cloudy" and "cloudiness"."""
    return root(_DERIVED.sub("", word))


def split(text: str, start: int = 0, end: int | None = None) -> list[Word]:
    found = _TOKEN.finditer(text, start, len(text) if end is None else end)
    return [Word(word := match[0].lower().lstrip("'"), root(word), *match.span()) for match in found]


def name_words(name: str) -> list[Word]:
    """Of a name in snake case, camel case or plain words."""
    return [word for word in split(re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", name)) if word.root.isalnum()]


class Phrases:
    """Phrases with labels, as a tree of their words."""

    def __init__(self, labelled: Iterable[tuple[str, str]] = ()) -> None:
        self.labels: frozenset[str] = frozenset()
        self._next: dict[str, Phrases] = {}
        for label, listed in labelled:
            for phrase in listed.split():
                for keys in _spellings(phrase):
                    self.add(keys, label)

    def add(self, keys: Iterable[str], label: str) -> None:
        node = self
        for key in keys:
            node = node._next.get(key) or node._next.setdefault(key, Phrases())
        node.labels |= {label}

    def longest(self, words: Sequence[Word], at: int) -> tuple[int, frozenset[str]]:
        """The length and labels of the longest phrase that begins there."""
        nodes, length, labels = [self], 0, frozenset[str]()
        for index in range(at, len(words)):
            keys = words[index].root, f"={words[index].text}"
            nodes = [node._next[key] for node in nodes for key in keys if key in node._next]
            if not nodes:
                break
            if found := frozenset[str]().union(*(node.labels for node in nodes)):
                length, labels = index - at + 1, found
        return length, labels

    def within(self, words: Sequence[Word]) -> set[str]:
        return {label for at in range(len(words)) for label in self.longest(words, at)[1]}


def _key(word: str) -> str:
    """A word that is listed in an inflected form means only that form."""
    if word.startswith("="):
        return word
    return f"={word}" if _INFLECTED.search(word) and word not in (*_NOUNS, "reading", "morning") else root(word)


def _spellings(phrase: str) -> Iterator[list[str]]:
    choices = [
        [_key(word) for word in part.removesuffix("?").split("|")] + [""] * part.endswith("?")
        for part in phrase.split("_")
    ]
    return ([key for key in keys if key] for keys in product(*choices))


def grouped(lines: str) -> Phrases:
    """Each line's phrases, labelled with its first."""
    return Phrases((line.split()[0], line) for line in lines.splitlines())


TAGS = Phrases(WORDS["tags"].items())
SYNONYMS = grouped(METRICS["synonyms"])
GENERIC = frozenset(map(root, METRICS["generic"].split()))
