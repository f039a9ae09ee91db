from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import workbench
from tests.analysis.test_calibrate_by_check import LONG, POLITE, REFUND, SHORT, write
from tests.gui import gestures as do
from tests.gui.test_trust_views import measure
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
    assert page.caution.isVisible() and not page.improve.isEnabled()
    do.click_index(page.figures.view, page.figures.index(1, 0))
    assert [row[:2] for row in page.queue.rows] == [["1", "Whole output"], ["2", "short"]]
    assert page.improve.isEnabled()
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
