"""The box that a prompt is typed in. It colours marks, and completes one after its opening braces."""

import re

from PySide6.QtCore import QEvent, QStringListModel, Qt
from PySide6.QtGui import QKeyEvent, QSyntaxHighlighter, QTextCharFormat, QTextCursor, QTextDocument
from PySide6.QtWidgets import QCompleter, QPlainTextEdit

from workbench.checks.template import mark_spans
from workbench.gui import theme

_OPEN_MARK = re.compile(r"(?<!\\)\{\{\s*([^{}]*)$")
_TAKEN_BY_THE_LIST = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Tab, Qt.Key.Key_Escape)


class _MarkHighlighter(QSyntaxHighlighter):
    def __init__(self, document: QTextDocument) -> None:
        super().__init__(document)
        self.names: set[str] = set()

    def highlightBlock(self, text: str) -> None:
        for name, start, end in mark_spans(text):
            look = QTextCharFormat()
            is_known = name in self.names or not self.names
            look.setForeground(theme.color("accent" if is_known else "fail"))
            if not is_known:
                look.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
            self.setFormat(_units(text[:start]), _units(text[start:end]), look)


class PromptText(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__(tabChangesFocus=True)
        self.setAccessibleName("Prompt")
        self.setPlaceholderText("Answer in one sentence: {{input}}")
        self._marks, self._offered = _MarkHighlighter(self.document()), QStringListModel(self)
        self.completer = QCompleter(self._offered, self)
        self.completer.setWidget(self)
        self.completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self.completer.activated.connect(self.insert_mark)

    def offer(self, marks: list[str]) -> None:
        """Take these as the marks that the cases have."""
        self._offered.setStringList(marks)
        self._marks.names = {mark.partition(".")[0] for mark in marks}
        self._colour()

    def insert_mark(self, mark: str) -> None:
        """Put a mark at the cursor, in place of one that is half typed."""
        cursor = self.textCursor()
        if begun := self._open_mark():
            cursor.setPosition(cursor.position() - _units(begun[0]), QTextCursor.MoveMode.KeepAnchor)
        is_closed = begun and self._beside_cursor(QTextCursor.MoveOperation.EndOfBlock).startswith("}}")
        cursor.insertText("{{" + mark + ("" if is_closed else "}}"))
        self.setTextCursor(cursor)
        self.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        popup = self.completer.popup()
        assert popup is not None
        if popup.isVisible() and event.key() in _TAKEN_BY_THE_LIST:
            event.ignore()
            return
        super().keyPressEvent(event)
        begun = self._open_mark()
        if not begun or not (event.text() or popup.isVisible()):
            popup.hide()
            return
        self.completer.setCompletionPrefix(begun[1])
        place = self.cursorRect()
        place.setWidth(popup.sizeHintForColumn(0) + 40)
        self.completer.complete(place)
        popup.setCurrentIndex(self.completer.completionModel().index(0, 0))

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:
            self._colour()

    def _colour(self) -> None:
        # Qt reports new colours as a change of the text.
        was_blocked = self.blockSignals(True)
        self._marks.rehighlight()
        self.blockSignals(was_blocked)

    def _open_mark(self) -> re.Match[str] | None:
        return _OPEN_MARK.search(self._beside_cursor(QTextCursor.MoveOperation.StartOfBlock))

    def _beside_cursor(self, up_to: QTextCursor.MoveOperation) -> str:
        cursor = self.textCursor()
        cursor.clearSelection()
        cursor.movePosition(up_to, QTextCursor.MoveMode.KeepAnchor)
        return cursor.selectedText()


def _units(text: str) -> int:
    """Its length as Qt counts it."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
