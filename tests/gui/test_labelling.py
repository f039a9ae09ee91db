"""Labelling in the reader, from a queue and in ordinary reading, by real keys and clicks."""

import json

import openpyxl
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.gui import gestures as do
from workbench.analysis.labelling.queues import random_queue
from workbench.gui.session import LABELLING
from workbench.runs.checking import suite_cases

CASES = [
    {"id": "a", "input": "Where is it?", "output": "We are sorry, it is late.", "context": ["It is sorry stuff."]},
    {"id": "b", "input": "When?", "output": "On Monday."},
    {"id": "c", "input": "How?", "output": "By post, sorry."},
]
CHECKS = "{no apology: {type: contains, part: sorry, not: true}, short: {type: length, unit: words, max: 50}}"


def open_project(window, folder, cases=CASES, checks=CHECKS, more="", graphs=""):
    path = folder / "p.workbench.yaml"
    path.write_text(
        f"format: 1\ngraphs:\n  v: {{checks: {checks}}}\n{graphs}"
        f"suites:\n  s:\n    validator: v\n    cases: {json.dumps(cases)}\n{more}",
        encoding="utf-8",
    )
    window.files.open(path)
    do.wait_for_run(window)


def label_page(window):
    """The Label view, after a run that was started from it."""
    [command] = [item for item in window.findChildren(QAction) if item.text() == "Label"]
    command.trigger()
    page = window.views.pages["Label"]
    assert not page.cards["random"].start.isEnabled()
    press(window, "Return")
    do.wait_for_run(window)
    assert page.cards["random"].start.hasFocus(), page.status.text()
    return page


def choose(choice, steps):
    for _ in range(steps):
        QTest.keyClick(choice, Qt.Key.Key_Down)


def press(window, *keys):
    for key in keys:
        QApplication.processEvents()
        do.shortcut(window, key)


def cases_of(window):
    project = window.session.project
    return {case.id: case for case in suite_cases(project, project.suites["s"])}


def labels(window, check=None):
    stored = {name: case.stored_label(check) for name, case in cases_of(window).items()}
    return {name: (label.verdict, label.queue) for name, label in stored.items() if label.verdict}


def order(window):
    return [case.id for case in random_queue(cases_of(window).values())]


