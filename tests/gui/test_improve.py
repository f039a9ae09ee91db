from contextlib import contextmanager

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

import workbench
from tests.gui import gestures as do
from tests.improving import BETTER, POLITE, RUBRIC, judge, project_with, replies
from tests.model_server import Answer
from workbench.analysis.calibration.measure import calibrate
from workbench.analysis.measuring import Measurer
from workbench.document.project_file import text_to_save
from workbench.gui.session import Place
from workbench.gui.views.frame import ViewFrame
from workbench.gui.views.improve.dialog import open_improve
from workbench.runs.job import prepare


@pytest.fixture
def improving(window, tmp_path, model_server):
    def opened(check):
        model_server.script = judge
        window.session.open(project_with(tmp_path, check, replies(24)))
        window.session.go(Place("view", "Calibrate"))
        page = window.findChild(ViewFrame).pages["Calibrate"]
        calibration = calibrate(prepare(window.session.project), Measurer())
        model_server.requests.clear()
        return open_improve(page, page.host, calibration, "polite")

    return opened


def choose_tab(dialog, at):
    bar = dialog.tabs.tabBar()
    QTest.mouseClick(bar, Qt.MouseButton.LeftButton, pos=bar.tabRect(at).center())


def finish(dialog, button):
    do.click(button)
    do.wait_until(lambda: not dialog.work.busy)


@contextmanager
def asked(choice):
    """Answer any question about paid calls. Yields what was asked."""
    questions = []

    def answer():
        if isinstance(box := QApplication.activeModalWidget(), QMessageBox):
            questions.append(box.text())
            do.click(next(button for button in box.buttons() if button.text() == choice))

    timer = QTimer(interval=5)
    timer.timeout.connect(answer)
    timer.start()
    yield questions
    timer.stop()


def the_check(project):
    return project.graphs["main"].nodes["polite"]


def test_a_threshold_is_applied_as_one_undo_step(window, improving, model_server):
    dialog = improving(RUBRIC)
    assert dialog.way.finding.text() == "Change the threshold from 4 to 5."
    assert [row[1].partition(",")[0] for row in dialog.figures.rows] == ["12 of 24", "24 of 24"]
    assert [row[3] for row in dialog.way.moved.rows] == ["fail, rightly"] * 12
    do.click(dialog.apply)
    assert the_check(window.session.project).check.threshold == 5
    assert not model_server.requests
    window.session.undo_stack.undo()
    assert the_check(window.session.project).check.threshold is None


def test_examples_are_announced_measured_applied_and_saved(window, improving, model_server, monkeypatch):
    dialog = improving(POLITE)
    monkeypatch.setattr("workbench.runs.estimate.cost_of", lambda *_: 0.01)
    assert "no score" in dialog.tabs.widget(0).text()
    assert not dialog.apply.isEnabled()
    with asked("Cancel") as questions:
        finish(dialog, dialog.measure)
    assert "12 calls" in questions[0]
    assert not model_server.requests
    assert not dialog.apply.isEnabled()
    with asked("Run"):
        finish(dialog, dialog.measure)
    assert "It agrees better" in dialog.status.text()
    do.click(dialog.apply)
    project = window.session.project
    assert (len(the_check(project).settings["examples"]), window.session.undo_stack.count()) == (6, 1)
    project.path.write_text(text_to_save(project, project.path))
    assert the_check(workbench.load(project.path)) == the_check(project)


def test_a_proposal_is_edited_and_only_what_was_measured_is_applied(window, improving):
    dialog = improving(POLITE)
    choose_tab(dialog, 2)
    with asked("Run"):
        finish(dialog, dialog.way.propose)
        assert dialog.way.wording.toPlainText() == BETTER
        finish(dialog, dialog.measure)
        QTest.keyClicks(dialog.way.wording, " Always.")
        assert not dialog.apply.isEnabled()
        finish(dialog, dialog.measure)
    assert "2 changes were tried" in dialog.status.text()
    do.click(dialog.apply)
    assert the_check(window.session.project).settings["expectation"] == f"{BETTER} Always."


def test_measuring_can_be_stopped(improving, model_server):
    dialog = improving(POLITE)
    model_server.script = Answer(hang=True)
    with asked("Run"):
        do.click(dialog.measure)
        do.wait_until(lambda: model_server.requests)
        assert dialog.measure.text() == "Stop"
        finish(dialog, dialog.measure)
    assert "Stopped" in dialog.status.text()
    assert not dialog.apply.isEnabled()
