"""A tree of terms to one function of the state."""

import operator
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any, TypeAlias

from workbench.checks.expressions import members, values
from workbench.checks.expressions.errors import ExpressionError, Fault
from workbench.checks.expressions.members import MISSING
from workbench.checks.expressions.syntax import Term
from workbench.document.errors import nearest

Closure: TypeAlias = Callable[[Any], Any]

ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": Fraction,
    "%": operator.mod,
}
_MATCHES: dict[str, Callable[[Any, Any], bool]] = {
    "==": values.equal,
    "!=": lambda a, b: not values.equal(a, b),
    "in": lambda a, b: values.contains(b, a),
    "not in": lambda a, b: not values.contains(b, a),
}


def condition(term: Term, text: str) -> Callable[[Any], bool]:
    inner = closure(term, text)
    if term.op in ORDERS or term.op in _MATCHES or term.op in ("&&", "||", "!"):
        return inner
    return _unary(term, values.truth, inner)


def closure(term: Term, text: str) -> Closure:
    op, value = term.op, term.value
    if op == "literal":
        return lambda state: value
    if op == "state":
        return lambda state: state
    if op == "name":
        return _name(term)
    if op in ("&&", "||", "!"):
        return _logic(op, [condition(part, text) for part in term.parts])
    if op in _MATCHES:
        a, b = term.parts
        return _binary(term, _MATCHES[op], _side(a, b, text), _side(b, a, text))
    if op == "call":
        owner, *given = term.parts
        takes_names = value in ("contains", "equals")
        arguments = [_side(part, owner, text) if takes_names else closure(part, text) for part in given]
        return _binary(term, lambda a, b: members.call(a, value, b), closure(owner, text), _list(arguments))
    parts = [closure(part, text) for part in term.parts]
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


def _placed(error: Exception, term: Term) -> ExpressionError:
    """A Python object's own properties and methods can raise anything."""
    return ExpressionError(str(error) if isinstance(error, Fault) else f"{type(error).__name__}: {error}", term.column)


def _unary(term: Term, operation: Closure, inner: Closure) -> Closure:
    def run(state: Any) -> Any:
        value = inner(state)
        try:
            return operation(value)
        except Exception as error:
            raise _placed(error, term) from error

    return run


def _binary(term: Term, operation: Callable[[Any, Any], Any], left: Closure, right: Closure) -> Closure:
    def run(state: Any) -> Any:
        a, b = left(state), right(state)
        try:
            return operation(a, b)
        except Exception as error:
            raise _placed(error, term) from error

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
        for test in tests:
            if test(state) is decisive:
                return decisive
        return not decisive

    return run


def _name(term: Term) -> Closure:
    name = term.value
    slowly = _unary(term, lambda state: members.field(state, name), lambda state: state)
    return lambda state: state[name] if type(state) is dict and name in state else slowly(state)


def _side(term: Term, other: Term, text: str) -> Closure:
    """One side of a match. A name in capitals that is no field is a constant, if the other side reads the state."""
    if term.op == "list":
        return _list([_side(part, other, text) for part in term.parts])
    if not term.may_be_constant:
        return closure(term, text)
    name, constant = term.value, values.Constant(term.value)
    read = [each for each in other.walk() if each.op in ("name", "state")]
    anchored = any(not each.may_be_constant for each in read)

    def resolve(state: Any) -> Any:
        if (value := members.find(state, name)) is not MISSING:
            return value
        opposed = anchored or any(members.find(state, each.value) is not MISSING for each in read)
        if opposed and not _is_slip(name, tuple(filter(str.isupper, members.names(state)))):
            return constant
        return members.field(state, name)

    return _unary(term, resolve, lambda state: state)


@lru_cache(maxsize=256)
def _is_slip(name: str, fields: tuple[str, ...]) -> bool:
    return nearest(name, fields, cutoff=0.8) is not None
