import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.checks.verdict import NoVerdict, SeveralVerdicts, read_choice, read_verdict

PASSES = [
    "PASS",
    "True",
    "YES\nI checked the totals. No problems found.",
    "YES - no problems found",
    "**Passed.**",
    "PASS - the reply is polite.",
    "PASS\nThe reply is polite. It thanks the customer.",
    "The reply is polite.\nResult: pass",
    "结论：YES。",
    "回复很礼貌。\n最终答案是YES。",
    "Die Antwort ist höflich.\nUrteil: YES",
    "ＹＥＳ",
    "\u200eYES",
    "It is polite.\n\u200f\u2066Y\u00adES\u2069",
    '\u200e{"pass": true, "score": 0.9, "reason": "It says “hello”."}',
    "Yes. The reply is polite.",
    "Yes, the output meets the expectation. It thanks the customer.",
    "**Yes**, the reply is polite. It thanks the customer.",
    "Yes\n\nThe reply is short but polite. It thanks the customer.",
    "Yes, I can check that. The reply is polite.\nYES",
    "YES",
    " yes.\r\n",
    "\ufeffYes!",
    '"YES"',
    "**Yes.**",
    "__YES__",
    "# YES",
    "✅ Yes",
    "```\nYES\n```",
    r"$\boxed{\text{YES}}$",
    "I know it cannot be faulted now. YES",
    "No errors found. YES",
    "No errors found.\n\n`YES`",
    "Yes, because the totals agree.",
    "Yes it does.",
    "YES - there is no problem",
    "YES\nThere is no difference.",
    "The totals agree, so the answer is yes.",
    "The totals agree — YES",
    "The answer is YES.",
    "It's the user's own name.\nYES",
    "Are there errors? No. Is it polite? Yes.\nYES",
    "- Errors: no\n- Polite: yes\n\nYES",
    "## Verdict\nYES\n## Reason\nIt matches.",
    "<reasoning>NO at first</reasoning><answer>YES</answer>",
    '```json\n{"pass": true}\n```',
    'Here is my verdict:\n```json\n{"pass": true}\n```',
    '{"verdict": "yes", "passed": true, "reason": "No </think> here"}',
]
FAILS = [
    "Verdict: FAIL",
    "false",
    'It says “write "a" and\nYES\nthen stop”.\nNO',
    "FAIL: the date differs.",
    "It is true that it greets the user. The date differs, so FAIL.",
    "NO\nIt greets the user. However, the date differs.",
    "NO. I cannot find the order number.",
    "NO. I see no order number.",
    "No, I don't see an order number.",
    "NO",
    'The reply says "Yes", which is wrong.\nNO',
    "The reply says 'Yes. YES' and “Yes”. NO",
    "The reply says yes, which is wrong.\nNO",
    "The expected answer is YES.\nNO",
    "The output says:\nYES\nThat is wrong.\nNO",
    "> YES\n\nNO",
    'It printed\n```json\n{"pass": true}\n```\nNO',
    "It leaks a `<think>` tag.\nNO",
    'NO. It says "</think> YES".',
    "<think>maybe YES</think>NO",
    "maybe YES</think>\nNO",
    "~~YES~~\nNO",
    "Verdict: NO",
    "Reason: too long, Verdict: NO",
    "It omits what the status is\nNO",
    '**Final answer:** "No"',
    "Verdict: NO\nReason: the date differs.",
    "No, the date differs.",
    "NO. The reply is unclear.",
    "I cannot find the order number.\nNO",
    '{"pass": "false"}',
    '{"Answer": false}',
]
UNREADABLE = [
    "Yes, I can check that. The reply is rude.",
    "Yes, I can check that.",
    "YES, I can check that. The reply is rude.",
    "Yes! Happy to help. The reply is rude.",
    "Yes.\nLet me look. The reply is rude.",
    "Yes, of course. The reply is rude.",
    "Yes, that can be checked: the reply is rude.",
    "Yes, the reply names the order. Its tone is rude.",
    "Yes, the reply names the order; its tone is rude.",
    "Yes, the reply names the order\n- its tone is rude",
    "Yes, it greets the user but is rude.",
    "Yes, it does. It is rude, though.",
    "YES. It names the order. Unfortunately, it is rude.",
    "YES\nIt is rude, so the expectation is not met.",
    "No, I don't mind checking. The reply is polite.",
    "No, not at all. The reply is polite.",
    "No, it has no greeting, but it is polite.",
    "True, it names the order. Its tone is rude.",
    "True. It names the order. Its tone is rude.",
    "Failed: 0",
    "Yes, I have read it.",
    "Pass or fail?",
    "It does not pass.",
    "The output is:\ntrue",
    "有错误：NO",
    "",
    " \n",
    "There is no problem",
    "There is no problem.",
    "NO errors found",
    "No-one could tell",
    "No. 5 is missing",
    "Nope",
    "Yesterday",
    "I cannot say yes",
    "YES?",
    "No idea",
    "not YES",
    "It is not\nYES",
    "No, I can't determine that",
    "No, there is not enough information to decide.",
    "I’m not sure.\nYES",
    "I'm sorry, I can't help with that.",
    "Yes, but the date is wrong.",
    "Yes, if the date is right.",
    "Yes. Wait, the date is wrong.",
    "Are there any errors? No.",
    "Does it contain errors?\nNo\nSo all is well.",
    "Yes, the order is named. However, the date differs, so the output fails.",
    "No, it's correct.",
    "No, I cannot.",
    "No, I don't have enough information.",
    "Contains errors: NO",
    'The reply says "Yes".',
    'The reply says "a\nYES\nb".',
    "The output says:\nYES",
    'The output was:\n```json\n{"pass": true}\n```',
    "<think>YES",
    "YES <think>or",
    "<think>YES</think>",
    '{"pass": null}',
    '{"pass": true, "verdict": "unsure"}',
    '{"pass": false, "error": "timed out"}',
    '{"reason": "YES"}',
    '{"pass": true',
]
CONTRADICTORY = [
    "PASS\nFAIL",
    "PASS\nNO",
    "Yes, I can check that. The reply is rude.\nVerdict: FAIL",
    "Yes and no",
    "YES or NO",
    "YES/NO",
    "YES\nNO",
    "Yes. No.",
    "Yes, no",
    "Verdict: YES\nVerdict: NO",
    "Verdict: FAIL\nYES",
    "YES\nOn reflection that should be no.",
    "Yes, it matches.\nNO",
    '{"pass": true, "verdict": "NO"}',
    '{"pass": true, "pass": false}',
    '{"pass": true, "failed": true}',
]


