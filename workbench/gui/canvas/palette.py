"""The searchable list of node types, in a dock or as a pop-up at the pointer."""

from collections.abc import Collection, Sequence
from inspect import cleandoc

from PySide6.QtCore import QEvent, QMimeData, QObject, QPoint, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QListWidget, QListWidgetItem, QWidget

from workbench.gui import theme, widgets
from workbench.nodes import registry
from workbench.nodes.base import NodeType

FAMILIES = ("Checks", "Models", "Data", "Logic", "Graph")
MIME_TYPE = "application/x-workbench-node-type"

_TYPE = Qt.ItemDataRole.UserRole
_ROW = QSize(0, 26)


def dragged_type(data: QMimeData) -> str:
    name = bytes(data.data(MIME_TYPE).data()).decode(errors="replace")
    return name if name and registry.find(name) else ""


def _help(node_type: type[NodeType]) -> str:
    paragraphs = cleandoc(node_type.__doc__ or "").split("\n\n")
    return "\n\n".join(" ".join(paragraph.split()) for paragraph in paragraphs)


def _rank(node_type: type[NodeType], query: str) -> int | None:
    """Lower is a better match."""
    spec = node_type.spec
    title = spec.title.casefold()
    about = f"{title} {spec.family} {_help(node_type)}".casefold()
    matches = (
        query in (title, spec.type),
        title.startswith(query),
        query in title or query in spec.type,
        all(word in about for word in query.split()),
    )
    return matches.index(True) if any(matches) else None


class _List(QListWidget):
    def mimeTypes(self) -> list[str]:
        return [MIME_TYPE]

    def mimeData(self, items: Sequence[QListWidgetItem]) -> QMimeData:
        data = QMimeData()
        data.setData(MIME_TYPE, items[0].data(_TYPE).encode())
        return data


class Palette(QWidget):
    chosen = Signal(str)

    def __init__(self, only: Collection[str] | None = None) -> None:
        super().__init__()
        self._types = [item for name, item in registry.all_types().items() if only is None or name in only]
        self._types.sort(key=lambda item: item.spec.title)
        self.search = QLineEdit(placeholderText="Search nodes", clearButtonEnabled=True)
        self.search.addAction(theme.icon("magnify"), QLineEdit.ActionPosition.LeadingPosition)
        self.search.setAccessibleName("Search nodes")
        self.list = _List()
        self.list.setAccessibleName("Node types")
        self.list.setIconSize(QSize(16, 16))
        self.list.setStyleSheet(
            "QListView::item { padding: 0 8px; } QListView::item:disabled { color: palette(placeholder-text); }"
        )
        self.list.setDragDropMode(QListWidget.DragDropMode.DragOnly)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setLayout(widgets.column(widgets.row(self.search, margin=6), self.list))
        self.setFocusProxy(self.search)
        self.search.textChanged.connect(self._fill)
        self.list.itemDoubleClicked.connect(self.choose)
        self.search.installEventFilter(self)
        self.list.installEventFilter(self)
        self._fill()

    def choose(self, item: QListWidgetItem | None) -> None:
        if item is not None and item.data(_TYPE):
            self.chosen.emit(item.data(_TYPE))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
                self.choose(self.list.currentItem())
                return True
            if watched is self.search and event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
                QApplication.sendEvent(self.list, event)
                return True
        return False

    def _fill(self) -> None:
        self.list.clear()
        query = self.search.text().strip().casefold()
        if query:
            ranks = {item: rank for item in self._types if (rank := _rank(item, query)) is not None}
            for item in sorted(ranks, key=lambda item: (ranks[item], item.spec.family != FAMILIES[0])):
                self._add_type(item)
            if ranks:
                self.list.setCurrentRow(0)
            else:
                self._add_heading("No node matches")
            return
        for family in FAMILIES:
            if members := [item for item in self._types if item.spec.family == family]:
                self._add_heading(family)
                for item in members:
                    self._add_type(item)

    def _add_heading(self, text: str) -> None:
        item = QListWidgetItem(text, self.list)
        item.setFlags(Qt.ItemFlag.NoItemFlags)
        item.setSizeHint(_ROW)
        font = item.font()
        font.setBold(True)
        item.setFont(font)

    def _add_type(self, node_type: type[NodeType]) -> None:
        spec = node_type.spec
        item = QListWidgetItem(theme.icon(spec.icon, spec.family), spec.title, self.list)
        item.setData(_TYPE, spec.type)
        item.setSizeHint(_ROW)
        item.setToolTip(widgets.tip(_help(node_type)))


class Search(QWidget):
    """The palette as a pop-up, which goes away after one choice or on Escape."""

    def __init__(self, parent: QWidget, only: Collection[str] | None) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.types = Palette(only)
        self.types.list.setDragEnabled(False)
        self.types.list.itemClicked.connect(self.types.choose)
        self.types.chosen.connect(self.close)
        self.setLayout(widgets.column(self.types, margin=1))
        self.resize(240, 340)

    def open_at(self, point: QPoint) -> None:
        room = (QApplication.screenAt(point) or self.screen()).availableGeometry()
        self.move(min(point.x(), room.right() - self.width()), min(point.y(), room.bottom() - self.height()))
        self.show()
        self.types.setFocus()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(theme.color("disabled"))
            painter.drawRect(self.rect().adjusted(0, 0, -1, -1))
