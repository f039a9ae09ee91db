"""A conversation in the reader and in the HTML report."""

import io
import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPlainTextEdit

import workbench
from tests.gui import gestures as do
from tests.gui.test_reader import background, find, is_in_sight
from tests.reports.test_reports import Page
from workbench.document.conversation import call_message, result_message, steps_of
from workbench.gui import theme
from workbench.gui.reader import Reader
from workbench.reports import html_report
from workbench.results.review import Review
from workbench.results.transcript import LONGEST_TEXT, STEPS_SHOWN
from workbench.runs.store import Store

TAG = '<img src="x.png"><a href="messages/0">'
CHECKS = {
    "no wipe <img>": {"type": "tool_calls", "forbidden": ["wipe"]},
    "no apology": {"type": "contains", "part": "Sorry", "not": True},
}


def call(name, result, **arguments):
    return [call_message("a", name, arguments), result_message("a", result)]


def case(name, earlier, later):
    """The calls are those after the question, as in a trace."""
    messages = [*earlier, {"role": "user", "content": "Close it."}, *later]
    messages.append({"role": "assistant", "content": "Sorry, it is **gone**."})
    calls = [step.as_call() for step in steps_of(later)]
    return {
        "id": name,
        "input": "Close it.",
        "output": messages[-1]["content"],
        "messages": messages,
        "tool_calls": calls,
    }


WIPE = call("wipe", "Wiped out", account=7)
SHORT = case("short", [{"role": "user", "content": TAG}, *call(TAG, TAG, x=TAG)], [*call("look", "Balance nil"), *WIPE])
LOOKS = [message for page in range(1000) for message in call("look", "fine", page=page)]
CASES = [
    SHORT,
    case("long", [], [*LOOKS, *call("wipe", "Wiped out" + "x " * 500_000), *LOOKS]),
    SHORT | {"id": "apart", "messages": [{"role": "user", "content": "Hello there."}]},
    SHORT | {"id": "unreadable", "messages": [{"role": "narrator", "content": "Once."}]},
]


@pytest.fixture
def project(tmp_path):
    (tmp_path / "cases.jsonl").write_text("\n".join(map(json.dumps, CASES)))
    suites = {"agent": {"validator": "agent", "cases": "cases.jsonl"}}
    path = tmp_path / "agent.workbench.yaml"
    path.write_text(json.dumps({"format": 1, "graphs": {"agent": {"checks": CHECKS}}, "suites": suites}))
    return path


@pytest.fixture
def read(usual_look, qtbot, project):
    workbench.run_suite(workbench.load(project), "agent", store=project.parent)
    with Store(project.parent) as store:
        run = store.run("1")
        reviews = {judged[0].id: Review(run.snapshot, *judged) for judged in store.judged(run.id, 0)}
    theme.apply("light")
    reader = Reader()
    qtbot.addWidget(reader)
    reader.resize(1200, 760)
    reader.show()
    do.activate(reader)
    reader.setFocus()

    def show(name):
        reader.show_case(reviews[name], "")
        return reader

    return show


def click(pane, words):
    cursor = find(pane, words)
    pane.setTextCursor(cursor)
    QTest.mouseClick(pane.viewport(), Qt.MouseButton.LeftButton, pos=pane.cursorRect(cursor).center())


def in_order(text, *parts):
    text, at = " ".join(text.split()), 0
    for part in parts:
        at = text.index(part, at)
    return True


def test_steps_are_numbered_and_only_the_marked_call_is_unfolded(read):
    reader = read("short")
    text = reader.exchange.toPlainText()
    marked = "5 Call ✕ no wipe <img> (call 2) ▾ wipe"
    assert in_order(text, f"1 User {TAG}", f"2 Call ▸ {TAG}", "3 User Close it.", "4 Call", marked, "Wiped out")
    assert "Balance nil" not in text
    assert (text.count("Close it."), text.count("Sorry, it is gone.")) == (1, 1)
    assert background(reader.exchange, "Sorry") == theme.color("fail_fill")
    assert find(reader.checks, "  forbidden  ").charFormat().fontFamilies() == [theme.fixed_font().family()]
    do.shortcut(reader, "T")
    assert "Balance nil" in reader.exchange.toPlainText()
    assert "<img" not in reader.exchange.toHtml()


def test_a_click_or_enter_folds_and_unfolds_a_call(read):
    pane = read("short").exchange
    for key in Qt.Key.Key_Tab, Qt.Key.Key_Tab, Qt.Key.Key_Return:
        QTest.keyClick(pane, key)
    assert "Balance nil" in pane.toPlainText()
    QTest.keyClick(pane, Qt.Key.Key_Return)
    assert "Balance nil" not in pane.toPlainText()
    for key in Qt.Key.Key_Tab, Qt.Key.Key_Return:
        QTest.keyClick(pane, key)
    assert "Wiped out" not in pane.toPlainText()
    click(pane, "▸ wipe")
    assert "Wiped out" in pane.toPlainText()


def test_a_long_conversation_shows_its_mark_and_gives_the_rest_on_request(read):
    reader = read("long")
    pane = reader.exchange
    assert pane.toPlainText().count("▸") < STEPS_SHOWN
    assert len(pane.toPlainText()) < 3 * LONGEST_TEXT
    assert not is_in_sight(pane, "Wiped out")
    do.shortcut(reader, "Down")
    assert is_in_sight(pane, "Wiped out")
    click(pane, "Show all 1,000,009")
    assert len(reader.findChild(QPlainTextEdit).toPlainText()) == 1_000_009
    reader.findChild(QPlainTextEdit).window().close()
    assert '{"page":100}' not in pane.toPlainText().replace(" ", "")
    click(pane, "Show more")
    assert '{"page":100}' in pane.toPlainText().replace(" ", "")


def test_what_the_messages_lack_follows_them(read):
    parts = "QUESTION Close it.", "TOOL CALLS", "2 Call ✕ no wipe <img> ▾ wipe", "ANSWER Sorry"
    followed = "1 User Hello there.", "3 Call ✕ no wipe <img> (call 2) ▾ wipe", "4 Assistant Sorry"
    apart = read("apart").exchange.toPlainText()
    assert in_order(apart, *followed) and in_order(apart, "QUESTION Close it.")
    assert in_order(read("unreadable").exchange.toPlainText(), "cannot be shown as steps", "narrator", *parts)


def test_the_report_folds_with_no_script(project):
    workbench.run_suite(workbench.load(project), "agent", store=project.parent)
    with Store(project.parent) as store:
        html_report.write(stream := io.BytesIO(), store, store.run("1"))
    markup = stream.getvalue().decode()
    page = Page(markup)
    assert {tag for tag, _ in page.tags}.isdisjoint({"script", "img"})
    assert in_order(page.text, f"1 User {TAG}", "4 Call look", "5 Call ✕ no wipe <img> (call 2) wipe", "6 Assistant")
    assert in_order(page.text, "to 999 are not shown.", "1002 Call ✕ no wipe", "[995,009 more characters]")
    assert markup.count("<details open>\n  <summary><b>wipe") == len(CASES)
    assert "<details open>\n  <summary><b>look" not in markup
    assert len(markup) < 200_000
