"""What an import could not convert or does differently, with a way to each place."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QTreeWidget, QTreeWidgetItem, QWidget

from workbench.gui.focus import Focus
from workbench.gui.session import Place, Session
from workbench.gui.tab_order import Dialog
from workbench.gui.widgets import button, column, label, row, tip
from workbench.importers import Imported

_NOTE = Qt.ItemDataRole.UserRole
_ABOVE_FOOT = 40


class _Wrapping(QStyledItemDelegate):
    """Makes a row as tall as its wrapped text. A tree asks for sizes without saying how wide the column is."""

    def __init__(self, tree: QTreeWidget) -> None:
        super().__init__(tree)
        self._tree = tree

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        sized = QStyleOptionViewItem(option)
        width = self._tree.columnWidth(index.column())
        if not index.parent().isValid():
            width = self._tree.viewport().width()
        elif index.column() == 0:
            width -= 2 * self._tree.indentation()
        sized.rect.setRect(0, 0, width, 1)
        return super().sizeHint(sized, index) + QSize(0, 6)


class ImportReport(Dialog):
    def __init__(self, parent: QWidget, session: Session, focus: Focus, imported: Imported) -> None:
        super().__init__(parent)
        self._session, self._focus, self._notes = session, focus, imported.notes
        self.setWindowTitle("Import Report")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.tree = QTreeWidget()
        self.tree.setAccessibleName("Import report")
        self.tree.setHeaderLabels(["Where", "What"])
        self.tree.setWordWrap(True)
        self.tree.setItemDelegate(_Wrapping(self.tree))
        self.tree.header().sectionResized.connect(self.tree.doItemsLayout)
        self.tree.setColumnWidth(0, 320)
        self.tree.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        numbers = {note: number for number, note in enumerate(imported.notes)}
        for topic, notes in imported.by_topic().items():
            group = QTreeWidgetItem(self.tree, [f"{topic} ({len(notes)})"])
            group.setFirstColumnSpanned(True)
            for note in notes:
                item = QTreeWidgetItem(group, [note.place, note.message])
                item.setData(0, _NOTE, numbers[note])
                for side in 0, 1:
                    item.setToolTip(side, tip(str(note)))
        self.tree.expandAll()
        self.tree.itemClicked.connect(self._jump)
        self.tree.itemActivated.connect(self._jump)
        close = button("Close", self.close)
        head = label(f"{imported.summary} Saving makes a new file, and leaves the original as it is.", wrap=True)
        hint = label("Choose an entry to go there. File › Import Report shows this again.", "muted")
        self.setLayout(column(head, self.tree, row(hint, None, close), margin=12, spacing=8))
        self.resize(980, 340)
        # Low, so that it does not hide the place that an entry leads to.
        around = parent.geometry()
        self.move(around.center().x() - self.width() // 2, around.bottom() - self.height() - _ABOVE_FOOT)
        session.opened.connect(self.close)

    def _jump(self, item: QTreeWidgetItem) -> None:
        if item.parent():
            note = self._notes[item.data(0, _NOTE)]
            if note.suite:
                self._session.go(Place("suite", note.suite))
            else:
                self._focus.jump(note.graph, note.node)
