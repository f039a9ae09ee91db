"""The menu bar, one function a menu."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from importlib.metadata import version

from PySide6.QtCore import QSettings
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from workbench.gui import theme
from workbench.gui.project_files import ProjectFiles
from workbench.gui.project_tree import ProjectTree
from workbench.gui.runs.commands import RunCommands
from workbench.gui.session import Place, Session
from workbench.gui.suites.page import SuitePage
from workbench.gui.views.frame import VIEWS
from workbench.gui.widgets import action, caption, inform
from workbench.workspace.examples import example_names

Keys = QKeySequence.StandardKey

_GESTURES = """\
C: add a check
E: expand a check into ordinary nodes
Ctrl+G: make a subgraph of the selected nodes
Tab: add a node
Drag from a port: wire it (or choose its source in Settings)
Double-click or Enter: open a node's subgraph or settings
F2: rename
Arrows: move between nodes; with Ctrl, add to the selection; with Shift, move it
Wheel: zoom
Middle button, Space or Alt, and drag: pan
Alt+Shift and drag: cut wires
F4: switch between the canvas and the Results page
Ctrl+1 to Ctrl+8: go to a part of the window
Menu key: list the commands of the canvas, a table or the project tree"""


def add_file_menu(window: QMainWindow, files: ProjectFiles, import_report: QAction) -> None:
    """Open Recent is filled as the menu is shown."""
    menu = window.menuBar().addMenu("&File")
    menu.addAction(action(window, "&New Project", files.new, Keys.New, "file-outline"))
    menu.addAction(action(window, "New from &File…", files.choose_case_file, "Ctrl+Shift+N", "file-table-outline"))
    menu.addAction(action(window, "&Open…", files.choose_and_open, Keys.Open, "folder-open-outline"))
    recent, examples = menu.addMenu("Open &Recent"), menu.addMenu("Open &Example")
    examples.addActions([action(window, name, partial(files.open_example, name)) for name in example_names()])

    def list_recent() -> None:
        recent.clear()
        recent.addActions([action(recent, caption(str(path)), partial(files.open, path)) for path in files.recent()])
        recent.setEnabled(not recent.isEmpty())

    menu.aboutToShow.connect(list_recent)
    save = action(window, "&Save", files.save, Keys.Save, "content-save-outline")
    _fill(
        menu,
        [save, action(window, "Save &As…", files.save_as, "Ctrl+Shift+S")],
        [import_report],
        [action(window, "&Quit", window.close, "Ctrl+Q")],
    )


def add_edit_menu(
    window: QMainWindow, session: Session, canvas: Mapping[str, QAction], suite_page: SuitePage, tree: ProjectTree
) -> None:
    """It offers the commands of the canvas or of the case table, whichever is open."""
    stack = session.undo_stack
    undo = action(window, "&Undo", stack.undo, Keys.Undo, "undo")
    redo = action(window, "&Redo", stack.redo, ["Ctrl+Shift+Z", "Ctrl+Y"], "redo")
    for item, able, named in (
        (undo, stack.canUndoChanged, stack.undoTextChanged),
        (redo, stack.canRedoChanged, stack.redoTextChanged),
    ):
        item.setEnabled(False)
        able.connect(item.setEnabled)
        named.connect(partial(_name_step, item, item.text()))
    edit = window.menuBar().addMenu("&Edit")
    clipboard = [canvas[name] for name in ("cut", "copy", "paste", "duplicate", "delete", "select_all")]
    nodes = [canvas[name] for name in ("add_check", "add", "expand", "subgraph", "rename")]

    def follow_editor() -> None:
        on_suite = session.place.kind == "suite"
        own = suite_page.cases.groups if on_suite else [clipboard, nodes]
        edit.clear()
        _fill(edit, [undo, redo], *own, tree.new_actions)

    session.moved.connect(follow_editor)
    follow_editor()


def add_view_menu(
    window: QMainWindow, canvas: Mapping[str, QAction], parts: list[QAction], reset: QAction, preferences: QSettings
) -> None:
    """`parts` are the commands that go to each part of the window."""
    zooms = [canvas[name] for name in ("layout", "fit", "zoom_in", "zoom_out")]
    _fill(window.menuBar().addMenu("&View"), zooms, parts, [reset], _themes(window, preferences))


def add_run_menu(window: QMainWindow, commands: RunCommands, edit_models: QAction) -> None:
    """The commands that start and stop a run, and its options."""
    menu = window.menuBar().addMenu("&Run")
    _fill(
        menu,
        [commands.run_suite, commands.run_case, commands.run_all, commands.tags.menuAction(), commands.stop],
        [commands.rerun_failed, commands.rerun_errors],
        [commands.variants, edit_models],
    )
    commands.options.add_to(menu)


def add_panels_menu(window: QMainWindow, panels: Iterable[QAction]) -> None:
    """The commands that open a panel."""
    _fill(window.menuBar().addMenu("&Panels"), list(panels))


def add_trust_menu(window: QMainWindow, session: Session, focus_view: Callable[[], None]) -> None:
    """One command for each view, which also gives it the keyboard."""
    views = [action(window, name, partial(session.go, Place("view", name)), icon=VIEWS[name].icon) for name in VIEWS]
    for view in views:
        view.triggered.connect(focus_view)
    _fill(window.menuBar().addMenu("&Trust"), views)


def add_help_menu(window: QMainWindow) -> None:
    """The list of gestures, and the version."""
    gestures = action(
        window, "&Keys and Gestures", lambda: inform(window, "On the canvas", _GESTURES), Keys.HelpContents
    )
    _fill(window.menuBar().addMenu("&Help"), [gestures, action(window, "&About", partial(_about, window))])


def _name_step(item: QAction, verb: str, step: str) -> None:
    item.setText(f"{verb} {caption(step)}".strip())


def _fill(menu: QMenu, *groups: list[QAction]) -> None:
    for group in groups:
        menu.addSeparator()
        menu.addActions(group)


def _themes(window: QMainWindow, preferences: QSettings) -> list[QAction]:
    def choose(name: str) -> None:
        preferences.setValue("theme", name)
        theme.apply(name)

    group = QActionGroup(window)
    for name in "light", "dark":
        item = group.addAction(action(window, f"{name.capitalize()} Theme", partial(choose, name)))
        item.setCheckable(True)
        item.setChecked(name == theme.preferred(preferences))
    return group.actions()


def _about(window: QMainWindow) -> None:
    about = "Draw validator graphs, run them against stored cases, and see why each passed or failed."
    inform(window, f"Validation Workbench {version('validation-workbench')}", about)
