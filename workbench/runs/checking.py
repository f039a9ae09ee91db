"""Problems found before a run: in a suite's cases and models."""

from collections import deque
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Literal

from workbench.cases.columns import columns_fault, keys_of
from workbench.cases.files import held_cases, is_table, read_cases
from workbench.document.case import Case
from workbench.document.errors import WorkbenchError
from workbench.document.fields import PARTS, Fields
from workbench.document.model import Project, Record, Suite
from workbench.document.project_data import to_data
from workbench.document.targets import Recorded
from workbench.document.turns import turns_fault
from workbench.document.values import Json, brief
from workbench.engine.catalog import Catalog
from workbench.engine.problems import Problem
from workbench.models.abilities import mismatches
from workbench.models.base import ModelSetupError
from workbench.models.hub import Models
from workbench.models.names import LOCAL
from workbench.models.roles import Roles
from workbench.nodes.as_check import part_name
from workbench.nodes.base import NodeType
from workbench.nodes.settings import named_by

NO_SUITES = "The project has no suite, so it checks nothing."
NO_CASES = "The suite has no cases, so it checks nothing."


def held_records(project: Project, suite: Suite) -> tuple[Record, ...] | None:
    """The suite's cases, unless they are only on disk."""
    return project.case_files.get(suite.cases) if isinstance(suite.cases, str) else suite.cases


def cut_text_problems(project: Project) -> Iterator[Problem]:
    """For text of a graph or suite that lost its end in the file, unless it has been edited since."""
    data: Json = to_data(project) if project.cut_texts else {}
    for cut in project.cut_texts:
        with suppress(LookupError, TypeError):
            if reduce(getitem, cut.keys, data) != cut.value or cut.keys[2:] == ("description",):
                continue
            match cut.keys:
                case ("graphs", str(graph), _, str(node), *_):
                    yield Problem(cut.cause, graph, node)
                case ("suites", str(suite), *_):
                    yield Problem(cut.cause, suite=suite)


def suite_fields(suite: Suite) -> Fields:
    return Fields(suite.columns, table=isinstance(suite.cases, str) and is_table(Path(suite.cases)))


def takes_recorded(suite: Suite, variants: Collection[str] = ()) -> bool:
    """Whether a run of the suite, or of these variants of it, judges any case's own output."""
    chosen = [suite.as_variant(name).target for name in variants if name in suite.variants]
    return any(isinstance(target, Recorded) for target in chosen or suite.targets)


def needed_parts(project: Project, suite: Suite) -> tuple[str, ...]:
    """What the suite takes from each case."""
    inputs = Catalog(project.graphs).graph_ports(suite.validator).inputs
    used = {part_name(port.name) for port in inputs}
    if not takes_recorded(suite):
        used.discard("output")
    if not all(isinstance(target, Recorded) for target in suite.targets):
        used.add("input")
    return tuple(part for part in PARTS if part_name(part) in used)


def suite_cases(project: Project, suite: Suite, instead: Path | None = None, encoding: str = "") -> Iterator[Case]:
    """The suite's cases, or those of another file. The suite's own `encoding` speaks of its own file alone."""
    needed = needed_parts(project, suite)
    if instead:
        return read_cases(instead, suite.columns, needed, encoding, own=False)
    records = held_records(project, suite)
    if records is None:
        return read_cases(project.folder / str(suite.cases), suite.columns, needed, encoding or suite.encoding)
    if fault := held_columns_fault(records, suite):
        raise WorkbenchError(fault)
    return held_cases(records, suite_fields(suite))


def playable(cases: Iterator[Case], *, recorded: bool) -> Iterator[Case]:
    """The same cases. Raises WorkbenchError at the first whose turns cannot be played."""
    for case in cases:
        if case.turns is not None and (fault := turns_fault(case, recorded=recorded)):
            raise WorkbenchError(f"Case {brief(case.id)}: {fault}")
        yield case


def held_turns_fault(records: tuple[Record, ...], suite: Suite) -> str:
    """What `playable` says of cases that are held in memory."""
    fields = suite_fields(suite)
    if ("turns",) not in map(fields.named, keys_of(records)):
        return ""
    try:
        deque(playable(held_cases(records, fields), recorded=takes_recorded(suite)), maxlen=0)
    except WorkbenchError as error:
        return str(error)
    return ""


def held_columns_fault(records: tuple[Record, ...], suite: Suite) -> str:
    # The mapping of a suite with inline cases may be meant for the files that are given with --cases.
    fields = suite_fields(suite)
    return columns_fault(keys_of(records, fields), fields, own=isinstance(suite.cases, str))


def model_problems(
    catalog: Catalog, graphs: list[str], models: Models, unready: Literal["error", "warning"] = "error"
) -> list[Problem]:
    """Each problem once, at the first node that meets it. `unready` grades what only this machine lacks."""
    problems: dict[str, Problem] = {}
    checked = set()
    for graph, name, node in _working(catalog, graphs):
        for role in named_by(node, "role"):
            if (role, node.chats()) in checked:
                continue
            checked.add((role, node.chats()))
            severity: Literal["error", "warning"] = "error"
            try:
                (models.roles.chat_model_for if node.chats() else models.roles.model_for)(role)
                severity = unready
                models.require(role)
            except ModelSetupError as error:
                problems.setdefault(str(error), Problem(str(error), graph, name, severity=severity))
    return [*problems.values(), *setting_problems(catalog, graphs, models.roles)]


def setting_problems(catalog: Catalog, graphs: list[str], roles: Roles) -> list[Problem]:
    """The settings of nodes that their models would refuse or ignore."""
    problems = []
    for graph, name, node in _working(catalog, graphs):
        has_tools = "tools" in catalog.graphs[graph].nodes[name].wires
        for role in dict.fromkeys(named_by(node, "role")):
            # A role with no model, and a setting that cannot be read, are each told elsewhere.
            with suppress(WorkbenchError):
                chat_models = [model for model in roles.models_for(role) if model != LOCAL]
                for model in chat_models[:1] if node.chats() else chat_models:
                    found = mismatches(model, roles.server_for(model), node.request(), has_tools=has_tools)
                    problems += [Problem(message, graph, name, severity=severity) for message, severity in found]
    return problems


def _working(catalog: Catalog, graphs: list[str]) -> Iterator[tuple[str, str, NodeType]]:
    """Every node that the graphs run, with its graph and its name. A group's members have the name of the group."""
    for graph in catalog.reached(*graphs):
        for name, bound in catalog.nodes(graph).items():
            yield from ((graph, name, node) for node in catalog.working(bound.node))
