"""How the reader shows what a case expects."""

import json

from PySide6.QtGui import QTextDocument

import workbench
from tests.gui import gestures as do
from workbench.gui import theme
from workbench.gui.reader.pages import CasePages
from workbench.results.review import Review
from workbench.runs.store import Store

CHECKS = {
    "<b>polite</b>": {"type": "contains", "part": "<i>sorry</i>", "not": True},
    "either": {"type": "check_group", "weight": 2, "checks": {"short": {"type": "length", "max": 9}}},
}


def test_a_cases_own_checks_are_listed_and_other_data_stays_as_it_is(usual_look, qtbot, tmp_path):
    expectations = [
        {"checks": CHECKS, "threshold": 0.5, "city": "Oslo"},
        {"checks": json.dumps(CHECKS), "threshold": 0.5, "city": "Oslo"},
        {"checks": ["oil", "tyres"]},
    ]
    cases = [{"output": "Hello", "expected": expected} for expected in expectations]
    graphs = {"main": {"checks": {"own": {"type": "check_group"}}}}
    project = {"format": 1, "graphs": graphs, "suites": {"suite": {"validator": "main", "cases": cases}}}
    (tmp_path / "test.yaml").write_text(json.dumps(project))
    workbench.run_suite(workbench.load(tmp_path / "test.yaml"), "suite", store=tmp_path)
    theme.apply("light")
    shown = []
    with Store(tmp_path) as store:
        for judged in store.judged("1", 0):
            document = QTextDocument()
            document.setHtml(CasePages(Review(store.run("1").snapshot, *judged), print).asked())
            shown.append(" ".join(document.toPlainText().split()))
    listed = (
        "EXPECTED city: Oslo THE CASE'S OWN CHECKS threshold: 0.5 "
        "<b>polite</b> not contains part: <i>sorry</i> either check_group weight: 2 short length max: 9"
    )
    assert shown == [listed, listed, 'EXPECTED { "checks": [ "oil", "tyres" ] }']


def test_the_inspector_lists_them_too(window, tmp_path):
    graphs = {"main": {"checks": {"own": {"type": "check_group"}}}}
    cases = [{"output": "Hello, <i>sorry</i>", "expected": {"checks": CHECKS}}]
    project = {"format": 1, "graphs": graphs, "suites": {"suite": {"validator": "main", "cases": cases}}}
    (path := tmp_path / "own.workbench.yaml").write_text(json.dumps(project))
    window.files.open(path)
    do.run_suite(window)
    do.wait_until(lambda: window.focus.review)
    shown = " ".join(window.inspector.toPlainText().split())
    assert "own checks: <b>polite</b> (not contains) part: <i>sorry</i> either (check_group) weight: 2" in shown
