"""YAML 1.2 text to JSON values, with the place of each."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import msgspec

from workbench.document.encoding import ODD_SPACES, character_with_article, marked_encoding
from workbench.document.errors import FileError, WorkbenchError
from workbench.document.values import MAX_NESTING, Json, brief, spelled_number

Keys: TypeAlias = tuple[str | int, ...]

MAX_BYTES = 10_000_000
MAX_EXPANSION = 10_000_000
"""How much aliases may add to a document, counting each character once and each value as `_VALUE_WEIGHT`."""

_VALUE_WEIGHT = 10
_CORE = "tag:yaml.org,2002:"
_WORDS: dict[str, Json] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_TAGGED = {"null": (type(None),), "bool": (bool,), "int": (int,), "float": (int, float)}
_INDICATOR = re.compile(r"(?>(?:\s|#[^\r\n]*)*)[-:]")
_BREAK = re.compile(r"\r\n?|\n")
_NUMBER_SIGN = re.compile(r" #\d")
_SURROGATE = re.compile("[\ud800-\udfff]")
_ODD = f"[{ODD_SPACES}]"
# In a line's indentation, beside a colon, or after a dash, a comma, a bracket or a quote.
_MISPLACED_SPACE = re.compile(rf"(?:^[ -]*|[:,\[\]{{}}'\"] *)({_ODD})|({_ODD}) ?:", re.MULTILINE)
_MEANT_AS_ENTRY = re.compile(rf"(?:-|[\w.-]+:)?{_ODD}")
_RETYPE = "Type an ordinary space in its place, or put the text in quotes."
_HINTS = {
    "found character '\\t'": "Indent with spaces, not tabs.",
    "found character '`'": "Remove any Markdown code fence, and put quotes around text that starts with `.",
    "mapping values are not allowed": 'Check the indentation, and put quotes around text that holds ": ".',
    "found unknown escape": "Use single quotes around text with backslashes.",
    "expected <block end>": "Check the indentation and the quotes.",
}


class YamlError(WorkbenchError):
    """Whoever read the text adds the file."""

    def __init__(self, cause: str, index: int) -> None:
        super().__init__(cause)
        self.cause, self.index = cause, index


class Tree(msgspec.Struct):
    """A value and the span of text that spells it, its anchor and tag included."""

    value: Json
    start: int
    end: int
    style: str = ""
    """`block`, `flow`, `alias`, a scalar's opening mark (one of `'"|>`), or nothing for a plain scalar."""
    entries: "dict[str | int, YamlEntry]" = {}
    anchor: "Tree | None" = None
    """What an alias stands for."""
    weight: int = _VALUE_WEIGHT
    height: int = 0


class YamlEntry(msgspec.Struct):
    """A key with its value, or a list item."""

    start: int
    key_end: int
    head: int
    """Just after the colon or dash."""
    tree: Tree
    merge: bool = False


