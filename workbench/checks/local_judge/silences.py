"""Whether the passages are as silent as an output says, as in "The passages do not mention the price"."""

import re
from collections.abc import Callable, Iterator

from workbench.checks.local_judge.finding import MODEL
from workbench.checks.local_judge.inference import DOES_NOT_FOLLOW
from workbench.checks.local_judge.subjects import in_prose
from workbench.checks.local_judge.support import QUESTION_KEYS, Support, judge_support
from workbench.checks.local_judge.support_evidence import SentenceIndex
from workbench.checks.text.words import sentences
from workbench.document.values import Json, brief
from workbench.models.local.model import LocalModel

_SOURCE = r"\b(?:passages?|context|articles?|texts?|documents?|sources?|excerpts?|information)\b"
_TELLS = r"(?:say|state|mention|provide|give|specif(?:y|ie)|contain|include|offer|address|discuss|explain|cover)s?"
_TOPIC = r"(?P<topic>[^,;:.(]+)"
_REMARKS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"{_SOURCE}[^,;:.]{{0,30}}? (?:do|does|did)(?: not|n't) (?:\w+ly )?{_TELLS} {_TOPIC}",
        rf"\b(?:none|neither) of [^,;:.]{{0,30}}?{_SOURCE}[^,;:.]{{0,30}}? {_TELLS} {_TOPIC}",
        rf"\bthere (?:is|was) (?:no|not enough) (?:\w+ )?(?:mention|information) {_TOPIC}",
        rf"^{_TOPIC} (?:is|are) not (?:\w+ly )?(?:stated|mentioned|provided|given|specified) in\b",
    )
]
_AROUND_THE_TOPIC = re.compile(
    rf"(?i)\b(?:in|from) (?:\w+ ){{0,3}}{_SOURCE}|^(?:\w+ ){{0,2}}?(?:information|details|anything)\b|^any\b"
)
_LEADS_TO_THE_TOPIC = re.compile(r"(?i)^\s*(?:(?:provided|given) +)?(?:of|on|about|regarding)\b")
_EVIDENCE_WORDS = 70
_LONGEST_REMARK = 1000


def judge_grounding(
    output: Json, context: Json, question: Json, threshold: float, model: Callable[[], LocalModel]
) -> Support:
    """As `judge_support`, but an output does not pass while it may be wrong about what the context leaves out."""
    support = judge_support(output, context, question, threshold, model)
    remarks = list(_remarks(in_prose(output))) if support.passed else []
    if not remarks:
        return support
    if isinstance(context, dict):
        context = {key: value for key, value in context.items() if key not in QUESTION_KEYS}
    source = SentenceIndex(context)
    doubted = [remark for remark, topic in remarks if _may_speak_of(source, topic, model())]
    sure = sum(reading.holds is True for reading in support.readings)
    if sure / (len(support.readings) + len(doubted)) >= threshold:
        return support
    reason = f"The context may have what the output says that it lacks: {brief(doubted[0], 200)}"
    return support._replace(passed=None, reason=reason, decided_by=MODEL)


def _remarks(text: str) -> Iterator[tuple[str, str]]:
    """Each sentence that says what the passages lack, with that thing."""
    for sentence in dict.fromkeys(sentences(text)):
        found = next(filter(None, (form.search(sentence[:_LONGEST_REMARK]) for form in _REMARKS)), None)
        if found and (topic := _LEADS_TO_THE_TOPIC.sub("", _AROUND_THE_TOPIC.sub("", found["topic"])).strip()):
            yield sentence, topic


def _may_speak_of(source: SentenceIndex, topic: str, model: LocalModel) -> bool:
    evidence, claim = source.quoted(source.evidence(topic, "", _EVIDENCE_WORDS)), f"This text states {topic}."
    return not model.fits(evidence, claim) or model.score(evidence, claim) > DOES_NOT_FOLLOW
