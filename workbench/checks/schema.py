"""JSON Schema validation that fetches nothing, ignores nothing and keeps to a time limit."""

from collections.abc import Callable, Iterator
from difflib import get_close_matches
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING

from workbench.checks.equality import SHOWN
from workbench.checks.paths import spell
from workbench.checks.text.normal import canonical_value
from workbench.checks.workers import WorkerEnded, Workers, serve
from workbench.document.errors import WorkbenchError
from workbench.document.values import Json, as_list, brief, describe, kind_of, parse_json, to_json

if TYPE_CHECKING:
    from jsonschema_rs import ValidationError, Validator

SECONDS = 1.0
_LONGEST_MESSAGE = 300

_HOLDS_SCHEMAS = {
    *("items", "prefixItems", "additionalItems", "unevaluatedItems", "contains", "additionalProperties"),
    *("unevaluatedProperties", "propertyNames", "allOf", "anyOf", "oneOf", "not", "if", "then", "else"),
}
_NAMES_SCHEMAS = {"properties", "patternProperties", "dependencies", "dependentSchemas", "$defs", "definitions"}
_REFERENCES = {"$ref", "$dynamicRef", "$recursiveRef"}
_COMBINING = {*_REFERENCES, "allOf", "anyOf", "oneOf", "not", "if", "then", "else"}
_FOR_EVERY_KIND = {"type", "enum", "const"}
_FOR_KIND = {
    "object": {
        *("properties", "patternProperties", "additionalProperties", "unevaluatedProperties", "propertyNames"),
        *("required", "dependencies", "dependentSchemas", "dependentRequired", "minProperties", "maxProperties"),
    },
    "list": {
        *("items", "prefixItems", "additionalItems", "unevaluatedItems", "contains", "uniqueItems"),
        *("minItems", "maxItems", "minContains", "maxContains"),
    },
    "string": {"minLength", "maxLength", "pattern", "format"},
    "number": {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"},
}
_KEYWORDS = _COMBINING.union(_FOR_EVERY_KIND, *_FOR_KIND.values())
_LIMITS = {key for key in _KEYWORDS if key.startswith(("min", "max", "exclusive"))}
_CONTENTS = {"properties", "required", "items", "pattern"}
_SINCE_2020 = {"prefixItems", "$dynamicRef"}
_SINCE_2019 = {
    *_SINCE_2020,
    *("dependentRequired", "dependentSchemas", "unevaluatedItems", "unevaluatedProperties"),
    *("minContains", "maxContains", "$recursiveRef"),
}
_IGNORED_BY = {
    "Draft202012Validator": {"additionalItems", "$recursiveRef"},
    "Draft201909Validator": _SINCE_2020,
    "Draft7Validator": _SINCE_2019,
    "Draft6Validator": _SINCE_2019 | {"if", "then", "else"},
    "Draft4Validator": _SINCE_2019 | {"if", "then", "else", "const", "contains", "propertyNames"},
}
DRAFT_7_KEYWORDS = _KEYWORDS - _IGNORED_BY["Draft7Validator"]
# Without these, the work grows only with the size of the value.
_UNBOUNDED = _REFERENCES | {"pattern", "patternProperties"}
_WORKERS = Workers("workbench.checks.schema")


class SchemaError(WorkbenchError):
    pass


def compile_schema(schema: dict[str, Json]) -> Callable[[Json], str]:
    """A function from a value to its violations, one a line. Both raise SchemaError where there is no verdict."""
    source = to_json(canonical_value(schema))
    used = {key for part in subschemas(schema) for key in part}
    _refuse_ignored(schema, used, type(_validator(source)).__name__)
    ask = _ask if used.isdisjoint(_UNBOUNDED) else _ask_in_time
    outermost = {key for part in _outermost(schema, schema, set()) for key in part}

    def violations(value: Json) -> str:
        if outermost.isdisjoint(_FOR_EVERY_KIND | _FOR_KIND.get(kind_of(value), set())):
            hint = " If it holds JSON, put Parse JSON before this node." if isinstance(value, str) else ""
            raise SchemaError(f'The schema has no "type", and says nothing about {describe(value)}.{hint}')
        decided, text = ask(source, canonical_value(value))
        if not decided:
            raise SchemaError(text)
        return text

    return violations


def refuse_idle_keywords(schema: dict[str, Json]) -> None:
    """Raises SchemaError for a demand such as `maxLength` on an array, which every value would meet."""
    for part in subschemas(schema):
        if "if" not in part and (lone := sorted(part.keys() & {"then", "else"})):
            raise SchemaError(f'"{lone[0]}" does nothing without an "if" beside it.')
        named = str(part.get("type"))
        kind = {"array": "list", "integer": "number"}.get(named, named)
        if kind not in _FOR_KIND:
            continue
        foreign = part.keys() - _FOR_KIND[kind]
        if idle := sorted(foreign & _LIMITS):
            fitting = ", ".join(sorted(_FOR_KIND[kind] & _LIMITS))
            raise SchemaError(f'"{idle[0]}" does nothing for the type {named}, whose limits are {fitting}.')
        if idle := sorted(key for key in foreign & _CONTENTS if part[key]):
            advice = 'Move it into "items".' if kind == "list" else "Remove it, or change the type."
            raise SchemaError(f'"{idle[0]}" does nothing for the type {named}. {advice}')


def subschemas(schema: Json) -> Iterator[dict[str, Json]]:
    """The schema and each schema within it."""
    if isinstance(schema, list):
        for item in schema:
            yield from subschemas(item)
    elif isinstance(schema, dict):
        yield schema
        for key, inner in schema.items():
            if key in _NAMES_SCHEMAS and isinstance(inner, dict):
                yield from subschemas(list(inner.values()))
            elif key in _HOLDS_SCHEMAS:
                yield from subschemas(inner)


def _outermost(schema: Json, root: Json, seen: set[str]) -> Iterator[dict[str, Json]]:
    """The parts of a schema that speak of the whole value."""
    for part in as_list(schema):
        if not isinstance(part, dict):
            continue
        yield part
        for key in part.keys() & _COMBINING:
            if key not in _REFERENCES:
                yield from _outermost(part[key], root, seen)
            elif part[key] not in seen:
                seen.add(part[key])
                yield from _outermost(_referred_to(part[key], root), root, seen)


def _referred_to(reference: str, root: Json) -> Json:
    """The subschema that a pointer leads to. An anchor or an id may lead to any."""
    from jsonpath import JSONPointer, JSONPointerError

    try:
        return JSONPointer(reference.removeprefix("#"), uri_decode=True).resolve(root)
    except JSONPointerError:
        return list(subschemas(root))


def _refuse_ignored(schema: dict[str, Json], used: set[str], draft: str) -> None:
    """JSON Schema ignores what it does not know, which would pass values unchecked."""
    for key in sorted(used - _KEYWORDS):
        if close := get_close_matches(key, _KEYWORDS, 1, 0.85):
            raise SchemaError(f'The schema has the unknown keyword "{key}". Did you mean "{close[0]}"?')
    if ignored := sorted(used & _IGNORED_BY[draft]):
        raise SchemaError(f'The schema\'s draft would ignore "{ignored[0]}". Name a draft that has it in $schema.')
    if _KEYWORDS.isdisjoint(schema):
        raise SchemaError("The schema has no keyword such as type, required or properties, so it checks nothing.")


@lru_cache(maxsize=64)
def _validator(source: str) -> "Validator":
    import jsonschema_rs

    schema = parse_json(source)
    named = {part["format"] for part in subschemas(schema) if isinstance(part.get("format"), str)}
    known = sorted(jsonschema_rs.known_formats(jsonschema_rs.Draft202012))
    # A format speaks only of text, so OpenAPI's int32 on a number is no fault.
    unknown = {name: _unknown_format(name, known) for name in named.difference(known)}
    try:
        return jsonschema_rs.validator_for(
            schema, validate_formats=True, formats=unknown, ignore_unknown_formats=False, offline=True
        )
    except jsonschema_rs.ValidationError as error:
        place = spell(error.instance_path) or "its top"
        raise SchemaError(f"The schema is not valid at {place}: {error.message}. Nothing is ever fetched.") from None


def _unknown_format(name: str, known: list[str]) -> Callable[[str], bool]:
    def refuse(text: str) -> bool:
        raise SchemaError(f'The format "{name}" cannot be checked. These can: {", ".join(known)}.')

    return refuse


def _ask_in_time(source: str, value: Json) -> tuple[bool, str]:
    try:
        decided, text = _WORKERS.ask(source, value)
    except WorkerEnded:
        return False, f"The schema was stopped after {SECONDS:g} second on this value."
    return decided, text


def _ask(source: str, value: Json) -> tuple[bool, str]:
    """Whether there is a verdict, and the violations or why there is none."""
    validator = _validator(source)
    try:
        errors = [] if validator.is_valid(value) else list(islice(validator.iter_errors(value), SHOWN + 1))
    except SchemaError as error:
        return False, str(error)
    if any(map(_gave_up, errors)):
        return False, "A pattern in the schema was stopped, as it needs too many steps on this value."
    lines = [_line(error) for error in errors[:SHOWN]]
    if len(errors) > SHOWN:
        lines.append("… and more.")
    return True, "\n".join(lines)


def _gave_up(error: "ValidationError") -> bool:
    branches = getattr(error.kind, "context", ())
    inner = (found for branch in branches for found in branch)
    return error.message.startswith("Error executing regex") or any(map(_gave_up, inner))


def _line(error: "ValidationError") -> str:
    message = error.message
    if len(message) > _LONGEST_MESSAGE:
        message = f"{brief(error.instance)} breaks {error.kind.name}"
    return f"{spell(error.instance_path)}: {message}" if error.instance_path else message


if __name__ == "__main__":
    serve(_ask, SECONDS)
