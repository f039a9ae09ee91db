"""Each rule of the reader has a case in rules.jsonl that comes out right with it, and otherwise without it.

A rule is a function of the reader that answers yes or no, adds claims, or lists phrases.
"""

import inspect
import json
import pkgutil
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import get_origin

import pytest

from workbench.checks.narrative import read_data, reading, validate


def rules():
    for found in pkgutil.iter_modules(reading.__path__):
        module = import_module(f"{reading.__name__}.{found.name}")
        for name, function in inspect.getmembers(module, inspect.isfunction):
            answer = function.__annotations__.get("return", "")
            if function.__module__ == module.__name__ and (answer in (bool, None) or get_origin(answer) is Iterator):
                yield f"{found.name}.{name}", function


def switched_off(rule):
    if rule.__annotations__["return"] is bool:
        return (lambda *_, **__: False).__code__
    return (lambda *_, **__: []).__code__


def outcome(case):
    report = validate(case["narrative"], read_data(case))
    return report.status, report.checked


RULES = dict(rules())
CASES = [json.loads(line) for line in Path(__file__).with_name("rules.jsonl").read_text(encoding="utf-8").splitlines()]


def test_every_rule_has_a_case():
    assert {case["rule"] for case in CASES} == set(RULES)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["rule"])
def test_the_rule_decides_its_case(case, monkeypatch):
    expected = case["status"], case["checked"]
    assert outcome(case) == expected
    rule = RULES[case["rule"]]
    monkeypatch.setattr(rule, "__code__", switched_off(rule))
    assert outcome(case) != expected
