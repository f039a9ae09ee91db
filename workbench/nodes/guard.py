"""Holding another package's node to its ports. The engine trusts declared kinds, so a stray None could pass an And."""

from collections.abc import Callable
from inspect import iscoroutinefunction
from typing import Any

from workbench.document.values import Json, describe, kind_of, parse_json, to_json
from workbench.nodes.base import Halt, NodeType
from workbench.nodes.ports import NodeError, Port, always_fits
from workbench.nodes.registry import find_built_in


def guarded_run(node: NodeType, outputs: tuple[Port, ...]) -> Callable[..., Any]:
    run: Callable[..., Any] = node.run
    if find_built_in(node.spec.type):
        return run

    def checked(result: Json) -> tuple[Json, ...]:
        values = result if isinstance(result, tuple) else (result,)
        if len(values) != len(outputs):
            raise NodeError(f"The node gave {len(values)} values for {len(outputs)} outputs.")
        return tuple(map(_checked, values, outputs))

    async def waited(*inputs: Json) -> tuple[Json, ...]:
        return checked(await run(*inputs))

    return waited if iscoroutinefunction(run) else lambda *inputs: checked(run(*inputs))


def _checked(value: Json, port: Port) -> Json:
    if isinstance(value, Halt):
        return value
    try:
        value = parse_json(to_json(value))
    except (TypeError, ValueError) as error:
        raise NodeError(f'The node\'s "{port.name}" is not JSON: {error}.') from None
    if not always_fits(kind_of(value), port):
        raise NodeError(f'The node\'s "{port.name}" must be {port.phrase}, but is {describe(value)}.')
    return value
