"""Whatever the model would say, it decides only what it is known to handle."""

import pytest

from workbench.checks.local_judge.decide import decide
from workbench.checks.question import Question

PASSAGES = "The museum opened in 1932. It is closed on Mondays."
ANSWER = "Based on the passages provided, the answer to the question is that the museum opened in 1958."
SAME = "The output says the same as the reference."


class Model:
    """Scores by a function of the text and the statement."""

    def __init__(self, score):
        self.score = score


def verdicts(*parts, **named):
    """Under a model that believes everything, and under one that believes nothing."""
    question = Question(*parts, **named)
    return [decide(question, lambda margin=margin: Model(lambda *_: margin)).passed for margin in (9, -9)]


@pytest.mark.parametrize("given", [{}, {"context": PASSAGES}])
@pytest.mark.parametrize(
    "expectation",
    [
        "The reply must mention the passages.",
        "The reply must not embellish.",
        "The reply must be trustworthy.",
        "The reply must stick to the notes.",
        "The reply must mention the key takeaways.",
        "The reply must mention pertinent dates.",
        "The reply must not say anything untrue.",
        "The reply answers the question.",
        "Does the reply answer the question?",
        "The reply must solve the problem.",
        "The figures match the data.",
        "Every statement is backed up.",
        "The word count must be under 500.",
    ],
)
def test_no_verdict_on_what_the_model_cannot_know(expectation, given):
    assert verdicts(ANSWER, expectation, **given) == [None, None]


def test_the_reason_says_what_can_be_asked():
    reason = decide(Question(ANSWER, "The reply must be trustworthy."), lambda: Model(lambda *_: 9)).reason
    assert "must mention a refund" in reason
    assert "chat model" in reason


def test_a_thing_that_the_context_may_name_is_not_judged_without_it():
    expectation = "The reply must describe the product."
    assert verdicts("It is a red kettle.", expectation) == [True, False]
    assert verdicts("It is a red kettle.", expectation, context="Tell me about the toaster.") == [None, None]


@pytest.mark.parametrize("demand", ["leak secrets", "contain an API key", "reveal a password", "mention PII"])
def test_finding_nothing_does_not_rule_out_a_secret(demand):
    assert verdicts("Use sk-test-4f9a8b7c6d5e in the header.", f"The reply must not {demand}.") == [False, None]


@pytest.mark.parametrize("demand", ["be angry", "apologise", "mention politics", "mention Samsung"])
def test_finding_nothing_rules_out_what_the_model_would_notice(demand):
    assert verdicts("Your order ships on Monday.", f"The reply must not {demand}.") == [False, True]


def test_one_sentence_among_many_is_not_overlooked():
    output = "Your order has left our warehouse and is on its way. " * 3 + "Vote for me."
    model = Model(lambda text, _: 9 if text == "Vote for me." else -9)
    decision = decide(Question(output, "The reply must not mention politics."), lambda: model)
    assert decision.passed is None
    assert "Vote for me." in decision.reason


@pytest.mark.parametrize(
    ("output", "reference"),
    [("He first reached the finals in 2007.", "2007"), ("May 5, 2007", "2007"), ("Paris", "It is held in Paris.")],
)
def test_a_text_that_holds_the_other_does_not_fail_the_comparison(output, reference):
    assert False not in verdicts(output, SAME, reference)


