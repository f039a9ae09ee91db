"""Taking the outputs of a run as what its cases expect."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from workbench.cases.sheet import Sheet
from workbench.document.case import part_value, read_case
from workbench.document.errors import EditError
from workbench.document.values import Json, brief, same
from workbench.runs.results import CaseResult
from workbench.runs.store import Store


def run_outputs(sheet: Sheet, results: Sequence[CaseResult], folder: Path, run: str) -> Mapping[int, Json]:
    """By row, for results of the sheet's suite. Refused if a row is no longer the case that ran."""
    every = range(len(sheet.records))
    rows, outputs = dict(zip(sheet.ids(every), every, strict=True)), {}
    with Store(folder) as store:
        suite = store.run(run).snapshot.suite_names.index(results[0].suite)
        for result in results:
            evidence, at = store.evidence(run, suite, result.position), rows.get(result.id, -1)
            then = evidence.case
            now = read_case(sheet.records[at], at + 1, sheet.fields) if at >= 0 else None
            # With no id and no input, only its other parts tell one row from the next.
            parts = ("input", "output", "expected") if then.numbered and not then.input else ("input",)
            if now is None or not all(same(getattr(now, part), getattr(then, part)) for part in parts):
                raise EditError(f"Case {brief(result.id)} has changed since this run. Run it again first.")
            if evidence.output is None:
                raise EditError(f"Case {brief(result.id)} has no output in this run.")
            outputs[at] = part_value(evidence.output)
    return outputs
