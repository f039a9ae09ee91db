"""Our verdicts beside those recorded from promptfoo."""

import json
from pathlib import Path
from typing import NamedTuple

import workbench

ORACLE = Path(__file__).parent / "oracle"
SETS = ("first", "second")


class Compared(NamedTuple):
    """One test. List vars make several cases of it, so each side has a list of statuses."""

    label: str
    theirs: list[str]
    ours: list[str]
    cases: list

    @property
    def agrees(self):
        """A failure and an error both count as not passing."""
        return [status == "pass" for status in self.ours] == [status == "pass" for status in self.theirs]

    @property
    def agrees_strictly(self):
        return self.ours == self.theirs

    @property
    def passes_only_here(self):
        return "pass" in self.ours and "pass" not in self.theirs


def _statuses(record):
    status = "pass" if record["pass"] else "fail"
    return ["error" if record.get("error") else status] * record.get("runs", 1)


def _compare_config(config, store):
    records = json.loads(config.with_suffix(".expected.json").read_text(encoding="utf-8"))
    cases = {record["description"]: [] for record in records}
    project = workbench.load(config)
    for suite in project.suites:
        for case in workbench.run_suite(project, suite, store=store).cases:
            # One description may be the start of another.
            cases[max(filter(case.id.startswith, cases), key=len)].append(case)
    for record in records:
        found = cases[record["description"]]
        label = f"{config.parent.name}/{config.stem}: {record['description']}"
        yield Compared(label, _statuses(record), [case.status for case in found], found)


def compare(folder, store):
    """Runs each config of a folder that has recorded results."""
    names = sorted(file.name.removesuffix(".expected.json") for file in folder.glob("*.expected.json"))
    return [test for name in names for test in _compare_config(folder / f"{name}.yaml", store)]
