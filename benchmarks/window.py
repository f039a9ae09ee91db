"""The window's start and a large graph's opening, beside bare NodeGraphQt; and how checks and layout scale."""

import os
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from tests.private import private_variables

REPEAT, NODES = 3, 500


def diamonds(count):
    """Each And joins two Nots of the one before, so the paths double every three nodes."""
    from workbench.document.model import Graph, Node, Wire

    nodes, last = {"output": Node("input")}, "output"
    for layer in range(count // 3):
        nodes |= {f"{side}{layer}": Node("not", wires={"value": Wire(last)}) for side in "ab"}
        last = f"both{layer}"
        nodes[last] = Node("and", wires={"in1": Wire(f"a{layer}"), "in2": Wire(f"b{layer}")})
    nodes["check"] = Node("output", wires={"value": Wire(last)})
    return Graph(nodes, positions={name: (at % 25 * 250, at // 25 * 160) for at, name in enumerate(nodes)})


def bare(file):
    from NodeGraphQt import BaseNode, NodeGraph
    from PySide6.QtWidgets import QApplication

    class Step(BaseNode):
        def __init__(self):
            super().__init__()
            for name in "in1", "in2":
                self.add_input(name)
            self.add_output("result")

    app, graph = QApplication(), NodeGraph()
    # Its check for cycles takes exponential time on diamonds.
    graph.set_acyclic(False)
    graph.register_node(Step)
    graph.widget.resize(1400, 860)
    graph.widget.show()
    app.processEvents()
    if file and not Path(file).exists():
        model, made = diamonds(NODES), {}
        for name, node in model.nodes.items():
            made[name] = graph.create_node(Step.type_, name, selected=False, pos=model.positions[name])
            for port, wire in enumerate(node.wires.values()):
                made[name].set_input(port, made[wire.node].output(0))
        graph.save_session(file)
        return app, graph.widget.hide
    return app, lambda: (graph.load_session(file), graph.fit_to_selection())


def ours(file):
    from workbench.gui.preflight import hasten_start, qt_fault

    assert qt_fault() is None
    hasten_start()
    from PySide6.QtWidgets import QApplication

    from workbench.gui.app import make_window, tune_process

    app, window = QApplication(), make_window()
    tune_process()
    window.resize(1400, 860)
    window.show()
    window.files.open_example("orders")
    app.processEvents()
    if file and not Path(file).exists():
        from workbench.workspace.editing import Workspace

        Workspace().save(replace(window.session.project, graphs={"large": diamonds(NODES)}, suites={}), Path(file))
    return app, lambda: window.files.open(Path(file))


def child(kind, file=""):
    app, load = {"bare": bare, "ours": ours}[kind](file)
    started = time.perf_counter()
    if file:
        load()
        app.processEvents()
    print(time.perf_counter() - started, flush=True)
    os._exit(0)


def main():
    with TemporaryDirectory() as home:
        private = private_variables(home) | {"PYTHONDONTWRITEBYTECODE": ""}

        def run(*arguments):
            started = time.perf_counter()
            line = [sys.executable, "-W", "ignore", __file__, *arguments]
            inside = float(subprocess.check_output(line, env=os.environ | private, stderr=subprocess.DEVNULL))
            return inside if len(arguments) > 1 else time.perf_counter() - started

        files = {"ours": f"{home}/large.workbench.yaml", "bare": f"{home}/large.json"}
        for title, with_file in ("start", False), (f"open {NODES} nodes", True):
            # The first round makes the files and warms the caches.
            rounds = [[run(kind, *[file] * with_file) for kind, file in files.items()] for _ in range(REPEAT + 1)]
            mine, theirs = map(median, zip(*rounds[1:], strict=True))
            print(f"{title}: {mine:.2f} s, bare NodeGraphQt {theirs:.2f} s, {mine / theirs:.2f} times")

    from workbench.engine.catalog import Catalog
    from workbench.engine.layout import arrange
    from workbench.engine.rules import graph_problems

    for count in 30, 1500, 15000:
        graph, started = diamonds(count), time.perf_counter()
        assert not graph_problems(Catalog({"large": graph}), "large")
        checked = time.perf_counter()
        arrange(graph)
        print(
            f"{count} nodes of diamonds: checks {checked - started:.3f} s, layout {time.perf_counter() - checked:.3f} s"
        )


if __name__ == "__main__":
    child(*sys.argv[1:]) if sys.argv[1:] else main()
