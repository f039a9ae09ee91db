"""Two seeded, aimless users of the whole window: one draws graphs, and one reviews outputs. For the long form:

WORKBENCH_GESTURES=5000 WORKBENCH_GESTURE_SEED=1 pytest -s tests/gui/test_random_gestures.py

The second makes a fifth as many gestures, since each of them is several clicks and keys.
"""

import json
import os
import random
import re
import shutil
import socket
import sys
import threading
import traceback
from collections import Counter
from functools import partial
from pathlib import Path

import pytest
import shiboken6
from PySide6 import QtWidgets as widgets
from PySide6.QtCore import QEvent, QPoint, Qt, QTimer, qInstallMessageHandler
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.gui import gestures as do
from tests.improving import POLITE, RUBRIC, judge, replies
from tests.projects import JUDGED, ROOT, SAME, case, write_project
from workbench.gui.app import make_window
from workbench.gui.runs.past_window import PastWindow
from workbench.gui.session import RESULTS, Place
from workbench.gui.settings.check import SourceBox
from workbench.gui.start import StartDialog
from workbench.gui.variants.dialog import VariantsDialog
from workbench.gui.views.improve.dialog import ImproveDialog
from workbench.nodes import registry

COUNT = int(os.environ.get("WORKBENCH_GESTURES", "200"))
SEED = int(os.environ.get("WORKBENCH_GESTURE_SEED", "1"))

Key, Modifier = Qt.Key, Qt.KeyboardModifier
TEXTS = ["a", "b", "value", "main", "inner", "got", "1", "-3.5", "true", "a.b", "{{x}}", "[1, 2]", "(", " ", "<b>"]
KEYS = [Key.Key_Up, Key.Key_Down, Key.Key_Left, Key.Key_Right, Key.Key_Return, Key.Key_Escape, Key.Key_Space]
CANVAS_KEYS = "Del Ctrl+C Ctrl+X Ctrl+V Ctrl+D Ctrl+L Ctrl+0 Ctrl+- Ctrl+= Esc Return Left Shift+Down Alt+Left 1 2 3"
CONTROLS = (
    widgets.QAbstractButton,
    widgets.QLineEdit,
    widgets.QPlainTextEdit,
    widgets.QComboBox,
    widgets.QTabBar,
    widgets.QTextBrowser,
    widgets.QAbstractItemView,
)
# Never Allow or Download: nothing that this user types may be run or fetched.
ANSWERS = {"Save", "Discard", "Cancel", "Delete", "Run", "Stop", "OK", "Close"}
ENDINGS = re.compile("Start with|&?Save|Apply|Cancel|Close")
PAGE_KEYS = "P P F F U N C R T G S Left Right Right Up Down Return Return Space Tab Esc Ctrl+Z"
QT_FAULTS = re.compile("delet|destroy|thread|QPainter|recursive|QGraphics|QAbstractItem", re.IGNORECASE)
NESTED = """
sub: {type: subgraph, graph: inner, in: {got: got}}
ok: {type: output, in: {value: sub.found}}
"""
INNER = "got: {type: input}\nhas: {type: contains, part: a, in: {text: got}}\nfound: {type: output, in: {value: has}}"
CHECKS = """\
    checks:
      short: {type: length, unit: words, max: 1, min_pass_rate: 0.5}
      no b: {type: contains, part: b, not: true}
      alike: {type: similarity, threshold: 0.5}
      wired: {type: compare, from: {expected: expected}, in: {actual: got}}
"""
PROJECTS = {"nested": SAME + NESTED, "judged": JUDGED, "long": SAME}
CASES = [case(output, "a") | {"label": "pass" if "a" in output else "fail"} for output in ["a", "b", "a 12", ""]]


