"""Which language a text is in."""

import lzma
import re
from functools import cache
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import Any

import regex

from workbench.checks.local_judge.finding import RuleAnswer
from workbench.checks.local_judge.grammar import QuestionClause
from workbench.checks.local_judge.subjects import Target
from workbench.checks.local_judge.vocabulary import DATA
from workbench.checks.text.places import Place
from workbench.checks.text.visible import without_code
from workbench.checks.text.words import sentences, words

_CODES = {name: code for code, names in DATA["languages"].items() for name in names.split()}
_IN_LANGUAGE = re.compile(
    r"(?:be|use|respond|reply|answer|write|speak) (?>(?:written|entirely|fully|completely|only|all|in|translated"
    r"|into|to|the(?= \w+ language)) )*(\w+)(?: language)?(?: only)?"
)
_SURE = 0.9
_RULED_OUT = 0.05
_FEWEST_LETTERS = 8
_FEWEST_FOR_A_VERDICT = 16
_FOREIGN_SHARE = 0.2
_NOT_LATIN = regex.compile(r"[^\P{L}\p{Latin}]+")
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
    chances = _chances(text)
    if not chances:
        return RuleAnswer(None, "The text is too short to tell its language.", by)
    best = max(chances, key=lambda each: chances[each])
    why = f"The text looks most like {language_name(best)} ({chances[best]:.0%})."
    parts = [part for part in map(_chances, sentences(text)) if part]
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
    prose = _ADDRESS.sub(lambda address: " " * len(address[0]), without_code(text))
    if (size := _size(prose)) < _FEWEST_FOR_A_VERDICT:
        return None
    whole = _prose_chances(prose)
    if _rules_out(whole, code):
        return max(whole, key=whole.__getitem__), []
    places: list[tuple[int, int]] = []
    other, end = code, 0
    # The letters that are foreign or still unread.
    in_doubt = size
    for sentence in sentences(prose):
        start = prose.index(sentence, end)
        end = start + len(sentence)
        letters = _size(sentence)
        if letters >= 2 * _FEWEST_FOR_A_VERDICT and _rules_out(chances := _prose_chances(sentence), code):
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
    return any(_rules_out(part, "en") for part in map(_chances, sentences(text)) if part)


def _rules_out(chances: dict[str, float], code: str) -> bool:
    return chances[code] < _RULED_OUT and max(chances.values()) >= _SURE


def _prose_chances(text: str) -> dict[str, float]:
    """Capitals mislead the detector, and so does one word in another script, which outweighs a whole sentence."""
    latin = text if text.isascii() else _NOT_LATIN.sub("", text)
    main = latin if latin == text or 2 * _size(latin) > _size(text) else text
    return _chances(main.lower() if main.isupper() else main)


def _chances(text: str) -> dict[str, float]:
    if _size(text) < _FEWEST_LETTERS:
        return {}
    chances = dict(_identifier().rank(text))
    # A short Hindi text shares its chance with the rarer languages of its script.
    if chances["hi"] > max(chances["mr"], chances["ne"]):
        chances["hi"] += chances["mr"] + chances["ne"]
    return chances


def _size(text: str) -> int:
    """Its letters in bytes, so that a Chinese character counts for more than a Latin one."""
    if text.isascii():
        return len(text.encode().translate(None, _ASCII_MARKS))
    return len("".join(filter(str.isalpha, text)).encode())


@cache
def _identifier() -> Any:
    """The library's own loader copies the largest table and keeps every language, which takes twice the memory."""
    import numpy as np
    from py3langid.langid import MODEL_DIR, MODEL_FILE, LanguageIdentifier  # type: ignore[import-untyped]

    with lzma.open(MODEL_DIR / MODEL_FILE) as packed, TemporaryFile() as file:
        copyfileobj(packed, file)
        file.seek(0)
        model = np.load(file)
        kept = np.isin(model["classes"], list(DATA["languages"]))
        return LanguageIdentifier(
            model["ptc"].compress(kept, axis=1),
            model["pc"][kept],
            model["classes"][kept].tolist(),
            memoryview(model["nextmove"]),
            memoryview(model["out_feat"]),
            norm_probs=True,
            tk_row=memoryview(model["nextmove_row"]),
        )
