"""Light and dark: named colours, icons, and the palette and style sheet made from them."""

import json
from functools import cache
from string import Template

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from workbench.gui.icons import font_icon
from workbench.shipped import RESOURCES

_THEMES: dict[str, dict[str, str]] = json.loads((RESOURCES / "theme.json").read_text(encoding="utf-8"))
# Changed in place, so icons and items that hold one follow the theme when they are next painted.
_COLORS = {name: QColor(value) for name, value in _THEMES["light"].items()}

_Role = QPalette.ColorRole
_PALETTE = {
    "window": (_Role.Window,),
    "base": (_Role.Base,),
    "alternate": (_Role.AlternateBase,),
    "raised": (_Role.Button, _Role.ToolTipBase, _Role.Light),
    "border": (_Role.Mid, _Role.Midlight, _Role.Dark, _Role.Shadow),
    "text": (_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.ToolTipText, _Role.HighlightedText),
    "muted": (_Role.PlaceholderText,),
    "selection": (_Role.Highlight,),
    "accent": (_Role.Link, _Role.Accent),
}
STATUS_ICONS = {"pass": "check-circle", "fail": "close-circle", "error": "alert", "skipped": "minus-circle-outline"}


def color(name: str) -> QColor:
    """A name from theme.json: a part of the window, a status, a port kind or a node family."""
    return _COLORS[name]


@cache
def icon(name: str, tone: str = "muted") -> QIcon:
    return font_icon(name, color(tone), color("disabled"))


def status_icon(status: str) -> QIcon:
    return icon(STATUS_ICONS[status], status)


def fixed_font() -> QFont:
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    font.setPointSizeF(QApplication.font().pointSizeF())
    return font


def apply(name: str) -> None:
    """Switch to `light` or `dark`. Widgets that cache their painting redraw on QEvent.PaletteChange."""
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    for key, value in _THEMES[name].items():
        _COLORS[key].setRgba(QColor(value).rgba())
    palette = QPalette()
    for key, roles in _PALETTE.items():
        for role in roles:
            palette.setColor(role, color(key))
    for role in _PALETTE["text"]:
        palette.setColor(QPalette.ColorGroup.Disabled, role, color("disabled"))
    if not app.styleSheet():
        app.setStyle("Fusion")
    app.setPalette(palette)
    sheet = Template((RESOURCES / "theme.qss").read_text(encoding="utf-8"))
    app.setStyleSheet(sheet.substitute(_THEMES[name], resources=RESOURCES.as_posix()))


def preferred(preferences: QSettings) -> str:
    """The user's choice, or else the desktop's."""
    chosen = str(preferences.value("theme", ""))
    desktop = "dark" if QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark else "light"
    return chosen if chosen in _THEMES else desktop
