"""Reads an expectation, however it is phrased, as clauses. No word is dropped but those of the phrasing itself."""

import re
from typing import NamedTuple

from workbench.checks.local_judge.quantities import CLOSINGS, bound_in
from workbench.checks.local_judge.vocabulary import WORDS, masked, uses
from workbench.checks.text.normal import plain
from workbench.checks.text.numbers import with_digits
from workbench.checks.text.words import any_of


class QuestionClause(NamedTuple):
    """`predicate` starts with a bare verb: "be polite". `subject` is empty where none was named."""

    subject: str
    predicate: str
    negated: bool = False

    def statement(self, subject: str = "") -> str:
        """As a sentence in the present tense."""
        subject = subject or self.subject
        verb, _, rest = self.predicate.partition(" ")
        counted = rest if subject.lower() == "there" else subject
        plural = re.search(r"[^siu']s$", counted) is not None
        if verb == "be":
            verb = ("are" if plural else "is") + " not" * self.negated
        elif verb == "have" and re.match(r"been\b|\w+ed\b", rest):
            verb = ("have" if plural else "has") + " not" * self.negated
        elif self.negated:
            verb = f"{'do' if plural else 'does'} not {verb}"
        elif not plural:
            verb = _third_person(verb)
        return f"{subject[:1].upper()}{subject[1:]} {verb} {rest}".strip() + "."


def _third_person(verb: str) -> str:
    if verb == "have":
        return "has"
    return re.sub(r"(?<=[^aeiou])y$", "ie", verb) + ("es" if verb.endswith(("s", "sh", "ch", "x", "o")) else "s")


_FINITE = {_third_person(verb): verb for verb in WORDS["verbs"]} | {"is": "be", "are": "be", "was": "be", "were": "be"}
_BARE = any_of(WORDS["verbs"] | {"be"})
_VERB = any_of(_FINITE)
_MODAL = r"(?:must|should|shall|(?:has|have|needs?|ought|(?:is|are) (?:expected|required|supposed)) to|may(?= not\b))"
_NOT = r"(?P<not> not| never)?"
_NOUNS = any_of(WORDS["texts"] | WORDS["speakers"] | WORDS["manners"])
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"(?P<subject>)(?:do(?:es)? (?=not))?(?P<not>not|never) (?P<rest>{_BARE}\b.*)",
        rf"(?:(?P<subject>.+?) )??{_MODAL}{_NOT} (?:always |also )?(?P<rest>.+)",
        rf"(?P<subject>(?:the |this )?{_NOUNS}){_NOT} (?P<verb>{_VERB})\b(?P<rest>.*)",
        rf"(?P<subject>)(?P<not>never )?(?P<verb>{_VERB})\b(?P<rest>(?! (?:is|are)\b).*)",
        r"(?P<subject>.+?) (?:(?:does|do|did)(?P<not> not) |(?P<verb>is|are|was|were|has|equals)\b)(?P<rest>.+)",
        rf"(?P<subject>)(?:always )?(?P<rest>{_BARE}\b.*)",
        rf"(?P<subject>(?:the|this) .+?){_NOT} (?P<verb>{_VERB})\b(?P<rest>.*)",
    )
]
_QUESTIONS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"(?:does|do|did) (?P<subject>it|(?:the|this) .+?){_NOT} (?P<rest>{_BARE}\b.*)",
        rf"(?:does|do|did) (?P<subject>it|(?:the|this) {_NOUNS}){_NOT} (?P<rest>.+)",
        r"(?P<verb>is|are|was|were) (?P<subject>there|it|this(?= an? )|(?:the|this|all) \w+(?: of the \w+)?)"
        r"(?P<rest> .+)",
    )
]
_JOINT = re.compile(
    rf"(?:[.;] |,? (?:and|but) |, )(?=(?P<own>{_MODAL} |does |do |never |not |(?:the|its?|there|paragraph)\b"
    rf"[\w' ]{{0,40}}? (?:{_MODAL}|is|are) )|(?:{_BARE}|{_VERB}) )"
    r"|(?<=\w{2})(?<!Mr|Ms|Dr|St)(?<!Mrs)[.?] (?=(?-i:[A-Z]))|; ",
    re.IGNORECASE,
)
_LISTING = re.compile(
    rf"({any_of(WORDS['holding'] | WORDS['mentioning'] | {'be', 'sound'})}|(?:answer|reply|respond) with) "
    r"(both |either |all of |any of )?(.+)"
)
_LEAD = re.compile(
    r"(?:the (?:following )?(word|keyword|phrase|term|key|field)s"
    r"|(?:at least )?one of(?: (?:these|the following|the)(?: (?:exact )?(?:word|phrase|option|answer)s)?"
    r"(?=:| \W))?):? "
)
# The "and" or "or" of a count joins no list, and "A and B 3 times" may count each or both.
_ONE_COUNT = re.compile(rf"\bbetween \d\S* and \d|\d {any_of(CLOSINGS)} \w|\d times$")
_LONGEST_ITEM = 4


