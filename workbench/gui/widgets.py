"""Small widgets that every panel uses. All of them show users' text as text, never as markup."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape
from pathlib import Path

from PySide6.QtCore import QAbstractItemModel, QModelIndex, QObject, QPersistentModelIndex, QRect, QSize, Qt, Signal
from PySide6.QtGui import QAction, QIcon, QKeyEvent, QKeySequence, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFileDialog,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QLayout,
    QMessageBox,
    QPushButton,
    QSizePolicy,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from workbench.gui import theme

Shortcut = str | QKeySequence.StandardKey | Sequence[str]

_LONGEST_TIP = 1500
_MOST_TITLE_LINES = 5


def label(text: str = "", tone: str = "", *, wrap: bool = False) -> QLabel:
    """The tones are in theme.qss."""
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setWordWrap(wrap)
    widget.setProperty("tone", tone)
    return widget


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Set a property that the style sheet selects on."""
    widget.setProperty(name, value)
    widget.style().polish(widget)


def set_note(widget: QLabel, text: str, tone: str = "") -> None:
    widget.setText(text)
    if widget.property("tone") != tone:
        restyle(widget, "tone", tone)


class _Button(QPushButton):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Qt would hand Enter to a dialog's default button, so that Enter on Cancel accepted.
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)


def button(text: str, run: Callable[[], object], *, default: bool = False) -> QPushButton:
    made = _Button(text, autoDefault=False, default=default)
    made.clicked.connect(lambda: run())
    return made


def tip(text: str) -> str:
    """Plain text for a tooltip, which Qt would otherwise read as HTML when it looks like some."""
    shown = text if len(text) <= _LONGEST_TIP else text[:_LONGEST_TIP] + "…"
    return f'<p style="white-space: pre-wrap">{escape(shown)}</p>' if text else ""


def caption(text: str) -> str:
    """Plain text for a button, tab or menu item, where `&` would mark a shortcut."""
    return text.replace("&", "&&")


def action(
    parent: QObject, text: str, run: Callable[[], object], shortcut: Shortcut = "", icon: str = "", tone: str = "muted"
) -> QAction:
    made = QAction(text, parent)
    made.triggered.connect(lambda: run())
    if isinstance(shortcut, QKeySequence.StandardKey):
        made.setShortcuts(shortcut)
    elif shortcut:
        made.setShortcuts([QKeySequence(keys) for keys in ([shortcut] if isinstance(shortcut, str) else shortcut)])
    if shortcut:
        made.setToolTip(f"{made.iconText()} ({made.shortcut().toString(QKeySequence.SequenceFormat.NativeText)})")
    if icon:
        made.setIcon(theme.icon(icon, tone))
    return made


def _filled(layout: QBoxLayout, items: Sequence[QWidget | QLayout | None], margin: int, spacing: int) -> None:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)


def column(*items: QWidget | QLayout | None, margin: int = 0, spacing: int = 0) -> QVBoxLayout:
    """None is a stretch."""
    layout = QVBoxLayout()
    _filled(layout, items, margin, spacing)
    return layout


def row(*items: QWidget | QLayout | None, margin: int = 0, spacing: int = 6) -> QHBoxLayout:
    layout = QHBoxLayout()
    _filled(layout, items, margin, spacing)
    return layout


def empty_state(text: str) -> QLabel:
    """Says what to do next where there is nothing to show yet."""
    widget = label(text, "muted", wrap=True)
    widget.setAlignment(Qt.AlignmentFlag.AlignCenter)
    widget.setMargin(20)
    return widget


