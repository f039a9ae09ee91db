"""Sums on two numbers."""

import math
import operator
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from typing import Annotated, Literal

from workbench.document.values import Json
from workbench.nodes.base import NodeType, Site, Spec, setting
from workbench.nodes.ports import NodeError, Port, Ports, fit, one_reading

_MOST_PLACES = 400


def _round(number: Fraction, places: Fraction) -> Fraction:
    scale = _power(Fraction(10), places)
    return math.floor(number * scale + Fraction(1, 2)) / scale


def _remainder(a: Fraction, b: Fraction) -> Fraction:
    return a - b * math.trunc(a / b)


def _power(base: Fraction, exponent: Fraction) -> Fraction:
    rough = math.pow(base, exponent)
    return base ** int(exponent) if exponent.denominator == 1 and abs(exponent) <= _MOST_PLACES else Fraction(rough)


def _number(given: Json, name: str) -> Json:
    """The result may be compared with a number of any size, so nothing here tells what `1.234` means."""
    number = one_reading(given, math.inf) if isinstance(given, str) else None
    return fit(given, Port(name, "number")) if number is None else number


_OF_ONE: dict[str, Callable[..., Fraction]] = {"absolute": abs, "negate": operator.neg}
_OF_TWO: dict[str, Callable[..., Fraction]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "remainder": _remainder,
    "power": _power,
    "round": _round,
}


class Arithmetic(NodeType, frozen=True):
    """Works out a number from `a` and `b`. A result that is no number, as of a division by 0, is an error.

    Decimals and whole numbers of any size are exact, so 0.1 + 0.2 is 0.3.
    A text such as `1.234` is an error, since its point may group thousands.
    A remainder has the sign of `a`. `round` keeps `b` decimal places, and rounds halves upward.
    """

    spec = Spec(
        "arithmetic",
        "Arithmetic",
        "Data",
        "calculator-variant-outline",
        (
            Port("a", "number", "The first number.", also=("string",)),
            Port("b", "number", "The second.", also=("string",), from_setting=True),
        ),
        (Port("value", "number", "The result."),),
    )

    operation: Annotated[
        Literal["add", "subtract", "multiply", "divide", "remainder", "power", "round", "absolute", "negate"],
        setting("What to do."),
    ] = "add"
    b: Annotated[int | float | None, setting("The second number, when that input is not wired.")] = None

    def ports(self, site: Site) -> Ports:
        return Ports(self.spec.inputs[: 1 if self.operation in _OF_ONE else 2], self.spec.outputs)

    def summary(self) -> str:
        return self.operation + ("" if self.b is None else f" {self.b:g}")

    def run(self, *numbers: Json) -> float:
        if None in numbers:
            raise NodeError('Wire the input "b", or fill in its setting.')
        from workbench.checks.text.numbers import as_json, exact

        numbers = tuple(map(_number, numbers, "ab"))
        with suppress(ArithmeticError, ValueError):
            result = (_OF_ONE | _OF_TWO)[self.operation](*map(exact, numbers))
            if math.isfinite(result):
                return as_json(result)
        raise NodeError(f'"{self.operation}" gives no number for {" and ".join(map(str, numbers))}.')
