from tests.gui import gestures as do
from tests.nodes.test_check_group import NO, YES, group, holding, write
from workbench.gui.group_window import GroupWindow
from workbench.gui.reader.pages import CasePages


def test_members_are_listed_and_open_on_a_canvas(window, tmp_path):
    window.files.open(write(tmp_path, [holding({"city": YES, "set": group({"rome": NO})})]))
    do.run_suite(window)
    do.wait_until(lambda: window.results.table.model().rowCount())
    do.click_index(window.results.table, window.results.table.model().index(0, 0))
    do.wait_until(lambda: window.focus.review)
    assert "✓ city" in window.inspector.toPlainText() and "✕ rome" in window.inspector.toPlainText()
    assert "rome" in CasePages(window.focus.review, print).verdicts(None).rpartition("✕")[2]
    assert window.focus.overlay().verdicts == {"own": "fail"} and not window.graph_page.notice.isVisible()

    do.double_click_node(window.graph_page.canvas, "own")
    opened = window.findChild(GroupWindow)
    assert opened.focus.overlay().verdicts == {"city": "pass", "set": "fail"}
    do.activate(opened)
    do.double_click_node(opened.graph_page.canvas, "set")
    assert opened.focus.overlay().verdicts == {"rome": "fail"}
    opened.graph_page.back.trigger()
    assert "city" in opened.focus.overlay().verdicts
    opened.close()
