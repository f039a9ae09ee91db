import random
from dataclasses import replace
from itertools import combinations

import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit

from tests.gui import gestures as do
from workbench.document.model import Project, Suite, Wire
from workbench.document.project_data import graph_from_data
from workbench.engine import editing
from workbench.engine.problems import Problem
from workbench.engine.trace import NodeTrace
from workbench.gui.canvas import clipboard
from workbench.gui.canvas.canvas import Canvas
from workbench.gui.canvas.card import Card
from workbench.gui.canvas.palette import FAMILIES, Palette
from workbench.gui.canvas.wires import Cable
from workbench.gui.overlay import Overlay
from workbench.gui.session import Place, Session
from workbench.nodes.base import Halt

Key, Mod = Qt.Key, Qt.KeyboardModifier
CTRL, SHIFT, ALT = Mod.ControlModifier, Mod.ShiftModifier, Mod.AltModifier

NODES = {
    "output": {"type": "input", "kind": "object"},
    "expected": {"type": "input", "kind": "object"},
    "same": {"type": "compare", "in": {"actual": "output"}},
    "flip": {"type": "not", "in": {"value": "same"}},
    "check": {"type": "output"},
}
LAYOUT = {"output": [0, 0], "expected": [0, 200], "same": [280, 60], "flip": [560, 0], "check": [560, 220]}
BROKEN = {
    "odd": {"type": "mystery", "in": {"x": "gone.y"}},
    "flip": {"type": "not", "in": {"value": "odd.z", "extra": "odd"}},
    "loop": {"type": "not", "in": {"value": "loop"}},
    "note": {"type": "comment", "text": "A note."},
}


def project(nodes=NODES, layout=LAYOUT):
    graphs = {"main": graph_from_data({"nodes": nodes, "layout": layout}), "other": editing.new_graph()}
    return Project(graphs, {"suite": Suite("main")})


@pytest.fixture
def session(qapp):
    session = Session()
    session.open(project())
    return session


@pytest.fixture
def canvas(qtbot, session):
    canvas = Canvas(session)
    qtbot.addWidget(canvas)
    canvas.resize(1000, 600)
    with qtbot.waitExposed(canvas):
        canvas.show()
    do.focus(canvas)
    yield canvas
    QApplication.clipboard().clear()


def wires(session):
    nodes = session.project.graphs["main"].nodes
    return {f"{name}.{port}": str(wire) for name, node in nodes.items() for port, wire in node.wires.items()}


def places(canvas):
    return {name: card.pos().toPoint().toTuple() for name, card in canvas.board.cards.items()}


def overlapping(canvas):
    return any(a.box.intersects(b.box) for a, b in combinations(canvas.board.cards.values(), 2))


def assert_in_step(canvas, session):
    graph, items = session.project.graphs[canvas.graph], canvas.viewer.scene().items()
    assert sorted(item.id for item in items if isinstance(item, Card)) == sorted(graph.nodes)
    assert places(canvas).items() >= graph.positions.items()
    cables = [item for item in items if isinstance(item, Cable)]
    wanted = []
    for name, node in graph.nodes.items():
        for port, wire in node.wires.items():
            source = session.catalog.source(canvas.graph, wire)
            wanted.append((Wire(name, port), Wire(wire.node, source.name) if source else wire))
    assert sorted((cable.target.address, cable.source.address) for cable in cables) == sorted(wanted)
    for cable in cables:
        assert cable.opacity() == 1
        assert cable.path().pointAtPercent(0) == cable.source.scenePos()
        assert cable.path().currentPosition() == cable.target.scenePos()
    assert {name for name, card in canvas.board.cards.items() if card.isSelected()} == set(canvas.selected())


def test_wires_are_drawn_from_either_end_and_name_their_port(canvas, session):
    untouched = canvas.board.cards["flip"], canvas.board.cables["flip", "value"]
    do.wire(canvas, "expected", "same.expected")
    do.drag(canvas, do.input_point(canvas, "check.value"), do.output_point(canvas, "flip"))
    assert wires(session).items() >= {"same.expected": "expected.value", "check.value": "flip.result"}.items()
    assert (canvas.board.cards["flip"], canvas.board.cables["flip", "value"]) == untouched