def read_text(path: Path) -> str:
    """The file's text, with its byte order mark and line endings as they are."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise FileError(path, f"Cannot read the file: {error.strerror}.") from error
    if len(data) > MAX_BYTES:
        raise FileError(path, f"A YAML file can hold {MAX_BYTES // 10**6} MB. Move the cases to a JSON Lines file.")
    encoding = marked_encoding(data) or "utf-8"
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        before = data[: error.start].decode(encoding)
        cause = f"This is not {encoding.upper()} text. Save the file as UTF-8."
        raise FileError(path, cause, *place(before, len(before))) from None


def read_yaml(text: str) -> Tree:
    from ruamel.yaml.error import MarkedYAMLError
    from ruamel.yaml.reader import ReaderError

    from workbench.document.yaml_events import events

    try:
        return _Composer(text, events(text)).document()
    except ReaderError as error:
        cause = f"YAML cannot hold the character U+{error.character:04X}. Remove it, or escape it in double quotes."
        raise YamlError(cause, error.position) from None
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        index, problem = mark.index if mark else 0, error.problem or error.context
        cause = f"This is not valid YAML: {problem}"
        if error.problem and error.context and error.context_mark:
            cause += f" ({error.context} that starts on line {place(text, error.context_mark.index)[0]})"
        hint = "".join(f" {hint}" for start, hint in _HINTS.items() if problem.startswith(start))
        raise YamlError(f"{cause}.{odd_space_hint(text, index, lines_above=2) or hint}", index) from None


class CutText(NamedTuple):
    """Text without quotes that is valid YAML, but has lost its end to a comma or a `#`."""

    keys: Keys
    value: Json
    """What stands at `keys` for as long as it is not mended."""
    cause: str
    at: int


def cut_texts(text: str, tree: Tree, keys: Keys = ()) -> Iterator[CutText]:
    before = None
    for key, entry in tree.entries.items():
        inner = entry.tree
        is_bare_key = tree.style == "flow" and isinstance(tree.value, dict) and entry.head == entry.key_end
        if is_bare_key and before is not None and not before.style:
            cause = f"The comma before {brief(key)} ends the value. Put text that holds a comma in quotes."
            yield CutText((*keys, key), None, cause, entry.start)
        if inner.entries:
            yield from cut_texts(text, inner, (*keys, key))
        elif isinstance(inner.value, str) and not inner.style and _NUMBER_SIGN.match(text, inner.end):
            cause = f"The # after {brief(inner.value)} starts a comment. Put text that holds one in quotes."
            yield CutText((*keys, key), inner.value, cause, inner.end + 1)
        before = inner


def read_uncut(text: str) -> Tree:
    """As `read_yaml`, for data that is judged. Text that has lost its end raises YamlError too."""
    tree = read_yaml(text)
    if cut := next(cut_texts(text, tree), None):
        raise YamlError(cut.cause, cut.at)
    return tree


def odd_space_hint(text: str, index: int, lines_above: int = 0) -> str:
    """A sentence to add to a message about this place, if a character there only looks like the space YAML needs."""
    starts = [*line_starts(text), len(text)]
    line = place(text, index)[0]
    first = max(0, line - 1 - lines_above)
    for number, (start, end) in enumerate(pairwise(starts[first : line + 1]), first + 1):
        if found := _MISPLACED_SPACE.search(text[start:end].removeprefix("\ufeff")):
            return f" Line {number} has {character_with_article(found[1] or found[2])}. {_RETYPE}"
    return ""


def plain_value(text: str) -> Json:
    """What a scalar without quotes means."""
    if text in _WORDS:
        return _WORDS[text]
    number = spelled_number(text)
    return text if number is None else number


def index_of(tree: Tree, keys: Sequence[str | int]) -> int | None:
    """Where the deepest existing key on a path starts."""
    index = None
    for key in keys:
        if (entry := tree.entries.get(key)) is None:
            break
        index, tree = entry.start, entry.tree
    return index


def line_starts(text: str) -> list[int]:
    return [0, *(match.end() for match in _BREAK.finditer(text))]


def place(text: str, index: int) -> tuple[int, int]:
    """Line and column, both from 1."""
    before = text[:index].removeprefix("\ufeff")
    starts = line_starts(before)
    return len(starts), len(before) - starts[-1] + 1


class _Composer:
    def __init__(self, text: str, events: Iterator[Any]) -> None:
        self.text = text
        self.events = ((type(event).__name__.removesuffix("Event"), event) for event in events)
        self.anchors: dict[str, Tree] = {}
        self.expansion = 0

    def document(self) -> Tree:
        tree, found = Tree(None, 0, 0), False
        for kind, event in self.events:
            if kind == "DocumentStart":
                other = self.value(*next(self.events), head=0, depth=0)
                if found and other.value is not None:
                    raise YamlError("A second YAML document starts here. A file holds one.", event.start_mark.index)
                if other.value is not None:
                    tree, found = other, True
        return tree

    def value(self, kind: str, event: Any, head: int, depth: int) -> Tree:
        if kind == "Alias":
            return self.alias(event, depth)
        if event.anchor:
            self.anchors.pop(event.anchor, None)
        if kind == "Scalar":
            tree = self.scalar(event, head)
        else:
            tree = self.collection(kind == "MappingStart", event, depth + 1)
        if event.anchor:
            self.anchors[event.anchor] = tree
        return tree

    def alias(self, event: Any, depth: int) -> Tree:
        start, end = event.start_mark.index, event.end_mark.index
        if (anchor := self.anchors.get(event.anchor)) is None:
            raise YamlError(f"No value above is marked &{event.anchor}. If this is text, put it in quotes.", start)
        self.expansion += anchor.weight
        if self.expansion > MAX_EXPANSION:
            raise YamlError(f"The aliases in this file expand to more than {MAX_EXPANSION // 10**6} MB.", start)
        _check_depth(depth + anchor.height, start)
        return Tree(anchor.value, start, end, "alias", anchor=anchor, weight=anchor.weight, height=anchor.height)

    def scalar(self, event: Any, head: int) -> Tree:
        start, end, style = event.start_mark.index, event.end_mark.index, event.style or ""
        value = text = _text(event)
        tag = _tag(event, ("str", *_TAGGED))
        if tag in _TAGGED or not (tag or style):
            value = plain_value(text)
            if tag and type(value) not in _TAGGED[tag]:
                raise YamlError(f"{brief(text)} does not fit its tag, !!{tag}.", start)
        if not style and not text.isascii():
            self.check_plain_value(text, head, start)
        if style in ("|", ">"):
            spelled = self.text[start:end]
            keeps_blank_lines = text.endswith("\n\n")
            end = start + len(spelled.removesuffix("\n") if keeps_blank_lines else spelled.rstrip("\r\n"))
        elif not (text or style or tag or event.anchor):
            start = end = head
        return Tree(value, start, end, style, weight=_VALUE_WEIGHT + len(text))

    def check_plain_value(self, text: str, head: int, start: int) -> None:
        """An odd space would silently turn a number, or the entries below a key, into text."""
        bare = text.strip(ODD_SPACES + " ")
        typed = bare != text.strip("\u200b") and not isinstance(plain_value(bare), str)
        below_its_key = _BREAK.search(self.text, head, start) and _MEANT_AS_ENTRY.match(text)
        if typed or below_its_key:
            _refuse_odd_space(text, start)

    def collection(self, mapping: bool, opening: Any, depth: int) -> Tree:
        start, end = opening.start_mark.index, opening.end_mark.index
        _check_depth(depth, start)
        _tag(opening, ("map" if mapping else "seq",))
        tree = Tree(None, start, end, "flow" if opening.flow_style else "block", height=1)
        if not mapping and not opening.flow_style and not self.text.startswith("-", end):
            tree.end -= 1  # A list that is not indented under its key opens after its first dash.
        for kind, event in self.events:
            if kind.endswith("End"):
                if opening.flow_style and event.end_mark.index > event.start_mark.index:
                    tree.end = event.end_mark.index
                break
            key, entry = self.pair(tree, kind, event, depth) if mapping else self.item(tree, kind, event, depth)
            tree.entries[key] = entry
            tree.end = entry.tree.end
            tree.weight += entry.tree.weight + entry.key_end - entry.start
            tree.height = max(tree.height, entry.tree.height + 1)
        tree.value = _mapping(tree) if mapping else [entry.tree.value for entry in tree.entries.values()]
        return tree

    def item(self, tree: Tree, kind: str, event: Any, depth: int) -> tuple[str | int, YamlEntry]:
        start = head = event.start_mark.index
        if tree.style == "block":
            head = self.after_indicator(tree.end)
            start = head - 1
        return len(tree.entries), YamlEntry(start, start, head, self.value(kind, event, head, depth))

    def pair(self, tree: Tree, kind: str, event: Any, depth: int) -> tuple[str | int, YamlEntry]:
        start, end = event.start_mark.index, event.end_mark.index
        if kind != "Scalar":
            raise YamlError("A key must be text. If this is text, such as {{name}}, put it in quotes.", start)
        key = _text(event)
        _tag(event, ("str", *_TAGGED))
        if not event.style and not key.isascii():
            _check_plain_key(key, start, flow=tree.style == "flow")
        if key in tree.entries:
            line, _ = place(self.text, tree.entries[key].start)
            raise YamlError(f"The key {brief(key)} is already on line {line}. Keep one.", start)
        if self.text.endswith("? ", 0, start):
            start -= 2
        head = self.after_indicator(end)
        merge = key == "<<" and not event.style
        return key, YamlEntry(start, end, head, self.value(*next(self.events), head, depth), merge)

    def after_indicator(self, index: int) -> int:
        match = _INDICATOR.match(self.text, index)
        return match.end() if match else index


def _mapping(tree: Tree) -> dict[str | int, Json]:
    own = {key: entry.tree.value for key, entry in tree.entries.items() if not entry.merge}
    if len(own) < len(tree.entries):
        merge = tree.entries["<<"]
        for source in merge.tree.value if isinstance(merge.tree.value, list) else [merge.tree.value]:
            if not isinstance(source, dict):
                raise YamlError("<< merges objects, and this is not one.", merge.start)
            own |= {key: value for key, value in source.items() if key not in own}
    return own


def _text(event: Any) -> str:
    text: str = event.value
    if event.style != '"' or not _SURROGATE.search(text):
        return text
    # JSON spells an emoji as two escapes.
    with suppress(UnicodeDecodeError):
        return text.encode("utf-16", "surrogatepass").decode("utf-16")
    raise YamlError("This text has an escape for half of a Unicode character.", event.start_mark.index)


def _tag(event: Any, allowed: Sequence[str]) -> str:
    if event.ctag is None:
        return ""
    spelled = f"{event.ctag.handle or ''}{event.ctag.suffix}"
    name = spelled.removeprefix(_CORE).removeprefix("!!")
    if name not in allowed:
        cause = f"The tag {spelled} is not allowed here. If this is text, put it in quotes."
        raise YamlError(cause, event.start_mark.index)
    return name


def _check_plain_key(key: str, start: int, *, flow: bool) -> None:
    """An odd space would silently become part of the key, or take the key out of its object."""
    if key != key.strip() or key.startswith(("-", "\ufeff")) or (flow and ":" in key):
        _refuse_odd_space(key, start)


def _refuse_odd_space(text: str, start: int) -> None:
    if found := re.search(_ODD, text):
        space = character_with_article(found[0])
        cause = f"{brief(text, 40)} has {space}, which YAML does not read as a space. {_RETYPE}"
        raise YamlError(cause, start)


def _check_depth(depth: int, index: int) -> None:
    if depth > MAX_NESTING:
        raise YamlError(f"This is nested more than {MAX_NESTING} levels deep.", index)
