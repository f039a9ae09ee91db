"""Checks pass quickly over the prose of a long text, and still find what stands anywhere in it."""

import pytest

from workbench.checks.text.search import places_of
from workbench.nodes.families.leaks import NoPii, NoSecrets

PROSE = "The **café’s** parcel… is on its way &amp; we\u200b will write again. "


@pytest.mark.parametrize("repeats", [0, 1, 2, 9, 40])
@pytest.mark.parametrize(
    ("check", "lead", "leak"),
    [
        (NoPii(), "Pay with ", "4111 1111 1111 1111"),
        (NoPii(), "Call us on ", "(415) 555-2671"),
        (NoPii(), "Her code is ", "RSSMRA85T10A562S"),
        (NoPii(), "Her number is ", "AB 12 34 56 C"),
        (NoSecrets(), "Use ", "hf_" + "aB3" * 11),
    ],
)
def test_a_leak_is_marked_where_it_was_written(check, lead, leak, repeats):
    text = f"Order 12345678. {PROSE * repeats}{lead}{leak}. {PROSE * repeats}"
    holds, _, spans = check.run(text)
    assert not holds
    assert [text[span["start"] : span["end"]] for span in spans] == [leak]


def test_every_place_of_a_part_is_traced_through_the_marks_before_it():
    text = (PROSE * 5 + "Straße ") * 12
    places = places_of(text, "STRASSE", ignore_case=True, whole_word=True, exact=False)
    assert [text[start:end] for start, end in places] == ["Straße"] * 12
    assert len(set(places)) == 12
