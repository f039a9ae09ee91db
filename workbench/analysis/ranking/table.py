"""One table of cases by contenders: the variants of a run, or several runs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from threading import Event
from typing import NamedTuple

from workbench.analysis.comparison.reading import Entry, read_evidence
from workbench.analysis.ranking.contenders import Contender, read_contender
from workbench.analysis.ranking.outcome import RankingOutcome, decide
from workbench.document.errors import WorkbenchError
from workbench.document.model import Graph
from workbench.engine.catalog import Catalog
from workbench.engine.reuse import same_nodes
from workbench.results.records import CaseResult, Evidence, Status
from workbench.results.snapshot import Snapshot, SuiteSnapshot
from workbench.runs.identity import pair
from workbench.runs.store import Store, StoredRun


class CaseRow(NamedTuple):
    suite: str
    """Its plain name."""
    case: Entry
    cells: list[Entry | None]
    """By contender. None where it did not have or reach the case."""

    @property
    def differs(self) -> bool:
        """Whether the contenders' statuses differ, or the checks that they did not pass."""
        return len({cell and (cell.status, frozenset(cell.faults)) for cell in self.cells}) > 1

    @property
    def was_edited(self) -> bool:
        """Whether its input or its expectation was not the same in all the runs."""
        return len({(cell.input, cell.expected) for cell in self.cells if cell}) > 1


@dataclass(frozen=True)
class Ranking:
    contenders: list[Contender]
    """In the order of the runs and their variants. `outcome.places` has the best first."""
    rows: list[CaseRow]
    """In the order of the cases."""
    outcome: RankingOutcome
    unlike: list[str]
    """What was not the same for all: any of "validators", "judges" and "numbers of repeats"."""

    @property
    def title(self) -> str:
        suites = ", ".join(dict.fromkeys(name for contender in self.contenders for name in contender.parts))
        runs = dict.fromkeys(contender.run.title for contender in self.contenders)
        return f"{suites}: {', '.join(runs)}"

    @property
    def differing(self) -> list[CaseRow]:
        return [row for row in self.rows if row.differs]

    def read(self, store: Store, row: CaseRow, contender: int) -> tuple[CaseResult, Evidence] | None:
        """What one contender made of one case."""
        cell = row.cells[contender]
        return read_evidence(store, self.contenders[contender].run, cell) if cell else None


def suites_with_variants(snapshot: Snapshot) -> list[str]:
    """The plain names of the suites of which a run has two variants or more."""
    return [name for name in snapshot.project_suites if len(snapshot.variants_of(name)) > 1]


def rank_variants(store: Store, run: StoredRun) -> list[Ranking]:
    """A ranking for each suite of the run that has several variants."""
    return [rank(store, [run], suite) for suite in suites_with_variants(run.snapshot)]


def rank(store: Store, runs: Sequence[StoredRun], suite: str | None = None, stop: Event | None = None) -> Ranking:
    """Each variant of each run is a contender, and so is a run without. `suite` is a plain name to keep to."""
    contenders = []
    if len({run.id for run in runs}) < len(runs):
        raise WorkbenchError("The same run is given twice.")
    for run in runs:
        for variant, suites in _by_variant(run.snapshot, suite).items():
            contenders.append(Contender(_name(run, variant, len(runs) > 1), run, variant))
            read_contender(store, contenders[-1], suites, stop)
    if len(contenders) < 2:
        raise WorkbenchError("A comparison needs two runs, or a run with two variants.")
    rows = list(_rows(contenders))
    shared = [row for row in rows if all(row.cells)]
    columns: list[list[Status]] = [[] for _ in contenders]
    for row in shared:
        for column, cell in zip(columns, filter(None, row.cells), strict=True):
            column.append(cell.status)
    outcome, unlike = decide(columns), _unlike(contenders)
    if any(run.state != "finished" for run in runs):
        outcome = outcome._replace(finding="stopped", rivals=[], cases_needed=None)
    elif unlike and shared:
        outcome = outcome._replace(finding="unlike", rivals=[], cases_needed=None)
    return Ranking(contenders, rows, outcome, unlike)


def _by_variant(snapshot: Snapshot, only: str | None) -> dict[str, list[SuiteSnapshot]]:
    found: dict[str, list[SuiteSnapshot]] = {}
    for suite in snapshot.suites:
        if only in (None, suite.suite):
            found.setdefault(suite.variant, []).append(suite)
    return found


def _name(run: StoredRun, variant: str, among_runs: bool) -> str:
    if variant and among_runs:
        return f"{run.title} / {variant}"
    return variant or run.title


def _rows(contenders: Sequence[Contender]) -> Iterator[CaseRow]:
    for suite in dict.fromkeys(name for contender in contenders for name in contender.parts):
        rows: list[CaseRow] = []
        for column, contender in enumerate(contenders):
            entries = contender.parts[suite].entries if suite in contender.parts else []
            partners = pair([row.case for row in rows], entries)
            for at, entry in enumerate(entries):
                if at not in partners:
                    rows.append(CaseRow(suite, entry, [None] * len(contenders)))
                rows[partners.get(at, -1)].cells[column] = entry
        yield from rows


class _JudgingSetup(NamedTuple):
    graphs: list[Graph]
    models: list[str]
    repeat: int


def _unlike(contenders: Sequence[Contender]) -> list[str]:
    first: dict[str, _JudgingSetup] = {}
    found = set()
    for contender in contenders:
        for name, part in contender.parts.items():
            judging = _judging(contender.run.snapshot, part.suite.validator)
            other = first.setdefault(name, judging)
            if len(judging.graphs) != len(other.graphs) or not all(map(same_nodes, judging.graphs, other.graphs)):
                found.add("validators")
            if judging.models != other.models:
                found.add("judges")
            # A case counts by its worst repeat, so more repeats are a harder test.
            if judging.repeat != other.repeat:
                found.add("numbers of repeats")
    return sorted(found)


def _judging(snapshot: Snapshot, validator: str) -> _JudgingSetup:
    catalog = Catalog(snapshot.graphs)
    graphs = [snapshot.graphs[name] for name in catalog.reached(validator)]
    roles = set(catalog.roles(validator))
    if catalog.runs_held_checks(validator):
        # The cases' own checks asked whichever roles no graph accounts for.
        roles |= snapshot.models.keys() - catalog.roles(*snapshot.graphs)
    models = [snapshot.models.get(role, "") for role in sorted(roles)]
    return _JudgingSetup(graphs, models, snapshot.scope.repeat)
