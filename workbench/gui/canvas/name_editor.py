"""The field that renames a node in place."""

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget


class NameEditor(QLineEdit):
    """Enter or a click elsewhere submits the name, and Escape drops it."""

    submitted = Signal(str, str)
    """The old name and the new."""

    def __init__(self, view: QWidget) -> None:
        super().__init__(view)
        self._view, self._old = view, ""
        self.setAccessibleName("Node name")
        self.hide()

    def open(self, name: str, over: QRect) -> None:
        self._old = name
        self.setText(name)
        self.selectAll()
        height = self.sizeHint().height()
        self.setGeometry(over.x() - 5, over.center().y() - height // 2, max(over.width() + 8, 140), height)
        self.show()
        self.setFocus()

    def dismiss(self) -> None:
        self._old = ""
        if self.hasFocus():
            self._view.setFocus()
        self.hide()

    def submit(self) -> None:
        if old := self._old:
            self.dismiss()
            self.submitted.emit(old, self.text().strip())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.dismiss()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.submit()
        else:
            super().keyPressEvent(event)
        # Keys that the field has no use for must not reach the canvas.
        event.accept()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self.submit()
