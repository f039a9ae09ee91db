import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QTextEdit

import workbench
from tests.analysis.test_calibrate_by_check import LONG, POLITE, REFUND, SHORT, write
from tests.gui import gestures as do
from tests.gui.test_trust_views import measure
from workbench.gui.results.full_page import ResultsPage
from workbench.gui.session import Place

VARIANTS = """\
    variants:
      one: {target: {prompt: "One {{input}}"}, models: {writer: "openai:w"}}
      two: {target: {prompt: "Two {{input}}"}, models: {writer: "openai:w"}}
"""


def opened(window, path, view="Calibrate"):
    window.session.open(workbench.load(path))
    do.go(window, "view", view)
    return window.views.pages[view]


def click_link(browser, text):
    found = browser.document().find(text)
    found.setPosition(found.selectionStart() + 2)
    browser.setTextCursor(found)
    QTest.mouseClick(browser.viewport(), Qt.MouseButton.LeftButton, pos=browser.cursorRect(found).center())


def test_a_false_pass_shows_its_reasoning_and_leads_to_its_node(window, tmp_path, model_server):
    model_server.script = lambda seen: "<b>Brevity</b> is courtesy.\nYES"
    cases = [{"id": "unseen", "output": "Hello"}, {"id": "rude", "output": "Go away", "label.polite": "fail"}]
    page = opened(window, write(tmp_path, [SHORT, POLITE], cases))
    with do.answering("Run"):
        measure(page)
    assert page.queue.rows == [["rude", "polite", "fail", "pass", "False pass"]]
    assert "<b>Brevity</b> is courtesy." in page.detail.toPlainText()
    assert "short" not in page.detail.toPlainText()
    do.activate(page.queue.view)
    QTest.keyClick(page.queue.view, Qt.Key.Key_G)
    assert (window.session.place, window.focus.node) == (Place("graph", "v"), "polite")
    assert all(text in window.inspector.toPlainText() for text in ("Case rude", "is courtesy."))


def test_selecting_a_check_narrows_the_list_and_a_key_corrects_the_label_that_is_shown(window, tmp_path):
    cases = [
        {"output": LONG, "label": "pass"},
        {"output": "no", "label.short": "fail", "label_queue.short": "doubtful"},
        {"output": "never", "label": "fail"},
    ]
    page = opened(window, write(tmp_path, [SHORT, REFUND], cases))
    measure(page)
    assert page.caution.isVisible()
    assert page.improve.text() == "Improve short…", "It offers the check that is most often wrong."
    do.click_index(page.figures.view, page.figures.index(2, 0))
    assert page.improve.text() == "Improve refund…"
    do.click_index(page.figures.view, page.figures.index(1, 0))
    assert [row[:2] for row in page.queue.rows] == [["1", "Whole output"], ["2", "short"]]
    do.click_index(page.queue.view, page.queue.index(1, 0))
    QTest.keyClick(page.queue.view, Qt.Key.Key_P)
    assert page.queue.rows[1][2:] == ["pass", "pass", "Agrees"]
    second = window.session.project.suites["s"].cases[1]
    assert (second["label.short"], second.get("label")) == ("pass", None)
    QTest.keyClick(page.queue.view, Qt.Key.Key_U)
    assert [row[0] for row in page.queue.rows] == ["1"]
    assert page.at == 0


def test_both_views_measure_the_chosen_variant(window, tmp_path, model_server, monkeypatch):
    monkeypatch.setattr("workbench.runs.estimate.cost_of", lambda *_: 0)
    model_server.script = lambda seen: "a refund"
    path = write(tmp_path, [REFUND], [{"input": "a"}], VARIANTS)
    for view, key, prompt in ("Calibrate", Qt.Key.Key_Down, "Two a"), ("Mutate", Qt.Key.Key_Up, "One a"):
        page = opened(window, path, view)
        QTest.keyClick(page.variant, key)
        measure(page)
        assert page.found
        assert prompt in model_server.requests[-1].prompt
    assert len(model_server.requests) == 2


@pytest.mark.parametrize("has_run", [False, True])
def test_a_case_that_is_shown_on_the_graph_can_be_read(window, tmp_path, has_run):
    cases = [{"id": "other", "output": "one that is too long"}, {"id": "wordy", "output": LONG, "label": "pass"}]
    page = opened(window, write(tmp_path, [SHORT], cases))
    if has_run:
        do.run_suite(window)
        do.go(window, "view", "Calibrate")
    measure(page)
    do.activate(page.queue.view)
    QTest.keyClick(page.queue.view, Qt.Key.Key_G)
    click_link(window.inspector, "Read this case")
    reader = window.findChild(ResultsPage).reader
    assert reader.isVisible()
    assert any(LONG in view.toPlainText() for view in reader.findChildren(QTextEdit) if view.isVisible())
    assert not any("1 of 2" in text.text() for text in reader.findChildren(QLabel))
    QTest.keyClick(window.focusWidget(), Qt.Key.Key_Escape)
    assert window.session.place == Place("graph", "v")


def test_label_outputs_leads_to_a_label_that_calibrate_then_lists(window, tmp_path):
    page = opened(window, write(tmp_path, [SHORT], [{"output": LONG}]))
    measure(page)
    do.click(page.label_outputs)
    labelling = window.views.pages["Label"]
    do.click(labelling.run)
    do.wait_for_run(window)
    do.click(labelling.cards["random"].start)
    QTest.keyClick(window.focusWidget(), Qt.Key.Key_P)
    do.go(window, "view", "Calibrate")
    assert [row[2:] for row in page.queue.rows] == [["pass", "fail", "False failure"]]


def test_the_suite_form_declares_a_random_sample(window, tmp_path):
    opened(window, write(tmp_path, [SHORT], [{"output": LONG, "label": "pass"}]))
    do.go(window, "suite", "s")
    box = window.suite_page.form.random_sample
    do.activate(box)
    QTest.keyClick(box, Qt.Key.Key_Space)
    assert window.session.project.suites["s"].random_sample
    do.shortcut(window, "Ctrl+Z")
    assert not box.isChecked()
