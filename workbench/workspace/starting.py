"""A new project from a file of cases: its guessed columns, and the checks that it starts with."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from workbench.cases.columns import PREVIEW_ROWS, Mapper
from workbench.cases.files import first_records, is_recording, is_table
from workbench.cases.survey import guess_choices
from workbench.checks.citations import citations, passages_of
from workbench.document.case import Case, part_value, read_case
from workbench.document.errors import FileError, WorkbenchError
from workbench.document.fields import CaseError, Fields
from workbench.document.gradual import empty_gradually
from workbench.document.model import Check, Graph, Node, Project, Suite, name_fault
from workbench.document.values import Json
from workbench.models.names import DEFAULT_ROLES
from workbench.results.given import given_to_validator, has_context
from workbench.results.records import Evidence
from workbench.workspace.editing import Workspace


class StarterChecks(NamedTuple):
    """Checks to begin with. None needs a key or a download."""

    title: str
    checks: Mapping[str, Node]


def _check(type_name: str, **settings: Json) -> Node:
    return Node(type_name, settings, check=Check())


_GUARDS = {"no personal data": _check("no_pii"), "no secrets": _check("no_secrets")}
_REPLY = {"not empty": _check("length", unit="words", min=1), **_GUARDS}
PLAIN_REPLIES = StarterChecks("Plain replies", _REPLY)
FROM_PASSAGES = StarterChecks("Answers from passages", {**_REPLY, "cites a passage": _check("cites")})
STRUCTURED = StarterChecks("Structured output", {"valid JSON": _check("valid_json"), **_GUARDS})
_CALLS = {"no repeated calls": _check("no_repeated_calls"), "not too many calls": _check("tool_call_limit", max=20)}
AGENT = StarterChecks("An agent with tools", {**_REPLY, **_CALLS})
TEMPLATES = (PLAIN_REPLIES, FROM_PASSAGES, STRUCTURED, AGENT)


class Start:
    """A file that is about to become a project. `mapper.choices` is what the user may still correct."""

    def __init__(self, path: Path, encoding: str = "") -> None:
        self.path, self._encoding = path.absolute(), encoding
        records = first_records(path, None, None, encoding)
        if not any(records):
            raise FileError(path, "The file has no cases. A table needs a header row, and a row below it for each.")
        self.count = len(records)
        self.is_recording = is_recording(path, None, encoding)
        """Transcripts and traces have no columns to ask about."""
        self.mapper = Mapper(records[:PREVIEW_ROWS], Fields(table=is_table(path)), ())
        self.mapper.choices = guess_choices(records)
        empty_gradually(records)

    def fitting_template(self) -> StarterChecks:
        """The one that suits the first cases, as the columns now stand."""
        cases = self._first_cases()
        if any(case.tool_calls for case in cases):
            return AGENT
        if sum(_is_structured(part_value(case.output)) for case in cases) * 2 > len(cases):
            return STRUCTURED
        return FROM_PASSAGES if sum(map(_cites, cases)) * 2 > len(cases) else PLAIN_REPLIES

    def fault(self, template: StarterChecks) -> str:
        """Why the first cases could not be judged by these checks, or nothing."""
        if fault := self.mapper.fault():
            return fault
        cases = self._first_cases()
        if template is FROM_PASSAGES and not any(map(has_context, cases)):
            return "These checks need passages. Choose context for the column that holds them."
        if template is AGENT and all(case.tool_calls is None for case in cases):
            return "These checks need tool calls. Choose tool_calls for the column that holds them."
        return ""

    def has_outputs(self) -> bool:
        """Without any, the suite needs a target before it can run."""
        return any(case.output is not None for case in self._first_cases())

    def project(self, workspace: Workspace, template: StarterChecks) -> Project:
        """Unsaved, and holding the file's cases. Raises FileError for a row that is no case."""
        name = "cases" if name_fault(self.path.stem) else self.path.stem
        suite = Suite(name, encoding=self._encoding)
        project = Project({name: Graph(dict(template.checks))}, {name: suite}, dict(DEFAULT_ROLES))
        return workspace.use_case_file(project, name, self.path, self.mapper.columns())

    def _first_cases(self) -> list[Case]:
        fields = Fields(self.mapper.columns(), table=is_table(self.path))
        try:
            return [read_case(record, number, fields) for number, record in enumerate(self.mapper.records, 1)]
        except CaseError:
            return []


def first_case_file(project: Project) -> Path | None:
    """The file that an unsaved project takes its name and its first folder from."""
    return next((project.file(suite.cases) for suite in project.suites.values() if isinstance(suite.cases, str)), None)


def _cites(case: Case) -> bool:
    answer = part_value(case.output)
    if not isinstance(answer, str) or not has_context(case):
        return False
    try:
        return bool(citations(answer, passages_of(given_to_validator(Evidence(case))["context"])))
    except WorkbenchError:
        return False


def _is_structured(output: Json) -> bool:
    if isinstance(output, str):
        return output.lstrip().startswith(("{", "[{", '["', "```json"))
    return isinstance(output, dict | list)
