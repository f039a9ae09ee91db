"""A case's context, metadata, messages and tool calls, as files and targets spell them.

A shape that is not understood is kept as it is, so that only a check which reads it has to refuse it.
"""

from collections.abc import Sequence
from contextlib import suppress

from workbench.document.values import Json, parse_json

_NAME_KEYS = ("name", "tool", "tool_name")
_ARGUMENT_KEYS = ("arguments", "args", "input", "parameters", "input_parameters")
_RESULT_KEYS = ("result", "output")
_CALL_KEYS = frozenset((*_NAME_KEYS, *_ARGUMENT_KEYS, *_RESULT_KEYS, "id", "call_id", "type", "index", "error"))


def cell_value(part: str, cell: str) -> Json:
    """A cell is text, unless it spells a JSON list or object and the part is one that takes it."""
    openers = {"context": "[", "metadata": "{"}.get(part, ("[", "{"))
    if cell.lstrip().startswith(openers):
        with suppress(ValueError):
            return parse_json(cell)
    return cell


def normal_calls(calls: Json) -> Json:
    """Tool calls as a list of `{name, arguments}`, each with its `result` if it has one."""
    if isinstance(calls, list):
        return [_normal_call(call) or call for call in calls]
    if isinstance(calls, dict) and (only := _normal_call(calls)):
        return [only]
    return calls


def _normal_call(call: Json) -> dict[str, Json] | None:
    if isinstance(call, str):
        return {"name": call, "arguments": {}}
    if not isinstance(call, dict):
        return None
    if isinstance(call.get("function"), dict):
        call = {key: value for key, value in call.items() if key != "function"} | call["function"]
    name, arguments = _first(call, _NAME_KEYS), _first(call, _ARGUMENT_KEYS)
    # Arguments under an unknown key must not be taken for a call that had none.
    if not isinstance(name, str) or (arguments is None and not call.keys() <= _CALL_KEYS):
        return None
    if isinstance(arguments, str):
        with suppress(ValueError):
            arguments = parse_json(arguments.strip() or "{}")
    normal = {"name": name, "arguments": {} if arguments is None else arguments}
    if call.get("error"):
        normal["error"] = call["error"]
    elif _is_marked_failed(call):
        normal["error"] = _first(call, _RESULT_KEYS) or "The tool failed."
    result = next((key for key in _RESULT_KEYS if key in call), None)
    return normal | {"result": call[result]} if result else normal


def _is_marked_failed(call: dict[str, Json]) -> bool:
    # MCP puts its flag in the result.
    holders = [call, result] if isinstance(result := _first(call, _RESULT_KEYS), dict) else [call]
    has_flag = any(holder.get(flag) is True for holder in holders for flag in ("is_error", "isError"))
    return has_flag or call.get("success") is False or str(call.get("status")).lower() in ("error", "failed")


def _first(call: dict[str, Json], keys: Sequence[str]) -> Json:
    return next((call[key] for key in keys if call.get(key) is not None), None)


def add_metadata(metadata: dict[str, Json], path: Sequence[str], key: str, value: Json) -> tuple[str, ...]:
    """Put a column's value at its path, and say where it went. If another value is there, it goes by its `key`."""
    holder = metadata
    for step in path[:-1]:
        inner = holder.get(step, {})
        if not isinstance(inner, dict):
            break
        # A copy, since the object may be the record's own.
        holder[step] = dict(inner)
        holder = holder[step]
    else:
        if holder.setdefault(path[-1], value) == value:
            return tuple(path)
    while key in metadata:
        key += " (column)"
    metadata[key] = value
    return (key,)


def take_metadata(metadata: dict[str, Json], path: Sequence[str]) -> Json:
    """Remove the value at a path, and any object that this empties. Raises KeyError where there is none."""
    step, *rest = path
    if not rest:
        return metadata.pop(step)
    if not isinstance(metadata[step], dict):
        raise KeyError(step)
    inner = metadata[step] = dict(metadata[step])
    value = take_metadata(inner, rest)
    if not inner:
        del metadata[step]
    return value
