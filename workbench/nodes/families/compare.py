"""Checks of one value against another, or against a shape."""

import operator
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from math import inf
from typing import Annotated, Literal

import msgspec

from workbench.checks.equality import Equality, NumericEquality, StrictEquality
from workbench.checks.fences import json_in
from workbench.checks.text.verbatim import verbatim_text
from workbench.document.case import part_value
from workbench.document.values import Json, Kind, brief, parse_json, same
from workbench.nodes.base import REASON, RESULT, NodeType, Site, Spec, setting
from workbench.nodes.families.text_checks import Exact
from workbench.nodes.ports import NodeError, Port, Ports, english_number, fit

_ORDER = {"less than": operator.lt, "at most": operator.le, "greater than": operator.gt, "at least": operator.ge}


def _with_decimal_point(written: Json, name: str) -> Json:
    number = english_number(written) if isinstance(written, str) else None
    return fit(written, Port(name, "number")) if number is None else number


def _with_grouping_point(written: Json, number: Json, beside: Json) -> Json:
    """1200 for the text `1.200`. Anything else is the number that it was read as."""
    from workbench.checks.text.numbers import as_json, in_thousands

    grouped = in_thousands(written, beside) if isinstance(written, str) else None
    return as_json(grouped) if grouped else number


def _refuse_same_as_text(actual: Json, expected: Json) -> None:
    is_loosely_equal = Equality(json_text=True, ignore_case=bool in (type(actual), type(expected))).equal
    if isinstance(actual, str) != isinstance(expected, str) and is_loosely_equal(actual, expected):
        raise NodeError(
            f"{brief(actual)} and {brief(expected)} differ only in that one is text. To read the text, set "
            "`json_text` or `ignore_case`. To compare the spelling, set `exact`."
        )


def _verbatim_differences(actual: Json, expected: Json) -> str:
    if not isinstance(expected, dict | list):
        actual, expected = verbatim_text(actual), verbatim_text(expected)
    elif isinstance(actual, str):
        with suppress(ValueError):
            actual = parse_json(actual)
    if same(actual, expected):
        return ""
    return StrictEquality().differences(actual, expected) or "They look the same, but Unicode spells them differently."


