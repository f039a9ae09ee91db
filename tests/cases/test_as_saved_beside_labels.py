"""Labels, their notes, traces and configs, in forms that were once misread without a word."""

import json
import re
from pathlib import Path

import pytest

import workbench
from workbench.cases.files import read_cases
from workbench.document.errors import WorkbenchError
from workbench.importers import import_file
from workbench.runs.checking import suite_cases
from workbench.workspace.drafts import NewProject


@pytest.mark.parametrize("header", ["Notes", "reviewer_comment", "Failure reason"])
def test_notes_beside_labels_are_not_taken_for_the_question(tmp_path, header):
    path = tmp_path / "logs.csv"
    path.write_text(f"Answer,Verdict,{header}\nSorry.,fail,It should not apologise\nOn Monday.,pass,\n")
    new = NewProject(path, tmp_path / "new.workbench.yaml", "", {})
    first, _ = suite_cases(new.project, new.suite)
    assert (first.input, first.label, first.label_note) == (None, "fail", "It should not apologise")


@pytest.mark.parametrize("header", ["label", "Verdict"])
def test_draft_names_the_cell_that_is_no_label(tmp_path, header):
    path = tmp_path / "logs.csv"
    path.write_text(f"output,{header}\nSorry.,fail\nOn Monday.,pas\nAt nine.,pass\n")
    with pytest.raises(WorkbenchError, match=r'logs\.csv:3.*"pas"'):
        workbench.draft_validator(path, tmp_path / "new.workbench.yaml")


@pytest.mark.parametrize("spelling", [r"\2.0", r'"\2"'])
def test_token_counts_that_went_through_a_table(tmp_path, spelling):
    original = Path(__file__).parent / "traces" / "langsmith-runs.jsonl"
    text, changed = re.subn(r'(_tokens": ?)(\d+)', r"\1" + spelling, original.read_text("utf-8"))
    (tmp_path / "runs.jsonl").write_text(text, "utf-8")
    cases = list(read_cases(tmp_path / "runs.jsonl"))
    assert changed
    assert cases[0].metadata["input_tokens"] > 0
    assert [case.metadata for case in cases] == [case.metadata for case in read_cases(original)]


@pytest.mark.parametrize(("mode", "refused"), [("exact", 0), (None, 0), ("Exact", 2), ("strict", 2)])
def test_a_misspelt_mode_does_not_weaken_an_assertion(tmp_path, mode, refused):
    assertions = [
        {"type": "trajectory:tool-sequence", "value": {"steps": ["find"], "mode": mode}},
        {"type": "trajectory:tool-args-match", "value": {"name": "find", "args": {"id": 1}, "mode": mode}},
    ]
    path = tmp_path / "promptfooconfig.json"
    path.write_text(json.dumps({"prompts": ["Hi"], "providers": ["echo"], "tests": [{"assert": assertions}]}))
    assert import_file(path).placeholders == refused
