"""Mutants of a suite's passing outputs, what its validator made of each, and what becomes of a survivor."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from random import Random
from typing import Literal, NamedTuple

from workbench.analysis.measuring import Measurer, editable_sheet, job_on, measured_suite
from workbench.analysis.mutation.kinds import KINDS, Output, spoil
from workbench.document import edits
from workbench.document.case import Case, fingerprint, part_value, read_case
from workbench.document.errors import EditError, WorkbenchError
from workbench.document.fields import EXTRAS
from workbench.document.model import Project
from workbench.document.values import Json, same, to_text
from workbench.engine.trace import Shape, calls_in, read_trace
from workbench.results.given import with_output
from workbench.results.intervals import percent
from workbench.results.records import CaseResult, Evidence
from workbench.runs.job import Job

MAX_MUTANTS = 300
FATES = "caught", "survived", "errors", "dismissed"

_DONORS = 50
_RESHAPING = "drop", "empty", "type", "truncate"


class Mutant(NamedTuple):
    kind: str
    source: Evidence
    """The passing case, with all that its target gave."""
    original: Output
    output: Output

    @property
    def case(self) -> Case:
        return self.source.case

    @property
    def key(self) -> str:
        return fingerprint([self.case.input, self.case.expected, self.original, self.output])

    def texts(self, indent: int = 0) -> tuple[str, str]:
        """Before and after. Text is in quotes only where that shows a change of type."""
        before, after = part_value(self.original), part_value(self.output)
        if type(before) is not type(after):
            before, after = self.original, self.output
        return to_text(before, indent), to_text(after, indent)


class TriedMutant(NamedTuple):
    mutant: Mutant
    result: CaseResult
    unexplained: bool
    """It ended in an error that its broken shape does not account for, such as a model's."""
    harmless: bool = False

    @property
    def fate(self) -> Literal["caught", "survived", "errors", "dismissed"]:
        if self.result.status == "pass":
            return "dismissed" if self.harmless else "survived"
        return "caught" if self.result.status == "fail" else "errors"


@dataclass(frozen=True)
class Mutation:
    suite: str
    checks: list[str]
    seed: int
    cap: int
    passing: int
    outages: int
    """Cases that a target or a model left without a verdict before any was spoiled."""
    tried: list[TriedMutant]

    def dismissing(self, keys: Collection[str]) -> "Mutation":
        return replace(self, tried=[item._replace(harmless=item.mutant.key in keys) for item in self.tried])

    def counts(self, kind: str | None = None) -> dict[str, int]:
        seen = Counter[str](item.fate for item in self.tried if kind in (None, item.mutant.kind))
        return {fate: seen[fate] for fate in FATES}

    def by_check(self) -> dict[str, int]:
        """How many mutants each failed."""
        seen = Counter(check.name for item in self.tried for check in item.result.checks if check.status == "fail")
        return {name: seen[name] for name in self.checks}

    @property
    def summary(self) -> str:
        counts = ", ".join(f"{count:,} {fate}" for fate, count in self.counts().items())
        cases = len({item.mutant.case.id for item in self.tried})
        return f"{counts}; from {cases:,} of {self.passing:,} passing cases (seed {self.seed}, at most {self.cap:,})"

    def conclusion(self) -> tuple[bool, str]:
        counts, unjudged = self.counts(), self.outages + sum(item.unexplained for item in self.tried)
        if unjudged:
            return False, f"{unjudged:,} of the outputs ended in an error, so the result is incomplete."
        if not self.tried:
            return False, "No case passes with an output to spoil, so nothing was measured."
        if counts["survived"]:
            return False, f"The validator passed {counts['survived']:,} of {len(self.tried):,} spoiled outputs."
        return (True, "No mutant survived.") if counts["caught"] else (False, "The validator caught no mutant.")

    def report(self) -> dict[str, Json]:
        ok, message = self.conclusion()
        return {
            "suite": self.suite,
            "ok": ok,
            "message": message,
            **self.counts(),
            "seed": self.seed,
            "max_mutants": self.cap,
            "passing": self.passing,
            "by_kind": {kind: self.counts(kind) for kind in KINDS},
            "by_check": self.by_check(),
            "never_fail": [name for name, count in self.by_check().items() if not count],
            "survivors": [_entry(item) for item in self.tried if item.fate == "survived"],
            "errored": [_entry(item) for item in self.tried if item.fate == "errors"],
        }


