"""What `--baseline` lets through, and what `--rerun` and `--resume` find again."""

import json
from threading import Event

import pytest

from tests.projects import SAME, case, write_project
from workbench.cli.main import run as command
from workbench.runs.runner import Run

TWO_CHECKS = """
has_a: {type: contains, part: a, in: {text: got}}
has_b: {type: contains, part: b, in: {text: got}}
a: {type: output, in: {value: has_a}}
b: {type: output, in: {value: has_b}}
"""
GATED = "--baseline", "last"
NO_VERDICT = {"output": {"other": 1}}


@pytest.fixture
def run(tmp_path):
    return lambda cases, *more, nodes=SAME: command(["run", str(write_project(tmp_path, nodes, cases)), *more])


@pytest.fixture
def report(run, capsys):
    def report(cases, *more):
        capsys.readouterr()
        status = run(cases, *more, "--json")
        said = capsys.readouterr()
        return {"exit": status, "said": said.err, **json.loads(said.out or "{}")}

    return report


@pytest.fixture
def stop_after_one(monkeypatch):
    """Makes the next run stop once it has stored a case."""

    def arrange():
        def start(job, store, *_, resume="", **__):
            monkeypatch.setattr("workbench.cli.running.Run", Run)
            stop = Event()
            return Run(job, store, lambda results: stop.set(), stop, resume)

        monkeypatch.setattr("workbench.runs.runner._BATCH", 1)
        monkeypatch.setattr("workbench.cli.running.Run", start)

    return arrange


def asked(question, output, expected="a"):
    return {"input": question, **case(output, expected)}


def verdicts(found):
    return [(item["id"], item["status"]) for item in found["cases"]]


@pytest.mark.parametrize(("output", "status"), [("a again", 0), ("ab", 0), ("neither", 1), ("b", 1)])
def test_a_failing_check_excuses_no_other(run, output, status):
    run([asked("q", "a")], nodes=TWO_CHECKS)
    assert run([asked("q", output)], *GATED, nodes=TWO_CHECKS) == status


def test_a_new_check_that_fails_on_a_failing_case_is_not_excused(run, capsys):
    run([case("x")], nodes=TWO_CHECKS.replace("b: {type: output, in: {value: has_b}}", ""))
    assert run([case("x")], *GATED, nodes=TWO_CHECKS) == 1
    assert "WORSE  suite / 1" in capsys.readouterr().out


@pytest.mark.parametrize(("later", "status"), [(case("b", "a"), 1), (NO_VERDICT, 1), (case("a", "a"), 0)])
def test_an_error_excuses_nothing(run, later, status):
    run([asked("sound", "a"), {"input": "outage", **NO_VERDICT}])
    assert run([asked("sound", "a"), {"input": "outage", **later}], *GATED) == status


def test_a_failure_is_not_excused_by_a_row_that_only_looks_like_it(run):
    run([case("a", "a"), case("b", "c")])
    assert run([case("new", "new"), case("b", "a"), case("c", "c")], *GATED) == 1


def test_a_refused_run_and_what_is_made_from_it_are_no_baseline(run):
    good, broken = [asked(1, "a"), asked(2, "a")], [asked(1, "a"), asked(2, "b")]
    run(good)
    assert run(broken, *GATED) == 1
    assert run(broken, *GATED) == 1
    for between in ["--rejudge", "last"], ["--rerun", "failed"], ["--case", "2"]:
        run(broken, *between)
        assert run(broken, *GATED) == 1
    run(broken)
    assert run(broken, *GATED) == 0


def test_a_run_that_passed_the_gate_is_the_next_baseline(run):
    run([asked(1, "b")])
    assert run([asked(1, "a")], *GATED) == 0
    assert run([asked(1, "b")], *GATED) == 1


def test_a_gated_run_that_was_stopped_resumes_against_the_same_baseline(report, stop_after_one):
    report([asked(1, "a"), asked(2, "a")])
    broken = [asked(1, "a"), asked(2, "b")]
    stop_after_one()
    assert report(broken, *GATED)["not_run"] == 1
    resumed = report(broken, *GATED, "--resume")
    assert (resumed["run"], resumed["exit"]) == ("2", 1)
    assert report(broken, *GATED)["exit"] == 1


@pytest.mark.parametrize(
    ("then", "now", "wanted"),
    [
        ([asked(1, "a"), asked(2, "b")], [asked(1, "a"), asked(3, "a"), asked(2, "b")], [("3", "fail")]),
        ([case("a", "a"), case("b", "c")], [case("n", "n"), case("a", "a"), case("b", "c")], [("3", "fail")]),
        ([asked(1, "a"), asked(2, "b")], [asked(2, "b", "b"), asked(1, "a")], [("1", "pass")]),
        ([asked(1, "a"), asked(2, "b")], [asked(1, "a"), {"id": "named", **asked(2, "b")}], [("named", "fail")]),
        ([case("a", "a"), case("b", "a")], [case("b", "a"), case("a", "a")], [("1", "fail"), ("2", "pass")]),
    ],
)
def test_a_rerun_finds_the_failing_case_wherever_it_stands(report, then, now, wanted):
    report(then)
    assert verdicts(report(now, "--rerun", "failed")) == wanted


