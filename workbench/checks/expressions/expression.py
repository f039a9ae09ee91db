"""An expression, compiled once."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from workbench.checks.expressions.closures import Closure, closure, condition, quantity
from workbench.checks.expressions.errors import ExpressionError, Fault, NoPreviousError, TwoReadingsError
from workbench.checks.expressions.members import fixed_method
from workbench.checks.expressions.presence import presence_checks
from workbench.checks.expressions.spelled import supposing_mark
from workbench.checks.expressions.syntax import SyntaxNode, parse
from workbench.checks.expressions.values import shown


class Expression:
    """With `data_only`, a method outside the fixed list is refused at once, since data has no others."""

    def __init__(
        self, text: str, *, data_only: bool = False, rewrite: Callable[[SyntaxNode], SyntaxNode] | None = None
    ) -> None:
        self.text, self.term = text, parse(text)
        if rewrite:
            self.term = rewrite(self.term)
        if data_only:
            for term in self.term.walk():
                _refuse_mistake(term)
        self._holds = condition(self.term, text)
        self._presence_checks = presence_checks(self.term, text)

    def holds(self, state: object) -> bool:
        """The state is a mapping or any object. Raises ExpressionError where the answer is neither true nor false."""
        try:
            holds = self._holds(state)
        except NoPreviousError:
            self._require_fields(state)
            raise
        except TwoReadingsError:
            holds = self._holds_with_mark(state, ".")
            if holds != self._holds_with_mark(state, ","):
                raise
        if self._presence_checks:
            self._require_fields(state)
        return holds

    def _holds_with_mark(self, state: object, mark: str) -> bool:
        with supposing_mark(mark):
            return self._holds(state)

    def _require_fields(self, state: object) -> None:
        for check in self._presence_checks:
            check(state)

    def number(self, state: object) -> float:
        """Its value as a score. Raises ExpressionError where that is not a finite number."""
        return self._number(state)

    @cached_property
    def _number(self) -> Callable[[object], float]:
        return quantity(self.term, self.text)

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


def _refuse_mistake(term: SyntaxNode) -> None:
    if term.op == "call":
        try:
            fixed_method(term.value, len(term.parts) - 1)
        except Fault as fault:
            raise ExpressionError(str(fault), term.column) from None
    between_literals = term.op in ("==", "!=") and all(part.op == "literal" for part in term.parts)
    if between_literals and isinstance(term.parts[0].value, str):
        cause = "Neither side reads the state. Write a field's name without quotes, or in backticks."
        raise ExpressionError(cause, term.column)


def _reads(term: SyntaxNode) -> Iterator[SyntaxNode]:
    if term.op == "constant":
        yield term._replace(op="name")
    if term.op in ("name", "field", "index", "call", "has"):
        yield term
    if term.op not in ("field", "index"):
        for part in term.parts:
            yield from _reads(part)
