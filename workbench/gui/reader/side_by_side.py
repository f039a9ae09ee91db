"""One case as several variants or runs answered it."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, QUrl, Signal
from PySide6.QtWidgets import QScrollArea, QSplitter, QWidget

from workbench.gui import theme
from workbench.gui.reader.pages import CasePages
from workbench.gui.reader.reader import Pane, key_action, key_button
from workbench.gui.results.page import show_whole
from workbench.gui.widgets import ElidedLabel, column, label, restyle, row, tip
from workbench.results.descriptions import outcome, shortened
from workbench.results.review import Review

_NARROWEST, _NAME_LINES = 200, 2
_LONGEST_ID = 40


class AnswerColumn(QWidget):
    """A column: one contender's output, and under it the checks."""

    focused = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._pages: CasePages | None = None
        self._chosen: int | None = None
        self._raw = False
        self.name, self._sign, self._outcome = label(tone="title", wrap=True), label(), label()
        self.name.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.name.setFixedHeight(self.fontMetrics().lineSpacing() * _NAME_LINES + 2)
        self.pane = Pane("Answer and checks")
        self.pane.anchorClicked.connect(self._follow)
        self.pane.installEventFilter(self)
        self._heading = QWidget()
        self._heading.setObjectName("answer")
        self._heading.setLayout(column(self.name, row(self._sign, self._outcome, None), margin=8, spacing=4))
        self.setLayout(column(self._heading, self.pane))
        self.setMinimumWidth(_NARROWEST)
        self.setFocusProxy(self.pane)

    def show_answer(self, name: str, review: Review | None) -> None:
        """There is no review where the contender did not reach the case."""
        self._pages, self._chosen = CasePages(review, partial(show_whole, self)) if review else None, None
        self.name.setText(name)
        self.name.setToolTip(tip(name))
        self.pane.setAccessibleName(name)
        self._outcome.setText(outcome(review.result) if review else "not run")
        self._sign.setPixmap(theme.status_icon(review.result.status if review else "skipped").pixmap(18, 18))
        self.pane.verticalScrollBar().setValue(0)

    def draw(self, raw: bool) -> None:
        """`raw` shows the output as it was written."""
        self._raw = raw
        self.pane.show_html(self._pages.answer_and_checks(self._chosen, raw) if self._pages else "")

    def mark(self, current: bool) -> None:
        """Show whether this is the column that the keys act on."""
        restyle(self._heading, "current", current)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusIn:
            self.focused.emit()
        return False

    def _follow(self, url: QUrl) -> None:
        if self._pages is None:
            return
        part, _, place = url.toString().rpartition("/")
        if part:
            self._pages.steps[part].links[int(place)]()
        else:
            self._chosen = int(place)
        self.draw(self._raw)


class SideBySide(QWidget):
    """Shows the case that it is given. Its host answers the signals."""

    previous = Signal()
    next = Signal()
    closed = Signal()
    graph_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.answers: list[AnswerColumn] = []
        self.current = 0
        """The place of the marked column."""
        self._first: CasePages | None = None
        self.asked, self.title, self.position = Pane("Question"), label(tone="title"), ElidedLabel()
        key = partial(key_action, self)
        self._raw = key("Raw (R)", self._draw, "R", "code-tags")
        self._raw.setCheckable(True)
        key("Previous column", lambda: self.choose(self.current - 1), "Up")
        key("Next column", lambda: self.choose(self.current + 1), "Down")
        bar = row(
            key_button(key("Back (Esc)", self.closed.emit, "Esc", "arrow-left")),
            self.title,
            self.position,
            label("↑ ↓ choose a column", "muted"),
            key_button(key("Previous (←)", self.previous.emit, "Left", "chevron-left")),
            key_button(key("Next (→)", self.next.emit, "Right", "chevron-right")),
            key_button(self._raw),
            key_button(key("On the graph (G)", self.graph_wanted.emit, "G", "graph-outline")),
            margin=6,
            spacing=8,
        )
        self._columns, sheet = row(spacing=1), QWidget()
        sheet.setLayout(self._columns)
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setWidget(sheet)
        parts = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        parts.addWidget(self.asked)
        parts.addWidget(self._scroll)
        parts.setSizes([2000, 8000])
        layout = column(bar)
        layout.addWidget(parts, 1)
        self.setLayout(layout)

    def show_case(self, answers: Sequence[tuple[str, Review | None]], position_text: str) -> None:
        """Each answer comes with its contender's name. At least one has a review."""
        first = next(review for _, review in answers if review)
        self._first = CasePages(first, partial(show_whole, self))
        self.title.setText(f"Case {shortened(first.result.id, _LONGEST_ID)}")
        self.position.set_text(position_text)
        self._have_columns(len(answers))
        for answer, (name, review) in zip(self.answers, answers, strict=True):
            answer.show_answer(name, review)
        self._draw()
        self.asked.verticalScrollBar().setValue(0)

    def choose(self, place: int) -> None:
        """Mark a column and give it the keyboard."""
        self._mark(place % len(self.answers))
        self.answers[self.current].setFocus()
        self._scroll.ensureWidgetVisible(self.answers[self.current], 0, 0)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:
            self._draw()

    def _mark(self, place: int) -> None:
        self.current = place
        self.setFocusProxy(self.answers[place])
        for at, answer in enumerate(self.answers):
            answer.mark(at == place)

    def _have_columns(self, count: int) -> None:
        while len(self.answers) > count:
            spare = self.answers.pop()
            spare.hide()
            spare.deleteLater()
        for place in range(len(self.answers), count):
            self.answers.append(AnswerColumn())
            self.answers[place].focused.connect(partial(self._mark, place))
            self._columns.addWidget(self.answers[place], 1)

    def _draw(self) -> None:
        if self._first:
            self.asked.show_html(self._first.asked())
        for answer in self.answers:
            answer.draw(self._raw.isChecked())
