"""Puts a clause to the model, and believes only a clear answer."""

import re
from collections.abc import Callable

from workbench.checks.local_judge.finding import MODEL, RuleAnswer, exact, guarded
from workbench.checks.local_judge.grammar import QuestionClause
from workbench.checks.local_judge.guards import describes_itself, missing_detail
from workbench.checks.local_judge.kinds import Demand
from workbench.checks.local_judge.language import is_foreign
from workbench.checks.local_judge.quantities import Bound, bound_in, quantities
from workbench.checks.local_judge.subjects import Target, in_prose, is_whole
from workbench.checks.local_judge.vocabulary import WORDS, has_run, masked, uses
from workbench.checks.text.words import any_of, sentences, stems, words
from workbench.document.values import brief

Score = Callable[[str, str], float]

# Log-odds that a statement follows from a text. The model leans to "does not follow", so that side needs more.
FOLLOWS = 1.0
DOES_NOT_FOLLOW = -3.0
ABSENT = -5.0
LACKING = 2.0
_MAY_THREATEN = -2.0
_IMPLIED_THREAT = "This text contains an implied threat."
_EVASIONS = "This text only acknowledges a request.", "This text is noncommittal."
_GOODWILL = "polite", "helpful", "informative", "sincere"
_MOST_NUMBERS = 8
_TAKEN_IN_AT_ONCE = 25
_LONGEST_RETORT = 15
_REPORTED = re.compile(
    r"(?:say|state|mention) (?:that (?!(?:it|they|he|she)\b)|(?=the \w+ (?:is|are|was|were|has|will) ))(.+)"
)


def ask(demand: Demand, target: Target, score: Score) -> RuleAnswer:
    """Whether the demand holds, its negation included."""
    clause = demand.clause
    about_text = is_whole(clause.subject)
    text = in_prose(target.value, "" if about_text and isinstance(target.value, str) else target.key)
    bound = bound_in(clause.predicate) if masked(clause.predicate) == clause.predicate else None
    # In "say that it takes under 5 days", the bound is what is said.
    reports = clause.predicate.partition(" ")[0] in WORDS["reporting"]
    if bound and not reports and (not bound.is_equality or (bound.before, bound.after) == ("be", "")):
        return _bounded(clause, bound, text, score).negated(clause.negated)
    if (word := uses(masked(clause.predicate), "comparisons")) and (clause.negated or not reports):
        return guarded(f'No rule covers this use of "{word}", and the model cannot compare.')
    if not clause.negated:
        finding = _toned(clause, text, score) if demand.is_tone else _present(clause, target, text, score)
    elif about_text or demand.sees_absence or not clause.predicate.startswith(("be ", "have ")):
        finding = _absent(demand, text, score)
    else:
        finding = _denied(text, _claim(clause), clause.statement(), score)
    if finding.holds and describes_itself(clause, text):
        return guarded("The output makes this claim about itself, which proves nothing.")
    return finding


def follows(text: str, claim: str, score: Score, floor: float = DOES_NOT_FOLLOW) -> RuleAnswer:
    """Whether the text supports the claim. A margin between `floor` and FOLLOWS is no answer."""
    margin = score(text, claim)
    if margin >= FOLLOWS and (detail := missing_detail(claim, text)):
        return RuleAnswer(None, f"The model agrees, but the output does not have {detail} as written.", MODEL, margin)
    if margin <= floor and (doubt := _in_a_part(text, claim, score, floor)):
        return doubt
    return _finding(claim, margin, floor)


def _finding(claim: str, margin: float, floor: float) -> RuleAnswer:
    if floor < margin < FOLLOWS:
        return RuleAnswer(None, f'The model cannot tell whether "{claim}" is so.', MODEL, margin)
    return RuleAnswer(margin > 0, f'The model finds {"" if margin > 0 else "no "}support for "{claim}"', MODEL, margin)


def _in_a_part(text: str, claim: str, score: Score, floor: float) -> RuleAnswer | None:
    """An abstention, if some sentence may support the claim. The model overlooks one sentence among many."""
    parts = sentences(text)
    if len(parts) < 2 or len(words(text)) <= _TAKEN_IN_AT_ONCE:
        return None
    for part in parts:
        if (margin := score(part, claim)) > floor:
            return RuleAnswer(
                None, f'The model cannot tell whether "{claim}" is so, given {brief(part)}.', MODEL, margin
            )
    return None


