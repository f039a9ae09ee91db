"""What each sentence of an answer asserts, without its courtesies and its talk about the passages."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from workbench.checks.judged.claims import Claim
from workbench.checks.local_judge.support_details import KnownDetails
from workbench.checks.local_judge.support_evidence import SentenceIndex, content_stems, refers_back
from workbench.checks.local_judge.support_remarks import CITATION, DISCLAIMER, PASSIVE_DISCLAIMER
from workbench.checks.text.normal import plain
from workbench.checks.text.words import words

_OPENING = re.compile(
    r"(?:\s*(?:(?:sure|certainly|of course|however|therefore|thus|so|additionally|also|overall|finally|furthermore"
    r"|moreover|meanwhile|in (?:summary|conclusion|addition|short)|unfortunately|note|step \d{1,2}|answer)[,:!]"
    r"|(?:it is|it's) (?:important to note|worth noting) that|(?:please )?note that"
    r'|the answer(?: to (?:the|your) question)?(?:,? "[^"]*",?)? (?:is|would be|can be \w+ as):))*\s*',
    re.IGNORECASE,
)
_NUMBERED_PASSAGE = re.compile(r"\bpassage \d{1,2}\b", re.IGNORECASE)
_FURTHER_CLAUSE = re.compile(
    r"[;:—(]| - |, (?:and|so|as)\b|, (?=(?:only|it|they|the|which|who)\b)"
    r"|\b(?:but|although|though|yet|however|because|since|that|why|except|other than|beyond)\b,?",
    re.IGNORECASE,
)
_ANNOUNCES = re.compile(r"(?i)^(?:here(?: is| are|'s)|the following)\b|\b(?:these|following) (?:\w+ )?steps\b")
_LENGTH = re.compile(r"(?i)\b(?:in|within|of) (?:\w+ ){0,2}\d+ words(?: or less)?(?=\W*$)|\b\d+-word(?= summary)")
_EMPHASIS = re.compile(r"\*\*|__|`|(?<!\w)\*(?=\w)|(?<=[\w.!?])\*(?!\w)")
_COURTESY = re.compile(
    r"(?i)\b(?:hope|let me know|feel free|thanks?|hello|hi|sorry|apologi[sz]e|sure|here(?: is|'s)|answer|I)\b"
)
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


def statements_in(
    claims: Sequence[Claim], source: SentenceIndex, details: KnownDetails, question: str
) -> list[Statement]:
    """One for each claim that asserts something. A line that introduces others is read with the next."""
    statements: list[Statement] = []
    lead_in, unread = "", None
    for claim in claims:
        text = _asserted(claim, details)
        if not text:
            continue
        if text.endswith(":"):
            lead_in = f"{lead_in} {text}" if unread else text
            if unread or not _only_announces(text, source, question):
                unread = Statement(lead_in, claim)
            continue
        if lead_in and (unread or len(text.split()) <= _LONGEST_FRAGMENT):
            text, unread = f"{lead_in} {text}", None
        hint = statements[-1].text if statements and refers_back(text) else ""
        statements.append(Statement(text, claim, hint))
    if unread:
        statements.append(unread)
    if statements and question and _is_bare_answer(statements):
        statements[0] = statements[0]._replace(hint=question, question=question)
    return statements


def _is_bare_answer(statements: Sequence[Statement]) -> bool:
    first = words(statements[0].text)
    return first in (["yes"], ["no"]) or (len(statements) == 1 and len(first) <= _LONGEST_BARE_ANSWER)


def _only_announces(lead_in: str, source: SentenceIndex, question: str) -> bool:
    """Whether it is like "Here are the benefits of tea:", and names nothing new."""
    if not _ANNOUNCES.search(lead_in) or _FURTHER_CLAUSE.search(lead_in.removesuffix(":")):
        return False
    topic = set(content_stems(_LENGTH.sub("", lead_in))) - _ABOUT_THE_ANSWER
    return all(map(source.has, topic - set(content_stems(question))))


def _asserted(claim: Claim, details: KnownDetails) -> str:
    """The claim's own assertion, or nothing where it makes none."""
    text = _EMPHASIS.sub("", plain(_as_sentence(claim)))
    if len(text) > _LONGEST_PATTERN_INPUT:
        return text
    text = _NUMBERED_PASSAGE.sub("the text", _without_opening(CITATION.sub("", text)))
    text = _without_disclaimers(text, details)
    has_topic = not set(content_stems(_LENGTH.sub("", text))) <= _ABOUT_THE_ANSWER
    is_courtesy = not has_topic and (text.endswith(":") or _COURTESY.search(text))
    if is_courtesy or not words(text):
        return ""
    return text[0].upper() + text[1:]


def _without_disclaimers(text: str, details: KnownDetails) -> str:
    """What is left after "the passages do not say". One that brings in a name or number of its own is left whole."""
    if PASSIVE_DISCLAIMER.fullmatch(text) and not _FURTHER_CLAUSE.search(text) and not details.lacking(text):
        return ""
    while disclaimer := DISCLAIMER.match(text):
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
