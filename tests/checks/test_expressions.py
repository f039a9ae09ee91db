import json
import random
import re
import string
from collections import UserString
from contextlib import suppress
from decimal import Decimal
from enum import Enum
from types import SimpleNamespace

import pytest

from tests.projects import ROOT
from workbench import WorkbenchError
from workbench.checks.expressions import Expression, ExpressionError, read_states
from workbench.checks.expressions.states import parse_states
from workbench.checks.invariants import check_invariants
from workbench.checks.rules import check_rules

Life = Enum("Life", "ALIVE DEAD")
STATE = {
    "stock": 10,
    "price": 19.99,
    "status": "alive",
    "life": Life.ALIVE,
    "open": True,
    "owner": None,
    "items": [1, 2, 3],
    "order": {"id": "007", "_rev": 2},
    "unit price": Decimal("0.1"),
    "nan": float("nan"),
    "inside": "42",
    "COLOUR": "RED",
}


@pytest.mark.parametrize(
    "text",
    [
        "stock == 10 && stock != 9 && stock < 11 && stock <= 10 && stock > 9 && stock >= 10",
        "stock < 0 && stock > 5 || open",
        "!(stock < 0 || !open)",
        "not stock < 0 and (false or true)",
        "owner == null && stock != null && owner == NULL",
        "owner == null || owner.age > 3",
        "order.id == '007' && order.id != \"7\" && order['_rev'] == order.`_rev`",
        "status == ALIVE && DEAD != status && life == ALIVE && life != DEAD && life == 'alive'",
        "status in [DEAD, ALIVE] && 4 not in items && 'li' in status && 'id' in order",
        "items.size() == 3 && !items.isEmpty() && !isEmpty() && items[-1] == 3 && items.sum() == 6",
        "1 + 2 * 3 == 7 && 7 / 2 == 3.5 && -stock % 3 == 2 && 1 / 3 * 3 == 1 && 5 - 2 - 1 == 2",
        "0.1 + 0.2 == 0.3 && price * 3 == 59.97 && `unit price` == 0.1",
        "inside == 42 && inside > 9 && inside > '9' && '2024-01-31' < '2024-02-01'",
        "COLOUR == RED && status.toUpperCase().startsWith('AL') && status.equals(ALIVE)",
    ],
)
def test_true_and_its_negation_is_false(text):
    assert Expression(text).holds(STATE) is True
    assert Expression(f"!({text})").holds(STATE) is False


