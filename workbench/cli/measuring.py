"""What `calibrate` and `mutate` have in common."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from workbench.analysis.measuring import Measurer
from workbench.api import load
from workbench.cli.running import declare_options, job_for, options_from
from workbench.cli.terminal import say
from workbench.document.errors import FileError
from workbench.document.values import brief
from workbench.models.usage import dollars
from workbench.runs.estimate import Estimate
from workbench.runs.job import Job


def declare_measuring(parser: ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="PROJECT")
    parser.add_argument("--suite", metavar="S", help="the suite whose validator is measured, if there are several")
    parser.add_argument("--json", action="store_true", help="print the result as JSON, and nothing else")
    declare_options(parser)


def suite_job(arguments: Namespace) -> Job:
    """The job for the suite that was named, or else for the project's only one."""
    project = load(arguments.project)
    suites = list(project.suites) if arguments.suite is None else [arguments.suite]
    if len(suites) > 1:
        raise FileError(arguments.project, f"Choose a suite with --suite: {', '.join(map(brief, suites))}.")
    return job_for(arguments.project, project, suites, options_from(arguments))


def announcing() -> Measurer:
    def announce(expected: Estimate) -> None:
        say(f"{expected} ({dollars(expected.cost())}).", stream=sys.stderr)

    return Measurer(announce)
