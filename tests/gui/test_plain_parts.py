"""No view shows the object that a case's plain part travels in."""

import html
import re

import pytest
from PySide6.QtWidgets import QTextBrowser

from tests.gui import gestures as do
from tests.gui.test_live import edit
from tests.gui.test_trust_views import measure
from tests.projects import SAME, write_project
from workbench.gui.session import Place
from workbench.reports.write import write_report
from workbench.runs.store import Store

WRAPPER = re.compile(r"""\{\s*\\?["']+value""")
NODES = SAME + "sub: {type: subgraph, graph: inner, in: {whole: output}}\ninput: {type: input, kind: object}"
INNER = "whole: {type: input}\nback: {type: output, kind: any, in: {value: whole}}"
CASES = [
    {"input": "Where?", "output": "Lyon", "expected": "Rome", "label": "pass"},
    {"input": 7, "output": ["Paris", 2], "expected": ["Paris", 2]},
]


@pytest.fixture
def ran(window, tmp_path):
    window.files.open(write_project(tmp_path, NODES, CASES, graphs={"inner": INNER}))
    do.run_suite(window)


@pytest.mark.parametrize("live", [False, True])
def test_the_canvas_and_the_inspector(window, ran, live):
    if live:
        edit(window, "same", ignore_case=True)
    canvas = window.graph_page.canvas
    for row, output in enumerate(['"Lyon"', '["Paris", 2]']):
        do.click_index(window.results.table, window.results.model.index(row, 0))
        assert canvas.board.cards["output"].footer.text == output
        for graph in "inner", "main":
            do.go(window, "graph", graph)
            for name, card in canvas.board.cards.items():
                window.focus.set_node(name)
                assert not WRAPPER.search(card.footer.text + window.inspector.toPlainText())


@pytest.mark.parametrize("view", ["Calibrate", "Mutate", "Compare"])
def test_the_views(window, ran, view):
    if view == "Compare":
        edit(window, "same", test="differs")
    do.run_suite(window)
    window.session.go(Place("view", view))
    page = window.views.pages[view]

    def details():
        return " ".join(pane.toPlainText() for pane in page.findChildren(QTextBrowser))

    if view != "Compare":
        measure(page)
    do.wait_until(lambda: re.search("Lyon|Paris", details()), 10)
    assert not WRAPPER.search(details())


@pytest.mark.parametrize("kind", ["html", "junit", "csv", "json", "markdown"])
def test_the_reports(ran, tmp_path, kind):
    with Store(tmp_path / ".workbench") as store:
        write_report(kind, tmp_path / "report", store, "1")
    text = html.unescape((tmp_path / "report").read_text())
    assert "Lyon" in text
    assert not WRAPPER.search(text)