def share(caught: int, counts: dict[str, int]) -> str:
    """Of the mutants that were caught or survived."""
    judged = counts["caught"] + counts["survived"]
    return percent(caught / judged) if judged else "–"


def mutate(job: Job, measurer: Measurer, seed: int = 0, cap: int = MAX_MUTANTS) -> Mutation:
    if cap < 1:
        raise WorkbenchError("The most mutants to try must be 1 or more.")
    suite = measured_suite(job)
    shape = job.snapshot.shapes[suite.validator]
    passing, outages = [], 0
    for result, evidence in measurer.judged(job):
        if result.status == "error":
            outages += bool(evidence.fault) or _model_failed(shape, evidence)
        elif result.status == "pass" and not evidence.case.must_fail and evidence.output is not None:
            passing.append((with_output(evidence, evidence.output), evidence.output))
    mutants, tried = list(islice(_mutants(passing, seed), cap)), []
    if mutants:
        spoiled = job_on(job, [with_output(one.source, one.output) for one in mutants], job.options.scope.model)
        for mutant, (result, evidence) in zip(mutants, measurer.judged(spoiled), strict=True):
            unexplained = result.status == "error" and (mutant.kind not in _RESHAPING or _model_failed(shape, evidence))
            tried.append(TriedMutant(mutant, result, unexplained))
    found = Mutation(suite.suite, suite.checks, seed, cap, len(passing), outages, tried)
    return found.dismissing(job.project.suites[suite.suite].harmless)


def _mutants(passing: list[tuple[Evidence, Output]], seed: int) -> Iterator[Mutant]:
    """Chance is seeded by each case's content, so that adding a case leaves the others' mutants as they were."""
    drawn = sorted(passing, key=lambda pair: fingerprint([seed, pair[0].case.input, pair[1]]))
    donors = list({fingerprint(output): output for _, output in drawn}.values())[:_DONORS]
    for source, output in drawn:
        own = fingerprint(output)
        seen = {own}
        for kind in KINDS:
            new = spoil(kind, output, donors, Random(f"{seed} {kind} {own}"))
            if new is not None and (mark := fingerprint(new)) not in seen:
                seen.add(mark)
                yield Mutant(kind, source, output, new)


def _model_failed(shape: Shape, evidence: Evidence) -> bool:
    nodes = read_trace(shape, evidence.validator).values() if evidence.validator else ()
    return any(call.error or node.state == "error" for node in nodes for call in calls_in([node]))


def _entry(item: TriedMutant) -> dict[str, Json]:
    mutant, reason = item.mutant, " ".join(fault.reason for fault in item.result.faults())
    outputs = {"original": part_value(mutant.original), "output": part_value(mutant.output)}
    return {"key": mutant.key, "case": mutant.case.id, "kind": mutant.kind, **outputs, "reason": reason}


def case_id(mutant: Mutant) -> str:
    return f"{mutant.case.id}-{mutant.kind}-{mutant.key[-4:]}"


def save_as_case(project: Project, suite: str, mutant: Mutant) -> Project:
    sheet, name = editable_sheet(project, suite), case_id(mutant)
    at = len(sheet.records)
    if name in sheet.ids(range(at)):
        raise EditError(f'It is already saved, as the case "{name}".')
    parts = {"input": mutant.case.input, "output": mutant.output, "expectedOutput": mutant.case.expected}
    values = {"id": name, **{key: part_value(part) for key, part in parts.items() if part is not None}}
    values |= {part: value for part in EXTRAS if (value := getattr(mutant.case, part)) is not None}
    records = sheet.with_values((at, key, value) for key, value in (values | {"must_fail": True}).items())
    if not same(read_case(records[at], at + 1, sheet.fields).output, mutant.output):
        raise EditError("A table's cells are text, and cannot hold this output. Continue in a JSON Lines copy.")
    return edits.set_cases(project, suite, sheet.checked(records))


def set_harmless(project: Project, name: str, mutant: Mutant, harmless: bool) -> Project:
    if name not in project.suites:
        raise EditError(f'There is no suite "{name}" any more.')
    suite = project.suites[name]
    entry = {mutant.key: f"{KINDS[mutant.kind]} in {mutant.case.id}"} if harmless else {}
    return edits.put_suite(project, name, replace(suite, harmless=edits.without(suite.harmless, {mutant.key}) | entry))
