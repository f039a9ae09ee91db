"""The Python interface, exported by the `workbench` package."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from workbench.document.errors import WorkbenchError
from workbench.document.model import Project
from workbench.document.project_file import load_project
from workbench.document.roles import join_models
from workbench.document.values import Json
from workbench.importers import importer_for
from workbench.models.roles import Override, as_override
from workbench.nodes.base import Halt
from workbench.results.records import CaseResult, Tally
from workbench.results.snapshot import Scope
from workbench.results.summary import SliceCounts, Summary, summarise, summarise_variants
from workbench.runs.assembly import case_file, graph_values, suite_run
from workbench.runs.job import prepare
from workbench.runs.options import Options

if TYPE_CHECKING:
    from workbench.analysis.drafting.result import Draft

AnyPath = str | PathLike[str]
ModelChoice = str | Sequence[str] | Mapping[str, str | Sequence[str]] | None
"""By role, a model or a list of them to ask in turn. Where the run has one role, it need not be named."""


class GraphError(WorkbenchError):
    """A node that an output depends on failed."""


class SuiteResult(Tally):
    """True only if the suite passed, so `assert run_suite(...)` means what it says."""

    run: str = ""
    cases: list[CaseResult] = msgspec.field(default_factory=list)
    by: dict[str, dict[str, SliceCounts]] = msgspec.field(default_factory=dict)
    variants: dict[str, "SuiteResult"] = msgspec.field(default_factory=dict)
    """Each variant's own result. The counts above are then of all of them together."""

    @property
    def ok(self) -> bool:
        """Every variant has to pass by itself."""
        return all(self.variants.values()) if self.variants else super().ok

    def __str__(self) -> str:
        return "; ".join(f"{name}: {result}" for name, result in self.variants.items()) or super().__str__()

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return f"<run {self.run}: {self}>"


class CalibrationResult(dict[str, Json]):
    """What `workbench calibrate --json` prints. It is true only if the gate was met."""

    def __bool__(self) -> bool:
        return bool(self["ok"])


def load(path: AnyPath) -> Project:
    """Read a project file, or convert another tool's project. It runs nothing."""
    if importer := importer_for(Path(path)):
        # Its runs are stored beside it, under the file's whole name.
        return replace(importer.convert(Path(path)).project, path=Path(path).absolute())
    return load_project(Path(path))


def run_suite(
    project: Project,
    name: str,
    *,
    cases: AnyPath | None = None,
    encoding: str = "",
    model: ModelChoice = None,
    concurrency: int = Options.concurrency,
    repeat: int = 1,
    cache: bool = True,
    max_cost: float | None = None,
    store: AnyPath | None = None,
    by: str | Sequence[str] = (),
    variants: str | Sequence[str] = (),
) -> SuiteResult:
    """Run a suite and store the run. Raises a WorkbenchError if it cannot start, or cannot go on."""
    chosen = tuple(sorted({variants} if isinstance(variants, str) else set(variants)))
    scope = Scope(case_file(cases), model=_override(model), repeat=repeat, encoding=encoding, variants=chosen)
    options = Options(scope, concurrency, cache, max_cost, Path(store) if store else None)
    with suite_run(project, name, options, [by] if isinstance(by, str) else by) as (run, opened):
        if run.fault:
            raise run.fault
        results = list(opened.results(run.id))
        snapshot = opened.run(run.id).snapshot
    summaries, parts = summarise(snapshot, results), {}
    for part in snapshot.suites:
        own = [part.published(result) for result in results if result.suite == part.name]
        parts[part.variant] = _suite_result(run.id, run.tally.suites[part.name], summaries[part.name], own)
    if "" in parts:
        return parts[""]
    every_case = [result for part in parts.values() for result in part.cases]
    whole = _suite_result(run.id, run.tally, summarise_variants(snapshot, results)[name], every_case)
    whole.variants = parts
    return whole


def _suite_result(run: str, tally: Tally, summary: Summary, cases: list[CaseResult]) -> SuiteResult:
    counts = {name: getattr(tally, name) for name in Tally.__struct_fields__}
    counts["checks"] = summary.checks
    return SuiteResult(**counts, run=run, cases=cases, by=summary.by)


def calibrate(
    project: Project,
    name: str,
    *,
    cases: AnyPath | None = None,
    encoding: str = "",
    model: ModelChoice = None,
    versus: str | Sequence[str] = (),
    variant: str = "",
    min_kappa: float | None = None,
    random_sample: bool = False,
    concurrency: int = Options.concurrency,
    cache: bool = True,
    max_cost: float | None = None,
    store: AnyPath | None = None,
) -> CalibrationResult:
    """Compare a suite's verdicts with its labels, check by check. Raises a WorkbenchError if it cannot finish."""
    # Every command loads this module, and few need these.
    from workbench.analysis.calibration import measure
    from workbench.analysis.calibration.report import report
    from workbench.analysis.measuring import Measurer

    scope = Scope(case_file(cases), model=_override(model), encoding=encoding, variants=(variant,) if variant else ())
    job = prepare(project, [name], Options(scope, concurrency, cache, max_cost, Path(store) if store else None))
    gate = measure.needed_kappa(job, min_kappa)
    others = [versus] if isinstance(versus, str) else versus
    found = measure.calibrate(job, Measurer(), others, random_sample=random_sample)
    return CalibrationResult(msgspec.json.decode(msgspec.json.encode(report(found, gate))))


def run_graph(
    project: Project,
    name: str,
    inputs: Mapping[str, Json] | None = None,
    *,
    model: ModelChoice = None,
) -> dict[str, Json]:
    """The outputs that were reached. Raises CannotRun before the run, or GraphError where an output is an error."""
    values = graph_values(project, name, inputs or {}, _override(model))
    if errors := [str(value) for value in values.values() if isinstance(value, Halt) and value.cause == "error"]:
        raise GraphError("\n".join(dict.fromkeys(errors)))
    return {output: value for output, value in values.items() if not isinstance(value, Halt)}


def draft_validator(
    cases: AnyPath,
    project: AnyPath,
    *,
    model: ModelChoice = None,
    encoding: str = "",
    columns: Mapping[str, str] | None = None,
    force: bool = False,
    max_cost: float | None = None,
    store: AnyPath | None = None,
) -> "Draft":
    """Draft a validator from a file of labelled cases. The project is written only if the result is true."""
    from workbench.analysis.drafting.search import draft
    from workbench.workspace.drafts import DRAFTED, NewProject

    new = NewProject(Path(cases), Path(project), encoding, columns or {}, replacing=force)
    options = Options(Scope(model=_override(model)), max_cost=max_cost, store=Path(store) if store else None)
    found = draft(new.project, DRAFTED, options=options)
    if found:
        new.write(found)
    return found


def _override(model: ModelChoice) -> Override:
    def as_text(models: str | Sequence[str]) -> str:
        return models if isinstance(models, str) else join_models(models)

    if isinstance(model, Mapping):
        return as_override({role: as_text(models) for role, models in model.items()})
    return None if model is None else as_text(model)
