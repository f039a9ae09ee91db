"""Whether a context supports an output, sentence by sentence, by code and the local model."""

from collections.abc import Callable, Sequence
from functools import cache
from math import inf
from typing import NamedTuple

from workbench.checks.judged.claims import MAX_ANSWER_LENGTH, MAX_CLAIMS, TOO_MANY_CLAIMS, Claim, claims_in
from workbench.checks.local_judge.finding import MODEL
from workbench.checks.local_judge.inference import DOES_NOT_FOLLOW, FOLLOWS
from workbench.checks.local_judge.language import is_foreign
from workbench.checks.local_judge.subjects import in_prose
from workbench.checks.local_judge.support_claims import Statement, statements_in
from workbench.checks.local_judge.support_details import KnownDetails, altered_detail
from workbench.checks.local_judge.support_evidence import SentenceIndex, SourceSentence, content_stems, structure_of
from workbench.checks.local_judge.support_remarks import silences_in
from workbench.checks.question import is_blank
from workbench.checks.text.words import sentences, words
from workbench.document.values import Json, brief, to_text
from workbench.models.local.model import LocalModel, TooLong

MAX_CONTEXT_LENGTH = 2_000_000
QUESTION_KEYS = ("question", "query", "prompt")
_NEAR, _WIDE = 70, 220
"""How many words of the context a statement is read against: first a few, then more if those did not support it."""
_UNSUPPORTED = -7.0
_COST_OF_ALL_NEW_WORDS = 6
_COST_OF_A_DOUBT = 4.0
_COPIED = "exact rule: copied"


class Reading(NamedTuple):
    """What became of one statement. `holds` is None where that is unsure.

    `strength` is the model's margin, less the cost of what code has found against the statement.
    """

    statement: Statement
    holds: bool | None
    why: str
    nearest: SourceSentence
    strength: float = 0.0
    margin: float | None = None


class Support(NamedTuple):
    """`passed` is None for an abstention. There is a reading for each statement, the weakest first."""

    passed: bool | None
    reason: str
    decided_by: str = "guard"
    margin: float | None = None
    share: float = 0.0
    readings: Sequence[Reading] = ()


def judge_support(
    output: Json, context: Json, question: Json, threshold: float, model: Callable[[], LocalModel]
) -> Support:
    """Whether the share of supported statements reaches the threshold, whichever way the unsure ones would go."""
    context, asked = _without_question(context, question)
    if is_blank(context):
        return Support(None, "There is no context to judge the output by.")
    if len(to_text(context)) > MAX_CONTEXT_LENGTH:
        return Support(None, f"The context is longer than {MAX_CONTEXT_LENGTH:,} characters.")
    if len(to_text(output)) > MAX_ANSWER_LENGTH or len(claims := _claims(output)) > MAX_CLAIMS:
        return Support(None, TOO_MANY_CLAIMS)
    source = SentenceIndex(context)
    if not source.sentences:
        return Support(None, "The context has no words to judge the output by.")
    details = KnownDetails(f"{source.quoted(range(len(source.sentences)))} {asked}")
    statements = statements_in(claims, source, details, asked)
    if not statements:
        return Support(None, "The output states no fact, so there is nothing to check against the context.")
    readings = [_read(statement, source, details, asked, model) for statement in statements]
    readings.sort(key=lambda reading: ((False, None, True).index(reading.holds), reading.strength))
    support = _verdict(readings, threshold)
    return _unless_doubtful_remarks(support, output, source, threshold, model) if support.passed else support


def _without_question(context: Json, question: Json) -> tuple[Json, str]:
    """A case's whole input may be given as either. Its question is no evidence, since it may ask about a falsehood."""
    for holder in (context, question):
        if isinstance(holder, dict):
            question = next((holder[key] for key in QUESTION_KEYS if key in holder), question)
    if isinstance(context, dict):
        rest = {key: value for key, value in context.items() if key not in QUESTION_KEYS}
        context = next(iter(rest.values())) if len(rest) == 1 < len(context) else rest
    return context, question.strip() if isinstance(question, str) else ""


def _claims(output: Json) -> list[Claim]:
    """Data is read as sentences, and each of those marks the whole output."""
    shown = "" if is_blank(output) else to_text(output, indent=2)
    data = structure_of(shown)
    if data is None:
        return claims_in(shown)
    return [claim._replace(start=0, end=len(shown)) for claim in claims_in(in_prose(data))]


