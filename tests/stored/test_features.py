"""A project and a store with checks, groups, variants, conversations, traces, labels by check and a list of judges.

The product saved the project, wrote the labels and made the run. Never rewrite them: later versions must open these.
"""

import shutil
from pathlib import Path

import pytest

import workbench
from workbench.document.project_file import project_text, read_source
from workbench.reports.write import write_report
from workbench.results.review import Review
from workbench.runs.checking import suite_cases
from workbench.runs.store import Store


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(Path(__file__).parent / "features", tmp_path / "features")


@pytest.fixture
def store(folder):
    with Store(folder / "store") as store:
        yield store


def review(store, suite, position):
    return Review(store.run("1").snapshot, *store.case("1", suite, position))


def test_the_project_opens_whole_and_saves_unchanged(folder):
    path = folder / "kept.workbench.yaml"
    project = workbench.load(path)
    assert project_text(project, read_source(path)) == read_source(path)
    assert list(project.suites["talk"].variants) == ["plain", "kind"]
    day, price, _ = suite_cases(project, project.suites["answers"])
    assert (day.label, day.label_queue, day.context) == ("pass", "random", "It shipped on Monday.")
    [label] = price.check_labels
    assert (label.check, label.verdict, label.note, label.queue) == ("no apology", "fail", "It apologises.", "doubtful")


def test_the_project_gives_the_stored_verdicts_again(folder, store, model_server):
    def answer(seen):
        is_wrong = "nine euros" in seen.prompt
        if "Answer kindly." in seen.prompt:
            return "One moment, please."
        if "Answer plainly." in seen.prompt:
            return "Wait."
        if is_wrong and seen.body["model"] == "small":
            return "I cannot tell."
        if "CLAIM" in seen.prompt:
            return "1: UNSUPPORTED - the price differs" if is_wrong else "1: SUPPORTED by 1"
        return "It is wrong.\n2" if is_wrong else "It helps.\n5"

    def verdicts(cases):
        return [(case.id, [(c.name, c.status, c.score, c.decided_by) for c in case.checks]) for case in cases]

    model_server.script = answer
    project = workbench.load(folder / "kept.workbench.yaml")
    fresh = [case for name in project.suites for case in workbench.run_suite(project, name).cases]
    assert verdicts(fresh) == verdicts(store.results("1"))


def test_the_run_keeps_its_counts_scores_and_judges(store):
    [run] = store.runs("kept")
    assert (run.title, run.snapshot.note, run.state) == ("first", "Before the new prompt.", "finished")
    assert str(run.tally) == "3 passed, 3 failed, 1 error of 7"
    assert str(run.tally.suites["answers"].checks["short"]) == "passed 2 of 3, 50% needed"
    price = review(store, 0, 1)
    helpful, grounded = price.result.checks[2:]
    assert (helpful.score, helpful.decided_by) == (2, ("openai:gpt-6-luna",))
    assert [(span.part, span.start, span.end) for span in grounded.spans] == [("output", 0, 35)]
    calls = price.traces["answers"]["helpful"].calls
    assert [(call.text, bool(call.handed_on)) for call in calls] == [
        ("I cannot tell.", True),
        ("It is wrong.\n2", False),
    ]
    assert price.result.metadata == {"region": "south"}
    assert [label.check for label in price.evidence.case.check_labels] == ["no apology"]


def test_groups_conversations_and_calls_open_with_their_traces(store):
    assert [(row.member.name, row.member.status) for row in review(store, 0, 0).members("own")] == [("day", "pass")]
    kind = review(store, 2, 0)
    assert (kind.suite.variant, kind.suite.models) == ("kind", {"writer": "openai:small"})
    assert [row.facts for row in kind.members("manners")] == ["pass, weight 3", "fail"]
    said = [message["content"] for message in kind.evidence.reported["messages"]]
    assert said == ["Where is my order?", "One moment, please.", "It is number 7.", "One moment, please."]
    assert review(store, 1, 0).result.effort.target_cost > 0
    assert review(store, 3, 1).evidence.case.tool_calls == [
        {"name": "refund", "arguments": {"id": 7}, "result": "done"}
    ]


@pytest.mark.parametrize("kind", ["html", "junit", "csv", "markdown", "json"])
def test_the_run_can_be_reported(folder, store, kind):
    write_report(kind, folder / "report", store, "1")
    assert "refunded" in (folder / "report").read_text("utf-8")
