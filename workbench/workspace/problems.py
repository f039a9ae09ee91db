"""Every problem of a project that can be found without running it."""

from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path

from workbench.cases.files import read_cases
from workbench.document.case import Case
from workbench.document.errors import WorkbenchError
from workbench.document.model import Node, Project
from workbench.engine.catalog import Catalog
from workbench.engine.contract import suite_graphs
from workbench.engine.held_checks import foresee
from workbench.engine.plan import Planner
from workbench.engine.problems import Problem
from workbench.engine.rules import graph_problems
from workbench.models.hub import Models
from workbench.models.roles import Roles
from workbench.runs.checking import (
    NO_CASES,
    NO_SUITES,
    cut_text_problems,
    held_columns_fault,
    held_records,
    held_turns_fault,
    model_problems,
    needed_parts,
    playable,
    suite_cases,
    suite_fields,
    takes_recorded,
)
from workbench.runs.label_faults import label_examples, label_faults, labelled_checks
from workbench.runs.own_judge import own_judge_warning, own_judges, writer_models
from workbench.runs.targets.prompt_source import with_prompts
from workbench.runs.variants import Entrant, entrant_problems, entrants_of, placed_in_file, shared_graphs
from workbench.workspace.disk_changes import file_mark
from workbench.workspace.outside_files import withheld_cases
from workbench.workspace.prompts import prompt_problems

_CASES_FORESEEN = 100
CASES_WITHHELD = "The case file is outside the project's folder, so it is not read until you allow it."


class PanelProblem(Problem, frozen=True):
    panel: str = ""

    @property
    def place(self) -> str:
        return f'panel "{self.panel}"'

    @property
    def keys(self) -> tuple[str, ...]:
        return "panels", self.panel


def case_problems(project: Project, name: str) -> list[Problem]:
    """Cases held in memory were checked as they came in, so only their columns, turns and labels are checked again."""
    suite, checks = project.suites[name], labelled_checks(project, name)
    if (records := held_records(project, suite)) is not None:
        fault = (held_columns_fault(records, suite) or held_turns_fault(records, suite)) if records else NO_CASES
        of_labels = label_faults(label_examples(records, suite_fields(suite)), checks)
    else:
        path = project.folder / str(suite.cases)
        columns, needed, recorded = tuple(suite.columns.items()), needed_parts(project, suite), takes_recorded(suite)
        fault, labelled = _read_file(path, file_mark(path), columns, needed, suite.encoding, recorded)
        of_labels = label_faults(labelled, checks)
    if fault:
        return [Problem(fault, suite=name)]
    return [Problem(message, suite=name, severity="warning") for message in of_labels]


# The window asks after every edit, and the file may be large.
@lru_cache(maxsize=64)
def _read_file(
    path: Path,
    mark: object,
    columns: tuple[tuple[str, str], ...],
    needed: tuple[str, ...],
    encoding: str,
    recorded: bool,
) -> tuple[str, list[Case]]:
    """The file's fault, and the first case to label each check, with a verdict and with something else."""
    fault = NO_CASES
    labelled: dict[tuple[str, bool], Case] = {}
    try:
        for case in playable(read_cases(path, dict(columns), needed, encoding), recorded=recorded):
            fault = ""
            for label in case.check_labels:
                labelled.setdefault((label.check, bool(label.unread)), case)
    except WorkbenchError as error:
        fault = str(error)
    return fault, list(labelled.values())


def project_problems(project: Project, *, asking: bool = False) -> list[Problem]:
    """Errors first. With `asking`, as in the window, a case file that needs permission is not read."""
    graphs = with_prompts(project).graphs
    catalog, roles = Catalog(graphs), Roles(project.models)
    problems = [problem for graph in graphs for problem in graph_problems(catalog, graph)]
    problems += cut_text_problems(project)
    for name, suite in project.suites.items():
        if asking and withheld_cases(project, suite):
            problems.append(Problem(CASES_WITHHELD, suite=name, severity="warning"))
        else:
            problems += case_problems(project, name) + _held_check_problems(project, catalog, name)
    entrants = [entrant for name, suite in project.suites.items() for entrant in entrants_of(name, suite)]
    for entrant in entrants:
        problems += entrant_problems(catalog, entrant, Models(roles), to_run=False)
        problems += map(entrant.about, prompt_problems(project, entrant.name, entrant.suite.target, asking=asking))
        writers = writer_models(catalog, entrant.suite, roles.recast(entrant.models))
        for model in own_judges(catalog, entrant.suite.validator, roles, writers.values()):
            problems.append(entrant.about(Problem(own_judge_warning(model), suite=entrant.name, severity="warning")))
    problems += model_problems(catalog, _with_project_models(catalog, entrants), Models(roles), unready="warning")
    for name, panel in project.panels.items():
        faults = catalog.bind(Node(panel.type, panel.settings)).faults
        problems += [PanelProblem(fault, severity="warning", panel=name) for fault in faults]
    if not project.suites:
        problems.append(Problem(NO_SUITES))
    return sorted(dict.fromkeys(placed_in_file(problems, entrants)), key=lambda problem: problem.severity)


def _held_check_problems(project: Project, catalog: Catalog, name: str) -> list[Problem]:
    """Those of the first cases' own checks, whose roles the catalog then knows. A run looks at every case."""
    suite, warnings = project.suites[name], []
    if catalog.runs_held_checks(suite.validator):
        # Cases that cannot be read are a problem of their own.
        with suppress(WorkbenchError):
            warnings = foresee(Planner(catalog), suite.validator, islice(suite_cases(project, suite), _CASES_FORESEEN))
    return [Problem(warning, suite=name, severity="warning") for warning in warnings]


def _with_project_models(catalog: Catalog, entrants: list[Entrant]) -> list[str]:
    """Every graph, but for those that only run with a variant's own models."""
    recast = catalog.reached(*(graph for entrant in entrants for graph in suite_graphs(entrant.suite)))
    shared = [graph for entrant in entrants for graph in shared_graphs(entrant)]
    return [graph for graph in catalog.graphs if graph in shared or graph not in recast]
