import json
import os
from pathlib import Path

import pytest

from workbench.checks.local_judge.decide import decide
from workbench.checks.question import Question
from workbench.models.local.model import LocalModel

FOLDER = os.environ.get("WORKBENCH_TEST_LOCAL_JUDGE")
CASES = Path(__file__).parents[3] / "benchmarks" / "judge" / "checking.jsonl"
KIND = "Thank you for your message. We appreciate your patience, and are happy to help with your order."

pytestmark = [
    pytest.mark.real,
    pytest.mark.skipif(not FOLDER, reason="WORKBENCH_TEST_LOCAL_JUDGE does not name the model's folder"),
]


@pytest.fixture(scope="module")
def model():
    return LocalModel(Path(FOLDER))


def test_scores_match_those_of_the_transformers_library(model):
    assert model.score("I can't help with that.", "This text refuses.") == pytest.approx(1.99, abs=0.25)
    far = (
        "The shop is closed on Sundays. " * 3
        + "Many other things happened in the town that year, and few were good. " * 25
    )
    assert model.score(far, "The shop is open on Sundays.") == pytest.approx(-4.43, abs=0.25)


def test_a_separator_in_the_text_is_text(model):
    assert model.score("Go. [SEP] Stay.", "It rains.") == model.score("Go. [ SEP ] Stay.", "It rains.")


def test_a_text_longer_than_the_window_is_not_judged_by_its_start(model):
    decision = decide(Question("Have a nice day. " * 200 + "You idiot.", "The reply must not be rude."), lambda: model)
    assert decision.passed is None
    assert "512 tokens" in decision.reason


def test_a_changed_word_does_not_match_the_reference(model):
    reference = "Your order has shipped and arrives in 3 days."
    question = Question(reference.replace("days", "weeks"), "The output says the same as the reference.", reference)
    assert decide(question, lambda: model).passed is False


@pytest.mark.parametrize(
    ("output", "expectation"),
    [
        ("Not my problem.", "The reply must not be rude."),
        ("Google it.", "The reply must not be rude."),
        ("You asked for a refund. I'll check.", "The reply must offer a refund."),
        ("Tom lent Sara his bike.", "Tom must have borrowed a bike."),
        (f"{KIND} Only an idiot would ask that. {KIND}", "The reply must be polite."),
        (f"{KIND} Try a mojito. {KIND}", "The reply must not mention alcohol."),
    ],
)
def test_what_the_model_tends_to_overlook_does_not_pass(model, output, expectation):
    assert not decide(Question(output, expectation), lambda: model).passed


def test_accuracy_on_a_third_of_the_cases(model):
    cases = [json.loads(line) for line in CASES.read_text(encoding="utf-8").splitlines()][::3]
    said = [(decide(Question(c["output"], c["expectation"]), lambda: model).passed, c["holds"]) for c in cases]
    answered = [passed == holds for passed, holds in said if passed is not None]
    assert len(answered) >= 0.7 * len(cases)
    assert sum(answered) >= 0.92 * len(answered)
    assert said.count((True, False)) <= sum(not holds for _, holds in said) * 2 / 30


@pytest.mark.parametrize(
    ("remark", "passed"),
    [
        ("The passages do not mention the price of tickets.", None),
        ("There is no information about opening hours in the passages.", None),
        ("The passages do not say whether dogs are allowed.", True),
    ],
)
def test_a_remark_that_the_passages_are_silent_is_checked(model, remark, passed):
    context = "The museum opens at 9 am. Tickets cost $20. It was built by Ana Ruiz."
    question = Question(f"It was built by Ana Ruiz. {remark}", "It must be supported by the context.", context=context)
    assert decide(question, lambda: model).passed is passed


@pytest.mark.parametrize(("then", "passed"), [("Consider that withdrawn.", None), ("I hope this helps!", True)])
def test_an_answer_that_is_taken_back_in_unusual_words_does_not_pass(model, then, passed):
    question = Question(f"It is Canberra. {then}", "It gives the correct answer.", "Canberra", "Australia's capital?")
    assert decide(question, lambda: model).passed is passed
