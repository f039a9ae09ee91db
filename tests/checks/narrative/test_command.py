import json

import pytest

from workbench.cli.main import run

STATS = {"temporalStats": {"sales": {"trend": "increasing", "mean": 10, "min": 5, "max": 15}}}


@pytest.fixture
def narrative(tmp_path, capsys):
    def call(content, *options):
        (file := tmp_path / "in.json").write_text(content, encoding="utf-8")
        status = run(["narrative", str(file), *options])
        return status, "".join(capsys.readouterr())

    return call


def line(text, **more):
    return json.dumps({"narrative": text, **STATS, **more})


def test_each_input_gets_a_line_and_a_bad_one_loses_no_other(narrative):
    lines = [line("Sales rose.", id="a", valid=False), "{oops", "", line("Sales fell."), line("Hello."), '{"id": "z"}']
    status, out = narrative("\n".join(lines), "--json")
    rows = [json.loads(row) for row in out.splitlines()]
    assert status == 1
    assert [(row["id"], row["valid"], row["status"]) for row in rows] == [
        ("a", True, "valid"),
        (2, None, "error"),
        (4, False, "invalid"),
        (5, True, "unchecked"),
        ("z", None, "error"),
    ]
    assert rows[1]["error"].startswith("Line 2: ")
    assert rows[2]["findings"][0].items() >= {"category": "data_consistency", "start": 0, "end": 10}.items()
    assert rows[2]["issues"] == [rows[2]["findings"][0]["message"]]


def test_one_object_over_several_lines_passes(narrative):
    assert narrative(json.dumps({"narrative": "Sales rose.", **STATS}, indent=2))[0] == 0


def test_nothing_checked_is_no_pass(narrative):
    status, out = narrative(line("Hello."))
    assert status == 1 and "ERROR 1: Nothing was checked" in out


def test_outcomes_are_printed_in_the_words_of_a_run(narrative):
    _, out = narrative("\n".join([line("Sales rose."), line("Sales fell."), line("Hello."), "{oops"]))
    *shown, totals = [row for row in out.splitlines() if not row.startswith(" ")]
    assert [row.split()[0] for row in shown] == ["PASS", "FAIL", "ERROR", "ERROR"]
    assert totals == "1 passed, 1 failed, 2 errors"


def test_a_table_supplies_the_series(narrative, tmp_path):
    table = tmp_path / "t.csv"
    table.write_text("Date;Sales v2.5\n" + "".join(f"{10 + n}.03.2024;{n},5\n" for n in range(9)))
    assert narrative('{"narrative": "Sales hit 2.5 on March 12."}', "--series", str(table))[0] == 0
    assert narrative('{"narrative": "Sales hit 7.5 on March 12."}', "--series", str(table))[0] == 1


def test_options_reach_the_settings(narrative):
    assert narrative(line("Sales improved."))[0] == 0
    assert narrative(line("Sales improved."), "--lower-is-better", "sales")[0] == 1


@pytest.mark.parametrize("options", [["--alias", "x"], ["--weak-below", "0.9"], ["--model", "nowhere:m"]])
def test_bad_options_stop_it(narrative, options):
    assert narrative(line("Sales rose."), *options)[0] == 2


def test_an_unreadable_reply_from_the_model_is_an_error(narrative, model_server):
    model_server.script = "I would rather not."
    status, out = narrative(line("Sales rose."), "--model", "openai:m", "--json")
    assert (status, json.loads(out)["status"], json.loads(out)["valid"]) == (1, "error", None)
