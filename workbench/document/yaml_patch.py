"""Changing the values in YAML text and leaving the rest of it as its author typed it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise, takewhile
from typing import Any, NamedTuple

from workbench.document.matching import match_items, match_keys
from workbench.document.values import Json, as_list, same
from workbench.document.yaml_reader import Keys, Tree, YamlEntry, read_yaml
from workbench.document.yaml_writer import SHORT_LINE, Writer, inline, key_text, scalar

_COMMENT = re.compile(r"[ \t]+#[^\r\n]*")
_COMMA = re.compile(r"((?>(?:\s|#[^\n]*)*)),")
_MARGIN = re.compile(r"\n( +)\S")
_OPENING = re.compile(r"(?:[&!]\S*\s+)*[\[{]")


def patches(text: str, tree: Tree, old: Json, new: Json, prefers_flow: Callable[[Keys, Json], bool]) -> Iterator[str]:
    """Texts in which `old` has become `new`, the least changed first. The caller takes the first that reads back.

    `old` is what the text means to the caller: keys that the text has and `old` lacks, such as spelled-out
    defaults, stay. The text ends with a line break.
    """
    writer = _writer_like(text, tree, Writer(prefers_flow))
    patcher = _Patcher(text, writer)
    patched = patcher.document(tree, old, new)
    yield patched
    aliases = [(each, each.anchor) for each in _walk(tree) if each.anchor]
    # An alias must not follow an edit to its anchor, so it is spelled out.
    stale = [
        alias
        for alias, anchor in aliases
        if id(anchor) in patcher.changed or text[anchor.start : anchor.end] not in patched
    ]
    for spelled_out in (stale, [alias for alias, _ in aliases]):
        whole = _splice(text, 0, len(text), [(alias.start, alias.end, inline(alias.value)) for alias in spelled_out])
        whole_tree = read_yaml(whole) if spelled_out else tree
        # A block literal would swallow an indented comment below it.
        for literals in (True, False):
            yield _Patcher(whole, replace(writer, literals=literals)).document(whole_tree, old, new)


class _Step(NamedTuple):
    """An entry of the edited collection, and the entry in the text that it comes from, if any."""

    key: Any
    source: Any
    old: Json
    new: Json


def _steps(tree: Tree, old: Json, new: Json) -> list[_Step] | None:
    """None where the collection cannot be edited entry by entry."""
    if not tree.entries or isinstance(tree.value, dict) != isinstance(new, dict):
        return None
    if isinstance(new, list | tuple):
        found = match_items(tree.value, new)
        return [
            _Step(index, found.get(index), tree.value[found[index]] if index in found else None, item)
            for index, item in enumerate(new)
        ]
    if not isinstance(new, dict):
        return None
    if "<<" in tree.entries and tree.entries["<<"].merge:
        merged = tree.entries["<<"].tree.value
        sources = as_list(merged)
        if any(key in old and key not in new for source in sources for key in source):
            return None
        inherited = {key for key in old if key in new and key not in tree.entries and same(old[key], new[key])}
        new = {key: item for key, item in new.items() if key not in inherited}
    # A key that `old` lacks holds nothing that counts, even where the text has it.
    unseen: Json = {key: {} if isinstance(item, dict) else item for key, item in tree.value.items() if key in new}
    before = {key: item for key, item in (unseen | old).items() if key in tree.entries}
    sources_by_key = match_keys(before, new)
    keys_by_source = {source: key for key, source in sources_by_key.items()}
    added: dict[str | None, list[_Step]] = {}
    previous = None
    for key, item in new.items():
        if key in sources_by_key:
            previous = sources_by_key[key]
        else:
            added.setdefault(previous, []).append(_Step(key, None, None, item))
    steps = added.get(None, [])
    for source in map(str, tree.entries):
        if source in keys_by_source:
            key = keys_by_source[source]
            steps += [_Step(key, source, before[source], new[key]), *added.get(source, [])]
        elif source not in before:
            steps.append(_Step(source, source, None, None))
    return steps


class _Patcher:
    def __init__(self, text: str, writer: Writer) -> None:
        self.text, self.writer = text, writer
        self.changed: set[int] = set()

    def document(self, tree: Tree, old: Json, new: Json) -> str:
        if tree.style == "flow":
            return self.text[: tree.start] + self.flow((), tree, old, new) + self.text[tree.end :]
        start = _first(tree).start
        body = self.block((), tree, _steps(tree, old, new) or [], start)
        return self.text[:start] + body + self.text[self.line_end(tree.end) :]

    def line_end(self, index: int) -> int:
        return self.text.index("\n", index)

    def head(self, entry: YamlEntry, step: _Step, *, flow: bool) -> str:
        """An entry up to its colon or dash."""
        if isinstance(step.key, int) or step.key == step.source:
            return self.text[entry.start : entry.head]
        key = key_text(step.key, flow=flow, column=_column(self.text, entry.start))
        return key + self.text[entry.key_end : entry.head]

    def block(self, keys: Keys, tree: Tree, steps: list[_Step], start: int) -> str:
        """A block collection, from `start` (its first entry, or the line break above) to the end of its last line."""
        column = _column(self.text, _first(tree).start)
        margin = "\n" + " " * column
        leads, tails = self.gaps(tree, start, column)
        kept = {step.source for step in steps}
        # Comments that a blank line sets apart are headings, and outlive the entry below them.
        headings = ""
        for key, lead in leads.items():
            if key in kept:
                leads[key], headings = (headings + "\n\n" + lead.lstrip("\n") if headings else lead), ""
            elif "#" in (heading := lead.rpartition("\n\n")[0]):
                headings += heading
        spaced = len(leads) > 1 and bool(keys) and all(lead.startswith("\n\n") for lead in list(leads.values())[1:])
        one_liners = len(leads) > isinstance(tree.value, dict) and all(
            entry.tree.style == "flow" and entry.tree.entries for entry in tree.entries.values()
        )
        parts = []
        for step in steps:
            path = (*keys, step.key)
            if step.source is None:
                flow = one_liners and len(inline(step.new)) <= SHORT_LINE
                blank_line = "\n" if spaced else ""
                parts.append(blank_line + margin + self.writer.entry(path, step.new, column, flow=flow))
            else:
                entry = tree.entries[step.source]
                value = self.block_value(path, entry, step, column)
                lead = leads[step.source] or margin
                parts.append(lead + self.head(entry, step, flow=False) + value + tails.get(step.source, ""))
        body = "".join(parts) + headings
        if not self.text.startswith("\n\n", start):
            body = "\n" + body.lstrip("\n")
        return body.removeprefix(margin) if start == _first(tree).start and body[len(margin)] != "#" else body

    def gaps(self, tree: Tree, start: int, column: int) -> tuple[dict[Any, str], dict[Any, str]]:
        """The text above each entry, and the comments indented below each, which belong to it."""
        leads = {next(iter(tree.entries)): self.text[start : _first(tree).start]}
        tails = {}
        for (above, upper), (key, entry) in pairwise(tree.entries.items()):
            gap = self.text[self.line_end(upper.tree.end) : entry.start]
            indented = takewhile(lambda line: line.find("#") > column, gap.split("\n")[1:])
            tails[above] = "".join("\n" + line for line in indented)
            leads[key] = gap[len(tails[above]) :]
        return leads, tails

    def block_value(self, keys: Keys, entry: YamlEntry, step: _Step, column: int) -> str:
        """From an entry's colon or dash to the end of its last line."""
        text, tree = self.text, entry.tree
        end = self.line_end(tree.end)
        if same(step.old, step.new):
            return text[entry.head : end]
        self.changed.add(id(tree))
        steps = _steps(tree, step.old, step.new)
        if steps and tree.style == "block":
            start = min(_first(tree).start, self.line_end(entry.head))
            return text[entry.head : start] + self.block(keys, tree, steps, start)
        before, after = text[entry.head : tree.start] or " ", text[tree.end : end]
        if steps:
            return before + self.flow(keys, tree, step.old, step.new) + after
        writer = self.writer
        if tree.style in ("|", ">") and (margin := _MARGIN.search(text, tree.start, tree.end)):
            writer = replace(writer, indent=len(margin[1]) - column)
        first, newline, rest = writer.value(keys, step.new, column).partition("\n")
        if tree.style in ("block", "|", ">"):
            if tree.style == "block" and "\n" not in text[entry.head : _first(tree).start]:
                return first + newline + rest
            comment = _COMMENT.search(text, entry.head, self.line_end(entry.head))
            return first + (comment[0] if comment else "") + newline + rest
        if newline or isinstance(step.new, dict | list | tuple):
            return first + ("".join(_COMMENT.findall(before)) + after).rstrip("\r") + newline + rest
        return before + scalar(step.new, quote=_quote(tree)) + after

    def flow(self, keys: Keys, tree: Tree, old: Json, new: Json) -> str:
        """A value inside brackets, or with brackets of its own."""
        self.changed.add(id(tree))
        steps = _steps(tree, old, new)
        opening = _OPENING.match(self.text, tree.start)
        if not steps or not opening:
            return scalar(new, quote=_quote(tree)) if _quote(tree) and isinstance(new, str) else inline(new)
        bodies = [self.flow_entry((*keys, step.key), tree, step) for step in steps]
        entries = list(tree.entries.values())
        if [step.source for step in steps] == list(tree.entries):
            edits = [(entry.start, entry.tree.end, body) for entry, body in zip(entries, bodies, strict=True)]
            return _splice(self.text, tree.start, tree.end, edits)
        ends = [opening.end(), *(entry.tree.end for entry in entries)]
        starts = [*(entry.start for entry in entries), tree.end - 1]
        gaps = [_flow_gap(self.text[end:start]) for end, start in zip(ends, starts, strict=True)]
        places = {key: index for index, key in enumerate(tree.entries)}
        own_line = "\n" + " " * _column(self.text, entries[-1].start)
        usual = own_line if "\n" in gaps[-2].lead else " "
        result, comment = self.text[tree.start : opening.end()], gaps[0].comment
        for index, (step, body) in enumerate(zip(steps, bodies, strict=True)):
            place = places.get(step.source)
            lead = usual if place is None else gaps[place].lead
            if "#" not in lead and (index == 0 or place == 0):
                lead = gaps[0].lead if index == 0 and "#" not in gaps[0].lead else usual
            result += comment + (own_line if comment and "\n" not in lead else lead) + body
            result += "," if index < len(steps) - 1 or gaps[-1].comma else ""
            comment = "" if place is None else gaps[place + 1].comment
        closing = own_line if comment and "\n" not in gaps[-1].lead else gaps[-1].lead
        return result + comment + closing + self.text[tree.end - 1]

    def flow_entry(self, keys: Keys, tree: Tree, step: _Step) -> str:
        in_list = isinstance(step.key, int)
        if step.source is None:
            return inline(step.new) if in_list else f"{key_text(step.key, flow=True)}: {inline(step.new)}"
        entry = tree.entries[step.source]
        head = self.head(entry, step, flow=True)
        if same(step.old, step.new):
            return head + self.text[entry.head : entry.tree.end]
        colon = "" if in_list or head.endswith(":") else ":"
        space = self.text[entry.head : entry.tree.start] or ("" if in_list else " ")
        return head + colon + space + self.flow(keys, entry.tree, step.old, step.new)


