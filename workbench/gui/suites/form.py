"""A suite's target, validator, and the pass rate and kappa that it must reach."""

import shlex
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QLineEdit,
    QPlainTextEdit,
    QSizePolicy,
    QWidget,
)

from workbench.document import edits
from workbench.document.errors import WorkbenchError
from workbench.document.model import Project
from workbench.document.targets import (
    CommandTarget,
    GraphTarget,
    HttpTarget,
    PromptTarget,
    PythonTarget,
    Recorded,
    Target,
    target_from_data,
    target_to_data,
)
from workbench.document.values import Json, parse_json, spelled_number, to_text
from workbench.document.yaml_reader import plain_value
from workbench.gui.session import Session
from workbench.gui.suites.prompt_editor import PromptEditor
from workbench.gui.widgets import Choice, button, label, row
from workbench.models.names import SUGGESTED_MODELS, WRITER
from workbench.workspace.http_presets import PRESETS, preset_of, with_preset

_KINDS: dict[str, Target] = {
    "Prompt": PromptTarget(""),
    "Python function": PythonTarget(""),
    "Command": CommandTarget(()),
    "HTTP endpoint": HttpTarget(""),
}
_FIELDS = {
    "python": ("Function", "app.py:answer, called with the case's input"),
    "interpreter": ("Interpreter", "This app's Python, or one such as .venv/bin/python"),
    "command": ("Command", "python3 bot.py, given the input as JSON; there is no shell"),
    "encoding": ("Encoding", "UTF-8, or the one that it writes, such as cp1252"),
    "http": ("Address", "https://…, sent a POST for each case"),
    "headers": ("Headers", "Authorization: Bearer ${MY_TOKEN}, one on each line"),
    "body": ("Body", 'The input as it is, or JSON such as {"question": "{{input}}"}'),
    "reply": ("Reply at", "All of the response, or a path such as data.answer"),
    "context": ("Context at", "A path, if it gives passages"),
    "tool_calls": ("Tool calls at", "A path, if they are not in the reply"),
    "temperature": ("Temperature", "Left to the model"),
    "max_tokens": ("Most tokens", "The longest reply, reasoning included"),
    "timeout": ("Time-out, s", "60"),
}
# Beside the other fields, where they take no height from the cases.
_SECOND_COLUMN = ("body", "reply", "context", "tool_calls")
_PROMPT_SETTINGS = ("temperature", "max_tokens")