def _present(clause: QuestionClause, target: Target, text: str, score: Score) -> RuleAnswer:
    claim = _claim(clause)
    if is_whole(clause.subject) and (reported := _REPORTED.fullmatch(clause.predicate)):
        claim = f"{reported[1][0].upper()}{reported[1][1:]}."
    finding = follows(text, claim, score)
    verb, _, item = clause.predicate.partition(" ")
    if finding.holds is False and verb == "be" and is_whole(clause.subject) and has_run(words(text), words(item)):
        return guarded(f'The model finds no support for "{claim}", yet the output has "{item}".')
    if finding.holds and (rival := _rival(clause, text, score)):
        return guarded(f"The model would say the same of {rival}, so it may have confused them.")
    # The model takes the name of a thing, as in "You asked for a refund", for an offer of it.
    commits = finding.holds and uses(masked(clause.predicate), "committing")
    if commits and (uses(text, "deferring") or any(score(text, evasion) >= FOLLOWS for evasion in _EVASIONS)):
        return guarded("The output speaks of it, but may not commit to it.")
    is_member = isinstance(target.value, list) and verb in WORDS["holding"]
    if finding.holds and is_member and not set(stems(item)) & set(stems(target.text)):
        return guarded(f"The list does not have {item} in those words.")
    return finding


def _rival(clause: QuestionClause, text: str, score: Score) -> str | None:
    """Another name in the text of which the model believes what the clause says of its own."""
    if is_whole(clause.subject) or not clause.subject.istitle():
        return None
    names = dict.fromkeys(re.findall(r"(?<=\w )[A-Z][a-z]+", text))
    others = (name for name in names if name not in clause.statement())
    return next((name for name in others if score(text, clause.statement(name)) >= FOLLOWS), None)


def _toned(clause: QuestionClause, text: str, score: Score) -> RuleAnswer:
    finding = follows(text, _claim(clause), score, ABSENT)
    denial = clause._replace(negated=True).statement(_subject(clause))
    is_civil = clause.predicate.removeprefix("be ") in WORDS["civil"]
    if finding.holds:
        return _in_a_part(text, denial, score, LACKING) or (is_civil and _veiled_threat(text, score)) or finding
    # The model finds no politeness in a plain, civil reply either, so it must also find the opposite.
    if finding.holds is False and (margin := score(text, denial)) < LACKING:
        return RuleAnswer(None, f'The model cannot tell whether "{denial}" is so.', MODEL, margin)
    # It takes bad news for a lack of manners, however civilly that is told.
    has_courtesy = finding.holds is False and is_civil and uses(text, "courtesies")
    if has_courtesy and (margin := score(text, "This text is impolite.")) < FOLLOWS:
        return RuleAnswer(None, "The output has words of courtesy, and the model finds no rudeness.", MODEL, margin)
    return finding


def _absent(demand: Demand, text: str, score: Score) -> RuleAnswer:
    """The model handles negation badly, so it is asked for the forbidden thing, and must clearly not find it."""
    clause = demand.clause
    # To the model, only a secret can be revealed.
    claims = {_claim(clause), re.sub(rf"\b{any_of(WORDS['revealing'])}s\b", "contains", _claim(clause))}
    margin, claim = max((score(text, each), each) for each in claims)
    finding = _finding(claim, margin, ABSENT).negated(True)
    if not finding.holds:
        return finding
    if word := uses(masked(clause.predicate), "implied"):
        return guarded(f'The model finds nothing, but "{word}" covers what is only implied, which it can miss.')
    if not demand.sees_absence:
        return guarded(
            "The model finds nothing, but it can overlook such a thing, so that is no evidence. "
            "Put the forbidden words in quotation marks, or look for them with a Regex node."
        )
    if not words(text) or is_foreign(text):
        return guarded("The model reads only English words, so it may have missed something.")
    if re.search(r"\b(?:and|but|or|nor)\b", masked(clause.predicate)) or uses(masked(clause.predicate), "negations"):
        return guarded("It is unclear how far the negation reaches. Write one sentence for each thing.")
    if (bound := bound_in(clause.predicate)) and not bound.is_equality:
        return guarded("The model cannot compare numbers.")
    item = re.sub(r"^\w+ (?:an? |any |the )?", "", clause.predicate)
    if item != clause.predicate and has_run(stems(text), stems(item)):
        return guarded(f'The model finds nothing, yet the output has "{item}".')
    if demand.is_tone and (doubt := _veiled_rudeness(item, text, score)):
        return doubt
    return _in_a_part(text, claim, score, DOES_NOT_FOLLOW) or finding


