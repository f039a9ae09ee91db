"""The local judge's model: downloading it, or choosing a folder that holds it."""

from functools import partial
from pathlib import Path
from threading import Event

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QFileDialog, QProgressBar, QWidget

from workbench.document.errors import WorkbenchError
from workbench.gui.background import Background
from workbench.gui.widgets import button, column, label, row, set_note
from workbench.models.local import files
from workbench.models.local_worker import DOWNLOAD_NOTICE

_ABOUT = (
    "The local judge answers Yes/No, Grounded, Correct Answer and Refusal on this computer, with no key. What can be "
    "decided exactly is decided in code; a small model does the rest, and gives an error when it is unsure."
)


class LocalPage(QWidget):
    ready = Signal()

    def __init__(self, folder: str) -> None:
        super().__init__()
        self.folder = folder
        self._work = Background(self)
        self.status = label(wrap=True)
        self.progress = QProgressBar(maximum=files.DOWNLOAD_BYTES // 10**6, textVisible=False)
        self.download = button(f"&Download {files.DOWNLOAD_BYTES / 1e6:,.0f} MB", self._download)
        self.cancel = button("Stop", self._work.cancel)
        self._forget = button("Do Not Use the Folder", partial(self._use, ""))
        buttons = row(self.download, self.cancel, button("Use a &Folder…", self._choose), self._forget, None)
        self.setLayout(
            column(label(_ABOUT, "muted", wrap=True), self.status, self.progress, buttons, None, margin=14, spacing=12)
        )
        self._work.busy_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        place = self.folder or files.downloaded()
        set_note(self.status, f"✓ Ready, from {place}" if place else DOWNLOAD_NOTICE, "pass" if place else "")
        self.download.setVisible(not place and not self._work.busy)
        self._forget.setVisible(bool(self.folder))
        for widget in self.progress, self.cancel:
            widget.setVisible(self._work.busy)

    def _download(self) -> None:
        def work(stop: Event) -> Path:
            return files.download(lambda done: self._work.post(stop, partial(self._show_progress, done // 10**6)), stop)

        self.progress.setValue(0)
        self._work.start(work, lambda _: self.ready.emit(), self._complain)

    def _show_progress(self, megabytes: int) -> None:
        self.progress.setValue(megabytes)
        set_note(self.status, f"Downloading: {megabytes} of {self.progress.maximum()} MB")

    def _choose(self) -> None:
        if chosen := QFileDialog.getExistingDirectory(self, f"A folder that holds {files.NAME}"):
            self._work.start(
                lambda stop: files.check_folder(Path(chosen)), partial(self._checked, chosen), self._complain
            )
            set_note(self.status, "Checking the folder…", "muted")
            self.progress.hide()

    def _checked(self, folder: str, _: None) -> None:
        self._use(folder)
        self.ready.emit()

    def _use(self, folder: str) -> None:
        self.folder = folder
        self._work.cancel()

    def _complain(self, error: WorkbenchError) -> None:
        set_note(self.status, f"✕ {error}", "fail")


class LocalDialog(QDialog):
    """Accepted once the model is there."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Local judge")
        self.page = LocalPage("")
        self.page.ready.connect(self.accept)
        self.setLayout(column(self.page, row(None, button("Cancel", self.reject), margin=12)))
        self.resize(520, 230)
