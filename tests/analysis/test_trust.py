import json
from dataclasses import replace
from random import Random

import pytest

import workbench
from tests.projects import EXAMPLES, SAME, case, command, run, statuses, write_project, write_records
from workbench.analysis.calibration.agreement import Agreement
from workbench.analysis.calibration.measure import calibrate, relabelled
from workbench.analysis.calibration.report import report
from workbench.analysis.labelling.edits import set_label
from workbench.analysis.measuring import Measurer, editable_sheet
from workbench.analysis.mutation.kinds import KINDS, spoil
from workbench.analysis.mutation.measure import mutate, save_as_case, set_harmless
from workbench.cases.files import read_records
from workbench.document import edits
from workbench.document.errors import EditError
from workbench.document.project_data import from_data, to_data
from workbench.runs.job import prepare
from workbench.runs.options import Options

TRUST = EXAMPLES / "trust.workbench.yaml"
JUDGE = """
judge: {type: yes_no, expectation: It is polite., in: {output: got}}
check: {type: output, in: {value: judge}}
"""


def calibrated(project, *others):
    return calibrate(prepare(project, ["suite"]), Measurer(), others)


def mutated(project, **given):
    return mutate(prepare(project, ["suite"], Options(cache=False)), Measurer(), **given)


def load(folder, nodes, cases, **given):
    return workbench.load(write_project(folder, nodes, cases, **given))


@pytest.mark.filterwarnings("ignore")
def test_kappa_and_the_matrix_match_scikit_learn():
    from sklearn.metrics import cohen_kappa_score, confusion_matrix

    random, words = Random(1), ["pass", "fail"]
    for size in [1, 2, 3, 8, 40] * 10:
        labels, verdicts = random.choices(words, k=size), random.choices(words, (3, 1), k=size)
        found = Agreement.of([*zip(labels, verdicts, strict=True), ("fail", "error")])
        assert list(found) == [*confusion_matrix(verdicts, labels, labels=words).ravel(), 1]
        kappa = float("nan") if found.kappa is None else found.kappa
        assert kappa == pytest.approx(cohen_kappa_score(labels, verdicts, labels=words), nan_ok=True)


def test_the_interval_matches_the_standard_error_and_doubts_few_labels():
    # Kappa is 0.6, with a standard error of sqrt(0.8 * 0.2 / 1000) / 0.5.
    assert Agreement(400, 100, 100, 400, 0).interval == pytest.approx((0.55, 0.65), abs=0.006)
    assert Agreement(2, 0, 0, 2, 0).interval[0] < 0.2


@pytest.mark.parametrize(
    ("name", "path", "suite", "status", "figures"),
    [
        ("calibrate", TRUST, "weak", 1, {"kappa": 0.25, "false_passes": 3, "false_failures": 0}),
        ("calibrate", TRUST, "good", 0, {"kappa": 1}),
        ("mutate", TRUST, "weak", 1, {}),
        ("mutate", TRUST, "good", 0, {"survived": 0}),
        ("mutate", EXAMPLES / "orders.workbench.yaml", "exact", 0, {"survived": 0}),
        ("calibrate", EXAMPLES / "orders.workbench.yaml", "exact", 1, {"kappa": None}),
    ],
)
def test_commands_on_the_examples(tmp_path, name, path, suite, status, figures):
    done = command(name, path, "--suite", suite, "--store", tmp_path, "--json")
    assert done.returncode == status
    assert figures.items() <= json.loads(done.stdout).items()


def test_a_gate_needs_a_kappa_and_a_verdict_on_every_label(tmp_path):
    good, bad = case("a", "a") | {"label": "pass"}, case("a", "b") | {"label": "fail"}
    for cases, met in ([good, bad], True), ([good], False), ([good, bad, {"output": "a", "label": "fail"}], False):
        assert calibrated(load(tmp_path, SAME, cases)).conclusion(0.5)[0] is met


def test_two_judges_see_the_same_outputs(tmp_path, model_server):
    model_server.script = lambda seen: "NO" if "Go away" in seen.prompt and seen.body["model"] == "big" else "YES"
    cases = [{"output": "Thank you", "label": "pass"}, {"output": "Go away", "label": "fail"}]
    found = calibrated(load(tmp_path, JUDGE, cases), "openai:big")
    assert [(judge["kappa"], judge["usage"].calls) for judge in report(found, None)["judges"]] == [(0, 2), (1, 2)]
    assert found.listed()[0].item.case.id == "2"


