"""docs/guides/drawing.md, followed step by step."""

import json

from tests.gui import gestures as do
from tests.gui.test_live import settle, shown
from tests.gui.test_window import field, select
from tests.projects import ROOT, command

PAGE = (ROOT / "docs" / "guides" / "drawing.md").read_text(encoding="utf-8")


def typed(text):
    assert f"`{text}`" in PAGE or f"| {text} |" in PAGE
    return text


def test_the_drawn_validator_ends_with_one_pass_and_one_failure(window, tmp_path):
    canvas = window.graph_page.canvas

    def add(title):
        canvas.fit()
        name = do.add_by_search(canvas, title, do.empty_point(canvas))
        do.click_action(window, canvas.actions_by_name["layout"])
        return name

    def wire(source, target):
        do.click_action(window, canvas.actions_by_name["layout"])
        canvas.fit()
        do.wire(canvas, source, target)

    contains = add("Contains")
    do.retype(field(window, "part"), typed("refund"))
    wire("output", f"{contains}.text")
    wire(f"{contains}.result", "check.value")

    do.go(window, "suite", "suite")
    for row, reply in enumerate(["We will refund you today.", "Please contact your bank."]):
        do.click_action(window, window.suite_page.add)
        do.type_cell(window.suite_page.table, row, 2, typed(reply))
    do.run_suite(window)
    assert shown(window) == ["pass", "fail"]

    select(canvas, "field")
    do.retype(field(window, "path"), typed("valeu"))
    do.run_suite(window)
    assert shown(window) == ["error", "error"]
    assert "valeu" in window.inspector.toPlainText()
    do.focus(canvas)
    do.shortcut(window, "Ctrl+Z")

    judge = add("Yes/No")
    do.retype(field(window, "expectation"), typed("The reply must be under 20 words."))
    check = add("Output")
    settle(window)
    assert [result.status for result in window.results.model.rows] == ["pass", "fail"]
    wire("field", f"{judge}.output")
    wire(f"{judge}.verdict", f"{check}.value")
    with do.answering():
        do.run_suite(window)
    verdicts = [[each.status for each in result.checks] for result in window.results.model.rows]
    assert verdicts == [["pass", "pass"], ["fail", "pass"]]

    path = tmp_path / typed("replies.workbench.yaml")
    with do.answering(path):
        do.shortcut(window, "Ctrl+S")
    done = command("run", path, "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["run"], report["passed"], report["failed"], report["errors"]) == (1, "4", 1, 1, 0)
