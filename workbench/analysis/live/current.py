"""A suite's cases as they are now, by position."""

from collections import deque
from collections.abc import Sequence
from typing import Any

from workbench.document.case import Case, read_case
from workbench.document.fields import Fields
from workbench.document.model import Project, Record
from workbench.document.packed import PackedRecord
from workbench.results.snapshot import Scope
from workbench.runs.checking import held_records, suite_fields
from workbench.runs.selection import current_cases


class _ReadOnDemand(Sequence[Case]):
    def __init__(self, records: Sequence[Record], fields: Fields) -> None:
        self._records, self._fields = records, fields

    def __len__(self) -> int:
        return len(self._records)

    def __getitem__(self, at: Any) -> Any:
        return read_case(self._records[at], at + 1, self._fields)


def listed_cases(project: Project, name: str, scope: Scope) -> Sequence[Case]:
    """Those of `current_cases`. Where the records are packed, they are checked now and read again one at a time."""
    suite, cases = project.suites[name], current_cases(project, name, scope)
    records = None if scope.cases else held_records(project, suite)
    if not records or PackedRecord not in map(type, records):
        return list(cases)
    deque(cases, maxlen=0)
    return _ReadOnDemand(records, suite_fields(suite))
