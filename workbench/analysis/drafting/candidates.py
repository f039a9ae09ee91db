"""The checks that a draft may keep, and their verdicts on the labelled cases."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import ceil
from typing import NamedTuple

from workbench.analysis.measuring import Measurer
from workbench.document.case import Case
from workbench.document.edits import free_name
from workbench.document.model import FIRST_INPUT, Check, Graph, Node, Project, Suite
from workbench.document.values import Json, to_json
from workbench.results.records import Evidence, Status
from workbench.runs.job import prepare
from workbench.runs.options import Options
from workbench.runs.spool import Spool

OUTPUT = "output"
JUDGE = "judge"
_TRIAL = "candidates"
_LABEL_NOISE = 0.05

# A candidate's `tries`: roughly how many others could have fitted the labels as well by luck.
PLAIN_FAULT = 1
READY_MADE = 4
CLOSE_FIT = 20


class Candidate(NamedTuple):
    """A check that might be kept. Those of one name are versions of one check."""

    name: str
    node: Node
    tries: int = READY_MADE

    @property
    def key(self) -> str:
        """Equal for candidates that give the same verdicts."""
        return to_json([self.node.type, dict(self.node.settings), repr(self.node.check)])


def check(type_name: str, path: str = OUTPUT, *, negated: bool = False, **settings: Json) -> Node:
    """A one-line check of what stands at the path."""
    sources = {} if path == OUTPUT else {FIRST_INPUT: path}
    return Node(type_name, settings, check=Check(sources, negated))


def named(path: str, name: str) -> str:
    """A check's name, led by the field that it reads. A name holds no dot."""
    field = path.removeprefix(OUTPUT).replace(".", " ")
    return " ".join("".join(filter(str.isprintable, f"{field} {name}")).split())


def spare(good: int) -> int:
    """How many of the good outputs may be mislabelled."""
    return ceil(good * _LABEL_NOISE)


class Bench:
    """Runs candidates on labelled cases through the engine, each once. A case is known by its place in `cases`."""

    def __init__(self, cases: Sequence[Case], project: Project, options: Options, measurer: Measurer) -> None:
        """`project` gives the judge, and the folder of the cache."""
        self.cases = cases
        self.models = options.models(project)
        """Shared by all the runs that ask a model, so that one spending limit covers them."""
        self.last_error = ""
        self._project, self._options, self._measurer = project, options, measurer
        self._statuses: dict[str, dict[int, Status]] = {}

    def labelled(self, label: str, places: Iterable[int]) -> list[int]:
        """Those of the places whose case has this label."""
        return [place for place in places if self.cases[place].label == label]

    def statuses(self, candidate: Candidate) -> dict[int, Status]:
        """By place, as far as it has been run."""
        return self._statuses.setdefault(candidate.key, {})

    def run_code(self, candidates: Iterable[Candidate]) -> None:
        """Run checks that ask no model on every case, together."""
        new = {candidate.key: candidate for candidate in candidates if not self.statuses(candidate)}
        if new:
            self._run(list(new.values()), range(len(self.cases)), asks_model=False)

    def run_judged(self, candidate: Candidate, places: Iterable[int]) -> None:
        """Run a check that asks a model on those of these cases that it has not seen."""
        seen = self.statuses(candidate)
        if left := [place for place in places if place not in seen]:
            self._run([candidate], left, asks_model=True)

    def _run(self, candidates: Sequence[Candidate], places: Sequence[int], *, asks_model: bool) -> None:
        # Messages quote a check by its name. Versions of one check share theirs, so each needs a number too.
        nodes: dict[str, Node] = {}
        for candidate in candidates:
            nodes[free_name(candidate.name, nodes)] = candidate.node
        suite = Suite(_TRIAL, cases=({OUTPUT: ""},) * len(places))
        project = replace(self._project, graphs={_TRIAL: Graph(nodes)}, suites={_TRIAL: suite})
        cases = (self.cases[place] for place in places)
        items = ((position, case, [Evidence(case)]) for position, case in enumerate(cases))
        job = replace(prepare(project, options=self._options), cases={_TRIAL: Spool(items)})
        if asks_model:
            job = replace(job, models=self.models)
        judged = list(zip(places, (result for result, _ in self._measurer.judged(job)), strict=True))
        if job.models.stopped:
            raise job.models.stopped
        columns = [self.statuses(candidate) for candidate in candidates]
        for place, result in judged:
            for statuses, verdict in zip(columns, result.checks, strict=True):
                statuses[place] = verdict.status
                if verdict.status == "error":
                    self.last_error = verdict.reason
