"""Numbers as people write them: in digits or English words, with separators, signs, currencies and scales."""

import re
import unicodedata
from fractions import Fraction
from typing import Literal, NamedTuple

from workbench.checks.text.normal import plain
from workbench.document.values import spelled_number

SCALES = {
    "dozen": 12,
    "hundred": 100,
    **dict.fromkeys(("k", "thousand", "grand"), 10**3),
    **dict.fromkeys(("mn", "mil", "million"), 10**6),
    **dict.fromkeys(("bn", "billion"), 10**9),
    **dict.fromkeys(("tn", "trillion"), 10**12),
}
PARTS = {"half": 2, "halves": 2} | {
    name + plural: size
    for names, size in (
        ("third", 3),
        ("quarter fourth", 4),
        ("fifth", 5),
        ("sixth", 6),
        ("seventh", 7),
        ("eighth", 8),
        ("tenth", 10),
    )
    for name in names.split()
    for plural in ("", "s")
}
CARDINAL = (
    r"(?:zero|nought|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
    r"|(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty)\b"
)
"""A pattern for a word that can start a number."""

# These may be metres or bytes, so they are scales only after a currency, or as a capital that touches the digits.
_LETTER_SCALES = {"m": 10**6, "b": 10**9}
_CURRENCIES = {"usd": "$", "us$": "$", "eur": "€", "gbp": "£", "jpy": "¥", "inr": "₹"}
_SIGN = r"[$€£¥₹]"
_CODE = r"(?-i:USD|EUR|GBP|JPY|INR)"
_BIG = r"(?:hundred|thousand|million|billion|trillion)\b"
_PART = "(?:" + "|".join(PARTS) + r")\b"
_SPELLED = (
    rf"(?:{CARDINAL}|a {_BIG}(?: and {CARDINAL})?)(?>[ -](?:point )?{CARDINAL}| {_BIG}(?: and {CARDINAL})?){{0,20}}"
)
# "Three grand divisions" are three, and "three grand a month" is money.
_GRAND_THING = (
    r"grand[ -](?!(?:an?|and|or|but|so|as|if|per|each|every|for|in|on|of|to|at|by|from|with|more|less|over|up|off|back"
    r"|ago|last|this|that|the|is|was|will|would|total|cash)\b|\w+ly\b)[a-z]"
)
_GROUP_SPACE = "'’\u00a0\u2009\u202f "
_DIGITS = (
    # 1.234.567 and 1.234,5; 1,234,567.8 and 12,34,567; 1 234,5; 19,99; 1234.5; .5
    r"(?P<continental>[1-9]\d{0,2}(?:(?:\.\d{3}){1,20},\d{1,30}|(?:\.\d{3}){2,20}(?!\d)))"
    r"|(?P<english>[1-9]\d{0,2}(?:(?:,\d{3}){1,20}|(?:,\d\d){1,20},\d{3})(?!\d)(?:\.\d{1,30})?)"
    rf"|(?P<spaced>[1-9]\d{{0,2}}(?:[{_GROUP_SPACE}]\d{{3}}(?!\d)){{1,20}}(?:[.,]\d{{1,30}})?)"
    r"|(?P<comma>\d{1,30},\d{1,30}(?!,?\d))"
    r"|\d{1,60}(?:\.\d{1,60})?|\.\d{1,60}"
)
_NUMBER = re.compile(
    rf"(?:(?P<minus>[-−–‑]|minus |negative )|\+)?(?:(?P<currency>US\$|{_SIGN}|{_CODE})\s?(?P<inner_minus>[-−])?)?"
    r"(?>(?:(?P<whole>\d{1,30}) )?(?P<above>\d{1,30})[/⁄](?P<below>[1-9]\d{0,29})(?![./]?\d)"
    r"|(?:(?P<before_glyph>\d{1,30}) ?)?(?P<glyph>[¼-¾⅐-⅞])"
    rf"|(?P<count>an?|{CARDINAL})[ -](?P<part>{_PART})(?=\W*$| of\b|[.,;)]|(?<=half))"
    rf"|(?P<digits>{_DIGITS})(?:(?:e|\s?[x×]\s?10\^)(?P<power>[-+]?\d{{1,3}}))?"
    rf"|(?P<spelled>{_SPELLED}|a(?= dozen\b)))(?!\d)"
    rf"(?:[ -]and[ -](?P<more_count>a|{CARDINAL})[ -](?P<more_part>{_PART}))?"
    rf"(?:\s?(?!{_GRAND_THING})(?P<scale>{'|'.join(SCALES)}|(?(currency)[mb]|(?<=\d)(?-i:[MB])))\b)?"
    rf"(?:\s?(?P<percent>%|per ?cent\b)|\s?(?P<currency_after>{_SIGN}|{_CODE}\b)(?!\s?\d))?",
    re.IGNORECASE,
)
_START = re.compile(r"(?<![\w.:/^])(?<!\w-)(?<!\d,)(?=[-−–‑+.$€£¥₹\d¼-¾⅐-⅞a-z])", re.IGNORECASE)
_GOES_ON = re.compile(r"[.,:/-]\d|\^")
_SPELLED_NUMBER = re.compile(rf"\b{_SPELLED}", re.IGNORECASE)
_LONGEST = 300
_IN_SCALE = 10


class Number(NamedTuple):
    """A number in a text. Its value is the reading that an English speaker would give."""

    value: Fraction
    text: str
    start: int
    end: int
    form: Literal["digits", "words", "fraction"]
    step: Fraction
    """The size of the last place that was written: 0.1 for `2.5`, 100 for `1,200`, 100,000 for `$1.2M`."""
    unit: str = ""
    """A currency sign or `%`. The value of `50%` is 50."""
    scale: int = 1
    other: Fraction | None = None
    """The value where commas and points swap roles, if the spelling allows that: `1.200` and `1,200`."""


