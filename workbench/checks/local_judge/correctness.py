"""Whether an output gives a right answer.

Code finds the answer's words, and any sign that the output does not stand by them. The model then reads the sentences
that bear on the question. There is a verdict only where the two agree.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import UNSET
from rapidfuzz.distance import Levenshtein

from workbench.checks.equality import Equality
from workbench.checks.local_judge.commitment import may_refer_back, reservation, returns_to, revises, rivals
from workbench.checks.local_judge.finding import MODEL, RuleAnswer, exact, guarded
from workbench.checks.local_judge.gold import Gold, key_terms, right_answers, spelling, terms
from workbench.checks.local_judge.guards import missing_detail
from workbench.checks.local_judge.inference import Score
from workbench.checks.local_judge.language import is_foreign
from workbench.checks.local_judge.quantities import in_figures, numerals
from workbench.checks.local_judge.subjects import in_prose
from workbench.checks.local_judge.support import QUESTION_KEYS
from workbench.checks.question import is_blank
from workbench.checks.text.words import count_words, sentences, words
from workbench.document.values import Json, brief

# Log-odds that the output gives the answer. Less is asked of the model where code has found the answer's words.
_CONFIRMED = 0.0
_IN_OTHER_WORDS = 3.0
_NOT_GIVEN = -3.0
_WITHDRAWS = "The speaker takes back what was said."
_NOT_WITHDRAWN = -3.5
_MOST_ANSWERS_SCORED = 3
_READ_WHOLE = 60
"""An output of up to this many words is shown to the model whole."""
_WORDS_AT_ONCE = 200
_LONGEST_QUESTION = 80
_FEW_WORDS = 3
EXACT = "exact rule: reference"


class _Sentence(NamedTuple):
    text: str
    terms: frozenset[str]


def identical(output: Json, expected: Json) -> RuleAnswer:
    """Whether the output is the reference itself, spacing aside."""
    if expected is UNSET or is_blank(expected):
        return guarded("There is no reference to compare with.")
    differences = Equality(ignore_space=True).differences(output, expected)
    are_texts = isinstance(output, str) and isinstance(expected, str)
    if not differences or (are_texts and in_prose(output).split() == in_prose(expected).split()):
        return exact("reference", True, "The output is the same as the reference.")
    if in_figures(in_prose(output)) == in_figures(in_prose(expected)):
        return exact("reference", None, f"The two differ only in how they are written. {differences}")
    return exact("reference", False, differences)


def correct(output: Json, expected: Json, question: str, score: Score) -> RuleAnswer:
    """Whether the output gives one of the expected answers to the question, and stands by it."""
    same = identical(output, expected)
    if same.holds or same.by != EXACT:
        return same
    if is_blank(output):
        return exact("empty", False, "There is nothing to judge: it is empty.")
    output, expected = _only_field(output), _only_field(expected)
    if isinstance(expected, dict) or isinstance(output, list):
        return guarded(f"It compares answers, and this is data. Use a Compare node. {same.why}")
    text, golds = in_prose(output), right_answers(expected)
    spelled = spelling(text)
    if match := next((gold for gold in golds if spelling(gold.text) == spelled), None):
        return exact("reference", True, f"The output is the expected answer {brief(match.text)}.")
    if len(golds) == 1 and _changes_a_number(text, golds[0].text):
        return exact("reference", False, f"A number differs. {same.why}")
    parts = [_Sentence(part, terms(part)) for part in sentences(text)]
    present = frozenset().union(*(part.terms for part in parts))
    golds.sort(key=lambda gold: (-gold.share_in(present), -len(gold.terms & present)))
    if not parts or not golds or not golds[0].terms:
        return guarded("The output or the expected answer has no words to compare.")
    return _by_model(parts, golds, question, score)


def _by_model(parts: Sequence[_Sentence], golds: Sequence[Gold], question: str, score: Score) -> RuleAnswer:
    """`golds` start with those of which the output has the most."""
    found = [gold for gold in golds if any(gold.share_in(part.terms) == 1 for part in parts)]
    readings = []
    for gold in (found or golds)[:_MOST_ANSWERS_SCORED]:
        passages = _passages(parts, gold, question)
        margins = [score(*_pair(question, passage, gold.text)) for passage in passages]
        reading = _weighed(parts, gold, found, question, margins)
        if reading.holds:
            # An output that has several right answers is listing them, and may list more.
            doubt = "" if len(found) > 1 else _second_answer(parts, gold, question, score)
            doubt = doubt or _taken_back(parts, gold, question, score)
            return reading._replace(holds=None, why=doubt) if doubt else reading
        readings.append(reading)
    return max(readings, key=lambda reading: (reading.holds is None, reading.margin or 0))


def _weighed(
    parts: Sequence[_Sentence], gold: Gold, found: Sequence[Gold], question: str, margins: Sequence[float]
) -> RuleAnswer:
    """The verdict on one right answer, given the model's margin for each passage."""
    texts = [part.text for part in parts]
    text, answer = "\n".join(texts), brief(gold.text)
    quoted = f"Nearest sentence: {brief(_nearest(parts, gold, question), 200)}"
    if max(margins) <= _NOT_GIVEN:
        margin, holds, why = max(margins), False, f"The output does not give the answer {answer}."
        doubt = _doubt_of_fail(text, gold, bool(found) and not reservation(texts, gold, found, question))
    elif min(margins) >= (_CONFIRMED if found else _IN_OTHER_WORDS):
        margin, holds, why = min(margins), True, f"The output gives the answer {answer}."
        doubt = reservation(texts, gold, found, question) or ("" if found else _doubt_of_paraphrase(text, gold))
    else:
        margin, holds, why = min(margins), False, ""
        doubt = f"The model cannot tell whether the output gives the answer {answer}."
    return RuleAnswer(None if doubt else holds, f"{doubt or why} {quoted}", MODEL, margin)


