"""An answer's talk about its passages: citations, and remarks that they do not say something."""

import re
from collections.abc import Iterator

_SOURCE = (
    r"(?:(?:the|these|this|all|both|any of the) )?(?:(?:given|provided|above|available|retrieved|three) )*"
    r"(?:information (?:\w+ )?in (?:the )?(?:given |provided )?)?"
    r"(?:passages?|context|articles?|texts?|documents?|sources?|excerpts?|information)"
    r"(?: \d{1,2}(?:(?:,|,? and| &) (?:passage )?\d{1,2})*\b)?(?: (?:provided|given|above))?"
)
CITATION = re.compile(
    rf" ?[(\[] ?(?:(?:see|from|in|source:|according to|(?:as )?\w+ed in|refer to) )?{_SOURCE}(?:, steps? [\d-]+)?[)\]]"
    r"| ?\[\d{1,3}(?:, ?\d{1,3})*\]|^(?:passage|source|document) \d{1,2}:"
    rf"|(?:^|(?<=[:,] )){_SOURCE} (?:also )?(?:state|mention|say|note|explain|suggest|indicate|report)s? that\b"
    rf"|,? ?\b(?:based (?:solely |only )?on|according to|as (?:per|\w+ed (?:in|by))) {_SOURCE}(?:,|(?=[.:)]|$))",
    re.IGNORECASE,
)

_TELLS = r"(?:say|state|mention|provide|give|specif(?:y|ie)|contain|include|offer|address|discuss|explain|answer|cover)"
_DOES_NOT_TELL = rf"(?:do|does|did)(?: not|n't) (?:\w+ly )?{_TELLS}"
_NO_MENTION = r"there (?:is|was) (?:no|not enough) (?:\w+ )?(?:mention|information)"
_IS_NOT_TOLD = r"(?:is|are) not (?:\w+ly )?(?:stated|mentioned|provided|given|specified) in"

DISCLAIMER = re.compile(
    rf"(?:{_SOURCE} {_DOES_NOT_TELL}|(?:none|neither) of {_SOURCE} \w+|{_NO_MENTION}"
    r"|(?:(?:i am|i'm|it is) )?(?:unable|not possible) to (?:answer|provide|determine|say)"
    r"|i (?:cannot|can't|could not|couldn't) (?:\w+ly )?(?:answer|provide|determine|say|find))\b",
    re.IGNORECASE,
)
"""The start of a clause that says only what cannot be told."""
PASSIVE_DISCLAIMER = re.compile(rf"[^,;:]* {_IS_NOT_TOLD} {_SOURCE}\.?", re.IGNORECASE)

_TOPIC = r"(?P<topic>[^,;:.(]+)"
_SILENCES = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"\b{_SOURCE}\b[^,;:.]{{0,30}}? {_DOES_NOT_TELL} {_TOPIC}",
        rf"\b(?:none|neither) of [^,;:.]{{0,30}}?\b{_SOURCE}\b[^,;:.]{{0,30}}? {_TELLS}s? {_TOPIC}",
        rf"\b{_NO_MENTION} {_TOPIC}",
        rf"^{_TOPIC} {_IS_NOT_TOLD}\b",
    )
]
_AROUND_THE_TOPIC = re.compile(
    rf"(?i)\b(?:in|from) (?:\w+ ){{0,3}}{_SOURCE}\b|^(?:\w+ ){{0,2}}?(?:information|details|anything)\b|^any\b"
)
_LEADS_TO_THE_TOPIC = re.compile(r"(?i)^\s*(?:(?:provided|given) +)?(?:of|on|about|regarding)\b")
_LONGEST_REMARK = 1000


def silences_in(sentences: list[str]) -> Iterator[tuple[str, str]]:
    """Each sentence that says what the passages lack, with that thing."""
    for sentence in dict.fromkeys(sentences):
        found = next(filter(None, (form.search(sentence[:_LONGEST_REMARK]) for form in _SILENCES)), None)
        if found and (topic := _LEADS_TO_THE_TOPIC.sub("", _AROUND_THE_TOPIC.sub("", found["topic"])).strip()):
            yield sentence, topic
