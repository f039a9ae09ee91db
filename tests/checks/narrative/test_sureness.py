"""A finding needs a sure reading, and a pass needs all that a sentence asserts to have been read."""

import pytest

from workbench.checks.narrative import read_data, validate

DATA = read_data(
    {
        "temporalStats": {
            "revenue": {"trend": "increasing", "mean": 120, "min": 90, "max": 150},
            "wait_minutes": {"trend": "decreasing", "mean": 12, "min": 5, "max": 20},
        },
        "dataDays": 90,
    }
)
OPENING = "Revenue rose. It peaked at 150.\nWaits fell. "


@pytest.mark.parametrize(
    "text",
    [
        "Revenue rose, a record.",
        "Revenue rose, as forecast.",
        "Revenue rose, as the board had predicted.",
        "Revenue rose for the first time in years.",
        "Revenue rose, led by exports.",
        "Revenue rose in every region.",
        "Waits fell every month.",
        "Waits at our sister clinic averaged 12 minutes.",
        "## Last year\nRevenue averaged 120.",
    ],
)
def test_a_claim_that_says_more_than_the_data_does_not_pass(text):
    assert validate(text, DATA).status == "unchecked"


@pytest.mark.parametrize(
    ("ending", "wrong"),
    [
        ("On the night shift, waits averaged {} minutes.", "unchecked"),
        ("Waits averaged {} minutes in the annexe.", "unchecked"),
        ("Waits averaged {} minutes over the quarter.", "invalid"),
        ("The mean was {} minutes.", "invalid"),
        ("\n## Last year\nAll was well.\n## Now\nWaits averaged {} minutes.", "invalid"),
    ],
)
def test_a_report_has_a_finding_only_where_it_speaks_of_all_the_data(ending, wrong):
    assert validate(OPENING + ending.format(18), DATA).status == wrong
    assert validate(OPENING + ending.format(12), DATA).valid


@pytest.mark.parametrize("verb", ["has multiplied", "rallied", "continues to mount", "has gone really up"])
def test_a_verb_is_read_in_any_form(verb):
    assert validate(f"Revenue {verb}.", DATA).status == "valid"
    assert validate(f"The wait {verb}.", DATA).status == "invalid"
