"""A label changes no verdict, so it stops no run from resuming and outdates none."""

import json
from threading import Event

import pytest

import workbench
from tests.analysis.test_calibrate_by_check import REFUND, write
from workbench.cli.main import run as command
from workbench.runs.job import prepare
from workbench.runs.runner import Run
from workbench.runs.selection import current_cases, follow
from workbench.runs.store import Store, default_folder

KEY = "sk-test-0123456789abcdefghijklmnop"
PLAIN = [{"output": f"a refund of {at}" if at % 3 else "no"} for at in range(12)]


def labelled(places):
    label = {"label": "pass", "label_queue": "random", "label_note": f"Not {KEY}", "label.refund": "fail"}
    return [case | label if at in places else case for at, case in enumerate(PLAIN)]


@pytest.mark.parametrize(("before", "after"), [((), range(9)), (range(4), range(2, 12)), (range(4), ())])
def test_a_run_resumes_with_the_labels_of_a_fresh_one(tmp_path, monkeypatch, capsys, before, after):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setattr("workbench.runs.runner._BATCH", 5)
    project, stop = workbench.load(write(tmp_path, [REFUND], labelled(before))), Event()
    with Store(default_folder(project)) as store:
        Run(prepare(project), store, lambda results: stop.set(), stop).execute()
        assert store.run("1").state == "stopped"
    path, reports = write(tmp_path, [REFUND], labelled(after)), []
    for more in ["--resume"], []:
        command(["run", str(path), "--json", *more])
        reports.append(json.loads(capsys.readouterr().out))
    resumed, fresh = (report["suites"]["s"].get("true_pass_rate") for report in reports)
    assert [report["run"] for report in reports] == ["1", "2"]
    assert resumed == fresh
    assert (resumed["labels"] if resumed else 0) == len(after)
    with Store(default_folder(project)) as store:
        assert KEY not in repr(list(store.judged("1", 0)))


def test_a_label_outdates_no_output_even_a_masked_one(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    cases = [{"output": f"a refund to {KEY}"}, {"output": "no"}]
    job = prepare(workbench.load(write(tmp_path, [REFUND], cases)))
    project = workbench.load(write(tmp_path, [REFUND], [case | {"label": "fail"} for case in cases]))
    with Store(default_folder(project)) as store:
        Run(job, store).execute()
        found = list(follow(store, "1", "s", list(current_cases(project, "s", job.snapshot.scope))))
    assert found[0].evidence.masked
    assert [(each.outdated, each.to_judge().label) for each in found] == [(False, "fail")] * 2
