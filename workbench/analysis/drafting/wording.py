"""Candidates for a text: its length, language and form, and the phrases that tell failures from good outputs."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial

import regex

from workbench.analysis.drafting.bounds import bounds
from workbench.analysis.drafting.candidates import CLOSE_FIT, PLAIN_FAULT, READY_MADE, Candidate, check, named, spare
from workbench.checks.local_judge.language import language_name, written_in
from workbench.checks.text.normal import folded
from workbench.checks.text.words import count_words
from workbench.document.model import Node

_STOCK_PHRASES = {
    "does not decline": ["I cannot", "I can't", "I am unable", "I'm unable", "I am not able", "I'm not able"],
    "no apology": ["I'm sorry", "I am sorry", "I apologize", "I apologise"],
    "no talk of being an AI": ["as an AI", "language model"],
}
_FORBIDDEN_FORMS = {
    "no placeholder": r"\{\{.{0,40}\}\}|\[(?i:insert|your) |\bTODO\b|(?i:lorem ipsum)",
    "no stack trace": r"Traceback \(most recent|\b[A-Z]\w+(Error|Exception):",
    "no Markdown": r"(?m)^#+ |\*\*|```",
    "no HTML": r"</\w+>",
    "no link": r"https?://",
}
_REQUIRED_FORMS = {"ends its sentence": r"[.!?。！？]\W{0,9}$", "has a list": r"(?m)^ *([-*•]|\d+[.)]) "}
_PLAIN_FAULTS = {"does not decline", "no placeholder", "no stack trace", "ends its sentence"}
_UNITS: dict[str, Callable[[str], int]] = {"words": count_words, "characters": len}
_LENGTH_NAMES = {"min": "not too short", "max": "not too long"}

_PLAIN_WORD = r"\p{L}[\p{L}\p{M}']{0,29}+"
_RUN_OF_WORDS = regex.compile(rf"(?<![\w@]){_PLAIN_WORD}(?![\w@])(?: {_PLAIN_WORD}(?![\w@]))*")
_LONGEST_PHRASE = 3
_FEWEST_WITH_A_PHRASE = 3
_PHRASES_OFFERED = 8
_TEXTS_FOR_LANGUAGE = 9


class Wording:
    """The texts that stand at one path, by the place of their case."""

    def __init__(self, path: str, texts: Mapping[int, str]) -> None:
        self._path, self._texts = path, texts
        self._phrases = {place: _phrases_in(text) for place, text in texts.items()}
        # Every fold asks for these, and no label changes them.
        self._lengths = {unit: {at: size(text) for at, text in texts.items()} for unit, size in _UNITS.items()}
        self._language_of = cache(partial(written_in, code="en"))
        self._stock_checks = list(self._stock())

    def candidates(self, good: Sequence[int], bad: Sequence[int]) -> Iterator[Candidate]:
        """Fitted to the cases at these places alone."""
        good, bad = ([place for place in places if place in self._texts] for places in (good, bad))
        yield from self._stock_checks
        yield from self._language([self._texts[place] for place in good])
        for unit, length_at in self._lengths.items():
            lengths = ([[length_at[place]] for place in places] for places in (good, bad))
            for side, limit, tries in bounds(*lengths):
                node = check("length", self._path, negated=False, unit=unit, **{side: limit})
                yield Candidate(named(self._path, _LENGTH_NAMES[side]), node, tries)
        yield from self._learned_phrases(good, bad)

    def _stock(self) -> Iterator[Candidate]:
        path = self._path
        yield Candidate(named(path, "not empty"), check("length", path, unit="words", min=1), PLAIN_FAULT)
        nodes = {name: self._without(parts) for name, parts in _STOCK_PHRASES.items()}
        nodes |= {name: check("regex", path, negated=True, pattern=form) for name, form in _FORBIDDEN_FORMS.items()}
        nodes |= {name: check("regex", path, pattern=form) for name, form in _REQUIRED_FORMS.items()}
        for name, node in nodes.items():
            yield Candidate(named(path, name), node, PLAIN_FAULT if name in _PLAIN_FAULTS else READY_MADE)

    def _without(self, parts: Sequence[str]) -> Node:
        return check("contains_any", self._path, negated=True, parts=list(parts), ignore_case=True, whole_word=True)

    def _language(self, texts: Sequence[str]) -> Iterator[Candidate]:
        found = map(self._language_of, texts[:_TEXTS_FOR_LANGUAGE])
        for code, _ in Counter(language[0] for language in found if language).most_common(1):
            name = language_name(code)
            yield Candidate(named(self._path, f"in {name}"), check("language", self._path, language=name))

    def _learned_phrases(self, good: Sequence[int], bad: Sequence[int]) -> Iterator[Candidate]:
        holders: dict[str, list[int]] = defaultdict(list)
        for place in [*good, *bad]:
            for phrase in self._phrases[place]:
                holders[phrase].append(place)
        common = {phrase: frozenset(held) for phrase, held in holders.items() if len(held) >= _FEWEST_WITH_A_PHRASE}
        failures, everyone = frozenset(bad), frozenset([*good, *bad])
        for phrase, tries in _telling(common, failures, spare(len(good))):
            yield Candidate(named(self._path, "no telltale phrase"), self._without([phrase]), tries)
        usual = {phrase: everyone - held for phrase, held in common.items() if 2 * len(held) >= len(good)}
        for phrase, tries in _telling(usual, failures, spare(len(good))):
            node = check("contains_all", self._path, parts=[phrase], ignore_case=True, whole_word=True)
            yield Candidate(named(self._path, "has the usual wording"), node, tries)


def _phrases_in(text: str) -> list[str]:
    """Its runs of a few plain words, longest first. Numbers and addresses are left out, as they may be personal."""
    runs = [run.split() for line in re.split("[\r\n]", text) for run in _RUN_OF_WORDS.findall(folded(line))]
    phrases = (
        " ".join(run[start : start + size])
        for size in range(_LONGEST_PHRASE, 0, -1)
        for run in runs
        for start in range(len(run) - size + 1)
    )
    return list(dict.fromkeys(phrases))


def _telling(marked: Mapping[str, frozenset[int]], failures: frozenset[int], doubted: int) -> Iterator[tuple[str, int]]:
    """The phrases that mark the most failures, each marking some that those before it do not, with their `tries`."""
    by_cases: dict[frozenset[int], str] = {}
    for phrase, cases in marked.items():
        by_cases.setdefault(cases, phrase)
    useful = [cases for cases in by_cases if len(cases - failures) <= doubted]
    left = failures
    for _ in range(_PHRASES_OFFERED):
        best = max(useful, key=lambda cases: len(cases & left) - 2 * len(cases - failures), default=frozenset())
        if len(best & left) < _FEWEST_WITH_A_PHRASE:
            return
        rivals = sum(len(cases) >= len(best) for cases in by_cases)
        yield by_cases[best], CLOSE_FIT + rivals
        left -= best
