"""JSON Schema validation that fetches nothing and runs patterns under our time limit."""

from collections.abc import Callable, Iterator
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
    timed = jsonschema.validators.extend(draft, _timed_keywords(draft.VALIDATORS["additionalProperties"]))  # type: ignore[no-untyped-call]
    # With its $schema in place, a reference to the root would switch back to the untimed validator.
    body = {key: value for key, value in schema.items() if key != "$schema"}
    validator = timed(body, registry=Registry(), format_checker=draft.FORMAT_CHECKER)

    def violations(value: Json) -> str:
        try:
            errors = list(islice(validator.iter_errors(value), SHOWN + 1))
        except Unresolvable as error:
            raise SchemaError(f"The schema refers to {error.ref}, which is not inside it.") from None
        lines = [_line(error) for error in errors[:SHOWN]]
        return "\n".join(lines + ["… and more."] * (len(errors) > SHOWN))

    return violations


def _line(error: Any) -> str:
    message: str = error.message
    if len(message) > _LONGEST_MESSAGE:
        message = f"{brief(error.instance)} breaks {error.validator}: {brief(error.validator_value)}"
    return f"{spell(list(error.absolute_path))}: {message}" if error.absolute_path else message


def _timed_keywords(additional: Callable[..., Iterator[Any]]) -> dict[str, Callable[..., Iterator[Any]]]:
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
            yield from additional(validator, allowed, value, {"properties": {*schema.get("properties", ()), *matched}})

    return {"pattern": pattern, "patternProperties": pattern_properties, "additionalProperties": additional_properties}
