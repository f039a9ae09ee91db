from random import Random

import pytest

from tests.improving import BETTER, POLITE, RUBRIC, judge, judged_output, project_with, replies
from tests.model_server import Answer
from workbench.analysis.calibration.measure import calibrate
from workbench.analysis.improving.examples import choose_examples, with_examples
from workbench.analysis.improving.rewording import current_wording, propose_wording, with_wording
from workbench.analysis.improving.study import NotApplicable, Study
from workbench.analysis.improving.threshold import fit_threshold
from workbench.analysis.improving.trial import agreeing, agreement_text, try_change
from workbench.analysis.measuring import Measurer
from workbench.document.errors import WorkbenchError
from workbench.runs.job import prepare
from workbench.runs.options import Options

SCORED = {"type": "expression", "expression": "n * 1", "threshold": 0.1}


def study_of(project, **options):
    return Study(calibrate(prepare(project, ["suite"], Options(cache=False, **options)), Measurer()), "polite")


def scored(pairs):
    return [{"output": {"n": score, "at": at}, "label": label} for at, (score, label) in enumerate(pairs)]


@pytest.fixture
def server(model_server):
    model_server.script = judge
    return model_server


def test_a_rubrics_threshold_is_fitted_with_no_call(tmp_path, server):
    project = project_with(tmp_path, RUBRIC, replies())
    study = study_of(project)
    server.requests.clear()
    trial = fit_threshold(study)
    assert (trial.change.value, agreeing(trial.before), agreeing(trial.after)) == (5, 20, 40)
    assert trial.conclusion[0]
    assert not server.requests
    assert not any(item.disagrees for item in study_of(study.applied(project, trial.change)).labelled)


@pytest.mark.parametrize("negated", [False, True])
@pytest.mark.parametrize("form", ["check", "output"])
def test_the_fitted_threshold_does_what_was_measured(tmp_path, negated, form):
    cases = scored((n / 40 + 0.3 * (n >= 12), "pass" if (n >= 12) != negated else "fail") for n in range(24))
    graph = SCORED | {"not": negated}
    if form == "output":
        nodes = {"output": {"type": "input"}, "n": {"type": "field", "path": "n", "in": {"from": "output"}}}
        held = {"polite": {"type": "output", "threshold": 0.1, "in": {"value": "n"}}}
        if negated:
            held = {
                "high": {**SCORED, "in": {"state": "output"}},
                "low": {"type": "not", "in": {"value": "high"}},
                "polite": {"type": "output", "in": {"value": "low"}},
            }
        graph = {"nodes": nodes | held}
    project = project_with(tmp_path, graph, cases)
    study = study_of(project)
    trial = fit_threshold(study)
    assert (trial.change.value, trial.fixed, trial.broken) == (0.4, 8, 0)
    assert not any(item.disagrees for item in study_of(study.applied(project, trial.change)).labelled)


def test_noise_seldom_shows_a_gain_and_the_check_can_always_fail(tmp_path):
    random, gains = Random(0), 0
    for _ in range(20):
        pairs = [(random.random(), random.choice(["pass", "fail"])) for _ in range(30)]
        trial = fit_threshold(study_of(project_with(tmp_path, SCORED | {"threshold": 0.5}, scored(pairs))))
        assert min(pairs)[0] < trial.change.value <= max(pairs)[0]
        gains += trial.conclusion[0]
    assert gains <= 1


def test_a_label_is_not_measured_by_a_threshold_that_it_chose(tmp_path):
    cases = scored([*[(1, "fail")] * 6, (8, "fail"), *[(9, "pass")] * 6])
    cases.append({"output": {}, "label": "pass"})
    trial = fit_threshold(study_of(project_with(tmp_path, SCORED, cases)))
    assert (trial.change.value, trial.after.false_passes, trial.after.errors) == (9, 1, 1)
    assert agreement_text(trial.after).startswith("12 of 14, 85.7% (")


def test_a_gain_that_costs_false_passes_says_so(tmp_path):
    cases = scored([*[(1, "fail")] * 6, (5, "fail"), *[(5, "pass")] * 12, (9, "pass")])
    gained, words = fit_threshold(study_of(project_with(tmp_path, SCORED | {"threshold": 8}, cases))).conclusion
    assert gained
    assert words.endswith("False passes rise from 0 to 1.")


def test_examples_are_measured_on_other_outputs_and_never_held_out_later(tmp_path, server):
    cases = replies() + [case | {"output": case["output"].upper() + " "} for case in replies()[::2]]
    project = project_with(tmp_path, POLITE, cases)
    study = study_of(project)
    assert not {item.key for item in study.learning} & {item.key for item in study.held_out}
    chosen = choose_examples(study)
    assert [item.label for item in chosen] == ["fail", "pass"] * 3
    server.requests.clear()
    trial = try_change(study, with_examples(study, chosen), Measurer())
    assert (trial.fixed, trial.broken, trial.distinct, trial.conclusion[0]) == (10, 0, 20, True)
    assert sorted(map(judged_output, server.requests)) == sorted(item.given["output"] for item in study.held_out)

    by_hand = [{"output": item.given["output"], "verdict": "yes"} for item in study.held_out[:3]]
    later = study_of(project_with(tmp_path, POLITE | {"examples": by_hand}, cases))
    assert {item.key for item in later.held_out} == {item.key for item in study.held_out} - later.example_keys
    assert with_examples(later, choose_examples(later)).value[:3] == by_hand


