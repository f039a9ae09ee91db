"""What the window looks like and how Tab moves through it, judged by pixels and sizes at 1440 by 900."""

import re

import pytest
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QCheckBox, QComboBox, QLineEdit, QWidget

from tests.gui import gestures as do
from workbench.document.fields import TABLE_COLUMNS
from workbench.gui import theme
from workbench.gui.reader.side_by_side import AnswerColumn
from workbench.gui.widgets import column
from workbench.results.listing import INPUT, OUTPUT

PROJECT = """\
format: 1
graphs:
  main:
    checks:
      short: {type: length, unit: words, max: 3}
suites:
  chats:
    validator: main
    cases:
      - {input: a, output: one two}
      - {input: b, output: one two three four}
panels:
  limits:
    type: invariants
    invariants: [stock >= 0, reserved <= stock || status == BACKORDER]
    sample:
      states: [{stock: 4, reserved: 1}, {stock: -1, reserved: -2, status: OPEN}]
"""


@pytest.fixture
def opened(window, tmp_path):
    window.resize(1440, 870)
    path = tmp_path / "chats.workbench.yaml"
    path.write_text(PROJECT, encoding="utf-8")
    window.files.open(path)
    do.activate(window)
    return window


def picture(widget):
    window = widget.window()
    return window.grab(QRect(widget.mapTo(window, QPoint()), widget.size())).toImage()


def tab_round(window, key):
    """Press a key until the keyboard is back in the project tree. Each stop must look different with it."""
    window.tree.setFocus()
    stops = []
    for _ in range(80):
        QTest.keyClick(window.focusWidget(), key)
        # A pane of text keeps the keyboard while it goes through its links.
        if (stop := window.focusWidget()) in stops:
            continue
        with_focus = picture(stop)
        stop.clearFocus()
        assert picture(stop) != with_focus, f"{stop} does not show its focus."
        stop.setFocus()
        stops.append(stop)
        if stop is window.tree.tree:
            return stops
    raise AssertionError(f"The keyboard never came back from {stops[-1]}.")


@pytest.mark.parametrize("name", ["light", "dark"])
def test_tab_reaches_the_controls_of_each_page_and_each_shows_its_focus(opened, name):
    theme.apply(name)
    do.run_suite(opened)
    do.click_node(opened.graph_page.canvas, "short")
    stops = tab_round(opened, Qt.Key.Key_Backtab)
    assert {opened.graph_page.canvas.viewer, opened.results.table, opened.inspector} <= set(stops)
    assert set(opened.settings.findChildren(QCheckBox)) <= set(stops)

    do.go(opened, "suite", "chats")
    page, stops = opened.suite_page, tab_round(opened, Qt.Key.Key_Tab)
    in_order = [page.add_check, page.form.target, page.form.rate, page.more, page.table, opened.results.table]
    assert [stop for stop in stops if stop in in_order] == in_order

    do.go(opened, "panel", "limits")
    page = opened.panel_frame.page
    assert {page.lines, page.states.source, page.grid} <= set(tab_round(opened, Qt.Key.Key_Tab))


@pytest.mark.parametrize("name", ["light", "dark"])
def test_check_boxes_have_boxes_and_drop_downs_match_fields(usual_look, qtbot, name):
    theme.apply(name)
    sheet, box, choice, field = QWidget(), QCheckBox(), QComboBox(), QLineEdit()
    sheet.setLayout(column(QLineEdit(), box, choice, field))
    qtbot.addWidget(sheet)
    sheet.show()

    def pixels_in(tone):
        image = picture(box)
        colors = (image.pixelColor(x, y) for x in range(20) for y in range(image.height()))
        return sum(color == theme.color(tone) for color in colors)

    assert pixels_in("muted") > 30
    box.setChecked(True)
    assert 100 < pixels_in("accent") < 200, "The box is filled, but for its tick."
    for y in 0, 4:
        assert picture(choice).pixelColor(40, y) == picture(field).pixelColor(40, y)


