"""Sums on two numbers."""

import math
import operator
from collections.abc import Callable
from typing import Annotated, Literal

from workbench.document.values import Json
from workbench.nodes.base import NodeType, Site, Spec, setting
from workbench.nodes.ports import NodeError, Port, Ports


def _round(number: float, places: float) -> float:
    scale = math.pow(10, places)
    return math.floor(number * scale + 0.5) / scale


_OF_ONE: dict[str, Callable[..., float]] = {"absolute": abs, "negate": operator.neg}
_OF_TWO: dict[str, Callable[..., float]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "remainder": math.fmod,
    "power": math.pow,
    "round": _round,
}
_EXACT = 2**53


class Arithmetic(NodeType, frozen=True):
    """Works out a number from `a` and `b`. A result that is no number, as of a division by 0, is an error.

    A remainder has the sign of `a`. `round` keeps `b` decimal places, and rounds halves upward.
    """

    spec = Spec(
        "arithmetic",
        "Arithmetic",
        "Data",
        "calculator-variant-outline",
        (Port("a", "number", "The first number."), Port("b", "number", "The second.", from_setting=True)),
        (Port("value", "number", "The result."),),
    )

    operation: Annotated[
        Literal["add", "subtract", "multiply", "divide", "remainder", "power", "round", "absolute", "negate"],
        setting("What to do."),
    ] = "add"
    b: Annotated[float | None, setting("The second number, when that input is not wired.")] = None

    def ports(self, site: Site) -> Ports:
        return Ports(self.spec.inputs[: 1 if self.operation in _OF_ONE else 2], self.spec.outputs)

    def summary(self) -> str:
        return self.operation + ("" if self.b is None else f" {self.b:g}")

    def run(self, *numbers: Json) -> float:
        if None in numbers:
            raise NodeError('Wire the input "b", or fill in its setting.')
        try:
            result = (_OF_ONE | _OF_TWO)[self.operation](*numbers)
            if math.isfinite(result):
                return int(result) if result % 1 == 0 and abs(result) < _EXACT else result
        except (ArithmeticError, ValueError):
            pass
        raise NodeError(f'"{self.operation}" gives no number for {" and ".join(map(str, numbers))}.')
