"""Groundedness on the local judge: what code settles, and what the model is given to read."""

import os
from pathlib import Path

import pytest

from workbench.checks.local_judge.support import judge_support
from workbench.models.local.model import LocalModel, TooLong

FOLDER = os.environ.get("WORKBENCH_TEST_LOCAL_JUDGE")
SHOP = (
    "The shop in Leeds opens at 9 on weekdays. Anna Berg has run it since 2015. Tom Clark delivers 40 parcels a day. "
    "Returns are not accepted after 30 days. It is false that the shop sells guns."
)
FILLER = " ".join(f"Ledger entry {number} records some rainfall over the northern hills." for number in range(400))


class Believer:
    """Stands in for the model. It believes all but what speaks of the moon or of perhaps, and keeps what it read."""

    def __init__(self):
        self.pairs = []

    def fits(self, premise, hypothesis):
        return len(f"{premise} {hypothesis}".split()) <= 400

    def score(self, premise, hypothesis):
        if not self.fits(premise, hypothesis):
            raise TooLong("Too long.")
        self.pairs.append((premise, hypothesis))
        if hypothesis.startswith("This text states"):
            return 9.0 if "parcels" in hypothesis else -9.0
        return -9.0 if "moon" in hypothesis else -0.5 if "perhaps" in hypothesis else 9.0

    @property
    def read(self):
        return " ".join(hypothesis for _, hypothesis in self.pairs)


def judge(output, context=SHOP, question="", threshold=1.0):
    model = Believer()
    return judge_support(output, context, question, threshold, lambda: model), model


def judge_with(score, output, context):
    model = Believer()
    model.score = score
    return judge_support(output, context, "", 1.0, lambda: model).passed


def test_a_copied_sentence_needs_no_model():
    found = judge_support(
        "Sure! According to passage 1, anna Berg has run it since 2015 [1].", SHOP, "", 1, pytest.fail
    )
    assert (found.passed, found.decided_by) == (True, "exact rule: copied")


def test_a_part_of_a_sentence_is_no_copy():
    assert judge("The shop sells guns.")[1].read == "The shop sells guns."


@pytest.mark.parametrize(
    "output",
    [
        "The shop in Leeds opens at 8 on weekdays.",
        "The shop in Leeds opens at 30 on weekdays.",
        "The shop in Leeds opens at forty on weekdays.",
        "The shop in York opens at 9 on weekdays.",
        "Tom Clark has run it since 2015.",
        "Maria Berg has run it since 2015.",
        "Returns are accepted after 30 days.",
        "Anna Berg has never run it since 2015.",
        "Anna Berg hasn't run it since 2015.",
        "Tom Clark delivers -40 parcels a day.",
        "Deliveries come to 400 a day.",
    ],
)
def test_a_changed_detail_does_not_pass_though_the_model_agrees(output):
    assert judge(output)[0].passed is None


@pytest.mark.parametrize(
    "output", ["The UN met in Oct with forty Korean delegates.", "Delegates from Korea came to the United Nations."]
)
def test_a_detail_may_be_spelled_otherwise(output):
    assert judge(output, "The United Nations met in October. Korea sent 40 delegates.")[0].passed


@pytest.mark.parametrize(
    "sentence",
    [
        "The passages do not say when it closes, but it is on the moon.",
        "The passages do not say when it closes; it is on the moon.",
        "The passages do not mention that it is on the moon.",
        "The passages do not mention its 1969 trip to the moon.",
        "The passages do not say why it moved to the moon.",
        "Unable to answer because the shop is on the moon.",
        "The shop, which is on the moon, is not mentioned in the passages.",
        "Here is why the shop moved to the moon:",
        "Here are the hours of the moon shop:\n\n- Anna Berg has run it since 2015.",
        "Sure, it is on the moon!",
        "I hope this helps you reach the moon shop.",
        "# The moon shop",
        "| Shop | Place |\n|---|---|\n| Leeds | moon |",
        "```\nshop = moon\n```",
    ],
)
def test_a_claim_is_read_wherever_it_stands(sentence):
    assert judge(f"Tom Clark delivers 40 parcels a day.\n\n{sentence}")[0].passed is False


@pytest.mark.parametrize(
    "sentence",
    [
        "The passages do not say when it closes.",
        "Its closing time is not mentioned in the given passages.",
        "Here's a summary of the article in 49 words:",
        "Let me know if you have any other questions.",
        "",
    ],
)
def test_what_states_no_fact_is_left_out_and_never_passes_alone(sentence):
    assert judge(sentence)[0].passed is None
    found, _ = judge(f"{sentence}\n\nTom Clark delivers 40 parcels a day.")
    assert found.passed and len(found.readings) == 1


@pytest.mark.parametrize(
    "remark",
    [
        "The passages do not mention the number of parcels.",
        "None of the passages specifies the number of parcels.",
        "There is no information about parcels in the context.",
        "The number of parcels is not given in the text.",
    ],
)
def test_a_remark_that_the_context_lacks_what_it_has_does_not_pass(remark):
    found, _ = judge(f"Anna Berg has run it since 2015. {remark}")
    assert found.passed is None and remark in found.reason


