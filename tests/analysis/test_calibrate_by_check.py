import json

import pytest

import workbench
from workbench.cli.main import run as command

SHORT = "short: {type: length, unit: words, max: 3}"
POLITE = "polite: {type: yes_no, expectation: It is polite.}"
REFUND = "refund: {type: contains, part: refund}"
LONG = "a refund is on its way"


def write(folder, checks, cases, rest=""):
    lines = "".join(f"      {check}\n" for check in checks)
    path = folder / "p.workbench.yaml"
    path.write_text(
        f"format: 1\nmodels: {{judge: 'openai:test'}}\ngraphs:\n  v:\n    checks:\n{lines}"
        f"suites:\n  s:\n    validator: v\n    cases: {json.dumps(cases)}\n{rest}"
    )
    return path


def calibrated(folder, checks, cases, **given):
    return workbench.calibrate(workbench.load(write(folder, checks, cases)), "s", **given)


def by_name(found):
    return {check["name"]: check for check in found["checks"]}


def printed(capsys, path, *options):
    status = command(["calibrate", str(path), "--suite", "s", *options])
    return status, capsys.readouterr().out


def test_a_whole_fail_says_nothing_of_a_check_and_a_whole_pass_shows_its_false_failure(tmp_path):
    labels = {"a refund": "pass", "no": "fail", "never": "fail", LONG: "pass"}
    cases = [{"output": output, "label": label} for output, label in labels.items()]
    found = calibrated(tmp_path, [SHORT, REFUND], cases)
    short = by_name(found)["short"]
    assert (short["kappa"], short["labels"], short["false_passes"], short["false_failures"]) == (None, 0, 0, 1)
    assert (found["kappa"], found["review"]) == (0.5, [{"id": "4", "why": "False failure"}])
    assert list(found["disagreements"][0]["reasoning"]) == ["short"]
    assert not found


def test_a_checks_own_label_outweighs_the_whole(tmp_path):
    cases = [{"output": LONG, "label": "pass", "label.short": "fail"}, {"output": "no", "label.Short": "pass"}]
    short = by_name(calibrated(tmp_path, [SHORT, REFUND], cases))["short"]
    assert (short["kappa"], short["false_failures"]) == (1, 0)


@pytest.mark.parametrize("key", ["label", "label.short"])
def test_either_label_measures_a_validator_of_one_check(tmp_path, key):
    found = calibrated(tmp_path, [SHORT], [{"output": "no", key: "pass"}, {"output": LONG, key: "fail"}])
    assert (found["kappa"], found["checks"][0]["kappa"], found["labelled"], bool(found)) == (1, 1, 2, True)


@pytest.mark.parametrize("min_kappa", [None, 0.8])
def test_the_gate_covers_labels_for_checks_alone(tmp_path, min_kappa):
    cases = [{"output": "no", "label.short": "pass"}, {"output": LONG, "label.short": "fail"}]
    assert calibrated(tmp_path, [SHORT, REFUND], cases, min_kappa=min_kappa)
    for spoiler in {"output": "yes", "label.short": "fail"}, {"input": "no output", "label.short": "fail"}:
        found = calibrated(tmp_path, [SHORT, REFUND], [*cases, spoiler], min_kappa=min_kappa)
        assert not found
        assert found["message"].startswith('Check "short"')


def test_a_stale_label_of_a_check_is_not_used(tmp_path):
    found = calibrated(tmp_path, [SHORT, REFUND], [{"output": "no", "label.short": "pass", "label_for.short": "old"}])
    assert (found["stale"], found["labelled"], found["ok"]) == (1, 0, False)


def test_the_terminal_shows_the_reasoning_of_a_false_pass_and_warns_of_doubtful_labels(tmp_path, model_server, capsys):
    model_server.script = lambda seen: "Brevity is a kind of courtesy.\nYES"
    case = {"output": "Go away", "label.polite": "fail", "label_note.polite": "Rude"}
    status, text = printed(capsys, write(tmp_path, [SHORT, POLITE], [case]))
    assert status == 1
    assert "False pass  1 (polite)\n  Your note: Rude\n  polite (pass): Brevity is a kind of courtesy. YES" in text
    assert "fair sample" not in text
    path = write(tmp_path, [SHORT, POLITE], [case | {"label_queue.polite": "doubtful"}])
    assert "no fair sample" in printed(capsys, path)[1]
    assert by_name(json.loads(printed(capsys, path, "--json")[1]))["polite"]["doubtful_labels"] == 1


def test_a_label_for_no_check_is_refused(tmp_path):
    with pytest.raises(workbench.WorkbenchError, match="shrot"):
        calibrated(tmp_path, [SHORT], [{"output": "no", "label.shrot": "pass"}])


def test_a_true_pass_rate_needs_a_random_sample(tmp_path, capsys):
    cases = [{"output": "no", "label": label} for label in ["pass", "fail"] * 15] + [{"output": "no"}] * 30
    path = write(tmp_path, [SHORT], cases)
    assert json.loads(printed(capsys, path, "--json")[1])["true_pass_rate"] is None
    rate = json.loads(printed(capsys, path, "--json", "--random-sample")[1])["true_pass_rate"]
    assert rate["low"] < rate["estimate"] == 0.5 < rate["high"] < 1