def test_the_window_looks_the_same_whatever_the_verdict_until_the_label_is_given(window, tmp_path):
    call = {"id": "1", "type": "function", "function": {"name": "refund", "arguments": "{}"}}
    messages = [
        {"role": "user", "content": "Where is it?"},
        {"role": "assistant", "content": "", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": "done"},
        {"role": "assistant", "content": CASES[0]["output"]},
    ]
    covered, shown = [], []
    for folder, word, tool in ("fails", "sorry", "refund"), ("passes", "other", "other"):
        (tmp_path / folder).mkdir()
        checks = (
            f"{{words: {{type: contains, part: {word}, not: true}}, calls: {{type: tool_calls, forbidden: [{tool}]}}}}"
        )
        window.session.undo_stack.setClean()
        open_project(window, tmp_path / folder, [CASES[0] | {"messages": messages, "tool_calls": [call]}], checks)
        page = label_page(window)
        assert window.runner.tally.passed == (folder == "passes")
        do.click(page.cards["random"].start)
        press(window, "Down", "G")
        do.wait_until(lambda: window.live.state == "settled" and window.focus.overview)
        window.statusBar().clearMessage()
        QApplication.processEvents()
        covered.append(window.grab().toImage())
        press(window, "F")
        shown.append(page.walk.title.text())
    assert covered[0] == covered[1]
    assert shown == ["Case a: fail", "Case a: pass"]


def test_a_key_labels_and_goes_on_and_undo_comes_back(window, tmp_path):
    open_project(window, tmp_path)
    page = label_page(window)
    walk, (first, second, third) = page.walk, order(window)
    do.click(page.cards["random"].start)
    press(window, "Right")
    assert walk.title.text() == f"Case {first}"
    press(window, "N")
    QTest.keyClicks(QApplication.focusWidget(), "puff")
    press(window, "Return", "P", "P")
    assert labels(window) == {first: ("pass", "random"), second: ("pass", "random")}
    assert [cases_of(window)[name].label_note for name in (first, second)] == ["puff", ""]
    assert walk.title.text() == f"Case {third}"
    assert f"case {second}: you said pass" in walk.last.toPlainText()

    press(window, "Ctrl+Z")
    assert list(labels(window)) == [first]
    assert walk.title.text() == f"Case {second}"
    assert f"case {second}" not in walk.last.toPlainText()
    press(window, "Left")
    assert walk.title.text().startswith(f"Case {first}: ")
    press(window, "U")
    assert not labels(window)
    assert walk.title.text() == f"Case {first}"
    press(window, "F", "Esc")
    assert page.cards["random"].progress.text() == "1 of 3 labelled"
    press(window, "Return")
    assert walk.title.text() == f"Case {second}"


def test_one_check_is_labelled_and_its_reason_follows(window, tmp_path):
    open_project(window, tmp_path, CASES[:1])
    page = label_page(window)
    choose(page.subject, 1)
    do.click(page.cards["random"].start)
    assert '"no apology"' in page.walk.checks.toPlainText()
    press(window, "C", "P")
    assert (labels(window), labels(window, "no apology")) == ({}, {"a": ("pass", "random")})
    told = page.walk.last.toPlainText()
    assert "but the check said fail" in told
    assert window.runner.results[0].faults()[0].reason in told
    assert "short" not in told


def test_the_doubtful_queue_says_why_only_afterwards(window, tmp_path):
    cases = [{"id": "sure", "output": {"n": "x"}}, {"id": "odd", "output": {}}]
    open_project(window, tmp_path, cases, "{has: {type: contains, part: x, from: output.n}}")
    page = label_page(window)
    assert page.cards["doubtful"].progress.text() == "0 of 1 labelled"
    do.click(page.cards["doubtful"].start)
    assert "Error" not in page.walk.last.toPlainText() + page.walk.checks.toPlainText()
    press(window, "F")
    assert labels(window) == {"odd": ("fail", "doubtful")}
    assert "Error" in page.walk.last.toPlainText()


def test_a_label_in_view_of_the_verdict_is_in_no_queue_and_the_sample_asks_again(window, tmp_path):
    open_project(window, tmp_path, CASES[:1])
    do.run_suite(window)
    press(window, "F4", "Return", "F", "C", "P")
    assert (labels(window), labels(window, "no apology")) == ({"a": ("fail", "")}, {"a": ("pass", "")})
    assert window.session.undo_stack.count() == 2
    press(window, "Esc")
    do.click(window.results_page.open_labelling)
    assert window.session.place == LABELLING
    walk = window.views.pages["Label"].walk
    press(window, "Return")
    assert "fail" not in walk.title.text() + walk.bar.state.text()
    press(window, "P")
    assert labels(window) == {"a": ("pass", "random")}
    assert "Your earlier label was fail" in walk.last.toPlainText()


def test_a_variants_outputs_are_labelled_and_another_variant_asks_before_it_replaces_them(window, tmp_path):
    output = "{type: output, kind: string, in: {value: t}}"
    variants = "    variants: {one: {target: {graph: sorry}}, two: {target: {graph: fine}}}\n"
    graphs = "".join(
        f"  {word}: {{nodes: {{t: {{type: text, template: {word}}}, output: {output}}}}}\n"
        for word in ("sorry", "fine")
    )
    open_project(window, tmp_path, [{"id": "a", "input": "Hi"}], more=variants, graphs=graphs)
    page = label_page(window)
    assert window.session.place == LABELLING
    do.click(page.cards["random"].start)
    assert page.walk.title.text() == "Case a [one]"
    press(window, "F", "Esc")
    assert page.cards["random"].progress.text() == "1 of 1 labelled"
    choose(page.variant, 1)
    assert page.cards["random"].progress.text() == "0 of 1 labelled"
    do.click(page.cards["random"].start)
    for answer, verdict in ("Cancel", "fail"), ("Replace", "pass"):
        with do.answering(answer):
            press(window, "P")
        assert labels(window) == {"a": (verdict, "random")}


def test_a_workbook_is_labelled_in_a_copy(window, tmp_path):
    book = openpyxl.Workbook()
    for values in ("id", "input", "output"), ("a", 1, "Sorry"), ("b", 2, "Fine"):
        book.active.append(values)
    book.save(tmp_path / "cases.xlsx")
    open_project(window, tmp_path, "cases.xlsx")
    page = label_page(window)
    do.click(page.cards["random"].start)
    with do.answering("Cancel") as said:
        press(window, "P")
    assert "copy" in said[0]
    assert not labels(window)
    with do.answering("CSV Copy"):
        press(window, "P")
    press(window, "F")
    assert [labels(window)[name][0] for name in order(window)] == ["pass", "fail"]


def test_a_run_of_some_cases_gives_no_sample_and_a_dock_leaves_the_page(window, tmp_path):
    open_project(window, tmp_path)
    window.commands.run(["s"], window.commands.options.current.within(only={"s": ["a"]}))
    do.wait_for_run(window)
    do.go(window, "view", "Label")
    assert "left some cases out" in window.views.pages["Label"].status.text()
    press(window, "Ctrl+6")
    assert window.session.place.kind == "graph"


def test_a_file_of_transcripts_is_labelled_in_a_copy(window, tmp_path):
    said = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello there"}]
    (tmp_path / "chats.jsonl").write_text(json.dumps({"id": "a", "messages": said}) + "\n", encoding="utf-8")
    open_project(window, tmp_path, "chats.jsonl")
    page = label_page(window)
    with do.answering("JSON Lines Copy"):
        press(window, "Return", "F")
    assert labels(window) == {"a": ("fail", "random")}
    assert "short (pass): It has 2 words." in page.walk.last.toPlainText()
