"""The forms in which texts are compared, from the strictest to the most forgiving."""

import re
import unicodedata

from workbench.document.values import Json

_PLAIN_MARKS = {
    "'": "‘’‚‛ʼ´′＇",
    '"': "“”„‟″＂",
    "-": "‐‑‒–−﹣－",
    " ": "\u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000",
    "...": "…",
    **{unicodedata.normalize("NFKC", ligature): ligature for ligature in "ﬀﬁﬂﬃﬄ"},
}
_PLAIN = {mark: plain_mark for plain_mark, marks in _PLAIN_MARKS.items() for mark in marks}
# Soft hyphens, joiners, direction marks, variation selectors and tags: Unicode's default ignorable code points.
_INVISIBLE = (
    "\u00ad\u034f\u061c\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f\ufeff\U000e0000-\U000e0fff"
)
# Lowered to the line, the 2 of 10² would make it 102.
_POWER = re.compile(r"(?<=[0-9])(?=[⁰¹²³⁴-⁹])")
_MARK = re.compile(f"[{''.join(_PLAIN)}{_INVISIBLE}]")


def canonical(text: str) -> str:
    """One spelling for what Unicode holds to be the same text, such as `ë` composed and decomposed."""
    return unicodedata.normalize("NFC", text)


def canonical_value(value: Json) -> Json:
    """A JSON value with each of its texts and keys canonical."""
    if isinstance(value, dict):
        renamed = {canonical(key): canonical_value(item) for key, item in value.items()}
        # Two keys that differ only in form must both stay.
        return renamed if len(renamed) == len(value) else value
    if isinstance(value, list):
        return [canonical_value(item) for item in value]
    return canonical(value) if isinstance(value, str) else value


def plain(text: str) -> str:
    """Canonical, with the keyboard's quotes, hyphens and spaces, and no invisible marks. Long dashes stay."""
    if text.isascii():
        return text
    return canonical(_MARK.sub(lambda mark: _PLAIN.get(mark[0], ""), text))


def folded(text: str) -> str:
    """Plain, with no letter case and no compatibility forms such as full-width letters."""
    if text.isascii():
        return text.lower()
    caseless = unicodedata.normalize("NFKC", _POWER.sub("^", plain(text))).casefold()
    # Turkish has a dotted and a dotless i in both cases, and English pairs them otherwise, so all four are one.
    return canonical(caseless.replace("i\u0307", "i").replace("ı", "i"))


def unaccented(text: str) -> str:
    """Folded, without the accents of Latin, Greek and Cyrillic letters."""
    return canonical(re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", folded(text))))
