"""Ranking variants and runs, naming runs, and passing a comparison on."""

import json
import shutil
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from tests.model_server import Answer
from tests.reports.test_reports import Page
from workbench.cli.main import run as main

MARKUP = "<script>x</script> ``` | [a](b)\n# ![i](x.png)"
VARIANTS = {
    "terse": {"target": {"prompt": "Terse: {{input}}"}, "models": {"writer": "openai:gpt-4o-mini"}},
    "kind <b>|*x*": {"target": {"prompt": f"Kind {MARKUP} {{{{input}}}}"}, "models": {"writer": "openai:gpt-4o"}},
}


def write(folder, cases, variants=None, part="please", judge=None):
    checks = {"polite": {"type": "contains", "part": part}}
    if judge:
        checks["good"] = {"type": "rubric", "criteria": "It helps."}
    suite = {"validator": "bot", "cases": cases} | ({"variants": variants} if variants else {})
    project = {"format": 1, "graphs": {"bot": {"checks": checks}}, "suites": {"bot": suite}}
    path = folder / "bot.workbench.yaml"
    path.write_text(json.dumps(project | ({"models": {"judge": judge}} if judge else {})), encoding="utf-8")
    return path


def questions(count=12):
    return [{"id": f"q{number}", "input": f"Question {number}"} for number in range(count)]


def recorded(passes, count=12):
    return [case | {"output": "please" if at < passes else "no"} for at, case in enumerate(questions(count))]


def reply(seen):
    if "It helps." in seen.prompt:
        return "4"
    return f"please {MARKUP}" if "Kind" in seen.prompt else "no"


@pytest.fixture
def cli(capfd):
    def call(*arguments):
        code = main(list(map(str, arguments)))
        return code, "".join(capfd.readouterr())

    return call


def ranking(cli, path, *runs):
    code, text = cli("compare", path, *runs, "--json")
    assert code == 0, text
    return json.loads(text)["rankings"][0]


def test_variants_are_ranked_with_their_costs_apart_and_the_cache_flatters_none(tmp_path, model_server, cli):
    model_server.script = reply
    path = write(tmp_path, questions(), VARIANTS, judge="openai:gpt-4.1")
    assert '"kind <b>|*x*" wins.' in cli("run", path)[1]
    best, other = ranking(cli, path, "last")["contenders"]
    assert (best["target"]["models"], best["judge"]["models"]) == (["openai:gpt-4o"], ["openai:gpt-4.1"])
    assert best["target"]["usage"]["calls"] == best["judge"]["usage"]["calls"] == 12
    assert best["target"]["usage"]["cost"] > other["target"]["usage"]["cost"] > 0
    assert (other["behind"]["difference"], other["prompt"], other["checks"]["good"]["mean"]) == (
        1,
        "Terse: {{input}}",
        4,
    )

    cli("run", path)
    first, again = ([line for line in cli("compare", path, run)[1].splitlines() if "Per 1,000" in line] for run in "12")
    assert first[0].split() == again[0].split()


def test_exports_hold_the_prompts_and_outputs_as_text(tmp_path, model_server, cli):
    model_server.script = reply
    path, page, notes = write(tmp_path, questions(), VARIANTS), tmp_path / "a.html", tmp_path / "a.md"
    for command in ["run", path, "--note", MARKUP], ["compare", path, "last"]:
        cli(*command, "--html", page, "--markdown", notes)
        html, markdown = (
            Page(page.read_text("utf-8")),
            Page(MarkdownIt().enable("table").render(notes.read_text("utf-8"))),
        )
        for shown in html, markdown:
            for text in "Terse: {{input}}", f"please {MARKUP}", "wins.", "They differ on 12 of 12 cases":
                assert " ".join(text.split()) in shown.text
            assert not {"script", "img", "em"} & {tag for tag, _ in shown.tags}
        assert "Quality against cost" in html.text
        page.unlink()
        notes.unlink()
    assert cli("compare", path, "last", "--html", path)[0] == 2


def test_an_outage_and_a_stopped_run_name_no_winner(tmp_path, model_server, cli):
    model_server.script = lambda seen: "please" if "Kind" in seen.prompt else Answer(status=400)
    path = write(tmp_path, questions(), VARIANTS)
    cli("run", path)
    found = ranking(cli, path, "last")
    assert (found["finding"], found["winner"]) == ("errors", None)
    assert '"terse" ended in an error on 12 of 12 cases' in found["summary"]

    model_server.script = reply
    cli("run", path, "--no-cache", "--max-cost", "0.0002", "--concurrency", 1)
    assert ranking(cli, path, "last")["finding"] == "stopped"


