"""Why an expression has no value."""

from workbench.document.errors import WorkbenchError


class ExpressionError(WorkbenchError):
    def __init__(self, cause: str, column: int) -> None:
        """Columns count from 1."""
        super().__init__(cause, column)
        self.cause, self.column = cause, column

    def __str__(self) -> str:
        return f"Column {self.column}: {self.cause}"


class NoPreviousError(ExpressionError):
    """The answer depends on the step before, and this is the first."""


class Fault(WorkbenchError):
    """An operation could not be done. Whoever asked for it adds the place."""


class TwoReadings(Fault):
    """A text such as `1.200` is one number or another, depending on its decimal mark."""


class TwoReadingsError(ExpressionError):
    """That fault, with its place."""
