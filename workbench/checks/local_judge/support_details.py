"""Small changes that the model overlooks: another name, another number, a negation more or less."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

import regex

from workbench.checks.local_judge.support_evidence import content_stems
from workbench.checks.local_judge.vocabulary import WORDS
from workbench.checks.text.normal import plain
from workbench.checks.text.numbers import find_numbers, with_digits

_TOKEN = re.compile(r"(?:(?<![\w%])-(?=\d))?\w+(?:[.,]\d+)*")
_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
_CAPITALISED = regex.compile(r"\p{Lu}\p{L}*")
_NAME = regex.compile(r"(?<=[\p{L}\d,] )\p{Lu}\p{L}+")
"""A word with a capital that no start of a sentence explains."""
_SHORTEST_ABBREVIATION = 3
_SHARE_OF_A_COPY = 0.75
_LONGEST_CHANGE = 2


class KnownDetails:
    """The names and numbers of a context and its question."""

    def __init__(self, text: str) -> None:
        self._stems = set(content_stems(text))
        self._values = {number.value for number in find_numbers(text)}
        self._figures = {figure.lstrip("0") for figure in _FIGURE.findall(text)}
        capitalised = _CAPITALISED.findall(text)
        self._names = {name for name in set(capitalised) if len(name) >= _SHORTEST_ABBREVIATION and content_stems(name)}
        self._initials = "".join(name[0] for name in capitalised)

    def lacking(self, claim: str) -> str:
        """A name or number of the claim that is not among them, if there is one."""
        for number in find_numbers(claim):
            figures = {figure.lstrip("0") for figure in _FIGURE.findall(number.text)}
            is_written = figures and figures <= self._figures
            # "One" is as often a pronoun as a number.
            if number.value not in self._values and not is_written and number.text.lower() != "one":
                return number.text
            claim = claim[: number.start] + "_" * len(number.text) + claim[number.end :]
        in_codes = (figure for figure in _FIGURE.findall(claim) if figure.lstrip("0") not in self._figures)
        return next(in_codes, "") or next((name for name in _NAME.findall(claim) if not self._knows(name)), "")

    def _knows(self, name: str) -> bool:
        """As it is, by its initials, or in a longer or shorter form: `UN`, `Oct`, `Korean`."""
        if set(content_stems(name)) <= self._stems or (name.isupper() and name in self._initials):
            return True
        return any(name.startswith(known) or known.startswith(name) for known in self._names)


def altered_detail(claim: str, originals: Iterable[str]) -> str:
    """How the claim departs from the sentence that it nearly copies, where that is in a name, number or negation."""
    said = _tokens(claim)
    original = max(map(_tokens, originals), key=lambda tokens: _shared(said, tokens))
    matcher = _matcher(said, original)
    changes = matcher.get_opcodes()
    if _shared(said, original) < min(_SHARE_OF_A_COPY * len(said), max(len(said) - _LONGEST_CHANGE, 2)):
        return ""
    for kind, start, end, first, last in changes:
        new, old = said[start:end], original[first:last]
        # A copy may start or stop in the middle of its original.
        if start == 0:
            old = old[-max(len(new), 1) :]
        elif end == len(said):
            old = old[: len(new)]
        if kind == "equal" or max(len(new), len(old)) > _LONGEST_CHANGE:
            continue
        is_swap = any(map(_is_number, new)) and any(map(_is_number, old))
        is_swap |= bool(new and old) and all(map(_is_name, new + old)) and (start > 0 or _is_only_change(changes))
        if is_swap or _is_negated(new) != _is_negated(old):
            return f'It has "{" ".join(new)}" where the context has "{" ".join(old)}".'
    return ""


def _tokens(text: str) -> list[str]:
    spelled_out = re.sub(r"n't\b|(?<=\bcan)not\b", " not", with_digits(plain(text)))
    return _TOKEN.findall(re.sub(r"(?<=\d),(?=\d{3})|(?<=\b[A-Z])\.", "", spelled_out))


def _matcher(said: list[str], original: list[str]) -> SequenceMatcher[str]:
    return SequenceMatcher(None, [word.lower() for word in said], [word.lower() for word in original], autojunk=False)


def _shared(said: list[str], original: list[str]) -> int:
    return sum(block.size for block in _matcher(said, original).get_matching_blocks())


def _is_only_change(changes: Iterable[tuple[str, int, int, int, int]]) -> bool:
    return sum(change[0] in ("replace", "delete") for change in changes) == 1


def _is_number(token: str) -> bool:
    return any(map(str.isdigit, token))


def _is_name(token: str) -> bool:
    return token[0].isupper() and bool(content_stems(token))


def _is_negated(tokens: list[str]) -> bool:
    return any(token.lower() in WORDS["negations"] for token in tokens)
