"""Ready-made checks that a text is, or holds, data in some syntax."""

import re
from functools import cached_property
from typing import Annotated

from msgspec import UNSET

from workbench.checks.fences import NotJson, braced, json_in
from workbench.checks.text.places import Place
from workbench.checks.text.verbatim import verbatim_text
from workbench.document.values import Json, brief, describe, parse_json
from workbench.nodes.base import REASON, RESULT, SPANS, NodeType, Spec, marks, setting
from workbench.nodes.families.compare import JsonSchema
from workbench.nodes.families.written_form import Verdict
from workbench.nodes.ports import NodeError, Port

_TEXT = (Port("text", doc="The text."),)
_STARTS_XML_NAME = (
    r"[\xc0-\xd6\xd8-\xf6\xf8-\u02ff\u0370-\u037d\u037f-\u1fff\u200c\u200d\u2070-\u218f\u2c00-\u2fef\u3001-\ud7ff"
    r"\uf900-\ufdcf\ufdf0-\ufffd\U00010000-\U000effff]"
)
_INSIDE_XML_NAME = r"[\xb7\u0300-\u036f\u203f\u2040]"


class _JsonCheck(NodeType, frozen=True, kw_only=True):
    schema: Annotated[Json, setting("A JSON Schema that the JSON must also fit.", "text")] = UNSET

    @cached_property
    def _against_schema(self) -> JsonSchema:
        return JsonSchema(self.schema)

    def check(self) -> None:
        if self.schema is not UNSET:
            self._against_schema.check()

    def _verdict_on(self, value: Json, found: str) -> tuple[bool, str]:
        if self.schema is UNSET:
            return True, f"{found} {describe(value)}."
        return self._against_schema.run(value)


class ValidJson(_JsonCheck, frozen=True):
    """Checks that a text is strict JSON and nothing else. An object or a list passes, as it has been parsed already."""

    spec = Spec(
        "valid_json",
        "Valid JSON",
        "Checks",
        "code-json",
        _TEXT,
        (RESULT, REASON, SPANS),
        words=("is json", "parses", "well-formed", "structured output", "format"),
    )

    allow_fence: Annotated[bool, setting("JSON in one Markdown code fence passes too.")] = False

    def run(self, text: Json) -> Verdict:
        if text is None:
            raise NodeError("There is no text to read, only null.")
        try:
            value = json_in(text, self.allow_fence) if isinstance(text, str) else text
        except NotJson as error:
            if "```" in text:
                hint = "" if self.allow_fence else " A code fence is not allowed."
                return False, f"{error}{hint}", marks([(text.index("```"), text.index("```") + 3)])
            return False, str(error), marks(_broken_at(text, str(error)))
        return *self._verdict_on(value, "It is"), []


class ContainsJson(_JsonCheck, frozen=True):
    """Checks that a text holds a strict JSON object somewhere. With a schema, one outermost object must fit it."""

    spec = Spec(
        "contains_json",
        "Contains JSON",
        "Checks",
        "code-braces-box",
        _TEXT,
        (RESULT, REASON),
        words=("embedded object", "amid prose"),
    )

    refuse_broken: Annotated[
        bool, setting("Where no object passes, braces that hold no valid JSON are an error and not a failure.")
    ] = False

    def run(self, text: Json) -> tuple[bool, str]:
        misfit = broken = ""
        for piece in braced(verbatim_text(text)):
            try:
                value = parse_json(piece)
            except ValueError as error:
                broken = broken or f"{brief(piece)} is not JSON: {error}."
                continue
            holds, reason = self._verdict_on(value, "It holds")
            if holds:
                return True, reason
            misfit = misfit or reason
        if broken and self.refuse_broken:
            raise NodeError(f"It may be meant to hold an object, but {broken}")
        return False, misfit or broken or "It holds no JSON object."


class ValidXml(NodeType, frozen=True):
    """Checks that a text is one well-formed XML document and nothing else. Nothing that it names is fetched.

    Each namespace prefix must be declared. A version other than 1.0, or a DOCTYPE that holds declarations, is an error.
    """

    spec = Spec("valid_xml", "Valid XML", "Checks", "xml", _TEXT, (RESULT, REASON), words=("is xml", "markup"))

    max_depth: Annotated[int | None, setting("The deepest that elements may be nested. The root is 1.")] = None
    forbidden: Annotated[tuple[str, ...], setting("Names that no element may have.")] = ()

    def run(self, text: Json) -> tuple[bool, str]:
        written = verbatim_text(text)
        fault, depths = _read_xml(written)
        if fault:
            still_wrong, depths = _read_xml(_with_common_letters(written))
            if still_wrong:
                return False, f"{brief(text)} is not XML: {fault}."
        for name in self.forbidden:
            if name in depths:
                return False, f'It has an element named "{name}".'
        if self.max_depth is not None and (depth := max(depths.values())) > self.max_depth:
            return False, f"Its elements are nested {depth} deep; the limit is {self.max_depth}."
        return True, "It is well-formed XML."


def _read_xml(text: str) -> tuple[str, dict[str, int]]:
    """Its first fault, if any, and how deep each name of an element is found."""
    from xml.parsers.expat import ExpatError, ParserCreate

    depths: dict[str, int] = {}
    inside: list[str] = []

    def enter(name: str, attributes: Json) -> None:
        # A name comes as its namespace, itself and any prefix.
        _, *local = name.split("\n")
        name = ":".join(reversed(local)) or name
        inside.append(name)
        depths[name] = max(depths.get(name, 0), len(inside))

    parser = ParserCreate(namespace_separator="\n")
    parser.namespace_prefixes = True
    parser.StartElementHandler = enter
    parser.EndElementHandler = lambda _: inside.pop()
    parser.XmlDeclHandler = _refuse_other_versions
    parser.StartDoctypeDeclHandler = _refuse_declarations
    # With this handler, entities are passed over and not expanded.
    parser.DefaultHandler = lambda _: None
    try:
        parser.Parse(text, True)
    except ExpatError as error:
        return str(error), depths
    return "", depths


def _with_common_letters(text: str) -> str:
    """Expat knows fewer name characters than XML 1.0 now allows, so each is respelled in ones that it does know."""
    text = re.sub(_STARTS_XML_NAME, lambda found: f"é{ord(found[0]):05x}", text.removeprefix("\ufeff"))
    return re.sub(_INSIDE_XML_NAME, lambda found: f"·{ord(found[0]):05x}", text)


def _refuse_other_versions(version: str, encoding: str | None, standalone: int) -> None:
    if version != "1.0":
        raise NodeError(f"It declares the version {brief(version)}, and Valid XML knows only 1.0.")


def _refuse_declarations(name: str, system_id: str | None, public_id: str | None, has_declarations: bool) -> None:
    if has_declarations:
        raise NodeError("Its DOCTYPE holds declarations, and Valid XML does not apply them. Use a Code node.")


def _broken_at(text: str, message: str) -> list[Place]:
    """The parser counts bytes, and names none where the text stops too soon."""
    byte = re.search(r"\(byte (\d+)\)\.$", message)
    at = len(text.encode()[: int(byte[1])].decode(errors="ignore")) if byte else len(text)
    return [(max(0, at - 5), min(len(text), at + 5))] if text else []
