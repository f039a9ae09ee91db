"""Nodes that find values inside text and data. What finds nothing takes a branch, so a graph can try another way."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from itertools import takewhile
from typing import Annotated, Literal

from workbench.checks.fences import code_blocks, json_amid
from workbench.checks.paths import starts_at_value
from workbench.checks.patterns import TextPattern
from workbench.document.values import Json, brief, same
from workbench.models.reasoning import after_reasoning
from workbench.nodes.base import Halt, NodeType, Site, Spec, setting
from workbench.nodes.ports import NodeError, Port, Ports

_TEXT = (Port("text", "string", "The text to look in."),)
_PARSED = (Port("value", doc="What was found."), Port("unmatched", "string", "The text, when nothing was."))
_FOUND = Halt("skipped", "a value was found.")


class ExtractJson(NodeType, frozen=True):
    """Finds JSON amid prose: the whole text, or else a fenced block, or else the object or list in it.

    A citation such as `[2]` gives way to any other value. Two values that differ are an error.
    An opening block of reasoning is passed over.
    """

    spec = Spec("extract_json", "Extract JSON", "Data", "code-braces-box", _TEXT, _PARSED)

    def run(self, text: str) -> tuple[Json, Json]:
        found = json_amid(after_reasoning(text))
        if not found:
            return Halt("skipped", f"there is no JSON in {brief(text)}."), text
        if others := [value for value in found if not same(value, found[0])]:
            raise NodeError(f"The text has {brief(found[0])} and {brief(others[0])}, so it is unclear which is meant.")
        return found[0], _FOUND


class ExtractYaml(NodeType, frozen=True):
    """Reads YAML 1.2: the block under a key, or else the first fenced block, or else the whole text."""

    spec = Spec("extract_yaml", "Extract YAML", "Data", "file-code-outline", _TEXT, _PARSED)

    key: Annotated[str, setting("The key that starts the YAML. The value is an object with this one key.")] = ""

    def run(self, text: str) -> tuple[Json, Json]:
        from workbench.document.yaml_reader import YamlError, read_yaml

        if not (source := self._source(after_reasoning(text))).strip():
            return Halt("skipped", f"there is no such YAML in {brief(text)}."), text
        try:
            return read_yaml(source).value, _FOUND
        except YamlError as error:
            return Halt("skipped", error.cause), text

    def _source(self, text: str) -> str:
        if not self.key:
            return next((block.text for block in code_blocks(text) if block.language in ("", "yaml", "yml")), text)
        lines = iter(text.splitlines())
        head = next((line for line in lines if line.startswith(f"{self.key}:")), "")
        return "\n".join([head, *takewhile(lambda line: not line or line.startswith((" ", "\t", "- ")), lines)])


class CodeBlocks(NodeType, frozen=True):
    """Finds the fenced code blocks in Markdown."""

    spec = Spec(
        "code_blocks",
        "Code Blocks",
        "Data",
        "language-markdown-outline",
        _TEXT,
        (
            Port("first", "string", "The first block. Not taken if there is none."),
            Port("blocks", "list", "The text of each."),
            Port("languages", "list", "The language of each, or empty text."),
        ),
    )

    def run(self, text: str) -> tuple[Json, Json, Json]:
        blocks = code_blocks(text)
        first = blocks[0].text if blocks else Halt("skipped", f"there is no code block in {brief(text)}.")
        return first, [block.text for block in blocks], [block.language for block in blocks]


class ExtractRegex(NodeType, frozen=True):
    """Finds every match of a regular expression. Each group of the first match is an output."""

    spec = Spec(
        "extract_regex",
        "Extract Regex",
        "Data",
        "regex",
        _TEXT,
        (
            Port("matches", "list", "The first group of each match, or the match if there is no group."),
            Port("whole", "list", "The whole of each match."),
            Port("found", "boolean", "Whether there is a match."),
        ),
    )

    pattern: Annotated[str, setting("A Python regular expression.")] = ""
    required: Annotated[bool, setting("Text with no match is an error.")] = False

    @cached_property
    def _pattern(self) -> TextPattern:
        return TextPattern(self.pattern)

    def ports(self, site: Site) -> Ports:
        from workbench.checks.patterns import PatternError

        count = 0
        with suppress(PatternError):
            count = self._pattern.groups
        groups = (Port(f"group{n + 1}", "string", "Not taken if it matched nothing.") for n in range(count))
        return Ports(_TEXT, (*self.spec.outputs, *groups))

    def check(self) -> None:
        if not self._pattern.source:
            raise NodeError("Give a pattern.")
        self._pattern.check()

    def run(self, text: str) -> tuple[Json, ...]:
        matches, count = self._pattern.every(text), self._pattern.groups
        missed = Halt("skipped", f"/{self.pattern}/ finds nothing for it in {brief(text)}.")
        if self.required and not matches:
            raise NodeError(f"/{self.pattern}/ does not match {brief(text)}.")
        groups = matches[0].groups(missed) if matches else (missed,) * count
        firsts = [found for match in matches if (found := match[min(count, 1)])]
        return firsts, [match[0] for match in matches], bool(matches), *groups


class Query(NodeType, frozen=True):
    """Finds all that a JSONPath matches. By default, finding nothing is an error, as the path may be mistyped."""

    spec = Spec(
        "query",
        "Query",
        "Data",
        "database-search-outline",
        (Port("from", doc="What to look in."), Port("path", "string", "The JSONPath.", from_setting=True)),
        (Port("first", doc="The first match."), Port("all", "list", "Every match.")),
    )

    path: Annotated[str, setting("The JSONPath, when that input is not wired.")] = ""
    no_match: Annotated[
        Literal["error", "empty list", "allowed"],
        setting("With `empty list`, only `first` is an error. With `allowed`, `first` is a branch not taken."),
    ] = "error"
    keys: Annotated[bool, setting("Give the keys of the objects that match, not the objects.")] = False

    @cached_property
    def _find(self) -> Callable[[Json], list[Json]]:
        from workbench.checks.jsonpath import compile_search

        return compile_search(self.path)

    def check(self) -> None:
        if self.path:
            _ = self._find

    def keeps_wrapper(self, port: Port) -> bool:
        return port.name == "from" and starts_at_value(self.path)

    def run(self, source: Json, path: str) -> tuple[Json, Json]:
        found = (self if path == self.path else Query(path))._find(source)
        if self.keys:
            found = [key for each in found if isinstance(each, dict) for key in each]
        if found:
            return found[0], found
        nothing = f'"{path}" matches nothing in {brief(source)}.'
        if self.no_match == "error":
            raise NodeError(nothing)
        return Halt("skipped" if self.no_match == "allowed" else "error", nothing), found
