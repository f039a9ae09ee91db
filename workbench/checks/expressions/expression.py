"""An expression, compiled once."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from workbench.checks.expressions.closures import Closure, closure, condition
from workbench.checks.expressions.errors import ExpressionError, Fault
from workbench.checks.expressions.members import fixed_method
from workbench.checks.expressions.syntax import Term, parse
from workbench.checks.expressions.values import shown


class Expression:
    """With `data_only`, a method outside the fixed list is refused at once, since data has no others."""

    def __init__(self, text: str, *, data_only: bool = False) -> None:
        self.text, self.term = text, parse(text)
        for term in self.term.walk():
            if data_only and term.op == "call":
                try:
                    fixed_method(term.value, len(term.parts) - 1)
                except Fault as fault:
                    raise ExpressionError(str(fault), term.column) from None
        self._holds = condition(self.term, text)

    def holds(self, state: object) -> bool:
        """The state is a mapping or any object. Raises ExpressionError where the answer is neither true nor false."""
        return self._holds(state)

    def values(self, state: object) -> dict[str, Any]:
        """What it reads from the state, by spelling."""
        found = {}
        for spelling, read in self._reads.items():
            # An enum's name, or a field behind a guard such as `a != null &&`.
            with suppress(ExpressionError):
                found[spelling] = read(state)
        return found

    def evidence(self, state: object) -> str:
        return ", ".join(f"{spelling} = {shown(value)}" for spelling, value in self.values(state).items())

    @cached_property
    def _reads(self) -> dict[str, Closure]:
        return {self.text[term.start : term.end]: closure(term, self.text) for term in _reads(self.term)}


def _reads(term: Term) -> Iterator[Term]:
    if term.op in ("name", "field", "index", "call"):
        yield term
    if term.op not in ("field", "index"):
        for part in term.parts:
            yield from _reads(part)
