"""A check's labels follow it to its new name."""

from dataclasses import replace

import msgspec

from workbench.analysis.measuring import editable_sheet
from workbench.cases.columns import keys_of
from workbench.document import edits
from workbench.document.case import read_case
from workbench.document.errors import EditError
from workbench.document.fields import LABEL_FIELDS, CaseError, Fields, folded_key
from workbench.document.labels import Label, check_key, names_check, with_label
from workbench.document.model import Project, Record
from workbench.document.values import brief
from workbench.engine import editing
from workbench.runs.checking import held_records, suite_fields
from workbench.runs.label_faults import labelled_checks


def rename_node(project: Project, graph: str, old: str, new: str) -> Project:
    """Rename a node. If it is a check, its labels follow in every suite that the graph validates."""
    renamed = editing.rename_node(project, graph, old, new)
    if not project.graphs[graph].nodes[old].is_output or check_key(old) == check_key(new):
        return renamed
    for name, suite in project.suites.items():
        if suite.validator == graph:
            renamed = _follow(renamed, name, old, new)
    return renamed


def _follow(project: Project, name: str, old: str, new: str) -> Project:
    suite = project.suites[name]
    records, fields = held_records(project, suite) or (), suite_fields(suite)
    keys = [key for key in keys_of(records, fields) if (place := fields.named(key)) and place[0] in LABEL_FIELDS]
    if not keys:
        return project
    try:
        editable_sheet(project, name)
    except EditError:
        # A workbook is never overwritten, so its columns are mapped to the new name instead.
        return _remap(project, name, keys, old, new)
    project = _remap(project, name, [], old, new)
    fields = suite_fields(project.suites[name])
    # Another validator that reads the same file may have a check of the old name.
    keep = check_key(old) in map(check_key, labelled_checks(project, name))
    moved = []
    for number, record in enumerate(records, 1):
        try:
            moved.append(_moved(fields, record, old, new, keep=keep))
        except CaseError as error:
            raise EditError(f'Row {number} of the suite "{name}": {error}') from None
    if fields.table and not keep:
        emptied = {key for key in keys if names_check(fields.named(key), old)}
        moved = [{key: cell for key, cell in record.items() if key not in emptied} for record in moved]
    return project if tuple(moved) == records else edits.set_cases(project, name, tuple(moved))


def _remap(project: Project, name: str, keys: list[str], old: str, new: str) -> Project:
    """These keys, and those of the suite's `columns`, hold the new name's labels if they held the old one's."""
    suite = project.suites[name]
    fields, columns = suite_fields(suite), dict(suite.columns)
    mapped = set(map(folded_key, columns))
    for key in *suite.columns, *(key for key in keys if folded_key(key) not in mapped):
        if names_check(place := fields.named(key), old):
            columns[key] = f"{place[0]}.{new}"
    return edits.put_suite(project, name, replace(suite, columns=columns))


def _moved(fields: Fields, record: Record, old: str, new: str, *, keep: bool) -> Record:
    case = read_case(record, 0, fields)
    label, there = case.stored_label(old), case.stored_label(new)
    if label not in case.check_labels:
        return record
    moved = msgspec.structs.replace(label, check=there.check)
    if there in case.check_labels and there != moved:
        raise CaseError(f"It has labels for both {brief(old)} and {brief(new)}. Choose another name.")
    record = with_label(fields, record, there, moved)
    return record if keep else with_label(fields, record, label, Label(check=old))