def test_a_suite_has_the_room_of_the_panes_that_serve_the_canvas(opened):
    beside_canvas = opened.node_palette, opened.settings, opened.inspector
    do.go(opened, "suite", "chats")
    assert not any(pane.isVisible() for pane in beside_canvas)
    table = opened.suite_page.table
    do.wait_until(lambda: table.width() > 1200)
    widths = {field: table.columnWidth(at) for at, field in enumerate(TABLE_COLUMNS)}
    assert widths["label"] * 3 < widths["output"]
    assert table.horizontalScrollBar().maximum() == 0

    do.retype(opened.suite_page.form.description, "Short chats")
    assert opened.session.project.suites["chats"].description == "Short chats"
    do.shortcut(opened, "Ctrl+3")
    assert all(pane.isVisible() for pane in beside_canvas)
    assert opened.node_palette.isAncestorOf(QApplication.focusWidget())


def test_the_settings_pane_grows_to_show_a_whole_form(opened):
    do.wait_until(lambda: opened.settings.height() < opened.inspector.height())
    do.click_node(opened.graph_page.canvas, "short")
    do.wait_until(lambda: opened.settings.height() >= opened.settings.widget().height() > 400)
    assert opened.inspector.height() > 100


def test_a_check_offers_wires_once_there_is_a_node_to_wire_it_to(opened):
    canvas = opened.graph_page.canvas
    do.click_node(canvas, "short")
    assert not opened.settings.widget().findChild(QComboBox, "in.value").isVisible()
    do.add_by_search(canvas, "constant")
    canvas.fit()
    do.click_node(canvas, "short")
    do.wait_until(opened.settings.widget().findChild(QComboBox, "in.value").isVisible)


def test_results_show_the_output_where_the_cases_have_no_input(window, tmp_path):
    path = tmp_path / "bare.workbench.yaml"
    path.write_text(re.sub(r"input: \w, ", "", PROJECT), encoding="utf-8")
    window.files.open(path)
    do.run_suite(window)
    table, columns = window.results.table, window.results.model.columns
    do.wait_until(lambda: table.isColumnHidden(columns.index(INPUT)))
    assert not table.isColumnHidden(columns.index(OUTPUT))


def test_the_grid_has_a_column_for_each_field_and_each_invariant(opened):
    do.go(opened, "panel", "limits")
    model = opened.panel_frame.page.grid_model
    do.wait_until(model.rowCount)
    columns = range(model.columnCount())
    titles = [model.headerData(at, Qt.Orientation.Horizontal) for at in columns]
    assert titles == ["stock", "reserved", "status", "stock >= 0", "reserved <= stock || status == BACKORDER"]
    cells = [[model.index(row, at).data() for at in columns] for row in range(2)]
    assert cells == [["4", "1", None, "pass", "error"], ["-1", "-2", '"OPEN"', "fail", "pass"]]


def test_six_variants_fit_with_no_figure_cut(window, model_server, tmp_path):
    variant = '      a rather long name N: {target: {prompt: "N {{input}}"}, models: {writer: "openai:small"}}\n'
    variants = "".join(variant.replace("N", str(number)) for number in range(6))
    text = PROJECT.replace("    validator:", f"    variants:\n{variants}    validator:")
    path = tmp_path / "six.workbench.yaml"
    path.write_text(text, encoding="utf-8")
    window.resize(1440, 870)
    window.files.open(path)
    do.run_suite(window)
    board = window.results_page.board
    figures = board.figure_table
    do.wait_until(lambda: board.ranking and figures.height() >= figures.full_height())
    assert board.figures.columnCount() == 7
    assert figures.horizontalScrollBar().maximum() == board.table.horizontalScrollBar().maximum() == 0
    for row in range(1, board.figures.rowCount()):
        for at in range(7):
            cell = figures.visualRect(index := board.figures.index(row, at))
            assert (
                figures.fontMetrics().boundingRect(cell, Qt.TextFlag.TextWordWrap, index.data()).height()
                <= cell.height()
            )

    do.click_index(board.table, board.cases.index(0, 0))
    QTest.keyClick(board.table, Qt.Key.Key_Return)
    QApplication.processEvents()
    assert all(
        answer.visibleRegion().boundingRect() == answer.rect() for answer in board.reader.findChildren(AnswerColumn)
    )