def number_at(text: str, at: int) -> Number | None:
    """The number that starts here. A unit of measure or any other letters after it are left to the caller."""
    found = _NUMBER.match(text, at)
    if not found:
        return None
    try:
        value, step, form = _size(found)
    except ValueError:
        # Number words that make no one number, such as "two three".
        return None
    if found["more_part"]:
        step = Fraction(1, PARTS[found["more_part"].lower()])
        value += _spelled(found["more_count"]) * step
    scale_name = (found["scale"] or "").lower()
    scale = SCALES.get(scale_name) or _LETTER_SCALES.get(scale_name, 1)
    size = scale * Fraction(10) ** int(found["power"] or 0)
    signed_size = -size if found["minus"] or found["inner_minus"] else size
    other = _other_reading(found["digits"] or "")
    if other is not None:
        other *= signed_size
    return Number(value * signed_size, found[0], at, found.end(), form, step * size, _unit(found), scale, other)


def find_numbers(text: str) -> list[Number]:
    """Every number that stands by itself, and so none from `ORD-12`, `1.2.3`, `12:30` or `2024-01-02`."""
    numbers: list[Number] = []
    for start in _START.finditer(text):
        if numbers and start.start() < numbers[-1].end:
            continue
        number = number_at(text, start.start())
        if number and not _GOES_ON.match(text, number.end):
            numbers.append(number)
    return numbers


def read_number(text: str) -> Number | None:
    """The number that the whole text is. `007` is a code, and `12 monkeys` is more than a number."""
    if len(text) > _LONGEST:
        return None
    text = plain(text).strip().removesuffix(".")
    number = number_at(text, 0)
    if number is None or number.end < len(text) or re.match(r"[-+]?0\d", text):
        return None
    return number


def in_thousands(text: str, beside: float | Fraction | None = None) -> Fraction | None:
    """1200 for `1.200`: what a text is if its point groups thousands, where that is in doubt.

    It is not for a text that is just as JSON writes a number, such as `3.142`, unless what it is compared with is so
    much larger that thousands may be meant.
    """
    number = read_number(text) if "." in text else None
    if number is None or number.other is None or "," in number.text:
        return None
    is_as_in_json = text.strip() == repr(spelled_number(text.strip()))
    limit = _IN_SCALE * abs(number.value)
    is_in_scale = beside is None or -limit <= beside <= limit
    return None if is_as_in_json and is_in_scale else number.other


def differ_in_currency(a: object, b: object) -> bool:
    """Whether both are texts that spell amounts, each of another money."""
    if not (isinstance(a, str) and isinstance(b, str)) or spelled_number(a) is not None:
        return False
    return len({number.unit for number in map(read_number, (a, b)) if number and number.unit}) > 1


def with_digits(text: str) -> str:
    """The text with its number words in digits."""
    return _SPELLED_NUMBER.sub(lambda found: _in_digits(found[0]), text)


def exact(number: int | float) -> Fraction:
    """A JSON number as it was written, since in binary 0.4 - 0.3 is more than 0.1."""
    return Fraction(number if isinstance(number, int) else repr(number))


def as_json(value: Fraction) -> int | float:
    """A whole number stays exact. Raises OverflowError for another that no float can hold."""
    return value.numerator if value.denominator == 1 else float(value)


def _size(found: re.Match[str]) -> tuple[Fraction, Fraction, Literal["digits", "words", "fraction"]]:
    """The value before sign and scale, its step, and its form."""
    if found["above"]:
        step = Fraction(1, int(found["below"]))
        return int(found["whole"] or 0) + int(found["above"]) * step, step, "fraction"
    if found["glyph"]:
        share = Fraction(unicodedata.normalize("NFKC", found["glyph"]).replace("⁄", "/"))
        return int(found["before_glyph"] or 0) + share, Fraction(1, share.denominator), "fraction"
    if found["part"]:
        step = Fraction(1, PARTS[found["part"].lower()])
        return _spelled(found["count"]) * step, step, "fraction"
    if found["spelled"]:
        digits = _in_digits(found["spelled"])
        return Fraction(digits), _step(digits), "words"
    digits = found["digits"]
    if found["continental"] or found["comma"] or found["spaced"]:
        digits = re.sub(rf"[{_GROUP_SPACE}]", "", digits.replace(".", "") if found["continental"] else digits)
        digits = digits.replace(",", ".")
    digits = digits.replace(",", "")
    return Fraction(digits), _step(digits), "digits"


def _spelled(words: str) -> Fraction:
    return Fraction(_in_digits(words))


def _in_digits(words: str) -> str:
    from text_to_num import alpha2digit  # type: ignore[import-untyped]

    words = re.sub(r"^an?\b", "one", words.lower().replace("nought", "zero"))
    return str(alpha2digit(words, "en", 0))


def _step(digits: str) -> Fraction:
    whole, _, decimals = digits.partition(".")
    zeros = len(whole) - len(whole.rstrip("0") or "0")
    return Fraction(10) ** (-len(decimals) if decimals else zeros)


def _other_reading(digits: str) -> Fraction | None:
    if not re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits):
        return None
    return Fraction(digits.replace(".", "").replace(",", "."))


def _unit(found: re.Match[str]) -> str:
    if found["percent"]:
        return "%"
    currency = found["currency"] or found["currency_after"] or ""
    return _CURRENCIES.get(currency.lower(), currency)
