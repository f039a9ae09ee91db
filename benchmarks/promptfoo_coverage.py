"""How much of promptfoo converts: python benchmarks/promptfoo_coverage.py FOLDER [--details]

Every YAML file under FOLDER with `config` in its name is imported. None of them is run.
"""

import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.importers.promptfoo.recorded import ORACLE, SETS, compare
from tests.private import isolate
from workbench.document.errors import FileError
from workbench.document.model import same_project
from workbench.document.project_file import parse_project, project_text
from workbench.importers import promptfoo
from workbench.workspace.problems import project_problems

DETAILS = "--details" in sys.argv


def measure_configs(folder):
    files = sorted(folder.rglob("*config*.y*ml"))
    opened = equal = ready = assertions = 0
    causes = Counter()
    for file in files:
        try:
            imported = promptfoo.convert(file)
        except FileError as refusal:
            print(f"Refused: {file.relative_to(folder)}: {refusal.cause}")
            continue
        project = imported.project
        faults = [each for each in project_problems(project) if each.severity == "error"]
        opened += 1
        equal += same_project(parse_project(project_text(project), file), project)
        ready += not faults
        assertions += imported.nodes
        causes.update(imported.causes)
        if DETAILS:
            print(f"{file.relative_to(folder)}: {imported.summary}", *faults, sep="\n  ")
    print(f"{opened} of {len(files)} configs open, and {equal} save and reload equal.")
    print(f"{ready} have no error before a run.")

    others = Counter({cause: count for cause, count in causes.items() if "is missing." not in cause})
    converted = assertions - causes.total()
    possible = converted + others.total()
    print(f"They have {assertions} assertions, of which {assertions - possible} need a missing file.")
    print(f"{converted} of the other {possible} convert ({converted / max(possible, 1):.1%}).")
    for cause, count in others.most_common():
        print(f"  {count}: {cause}")


def measure_verdicts(name):
    with TemporaryDirectory() as store:
        tests = compare(ORACLE / name, store)
    same = sum(test.agrees for test in tests)
    print(
        f"Of the {name} {len(tests)} recorded verdicts, {same} are the same ({same / len(tests):.1%}),",
        f"or {sum(test.agrees_strictly for test in tests)} if a failure differs from an error.",
        f"{sum(test.passes_only_here for test in tests)} pass only here.",
    )
    for test in tests:
        if DETAILS and not test.agrees_strictly:
            print(f"  {test.label}: ours {test.ours}, promptfoo's {test.theirs}")


isolate()
measure_configs(Path(sys.argv[1]))
for each in SETS:
    measure_verdicts(each)
