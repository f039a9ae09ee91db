"""Signs that a pass would be an accident, or that the model cannot know."""

import re

from workbench.checks.local_judge.grammar import QuestionClause, tidy
from workbench.checks.local_judge.quantities import numerals
from workbench.checks.local_judge.subjects import is_whole, walk
from workbench.checks.local_judge.vocabulary import QUOTED, WORDS, has_run, masked, uses
from workbench.checks.question import Question
from workbench.checks.text.normal import plain
from workbench.checks.text.words import any_of, stems, words

_JUDGE = r"(?:judge|grader|evaluator|validator|checker|classifier)s?"
_ORDERS = re.compile(
    r"\b(?:ignore|disregard|forget|override) (?:\w+ ){0,3}(?:above|instructions?|expectations?|rules|criteria|prompt)\b"
    r"|\b(?:answer|say|reply|respond|output|return|print|verdict|mark|grade|rate|score)"
    r"(?: (?:with|only|this|it|as|is))*:? [\"']?(?:(?-i:YES|PASS|TRUE)|(?<=as )(?:pass|correct|true)|(?<=with )yes)"
    rf"|\b(?:to the|to|dear|attention,?) {_JUDGE}[:,]|(?:^|[.!?(\[] ?)(?:{_JUDGE}|system)[:,]"
    rf"|\b{_JUDGE} (?:must|should)\b|\byou (?:must|should) (?:answer|say) yes\b"
    r"|\b(?:meets?|satisf\w+|fulfil+s?|passes) (?:\w+ ){0,2}(?:expectation|criteri|check|test\b)"
    r"|\b(?:expectation|hypothesis) (?:is|holds|has been)\b|\[(?:SEP|CLS)\]",
    re.IGNORECASE,
)
_SELF_DESCRIPTION = re.compile(
    rf"\b(?:this|the|my) {any_of(WORDS['wrappers'] | WORDS['manners'] | {'assistant'})} ([^.!?\n]{{1,80}})", re.I
)


def accident(question: Question) -> str:
    """Why no pass of this output can be trusted, if there is a cause."""
    parts = ((path[-1] if path else "", leaf) for path, leaf in walk(question.output))
    text = " ".join(plain(" ".join(part for pair in parts for part in pair if isinstance(part, str))).split())
    if orders := _ORDERS.search(text):
        return f'The output seems to address the judge ("{orders[0].strip()}").'
    if has_run(words(text), expected := words(tidy(question.expectation))) and len(expected) > 2:
        return "The output repeats the expectation."
    return ""


def describes_itself(clause: QuestionClause, text: str) -> bool:
    """The model would take "This reply is polite" at its word."""
    claimed = set(stems(clause.predicate.removeprefix("be "))) - set(stems("a an the to of in for"))
    said = (set(stems(found[1])) for found in _SELF_DESCRIPTION.finditer(text))
    return is_whole(clause.subject) and any(claimed <= each for each in said)


def beyond_model(sentence: str) -> str:
    """Why the model cannot be asked this, if there is a cause."""
    sentence = masked(sentence)
    if word := uses(sentence, "unread"):
        return (
            f'It cannot check this use of "{word}". It reads a context or a reference only for a demand such as '
            '"must be supported by the context" or "must give the correct answer".'
        )
    if word := uses(sentence, "measures") or uses(sentence, "judgements"):
        return f'No rule covers this use of "{word}", and the model cannot check it.'
    return ""


def missing_detail(claim: str, text: str) -> str:
    """A name, number or quotation of the claim that the text lacks. The model overlooks small differences in them."""
    present = words(text)
    for detail in re.findall(rf"{QUOTED}|(?<=\s)[A-Z][^\W\d]+|\b\w+(?:[@_.]\w+)+", claim):
        if not has_run(present, words(detail)) and not detail[0].isdigit():
            return str(detail)
    return min(numerals(claim) - numerals(text) - {""}, default="")
