"""A tree of terms to one function of the state."""

import operator
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any, TypeAlias

from workbench.checks.expressions import constants, members, values
from workbench.checks.expressions.errors import ExpressionError, Fault, NoPreviousError, TwoReadings, TwoReadingsError
from workbench.checks.expressions.members import MISSING
from workbench.checks.expressions.syntax import SyntaxNode

Closure: TypeAlias = Callable[[Any], Any]

ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": Fraction,
    "%": operator.mod,
}


def _differs(a: Any, b: Any) -> bool:
    if values.equal(a, b):
        return False
    constants.refuse_mistyped_value(a, b)
    return True


def _is_outside(item: Any, holder: Any) -> bool:
    if values.contains(holder, item):
        return False
    for each in holder if isinstance(holder, list) else ():
        constants.refuse_mistyped_value(item, each)
    return True


_MATCHES: dict[str, Callable[[Any, Any], bool]] = {
    "==": values.equal,
    "!=": _differs,
    "in": lambda a, b: values.contains(b, a),
    "not in": _is_outside,
}


def condition(term: SyntaxNode, text: str) -> Callable[[Any], bool]:
    inner = closure(term, text)
    return inner if is_condition(term) else _unary(term, values.truth, inner)


def quantity(term: SyntaxNode, text: str) -> Callable[[Any], float]:
    """The term as a number, by the same rules as an operand of arithmetic."""
    return _unary(term, lambda value: float(values.exact(value)), closure(term, text))


def is_condition(term: SyntaxNode) -> bool:
    """Whether it gives true or false in every state."""
    return term.op in ORDERS or term.op in _MATCHES or term.op in ("&&", "||", "!", "has")


def is_arithmetic(term: SyntaxNode) -> bool:
    """Whether it is a sum, a product or the like, and so never true or false."""
    return term.op in _ARITHMETIC or term.op == "negative"


def closure(term: SyntaxNode, text: str) -> Closure:
    op, value = term.op, term.value
    if op == "literal":
        return lambda state: value
    if op == "state":
        return lambda state: state
    if op == "name":
        return _name(term)
    if op == "constant":
        return _constant(term, text)
    if op == "has":
        return _has(term.parts[0], text)
    if op in ("&&", "||", "!"):
        return _logic(op, [condition(part, text) for part in term.parts])
    parts = [closure(part, text) for part in term.parts]
    if op in ("field", "index", "call") and term.parts[0].path == (members.PREVIOUS,):
        parts[0] = _previous(term.parts[0], parts[0])
    if op in _MATCHES:
        return _binary(term, _MATCHES[op], *parts)
    if op == "call":
        return _binary(term, lambda owner, given: members.call(owner, value, given), parts[0], _list(parts[1:]))
    if op == "list":
        return _list(parts)
    if op == "field":
        place = f'"{text[term.parts[0].start : term.parts[0].end]}"'
        return _unary(term, lambda holder: members.field(holder, value, place), *parts)
    if op == "negative":
        return _unary(term, lambda number: -values.exact(number), *parts)
    if op in ORDERS:
        return _binary(term, _order(ORDERS[op]), *parts)
    return _binary(term, members.item if op == "index" else partial(values.calculate, _ARITHMETIC[op]), *parts)


def placed(error: Exception, term: SyntaxNode) -> ExpressionError:
    """A Python object's own properties and methods can raise anything."""
    if isinstance(error, ExpressionError):
        return type(error)(error.cause, error.column)
    if isinstance(error, TwoReadings):
        return TwoReadingsError(str(error), term.column)
    return ExpressionError(str(error) if isinstance(error, Fault) else f"{type(error).__name__}: {error}", term.column)


def _unary(term: SyntaxNode, operation: Closure, inner: Closure) -> Closure:
    def run(state: Any) -> Any:
        value = inner(state)
        try:
            return operation(value)
        except Exception as error:
            raise placed(error, term) from error

    return run


def _binary(term: SyntaxNode, operation: Callable[[Any, Any], Any], left: Closure, right: Closure) -> Closure:
    def run(state: Any) -> Any:
        a, b = left(state), right(state)
        try:
            return operation(a, b)
        except Exception as error:
            raise placed(error, term) from error

    return run


def _order(test: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda a, b: test(a, b) if type(a) is int and type(b) is int else test(*values.ordered(a, b))


def _list(items: list[Closure]) -> Closure:
    return lambda state: [item(state) for item in items]


def _logic(op: str, tests: list[Callable[[Any], bool]]) -> Closure:
    if op == "!":
        (only,) = tests
        return lambda state: not only(state)
    decisive = op == "||"

    def run(state: Any) -> bool:
        undecided = None
        for test in tests:
            try:
                if test(state) is decisive:
                    return decisive
            except NoPreviousError as error:
                # The other sides may still settle it at the first step.
                undecided = error
        if undecided:
            raise undecided
        return not decisive

    return run


def _previous(term: SyntaxNode, read: Closure) -> Closure:
    def run(state: Any) -> Any:
        if members.is_first(state):
            raise NoPreviousError("No step comes before this one.", term.column)
        return read(state)

    return run


def _name(term: SyntaxNode) -> Closure:
    name = term.value
    slowly = _unary(term, lambda state: members.field(state, name), lambda state: state)
    return lambda state: state[name] if type(state) is dict and name in state else slowly(state)


def _has(term: SyntaxNode, text: str) -> Closure:
    """Whether a field is there. It is not if anything on the way to it is absent or null."""
    if not term.parts:
        return _unary(term, lambda state: constants.has_field(state, term.value), lambda state: state)
    owner = term.parts[0]
    read_owner = closure(owner, text)
    has_owner = _has(owner, text) if owner.op in ("name", "field", "index") else lambda state: True
    read_key = closure(term.parts[1], text) if term.op == "index" else lambda state: term.value
    in_owner = _binary(term, constants.has_field, read_owner, read_key)
    return lambda state: has_owner(state) and in_owner(state)


def _constant(term: SyntaxNode, text: str) -> Closure:
    """A name in capitals that is no field is an enum's name, if the other side of its match reads the state."""
    assert term.opposite
    name, constant = term.value, values.Constant(term.value)
    read = [each for each in term.opposite.walk() if each.op in ("name", "constant", "state")]
    anchored = any(not each.may_be_constant for each in read)
    opposed = {each.value for each in read}
    opposite = term.opposite

    def other_side(state: Any) -> Any:
        # Compiled only when it is needed, or nested matches would double the work at each level.
        return closure(opposite, text)(state)

    def resolve(state: Any) -> Any:
        if (value := members.find(state, name)) is not MISSING:
            return value
        if not anchored and all(members.find(state, each) is MISSING for each in opposed):
            return members.field(state, name)
        constants.refuse_mistyped_field(name, state, opposed, other_side)
        return constant

    return _unary(term, resolve, lambda state: state)
