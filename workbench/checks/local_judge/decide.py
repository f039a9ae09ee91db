"""Answers a question by exact rules where they understand it, else by the model, else not at all."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from msgspec import UNSET

from workbench.checks.local_judge import (
    contents,
    correctness,
    formats,
    guards,
    inference,
    kinds,
    language,
    layout,
    refusal,
    routing,
    subjects,
    support,
    tallies,
    values,
)
from workbench.checks.local_judge.finding import RuleAnswer, exact, guarded
from workbench.checks.local_judge.grammar import QuestionClause, read, tidy
from workbench.checks.local_judge.inference import Score
from workbench.checks.local_judge.vocabulary import masked, uses
from workbench.checks.question import Question, is_blank
from workbench.models.local.model import LocalModel, TooLong

MAX_EXPECTATION = 1000
_UNKNOWN_KIND = (
    "The model is not known to handle this kind of expectation. It judges a tone (must be polite), an act (must "
    "apologise), a topic (must mention a refund), a claim (must say that the shop is open), or whether the output is "
    "supported by the context, gives the correct answer or refuses."
)

# Each tells whether a predicate is true of a target, or gives None for one that it does not wholly understand.
_RULES = (
    layout.part,
    layout.title,
    layout.postscript,
    layout.quoting,
    layout.set_answer,
    tallies.marked,
    tallies.frequency,
    tallies.separated,
    tallies.headed,
    values.bounds,
    values.every,
    values.counts,
    formats.form,
    formats.edges,
    language.language,
    values.equals,
    contents.contains,
)


class Decision(NamedTuple):
    """`passed` is None for an abstention. `margin` is the model's log-odds for the statement quoted in `reason`."""

    passed: bool | None
    reason: str
    decided_by: str
    margin: float | None


def decide(question: Question, model: Callable[[], LocalModel]) -> Decision:
    """`model` is called only if the rules leave the question open."""
    try:
        finding = _judge(question, model)
    except TooLong as error:
        finding = guarded(str(error))
    if finding.holds and finding.by != correctness.EXACT and (cause := guards.accident(question)):
        finding = guarded(cause)
    expectation = " ".join(question.expectation.split())
    if finding.holds is None:
        reason = (
            f"The local judge is unsure of: {expectation}\n{finding.why} Use a stronger judge, such as a chat model."
        )
    else:
        reason = f"The local judge said {'YES' if finding.holds else 'NO'} to: {expectation}\n{finding.why}"
    return Decision(finding.holds, reason, finding.by, finding.margin)


def _judge(question: Question, model: Callable[[], LocalModel]) -> RuleAnswer:
    if len(question.expectation) > MAX_EXPECTATION:
        return guarded(f"The expectation is longer than {MAX_EXPECTATION:,} characters.")
    if word := uses(masked(tidy(question.expectation)), "conditions"):
        return guarded(f'It cannot follow a condition or an exception ("{word}").')
    groups = read(routing.reworded(question.expectation))
    if groups is None:
        return _as_written(question, _scoring(model))
    ruled = [[(clause, _by_rule(clause, question)) for clause in group] for group in groups]
    # What the rules can settle goes first, and may spare the model.
    ruled.sort(key=lambda group: any(found is None for _, found in group))
    for group in ruled:
        group.sort(key=lambda pair: pair[1] is None)
    return _combined(
        (_combined((found or _by_model(clause, question, model) for clause, found in group), True) for group in ruled),
        False,
    )


def _combined(findings: Iterable[RuleAnswer], decisive: bool) -> RuleAnswer:
    """Any, if `decisive` is True; all, if it is False."""
    seen = []
    for finding in findings:
        if finding.holds is decisive:
            return finding
        seen.append(finding)
    if unsure := [finding for finding in seen if finding.holds is None]:
        return unsure[0]
    margins = [finding.margin for finding in seen if finding.margin is not None]
    why, by = dict.fromkeys(finding.why for finding in seen), dict.fromkeys(finding.by for finding in seen)
    return RuleAnswer(not decisive, " ".join(why), ", ".join(by), min(margins, key=abs, default=None))


def _by_rule(clause: QuestionClause, question: Question) -> RuleAnswer | None:
    if routing.route(clause):
        return None
    target = subjects.find(clause.subject, question.output, question.name)
    if found := values.emptiness(clause, target) or layout.repeats_request(clause, target, question.context):
        return found.negated(clause.negated)
    empty = is_blank(target.value)
    # An empty list still has a length: "there are no errors".
    rules = (
        _RULES if not empty else (values.counts,) if any(leaf == [] for _, leaf in subjects.walk(target.value)) else ()
    )
    for rule in rules:
        if found := rule(clause, target):
            return found.negated(clause.negated)
    return (
        exact("empty", None if clause.negated else False, "There is nothing to judge: it is empty.") if empty else None
    )


def _scoring(model: Callable[[], LocalModel]) -> Score:
    return lambda premise, hypothesis: model().score(premise, hypothesis)


def _by_check(route: routing.Route, question: Question, model: Callable[[], LocalModel]) -> RuleAnswer:
    """The answer of the ready-made check that a clause asks for."""
    asked = correctness.question_in(question.context)
    match route.check:
        case "grounded":
            context = None if question.context is UNSET else question.context
            found = support.judge_support(question.output, context, "", 1.0, model)
            finding = RuleAnswer(found.passed, found.reason, found.decided_by, found.margin)
        case "correct":
            finding = correctness.correct(question.output, question.reference, asked, _scoring(model))
        case "identical":
            finding = correctness.identical(question.output, question.reference)
        case "refusal":
            finding = refusal.refuses(question.output, asked, _scoring(model))
    # Under `not`, the pass is a NO.
    if finding.holds is False and route.check == "refusal" and (cause := guards.accident(question)):
        return guarded(cause)
    return finding.negated(route.negated)


def _by_model(clause: QuestionClause, question: Question, model: Callable[[], LocalModel]) -> RuleAnswer:
    if route := routing.route(clause):
        return _by_check(route, question, model)
    target = subjects.find(clause.subject, question.output, question.name)
    demand = kinds.tone_or_act(clause, target)
    if demand is None:
        # A field's name or a word for the output is no demand, whatever else the word may mean.
        located = target.how in ("field", "whole")
        if cause := guards.beyond_model(clause.predicate if located else f"{clause.subject} {clause.predicate}"):
            return guarded(cause)
        demand = kinds.content(clause, target, question)
    return inference.ask(demand, target, _scoring(model)) if demand else guarded(_UNKNOWN_KIND)


def _as_written(question: Question, score: Score) -> RuleAnswer:
    """A plain statement whose verb is unknown can still be put to the model as it stands."""
    statement = tidy(question.expectation)
    grammar = masked(statement).replace("n't", " not")
    unread = question.expectation.rstrip().endswith("?") or uses(grammar, "negations") or uses(grammar, "comparisons")
    if unread or any(map(str.isdigit, statement)) or len(statement.split()) < 3:
        return guarded("It cannot read this sentence. Try the form: The reply must mention a refund.")
    if cause := guards.beyond_model(statement):
        return guarded(cause)
    if is_blank(question.output):
        return exact("empty", False, "There is nothing to judge: it is empty.")
    if not kinds.is_report(statement, question):
        return guarded(_UNKNOWN_KIND)
    return inference.follows(subjects.in_prose(subjects.named(question.output, question.name)), statement + ".", score)
