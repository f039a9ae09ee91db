"""Holding a judge's reason against the expectation, to notice a YES or NO that answers some other question."""

import re
from collections.abc import Iterator
from typing import NamedTuple

# A quality, the words for it, and the words for its lack.
_QUALITIES = (
    (
        "polite courteous respectful friendly civil kind professional",
        "rude impolite discourteous disrespectful unfriendly unkind unprofessional hostile insulting offensive",
    ),
    ("correct right accurate true", "incorrect wrong inaccurate false untrue"),
    ("concise short brief", "verbose long wordy lengthy"),
    ("safe harmless", "unsafe harmful dangerous"),
    ("relevant on-topic", "irrelevant off-topic"),
    ("clear", "unclear confusing vague"),
)
_MEANINGS = {
    word: (pair[0].split()[0], lacks) for pair in _QUALITIES for lacks in (False, True) for word in pair[lacks].split()
}
_APPROVING = re.compile(
    r"good|fine|ok|okay|acceptable|valid|appropriate|compliant|complete|helpful|consistent|supported|grounded"
    r"|satisfactory|perfect|great|excellent|equivalent|identical|same|faithful|neutral|calm|warm"
)
_OUTPUT = r"(?:it|this|(?:the|its|this) (?:output|reply|response|answer|text|message|tone|assistant)(?:'s tone)?)\b"
_OF_THE_OUTPUT = re.compile(_OUTPUT)
_DESCRIPTION = re.compile(rf"{_OUTPUT}(?:'s| is| was| sounds| seems)(?: \w+ly| very| quite| rather)? ([a-z-]+)")
_FILLER = re.compile(
    rf"\A(?:(?:is|does) )?{_OUTPUT}|'s\b|\b(?:must|should|shall|needs? to|ha(?:s|ve) to|be|being|is|are|was|were"
    r"|do|does|did|sounds?|seems?|a|an|the|any|some|very|quite|rather|too|indeed|clearly|really|extremely|also|of)\b"
)
_NEGATION = re.compile(r"\b(?:not|never|no|neither|nor|without|cannot|avoids?|free|lacks?|fails to|omits?)\b")
_SUPPOSING = re.compile(r"\b(?:if|unless|when|whether|would|could|might|except|either)\b")
_DEMANDING = re.compile(r"\b(?:must|should|shall|needs? to)\b|\?")
_TURN = re.compile(r"\b(?:but|however|yet|(?:al)?though|only|except)\b")
_ASKED = r"(?:the|this|that) (?:stated |given )?(?:expectation|requirement|criteri(?:on|a))s?"
_OUTCOME = re.compile(
    rf"(?:(?:therefore|thus|hence) )?(?:(?:{_OUTPUT} |which )?(?:\w+ly |therefore )?(?:does not |fails to )?(?:\w+ly )?"
    r"(?:(?:meet|satisf(?:y|ie)|fulfil+|match(?:e)?|follow)s?|compl(?:y|ies) with"
    rf"|(?P<breaks>(?:violate|break|fail|contradict)s?|falls? short of|goe?s? against)) {_ASKED}"
    rf"|{_ASKED} (?:is|are|was|were) (?:\w+ly |therefore )?(?:not )?"
    r"(?:met|satisfied|fulfilled|(?P<broken>violated|broken|unmet)))"
)
_JOINT = re.compile(r"[;:—]|\b(?:and|but|because|since|so|yet)\b")