class _Gap(NamedTuple):
    """The text between two entries in brackets: a comment on the first, then what leads to the second."""

    comma: bool
    comment: str
    lead: str


def _flow_gap(text: str) -> _Gap:
    if comma := _COMMA.match(text):
        text = comma[1] + text[comma.end() :]
    comment = _COMMENT.match(text)
    split = comment.end() if comment else 0
    return _Gap(bool(comma), text[:split], text[split:])


def _first(tree: Tree) -> YamlEntry:
    return next(iter(tree.entries.values()))


def _quote(tree: Tree) -> str:
    return tree.style if tree.style in ("'", '"') else ""


def _column(text: str, index: int) -> int:
    return index - text.rfind("\n", 0, index) - 1


def _splice(text: str, start: int, end: int, edits: list[tuple[int, int, str]]) -> str:
    parts = []
    for edit_start, edit_end, replacement in edits:
        parts += [text[start:edit_start], replacement]
        start = edit_end
    return "".join(parts) + text[start:end]


def _walk(tree: Tree) -> Iterator[Tree]:
    yield tree
    for entry in tree.entries.values():
        yield from _walk(entry.tree)


def _writer_like(text: str, tree: Tree, writer: Writer) -> Writer:
    """A writer that indents objects and lists as the text first does."""
    found: dict[type, int] = {}
    for parent in _walk(tree):
        for key, entry in parent.entries.items():
            if isinstance(key, str) and entry.tree.style == "block":
                indent = _column(text, _first(entry.tree).start) - _column(text, entry.start)
                found.setdefault(type(entry.tree.value), indent)
    indent = found.get(dict, writer.indent)
    return replace(writer, indent=indent, list_indent=found.get(list, indent))
