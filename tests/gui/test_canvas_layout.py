import random
from itertools import combinations

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QPainterPathStroker

from tests import projects
from tests.gui import gestures as do
from workbench import load, run_suite
from workbench.document.model import Check, Graph, Node, Project, Suite, Wire
from workbench.document.project_data import graph_from_data
from workbench.gui.canvas.canvas import Canvas
from workbench.gui.session import Place, Session
from workbench.results.descriptions import why

CTRL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def canvas(qtbot):
    canvas = Canvas(Session())
    qtbot.addWidget(canvas)
    canvas.resize(1100, 700)
    canvas.show()
    return canvas


def show(canvas, graph):
    canvas.board.session.open(Project({"main": graph}, {"suite": Suite("main")}))


def hidden_wires(board):
    """Each wire whose drawn line crosses a node other than its two ends, with that node."""
    stroker, found = QPainterPathStroker(), []
    stroker.setWidth(3)
    for inlet, cable in board.cables.items():
        line, ends = stroker.createStroke(cable.path()), (cable.source.owner, cable.target.owner)
        found += [(inlet, name) for name, card in board.cards.items() if name not in ends and line.intersects(card.box)]
    return found


def assert_tidy(board):
    assert not any(a.box.intersects(b.box) for a, b in combinations(board.cards.values(), 2))
    assert all(cable.source.scenePos().x() < cable.target.scenePos().x() for cable in board.cables.values())


def random_graph(rng):
    """Nodes of several widths and heights, with long wires, comments, loose checks and now and then a cycle."""
    nodes = {f"in {number}": Node("input") for number in range(rng.randint(1, 4))}
    names = [f"n{number}" for number in range(rng.randint(2, 25))]
    for name in names:
        sources = [*nodes, *names] if rng.random() < 0.05 else list(nodes)
        wires = {f"in{port}": Wire(rng.choice(sources)) for port in range(1, rng.randint(1, 5))}
        nodes[name] = Node("and", wires=wires, check=Check() if rng.random() < 0.2 else None)
    nodes |= {f"out {n}": Node("output", wires={"value": Wire(rng.choice(list(nodes)))}) for n in range(3)}
    nodes |= {f"note {n}": Node("comment", {"width": rng.randint(100, 900)}) for n in range(rng.randint(0, 2))}
    return Graph(nodes, positions={name: (rng.randint(0, 900), rng.randint(0, 900)) for name in nodes})


def test_auto_layout_runs_no_wire_behind_a_node_in_random_graphs(canvas):
    rng = random.Random(2)
    for _ in range(40):
        show(canvas, random_graph(rng))
        canvas.actions_by_name["layout"].trigger()
        assert not hidden_wires(canvas.board)


def test_no_wire_runs_behind_a_node_in_any_example(canvas):
    for path in sorted(projects.EXAMPLES.glob("*.workbench.yaml")):
        canvas.board.session.open(project := load(path))
        for name in project.graphs:
            canvas.board.session.go(Place("graph", name))
            assert not hidden_wires(canvas.board)
            canvas.actions_by_name["layout"].trigger()
            assert not hidden_wires(canvas.board)
            assert_tidy(canvas.board)


def tight(**more):
    nodes = {
        "output": {"type": "input", "kind": "object"},
        "has": {"type": "contains", "part": "a"},
        "flip": {"type": "not", "in": {"value": "has"}},
        "check": {"type": "output", "in": {"value": "flip"}},
    }
    layout = {name: [246 * column, 0] for column, name in enumerate(nodes)}
    return graph_from_data({"nodes": nodes | more, "layout": layout})


def test_a_wire_goes_round_a_node_that_is_dropped_on_it(canvas):
    show(canvas, tight(far={"type": "output", "in": {"value": "has"}}))
    canvas.board.move("Move", {"far": (900, 0), "check": (900, 200), "flip": (520, 200)})
    canvas.fit()
    do.drag_node(canvas, "flip", 0, round(-200 * canvas.viewer.zoom))
    assert abs(canvas.board.cards["flip"].position[1]) < 5
    assert not hidden_wires(canvas.board)


