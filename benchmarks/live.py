"""How long the window stalls, and how much memory it takes, while many cases are opened, run, edited and saved.

A stall is the longest gap between the ticks of a 2 ms timer. On a busy machine, go by the two figures beside it: the
most CPU time that the window's thread took between two ticks, and that one garbage collection took on any thread.
"""

import argparse
import csv
import gc
import json
import resource
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, process_time, thread_time

import realistic
from openpyxl import Workbook
from PySide6.QtCore import QEventLoop, QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication

from tests.private import isolate
from workbench.document import edits
from workbench.gui import theme
from workbench.gui.app import tune_process
from workbench.gui.background import Background
from workbench.gui.session import LABELLING, Place
from workbench.gui.start import StartDialog
from workbench.gui.window import Window

PROJECT = """format: 1
graphs:
  main:
    nodes:
      output: {type: input, kind: object}
      expectedOutput: {type: input, kind: object}
      got: {type: field, in: {from: output}}
      want: {type: field, in: {from: expectedOutput}}
      same: {type: compare, in: {actual: got, expected: want}}
      has: {type: contains, part: answer, in: {text: got}}
      exact: {type: output, in: {value: same}}
      mentions: {type: output, in: {value: has}}
suites:
  suite: {validator: main, cases: cases.FORMAT}
"""


def case(number: int) -> dict[str, object]:
    return {
        "id": f"c{number}",
        "output": f"answer {number}",
        "expected": f"answer {number + (number % 5 == 0)}",
        "tags": [f"topic {number % 7}"],
        "metadata": {"tier": f"tier {number % 10}", "latency": number % 997 / 100},
    }


def rows(count: int) -> Iterator[list[object]]:
    """The cases as a table, under its header."""
    yield ["id", "output", "expected", "tags", "tier", "latency"]
    for each in map(case, range(count)):
        yield [each["id"], each["output"], each["expected"], *each["tags"], *each["metadata"].values()]


def write_cases(path: Path, count: int) -> None:
    if path.suffix == ".xlsx":
        book = Workbook(write_only=True)
        sheet = book.create_sheet()
        for row in rows(count):
            sheet.append(row)
        book.save(path)
        return
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            csv.writer(file).writerows(rows(count))
        elif path.suffix == ".json":
            json.dump([case(number) for number in range(count)], file, indent=2)
        else:
            file.writelines(f"{json.dumps(case(number))}\n" for number in range(count))


def write_project(folder: Path, count: int, file_format: str) -> Path:
    write_cases(folder / f"cases.{file_format}", count)
    path = folder / "live.workbench.yaml"
    path.write_text(PROJECT.replace("FORMAT", file_format), encoding="utf-8")
    return path


def set_part(window: Window, part: str) -> None:
    """Type in the first node that has a fixed `part` to look for."""
    name, graph = next(iter(window.session.project.graphs.items()))
    key, node = next((key, node) for key, node in graph.nodes.items() if "part" in node.settings)
    graph = edits.put_node(graph, key, replace(node, settings={"part": part}))
    window.session.edit("Type", lambda project: edits.put_graph(project, name, graph))


def judge_now(window: Window) -> None:
    if window.live.state == "waiting":
        window.live.judge()


def is_busy(window: Window) -> bool:
    workers = [*window.findChildren(Background), window.results.model.work, window.results.model.reading]
    return window.live.state == "working" or window.problems.busy or any(worker.busy for worker in workers)


def measure(window: Window, name: str, *actions: Callable[[], object], linger: float = 0.15) -> None:
    """The actions come 120 ms apart, as keys do. `linger` is how long to wait for work that starts after a pause."""
    ticks, collections, began = [], [0.0], [0.0]

    def tick() -> None:
        ticks.append((perf_counter(), thread_time()))

    def time_collection(phase: str, _: object) -> None:
        if phase == "stop":
            collections.append(thread_time() - began[0])
        began[0] = thread_time()

    def pause(seconds: float) -> None:
        loop = QEventLoop()
        QTimer.singleShot(round(seconds * 1000), loop.quit)
        loop.exec()

    timer = QTimer(interval=2)
    timer.timeout.connect(tick)
    timer.start()
    gc.callbacks.append(time_collection)
    tick()
    for act in actions:
        pause(0.12)
        start, start_cpu = perf_counter(), process_time()
        act()
    pause(0.01)
    while is_busy(window):
        pause(0.05)
    settled, work = perf_counter() - start, process_time() - start_cpu
    pause(linger)
    while is_busy(window):
        pause(0.05)
    timer.stop()
    gc.callbacks.remove(time_collection)
    clock, own = (max(b - a for a, b in pairwise(times)) for times in zip(*ticks, strict=True))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    times = f"{settled:9.2f} {work:7.2f} {clock * 1000:9.0f} {own * 1000:10.0f} {max(collections) * 1000:13.0f}"
    print(f"{name:18} {times} {peak:8.0f}", flush=True)


