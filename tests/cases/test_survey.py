import csv
import random

import numpy as np
import pytest

from workbench.cases.files import first_records, read_cases
from workbench.cases.survey import guess_choices
from workbench.document.case import read_case
from workbench.document.errors import FileError
from workbench.document.field_edits import with_field
from workbench.document.fields import CaseError, Fields
from workbench.document.list_cells import read_list

QUESTION, ANSWER = "Where is my parcel?", "It left the depot on Monday, and will reach you soon."


def test_lists_read_back_as_python_and_numpy_wrote_them():
    chance = random.Random(1)
    for _ in range(300):
        items = ["".join(chance.choices("ab '\"\\\n,[]é日😀\xa0", k=chance.randrange(40))) for _ in range(3)]
        for spelled in items, np.array(items), np.array(items, dtype=object), list(np.array(items)):
            assert read_list(str(spelled)) == items


def test_lists_hold_numbers_and_objects():
    assert read_list("[{'text': 'a', 'score': 0.5, 'top': True, 'url': None}]") == [
        {"text": "a", "score": 0.5, "top": True, "url": None}
    ]
    assert read_list("[1.  2.5]") == [1, 2.5]
    assert read_list("one passage") == ["one passage"]


@pytest.mark.parametrize(
    "cell", ["['a' ... 'z']", "['a', 'b", "['it''s']", "[open('x')]", "[1] A", "[" * 100_000], ids=len
)
def test_a_damaged_list_is_refused_with_its_line(tmp_path, cell):
    (path := tmp_path / "a.csv").write_text(f'output,docs\nx,[]\ny,"{cell}"\n')
    with pytest.raises(FileError, match=r":3: .*mapped as a list"):
        list(read_cases(path, {"docs": "context as list"}))


def test_list_columns_are_read_and_edited():
    fields = Fields({"docs": "context as list", "gold": "expected as list", "tags": "tags as list"}, table=True)
    record = {"output": "x", "docs": "[]", "gold": "['a' 'b']", "tags": "['c', 'd']"}
    case = read_case(record, 1, fields)
    assert (case.context, case.expected, case.tags) == ([], {"value": ["a", "b"]}, ("c", "d"))
    for field in "context", "expectedOutput", "tags":
        record = with_field(fields, record, field, ["e", "f"])
    case = read_case(record, 1, fields)
    assert (case.context, case.expected, case.tags) == (["e", "f"], {"value": ["e", "f"]}, ("e", "f"))


def test_an_input_is_a_question_and_further_fields():
    fields, record = Fields(table=True), {"input": QUESTION, "input.lang": "en"}
    assert read_case(record, 1, fields).input == {"value": QUESTION, "lang": "en"}
    assert with_field(fields, record, "input", {"value": "Wo?", "lang": "de"}) == {"input": "Wo?", "input.lang": "de"}
    with pytest.raises(CaseError, match="both whole and as"):
        read_case({"input": {"lang": "de"}, "input.lang": "en"}, 1)


@pytest.mark.parametrize(
    "columns",
    [
        {"Ticket ID": ("7", "id"), "User Query": ("hi", "input"), "botResponse": ("ok", "output")},
        {"answer": ("a", "output"), "gold_answer": ("a", "expected"), "tier": ("gold", "metadata")},
        {"Antwort": (ANSWER, "output"), "Frage": (QUESTION, "input"), "Q": (str([ANSWER]), "context as list")},
        {"output": ("a", "output"), "context": (f"[1] {ANSWER}", "context"), "label": ("billing", "metadata")},
        {"(column 1)": ("0", "unused"), "reply": ("a", "output"), "Response time (ms)": ("80", "metadata.latency_ms")},
        {"reply": ("a", "output"), "duration": ("1,8", "metadata.latency"), "Total cost": ("$0.02", "metadata.cost")},
        {"question": (QUESTION, "input"), "input.lang": ("en", "input.lang"), "output.city": ("A", "output.city")},
    ],
)
def test_columns_are_guessed_by_name_and_content(columns):
    guessed = guess_choices([{name: cell for name, (cell, _) in columns.items()}])
    assert guessed == {name: choice for name, (_, choice) in columns.items()}


def test_an_id_that_repeats_far_down_is_metadata():
    records = [{"id": str(number % 500), "output": "a"} for number in range(501)]
    assert guess_choices(records)["id"] == "metadata"


@pytest.mark.parametrize("separator", ",;\t|")
def test_the_separator_is_found_among_long_answers_under_unknown_names(tmp_path, separator):
    row = [QUESTION, str([ANSWER, "It's late."]), "Yes, you can.\n\n- Pack it, please\n- Send it, today", "1,5"]
    with (path := tmp_path / "a.csv").open("w", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([["Frage", "Quellen", "Antwort", "Dauer"], *[row] * 40])
    assert [list(record.values()) for record in first_records(path, None, None)] == [row] * 40
