"""Users' regular expressions, under a time limit."""

from functools import lru_cache

import regex

from workbench.document.errors import WorkbenchError

SECONDS = 1.0
# The regex package unrolls counted repeats, so nested counts can fill the memory while compiling.
MAX_UNROLLED = 1_000_000
_COUNT = regex.compile(r"(\)?)\{(\d{1,12})")


class PatternError(WorkbenchError):
    pass


class Pattern:
    def __init__(self, source: str, ignore_case: bool = False) -> None:
        self.source = source
        if _unrolled(source) > MAX_UNROLLED:
            raise PatternError(f"The counts in /{source}/ multiply to over {MAX_UNROLLED:,} repeats.")
        try:
            self._compiled = regex.compile(source, regex.IGNORECASE if ignore_case else 0)
        except (regex.error, RecursionError) as error:
            raise PatternError(f"/{source}/ is not a regular expression: {error}.") from None

    def search(self, text: str, whole: bool = False) -> "regex.Match[str] | None":
        try:
            return (self._compiled.fullmatch if whole else self._compiled.search)(text, timeout=SECONDS)
        except TimeoutError:
            raise PatternError(f"/{self.source}/ was stopped after {SECONDS:g} second of searching.") from None

    @property
    def groups(self) -> int:
        return self._compiled.groups

    def every(self, text: str) -> "list[regex.Match[str]]":
        try:
            return list(self._compiled.finditer(text, timeout=SECONDS))
        except TimeoutError:
            raise PatternError(f"/{self.source}/ was stopped after {SECONDS:g} second of searching.") from None


@lru_cache(maxsize=256)
def whole_word(word: str, ignore_case: bool) -> Pattern:
    return Pattern(rf"(?<!\w){regex.escape(word)}(?!\w)", ignore_case)


def _unrolled(source: str) -> int:
    """An upper bound: counts on groups may nest, so they multiply."""
    groups = single = 1
    for closes_group, count in _COUNT.findall(source):
        if closes_group:
            groups *= max(int(count), 1)
        else:
            single = max(single, int(count))
    return groups * single