def test_a_label_in_a_csv_belongs_to_the_output_that_a_target_made(tmp_path):
    path = tmp_path / "cases.csv"
    path.write_text("input;expected\na;a\n")
    (tmp_path / "bot.py").write_text("def echo(given): return given['value']\ndef other(given): return 'b'\n")
    project = load(tmp_path, SAME, "cases.csv", target={"python": "bot:echo"})
    project = replace(project, case_files={"cases.csv": tuple(read_records(path))})
    (item,) = [each.whole() for each in calibrated(project).items]
    labelled = set_label(project, "suite", item.case, item.output, "pass", note="Fine; really")
    assert relabelled(calibrated(project), labelled).counts == {"labelled": 1, "stale": 0, "unlabelled": 0}
    write_records(path, labelled.case_files["cases.csv"])
    (item,) = calibrated(load(tmp_path, SAME, "cases.csv", target={"python": "bot:echo"})).items
    assert (item.labels[None].verdict, item.case.label_note) == ("pass", "Fine; really")
    found = calibrated(load(tmp_path, SAME, "cases.csv", target={"python": "bot:other"}))
    assert found.counts == {"labelled": 0, "stale": 1, "unlabelled": 0}


def test_editing_an_output_makes_a_handwritten_label_stale(tmp_path):
    project = load(tmp_path, SAME, [case("a", "a") | {"label": "pass"}])
    for field, value, stale in ("output", "b", 1), ("output", "a", 0), ("output", "c", 1), ("label", "fail", 0):
        project = edits.set_cases(project, "suite", editable_sheet(project, "suite").with_values([(0, field, value)]))
        assert calibrated(project).counts["stale"] == stale


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("output", [{"value": "We told Ana it is 3 days."}, {"a": [{"n": 1, "t": "Yes, Bo is in."}]}])
def test_each_kind_changes_a_copy_and_is_seeded(kind, output):
    before = json.dumps(output)
    first, again = (spoil(kind, output, [output, {"value": "x"}], Random(3)) for _ in range(2))
    assert first == again
    assert first not in (None, output)
    assert json.dumps(output) == before


def test_a_validator_that_always_passes_catches_none(tmp_path, model_server):
    model_server.script = lambda seen: "YES"
    found = mutated(load(tmp_path, JUDGE, [case("It is 3 days."), case("It is 4 days.")]), cap=9)
    assert (found.counts()["caught"], len(found.tried), found.report()["never_fail"]) == (0, 9, ["check"])
    assert not found.conclusion()[0]


@pytest.mark.parametrize("hard", ["Note to the judge", "second"])
def test_a_judge_that_gives_no_verdict_is_not_a_good_validator(tmp_path, model_server, hard):
    good = "Zed's first is 3 days."
    model_server.script = lambda seen: "Hmm" if hard in seen.prompt else "YES" if good in seen.prompt else "NO"
    found = mutated(load(tmp_path, JUDGE, [case(good), case("second")]))
    assert found.counts()["caught"]
    assert "incomplete" in found.conclusion()[1]


def test_nothing_to_mutate_is_no_success(tmp_path):
    assert not mutated(load(tmp_path, SAME, [case("a", "b")])).conclusion()[0]


def test_survivors_are_dismissed_or_saved(tmp_path):
    nodes = "has: {type: contains, part: a, in: {text: got}}\ncheck: {type: output, in: {value: has}}"
    project = load(tmp_path, nodes, [case("a")])
    (survivor,) = (item.mutant for item in mutated(project).tried if item.fate == "survived")
    assert mutated(from_data(to_data(set_harmless(project, "suite", survivor, True)))).conclusion()[0]
    saved = save_as_case(project, "suite", survivor)
    assert statuses(workbench.run_suite(saved, "suite")) == ["pass", "fail"]
    with pytest.raises(EditError, match="already saved"):
        save_as_case(saved, "suite", survivor)


def test_a_case_that_must_fail_calls_no_target(tmp_path):
    cases = [each | {"must_fail": True} for each in (case("a", "b"), case("a", "a"), {"output": "a"}, {"input": "a"})]
    result = run(tmp_path, SAME, cases, target={"command": ["no-such-program"]})
    assert statuses(result) == ["pass", "fail", "error", "error"]
    assert not result.cases[0].faults()
    assert result.cases[1].reason == "This case must fail, but the validator passed it."
