"""YAML as editors and clipboards leave it."""

import random
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest

import workbench
from workbench.cases.files import read_cases
from workbench.checks.expressions.states import read_states
from workbench.document.errors import FileError
from workbench.document.project_file import load_project, parse_project, project_text
from workbench.document.yaml_reader import YamlError, read_yaml
from workbench.document.yaml_writer import inline
from workbench.workspace.problems import project_problems

PATH = Path("a.workbench.yaml")
PROJECT = """\
format: 1
graphs:
  g:
    nodes:
      size:
        type: length
        in:
          value: output
      out: {type: output, in: {value: size}}
suites:
  s:
    validator: g
    min_pass_rate: 0.5
    cases:
      - output: a
      - id: b
        output:
          name: Al
"""


@pytest.mark.parametrize(
    ("block", "text"),
    [("|\n \n  hello\n", "\nhello\n"), (">-\n \n\n  \n    a\n    b\n", "\n\n\na b"), ("|\n \n  \nmodels: {}\n", "")],
)
def test_a_block_may_open_with_blank_lines_that_hold_spaces(block, text):
    source = f"format: 1\ndescription: {block}"
    project = parse_project(source, PATH)
    assert project.description == text
    assert parse_project(project_text(replace(project, description="new"), source), PATH).description == "new"


def test_a_blank_line_deeper_than_its_block_is_named():
    with pytest.raises(FileError, match=r":4:.*blank line above"):
        parse_project("format: 1\ndescription: |\n    \n  hello\n", PATH)


@pytest.mark.parametrize(("space", "name"), [("\u00a0", "no-break space"), ("\u3000", "ideographic space")])
def test_an_odd_space_in_place_of_any_space_is_named(space, name):
    for at in (at for at, character in enumerate(PROJECT) if character == " "):
        with pytest.raises(FileError, match=name):
            parse_project(PROJECT[:at] + space + PROJECT[at + 1 :], PATH)


@pytest.mark.parametrize("text", ["a\u00a0: 1", "a: 5\u00a0", "a: \u00a0true", "a:\u00a0\n  b: 1"])
def test_an_odd_space_beside_a_key_or_a_number_is_named(text):
    with pytest.raises(YamlError, match="no-break space"):
        read_yaml(text)


def test_odd_spaces_inside_text_are_text():
    text = "a: Prix\u00a0:\u00a05\u00a0€\nb\u00a0c:\n  - Note:\u00a0oui\n'd\u00a0': |\n  \u00a0e\n"
    value = {"a": "Prix\u00a0:\u00a05\u00a0€", "b\u00a0c": ["Note:\u00a0oui"], "d\u00a0": "\u00a0e\n"}
    assert read_yaml(text).value == read_yaml(inline(value)).value == value


def test_a_project_in_utf_16_opens(tmp_path):
    (tmp_path / PATH).write_text(PROJECT, "utf-16")
    assert load_project(tmp_path / PATH) == parse_project(PROJECT, PATH)


def test_any_jumble_of_yaml_is_read_or_refused_with_a_place():
    pieces = [
        *"\n\n\n  :-?|>#'\"[]{},&*!%\t\r\\+2a\u00a0\ufeff\u2028",
        ": ",
        "- ",
        "a: ",
        "|\n",
        "---",
        "...",
        "<<: ",
        "!!",
    ]
    chance, read = random.Random(1), 0
    for _ in range(3000):
        text = "".join(chance.choices(pieces, k=chance.randint(1, 10)))
        with suppress(YamlError):
            read += 0 <= read_yaml(text).start <= len(text)
    assert read > 300


def test_a_file_may_end_at_a_lists_first_dash():
    assert read_yaml("a:\n-").value == {"a": [None]}


@pytest.mark.parametrize("written", ["- output: Order #12 is late", "- {input: a, output: Well, sorry}"])
def test_text_that_lost_its_end_stops_a_run_until_it_is_mended(tmp_path, written):
    graphs = "graphs:\n  g:\n    checks: {it: {type: contains, part: sorry, not: true}}\n"
    project = parse_project(f"format: 1\n{graphs}suites:\n  s:\n    validator: g\n    cases:\n    {written}\n", PATH)
    with pytest.raises(workbench.WorkbenchError, match="in quotes"):
        workbench.run_suite(project, "s")
    mended = replace(project, suites={"s": replace(project.suites["s"], cases=({"output": "Fine"},))})
    assert [len(project_problems(each)) for each in (project, mended)] == [1, 0]

    (path := tmp_path / "cases.yaml").write_text(written, encoding="utf-8")
    with pytest.raises(FileError, match="in quotes"):
        list(read_cases(path))
    with pytest.raises(FileError, match="in quotes"):
        read_states(path)
