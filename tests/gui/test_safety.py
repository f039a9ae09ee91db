import json
import shutil
from dataclasses import replace

import pytest

from tests.gui import gestures as do
from tests.projects import SAME, case, write_project
from workbench.document import edits


@pytest.fixture
def path(window, tmp_path):
    (tmp_path / "cases.jsonl").write_text(json.dumps(case("a")) + "\n")
    path = write_project(tmp_path, SAME, "cases.jsonl")
    window.files.open(path)
    return path


def describe(window, text):
    window.session.edit("Describe", lambda project: replace(project, description=text))


def pull(path):
    path.write_text(path.read_text() + "description: theirs\n")


def test_a_change_on_disk_is_reloaded_and_other_edits_stay(window, path):
    pull(path)
    do.wait_until(lambda: window.session.project.description == "theirs")
    assert not window.isWindowModified()
    describe(window, "mine")
    (path.parent / "cases.jsonl").write_text('{"output": "pulled"}\n')
    with do.answering():
        window.safety.look_at_disk()
    assert window.session.project.case_files["cases.jsonl"] == ({"output": "pulled"},)
    assert window.session.project.description == "mine"
    assert window.isWindowModified()


@pytest.mark.parametrize(
    ("answers", "kept"),
    [
        (["Reload"], "theirs"),
        (["Keep Mine"], "mine"),
        (["Later", "Cancel"], "theirs"),
        (["Later", "Overwrite"], "mine"),
    ],
)
def test_a_file_edited_on_both_sides_is_never_overwritten_unasked(window, path, answers, kept):
    describe(window, "mine")
    pull(path)
    with do.answering(*answers):
        window.safety.look_at_disk()
        window.safety.look_at_disk()
        window.files.save()
    assert f"description: {kept}" in path.read_text()


def test_a_file_with_merge_marks_leaves_the_project_open_and_is_not_overwritten(window, path):
    path.write_text("<<<<<<< HEAD\n" + path.read_text())
    window.safety.look_at_disk()
    assert "not reloaded" in window.statusBar().currentMessage()
    assert "main" in window.session.project.graphs
    with do.answering("Cancel"):
        assert not window.files.save()


@pytest.mark.parametrize("pulled", [False, True])
def test_unsaved_work_comes_back_after_a_crash(window, path, pulled):
    window.safety._poll.stop()
    describe(window, "mine")
    window.session.edit("Cases", lambda project: edits.set_cases(project, "suite", ({"output": "typed"},)))
    edited = window.session.project
    do.wait_until(window.safety.copy.exists)
    assert not window.safety.recover()
    shutil.copy(window.safety.copy, window.safety.copy.with_name("of-a-dead-window.json"))
    with do.answering("Discard"):
        window.files.new()
    assert not window.safety.copy.exists()
    if pulled:
        pull(path)
    with do.answering("Restore", *["Overwrite"] * pulled):
        assert window.safety.recover()
        assert window.session.project == edited
        assert window.files.save()
    assert "typed" in (path.parent / "cases.jsonl").read_text()
    assert not list(window.safety.copy.parent.glob("*.json"))


def test_an_unexpected_exception_is_shown_and_the_work_is_kept(window, path):
    describe(window, "mine")
    with do.answering("OK") as said:
        window.safety.on_exception(KeyError, KeyError("surprise"), None)
        do.wait_until(lambda: said)
    assert "surprise" in said[0]
    do.wait_until(window.safety.copy.exists)
    assert window.session.project.description == "mine"
