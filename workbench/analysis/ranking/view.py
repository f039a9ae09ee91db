"""What a page shows of a ranking: its cases with their outputs, and its plot."""

from collections.abc import Iterator
from typing import NamedTuple

from workbench.analysis.ranking import words
from workbench.analysis.ranking.contenders import Contender
from workbench.analysis.ranking.table import Ranking
from workbench.models.usage import dollars
from workbench.results.descriptions import outcome, part_text, reasons
from workbench.results.intervals import wilson
from workbench.results.records import CaseResult, Evidence
from workbench.runs.store import Store

CASES_SHOWN = 200
TEXT_LENGTH = 4000
PROMPT_LENGTH = 20_000


class ContenderCell(NamedTuple):
    outcome: str
    output: str
    reasons: list[str]


class RankedCase(NamedTuple):
    title: str
    parts: dict[str, str]
    """Its input and what was expected, where it has them."""
    cells: list[ContenderCell]
    """The best contender's first."""


class Point(NamedTuple):
    """A contender on the plot. Each figure is a share of its axis."""

    place: int
    name: str
    cost: float
    rate: float
    interval: tuple[float, float]


class PlotData(NamedTuple):
    points: list[Point]
    ticks: dict[float, str]
    """Along the cost axis."""
    left_out: list[str]
    """The contenders with no known cost."""


def best_first(ranking: Ranking) -> list[Contender]:
    """The contenders in the order of the reports' columns."""
    return [ranking.contenders[at] for at in ranking.outcome.places]


def cases(store: Store, ranking: Ranking, most: int = CASES_SHOWN) -> Iterator[RankedCase]:
    """First those on which the contenders differ."""
    for row in sorted(ranking.rows, key=lambda row: not row.differs)[:most]:
        found = [ranking.read(store, row, at) for at in ranking.outcome.places]
        case = next(filter(None, found))[1].case
        parts = {"Input": part_text(case.shown_input, 2), "Expected": part_text(case.expected, 2)}
        given = {title: text for title, text in parts.items() if text}
        yield RankedCase(words.case_title(ranking, row), given, list(map(_cell, found)))


def _cell(judged: tuple[CaseResult, Evidence] | None) -> ContenderCell:
    if judged is None:
        return ContenderCell(words.status(None), "", [])
    result, evidence = judged
    return ContenderCell(outcome(result), part_text(evidence.output, 2), reasons(result))


def cases_note(ranking: Ranking, most: int = CASES_SHOWN) -> str:
    """How many cases differ, and how many are shown."""
    order = " Those come first." if ranking.differing else ""
    cut = f" Only the first {most:,} cases are shown." if len(ranking.rows) > most else ""
    return words.differences(ranking) + order + cut


def plot(ranking: Ranking) -> PlotData | None:
    """Pass rate against the target's cost. None unless two contenders have a known cost, and one is above zero."""
    placed = list(enumerate(best_first(ranking), 1))
    costs = {place: cost for place, contender in placed if (cost := contender.price_per_thousand) is not None}
    if len(costs) < 2 or not any(costs.values()):
        return None
    top = float(f"{max(costs.values()) * 1.5:.1g}")
    points = [
        Point(place, one.name, costs[place] / top, one.pass_rate or 0, wilson(one.tally.passed, one.tally.done))
        for place, one in placed
        if place in costs
    ]
    ticks = {step / 5: dollars(top * step / 5) for step in range(6)}
    return PlotData(points, ticks, [one.name for place, one in placed if place not in costs])