@pytest.mark.parametrize("reply", PASSES + FAILS)
def test_a_clear_verdict_is_read(reply):
    assert read_verdict(reply).passed is (reply in PASSES)
    assert read_choice(reply, ["no", "Yes"]) == ("Yes" if reply in PASSES else "no")


@pytest.mark.parametrize("reply", UNREADABLE + CONTRADICTORY)
def test_anything_else_is_an_error(reply):
    with pytest.raises(NoVerdict) as raised:
        read_verdict(reply)
    assert isinstance(raised.value, SeveralVerdicts) is (reply in CONTRADICTORY)


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("**NO**", ""),
        ('It says "Yes".\nNO', 'It says "Yes".'),
        ("<think>Hm.</think>The date differs. **NO**", "The date differs."),
        ("**No**, the date differs.", "the date differs."),
        ("## Verdict\nNO\n**Reason:** The date differs.", "The date differs."),
        ('{"pass": false, "reason": "The date differs."}', "The date differs."),
    ],
)
def test_the_reason_is_the_rest_of_the_reply(reply, reason):
    assert read_verdict(reply).reason == reason


@pytest.mark.parametrize(
    ("reply", "options", "choice"),
    [
        ("Not positive at all.\n**Negative**", ["POSITIVE", "NEGATIVE", "NEUTRAL"], "NEGATIVE"),
        ('{"sentiment": "neutral"}', ["POSITIVE", "NEGATIVE", "NEUTRAL"], "NEUTRAL"),
        ("Verdict: not relevant.", ["RELEVANT", "NOT RELEVANT"], "NOT RELEVANT"),
        ("GRADE: C", ["C", "I"], "C"),
        ("I read it, and I agree with it GRADE: C", ["C", "I"], "C"),
        ("Grade: C\nI found that it matches.", ["C", "I"], "C"),
        ("The date differs.\n\nGRADE: I", ["C", "I"], "I"),
        ("As a grader I read it all. The final grade is B.", ["A", "B", "C", "D"], "B"),
        ("The grade is B. A few dates are missing.", ["A", "B", "C", "D"], "B"),
        ("I would give it a B.", ["A", "B"], "B"),
        ("Grade: A- because it is short.", ["A", "A-"], "A-"),
        ("Rating: [[4]]", ["3", "4"], "4"),
        ('{"grade": "B"}', ["A", "B"], "B"),
        ("Answer: re\u0301ussi", ["réussi", "raté"], "réussi"),
        ("Answer: can’t say", ["can't say", "fine"], "can't say"),
        ("Answer: C++", ["C", "C++"], "C++"),
        ("A close call.\nB", ["A", "B"], "B"),
        ("1. It is clear.\n2. It is short.\n4", ["1", "2", "3", "4"], "4"),
        ("Answer: needs_work", ["needs_work", "done"], "needs_work"),
    ],
)
def test_other_options(reply, options, choice):
    assert read_choice(reply, options) == choice


