"""Heat maps, histograms and weak slices."""

from dataclasses import astuple
from random import Random

import pytest
from scipy.stats import hypergeom

from workbench.results.chance import chance_of_so_few
from workbench.results.histogram import MOST_BARS, histogram
from workbench.results.insight import insights
from workbench.results.overview import gist
from workbench.results.records import CaseResult, CheckResult, worst_status
from workbench.results.snapshot import Scope, Snapshot, SuiteSnapshot


def look(rows, by=()):
    """Each row is the verdicts by check, and then the metadata, with any tags among it."""
    names = list(dict.fromkeys(name for verdicts, _ in rows for name in verdicts))
    results = []
    for position, (verdicts, metadata) in enumerate(rows):
        checks = tuple(CheckResult(name, status, f'{position} is not "x"') for name, status in verdicts.items())
        values = {key: str(value) for key, value in metadata.items() if key != "tags"}
        status = worst_status(verdicts.values(), if_none="error")
        tags = metadata.get("tags", ())
        results.append(CaseResult("s", position, str(position), status, checks, tags=tags, metadata=values))
    suite = SuiteSnapshot("s", len(rows), "", names, "v", {}, 1)
    return insights(Snapshot("p", [suite], {}, {}, {}, Scope(), by=by), iter(results))["s"]


def sizes(heat):
    return {row.label: row.overall.total for row in heat.rows}


def log(count=40):
    random = Random(1)
    for n in range(count):
        tier = ("free", "pro", "team", "enterprise")[n % 4]
        metadata = {
            "tier": tier,
            "latency": round(random.uniform(0.3, 6), 2),
            "ms": random.randrange(100, 9000),
            "stars": 5 - n % 5,
            "ticket": f"T-{n}",
            "orderId": random.randrange(10**6),
            "line": n + 2,
            "note": f"{n % 3} The customer wrote at length about this and that, and then about some other things",
            "app": "shop",
        }
        yield {"short": "pass", "grounded": "fail" if tier == "free" and n > 4 else "pass"}, metadata


def test_ids_free_text_and_constants_are_not_sliced_by_unless_asked():
    assert list(look(list(log())).heat_maps) == ["tier", "latency", "ms", "stars"]
    assert len(look(list(log()), by=("ticket",)).heat_maps["ticket"].rows) == 40


def test_a_measure_goes_into_ranges_that_hold_what_their_names_say():
    rows = list(log())
    maps = look(rows).heat_maps
    assert list(sizes(maps["stars"])) == ["1", "2", "3", "4", "5"]
    assert len(maps["latency"].rows) == 4
    for row in maps["latency"].rows:
        ends = [float(word) for word in row.name.split() if word[0].isdigit()]
        low = 0 if row.name.startswith("under") else ends[0]
        high = 99 if row.name.endswith("more") else ends[-1]
        assert row.overall.cases() == [n for n, (_, meta) in enumerate(rows) if low <= meta["latency"] < high]
        assert 6 <= row.overall.total <= 14


def test_odd_and_missing_cells_of_a_measure_have_slices_of_their_own():
    values = [{"wait": 0}] * 80 + [{"wait": n * 1.5} for n in range(1, 11)] + [{"wait": "timeout"}] * 3 + [{}] * 7
    found = sizes(look([({"a": "pass"}, value) for value in values]).heat_maps["wait"])
    assert (found["timeout"], found["(no wait)"], sum(found.values()), len(found)) == (3, 7, 100, 4)


def test_a_case_is_in_the_slice_of_each_of_its_tags():
    tags = [("Refund", "late"), ("refund",), (), ("late", "LATE")]
    heat = look([({"a": "pass"}, {"tags": some}) for some in tags]).heat_maps["tags"]
    assert sizes(heat) == {"Refund": 2, "late": 2, "(no tags)": 1}


def test_a_cell_keeps_errors_apart_and_leaves_out_cases_that_did_not_reach_its_check():
    verdicts = [{"a": "pass", "b": "pass"}, {"a": "pass", "b": "error"}, {"a": "pass"}, {"a": "pass", "b": "fail"}]
    rows = [(some, {"k": value}) for value in "xy" for some in verdicts]
    cell = look(rows).heat_maps["k"].rows[1].cells["b"]
    assert (cell.passed, cell.failed, cell.errors, cell.rate) == (1, 1, 1, 1 / 3)
    assert (cell.cases(), cell.cases("fail", "error")) == ([4, 5, 7], [5, 7])


