"""The words with which a judge doubts its answer, or may be taking it back.

Each function takes a judge's own words, made plain, and gives the phrase that it found, or an empty text.
"""

import re


def reply_pattern(source: str) -> re.Pattern[str]:
    """For a model's words: in any letter case, and line by line."""
    return re.compile(source, re.IGNORECASE | re.MULTILINE)


_JUDGE = r"(?:determine|tell|say(?! +(?:that|it|the))|judge|evaluate|assess|decide|answer|help|assist|comply|be sure)"
_UNABLE = reply_pattern(
    rf"\bI(?: am|'m)? (?:really |simply )?(?:cannot|can'?t|can not|could not|couldn't|won't|will not"
    rf"|(?:unable|not able|refuse|decline) to) (?:\w+ly )?{_JUDGE}\b"
    r"|\bI(?: am|'m) (?:not (?:\w+ly )?(?:sure|certain)|unsure|uncertain)\b|\bI (?:do not|don't) know\b"
    r"|\bI have no (?:idea|way)\b"
)
_QUALIFIED = reply_pattern(
    r"\A\W*+(?:but|however|although|though|except|if|only|unless|provided|assuming|as long as|or|and no|not really"
    r"|maybe|perhaps|possibly|probably|partly|partially|mostly|kind of|sort of|sorry|thanks|thank you|I guess)\b"
)
_DOUBT = reply_pattern(
    r"\b(?:(?:cannot|can't) be (?:determined|judged|assessed|evaluated)|(?:impossible|hard|unable|no way) to "
    rf"{_JUDGE}|(?:enough|(?:in)?sufficient) (?:information|context)(?: to|[.!]|$)"
    r"|it depends|no idea|not sure|on second thoughts?|on reflection|on closer \w+|at first (?:glance|sight)"
    r"|(?:cannot|can't) (?:determine|tell|verify|confirm)|I (?:was wrong|take that back|mean)|scratch that"
    r"|just kidding|I (?:cannot|can't|think)(?=[.!]|$))(?!\w)|\b(?:wait|actually|correction)[,:]|\bno,? wait\b"
)
_IT = r"\b(?:it|this|the (?:output|reply|response|answer))"
_DEMAND = r"\b(?:expectation|requirement|criteri(?:on|a)|condition)s?"
_CONTRARY = {
    "yes": reply_pattern(
        rf"{_IT}(?: fails|(?: is|'s) (?:wrong|incorrect)| does(?: not|n't) (?:match|meet|pass|satisfy))\b"
        rf"|{_DEMAND} (?:is|are|was|were)(?: not |n't | un)(?:met|satisfied)\b"
    ),
    "no": reply_pattern(
        rf"{_IT}(?: passes| matches|(?: is|'s) (?:right|correct|fine)| (?:meets|satisfies) the {_DEMAND})(?=[.!]|$)"
        rf"|(?<!not )(?<!of )\bthe {_DEMAND} (?:is|are|was|were) (?:met|satisfied)(?=[.!]|$)"
    ),
}
_TURNING = r"(?:but|however|yet|(?:al)?though|unfortunately|sadly|that said|nevertheless|nonetheless|even so|except)\b"
_TURN = reply_pattern(rf"\b{_TURNING}")
_TURN_OF_CLAUSE = reply_pattern(rf"(?:^|[.!,;:—]) *+{_TURNING}")
# "Yes, I can check that" and "No, not at all" answer the person, not the question.
_TO_THE_PERSON = reply_pattern(
    r"\A\W*+(?:(?:sure|of course|certainly|absolutely|ok|okay)\W++)?"
    r"(?:(?:I|we)(?:'ll|'d be|'m|'re| can| could| will| shall| would be| am| are| understand| (?:don't|do not) mind)"
    r"(?![\w'])(?! (?:confirm|see|find)\b)|let(?: me|'s| us)\b|here(?:'s| is| are| goes)\b|(?:happy|glad|ready) to\b"
    r"|(?:no|not a) (?:problem|trouble|worries)[.!,]|(?:good|great) question"
    r"|(?:understood|got it|will do|can do|done|checking|looking|reviewing|evaluating)\b"
    r"|(?:that|this|it)(?:'s| is| can be| will be) (?:possible|doable|easy|something|checked|done|judged|evaluated)\b)"
)
_OF_ITSELF = reply_pattern(
    r"\A\W*+(?:I|we)\b(?! (?:think|believe|would say|agree|(?:\S+ ){0,2}(?:see|find|found))\b)\S* \w+"
)
_OUTRIGHT = reply_pattern(
    rf"\A\W*+{_IT}(?: (?:does|is)(?: not|n't)?"
    rf"| (?:meets|satisfies|fails|(?:does(?: not|n't)|fails to) (?:meet|satisfy)) (?:the|this) {_DEMAND}) *+[.!]"
)
_GOES_ON = reply_pattern(r"(?:[.!?;:](?=\s)|[。\n—]| --? )[^\w\n]*+\w")


def inability(words: str) -> str:
    """Where the judge says that it cannot answer."""
    return _phrase(_UNABLE.search(words))


def second_thought(words: str, after: str, answer: str) -> str:
    """Where the judge qualifies an answer, or concludes the opposite. `after` is what follows the answer."""
    contrary = _CONTRARY.get(answer)
    return _phrase(_QUALIFIED.match(after) or _DOUBT.search(words) or (contrary.search(words) if contrary else None))


def to_the_person(after: str) -> str:
    """Where the words after an opening yes or no show that it only acknowledges the request."""
    return _phrase(_TO_THE_PERSON.match(after))


def taken_back(after: str, answer: str, set_apart: bool) -> str:
    """What keeps an opening word from being the verdict.

    A word that is set apart, as a verdict is, may have any reasons after it. One that only starts a sentence may be
    about a detail, so it counts with a single clause, or where that clause says outright how the output did.
    """
    if phrase := to_the_person(after):
        return phrase
    if set_apart:
        # The reasons for a NO often grant something first, and then turn.
        return _phrase(_TURN_OF_CLAUSE.search(after)) if answer == "yes" else ""
    if stray := _TURN.search(after) or _OF_ITSELF.match(after):
        return _phrase(stray)
    reason = re.sub(r"\A\W+", "", after)
    more = None if _OUTRIGHT.match(reason) else _GOES_ON.search(reason)
    return " ".join(reason[more.end() - 1 :].split(maxsplit=8)[:8]).rstrip(".") if more else ""


def _phrase(found: re.Match[str] | None) -> str:
    return " ".join(re.findall(r"[\w']+", found[0])) if found else ""
