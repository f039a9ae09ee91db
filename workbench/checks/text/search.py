"""Finding a piece of text, however either of the two is spelled."""

import html
import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from workbench.checks.text.normal import canonical, folded, plain
from workbench.checks.text.places import Place, as_written
from workbench.document.values import Json

_GROUPED = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:,\d{3})+(?!,?\d)")
_EMPHASIS = re.compile(r"(?=[*`_])(?:(?<![\w*`])[*`_]++(?=\w)|(?<=[^\W_]|[.,:!?])[*`_]++(?!\w))")
_ESCAPE = re.compile(r"&#?\w{2,8};|\\u(?![dD][89a-fA-F])[0-9a-fA-F]{4}|\\[-_./#()\[\]!+|$]")
_LINK_OR_TAG = re.compile(r"\[([^\[\]\n]{1,200}+)\]\([^()\s]{0,500}+\)|</?(?:b|i|u|em|strong|code|mark)>|(?<=\n)> ")
_NUMBER_ALONE = re.compile(r"[-$€£¥₹]*\d(?:[\d.,]*\d)?")
_NUMBER_BEFORE = re.compile(r"(?<=\d)|(?<=\d[.,])|(?<=(?<![^\s(\[=:])-)|(?<=(?<![\w.])\.)")
_DIGITS_AFTER = re.compile(r"\d|,\d|\.0*[1-9]")
_DECIMALS_AFTER = re.compile(r"0*[1-9]")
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


def cuts_number(text: str, part: str, start: int) -> bool:
    """Whether the part, at this place, is a piece of a longer number, as `5 days` is in `15 days` and `$15` in `$150`.

    `42kg` and `42.00` have 42 whole. A part such as `Python 3` is no number, and more digits may follow it.
    """
    end = start + len(part)
    if part[0].isdecimal() and _NUMBER_BEFORE.match(text, start):
        return True
    if not _NUMBER_ALONE.fullmatch(part):
        return False
    return bool((_DECIMALS_AFTER if "." in part else _DIGITS_AFTER).match(text, end))


def holds_uncut(text: str, part: str, ignore_case: bool) -> bool:
    """Whether `holds_part` finds the part somewhere that cuts no number."""
    for form in _forms(part, ignore_case, exact=False):
        formed_text, formed_part = _in_form(form, text), form(part)
        places = _occurrences(formed_text, formed_part, whole_word=False)
        if any(not cuts_number(formed_text, formed_part, start) for start, _ in places):
            return True
    return False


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
    # A part that holds an escape asks about that very spelling.
    has_escape = _ESCAPE.search(part)
    if not (has_escape or (part.isascii() and part.replace(" ", "").isalnum())):
        yield _folded_and_unescaped if ignore_case else _plain_and_unescaped
    if " " in part.strip() and not has_escape and _as_phrase(part) == part:
        yield _folded_phrase if ignore_case else _plain_phrase
    if any(map(str.isdigit, part)):
        yield _folded_and_ungrouped if ignore_case else _plain_and_ungrouped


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


def _plain_and_unescaped(text: str) -> str:
    return _plain_and_hyphened(_ESCAPE.sub(_unescaped, text))


def _folded_and_unescaped(text: str) -> str:
    return folded(_plain_and_unescaped(text))


def _unescaped(escape: re.Match[str]) -> str:
    """What Markdown, JSON or HTML wrote so. Tags and double quotes stay escaped, since that makes them safe."""
    spelling = escape[0].removeprefix("\\")
    character = chr(int(spelling[1:], 16)) if spelling[0] == "u" else html.unescape(spelling)
    return escape[0] if character in '<>"' else character


def _plain_phrase(text: str) -> str:
    return _as_phrase(_plain_and_unescaped(text))


def _folded_phrase(text: str) -> str:
    return _as_phrase(_folded_and_unescaped(text))


def _plain_and_ungrouped(text: str) -> str:
    return _GROUPED.sub(lambda number: number[0].replace(",", ""), plain(_GROUPING_SPACE.sub(",", text)))


def _folded_and_ungrouped(text: str) -> str:
    return _plain_and_ungrouped(folded(_GROUPING_SPACE.sub(",", text)))


def _as_phrase(text: str) -> str:
    """Without what may come between a phrase's words unseen: emphasis, a link, more spaces, or the end of a line."""
    return _GAP.sub(" ", _EMPHASIS.sub("", _LINK_OR_TAG.sub(r"\1", text)))


def _stands_whole(text: str, part: str) -> bool:
    from workbench.checks.text.words import find_whole

    return find_whole(text, part) >= 0