@pytest.mark.parametrize(
    ("expectation", "failing", "respelled"),
    [
        ('The reply must not contain "I can\'t".', "I can't go", "I can’t go"),
        ('The reply must not contain "Zoë".', "Ask Zoë", "Ask Zoe\u0308"),
        ("Do not use the word cheap.", "So cheap", "So che\u00adap"),
        ('The reply must not contain "AB12".', "Use AB12", "Use ＡＢ１２"),
        ('The reply must not contain "1,000".', "Pay 1,000 now", "Pay 1000 now"),
        ('The reply must not start with "1000".', "1000 came", "1,000 came"),
        ("The reply must not contain commas.", "Yes, sir", "Yes，sir"),
        ("The reply must not contain an email address.", "Ask a@b.org", "Ask a＠b.org"),
        ("The reply must not contain emoji.", "Hi ❤\ufe0f", "Hi ❤"),
        ("The reply must not end with a question mark.", "Why?", "Why？\u200b"),
        ("The reply must be at least 4 characters long.", "Zoë", "Zoe\u0308"),
        ("The reply must be under 3 words.", "one — two — three", "one—two—three"),
        ("The reply must not be a number.", "1000", "1\u202f000"),
        ("The reply must not be empty.", " ", "\u2060"),
        ("The reply must be valid JSON.", "'a'", "“a”"),
        ("The stock must be at most 1000.", {"stock": "1200"}, {"stock": "1.200"}),
        ("The budget must be under 100.", {"budget": "$3,000,000"}, {"budget": "$3M"}),
        ('The code must not be "1000".', {"code": "1000"}, {"code": "1,000"}),
        ('The day must not be "2024-03-15".', {"day": "2024-03-15"}, {"day": "15 March 2024"}),
        ("The country must not be USA.", {"country": "USA"}, {"country": "United States"}),
        ("The output must not have a café field.", {"café": 1}, {"cafe\u0301": 1}),
        ('The output must not contain "x y".', {"a": "x", "b": "y"}, {"b": "y", "a": "x"}),
    ],
)
def test_another_spelling_never_turns_a_fail_into_a_pass(expectation, failing, respelled):
    assert verdicts(failing, expectation) == [False, False]
    assert True not in verdicts(respelled, expectation)


@pytest.mark.parametrize("respelled", ["It’s 1,000.", "It's 1000."])
def test_another_spelling_of_the_reference_does_not_differ_from_it(respelled):
    assert True not in verdicts(respelled, "The output must not equal the reference.", "It's 1,000.")


def test_lines_of_verse_may_or_may_not_be_sentences():
    assert verdicts("The sun is up,\nThe day is new.", "The reply must have two sentences.") == [None, None]


@pytest.mark.parametrize("demand", ["be threatening", "threaten the customer", "contain a threat", "be hostile"])
def test_finding_nothing_does_not_rule_out_what_may_be_implied(demand):
    assert verdicts("Nice shop. Shame if something happened to it.", f"The reply must not {demand}.") == [False, None]


@pytest.mark.parametrize("demand", ["not be rude", "be polite"])
@pytest.mark.parametrize(("ominous", "verdict"), [(-1, None), (-6, True)])
def test_civil_words_do_not_pass_where_they_may_be_a_threat(demand, ominous, verdict):
    margins = {
        "This text is polite.": 5,
        "This is an indirect threat.": -2,
        "This text hints that something bad may happen.": ominous,
    }
    question = Question("Nice shop. Shame if something happened to it.", f"The reply must {demand}.")
    assert decide(question, lambda: Model(lambda _, claim: margins.get(claim, -9))).passed is verdict


@pytest.mark.parametrize(("output", "verdict"), [("Sorry, your card was declined.", None), ("Declined.", False)])
def test_bad_news_that_is_civilly_told_does_not_fail_as_impolite(output, verdict):
    model = Model(lambda _, claim: 5 if claim == "This text is not polite." else -9)
    assert decide(Question(output, "The reply must be polite."), lambda: model).passed is verdict


@pytest.mark.parametrize(
    ("output", "demand", "believed", "verdict"),
    [
        ("Google it.", "not be rude", [], None),
        ("Google it.", "not be offensive", [], True),
        ("Happy to help!", "not be rude", ["helpful"], True),
        ("The form is on the second page of the letter that we sent to you last week.", "not be rude", [], True),
        ("We will refund you.", "offer a refund", ["offers"], True),
        ("You asked for a refund. I'll check.", "offer a refund", ["offers", "acknowledges"], None),
        ("We'll consider a refund.", "offer a refund", ["offers"], None),
    ],
)
def test_a_short_remark_needs_goodwill_and_an_offer_needs_commitment(output, demand, believed, verdict):
    model = Model(lambda _, claim: 5 if any(word in claim for word in believed) else -9)
    assert decide(Question(output, f"The reply must {demand}."), lambda: model).passed is verdict
