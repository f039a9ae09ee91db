"""JSONPath (RFC 9535), with its pattern functions under our time limit."""

from collections.abc import Callable

from jsonpath import CompoundJSONPath, JSONPath, JSONPathEnvironment, JSONPathError
from jsonpath.exceptions import JSONPathRecursionError
from jsonpath.function_extensions import ExpressionType, FilterFunction

from workbench.checks.patterns import TextPattern
from workbench.document.errors import WorkbenchError
from workbench.document.values import Json, brief


class _SearchFunction(FilterFunction):
    arg_types = [ExpressionType.VALUE, ExpressionType.VALUE]  # noqa: RUF012
    return_type = ExpressionType.LOGICAL

    def __init__(self, whole: bool) -> None:
        self._whole = whole

    def __call__(self, text: Json, pattern: Json) -> bool:
        return (
            isinstance(text, str)
            and isinstance(pattern, str)
            and bool(TextPattern(pattern, exact=True).search(text, self._whole))
        )


_ENVIRONMENT = JSONPathEnvironment(strict=True)
_ENVIRONMENT.function_extensions |= {"match": _SearchFunction(whole=True), "search": _SearchFunction(whole=False)}


def _compiled(path: str) -> JSONPath | CompoundJSONPath:
    if path.lstrip().startswith("$"):
        rooted = path
    elif path.startswith((".", "[")):
        rooted = f"${path}"
    else:
        rooted = f"$.{path}"
    try:
        return _ENVIRONMENT.compile(rooted)
    except (JSONPathError, RecursionError) as error:
        raise WorkbenchError(f'"{path}" is not a JSONPath: {error.args[0]}.') from None
    except (ValueError, OverflowError):
        # The library takes these for numbers, and then cannot convert them.
        cause = "a number in it is too large, or an index is not in plain digits"
        raise WorkbenchError(f'"{path}" is not a JSONPath: {cause}.') from None


def compile_search(path: str) -> Callable[[Json], list[Json]]:
    """A function from a value to all that the path matches in it."""
    query = _compiled(path)

    def search(value: Json) -> list[Json]:
        # The library would parse text as JSON.
        if isinstance(value, str):
            return [value] if path == "$" else []
        try:
            return query.findall(value)
        except (JSONPathRecursionError, RecursionError):
            raise WorkbenchError(
                f"The path {brief(path)} has too many steps, or the value is nested too deeply."
            ) from None

    return search


def is_singular(path: str) -> bool:
    """Whether the path can match only one thing."""
    query = _compiled(path)
    return isinstance(query, JSONPath) and query.singular_query()
