"""What the commands that run suites have in common."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from pathlib import Path

from workbench.cli.check import located
from workbench.cli.terminal import download_with_progress, progress_bar, say
from workbench.document.errors import FileError, WorkbenchError
from workbench.document.model import Project
from workbench.engine.problems import CannotRun
from workbench.models.roles import as_override
from workbench.results.records import CaseResult
from workbench.results.snapshot import Scope
from workbench.runs.assembly import case_file
from workbench.runs.estimate import estimate
from workbench.runs.job import Job, prepare
from workbench.runs.options import Options
from workbench.runs.runner import Run
from workbench.runs.store import Store


def declare_store(parser: ArgumentParser) -> None:
    parser.add_argument("--store", type=Path, metavar="DIR", help="use this instead of .workbench/ beside the project")


def declare_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--cases", type=Path, metavar="FILE", help="use these cases instead of the suite's")
    add("--encoding", default="", metavar="NAME", help="the case file's encoding, such as cp1252, if not UTF-8")
    add("--variant", action="append", default=[], metavar="NAME", help="only this variant; may be given again")
    add("--model", action="append", metavar="[ROLE=]M[,M]", help="a role's model, or several to ask in turn")
    add("--concurrency", type=int, default=Options.concurrency, metavar="N", help="cases at once (%(default)s)")
    add("--no-cache", action="store_true", help="ask afresh, and keep no replies")
    add("--max-cost", type=float, metavar="USD", help="stop once this much has been spent on models")
    declare_store(parser)


def options_from(arguments: Namespace) -> Options:
    return Options(
        Scope(
            case_file(arguments.cases),
            model=as_override(arguments.model),
            encoding=arguments.encoding,
            variants=tuple(sorted(set(arguments.variant))),
        ),
        concurrency=arguments.concurrency,
        cache=not arguments.no_cache,
        max_cost=arguments.max_cost,
        store=arguments.store,
        fetch=download_with_progress,
    )


def job_for(path: Path, project: Project, suites: Sequence[str] | None, options: Options) -> Job:
    try:
        return prepare(project, suites, options)
    except CannotRun as refusal:
        raise WorkbenchError("\n".join([*located(path, refusal.problems), "Nothing was run."])) from None


def carry_out(
    job: Job, store: Store, resume: str = "", watch: Callable[[CaseResult], None] = lambda result: None
) -> Run:
    """With a progress bar. A run that is stopped part of the way is returned as far as it got."""
    if not resume and (expected := estimate(job)).calls:
        say(f"{expected}.", stream=sys.stderr)
    with progress_bar(job.snapshot.total) as show:

        def report(results: list[CaseResult]) -> None:
            for result in results:
                watch(result)
            show(run.tally.done, str(run.tally))

        run: Run = Run(job, store, report, resume=resume)
        fault: WorkbenchError | None = None
        try:
            run.execute()
        except FileError as error:
            fault = error
        except KeyboardInterrupt:
            pass
    if (fault := fault or run.fault) and not run.tally.done:
        raise fault
    if run.tally.done < run.tally.total:
        say(f"{fault or ''} The run was stopped; --resume finishes it.".strip(), "error", sys.stderr)
    return run