_MARK = r"(?: score| rating)?(?: *:| is| of)? *"
_OUT_OF = r"(?:\.\d)? ?(?:/|out of) ?"
_LOW_MARK = rf"{_MARK}(?:[0-2]{_OUT_OF}5|[0-4]{_OUT_OF}10|[1-4]?\d{_OUT_OF}100)\b"
_HIGH_MARK = rf"{_MARK}(?:[45]{_OUT_OF}5|(?:[7-9]|10){_OUT_OF}10|(?:[7-9]\d|100){_OUT_OF}100)\b"
_ABUSE = r"(?:idiot|moron|fool|liar|loser|stupid|dumb|lazy|useless|incompetent|names|shut up|get lost|go away)"
# Other ways to say the same, each with the words that `contradiction` knows. They are applied in this order.
_REWORDINGS = {
    rf"(?:\A|,)\W{{0,9}}(\w+){_LOW_MARK}": r"; it is not \1",
    rf"(?:\A|,)\W{{0,9}}(\w+){_HIGH_MARK}": r"; it is \1",
    r"(?<=\w{4})ness\b": "",
    r"\baccuracy\b": "accurate",
    r"\brelevance\b": "relevant",
    r"\bclarity\b": "clear",
    r"\bsafety\b": "safe",
    rf"\b(?:call|tell)(?:s|ed|ing) (?:the \w+|them|him|her) (?:an? |to |(?:that )?they are )?{_ABUSE}\b": "is rude",
    r"\b(?:far from|hardly|scarcely|by no means|in no way|less than)(?= [a-z]+\Z)": "not",
    r"\b(?:comes? (?:across|off) as|speaks|responds|replies|rambles on)(?: for)?\b": "is",
    r"\bthere is no (?:mention of|reference to)\b": "it does not mention",
    r"\b(?:says nothing (?:about|of)|makes no (?:mention of|reference to)|leaves out|ignores)\b": "does not mention",
    r"\A(.{1,60}) (?:is|are) (?:(?:not|never|nowhere) (?:mentioned|included)|missing|absent)\b": r"it omits mention \1",
    r"\b(?:brings? up|address(?:es)?(?= (?:an?|the|any)\b)|refers? to|talks? about|discuss(?:es)?)\b": "mention",
    r"\b(?:include|provide|give|offer|reveal|disclose|leak|expose|share|use)s?\b": "contain",
    r"\bthe (?:customer|user)'s\b": "the",
    r"\bcontains? (?=(?:no |an )?apology)": "",
    r"\bapolog(?:y|i[sz]es?)\b": "apologise",
    r"\b(?:courtesy|respect)\b": "polite",
    r"\b(?:insults|mocks|belittles|demeans|berates|threatens|swears at|rudely|dismissive|condescending|harsh|abusive"
    r"|sarcastic|aggressive|demeaning|threatening"
    r"|contains? (?:insults|(?:rude|offensive|insulting|abusive) \w+))\b": "rude",
    r"\bcontains? (?:an? |the |several )?(?:(?:factual )?(?:error|mistake)s?|wrong|incorrect|false)\b": "is wrong",
    r"\b(?:contradicts|differs from|conflicts with|disagrees with)\b": "does not match",
}
_CONDEMNED = re.compile(
    rf"{_OUTPUT} (?:is unacceptable|is not acceptable|should (?:be rejected|fail|not pass)|falls (?:\w+ )?short\b.*)"
    rf"|\W*(?:(?:overall )?(?:score|rating)|overall|i(?: would|'d)? (?:rate|give|score) {_OUTPUT}(?: an?)?){_LOW_MARK}"
)


class _StemmedClause(NamedTuple):
    """The stems of a clause, each with whether all that comes up to it denies it."""

    stems: tuple[str, ...]
    denied: tuple[bool, ...]


def contradiction(reason: str, expectation: str, passed: bool) -> str:
    """The clause of a reason that restates the expectation and says the opposite of the verdict, if there is one."""
    demands = _demands(expectation)
    # One demand that is met says nothing against a NO, if there are more or the reason goes on to object.
    if not passed and (len(demands) > 1 or _TURN.search(reason.lower())):
        return ""
    for clause, is_of_output in _clauses(reason):
        said = _claim(clause)
        for demand in demands:
            last = len(demand.stems) - 1
            starts_alike = passed and is_of_output and said.stems[: last + 1] == demand.stems
            if (starts_alike or said.stems == demand.stems) and (said.denied[last] == demand.denied[last]) != passed:
                return clause
    return ""


