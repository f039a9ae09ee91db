"""Whether a context supports an output, sentence by sentence, by code and the local model."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from workbench.checks.judged.claims import MAX_ANSWER_LENGTH, MAX_CLAIMS, TOO_MANY_CLAIMS, Claim, claims_in
from workbench.checks.local_judge.finding import MODEL, RuleAnswer
from workbench.checks.local_judge.language import is_foreign
from workbench.checks.local_judge.subjects import in_prose
from workbench.checks.local_judge.support_claims import Statement, statements_in
from workbench.checks.local_judge.support_details import KnownDetails, altered_detail
from workbench.checks.local_judge.support_evidence import SentenceIndex, SourceSentence, content_stems, structure_of
from workbench.checks.question import is_blank
from workbench.checks.text.words import words
from workbench.document.values import Json, brief, to_text
from workbench.models.local.model import LocalModel, TooLong

MAX_CONTEXT_LENGTH = 2_000_000
QUESTION_KEYS = ("question", "query", "prompt")
_EVIDENCE_WORDS = (70, 220)
"""How much of the context a statement is read against: first a little, then more if that did not support it."""
_SUPPORTED = 1.0
_UNSUPPORTED = -4.0
_COST_OF_A_NEW_WORD = 0.3
"""The bounds are on a statement's strength: the model's margin, less this for each word that the context lacks."""
_COPIED = "exact rule: copied"


class Reading(NamedTuple):
    """What became of one statement. `holds` is None where that is unsure."""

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


def supported(output: Json, context: Json, model: Callable[[], LocalModel]) -> RuleAnswer:
    """Whether the context supports all of the output, as the answer to a Yes/No."""
    found = judge_support(output, context, "", 1.0, model)
    return RuleAnswer(found.passed, found.reason, found.decided_by, found.margin)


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
    return _verdict(readings, threshold)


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
        return Reading(statement, True, "It is a sentence of the context.", original, float("inf"))
    evidence = [source.evidence(statement.text, statement.hint, size) for size in _EVIDENCE_WORDS]
    nearest = source.sentences[evidence[0][0]]
    if is_foreign(statement.text) or is_foreign(source.quoted(evidence[0])):
        return Reading(statement, None, "The model reads only English.", nearest)
    if len(words(statement.hypothesis)) == 1:
        return Reading(statement, None, "One word says nothing without a question that it answers.", nearest)
    new_words = {stem for stem in content_stems(statement.text) if not source.has(stem)} - set(content_stems(asked))
    doubt = altered_detail(statement.text, (source.sentences[place].text for place in evidence[0]))
    if not doubt and (detail := details.lacking(statement.text)):
        doubt = f'The context does not have "{detail}".'
    cost = _COST_OF_A_NEW_WORD * len(new_words)
    try:
        margin = _margin(statement, source, evidence[0], model())
        if margin - cost < _SUPPORTED and len(evidence[1]) > len(evidence[0]):
            margin = max(margin, _margin(statement, source, evidence[1], model()))
    except TooLong:
        return Reading(statement, None, "It is too long for the model to read beside its evidence.", nearest)
    strength = margin - cost
    why = f"{doubt or ''} The model's margin is {margin:.1f}.".lstrip()
    return Reading(statement, _holds(strength, in_doubt=bool(doubt)), why, nearest, strength, margin)


def _holds(strength: float, *, in_doubt: bool) -> bool | None:
    """A doubt about a detail takes support away, but is no proof against a statement."""
    if strength >= _SUPPORTED:
        return None if in_doubt else True
    return False if strength <= _UNSUPPORTED else None


def _margin(statement: Statement, source: SentenceIndex, places: Sequence[int], model: LocalModel) -> float:
    """Where the window is too small, the least relevant evidence is left out. The statement is never cut."""
    while len(places) > 1 and not model.fits(source.quoted(places), statement.hypothesis):
        places = places[: len(places) * 3 // 4]
    return model.score(source.quoted(places), statement.hypothesis)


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
