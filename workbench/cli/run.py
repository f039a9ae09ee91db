"""`workbench run`."""

import sys
from argparse import ArgumentParser, Namespace
from itertools import islice
from pathlib import Path
from textwrap import indent

from msgspec.structs import replace

from workbench.api import load
from workbench.cli.check import located
from workbench.cli.running import carry_out, declare_options, job_for, options_from
from workbench.cli.terminal import say, say_rest, say_table
from workbench.document.errors import FileError, WorkbenchError
from workbench.document.model import Project
from workbench.engine.problems import Problem
from workbench.importers import importer_for
from workbench.reports import json_report
from workbench.results.descriptions import outcome, reasons
from workbench.results.records import Status
from workbench.results.sample import rate_lines
from workbench.results.summary import Summary, summarise
from workbench.results.tables import tables
from workbench.runs.assembly import (
    from_past_run,
    held_to_baseline,
    pass_gate,
    refuse_unmatched,
    sliced,
    titled,
    weaknesses,
)
from workbench.runs.history import left_out, unfinished
from workbench.runs.job import Job
from workbench.runs.own_judge import own_judge_warning
from workbench.runs.partial_projects import with_broken_suites_as_errors
from workbench.runs.runner import Run
from workbench.runs.sampled import true_rates
from workbench.runs.store import Store, StoredRun

FAULTS_SHOWN = 20

_RERUNS: dict[str, tuple[Status, ...]] = {"failed": ("fail",), "errors": ("error",), "both": ("fail", "error")}
_REPORTS = {"junit": "JUnit XML", "html": "one HTML page", "csv": "CSV", "markdown": "a Markdown summary"}


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="PROJECT")
    group = parser.add_argument_group("what to run")
    add = group.add_argument
    add("--suite", action="append", metavar="S", help="run this suite only; may be given again")
    add("--tag", action="append", default=[], metavar="T", help="only cases with this tag; may be given again")
    either = group.add_mutually_exclusive_group().add_argument
    either("--case", action="append", metavar="ID", help="only this case; may be given again")
    either("--rerun", choices=_RERUNS, help="only the cases that ended this way in the last run")
    add("--rejudge", metavar="RUN", help="judge that run's outputs again, calling no target")
    add("--resume", action="store_true", help="finish the last run made with these options")
    add("--repeat", type=int, default=1, metavar="N", help="run each case N times; one whose verdict varies is flaky")
    declare_options(parser)
    parser.add_argument("--baseline", metavar="RUN", help="fail only on what is newly broken since this run, or last")
    add = parser.add_argument_group("reports").add_argument
    add("--name", default="", help="call the run this; a name works wherever an id does")
    add("--note", default="", metavar="TEXT", help="keep a note with the run")
    add("--json", action="store_true", help="print every result as JSON, and nothing else")
    add("--by", action="append", default=[], metavar="KEY", help="slice by a metadata key, or tags; may be given again")
    for kind, words in _REPORTS.items():
        add(f"--{kind}", type=Path, metavar="F", help=f"write {words}")


def main(arguments: Namespace) -> bool:
    project = load(arguments.project)
    broken: list[Problem] = []
    if importer_for(arguments.project) and not arguments.suite:
        project, broken = with_broken_suites_as_errors(project, options_from(arguments))
    job, lost = _job(project, arguments)
    unjudged = left_out(job)
    for line in located(arguments.project, broken):
        say(line, "error", sys.stderr)
    for line in located(arguments.project, weaknesses(job)):
        say(line, "warning", sys.stderr)
    for line in map(own_judge_warning, job.snapshot.own_judges):
        say(line, "warning", sys.stderr)
    reports = {kind: path for kind in _REPORTS if (path := getattr(arguments, kind))}
    if reports:
        _check_paths(list(reports.values()), job)
    with Store(job.options.folder(project)) as store:
        resume = _to_resume(store, job) if arguments.resume else ""
        job, baseline = titled(store, job, arguments.name, arguments.note, resume), None
        if arguments.baseline is not None:
            job, baseline = held_to_baseline(store, job, arguments.baseline, resume)
        seen = summarise(job.snapshot, ())
        run = carry_out(job, store, resume, lambda result: seen[result.suite].add(result))
        # Reports come first, so that a closed pipe on standard output does not cost them.
        written = [_write(kind, path, store, run.id) for kind, path in reports.items()]
        if arguments.json:
            json_report.write(sys.stdout.buffer, store, store.run(run.id))
        elif baseline:
            _show_tables(store.run(run.id), store, seen)
        else:
            _show_faults(run, store)
            _show_tables(store.run(run.id), store, seen)
            _show_totals(run)
        ok = _gate(store, baseline, store.run(run.id), arguments.json) if baseline else run.tally.ok
    if broken:
        say("Some suites could not run, so the file has not passed.", "error", sys.stderr)
    if lost:
        say(f"{lost} They were not run.", "error", sys.stderr)
    if unjudged:
        say(unjudged, "error", sys.stderr)
    return ok and all(written) and not (broken or lost or unjudged)