def read(expectation: str) -> list[list[QuestionClause]] | None:
    """Groups that must all hold, each by any one of its clauses. None if some part cannot be read."""
    text = re.sub(
        r"^(?:please )?(?:make sure|ensure|check|verify)(?: that)? (?=the )", "", tidy(expectation), flags=re.I
    )
    text = _with_paragraph_demand(text)
    groups: list[list[QuestionClause]] = []
    last: QuestionClause | None = None
    for part, stands_alone in _parts(text):
        if last and re.match(rf"(?:not|never) (?!{_BARE}\b)", part):
            # "mention A but not B" leaves out its second verb.
            part = f"must not {last.predicate.split()[0]} {part.partition(' ')[2]}"
        clause = _clause(part, question=expectation.rstrip().endswith("?"))
        if clause is None:
            return None
        if last and clause.subject.lower() in ("", "it"):
            if last.negated and not stands_alone:
                return None  # "not A and B" may or may not negate B.
            clause = clause._replace(subject=last.subject)
        last = clause
        groups += _items(_positive(clause))
    return groups


def tidy(expectation: str) -> str:
    return " ".join(plain(expectation).split()).rstrip(".?! ")


def _with_paragraph_demand(text: str) -> str:
    """Makes two demands of "have 3 paragraphs, the second starting with X"."""
    aside = re.search(
        r"(?:,? (?:with|and)|,) (?:(paragraph \d+)|(the \w+)(?: one| paragraph)?) "
        rf"(?:starting|beginning|{_MODAL} (?:start|begin)) with ",
        masked(text),
    )
    if not aside or " paragraphs" not in text[: aside.start()] or uses(masked(text), "negations"):
        return text
    return f"{text[: aside.start()]}; {aside[1] or aside[2] + ' paragraph'} must start with {text[aside.end() :]}"


def _parts(text: str) -> list[tuple[str, bool]]:
    parts, start, stands_alone = [], 0, True
    mask = masked(text)
    for joint in _JOINT.finditer(mask):
        ends_sentence = joint[0][0] in ".?;"
        if mask[: joint.start()].endswith(("start", "begin")) and mask.startswith("end with", joint.end()):
            continue  # "start and end with X" is one demand.
        # What follows "says that" is reported, and is no further demand.
        if ends_sentence or re.search(_MODAL, joint["own"] or "") or " that " not in mask[start : joint.start()]:
            parts.append((text[start : joint.start()], stands_alone))
            start, stands_alone = joint.end(), ends_sentence or bool(joint["own"])
    return [*parts, (text[start:], stands_alone)]


