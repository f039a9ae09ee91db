"""Checks of one value against another, or against a shape."""

import operator
from collections.abc import Callable
from functools import cached_property
from typing import Annotated, Literal

import msgspec

from workbench.checks.equality import Equality
from workbench.checks.schema import compile_schema
from workbench.document.values import Json, Kind, brief
from workbench.nodes.base import REASON, RESULT, NodeType, Site, Spec, setting
from workbench.nodes.ports import NodeError, Port, Ports

_ORDER = {"less than": operator.lt, "at most": operator.le, "greater than": operator.gt, "at least": operator.ge}


class Compare(NodeType, frozen=True):
    """Compares two values of any depth. The reason lists each field that differs.

    Two texts compare as text, so `7` is not `007`. A text equals a number or Boolean only if it spells exactly that
    value. With a tolerance, or a test of order, texts that spell numbers are read as numbers.
    """

    spec = Spec("compare", "Compare", "Checks", "equal", outputs=(RESULT, REASON))

    test: Annotated[
        Literal["equals", "differs", "less than", "at most", "greater than", "at least"],
        setting("How the actual value must stand to the expected one."),
    ] = "equals"
    expected: Annotated[Json, setting("The expected value, when that input is not wired.")] = msgspec.UNSET
    tolerance: Annotated[float, setting("Numbers this far apart are equal.", ge=0)] = 0.0
    relative_tolerance: Annotated[
        float, setting("Numbers apart by this share of the expected one are equal: 0.01 is 1%.", ge=0)
    ] = 0.0
    ignore_case: Annotated[bool, setting("Upper and lower case are equal.")] = False
    ignore_space: Annotated[bool, setting("Trim texts, and read any run of white space as one space.")] = False
    ignore_extra: Annotated[bool, setting("Allow properties that the expected object does not have.")] = False
    as_text: Annotated[bool, setting("A test of order compares texts by character, as suits ISO dates.")] = False

    @cached_property
    def _equality(self) -> Equality:
        return Equality(self.tolerance, self.relative_tolerance, self.ignore_case, self.ignore_space, self.ignore_extra)

    def ports(self, site: Site) -> Ports:
        kind: Kind = "any" if self.test not in _ORDER else "string" if self.as_text else "number"
        actual = Port("actual", kind, "The value under test.")
        return Ports((actual, Port("expected", kind, "What to compare with.", from_setting=True)), self.spec.outputs)

    def summary(self) -> str:
        return self.test + ("" if self.expected is msgspec.UNSET else f" {brief(self.expected)}")

    def run(self, actual: Json, expected: Json) -> tuple[bool, str]:
        if order := _ORDER.get(self.test):
            close = not self._equality.differences(actual, expected)
            holds = order(expected if close else actual, expected)
            note = ", as they are equal within the tolerance" if close and actual != expected else ""
            return holds, f"{brief(actual)} is {'' if holds else 'not '}{self.test} {brief(expected)}{note}."
        if self.ignore_extra and expected == {}:
            raise NodeError("The expected object is empty and extra properties are allowed, so nothing is compared.")
        differences = self._equality.differences(actual, expected)
        return (self.test == "equals") != bool(differences), differences or "The values are equal."


class JsonSchema(NodeType, frozen=True):
    """Checks a value against a JSON Schema, formats included. References to other documents are never fetched.

    A misspelled keyword, or a format that cannot be checked, is an error.
    """

    spec = Spec(
        "json_schema",
        "JSON Schema",
        "Checks",
        "file-tree-outline",
        (Port("value", doc="The value under test."),),
        (RESULT, REASON),
    )

    schema: Annotated[Json, setting("The schema. Draft 2020-12 unless its $schema names another.", "text")] = (
        msgspec.UNSET
    )

    @cached_property
    def _violations(self) -> Callable[[Json], str]:
        return compile_schema(self.schema)

    def check(self) -> None:
        if not isinstance(self.schema, dict) or not self.schema:
            raise NodeError('Give a schema, such as {"type": "object", "required": ["name"]}.')
        compile_schema(self.schema)

    def summary(self) -> str:
        return "" if self.schema is msgspec.UNSET else brief(self.schema)

    def run(self, value: Json) -> tuple[bool, str]:
        violations = self._violations(value)
        return not violations, violations or "The value fits the schema."
