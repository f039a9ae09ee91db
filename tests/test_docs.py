"""The manual against the product."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from tests.projects import EXAMPLES, ROOT, case, write_project
from workbench.checks.narrative import read_data, validate
from workbench.cli.main import COMMANDS

DOCS = ROOT / "docs"
PAGES = sorted([*ROOT.glob("*.md"), *DOCS.rglob("*.md"), *ROOT.glob("benchmarks/**/*.md")])


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def python_examples():
    return re.findall(r"(?s)```python\n(.*?)```", (DOCS / "reference" / "python.md").read_text(encoding="utf-8"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_relative_links_resolve(page):
    broken = []
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert not broken


def test_every_command_is_listed():
    assert set(re.findall(r"(?m)^\| `(\w+) [A-Z]", prose(DOCS / "reference" / "running.md"))) == set(COMMANDS)


def test_the_narratives_with_several_readings_end_as_the_page_says():
    page = (DOCS / "reference" / "narrative.md").read_text(encoding="utf-8")
    section = page.split("### Sentences with several readings")[1].split("\n#")[0]
    data = read_data(json.loads(re.search(r"(?s)```json\n(.*?)```", section)[1]))
    statuses = dict(re.findall(r'(?m)^\| "(.*?)" \| `(\w+)`', section))
    assert statuses
    assert {text: validate(text, data).status for text in statuses} == statuses


def test_the_modules_that_the_architecture_names_exist():
    package = ROOT / "workbench"
    names = re.findall(r"`(\w+(?:\.\w+)+)`", prose(DOCS / "architecture.md"))
    paths = [package.joinpath(*name.split(".")) for name in names if not name.endswith((".py", ".sqlite"))]
    modules = [path for path in paths if (package / path.relative_to(package).parts[0]).is_dir()]
    assert modules
    assert [path for path in modules if not path.is_dir() and not path.with_suffix(".py").exists()] == []


def test_the_python_example_prints_what_it_says(tmp_path, monkeypatch, capsys):
    shutil.copytree(EXAMPLES, tmp_path / "graphs", ignore=shutil.ignore_patterns(".workbench"))
    monkeypatch.chdir(tmp_path)
    example = python_examples()[0]
    exec(example, {})
    assert f"print(result)  # {capsys.readouterr().out}" in example


def test_a_node_type_takes_one_file(tmp_path):
    package = shutil.copytree(ROOT / "workbench", tmp_path / "workbench", ignore=shutil.ignore_patterns("gui"))
    (package / "nodes" / "families" / "shouting.py").write_text(python_examples()[1], encoding="utf-8")
    nodes = "calm: {type: calm, in: {text: got}}\ncheck: {type: output, in: {value: calm}}"
    line = [sys.executable, "-m", "workbench", "run", write_project(tmp_path, nodes, [case("Hi."), case("Hi!!!")])]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, encoding="utf-8", check=False)
    assert "It has 3 exclamation marks" in done.stdout
    assert "1 passed, 1 failed" in done.stdout
