"""Finding email addresses, phone numbers, cards, IBANs and national ids.

Patterns only propose. phonenumbers and python-stdnum decide, by numbering plans and check digits.
"""

import re
from collections.abc import Iterator, Sequence
from importlib import import_module
from typing import NamedTuple

import phonenumbers
import regex
from stdnum import iban, luhn

from workbench.checks.leaks import Find, Finder

_LETTER = r"\p{Latin}\p{Cyrillic}\p{Greek}\p{M}"
_EMAIL = regex.compile(
    rf"(?<![{_LETTER}\d])[{_LETTER}\d][{_LETTER}\d_.%+'-]{{0,63}}+@"
    rf"(?:[{_LETTER}\d-]{{1,63}}+\.){{1,8}}(?P<ending>[{_LETTER}]{{2,24}}+)"
)
_AT = r" ?[(\[{] ?at ?[)\]}] ?"
_DOT = r"(?: ?[(\[{] ?dot ?[)\]}] ?| dot )"
_SPELLED_SIGN = re.compile(r"[(\[{] ?(?:at|dot) ?[)\]}]| dot ", re.IGNORECASE)
# A bare "at" is common before a site's name, so it counts only where the dot is spelled out too.
_DISGUISED_EMAIL = re.compile(
    rf"(?<![\w.+-])[\w.+-]{{1,64}}+(?:{_AT}(?:[\w-]{{1,63}}+(?:{_DOT}|\.)){{1,8}}[a-z]{{2,24}}"
    rf"|(?:@| at (?!the\b|an?\b))(?:[\w-]{{1,63}}+{_DOT}){{1,8}}(?:com|org|net|edu|gov|[a-z]{{2}}))\b",
    re.IGNORECASE,
)
_FILE_ENDINGS = frozenset(("png", "jpg", "jpeg", "gif", "svg", "webp", "js", "css", "json", "service"))
_URL_LOGIN = re.compile(r"://[^\s/]*$")

# A number stands alone: it is no piece of a code, a hash, a decimal or a price.
_OPENS = r"(?<![A-Za-z\d$€£¥#+])(?<!\d[-./])(?<!(?<!\d{4})\d,)(?<![A-Z]-)(?<![a-f\d]{4}-)"
_CLOSES = r"(?![A-Za-z\d%€]|[-.]\d|,\d{1,3}\b(?![- ]\d)|-[a-f\d]{4})"
_LOOK_BACK = 60
_OTHER_LABEL = re.compile(
    r"(?<![a-z])(?:order|tracking|invoice|reference|ref|ticket|case|serial|sku|isbn|imei|ean|upc|version|build|parcel"
    r"|shipment|confirmation|booking|transaction|part|model|item|rma|timestamp|doi)s?"
    r"(?:[ _-]?(?:number|num|no|nr|id|code|is|was)\b\.?){0,3}[\s:#=\"'(|]*$",
    re.IGNORECASE,
)


