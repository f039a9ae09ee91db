"""Icons from the Material Design font that qtawesome ships.

The package itself is not imported: it has PySide make every class of Qt, which takes a tenth of the window's start.
"""

import json
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QIconEngine, QPainter, QPixmap

_FONT = "materialdesignicons6-webfont"
_SHARE_OF_HEIGHT = 0.875
"""The font's own margins make up the rest."""


def font_icon(name: str, color: QColor, disabled: QColor) -> QIcon:
    """It is drawn in whatever these colours are when it is painted."""
    return QIcon(_Glyph(chr(int(_codes()[name], 16)), color, disabled))


class _Glyph(QIconEngine):
    def __init__(self, character: str, color: QColor, disabled: QColor) -> None:
        super().__init__()
        self._character, self._color, self._disabled = character, color, disabled

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        font = QFont(_family())
        font.setPixelSize(max(1, round(_SHARE_OF_HEIGHT * rect.height())))
        painter.save()
        painter.setFont(font)
        painter.setPen(self._disabled if mode == QIcon.Mode.Disabled else self._color)
        painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, self._character)
        painter.restore()

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        pixmap = QPixmap(size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            self.paint(painter, pixmap.rect(), mode, state)
        return pixmap


@cache
def _codes() -> dict[str, str]:
    codes: dict[str, str] = json.loads(_shipped(f"{_FONT}-charmap-*.json").read_bytes())
    return codes


@cache
def _family() -> str:
    font = QFontDatabase.addApplicationFont(str(_shipped(f"{_FONT}-*.ttf")))
    return QFontDatabase.applicationFontFamilies(font)[0]


def _shipped(pattern: str) -> Path:
    package = find_spec("qtawesome")
    assert package
    assert package.origin
    return next(Path(package.origin).with_name("fonts").glob(pattern))
