"""What each sentence of an answer asserts, without its courtesies and its talk about the passages."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from workbench.checks.judged.claims import Claim
from workbench.checks.local_judge.support_details import Details
from workbench.checks.local_judge.support_evidence import Source, content_stems, refers_back
from workbench.checks.text.normal import plain
from workbench.checks.text.words import words

_SOURCE = (
    r"(?:(?:the|these|this|all|both|any of the) )?(?:(?:given|provided|above|available|retrieved|three) )*"
    r"(?:information (?:\w+ )?in (?:the )?(?:given |provided )?)?"
    r"(?:passages?|context|articles?|texts?|documents?|sources?|excerpts?|information)"
    r"(?: \d{1,2}(?:(?:,|,? and| &) (?:passage )?\d{1,2})*\b)?(?: (?:provided|given|above))?"
)
_CITATION = re.compile(
    rf" ?[(\[](?:(?:see|from|in|source:|according to|(?:as )?\w+ed in|refer to) )?{_SOURCE}(?:, steps? [\d-]+)?[)\]]"
    r"| ?\[\d{1,3}(?:, ?\d{1,3})*\]|^(?:passage|source|document) \d{1,2}:"
    rf"|(?:^|(?<=[:,] )){_SOURCE} (?:also )?(?:state|mention|say|note|explain|suggest|indicate|report)s? that\b"
    rf"|,? ?\b(?:based (?:solely |only )?on|according to|as (?:per|\w+ed (?:in|by))) {_SOURCE}(?:,|(?=[.:)]|$))",
    re.IGNORECASE,
)
_OPENING = re.compile(
    r"(?:\s*(?:(?:sure|certainly|of course|however|therefore|thus|so|additionally|also|overall|finally|furthermore"
    r"|moreover|meanwhile|in (?:summary|conclusion|addition|short)|unfortunately|note|step \d{1,2}|answer)[,:!]"
    r"|(?:it is|it's) (?:important to note|worth noting) that|(?:please )?note that"
    r'|the answer(?: to (?:the|your) question)?(?:,? "[^"]*",?)? (?:is|would be|can be \w+ as):))*\s*',
    re.IGNORECASE,
)
_DISCLAIMER = re.compile(
    rf"(?:{_SOURCE} (?:do|does|did)(?: not|n't) (?:\w+ly )?"
    r"(?:say|state|mention|provide|give|specify|contain|include|offer|address|discuss|explain|answer|cover)"
    rf"|(?:none|neither) of {_SOURCE} \w+"
    r"|there (?:is|was) (?:no|not enough) (?:\w+ )?(?:mention|information)"
    r"|(?:(?:i am|i'm|it is) )?(?:unable|not possible) to (?:answer|provide|determine|say)"
    r"|i (?:cannot|can't|could not|couldn't) (?:answer|provide|determine|say|find))\b",
    re.IGNORECASE,
)
_PASSIVE_DISCLAIMER = re.compile(
    rf"[^,;:]* (?:is|are) not (?:\w+ly )?(?:stated|mentioned|provided|given|specified) in {_SOURCE}\.?", re.IGNORECASE
)
_NUMBERED_PASSAGE = re.compile(r"\bpassage \d{1,2}\b", re.IGNORECASE)
_FURTHER_CLAUSE = re.compile(
    r"[;:—(]| - |, (?:and|so|as)\b|, (?=(?:only|it|they|the|which|who)\b)"
    r"|\b(?:but|although|though|yet|however|because|since|that|except|other than|beyond)\b,?",
    re.IGNORECASE,
)
_ANNOUNCES = re.compile(r"(?i)^(?:here(?: is| are|'s)|the following)\b|\b(?:these|following) (?:\w+ )?steps\b")
_LENGTH = re.compile(r"(?i)\b(?:in|within|of) (?:\w+ ){0,2}\d+ words(?: or less)?(?=\W*$)|\b\d+-word(?= summary)")
_EMPHASIS = re.compile(r"\*\*|__|`|(?<!\w)\*(?=\w)|(?<=[\w.!?])\*(?!\w)")
_COURTESY = re.compile(r"(?i)\b(?:hope|let me know|feel free|thanks?|hello|hi|sorry|apologi[sz]e|sure|here|answer|I)\b")
_ABOUT_THE_ANSWER = frozenset(
    content_stems(
        """answer question summary summarize passage article news text document context information given provided based
        requested brief concise following step key main point hope help helpful let
        know need further more anything else like please happy glad assist thank hello hi feel free ask sorry
        apologize apologise sure certainly course"""
    )
)
_LONGEST_FRAGMENT = 5
"""A list item of so few words means little without the line that introduces the list."""
_LONGEST_BARE_ANSWER = 3
_LONGEST_PATTERN_INPUT = 5000


class Statement(NamedTuple):
    """What a claim asserts, as the model is to read it."""

    text: str
    claim: Claim
    hint: str = ""
    """The sentence before, where this one refers back to it."""
    question: str = ""
    """What it answers, where it is a bare answer such as "Paris"."""

    @property
    def hypothesis(self) -> str:
        """The sentence that must follow from the context."""
        return f'The answer to "{self.question}" is: {self.text}' if self.question else self.text


def statements_in(claims: Sequence[Claim], source: Source, details: Details, question: str) -> list[Statement]:
    """One or more for each claim that asserts something. A line that introduces others is read with the next."""
    asked = set(content_stems(question))
    statements: list[Statement] = []
    lead_in, is_lead_in_read = None, True
    for claim in claims:
        text = _asserted(claim, source, details, asked)
        if not text:
            continue
        if text.endswith(":"):
            if lead_in and not is_lead_in_read:
                text = f"{lead_in.text} {text}"
            lead_in, is_lead_in_read = Statement(text, claim), False
            continue
        if lead_in and (not is_lead_in_read or len(text.split()) <= _LONGEST_FRAGMENT):
            text, is_lead_in_read = f"{lead_in.text} {text}", True
        elif question and not statements and len(text.split()) <= _LONGEST_BARE_ANSWER:
            statements.append(Statement(text, claim, question, question))
            continue
        hint = statements[-1].text if statements and refers_back(text) else ""
        statements.append(Statement(text, claim, hint))
    if lead_in and not is_lead_in_read:
        statements.append(lead_in)
    return statements


def _asserted(claim: Claim, source: Source, details: Details, asked: set[str]) -> str:
    """The claim's own assertion, or nothing where it makes none."""
    text = _EMPHASIS.sub("", plain(_as_sentence(claim)))
    if len(text) > _LONGEST_PATTERN_INPUT:
        return text
    text = _NUMBERED_PASSAGE.sub("the text", _without_opening(_CITATION.sub("", text)))
    text = _without_disclaimers(text, details)
    if not words(text):
        return ""
    said = set(content_stems(_LENGTH.sub("", text)))
    if _COURTESY.search(text) and said <= _ABOUT_THE_ANSWER:
        return ""
    if text.endswith(":") and not _FURTHER_CLAUSE.search(text[:-1]):
        topic = said - _ABOUT_THE_ANSWER
        if not topic or (_ANNOUNCES.search(text) and all(map(source.has, topic - asked))):
            return ""
    return text[0].upper() + text[1:]


def _without_disclaimers(text: str, details: Details) -> str:
    """What is left after "the passages do not say". One that brings in a name or number of its own is left whole."""
    if _PASSIVE_DISCLAIMER.fullmatch(text) and not _FURTHER_CLAUSE.search(text) and not details.lacking(text):
        return ""
    while disclaimer := _DISCLAIMER.match(text):
        clause = _FURTHER_CLAUSE.search(text, disclaimer.end())
        if details.lacking(text[: clause.start()] if clause else text):
            break
        text = _without_opening(text[clause.end() :]) if clause else ""
    return text


def _without_opening(text: str) -> str:
    return _OPENING.sub("", text, count=1).strip()


def _as_sentence(claim: Claim) -> str:
    """A table's row names the column of each cell."""
    if not claim.columns:
        return claim.text
    names, cells = (row.strip("| ").split("|") for row in (claim.columns, claim.text))
    if len(names) != len(cells):
        return f"{claim.columns} {claim.text}"
    return ", ".join(f"{name.strip()}: {cell.strip()}" for name, cell in zip(names, cells, strict=True)) + "."