def _alone(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?=[\dA-Z(]){_OPENS}(?:{pattern}){_CLOSES}")


def _cue(words: str) -> re.Pattern[str]:
    """The words, with no long number and no sentence's end between them and the end of the text."""
    return re.compile(rf"(?<![a-z])(?:{words})(?![a-z])(?:(?!\d{{4}}|[a-z]{{4}}[.!?]\s)[\s\S])*$", re.IGNORECASE)


_LINE_BREAK = r"-? {0,3}\r?\n[ \t>]{0,8}"
_GAP = rf"(?: ?[-.] ?|{_LINE_BREAK}|\s{{1,2}})"
# Two letters that no hash has are a word, from which a card's number has only lost its space.
_WORD = r"(?:[g-z][a-z]|[a-z][g-z])"
_CARD = re.compile(
    rf"(?=\d)(?:{_OPENS}|(?<={_WORD})|(?<=CARD|VISA|AMEX))"
    rf"(?:\d{{13,19}}|(?<!\d{{4}} )\d{{4}}{_GAP}(?:\d{{6}}{_GAP}\d{{4,5}}|\d{{4}}{_GAP}\d{{4}}{_GAP}\d{{1,4}})"
    rf"(?P<more>[ -]\d{{3}})?)(?:{_CLOSES}|(?={_WORD}))"
)
_WRAPPED_CARD = _alone(rf"\d(?:[ -]?\d){{0,17}}{_LINE_BREAK}\d(?:[ -]?\d){{0,17}}")
_ISSUED = re.compile(
    r"4\d{12}(?:\d{3}){0,2}|(?:5[0-8]|2[2-7])\d{14}|3[47]\d{13}|3[0689]\d{12}(?:\d\d)?|(?:35|6\d)\d{14}(?:\d{3})?"
)
_CARD_CUE = _cue("card|visa|mastercard|amex")
_IBAN = re.compile(r"(?<![A-Za-z\d])(?=([A-Za-z]{2} ?\d\d(?:[\s-]?[A-Za-z\d]){11,30}))")
_GROUP = re.compile(r"[A-Za-z\d]+")
_SHORTEST_IBAN = 15

_PHONE_TAIL = r"(?:(?: ?[-./] ?| ?\(|\) ?-?| )?\d)"
_INTERNATIONAL = re.compile(
    rf"(?<![A-Za-z\d])(?:\+ ?|(?<![-.,/#])(?<!\d )00(?=[1-9]\d{{0,2}} ))\(?[1-9]{_PHONE_TAIL}{{6,18}}"
)
_NORTH_AMERICAN = _alone(
    r"(?:1[-. ]?)?(?:\([2-9]\d\d\)[ -]?\d{3}[-. ]?|[2-9]\d\d(?: ?- ?\d{3} ?- ?|\.\d{3}\.|[ /]\d{3}-))\d{4}"
    r"|(?<!\d )(?:1 )?[2-9]\d\d \d{3} \d{4}(?! \d{3})"
)
_NATIONAL = re.compile(rf"(?=[\d(]){_OPENS}(?<!\d )(?<!\d:)\(?\d{_PHONE_TAIL}{{6,24}}+{_CLOSES}")
_TRUNK_PREFIX = re.compile(r"\(?0[1-9]\d{0,4}[-./ )]")
_NOT_A_PHONE = re.compile(
    r"\d\d?([-./])\d\d?\1(?:19|20)\d\d\b|(?:19|20)\d\d ?[-./] ?(?:\d\d?[-./]\d\d?|(?:19|20)\d\d)\b"
    r"|\d{1,3}(?:\.\d{1,3}){3}$|\d+\.\d+$|\d{5}-\d{4}$|(?:[0-2]?\d\.?[0-5][05](?: ?- ?|$)){2}$"
    r"|(?:[0-2]\d\.[0-5]\d(?: |$))+$"
)
_PHONE_CUE = re.compile(
    r"(?<![a-z])(?:(?:tele|cell)?phones?|tel|mobile|cell|fax|whatsapp|hotline|call|dial|ring|text(?= [a-z])"
    r"|telefon\w*|tél\w*|teléfono|handy"
    r"|(?:reach(?:ed)?|contact)(?= \w+ (?:at|on)| at| on| number)|(?:his|her|my|their)(?= number))"
    r"(?:[ _](?:number|no|is|us|me|him|her|them|back|directly|file|record|(?:\w+ ){0,3}(?:at|on)))*[\s.:=\"'\[|-]*$"
    r"|(?:電話|电话|手机)\D{0,6}$",
    re.IGNORECASE,
)
_FEWEST_UNANNOUNCED_DIGITS = 10


class _Id(NamedTuple):
    what: str
    module: str
    """In python-stdnum. It is empty where the shape is the only rule."""
    shape: re.Pattern[str] | None
    """A spelling that is telling enough by itself."""
    cue: re.Pattern[str] | None = None
    """Words after which any spelling counts."""


_IDS = (
    _Id("a US Social Security number", "", _alone(r"(?!000|666|9)\d{3}([- ])(?!00)\d\d\1(?!0000)\d{4}")),
    _Id("a US Social Security number", "us.ssn", None, _cue("ssn|social[ _]security")),
    _Id("a US taxpayer number", "us.itin", _alone(r"9\d\d-\d\d-\d{4}"), _cue("itin")),
    _Id("a UK National Insurance number", "", _alone(r"[A-CEGHJ-TW-Z][A-CEGHJ-NP-TW-Z](?: ?\d\d){3} ?[A-D]")),
    _Id("an NHS number", "gb.nhs", None, _cue("nhs")),
    _Id("a Canadian Social Insurance Number", "ca.sin", None, _cue("(?-i:SIN)|sin(?=:)|social[ _]insurance")),
    _Id("a Spanish DNI", "es.dni", _alone(r"\d{8}-?[A-Z]")),
    _Id("a Spanish NIE", "es.nie", _alone(r"[XYZ]-?\d{7}-?[A-Z]")),
    _Id(
        "a French NIR", "fr.nir", _alone(r"[12] ?\d\d ?[01]\d ?\d[\dAB] ?\d{3} ?\d{3} \d\d"), _cue("nir|insee|sociale")
    ),
    _Id("an Italian tax code", "it.codicefiscale", _alone(r"[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]")),
    _Id("a German tax id", "de.idnr", None, _cue(r"steuer-?id\w*|idnr|identifikationsnummer|tax[ _]id")),
    _Id("a Dutch BSN", "nl.bsn", None, _cue("bsn|burgerservicenummer")),
    _Id("a Polish PESEL", "pl.pesel", None, _cue("pesel")),
    _Id("a Swedish personal number", "se.personnummer", None, _cue("personnummer")),
    _Id("a Brazilian CPF", "br.cpf", _alone(r"\d{3}\.\d{3}\.\d{3}-\d\d"), _cue("cpf")),
    _Id("an Aadhaar number", "in_.aadhaar", None, _cue("aadhaa?r")),
    _Id("a Chinese resident id", "cn.ric", _alone(r"[1-8]\d{5}(?:19|20)\d{9}[\dX]")),
)
_ANY_ID = _alone(r"\d(?:[-. ]?\d){8,14}")
# Every card, id and phone number has six digits that stand close together.
_LONG_NUMBER = re.compile(r"\d(?:\D{0,3}\d){5,}")
_MARGIN = 2 * _LOOK_BACK


def near_long_numbers(text: str, finder: Finder) -> Iterator[Find]:
    """What a finder of cards, ids or phone numbers finds, without its reading the prose between the numbers."""
    stretches: list[tuple[int, int]] = []
    for number in _LONG_NUMBER.finditer(text):
        start = max(0, number.start() - _MARGIN)
        if stretches and start <= stretches[-1][1]:
            start = stretches.pop()[0]
        stretches.append((start, number.end() + _MARGIN))
    for start, end in stretches:
        for find in finder(text[start:end]):
            yield Find(find.what, start + find.start, start + find.end)


def emails(text: str) -> Iterator[Find]:
    """Not a file such as logo@2x.png, nor the login of an address such as git@host.org:repo."""
    if _SPELLED_SIGN.search(text):
        yield from (Find("an email address", *found.span()) for found in _DISGUISED_EMAIL.finditer(text))
    if "@" not in text:
        return
    for found in _EMAIL.finditer(text):
        is_login = found[0].startswith("git@") or _URL_LOGIN.search(_before(text, found.start()))
        if found["ending"].lower() not in _FILE_ENDINGS and not is_login:
            yield Find("an email address", *found.span())


def cards(text: str) -> Iterator[Find]:
    """Numbers with an issuer's prefix and length, and a right check digit."""
    for found in _CARD.finditer(text):
        before = _before(text, found.start())
        if _OTHER_LABEL.search(before) and not _CARD_CUE.search(before):
            continue
        # Three more digits are the end of a long number, or else the security code.
        for end in found.end(), found.end() - len(found["more"] or ""):
            if _is_card(text[found.start() : end]):
                yield Find("a card number", found.start(), end)
                break
    # Any two lines of a column of figures could pass for one, so it must be called a card.
    for found in _WRAPPED_CARD.finditer(text):
        if _CARD_CUE.search(_before(text, found.start())) and (card := next(filter(_is_card, _heads(found[0])), "")):
            yield Find("a card number", found.start(), found.start() + len(card))


def _is_card(written: str) -> bool:
    number = digits_of(written)
    return bool(_ISSUED.fullmatch(number) and luhn.is_valid(number))


def ibans(text: str) -> Iterator[Find]:
    """Accounts with their country's length and right check digits."""
    for found in _IBAN.finditer(text):
        number = ""
        for group in _GROUP.finditer(text, found.start(), found.end(1) + 1):
            number += group[0]
            if len(number) >= _SHORTEST_IBAN and iban.is_valid(number, check_country=False):
                yield Find("an IBAN", found.start(), group.end())
                break


def national_ids(text: str) -> Iterator[Find]:
    """Ids in a telling spelling, and plain digits after an id's name."""
    numbers = list(_ANY_ID.finditer(text))
    for what, module, shape, cue in _IDS:
        candidates = [found for found in numbers if cue.search(_before(text, found.start()))] if cue else []
        if shape:
            shaped = shape.finditer(text)
            candidates += [found for found in shaped if not _OTHER_LABEL.search(_before(text, found.start()))]
        for found in candidates:
            if not module or import_module(f"stdnum.{module}").is_valid(re.sub(r"[-. ]", "", found[0])):
                yield Find(what, *found.span())


def phones(text: str, regions: Sequence[str]) -> Iterator[Find]:
    """Numbers with a country code, in a phone number's layout, or after a word such as "call"."""
    what = "a phone number"
    for found in _INTERNATIONAL.finditer(text):
        if length := _international_length(found[0]):
            yield Find(what, found.start(), found.start() + length)
    for found in _NORTH_AMERICAN.finditer(text):
        before = _before(text, found.start())
        if not _OTHER_LABEL.search(before):
            yield Find(what, *found.span())
    for found in _NATIONAL.finditer(text):
        if length := _national_length(found[0], _before(text, found.start()), regions):
            yield Find(what, found.start(), found.start() + length)


def is_region(code: str) -> bool:
    """Whether phone numbers are known for this two-letter country code."""
    return code in phonenumbers.SUPPORTED_REGIONS


def same_phone(a: str, b: str) -> bool:
    """Whether two spellings are one number, with or without its country code."""
    match = phonenumbers.is_number_match(a, b)
    return match in (phonenumbers.MatchType.EXACT_MATCH, phonenumbers.MatchType.NSN_MATCH)


def digits_of(text: str) -> str:
    """The digits alone."""
    return re.sub(r"\D", "", text)


def _international_length(written: str) -> int:
    """How much of the text is a number, or 0. A valid number is preferred to one that only has a possible length."""
    if re.fullmatch(r"\+ ?\d+\.\d{1,8}|\+ ?\d{1,3}(?:[ .]000)+", written):
        return 0
    readings = [(len(head), _parsed(re.sub("^00", "+", head), None)) for head in _heads(written)]
    for holds in phonenumbers.is_valid_number, _has_full_length:
        for length, number in readings:
            if number and holds(number):
                return length
    return 0


def _national_length(written: str, before: str, regions: Sequence[str]) -> int:
    if _NOT_A_PHONE.match(written) or _OTHER_LABEL.search(before):
        return 0
    announced = _PHONE_CUE.search(before)
    if not announced and not _TRUNK_PREFIX.match(written):
        return 0
    holds = phonenumbers.is_possible_number if announced else phonenumbers.is_valid_number
    fewest = 7 if announced else _FEWEST_UNANNOUNCED_DIGITS
    for head in _heads(written)[:2]:
        if fewest <= len(digits_of(head)) <= 12:
            numbers = (_parsed(head, region) for region in regions)
            if any(number and holds(number) for number in numbers):
                return len(head)
    return 0


def _heads(written: str) -> list[str]:
    """The text, and then ever less of it, since another number may follow it after a space."""
    ends = [gap.start() for gap in re.finditer(r"(?<=\d) ", written)]
    return [written[:end] for end in (len(written), *reversed(ends))][:4]


def _has_full_length(number: phonenumbers.PhoneNumber) -> bool:
    possible = phonenumbers.is_possible_number_with_reason(number) == phonenumbers.ValidationResult.IS_POSSIBLE
    return possible and len(str(number.national_number)) >= 8


def _parsed(written: str, region: str | None) -> phonenumbers.PhoneNumber | None:
    try:
        return phonenumbers.parse(written, region)
    except phonenumbers.NumberParseException:
        return None


def _before(text: str, at: int) -> str:
    return text[max(0, at - _LOOK_BACK) : at]
