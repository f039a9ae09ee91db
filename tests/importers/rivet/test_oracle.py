import tomllib
from pathlib import Path

from tests.importers.rivet.recorded import graph_runs, verdicts

CAUSES = tomllib.loads(Path(__file__).with_name("differences.toml").read_text(encoding="utf-8"))


def listed(kind):
    return sorted(label for cause in CAUSES.values() for label in cause.get(kind, ()))


def test_every_graph_run_that_differs_is_listed_under_its_cause():
    assert sorted(label for label, agrees, _, _ in graph_runs() if not agrees) == listed("runs")


def test_every_verdict_that_differs_is_listed_under_its_cause(tmp_path):
    assert sorted(label for label, agrees, _, _ in verdicts(tmp_path) if not agrees) == listed("verdicts")


def test_the_manual_counts_each_cause():
    manual = (Path(__file__).parents[3] / "docs" / "reference" / "rivet.md").read_text(encoding="utf-8")
    for name, cause in CAUSES.items():
        assert f"| {name} | {len(cause.get('runs', ()))} | {len(cause.get('verdicts', ()))} |" in manual
