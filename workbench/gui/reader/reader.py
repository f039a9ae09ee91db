"""The reader's widget: its columns, buttons and keys."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, Qt, QUrl, Signal
from PySide6.QtGui import QAction, QTextCursor, QTextOption
from PySide6.QtWidgets import QSplitter, QTextBrowser, QToolButton, QWidget

from workbench.gui import theme
from workbench.gui.reader.pages import CasePages, style_sheet
from workbench.gui.results.page import case_name, show_whole
from workbench.gui.widgets import ElidedLabel, action, column, label, row
from workbench.results.descriptions import outcome
from workbench.results.rendering import CHOSEN_ANCHOR
from workbench.results.review import Review

_LONGEST_ID = 40


class Pane(QTextBrowser):
    """One column, which follows no link."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._html = ""
        self.setAccessibleName(name)
        self.setOpenLinks(False)
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.document().setDocumentMargin(16)
        self.document().setIndentWidth(24)

    def show_html(self, html: str) -> None:
        """Stays scrolled to where it was."""
        position = self.verticalScrollBar().value()
        self.document().setDefaultStyleSheet(style_sheet())
        self.setHtml(html)
        self._html = html
        # Asking for the size finishes the layout, and so gives the scroll bar its whole range.
        self.document().documentLayout().documentSize()
        self.verticalScrollBar().setValue(position)

    def select_link(self, address: str) -> None:
        """Give a link the keyboard, which new HTML takes away."""
        block = self.document().begin()
        while block.isValid():
            pieces = [piece for piece in block.textFormats() if piece.format.toCharFormat().anchorHref() == address]
            if pieces:
                cursor, position = QTextCursor(block), self.verticalScrollBar().value()
                cursor.setPosition(block.position() + pieces[0].start)
                end = block.position() + pieces[-1].start + pieces[-1].length
                cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
                self.setTextCursor(cursor)
                self.verticalScrollBar().setValue(position)
                return
            block = block.next()

    def reveal(self, anchor: str) -> None:
        """Scroll to an anchor that is out of sight, leaving some lines above it."""
        if f'<a name="{anchor}">' not in self._html:
            return
        bar, height = self.verticalScrollBar(), self.viewport().height()
        before = bar.value()
        self.scrollToAnchor(anchor)
        if bar.value() == bar.maximum() > before:
            return
        is_in_sight = before <= bar.value() < before + height * 3 // 4
        bar.setValue(before if is_in_sight else bar.value() - height // 4)


class Reader(QWidget):
    """Shows the case that it is given. Its host answers the signals."""

    previous = Signal()
    next = Signal()
    closed = Signal()
    graph_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._pages: CasePages | None = None
        self._chosen: int | None = None
        self._case: tuple[str, str] | None = None
        self._status = ""
        """Empty while the verdict is covered."""
        self.exchange, self.passages, self.checks = Pane("Question and answer"), Pane("Passages"), Pane("Checks")
        self.checks.anchorClicked.connect(self._check_clicked)
        self.exchange.anchorClicked.connect(self._step_clicked)
        self._sign, self.title, self.position = label(), label(), ElidedLabel()
        self.title.setStyleSheet("font-weight: 600")
        key = partial(key_action, self)
        self._raw = key("Raw (R)", self._draw, "R", "code-tags")
        self._raw.setCheckable(True)
        self._unfold = key("Unfold (T)", self._unfold_all, "T", "unfold-more-horizontal")
        self._unfold.setCheckable(True)
        key("Previous check", lambda: self._step(-1), "Up")
        key("Next check", lambda: self._step(1), "Down")
        self._to_graph = key("On the graph (G)", self.graph_wanted.emit, "G", "graph-outline")
        self._hint = ElidedLabel()
        self._hint.set_text("↑ ↓ choose a check")
        self._hint.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        bar = row(
            key_button(key("Back (Esc)", self.closed.emit, "Esc", "arrow-left")),
            self._sign,
            self.title,
            self.position,
            self._hint,
            key_button(key("Previous (←)", self.previous.emit, "Left", "chevron-left")),
            key_button(key("Next (→)", self.next.emit, "Right", "chevron-right")),
            key_button(self._unfold),
            key_button(self._raw),
            key_button(self._to_graph),
            margin=6,
            spacing=8,
        )
        columns = QSplitter(childrenCollapsible=False)
        for pane, share in (self.exchange, 5), (self.passages, 3), (self.checks, 3):
            columns.addWidget(pane)
            columns.setStretchFactor(columns.count() - 1, share)
        columns.setSizes([5000, 3400, 3000])
        self._rows = column(bar)
        self._rows.addWidget(columns, 1)
        self.setLayout(self._rows)
        self.setFocusProxy(self.exchange)

    def add_strip(self, strip: QWidget) -> None:
        """Under the columns."""
        self._rows.addWidget(strip)

    def show_case(self, review: Review, position_text: str, cover: str = "") -> None:
        """`position_text` says where the case is among those listed, such as "3 of 12".

        With a `cover`, that text stands in place of the checks, and nothing gives the verdict away.
        """
        self._pages, self._chosen = CasePages(review, partial(show_whole, self), cover), None
        self._unfold.setEnabled(bool(self._pages.steps))
        self._to_graph.setEnabled(not cover)
        self._hint.setVisible(not cover)
        self._status = "" if cover else review.result.status
        verdict = "" if cover else f": {outcome(review.result)}{review.note}"
        self.title.setText(f"Case {case_name(review, _LONGEST_ID)}{verdict}")
        self.position.set_text(position_text)
        self._unfold_all()
        case = review.result.suite, review.result.id
        if case != self._case:
            for pane in self.exchange, self.passages, self.checks:
                pane.verticalScrollBar().setValue(0)
        self._case = case

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:
            self._draw()

    def _draw(self) -> None:
        if self._pages is None:
            return
        sign = theme.status_icon(self._status) if self._status else theme.icon("eye-off-outline")
        self._sign.setPixmap(sign.pixmap(18, 18))
        passages = self._pages.passages(self._chosen)
        self.passages.setVisible(bool(passages))
        self.passages.show_html(passages)
        self.exchange.show_html(self._pages.exchange(self._chosen, self._raw.isChecked()))
        self.checks.show_html(self._pages.verdicts(self._chosen))

    def _check_clicked(self, url: QUrl) -> None:
        self._choose(int(url.toString()))

    def _step_clicked(self, url: QUrl) -> None:
        if self._pages is None:
            return
        part, _, place = url.toString().partition("/")
        self._pages.steps[part].links[int(place)]()
        self._draw()
        self.exchange.select_link(url.toString())

    def _unfold_all(self) -> None:
        for page in self._pages.steps.values() if self._pages else ():
            page.unfold_all(self._unfold.isChecked())
        self._draw()

    def _step(self, by: int) -> None:
        if self._pages and self._pages.checks:
            place = 0 if self._chosen is None else self._chosen + by
            self._choose(place % len(self._pages.checks))

    def _choose(self, place: int) -> None:
        self._chosen = place
        self._draw()
        self.checks.reveal(f"check{place}")
        self.exchange.reveal(CHOSEN_ANCHOR)
        self.passages.reveal(CHOSEN_ANCHOR)


def key_action(reader: QWidget, text: str, run: Callable[[], object], key: str, icon: str = "") -> QAction:
    """A command whose key works anywhere inside the reader."""
    made = action(reader, text, run, key, icon)
    made.setToolTip(text)
    made.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
    reader.addAction(made)
    return made


def key_button(does: QAction) -> QToolButton:
    """A button for a command, which leaves the keyboard where it is."""
    made = QToolButton(autoRaise=True, toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    made.setDefaultAction(does)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return made
