import json
import random

import pytest
from scipy.stats import binomtest

from tests.projects import SAME, case, write_project
from workbench.cli.main import run as command
from workbench.results.chance import mcnemar
from workbench.results.intervals import wilson
from workbench.runs.store import Store

PARTS = {"p": case("a", "a"), "f": case("b", "a"), "e": {"output": {"other": 1}, "expected": {"value": "a"}}}


def named(statuses):
    return [{"id": f"c{at}", **PARTS[status]} for at, status in enumerate(statuses)]


def asked(question, output, expected="a"):
    return {"input": {"q": question}, **case(output, expected)}


@pytest.fixture
def run(tmp_path):
    return lambda cases, *more, nodes=SAME: command(["run", str(write_project(tmp_path, nodes, cases)), *more])


@pytest.fixture
def compared(tmp_path, capsys):
    def compared():
        capsys.readouterr()
        status = command(["compare", str(tmp_path / "test.workbench.yaml"), "previous", "last", "--json"])
        data = json.loads(capsys.readouterr().out)
        assert status == (not data["ok"])
        return data

    return compared


def counts(data):
    return {key: value for key, value in data.items() if type(value) is int and value and key != "unchanged"}


def test_the_statistics_agree_with_scipy():
    draw = random.Random(1).randint
    drawn = [(draw(0, top), draw(1, top)) for top in (8, 60, 1500) for _ in range(10)]
    for a, b in [*drawn, (0, 6), (6, 0), (1100, 1000), (500_900, 499_100), (0, 1_000_000)]:
        test = binomtest(a, a + b)
        assert mcnemar(a, b) == pytest.approx(test.pvalue, rel=1e-7, abs=1e-300)
        assert wilson(a, a + b) == pytest.approx(tuple(test.proportion_ci(method="wilson")))


def test_errors_are_counted_apart_and_repeats_once(run, compared):
    run(named("ffffffpe"), "--repeat", "3")
    run(named("ppppppep"), "--repeat", "3")
    data = compared()
    assert counts(data) == {"fixed": 6, "pass_to_error": 1, "error_to_pass": 1}
    assert (data["p_value"], data["after"]["pass_rate"], data["ok"]) == (1 / 32, 7 / 8, False)


@pytest.mark.parametrize(
    ("before", "after", "found"),
    [
        ([asked(1, "a"), asked(2, "b")], [asked(0, "a"), asked(1, "a"), asked(2, "b")], {"added": 1}),
        ([asked(1, "a"), asked(2, "a")], [asked(2, "a", "edited")], {"broken": 1, "removed": 1}),
        ([asked(1, "a"), asked(1, "b")], [asked(1, "b"), asked(1, "a")], {"broken": 1, "fixed": 1}),
        ([asked(1, "a"), asked(1, "b")], [asked(1, "c"), asked(1, "a"), asked(1, "b")], {"added": 1}),
        ([case("x", "x"), case("y", "y")], [case("n", "n"), case("x", "x"), case("?", "y")], {"added": 1, "broken": 1}),
        ([case("x", "y")], [case("x", "x")], {"fixed": 1}),
        ([asked(1, "a")], [{"id": "now-named", **asked(1, "b")}], {"broken": 1}),
    ],
)
def test_cases_without_ids_pair_by_content(run, compared, before, after, found):
    run(before)
    run(after)
    assert counts(compared()) == found


def test_a_partial_run_removes_nothing_and_does_not_pass(run, compared):
    run(named("ppp"))
    assert run(named("ppp"), "--case", "c0", "--baseline", "last") == 1
    assert counts(compared()) == {"not_reached": 2}
    assert run(named("ppp"), "--rejudge", "2", "--baseline", "1") == 1


@pytest.mark.parametrize(("later", "status"), [("pfp", 0), ("pep", 0), ("ppp", 0), ("fpp", 1), ("epp", 1), ("pfpf", 1)])
def test_a_baseline_excuses_only_what_already_failed(run, later, status):
    run(named("pfe"))
    assert run(named(later), "--baseline", "1") == status


def test_a_missing_baseline_is_refused_and_an_outage_excuses_nothing(run):
    assert run(named("p"), "--baseline", "last") == 2
    run(named("ee"))
    assert run(named("ee"), "--baseline", "last") == 1


def test_changed_wires_and_outputs_are_shown(run, capsys):
    run(named("p"))
    run(named("f"), "--baseline", "last", nodes=SAME.replace("expected: want", "expected: got"))
    said = capsys.readouterr().out
    assert 'node same, wire to expected: "want" → "got"' in said
    assert "      -a\n      +b\n" in said


def test_a_stopped_run_does_not_pass_and_as_a_baseline_excuses_nothing(run, compared, tmp_path):
    run(named("pf"))
    with Store(tmp_path / ".workbench") as store:
        snapshot = store.run("1").snapshot
        first, tally = next(store.judged("1", 0)), snapshot.blank_tally()
        tally.add([first[0]])
        store.add(store.begin(snapshot), 0, [first], tally)
    assert compared()["objections"] == ["1 not reached", "run 2 did not finish"]
    assert run(named("pf"), "--baseline", "2") == 1
    assert counts(compared()) == {"no_baseline": 1}