def test_a_rerun_names_a_case_that_it_cannot_find(report):
    report([asked("kept", "b"), asked("reworded", "b")])
    found = report([asked("kept", "a"), asked("in other words", "b")], "--rerun", "failed")
    assert (verdicts(found), found["exit"]) == ([("1", "pass")], 1)
    assert 'suite / 2 ("reworded")' in found["said"]
    report([{"id": "gone", **case("b", "a")}])
    found = report([{"id": "other", **case("a", "a")}], "--rerun", "failed")
    assert found["exit"] == 2
    assert "suite / gone" in found["said"]


@pytest.mark.parametrize("way", [["--rerun", "failed"], ["--rejudge", "last"], ["--rejudge", "1", "--rerun", "both"]])
def test_a_stopped_rerun_or_rejudging_is_finished(report, stop_after_one, way):
    cases = [asked(number, "b") for number in range(3)]
    report(cases)
    stop_after_one()
    assert report(cases, *way)["not_run"] == 2
    resumed = report(cases, *way, "--resume")
    assert (resumed["run"], resumed["failed"], resumed["exit"]) == ("2", 3, 1)


def test_judging_again_tells_one_from_true_and_names_what_it_left_out(report):
    report([asked("q", 1, 1)])
    found = report([asked("new", "a"), asked("q", 1, True)], "--rejudge", "last")
    assert verdicts(found) == [("2", "fail")]
    assert 'suite / 1 ("new")' in found["said"]


def test_the_encoding_of_other_cases_is_kept_for_a_rerun(report, tmp_path):
    other = tmp_path / "other.csv"
    other.write_bytes("output,expected\nDvořák,Dvorak\n".encode("cp1250"))
    assert report([], "--cases", str(other))["exit"] == 2
    for way in ["--cases", str(other), "--encoding", "cp1250"], ["--rerun", "failed"], ["--rejudge", "last"]:
        assert "Dvořák" in report([], *way)["cases"][0]["checks"][0]["reason"]


@pytest.mark.parametrize(("then", "now", "status"), [("a", "", 1), ("a", "b", 1), ("a", "aa", 0), ("", "a", 0)])
def test_a_group_that_failed_excuses_only_the_members_that_did(run, then, now, status):
    nodes = """
    own: {type: check_group, in: {output: output}, checks: {
      a: {type: contains, part: a}, inner: {type: check_group, checks: {b: {type: contains, part: b}}}}}
    check: {type: output, in: {value: own}}
    """
    run([{"id": "it", **case(f"-{then}")}], nodes=nodes)
    assert run([{"id": "it", **case(f"-{now}")}], *GATED, nodes=nodes) == status


def test_a_run_with_a_list_in_a_setting_is_resumed(run, stop_after_one, capsys):
    nodes = "all: {type: contains_all, parts: [a, b], in: {text: got}}\ncheck: {type: output, in: {value: all}}"
    cases = [asked(number, "ab") for number in range(3)]
    stop_after_one()
    run(cases, nodes=nodes)
    assert run(cases, "--resume", nodes=nodes) == 0
    assert "Resuming run 1" in capsys.readouterr().err


def test_judging_again_does_not_pass_cases_that_it_left_out(run):
    assert run([asked("q", "a")]) == run([asked("q", "a")], "--rejudge", "last") == 0
    assert run([asked("q", "a"), asked("new", "b")], "--rejudge", "last") == 1


@pytest.mark.parametrize(("question", "status"), [("q", 1), ("p, reworded", 0)])
def test_renumbered_ids_pass_on_no_excuse(run, question, status):
    run([{"id": "1", **asked("p", "b")}, {"id": "2", **asked("q", "a")}])
    assert run([{"id": "1", **asked(question, "b")}], *GATED) == status


def test_a_trial_of_another_file_is_no_baseline_for_the_suites_own_cases(run, tmp_path):
    other = tmp_path / "other.jsonl"
    other.write_text(json.dumps({"id": "1", **asked("other", "b")}), encoding="utf-8")
    run([{"id": "1", **asked("q", "a")}])
    assert run([], "--cases", str(other)) == 1
    assert run([{"id": "1", **asked("q", "b")}], *GATED) == 1


@pytest.mark.parametrize(
    ("now", "status"), [("Try bo@b.test.", 0), ("al@a.test, cy@c.test", 1), ("al@a.test, 4111 1111 1111 1111", 1)]
)
def test_a_known_leak_excuses_no_other(run, now, status):
    nodes = "private: {type: no_pii, in: {value: got}}\ncheck: {type: output, in: {value: private}}"
    run([asked("q", "al@a.test or bo@b.test")], nodes=nodes)
    assert run([asked("q", now)], *GATED, nodes=nodes) == status
