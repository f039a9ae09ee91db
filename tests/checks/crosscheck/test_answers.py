from itertools import combinations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.checks.crosscheck import Response, conclude, final_answer

# For each prompt, replies in groups. Those of one group agree with each other and with no others.
GROUPS = {
    "She sells 9 eggs a day at $2 each. How much does she make?": [
        [
            "18",
            "A: 18",
            "$18.00",
            "Eighteen dollars.",
            r"\boxed{18}",
            '{"answer": 18}',
            "9 * 2 = 18",
            "#### 18",
            "She makes **$18** from 9 eggs.",
            "She makes $18. This is because each pair brings $4.",
            "18 USD, not 20.",
            "Each pair is $4.\nSo she makes $18 a day.\nHope that helps!",
            "<think>20?</think>**Answer:** 18",
        ],
        ["She makes $20.", "The answer is 18. Wait, the final answer is 20."],
        ["-18", "She makes -$18."],
        ["It is not 18."],
    ],
    "How many people live there?": [
        ["1,200,000", "1.2 million", "About 1 200 000 people.", "1.200.000", "one million two hundred thousand"],
        ["1,200", "1.2k", "There are 1200 people. The next town has 50."],
    ],
    "What share is left?": [
        ["3/4", "0.75", "75%", "Three quarters.", "¾", r"$\frac{3}{4}$", "0,75"],
        ["1/2", "Half.", "one half", "50 percent"],
        ["1/3", "0.333"],
        ["1 1/2", "one and a half", "1.5"],
    ],
    "How far is it?": [["2 km", "It is 2,000 metres away."], ["2 miles"], ["2 m"]],
    "Is 91 prime?": [
        ["No.", "**NO**", "No, 91 = 7 × 13.", "91 is not prime.", "False", "91 = 7 × 13, so it isn't prime."],
        ["Yes", "Yes, it has no divisors.", "91 is a prime number.", "It is definitely prime."],
    ],
    "Which is largest?\nA) Mars\nB) Jupiter\nC) Venus": [
        ["B", "(b)", "B) Jupiter", "The answer is B.", "Jupiter", "I would go with option B.", "Jupiter is largest."],
        ["A", "Mars.", "Answer: A"],
    ],
    "What is the capital of Australia?": [
        [
            "Canberra",
            "The capital of Australia is Canberra.",
            "It's canberra, not Sydney.",
            "Canberra is the capital.",
            "Sure! The capital is **Canberra**. It has 450,000 people.",
            "Canberra, Australia",
        ],
        ["The capital of Australia is Sydney.", "I think it might be Sydney."],
        ["The capital of Australia is not Sydney."],
    ],
    "Who wrote Hamlet?": [["Shakespeare", "William Shakespeare wrote Hamlet around 1600."], ["Christopher Marlowe"]],
    "Which is larger, Paris or Lyon?": [["Paris", "Paris is larger than Lyon."], ["Lyon is larger than Paris."]],
    "Which is larger, 9.11 or 9.9?": [["9.9", "9.9 is larger than 9.11."], ["9.11 is larger than 9.9.", "9.11"]],
    "When did it end?": [["2 September 1945", "It ended on September 2nd, 1945."], ["It ended on September 2, 1944."]],
    "Who won?": [["Ann beat Bo."], ["Bo beat Ann."]],
    "Which state?": [["Virginia"], ["West Virginia"]],
    "When does it start?": [["It starts at 3:30."], ["It starts at 3:45."]],
    "": [
        ["The drug is safe.", "the drug is SAFE"],
        ["The drug is not safe.", "The drug isn't safe.", "The drug is unsafe."],
        ["The new release keeps every setting of the old one in place."],
        ["The new release does not keep every setting of the old one in place."],
        ["The capital of France is Paris.", "Paris"],
        ["The capital of France is Lyon."],
        ["The total is 42.", "Forty-two"],
    ],
}


def agree(prompt, *replies):
    return conclude([Response(str(at), text, final_answer(text, prompt)) for at, text in enumerate(replies)]).matrix[0][
        1
    ]


@pytest.mark.parametrize("prompt", GROUPS)
def test_replies_agree_just_when_their_final_answers_do(prompt):
    groups = GROUPS[prompt]
    assert [pair for group in groups for pair in combinations(group, 2) if not agree(prompt, *pair)] == []
    assert [pair for two in combinations(groups, 2) for pair in product(*two) if agree(prompt, *pair)] == []


def test_an_essay_has_no_final_answer():
    essay = "Tides follow the Moon. There are 2 each day. The Sun adds to them."
    assert final_answer(essay, "Explain the tides.") is None


@given(
    *[st.lists(st.sampled_from([*"019/.,-$%*:=()\n ½AB?", "not ", "Answer: ", "is ", "one ", "e9"])).map("".join)] * 3
)
def test_any_text_can_be_read_and_agreement_is_mutual(prompt, first, second):
    assert agree(prompt, first, first)
    assert agree(prompt, first, second) == agree(prompt, second, first)


@pytest.mark.parametrize(
    ("one", "opposite", "alike"),
    [("It rose 5%.", "It fell 5%.", "5%"), ("at least 5", "at most 5", "5"), ("3 pm", "3 am", "At 3 PM.")],
)
def test_one_number_with_opposite_words_is_two_answers(one, opposite, alike):
    assert not agree("What is the figure?", one, opposite)
    assert agree("What is the figure?", one, alike)
