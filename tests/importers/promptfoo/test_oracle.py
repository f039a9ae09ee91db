import tomllib
from pathlib import Path

import pytest

import workbench
from tests.importers.promptfoo.recorded import ORACLE, SETS, compare
from tests.projects import ROOT

CAUSES = tomllib.loads(Path(__file__).with_name("differences.toml").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return {name: compare(ORACLE / name, tmp_path_factory.mktemp(name)) for name in SETS}


def listed(kind):
    return sorted(label for cause in CAUSES.values() for label in cause.get(kind, ()))


def labels(results, condition):
    return sorted(test.label for tests in results.values() for test in tests if condition(test))


def test_each_test_becomes_as_many_cases_as_promptfoo_ran(results):
    assert labels(results, lambda test: len(test.ours) != len(test.theirs)) == []


def test_nothing_passes_that_promptfoo_did_not_pass(results):
    assert labels(results, lambda test: test.passes_only_here) == []


@pytest.mark.parametrize("name", SETS)
def test_nine_verdicts_in_ten_are_the_same(results, name):
    assert sum(test.agrees for test in results[name]) / len(results[name]) >= 0.9


def test_every_difference_is_listed_under_its_cause(results):
    assert labels(results, lambda test: not test.agrees) == listed("passes")
    assert labels(results, lambda test: test.agrees and not test.agrees_strictly) == listed("others")


def test_the_manual_counts_each_cause():
    manual = (ROOT / "docs" / "reference" / "promptfoo.md").read_text(encoding="utf-8")
    for name, cause in CAUSES.items():
        assert f"| {name} | {len(cause.get('passes', ()))} | {len(cause.get('others', ()))} |" in manual


SCENARIO = """
prompts: ["{{text}}"]
providers: [echo]
scenarios:
  - config: [{vars: {text: hi}, options: {transform: output.toUpperCase()}}]
    tests:
      - {description: untransformed, assert: [{type: equals, value: hi}]}
      - {description: merged, options: {prefix: x}, assert: [{type: equals, value: XHI}]}
"""


def test_the_options_of_a_scenarios_entry_reach_its_tests(tmp_path):
    config = tmp_path / "promptfooconfig.yaml"
    config.write_text(SCENARIO, encoding="utf-8")
    project = workbench.load(config)
    statuses = {case.id: case.status for suite in project.suites for case in workbench.run_suite(project, suite).cases}
    assert statuses == {"untransformed": "fail", "merged": "pass"}
