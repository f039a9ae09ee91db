"""Checks that a case was meant to hold, written where no Check Group reads them."""

import re

from workbench.document.case import part_value
from workbench.document.conversation import parsed
from workbench.document.fields import folded_key
from workbench.document.values import Json, as_list, brief, parse_json
from workbench.nodes.ports import NodeError

_KEYS = ("check", "checks", "assert", "asserts", "assertions", "nodes")
_OPENS_CHECKS = re.compile(r"""\s*\{(?:.*[{,\s])?["'“”‘’]?checks["'“”‘’]?\s*:""", re.DOTALL | re.IGNORECASE)
_REMEDY = 'Write them under "expected.checks", each as a name with its type and settings.'


def refuse_misplaced_checks(expected: Json, metadata: Json) -> None:
    """For a case with nothing under `expected.checks`, which would else pass without them. Raises NodeError."""
    value = parsed(part_value(expected))
    if isinstance(value, str) and _OPENS_CHECKS.match(value):
        try:
            parse_json(value)
        except ValueError as error:
            raise NodeError(f'The case\'s "expected" holds checks, but is not valid JSON: {error}.') from None
    parts = [("expected.", part) for part in as_list(value)]
    for prefix, fields in (*parts, ("", metadata)):
        for key, held in fields.items() if isinstance(fields, dict) else ():
            if folded_key(key) in _KEYS and _types_in(parsed(held)):
                raise NodeError(f"The case has checks under {brief(prefix + key)}, where they do not run. {_REMEDY}")
    if any(map(_is_check_type, _types_in(value))):
        raise NodeError(f'The case has checks directly under "expected", where they do not run. {_REMEDY}')


def _types_in(value: Json) -> list[str]:
    """Those of an object or a list in which every item has a `type`."""
    items = list(value.values()) if isinstance(value, dict) else value
    if isinstance(items, list) and all(isinstance(item, dict) and isinstance(item.get("type"), str) for item in items):
        return [item["type"] for item in items]
    return []


def _is_check_type(name: str) -> bool:
    # The registry imports every node type, and Check Group imports this module.
    from workbench.nodes.registry import built_in

    return name in built_in() and built_in()[name].spec.family in ("Checks", "Models")
