"""One editor for each kind of setting."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import msgspec
from msgspec import UNSET, inspect
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QDialog, QHBoxLayout, QLabel, QLineEdit, QPlainTextEdit, QScrollArea, QWidget

from workbench.checks.tool_calls import written_name
from workbench.document.errors import EditError
from workbench.document.values import Json, as_share, parse_json, same, spelled_number, to_json, to_text
from workbench.gui import theme
from workbench.gui.session import Session
from workbench.gui.settings.code_box import CodeBox
from workbench.gui.settings.name_list import NameList
from workbench.gui.widgets import Choice, button, caption, column, label, restyle, row, set_note, tip
from workbench.nodes.base import NodeType
from workbench.nodes.settings import Setting, names_in, setting_fault


class _Spelling(NamedTuple):
    write: Callable[[Json], str]
    read: Callable[[str], Json]
    hint: str = ""


def _read_number(text: str) -> Json:
    text = text.strip()
    number = spelled_number(f"0{text}" if text.startswith(".") else text.removesuffix("."))
    if text and number is None:
        raise EditError("Type a number, with a dot for decimals.")
    return number if text else UNSET


def _read_share(text: str) -> Json:
    share = text.strip() if text.strip().endswith("%") else _read_number(text)
    if share is not UNSET and as_share(share) is None:
        raise EditError("Type a share above 0 and at most 1, such as 0.8 or 80%.")
    return share


def _read_any(text: str) -> Json:
    try:
        return parse_json(text)
    except ValueError as error:
        if text.lstrip().startswith(("{", "[")):
            raise EditError(f"Not JSON yet: {error}. To mean it as text, put it in double quotes.") from None
        return text or UNSET


def _write_any(value: Json) -> str:
    with suppress(EditError):
        if isinstance(value, str) and _read_any(value) in (value, UNSET):
            return value
    return to_json(value, indent=2 * (len(to_json(value)) > 40))


_TOOLS_IN_VIEW, _FEWEST_LINES, _CAPTION_LETTERS = 6, 2, 18
_TITLES = {"negated": "Not (invert)", "min_pass_rate": "Minimum pass rate", "json_text": "JSON text"}
_TEXT = _Spelling(to_text, str)
_NUMBER = _Spelling(lambda value: "" if value is None else to_text(value), _read_number)
_SHARE = _NUMBER._replace(read=_read_share, hint="Such as 0.8 or 80%")
_ANY = _Spelling(_write_any, _read_any, "Text or JSON")
_LINES = _Spelling(
    lambda value: "\n".join(map(to_text, value)) if isinstance(value, list) else to_text(value),
    lambda text: [line.strip() for line in text.split("\n") if line.strip()],
    "One on each line",
)


def _read_calls(text: str) -> Json:
    """A name or a JSON object on each line, or else one JSON list."""
    if text.lstrip().startswith("["):
        return _read_any(text)
    return [_read_any(line) if line.startswith("{") else line for line in _LINES.read(text)] or UNSET


_CALLS = _Spelling(
    lambda value: _LINES.write(value) or "[]",
    _read_calls,
    'One on each line: a name, or {"name": …, "arguments": …}. Empty for those that each case expects.',
)


class Editor(QWidget):
    """Emits `edited` with a function that reads the value, which raises EditError while it is not a valid one."""

    edited = Signal(object)

    def __init__(self, setting: Setting, field: QWidget, captioned: bool = True, short: bool = False) -> None:
        """A `short` value has its caption beside it."""
        super().__init__()
        self.setting, self.field = setting, field
        self.fault = label(tone="fail", wrap=True)
        self.heading = label(title_of(setting), "muted")
        parts = [beside(self.heading, field)] if short else [*[self.heading] * captioned, field]
        self.setLayout(column(*parts, self.fault, spacing=3))
        self.setToolTip(tip(setting.doc))
        field.setObjectName(setting.name)
        field.setAccessibleName(title_of(setting))
        field.setAccessibleDescription(setting.doc)
        self.setFocusProxy(field)
        self.show_fault("")

    def show_value(self, value: Json) -> None:
        """UNSET stands for the default."""
        self._show(self._default() if value is UNSET else value)

    def show_node(self, settings: Mapping[str, Json], problems: str) -> None:
        """For an editor that depends on the rest of its node."""

    def report_valid(
        self, node_type: type[NodeType], read: Callable[[], Json], put: Callable[[str, Json], None]
    ) -> None:
        """Hand on a value that the node type accepts, as UNSET if it is the default. Otherwise show the fault."""
        try:
            value = read()
            fault = None if value is UNSET else setting_fault(node_type, self.setting.name, value)
        except EditError as error:
            fault = str(error)
        self.show_fault(fault or "")
        if not fault:
            put(self.setting.name, UNSET if value in ([], self.setting.default) else value)

    def show_fault(self, fault: str) -> None:
        self.fault.setText(fault)
        self.fault.setVisible(bool(fault))
        restyle(self.field, "invalid", bool(fault))

    def _default(self) -> Json:
        return UNSET if self.setting.default is UNSET else msgspec.json.decode(to_json(self.setting.default))

    def _show(self, value: Json) -> None:
        raise NotImplementedError


class _Flag(Editor):
    def __init__(self, setting: Setting) -> None:
        self._box = QCheckBox(title_of(setting))
        super().__init__(setting, self._box, captioned=False)
        self._box.clicked.connect(lambda checked: self.edited.emit(lambda: checked))

    def _show(self, value: Json) -> None:
        self._box.setChecked(value is True)


class _Pick(Editor):
    def __init__(self, setting: Setting, names: Callable[[], Iterable[str]]) -> None:
        self._choice, self._names = Choice(setting.name), names
        super().__init__(setting, self._choice, short=True)
        self._choice.chosen.connect(lambda value: self.edited.emit(lambda: value))

    def _show(self, value: Json) -> None:
        self._choice.offer_names(self._names(), to_text(value))


class _PickOrNone(_Pick):
    def _show(self, value: Json) -> None:
        names = [*self._names()]
        missing = [] if value is None or value in names else [(f"{to_text(value)} (missing)", value)]
        self._choice.offer([("None", None), *((name, name) for name in names), *missing], value)


class _Several(Editor):
    def __init__(self, setting: Setting, session: Session) -> None:
        self._list = NameList(session, roles=setting.editor == "role")
        super().__init__(setting, self._list)
        self._list.edited.connect(lambda names: self.edited.emit(lambda: names))
        self._list.refused.connect(self.show_fault)

    def _show(self, value: Json) -> None:
        self._list.show_names([to_text(name) for name in names_in(value)])


class _Typed(Editor):
    def __init__(self, setting: Setting, spelling: _Spelling, lines: int, box: QPlainTextEdit | None = None) -> None:
        self._spelling, self._shown = spelling, object()
        self._box = box or (QPlainTextEdit() if lines > 1 else QLineEdit())
        super().__init__(setting, self._box, short=spelling in (_NUMBER, _SHARE))
        self._box.setPlaceholderText(spelling.hint)
        if isinstance(self._box, QPlainTextEdit) and box is None:
            self._box.setTabChangesFocus(True)
            self._box.setFont(theme.fixed_font() if spelling is _ANY else self.font())
        if lines > 1:
            self._show_lines(lines)
        if isinstance(self._box, QPlainTextEdit) and box is None and spelling is not _TEXT:
            # A list or a value is often short or left out, and gives its room to the rest of the form.
            self._show_lines(_FEWEST_LINES)
            grown = self._box.document().documentLayout().documentSizeChanged
            grown.connect(lambda size: self._show_lines(min(max(int(size.height()), _FEWEST_LINES), lines)))
        self._box.textChanged.connect(self._typed)

    def _show_lines(self, count: int) -> None:
        self._box.setFixedHeight(self.fontMetrics().lineSpacing() * count + 18)

    def _typed(self) -> None:
        self.edited.emit(self._read)

    def _read(self) -> Json:
        if isinstance(self._box, QLineEdit):
            value = self._spelling.read(self._box.text())
        else:
            # toPlainText() would turn no-break spaces into spaces.
            value = self._spelling.read(self._box.document().toRawText().replace("\u2029", "\n"))
        self._shown = self._default() if value is UNSET else value
        return value

    def _show(self, value: Json) -> None:
        # Rewriting what the user has just typed would move the cursor.
        if same(value, self._shown):
            return
        self._shown, text = value, "" if value is UNSET else self._spelling.write(value)
        self._box.blockSignals(True)
        if isinstance(self._box, QLineEdit):
            self._box.setText(text)
        else:
            self._box.setPlainText(text)
        self._box.blockSignals(False)
        self.show_fault("")


class _Code(_Typed):
    def __init__(self, setting: Setting) -> None:
        self._code, self._large, self._problems = CodeBox(), CodeBox(), label(wrap=True)
        super().__init__(setting, _TEXT._replace(hint='return inputs["value"]'), 12, self._code)
        self._large.setDocument(self._code.document())
        self._large.setAccessibleName(title_of(setting))
        self._dialog = QDialog(self)
        self._dialog.setWindowTitle(title_of(setting))
        self._dialog.resize(860, 620)
        closing = row(label("Changes apply as you type.", "muted"), None, button("Close", self._dialog.accept))
        self._dialog.setLayout(column(self._large, self._problems, closing, margin=10, spacing=8))
        below = QWidget()
        below.setLayout(row(label("Esc leaves the box", "muted", wrap=True), None, button("Enlarge…", self._enlarge)))
        if layout := self.layout():
            layout.addWidget(below)

    def show_node(self, settings: Mapping[str, Json], problems: str) -> None:
        self._code.highlight("javascript" if settings.get("language") == "javascript" else "python")
        set_note(self._problems, problems, "fail")

    def _enlarge(self) -> None:
        self._large.setTextCursor(self._code.textCursor())
        self._dialog.open()
        self._large.setFocus()


class _Tools(_Typed):
    """Tools typed one to a line, or ticked among those that the cases have."""

    def __init__(self, setting: Setting, offered: Sequence[str]) -> None:
        self._lines = QPlainTextEdit()
        self._lines.setTabChangesFocus(True)
        super().__init__(setting, _CALLS if setting.default is UNSET else _LINES, 3, self._lines)
        self._items: list[Json] = []
        self._ticks = {name: QCheckBox(caption(name)) for name in offered}
        for name, tick in self._ticks.items():
            tick.setObjectName(f"{setting.name}.{name}")
            # Typing does the same, so Tab need not stop at every tool.
            tick.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
            tick.clicked.connect(partial(self._tick, name))
        if offered and (layout := self.layout()):
            ticks, area = QWidget(), QScrollArea()
            ticks.setLayout(column(*self._ticks.values(), margin=2, spacing=2))
            area.setWidget(ticks)
            area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            area.ensurePolished()
            in_view = ticks.sizeHint().height() * min(len(offered), _TOOLS_IN_VIEW) // len(offered)
            area.setFixedHeight(in_view + 2 * area.frameWidth())
            layout.addWidget(area)

    def _show(self, value: Json) -> None:
        super()._show(value)
        self._items = [] if value is UNSET else names_in(value)
        chosen = list(map(written_name, self._items))
        for name, tick in self._ticks.items():
            tick.setChecked(name in chosen)

    def _tick(self, name: str) -> None:
        others = [item for item in self._items if written_name(item) != name]
        self._lines.setPlainText(_LINES.write([*others, name] if self._ticks[name].isChecked() else others))


def beside(heading: QLabel, field: QWidget) -> QHBoxLayout:
    """A caption and its field on one line, so that the fields of a form line up."""
    heading.setWordWrap(True)
    heading.setFixedWidth(heading.fontMetrics().averageCharWidth() * _CAPTION_LETTERS)
    line = row(heading, field)
    line.setStretch(1, 1)
    return line


def title_of(setting: Setting) -> str:
    return _TITLES.get(setting.name) or setting.name.replace("_", " ").capitalize()


def _takes_text(info: inspect.Type) -> bool:
    if isinstance(info, inspect.Metadata):
        return _takes_text(info.type)
    if isinstance(info, inspect.UnionType):
        return any(map(_takes_text, info.types))
    return isinstance(info, inspect.StrType)


def editor_for(setting: Setting, session: Session, tools: Sequence[str] = ()) -> Editor:
    """`tools` are offered by a setting that names tools."""
    if setting.editor == "tools":
        return _Tools(setting, tools)
    info = inspect.type_info(setting.type)
    info = info.type if isinstance(info, inspect.Metadata) else info
    if setting.editor in ("graph", "role"):
        if isinstance(info, inspect.VarTupleType):
            return _Several(setting, session)
        pick = _PickOrNone if setting.default is None else _Pick
        return pick(setting, lambda: session.project.graphs if setting.editor == "graph" else session.project.models)
    if setting.editor == "code":
        return _Code(setting)
    if setting.name == "min_pass_rate":
        return _Typed(setting, _SHARE, 1)
    match info:
        case inspect.BoolType():
            return _Flag(setting)
        case inspect.LiteralType(values):
            return _Pick(setting, lambda: map(str, values))
        case inspect.StrType():
            return _Typed(setting, _TEXT, 5 if setting.editor == "text" else 1)
        case inspect.IntType() | inspect.FloatType() | inspect.UnionType((inspect.IntType() | inspect.FloatType(), *_)):
            return _Typed(setting, _NUMBER, 1)
        case inspect.VarTupleType(item) if _takes_text(item):
            return _Typed(setting, _LINES, 5)
    return _Typed(setting, _ANY, 8 if setting.editor == "text" else 2)
