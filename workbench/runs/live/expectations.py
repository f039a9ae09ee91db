"""A stored run's cases, with the expectations that they have now."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import msgspec

from workbench.document.case import Case
from workbench.document.model import Project
from workbench.runs.options import Options
from workbench.runs.selection import Item, items
from workbench.runs.snapshot import Scope


def past_items(project: Project, suite: str, folder: Path, run: str, cases: str) -> Iterator[Item]:
    """A case with neither id nor input is paired by its expectation, so once that is edited its output must do."""

    @cache
    def by_output() -> dict[bytes, Case | None]:
        found: dict[bytes, Case | None] = {}
        for _, case, _ in items(project, suite, Options(Scope(cases=cases))):
            if _nameless(case):
                key = msgspec.json.encode(case.output)
                found[key] = None if key in found else case
        return found

    for position, case, past in items(project, suite, Options(Scope(cases=cases, outputs_of=run), store=folder)):
        now = by_output().get(msgspec.json.encode(case.output)) if _nameless(case) else None
        yield position, msgspec.structs.replace(case, expected=now.expected) if now else case, past


def _nameless(case: Case) -> bool:
    return case.numbered and not case.input and case.output is not None