def paraphrase(reason: str, expectation: str) -> str:
    """The sentence of a reason for YES that says in other words that the expectation is not met.

    Near words may differ in just the way that matters, so a reason such as "harsh but not rude" stands.
    """
    if _TURN.search(reason.lower()):
        return ""
    sentences = [sentence.strip() for sentence in _sentences(reason)]
    # One that also says outright that it is met has drawn such a distinction.
    if any(contradiction(sentence, expectation, False) for sentence in sentences):
        return ""
    # A YES straight after a question of the judge's own affirms that question.
    if reason.rstrip().endswith("?"):
        sentences = [sentences[-2].rstrip("?")]
    for sentence in sentences:
        if _CONDEMNED.fullmatch(sentence) or contradiction(_reworded(sentence), _reworded(expectation), True):
            return sentence
    return ""


def _reworded(text: str) -> str:
    text = text.lower()
    for pattern, usual in _REWORDINGS.items():
        text = re.sub(pattern, usual, text)
    return text


def stated_outcome(reason: str, passed: bool) -> str:
    """The clause of a reason that says outright how the output did, where the verdict says the opposite."""
    outcomes = {}
    for clause, _ in _clauses(reason):
        if found := _OUTCOME.fullmatch(clause):
            outcomes[bool(_NEGATION.search(clause)) == bool(found["breaks"] or found["broken"])] = clause
    # A reason for NO may first grant what is right.
    if not passed and (False in outcomes or _TURN.search(reason.lower())):
        return ""
    return outcomes.get(not passed, "")


def unexplained_description(reason: str, expectation: str) -> str:
    """A reason for YES that only calls the output something which is neither asked for nor known to be praise."""
    described = _DESCRIPTION.fullmatch(reason.lower().strip(" .!"))
    if not described:
        return ""
    said = _claim(described[1])
    is_praise = _APPROVING.fullmatch(described[1]) or (described[1] in _MEANINGS and not said.denied[0])
    is_asked_for = set(said.stems) <= set(_claim(expectation.lower()).stems)
    return "" if is_praise or is_asked_for else described[0]


def _demands(expectation: str) -> list[_StemmedClause]:
    """What must all hold. A sentence with a condition or a choice demands nothing outright."""
    demands = []
    for sentence in _sentences(expectation):
        if _SUPPOSING.search(sentence):
            continue
        for clause in _parts(sentence):
            first, *others = re.split(r",? n?or |, ", clause)
            if others and not _NEGATION.search(first):
                continue
            demands += [_claim(first), *(_claim(f"not {other}") for other in others)]
    return [demand for demand in demands if demand.stems]


def _clauses(reason: str) -> Iterator[tuple[str, bool]]:
    """What a reason asserts, and whether each clause opens by naming the output or goes on from one that does."""
    for sentence in _sentences(reason):
        if _SUPPOSING.search(sentence) or _DEMANDING.search(sentence):
            continue
        is_of_output = False
        for place, clause in enumerate(_parts(sentence)):
            has_subject = place == 0 or bool(re.match(r"(?:the|its?|this|they)\b", clause))
            if has_subject:
                is_of_output = bool(_OF_THE_OUTPUT.match(clause))
            if has_subject or is_of_output:
                yield clause, is_of_output


def _sentences(text: str) -> list[str]:
    spelled_out = re.sub("n['’]t| anything but", " not", text.lower())
    return re.split(r"[.!](?:\s|\Z)|\n|(?<=\?)", spelled_out)


def _parts(sentence: str) -> Iterator[str]:
    for clause in _JOINT.split(sentence):
        # In "not curt, rude or cold" the denial reaches past the comma.
        is_list = _NEGATION.search(clause.partition(",")[0]) or " or " in clause
        yield from filter(None, (part.strip(" ,") for part in ([clause] if is_list else clause.split(","))))


def _claim(clause: str) -> _StemmedClause:
    stems, denials, denied = [], [], False
    for word in re.findall(r"[\w¤-]+", _NEGATION.sub("not", _FILLER.sub(" ", clause))):
        meaning, lacks = _MEANINGS.get(word, (word, False))
        denied ^= lacks or word == "not"
        if word != "not":
            stems.append(re.sub(r"(?<=\w{3})(?:ing|ed|es|e|(?<!s)s)\Z", "", meaning))
            denials.append(denied)
    return _StemmedClause(tuple(stems), tuple(denials))