def test_an_automatic_field_gets_room_between_its_neighbours(canvas):
    show(canvas, tight())
    do.wire(canvas, "output", "has.text")
    assert "field" in canvas.board.cards
    assert_tidy(canvas.board)
    canvas.board.session.undo_stack.undo()
    assert canvas.board.graph == tight()


@pytest.mark.parametrize("text", ["Not", "Check Group", "Contains"])
def test_a_node_at_the_end_of_a_wire_lands_ahead_of_it_even_if_dropped_behind(canvas, text):
    show(canvas, tight())
    source = "flip" if text == "Not" else "output"
    start = do.output_point(canvas, source)
    do.drag(canvas, start, start + QPoint(-150, -130))
    do.choose(canvas, text)
    assert canvas.selected()
    assert canvas.viewer.visible_area().contains(canvas.board.bounds(canvas.selected()))
    assert_tidy(canvas.board)


def test_an_expanded_check_lies_between_what_feeds_it_and_what_it_feeds(canvas):
    nodes = {"text": {"type": "constant", "value": "a"}, "flip": {"type": "not", "in": {"value": "has"}}}
    checks = {"has": {"type": "contains", "part": "a", "not": True, "in": {"text": "text"}}}
    show(canvas, graph_from_data({"nodes": nodes, "checks": checks}))
    canvas.select(["has"])
    do.press(canvas, Qt.Key.Key_E)
    assert not canvas.board.graph.checks
    assert_tidy(canvas.board)


def test_make_subgraph_is_one_step_that_undo_takes_back(canvas):
    graph = tight(has={"type": "contains", "part": "a", "in": {"text": "output"}})
    show(canvas, graph)
    session = canvas.board.session
    before = session.project
    for _ in range(3):
        do.press(canvas, Qt.Key.Key_Right, CTRL)
    assert canvas.selected() == ["output", "has", "flip"]
    do.press(canvas, Qt.Key.Key_G, CTRL)
    assert list(canvas.board.cards.keys() - graph.nodes.keys()) == canvas.selected() == ["subgraph"]
    assert_tidy(canvas.board)
    session.go(Place("graph", "subgraph"))
    assert list(canvas.board.graph.nodes) == ["output", "has", "flip", "check"]
    assert_tidy(canvas.board)
    session.undo_stack.undo()
    assert session.project == before


def test_a_group_lists_only_the_inputs_that_were_chosen(canvas):
    show(canvas, graph_from_data({"checks": {"own": {"type": "check_group", "from": {"context": "input.docs"}}}}))
    assert list(canvas.board.cards["own"].inputs) == ["output", "context"]


def test_a_subgraph_that_answered_no_is_drawn_as_failed(window, tmp_path):
    inner = """
    text: {type: input}
    answer: {type: match, in: {text: text}}
    yes: {type: output, kind: string, in: {value: answer.YES}}
    """
    nodes = """
    asks: {type: subgraph, graph: inner, in: {text: got}}
    check: {type: output, in: {value: asks}}
    """
    window.files.open(projects.write_project(tmp_path, nodes, [projects.case("NO")], graphs={"inner": inner}))
    do.run_suite(window)
    page = window.findChild(Canvas).parent()
    cards = page.canvas.board.cards
    do.go(window, "graph", "main")
    page.whole.trigger()
    do.wait_until(lambda: cards["asks"].footer.counts)
    assert dict(cards["asks"].footer.counts) == {"pass": 0, "fail": 1, "error": 0}
    page.canvas.select(["asks"])
    do.click_index(window.results.table, window.results.table.model().index(0, 0))
    do.wait_until(lambda: not cards["asks"].footer.counts)
    assert cards["asks"].footer.text == 'Fail · the text "NO" gives NO.'
    assert not cards["asks"].footer.dimmed


def test_the_error_of_a_check_names_it_once(tmp_path):
    graph = graph_from_data({"checks": {"own": {"type": "check_group"}}})
    case = {"output": "a", "expected": {"checks": {"m": {"type": "contains", "part": "a", "from": "context"}}}}
    (result,) = run_suite(Project({"main": graph}, {"s": Suite("main", cases=(case,))}), "s", store=tmp_path).cases
    assert why(result) == 'own: m: The case has no "context".'
