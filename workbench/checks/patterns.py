"""Users' regular expressions, under a time limit."""

from collections.abc import Iterable
from functools import lru_cache

import regex

from workbench.checks.text.normal import canonical, folded, plain
from workbench.checks.text.places import Place, as_written
from workbench.checks.text.verbatim import from_code_units
from workbench.document.errors import WorkbenchError

SECONDS = 1.0
# The regex package unrolls counted repeats, so nested counts can fill the memory while compiling.
MAX_UNROLLED = 1_000_000
_PIECE = regex.compile(r"\{(\d{1,12})[\d,]*\}?|\\.|\[\^?\]?(?:\\.|[^\]\\]){0,200}\]|.", regex.DOTALL)
_APOSTROPHE = regex.compile(r"(?<=\w)’(?=\w)(?![^\[]*\])")
# A pattern for "ASCII only" must not be shown the plain spelling.
_BY_CODE = regex.compile(r"\\[xuUN0]|(?i:ascii)|[ !]-~|\(\?[a-z]*a")
_LOOKS_AROUND = regex.compile(r"(?<!\[)\^|\$|\\[AZzBGmM]|\(\?<?[=!]|\(\*")
_LOST_ESCAPES = {"\b": r"\b", "\a": r"\a"}
_LOST_ESCAPE = regex.compile("[\b\a]")
_SLASHED = regex.compile(r"/(?P<body>(?:[^/\\\[]|\\.|\[(?:[^\]\\]|\\.)*\])+)/(?P<flags>[dgimsuy]{0,5})", regex.DOTALL)


class PatternError(WorkbenchError):
    pass


class TextPattern:
    """Searches canonical text. Unless `exact`, what is not found there is looked for in plain typography too.

    With `verbatim`, both the pattern and the text are taken as they are.
    """

    def __init__(self, source: str, ignore_case: bool = False, exact: bool = False, *, verbatim: bool = False) -> None:
        self.source = source
        self._verbatim = verbatim
        if _unrolled(source) > MAX_UNROLLED:
            raise PatternError(f"The counts in /{from_code_units(source)}/ multiply to over {MAX_UNROLLED:,} repeats.")
        written = canonical(source) if exact else _APOSTROPHE.sub("['’]", canonical(source))
        flags = regex.IGNORECASE | regex.FULLCASE if ignore_case else 0
        try:
            self._compiled = regex.compile(source if verbatim else written, flags)
        except (regex.error, RecursionError, ValueError) as error:
            raise PatternError(f"/{from_code_units(source)}/ is not a regular expression: {error}.") from None
        self._ignore_case = ignore_case
        marks = canonical(_APOSTROPHE.sub("", source))
        self._exact = exact or plain(marks) != marks or bool(_BY_CODE.search(source))

    def check(self) -> None:
        """Refuse the spellings that would match nothing, and so always pass under Not."""
        if control := _LOST_ESCAPE.search(self.source):
            escape = _LOST_ESCAPES[control[0]]
            raise PatternError(
                f"The pattern holds a control character, which is what {escape} means between double quotes in YAML. "
                f"Put the pattern in single quotes, or write \\x{ord(control[0]):02x} for the character itself."
            )
        if slashed := _SLASHED.fullmatch(self.source):
            flags = "".join(flag for flag in slashed["flags"] if flag in "ims")
            meant = f"(?{flags}){slashed['body']}" if flags else slashed["body"]
            raise PatternError(
                f"The pattern is between slashes, as in JavaScript. Write {meant} instead, "
                f"or \\{self.source} to match the slashes themselves."
            )

    def search(self, text: str, whole: bool = False) -> "regex.Match[str] | None":
        find = self._compiled.fullmatch if whole else self._compiled.search
        try:
            if text.isascii():
                # The timeout goes by position, since reading a keyword takes longer than most searches.
                return find(text, None, None, None, False, SECONDS)
            for spelling in self._spellings(text):
                if match := find(spelling, timeout=SECONDS):
                    return match
        except TimeoutError:
            raise self._stopped() from None
        return None

    @property
    def found_in_any_text(self) -> bool:
        return not _LOOKS_AROUND.search(self.source) and self.search("") is not None

    @property
    def groups(self) -> int:
        return self._compiled.groups

    def every(self, text: str) -> "list[regex.Match[str]]":
        """The matches in the spelling that has most of them. Their places count in `match.string`."""
        try:
            found = [list(self._compiled.finditer(spelling, timeout=SECONDS)) for spelling in self._spellings(text)]
        except TimeoutError:
            raise self._stopped() from None
        return max(found, key=len)

    def places(self, text: str, whole: bool = False) -> list[Place]:
        """Where it matches in the text as written. A search that is stopped gives none."""
        try:
            first = self.search(text, whole)
            if first is None:
                return []
            matches = [first] if whole else self._compiled.finditer(first.string, timeout=SECONDS)
            spell = next(form for form in (canonical, plain, folded, str) if form(text) == first.string)
            return as_written(text, spell, (match.span() for match in matches))
        except (TimeoutError, PatternError):
            return []

    def _spellings(self, text: str) -> Iterable[str]:
        if self._verbatim:
            return (text,)
        if self._exact:
            return (canonical(text),)
        return dict.fromkeys((canonical(text), plain(text), *([folded(text)] if self._ignore_case else [])))

    def _stopped(self) -> PatternError:
        return PatternError(f"/{from_code_units(self.source)}/ was stopped after {SECONDS:g} second of searching.")


@lru_cache(maxsize=256)
def whole_word(word: str, ignore_case: bool) -> TextPattern:
    return TextPattern(rf"(?<!\w){regex.escape(word)}(?!\w)", ignore_case)


def _unrolled(source: str) -> int:
    """About how many pieces the pattern has once its counts are written out."""
    open_groups, last = [0], 0
    for piece in _PIECE.finditer(source):
        if piece[0] == "(":
            open_groups.append(0)
            continue
        if piece[1]:
            added = last * max(int(piece[1]) - 1, 0)
            last += added
        else:
            added = last = open_groups.pop() if piece[0] == ")" and len(open_groups) > 1 else 1
        open_groups[-1] += added
    return sum(open_groups)
