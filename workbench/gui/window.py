"""The main window: it places the panels and connects them."""

from functools import partial
from itertools import pairwise

from PySide6.QtCore import QByteArray, QSettings, Qt
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow, QStackedWidget, QTabWidget, QWidget

from workbench.document.errors import WorkbenchError
from workbench.engine.problems import CannotRun
from workbench.gui import menus
from workbench.gui.canvas.palette import Palette
from workbench.gui.focus import Focus
from workbench.gui.graph_page import GraphPage
from workbench.gui.import_report import ImportReport
from workbench.gui.live.follower import Follower
from workbench.gui.live.strip import LiveStrip
from workbench.gui.models.loading import loading
from workbench.gui.panels.frame import PanelFrame
from workbench.gui.panels.page import PanelHost
from workbench.gui.problems_list import ProblemsList
from workbench.gui.project_files import ProjectFiles
from workbench.gui.project_tree import ProjectTree
from workbench.gui.results.full_page import ResultsPage
from workbench.gui.results.inspector import Inspector
from workbench.gui.results.panel import ResultsPanel
from workbench.gui.runs.bar import RunBar
from workbench.gui.runs.commands import RunCommands
from workbench.gui.runs.history import HistoryPanel
from workbench.gui.runs.keeper import RunKeeper
from workbench.gui.runs.options import NotDownloaded
from workbench.gui.runs.past_window import PastWindow
from workbench.gui.runs.runner import Costly, Runner
from workbench.gui.safety import Safety
from workbench.gui.session import LABELLING, RESULTS, Place, Session
from workbench.gui.settings.form import SettingsPanel
from workbench.gui.suites.page import SuitePage
from workbench.gui.tab_order import move_focus
from workbench.gui.views import frame
from workbench.gui.widgets import action, ask, empty_state
from workbench.models.base import ModelSetupError
from workbench.results.records import CaseResult

Area = Qt.DockWidgetArea
_MESSAGE_MS = 10_000
_BESIDE_CANVAS = "Nodes", "Settings", "Inspector"
_LEAST_FOR_INSPECTOR, _SHARE_BESIDE_CASE = 150, 0.55


