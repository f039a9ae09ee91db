"""Reading a reply's final answer: a number, YES or NO, a choice, a name or a short statement."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Literal

from workbench.checks.crosscheck.amounts import Amount, amounts, in_digits
from workbench.checks.crosscheck.reply_text import ASIDE, NEGATION, claim, content
from workbench.checks.doubt import reply_pattern, to_the_person
from workbench.checks.text.dates import MONTH, MONTHS, date_at
from workbench.checks.text.normal import plain, unaccented
from workbench.checks.text.words import sentences
from workbench.checks.verdict import NoVerdict, read_verdict
from workbench.document.values import parse_json, to_text
from workbench.models.reasoning import without_reasoning

_MARKED = reply_pattern(
    r"(?:(?<!this )(?<!your )\b(?:answer|verdict|correct (?:option|choice))"
    r"(?: is\b(?! not\b) ?:?| would be\b| ?[:=])|<answer>"
    r"|^#### (?=[-$]?\d\S*$)|^A:(?![^\n]*+\n+B:))\s*+(?=(?P<said>[^\n<]{1,300}+))"
)
_BOXED = re.compile(r"\\boxed\{((?>(?:[^{}]|\{[^{}]*+\})*))\}")
_BOLD = re.compile(r"\*\*([^*\n]{1,40})\*\*(?!:)")
_TRUTH = reply_pattern(r"\A(?:(yes|true|correct|yep)|no|false|incorrect|nope)(?: ?[,.!:;—–]| -|\Z)")
_LETTER = re.compile(
    r"\A(?:(?i:option|choice) )?\(?([A-H]|[a-h](?=\)|\.?\Z))(?:[).:,]| [-–—(]| is\b| because\b|\Z)"
    r"|\b(?i:option|choice|choose|pick|go with|it's|it is) \(?([A-H])\b(?! is (?:not|wrong|incorrect))"
)
_OPTION = re.compile(r"(?<!\S)\(?([A-Ha-h])[).:] ((?>(?:(?!\s\(?[A-Ha-h][).:] )[^\n])+))")
_EITHER = re.compile(r"(?<!\S)\S++ or (?:an? |the )?\S++")
_ASKS_NUMBER = reply_pattern(
    r"\bhow (?!do|does|did|can|to|is|are|would|should)\w|\b(?:calculate|compute|solve|what year)\b"
)
_ASKS_NAME = reply_pattern(r"\A(?:who|whom|which|where|name)\b")
_ASKS_FACT = reply_pattern(r"\A(?:what(?:'s| is| was| are| were) the|when)\b")
_ASKS_OPINION = reply_pattern(r"\b(?:should|you|your|best|better|recommend\w*|advi[sc]e|verdict|decision)\b")
_ASKS_TRUTH = reply_pattern(
    r"\A(?:is|are|was|were|do|does|did|can|could|will|would|should|has|have)\b(?! you\b)(?!.* or )"
)
_ASKS_PROSE = reply_pattern(
    r"\A(?:please )?(?:write|explain|describe|summari[sz]e|review|list|suggest|why|how (?:do|to))\b"
)
_CONCLUDES = reply_pattern(
    r"\A(?:so|therefore|thus|hence|overall|in (?:total|all|conclusion|short)|altogether|finally)\b"
)
_EXPLAINS = reply_pattern(
    r"\A(?:here's|here is|because|(?:this|that)(?: is|'s) because|explanation|reason|steps?\b|to see)"
)
_REMARK = reply_pattern(
    r"(?<=\S) \([^()]*+\)|,? (?:because|since|which|although|rather than)\b.*|(?:,| and| but) not\b.*"
)
_CLAUSE = re.compile(r"[,;:] | [-–—] |—")
_LEADS_TO = reply_pattern(r"[=≈]|\b(?:is|are|was|be|equals|gives|gets?|total of)\b")
_CAPITALISED = r"(?![AP]M\b)[A-ZÀ-ÖØ-Þ][\w'+#-]*+"
_NAME = re.compile(rf"\b{_CAPITALISED}(?>(?: (?:(?:of|de|da|van|von|and) )?{_CAPITALISED}| \d[\d.]*+)*)")
_DATE_START = reply_pattern(rf"\b(?:\d|{MONTH})")
# "Virginia" is not short for "West Virginia".
_DISTINGUISHING = frozenset(content("new north south east west northern southern eastern western non"))
_SHORT = 3


@dataclass(frozen=True)
class Answer:
    kind: Literal["number", "verdict", "choice", "name", "statement"]
    text: str
    amount: Amount | None = None
    terms: tuple[str, ...] = ()
    negated: bool = False
    guessed: bool = field(default=False, compare=False)
    """It was picked from several sentences with no sign that it is the point, so it may be a detail of them."""

    def same(self, other: "Answer") -> bool:
        if self.amount and other.amount:
            return self.amount.same(other.amount)
        if not (self.terms and other.terms):
            return (self.kind, self.text) == (other.kind, other.text)
        # Order counts in "Ann beat Bo", but not on the two sides of an "is".
        if all(re.search(r"\b(?:is|are)(?:n't)? ", each.text) for each in (self, other)) and claim(self.text) == claim(
            other.text
        ):
            return True
        short, long = sorted((self.terms, other.terms), key=len)
        shortened = "name" in (self.kind, other.kind) and long[-len(short) :] == short
        alike = short == long or (shortened and _DISTINGUISHING.isdisjoint(long[: -len(short)]))
        return alike and self.negated == other.negated


def verdict_answer(passed: bool) -> Answer:
    return Answer("verdict", "YES" if passed else "NO")


class _Prompt:
    """What the prompt asks for, and what it already says, which is then no part of an answer."""

    def __init__(self, text: str) -> None:
        parts = sentences(plain(text))
        question = next((part for part in reversed(parts) if part.endswith("?")), parts[0] if parts else "")
        options = {letter.upper(): said.strip(" ,.?") for letter, said in _OPTION.findall(text)}
        self.options = options if {"A", "B"} <= options.keys() else {}
        self.offers_two = question.endswith("?") and bool(_EITHER.search(question))
        # What the prompt offers to choose from can be the answer.
        offered = " ".join([*self.options.values(), *_EITHER.findall(question)])
        self.terms = set(_terms(text)) - set(_terms(offered))
        self.numbers = {amount.value for amount in amounts(in_digits(text))}
        self.wants_number, self.wants_name = bool(_ASKS_NUMBER.search(question)), bool(_ASKS_NAME.match(question))
        is_factual = (self.wants_name or _ASKS_FACT.match(question)) and not _ASKS_OPINION.search(question)
        self.wants_fact = self.wants_number or bool(is_factual)
        self.wants_prose = bool(_ASKS_PROSE.match(question))
        self.is_question = question.endswith("?")
        self.polar = question if _ASKS_TRUTH.match(question) else ""


_prompt = lru_cache(maxsize=8)(_Prompt)


def final_answer(reply: str, prompt: str = "") -> Answer | None:
    """None for a reply that has no short answer, such as an essay. The prompt helps to tell answer from padding."""
    asked = _prompt(prompt)
    answer = _read(without_reasoning(reply) or "", asked)
    if answer and answer.kind != "choice":
        for letter, option in asked.options.items():
            if (offered := _stated(option, _prompt(""))) and offered.same(answer):
                return Answer("choice", letter, guessed=answer.guessed)
    return answer


def _read(reply: str, asked: _Prompt) -> Answer | None:
    text = _dates_alike(_undecorated(reply))
    if asked.offers_two:
        text = re.sub(r" than (?:an? |the )?\S*\w", "", text)
    marked = [*(match["said"] for match in _MARKED.finditer(text)), *map(_undecorated, _BOXED.findall(reply))]
    with suppress(ValueError, AttributeError):
        fields = parse_json(re.sub(r"\A```\w*|```\Z", "", reply.strip())).items()
        marked += [to_text(value) for key, value in fields if re.fullmatch(r"(?i)(?:final.?)?answer|result", key)]
    stated = [_stated(first, asked) for said in reversed(marked[-_SHORT:]) for first in sentences(said)[:1]]
    # The last one counts, unless it is only talk about the answer.
    if answer := min(filter(None, stated), key=lambda found: found.kind == "statement", default=None):
        return answer
    with suppress(NoVerdict):
        return verdict_answer(read_verdict(reply).passed)
    said = [sentence for sentence in sentences(text) if not _is_aside(sentence)]
    if not said or "```" in reply or (asked.wants_prose and len(said) > 1):
        return None
    answer = _unmarked(reply, said, asked)
    is_the_point = len(said) == 1 or asked.wants_fact or "=" in said[-1]
    return replace(answer, guessed=True) if answer and not is_the_point else answer


def _is_aside(sentence: str) -> bool:
    opening = _TRUTH.match(sentence)
    acknowledges = opening and opening[1] and to_the_person(sentence[opening.end() :])
    return bool(acknowledges or ASIDE.search(sentence))


def _unmarked(reply: str, said: list[str], asked: _Prompt) -> Answer | None:
    """The answer in sentences of which none is labelled as that."""
    conclusion = next(filter(_CONCLUDES.match, reversed(said)), "")
    for sentence in filter(None, (conclusion, said[0], said[-1])):
        if answer := _picked(sentence) or _confirmed(sentence, asked):
            return answer
    bold = [span for span in _BOLD.findall(reply) if not re.search(r"(?i):|^step\b", span)]
    if len(bold) == 1 and (answer := _stated(_undecorated(bold[0]), asked)) and answer.kind != "statement":
        return answer if answer.kind == "choice" or not NEGATION.search(said[0]) else _worded(said[0], asked)
    worded = _worded(conclusion or said[0], asked)
    if len(said) == 1 and (bare := _number(said[0], asked)) and bare.text == in_digits(said[0]).rstrip(".!"):
        return bare
    named = worded and worded.kind == "name" and (asked.wants_name or (asked.is_question and not asked.numbers))
    if asked.wants_number or (not named and (asked.numbers or conclusion or "=" in reply or len(said) <= _SHORT)):
        for sentence in _likeliest_first(said, conclusion, asked):
            if answer := _number(sentence, asked, new_only=not asked.wants_number or sentence != conclusion):
                return answer
        repeats_prompt = not asked.polar and set(_terms(in_digits(said[-1]))) <= asked.terms
        if (asked.wants_number or asked.offers_two or repeats_prompt) and (answer := _number(said[-1], asked)):
            return answer
    return worded if len(said) == 1 or conclusion or asked.is_question else None


def _undecorated(text: str) -> str:
    text = re.sub(r"(?<!\\)\$\$?(?![\s$])((?:[^$\n]|(?<=\\)\$){1,200}?)(?<![\s\\])\$\$?(?![\d<])", r"\1", text)
    text = re.sub(r"\\[dt]?frac\{(\d++)\}\{(\d++)\}", r" \1/\2", plain(text).replace("{,}", ","))
    text = re.sub(r"\\(?:boxed|text|mathbf|textbf)\b|\\[()\[\],!]|\\(?=[$%])|\*\*|__|[`{}\r]", "", text)
    return re.sub(r"(?m)^ ?(?:[-*•]|\d\d?[.)](?= .*\n+ ?\d\d?[.)] )) ", "", re.sub(r"[^\S\n]++", " ", text)).strip()


def _dates_alike(text: str) -> str:
    """Each day of a month written in one way, month first, so that it reads as a name and not as a number."""
    pieces: list[str] = []
    end = 0
    for start in _DATE_START.finditer(text):
        if start.start() >= end and (found := date_at(text, start.start())) and (date := found[0]).day and date.month:
            pieces += text[end : start.start()], f"{MONTHS[date.month - 1]} {date.day} {date.year or ''}".rstrip()
            end = found[1]
    return "".join([*pieces, text[end:]])


def _stated(said: str, asked: _Prompt) -> Answer | None:
    """Read words that are known to be the answer."""
    said = said.strip(" \"'*")
    if answer := _picked(said):
        return answer
    worded = _worded(said, asked)
    if worded and worded.kind == "name" and not asked.wants_number and not amounts(in_digits(said.split()[0])):
        return worded
    return _number(said, asked) or worded


def _picked(sentence: str) -> Answer | None:
    sentence = _CONCLUDES.sub("", sentence).lstrip(", ")
    if truth := _TRUTH.match(sentence):
        return verdict_answer(bool(truth[1]))
    letter = _LETTER.search(sentence)
    return Answer("choice", (letter[1] or letter[2]).upper()) if letter else None


def _confirmed(sentence: str, asked: _Prompt) -> Answer | None:
    """YES or NO, where the sentence says the question back as a statement."""
    question = claim(asked.polar)
    point = claim(" ".join(asked.polar.split()[-2:])).about
    for clause in _CLAUSE.split(_REMARK.sub("", sentence)) if asked.polar else ():
        said = claim(clause)
        if said.about & point and said.about <= question.about | {"number"}:
            return verdict_answer(said.negated == question.negated)
    return None


def _likeliest_first(said: list[str], conclusion: str, asked: _Prompt) -> list[str]:
    """A fact is given first and then enlarged on. Working ends with its result, unless it is offered as proof."""
    is_fact = asked.is_question and not asked.numbers and not any("=" in sentence for sentence in said)
    leads = len(said[0].split()) <= 2 or any(map(_EXPLAINS.match, said[1:2]))
    return [*filter(None, [conclusion]), *(said if is_fact else [*said[:leads], *reversed(said)])]


def _number(sentence: str, asked: _Prompt, new_only: bool = False) -> Answer | None:
    for clause in reversed(_CLAUSE.split(in_digits(_REMARK.sub("", sentence).rstrip(".!")))):
        found = [] if NEGATION.search(clause) else amounts(clause)
        after = max((lead.end() for lead in _LEADS_TO.finditer(clause[: found[-1].start])), default=0) if found else 0
        found = [amount for amount in found if amount.start >= after]
        new = [amount for amount in found if amount.value not in asked.numbers]
        if chosen := found if clause[:after].endswith("=") else new or ([] if new_only else found):
            return Answer("number", chosen[0].text, chosen[0])
    return None


def _worded(sentence: str, asked: _Prompt) -> Answer | None:
    sentence = _REMARK.sub("", _CONCLUDES.sub("", sentence)).strip(" ,.!")
    clauses = _CLAUSE.split(sentence)
    # A list is one answer, but what follows a comma is otherwise a remark.
    if len(clauses) < 2 or not all(len(clause.split()) <= 2 for clause in clauses) or " and " not in sentence:
        sentence = next((clause for clause in clauses if set(_terms(clause)) - asked.terms), sentence)
    negated, terms = bool(NEGATION.search(sentence)), _terms(sentence)
    new = [term for term in terms if term not in asked.terms]
    names = [name for name in _NAME.finditer(sentence) if set(_terms(name[0])) - asked.terms]
    # Any word has a capital at the start of a sentence.
    names = [name for name in names if name.start() or asked.wants_name or set(new) <= set(_terms(name[0]))]
    if len(names) == 1 and (asked.is_question or len(new) <= _SHORT) and not asked.polar:
        name = names[0][0]
        if asked.is_question or _terms(name) == terms or re.search(rf"\b(?:is|was) {re.escape(name)}\Z", sentence):
            return Answer("name", f"not {name}" if negated else name, terms=tuple(_terms(name)), negated=negated)
    kept = new or terms
    return Answer("statement", sentence, terms=tuple(kept), negated=negated) if 0 < len(kept) <= _SHORT else None


def _terms(text: str) -> list[str]:
    return content(unaccented(text))
