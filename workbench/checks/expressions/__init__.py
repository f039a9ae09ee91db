"""A small language of conditions on data and Python objects. See docs/reference/expressions.md."""

from workbench.checks.expressions.errors import ExpressionError
from workbench.checks.expressions.expression import Expression
from workbench.checks.expressions.states import read_states

__all__ = ["Expression", "ExpressionError", "read_states"]
