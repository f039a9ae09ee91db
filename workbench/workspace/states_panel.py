"""The back end of the Invariants and Rules panels: cases' steps, or a run's outputs, as their sample."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from workbench.cases.files import read_cases
from workbench.checks.expressions.history import Steps
from workbench.checks.expressions.report import StatesReport
from workbench.checks.expressions.states import State, as_states
from workbench.document.case import Case
from workbench.document.errors import WorkbenchError
from workbench.document.model import Project
from workbench.document.values import Json
from workbench.nodes.families.conditions import Invariants, Rules
from workbench.results.given import given_to_validator
from workbench.results.records import Evidence
from workbench.runs.checking import suite_cases
from workbench.runs.store import Store

MAX_CASES = 500
"""Each is checked again at every keystroke."""


def holds_steps(path: Path) -> bool:
    """Whether a file is one of conversations, and not of plain states."""
    try:
        return bool(_with_steps(islice(read_cases(path, own=False), 1)))
    except WorkbenchError:
        return False


def file_cases(path: Path, encoding: str) -> list[Case]:
    """The first cases of a trace or case file that have steps."""
    return _some(read_cases(path, encoding=encoding, own=False))


def cases_of_suite(project: Project, name: str) -> list[Case]:
    """The first cases of a suite that have steps."""
    if name not in project.suites:
        raise WorkbenchError(f'There is no suite "{name}".')
    return _some(suite_cases(project, project.suites[name]))


def fullest_part(cases: Iterable[Case]) -> str:
    """The part that shows the most of all these cases."""
    return "messages" if all(case.messages is not None for case in cases) else "tool_calls"


def tools_in(cases: Iterable[Case]) -> list[str]:
    """The names of all the tools that these cases call."""
    recorded = (case.messages or _part(case, "tool_calls") or [] for case in cases)
    return sorted({name for value in recorded for name in Steps(value).called})


def case_report(node: Invariants | Rules, case: Case) -> StatesReport:
    """Raises WorkbenchError if the case lacks the node's part."""
    value = _part(case, node.part or fullest_part([case]))
    if value is None:
        raise WorkbenchError(f"This case has no {node.part}.")
    return node.report(node.states_in(value))


def case_status(node: Invariants | Rules, case: Case) -> str:
    """What the node would say of the case in a run."""
    try:
        return case_report(node, case).status
    except WorkbenchError:
        return "error"


def _part(case: Case, name: str) -> Json:
    return given_to_validator(Evidence(case)).get(name)


def _with_steps(cases: Iterable[Case]) -> list[Case]:
    return [case for case in cases if case.messages is not None or _part(case, "tool_calls") is not None]


def _some(cases: Iterable[Case]) -> list[Case]:
    found = _with_steps(islice(cases, MAX_CASES))
    if not found:
        raise WorkbenchError("These cases have no recorded messages or tool calls.")
    return found


def output_states(folder: Path, run: str, suite: str) -> list[State]:
    """In the cases' order. A case with no output is an empty state, so that it shows as an error."""
    with Store(folder) as store:
        judged = store.judged(run, store.run(run).snapshot.suite_names.index(suite))
        return [state for _, evidence in judged for state in as_states(evidence.output or {})]