def _read(
    statement: Statement, source: SentenceIndex, details: KnownDetails, asked: str, model: Callable[[], LocalModel]
) -> Reading:
    if not statement.hint and (original := source.original_of(statement.text)):
        return Reading(statement, True, "It is a sentence of the context.", original, inf)
    near = source.evidence(statement.text, statement.hint, _NEAR)
    nearest = source.sentences[near[0]]
    if is_foreign(statement.text) or is_foreign(source.quoted(near)):
        return Reading(statement, None, "The model reads only English.", nearest)
    if len(words(statement.hypothesis)) == 1:
        return Reading(statement, None, "One word says nothing without a question that it answers.", nearest)
    doubt = altered_detail(statement.text, (source.sentences[place].text for place in near))
    if not doubt and (detail := details.lacking(statement.text)):
        doubt = f'The context does not have "{detail}".'
    cost = _cost_of_new_words(statement.text, source, asked) + (_COST_OF_A_DOUBT if doubt else 0)
    try:
        holds, margin = _weighed(statement, source, cost, model())
    except TooLong:
        return Reading(statement, None, "It is too long for the model to read beside its evidence.", nearest)
    why = f"{doubt} The model's margin is {margin:.1f}.".lstrip()
    return Reading(statement, None if holds and doubt else holds, why, nearest, margin - cost, margin)


def _cost_of_new_words(text: str, source: SentenceIndex, asked: str) -> float:
    """By the share of its words that neither context nor question has. In a short text, each costs 1."""
    said = set(content_stems(text))
    new = {stem for stem in said if not source.has(stem)} - set(content_stems(asked))
    return _COST_OF_ALL_NEW_WORDS * len(new) / max(len(said), _COST_OF_ALL_NEW_WORDS)


def _weighed(statement: Statement, source: SentenceIndex, cost: float, model: LocalModel) -> tuple[bool | None, float]:
    """Whether the statement holds, and its best margin. `cost` is what code has found against it."""
    score = cache(lambda evidence: model.score(evidence, statement.hypothesis))
    best = -inf
    for size in _NEAR, _WIDE:
        best = max(best, score(_evidence(statement, source, size, model)))
        if best >= max(FOLLOWS, cost):
            return True, best
    return False if _is_refuted(best, cost) else None, best


def _is_refuted(margin: float, cost: float) -> bool:
    """What code finds is no proof against a statement that the model leans to."""
    return margin < 0 and margin - cost <= _UNSUPPORTED


def _evidence(statement: Statement, source: SentenceIndex, size: int, model: LocalModel) -> str:
    """Where the window is too small, the least relevant evidence is left out. The statement is never cut."""
    places = source.evidence(statement.text, statement.hint, size)
    while len(places) > 1 and not model.fits(source.quoted(places), statement.hypothesis):
        places = places[: len(places) * 3 // 4]
    return source.quoted(places)


def _verdict(readings: Sequence[Reading], threshold: float) -> Support:
    total, weakest = len(readings), readings[0]
    sure = sum(reading.holds is True for reading in readings)
    unsure = sum(reading.holds is None for reading in readings)
    passed = None
    if sure / total >= threshold:
        passed = True
    elif (sure + unsure) / total < threshold:
        passed = False
    tally = f"The context supports {sure} of {total} claim{'s' * (total != 1)}"
    label = {True: "Weakest", None: "Unsure", False: "Unsupported"}[weakest.holds]
    lines = [
        f"{tally}, and may support {unsure} more." if unsure else f"{tally}.",
        f"{label}: {brief(weakest.statement.claim.text, 200)} {weakest.why}",
        f"Nearest passage: {brief(weakest.nearest.text, 200)}",
    ]
    decided_by = MODEL if any(reading.margin is not None for reading in readings) else _COPIED if passed else "guard"
    return Support(passed, "\n".join(lines), decided_by, weakest.margin, sure / total, readings)


def _unless_doubtful_remarks(
    support: Support, output: Json, source: SentenceIndex, threshold: float, model: Callable[[], LocalModel]
) -> Support:
    """A remark that the context lacks something counts as one more unsure claim, where the context may have it."""
    silences = silences_in(sentences(in_prose(output)))
    doubted = [remark for remark, topic in silences if _may_speak_of(source, topic, model())]
    sure = sum(reading.holds is True for reading in support.readings)
    if sure / (len(support.readings) + len(doubted)) >= threshold:
        return support
    reason = f"The context may have what the output says that it lacks: {brief(doubted[0], 200)}"
    return support._replace(passed=None, reason=reason, decided_by=MODEL)


def _may_speak_of(source: SentenceIndex, topic: str, model: LocalModel) -> bool:
    evidence, claim = source.quoted(source.evidence(topic, "", _NEAR)), f"This text states {topic}."
    return not model.fits(evidence, claim) or model.score(evidence, claim) > DOES_NOT_FOLLOW