def _second_answer(parts: Sequence[_Sentence], gold: Gold, question: str, score: Score) -> str:
    """Having found the right answer, the model overlooks a wrong one, so it reads each likely sentence alone."""
    for sentence in dict.fromkeys(part.text for part in parts):
        for rival in rivals(sentence, gold, question):
            if score(*_pair(question, sentence, rival)) >= _CONFIRMED:
                return f"The output gives {brief(gold.text)}, but may also give {rival}, in {brief(sentence)}."
    return ""


def _taken_back(parts: Sequence[_Sentence], gold: Gold, question: str, score: Score) -> str:
    """No list has every way to withdraw an answer, so the model reads what may speak of it afterwards."""
    own = gold.terms - key_terms(question) or gold.terms
    shares = [len(own & part.terms) for part in parts]
    last = max(place for place, share in enumerate(shares) if share == max(shares))
    for sentence in dict.fromkeys(part.text for part in parts[last + 1 :]):
        if may_refer_back(sentence) and score(sentence, _WITHDRAWS) > _NOT_WITHDRAWN:
            return f"The output may withdraw the answer, in {brief(sentence)}."
    return ""


def _doubt_of_fail(text: str, gold: Gold, seems_given: bool) -> str:
    if seems_given:
        return f"The output has the words of {brief(gold.text)}, but the model does not find it given as the answer."
    if gold.share_in(terms(text)) < 1 and _has_one_side(text, gold):
        return f"The output has only a part of {brief(gold.text)}. If those are separate answers, give them as a list."
    if key_terms(text) and key_terms(text) < gold.terms:
        return f"The output says less than {brief(gold.text)}, and the model cannot tell whether that matters."
    return "The model reads only English." if is_foreign(text) else ""


def _doubt_of_paraphrase(text: str, gold: Gold) -> str:
    """The model overlooks a changed name or number, and one changed word in a text that is otherwise the same."""
    if detail := missing_detail(gold.text, text):
        return f"The model agrees, but the output does not have {detail} as written."
    if _has_one_side(text, gold) or (count_words(gold.text) > _FEW_WORDS and _is_near_copy(text, gold.text)):
        return f"The model cannot tell whether the difference from {brief(gold.text)} matters."
    return ""


def _has_one_side(text: str, gold: Gold) -> bool:
    present = terms(text)
    return "/" in gold.text and any(side and side <= present for side in map(key_terms, gold.text.split("/")))


def _is_near_copy(text: str, other: str) -> bool:
    return Levenshtein.distance(words(text), words(other), score_cutoff=_FEW_WORDS) <= _FEW_WORDS


def _changes_a_number(text: str, gold: str) -> bool:
    """Whether the two are the same words around other numbers."""
    ours, theirs = numerals(text), numerals(gold)
    wording, gold_wording = (re.sub(r"-?[\d.]+", "", spelling(each)) for each in (text, gold))
    return wording == gold_wording and "/" not in gold and bool(ours - theirs and theirs - ours)


def _nearest(parts: Sequence[_Sentence], gold: Gold, question: str) -> str:
    """The sentence with the most of the answer, and then of the question."""
    topic = key_terms(question)
    return max(parts, key=lambda part: (gold.share_in(part.terms), len(part.terms & topic))).text


def _passages(parts: Sequence[_Sentence], gold: Gold, question: str) -> list[str]:
    """What the model must read, in pieces that fit its window.

    Of a long output that is the first and last sentences, and each that has the answer's words, returns to the
    question or revises what was said. Every piece has the sentence nearest to the answer.
    """
    chosen = [part.text for part in parts]
    if sum(map(count_words, chosen)) > _READ_WHOLE:
        topic = key_terms(question)
        chosen = [
            part.text
            for place, part in enumerate(parts)
            if place in (0, len(parts) - 1)
            or gold.share_in(part.terms) >= 0.5
            or returns_to(topic, part.terms)
            or revises(part.text)
        ]
    passages: list[str] = []
    for sentence in dict.fromkeys(chosen):
        if passages and count_words(f"{passages[-1]} {sentence}") <= _WORDS_AT_ONCE:
            passages[-1] += f" {sentence}"
        else:
            passages.append(sentence)
    nearest = _nearest(parts, gold, question)
    return [passage if nearest in passage else f"{nearest} {passage}" for passage in passages]


def _pair(question: str, passage: str, answer: str) -> tuple[str, str]:
    """The premise and the hypothesis. A bare name or number means nothing to the model without its question."""
    is_statement = count_words(answer) > _FEW_WORDS and answer.endswith((".", "!"))
    if not question:
        return passage, answer if is_statement else f"The answer is {answer}."
    premise = f"Question: {question}\nAnswer: {passage}"
    return premise, answer if is_statement else f"The answer to the question is {answer}."


def question_in(asked: Json) -> str:
    """The question in a case's input, if it has one. A long text is taken for something else, such as passages."""
    if isinstance(asked, dict):
        asked = next((asked[key] for key in QUESTION_KEYS if key in asked), _only_field(asked))
    if not isinstance(asked, str) or count_words(asked) > _LONGEST_QUESTION:
        return ""
    question = " ".join(in_prose(asked).split())
    return f"{question}?" if question[-1:].isalnum() else question


def _only_field(value: Json) -> Json:
    """`{"answer": "Paris"}` is that answer."""
    return next(iter(value.values())) if isinstance(value, dict) and len(value) == 1 else value
