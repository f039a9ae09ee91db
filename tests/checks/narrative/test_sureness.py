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


@pytest.mark.parametrize(
    "text",
    [
        "Revenue rose on strong exports.",
        "Revenue rose despite layoffs.",
        "Revenue rose, as did profits.",
        "Revenue rose while the factory burned.",
        "Revenue rose. Customers love the new menu.",
        "Revenue rose. The rats are multiplying.",
        "Revenue rose. We had several days without waits.",
        "Revenue rose month after month.",
        "Revenue is getting higher every month.",
        "Revenue was within the 130 limit.",
        "Revenue tax rose.",
        "Revenue growth rose.",
        "On the night shift, revenue averaged 120.",
        "Revenue rose. The economy is shrinking.",
    ],
)
def test_an_unread_statement_or_another_subject_stops_a_pass(text):
    assert not validate(text, DATA)


@pytest.mark.parametrize(
    ("name", "loose"),
    [
        ("temperature_c", "Rooftop temperature is rising"),
        ("driver_hours", "Drivers are increasing"),
        ("support_tickets", "Parking tickets are increasing"),
        ("sleep_hours", "The economy is booming"),
    ],
)
def test_a_loosely_named_trend_is_confirmed_only_with_a_figure_that_fits(name, loose):
    data = read_data({"temporalStats": {name: {"trend": "increasing", "mean": 21, "min": 11, "max": 34}}})
    assert validate(f"{loose}.", data).status == "unchecked"
    assert validate(f"{loose}, averaging 21.", data).status == "valid"
    assert not validate(f"{loose}, averaging 28.", data)


def test_a_titled_series_goes_by_the_words_of_its_title_and_bare_numbers_by_any():
    values = list(range(10, 130, 10))
    titled = read_data({"series": {"title": "Vaccinations", "description": "Doses given", "values": values}})
    assert validate("Doses rose.", titled)
    assert not validate("Deaths rose.", titled)
    assert validate("Deaths rose.", read_data(values))


def test_a_denied_pattern_may_be_a_detected_one_in_other_words():
    data = read_data({"patterns": ["overtraining"]})
    assert validate("No burnout pattern was detected.", data).status == "unchecked"
    assert validate("Overtraining was detected. No burnout pattern was detected.", data).status == "valid"


def test_a_hedge_serves_its_own_sentence_and_a_caveat_the_whole_text():
    sparse = read_data({"temporalStats": {"mood": {"trend": "up"}, "stress": {"trend": "down"}}, "dataDays": 3})
    assert validate("Mood seems to be rising. Stress is falling.", sparse).status == "unchecked"
    assert validate("Mood seems to be rising. Stress appears to be falling.", sparse).status == "valid"
    assert validate("The sample is small. Mood is rising. Stress is falling.", sparse).status == "valid"


@pytest.mark.parametrize(
    "text",
    [
        "Errors quadrupled in a single week.",
        "Errors fell for two weeks before rising again.",
        "Errors ended 50% below their peak.",
        "The team logged 590 errors.",
    ],
)
def test_a_true_claim_about_a_stretch_that_could_not_be_placed_is_no_finding(text):
    counts = [30, 35, 140, 100, 65, 150, 70]
    weekly = read_data(
        [{"date": f"2024-{3 + at // 4:02}-{1 + at % 4 * 7:02}", "errors": n} for at, n in enumerate(counts)]
    )
    assert validate(text, weekly).valid


def test_a_zero_with_a_vast_exponent_is_no_figure():
    assert not validate("Revenue averaged 0e999.", DATA)