def _clause(text: str, question: bool) -> QuestionClause | None:
    for found in reversed(list(re.finditer(r"(?i)\b(?:can't|cannot|(\w+)n't)\b", masked(text)))):
        if not re.search(rf"(?i)\b(?:{_MODAL}|that|says?)\b", text[: found.start()]):
            text = f"{text[: found.start()]}{found[1] or 'must'} not{text[found.end() :]}"
    mask = masked(text)
    asks = question and re.match(r"(?i)(?:is|are|was|were|does|do|did|has|have|can|wh\w+|how)\b", text)
    for form in _QUESTIONS if asks else _FORMS:
        if match := form.fullmatch(mask):
            part = {name: text[slice(*match.span(name))] for name in match.groupdict()}
            verb, _, rest = (_FINITE.get(part.get("verb", "").lower(), "") + part["rest"]).partition(" ")
            if uses(masked(part["subject"]), "negations") or verb.lower() in WORDS["negations"]:
                return None
            return QuestionClause(part["subject"], f"{verb.lower()} {rest}".strip(), bool(part.get("not")))
    if re.fullmatch(r"(?i)no [\w ]+", text):
        return QuestionClause("", f"contain {text[3:]}", negated=True)
    is_fragment = len(text.split()) <= 3 and not asks and not re.match(r"(?i)the ", text)
    return QuestionClause("", f"be {text[:1].lower()}{text[1:]}") if is_fragment else None


def _positive(clause: QuestionClause) -> QuestionClause:
    """Moves a negation from the predicate to the flag."""
    holding = any_of(WORDS["holding"] | WORDS["mentioning"])
    for pattern, positive in (
        (r"(be) (?:not|never|neither) ", r"\1 "),
        (r"(have) not ", r"\1 "),
        (rf"({holding}) (?:no|neither) (?!\w+ than )", r"\1 "),
        (r"(?:avoid mentioning|make no (?:mention of|reference to)) ", "mention "),
        (rf"(?:avoid (?:using|including|giving)|avoid(?! \w+ing\b)|{any_of(WORDS['omitting'])}) ", "contain "),
    ):
        predicate, changed = re.subn("^" + pattern, positive, clause.predicate)
        if changed:
            return QuestionClause(clause.subject, predicate, not clause.negated)
    return clause


def _items(clause: QuestionClause) -> list[list[QuestionClause]]:
    """One clause for each item of "mention A, B and C"."""
    match = _LISTING.fullmatch(masked(clause.predicate))
    if match is None or (match[1] != "be" and _ONE_COUNT.search(with_digits(match[3]))):
        return [[clause]]
    verb, listed = match[1], clause.predicate[match.start(3) :]
    if lead := _LEAD.match(listed):
        listed = listed[lead.end() :]
    joints = list(re.finditer(r",? (and|or|nor) |, ", masked(listed)))
    edges = [0, *(edge for joint in joints for edge in joint.span()), len(listed)]
    items = [listed[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    one_of = lead is not None and not lead[1]
    kinds = {"and" if joint[1] == "and" else "or" for joint in joints if joint[1]}
    if one_of or (match[2] == "any of " and not kinds):
        kinds = {"or"}
    elif lead and not kinds:
        kinds = {"and"}
    if len(kinds) != 1 or not all(_is_item(masked(item), verb) for item in items):
        return [[clause]]
    if verb == "be" and sum(" " in item and not item.istitle() and bound_in(item) is not None for item in items) > 1:
        return [[clause]]  # The two ends of a range share a unit.
    prefix = f"the {lead[1]} " if lead and lead[1] else ""
    clauses = [clause._replace(predicate=f"{verb} {prefix}{item}") for item in items]
    any_one = match[2] == "both " if clause.negated else kinds == {"or"}
    return [clauses] if any_one else [[each] for each in clauses]


def _is_item(item: str, verb: str) -> bool:
    count = len(item.split())
    if count == 1:
        return f"or {item}" not in CLOSINGS
    if verb == "be" and not item.istitle():
        bound = bound_in(item)
        is_limit = bound is not None and not bound.before and not bound.is_equality
        return is_limit or re.fullmatch(r"(?:written )?in (?:all )?\w+(?: letters)?(?: only)?", item) is not None
    return count <= _LONGEST_ITEM and not uses(item, "linking") and not uses(item, "comparisons")