@pytest.mark.parametrize(
    ("source", "target", "reason"), [("flip", "same.expected", "cycle"), ("output", "check.value", "gives an object")]
)
def test_a_wrong_wire_is_refused_with_the_reason(qtbot, canvas, session, source, target, reason):
    end = do.input_point(canvas, target)
    do.hold(canvas, do.output_point(canvas, source), end)
    assert reason in canvas.viewer.hint
    assert canvas.board.dot_at(canvas.viewer.mapToScene(end)).emphasis == "faint"
    canvas.grab()
    with qtbot.waitSignal(session.refused) as refused:
        do.release(canvas, end)
    assert reason in refused.args[0]
    assert session.undo_stack.count() == 0


@pytest.mark.parametrize("backwards", [False, True])
def test_an_object_wired_to_a_text_gets_a_field_in_the_same_step(qtbot, canvas, session, backwards):
    session.open(project(NODES | {"has": {"type": "contains"}}, LAYOUT | {"has": [560, 400]}))
    canvas.fit()
    before, ends = session.project, [do.output_point(canvas, "expected"), do.input_point(canvas, "has.text")]
    with qtbot.waitSignal(session.told) as told:
        do.drag(canvas, *(reversed(ends) if backwards else ends))
    assert "Field" in told.args[0]
    assert wires(session).items() >= {"field.from": "expected.value", "has.text": "field.value"}.items()
    assert not any(a.box.intersects(b.box) for a, b in combinations(canvas.board.cards.values(), 2))
    session.undo_stack.undo()
    assert session.project == before


def test_a_wire_dropped_on_a_body_takes_the_first_free_port(canvas, session):
    do.hold(canvas, do.output_point(canvas, "expected"), do.node_point(canvas, "same"))
    assert canvas.board.cards["same"].inputs["expected"].emphasis == "lit"
    do.release(canvas, do.node_point(canvas, "same"))
    assert wires(session)["same.expected"] == "expected.value"


def test_a_wire_dropped_on_nothing_adds_a_fitting_node_in_one_step(canvas, session):
    do.drag(canvas, do.output_point(canvas, "output"), do.empty_point(canvas))
    offered = {item.text() for item in do.open_search(canvas).types.list.findItems("", Qt.MatchFlag.MatchContains)}
    assert "Field" in offered and "Not" not in offered
    do.choose(canvas, "field")
    assert wires(session)["field.from"] == "output.value"
    assert session.undo_stack.count() == 1


def test_rewire_detach_and_slice(canvas, session):
    do.drag(canvas, do.input_point(canvas, "same.actual"), do.input_point(canvas, "same.expected"))
    assert wires(session) == {"same.expected": "output.value", "flip.value": "same"}
    do.drag(canvas, do.input_point(canvas, "same.expected"), do.empty_point(canvas))
    assert wires(session) == {"flip.value": "same"}
    middle = (do.output_point(canvas, "same") + do.input_point(canvas, "flip.value")) / 2
    do.drag(canvas, middle - QPoint(0, 80), middle + QPoint(0, 80), SHIFT | ALT)
    assert wires(session) == {}
    session.undo_stack.undo()
    QTest.mouseClick(canvas.viewer.viewport(), do.LEFT, do.PLAIN, middle)
    do.press(canvas, Key.Key_Delete)
    assert wires(session) == {}


@pytest.mark.parametrize("interrupt", ["escape", "undo"])
def test_a_wire_in_hand_is_put_back(canvas, session, interrupt):
    do.drag_node(canvas, "check", 20, 20)
    before, end = wires(session), do.empty_point(canvas)
    do.hold(canvas, do.input_point(canvas, "same.actual"), end)
    do.press(canvas, Key.Key_Escape) if interrupt == "escape" else session.undo_stack.undo()
    do.release(canvas, end)
    assert wires(session) == before
    assert_in_step(canvas, session)


def test_selecting_and_moving(canvas, session):
    do.drag(canvas, QPoint(2, 2), do.node_point(canvas, "expected"))
    assert set(canvas.selected()) == {"output", "expected"}
    do.click_node(canvas, "same", SHIFT)
    do.click_node(canvas, "output", CTRL)
    do.drag_node(canvas, "same", 30, 40)
    assert places(canvas).items() >= {"output": (0, 0), "expected": (30, 240), "same": (310, 100)}.items()
    assert session.undo_stack.count() == 1


