"""Words that narrow a claim stop a pass, and words that assert nothing do not."""

import json
from collections import Counter
from pathlib import Path

import pytest

from workbench.checks.narrative import Settings, read_data, validate

DATA = read_data(
    {
        "temporalStats": {"revenue": {"trend": "increasing", "mean": 420, "min": 300, "max": 500}},
        "dataDays": 30,
    }
)


@pytest.mark.parametrize(
    "text",
    [
        "Revenue rose in Europe.",
        "In Europe, revenue rose.",
        "Revenue rose among new customers.",
        "Revenue from subscriptions rose.",
        "Revenue averaged 420 last week.",
        "Revenue is at 500.",
    ],
)
def test_a_claim_is_not_confirmed_by_a_statistic_of_something_else(text):
    assert validate(text, DATA).status == "unchecked"


@pytest.mark.parametrize(
    "text",
    [
        "Revenue rose at the bakery.",
        "Revenue averaged 420 this month.",
        "Summary of the revenue desk\n\nRevenue rose.",
        "1. Revenue rose.\n2. Revenue averaged 420.",
        "Revenue rose. The committee is advised to read on.",
    ],
)
def test_layout_and_setting_do_not_stop_a_pass(text):
    assert validate(text, DATA).status == "valid"


SHOP = read_data(
    {
        "temporalStats": {
            "orders": {"trend": "increasing", "mean": 40, "min": 20, "max": 80, "count": 30},
            "returns": {"trend": "decreasing", "mean": 10, "min": 4, "max": 16, "count": 30},
        }
    }
)


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("Orders peaked at double the average.", "Orders peaked at triple the average."),
        ("Peak orders were 100% above the average.", "Peak orders were 60% above the average."),
        ("There were four times as many orders as returns.", "There were four times as many returns as orders."),
        ("Returns fell 75%, from 16 to 4.", "Returns fell 50%, from 16 to 4."),
        ("Orders quadrupled, from 20 to 80.", "Orders doubled, from 20 to 80."),
        ("Orders varied by 60.", "Orders varied by 30."),
    ],
)
def test_the_distance_between_two_known_values(right, wrong):
    assert validate(right, SHOP).status == "valid"
    assert validate(wrong, SHOP).status == "invalid"


@pytest.mark.parametrize(
    "text",
    [
        "Orders rose from 80 to 20.",
        "Orders rose 50%, from 30 to 45.",
        "Orders peaked at double the city average.",
        "Orders and returns together averaged 40.",
    ],
)
def test_ends_and_bases_that_the_data_lacks_do_not_pass(text):
    assert not validate(text, SHOP)


EGGS = read_data(
    [{"date": f"2024-{month:02}-01", "eggs": eggs} for month, eggs in enumerate([800, 790, 700, 700, 400, 350], 1)]
)


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("Eggs fell slightly in February.", "Eggs fell slightly in May."),
        ("Eggs were above 500 in most months.", "Eggs were above 700 in most months."),
        ("January had twice as many eggs as May.", "January had twice as many eggs as March."),
        ("January was the highest month for eggs, at 800.", "March was the highest month for eggs, at 700."),
    ],
)
def test_degrees_majorities_and_dates_are_read(right, wrong):
    assert validate(right, EGGS)
    assert not validate(wrong, EGGS)


def test_the_development_cases_with_derived_figures_do_not_regress():
    files = (Path(__file__).parents[3] / "benchmarks/narrative").glob("derived-*.jsonl")
    cases = [json.loads(line) for file in files for line in file.read_text(encoding="utf-8").splitlines()]
    passes = Counter(case["valid"] for case in cases if validate(case["narrative"], read_data(case)))
    assert passes[False] == 0
    assert passes[True] >= 260


BOOKS = read_data(
    [
        {"date": f"2024-{month:02}-01", "revenue": revenue, "costs": costs}
        for month, (revenue, costs) in enumerate([(120_000, 90), (131_000, 70), (146_000, 75), (158_000, 45)], 1)
    ]
)


@pytest.mark.parametrize(
    "text",
    [
        "Online revenue rose.",
        "Subscription revenue fell.",
        "Revenue rose overseas.",
        "Germany's revenue rose.",
        "Revenue per customer rose.",
        "Per-head revenue rose.",
        "Revenue for each store rose.",
    ],
)
def test_a_part_or_a_ratio_is_neither_confirmed_nor_refuted_by_the_whole(text):
    assert not validate(text, BOOKS).checked


@pytest.mark.parametrize(
    "rest",
    [", beating forecasts", " more than expected", " ahead of plan", ", outpacing rivals", " faster than inflation"],
)
def test_a_yardstick_that_the_data_lacks_stops_a_pass(rest):
    assert validate(f"Revenue rose{rest}.", BOOKS).status == "unchecked"


@pytest.mark.parametrize(
    "how", ["without interruption", "continuously", "month after month", "in each successive month"]
)
def test_an_unbroken_move_is_checked_at_every_step(how):
    assert validate(f"Revenue rose {how}.", BOOKS).status == "valid"
    assert validate(f"Costs fell {how}.", BOOKS).status == "invalid"


def test_a_move_that_never_happened_is_checked_at_every_step():
    enough = Settings(sparse_days=4)
    assert validate("Revenue never fell.", BOOKS, enough).status == "valid"
    assert validate("Costs never rose.", BOOKS, enough).status == "invalid"


def test_a_move_to_a_dated_level_must_go_the_right_way():
    assert validate("Costs fell to 45 in April.", BOOKS)
    assert not validate("Costs fell to 75 in March.", BOOKS)


def test_statistics_cannot_confirm_an_unbroken_move():
    assert validate("Revenue rose without interruption.", DATA).status == "unchecked"


@pytest.mark.parametrize(
    ("figure", "passes"), [("158,000", True), ("160,000", True), ("about 156,000", True), ("156,000", False)]
)
def test_an_exact_figure_may_be_off_only_by_its_rounding(figure, passes):
    assert bool(validate(f"Revenue peaked at {figure}.", BOOKS)) == passes


def test_a_figure_that_fits_shows_which_metric_an_unknown_name_means():
    data = read_data({"temporalStats": {"box_office_gbp": {"trend": "decreasing", "mean": 180}}})
    assert not validate("Revenue fell.", data)
    assert validate("Revenue fell. It averaged £180.", data)


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        ("Revenue grew only {} in February.", "9%", "19%"),
        ("April revenue was {} above its January level.", "32%", "12%"),
        ("Costs were highest in January ({}).", "90", "80"),
        ("Revenue rose every month, reaching {} in April.", "158,000", "178,000"),
        ("Across the period there was {} of revenue.", "555,000", "655,000"),
        ("Costs were {} in March than in February.", "higher", "lower"),
        ("Costs were 90 in January, compared with {} in April.", "45", "55"),
    ],
)
def test_a_series_is_read_between_its_dates(text, right, wrong):
    assert validate(text.format(right), BOOKS).status == "valid"
    assert validate(text.format(wrong), BOOKS).status == "invalid"


def test_a_quarter_is_set_against_the_one_before_as_a_whole():
    sales = read_data([{"date": f"2024-{month:02}-01", "sales": 10 * month} for month in range(1, 7)])
    assert validate("Q2 sales were 150% higher than Q1.", sales).status == "valid"
    assert validate("Q2 sales were 500% higher than Q1.", sales).status == "invalid"
