import json

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QWidget

from tests.gui import gestures as do
from tests.model_server import Answer
from tests.projects import JUDGED, SAME, case, command, write_project
from workbench.document.project_file import load_project


@pytest.fixture
def canvas(window):
    return window.graph_page.canvas


def field(window, name):
    return window.settings.widget().findChild(QWidget, name)


def select(canvas, name):
    canvas.fit()
    do.click_node(canvas, name)


def shown(window, column):
    model = window.results.model
    return [model.index(row, column).data() for row in range(model.rowCount())]


def test_a_validator_built_by_hand_gives_the_same_verdicts_on_the_command_line(window, canvas, tmp_path):
    canvas.fit()
    got, want, same = (do.add_by_search(canvas, text, do.empty_point(canvas)) for text in ("field", "field", "compare"))
    do.click_action(window, canvas.actions_by_name["layout"])
    for source, target in (
        ("output", f"{got}.from"),
        ("expectedOutput", f"{want}.from"),
        (got, f"{same}.actual"),
        (want, f"{same}.expected"),
        (same, "check.value"),
    ):
        canvas.fit()
        do.wire(canvas, source, target)

    do.go(window, "suite", "suite")
    for row, texts in enumerate([("Paris", "Paris"), ("Lyon", "Rome"), ('{"city": "Oslo"}', "Oslo")]):
        do.click_action(window, window.suite_page.add)
        for column, text in enumerate(texts, 2):
            do.type_cell(window.suite_page.table, row, column, text)
    do.run_suite(window)
    assert shown(window, 1) == ["pass", "fail", "error"]
    assert [count.text() for count in window.run_bar.counts.values()] == ["✓ 1 passed", "✕ 1 failed", "! 1 error"]

    do.click_index(window.results.table, window.results.model.index(1, 0))
    select(canvas, got)
    about_node = window.inspector.toPlainText().partition("The case")[0]
    assert about_node.partition("Out")[2].split()[:2] == ["value", "Lyon"]

    path = tmp_path / "cities.workbench.yaml"
    with do.answering(path):
        do.shortcut(window, "Ctrl+S")
    assert not window.isWindowModified()
    done = command("run", path, "--json")
    assert done.returncode != 0
    verdicts = [(item["id"], item["status"]) for item in json.loads(done.stdout)["cases"]]
    assert verdicts == list(zip(shown(window, 0), shown(window, 1), strict=True))


def test_the_form_edits_refuses_and_follows_undo(window, canvas, tmp_path):
    window.files.open(write_project(tmp_path, SAME, []))
    select(canvas, "same")

    def settings():
        return window.session.project.graphs["main"].nodes["same"].settings

    do.retype(field(window, "tolerance"), "0.25")
    assert settings() == {"tolerance": 0.25}
    QTest.keyClicks(field(window, "tolerance"), "x")
    assert settings() == {"tolerance": 0.25}
    assert "Type a number" in field(window, "tolerance").parent().fault.text()
    QTest.mouseClick(field(window, "ignore_case"), do.LEFT, pos=QPoint(8, 8))
    assert settings() == {"tolerance": 0.25, "ignore_case": True}

    do.focus(canvas)
    do.shortcut(window, "Ctrl+Z")
    assert not field(window, "ignore_case").isChecked()
    do.shortcut(window, "Ctrl+Z")
    assert settings() == {}
    assert float(field(window, "tolerance").text()) == 0

    do.retype(field(window, "name"), "equal")
    QTest.keyClick(field(window, "name"), Qt.Key.Key_Return)
    assert window.session.project.graphs["main"].nodes["check"].wires["value"].node == "equal"
    assert canvas.selected() == ["equal"]


def test_results_filter_and_sort(window, tmp_path):
    cases = [case("a", "a"), {"output": {"other": 1}, "expected": "a"}, case("zebra", "a"), case("b", "b")]
    window.files.open(write_project(tmp_path, SAME, cases))
    do.run_suite(window)
    buttons = {button.text(): button for button in window.results.filters.buttons()}
    for name, ids in {"Failed": ["3"], "Errors": ["2"], "Passed": ["1", "4"], "All": ["1", "2", "3", "4"]}.items():
        do.click(buttons[name])
        assert shown(window, 0) == ids

    header = window.results.table.horizontalHeader()
    for order in ["fail", "error", "pass", "pass"], ["pass", "pass", "error", "fail"]:
        QTest.mouseClick(header.viewport(), do.LEFT, pos=QPoint(header.sectionViewportPosition(1) + 20, 8))
        assert shown(window, 1) == order
        assert shown(window, 0)[window.results.table.currentIndex().row()] == window.focus.review.result.id == "2"
    do.retype(window.results.search, "ZEBRA")
    assert shown(window, 0) == ["3"]


