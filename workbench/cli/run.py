"""`workbench run`."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from itertools import islice
from pathlib import Path
from textwrap import indent

from workbench.cli.check import located
from workbench.cli.terminal import download_with_progress, progress_bar, say
from workbench.document.errors import WorkbenchError
from workbench.document.model import Project
from workbench.engine.catalog import Catalog
from workbench.engine.contract import contract_problems, runnable_problems, suite_graphs
from workbench.engine.problems import CannotRun, Problem
from workbench.runs.api import load
from workbench.runs.estimate import estimate
from workbench.runs.job import Options, prepare
from workbench.runs.json_report import write_json
from workbench.runs.runner import Run
from workbench.runs.store import Store

FAULTS_SHOWN = 20


def declare(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("project", type=Path, metavar="PROJECT")
    add("--suite", action="append", metavar="S", help="run this suite only; may be given again")
    add("--cases", type=Path, metavar="FILE", help="use these cases instead of the suite's")
    add("--model", metavar="M", help="use this model for every role, such as openai:NAME")
    add("--concurrency", type=int, default=Options.concurrency, metavar="N", help="cases at once (%(default)s)")
    add("--repeat", type=int, default=1, metavar="N", help="run each case N times; one whose verdict varies is flaky")
    add("--no-cache", action="store_true", help="ask afresh, and keep no replies")
    add("--max-cost", type=float, metavar="USD", help="stop once this much has been spent on models")
    add("--store", type=Path, metavar="DIR", help="keep the run here instead of in .workbench/ beside the project")
    add("--json", action="store_true", help="print every result as JSON, and nothing else")


def main(arguments: Namespace) -> bool:
    project = load(arguments.project)
    options = Options(
        cases=arguments.cases,
        model=arguments.model,
        concurrency=arguments.concurrency,
        repeat=arguments.repeat,
        cache=not arguments.no_cache,
        max_cost=arguments.max_cost,
        store=arguments.store,
        fetch=download_with_progress,
    )
    try:
        job = prepare(project, arguments.suite, options)
    except CannotRun as refusal:
        raise WorkbenchError("\n".join([*located(arguments.project, refusal.problems), "Nothing was run."])) from None
    for line in located(arguments.project, _warnings(project, [suite.name for suite in job.snapshot.suites])):
        say(line, "warning", sys.stderr)
    if (expected := estimate(job)).calls:
        say(f"{expected}.", stream=sys.stderr)
    with Store(options.folder(project)) as store:
        with progress_bar(job.snapshot.total) as show:
            run: Run = Run(job, store, lambda results: show(run.tally.done, str(run.tally)))
            with suppress(KeyboardInterrupt):
                run.execute()
        if run.fault and not run.tally.done:
            raise run.fault
        if run.fault:
            say(f"The run was stopped. {run.fault}", "error", sys.stderr)
        if arguments.json:
            write_json(sys.stdout.buffer, run.id, run.tally, store.results(run.id))
        else:
            _summarise(run, store)
    return run.tally.ok


def _warnings(project: Project, suites: list[str]) -> list[Problem]:
    """What did not stop the run but may weaken it, such as a check that was never wired to an Output."""
    catalog, problems = Catalog(project.graphs), []
    for name in suites:
        suite = project.suites[name]
        problems += runnable_problems(catalog, *suite_graphs(suite)) + contract_problems(catalog, name, suite)
    return list(dict.fromkeys(problems))


def _summarise(run: Run, store: Store) -> None:
    for case in islice(store.results(run.id, faults_only=True), FAULTS_SHOWN):
        say(f"{'FLAKY' if case.flaky else case.status.upper():<6}", case.status, end="")
        say(f"{case.suite} / {case.id}")
        for fault in case.faults():
            head = f"{fault.name} ({fault.status}): " if fault.name else ""
            say("      " + indent(head + fault.reason, " " * 8).lstrip())
    faults = run.tally.failed + run.tally.errors
    if faults > FAULTS_SHOWN:
        say(f"… and {faults - FAULTS_SHOWN} more. --json lists them all.")
    if faults:
        say("")
    for name, tally in run.tallies.items() if len(run.tallies) > 1 else ():
        say(f"{name}: {tally}")
    if run.tally.usage.calls:
        say(f"Models: {run.tally.usage}")
    say(f"{run.tally} (run {run.id})", "pass" if run.tally.ok else "fail")
