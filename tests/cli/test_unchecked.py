"""Ways in which a run might pass without checking what was asked."""

import json

import pytest

from tests.projects import SAME, case, check, write_project
from workbench.checks.expressions.states import read_states
from workbench.cli.main import run

CASES = [case("a", "a") | {"id": "a", "tags": ["smoke"]}]


@pytest.fixture
def project(tmp_path):
    path = write_project(tmp_path, SAME, CASES)
    path.write_text(f"{path.read_text()}  second: {{validator: main, cases: {json.dumps(CASES)}}}\n")
    return str(path)


@pytest.mark.parametrize(("option", "right"), [("--case", "a"), ("--tag", "Smoke")])
def test_a_mistyped_name_beside_a_right_one_is_refused(project, capsys, option, right):
    assert run(["run", project, option, right]) == 0
    assert run(["run", project, option, right, option, "typo"]) == 2
    assert '"typo"' in capsys.readouterr().err


def test_a_rerun_does_not_drop_a_named_case(project, capsys):
    with pytest.raises(SystemExit):
        run(["run", project, "--rerun", "failed", "--case", "a"])
    assert "not allowed with" in capsys.readouterr().err


def test_a_failed_case_that_is_gone_is_not_replaced_by_another_after_a_rerun(tmp_path, capsys):
    nodes = "ok: {type: contains, part: ok, in: {text: got}}\ncheck: {type: output, in: {value: ok}}"
    path = str(write_project(tmp_path, nodes, [{"output": "ok"}, {"output": "bad"}]))
    assert run(["run", path]) == run(["run", path, "--rerun", "failed"]) == 1
    write_project(tmp_path, nodes, [{"output": "ok"}])
    capsys.readouterr()
    assert run(["run", path, "--rerun", "failed"]) != 0
    assert "no longer in the project" in "".join(capsys.readouterr())


def test_only_a_run_of_this_project_is_judged_again(project, tmp_path, capsys):
    assert run(["run", project]) == 0
    assert run(["run", project, "--rejudge", "last"]) == 0
    assert run(["run", project, "--rejudge", ""]) == 2
    other = (tmp_path / "test.workbench.yaml").rename(tmp_path / "other.workbench.yaml")
    assert run(["run", str(other), "--rejudge", "1"]) == 2
    assert 'not of "other"' in capsys.readouterr().err


def test_agents_that_give_null_do_not_agree(tmp_path):
    agent = "none: {type: constant, value: null}\nreply: {type: output, kind: any, in: {value: none}}"
    nodes = """
    ask: {type: crosscheck, agents: [a, b], in: {prompt: got}}
    check: {type: output, in: {value: ask.consensus}}
    """
    result = check(tmp_path, nodes, graphs={"a": agent, "b": agent})
    assert result.status == "error"
    assert "no reply" in result.reason


def test_a_case_cannot_turn_its_line_backwards(tmp_path, capsys):
    assert run(["run", str(write_project(tmp_path, SAME, [case("a", "b") | {"id": "x\u202ey"}]))]) == 1
    assert "x\\u202ey" in capsys.readouterr().out


@pytest.mark.parametrize("title", ["", "Stock, by day\n"])
def test_decimal_commas_are_not_taken_for_the_separator(tmp_path, title):
    (path := tmp_path / "states.csv").write_text(f"{title}a;b\n1,5;2,5\n3,5;4,5\n")
    assert read_states(path) == [{"a": "1,5", "b": "2,5"}, {"a": "3,5", "b": "4,5"}]