class User:
    projects = tuple(PROJECTS)
    worked_dialogs = ()
    """Any other dialog is dismissed."""

    def __init__(self, rng, new_folder):
        self.rng, self.pick, self.new_folder = rng, rng.choice, new_folder
        self.seen = Counter()
        self.may_cancel = False
        """Not in the opening gestures, which must reach their pages. Timers draw on the same random numbers."""
        self.start()

    def start(self):
        self.window = make_window()
        self.window.resize(1280, 720)
        self.window.show()
        self.open(self.projects[0])
        do.activate(self.window)
        self.canvas = self.window.graph_page.canvas

    def open(self, name):
        """A fresh copy, since one that was saved is seldom fit to run."""
        folder = self.new_folder(name)
        (folder / "cases.jsonl").write_text("\n".join(map(json.dumps, CASES * 25)))
        cases = "cases.jsonl" if name == "long" else CASES
        path = write_project(folder, PROJECTS[name], cases, graphs={"inner": INNER})
        if name != "judged":
            path.write_text(path.read_text().replace("  main:\n", "  main:\n" + CHECKS))
        self.window.files.open(path)

    def answer(self):
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, widgets.QMessageBox):
            answers = ANSWERS if self.may_cancel else ANSWERS - {"Cancel"}
            known = [button for button in dialog.buttons() if button.text() in answers]
            QTest.mouseClick(self.pick(known or dialog.buttons()[-1:]), do.LEFT)
        elif isinstance(dialog, self.worked_dialogs):
            return
        elif dialog:
            dialog.reject()
        elif isinstance(menu := QApplication.activePopupWidget(), widgets.QMenu):
            menu.close()

    def work_in_dialog(self):
        """One gesture in the open dialog. Now and then it is the last, on a button that ends the dialog."""
        if not isinstance(dialog := QApplication.activeModalWidget(), self.worked_dialogs):
            return
        self.seen[type(dialog).__name__] += 1
        if popup := QApplication.activePopupWidget():
            popup.close()
        dialog.activateWindow()
        QApplication.processEvents()
        if self.rng.random() > 0.1:
            self.use(dialog)
        elif endings := [item for item in dialog.findChildren(widgets.QPushButton) if ENDINGS.match(item.text())]:
            QTest.mouseClick(self.pick(endings), do.LEFT)

    def visit(self, kind):
        """Go to a place of that kind, unless already at one. False if there is none."""
        places = [place for place in self.window.tree.items if place.kind == kind]
        if places and self.window.session.place.kind != kind:
            do.go(self.window, *self.pick(places))
        return self.window.session.place.kind == kind

    def spot(self):
        return QPoint(self.rng.randrange(self.canvas.viewer.width()), self.rng.randrange(self.canvas.viewer.height()))

    def node(self):
        """The name of a node that is now in view, if there is any."""
        if self.visit("graph") and self.canvas.board.cards:
            do.press(self.canvas, Key.Key_F)
            return self.pick(list(self.canvas.board.cards))
        return None

    def port(self, is_input):
        dots = [dot for card in self.canvas.board.cards.values() for dot in card.dots if dot.is_input == is_input]
        return self.canvas.viewer.mapFromScene(self.pick(dots).scenePos()) if dots else self.spot()

    def search(self):
        if do.open_search(self.canvas):
            do.choose(self.canvas, self.pick(list(registry.built_in().values())).spec.title)

    def type_on(self):
        """Type wherever the keyboard is, and perhaps leave it unfinished."""
        if isinstance(field := QApplication.focusWidget(), widgets.QLineEdit | widgets.QPlainTextEdit):
            do.retype(field, self.pick(TEXTS))
            if key := self.pick([Key.Key_Return, Key.Key_Return, Key.Key_Tab, Key.Key_Escape, None]):
                QTest.keyClick(QApplication.focusWidget() or self.window, key)
            QApplication.processEvents()

    def use(self, area):
        """Work any control in a part of the window."""
        found = [item for item in area.findChildren(widgets.QWidget) if isinstance(item, CONTROLS)]
        if not (found := [item for item in found if item.isEnabled() and not item.visibleRegion().isEmpty()]):
            return
        control = self.pick(found)
        control.setFocus()
        if isinstance(control, widgets.QAbstractButton):
            QTest.mouseClick(control, do.LEFT, pos=QPoint(8, control.height() // 2))
        elif isinstance(control, widgets.QComboBox):
            QTest.keyClick(control, self.pick([Key.Key_Up, Key.Key_Down]))
        elif isinstance(control, widgets.QTabBar):
            QTest.mouseClick(control, do.LEFT, pos=control.tabRect(self.rng.randrange(control.count() or 1)).center())
        elif isinstance(control, widgets.QTextBrowser):
            for key in Key.Key_Tab, Key.Key_Return:
                QTest.keyClick(control, key)
        elif isinstance(control, widgets.QAbstractItemView):
            self.use_list(control)
        else:
            self.type_on()

    def use_list(self, view):
        port = view.viewport()
        point = QPoint(self.rng.randrange(port.width() + 1), self.rng.randrange(min(port.height(), 120) + 1))
        QTest.mouseClick(port, do.LEFT, self.pick([do.PLAIN, do.PLAIN, Modifier.ShiftModifier]), point)
        QTest.keyClick(QApplication.focusWidget() or self.window, self.pick([*KEYS, Key.Key_F2, Key.Key_F2]))
        QApplication.processEvents()
        self.type_on()

    def add_node(self):
        if self.visit("graph"):
            do.press(self.canvas, Key.Key_Tab)
            self.search()

    def add_check(self):
        if self.visit("graph"):
            do.press(self.canvas, Key.Key_C)
            self.search()

    def check(self):
        """The name of a check that is now selected, if there is any."""
        names = [name for name, node in self.canvas.board.graph.nodes.items() if node.check] if self.node() else []
        if names:
            do.click_node(self.canvas, name := self.pick(names))
            return name
        return None

    def expand(self):
        if name := self.check():
            do.press(self.canvas, Key.Key_E)
            node = self.canvas.board.graph.nodes.get(name)
            self.seen["expanded"] += node is None or node.check is None

    def source(self):
        if self.check() and (boxes := [box for box in self.window.settings.findChildren(SourceBox) if box.isEnabled()]):
            self.pick(boxes).setFocus()
            QTest.keyClick(QApplication.focusWidget() or self.window, Key.Key_Down)
            self.use(self.window.settings)

    def wire(self):
        if self.node():
            backwards = self.rng.random() < 0.3
            do.drag(self.canvas, self.port(backwards), self.pick([self.port(not backwards)] * 3 + [self.spot()]))
            self.search()

    def drag(self):
        if name := self.node():
            start = self.pick([do.node_point(self.canvas, name), self.spot()])
            keys = [do.PLAIN, Modifier.ShiftModifier, Modifier.AltModifier | Modifier.ShiftModifier]
            do.drag(self.canvas, start, self.spot(), self.pick(keys))

    def interrupted_drag(self):
        if name := self.node():
            end = self.spot()
            do.hold(self.canvas, self.pick([do.node_point(self.canvas, name), self.port(True), self.port(False)]), end)
            do.shortcut(self.window, self.pick(["Ctrl+Z", "Ctrl+Y", "Esc", "Del", "F5", "Ctrl+L"]))
            QApplication.processEvents()
            do.release(self.canvas, end)

    def canvas_key(self):
        if name := self.node():
            self.pick([do.click_node] * 4 + [do.double_click_node])(self.canvas, name)
            do.shortcut(self.window, self.pick([*CANVAS_KEYS.split(), "F2", "F2"]))
            self.type_on()

    def setting(self):
        if name := self.node():
            do.click_node(self.canvas, name)
            QApplication.processEvents()
            self.use(self.window.settings)

    def tree(self):
        if items := list(self.window.tree.items):
            do.go(self.window, *self.pick(items))
            self.window.tree.setFocus()
        chance = self.rng.random()
        if chance < 0.25:
            do.shortcut(self.window, self.pick(["F2", "Ctrl+D", "Del"]))
            self.type_on()
        elif chance < 0.35:
            do.click_action(self.window, self.pick(self.window.tree.new_actions))

    def cases(self):
        if self.visit("suite"):
            page = self.window.suite_page
            if page.table.isVisible() and self.rng.random() < 0.6:
                self.use_list(page.table)
                do.shortcut(self.window, self.pick(["Ctrl+C", "Ctrl+V", "Ctrl+D", "Del", "Shift+F5"]))
            else:
                self.use(page)

    def panel(self):
        if not self.visit("panel") or self.rng.random() < 0.15:
            self.pick(list(self.window.tree.panel_actions.values())).trigger()
        QApplication.processEvents()
        self.use(self.window.panel_frame)

    def trust_view(self):
        if self.visit("view"):
            for _ in range(3):
                QApplication.processEvents()
                self.use(self.window.views)

    def dock(self):
        name = self.pick(["Results"] * 4 + ["History", "History", "Problems", "Inspector"])
        if self.visit("graph"):
            do.shortcut(self.window, f"Ctrl+{list(self.window.docks).index(name) + 2}")
            QApplication.processEvents()
            self.use(self.window.docks[name].widget())
        for past in self.window.findChildren(PastWindow):
            self.use(past)
            past.close()

    def undo(self):
        for _ in range(self.rng.randint(1, 4)):
            do.shortcut(self.window, "Ctrl+Z")

    def redo(self):
        do.shortcut(self.window, "Ctrl+Y")

    def run(self):
        do.shortcut(self.window, self.pick(["F5", "F5", "F5", "Ctrl+F5", "Shift+F5", "F6", "Ctrl+.", "Ctrl+E"]))

    def wait(self):
        do.wait_until(lambda: not self.window.runner.busy and self.window.live.state != "working")
        self.seen["results"] += bool(self.window.runner.tally.done)

    def open_another(self):
        do.shortcut(self.window, "F5")
        self.seen["opened in mid-run"] += self.window.runner.busy
        self.open(self.pick(self.projects))
        do.shortcut(self.window, "F5")

    def close(self):
        do.shortcut(self.window, "F5")
        running = self.window.runner.busy
        if self.window.close():
            self.seen["closed in mid-run"] += running
            self.discard_window()
            self.start()

    def discard_window(self):
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


class Reviewer(User):
    """Keeps to the pages on which outputs are read, labelled and compared."""

    projects = ("labelled", "variants", "traces")
    worked_dialogs = (StartDialog, VariantsDialog, ImproveDialog)

    def open(self, name):
        folder = self.new_folder(name)
        checks = {"short": {"type": "length", "max": 16}, "polite": self.pick([POLITE, RUBRIC])}
        suite = {"validator": "main", "cases": "cases.jsonl"}
        cases = [
            reply | {"label.polite": reply["label"], "input": "Well?", "metadata": {"tier": n % 3}}
            for n, reply in enumerate(replies(24))
        ]
        if name == "variants":
            cases = [{"input": f"Question {n}"} for n in range(3)] + [{"turns": ["Hello", "And then?"]}]
            writer = {"writer": "openai:writer"}
            suite["variants"] = {way: {"target": {"prompt": way + " {{input}}"}, "models": writer} for way in "ab"}
        (folder / "cases.jsonl").write_text("\n".join(map(json.dumps, cases)))
        if name == "traces":
            shutil.copy(ROOT / "tests/cases/traces/openai-chat.jsonl", folder / "cases.jsonl")
            checks["few calls"] = {"type": "tool_call_limit", "max": 1}
        parts = {"models": {"judge": "openai:test"}, "graphs": {"main": {"checks": checks}}, "suites": {"suite": suite}}
        (folder / "test.workbench.yaml").write_text(json.dumps({"format": 1, **parts}))
        self.window.files.open(folder / "test.workbench.yaml")

    def press(self, keys):
        if not QApplication.activeModalWidget():
            do.shortcut(self.window, keys)
        QApplication.processEvents()

    def wander(self, page):
        """A few clicks and keys, wherever they lead."""
        for _ in range(self.rng.randint(1, 5)):
            do.wait_until(lambda: not QApplication.activeModalWidget(), 120)
            if self.rng.random() < 0.5:
                self.use(page)
            else:
                self.press(self.pick(PAGE_KEYS.split()))
            QApplication.processEvents()

    def have_results(self):
        if not self.window.runner.run:
            self.press("F5")
            self.wait()

    def view(self, name):
        self.window.session.go(Place("view", name))
        self.window.focus_editor()
        QApplication.processEvents()
        return self.window.views.pages[name]

    def measured(self, name):
        """The page, mostly with its measurement finished."""
        page = self.view(name)
        found = page.proposals if name == "Draft" else page.figures
        if not found.rows or self.rng.random() < 0.3:
            QTest.mouseClick(page.start, do.LEFT)
        if not self.seen[name] or self.rng.random() < 0.8:
            do.wait_until(lambda: not page.work.busy, 120)
        self.seen[name] += bool(found.rows)
        return page

    def results(self):
        self.have_results()
        if self.window.session.place != RESULTS:
            self.press("F4")
        self.wander(self.window.results_page)

    def read(self):
        self.have_results()
        self.press(f"Ctrl+{list(self.window.docks).index('Results') + 2}")
        self.press("Down")
        self.press("Return")
        self.seen["reader"] += self.window.results_page.reader.isVisible()
        self.wander(self.window.results_page)

    def label(self):
        self.have_results()
        page = self.view("Label")
        if cards := [card for card in page.cards.values() if card.start.isVisible() and card.start.isEnabled()]:
            QTest.mouseClick(self.pick(cards).start, do.LEFT)
        self.seen["Label"] += page.walk.isVisible()
        self.wander(page)

    def calibrate(self):
        self.wander(self.measured("Calibrate"))

    def improve(self):
        page = self.measured("Calibrate")
        for row in self.rng.sample(range(len(page.figures.rows)), len(page.figures.rows)):
            page.figures.view.selectRow(row)
            if page.improve.isVisible():
                QTest.mouseClick(page.improve, do.LEFT)
                return

    def draft(self):
        self.wander(self.measured("Draft"))

    def compare(self):
        self.wander(self.view("Compare"))

    def variants(self):
        self.window.commands.variants.trigger()

    def gallery(self):
        if self.visit("graph"):
            do.press(self.canvas, Key.Key_C)
            if search := do.open_search(self.canvas):
                self.seen["gallery"] += 1
                QTest.keyClicks(search.types.search, self.pick([*TEXTS, "", "", "", "", "tool", "judge"]))
                for key in [Key.Key_Down] * self.rng.randrange(12) + [self.pick([Key.Key_Return, Key.Key_Escape])]:
                    QTest.keyClick(search.types.search, key)

    def start_from_file(self):
        name = self.pick(["graphs/variants.csv", "graphs/trust.jsonl", "tests/cases/traces/otel-genai.otlp.json"])
        self.window.files.take_file(Path(shutil.copy(ROOT / name, self.new_folder("start"))))

    def save(self):
        self.press("Ctrl+S")

    def start_over(self):
        self.open(self.projects[0])


REVIEWING = {
    **dict.fromkeys([Reviewer.results, Reviewer.read, Reviewer.label], 10),
    **dict.fromkeys([Reviewer.calibrate, Reviewer.improve, Reviewer.draft, Reviewer.run, Reviewer.undo], 6),
    **dict.fromkeys([Reviewer.variants, Reviewer.gallery, Reviewer.compare, Reviewer.open_another, Reviewer.wait], 4),
    **dict.fromkeys([Reviewer.start_from_file, Reviewer.save, Reviewer.redo, Reviewer.cases], 2),
    Reviewer.close: 0.4,
}
DRAWING = {
    **dict.fromkeys([User.wire, User.canvas_key, User.setting, User.dock, User.undo], 10),
    **dict.fromkeys([User.cases, User.run, User.tree], 8),
    **dict.fromkeys([User.add_node, User.drag, User.interrupted_drag, User.redo, User.panel, User.trust_view], 4),
    **dict.fromkeys([User.add_check, User.expand, User.source], 5),
    User.wait: 4,
    User.open_another: 3,
    User.close: 0.4,
}


def assert_canvas_equals_document(window):
    session, canvas = window.session, window.graph_page.canvas
    if session.place.kind != "graph":
        return
    board, graph = canvas.board, session.project.graphs[session.place.name]
    assert board.cards.keys() == graph.nodes.keys()
    for name, card in board.cards.items():
        assert card.pos().toPoint().toTuple() == (graph.positions.get(name) or board.improvised[board.name][name])
        assert card.face.ports.outputs == session.catalog.nodes(board.name)[name].ports.outputs
        assert (card.face.check is None) == (graph.nodes[name].check is None)
        if card.face.check:
            paths = {port: origin.text for port, origin in card.face.origins.items() if origin.kind == "path"}
            assert paths.items() <= session.catalog.sources(graph.nodes[name]).items()
    wires = {(name, port): wire for name, node in graph.nodes.items() for port, wire in node.wires.items()}
    assert {cable.target.address for cable in board.cables.values()} == wires.keys()
    for cable in board.cables.values():
        wire = wires[cable.target.address]
        if wire.node in graph.nodes:
            port = session.catalog.source(board.name, wire)
            assert cable.source.address == (wire.node, port.name if port else wire.port)
    drawn = [*board.cards.values(), *board.cables.values()]
    kinds = tuple({type(item) for item in drawn})
    assert sum(isinstance(item, kinds) for item in canvas.viewer.scene().items()) == len(drawn)


@pytest.fixture
def only_our_server(model_server, monkeypatch):
    """A list may suggest any provider's model, and no choice of these users may reach one."""

    def guarded(usual, address_in, *given, **named):
        host, port = address_in(given)
        if (host, port) not in [model_server.server_address, (b"127.0.0.1", model_server.server_port)]:
            raise ConnectionRefusedError
        return usual(*given, **named)

    look_up, connect = socket.getaddrinfo, socket.socket.connect
    monkeypatch.setattr(socket, "getaddrinfo", partial(guarded, look_up, lambda given: given[:2]))
    # Windows makes an event loop's own pair of sockets by connecting one to the other.
    if sys.platform != "win32":
        monkeypatch.setattr(socket.socket, "connect", lambda *given: guarded(connect, lambda _: given[1][:2], *given))
    return model_server


@pytest.fixture
def play(usual_look, only_our_server, tmp_path_factory, monkeypatch):
    return partial(played, tmp_path_factory.mktemp, monkeypatch)


@pytest.mark.timeout(120 + COUNT // 2)
def test_random_gestures_raise_nothing_and_the_canvas_equals_the_document(play):
    seen = play(User, [User.run, User.wait, User.expand, User.open_another, User.close], DRAWING, COUNT)
    assert seen["results"] and seen["expanded"] and seen["opened in mid-run"]


@pytest.mark.timeout(120 + COUNT)
def test_random_gestures_on_the_pages_for_review_raise_nothing(play, model_server):
    model_server.script = lambda seen: judge(seen) if "<output-" in seen.prompt else "It is sarcasm, thanks."
    visits = [Reviewer.improve, Reviewer.draft, Reviewer.read, Reviewer.label, Reviewer.gallery, Reviewer.variants]
    # What is done on one page may leave nothing to see on the next.
    opening = [gesture for visit in visits for gesture in (visit, Reviewer.start_over)]
    seen = play(Reviewer, [*opening, Reviewer.start_from_file], REVIEWING, COUNT // 5)
    pages = ["Calibrate", "Draft", "reader", "Label", "gallery", *(kind.__name__ for kind in Reviewer.worked_dialogs)]
    assert all(seen[page] for page in pages), seen


def played(new_folder, monkeypatch, kind, opening, weights, count):
    """What that kind of user saw in so many gestures, none of which may raise anything."""
    faults, recent = {}, []

    def hear_qt(kind, context, message):
        if QT_FAULTS.search(message):
            note(RuntimeWarning(message))

    def note(error):
        text = "".join(traceback.format_exception(error, limit=-6))
        if text not in faults:
            faults[text] = f"Seed {SEED}, gesture {len(recent)}, after {recent[-5:]}:\n{text}"
            print(faults[text], flush=True)

    monkeypatch.setattr(sys, "excepthook", lambda kind, error, trace: note(error))
    monkeypatch.setattr(sys, "unraisablehook", lambda report: note(report.exc_value))
    monkeypatch.setattr(threading, "excepthook", lambda report: note(report.exc_value))
    usual_handler = qInstallMessageHandler(hear_qt)
    rng = random.Random(SEED)
    user = kind(rng, new_folder)
    # A timer waits for its own slot, so a question that a gesture in a dialog raises needs another.
    timers = [QTimer(interval=5, timeout=slot) for slot in (user.answer, user.work_in_dialog)]
    for timer in timers:
        timer.start()
    try:
        for gesture in opening + rng.choices(list(weights), list(weights.values()), k=count):
            user.may_cancel = len(recent) >= len(opening)
            recent.append(gesture.__name__)
            gesture(user)
            do.wait_until(lambda: not QApplication.activeModalWidget(), 120)
            QApplication.processEvents()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            if popup := QApplication.activePopupWidget():
                popup.close()
            assert_canvas_equals_document(user.window)
            # Qt frees a layout's item without telling PySide, which then takes another object at that address for it.
            assert not any(type(held) is widgets.QWidgetItem for held in shiboken6.getAllValidWrappers())
            user.seen["live verdicts"] += user.window.runner.live is not None
            if len(recent) % 250 == 0:
                print(len(recent), dict(user.seen), flush=True)
    except Exception as error:  # noqa: BLE001 - reported with the gestures that led to it
        note(error)
    finally:
        do.wait_until(user.window.close)
        for timer in timers:
            timer.stop()
        user.discard_window()
        QApplication.clipboard().clear()
        qInstallMessageHandler(usual_handler)
    assert not faults, "\n".join(faults.values())
    print(len(recent), dict(user.seen))
    return user.seen