def _gate(store: Store, baseline: StoredRun, run: StoredRun, quiet: bool) -> bool:
    from workbench.analysis.comparison.compare import compare
    from workbench.analysis.comparison.summary import gate
    from workbench.cli.compare import summarise as show_comparison

    comparison = compare(store, baseline, run)
    if comparison.ok:
        pass_gate(store, run)
    if quiet:
        say(gate(comparison), stream=sys.stderr)
    else:
        show_comparison(store, comparison)
    return comparison.ok


def _check_paths(paths: list[Path], job: Job) -> None:
    from workbench.reports.write import check_paths

    project = job.project
    cases = [project.folder / suite.cases for suite in project.suites.values() if isinstance(suite.cases, str)]
    check_paths(paths, [Path(path) for path in (project.path, job.options.scope.cases, *cases) if path])


def _write(kind: str, path: Path, store: Store, run: str) -> bool:
    from workbench.reports.write import write_report

    try:
        write_report(kind, path, store, run)
    except FileError as error:
        say(str(error), "error", sys.stderr)
        return False
    return True


def _job(project: Project, arguments: Namespace) -> tuple[Job, str]:
    """The job, and words for any cases that were to be run again and cannot be found."""
    suites, lost = arguments.suite, ""
    options = options_from(arguments).within(repeat=arguments.repeat, tags=tuple(arguments.tag))
    if arguments.case:
        options = options.within(only=dict.fromkeys(suites or project.suites, arguments.case))
    if arguments.rerun or arguments.rejudge is not None:
        statuses = _RERUNS.get(arguments.rerun, ())
        suites, options, lost = from_past_run(project, suites, options, statuses, arguments.rejudge)
    job = job_for(arguments.project, project, suites, options)
    if arguments.case or (arguments.tag and not arguments.rerun):
        refuse_unmatched(job, arguments.case or (), arguments.tag)
    return sliced(job, arguments.by), lost


def _to_resume(store: Store, job: Job) -> str:
    try:
        run = unfinished(store, job.kept_snapshot)
    except WorkbenchError as error:
        say(f"{error} Starting a new run.", stream=sys.stderr)
        return ""
    store.revise(run.id, replace(run.snapshot, by=job.snapshot.by))
    say(f"Resuming run {run.id}, with {run.tally.total - run.tally.done:,} cases left.", stream=sys.stderr)
    return run.id


def _show_faults(run: Run, store: Store) -> None:
    for case in islice(store.results(run.id, faults_only=True), FAULTS_SHOWN):
        say(f"{outcome(case).upper():<6}", case.status, end="")
        say(f"{case.suite} / {case.id}")
        for reason in reasons(case):
            say("      " + indent(reason, " " * 8).lstrip())
    faults = run.tally.failed + run.tally.errors
    say_rest(faults, FAULTS_SHOWN)
    if faults:
        say("")


def _show_tables(run: StoredRun, store: Store, seen: dict[str, Summary]) -> None:
    """`seen` spares reading the run back, unless it lacks some of its cases, as after resuming."""
    is_whole = sum(summary.cases for summary in seen.values()) == run.tally.done
    summaries = seen if is_whole else summarise(run.snapshot, store.results(run.id))
    for name, summary in summaries.items():
        if len(summaries) > 1:
            say(f"Suite {name}")
        for table in tables(summary, run.tally.suites[name]):
            titles = [table.heading, *table.columns, table.remarks]
            say_table([titles, *([row.name, *row.cells, row.remark] for row in table.rows)])
            say(f"{table.note}\n" if table.note else "")
        if lines := rate_lines(true_rates(store, run, name)):
            for line in *lines, "":
                say(line)
    if any(suite.variant for suite in run.snapshot.suites):
        from workbench.cli.compare import show_variants

        show_variants(store, run)


def _show_totals(run: Run) -> None:
    for name, tally in run.tally.suites.items() if len(run.tally.suites) > 1 else ():
        say(f"{name}: {tally}")
    if run.tally.usage.calls:
        say(f"Models: {run.tally.usage}")
    say(f"{run.tally} (run {run.id})", "pass" if run.tally.ok else "fail")
