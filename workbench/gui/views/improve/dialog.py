"""The ways to improve one check, each with its agreement before and after, and the button that applies it."""

from collections.abc import Callable
from functools import partial
from threading import Event
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabWidget, QWidget

from workbench.analysis.calibration.result import Calibration
from workbench.analysis.improving.study import NotApplicable, Study
from workbench.analysis.improving.trial import Trial, agreement_text
from workbench.analysis.measuring import Measurer
from workbench.document.errors import WorkbenchError
from workbench.gui.background import Background
from workbench.gui.tab_order import Dialog
from workbench.gui.views.frame import Host
from workbench.gui.views.improve.ways import WAYS, Way
from workbench.gui.views.measuring import FiguresModel, window_measurer
from workbench.gui.widgets import button, column, empty_state, label, row, set_note

_FIGURES = "Held out", "Agrees (95%)", "Kappa (95%)", "False passes", "False failures", "Errors"
_BORROWED = (
    "Labels of the whole output stand in for this check's own on {count:,} outputs. A failure counts against it "
    "where no other check accounts for that."
)
_INVITATION = "Measure judges the held-out outputs with this change. Nothing is changed until you apply it."


def open_improve(parent: QWidget, host: Host, calibration: Calibration, check: str) -> "ImproveDialog | None":
    """Open the dialog for one check of a calibration, unless that is out of date."""
    study = Study(calibration, check)
    try:
        study.require_unchanged(host.session.project)
    except WorkbenchError as error:
        host.session.refused.emit(str(error))
        return None
    dialog = ImproveDialog(parent, host, study)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()
    return dialog


class ImproveDialog(Dialog):
    def __init__(self, parent: QWidget, host: Host, study: Study) -> None:
        super().__init__(parent)
        self._session, self._study, self.work = host.session, study, Background(self)
        self._tried: list[object] = []
        self.setWindowTitle(f"Improve {study.check}")
        self.tabs, self.figures = QTabWidget(), FiguresModel("Agreement before and after")
        self.status = label(wrap=True)
        self.measure, self.apply = button("Measure", self._measure), button("Apply", self._apply)
        self._add_ways()
        view = self.figures.view
        view.setFixedHeight(4 * view.verticalHeader().defaultSectionSize())
        buttons = row(self.measure, None, self.apply, button("Close", self.reject))
        layout = column(self.tabs, view, self.status, buttons, margin=12, spacing=8)
        layout.setStretch(0, 1)
        if study.borrowed:
            layout.insertWidget(1, label(_BORROWED.format(count=study.borrowed), "muted", wrap=True))
        self.setLayout(layout)
        self.resize(880, 560)
        self.tabs.currentChanged.connect(self._show)
        self.work.busy_changed.connect(self._enable)
        self.finished.connect(lambda: self.work.cancel())
        self._show()

    @property
    def way(self) -> Way | None:
        """The shown way, if it applies to the check."""
        shown = self.tabs.currentWidget()
        return shown if isinstance(shown, Way) else None

    def _add_ways(self) -> None:
        for kind in WAYS:
            try:
                way = kind(self._study)
            except NotApplicable as error:
                self.tabs.addTab(empty_state(str(error)), kind.title)
                continue
            way.edited.connect(partial(self._measured, way, None))
            way.asked.connect(self._start)
            self.tabs.addTab(way, kind.title)
            if self.way is None:
                self.tabs.setCurrentWidget(way)

    def _show(self) -> None:
        trial = self.way.trial if self.way else None
        self.figures.view.setVisible(trial is not None)
        self._enable()
        if trial is None:
            set_note(self.status, _INVITATION if self.way else "", "muted")
            return
        rows = [
            [name, agreement_text(found), found.kappa_text, found.false_passes, found.false_failures, found.errors]
            for name, found in (("Before", trial.before), ("After", trial.after))
        ]
        self.figures.fill(_FIGURES, rows)
        gained, words = trial.conclusion
        if len(self._tried) > 1 and trial.change in self._tried:
            words += f" {len(self._tried)} changes were tried on these labels, so the best one looks better than it is."
        set_note(self.status, f"✓ {words}" if gained else words, "pass" if gained else "")

    def _enable(self) -> None:
        busy, way = self.work.busy, self.way
        self.tabs.setEnabled(not busy)
        self.measure.setText("Stop" if busy else "Measure")
        self.measure.setVisible(way is not None and way.needs_measuring)
        self.apply.setEnabled(not busy and way is not None and way.trial is not None and way.changes_something)

    def _measure(self) -> None:
        if self.work.busy:
            self.work.ask_to_stop()
        elif way := self.way:
            try:
                self._start(way.measurement(), partial(self._measured, way))
            except WorkbenchError as error:
                self._failed(error)

    def _start(self, task: Callable[[Measurer], object], done: Callable[[Any], object]) -> None:
        def work(stop: Event) -> object:
            return task(window_measurer(self, self.work, self.status, stop))

        def finish(found: object) -> None:
            self._session.machine_changed.emit()
            done(found)

        set_note(self.status, "Asking…", "muted")
        self.work.start(work, finish, self._failed)

    def _measured(self, way: Way, trial: Trial | None) -> None:
        way.trial = trial
        if trial and trial.change not in self._tried:
            self._tried.append(trial.change)
        self._show()

    def _failed(self, error: WorkbenchError) -> None:
        self._session.machine_changed.emit()
        set_note(self.status, f"! {error}", "error")

    def _apply(self) -> None:
        if (way := self.way) and way.trial:
            change = partial(self._study.applied, change=way.trial.change)
            if self._session.edit(f"{way.edit_name} {self._study.check}", change):
                self.accept()