def test_stop_keeps_the_finished_cases_and_passes_no_other(window, model_server, tmp_path):
    model_server.script = lambda seen: Answer(hang=True) if "tortoise" in seen.prompt else "YES"
    window.files.open(write_project(tmp_path, JUDGED, [case("hare"), case("tortoise")]))
    do.click_action(window, window.commands.run_suite)
    do.wait_until(lambda: shown(window, 1) == ["pass"] and len(model_server.requests) == 2)
    assert not window.commands.run_suite.isEnabled()
    do.click_action(window, window.commands.stop)
    do.wait_for_run(window)
    assert str(window.runner.tally) == "1 passed, 1 not run of 2"
    assert window.commands.run_suite.isEnabled()
    assert not window.commands.stop.isEnabled()


def test_a_problem_leads_to_its_node(window, canvas, tmp_path):
    window.files.open(write_project(tmp_path, SAME + "loose: {type: not}\n", [case("a")]))
    do.go(window, "suite", "suite")
    do.shortcut(window, "Ctrl+7")
    do.wait_until(lambda: any(problem.node == "loose" for problem in window.session.problems))
    row = [problem.node for problem in window.session.problems].index("loose")
    do.click_index(window.problems.list, window.problems.list.model().index(row, 0))
    assert canvas.isVisible()
    assert canvas.selected() == ["loose"]
    assert field(window, "name").text() == "loose"


def test_a_subgraph_opens_with_its_values_and_back_returns_to_the_caller(window, canvas, tmp_path):
    outer = "call: {type: subgraph, graph: inner, in: {word: got}}\ncheck: {type: output, in: {value: call}}"
    inner = (
        "word: {type: input}\nhas: {type: contains, part: x, in: {text: word}}\nok: {type: output, in: {value: has}}"
    )
    window.files.open(write_project(tmp_path, outer, [case("fox")], graphs={"inner": inner}))
    do.run_suite(window)
    canvas.fit()
    do.double_click_node(canvas, "call")
    assert window.session.place == ("graph", "inner")
    select(canvas, "word")
    assert "fox" in window.inspector.toPlainText().partition("The case")[0]
    do.click_action(window, window.graph_page.back)
    assert window.session.place == ("graph", "main")
    assert canvas.selected() == ["call"]
    assert not window.graph_page.back.isVisible()


@pytest.mark.parametrize(
    ("answer", "closed", "saved"), [("Save", True, True), ("Discard", True, False), ("Cancel", False, False)]
)
def test_closing_asks_about_unsaved_changes(window, canvas, tmp_path, answer, closed, saved):
    path = write_project(tmp_path, SAME, [])
    with do.answering(path):
        do.shortcut(window, "Ctrl+O")
    select(canvas, "same")
    do.retype(field(window, "name"), "still being typed")
    with do.answering(answer) as said:
        do.shortcut(window, "Ctrl+Q")
    assert said == ["Save the changes to test?"]
    assert window.isVisible() is not closed
    assert ("still being typed" in load_project(path).graphs["main"].nodes) is saved


def test_markup_is_shown_as_text(window, canvas, tmp_path):
    markup = "<b>R&amp;D</b>"
    nodes = SAME.replace("check:", f'"{markup}":')
    window.files.open(write_project(tmp_path, nodes, [{"id": markup, **case(f"<i>{markup}</i>", "plain")}]))
    do.run_suite(window)
    select(canvas, markup)
    text = window.inspector.toPlainText()
    assert f"Case {markup}" in text
    assert f"<i>{markup}</i>" in text
    assert "<b>" not in window.results.model.index(0, 0).data(Qt.ItemDataRole.ToolTipRole)
    labels = [label for label in window.findChildren(QLabel) if "<b>" in label.text()]
    assert labels
    assert {label.textFormat() for label in labels} == {Qt.TextFormat.PlainText}
    assert not [widget for widget in window.findChildren(QWidget) if markup in widget.toolTip()]
