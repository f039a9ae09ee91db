"""The answers side by side, who agrees with whom, and the answer that was chosen."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QStandardItem, QStandardItemModel, QTextCursor
from PySide6.QtWidgets import (
    QHeaderView,
    QPlainTextEdit,
    QScrollArea,
    QStackedWidget,
    QTextEdit,
    QWidget,
)

from workbench.checks.crosscheck import Response, Result
from workbench.checks.crosscheck.choosing import jury_verdict
from workbench.checks.verdict import NoVerdict
from workbench.gui import theme
from workbench.gui.widgets import ElidedLabel, column, empty_state, label, restyle, row, table_view, tip
from workbench.models.usage import dollars

_CELLS = {True: ("pass", "agree"), False: ("fail", "differ"), None: ("error", "cannot be compared")}


def _reader(name: str) -> QPlainTextEdit:
    box = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
    box.setAccessibleName(name)
    box.setTextInteractionFlags(box.textInteractionFlags() | Qt.TextInteractionFlag.TextSelectableByKeyboard)
    box.setMinimumHeight(40)
    return box


def _line(text: str = "", tone: str = "muted") -> ElidedLabel:
    line = ElidedLabel()
    line.setContentsMargins(0, 0, 0, 0)
    line.setProperty("tone", tone)
    line.set_text(text)
    return line


class ResponseCard(QWidget):
    def __init__(self, number: int, name: str) -> None:
        super().__init__()
        self.response: Response | None = None
        self._differs = ""
        self.standing, self.cost, self.text = _line("Waiting…"), _line(), _reader(f"Reply of {name}")
        self.setLayout(column(_line(f"{number}  {name}", "title"), self.standing, self.text, self.cost, spacing=3))
        self.setMinimumWidth(150)

    def show_response(self, response: Response) -> None:
        self.response = response
        self.text.setPlainText(response.error or response.text)
        self.cost.set_text(f"{response.seconds:.1f} s · {dollars(response.usage.cost)}")
        if response.ok:
            self.stand(response.answer.text if response.answer else "No short answer", "muted")
        else:
            self.stand("⚠ Failed", "error")

    def stand(self, text: str, tone: str) -> None:
        self.standing.set_text(text)
        restyle(self.standing, "tone", tone)

    def highlight(self, text: str) -> None:
        """Mark the last place where the reply says it."""
        self._differs, document = text, self.text.document()
        end = QTextCursor(document)
        end.movePosition(QTextCursor.MoveOperation.End)
        mark = QTextEdit.ExtraSelection()
        mark.cursor = document.find(text.removesuffix("…"), end, document.FindFlag.FindBackward)
        mark.format.setBackground(theme.color("fail_fill"))
        mark.format.setForeground(theme.color("fail"))
        mark.format.setFontUnderline(True)
        self.text.setExtraSelections([] if mark.cursor.isNull() else [mark])

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self._differs:
            self.highlight(self._differs)
        super().changeEvent(event)


class CrossCheckFindings(QStackedWidget):
    def __init__(self) -> None:
        super().__init__()
        self.cards: list[ResponseCard] = []
        self.hint, self._strip = empty_state(""), QScrollArea(widgetResizable=True)
        self._strip.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.heading, self.summary = _line(tone="title"), _line()
        self.chosen, self.why = _reader("Chosen answer"), _reader("Why, and where the answers differ")
        self.matrix = QStandardItemModel()
        self._table = table_view(self.matrix, "Agreement matrix")
        self._table.setEditTriggers(self._table.EditTrigger.NoEditTriggers)
        header = self._table.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        header.setStretchLastSection(False)
        header.setMinimumSectionSize(28)
        self._table.verticalHeader().setMaximumWidth(130)
        below = row(
            column(self.heading, self.chosen, spacing=3),
            column(label("Why, and divergences", "title"), self.why, spacing=3),
            column(label("Who agrees", "title"), self._table, spacing=3),
            spacing=10,
        )
        for index in range(below.count()):
            below.setStretch(index, 1)
        shown, layout = QWidget(), column(self._strip, below, self.summary, spacing=8)
        layout.setStretch(0, 6)
        layout.setStretch(1, 5)
        shown.setLayout(layout)
        self.addWidget(self.hint)
        self.addWidget(shown)

    def show_hint(self, text: str) -> None:
        self.hint.setText(text)
        self.setCurrentIndex(0)

    def wait_for(self, names: Sequence[str]) -> None:
        self.cards = [ResponseCard(number, name) for number, name in enumerate(names, 1)]
        strip = QWidget()
        strip.setLayout(row(*self.cards, spacing=10))
        self._strip.setWidget(strip)
        for card in self.cards:
            self.setTabOrder(self.chosen.previousInFocusChain() or self.chosen, card.text)
        self.matrix.clear()
        self._conclude("Chosen answer", "", "", "Asking…")
        self.setCurrentIndex(1)

    def show_response(self, seat: int, response: Response) -> None:
        self.cards[seat].show_response(response)

    def show_stopped(self) -> None:
        for card in self.cards:
            if card.response is None:
                card.stand("Stopped", "muted")
        self._conclude("No answer", "", "", "Stopped before the end, so nothing was chosen.")

    def show_result(self, result: Result, jury: bool) -> None:
        differing = {agent: item.says for item in result.divergences for agent in item.agents}
        for card, response in zip(self.cards, result.responses, strict=True):
            said = f": {response.answer.text}" if response.answer else ""
            if response.agent in differing:
                card.stand(f"✕ Differs{said}", "fail")
                card.highlight(differing[response.agent])
            elif response.ok and result.tied:
                card.stand(f"= Tied{said}", "error")
            elif response.ok and len(result.successful_responses) > 1:
                card.stand(f"✓ Agrees{said}", "pass")
        heading = f"Chosen: {result.best_agent}" if result.best_agent else "No answer"
        chosen, why = result.best_solution or "", result.reason
        if jury:
            try:
                passed, chosen = jury_verdict(result.responses)
                heading, why = f"Verdict: {'YES' if passed else 'NO'}", "More than half of the jury said so."
            except NoVerdict as error:
                heading, chosen, why = "Error", "", str(error)
        points = [*(f"✕ {item}" for item in result.divergences), *(f"✓ All: {p}" for p in result.consensus_points)]
        self._conclude(heading, chosen, "\n\n".join([why, *points]), result.summary())
        self._fill_matrix(result)

    def _conclude(self, heading: str, chosen: str, why: str, summary: str) -> None:
        self.heading.set_text(heading)
        self.chosen.setPlainText(chosen)
        self.why.setPlainText(why)
        self.summary.set_text(summary)

    def _fill_matrix(self, result: Result) -> None:
        names = [response.agent for response in result.responses]
        for one, cells in enumerate(result.matrix):
            for other, agreed in enumerate(cells):
                item = QStandardItem()
                if one != other:
                    status, words = _CELLS[agreed]
                    item.setIcon(theme.status_icon(status))
                    item.setToolTip(tip(said := f"{names[one]} and {names[other]} {words}"))
                    item.setAccessibleText(said)
                self.matrix.setItem(one, other, item)
        self.matrix.setVerticalHeaderLabels([f"{number}  {name}" for number, name in enumerate(names, 1)])
