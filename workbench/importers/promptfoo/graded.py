"""promptfoo's model-graded assertions, as our judged checks."""

from workbench.document.values import to_text
from workbench.importers.promptfoo.assertion import Assertion
from workbench.importers.promptfoo.context import DIFFERS, NotCarriedError, OneLineCheck
from workbench.importers.promptfoo.providers import convert_judge

_FACTUAL = (
    "The output does not disagree with this expert answer on any fact. It may say less or more, and differences that "
    "do not bear on the facts do not count.\n\nExpert answer: "
)


def graded_check(assertion: Assertion) -> OneLineCheck:
    """The check for one of `GRADED`, asking the role that has the assertion's judge."""
    context = assertion.context
    check = GRADED[assertion.type](assertion)
    provider = assertion.written.get("provider") or assertion.options.get("provider")
    if provider and (role := context.role_for(convert_judge(provider, context))) != "judge":
        check["model"] = role
    context.note(
        DIFFERS,
        "A judge is asked in our words and not promptfoo's, so a close call may go the other way. "
        "An outage or an unclear reply is an error, not a failure.",
    )
    if assertion.written.get("rubricPrompt") or assertion.options.get("rubricPrompt"):
        context.note(DIFFERS, "A rubricPrompt is not used. Move any criteria that it holds into the check.")
    return check


def _llm_rubric(assertion: Assertion) -> OneLineCheck:
    if (threshold := assertion.threshold(0)) > 0:
        assertion.context.note(
            DIFFERS, "With a threshold, the judge of an llm-rubric also sees the vars, and its score alone decides."
        )
        return _scored(assertion.var_source("criteria") or {"criteria": _criteria(assertion)}, threshold)
    return _yes_no(assertion.var_source("expectation") or {"expectation": _criteria(assertion)})


def _g_eval(assertion: Assertion) -> OneLineCheck:
    threshold = assertion.threshold(0.7)
    assertion.context.note(DIFFERS, "g-eval is a Rubric here: one call gives the reasons and the score.")
    criteria = assertion.value()
    if not isinstance(criteria, list):
        return _scored({"criteria": _criteria(assertion)}, threshold)
    if not criteria or not all(criteria):
        raise assertion.empty()
    checks = {
        f"criterion {number}": _scored({"criteria": _as_template(to_text(item))}, threshold)
        for number, item in enumerate(criteria, 1)
    }
    return {"type": "check_group", "threshold": threshold, "unrounded": True, "checks": checks}


def _factuality(assertion: Assertion) -> OneLineCheck:
    if assertion.options.get("factuality"):
        raise NotCarriedError(
            "options.factuality gives its own scores to the kinds of agreement, which we do not have."
        )
    return _yes_no({"expectation": _FACTUAL + _criteria(assertion), "from": {"context": "input"}})


def _closed_qa(assertion: Assertion) -> OneLineCheck:
    return _yes_no({"expectation": _criteria(assertion), "from": {"context": "input"}})


def _answer_relevance(assertion: Assertion) -> OneLineCheck:
    assertion.context.note(DIFFERS, "answer-relevance is a judge's yes or no here, so it has no score or threshold.")
    has_query = assertion.variables is not None and "query" in assertion.variables
    return {"type": "answers_question"} | ({"from": {"question": "input.query"}} if has_query else {})


def _context_faithfulness(assertion: Assertion) -> OneLineCheck:
    if assertion.written.get("contextTransform"):
        raise NotCarriedError("A contextTransform is not carried over. Point a Grounded check at the context instead.")
    sources = {"context": "input.context", "question": "input.query"}
    return {"type": "grounded", "threshold": assertion.threshold(0.5), "from": sources}


def _yes_no(settings: OneLineCheck) -> OneLineCheck:
    # The local judge reads short claims, and would have to guess at a rubric.
    return {"type": "yes_no", **settings, "chat_only": True}


def _scored(settings: OneLineCheck, threshold: float) -> OneLineCheck:
    return {"type": "rubric", **settings, "min_score": 0, "max_score": 1, "threshold": threshold}


def _criteria(assertion: Assertion) -> str:
    value = assertion.value()
    if not value or not to_text(value).strip():
        raise assertion.empty()
    return _as_template(to_text(value).strip())


def _as_template(text: str) -> str:
    """It has been rendered already, so any braces that are left are text."""
    return text.replace("{{", r"\{{")


GRADED = {
    "llm-rubric": _llm_rubric,
    "g-eval": _g_eval,
    "factuality": _factuality,
    "model-graded-factuality": _factuality,
    "model-graded-closedqa": _closed_qa,
    "answer-relevance": _answer_relevance,
    "context-faithfulness": _context_faithfulness,
}
