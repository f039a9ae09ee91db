"""promptfoo's assertions on JSON, XML and tool calls."""

from copy import deepcopy

from workbench.checks.schema import DRAFT_7_KEYWORDS, subschemas
from workbench.document.values import Json, as_list
from workbench.document.yaml_reader import YamlError
from workbench.importers.promptfoo.assertion import Assertion
from workbench.importers.promptfoo.context import DIFFERS, UNCHECKED, NotCarriedError, OneLineCheck, parse_data

_DRAFT_7 = "http://json-schema.org/draft-07/schema#"
_KNOWN_TO_PROMPTFOO = DRAFT_7_KEYWORDS | {
    *("$schema", "$id", "$comment", "$defs", "definitions", "title", "description", "default", "examples"),
    *("deprecated", "readOnly", "writeOnly", "contentMediaType", "contentEncoding"),
}


def _is_json(assertion: Assertion) -> OneLineCheck:
    return {"type": "valid_json", **_schema_setting(assertion)}


def _contains_json(assertion: Assertion) -> OneLineCheck:
    assertion.context.note(
        UNCHECKED, "contains-json takes loose or unclosed braces, such as {name}, for JSON. Here they never pass."
    )
    check = {"type": "contains_json", **_schema_setting(assertion)}
    # Under `not`, a plain failure on such braces would be a pass that promptfoo does not give.
    return check | ({"refuse_broken": True} if assertion.negated else {})


def _schema_setting(assertion: Assertion) -> OneLineCheck:
    schema = deepcopy(assertion.value())
    if isinstance(schema, str):
        try:
            schema = parse_data(schema)
        except YamlError as error:
            raise NotCarriedError(f"The schema cannot be read. {error.cause}") from None
    if schema is None or schema == {}:
        return {}
    if not isinstance(schema, dict):
        raise assertion.wrong_value("a JSON Schema", schema)
    if str(schema.get("$schema", _DRAFT_7)).rstrip("#") != _DRAFT_7.rstrip("#"):
        raise NotCarriedError("promptfoo refuses a schema whose $schema is not draft 7.")
    parts = list(subschemas(schema))
    for part in parts:
        _spell_out_nullable(part)
        if unknown := sorted(part.keys() - _KNOWN_TO_PROMPTFOO):
            raise NotCarriedError(f'The schema has the keyword "{unknown[0]}", which promptfoo refuses as unknown.')
    needs_draft = any("dependencies" in part or isinstance(part.get("items"), list) for part in parts)
    return {"schema": {"$schema": _DRAFT_7, **schema} if needs_draft else schema}


def _spell_out_nullable(schema: dict[str, Json]) -> None:
    if "type" in schema and schema.pop("nullable", False):
        types = as_list(schema["type"])
        schema["type"] = types if "null" in types else [*types, "null"]


def _is_xml(assertion: Assertion) -> OneLineCheck:
    if assertion.value():
        raise NotCarriedError("Valid XML does not look for required elements.")
    # promptfoo's parser refuses these, well-formed as they are.
    return {"type": "valid_xml", "max_depth": 101, "forbidden": ["constructor", "prototype", "__proto__"]}


def _tool_call_f1(assertion: Assertion) -> OneLineCheck:
    if assertion.threshold(1) != 1 or assertion.negated:
        raise NotCarriedError("Tool Calls has no score, so only a plain tool-call-f1 of threshold 1 is carried over.")
    value = assertion.value()
    names = _tool_names(assertion, value.split(",") if isinstance(value, str) else value)
    assertion.context.note(DIFFERS, "tool-call-f1 gives no partial score here, and a tool that is called twice fails.")
    return _calls(list(dict.fromkeys(names))) | {"from": "output"}


def _tool_used(assertion: Assertion) -> OneLineCheck:
    value = assertion.value()
    if not isinstance(value, dict):
        names = list(dict.fromkeys(_tool_names(assertion, value)))
        if assertion.negated and len(names) > 1:
            # `not` is put on this later, and then none of them may be called.
            return {"type": "tool_calls", "forbidden": names, "not": True}
        return _calls(names, extra="allow")
    (name,) = _tool_names(assertion, value)
    fewest, most = value.get("min", 1), value.get("max")
    if type(fewest) is not int or not 0 <= fewest <= 1000:
        raise assertion.wrong_value("a whole number up to 1,000 as min", fewest)
    checks = {"often enough": _calls([name] * fewest, extra="allow")} if fewest else {}
    if most is not None:
        checks["not too often"] = {"type": "tool_call_limit", "only": [name], "max": most}
    if not checks:
        raise assertion.empty()
    return {"type": "check_group", "checks": checks} if len(checks) > 1 else checks.popitem()[1]


def _tool_sequence(assertion: Assertion) -> OneLineCheck:
    value = assertion.value()
    given = value if isinstance(value, dict) else {"steps": value}
    names = _tool_names(assertion, given.get("steps"))
    if _is_exact(assertion, given, "in_order"):
        return _calls(names, order="exact")
    return _calls(names, order="in_order", extra="allow")


def _tool_args_match(assertion: Assertion) -> OneLineCheck:
    value = assertion.value()
    if not isinstance(value, dict) or value.keys() - {"name", "args", "arguments", "mode"}:
        raise assertion.wrong_value("only name, args and mode here", value)
    (name,) = _tool_names(assertion, value)
    if (arguments := value.get("args", value.get("arguments"))) is None:
        raise assertion.empty()
    how = "exact" if _is_exact(assertion, value, "partial") else "subset"
    return _calls([{"name": name, "arguments": arguments}], arguments=how, extra="allow")


def _is_exact(assertion: Assertion, value: dict[str, Json], usual_mode: str) -> bool:
    """A mode that is misspelt must not stand for the usual one, which asks less."""
    mode = value.get("mode") or usual_mode
    if mode not in ("exact", usual_mode):
        raise assertion.wrong_value(f"exact or {usual_mode} as its mode", mode)
    return bool(mode == "exact")


def _calls(expected: list[Json], **settings: str) -> OneLineCheck:
    return {"type": "tool_calls", "expected": expected, **settings, "count_failed": True}


def _tool_names(assertion: Assertion, value: Json) -> list[str]:
    if not value:
        raise assertion.empty()
    names = list(map(_name_in, as_list(value)))
    if not all(isinstance(name, str) and name.strip() and "*" not in name for name in names):
        raise assertion.wrong_value("tools by name here, not by pattern", value)
    if assertion.type.startswith("trajectory:"):
        assertion.context.note(
            DIFFERS, "A trajectory is the case's tool_calls here, not a trace. A case without them is an error."
        )
    return [name.strip() for name in names]


def _name_in(tool: Json) -> Json:
    return tool.get("name") if isinstance(tool, dict) and "pattern" not in tool else tool


STRUCTURE = {
    "is-json": _is_json,
    "contains-json": _contains_json,
    "is-xml": _is_xml,
    "tool-call-f1": _tool_call_f1,
    "trajectory:tool-used": _tool_used,
    "trajectory:tool-sequence": _tool_sequence,
    "trajectory:tool-args-match": _tool_args_match,
}
