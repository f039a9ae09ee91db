"""Choosing the encoding of a file that is not UTF-8, by how its text then reads."""

from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QComboBox, QPlainTextEdit, QWidget

from workbench.cases.source import Source
from workbench.document.errors import FileError
from workbench.gui.tab_order import Dialog
from workbench.gui.widgets import button, column, label, row

_ENCODINGS = {
    "Western European (cp1252)": "cp1252",
    "Central European (cp1250)": "cp1250",
    "Cyrillic (cp1251)": "cp1251",
    "Greek (cp1253)": "cp1253",
    "Turkish (cp1254)": "cp1254",
    "Hebrew (cp1255)": "cp1255",
    "Arabic (cp1256)": "cp1256",
    "Baltic (cp1257)": "cp1257",
    "Vietnamese (cp1258)": "cp1258",
    "Thai (cp874)": "cp874",
    "Japanese (cp932)": "cp932",
    "Simplified Chinese (gb18030)": "gb18030",
    "Traditional Chinese (cp950)": "cp950",
    "Korean (cp949)": "cp949",
    "Western European, Macintosh (mac-roman)": "mac-roman",
    "Western European, DOS (cp850)": "cp850",
    "Unicode (utf-8)": "utf-8",
    "Unicode (utf-16-le)": "utf-16-le",
    "Unicode (utf-16-be)": "utf-16-be",
}
_HELP = "Choose the encoding under which every letter below is right. The file itself is not changed."
_PREVIEW_LINES = 30
_PREVIEW_WIDTH = 120


class EncodingDialog(Dialog):
    def __init__(self, parent: QWidget, path: Path, current: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Encoding of {path.name}")
        self._path = path
        self.box = QComboBox()
        self.box.setAccessibleName("Encoding")
        for caption, name in _ENCODINGS.items():
            self.box.addItem(caption, name)
        if current and current not in _ENCODINGS.values():
            self.box.addItem(current, current)
        self.box.setCurrentIndex(max(self.box.findData(current), 0))
        self.preview = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.preview.setAccessibleName("Preview")
        self.fault = label(tone="fail", wrap=True)
        self.ok = button("Use This Encoding", self.accept, default=True)
        buttons = row(None, self.ok, button("Cancel", self.reject))
        parts = label(_HELP, wrap=True), self.box, self.preview, self.fault, buttons
        self.setLayout(column(*parts, margin=12, spacing=8))
        self.resize(720, 420)
        self.box.currentIndexChanged.connect(self._show_preview)
        self._show_preview()

    @property
    def encoding(self) -> str:
        """The one that is being previewed."""
        return str(self.box.currentData())

    def _show_preview(self) -> None:
        shown, fault = [], ""
        try:
            shown = _telling_lines(Source(self._path, encoding=self.encoding))
        except FileError as error:
            fault = f"Line {error.line} cannot be read in this encoding." if error.line else error.cause
        self.preview.setPlainText("\n".join(shown))
        self.fault.setText(fault)
        self.ok.setEnabled(not fault)


def ask_encoding(parent: QWidget, path: Path, then: Callable[[str], object], current: str = "") -> EncodingDialog:
    """Open the dialog, and return at once. `then` is given the encoding, unless the user cancels."""
    dialog = EncodingDialog(parent, path, current)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    # What follows may open a dialog of its own, so this one closes first.
    dialog.accepted.connect(lambda: QTimer.singleShot(0, parent, partial(then, dialog.encoding)))
    dialog.open()
    return dialog


def _telling_lines(source: Source) -> list[str]:
    """The first lines that are not plain ASCII, which reads the same in every code page."""
    telling = ((number, line) for number, line in enumerate(source.read_lines(), 1) if not line.isascii())
    lines = list(islice(telling, _PREVIEW_LINES)) or list(islice(enumerate(source.read_lines(), 1), _PREVIEW_LINES))
    return [f"Line {number}: {_telling_part(line)}" for number, line in lines]


def _telling_part(line: str) -> str:
    first = next((index for index, letter in enumerate(line) if not letter.isascii()), 0)
    start = max(0, first - _PREVIEW_WIDTH // 2)
    return "…" * bool(start) + line[start : start + _PREVIEW_WIDTH].rstrip("\r\n")
