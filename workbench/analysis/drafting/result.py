"""A drafted validator, with how it did on labels that it did not learn from."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from workbench.document.case import Case
from workbench.document.model import Graph, Node, Project
from workbench.document.project_data import to_data
from workbench.document.values import Json
from workbench.results.intervals import wilson

HEADINGS = ("Check", "Catches (95%)", "False alarms (95%)", "Errors")
WHOLE = "Whole validator"


class Figures(NamedTuple):
    """Verdicts against labels. An abstention is neither a catch nor a pass, and stays in both totals."""

    catches: int = 0
    failures: int = 0
    """The outputs that are labelled fail."""
    false_alarms: int = 0
    good: int = 0
    """The outputs that are labelled pass."""
    abstentions: int = 0

    @classmethod
    def of(cls, verdicts: Iterable[tuple[str, str]]) -> "Figures":
        """From the label and the status of each case."""
        counts = Counter(verdicts)
        labels = Counter(label for label, _ in counts.elements())
        abstentions = counts["fail", "error"] + counts["pass", "error"]
        return cls(counts["fail", "fail"], labels["fail"], counts["pass", "fail"], labels["pass"], abstentions)

    def cells(self) -> list[str]:
        """Its part of a row under HEADINGS."""
        abstentions = f"{self.abstentions:,} of {self.failures + self.good:,}"
        return [_share(self.catches, self.failures), _share(self.false_alarms, self.good), abstentions]


class DraftedCheck(NamedTuple):
    """A check that was kept, with its cross-validated figures."""

    name: str
    node: Node
    figures: Figures


@dataclass(frozen=True)
class Draft:
    """It is true only if there is a validator. Otherwise `message` says why there is none."""

    message: str
    checks: Sequence[DraftedCheck] = ()
    figures: Figures = field(default_factory=Figures)
    """The whole validator's, cross-validated."""
    uncaught: Sequence[Case] = ()
    """The failures that none of its checks fails."""
    not_tried: Sequence[str] = ()
    """Sentences that say what was left out, and why."""
    models: Mapping[str, str] = field(default_factory=dict)
    """The model of each role that its checks ask."""
    saw_sample: bool = False
    """It learned from labels that are of the random sample, or that may be declared to be."""

    def __bool__(self) -> bool:
        return bool(self.checks)

    @property
    def graph(self) -> Graph:
        """The validator."""
        return Graph({check.name: check.node for check in self.checks})

    def rows(self) -> list[list[str]]:
        """A row under HEADINGS for each check, and one for the whole."""
        return [*([check.name, *check.figures.cells()] for check in self.checks), [WHOLE, *self.figures.cells()]]

    def report(self) -> dict[str, Json]:
        """As plain data, with each check as a project file has it."""
        written = to_data(Project({"": self.graph}))["graphs"][""]["checks"] if self else {}
        return {
            "ok": bool(self),
            "message": self.message,
            **self.figures._asdict(),
            "checks": [{"name": name, "check": written[name], **figures._asdict()} for name, _, figures in self.checks],
            "uncaught": [case.id for case in self.uncaught],
            "not_tried": list(self.not_tried),
        }


def _share(count: int, total: int) -> str:
    if not total:
        return "0 of 0"
    low, high = wilson(count, total)
    return f"{count:,} of {total:,} ({100 * low:.0f}–{high:.0%})"
