"""Which language a text is in."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING

import regex

from workbench.checks.local_judge.finding import RuleAnswer
from workbench.checks.local_judge.grammar import QuestionClause
from workbench.checks.local_judge.subjects import Target
from workbench.checks.local_judge.vocabulary import DATA
from workbench.checks.text.places import Place
from workbench.checks.text.visible import without_code
from workbench.checks.text.words import sentences, words

if TYPE_CHECKING:
    from workbench.checks.text.language_detector import LanguageDetector

_CODES = {name: code for code, names in DATA["languages"].items() for name in names.split()}
_IN_LANGUAGE = re.compile(
    r"(?:be|use|respond|reply|answer|write|speak) (?>(?:written|entirely|fully|completely|only|all|in|translated"
    r"|into|to|the(?= \w+ language)) )*(\w+)(?: language)?(?: only)?"
)
_SURE = 0.9
_RULED_OUT = 0.05
_FEWEST_LETTERS = 8
_FEWEST_FOR_A_VERDICT = 16
_FEWEST_FOR_A_SENTENCE = 32
_FOREIGN_SHARE = 0.2
_TEXTS_AT_ONCE = 64
_NOT_LATIN = regex.compile(r"[^\P{L}\p{Latin}]+")
_ASCII = re.compile(r"[\x00-\x7f]+")
_ASCII_MARKS = bytes(code for code in range(128) if not chr(code).isalpha())
_ADDRESS = re.compile(r"(?<!\S)\S*?(?:://|@)\S*")


def language(clause: QuestionClause, target: Target) -> RuleAnswer | None:
    match = _IN_LANGUAGE.fullmatch(clause.predicate.lower())
    if not match or match[1] not in _CODES or target.how == "unknown":
        return None
    # "The nationality is French" and {"language": "French"} are about a value, not about its spelling.
    if " in " not in clause.predicate and (target.how != "whole" or match[1] in words(target.text)):
        return None
    code, by = _CODES[match[1]], "language detector"
    text = target.text.lower() if target.text.isupper() else target.text  # Capitals mislead the detector.
    if _size(text) < _FEWEST_LETTERS:
        return RuleAnswer(None, "The text is too short to tell its language.", by)
    (chances,) = _chances([text])
    best = max(chances, key=lambda each: chances[each])
    why = f"The text looks most like {language_name(best)} ({chances[best]:.0%})."
    parts = list(_chances_by_sentence(text))
    if chances[code] >= _SURE:
        mixed = any(_rules_out(part, code) for part in parts)
        return RuleAnswer(None, "The text seems to mix languages.", by) if mixed else RuleAnswer(True, why, by)
    partly = clause.negated and any(part[code] >= _SURE for part in parts)
    return RuleAnswer(False if chances[code] < _RULED_OUT and not partly else None, why, by)


def language_name(code: str) -> str:
    """Its name in English."""
    return str(DATA["languages"][code].split()[0].title())


def written_in(text: str, code: str) -> tuple[str, list[Place]] | None:
    """`code` if the prose is in that language, or else another's code. It is None where that cannot be told.

    Where only some sentences are in the other language, their places come with it.
    """
    prose = without_code(text)
    if "@" in prose or "://" in prose:
        prose = _ADDRESS.sub(lambda address: " " * len(address[0]), prose)
    if (size := _size(prose)) < _FEWEST_FOR_A_VERDICT:
        return None
    (whole,) = _chances([_main_script(prose)])
    if _rules_out(whole, code):
        return max(whole, key=whole.__getitem__), []
    places: list[tuple[int, int]] = []
    other, end = code, 0
    # The letters that are foreign or still unread.
    in_doubt = size
    sized = [(sentence, _size(sentence)) for sentence in sentences(prose)]
    readings = _chances(_main_script(sentence) for sentence, letters in sized if letters >= _FEWEST_FOR_A_SENTENCE)
    for sentence, letters in sized:
        start = prose.index(sentence, end)
        end = start + len(sentence)
        if letters >= _FEWEST_FOR_A_SENTENCE and _rules_out(chances := next(readings), code):
            other = other if places else max(chances, key=chances.__getitem__)
            places.append((start, end))
        else:
            in_doubt -= letters
        if in_doubt <= _FOREIGN_SHARE * size:
            break
    if sum(_size(prose[start:end]) for start, end in places) > _FOREIGN_SHARE * size:
        return other, places
    return (code, []) if whole[code] >= _SURE else None


def is_foreign(text: str) -> bool:
    """Whether some sentence is clearly not English."""
    return any(_rules_out(part, "en") for part in _chances_by_sentence(text))


def _rules_out(chances: dict[str, float], code: str) -> bool:
    return chances[code] < _RULED_OUT and max(chances.values()) >= _SURE


def _main_script(text: str) -> str:
    """Capitals mislead the detector, and so does one word in another script, which outweighs a whole sentence."""
    latin = text if text.isascii() else _NOT_LATIN.sub("", text)
    main = latin if latin == text or 2 * _size(latin) > _size(text) else text
    return main.lower() if main.isupper() else main


def _chances_by_sentence(text: str) -> Iterator[dict[str, float]]:
    return _chances(sentence for sentence in sentences(text) if _size(sentence) >= _FEWEST_LETTERS)


def _chances(texts: Iterable[str]) -> Iterator[dict[str, float]]:
    """For each text in turn. They are read a batch at a time, so a caller that stops early spares the rest."""
    unread = iter(texts)
    while batch := list(islice(unread, _TEXTS_AT_ONCE)):
        for chances in _detector().chances(batch):
            # A short Hindi text shares its chance with the rarer languages of its script.
            if chances["hi"] > max(chances["mr"], chances["ne"]):
                chances["hi"] += chances["mr"] + chances["ne"]
            yield chances


def _size(text: str) -> int:
    """Its letters in bytes, so that a Chinese character counts for more than a Latin one."""
    size = len(text.encode("ascii", "ignore").translate(None, _ASCII_MARKS))
    if not text.isascii():
        size += len("".join(filter(str.isalpha, _ASCII.sub("", text))).encode())
    return size


@cache
def _detector() -> "LanguageDetector":
    from workbench.checks.text.language_detector import LanguageDetector

    return LanguageDetector(DATA["languages"])
