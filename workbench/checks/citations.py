"""Which passages a text cites: by number, by id or by quoting them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from workbench.checks.text.places import Place
from workbench.checks.text.search import texts_within
from workbench.checks.text.visible import Visible, without_code
from workbench.checks.text.words import find_whole, words
from workbench.document.values import Json, as_list, kind_of, to_text

_ID_KEYS = ("id", "doc_id", "source", "title", "url")
_NOUN = r"(?:passage|source|doc|document|context)s?"
_NUMBERS = r"\d{1,3}(?:(?: ?[-,;&] ?|,? and )\d{1,3}){0,20}"
_LABEL = re.compile(rf"^\s{{0,4}}(?:\[([^\]\n]{{1,80}})\]|{_NOUN} ?(\d{{1,3}}) ?:)", re.IGNORECASE | re.MULTILINE)
_MARK = re.compile(
    r"(?=[\[【psd])(?:[\[【]\^?(?P<inside>[^\[\]【】\n†]{1,200})(?:†[^】\n]{0,80})?[\]】]"
    r"|\b(?:passages?|(?<=\()(?:source|doc|document)s?|(?:(?<=according to )|(?<=see ))(?:source|document))"
    rf" #?(?P<numbers>{_NUMBERS})\b)",
    re.IGNORECASE,
)
_NUMBERED = re.compile(rf"(?:{_NOUN}:? ?#?)?({_NUMBERS})", re.IGNORECASE)
_QUOTATION = re.compile(r'"([^"\n]{1,2000})"|«([^«»]{1,2000})»|^> ?(.+)', re.MULTILINE)
_FEWEST_QUOTED_WORDS = 4


class CitablePassage(NamedTuple):
    names: tuple[str, ...]
    """What it can be cited by, in lower case: its number, then any ids."""
    text: str


class Citation(NamedTuple):
    passage: int | None
    """Its index, or None where what is cited is not there."""
    place: Place
    is_quotation: bool = False


def passages_of(context: Json) -> list[CitablePassage]:
    """The items of a list, the values of an object by their keys, or the labelled stretches of a text."""
    if isinstance(context, dict) and not any(key in context for key in _ID_KEYS):
        context = [{"id": key, "text": item} for key, item in context.items()]
    if isinstance(context, str):
        starts = [label.start() for label in _LABEL.finditer(context)] or [0]
        pieces = [context[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]
        context = [piece for piece in pieces if piece.strip()]
    items = as_list(context)
    return [_passage(item, number) for number, item in enumerate(items, 1) if item is not None]


def named(passages: list[CitablePassage], name: str) -> int | None:
    """The index of the passage with this number or id."""
    name = name.strip().lower()
    return next((index for index, passage in enumerate(passages) if name in passage.names), None)


def citations(written: str, passages: list[CitablePassage]) -> list[Citation]:
    """All that the text cites outside its code."""
    visible = Visible(without_code(written))
    text = visible.text
    found = [*_marks(text, passages), *_bare_ids(text, passages), *_quotations(text, passages)]
    return [citation._replace(place=visible.as_written(*citation.place)) for citation in found]


def _passage(item: Json, number: int) -> CitablePassage:
    ids = []
    if isinstance(item, dict):
        fields = item | item["metadata"] if isinstance(item.get("metadata"), dict) else item
        ids = [to_text(fields[key]) for key in _ID_KEYS if kind_of(fields.get(key)) in ("string", "number")]
    elif isinstance(item, str) and (label := _LABEL.match(item)):
        ids = [label[1] or label[2]]
    names = [Visible(name).text.strip().lower() for name in ids]
    # A passage that has a number of its own is not also cited by its position.
    if not any(re.fullmatch(r"\d{1,3}", name) for name in names):
        names.insert(0, str(number))
    return CitablePassage(tuple(filter(None, names)), " ".join(text for _, text in texts_within(item)))


def _marks(text: str, passages: list[CitablePassage]) -> Iterator[Citation]:
    id_shapes = {_shape(name) for passage in passages for name in passage.names if not name.isdecimal()}
    for mark in _MARK.finditer(text):
        inside = (mark["inside"] or mark["numbers"]).strip().lower()
        if (whole := named(passages, inside)) is not None:
            yield Citation(whole, mark.span())
            continue
        pieces = [inside] if _NUMBERED.fullmatch(inside) else re.split(r" ?[,;] ?", inside)
        for piece in pieces:
            name = re.sub(rf"^{_NOUN}: ?", "", piece)
            if named(passages, name) is not None or _shape(name) in id_shapes:
                yield Citation(named(passages, name), mark.span())
            elif numbered := _NUMBERED.fullmatch(name):
                yield from (Citation(named(passages, str(number)), mark.span()) for number in _numbers(numbered[1]))


def _shape(name: str) -> str:
    """What ids of one family share, as kb-12 and kb-99 do, or faq.md and terms.md."""
    return re.sub(r"\d+", "0", re.sub(r"^[\w/-]+(?=\.[a-z]{2,4}$)", "", name))


def _numbers(listed: str) -> Iterator[int]:
    for first, last in re.findall(r"(\d+)(?: ?- ?(\d+))?", listed):
        yield from range(int(first), int(last or first) + 1) or (int(first), int(last))


def _bare_ids(text: str, passages: list[CitablePassage]) -> Iterator[Citation]:
    """Ids that could be no ordinary word or number count without brackets."""
    # The dotted capital I alone is two characters in lower case, which would move every place after it.
    lower = text.replace("İ", "i").lower()
    for index, passage in enumerate(passages):
        for name in passage.names:
            is_code = " " not in name and re.search(r"[a-z]", name) and re.search(r"[\d_/]|\.\w", name)
            if is_code and (start := find_whole(lower, name)) >= 0:
                yield Citation(index, (start, start + len(name)))


def _quotations(text: str, passages: list[CitablePassage]) -> Iterator[Citation]:
    """Quoted words that no passage has are a false citation only where a mark follows them."""
    quotations = [found for found in _QUOTATION.finditer(text) if len(words(found[0])) >= _FEWEST_QUOTED_WORDS]
    spelled = [_spelled(passage.text) for passage in passages] if quotations else []
    for found in quotations:
        pieces = [_spelled(piece) for piece in _MARK.sub("...", found[0]).split("...") if words(piece)]
        holders = [index for index, passage in enumerate(spelled) if pieces and all(p in passage for p in pieces)]
        yield from (Citation(index, found.span(), True) for index in holders)
        if not holders and re.match(r"[ .,]{0,2}\[\^?\d", text[found.end() : found.end() + 5]):
            yield Citation(None, found.span(), True)


def _spelled(text: str) -> str:
    return f" {' '.join(words(text))} "
