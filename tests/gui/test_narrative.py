import json
from dataclasses import replace

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QHelpEvent, QTextCharFormat, QTextCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolTip

from tests.gui import gestures as do
from tests.model_server import Answer
from workbench.gui.project_tree import ProjectTree

Line = QTextCharFormat.UnderlineStyle


@pytest.fixture
def page(window):
    window.findChild(ProjectTree).panel_actions["narrative"].trigger()
    page = window.panel_frame.page
    says(page, "Fail: ")
    return page


def says(page, words):
    do.wait_until(lambda: words in page.summary.text(), 10)


def paste(box, text):
    box.selectAll()
    box.insertPlainText(text)


def underlined(page):
    return {mark.format.underlineStyle(): mark.cursor.selectedText() for mark in page.text.extraSelections()}


def choose_model(window, page):
    window.session.edit("", lambda project: replace(project, models={"helper": "openai:test"}))
    QTest.keyClick(page.forms.editors["model"].field, Qt.Key.Key_Down)


def test_it_rechecks_as_you_type_and_warns_when_nothing_was_checked(window, page):
    do.retype(page.text, "Orders are rising.")
    says(page, "Pass: ")
    assert list(underlined(page)) == [Line.SingleUnderline]
    do.retype(page.text, "Hello.")
    says(page, "Nothing was checked")
    assert (underlined(page), page.panel.sample["narrative"]) == ({}, "Hello.")
    window.session.undo_stack.undo()
    says(page, "Fail: ")


def test_claims_are_found_in_their_place_after_wide_characters(page):
    page.text.clear()
    says(page, "Nothing was checked")
    paste(page.text, "😀😀😀😀😀😀 <b>Hi</b>.\nOrders are rising. Refunds are falling.")
    says(page, "1 wrong, 1 confirmed")
    wrong = underlined(page)[Line.WaveUnderline]
    assert "falling" in wrong
    assert wrong in "Refunds are falling."

    page.text.moveCursor(QTextCursor.MoveOperation.End)
    for _ in range(4):
        QTest.keyClick(page.text, Qt.Key.Key_Left)
    assert "6.2" in page.evidence.text()
    assert page.plot.drawn.name == "refunds"
    point, view = page.text.cursorRect().center(), page.text.viewport()
    QApplication.sendEvent(view, QHelpEvent(QEvent.Type.ToolTip, point, view.mapToGlobal(point)))
    assert "6.2" in QToolTip.text()

    assert page.findings.item(0).text() == "Data consistency (1)"
    do.click_index(page.findings, page.findings.model().index(3, 0))
    assert page.evidence.text().startswith("✓ Confirmed")
    assert page.plot.drawn.name == "orders"


def test_data_that_cannot_be_read_leaves_no_verdict(page):
    paste(page.data.box, '{"temporalStats": ')
    says(page, "not JSON yet")
    assert (underlined(page), page.findings.count()) == ({}, 0)
    paste(page.data.box, '{"temporalStats": {"refunds": {"trend": "decreasing"}}, "dataDays": 30}')
    says(page, "Error: 0 wrong")
    assert page.panel.sample["data"]["dataDays"] == 30
    assert not page.plot.grab().isNull()


def test_a_table_is_plotted_and_a_missing_one_is_named(page, tmp_path):
    path = tmp_path / "shop.csv"
    path.write_text("date;refunds\n" + "".join(f"2026-03-{day:02};{40 - day}\n" for day in range(1, 31)))
    paste(page.text, "Refunds are falling.")
    page.set_sample("file", str(path))
    says(page, "Pass: ")
    assert len(page.plot.drawn.series.values) == 30
    assert not page.plot.grab().isNull()
    page.set_sample("file", "gone.csv")
    says(page, "gone.csv")
    QTest.keyClick(page.data.source, Qt.Key.Key_Up)
    says(page, "Fail: ")


def test_the_model_is_asked_only_by_its_buttons(window, page, model_server):
    assert not page.review.isEnabled()
    choose_model(window, page)
    paste(page.text, "Die Bestellungen steigen.")
    says(page, "Nothing was checked")
    assert not model_server.requests

    claim = {"quote": "steigen", "kind": "trend", "metric": "orders", "direction": "up"}
    model_server.script = [json.dumps({"claims": [claim]}), "Fine.", '{"valid": false, "issues": ["Too curt."]}']
    do.click(page.find_claims)
    says(page, "Pass: ")
    do.click(page.review)
    do.wait_until(lambda: "cannot be used" in page.note.text())
    paste(page.forms.editors["profile"].field, "Be harsh.")
    do.click(page.review)
    says(page, "1 wrong, 1 confirmed")
    assert "Be harsh." in model_server.requests[-1].prompt
    assert underlined(page) == {Line.SingleUnderline: "steigen"}

    QTest.keyClicks(page.text, "!")
    says(page, "Nothing was checked")
    assert len(model_server.requests) == 3
    window.panel_frame.add.trigger()
    settings = window.session.project.graphs["validator"].nodes["narrative"].settings
    assert settings == {"model": "helper", "profile": "Be harsh."}


def test_stop_ends_the_wait(window, page, model_server):
    model_server.script = [Answer(hang=True)]
    choose_model(window, page)
    do.click(page.review)
    do.wait_until(lambda: model_server.requests)
    assert not page.review.isEnabled()
    do.click(page.stop)
    assert page.review.isEnabled()


def test_a_table_is_read_in_the_encoding_that_the_panel_keeps(page, tmp_path):
    path = tmp_path / "shop.csv"
    path.write_text("date;cafés\n" + "".join(f"2026-03-{day:02};{day}\n" for day in range(1, 31)), encoding="cp1252")
    paste(page.text, "Cafés are rising.")
    page.set_sample("file", str(path))
    says(page, "UTF-8")
    page.set_sample("encoding", "cp1252")
    says(page, "Pass: ")