def test_the_keyboard_alone_selects_nudges_renames_and_activates(qtbot, canvas, session):
    do.press(canvas, Key.Key_Right)
    do.press(canvas, Key.Key_Right)
    for _ in range(3):
        do.press(canvas, Key.Key_Down, SHIFT)
    assert (places(canvas)["same"], session.undo_stack.count()) == ((280, 90), 1)
    do.press(canvas, Key.Key_F2)
    field = canvas.findChild(QLineEdit)
    QTest.keyClick(field, Key.Key_Delete)
    QTest.keyClicks(field, "fits")
    with qtbot.assertNotEmitted(canvas.node_activated):
        QTest.keyClick(field, Key.Key_Return)
    assert wires(session)["flip.value"] == "fits"
    with qtbot.waitSignal(canvas.node_activated) as activated:
        do.press(canvas, Key.Key_Return)
    assert activated.args == ["fits"]


def test_added_and_pasted_nodes_keep_clear_of_others(canvas, session):
    assert do.add_by_search(canvas, "regex", do.node_point(canvas, "same")) == "regex"
    canvas.add_node("length")
    canvas.select(["same", "flip"])
    do.press(canvas, Key.Key_C, CTRL)
    do.press(canvas, Key.Key_V, CTRL)
    assert canvas.selected() == ["same 2", "flip 2"]
    do.press(canvas, Key.Key_D, CTRL)
    assert wires(session)["flip 3.value"] == "same 3"
    assert not overlapping(canvas)
    do.press(canvas, Key.Key_X, CTRL)
    assert "same 3" not in places(canvas)


@pytest.mark.parametrize("kind", ["text/plain", clipboard.MIME_TYPE])
def test_foreign_clipboard_content_is_ignored(canvas, session, kind):
    data = QMimeData()
    data.setData(kind, b"[1]")
    QApplication.clipboard().setMimeData(data)
    do.press(canvas, Key.Key_V, CTRL)
    assert session.undo_stack.count() == 0


def test_palette_search_and_drop(qtbot, canvas):
    palette = Palette()
    qtbot.addWidget(palette)
    rows = [palette.list.item(row) for row in range(palette.list.count())]
    assert tuple(row.text() for row in rows if not row.flags()) == FAMILIES
    QTest.keyClicks(palette.search, "c(")
    assert palette.list.item(0).text() == "No node matches"
    palette.search.setText("text")
    assert palette.list.count() > 1
    with qtbot.waitSignal(palette.chosen) as chosen:
        QTest.keyClick(palette.search, Key.Key_Return)
    assert chosen.args == ["text"]
    data = palette.list.mimeData([palette.list.item(0)])
    for kind in (QDragEnterEvent, QDropEvent):
        event = kind(QPointF(200, 40), Qt.DropAction.CopyAction, data, do.LEFT, do.PLAIN)
        QApplication.sendEvent(canvas.viewer.viewport(), event)
    assert canvas.selected() == ["text"]


def test_unplaced_nodes_are_arranged_and_stay_put(canvas, session):
    session.open(start := project(layout={}))
    shown = places(canvas)
    do.click_node(canvas, "same")
    assert session.project == start and not overlapping(canvas)
    do.wire(canvas, "flip", "check.value")
    assert session.project.graphs["main"].positions == shown
    session.undo_stack.undo()
    assert (session.project, places(canvas)) == (start, shown)


def test_wires_on_missing_ports_and_nodes_show_and_can_be_removed(canvas, session):
    session.open(project(BROKEN, {}))
    assert_in_step(canvas, session)
    assert canvas.board.cards["flip"].inputs["extra"].ghost and canvas.board.cards["odd"].outputs["z"].ghost
    canvas.grab()
    for inlet in list(wires(session)):
        do.drag(canvas, do.input_point(canvas, inlet), do.empty_point(canvas))
    assert wires(session) == {}
    assert canvas.board.cards["odd"].dots == []