class SuiteForm(QWidget):
    try_wanted = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown: tuple[str, Target] | None = None
        self.target, self.validator = Choice("Target"), Choice("Validator")
        self.writer = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.writer.addItems(SUGGESTED_MODELS)
        self.writer.setToolTip("The model of the role writer, which answers the prompt.")
        self.prompt: PromptEditor | None = None
        self.fields = {
            key: QPlainTextEdit(tabChangesFocus=True) if key in ("headers", "body") else QLineEdit() for key in _FIELDS
        }
        for key, lines in ("headers", 2), ("body", 4):
            self.fields[key].setFixedHeight(self.fontMetrics().lineSpacing() * lines + 18)
            self.fields[key].setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.preset, self.try_button = Choice("Preset"), button("Try…", self.try_wanted.emit)
        self.preset.setPlaceholderText("Custom")
        self.try_button.setToolTip("Send the selected case, or the first, and show the request and the reply.")
        tools = QWidget()
        tools.setLayout(row(self.preset, self.try_button))
        self.rate = QDoubleSpinBox(minimum=0.1, maximum=100, decimals=1, suffix=" % of cases")
        self.rate.setToolTip("The suite passes at this rate. Errors count against it.")
        self.kappa = QDoubleSpinBox(minimum=0, maximum=1, decimals=3, singleStep=0.05)
        self.kappa.setSpecialValueText("Not set")
        self.kappa.setToolTip("The agreement with your labels that Calibrate needs. At 0, every verdict must agree.")
        for box, text in (self.rate, "Must pass"), (self.kappa, "Minimum kappa"):
            box.setKeyboardTracking(False)
            box.setAccessibleName(text)
        self.random_sample = QCheckBox("Labels are a random sample")
        self.random_sample.setToolTip(
            "Tick this if you chose the labelled cases at random. All their labels then count for the true pass rate."
        )
        validating = QWidget()
        validating.setLayout(row(self.validator, self.random_sample))
        gates = QWidget()
        gates.setLayout(row(self.rate, None, label("Minimum kappa", "muted"), self.kappa))
        self.description = QLineEdit(placeholderText="What the suite is for")
        self.description.textEdited.connect(lambda text: self._set("description", text, merge=True))
        self.fault = label(tone="fail", wrap=True)
        left: dict[str, QWidget] = {"Target": self.target, "Writer": self.writer}
        right: dict[str, QWidget] = {"Preset": tools}
        for key, field in self.fields.items():
            (right if key in _SECOND_COLUMN else left)[_FIELDS[key][0]] = field
            field.setPlaceholderText(_FIELDS[key][1])
            field.textChanged.connect(partial(self._typed, key))
        self._form = _form_of(
            left | {"": self.fault, "Validator": validating, "Must pass": gates, "Description": self.description}
        )
        self._http_column = QWidget()
        self._http_column.setLayout(_form_of(right))
        self._columns = row(spacing=16)
        self._columns.addLayout(self._form, 1)
        self._columns.addWidget(self._http_column, 1)
        self.setLayout(self._columns)
        # With every kind's fields showing, the form would take its height from Results before it is ever opened.
        self._show_fields(Recorded())
        self.target.chosen.connect(partial(self._set, "target"))
        self.writer.currentTextChanged.connect(self._set_writer)
        self.preset.chosen.connect(self._use_preset)
        self.validator.chosen.connect(partial(self._set, "validator"))
        self.random_sample.clicked.connect(lambda ticked: self._set("random_sample", ticked))
        self.rate.valueChanged.connect(lambda percent: self._set("min_pass_rate", round(percent / 100, 6), merge=True))
        self.kappa.valueChanged.connect(lambda kappa: self._set("min_kappa", round(kappa, 3) or None, merge=True))
        for signal in session.changed, session.moved:
            signal.connect(self._refresh)

    def _refresh(self) -> None:
        project, (kind, name) = self._session.project, self._session.place
        if kind != "suite":
            return
        suite = project.suites[name]
        target = suite.target
        options: list[tuple[str, object]] = [("Recorded: each case's own output", Recorded())]
        options += [(title, target if type(target) is type(new) else new) for title, new in _KINDS.items()]
        for graph in dict.fromkeys([*project.graphs, *([target.graph] if isinstance(target, GraphTarget) else [])]):
            options.append((f"Graph: {graph}" + " (missing)" * (graph not in project.graphs), GraphTarget(graph)))
        self.target.offer(options, target)
        if isinstance(target, HttpTarget):
            self.preset.offer(list(PRESETS.items()), preset_of(target))
        if isinstance(target, PromptTarget):
            self._show_prompt(name, target)
        self.validator.offer_names(project.graphs, suite.validator)
        self.random_sample.setChecked(suite.random_sample)
        if self.description.text() != suite.description:
            self.description.setText(suite.description)
            self.description.setCursorPosition(0)
        for box, value in (self.rate, suite.min_pass_rate * 100), (self.kappa, suite.min_kappa or 0):
            box.blockSignals(True)
            box.setValue(value)
            box.blockSignals(False)
        # Rewriting what the user has just typed would move the cursor.
        if self._shown != (name, target):
            self._shown = name, target
            self._show_fields(target)

    def _show_prompt(self, name: str, target: PromptTarget) -> None:
        if self.prompt is None:
            self.prompt = PromptEditor(self._session)
            self.prompt.setFixedHeight(self.fontMetrics().lineSpacing() * 14)
            self.prompt.edited.connect(partial(self._set, "target", merge=True))
            self._columns.addWidget(self.prompt, 3)
        self.prompt.show_prompt(name, target)
        if (model := self._session.project.models.get(WRITER, "")) != self.writer.currentText().strip():
            self.writer.blockSignals(True)
            self.writer.setEditText(model)
            self.writer.blockSignals(False)

    def _set_writer(self, model: str) -> None:
        def change(project: Project) -> Project:
            named = {**project.models, WRITER: model.strip()}
            return replace(project, models=named if model.strip() else edits.without(named, [WRITER]))

        self._session.edit("Change the writer's model", change, merge=WRITER)

    def _show_fields(self, target: Target) -> None:
        self._form.setRowVisible(self.writer, isinstance(target, PromptTarget))
        if self.prompt:
            self.prompt.setVisible(isinstance(target, PromptTarget))
        data = target_to_data(target)
        self._complain("")
        self._http_column.setVisible(isinstance(target, HttpTarget))
        for key, field in self.fields.items():
            if key not in _SECOND_COLUMN:
                self._form.setRowVisible(field, hasattr(target, key))
            field.blockSignals(True)
            (field.setText if isinstance(field, QLineEdit) else field.setPlainText)(_written(key, data.get(key, "")))
            field.blockSignals(False)

    def _typed(self, key: str, *_: object) -> None:
        name, field = self._session.place.name, self.fields[key]
        text = (field.text() if isinstance(field, QLineEdit) else field.toPlainText()).strip()
        data = target_to_data(self._session.project.suites[name].target)
        try:
            target = target_from_data(data | {key: _read(key, text)})
        except WorkbenchError as error:
            self._complain(str(error))
            return
        self._complain("")
        self._shown = name, target
        self._set("target", target, merge=True)

    def _use_preset(self, preset: HttpTarget) -> None:
        target = self._session.project.suites[self._session.place.name].target
        if isinstance(target, HttpTarget):
            self._set("target", with_preset(target, preset))

    def _complain(self, fault: str) -> None:
        self.fault.setText(fault)
        self._form.setRowVisible(self.fault, bool(fault))

    def _set(self, key: str, value: Any, *, merge: bool = False) -> None:
        name = self._session.place.name
        suite = replace(self._session.project.suites[name], **{key: value})
        change = partial(edits.put_suite, name=name, suite=suite)
        self._session.edit(f"Change {key.replace('_', ' ')} of {name}", change, merge=(name, key) if merge else None)


def _form_of(rows: dict[str, QWidget]) -> QFormLayout:
    form = QFormLayout()
    form.setContentsMargins(0, 0, 0, 0)
    form.setSpacing(6)
    for text, widget in rows.items():
        widget.setMaximumWidth(460)
        widget.setAccessibleName(text)
        form.addRow(label(text, "muted"), widget)
    return form


def _written(key: str, value: Json) -> str:
    if key == "body":
        return to_text(value)
    if isinstance(value, dict):
        return "\n".join(f"{name}: {text}" for name, text in value.items())
    return shlex.join(value) if isinstance(value, list) else f"{value:g}" if isinstance(value, float) else str(value)


def _read(key: str, text: str) -> Json:
    if key == "headers":
        pairs = (line.partition(":") for line in text.splitlines() if line.strip())
        return {name.strip(): value.strip() for name, _, value in pairs}
    if key == "body" and text.startswith(("{", "[")):
        # As data it is easier to read in the file. With a mark outside quotes, or half typed, it stays text.
        with suppress(ValueError):
            return parse_json(text)
    if key in _PROMPT_SETTINGS:
        return plain_value(text) if text else None
    if key == "timeout":
        return spelled_number(text or _FIELDS[key][1])
    return text
