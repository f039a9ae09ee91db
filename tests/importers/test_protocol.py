"""A new importer is one file, which every face finds."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.importers.rivet.test_import import write
from workbench import api, importers
from workbench.cli.main import run
from workbench.document.errors import FileError
from workbench.gui.project_files import open_filter
from workbench.workspace.editing import Workspace

TINY = """
from workbench.document.model import Graph, Node, Project, Suite, Wire
from workbench.importers import Imported, Note

TOOL = "Tiny"
PATTERNS = ("*.tiny",)


def recognises(path):
    return path.suffix == ".tiny"


def convert(path):
    nodes = {
        "output": Node("input"),
        "found": Node("contains", {"part": "moon"}, wires={"text": Wire("output")}),
        "on topic": Node("output", wires={"value": Wire("found")}),
    }
    cases = tuple({"output": line} for line in path.read_text().splitlines())
    project = Project({"lines": Graph(nodes)}, {"lines": Suite("lines", cases=cases)})
    return Imported(project, [Note("Guesses", "Each line is an output.", suite="lines")], 1, 0, "rules")
"""


@pytest.fixture
def file(tmp_path, monkeypatch):
    folder = tmp_path / "more"
    folder.mkdir()
    (folder / "tiny.py").write_text(TINY)
    monkeypatch.setattr(importers, "__path__", [*importers.__path__, str(folder)])
    path = tmp_path / "answers.tiny"
    path.write_text("the moon\nthe sun\n")
    yield path
    sys.modules.pop("workbench.importers.tiny", None)


def test_it_is_loaded_run_and_converted(file, capsys):
    saved = file.with_name("answers.workbench.yaml")
    assert run(["import", str(file), "-o", str(saved)]) == 0
    said = capsys.readouterr().out
    assert "Guesses (1)" in said
    assert "1 of 1 rules were converted" in said
    for path in file, saved:
        assert [case.status for case in api.run_suite(api.load(path), "lines").cases] == ["pass", "fail"]
    assert run(["run", str(file)]) == 1


def test_it_is_offered_opened_and_never_written_to(file):
    assert "Rivet or Tiny projects (*.workbench.yaml *.yaml *.yml *.json *.rivet-project *.tiny)" in open_filter()
    workspace = Workspace()
    project = workspace.open(file)
    assert list(workspace.imported.by_topic()) == ["Guesses"]
    with pytest.raises(FileError, match="Tiny file is never written to"):
        workspace.save(project, file)


def test_a_renamed_file_is_still_imported(tmp_path):
    renamed = write(tmp_path, {}, []).rename(tmp_path / "download.txt")
    assert importers.import_file(renamed).project.graphs


def test_finding_importers_loads_no_converter():
    code = (
        "import sys, workbench.importers as found; before = set(sys.modules); found.all_importers();"
        "print(*(name for name in set(sys.modules) - before if name.startswith('workbench')))"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {name.rpartition(".")[0] for name in loaded} == {"workbench.importers"}


def test_no_other_folder_names_a_tool_that_is_imported():
    own = Path(importers.__file__).parent
    others = [path for path in own.parent.rglob("*.py") if own not in path.parents]
    assert [path.name for path in others if "rivet" in path.read_text(encoding="utf-8").lower()] == []