def test_each_graph_keeps_its_viewport(canvas, session):
    viewer, at = canvas.viewer, QPointF(100, 100)
    assert viewer.zoom == 1
    under = viewer.to_scene(at)
    wheel = QWheelEvent(at, at, QPoint(), QPoint(0, -240), Qt.MouseButton.NoButton, do.PLAIN, Qt.ScrollPhase(0), False)
    QApplication.sendEvent(viewer.viewport(), wheel)
    assert viewer.zoom < 1 and viewer.to_scene(at) == under
    do.drag(canvas, QPoint(100, 100), QPoint(300, 200), button=Qt.MouseButton.MiddleButton)
    assert viewer.to_scene(QPointF(300, 200)) == under
    view = viewer.centre, viewer.transform()
    session.go(Place("graph", "other"))
    session.go(Place("suite", "suite"))
    assert canvas.graph == "other"
    assert not any(action.isEnabled() for action in canvas.actions_by_name.values())
    session.go(Place("graph", "main"))
    canvas.resize(500, 300)
    assert (viewer.centre, viewer.transform()) == view
    canvas.select(["check"], reveal=True)
    assert viewer.visible_area().contains(canvas.board.cards["check"].box)


def test_an_overlay_and_problems_show_as_text_and_move_nothing(canvas, session):
    def trace(state="ok", **outputs):
        return NodeTrace(state, "", {}, outputs, 0, [], [])

    cards = canvas.board.cards
    boxes = [card.box for card in cards.values()]
    traces = {
        "same": trace(result=False, reason="<b>differs</b>"),
        "flip": trace(result=True),
        "expected": trace("skipped", value=Halt("skipped")),
        "check": trace(value=False),
    }
    overlay = Overlay("main", traces, {"check": "fail"}, dict.fromkeys(["same", "flip", "check"], "fail"))
    canvas.set_overlay(overlay)
    session.set_problems([Problem("Wire <i>this</i>.", "main", "same")])
    canvas.grab()
    assert [cards[name].footer.text for name in traces] == ["false · <b>differs</b>", "true", "Not taken", "Fail"]
    assert [cable.blame for cable in canvas.board.cables.values()] == ["", "fail"]
    assert "&lt;i&gt;this" in canvas.viewer.tip_at(cards["same"].box.center())
    assert [card.box for card in cards.values()] == boxes
    canvas.set_overlay(overlay._replace(graph="other"))
    assert cards["check"].footer.text == "Not run"


def test_the_canvas_empties_with_the_project(canvas, session):
    session.edit("Remove all", lambda project: replace(project, graphs={}, suites={}))
    canvas.add_node("not")
    canvas.grab()
    assert (canvas.graph, places(canvas), session.project.graphs) == ("", {}, {})


@pytest.mark.parametrize("seed", range(4))
def test_random_gestures_keep_the_canvas_equal_to_the_document(canvas, session, seed):
    session.open(start := project(BROKEN | NODES, {} if seed % 2 else LAYOUT))
    chance = random.Random(seed)
    keys = [(Key.Key_Delete, do.PLAIN), (Key.Key_Left, SHIFT), (Key.Key_Right, do.PLAIN)]
    keys += [(key, CTRL) for key in (Key.Key_C, Key.Key_X, Key.Key_V, Key.Key_D, Key.Key_L)]

    def point():
        cards = canvas.board.cards
        spots = [canvas.viewer.mapFromScene(dot.scenePos()) for card in cards.values() for dot in card.dots]
        spots += [do.node_point(canvas, name) for name in cards]
        return chance.choice([*spots, *(QPoint(chance.randrange(1000), chance.randrange(600)) for _ in range(4))])

    for _ in range(120):
        canvas.fit()
        roll = chance.random()
        if roll < 0.65:
            do.drag(canvas, point(), point(), chance.choice([*[do.PLAIN] * 8, SHIFT, SHIFT | ALT]))
        elif roll < 0.85:
            do.press(canvas, *chance.choice(keys))
        elif roll < 0.92:
            do.add_by_search(canvas, chance.choice(["and", "match", "comment", "subgraph", "output"]))
        else:
            chance.choice([session.undo_stack.undo, session.undo_stack.redo])()
        if search := do.open_search(canvas):
            do.choose(canvas, chance.choice("aeo"))
            assert do.open_search(canvas) is not search
        assert_in_step(canvas, session)
    assert session.undo_stack.index() > 20
    session.undo_stack.setIndex(0)
    assert session.project == start
    assert_in_step(canvas, session)
