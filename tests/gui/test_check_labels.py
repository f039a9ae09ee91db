"""The labels of checks in the case table, and when a check is renamed."""

from tests.gui import gestures as do
from workbench.document.fields import TABLE_COLUMNS

PROJECT = """\
format: 1
graphs:
  main:
    checks:
      short: {type: length, unit: words, max: 3}
suites:
  suite: {validator: main, cases: cases.csv}
"""
LABEL, OUTPUT = TABLE_COLUMNS.index("label"), TABLE_COLUMNS.index("output")


def test_labels_are_shown_kept_and_renamed(window, tmp_path):
    (tmp_path / "cases.csv").write_text("output,label.Short\nfine,pass\n", encoding="utf-8")
    (tmp_path / "p.workbench.yaml").write_text(PROJECT, encoding="utf-8")
    window.files.open(tmp_path / "p.workbench.yaml")

    def shown():
        do.go(window, "suite", "suite")
        return window.suite_page.model.index(0, LABEL).data()

    assert shown() == "Short: pass"
    do.type_cell(window.suite_page.table, 0, LABEL, "fail")
    assert shown() == "fail, Short: pass"

    do.go(window, "graph", "main")
    do.type_cell(window.graph_page.checks, 0, 0, "brief")
    assert shown() == "fail, brief: pass"
    do.shortcut(window, "Ctrl+Z")
    assert shown() == "fail, Short: pass"

    do.type_cell(window.suite_page.table, 0, OUTPUT, "other")
    assert shown() == "fail (for another output), Short: pass (for another output)"