class Window(QMainWindow):
    def __init__(self, preferences: QSettings) -> None:
        super().__init__()
        # Each frame of a dock's animation would repaint the whole window.
        self.setAnimated(False)
        self.preferences = preferences
        self.session = session = Session(self)
        self.runner, self.focus = Runner(self), Focus(session)
        self.files = ProjectFiles(self, session, preferences, self._is_at_work)
        self.files.saved_elsewhere.connect(RunKeeper(self, self.runner).follow)
        self.graph_page, self.suite_page = GraphPage(session, self.focus), SuitePage(session, self.files)
        self.tree, self.node_palette = ProjectTree(session), Palette()
        self.settings, self.inspector = SettingsPanel(session, self.focus), Inspector(session, self.focus)
        self.results, self.problems = ResultsPanel(session, self.runner, self.focus), ProblemsList(session, self.focus)
        self.commands = RunCommands(self, session, self.runner, self._selected_cases)
        self.live = Follower(session, self.runner, self.focus, self.commands.options)
        self.live_strip = LiveStrip(session, self.live, self.runner, self.commands)
        self.results.add_strip(self.live_strip)
        host = frame.Host(session, self.runner, self.commands, self.focus, self.suite_page.case_files.editable)
        self.results_page = ResultsPage(session, self.runner, self.focus, self.results, host)
        self.run_bar = RunBar(session, self.runner, self.commands, self.live, self.results_page.show_canvas)
        self.history = HistoryPanel(session, self.runner, self.commands)
        self.safety = Safety(self, session, self.files)
        self.accept_results = action(self, "Accept Output as Expected", self._accept_results, "Ctrl+E", "check-all")
        self.results.offer(self.accept_results)
        self.import_report = action(self, "&Import Report", self._show_import_report)
        self.import_report.setEnabled(False)

        nothing = empty_state(
            "Nothing is open. Drop a file of cases here, or choose File › New from File or File › Open."
        )
        self._pages: dict[str, QWidget] = {"none": nothing, "graph": self.graph_page, "suite": self.suite_page}
        self._pages["results"] = self.results_page
        self.panel_frame = self._pages["panel"] = PanelFrame(
            PanelHost(session, self.runner, self.commands.options), self.focus
        )
        self.views = self._pages["view"] = frame.ViewFrame(host)
        self._usual_layout: QByteArray | None = None
        self._arranged_for: Place | None = None
        self._editor = QStackedWidget()
        for page in self._pages.values():
            self._editor.addWidget(page)
        self.setCentralWidget(self._editor)
        self.addToolBar(self.run_bar)
        panels: dict[str, QWidget] = {
            "Project": self.tree,
            "Nodes": self.node_palette,
            "Settings": self.settings,
            "Inspector": self.inspector,
            "Results": self.results_page.home,
            "Problems": self.problems,
            "History": self.history,
        }
        self.docks = {name: self._dock(name, panel) for name, panel in panels.items()}
        self.docks["History"].visibilityChanged.connect(self.history.set_in_front)
        self._add_menus()
        self._restore_layout()
        self._connect()
        self._show_place()

    def focusNextPrevChild(self, forward: bool) -> bool:
        return move_focus(self, forward=forward)

    def arrange_panels(self) -> None:
        docks = self.docks
        self.setCorner(Qt.Corner.BottomRightCorner, Area.RightDockWidgetArea)
        self.setCorner(Qt.Corner.BottomLeftCorner, Area.LeftDockWidgetArea)
        self.setTabPosition(Area.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        areas = {"Project": Area.LeftDockWidgetArea, "Nodes": Area.LeftDockWidgetArea}
        areas |= {"Settings": Area.RightDockWidgetArea, "Inspector": Area.RightDockWidgetArea}
        for name, dock in docks.items():
            dock.setFloating(False)
            self.addDockWidget(areas.get(name, Area.BottomDockWidgetArea), dock)
            dock.show()
        for first, second in pairwise(dock for name, dock in docks.items() if name not in areas):
            self.tabifyDockWidget(first, second)
        docks["Results"].raise_()
        self.resizeDocks(
            [docks["Project"], docks["Settings"]], [190, self.width() * 23 // 100], Qt.Orientation.Horizontal
        )
        shares = {"Project": 45, "Nodes": 55, "Settings": 45, "Inspector": 55, "Results": 31}
        heights = [self.height() * share // 100 for share in shares.values()]
        self.resizeDocks([docks[name] for name in shares], heights, Qt.Orientation.Vertical)

    def show_panel(self, dock: QDockWidget) -> None:
        panel = dock.widget()
        needs_canvas = panel in (self.node_palette, self.settings) and self.session.place.kind != "graph"
        if needs_canvas or (self.session.place == LABELLING and panel is not self.tree):
            self.results_page.show_canvas()
        if panel is not self.results_page.home or self.session.place != RESULTS:
            dock.show()
            dock.raise_()
        if panel is self.results_page.home:
            self.results_page.show_table()
        elif panel is self.settings:
            self.settings.start_editing()
        elif panel:
            panel.setFocus()

    def focus_editor(self) -> None:
        self._pages[self.session.place.kind].setFocus()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.files.may_close():
            event.ignore()
            return
        self.runner.clear()
        # Or it would clear itself as it is destroyed, and tell panels that are half gone.
        self.session.undo_stack.clear()
        self.safety.close()
        self.preferences.setValue("geometry", self.saveGeometry())
        self.preferences.setValue("panels", self._usual_layout or self.saveState())

    def _add_menus(self) -> None:
        canvas = self.graph_page.canvas.actions_by_name
        parts = [action(self, "&Editor", self.focus_editor, "Ctrl+1")]
        for number, (name, dock) in enumerate(self.docks.items(), 2):
            parts.append(action(self, name, partial(self.show_panel, dock), f"Ctrl+{number}"))
        parts.append(self.results_page.switch)
        menus.add_file_menu(self, self.files, self.import_report)
        menus.add_edit_menu(self, self.session, canvas, self.suite_page, self.tree)
        menus.add_view_menu(self, canvas, parts, action(self, "&Reset Layout", self._reset_layout), self.preferences)
        menus.add_run_menu(self, self.commands, self.run_bar.model_button.edit)
        menus.add_panels_menu(self, self.tree.panel_actions.values())
        menus.add_trust_menu(self, self.session, self.focus_editor)
        menus.add_help_menu(self)

    def _dock(self, name: str, panel: QWidget) -> QDockWidget:
        dock = QDockWidget(name, self)
        dock.setObjectName(name)
        dock.setWidget(panel)
        dock.setFeatures(QDockWidget.DockWidgetFeature.DockWidgetMovable)
        if panel in (self.results_page.home, self.problems, self.history):
            # Their tabs already name them.
            dock.setTitleBarWidget(QWidget())
        elif panel is self.tree:
            dock.setTitleBarWidget(self.tree.heading)
        return dock

    def _restore_layout(self) -> None:
        geometry, panels = self.preferences.value("geometry"), self.preferences.value("panels")
        if not (isinstance(geometry, QByteArray) and self.restoreGeometry(geometry)):
            room = self.screen().availableSize()
            self.resize(min(1560, room.width()), min(940, room.height() - 30))
        self.arrange_panels()
        if isinstance(panels, QByteArray):
            self.restoreState(panels)

    def _reset_layout(self) -> None:
        self.arrange_panels()
        self._usual_layout = self._arranged_for = None
        self._show_place()
        self._fit_settings()

    def _fit_settings(self) -> None:
        """The form gets the height that it needs, and the inspector under it gets the rest."""
        settings, inspector = self.docks["Settings"], self.docks["Inspector"]
        if not (settings.isVisible() and inspector.isVisible() and settings.x() == inspector.x()):
            return
        room = settings.height() + inspector.height()
        height, most = settings.height() + self.settings.height_lacking(), room - _LEAST_FOR_INSPECTOR
        if height > most:
            # The form must scroll anyway, so it leaves room to read the selected case.
            height = int(room * _SHARE_BESIDE_CASE) if self.focus.review else most
        self.resizeDocks([settings, inspector], [height, room - height], Qt.Orientation.Vertical)

    def _connect(self) -> None:
        session = self.session
        for signal in session.moved, session.changed, session.undo_stack.cleanChanged:
            signal.connect(self._show_place)
        session.opened.connect(self._leave_runs)
        session.opened.connect(self._show_last_run)
        session.opened.connect(self.focus_editor)
        for way in self.results_page.switch.triggered, self.results_page.open_summary.clicked, self.run_bar.switched:
            way.connect(self.focus_editor)
        self.results_page.turned.connect(self.focus_editor)
        for new_panel in self.tree.panel_actions.values():
            new_panel.triggered.connect(self.focus_editor)
        self.history.named.connect(self.results_page.run_named)
        # Queued, so that at start-up the window is there before its dialog.
        session.opened.connect(self._show_import_report, Qt.ConnectionType.QueuedConnection)
        for news in session.refused, session.told:
            news.connect(self._say)
        session.problems_changed.connect(self._count_problems)
        # Queued, since a new form has no size until the event loop lays it out.
        self.settings.form_changed.connect(self._fit_settings, Qt.ConnectionType.QueuedConnection)
        self.settings.escaped.connect(self.focus_editor)
        self.node_palette.chosen.connect(self.graph_page.canvas.add_node)
        self.graph_page.settings_wanted.connect(lambda: self.show_panel(self.docks["Settings"]))
        self.suite_page.check_wanted.connect(self.graph_page.open_gallery)
        self.suite_page.variants_wanted.connect(self.commands.edit_variants)
        self.runner.run_changed.connect(self._show_results)
        self.focus.count_chosen.connect(self._show_results)
        self.runner.estimated.connect(self._say)
        loading().stepped.connect(self._say)
        self.runner.failed.connect(self._explain_failure)
        self.statusBar().setSizeGripEnabled(False)

    def _is_at_work(self) -> bool:
        return self.runner.running or self.views.measuring or self.results_page.measuring

    def _leave_runs(self) -> None:
        self.runner.clear()
        for past in self.findChildren(PastWindow):
            past.close()

    def _show_last_run(self) -> None:
        self.runner.reopen(self.session.project, lambda error: self._say(f"The last run cannot be shown. {error}"))

    def _show_import_report(self) -> None:
        imported = self.files.workspace.imported
        self.import_report.setEnabled(imported is not None)
        for earlier in self.findChildren(ImportReport):
            earlier.close()
        if imported:
            ImportReport(self, self.session, self.focus, imported).show()

    def _selected_cases(self) -> dict[str, list[str]] | list[CaseResult]:
        if self.session.place.kind == "suite" and (ids := self.suite_page.selected_ids()):
            return {self.session.place.name: ids}
        return self.results.selected()

    def _accept_results(self) -> None:
        if self.runner.run:
            self.suite_page.accept_results(self.runner.run, self.results.selected())

    def _show_place(self) -> None:
        self._editor.setCurrentWidget(self._pages[self.session.place.kind])
        self._make_room(self.session.place.kind in ("panel", "view", "results"))
        if self.session.place != self._arranged_for:
            self._arranged_for = self.session.place
            for name in _BESIDE_CANVAS:
                self.docks[name].setVisible(self.session.place.kind == "graph")
        self.setWindowTitle(f"{self.files.name}[*] – Validation Workbench")
        self.setWindowModified(not self.session.undo_stack.isClean())

    def _make_room(self, wide: bool) -> None:
        """A panel, a view or the Results page has no use for the docks around the canvas."""
        if wide and self._usual_layout is None:
            self._usual_layout = self.saveState()
            self._hide_docks()
        elif self.session.place == LABELLING:
            # Another view may have brought the table of results back.
            self._hide_docks()
        elif not wide and self._usual_layout is not None:
            self.restoreState(self._usual_layout)
            self._usual_layout = None

    def _hide_docks(self) -> None:
        for dock in self.docks.values():
            dock.setVisible(dock.widget() is self.tree)

    def _count_problems(self) -> None:
        count = len(self.session.problems)
        self.docks["Problems"].setWindowTitle(f"Problems ({count})" if count else "Problems")

    def _show_results(self) -> None:
        if self.runner.run and not self.runner.reopened:
            self.statusBar().clearMessage()
        if self.runner.run and self.session.place not in (RESULTS, LABELLING):
            self.docks["Results"].show()
            self.docks["Results"].raise_()

    def _explain_failure(self, error: WorkbenchError) -> None:
        from workbench.gui.models.dialog import get_local_model

        match error:
            case CannotRun():
                self._show_blockers(error)
            case Costly():
                if ask(self, "Start this run?", str(error), ["Run", "Cancel"]) == "Run":
                    self.runner.again()
            case NotDownloaded():
                if get_local_model(self):
                    self.runner.again()
            case ModelSetupError():
                if ask(self, "The run was stopped.", str(error), ["Models…", "Close"]) == "Models…":
                    self.run_bar.model_button.edit.trigger()
            case _:
                ask(self, "The run could not go on.", str(error))

    def _show_blockers(self, error: CannotRun) -> None:
        self.problems.check()
        # What is only a warning while editing, such as a missing key, is an error now.
        blocking = {(item.graph, item.node, item.message) for item in error.problems}
        rest = [item for item in self.session.problems if (item.graph, item.node, item.message) not in blocking]
        self.session.set_problems([*error.problems, *rest])
        self.problems.jump(error.problems[0])
        self.docks["Problems"].show()
        self.docks["Problems"].raise_()
        self._say(f"Nothing was run. {error.problems[0].message}")

    def _say(self, text: str) -> None:
        self.statusBar().showMessage(" ".join(text.split()), _MESSAGE_MS)