@pytest.mark.parametrize(
    ("text", "column", "cause"),
    [
        ("staus != DEAD", 1, 'nearest key is "status"'),
        ("status != dead", 11, 'no "dead"'),
        ("STAUS != DEAD", 1, 'no "STAUS"'),
        ("STAUS != 'DEAD'", 1, 'no "STAUS"'),
        ("STAUS not in [DEAD]", 1, 'no "STAUS"'),
        ("COLUOR != status", 1, '"COLOUR"'),
        ("life != DAED", 6, 'Did you mean "DEAD"'),
        ("life in [ALIVE, DAED]", 6, "no member"),
        ("stock != LIMIT", 7, "Cannot compare"),
        ("order.idd == 1", 7, 'nearest key is "id"'),
        ("stock", 1, "true or false"),
        ("open && 1", 9, "true or false"),
        ("open == 1", 6, "Cannot compare"),
        ("open + 1 == 2", 6, "needs numbers"),
        ("order.id != 7", 10, "Cannot compare"),
        ("status not in items", 8, "Cannot compare"),
        ("owner < 1", 7, "Cannot order"),
        ("'v1.9' > 'v1.10'", 8, "Cannot order"),
        ("nan != 1", 5, "not a number"),
        ("1 / 0 > 0", 3, "zero"),
        ("1e300 * 1e300 > 0", 7, "too many digits"),
        ("status * 999999999 == ''", 8, "needs numbers"),
        ("items[3] > 0", 1, "length 3"),
        ("stock > 0 and", 14, "ends too soon"),
        ("stock => 0", 7, "not expected"),
        ("0 < stock < 20", 11, "&&"),
        ("stock.__class__ == 1", 7, "private"),
        ("status.format(1) == ''", 8, "no method"),
        ("(" * 150 + "open" + ")" * 150, 51, "nested"),
        ("open && " * 700, 5001, "characters"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_errors_say_where_and_why(text, column, cause):
    with pytest.raises(ExpressionError, match=re.escape(cause)) as caught:
        Expression(text).holds(STATE)
    assert caught.value.column == column


class Basket:
    _secret = 1
    template, formatter, module = UserString("{0._secret}"), string.Formatter(), json

    def __init__(self):
        self.owner, self.steps, self.me = SimpleNamespace(age=30), (step for step in [1]), self

    def is_empty(self):
        return True

    @property
    def broken(self):
        raise ValueError("no total yet")


def test_objects_show_their_public_fields_and_methods():
    assert Expression("isEmpty() && me.is_empty() && owner.age == 30").holds(Basket())
    with pytest.raises(ExpressionError, match="no total yet"):
        Expression("broken > 0").holds(Basket())
    with pytest.raises(ExpressionError, match="no method"):
        Expression("true || is_empty()", data_only=True)


@pytest.mark.parametrize(
    "reach",
    [
        "`_secret`",
        "me['_secret']",
        "template.format(me)",
        "formatter.format('{0._secret}', me)",
        "steps.gi_frame",
        "module.codecs",
        "is_empty",
    ],
)
def test_there_is_no_way_round_to_private_parts(reach):
    with pytest.raises(ExpressionError):
        Expression(f"{reach} != null").holds(Basket())


def test_any_text_gives_a_result_or_our_own_error():
    words = [
        *STATE,
        *"()[].,!-+*/%<>='\"`\\\0²٣\ud800",
        "==",
        "&&",
        "||",
        " in ",
        " if ",
        "not ",
        "1e999",
        "0",
        ".size()",
    ]
    chance, seen = random.Random(5), set()
    for _ in range(3000):
        text = chance.choice(["", " "]).join(chance.choices(words, k=chance.randint(0, 6)))
        seen.add(check_invariants(STATE, [text]).results[0].status)
        check_rules(STATE, [text, f"DEAD if {text}"], "status")
        with suppress(WorkbenchError):
            parse_states(text)
    assert seen >= {"pass", "error"}


def test_every_format_gives_the_same_results(tmp_path):
    states = [
        {"a": 9, "b": 10.0, "on": True, "note": None, "zip": "01234", "tags": ["x"], "order": {"id": "12"}},
        {"a": 10, "b": 10.0, "on": False, "note": "output", "zip": "12345", "tags": [], "order": {"id": "x"}},
    ]
    files = {
        "s.json": json.dumps(states),
        "s.yaml": "".join(f"- {json.dumps(state)}\n" for state in states),
        "s.jsonl": "\n".join(map(json.dumps, states)),
        "s.csv": "\ufeffLog\n\nA;b;On;note;ZIP;tags;Order.Id\n"
        '9;10.0;TRUE;;01234;["x"];12\n10;10.0;FALSE;output;12345;[];x',
    }
    checks = ["a < b", "a != b", "on", "note == null", "zip.startsWith('0')", "'x' in tags", "order.id == '12'"]
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
        report = check_invariants(read_states(tmp_path / name), checks)
        assert [result.marks for result in report.results] == [["pass", "fail"]] * len(checks), name


@pytest.mark.parametrize("page", ["expressions", "invariants", "rules"])
def test_the_docs_code_runs(page):
    (code,) = re.findall(
        r"(?s)```python\n(.*?)```", (ROOT / "docs" / "reference" / f"{page}.md").read_text(encoding="utf-8")
    )
    exec(code, {"__name__": __name__})
