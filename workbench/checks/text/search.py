"""Finding a piece of text, however either of the two is spelled."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from workbench.checks.text.normal import canonical, folded, plain
from workbench.checks.text.places import Place, as_written
from workbench.document.values import Json

_GROUPED = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:,\d{3})+(?!,?\d)")
_EMPHASIS = re.compile(r"(?=[*`])(?:(?<![\w*`])[*`]++(?=\w)|(?<=[\w.,:!?])[*`]++(?!\w))")
# One space between words is as it should be already.
_GAP = re.compile(r"(?=\s)(?! \S)(?:[ \t]++(?:\r?\n[ \t]*+)?|\r?\n[ \t]*+)")
_GROUPING_SPACE = re.compile(r"[\u00a0\u2009\u202f](?<=\d.)(?=\d{3}(?!\d))")


def holds_part(text: str, part: str, ignore_case: bool = False, whole_word: bool = False, exact: bool = False) -> bool:
    """Whether the part is in the text as written or, unless `exact`, once both are spelled plainly."""
    if whole_word and not exact and " " not in plain(part):
        # Made plain, the no-break space that groups a number's digits would cut it in two.
        text = _GROUPING_SPACE.sub(",", text)
    for form in _forms(part, ignore_case, exact):
        formed_text, formed_part = _in_form(form, text), form(part)
        if formed_part in formed_text and (not whole_word or _stands_whole(formed_text, formed_part)):
            return True
    return False


def holds_number(text: str, digits: str) -> bool:
    """Whether the digits are a number of the text, as in `42kg` and `42.00`, and not just a piece of `142`."""
    apart = re.search(rf"(?<![\d.,]){digits}(?:\.0+)?(?![.,]?\d)", folded(text))
    return apart is not None or holds_part(text, digits, whole_word=True)


def holds_verbatim(text: str, part: str, ignore_case: bool, whole_word: bool) -> bool:
    """Whether the part is in the text, character for character. Ignoring case only lowers both, so `ß` is not `ss`."""
    if ignore_case:
        text, part = text.lower(), part.lower()
    return _stands_whole(text, part) if whole_word else part in text


def places_of(text: str, part: str, ignore_case: bool, whole_word: bool, exact: bool) -> list[Place]:
    """Where `holds_part` finds the part."""
    for form in _forms(part, ignore_case, exact):
        if places := as_written(text, form, _occurrences(_in_form(form, text), form(part), whole_word)):
            return places
    return []


def texts_within(value: Json) -> Iterator[tuple[int | None, str]]:
    """Each text in a value, however deep, with the index of the outermost list's item that holds it."""
    if isinstance(value, str):
        yield None, value
    elif isinstance(value, dict):
        for item in value.values():
            yield from texts_within(item)
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from ((index, text) for _, text in texts_within(item))


def _occurrences(text: str, part: str, whole_word: bool) -> Iterator[Place]:
    from workbench.checks.text.words import find_whole

    find = find_whole if whole_word else str.find
    end = 0
    while part and (start := find(text, part, end)) >= 0:
        end = start + len(part)
        yield start, end


def _forms(part: str, ignore_case: bool, exact: bool) -> Iterator[Callable[[str], str]]:
    # A part of marks alone, such as a curly quote, asks about those very marks.
    if exact or not any(map(str.isalnum, part)):
        yield _caseless if ignore_case else canonical
        return
    usual = _folded_and_hyphened if ignore_case else _plain_and_hyphened
    yield usual
    if " " in part.strip() and _as_phrase(part) == part:
        yield lambda text: _as_phrase(usual(text))
    if any(map(str.isdigit, part)):
        spell = folded if ignore_case else plain
        yield lambda text: _GROUPED.sub(lambda number: number[0].replace(",", ""), spell(text))


@lru_cache(maxsize=4)
def _in_form(form: Callable[[str], str], text: str) -> str:
    """One long text is often searched for many parts."""
    return form(text)


def _caseless(text: str) -> str:
    return canonical(text.casefold())


def _plain_and_hyphened(text: str) -> str:
    return plain(text).replace("—", "-")


def _folded_and_hyphened(text: str) -> str:
    return folded(text).replace("—", "-")


def _as_phrase(text: str) -> str:
    """Without what may come between a phrase's words unseen: emphasis, more spaces, or the end of a line."""
    return _GAP.sub(" ", _EMPHASIS.sub("", text))


def _stands_whole(text: str, part: str) -> bool:
    from workbench.checks.text.words import find_whole

    return find_whole(text, part) >= 0
