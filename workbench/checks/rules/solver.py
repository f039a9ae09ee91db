"""Conditions as z3 formulas, and z3's answers as states."""

import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from itertools import count, islice
from typing import Any, Literal, TypeAlias

import z3  # type: ignore[import-untyped]

from workbench.checks.expressions.closures import ORDERS, closure
from workbench.checks.expressions.errors import ExpressionError, Fault
from workbench.checks.expressions.members import find
from workbench.checks.expressions.syntax import COMPARISONS, SyntaxNode
from workbench.checks.expressions.values import Number, as_number, exact, meant
from workbench.checks.text.normal import folded, plain
from workbench.document.errors import WorkbenchError
from workbench.document.values import Json

Path: TypeAlias = tuple[str, ...]
Sort: TypeAlias = Literal["a number", "text", "true or false"]

_SUMS = {"+": operator.add, "-": operator.sub}


class Unmodelled(WorkbenchError):
    """A condition that the solver cannot be given."""


class Unsolved(WorkbenchError):
    """The solver gave no answer."""


class Solver:
    """A field's sort comes from the sample states, or else from its use. Text is an index into the known words."""

    def __init__(self, conditions: Sequence[SyntaxNode], samples: Sequence[dict[str, Json]]) -> None:
        # A context serves one thread.
        self._context = z3.Context()
        self._solver = z3.SimpleSolver(ctx=self._context)
        self._wishes: list[Any] = []
        self._keys = {key for state in samples for key in state}
        self._fields: dict[Path, tuple[Sort, Any]] = {}
        terms = [term for condition in conditions for term in condition.walk()]
        paths = {path for term in terms if (path := self._path(term))}
        self._seen = {path: list(_values(samples, path)) for path in paths}
        self._fractional = {path for path, seen in self._seen.items() if any(map(_is_fraction, seen))}
        self._spread_fractions([term for term in terms if term.op in COMPARISONS])
        texts = [term for term in terms if term.op == "literal" and isinstance(term.value, str)]
        named = [plain(term.value) for term in (*filter(self._is_constant, terms), *texts)]
        self._words: list[str] = list(dict.fromkeys(named))
        self._named = len(self._words)
        taken = {folded(word) for word in self._words}
        spare = (word for number in count(1) if (word := f"other {number}".removesuffix(" 1")) not in taken)
        self._words += islice(spare, len(paths) + 1)
        literals = (term.value for term in terms if term.op == "literal" and type(term.value) in (int, float))
        self._reach = int(max(literals, default=0)) + 1

    def formula(self, term: SyntaxNode) -> Any:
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

    def not_all_of(self, formulas: Sequence[Any]) -> Any:
        return z3.Not(self._joined(z3.Z3_mk_and, formulas))

    def any_of(self, formulas: Sequence[Any]) -> Any:
        return self._joined(z3.Z3_mk_or, formulas)

    def _joined(self, join: Callable[..., Any], formulas: Sequence[Any]) -> Any:
        """z3.And and z3.Or check each argument's sort in Python, which for many rules takes longer than solving."""
        parts = (z3.Ast * len(formulas))(*(formula.as_ast() for formula in formulas))
        return z3.BoolRef(join(self._context.ref(), len(formulas), parts), self._context)

    @contextmanager
    def assuming(self, *formulas: Any) -> Iterator[None]:
        """Within it, only states that meet these and all that `require` adds are considered."""
        self._solver.push()
        self._solver.add(*formulas)
        try:
            yield
        finally:
            self._solver.pop()

    def require(self, formula: Any) -> None:
        self._solver.add(formula)

    def possible(self, seconds: Callable[[], float], *wanted: Any) -> bool:
        self._solver.set(timeout=max(1, int(seconds() * 1000)))
        if (answer := self._solver.check(*wanted)) == z3.unknown:
            raise Unsolved("The solver found no answer in time.")
        return bool(answer == z3.sat)

    def example(self, seconds: Callable[[], float], *wanted: Any) -> dict[Path, Json] | None:
        """Values that meet the formulas. Small ones and named words come first."""
        if self.possible(seconds, *wanted, *self._wishes):
            model = self._solver.model()
        elif self.possible(seconds, *wanted):
            model = self._solver.model()
            kept: list[Any] = []
            for wish in self._wishes:
                if self.possible(seconds, *wanted, *kept, wish):
                    model = self._solver.model()
                    kept.append(wish)
        else:
            return None
        return {path: self._read(sort, model.eval(variable, True)) for path, (sort, variable) in self._fields.items()}

    def orders_numbers(self, term: SyntaxNode) -> bool:
        """Whether both sides of a comparison are numbers."""
        return all(not self._is_constant(side) and self._sort(side) == "a number" for side in term.parts)

    def assumptions(self) -> list[str]:
        return [
            f"{'.'.join(path)} is {'a whole number' if sort == 'a number' and path not in self._fractional else sort}"
            for path, (sort, _) in self._fields.items()
        ]

    def _declare(self, path: Path, sort: Sort) -> None:
        variable: Any
        if sort == "text":
            variable = z3.FreshInt(ctx=self._context)
            self._solver.add(variable >= 0, variable < len(self._words))
            self._wishes.append(variable < self._named)
        elif sort == "a number":
            whole = path not in self._fractional
            variable = z3.ToReal(z3.FreshInt(ctx=self._context)) if whole else z3.FreshReal(ctx=self._context)
            self._wishes += [variable >= 0, variable <= self._reach]
        else:
            variable = z3.FreshBool(ctx=self._context)
        self._fields[path] = sort, variable

    def _read(self, sort: Sort, value: Any) -> Json:
        if sort != "a number":
            return self._words[value.as_long()] if sort == "text" else z3.is_true(value)
        number: Fraction = value.as_fraction()
        return int(number) if number.denominator == 1 or abs(number) > 2**53 else float(number)

    def _equal(self, a: SyntaxNode, b: SyntaxNode) -> Any:
        if self._is_constant(a) or self._is_constant(b):
            name, other = (a, b) if self._is_constant(a) else (b, a)
            if not self._path(other):
                raise Unmodelled(f"{name.value} is not compared with a field.")
            variable, word = self._value(other, "text"), folded(name.value)
            return z3.Or(*(variable == at for at, each in enumerate(self._words) if folded(each) == word))
        sort = self._sort(a) or self._sort(b) or "a number"
        return self._value(a, sort) == self._value(b, sort)

    def _sort(self, term: SyntaxNode) -> Sort | None:
        if path := self._path(term):
            return self._fields[path][0] if path in self._fields else next(map(_sort_of, self._seen[path]), None)
        if term.op == "literal":
            return _sort_of(term.value)
        return "true or false" if term.op in (*COMPARISONS, "&&", "||", "!") else "a number"

    def _value(self, term: SyntaxNode, sort: Sort) -> Any:
        if term.op in ("call", "has") or (term.op in ("index", "list", "field") and not self._path(term)):
            raise Unmodelled("Methods, has() and lists are not modelled.")
        if term.op == "literal" and term.value is None:
            raise Unmodelled("Null is not modelled.")
        if self._is_constant(term):
            raise Unmodelled(f"No state has a field {term.value}.")
        path = self._path(term)
        if (found := self._sort(term)) not in (sort, None):
            raise Unmodelled(f"{'.'.join(path) or 'A value'} is {found}, and is used as {sort}.")
        if path:
            if path not in self._fields:
                self._declare(path, sort)
            return self._fields[path][1]
        if term.op != "literal":
            return self._arithmetic(term) if sort == "a number" else self.formula(term)
        if sort == "text":
            return z3.IntVal(self._words.index(plain(term.value)), self._context)
        if sort == "a number":
            return z3.RealVal(str(exact(term.value)), self._context)
        return z3.BoolVal(term.value in (True, "true"), self._context)

    def _arithmetic(self, term: SyntaxNode) -> Any:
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

    def _is_constant(self, term: SyntaxNode) -> bool:
        return term.may_be_constant and term.value not in self._keys

    def _path(self, term: SyntaxNode) -> Path:
        if term.op == "field" and (outer := self._path(term.parts[0])):
            return *outer, term.value
        return (term.value,) if term.op in ("name", "constant") and not self._is_constant(term) else ()

    def _spread_fractions(self, comparisons: list[SyntaxNode]) -> None:
        """A field that is compared with a fraction, or with a field that can be one, can be one too."""
        groups = []
        for comparison in comparisons:
            groups.append(paths := {path for term in comparison.walk() if (path := self._path(term))})
            if any(term.op == "literal" and _is_fraction(term.value) for term in comparison.walk()):
                self._fractional |= paths
        while more := [paths for paths in groups if paths & self._fractional and not paths <= self._fractional]:
            self._fractional.update(*more)


def _fixed(term: SyntaxNode) -> Any:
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
    return "text" if _number(value) is None else "a number"


def _is_fraction(value: Json) -> bool:
    """2.0 is written as one."""
    return isinstance(_number(value), float)


def _number(value: Json) -> Number | None:
    try:
        return as_number(value)
    except Fault:
        # It has two readings, such as 1,200, and either may have a fraction.
        return 0.5
