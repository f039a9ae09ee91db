"""Ports, and which values they take."""

import re
import sys
from collections.abc import Callable, Collection
from itertools import count
from typing import NamedTuple

import msgspec

from workbench.document.errors import WorkbenchError
from workbench.document.values import (
    KIND_PHRASES,
    Json,
    Kind,
    brief,
    describe,
    kind_of,
    spelled_number,
    spelled_truth,
    to_text,
)


class NodeError(WorkbenchError):
    """A node could not do its work. Checks that depend on it are errors."""


class Port(msgspec.Struct, frozen=True):
    name: str
    kind: Kind = "any"
    doc: str = ""
    also: tuple[Kind, ...] = ()
    """Other kinds that an input takes as they are."""
    required: bool = True
    """An input that is not required gets UNSET when it has no value."""
    from_setting: bool = False
    """When the input is unwired, the setting of the same name supplies it."""
    takes_skipped: bool = False
    """The node runs even if this input is on a branch that was not taken, and gets UNSET for it."""
    if_unwired: str = ""
    """The error to give when a value leaves by this output and nothing takes it."""
    part: str = ""
    """The path into the case that a check reads for this input, where nothing else supplies it."""

    @property
    def phrase(self) -> str:
        return " or ".join(KIND_PHRASES[kind] for kind in (self.kind, *self.also))


class Ports(NamedTuple):
    inputs: tuple[Port, ...] = ()
    outputs: tuple[Port, ...] = ()

    def input(self, name: str) -> Port | None:
        return next((port for port in self.inputs if port.name == name), None)

    def output(self, name: str) -> Port | None:
        """An empty name means the first output."""
        return next((port for port in self.outputs if name in (port.name, "")), None)


def english_number(text: str) -> int | float | None:
    """The number that a text spells, with any point taken for a decimal one."""
    if (number := spelled_number(text)) is not None:
        return number
    from workbench.checks.text.numbers import as_json, read_number

    written = read_number(text)
    # 50% may stand for 50 or for 0.5.
    if written is None or written.unit == "%" or abs(written.value) > sys.float_info.max:
        return None
    return as_json(written.value)


def one_reading(text: str, beside: float | None = None) -> int | float | None:
    """Raises NodeError for a text such as `1.200`, since what takes the number cannot try both of its readings.

    `beside` is the size of what it may be compared with.
    """
    number = english_number(text)
    if number is not None and _MAY_GROUP.search(text):
        from workbench.checks.text.numbers import as_json, in_thousands

        if grouped := in_thousands(text, beside):
            raise NodeError(
                f"{brief(text)} may mean {number} or {as_json(grouped)}. Give it as a number, as Parse JSON does."
            )
    return number


_MAY_GROUP = re.compile(r"\.\d{3}")
_CONVERSIONS: dict[tuple[Kind, Kind], Callable[[Json], Json]] = {
    ("number", "string"): to_text,
    ("string", "number"): one_reading,
    ("string", "boolean"): spelled_truth,
}
FIELD_HINT = " Put a Field node between them to pick one property."


def always_fits(kind: Kind, port: Port) -> bool:
    return port.kind in ("any", kind) or kind in port.also


def may_fit(kind: Kind, port: Port) -> bool:
    return kind == "any" or always_fits(kind, port) or (kind, port.kind) in _CONVERSIONS


def fit(value: Json, port: Port) -> Json:
    """The value as the port takes it. Text becomes a number or a Boolean only where it spells one."""
    kind = kind_of(value)
    if always_fits(kind, port):
        return value
    convert = _CONVERSIONS.get((kind, port.kind))
    if convert and (converted := convert(value)) is not None:
        return converted
    wanted = "true, false, yes or no" if port.kind == "boolean" else port.phrase
    hint = FIELD_HINT if kind == "object" else ""
    raise NodeError(f'"{port.name}" takes {wanted}, but got {describe(value)}.{hint}')


def numbered(model: Port, wired: Collection[str]) -> tuple[Port, ...]:
    """Inputs `in1`, `in2` and so on: those that are wired and one to spare. With none wired, the first is required."""
    suffixes = (name.removeprefix(model.name) for name in wired if name.startswith(model.name))
    used = {int(suffix) for suffix in suffixes if suffix.isdecimal() and len(suffix) < 6}
    spare = next(number for number in count(1) if number not in used)
    return tuple(
        msgspec.structs.replace(model, name=f"{model.name}{number}", required=not used and number == 1)
        for number in sorted(used | {1, 2, spare})
    )
