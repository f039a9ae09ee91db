"""The region around a state that no rule covers, so that the next gap can be looked for outside it."""

from collections.abc import Callable
from typing import Any, NamedTuple

from workbench.checks.expressions.closures import condition
from workbench.checks.expressions.states import State
from workbench.checks.expressions.syntax import SyntaxNode
from workbench.checks.rules.solver import Solver


class _Possibility(NamedTuple):
    """One way for a comparison to come out."""

    applies: Callable[[State], bool]
    truth: bool
    formula: Any


class Regions:
    """A region is all the states in which the conditions are false for the same reasons."""

    def __init__(self, solver: Solver, conditions: list[SyntaxNode]) -> None:
        self._solver, self._conditions = solver, [_without_lists(term) for term in conditions]
        self._outcomes: dict[int, list[_Possibility]] = {}

    def around(self, state: State) -> list[Any]:
        """Formulas that hold in this state, and that together make every condition false."""
        return [formula for term in self._conditions for formula in self._reasons(term, state)[1]]

    def _reasons(self, term: SyntaxNode, state: State) -> tuple[bool, list[Any]]:
        """Whether the term holds, and the formulas that settle it."""
        if term.op == "!":
            truth, reasons = self._reasons(term.parts[0], state)
            return not truth, reasons
        if term.op in ("&&", "||"):
            decisive, gathered = term.op == "||", []
            for part in term.parts:
                truth, reasons = self._reasons(part, state)
                if truth is decisive:
                    return truth, reasons
                gathered += reasons
            return not decisive, gathered
        if id(term) not in self._outcomes:
            self._outcomes[id(term)] = self._outcomes_of(term)
        outcome = next(outcome for outcome in self._outcomes[id(term)] if outcome.applies(state))
        return outcome.truth, [outcome.formula]

    def _outcomes_of(self, term: SyntaxNode) -> list[_Possibility]:
        """Two numbers can differ in two ways, and each is a gap of its own."""
        if term.op in ("==", "!=") and self._solver.orders_numbers(term):
            ways = [(term._replace(op=op), (op == "==") == (term.op == "==")) for op in ("<", ">", "==")]
        else:
            ways = [(term, True), (term._replace(op="!", parts=(term,)), False)]
        return [_Possibility(condition(way, ""), truth, self._solver.formula(way)) for way, truth in ways]


def _without_lists(term: SyntaxNode) -> SyntaxNode:
    """`n in [1, 5]` as `n == 1 || n == 5`, which has a gap between the two."""
    if term.op in ("&&", "||", "!"):
        return term._replace(parts=tuple(map(_without_lists, term.parts)))
    if term.op not in ("in", "not in"):
        return term
    item, listed = term.parts
    either = term._replace(op="||", parts=tuple(term._replace(op="==", parts=(item, each)) for each in listed.parts))
    return either if term.op == "in" else term._replace(op="!", parts=(either,))