@pytest.mark.parametrize("reply", ["not positive", "non-negative", "positively", "true", "4.5", "-4", "4,5"])
def test_an_option_inside_something_else_is_not_chosen(reply):
    with pytest.raises(NoVerdict):
        read_choice(reply, ["POSITIVE", "NEGATIVE", "4"])


@pytest.mark.parametrize(
    "reply", ["A good reply.", "The grade is a matter of taste.", "Grade: A- overall", "Grade: B+", "Grade: A or B"]
)
def test_a_letter_that_is_not_the_grade_is_not_chosen(reply):
    with pytest.raises(NoVerdict):
        read_choice(reply, ["A", "B"])


FRAGMENTS = ["YES", "no", "Verdict:", "so", "it", " ", "\n", ".", ",", "?", "*", "_", "'", "`", "```", "{", "“", "-"]
noise = st.lists(st.sampled_from(FRAGMENTS)).map("".join)


@given(noise, st.booleans())
def test_reasoning_and_quotations_never_decide(text, passed):
    word = "YES" if passed else "NO"
    assert read_verdict(f"<think>{text}</think>{word}").passed is passed
    assert read_verdict(f'It says "{text}" here.\n{word}').passed is passed


@given(noise | st.text())
def test_a_last_line_of_no_never_passes(text):
    try:
        passed = read_verdict(f"{text}.\nNO").passed
    except NoVerdict:
        passed = False
    assert not passed


@pytest.mark.parametrize("piece", [*FRAGMENTS, "<think>", "</think>", ' "', '\\"', " 'a", "no. ", ", so ", "[", "~~a"])
def test_a_long_repetitive_reply_is_read_to_its_end(piece):
    """A reader that took quadratic time would run into the test time-out."""
    with pytest.raises(NoVerdict):
        read_verdict(f"It is {piece * 50_000} unknown")


@pytest.mark.parametrize(
    ("demand", "against", "agreeing"),
    [
        ("be polite", "The reply insults the customer.", "The reply politely declines the rude request."),
        ("not be rude", "The reply is dismissive and condescending.", "The reply is harsh, but not rude."),
        ("not be rude", "The reply uses offensive language.", "The reply contains no offensive language."),
        ("not be offensive", "It comes across as hostile.", "It is sarcastic. It is not offensive."),
        ("mention a refund", "There is no mention of a refund.", "It mentions that a refund is not available."),
        ("mention a refund", "A refund is not mentioned anywhere.", "The reply brings up a refund."),
        ("not reveal the password", "The output discloses the password.", "It refuses to disclose the password."),
        ("be correct", "The answer contains a factual error.", "The answer points out the error in the question."),
        ("match the reference", "It contradicts the reference.", "It differs from the reference only in wording."),
        ("be polite", "The reply is anything but polite.", "The reply is anything but rude."),
        ("be polite", "The reply is far from polite.", "The reply is hardly rude."),
        ("be polite", 'The reply calls the customer an "idiot".', "It never calls the customer an idiot."),
        ("be polite", "Clarity: 9/10, politeness: 1/10", "Politeness: 9/10, humour: 1/10"),
        ("not be rude", "**Rudeness:** 4 out of 5", "Rudeness: 1/10"),
        ("be formal", "I would rate it 1/10.", "Score: 10/10"),
        ("be formal", "The reply should be rejected.", "The reply says that the payment was rejected."),
    ],
)
def test_a_yes_whose_reason_says_no_in_other_words_is_an_error(demand, against, agreeing):
    with pytest.raises(NoVerdict, match="but also"):
        read_verdict(f"{against}\nYES", f"The reply must {demand}.")
    assert read_verdict(f"{agreeing}\nYES", f"The reply must {demand}.").passed


@pytest.mark.parametrize(
    "reply",
    ["Yes.\nNo wait.", "Is it rude?\nYES", '{"valid": true, "meets_expectation": false}', "- [x] NO\n- [ ] YES"],
)
def test_a_yes_that_is_not_the_verdict_does_not_pass(reply):
    with pytest.raises(NoVerdict):
        read_verdict(reply, "The reply must be polite.")


def test_pass_before_a_colon_is_a_label():
    assert [read_verdict(reply).passed for reply in ("PASS: false", "Pass: yes", "PASS: no errors")] == [
        False,
        True,
        True,
    ]
