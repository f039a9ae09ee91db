import pytest

from tests.projects import check

BOTH_MISTYPED = """
a: {type: query, path: "$.itmes[*]", SETTING in: {from: output}}
b: {type: query, path: "$.itmes[*]", SETTING in: {from: expectedOutput}}
same: {type: compare, in: {actual: a.all, expected: b.all}}
check: {type: output, in: {value: same}}
"""


@pytest.mark.parametrize(("setting", "status"), [("", "error"), ("no_match: empty list,", "pass")])
def test_finding_nothing_is_an_error_unless_it_is_allowed(tmp_path, setting, status):
    assert check(tmp_path, BOTH_MISTYPED.replace("SETTING", setting)).status == status
