import shutil

from PySide6.QtWidgets import QFileDialog

import workbench
from tests.gui import gestures as do
from tests.projects import EXAMPLES
from workbench.document import edits
from workbench.document.model import Panel
from workbench.gui.panels.kinds import KINDS
from workbench.gui.session import Place
from workbench.gui.suites.encoding_dialog import EncodingDialog


def shown(window, panel):
    window.session.edit("Add", lambda project: edits.put_panel(project, "p", panel), then=Place("panel", "p"))
    return window.panel_frame.page


def says(label, text):
    do.wait_until(lambda: text in label.text(), seconds=10)


def test_invariants_are_marked_as_they_are_typed(window):
    page = shown(window, KINDS["invariants"].page_type().starter)
    says(page.detail, "Step 3, stock >= 0: Failed: stock = -1")
    do.retype(page.lines, "stock >")
    says(page.summary, "1 error")
    do.retype(page.lines, "stock > 4")
    says(page.detail, "Step 2")
    do.retype(page.states.box, "{stock: 5")
    says(page.summary, "no state")
    assert "Line 1" in page.states.fault.text()
    do.retype(page.states.box, "{stock: 5}")
    says(page.summary, "1 passed.")
    assert page.panel == Panel("invariants", {"invariants": ["stock > 4"]}, {"states": [{"stock": 5}]})
    window.session.undo_stack.undo()
    says(page.summary, "over 3 states")


def test_a_gap_loads_with_a_click_and_findings_go_when_the_rules_change(window):
    page = shown(window, KINDS["rules"].page_type().starter)
    says(page.summary, "1 failed")
    assert [page.grid_model.index(at, 4).data() for at in range(3)] == ["–", "fired", "–"]
    do.click(page.findings.start)
    says(page.findings.note, "1 finding")
    do.click_index(page.findings.list, page.findings.list.model().index(0, 0))
    says(page.detail, "Step 4: neighbors = 4")
    assert "No rule covers step 4" in page.summary.text()
    do.retype(page.lines, "DEAD if true")
    assert page.findings.list.count() == 0


def test_states_come_from_a_run_or_a_file(window, tmp_path, monkeypatch):
    window.session.open(workbench.load(shutil.copy(EXAMPLES / "stock.workbench.yaml", tmp_path)))
    do.run_suite(window)
    page = shown(window, Panel("invariants", {"invariants": ["stock >= 0"]}, {"outputs_of": "shipments"}))
    says(page.detail, "Step 7")
    (tmp_path / "log.csv").write_text("stock\n1\n-2\n")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(tmp_path / "log.csv"), ""))
    do.click(page.states.open)
    says(page.detail, "stock = -2")
    assert page.panel.sample == {"file": "log.csv"}


def test_a_hand_written_panel_can_hold_anything(window):
    page = shown(window, Panel("rules", {"rules": 5, "field": []}, {"states": 3, "file": ["x"]}))
    says(page.summary, 'The setting "rules" cannot be 5')
    says(page.states.fault, "must end in")


def on_a_file(window, tmp_path, content):
    (path := tmp_path / "cells.csv").write_bytes(content)
    return shown(window, Panel("rules", {"rules": ["DEAD if n < 2", "ALIVE if n > 2"]}, {"file": str(path)}))


def test_an_example_is_shown_beside_a_file_which_stays(window, tmp_path):
    page = on_a_file(window, tmp_path, b"n,state\n1,DEAD\n3,ALIVE\n")
    says(page.summary, "over 2 states")
    before = page.panel
    do.click(page.findings.start)
    says(page.findings.note, "1 finding")
    do.click_index(page.findings.list, page.findings.list.model().index(0, 0))
    says(page.detail, "Step 3: n = 2")
    assert (page.panel, page.states.source.currentText()) == (before, "cells.csv")


def test_an_example_leaves_half_typed_states_alone(window):
    page = shown(window, KINDS["rules"].page_type().starter)
    do.click(page.findings.start)
    says(page.findings.note, "1 finding")
    do.retype(page.states.box, "{neighbors: 5")
    do.click_index(page.findings.list, page.findings.list.model().index(0, 0))
    says(page.detail, "Step 1: neighbors = 4")
    assert page.states.box.text() == "{neighbors: 5"


def test_a_files_encoding_is_chosen_and_kept(window, tmp_path):
    page = on_a_file(window, tmp_path, "n,state\n1,Dvořák\n".encode("cp1250"))
    says(page.states.fault, "Encoding…")
    do.click(page.states.encoding)
    dialog = page.findChild(EncodingDialog)
    dialog.box.setCurrentIndex(dialog.box.findData("cp1250"))
    do.click(dialog.ok)
    says(page.detail, "Dvořák")
    assert page.panel.sample["encoding"] == "cp1250"
