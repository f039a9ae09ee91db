from datetime import date
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.checks.text.dates import DateError, date_at, read_date, read_dates
from workbench.checks.text.normal import folded, plain
from workbench.checks.text.numbers import find_numbers, read_number, with_digits
from workbench.checks.text.words import count_words, find_whole, sentences, words


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("6,000", "6000"),
        ("$310", "310"),
        ("310 €", "310"),
        ("-$3.5k", "-3500"),
        ("$3M", "3e6"),
        ("$3m", "3e6"),
        ("3 million", "3e6"),
        ("1.234,5", "1234.5"),
        ("1.234.567", "1234567"),
        ("12,34,567", "1234567"),
        ("1\u202f234,5", "1234.5"),
        ("19,99", "19.99"),
        ("0,007", "0.007"),
        ("−5", "-5"),
        ("１２", "12"),
        ("2 1/2", "2.5"),
        ("2½", "2.5"),
        ("two thirds", "2/3"),
        ("two and a half million", "2.5e6"),
        ("a hundred and five", "105"),
        ("a dozen", "12"),
        ("Twenty-one", "21"),
        ("1.5e3", "1500"),
        ("9007199254740993", "9007199254740993"),
    ],
)
def test_a_number_is_read_however_it_is_spelled(text, value):
    assert read_number(text).value == Fraction(value)


@pytest.mark.parametrize("text", ["007", "12 monkeys", "3m", "1.2.3", "1,2,3", "two three", "", "12:30", "9" * 400])
def test_what_is_not_one_number(text):
    assert read_number(text) is None


def test_a_spelling_with_two_readings_has_both():
    assert (read_number("1.200").value, read_number("1.200").other) == (Fraction("1.2"), 1200)
    assert (read_number("1,200").value, read_number("1,200").other) == (1200, Fraction("1.2"))
    assert read_number("0.200").other is None


def test_numbers_in_prose_leave_out_codes_times_and_dates():
    text = "ORD-12 of 2024-01-02 at 12:30 (v1.2.3) cost $1.2M, or 0.007 per 1,000 people, up 5%; 3kg, seven more."
    found = [(number.text, number.unit) for number in find_numbers(text)]
    assert found == [("$1.2M", "$"), ("0.007", ""), ("1,000", ""), ("5%", "%"), ("3", ""), ("seven", "")]
    assert with_digits("twenty-one or a hundred") == "21 or 100"


@given(st.integers(-(10**30), 10**30), st.sampled_from([",", " ", "'", "\u202f"]))
def test_grouping_keeps_a_value(value, separator):
    assert read_number(f"{value:,}".replace(",", separator)).value == value


@given(st.text())
def test_normal_forms_are_stable_and_any_text_can_be_read(text):
    assert plain(plain(text)) == plain(text)
    assert all(text[number.start : number.end] == number.text for number in find_numbers(text))


def test_words():
    assert words("Zoe\u0308 paid 7,250.5 for C++ in 北京.") == [
        "zoë",
        "paid",
        "7,250.5",
        "for",
        "c++",
        "in",
        "北",
        "京",
    ]
    assert folded("İZMİR ＡＢ１２") == "izmir ab12"
    assert count_words("首都是北京。 Yes") == 6
    assert sentences("Dr. Lee said “Go.” We went.") == ["Dr. Lee said “Go.”", "We went."]
    assert [find_whole(text, "250") for text in ("7,250", "250.5", "x250", "7, 250.")] == [-1, -1, -1, 3]


def test_dates():
    assert date_at("by 3rd of June, 2024.", 3)[0].in_words() == "3 June 2024"
    assert date_at("2024-06", 0)[0].in_words() == "June 2024"
    assert read_date("31.01.2024") == read_date("Jan 31, 2024") == date(2024, 1, 31)
    assert read_date("June 2024") is read_date("paid") is None
    assert read_dates(["01/02/2024", "13/02/2024"]) == [date(2024, 2, 1), date(2024, 2, 13)]
    with pytest.raises(DateError, match="may come first"):
        read_date("01/02/2024")


@pytest.mark.parametrize(
    ("text", "value"),
    [("three grand divisions", 3), ("3 grand-slam titles", 3), ("three grand a month", 3000), ("5 grand.", 5000)],
)
def test_grand_is_a_thousand_only_where_it_describes_nothing(text, value):
    assert [number.value for number in find_numbers(text)] == [value]