YEAR = read_data(
    [
        {"date": f"2024-{month:02}-01", "revenue": 1000 * revenue}
        for month, revenue in enumerate([100, 110, 120, 90, 130, 140, 150, 145, 160, 170, 180, 200], 1)
    ]
)


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("Revenue currently stands at $200,000.", "Revenue currently stands at $90,000."),
        ("Revenue opened the year at $100,000.", "Revenue opened the year at $200,000."),
        ("Revenue rose from $100,000 to $200,000.", "Revenue rose from $90,000 to $200,000."),
        ("Revenue has been above $120,000 since May.", "Revenue has been above $190,000 since February."),
        ("Monthly revenue averaged $141,250.", "Daily revenue averaged $141,250."),
        ("Revenue grew by $100,000 over the year.", "Revenue grew by $200,000 over the year."),
        ("Revenue fell by a quarter in April.", "Revenue fell by a quarter in August."),
        ("Revenue rose every month of Q4.", "Revenue rose every month of Q2."),
        ("Cumulative revenue reached $330,000 by March.", "Cumulative revenue reached $120,000 by March."),
        ("Revenue rose by double digits in May.", "Revenue rose by double digits in July."),
        ("Revenue at least doubled.", "Revenue more than doubled."),
        ("Revenue was $180,000 last month and $200,000 this month.", "Revenue for the year came to $200,000."),
        ("In March, revenue rose 9%.", "In March, revenue rose 9%. Revenue doubled."),
        ("Revenue was $130,000 in May.", "Revenue was $130,000 in May and doubled the next month."),
        ("Q4 revenue reached $550,000.", "Q4 revenue reached $200,000."),
        ("Revenue doubled.", "Revenue doubled month on month."),
        ("Revenue doubled in 2024.", "Revenue doubled in the second half of the year."),
        ("Revenue rose in March.", "Revenue rose in March, April and May."),
        ("Revenue dropped in August.", "The biggest drop in revenue came in August."),
        ("Revenue plummeted in April.", "Revenue plummeted in August."),
        ("Despite a dip in April, revenue grew.", "Revenue grew without a single decline."),
        ("Revenue never reached $210,000.", "Revenue never reached $200,000."),
        ("Revenue rose. We should aim to double revenue.", "Revenue rose. We should ask why revenue halved."),
        ("Revenue averaged $141,250.", "| Metric | Peak |\n|---|---|\n| Revenue | $141,250 |"),
    ],
)
def test_what_holds_for_one_time_or_size_is_not_confirmed_for_another(right, wrong):
    assert validate(right, YEAR).status == "valid"
    assert not validate(wrong, YEAR)


@pytest.mark.parametrize(
    "text",
    [
        "Apart from April, revenue never fell below $100,000.",
        "Revenue did not rise every month.",
        "Revenue fell twice.",
    ],
)
def test_an_exception_or_a_count_of_moves_is_no_finding(text):
    assert validate(text, YEAR).status == "unchecked"


@pytest.mark.parametrize(
    "text",
    [
        "Revenue is rising, so waits are falling.",
        "Only revenue is rising.",
        "Revenue rose. Your screen time averaged 12 minutes.",
        "You averaged 12 minutes of exercise.",
        "Revenue and morale have been rising.",
        "Revenue averaged 120 without ever reaching capacity.",
        "It is early days, but the factory burned and revenue rose.",
        "The factory burned: revenue rose.",
    ],
)
def test_a_cause_a_ranking_or_another_subject_beside_a_true_claim_stops_a_pass(text):
    assert validate(text, DATA).status == "unchecked"


def test_a_rate_is_confirmed_only_for_its_own_name_and_base():
    series = {"title": "Birth rate", "unit": "births per 1,000 people", "values": [15, 14, 12, 11, 10.5, 10, 9, 8]}
    data = read_data({"series": series})
    assert validate("The birth rate peaked at 15 per thousand.", data)
    assert not validate("The birth rate peaked at 15 per 100,000.", data)
    assert not validate("The death rate peaked at 15.", data)


def test_a_denied_metric_does_not_take_the_predicate():
    assert validate("Revenue, not the wait, is rising.", DATA)
    assert validate("Revenue, not the wait, is falling.", DATA).status == "invalid"
