"""A cell in an editor of its own: text of several lines, or JSON."""

import re

from msgspec import UNSET
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QCheckBox, QPlainTextEdit, QWidget

from workbench.cases.jsonl import parse_strictly
from workbench.document.values import Json, to_text
from workbench.gui.tab_order import Dialog
from workbench.gui.widgets import action, button, column, label, row


class ValueDialog(Dialog):
    def __init__(self, parent: QWidget, title: str, value: Json) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.value = value
        self.text = QPlainTextEdit("" if value is UNSET else to_text(value, 2), tabChangesFocus=True)
        self.text.setAccessibleName(title)
        self.text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.as_json = QCheckBox("&JSON")
        self.as_json.setChecked(value is not UNSET and not isinstance(value, str))
        self.fault = label(tone="fail", wrap=True)
        self.ok = button("OK", self.accept, default=True)
        self.ok.setToolTip("Ctrl+Enter")
        self.addAction(action(self, "OK", self.ok.click, "Ctrl+Return"))
        buttons = row(self.as_json, None, self.ok, button("Cancel", self.reject))
        self.setLayout(column(self.text, self.fault, buttons, margin=12, spacing=8))
        self.resize(640, 440)
        self.text.textChanged.connect(self._read)
        self.as_json.toggled.connect(self._read)

    def _read(self) -> None:
        # toPlainText would turn no-break spaces into spaces.
        text, fault = self.text.document().toRawText().replace("\u2029", "\n"), ""
        try:
            self.value = parse_strictly(text) if self.as_json.isChecked() else text
        except ValueError as error:
            fault = f"This is not JSON: {_by_line(str(error), text)}."
        self.fault.setText(fault)
        self.ok.setEnabled(not fault)


def _by_line(cause: str, text: str) -> str:
    """The parser counts bytes, which nobody can find in a box."""
    cause = cause.removeprefix("JSON is malformed: ")
    if not (byte := re.search(r"\(byte (\d+)\)$", cause)):
        return cause
    line = text.encode()[: int(byte[1])].count(b"\n") + 1
    return f"{cause[: byte.start()]}in line {line}"
