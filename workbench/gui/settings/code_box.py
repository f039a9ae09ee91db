"""A text box for code: highlighted, with line numbers and indenting."""

from functools import cache

from pygments.lexer import Lexer
from pygments.token import Token, is_token_subtype
from PySide6.QtCore import QEvent, QRect, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent, QResizeEvent, QTextCharFormat, QTextCursor, QTextLayout
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from workbench.gui import theme

_INDENT = "    "
# The text is read afresh at each key, so only this much of it is coloured.
_HIGHLIGHTED = 10_000
_TONES = {
    Token.Comment: "muted",
    Token.Keyword: "boolean",
    Token.Operator.Word: "boolean",
    Token.Literal.String: "pass",
    Token.Literal.Number: "error",
    Token.Name.Builtin: "accent",
    Token.Name.Function: "accent",
}


@cache
def _lexer(language: str) -> Lexer:
    from pygments.lexers import get_lexer_by_name

    return get_lexer_by_name(language, stripnl=False)


class CodeBox(QPlainTextEdit):
    """Tab indents, so Escape and Ctrl+Tab move the focus on."""

    def __init__(self) -> None:
        super().__init__()
        self._language = "python"
        self._gutter = _Gutter(self)
        self.setFont(theme.fixed_font())
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.setTabStopDistance(self.fontMetrics().horizontalAdvance(_INDENT))
        self.updateRequest.connect(self._place_gutter)

    def highlight(self, language: str) -> None:
        self._language = language
        text, document = self.toPlainText()[:_HIGHLIGHTED], self.document()
        ranges: dict[int, list[QTextLayout.FormatRange]] = {}
        position = 0
        for token, word in _lexer(language).get_tokens(text):
            tone = next((tone for kind, tone in _TONES.items() if is_token_subtype(token, kind)), None)
            for piece in word.splitlines(keepends=True):
                # Qt counts in UTF-16.
                length = len(piece.encode("utf-16-le", "surrogatepass")) // 2
                if tone:
                    block, span, style = document.findBlock(position), QTextLayout.FormatRange(), QTextCharFormat()
                    style.setForeground(theme.color(tone))
                    span.start, span.length, span.format = position - block.position(), length, style
                    ranges.setdefault(block.blockNumber(), []).append(span)
                position += length
        for number in range(document.blockCount()):
            document.findBlockByNumber(number).layout().setFormats(ranges.get(number, []))
        document.markContentsDirty(0, document.characterCount())

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.isVisible():
            self.highlight(self._language)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._place_gutter()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, cursor = event.key(), self.textCursor()
        tab = key in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab)
        if key == Qt.Key.Key_Escape and self.window().isModal():
            event.ignore()
        elif key == Qt.Key.Key_Escape or (tab and event.modifiers() & Qt.KeyboardModifier.ControlModifier):
            self.window().focusNextPrevChild(key != Qt.Key.Key_Backtab)
        elif key == Qt.Key.Key_Tab and not cursor.hasSelection():
            cursor.insertText(_INDENT)
        elif tab:
            self._shift_lines(inward=key == Qt.Key.Key_Tab)
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            before = cursor.block().text()[: cursor.positionInBlock()]
            indent = before.removesuffix(before.lstrip()) + _INDENT * before.rstrip().endswith((":", "{", "[", "("))
            self.insertPlainText(f"\n{indent}")
            self.ensureCursorVisible()
        else:
            super().keyPressEvent(event)

    def _shift_lines(self, *, inward: bool) -> None:
        cursor, document = self.textCursor(), self.document()
        first = document.findBlock(cursor.selectionStart()).blockNumber()
        last = document.findBlock(cursor.selectionEnd() - cursor.hasSelection()).blockNumber()
        cursor.beginEditBlock()
        for block in map(document.findBlockByNumber, range(first, last + 1)):
            line, start = QTextCursor(block), block.text()[: len(_INDENT)]
            if inward:
                line.insertText(_INDENT)
            else:
                for _ in range(1 if start.startswith("\t") else len(start) - len(start.lstrip(" "))):
                    line.deleteChar()
        cursor.endEditBlock()

    def _place_gutter(self) -> None:
        width = self.fontMetrics().horizontalAdvance("9" * max(2, len(str(self.blockCount())))) + 8
        if width != self.viewportMargins().left():
            self.setViewportMargins(width, 0, 0, 0)
        view = self.viewport().geometry()
        self._gutter.setGeometry(view.left() - width, view.top(), width, view.height())
        self._gutter.update()


class _Gutter(QWidget):
    def __init__(self, box: CodeBox) -> None:
        super().__init__(box)
        self._box = box

    def paintEvent(self, event: QPaintEvent) -> None:
        box, block = self._box, self._box.firstVisibleBlock()
        with QPainter(self) as painter:
            painter.setFont(box.font())
            painter.setPen(theme.color("muted"))
            while block.isValid():
                top = round(box.blockBoundingGeometry(block).translated(box.contentOffset()).top())
                if top > self.height():
                    break
                place = QRect(0, top, self.width() - 6, box.fontMetrics().height())
                painter.drawText(place, Qt.AlignmentFlag.AlignRight, str(block.blockNumber() + 1))
                block = block.next()
