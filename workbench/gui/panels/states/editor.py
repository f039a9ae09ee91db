"""Where a panel's states come from: typed, a file, the outputs of the shown run, or a conversation's steps."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TypeVar

from msgspec import UNSET
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from workbench.cases.files import SUFFIXES
from workbench.cases.source import EncodingError
from workbench.checks.expressions.states import State, as_states, parse_states, read_states, spell_states
from workbench.document.case import Case
from workbench.document.errors import WorkbenchError
from workbench.document.values import Json, same, to_text
from workbench.gui.background import Background
from workbench.gui.panels.page import PanelHost
from workbench.gui.panels.states.cases import CaseList
from workbench.gui.panels.states.lines import LinesBox
from workbench.gui.runs.runner import ShownRun
from workbench.gui.suites.encoding_dialog import ask_encoding
from workbench.gui.widgets import Choice, button, column, empty_state, label, restyle, row, set_note
from workbench.workspace.outside_files import withheld_cases
from workbench.workspace.states_panel import MAX_CASES, cases_of_suite, file_cases, holds_steps, output_states

TYPED = {"file": UNSET, "encoding": UNSET, "outputs_of": UNSET, "cases_of": UNSET, "case": UNSET}
_OPEN = f"States and traces ({' '.join(f'*{suffix}' for suffix in SUFFIXES)})"
_T = TypeVar("_T")


class StatesEditor(QWidget):
    edited = Signal(object)
    """New values for keys of the sample."""
    loaded = Signal()
    """`states` is another list, or another conversation is chosen."""
    cases_loaded = Signal()

    def __init__(self, host: PanelHost) -> None:
        super().__init__()
        self._host, self._work = host, Background(self)
        self.states: list[State] = []
        self._sample: Mapping[str, Json] = {}
        self._typed: list[State] = []
        self._read_from: object = UNSET
        self._found: list[State] = []
        self._origin = self._trouble = ""
        self.source = Choice("Where the states come from")
        self.source.chosen.connect(lambda values: self.edited.emit(TYPED | values))
        self.box = LinesBox("States", 'One on each line, such as {"stock": 10}')
        self.box.setLineWrapMode(LinesBox.LineWrapMode.NoWrap)
        self.box.typed.connect(self._read_typed)
        self.case_list = CaseList()
        self.case_list.chosen.connect(lambda case: self.edited.emit({"case": case}))
        self._about, self.fault = empty_state(""), label(tone="fail", wrap=True)
        self.open = button("Open File…", self._choose_file)
        self.encoding = button("Encoding…", self._choose_encoding)
        heading = row(label("States", "title"), self.source, self.encoding, self.open)
        heading.setStretch(1, 1)
        layout = column(heading, self.box, self._about, self.case_list, self.fault, spacing=6)
        layout.setStretch(3, 1)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.fault.hide()
        for signal in host.runner.run_changed, host.runner.busy_changed:
            signal.connect(self._follow_run)

    def show_sample(self, sample: Mapping[str, Json]) -> None:
        self._sample = sample
        given = sample.get("states")
        typed = [] if given is None else as_states(given)
        if not same(typed, self._typed):
            self._typed, self._read_from = typed, UNSET
            self.box.show_text(spell_states(typed))
        suite, file, encoding = map(self._named, ("outputs_of", "file", "encoding"))
        run, busy = self._host.runner.run, self._host.runner.busy
        self._offer(suite, file, encoding, run)
        project, of_cases = self._host.session.project, self._named("cases_of")
        source: object = (suite, run, busy) if suite else file and (file, encoding, "case" in sample)
        if of_cases:
            source = of_cases, project.suites.get(of_cases)
        if source == self._read_from:
            self._follow_case()
            return
        self._read_from = source
        self.box.setVisible(not source)
        self._about.setVisible(bool(source))
        self.encoding.setVisible(bool(encoding and file and not suite))
        self._work.cancel()
        if not source:
            self._show(self._typed)
        elif of_cases in project.suites and withheld_cases(project, project.suites[of_cases]):
            self._show([], fault=f'Open the suite "{of_cases}" to allow its file, which is outside the project.')
        elif of_cases:
            self._read(partial(cases_of_suite, project, of_cases), self._show_cases)
        elif not suite and "case" in sample:
            self._read(partial(file_cases, project.folder / file, encoding), self._show_cases)
        elif not suite:
            self._load(partial(read_states, self._host.session.project.folder / file, encoding), file)
        elif run and suite in run.snapshot.suite_names and not busy:
            self._load(partial(output_states, run.folder, run.id, suite), f"the outputs of run {run.id}")
        else:
            self._show([], "Waiting for the run to end." if busy else f'Run the suite "{suite}" to check its outputs.')

    def add(self, example: State) -> int:
        """Show the states with this one among them, and say where it is.

        It joins typed states. Beside a file, a run's outputs or half-typed text, it is only shown.
        """
        known = any(same(example, each) for each in self._found)
        states = self._found if known else [*self._found, example]
        if self._read_from or self._trouble:
            self.states = states
            self._about.setText(self._origin if known else f"{self._origin}\nThe example from Analyse is shown last.")
        elif not known:
            self.edited.emit({"states": states})
        return next(at for at, each in enumerate(states) if same(example, each))

    def _named(self, key: str) -> str:
        return to_text(self._sample.get(key) or "")

    def _follow_run(self) -> None:
        self.show_sample(self._sample)

    def _offer(self, suite: str, file: str, encoding: str, run: ShownRun | None) -> None:
        chosen: dict[str, object] = {}
        options: list[tuple[str, object]] = [("Typed", {})]
        if file:
            chosen = {"file": file, "encoding": encoding or UNSET} | ({"case": ""} if "case" in self._sample else {})
            options.append((Path(file).name, chosen))
        suites = dict.fromkeys([*(run.snapshot.suite_names if run else ()), *self._host.session.project.suites, suite])
        options += [(f"Outputs of {name}", {"outputs_of": name}) for name in suites if name]
        options += [(f"Steps of a case in {name}", {"cases_of": name}) for name in self._host.session.project.suites]
        for key in "outputs_of", "cases_of":
            if name := self._named(key):
                chosen = {key: name}
        self.source.offer(options, chosen)

    def _show_cases(self, cases: list[Case]) -> None:
        self._show([], f"These are the first {MAX_CASES} cases." if len(cases) == MAX_CASES else "")
        self._about.setVisible(bool(self._origin))
        self.case_list.show_cases(cases)
        self.case_list.go_to(self._named("case"))
        self.cases_loaded.emit()

    def _follow_case(self) -> None:
        if self.case_list.cases:
            self.case_list.go_to(self._named("case"))
            self.loaded.emit()

    def _load(self, read: Callable[[], list[State]], origin: str) -> None:
        def done(states: list[State]) -> None:
            noun = "state" if len(states) == 1 else "states"
            self._show(states, f"{len(states):,} {noun} from {origin}")

        self._read(read, done)

    def _read(self, read: Callable[[], _T], done: Callable[[_T], None]) -> None:
        def failed(error: BaseException) -> None:
            if isinstance(error, EncodingError):
                self.encoding.show()
                self._show([], fault=f"{error.path.name} is in another encoding. Choose Encoding… to name it.")
            else:
                self._show([], fault=str(error))

        self._show([], "Reading…")
        self._work.start(lambda _: read(), done, failed)

    def _show(self, states: list[State], about: str = "", fault: str = "") -> None:
        self.states = self._found = states
        self.case_list.show_cases([])
        self._origin, self._trouble = about, fault
        self._about.setText(about)
        set_note(self.fault, fault, "fail")
        self.fault.setVisible(bool(fault))
        restyle(self.box, "invalid", bool(fault))
        self.loaded.emit()

    def _read_typed(self, text: str) -> None:
        try:
            self._typed = parse_states(text)
        except WorkbenchError as error:
            self._show([], fault=str(error))
            return
        self._show(self._typed)
        self.edited.emit({"states": self._typed or UNSET})

    def _choose_encoding(self) -> None:
        path = self._host.session.project.folder / self._named("file")
        ask_encoding(self, path, lambda encoding: self.edited.emit({"encoding": encoding}), self._named("encoding"))

    def _choose_file(self) -> None:
        project = self._host.session.project
        chosen, _ = QFileDialog.getOpenFileName(self, "Open States", str(project.folder), _OPEN)
        if chosen:
            path = Path(chosen)
            inside = project.path and path.is_relative_to(project.folder)
            # Choosing the same file again reads it afresh.
            self._read_from = UNSET
            name = (path.relative_to(project.folder) if inside else path).as_posix()
            self.edited.emit(TYPED | {"file": name, "case": "" if holds_steps(path) else UNSET})
            self.show_sample(self._sample)
