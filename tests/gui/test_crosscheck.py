import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.gui import gestures as do
from tests.model_server import Answer
from workbench.gui.project_tree import ProjectTree


@pytest.fixture
def page(window):
    window.findChild(ProjectTree).panel_actions["crosscheck"].trigger()
    return window.panel_frame.page


def add(page, *models):
    adder = page.editors["models"].field.adder
    for model in models:
        do.retype(adder.lineEdit(), model)
        QTest.keyClick(adder, Qt.Key.Key_Return)


def test_from_no_participants_to_a_chosen_answer_and_a_node(window, page, model_server):
    replies = {"a": "It cost $96.", "b": "80 / 0.8 = 100", "c": "<b>$100</b>", "d": Answer(status=401)}
    model_server.script = lambda seen: replies[seen.body["model"]]
    assert "Add two or more" in page.findings.hint.text()
    assert not page.ask.isEnabled()
    add(page, *(f"openai:{name}" for name in replies))
    assert window.session.project.models["a"] == "openai:a"
    assert not model_server.requests

    do.click(page.ask)
    do.wait_until(page.ask.isEnabled)
    found = page.findings
    standings = ["✕ Differs: $96", "✓ Agrees: 100", "✓ Agrees: $100", "⚠ Failed"]
    assert [card.standing.text() for card in found.cards] == standings
    assert [mark.cursor.selectedText() for mark in found.cards[0].text.extraSelections()] == ["$96"]
    assert (found.heading.text(), found.chosen.toPlainText()) == ("Chosen: b", replies["b"])
    assert found.matrix.item(1, 2).accessibleText() == "b and c agree"

    do.click(page.editors["models"].field.removers[3])
    assert "has changed" in page.status.text()
    window.panel_frame.add.trigger()
    assert window.session.project.graphs["validator"].nodes["crosscheck"].settings == {"models": ["a", "b", "c"]}


def test_adding_a_model_is_one_step_and_a_bad_name_is_explained(window, page):
    add(page, "openai:gpt-6-luna", "openai:gpt-6")
    assert page.panel.settings == {"models": ["gpt-6-luna", "gpt-6"]}
    window.session.undo_stack.undo()
    assert list(window.session.project.models) == ["judge", *page.panel.settings["models"]] == ["judge", "gpt-6-luna"]
    add(page, "gpt")
    assert "ENDPOINT:NAME" in page.editors["models"].fault.text()


def test_answers_show_as_they_come_and_stop_ends_the_wait(page, model_server):
    model_server.script = lambda seen: Answer("100", hang=seen.body["model"] == "slow")
    add(page, "openai:slow", "openai:quick")
    do.click(page.ask)
    do.wait_until(lambda: page.findings.cards[1].response)
    do.click(page.stop)
    assert [card.standing.text() for card in page.findings.cards] == ["Stopped", "100"]
    assert page.ask.isEnabled()


def test_a_tied_jury_gives_no_verdict(page, model_server):
    model_server.script = ["YES", "NO"]
    add(page, "openai:a", "openai:a")
    page.set_setting("mode", "jury")
    do.retype(page.editors["expectation"].field, "It is a question.")
    do.click(page.ask)
    do.wait_until(page.ask.isEnabled)
    assert page.findings.heading.text() == "Error"


def test_a_local_juror_with_no_model_offers_the_download(page, model_server, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    page.set_setting("mode", "jury")
    page.set_setting("expectation", "The reply must be polite.")
    add(page, "judge", "openai:a")
    said = []
    with do.answering(lambda dialog: (said.append(dialog.page.status.text()), dialog.reject())):
        do.click(page.ask)
        do.wait_until(lambda: said)
    assert "879 MB" in said[0]
    assert len(model_server.requests) == 1


def test_a_mistyped_setting_is_a_problem_that_leads_to_its_panel(window, page):
    page.set_setting("treshold", 0.5)
    do.go(window, "graph", "validator")
    window.problems.check()
    [problem] = [problem for problem in window.session.problems if "treshold" in problem.message]
    assert (problem.severity, problem.keys) == ("warning", ("panels", "crosscheck"))
    assert '"threshold"' in problem.message
    window.problems.jump(problem)
    assert window.session.place == ("panel", "crosscheck")