def test_runs_are_ranked_on_the_cases_they_share_under_one_validator(tmp_path, cli):
    for cases in recorded(12), recorded(2)[::-1], recorded(1, count=14), recorded(11):
        cli("run", path := write(tmp_path, cases))
    found = ranking(cli, path, 1, 2, 3)
    assert found["winner"] == "Run 1"
    assert "only the 12 of 14 cases" in found["summary"]
    assert [case["id"] for case in found["cases"] if not case["differs"]] == ["q0"]
    assert ranking(cli, path, 1, 2, 4)["cases_needed"] > 12

    cli("run", write(tmp_path, recorded(12), part="thanks"))
    assert "different validators" in ranking(cli, path, 1, 2, 5)["summary"]
    code, text = cli("compare", path, 1, 2)
    assert (code, '"Run 1" wins.' in text, "10 broken" in text) == (1, True, True)
    assert cli("compare", path, 1, 1)[0] == 0
    assert "no variants" in cli("compare", path, 1)[1]


def test_cases_that_were_edited_between_runs_are_counted(tmp_path, cli):
    for expected in "one", "two":
        cli("run", path := write(tmp_path, [recorded(1)[0] | {"expected": expected}, *recorded(5)[1:]]))
    assert "changed between the runs in 1 of the cases" in cli("compare", path, 1, 2)[1]


def test_a_graph_shows_what_it_asked(tmp_path, model_server, cli):
    path = write(tmp_path, questions(2), VARIANTS | {"drawn": {"target": {"graph": "ask"}}})
    nodes = {
        "value": {"type": "input"},
        "chat": {"type": "chat", "model": "writer", "in": {"prompt": "value"}},
        "output": {"type": "output", "in": {"value": "chat"}},
    }
    project = json.loads(path.read_text("utf-8")) | {"models": {"writer": "openai:gpt-4o"}}
    project["graphs"]["ask"] = {"nodes": nodes}
    path.write_text(json.dumps(project), encoding="utf-8")
    code, text = cli("run", path)
    assert code == 1, text
    prompts = {one["name"]: one["prompt"] for one in ranking(cli, path, "last")["contenders"]}
    assert prompts["drawn"].startswith("graph: ask")
    assert "Question 0" in prompts["drawn"]


def test_the_gate_passes_over_a_variant_that_was_left_out_or_deleted(tmp_path, model_server, cli):
    model_server.script = reply
    cli("run", path := write(tmp_path, questions(2), VARIANTS))
    assert cli("run", path, "--variant", "terse", "--baseline", 1)[0] == 0
    code, text = cli("run", write(tmp_path, questions(2), {"terse": VARIANTS["terse"]}), "--baseline", 1)
    assert (code, "2 removed" in text) == (0, True)


def test_runs_with_different_judges_say_so(tmp_path, model_server, cli):
    model_server.script = "4"
    for judge in "openai:a", "openai:b":
        cli("run", path := write(tmp_path, recorded(3), judge=judge))
    assert "No winner: the runs had different judges." in cli("compare", path, 1, 2)[1]


def test_a_name_works_wherever_an_id_does(tmp_path, cli):
    path = write(tmp_path, recorded(12))
    assert cli("run", path, "--name", " Shipped  one", "--note", "Since March.")[0] == 0
    for taken in "shipped one", "7", "Run 2", "Last":
        assert cli("run", path, "--name", taken)[0] == 2
    assert cli("run", path, "--baseline", "shipped one", "--name", "next")[0] == 0
    assert cli("run", path, "--rejudge", "next")[0] == 0
    assert cli("runs", path, "--rename", "last", "next")[0] == 2
    listed = cli("runs", path, "--rename", 3, "4.1", "--delete", "NEXT")[1]
    assert [word in listed for word in ('"Shipped one"', "Since March.", '"4.1"', "next")] == [True, True, True, False]
    assert "Too close to call." in cli("compare", path, "shipped one", "4.1")[1]


def test_a_run_of_the_first_release_takes_a_name(tmp_path, cli):
    folder = shutil.copytree(Path(__file__).parents[1] / "stored" / "format1", tmp_path / "kept")
    where = folder / "kept.workbench.yaml", "--store", folder / "store"
    before = cli("runs", *where)[1]
    assert '"old"' in cli("runs", *where, "--rename", 1, "old")[1]
    assert cli("runs", *where, "--rename", "old", "")[1] == before
