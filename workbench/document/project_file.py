"""Opening and saving NAME.workbench.yaml."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from workbench.document.errors import FileError, WorkbenchError
from workbench.document.model import Project
from workbench.document.project_data import DataError, check_format, from_data, to_data
from workbench.document.values import Json, same
from workbench.document.yaml_reader import (
    MAX_BYTES,
    Keys,
    YamlError,
    cut_texts,
    index_of,
    line_starts,
    odd_space_hint,
    place,
    read_text,
    read_yaml,
)

_COMMENT = re.compile(r"(?<!\S)#[^\x00-\x08\n-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]*")
_FORMAT_LINE = re.compile(r"^\ufeff?format: +([1-9][0-9]{0,8})\b", re.MULTILINE)

# The text that a save has just verified is the source of the next one.
_tree = lru_cache(maxsize=2)(read_yaml)
_line_starts = lru_cache(maxsize=2)(line_starts)


def load_project(path: Path) -> Project:
    return parse_project(read_source(path), path)


def read_source(path: Path) -> str:
    return read_text(path)


def parse_project(text: str, path: Path) -> Project:
    try:
        tree = _tree(text)
    except YamlError as error:
        _refuse_newer(text, path)
        raise FileError(path, error.cause, *place(text, error.index)) from None
    try:
        return replace(from_data(tree.value), path=path.absolute(), cut_texts=tuple(cut_texts(text, tree)))
    except DataError as error:
        index = index_of(tree, error.keys) or 0
        raise FileError(path, error.cause + odd_space_hint(text, index), *place(text, index)) from None


def line_of(text: str, keys: Sequence[str | int]) -> int | None:
    """The line of the deepest existing key on a path, in a text that parses. A node may stand under `checks`."""
    match keys:
        case ("graphs", graph, "nodes", name):
            graphs = _tree(text).value.get("graphs") or {}
            if name in ((graphs.get(graph) or {}).get("checks") or ()):
                keys = ("graphs", graph, "checks", name)
    index = index_of(_tree(text), keys)
    return None if index is None else bisect_right(_line_starts(text), index)


def text_to_save(project: Project, path: Path, source: str | None = None) -> str:
    """The text for `path`, or a FileError that says why the project cannot be saved."""
    try:
        return project_text(project, source)
    except WorkbenchError as error:
        raise FileError(path, f"Not saved, because the file would not open again. {error}") from None


def project_text(project: Project, source: str | None = None) -> str:
    """The project as YAML that is known to read back, changing as little of `source` as it can."""
    from workbench.document.yaml_writer import Writer

    data = to_data(project)
    from_data(data)
    if source is not None:
        with suppress(YamlError, DataError):
            for text in _edited(source, project, data):
                with suppress(YamlError, DataError):
                    if same(_meaning(text), data):
                        return _within_limit(text)
    text = _within_limit(Writer(_prefers_flow).document(data) + _comments_of(source or ""))
    if not same(_meaning(text), data):
        raise WorkbenchError("The project holds a value that is not JSON, such as an infinite number.")
    return text


def _comments_of(source: str) -> str:
    """For the end of a file that is written afresh. A `#` inside a text is taken too, which loses nothing."""
    comments = _COMMENT.findall(source)
    return "".join(f"\n{comment}" for comment in comments) + "\n" * bool(comments)


def _refuse_newer(text: str, path: Path) -> None:
    """A later format may use YAML that this version refuses."""
    if line := _FORMAT_LINE.search(text):
        try:
            check_format(int(line[1]))
        except DataError as error:
            raise FileError(path, error.cause, *place(text, line.start())) from None


def _meaning(text: str) -> dict[str, Json]:
    return to_data(from_data(_tree(text).value))


def _within_limit(text: str) -> str:
    if len(text.encode()) > MAX_BYTES:
        raise WorkbenchError(f"The project is over {MAX_BYTES // 10**6} MB. Move its cases to a JSON Lines file.")
    return text


def _edited(source: str, project: Project, data: dict[str, Json]) -> Iterator[str]:
    from workbench.document.yaml_patch import patches

    yield source
    mark = "\ufeff" if source.startswith("\ufeff") else ""
    newline = "\r\n" if source.count("\r\n") == source.count("\n") else "\n"
    if "\n" not in source:
        newline = "\r" if "\r" in source else "\n"
    text = source.removeprefix(mark).replace(newline, "\n").removesuffix("\n") + "\n"
    tree, old = _tree(text), _meaning(text)
    # A position that was ignored would count once a node takes its name.
    for name, positions in (tree.value.get("layout") or {}).items():
        if name in project.graphs and isinstance(positions, dict):
            for node in positions.keys() & project.graphs[name].nodes.keys():
                old.setdefault("layout", {}).setdefault(name, {}).setdefault(node, positions[node])
    for patched in patches(text, tree, old, data, _prefers_flow):
        yield mark + patched.replace("\n", newline)


def _prefers_flow(keys: Keys, value: Json) -> bool:
    from workbench.document.yaml_writer import SHORT_LINE, inline

    match keys:
        case ("graphs", _, "checks", _) | ("suites", _, "cases", _, "expected", "checks", _) if isinstance(value, dict):
            has_lines = any(isinstance(item, str) and "\n" in item for item in value.values())
            return len(inline(value)) <= SHORT_LINE and not has_lines
        case ("graphs", _, "nodes" | "checks", _, "in" | "from") | ("layout", _, _) | ("suites", _, "target"):
            return True
        case ("graphs", _, "nodes", _):
            return len(value) == 1
    return False
