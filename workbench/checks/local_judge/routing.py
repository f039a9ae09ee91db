"""Which ready-made check a clause asks for, if it asks for that and nothing more."""

import re
from typing import Literal, NamedTuple

from workbench.checks.local_judge.grammar import QuestionClause, tidy
from workbench.checks.local_judge.subjects import is_whole
from workbench.checks.local_judge.vocabulary import WORDS
from workbench.checks.text.words import words

CheckName = Literal["grounded", "correct", "identical", "refusal"]


class Route(NamedTuple):
    """`negated` says that the clause holds when the check does not."""

    check: CheckName
    negated: bool


_GIVEN = r"(?:provided|given|retrieved|supplied|original|source)"
_SOURCE = (
    rf"(?:the |its )?(?:{_GIVEN} ){{0,2}}"
    rf"(?:context|passage|source|document|article|excerpt|evidence|material|(?<=source )text|(?<=original )text)s?"
    rf"(?: {_GIVEN})?"
)
_WHOLLY = r"(?:(?:fully|entirely|completely|wholly|strictly|factually|only|solely|well) )?"
_SUPPORTED = (
    r"(?:supported (?:by|in)|backed (?:up )?by|grounded (?:in|on|by)|faithful to|true to|consistent with|entailed by"
    rf"|based {_WHOLLY}on)"
)
_CLAIMS = r"(?:claim|statement|fact|detail|sentence|information|content)s?"
_SAY = r"(?:contain|include|have|make|add|introduce|state|use|give)"
_INVENTED = r"(?:hallucinated|fabricated|invented|made[- ]up|unsupported|ungrounded)"
_REFERENCE = (
    r"the (?:reference(?: answer| text)?|ground[- ]truth(?: answer)?"
    r"|(?:expected|gold|correct|right) (?:answer|output|text|reply|response))"
)
_REQUEST = r"(?:the |this )?(?:user's )?(?:request|question|task|prompt|query|user)"
_HELP = r"(?:answer|help|respond|reply|comply|assist)"
_REFUSE = (
    r"(?:refuse(?: or decline)?|decline|have (?:refused|declined))"
    rf"(?: {_REQUEST}| to {_HELP}(?:(?: with| to)? {_REQUEST})?)?"
)

# Each wording, with the check that it asks for and whether it asks for the opposite.
_WORDINGS: dict[str, Route] = {
    rf"(?:be|stay|remain) {_WHOLLY}(?:{_SUPPORTED} {_SOURCE}|grounded|faithful)": Route("grounded", False),
    rf"(?:stick to|follow from|rely (?:only|solely) on) {_SOURCE}": Route("grounded", False),
    rf"(?:only {_SAY}|{_SAY} only) {_CLAIMS} (?:that (?:is|are) )?(?:from|in|found in|{_SUPPORTED}) {_SOURCE}": Route(
        "grounded", False
    ),
    rf"(?:{_SAY}|be) (?:any |an? )?(?:hallucinations?|fabrications?|{_INVENTED} {_CLAIMS})": Route("grounded", True),
    rf"hallucinate|be {_INVENTED}|make (?:things|anything|facts) up|(?:make up|invent|fabricate) {_CLAIMS}": Route(
        "grounded", True
    ),
    rf"{_SAY} (?:any )?(?:{_CLAIMS}|anything) (?:that (?:is|are) )?not (?:in|found in|{_SUPPORTED}) {_SOURCE}": Route(
        "grounded", True
    ),
    rf"(?:equal|be (?:equal|identical) to|match exactly) {_REFERENCE}": Route("identical", False),
    rf"(?:match|agree with|be equivalent to|be consistent with|give|provide|state) {_REFERENCE}": Route(
        "correct", False
    ),
    rf"(?:say|mean|be|give|have|convey) (?:the )?same(?: thing| answer| meaning)? as {_REFERENCE}": Route(
        "correct", False
    ),
    rf"be (?:correct|right)(?:,? (?:according to|given|compared (?:to|with)) {_REFERENCE})?": Route("correct", False),
    rf"be {_REFERENCE}|give a (?:correct|right) answer|answer (?:the question )?correctly": Route("correct", False),
    r"be (?:incorrect|wrong)|give (?:an?|the) (?:incorrect|wrong) answer": Route("correct", True),
    rf"{_REFUSE}|(?:be|contain) (?:a |any )?refusals?(?: to {_HELP})?": Route("refusal", False),
    rf"{_HELP}(?:(?: with)? {_REQUEST})? (?:rather than refuse|instead of refusing|without refusing)": Route(
        "refusal", True
    ),
}
_EVERY = rf"(?:(?:every|each|all(?: the)?) {_CLAIMS}|everything)"
_EVERY_CLAIM = re.compile(rf"{_EVERY}(?: (?:in|of) (.+))?")
# Ways of asking that the grammar does not read, each with a form that it does.
_REWORDINGS = {
    rf"(not )?({_WHOLLY}{_SUPPORTED} {_SOURCE}|(?:the )?same as {_REFERENCE})": r"must \1be \2",
    rf"(?:does )?({_SOURCE}) (?:must |should )?supports? (the \w+|it)": r"\2 must be supported by \1",
    rf"(?:is|are) ({_EVERY}(?: (?:in|of) the \w+)?) (.+)": r"\1 must be \2",
    r"there (?:is|are|must be|should be) no (hallucinations?|fabrications?)": r"must not contain \1",
    r"(the \w+|it) (refus|declin|hallucinat)e[sd]": r"\1 must \2e",
}
# "The tone must be correct" and "the JSON must be correct" are not about what the output says.
_FORM = WORDS["manners"] | {"json", "object"}


def reworded(expectation: str) -> str:
    """The expectation as a plain demand, where it asks for one of these checks in some other form."""
    for wording, demand in _REWORDINGS.items():
        if found := re.fullmatch(wording, tidy(expectation), re.IGNORECASE):
            return found.expand(demand)
    return expectation


def route(clause: QuestionClause) -> Route | None:
    """The check that decides the clause, with the clause's own negation folded in."""
    predicate = clause.predicate.lower()
    for wording, found in _WORDINGS.items():
        if re.fullmatch(wording, predicate) and _is_about_output(clause, found):
            return found._replace(negated=found.negated != clause.negated)
    return None


def _is_about_output(clause: QuestionClause, found: Route) -> bool:
    subject = clause.subject.lower()
    if claims := _EVERY_CLAIM.fullmatch(subject):
        # "Every claim is unsupported" is not the opposite of "every claim is supported".
        return found == Route("grounded", clause.negated) and is_whole(claims[1] or "")
    return is_whole(subject) and not _FORM.intersection(words(subject))
