import pytest

from workbench.checks.narrative import read_data, validate


def stats(trend, mean, low, high):
    return {"trend": trend, "mean": mean, "min": low, "max": high}


KITCHEN = read_data(
    {
        "temporalStats": {
            "orders": stats("increasing", 420, 300, 560),
            "delivery_minutes": stats("decreasing", 95, 60, 180),
            "refund_rate": stats("stable", 0.125, 0.1, 0.15),
            "waste_per_shift_kg": stats("increasing", 1500, 900, 2100),
        },
        "correlations": [
            {"a": "orders", "b": "waste_per_shift_kg", "r": 0.85},
            {"a": "delivery_minutes", "b": "refund_rate", "r": -0.5},
        ],
        "patterns": ["friday_rush"],
        "dataDays": 90,
    }
)


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("Orders climbed through the period.", "Orders fell through the period."),
        ("Deliveries are arriving more quickly.", "Deliveries are arriving more slowly."),
        ("Deliveries are taking less time than they used to.", "Deliveries are taking longer than they used to."),
        ("Refunds averaged one order in eight.", "Refunds averaged one order in four."),
        ("Waste came to 1.5 tonnes, on average.", "Waste came to 15 tonnes, on average."),
        ("Orders stayed at 300 or more every day.", "Orders stayed at 400 or more every day."),
        ("We found no Monday dip, payday spike or weekend lull.", "We found a Monday dip and a payday spike."),
        ("The link of deliveries to refunds is short of strong.", "The link of orders to waste is short of strong."),
    ],
)
def test_idioms(right, wrong):
    report = validate(right, KITCHEN)
    assert report.valid and report.confirmed
    assert not validate(wrong, KITCHEN).valid


@pytest.mark.parametrize(
    "text",
    [
        "It has been suggested that orders are falling.",
        "A rise in refunds would be a warning.",
        "The slowest day for deliveries averaged 180 minutes.",
        "The lease runs for five years.",
        "We went looking for a Monday slump.",
    ],
)
def test_what_may_be_right_is_neither_wrong_nor_confirmed(text):
    report = validate(text, KITCHEN)
    assert report.valid and not report.checked


def test_a_claim_with_an_unknown_subject_is_wrong_only_if_it_fits_no_metric():
    data = read_data({"temporalStats": {"a1": stats("increasing", 5, 1, 9), "b1": stats("stable", 50, 40, 60)}})
    for text in ("The gizmos are multiplying.", "The gizmos averaged 50."):
        report = validate(text, data)
        assert report.valid and not report.checked
    for text in ("The gizmos are dwindling.", "The gizmos averaged 20."):
        assert "fits none of the metrics" in validate(text, data).issues[0]


def test_a_figure_may_leave_out_the_unit_just_used():
    assert validate("Deliveries averaged about 1.6 hours and peaked at three.", KITCHEN).valid
    assert not validate("Deliveries averaged about 1.6 hours and peaked at five.", KITCHEN).valid


def test_a_text_contradicts_itself_only_where_it_names_the_metric():
    assert validate("Orders rose. The line then went flat.", KITCHEN).valid
    assert validate("Orders rose. Things are cooling.", KITCHEN).valid
    assert not validate("Orders rose. Orders are falling.", KITCHEN).valid


def test_the_two_are_the_last_to_be_named_together():
    text = "Orders and waste are strongly linked. Do deliveries affect refunds? The two are {} related."
    assert validate(text.format("moderately"), KITCHEN).valid
    assert not validate(text.format("strongly"), KITCHEN).valid


def test_a_caveat_can_be_in_the_writers_own_words():
    data = read_data({"temporalStats": {"orders": stats("increasing", 5, 1, 9)}, "dataDays": 2})
    assert validate("Orders rose. Two days of readings cannot describe a business.", data).valid
    assert not validate("Orders rose. Two days of readings describe the business.", data).valid


def test_bare_numbers_are_left_unchecked():
    report = validate("1 2 3, 4 " * 50, KITCHEN)
    assert report.unchecked and not report.checked


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("Are orders rising? Yes.", "Are orders rising? No."),
        ("The average delivery? 95 minutes.", "The average delivery? 40 minutes."),
        ("Deliveries averaged about an hour and a half.", "Deliveries averaged two and a quarter hours."),
        ("Orders were in triple figures every day.", "Orders stayed in single figures."),
        ("Orders are twice what they were.", "Orders are a fraction of what they were."),
        ("More orders, more waste.", "More orders, less waste."),
        ("We'd call the link of orders to waste strong.", "We'd call the link of orders to waste weak."),
        ("The link of orders to waste is not causal.", "The link of orders to waste is causal."),
        ("We looked for a Monday dip and drew a blank.", "We looked for a Friday rush and came up empty."),
        ("The Friday rush was the only pattern.", "Stock hoarding emerged as a pattern."),
    ],
)
def test_indirect_phrasings_are_read(right, wrong):
    assert validate(right, KITCHEN).valid
    assert not validate(wrong, KITCHEN).valid


def test_a_link_in_unknown_words_can_be_wrong_but_is_never_confirmed():
    data = read_data({"correlations": [{"a": "gizmos", "b": "widgets", "r": 0.9}]})
    assert not validate("Rainfall is weakly linked to sales.", data).valid
    assert not validate("Rainfall is strongly linked to sales.", data).checked


def test_the_only_pattern_must_be_the_only_one():
    data = read_data({"patterns": ["friday_rush", "monday_dip"]})
    assert not validate("The Friday rush was the only pattern.", data).valid


def test_never_ever_is_too_definite_for_sparse_data():
    data = read_data({"temporalStats": {"refunds": stats("stable", 1, 0, 2)}, "dataDays": 3})
    assert validate("It is early days, but few diners ask for refunds.", data).valid
    assert not validate("It is early days, but no diner will ever complain.", data).valid
