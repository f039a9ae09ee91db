import json

from PySide6.QtWidgets import QFileDialog

from tests.gui import gestures as do
from tests.gui.test_state_panels import says, shown
from workbench.document import edits
from workbench.document.conversation import call_message, result_message
from workbench.document.model import Panel, Suite
from workbench.engine.catalog import Catalog
from workbench.gui.panels.kinds import KINDS


def chat(*tools):
    messages = [{"role": "user", "content": "Refund order 7."}]
    for tool in tools:
        messages += [call_message(tool, tool, {"order_id": 7}), result_message(tool, {"ok": True})]
    return {"messages": [*messages, {"role": "assistant", "content": "Done."}]}


def test_a_trace_file_becomes_rows_and_the_panel_a_check(window, tmp_path, monkeypatch):
    path = tmp_path / "chats.jsonl"
    path.write_text("\n".join(map(json.dumps, [chat("get_order", "refund"), chat("refund")])))
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
    page = shown(window, KINDS["invariants"].page_type().starter)
    do.click(page.states.open)
    do.wait_until(lambda: page.tools.text() == "get_order, refund")
    do.retype(page.lines, "refnud: after(get_order)")
    says(page.summary, "2 error")
    do.retype(page.lines, "refund: after(get_order)")
    says(page.summary, "1 pass, 1 fail")
    cases = page.states.case_list
    do.click_index(cases, cases.model().index(1, 0))
    says(page.detail, "Step 2, refund: after(get_order): Failed")
    assert page.grid_model.index(1, 0).data() == 'refund(order_id: 7) → {"ok": true}'
    assert [page.grid_model.index(at, 1).data() for at in range(3)] == ["", "fail", ""]

    window.panel_frame.add.trigger()
    graphs = window.session.project.graphs
    node = graphs[window.session.place.name].nodes["p"]
    assert Catalog(graphs).sources(node) == {"state": "messages"}


def test_a_suites_case_is_checked_and_analyse_says_that_it_cannot(window):
    calls = [{"name": "move", "arguments": {"status": status}} for status in ("PAID", "NEW")]
    suite = Suite(cases=({"input": "Ship it.", "output": "No.", "tool_calls": calls},))
    window.session.edit("Add", lambda project: edits.put_suite(project, "s", suite))
    rules = ["move: status = SHIPPED when previous.status == PAID"]
    page = shown(window, Panel("rules", {"rules": rules}, {"cases_of": "s"}))
    says(page.detail, "Step 2")
    assert "1 failed" in page.summary.text()
    assert "cannot analyse" in page.findings.note.text()
    assert not page.findings.start.isEnabled()