def _message_box(parent: QWidget | None, text: str, detail: str, icon: QIcon) -> QMessageBox:
    box = QMessageBox(QMessageBox.Icon.NoIcon, "Validation Workbench", "", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setIconPixmap(icon.pixmap(36, 36))
    box.setText(f"{text}\n\n{detail}".strip())
    return box


def inform(parent: QWidget, text: str, detail: str) -> None:
    """A message box for what is no warning, under the app's own icon."""
    box = _message_box(parent, text, detail, parent.windowIcon())
    box.exec()
    box.deleteLater()


def ask(parent: QWidget | None, text: str, detail: str = "", choices: Sequence[str] = ("OK",), default: int = 0) -> str:
    """A message box. The last choice is what Escape means."""
    box = _message_box(parent, text, detail, theme.icon("alert-circle-outline", "error"))
    buttons = [box.addButton(caption(choice), QMessageBox.ButtonRole.ActionRole) for choice in choices]
    box.setDefaultButton(buttons[default])
    box.setEscapeButton(buttons[-1])
    box.exec()
    clicked = box.clickedButton()
    box.deleteLater()
    return next((choice for choice, button in zip(choices, buttons, strict=True) if button is clicked), choices[-1])


def may_write(parent: QWidget, path: Path) -> bool:
    """For a name that we completed after the file dialog, which therefore did not ask about replacing it."""
    return not path.exists() or ask(parent, f"{path.name} exists.", "", ["Replace", "Cancel"]) == "Replace"


def choose_export(
    parent: QWidget, title: str, suggested: Path, forms: Mapping[str, tuple[str, str]]
) -> tuple[str, Path] | None:
    """Ask where to write, and in which form. `forms` has a kind and a suffix for each of the dialog's filters."""
    name, form = QFileDialog.getSaveFileName(parent, title, str(suggested), ";;".join(forms))
    if not name:
        return None
    kind, suffix = next((pair for pair in forms.values() if name.lower().endswith(pair[1])), forms[form])
    path = Path(name if name.lower().endswith(suffix) else name + suffix)
    return (kind, path) if str(path) == name or may_write(parent, path) else None


class ElidedLabel(QLabel):
    """One muted line that gives way when there is no room. The tooltip has all of it."""

    def __init__(self) -> None:
        super().__init__()
        self._full = ""
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("tone", "muted")
        self.setContentsMargins(8, 0, 8, 0)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)

    def sizeHint(self) -> QSize:
        return QSize(0, super().sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def set_text(self, text: str) -> None:
        self._full = " ".join(text.split())
        self.setToolTip(tip(text))
        room = self.contentsRect().width()
        self.setText(self.fontMetrics().elidedText(self._full, Qt.TextElideMode.ElideRight, room))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.set_text(self._full)


class Choice(QComboBox):
    """A drop-down that reports only the user's own choices, and that scrolling past does not change."""

    chosen = Signal(object)

    def __init__(self, name: str) -> None:
        super().__init__()
        self._options: Sequence[tuple[str, object]] = []
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(8)
        self.setPlaceholderText("Choose…")
        self.activated.connect(self._activated)

    def offer(self, options: Sequence[tuple[str, object]], current: object) -> None:
        """Each option is a caption and a value."""
        if options != self._options:
            self._options = options
            self.clear()
            self.addItems([text for text, _ in options])
        self.setCurrentIndex(next((index for index, (_, value) in enumerate(options) if value == current), -1))

    def offer_names(self, names: Iterable[str], current: str) -> None:
        """A current name that does not exist is shown as missing."""
        options: list[tuple[str, object]] = [(name, name) for name in names]
        if current and (current, current) not in options:
            options.append((f"{current} (missing)", current))
        self.offer(options, current)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def _activated(self, index: int) -> None:
        self.chosen.emit(self._options[index][1])


class WrappingHeader(QHeaderView):
    """Column titles that take several lines where one would cut them."""

    def __init__(self, table: QTableView) -> None:
        super().__init__(Qt.Orientation.Horizontal, table)
        self.setHighlightSections(False)
        self.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag(Qt.TextFlag.TextWordWrap.value))
        self.sectionResized.connect(lambda section: self.headerDataChanged(self.orientation(), section, section))

    def sectionSizeFromContents(self, section: int) -> QSize:
        size, metrics = super().sectionSizeFromContents(section), self.fontMetrics()
        title = str(self.model().headerData(section, self.orientation()))
        beside_title = size.width() - metrics.horizontalAdvance(title)
        room = QRect(0, 0, self.sectionSize(section) - beside_title, 0)
        needed = metrics.boundingRect(room, Qt.TextFlag.TextWordWrap, title).height()
        return QSize(size.width(), min(needed, _MOST_TITLE_LINES * metrics.lineSpacing()) + 10)


def table_view(model: QAbstractItemModel, name: str) -> QTableView:
    """A table that stays quick with many rows, and that Tab leaves."""
    table = QTableView()
    set_up_table(table, model, name)
    return table


def set_up_table(table: QTableView, model: QAbstractItemModel, name: str) -> None:
    """Make a table of another class behave as `table_view` does."""
    model.setParent(table)
    table.setModel(model)
    table.setAccessibleName(name)
    table.setWordWrap(False)
    table.setTabKeyNavigation(False)
    table.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
    table.verticalHeader().setDefaultSectionSize(table.fontMetrics().height() + 10)
    header = table.horizontalHeader()
    header.setStretchLastSection(True)
    header.setHighlightSections(False)
    header.setResizeContentsPrecision(30)
    header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)


class _Roomy(QStyledItemDelegate):
    """Keeps neighbouring figures apart. The theme's tick box is also wider than Qt allows for."""

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return super().sizeHint(option, index) + QSize(12, 0)


def fit_to_contents(table: QTableView) -> None:
    """Make each column as wide as what it holds."""
    table.setItemDelegate(_Roomy(table))
    table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)


def selected_rows(table: QTableView) -> list[int]:
    """By ranges, since asking for each index takes seconds in a large table."""
    ranges = table.selectionModel().selection().toList()
    return sorted({at for span in ranges for at in range(span.top(), span.bottom() + 1)})
