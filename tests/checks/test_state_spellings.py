"""How a text, number or date is spelled never turns a fail into a pass."""

import random
import unicodedata

import pytest

from workbench.checks.expressions import read_states
from workbench.checks.invariants import check_invariants
from workbench.checks.rules import check_rules


def status(text, state):
    return check_invariants(state, [text]).status


def table(tmp_path, text):
    (path := tmp_path / "states.csv").write_text(text, encoding="utf-8")
    return read_states(path)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("stock;price\n1.200;19,99", "fail"),
        ("stock;price\n1,200;19.99", "fail"),
        ("stock;price\n1,200;19,99", "pass"),
        ("stock;price\n1.200;19.99", "pass"),
        ("stock;price\n1.200;1.234.567", "fail"),
        ("stock;version\n1.200;1.5\n0,5;1.5", "fail"),
        ("stock;price\n1.200;20", "error"),
        ("stock\tprice\n1.200\t20", "error"),
        ("stock;a;b\n1.200;1,5;1.5", "error"),
        ("stock,price\n1.200,20", "pass"),
        ('stock,price\n"1,200",20', "fail"),
        ('stock,price\n1.200,"19,99"', "error"),
        ("stock;price\n1 200,5;20", "fail"),
        ("stock,price\n$1200,20", "fail"),
        ("stock;price\n1,200e999;20", "error"),
        ("stock,price\n50%,20", "error"),
    ],
)
def test_a_table_says_what_its_separators_mean(tmp_path, text, expected):
    states = table(tmp_path, text)
    assert status("stock <= 1000", states) == expected
    assert status("!(stock + 0 > 1000)", states) == expected


def test_a_decimal_comma_is_a_number(tmp_path):
    states = table(tmp_path, "stock;price;net\n1.200;19,99;19,990\n")
    assert status("price == 19.99 && price == net && stock * price == 23988 && stock in [1200]", states) == "pass"


@pytest.mark.parametrize(
    ("text", "a", "b", "expected"),
    [
        ("a == b", 9007199254740993, 9007199254740992.0, "fail"),
        ("a / 1 == b", 9007199254740993, 9007199254740992.0, "fail"),
        ("a == b + 0 && a == 9007199254740993.0", 9007199254740993, "9007199254740993.0", "pass"),
        ("a == b", 10**23, 1e23, "pass"),
        ("a < b", "9,5", "10,5", "pass"),
        ("a > b", "1,200", 1000, "error"),
        ("a < b", "$5", "€6", "error"),
        ("a < b", "April 1, 2024", "March 3, 2024", "fail"),
        ("a < b", "31/01/2024", "2024-02-01", "pass"),
        ("a < b", "01/02/2024", "2024-02-01", "error"),
        ("a != b", "Jan 31, 2024", "2024-01-31", "fail"),
        ("a < b", "2024-01-31T09:30+01:00", "2024-01-31T09:00Z", "pass"),
        ("a < b", "Q1 2025", "Q4 2024", "error"),
        ("a < b", "ORD-007", "ORD-012", "pass"),
        ("a < b", "ORD-12", "ORD-7", "error"),
        ("a.equalsIgnoreCase(b)", "İZMİR", "izmir", "pass"),
        ("a == b", {"Zoë": 1}, {"Zoe\u0308": 1}, "pass"),
        ("a.Zoë == b.Zoe\u0308", {"Zoe\u0308": 1}, {"Zoë": 1}, "pass"),
    ],
)
def test_values_are_compared_by_what_they_mean(text, a, b, expected):
    assert status(text, {"a": a, "b": b}) == expected


def test_respelling_a_text_changes_no_result():
    chance = random.Random(3)
    checks = ["a == b", "a != b", "b in a", "a.startsWith(b)", "a.endsWith(b)", "a.size() > 4", "a.isBlank()", "a < b"]
    checks += ["a.trim() == b", "a in [b]", "keys.containsKey(b)", "b in keys", "a.equalsIgnoreCase(b)", "a == ZOË"]

    def respelled(text):
        text = text.replace("'", "’").replace(" ", "\u00a0").replace("-", "‑") + "\u200b"
        return unicodedata.normalize("NFD", text)

    def marks(a, b):
        state = {"a": a, "b": b, "keys": {a: 1}}
        results = check_invariants(state, checks).results + check_rules(state, [f'a = "{b}" when true']).results
        return [result.status for result in results]

    for _ in range(60):
        a, b = ("".join(chance.choices(["Zoë", "Zoe", "can't", " ", "-"], k=chance.randint(1, 2))) for _ in "ab")
        assert marks(a, b) == marks(respelled(a), b) == marks(a, respelled(b)), (a, b)


def test_respelling_a_number_never_turns_a_fail_into_a_pass(tmp_path):
    chance = random.Random(4)
    checks = ["n <= 1000", "n > 1000", "n != 1200", "n == 1.2", "n * 2 < 3"]
    for _ in range(60):
        number = chance.choice([1200, 1.2, 999.5, 1234567.25, 12])
        group, mark = chance.choice([",.", ".,", " ,", "'."])
        cells = [f"{each:,}".translate({ord(","): group, ord("."): mark}) for each in (number, chance.choice([3, 0.5]))]
        clean = check_invariants({"n": number}, checks).results
        written = check_invariants(table(tmp_path, "n;other\n" + ";".join(cells)), checks).results
        assert all(b.status in (a.status, "error") for a, b in zip(clean, written, strict=True)), cells


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("01/02/2024 15/01/2024", "fail"),
        ("02/01/2024 01/15/2024", "fail"),
        ("01/02/2024 01/15/2024", "pass"),
        ("01/02/2024", "error"),
        ("01/02/2024 15/01/2024 01/15/2024", "error"),
        ("45323", "error"),
    ],
)
def test_a_column_says_whether_days_come_first(tmp_path, cells, expected):
    states = table(tmp_path, "due,n\n" + "".join(f"{cell},1\n" for cell in cells.split()))
    assert status("due < '2024-02-01'", states) == status("due != '2024-02-01'", states) == expected


def test_a_table_of_one_column_does_not_settle_its_decimal_mark(tmp_path):
    assert status("stock < 1000", table(tmp_path, "stock\n1.234")) == "error"
    assert status("stock < 1000", table(tmp_path, "stock\n1.234\n2.5")) == "pass"


@pytest.mark.parametrize(
    ("name", "result"), [("discont", "error"), ("Discount", "error"), ("discounts", "pass"), ("rebate", "pass")]
)
def test_a_slip_in_has_does_not_switch_off_its_line(name, result):
    assert status(f"!has({name}) || {name} <= 30", {"discount": 90}) == result
    assert status(f'!containsKey("{name}") || {name} <= 30', {"discount": 90}) == "pass"
