import json
import runpy
from itertools import product
from pathlib import Path
from random import Random

import pytest

import workbench
from tests.analysis.test_calibrate_by_check import REFUND, SHORT, write
from workbench.cli.main import run as command
from workbench.document.case import Case, fingerprint
from workbench.results.intervals import wilson
from workbench.results.records import CaseResult, CheckResult
from workbench.results.sample import Sample
from workbench.results.true_rate import Counted, Stratum
from workbench.runs.store import Store

SIMULATION = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/true_rate.py"))
DECLARED = "    random_sample: true\n"
VARIANTS = """\
    variants:
      one: {target: {prompt: "One {{input}}"}, models: {writer: "openai:w"}}
      two: {target: {prompt: "Two {{input}}"}, models: {writer: "openai:w"}}
"""


def simulated(*setting):
    return SIMULATION["simulate"](SIMULATION["Setting"](*setting), 1000)


def lenient(**marks):
    """The judge passes 160 of 200. Of 40 labels, 4 find a false pass, so the plain estimate is 0.7."""
    labelled = [("refund", "pass")] * 28 + [("refund", "fail")] * 4 + [("no", "fail")] * 8
    cases = [{"output": output, "label": label, **marks} for output, label in labelled]
    return cases + [{"output": "refund"}] * 128 + [{"output": "no"}] * 32


def suite_json(capsys, path, *options):
    command(["run", str(path), "--json", *options])
    return json.loads(capsys.readouterr().out)["suites"]["s"]


@pytest.mark.parametrize(("judge", "widest"), [("good", 0.8), ("lenient", 0.95), ("useless", 1.06)])
def test_the_interval_covers_the_truth_and_a_useful_judge_narrows_it(judge, widest):
    for rate, labels in product((0.3, 0.7, 0.9), (30, 100)):
        outcome = simulated(rate, judge, (0, 0), labels, 1000)
        assert outcome.coverage >= 0.93 and outcome.width < widest
    assert simulated(0.7, judge, (0.1, 0.3), 30, 100).coverage >= 0.93


def test_any_counts_give_an_estimate_inside_an_interval_inside_0_to_1():
    random = Random(0)
    for _ in range(1000):
        counts = [[random.choice((0, 0, 1, 3, 40)) for _ in range(4)] for _ in range(2)]
        groups = [Stratum(sum(each), *each[:3]) for each in counts]
        counted = Counted(*groups, random.choice((0, 0, 1, 90)))
        if counted.labels:
            rate = counted.true_rate()
            assert 0 <= rate.low <= rate.estimate <= rate.high <= 1 and rate.low < rate.high


def test_the_labels_asked_for_do_halve_the_interval_or_more_cases_are_asked_for():
    first = Counted(Stratum(8000, 70, 10), Stratum(2000, 3, 17)).true_rate()
    times = 1 + first.more_labels / 100
    then = Counted(Stratum(8000, 70 * times, 10 * times), Stratum(2000, 3 * times, 17 * times)).true_rate()
    assert then.high - then.low == pytest.approx((first.high - first.low) / 2, rel=0.05)
    assert "needs more cases" in str(Counted(Stratum(120, 70, 10), Stratum(30, 3, 17)).true_rate())


def test_a_useless_judge_gives_way_to_the_labels():
    rate = Counted(Stratum(6000, 36, 4), Stratum(4000, 54, 6)).true_rate()
    assert rate.estimate == 0.9
    assert (rate.low, rate.high) == pytest.approx(wilson(90, 100), abs=0.02)


def test_errors_are_corrected_by_their_labels_and_a_failed_target_is_no_pass():
    sample, output = Sample(["c"], declared=True), {"value": "x"}
    for status, label, count in ("pass", "pass", 27), ("error", "pass", 3), ("fail", "fail", 10):
        result = CaseResult("s", 0, "", status, (CheckResult("c", status),))
        for case in [Case("", output=output, label=label)] * count + [Case("", output=output)] * count:
            sample.add(result, case, output)
    assert (sample.rates()[None].raw, sample.rates()[None].estimate) == pytest.approx((0.675, 0.75))
    for _ in range(80):
        sample.add(CaseResult("s", 0, "", "error", (), reason="Down"), Case("", label="pass"), None, made=False)
    rate = sample.rates()[None]
    assert (rate.estimate, rate.labels) == (pytest.approx(0.375), 40) and rate.high < 0.5


def test_only_random_or_declared_labels_count(tmp_path, capsys, monkeypatch):
    queued = suite_json(capsys, write(tmp_path, [REFUND], lenient(label_queue="random")))["true_pass_rate"]
    assert (queued["estimate"], queued["raw"], queued["labels"]) == (pytest.approx(0.7), 0.8, 40)
    path = write(tmp_path, [REFUND], lenient(), DECLARED)
    assert suite_json(capsys, path)["true_pass_rate"] == queued
    assert workbench.calibrate(workbench.load(path), "s")["true_pass_rate"] == queued
    other = tmp_path / "other.json"
    other.write_text(json.dumps(lenient()))
    assert "true_pass_rate" not in suite_json(capsys, path, "--cases", str(other))
    monkeypatch.delattr(Store, "judged")
    for marks in {}, {"label_queue": "doubtful"}:
        assert "true_pass_rate" not in suite_json(capsys, write(tmp_path, [REFUND], lenient(**marks)))


def test_must_fail_cases_change_nothing_and_stale_labels_only_widen(tmp_path, capsys):
    def rate(cases):
        return suite_json(capsys, write(tmp_path, [REFUND], cases, DECLARED))["true_pass_rate"]

    plain = rate(lenient())
    assert rate(lenient() + [{"output": "no", "must_fail": True, "label": "fail"}] * 9) == plain
    cases = lenient()
    cases[50:60] = [{"output": "refund", "label": "fail", "label_for": fingerprint("old")}] * 10
    stale = rate(cases)
    assert (stale["estimate"], stale["labels"], stale["stale"]) == (plain["estimate"], 40, 10)
    assert stale["low"] < plain["low"] - 0.1


def test_the_terminal_and_the_reports_show_it_for_the_whole_and_for_a_labelled_check(tmp_path, capsys):
    cases = [case | {"label.refund": case["label"]} if "label" in case else case for case in lenient()]
    path = write(tmp_path, [REFUND, SHORT], cases, DECLARED)
    html, markdown = tmp_path / "r.html", tmp_path / "r.md"
    command(["run", str(path), "--html", str(html), "--markdown", str(markdown)])
    for text in capsys.readouterr().out, html.read_text("utf-8"), markdown.read_text("utf-8"):
        assert text.count("True pass rate 70.0%") == text.count("the raw rate is 80.0%") == 2
    checks = suite_json(capsys, path)["checks"]
    assert [name for name in checks if "true_pass_rate" in checks[name]] == ["refund"]


def test_each_variant_has_the_labels_of_its_own_outputs(tmp_path, capsys, model_server):
    model_server.script = lambda seen: "refund" if "One" in str(seen) else "no"
    cases = [{"input": str(n), "label": "pass", "label_for": fingerprint({"value": "refund"})} for n in range(3)]
    suite = suite_json(capsys, write(tmp_path, [REFUND], cases, DECLARED + VARIANTS))
    assert suite["variants"]["one"]["true_pass_rate"]["labels"] == 3
    assert "true_pass_rate" not in suite and "true_pass_rate" not in suite["variants"]["two"]
