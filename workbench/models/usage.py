"""Calls, tokens and cost, added up for a node, a case or a run."""

from collections.abc import Iterable
from decimal import Decimal

import msgspec

from workbench.models.base import ModelCall


class Usage(msgspec.Struct, frozen=True):
    calls: int = 0
    cached: int = 0
    """Those of the calls that the cache answered. They count for no tokens and no cost."""
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0.0
    """In US dollars, or None where the cost of any call is unknown."""
    calls_saved: int = 0
    """The questions that a free model decided, in a role that lists a paid one after it."""
    handed_on: int = 0
    """How often a model left a question to the next in its role."""

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.calls + other.calls,
            self.cached + other.cached,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            None if self.cost is None or other.cost is None else self.cost + other.cost,
            self.calls_saved + other.calls_saved,
            self.handed_on + other.handed_on,
        )

    @property
    def savings(self) -> str:
        """What came of listing several models in a role, in words. Empty where nothing did."""
        if not (self.calls_saved or self.handed_on):
            return ""
        return f"{self.calls_saved:,} paid call{'s' * (self.calls_saved != 1)} saved, {self.handed_on:,} handed on"

    def __str__(self) -> str:
        text = "1 call" if self.calls == 1 else f"{self.calls:,} calls"
        if self.cached:
            text += f" ({self.cached:,} cached)"
        if tokens := self.input_tokens + self.output_tokens:
            text += f", {tokens:,} tokens"
        text += f", {dollars(self.cost)}"
        return f"{text}; {self.savings}" if self.savings else text


def usage_of(calls: Iterable[ModelCall]) -> Usage:
    return sum(map(_usage, calls), Usage())


def _usage(call: ModelCall) -> Usage:
    saved, handed_on = int(bool(call.spared)), int(bool(call.handed_on))
    if call.cached:
        return Usage(1, 1, calls_saved=saved, handed_on=handed_on)
    return Usage(1, 0, call.input_tokens or 0, call.output_tokens or 0, call.cost, saved, handed_on)


def dollars(cost: float | None) -> str:
    """A cost as people write it: to the cent from ten cents, and to two significant digits below that."""
    return "cost unknown" if cost is None else exact_dollars(rounded_cost(cost))


def rounded_cost(cost: float) -> float:
    """The amount that `dollars` shows. It is zero only if the cost is."""
    return round(cost, 2) if cost >= 0.1 else float(f"{cost:.2g}")


def exact_dollars(amount: float) -> str:
    """An amount that rounding would misstate, such as a limit that the user set."""
    whole, _, fraction = f"{Decimal(f'{amount:.12g}'):,f}".partition(".")
    return f"${whole}.{fraction:0<2}"
