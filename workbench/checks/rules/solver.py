"""Conditions as z3 formulas, and z3's answers as states."""

import operator
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import count, islice
from typing import Any, Literal, TypeAlias

import z3  # type: ignore[import-untyped]

from workbench.checks.expressions.closures import ORDERS, closure
from workbench.checks.expressions.errors import ExpressionError
from workbench.checks.expressions.members import find
from workbench.checks.expressions.syntax import COMPARISONS, Term
from workbench.checks.expressions.values import as_number, exact, meant
from workbench.document.errors import WorkbenchError
from workbench.document.values import Json

Path: TypeAlias = tuple[str, ...]
Sort: TypeAlias = Literal["a number", "text", "true or false"]

_SUMS = {"+": operator.add, "-": operator.sub}


class Unmodelled(WorkbenchError):
    """A condition that the solver cannot be given."""


class Undecided(WorkbenchError):
    """The solver gave no answer."""


class Solver:
    """A field's sort comes from the sample states, or else from its use. Text is an index into the known words."""

    def __init__(self, conditions: Sequence[Term], samples: Sequence[dict[str, Json]]) -> None:
        # A context serves one thread.
        self._context = z3.Context()
        self._keys = {key for state in samples for key in state}
        self._fields: dict[Path, tuple[Sort, Any]] = {}
        terms = [term for condition in conditions for term in condition.walk()]
        paths = {path for term in terms if (path := self._path(term))}
        self._seen = {path: list(_values(samples, path)) for path in paths}
        self._fractional = {path for path, seen in self._seen.items() if any(map(_is_fraction, seen))}
        self._spread_fractions([term for term in terms if term.op in COMPARISONS])
        texts = [term for term in terms if term.op == "literal" and isinstance(term.value, str)]
        named = [term.value for term in (*filter(self._is_constant, terms), *texts)]
        self._words: list[str] = list(dict.fromkeys(named))
        self._named = len(self._words)
        taken = {word.casefold() for word in self._words}
        spare = (word for number in count(1) if (word := f"other {number}".removesuffix(" 1")) not in taken)
        self._words += islice(spare, len(paths) + 1)
        literals = (term.value for term in terms if term.op == "literal" and type(term.value) in (int, float))
        self._reach = int(max(literals, default=0)) + 1

    def formula(self, term: Term) -> Any:
        if term.op in ("&&", "||", "!"):
            return {"&&": z3.And, "||": z3.Or, "!": z3.Not}[term.op](*map(self.formula, term.parts))
        if term.op not in COMPARISONS:
            return self._value(term, "true or false")
        a, b = term.parts
        if term.op in ORDERS:
            return ORDERS[term.op](self._value(a, "a number"), self._value(b, "a number"))
        if term.op.endswith("in") and not (b.op == "list" and b.parts):
            raise Unmodelled('"in" is modelled only with a list that is written out.')
        found = z3.Or(*(self._equal(a, each) for each in (b.parts if term.op.endswith("in") else [b])))
        return found if term.op in ("==", "in") else z3.Not(found)

    def possible(self, wanted: Sequence[Any], seconds: Callable[[], float]) -> bool:
        return self._satisfied(self._solver(wanted), seconds())

    def example(
        self, wanted: Sequence[Any], unwanted: Sequence[Any], seconds: Callable[[], float]
    ) -> dict[Path, Json] | None:
        """Values that meet the wanted formulas and none of the others. Small ones and named words come first."""
        solver, plain = self._solver([*wanted, *map(z3.Not, unwanted)]), []
        if not self._satisfied(solver, seconds()):
            return None
        for sort, variable in self._fields.values():
            if sort != "true or false":
                plain += [variable < self._named] if sort == "text" else [variable >= 0, variable <= self._reach]
        model = solver.model()
        kept: list[Any] = []
        for wish in plain:
            if self._satisfied(solver, seconds(), *kept, wish):
                model = solver.model()
                kept.append(wish)
        return {path: self._read(sort, model.eval(variable, True)) for path, (sort, variable) in self._fields.items()}

    def assumptions(self) -> list[str]:
        return [
            f"{'.'.join(path)} is {'a whole number' if sort == 'a number' and path not in self._fractional else sort}"
            for path, (sort, _) in self._fields.items()
        ]

    def _solver(self, formulas: Sequence[Any]) -> Any:
        solver = z3.Solver(ctx=self._context)
        solver.add(*formulas)
        for path, (sort, variable) in self._fields.items():
            if sort == "text":
                solver.add(variable >= 0, variable < len(self._words))
            elif sort == "a number" and path not in self._fractional:
                solver.add(variable == z3.ToReal(z3.FreshInt(ctx=self._context)))
        return solver

    def _satisfied(self, solver: Any, seconds: float, *also: Any) -> bool:
        solver.set(timeout=max(1, int(seconds * 1000)))
        if (answer := solver.check(*also)) == z3.unknown:
            raise Undecided("The solver found no answer in time.")
        return bool(answer == z3.sat)

    def _read(self, sort: Sort, value: Any) -> Json:
        if sort != "a number":
            return self._words[value.as_long()] if sort == "text" else z3.is_true(value)
        number: Fraction = value.as_fraction()
        return int(number) if number.denominator == 1 or abs(number) > 2**53 else float(number)

    def _equal(self, a: Term, b: Term) -> Any:
        if self._is_constant(a) or self._is_constant(b):
            name, other = (a, b) if self._is_constant(a) else (b, a)
            if not self._path(other):
                raise Unmodelled(f"{name.value} is not compared with a field.")
            variable, word = self._value(other, "text"), name.value.casefold()
            return z3.Or(*(variable == at for at, each in enumerate(self._words) if each.casefold() == word))
        sort = self._sort(a) or self._sort(b) or "a number"
        return self._value(a, sort) == self._value(b, sort)

    def _sort(self, term: Term) -> Sort | None:
        if path := self._path(term):
            return self._fields[path][0] if path in self._fields else next(map(_sort_of, self._seen[path]), None)
        if term.op == "literal":
            return _sort_of(term.value)
        return "true or false" if term.op in (*COMPARISONS, "&&", "||", "!") else "a number"

    def _value(self, term: Term, sort: Sort) -> Any:
        if term.op == "call" or (term.op in ("index", "list", "field") and not self._path(term)):
            raise Unmodelled("Methods and lists are not modelled.")
        if term.op == "literal" and term.value is None:
            raise Unmodelled("Null is not modelled.")
        if self._is_constant(term):
            raise Unmodelled(f"No state has a field {term.value}.")
        path = self._path(term)
        if (found := self._sort(term)) not in (sort, None):
            raise Unmodelled(f"{'.'.join(path) or 'A value'} is {found}, and is used as {sort}.")
        if path:
            if path not in self._fields:
                make = {"a number": z3.FreshReal, "text": z3.FreshInt, "true or false": z3.FreshBool}[sort]
                self._fields[path] = sort, make(ctx=self._context)
            return self._fields[path][1]
        if term.op != "literal":
            return self._arithmetic(term) if sort == "a number" else self.formula(term)
        if sort == "text":
            return z3.IntVal(self._words.index(term.value), self._context)
        if sort == "a number":
            return z3.RealVal(str(exact(term.value)), self._context)
        return z3.BoolVal(term.value in (True, "true"), self._context)

    def _arithmetic(self, term: Term) -> Any:
        parts = [self._value(part, "a number") for part in term.parts]
        if term.op == "negative":
            return -parts[0]
        a, b = parts
        if term.op in _SUMS:
            return _SUMS[term.op](a, b)
        left, right = map(_fixed, term.parts)
        if term.op == "*" and (left is not None or right is not None):
            return a * b
        if term.op == "*" or not right:
            raise Unmodelled("Multiplying or dividing is modelled only by a fixed number, and never dividing by zero.")
        return a / b if term.op == "/" else a - b * z3.ToReal(z3.ToInt(a / b))

    def _is_constant(self, term: Term) -> bool:
        return term.may_be_constant and term.value not in self._keys

    def _path(self, term: Term) -> Path:
        if term.op == "field" and (outer := self._path(term.parts[0])):
            return *outer, term.value
        return (term.value,) if term.op == "name" and not self._is_constant(term) else ()

    def _spread_fractions(self, comparisons: list[Term]) -> None:
        """A field that is compared with a fraction, or with a field that can be one, can be one too."""
        groups = []
        for comparison in comparisons:
            groups.append(paths := {path for term in comparison.walk() if (path := self._path(term))})
            if any(term.op == "literal" and _is_fraction(term.value) for term in comparison.walk()):
                self._fractional |= paths
        while more := [paths for paths in groups if paths & self._fractional and not paths <= self._fractional]:
            self._fractional.update(*more)


def _fixed(term: Term) -> Any:
    try:
        return exact(closure(term, "")({}))
    except ExpressionError:
        return None


def _values(samples: Sequence[dict[str, Json]], path: Path) -> Iterator[Json]:
    for state in samples:
        value: Json = state
        for name in path:
            value = find(value, name) if isinstance(value, dict) else None
        if isinstance(value := meant(value), str | int | float):
            yield value


def _sort_of(value: Json) -> Sort:
    if isinstance(value, bool) or value in ("true", "false"):
        return "true or false"
    return "text" if as_number(value) is None else "a number"


def _is_fraction(value: Json) -> bool:
    """2.0 is written as one."""
    return isinstance(as_number(value), float)