class Compare(NodeType, frozen=True):
    """Compares two values of any depth. The reason lists each field that differs.

    Two texts compare as text, so `7` is not `007`, though typographic quotes, hyphens and spaces count as plain ones.
    A text equals a number or Boolean only if it spells just that value, as `6,000` and `$310` do. With a tolerance, or
    a test of order, two texts that spell numbers are read as numbers. Without either, `6,000` against `6000` is an
    error unless `exact` is set. So is an order that depends on whether `1.200` is 1200.
    """

    spec = Spec("compare", "Compare", "Checks", "equal", outputs=(RESULT, REASON))

    test: Annotated[
        Literal["equals", "differs", "one of", "less than", "at most", "greater than", "at least"],
        setting("How the actual value must stand to the expected one, which is a list for `one of`."),
    ] = "equals"
    expected: Annotated[Json, setting("The expected value, when that input is not wired.")] = msgspec.UNSET
    tolerance: Annotated[float, setting("Numbers this far apart are equal.", ge=0)] = 0.0
    relative_tolerance: Annotated[
        float, setting("Numbers apart by this share of the expected one are equal: 0.01 is 1%.", ge=0)
    ] = 0.0
    ignore_case: Annotated[bool, setting("Upper and lower case are equal.")] = False
    ignore_space: Annotated[bool, setting("Trim texts, and read any run of white space as one space.")] = False
    ignore_extra: Annotated[bool, setting("Allow properties that the expected object does not have.")] = False
    any_order: Annotated[bool, setting("Lists may hold their items in any order.")] = False
    json_text: Annotated[bool, setting("A text that holds a JSON object or list is compared as that value.")] = False
    exact: Exact = False
    as_text: Annotated[bool, setting("A test of order compares texts by character, as suits ISO dates.")] = False
    decimal_point: Annotated[bool, setting("In a test of order, the text 1.200 is 1.2 and never 1200.")] = False
    verbatim: Annotated[
        bool,
        setting("Equal means the same characters or, where an object or list is expected, the same strict JSON."),
    ] = False

    def check(self) -> None:
        if self.verbatim and (self._equality != Equality(exact=self.exact) or self.test in _ORDER):
            raise NodeError("`verbatim` allows no difference, so it cannot go with a tolerance, an order or the like.")

    @cached_property
    def _equality(self) -> Equality:
        return Equality(**{option: getattr(self, option) for option in Equality.__struct_fields__})

    def ports(self, site: Site) -> Ports:
        kind: Kind = "any"
        if self.test in _ORDER:
            kind = "string" if self.as_text else "number"
        actual = Port("actual", kind, "The value under test.")
        expected = Port(
            "expected", "list" if self.test == "one of" else kind, "What to compare with.", from_setting=True
        )
        if kind == "number":
            # A text arrives as it was written, since it may have two readings.
            actual, expected = (msgspec.structs.replace(port, also=("string",)) for port in (actual, expected))
        return Ports((actual, expected), self.spec.outputs)

    def summary(self) -> str:
        return self.test + ("" if self.expected is msgspec.UNSET else f" {brief(self.expected)}")

    def run(self, actual: Json, expected: Json) -> tuple[bool, str]:
        if type(actual) is str and actual == expected and self.test == "equals":
            return True, "The values are equal."
        if self.test in _ORDER:
            return self._in_order(actual, expected) if self.as_text else self._numbers_in_order(actual, expected)
        if self.test == "one of":
            return self._among(actual, expected)
        differences = self._differences(actual, expected)
        if differences:
            self._refuse_respelling(actual, expected)
        if differences and self.test == "differs" and not (self.exact or self.verbatim):
            _refuse_same_as_text(actual, expected)
        return (self.test == "equals") != bool(differences), differences or "The values are equal."

    def _differences(self, actual: Json, expected: Json) -> str:
        if self.verbatim:
            return _verbatim_differences(actual, expected)
        if self.ignore_extra and expected == {}:
            raise NodeError("The expected object is empty and extra properties are allowed, so nothing is compared.")
        return self._equality.differences(actual, expected)

    def _among(self, actual: Json, options: list[Json]) -> tuple[bool, str]:
        if not options:
            raise NodeError("The list of expected values is empty, so nothing is compared.")
        holds = any(not self._differences(actual, option) for option in options)
        for option in () if holds else options:
            self._refuse_respelling(actual, option)
        return holds, f"{brief(actual)} is {'' if holds else 'not '}one of {brief(options, 200)}."

    @cached_property
    def _numeric_equality(self) -> Equality:
        return NumericEquality(**msgspec.structs.asdict(self._equality))

    def _refuse_respelling(self, actual: Json, expected: Json) -> None:
        if not (self.exact or self.verbatim) and self._numeric_equality.equal(actual, expected):
            raise NodeError(
                f"{brief(actual)} and {brief(expected)} differ as text, but are equal as numbers. To compare numbers, "
                "give a tolerance, or expect a number. To compare the spelling, set `exact`."
            )

    def _numbers_in_order(self, actual: Json, expected: Json) -> tuple[bool, str]:
        a, b = _with_decimal_point(actual, "actual"), _with_decimal_point(expected, "expected")
        if type(actual) is type(expected) is str:
            from workbench.checks.text.numbers import differ_in_currency

            if differ_in_currency(actual, expected):
                raise NodeError(f"{brief(actual)} and {brief(expected)} are in different currencies.")
        holds, reason = self._in_order(a, b)
        if not self.decimal_point and str in (type(actual), type(expected)):
            grouped = _with_grouping_point(actual, a, b), _with_grouping_point(expected, b, a)
            if grouped[0] != a or grouped[1] != b:
                # One text in doubt puts the other in doubt, since the two may be written alike.
                grouped = _with_grouping_point(actual, a, inf), _with_grouping_point(expected, b, inf)
            if self._in_order(*grouped)[0] != holds:
                text, other = (actual, grouped[0]) if grouped[0] != a else (expected, grouped[1])
                raise NodeError(
                    f"{brief(text)} may mean {other}, which gives another verdict. Give it as a number, or set "
                    "`decimal_point` if its point is a decimal one."
                )
        return holds, reason

    def _in_order(self, actual: Json, expected: Json) -> tuple[bool, str]:
        if self.as_text:
            actual, expected = self._equality.normal(actual), self._equality.normal(expected)
        close = self._equality.equal(actual, expected)
        holds = _ORDER[self.test](expected if close else actual, expected)
        note = ", as they are equal within the tolerance" if close and actual != expected else ""
        return holds, f"{brief(actual)} is {'' if holds else 'not '}{self.test} {brief(expected)}{note}."


class JsonSchema(NodeType, frozen=True):
    """Checks a value against a JSON Schema, formats included. References to other documents are never fetched.

    A misspelled keyword, one that the schema's draft ignores, or a format that cannot be checked, is an error. So is a
    value that takes over a second.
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
    json_text: Annotated[bool, setting("Read a text as the JSON that it holds, whole or in one fenced block.")] = False

    @cached_property
    def _violations(self) -> Callable[[Json], str]:
        from workbench.checks.schema import compile_schema

        return compile_schema(self.schema)

    def check(self) -> None:
        if not isinstance(self.schema, dict) or not self.schema:
            raise NodeError('Give a schema, such as {"type": "object", "required": ["name"]}.')
        _ = self._violations
        from workbench.checks.schema import refuse_idle_keywords

        refuse_idle_keywords(self.schema)

    def keeps_wrapper(self, port: Port) -> bool:
        return any("value" in self.schema.get(keyword, ()) for keyword in ("properties", "required"))

    def summary(self) -> str:
        return "" if self.schema is msgspec.UNSET else brief(self.schema)

    def run(self, value: Json) -> tuple[bool, str]:
        if self.json_text and isinstance(text := part_value(value), str):
            value = json_in(text)
        violations = self._violations(value)
        return not violations, violations or "The value fits the schema."
