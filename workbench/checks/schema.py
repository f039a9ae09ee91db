"""JSON Schema validation that fetches nothing and runs patterns under our time limit."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from difflib import get_close_matches
from itertools import islice
from typing import Any

from workbench.checks.equality import SHOWN
from workbench.checks.paths import spell
from workbench.checks.patterns import Pattern
from workbench.document.errors import WorkbenchError
from workbench.document.values import Json, brief

_LONGEST_MESSAGE = 300


class SchemaError(WorkbenchError):
    pass


def compile_schema(schema: dict[str, Json]) -> Callable[[Json], str]:
    """A function from a value to its violations, one a line."""
    import jsonschema
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    dialect = jsonschema.Draft202012Validator
    draft: Any = (
        jsonschema.validators.validator_for(schema, dialect) if isinstance(schema.get("$schema"), str) else dialect
    )
    try:
        draft.check_schema(schema)
    except jsonschema.SchemaError as error:
        raise SchemaError(
            f"The schema is not valid at {spell(list(error.path)) or 'its top'}: {error.message}."
        ) from None
    timed = jsonschema.validators.extend(draft, _keywords(draft.VALIDATORS))  # type: ignore[no-untyped-call]
    body = _vetted(schema, draft)
    validator = timed(body, registry=Registry(), format_checker=draft.FORMAT_CHECKER)

    def violations(value: Json) -> str:
        try:
            errors = list(islice(validator.iter_errors(value), SHOWN + 1))
        except Unresolvable as error:
            raise SchemaError(f"The schema refers to {error.ref}, which is not inside it.") from None
        lines = [_line(error) for error in errors[:SHOWN]]
        return "\n".join(lines + ["… and more."] * (len(errors) > SHOWN))

    return violations


def _vetted(schema: dict[str, Json], draft: Any) -> dict[str, Json]:
    """A copy that is safe to run. JSON Schema ignores what it does not know, which would pass values unchecked."""
    from referencing.jsonschema import specification_with

    specification = specification_with(draft.META_SCHEMA["$schema"])
    parts, used = [deepcopy(schema)], set[str]()
    for part in parts:
        # With a $schema in place, the library would switch back to its untimed validator.
        part.pop("$schema", None)
        used.update(part)
        parts += (inner for inner in specification.subresources_of(part) if isinstance(inner, dict))
    for key in sorted(used - draft.VALIDATORS.keys()):
        if close := get_close_matches(key, draft.VALIDATORS, 1, 0.85):
            raise SchemaError(f'The schema has the unknown keyword "{key}". Did you mean "{close[0]}"?')
    if draft.VALIDATORS.keys().isdisjoint(schema):
        raise SchemaError("The schema has no keyword such as type, required or properties, so it checks nothing.")
    if {"patternProperties", "unevaluatedProperties"} <= used:
        raise SchemaError(
            "With unevaluatedProperties, patternProperties cannot be held to the time limit. Use additionalProperties."
        )
    return parts[0]


def _line(error: Any) -> str:
    message: str = error.message
    if len(message) > _LONGEST_MESSAGE:
        message = f"{brief(error.instance)} breaks {error.validator}: {brief(error.validator_value)}"
    return f"{spell(list(error.absolute_path))}: {message}" if error.absolute_path else message


def _keywords(usual: dict[str, Callable[..., Iterator[Any]]]) -> dict[str, Callable[..., Iterator[Any]]]:
    from jsonschema import ValidationError

    def pattern(validator: Any, source: str, value: Json, schema: Json) -> Iterator[Any]:
        if isinstance(value, str) and not Pattern(source).search(value):
            yield ValidationError(f"{brief(value)} does not match /{source}/")

    def pattern_properties(validator: Any, patterns: Json, value: Json, schema: Json) -> Iterator[Any]:
        for source, inner in patterns.items() if isinstance(value, dict) else ():
            for key in filter(Pattern(source).search, value):
                yield from validator.descend(value[key], inner, path=key, schema_path=source)

    def additional_properties(validator: Any, allowed: Json, value: Json, schema: Json) -> Iterator[Any]:
        if isinstance(value, dict):
            matched = [
                key for source in schema.get("patternProperties", ()) for key in filter(Pattern(source).search, value)
            ]
            named = {"properties": {*schema.get("properties", ()), *matched}}
            yield from usual["additionalProperties"](validator, allowed, value, named)

    def known_format(validator: Any, name: str, value: Json, schema: Json) -> Iterator[Any]:
        if isinstance(value, str) and name not in (known := validator.format_checker.checkers):
            raise SchemaError(f'The format "{name}" cannot be checked. These can: {", ".join(sorted(known))}.')
        yield from usual["format"](validator, name, value, schema)

    return {
        "pattern": pattern,
        "patternProperties": pattern_properties,
        "additionalProperties": additional_properties,
        "format": known_format,
    }
