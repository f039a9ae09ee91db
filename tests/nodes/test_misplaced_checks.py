"""A case whose own checks are written in the wrong place is an error, and does not pass on the other checks."""

import json

import workbench

CHECKS = {"city": {"type": "contains", "part": "Paris"}}
MISPLACED = [
    {"expected": {"Checks": CHECKS}},
    {"expected": {"check": CHECKS}},
    {"expected": {"nodes": CHECKS}},
    {"expected": {"assert": [{"type": "icontains", "value": "Paris"}]}},
    {"expected": [{"checks": CHECKS}]},
    {"expected": CHECKS},
    {"expected": json.dumps({"checks": CHECKS})[:-1]},
    {"expected": str({"threshold": 1, "checks": CHECKS})},
    {"checks": CHECKS},
    {"checks": json.dumps(CHECKS)},
]
WITHOUT_CHECKS = [
    {},
    {"expected": "The checks: oil and tyres"},
    {"expected": {"checks": {}}},
    {"expected": {"name": {"type": "string"}}},
    {"checks": "oil and tyres"},
    {"check": ["oil"]},
]


def test_misplaced_checks_are_errors_and_other_data_is_left_alone(tmp_path):
    cases = [{"output": "Rome", **case} for case in (*MISPLACED, *WITHOUT_CHECKS)]
    graphs = {"main": {"checks": {"short": {"type": "length", "max": 9}, "own": {"type": "check_group"}}}}
    project = {"format": 1, "graphs": graphs, "suites": {"suite": {"validator": "main", "cases": cases}}}
    (tmp_path / "test.yaml").write_text(json.dumps(project))
    result = workbench.run_suite(workbench.load(tmp_path / "test.yaml"), "suite")
    assert [case.status for case in result.cases] == ["error"] * len(MISPLACED) + ["pass"] * len(WITHOUT_CHECKS)
    assert '"expected.Checks", where they do not run' in result.cases[0].faults()[0].reason
    assert "not valid JSON" in result.cases[6].faults()[0].reason
