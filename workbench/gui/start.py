"""Starting from a file of cases: the drop on the window, and the one confirmation."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QMimeData, QObject, Qt, QTimer
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QGridLayout, QRadioButton, QWidget

from workbench.document.errors import WorkbenchError
from workbench.document.model import Project
from workbench.gui.suites.columns_dialog import ColumnsDialog
from workbench.gui.waiting import awaited
from workbench.gui.widgets import label
from workbench.workspace.editing import Workspace
from workbench.workspace.starting import TEMPLATES, Start, StarterChecks

_RECORDING = "Each conversation in this file is a case. The file itself is not changed."
_NO_OUTPUTS = "No column is the output. Choose the one that holds the replies, or give the suite a target afterwards."


class StartDialog(ColumnsDialog):
    """Once it is accepted, `project` is the new project, read through `workspace`."""

    def __init__(self, parent: QWidget, start: Start) -> None:
        self._start = start
        self._chosen: StarterChecks | None = None
        self.workspace, self.project = Workspace(), Project()
        self.templates = {template.title: QRadioButton(template.title) for template in TEMPLATES}
        self.warning = label(tone="error", wrap=True)
        super().__init__(parent, start.path.name, start.mapper)
        self.setWindowTitle(f"New Project from {start.path.name}")
        self.ok.setText(f"Start with {start.count:,} Case{'s' * (start.count != 1)}")
        self.body.insertLayout(2, self._template_rows())
        self.body.insertWidget(3, self.warning)
        if start.is_recording:
            self.help.setText(_RECORDING)
            self.preview.hideRow(0)
            self.add_path.hide()
        self.resize(self.width(), self.height() + 60)
        self.ok.setFocus()

    def accept(self) -> None:
        try:
            read = partial(self._start.project, self.workspace, self._template())
            self.project = awaited(f"Reading {self._start.path.name}", read)
        except WorkbenchError as error:
            self.fault.setText(str(error))
        else:
            super().accept()

    def find_fault(self) -> str:
        return self._start.fault(self._template())

    def check(self) -> None:
        super().check()
        self.templates[self._template().title].setChecked(True)
        self.warning.setText(_NO_OUTPUTS)
        self.warning.setHidden(bool(self.fault.text()) or self._start.has_outputs())

    def _template(self) -> StarterChecks:
        """It follows the columns until the user chooses one."""
        return self._chosen or self._start.fitting_template()

    def _template_rows(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setHorizontalSpacing(16)
        grid.addWidget(label("Begin with these checks. You can add and remove checks afterwards."), 0, 0, 1, 2)
        for at, template in enumerate(TEMPLATES, 1):
            radio = self.templates[template.title]
            radio.clicked.connect(partial(self._choose_template, template))
            grid.addWidget(radio, at, 0)
            grid.addWidget(label(", ".join(template.checks), "muted"), at, 1)
        grid.setColumnStretch(1, 1)
        return grid

    def _choose_template(self, template: StarterChecks, *_: object) -> None:
        self._chosen = template
        self.check()


class FileDrops(QObject):
    """Hands over a file that is dropped on a widget, or on any child that has no use for it."""

    def __init__(self, widget: QWidget, take: Callable[[Path], object]) -> None:
        super().__init__(widget)
        self._take = take
        widget.setAcceptDrops(True)
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QDropEvent) or not (path := _dropped(event.mimeData())):
            return False
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        if event.type() == QEvent.Type.Drop:
            # The file manager waits until the drop returns, so no dialog opens inside it.
            QTimer.singleShot(0, self, partial(self._take, path))
        return True


def _dropped(data: QMimeData) -> Path | None:
    urls = data.urls()
    return Path(urls[0].toLocalFile()) if len(urls) == 1 and urls[0].isLocalFile() else None
