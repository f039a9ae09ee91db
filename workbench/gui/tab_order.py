"""Tab goes through a window's controls in the order in which they are laid out.

Qt's own order is that of creation, and it also stops at each pane that has a focus proxy, which sends the keyboard back
to a control that it has just left.
"""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QDialog,
    QFormLayout,
    QLayout,
    QRadioButton,
    QScrollArea,
    QToolBar,
    QToolButton,
    QWidget,
)


class Dialog(QDialog):
    """A dialog whose Tab follows its layout."""

    def focusNextPrevChild(self, forward: bool) -> bool:
        return move_focus(self, forward=forward)


def move_focus(window: QWidget, *, forward: bool) -> bool:
    """Give the keyboard to the next control or to the previous one, as a window's `focusNextPrevChild` does."""
    widgets = list(_shown_in(window))
    if not forward:
        widgets.reverse()
    current = window.focusWidget()
    start = widgets.index(current) + 1 if current in widgets else 0
    for widget in widgets[start:] + widgets[:start]:
        if _is_stop(widget):
            widget.setFocus(Qt.FocusReason.TabFocusReason if forward else Qt.FocusReason.BacktabFocusReason)
            _scroll_to(widget)
            return True
    return False


def _scroll_to(widget: QWidget) -> None:
    """A scroll area follows the keyboard only while it moves within that area."""
    around = widget.parentWidget()
    while around:
        if isinstance(around, QScrollArea):
            around.ensureWidgetVisible(widget)
        around = around.parentWidget()


def _is_stop(widget: QWidget) -> bool:
    if not widget.isEnabled() or widget.focusProxy():
        return False
    if isinstance(widget, QRadioButton):
        # The arrows go through the others.
        return widget.isChecked()
    if isinstance(widget, QToolButton) and isinstance(widget.parentWidget(), QToolBar):
        # Qt keeps the keyboard off a tool bar, which would leave a command that has no key out of reach.
        return all(action.shortcut().isEmpty() for action in widget.actions())
    return bool(widget.focusPolicy() & Qt.FocusPolicy.TabFocus)


def _shown_in(parent: QWidget) -> Iterator[QWidget]:
    children = parent.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    layout = parent.layout()
    laid_out = list(_laid_out(layout, children)) if isinstance(layout, QBoxLayout | QFormLayout) else []
    by_place = sorted(children, key=lambda child: (child.x(), child.y()))
    for child in dict.fromkeys(laid_out + by_place):
        # A dock behind another's tab counts as visible, as does a spare tab bar, but it is moved out of the window.
        behind = parent.isWindow() and not parent.rect().intersects(child.geometry())
        if child.isVisible() and not child.isWindow() and not behind:
            yield child
            yield from _shown_in(child)


def _laid_out(layout: QLayout, children: list[QWidget]) -> Iterator[QWidget]:
    """Not by `itemAt`: PySide keeps the item that it gives after Qt has freed it, which later crashes the process."""
    inner_layouts = layout.findChildren(QLayout, options=Qt.FindChildOption.FindDirectChildrenOnly)
    parts: list[QWidget | QLayout] = [*children, *inner_layouts]
    for part in sorted((part for part in parts if layout.indexOf(part) >= 0), key=layout.indexOf):
        if isinstance(part, QLayout):
            yield from _laid_out(part, children)
        else:
            yield part