def test_doubtful_labels_are_learned_from_first(tmp_path, server):
    cases = [case | {"label_queue": "doubtful" if n % 5 < 2 else "random"} for n, case in enumerate(replies(20))]
    study = study_of(project_with(tmp_path, POLITE, cases))
    assert [item.queue for item in study.held_out] == ["random"] * 10


def test_an_example_under_not_has_the_nodes_own_verdict_and_inputs(tmp_path, server):
    cases = [case | {"input": "Help?"} for case in replies(8)]
    check = {"type": "yes_no", "expectation": "It mocks {{input}}", "not": True}
    study = study_of(project_with(tmp_path, check, cases))
    for example in with_examples(study, choose_examples(study)).value:
        assert example["verdict"] == ("yes" if "great" in example["output"] else "no")
        assert example["expectation"] == "It mocks Help?"


def test_only_the_check_is_judged_again_and_errors_count(tmp_path, server):
    graph = {"checks": {"polite": POLITE, "other": POLITE | {"expectation": "Brief.", "model": "second"}}}
    cases = [{"output": case["output"], "label.polite": case["label"]} for case in replies()]
    study = study_of(
        project_with(tmp_path, graph, cases),
        scope=Options().within(model=("judge=openai:big", "second=openai:small")).scope,
    )
    server.requests.clear()
    server.script = "Hard to say."
    trial = try_change(study, with_wording(study, BETTER), Measurer())
    assert {(seen.body["model"], BETTER in seen.prompt) for seen in server.requests} == {("big", True)}
    assert (trial.after.errors, trial.broken) == (20, 10)
    assert trial.conclusion[1].startswith("No gain")


def test_a_proposal_sees_only_the_learning_part(tmp_path, server):
    study = study_of(project_with(tmp_path, POLITE, replies(12)))
    server.requests.clear()
    announced = []
    assert propose_wording(study, "anthropic:wise", Measurer(announced.append)) == BETTER
    (seen,) = server.requests
    assert (seen.provider, announced[0].calls) == ("anthropic", 1)
    assert "This is sarcasm." in seen.prompt
    assert all(item.given["output"] in seen.prompt for item in study.learning)
    assert not any(item.given["output"] in seen.prompt for item in study.held_out)
    assert try_change(study, with_wording(study, BETTER), Measurer()).conclusion[1].startswith("Too few labels")


@pytest.mark.parametrize(
    ("reply", "said"), [("It names {{secret}}.", "changes the marks"), (Answer("Half", cut_off=True), "cut off")]
)
def test_a_bad_proposal_is_an_error(tmp_path, server, reply, said):
    study = study_of(project_with(tmp_path, POLITE, replies(4)))
    server.script = reply
    with pytest.raises(WorkbenchError, match=said):
        propose_wording(study, "openai:test", Measurer())


@pytest.mark.parametrize(
    ("check", "model", "way", "said"),
    [
        (POLITE, "openai:test", fit_threshold, "no score"),
        ({"type": "length", "max": 99}, "local", choose_examples, "take examples"),
        ({"type": "refusal"}, "openai:test", current_wording, "wording of your own"),
        (POLITE | {"from": {"expectation": "output"}}, "openai:test", current_wording, "from a wire or from the case"),
        (POLITE | {"expectation": "Free of sarcasm."}, "openai:test", choose_examples, "disagrees with no label"),
        (POLITE | {"expectation": 'The output contains "Reply".'}, "local", choose_examples, "reads no examples"),
    ],
)
def test_a_way_that_does_not_apply_says_why(tmp_path, server, check, model, way, said):
    study = study_of(project_with(tmp_path, check, replies(4), model))
    with pytest.raises(NotApplicable, match=said):
        way(study)


def test_a_whole_outputs_failure_is_not_learned_where_another_check_accounts_for_it(tmp_path, server):
    graph = {"checks": {"polite": POLITE, "short": {"type": "length", "max": 10}}}
    cases = [
        {"id": "kind", "output": "Thanks, and thanks again.", "label": "pass"},
        {"id": "long", "output": "Thanks, and thanks once more.", "label": "fail"},
        {"id": "marked", "output": "Thank you.", "label": "fail", "label.short": "fail"},
        {"id": "snide", "output": "oh, great", "label": "fail"},
        {"id": "own", "output": "Hello.", "label": "fail", "label.polite": "pass"},
    ]
    study = study_of(project_with(tmp_path, graph, cases))
    assert {i.judged.case.id: i.label for i in study.labelled} == {"kind": "pass", "snide": "fail", "own": "pass"}
    assert study.borrowed == 2


@pytest.mark.parametrize(("queue", "fitted"), [("random", True), ("doubtful", False)])
def test_a_rate_goes_by_the_labels_alone_once_the_check_has_learned_from_them(tmp_path, queue, fitted):
    taught = [case | {"label_queue": queue} for case in scored([*[(1, "fail")] * 20, *[(9, "pass")] * 20])]
    project = project_with(tmp_path, SCORED, [*taught, *[{"output": {"n": 9}}] * 160])
    study = study_of(project)
    improved = study.applied(project, fit_threshold(study).change)
    assert improved.suites["suite"].fitted_to_labels is fitted
    if fitted:
        rate = study_of(improved).calibration.true_rates(0)[None]
        assert (rate.raw, rate.estimate) == (0.9, 0.5)
        assert "alone, as the validator learned from them" in str(rate)
