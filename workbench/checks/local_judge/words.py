"""The word lists of `words.toml`, and how texts are cut into words."""

import re
import tomllib
from functools import lru_cache
from importlib.resources import files

import regex
import snowballstemmer  # type: ignore[import-untyped]

DATA = tomllib.loads(files(__package__).joinpath("words.toml").read_text(encoding="utf-8"))
QUOTED = r"""(?<!\w)(?:"[^"]+"|'.+?'|`[^`]+`)(?!\w)"""

_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+[+#]*")
_PLAIN_MARKS = str.maketrans("‘’“”−", "''\"\"-")
_LONGEST_WORD = 40


def phrases(listed: str) -> frozenset[str]:
    return frozenset(phrase.replace("_", " ") for phrase in listed.split())


WORDS = {name: phrases(listed) for name, listed in DATA["words"].items()}


def any_of(options: frozenset[str]) -> str:
    """A pattern that prefers the longest option."""
    return "(?:" + "|".join(map(re.escape, sorted(options, key=lambda option: (-len(option), option)))) + ")"


def uses(text: str, group: str) -> str | None:
    """The first word or phrase of that list in the text."""
    found = re.search(rf"\b{any_of(WORDS[group])}\b", text, re.IGNORECASE)
    return found[0] if found else None


def plain(text: str) -> str:
    return text.translate(_PLAIN_MARKS)


def words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def stems(text: str) -> list[str]:
    return [word if len(word) > _LONGEST_WORD else _stem(word) for word in words(text)]


def has_run(sequence: list[str], run: list[str]) -> bool:
    return bool(run) and f" {' '.join(run)} " in f" {' '.join(sequence)} "


def unquoted(text: str) -> str | None:
    """What is inside, if the text is one quotation."""
    found = re.match(QUOTED, text)
    return text[1:-1] if found and found.end() == len(text) else None


def masked(text: str) -> str:
    """The text at the same length with its quotations blanked, so that their words are not read as grammar."""
    return re.sub(QUOTED, lambda found: "Q" * len(found[0]), text)


def sentences(text: str) -> list[str]:
    ends = r"(?<=[.!?][\"')]?)(?<!\b(?:Mrs?|Ms|Dr|Prof|St|vs|e\.g|i\.e|[A-Z])\.)\s++(?!\p{Ll})|(?<=[。！？])|\n"
    return [part.strip() for part in regex.split(ends, text) if _WORD.search(part)]


@lru_cache(maxsize=10_000)
def _stem(word: str) -> str:
    # A stemmer has state, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(word))
