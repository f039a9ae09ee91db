"""Checks on what an answer took: its time and its price."""

import re
from fractions import Fraction
from typing import Annotated, Literal

from msgspec import UNSET

from workbench.checks.text.units import UNITS
from workbench.document.errors import did_you_mean
from workbench.document.values import Json, brief, kind_of, to_text
from workbench.models.usage import exact_dollars, rounded_cost
from workbench.nodes.base import REASON, RESULT, NodeType, Spec, setting
from workbench.nodes.ports import NodeError, Port

Column = Annotated[str, setting("The metadata key that holds it. Without one, the usual names are tried.")]

_INPUTS = (
    Port("value", doc="The figure, if it is in neither of the other inputs.", required=False),
    Port("target", doc="What the target took.", required=False, part="target"),
    Port("metadata", doc="Read where the output is recorded.", required=False, part="metadata"),
)
_TIME_NAMES = re.compile(r"(?:total )?(?:latency|duration|elapsed(?: time)?|response time)|seconds")
_COST_NAMES = re.compile(r"(?:total )?cost")
# No answer takes this many seconds, and most take more milliseconds.
_LIKELY_MILLISECONDS = 100


class Latency(NodeType, frozen=True):
    """Checks that the answer came in time.

    It reads the target's measured time or, for a recorded output, a metadata key such as `latency` or `latency_ms`.
    A case with no time is an error.
    """

    spec = Spec(
        "latency",
        "Latency",
        "Checks",
        "timer-outline",
        _INPUTS,
        (RESULT, Port("seconds", "number", "The time that it took."), REASON),
        words=("speed", "fast", "slow", "response time", "duration", "seconds"),
    )

    max: Annotated[float, setting("The most seconds allowed.", gt=0)] = 5.0
    column: Column = ""
    unit: Annotated[
        Literal["as named", "seconds", "milliseconds"],
        setting("The unit of a recorded number. As named, it is what the key ends in, or else seconds."),
    ] = "as named"

    def summary(self) -> str:
        return f"at most {self.max:g} s"

    def run(self, value: Json, target: Json, metadata: Json) -> tuple[bool, float, str]:
        if value is UNSET and target is not UNSET and not self.column:
            seconds = _measured(target, "seconds", "A reply from the cache has no time, so run without the cache.")
        else:
            name, written = ("", value) if value is not UNSET else _recorded(metadata, self.column, _TIME_NAMES, "time")
            seconds = self._seconds(name, written)
        if seconds > self.max:
            return False, seconds, f"It took {seconds:g} s; the limit is {self.max:g} s."
        return True, seconds, f"It took {seconds:g} s."

    def _seconds(self, name: str, written: Json) -> float:
        from workbench.checks.text.numbers import number_at

        amount, unit = _amount(written, "time")
        unit = unit or ("" if self.unit == "as named" else self.unit) or _unit_in(name, "time")
        if not unit and (not name or amount >= _LIKELY_MILLISECONDS):
            raise NodeError(f"{brief(written)} could be seconds or milliseconds. Set the unit.")
        size = UNITS[unit or "s"].size
        if size < 1 and isinstance(written, str) and (number := number_at(written.strip(), 0)) and number.other:
            grouped = number.other * size
            if amount * size <= self.max < grouped < _LIKELY_MILLISECONDS:
                raise NodeError(f"{brief(written)} may mean {number.other}, which is over the limit. Give a number.")
        return float(amount * size)


class Cost(NodeType, frozen=True):
    """Checks that the answer cost no more than a limit, in US dollars.

    It reads the target's cost or, for a recorded output, a metadata key such as `cost`.
    A case with no cost is an error.
    """

    spec = Spec(
        "cost",
        "Cost",
        "Checks",
        "currency-usd",
        _INPUTS,
        (RESULT, Port("dollars", "number", "What it cost."), REASON),
        words=("price", "budget", "spend", "cheap", "expensive", "dollars"),
    )

    max: Annotated[float, setting("The most US dollars allowed.", ge=0)] = 0.01
    column: Column = ""

    def summary(self) -> str:
        return f"at most {exact_dollars(self.max)}"

    def run(self, value: Json, target: Json, metadata: Json) -> tuple[bool, float, str]:
        if value is UNSET and target is not UNSET and not self.column:
            dollars = _measured(target, "cost", "Have it report `usage`, or use a model whose price is known.")
        else:
            name, written = (
                ("", value) if value is not UNSET else _recorded(metadata, self.column, _COST_NAMES, "dollars")
            )
            amount, unit = _amount(written, "dollars")
            dollars = float(amount * UNITS[unit or _unit_in(name, "dollars") or "$"].size)
        over = dollars > self.max
        rounded = rounded_cost(dollars)
        # Rounding must not carry the amount across the limit, where the reason would contradict the verdict.
        shown = exact_dollars(rounded if (rounded > self.max) == over else dollars)
        if over:
            return False, dollars, f"It cost {shown}; the limit is {exact_dollars(self.max)}."
        return True, dollars, f"It cost {shown}."


def _measured(target: Json, field: str, advice: str) -> float:
    """A recorded figure never stands in for this one, since it belongs to another output."""
    if not isinstance(target, dict) or kind_of(target.get(field)) != "number":
        raise NodeError(f'The target gave no "{field}". {advice}')
    return float(target[field])


def _recorded(metadata: Json, column: str, usual: re.Pattern[str], kind: str) -> tuple[str, Json]:
    """The key of the metadata that holds the figure, and its value."""
    keys = list(metadata) if isinstance(metadata, dict) else []
    if column:
        if column not in keys:
            raise NodeError(f'The case\'s metadata has no "{column}".{did_you_mean(column, keys)}')
        return column, metadata[column]
    names = [key for key in keys if _is_usual(key, usual, kind) and metadata[key] not in (None, "")]
    if len(names) > 1:
        raise NodeError(f'Both "{names[0]}" and "{names[1]}" could be meant. Name one as the column.')
    if not names:
        what = "latency" if kind == "time" else "cost"
        raise NodeError(f'The case has no {what}. Give it a metadata key "{what}", or name another as the column.')
    return names[0], metadata[names[0]]


def _is_usual(key: str, usual: re.Pattern[str], kind: str) -> bool:
    """Whether it is a usual name, with nothing after it but a unit: `cost_usd`, and not `cost_centre`."""
    words = _words(key)
    while len(words) > 1 and (words[-1] == "in" or (words[-1] in UNITS and UNITS[words[-1]].kind == kind)):
        words.pop()
    return bool(usual.fullmatch(" ".join(words)))


def _words(key: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+|[$€£¥]", key)]


def _unit_in(name: str, kind: str) -> str:
    """The unit that a key ends in, if any."""
    last = "".join(_words(name)[-1:])
    if last in UNITS and UNITS[last].kind != kind:
        raise NodeError(f'"{name}" is in {UNITS[last].kind}, which cannot be read as {kind}.')
    return last if last in UNITS else ""


def _amount(written: Json, kind: str) -> tuple[Fraction, str]:
    """The number, and the unit that is written with it, if any."""
    from workbench.checks.text.numbers import number_at

    text = to_text(written).strip()
    if number := number_at(text, 0):
        unit = number.unit or text[number.end :].strip().lower()
        if number.value >= 0 and (not unit or (unit in UNITS and UNITS[unit].kind == kind)):
            return number.value, unit
    example = "a time, such as 1.8 or 1800 ms" if kind == "time" else "a cost in US dollars, such as 0.002"
    raise NodeError(f"{brief(written)} is not {example}.")
