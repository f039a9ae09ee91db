"""The checks that a case holds under `expected.checks`, as lines for reading."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from workbench.document.case import Part, part_value
from workbench.document.values import Json, parse_json, to_text
from workbench.nodes.families.check_group import held_by

TITLE = "The case's own checks"

_GROUP_KEYS = ("checks", "nodes")


class Line(NamedTuple):
    """A member's name and type, or a setting's name and value."""

    depth: int
    name: str
    text: str
    is_member: bool = False

    def __str__(self) -> str:
        indent = "    " * self.depth
        return f"{indent}{self.name} ({self.text})" if self.is_member else f"{indent}{self.name}: {self.text}"


class OwnChecks(NamedTuple):
    rest: list[Line]
    """Whatever else is expected."""
    checks: list[Line]


def own_checks(expected: Part) -> OwnChecks | None:
    """None where the case holds nothing that reads as checks."""
    held = held_by(expected)
    group = parse_json(held.written) if held else {}
    if held is None or not _are_nodes(group["checks"]):
        return None
    threshold = {} if held.threshold is None else {"threshold": held.threshold}
    return OwnChecks(field_lines(held.rest), [*field_lines(threshold), *_members(group)])


def expected_text(expected: Part) -> str:
    """What a case expects, as plain text."""
    if own := own_checks(expected):
        indented = (line._replace(depth=line.depth + 1) for line in own.checks)
        return "\n".join(map(str, [*own.rest, f"{TITLE}:", *indented]))
    return "" if expected is None else to_text(part_value(expected), 2)


def field_lines(fields: Mapping[str, Json], depth: int = 0) -> list[Line]:
    return [Line(depth, name, to_text(value)) for name, value in fields.items()]


def _are_nodes(value: Json) -> bool:
    return isinstance(value, dict) and all(isinstance(node, dict) and "type" in node for node in value.values())


def _members(group: Mapping[str, Json], depth: int = 0) -> Iterator[Line]:
    """A group's checks and then its other nodes: each one's name and type, with its settings below."""
    for key in _GROUP_KEYS:
        nodes = group.get(key, {})
        if not _are_nodes(nodes):
            yield from field_lines({key: nodes}, depth)
            continue
        for name, node in nodes.items():
            settings = {setting: value for setting, value in node.items() if setting not in ("type", *_GROUP_KEYS)}
            kind = to_text(node["type"])
            if settings.get("not") is True:
                kind = f"not {kind}"
                del settings["not"]
            yield Line(depth, name, kind, is_member=True)
            yield from field_lines(settings, depth + 1)
            yield from _members(node, depth + 1)