def run_and_read(window: Window) -> None:
    step, results, table = partial(measure, window), window.results, window.results.table
    step("run", window.commands.run_suite.trigger)
    step("live verdicts", lambda: (set_part(window, "1"), judge_now(window)))
    step("typing", *(partial(set_part, window, "answer 1"[:end]) for end in range(1, 9)))
    step("live again", partial(judge_now, window))
    for column, name in (1, "result"), (2, "check"), (results.model.columnCount() - 1, "reason"):
        step(f"sort by {name}", partial(table.sortByColumn, column, Qt.SortOrder.DescendingOrder))
    step("search", *(partial(results.search.setText, text) for text in ("a", "an", "")))
    step("flipped", results.flipped.click, results.flipped.click)
    step("select", partial(table.selectRow, results.model.rowCount() - 1), table.selectAll, table.repaint)
    step("whole suite", window.graph_page.whole.trigger)
    step("open summary", window.results_page.switch.trigger)
    step("heat map cell", partial(window.results_page.summary.heat.picked.emit, 0, 1))
    step("reader", table.actions()[0].trigger, window.results_page.reader.next.emit)


def give_labels(window: Window) -> None:
    measure(window, "label queues", partial(window.session.go, LABELLING))
    page = window.views.pages["Label"]
    give_pass = next(item for item in page.walk.actions() if item.text().startswith("Pass"))
    measure(window, "give labels", page.cards["random"].start.click, *[give_pass.trigger] * 3)


def calibrate_and_mutate(window: Window) -> None:
    """Each page measures the suite, and then follows an edit."""
    for name, key in ("Calibrate", "Fail"), ("Mutate", "Harmless"):
        measure(window, f"open {name}", partial(window.session.go, Place("view", name)))
        page = window.views.pages[name]
        command = next(item for item in page.queue.view.actions() if item.text().startswith(key))
        measure(window, name.lower(), page.start.click)
        measure(window, f"{key.lower()} in {name}", command.trigger)


def rename_check(window: Window) -> None:
    window.results_page.show_canvas()
    canvas = window.graph_page.canvas
    old = next(name for name, node in window.session.project.graphs[canvas.graph].nodes.items() if node.is_output)
    measure(window, "rename a check", partial(canvas.rename, old, "renamed"))


def edit_and_save(window: Window, *, every_row: bool) -> None:
    """Each edit is followed for long enough that the copy of unsaved work is written."""
    step, page, undo = partial(measure, window, linger=0.9), window.suite_page, window.session.undo_stack
    step("show cases", partial(window.session.go, Place("suite", window.commands.suite)))
    step("edit a cell", partial(page.model.setData, page.model.index(3, 1), "Another question"))
    step("add, delete a row", page.add.trigger, page.cases.delete.trigger)
    step("search cases", *(partial(page.search.setText, text) for text in ("a", "an", "")))
    if every_row:
        step("accept every row", page.table.selectAll, page.cases.accept.trigger)
        step("undo, redo", undo.undo, undo.redo)
        step("copy a column", partial(page.table.selectColumn, 2), page.cases.copy.trigger)
        step("paste a column", partial(page.table.selectColumn, 1), page.cases.paste.trigger)
    step("save", window.files.save)


def start_from_file(window: Window, path: Path) -> None:
    def confirm() -> None:
        if isinstance(dialog := QApplication.activeModalWidget(), StartDialog):
            timer.stop()
            QTimer.singleShot(0, dialog.accept)

    timer = QTimer(window, interval=200)
    timer.timeout.connect(confirm)
    timer.start()
    measure(window, "drop the case file", partial(window.files.take_file, path))


def main(project: Path, *, is_realistic: bool) -> None:
    theme.apply("light")
    window = Window(QSettings(str(project.with_name("window.ini")), QSettings.Format.IniFormat))
    tune_process()
    window.show()
    QApplication.processEvents()
    print(f"{'':18} settled s   CPU s  stall ms  window ms  collector ms  peak MB")
    measure(window, "open", partial(window.files.open, project))
    run_and_read(window)
    cases = next(project.parent.glob("cases.*"))
    # A workbook is edited only as a copy in another format.
    if cases.suffix != ".xlsx":
        give_labels(window)
        rename_check(window)
        edit_and_save(window, every_row=not is_realistic)
        calibrate_and_mutate(window)
    window.session.undo_stack.setClean()
    if not is_realistic:
        measure(window, "open with its run", partial(window.files.open, project))
        start_from_file(window, cases)
    window.session.undo_stack.setClean()
    window.close()
    # Python cannot free what the benchmark copied once it is shutting down.
    QApplication.clipboard().clear()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=int, nargs="?", default=10_000)
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument("--format", choices=["jsonl", "json", "csv", "xlsx"], default="jsonl", help="of the case file")
    kind.add_argument("--realistic", action="store_true", help="take the long answers of realistic.py")
    arguments = parser.parse_args()
    isolate()
    with TemporaryDirectory() as scratch:
        app = QApplication([])
        write = realistic.write_project if arguments.realistic else partial(write_project, file_format=arguments.format)
        main(write(Path(scratch), arguments.cases), is_realistic=arguments.realistic)
