"""YAML: a list of records, or an object that holds one."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress

from workbench.cases.columns import list_key
from workbench.cases.source import Source, line_end
from workbench.document.errors import FileError
from workbench.document.fields import Fields
from workbench.document.model import Record
from workbench.document.values import Json, same
from workbench.document.yaml_patch import patches
from workbench.document.yaml_reader import (
    MAX_BYTES,
    Tree,
    YamlError,
    line_starts,
    odd_space_hint,
    place,
    read_uncut,
    read_yaml,
)
from workbench.document.yaml_writer import Writer


def read(source: Source, fields: Fields) -> Iterator[tuple[int, Json]]:
    text = source.read_text(MAX_BYTES)
    tree, starts = _tree(source, text), line_starts(text)
    if tree.value is None:
        return
    if (key := list_key(source.path, tree.value, fields)) is not None:
        if key not in tree.entries:
            raise FileError(source.path, "The list of cases cannot come from a << merge.")
        tree = tree.entries[key].tree
    for entry in (tree.anchor or tree).entries.values():
        line = bisect_right(starts, entry.start)
        if isinstance(entry.tree.value, str) and (hint := odd_space_hint(text, entry.start)):
            raise FileError(source.path, f"A case must be an object, but this is text.{hint}", line)
        yield line, entry.tree.value


def render(source: Source, records: Sequence[Record], fields: Fields) -> bytes:
    """Only what was edited changes, so comments stay."""
    text = source.read_text(MAX_BYTES)
    newline = line_end(text)
    text = text.replace(newline, "\n").removesuffix("\n") + "\n" * bool(text)
    tree = _tree(source, text)
    key = None if tree.value is None else list_key(source.path, tree.value, fields)
    new: Json = list(records) if key is None else {**tree.value, key: list(records)}
    for edited in _edited(text, tree, new):
        with suppress(YamlError):
            if same(read_yaml(edited).value or [], new):
                return source.encode(edited.replace("\n", newline))
    raise FileError(source.path, "This edit cannot be written without losing the file's comments. Use a copy.")


def _edited(text: str, tree: Tree, new: Json) -> Iterator[str]:
    writer = Writer(lambda *_: False)
    if new and tree.value:
        with suppress(YamlError):
            yield from patches(text, tree, tree.value, new, writer.prefers_flow)
    else:
        items = "".join(writer.entry((index,), record, 0) + "\n" for index, record in enumerate(new))
        yield text + items if tree.value is None else text[: tree.start] + items + text[tree.end :].lstrip("\n")


def _tree(source: Source, text: str) -> Tree:
    try:
        return read_uncut(text)
    except YamlError as error:
        raise FileError(source.path, error.cause, *place(text, error.index)) from None
