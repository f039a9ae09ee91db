"""One case sent to an HTTP target: the request, the reply, and what the checks would be given."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from workbench.document.case import Case
from workbench.document.errors import WorkbenchError
from workbench.document.targets import HttpTarget
from workbench.gui.background import Background
from workbench.gui.tab_order import Dialog
from workbench.gui.widgets import button, column, label, row, set_note
from workbench.runs.targets.trying import Attempt, try_case


class TryDialog(Dialog):
    def __init__(self, parent: QWidget, target: HttpTarget, case: Case, folder: Path) -> None:
        super().__init__(parent)
        self.setWindowTitle("Try the Target")
        self.note = label(f"Sending case {case.id}…", "muted", wrap=True)
        self.request, self.reply, self.answer = map(_pane, ("Request", "Reply", "What the checks are given"))
        request, reply, answer = (
            column(label(pane.accessibleName(), "muted"), pane, spacing=4)
            for pane in (self.request, self.reply, self.answer)
        )
        foot = row(None, button("Close", self.reject, default=True))
        layout = column(self.note, row(request, reply), answer, foot, margin=12, spacing=8)
        layout.setStretch(1, 2)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.resize(900, 620)
        self._case_id = case.id
        self.work = Background(self)
        self.finished.connect(lambda: self.work.cancel())
        self.work.start(partial(try_case, target, case, folder), self._show, self._refuse)

    def _show(self, attempt: Attempt) -> None:
        self.request.setPlainText(attempt.request)
        self.reply.setPlainText(attempt.reply)
        self.answer.setPlainText(attempt.fault or attempt.answer)
        if attempt.fault:
            set_note(self.note, f"The target failed on case {self._case_id}.", "fail")
        else:
            set_note(self.note, f"The target answered case {self._case_id}. Nothing was checked or stored.")

    def _refuse(self, error: WorkbenchError) -> None:
        set_note(self.note, f"Nothing was sent. {error}", "fail")


def _pane(name: str) -> QPlainTextEdit:
    pane = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
    pane.setAccessibleName(name)
    pane.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
    return pane
