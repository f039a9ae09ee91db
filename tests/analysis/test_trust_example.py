"""The figures that the trust guide quotes."""

import json
import shutil

import pytest

from tests.projects import EXAMPLES, command


def calibrated(folder, threshold):
    shutil.copy(EXAMPLES / "trust-support.jsonl", folder)
    project = folder / "trust.workbench.yaml"
    text = (EXAMPLES / project.name).read_text(encoding="utf-8")
    project.write_text(text.replace("threshold: 0.75", f"threshold: {threshold}"), encoding="utf-8")
    return json.loads(command("calibrate", project, "--suite", "support", "--json").stdout)


def test_the_first_threshold_fails_good_replies(tmp_path):
    found = calibrated(tmp_path, 0.75)
    assert (round(found["kappa"], 2), found["false_failures"], found["false_passes"]) == (0.39, 12, 6)


def test_the_fitted_threshold_overstates_quality_and_the_labels_correct_it(tmp_path):
    found = calibrated(tmp_path, 0.5)
    assert found["false_failures"] == 0
    rate = found["true_pass_rate"]
    assert [rate[key] for key in ("raw", "estimate", "low", "high")] == pytest.approx(
        [0.81, 0.68, 0.56, 0.78], abs=0.005
    )