def test_a_weak_slice_of_a_small_log_is_named_with_its_check_and_its_faults_are_one_group():
    found = look(list(log()))
    assert [finding.sentence for finding in found.findings] == [
        "Cases whose tier is “free” pass “grounded” in 2 of 10 (20.0%), against 30 of 30 (100.0%) for the rest."
    ]
    assert found.findings[0].weak
    assert list(found.groups.values()) == [found.findings[0].cell.cases("fail")]


def test_a_small_slice_is_too_few_to_tell_however_badly_it_does():
    found = look([({"a": "fail"}, {"k": "rare"})] * 4 + [({"a": "pass"}, {"k": value}) for value in "xy" * 50])
    last = found.heat_maps["k"].rows[-1]
    assert (last.name, last.overall.too_few, last.overall.weak, found.findings) == ("rare", True, False, [])


def test_a_measure_that_a_check_reads_does_not_hide_a_weak_tier():
    rows = [(checks | {"fast": "pass" if meta["ms"] < 6000 else "fail"}, meta) for checks, meta in log(200)]
    rows[::8] = [(checks | {"grounded": "pass"}, meta) for checks, meta in rows[::8]]
    assert [finding.key for finding in look(rows).findings] == ["tier"]
    assert look(rows).heat_maps["ms"].rows[-1].cells["fast"].weak


def test_reasons_that_differ_in_an_abridged_value_are_one_cause():
    assert gist("It has an address (j…@example.com).") == gist("It has an address (s…@example.org).")
    assert gist("It is wrong (too long).") != gist("It is wrong (too short).")


def simulated(random, count, rate, weak_rate):
    for _ in range(count):
        metadata = {"tier": random.choice("abc"), "topic": random.choice("abcdef"), "wait": random.random()}
        rates = {"x": weak_rate if metadata["tier"] == "a" else rate, "y": rate, "z": rate}
        yield {name: "pass" if random.random() < p else "fail" for name, p in rates.items()}, metadata


@pytest.mark.parametrize(("count", "rate"), [(40, 0.8), (200, 0.6)])
def test_equal_slices_are_rarely_called_weak(count, rate):
    random = Random(count)
    findings = [look(list(simulated(random, count, rate, rate))).findings for _ in range(200)]
    assert sum(found[0].weak for found in findings) <= 10
    assert all(found[0].weak != found[0].sentence.endswith("may be chance.") for found in findings)


def test_a_real_gap_is_usually_found():
    random = Random(2)
    firsts = [look(list(simulated(random, 200, 0.9, 0.6))).findings[0] for _ in range(40)]
    assert sum(first.weak and (first.key, first.row.name) == ("tier", "a") for first in firsts) >= 32


def test_chances_agree_with_scipy():
    random = Random(3)
    for _ in range(200):
        total = random.choice([12, 40, 1000, 100_000])
        size, all_passed = random.randrange(1, total), random.randrange(total + 1)
        passed = int(hypergeom.ppf(random.uniform(1e-6, 1), total, all_passed, size))
        expected = hypergeom.cdf(passed, total, all_passed, size)
        assert chance_of_so_few(passed, size, all_passed, total) == pytest.approx(expected, rel=1e-6)


def test_whole_scores_have_a_bar_each():
    bars = histogram([1, 4.0, 4.0, 5], [7, 8, 9, 10], ["fail", "pass", "pass", "pass"])
    assert [bar.label for bar in bars] == ["1", "2", "3", "4", "5"]
    assert astuple(bars[3]) == (4, 4, [8, 9], 2)


@pytest.mark.parametrize(
    "scores", [[0.5], [0, 0.3, 0.7, 1], [-3.2, 88], [0.1 + 0.2, 0.3], [-1e308, 1e308], [1e-9, 3e-9], [12, 480, 9999]]
)
def test_each_score_is_in_the_bar_that_spans_it(scores):
    bars = histogram(scores, range(len(scores)), ["pass"] * len(scores))
    assert len(bars) <= MOST_BARS
    assert sum(bar.count for bar in bars) == len(scores)
    assert all(bar.low <= scores[n] < bar.high or bar.low == scores[n] for bar in bars for n in bar.cases)