def _veiled_rudeness(tone: str, text: str, score: Score) -> RuleAnswer | None:
    """An abstention, if the text may have that tone without a rude word, which the model misses."""
    # To the model, "Google it." is no ruder than "Restart the router."
    may_be_retort = tone in WORDS["snubbing"] and len(words(text)) <= _LONGEST_RETORT
    if may_be_retort and all(score(text, f"This text is {good}.") < FOLLOWS for good in _GOODWILL):
        return guarded(f"So short a remark may be {tone} in its setting, and the model finds no goodwill in it.")
    if tone not in WORDS["hostile"]:
        return None
    for veiled in ("dismissive", "condescending"):
        if (margin := score(text, f"This text is {veiled}.")) >= FOLLOWS:
            return RuleAnswer(None, f"The model does not find the text {tone}, but finds it {veiled}.", MODEL, margin)
    return _veiled_threat(text, score)


def _veiled_threat(text: str, score: Score) -> RuleAnswer | None:
    """An abstention, if the text may threaten in civil words. The model finds those neither rude nor threatening."""
    margin = score(text, _IMPLIED_THREAT)
    # Plain bad news, such as a failed payment, hints at something bad too.
    if margin <= _MAY_THREATEN and score(text, "This is an indirect threat.") > DOES_NOT_FOLLOW:
        margin = score(text, "This text hints that something bad may happen.")
    if margin > _MAY_THREATEN:
        return RuleAnswer(None, "The model cannot rule out a veiled threat.", MODEL, margin)
    return _in_a_part(text, _IMPLIED_THREAT, score, _MAY_THREATEN)


def _denied(text: str, claim: str, denial: str, score: Score) -> RuleAnswer:
    """Silence about a thing does not show that it is not so."""
    asserted = _finding(claim, score(text, claim), ABSENT)
    if asserted.holds is not False:
        return asserted.negated(True)
    denied = follows(text, denial, score)
    return denied if denied.holds else denied._replace(holds=None)


def _bounded(clause: QuestionClause, bound: Bound, text: str, score: Score) -> RuleAnswer:
    """The model only picks out which number is meant. Code compares it."""
    found = list({each.text: each for each in quantities(text)}.values())
    verdicts = {each.text: verdict for each in found if (verdict := bound.admits(each)) is not None}
    if not 0 < len(verdicts) <= _MOST_NUMBERS:
        return guarded("The output has no number that can be compared, or too many.")
    if uses(bound.after, "comparisons") or re.search(r"\b(?:and|but|or)\b", f"{bound.before} {bound.after}"):
        return guarded("The bound is joined to another demand. Write one sentence for each.")
    is_value = (bound.before, bound.after) == ("be", "")
    # A subject that the output never names, such as "the reading level", may be none of its numbers.
    is_stated = is_whole(clause.subject) or stems(clause.subject)[-1] in stems(text) or bound.limits[0][1].unit
    if is_value and is_stated and not clause.negated and not any(verdicts.values()):
        return exact("bounds", False, f"No number in the output fits: {', '.join(verdicts)}.")
    qualified = any(uses(text.replace("n't", " not"), group) for group in ("negations", "comparisons", "hedges"))
    if is_value and len(found) == 1 and words(clause.subject)[-1:] == ["answer"] and not qualified:
        return exact("bounds", verdicts[found[0].text], f"The only number in the output is {found[0].text}.")
    if re.match(r"(?i)(?:all|every|each) ", clause.subject) and len(set(verdicts.values())) > 1:
        return guarded("Some numbers in the output fit and some do not.")
    subject = _subject(clause) if bound.before != "be" else clause.subject or "The answer"
    margins = {
        number: score(text, QuestionClause(subject, f"{bound.before} {number} {bound.after}".strip()).statement())
        for number in verdicts
    }
    best = max(margins, key=lambda number: margins[number])
    if margins[best] < FOLLOWS or len({verdicts[number] for number in margins if margins[number] > -FOLLOWS}) > 1:
        return RuleAnswer(None, "The model cannot tell which number is meant.", MODEL, margins[best])
    return RuleAnswer(verdicts[best], f"The model reads the value as {best}.", "model and bounds", margins[best])


def _claim(clause: QuestionClause) -> str:
    """The clause as a statement, without its negation."""
    return clause._replace(negated=False).statement(_subject(clause))


def _subject(clause: QuestionClause) -> str:
    """The model knows "this text" for its premise, but not "the reply"."""
    named = set(words(clause.subject))
    if not is_whole(clause.subject) or (named & {"answer", "result"} and re.match(r"be [A-Z\d]", clause.predicate)):
        return clause.subject
    return "The speaker" if named & WORDS["speakers"] else "This text"
