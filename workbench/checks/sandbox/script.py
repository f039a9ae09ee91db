"""What is the same for both languages. Each call has a fresh interpreter, and blocks without the interpreter lock."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from importlib import import_module
from typing import Literal, TypeAlias

from workbench.checks.sandbox.limits import CODE_CHARACTERS, ScriptError
from workbench.document.values import Json, parse_json

Language: TypeAlias = Literal["python", "javascript"]


@lru_cache(maxsize=256)
def check_syntax(language: Language, code: str, *, on_output: bool = False) -> None:
    """Raises ScriptError. None of the code is run. `on_output` is for code that `run_on_output` will run."""
    if len(code) > CODE_CHARACTERS:
        raise ScriptError(f"The code is longer than {CODE_CHARACTERS:,} characters.")
    import_module(f"{__package__}.{language}").parse(code, on_output)


def run_script(language: Language, code: str, inputs: Mapping[str, Json], outputs: Sequence[str]) -> dict[str, Json]:
    """The value of each output, but for those returned as SKIP. Raises ScriptError."""
    return _values(import_module(f"{__package__}.{language}").run(code, dict(inputs), list(outputs), False))


def run_on_output(language: Language, code: str, output: Json, context: Mapping[str, Json]) -> Json:
    """What the code returns as the body of a function of `output` and `context`. Raises ScriptError.

    Reading a key that the context or its `test` lacks is an error, even if the code catches it.
    """
    inputs = {"output": output, "context": dict(context)}
    return _values(import_module(f"{__package__}.{language}").run(code, inputs, ["result"], True)).get("result")


def _values(text: str) -> dict[str, Json]:
    try:
        answer = parse_json(text)
    except ValueError as error:
        raise ScriptError(f"The code returned something that is not JSON: {error}.") from None
    match answer:
        case {"values": dict(values)}:
            return values
        case {"missing": str(name)}:
            raise ScriptError(f'The code returned no value for "{name}". Return an object with one for each output.')
        case {"lacks": "context.prompt"}:
            raise ScriptError(
                "The code read context.prompt, but no prompt is known here. "
                "Only an assertion is given one, from the case's metadata.rendered_prompt."
            )
        case {"lacks": str(path)}:
            raise ScriptError(f"The code read {path[:200]}, which it is not given here.")
        case {"not_json": str(name), "why": str(why)}:
            raise ScriptError(f'The output "{name}" is not JSON: {why[:200]}.')
    raise ScriptError("The code changed a built-in that is needed to read its outputs.")