@pytest.mark.parametrize(
    ("output", "margin", "passed"),
    [
        ("Tom delivers the parcels.", 1, True),
        ("Tom delivers the parcels.", 0.5, None),
        ("Tom delivers the parcels.", -6, None),
        ("Tom delivers the parcels.", -7, False),
        ("Tom hauls heavy wooden crates.", 3, None),
        ("Tom hauls heavy wooden crates.", 4, True),
        ("Tom hauls heavy wooden crates.", -3, False),
        ("Tom delivers 50 parcels.", -3, False),
        ("Tom hauls 50 heavy wooden crates.", 0.5, None),
    ],
)
def test_new_words_and_details_count_against_the_margin(output, margin, passed):
    assert judge_with(lambda premise, claim: margin, output, SHOP) is passed


@pytest.mark.parametrize(("words_needed", "passed"), [(200, True), (300, False)])
def test_a_claim_that_a_few_words_do_not_support_is_read_against_more(words_needed, passed):
    def score(premise, _):
        return 9 if len(premise.split()) > words_needed else -9

    assert judge_with(score, "Parcels are delivered by Tom Clark.", f"{SHOP} {FILLER}") is passed


def test_a_short_item_is_read_with_its_lead_in_and_a_bare_answer_with_its_question():
    assert judge("The shop sells:\n\n- bread\n- milk")[1].read == "The shop sells: Bread The shop sells: Milk"
    assert judge("Here are the returns:\n\n- bread")[1].read == "Here are the returns: Bread"
    assert "Who runs it?" in judge("Tom Clark", question="Who runs it?")[1].read


def test_evidence_is_found_anywhere_in_a_long_context():
    found, model = judge("Parcels are delivered by Tom Clark.", f"{FILLER} {SHOP} {FILLER}")
    assert found.passed and "Tom Clark delivers 40" in model.pairs[0][0]
    assert 'Nearest passage: "Tom Clark delivers 40 parcels a day."' in found.reason


def test_evidence_keeps_its_speaker_and_its_record():
    dialogue = f"Ann: {FILLER}\nBob: {FILLER} I baked a cake."
    assert "Bob: " in judge("A cake was baked.", dialogue)[1].pairs[0][0]
    calls = [{"name": "orders", "arguments": {}, "result": [{"id": 7, "state": "lost"}, {"id": 8, "state": "sent"}]}]
    assert "The id is: 7. The state is: lost." in judge("Order 7 was lost.", calls)[1].pairs[0][0]


def test_the_question_in_a_whole_input_is_no_evidence():
    _, model = judge("The shop sells some boats.", {"question": "The shop sells some boats.", "context": SHOP})
    assert model.pairs and "boats" not in model.pairs[0][0]
    assert judge("The shop sells some boats.", {"question": "The shop sells some boats."})[0].passed is None


@pytest.mark.parametrize("output", [{"city": "Leeds", "also": ["moon"]}, '{"city": "Leeds", "also": ["moon"]}'])
def test_every_field_of_data_is_read(output):
    assert judge(output)[0].passed is False


@pytest.mark.parametrize(
    ("output", "context", "why"),
    [
        ("The shop " + "opens and " * 300 + "closes.", SHOP, "too long"),
        ("Der Laden ist an Werktagen immer sehr früh geöffnet.", SHOP, "only English"),
        ("The shop opens early.", "Der Laden ist an Werktagen immer sehr früh geöffnet.", "only English"),
        ("The shop opens early.", "...", "no words"),
        ("Yes.", SHOP, "without a question"),
        ("It is. " * 1001, SHOP, "at most 1,000 claims"),
    ],
    ids=range(6),
)
def test_what_cannot_be_read_is_an_abstention(output, context, why):
    found, model = judge(output, context)
    assert found.passed is None and why in found.reason and not model.pairs


@pytest.mark.parametrize(("threshold", "passed"), [(0.5, True), (0.75, None), (0.8, False)])
def test_a_verdict_holds_whichever_way_the_unsure_claims_go(threshold, passed):
    output = "The shop opens early. Tom delivers the parcels. The shop is perhaps open. The shop is on the moon."
    found, _ = judge(output, threshold=threshold)
    assert (found.passed, found.share) == (passed, 0.5)
    assert 'Unsupported: "The shop is on the moon."' in found.reason


@pytest.mark.real
@pytest.mark.skipif(not FOLDER, reason="WORKBENCH_TEST_LOCAL_JUDGE does not name the model's folder")
def test_the_real_model_tells_a_paraphrase_from_an_invention():
    model = LocalModel(Path(FOLDER))
    for output, question, passed in [
        ("Anna Berg is in charge of the shop.", "", True),
        ("The shop also repairs bicycles for free.", "", False),
        ("The shop sells guns.", "", False),
        ("Anna Berg", "Who runs the shop?", True),
        ("Tom Clark", "Who runs the shop?", False),
    ]:
        assert judge_support(output, SHOP, question, 1.0, lambda: model).passed is passed, output
