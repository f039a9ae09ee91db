"""`workbench pairwise`."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from textwrap import indent

from workbench.analysis.pairwise.judging import judge_pairwise
from workbench.analysis.pairwise.result import Pairwise
from workbench.analysis.pairwise.sides import find_side
from workbench.api import load
from workbench.cli.measuring import announcing
from workbench.cli.running import declare_store
from workbench.cli.terminal import say, say_json, say_rest
from workbench.models.roles import as_override
from workbench.results.descriptions import shortened
from workbench.results.snapshot import Scope
from workbench.runs.options import Options
from workbench.runs.store import Store

_CASES_SHOWN = 10
_REASON_LENGTH = 300


def declare(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("project", type=Path, metavar="PROJECT")
    add("a", metavar="A", help="a run (an id, last or previous), RUN:VARIANT, or a variant of the last run")
    add("b", metavar="B", help="the other side, written in the same way")
    add("--criteria", default="", metavar="TEXT", help="what makes one output better than another")
    add("--model", action="append", metavar="[judge=]M", help="the judge, in place of the project's")
    add("--concurrency", type=int, default=Options.concurrency, metavar="N", help="calls at once (%(default)s)")
    add("--no-cache", action="store_true", help="ask afresh, and keep no replies")
    add("--max-cost", type=float, metavar="USD", help="stop asking once this much has been spent")
    declare_store(parser)
    add("--json", action="store_true", help="print the result as JSON, and nothing else")


def main(arguments: Namespace) -> bool:
    """Whether every pair was judged, whoever won."""
    project = load(arguments.project)
    scope = Scope(model=as_override(arguments.model))
    options = Options(scope, arguments.concurrency, not arguments.no_cache, arguments.max_cost, arguments.store)
    with Store(options.folder(project)) as store:
        a, b = (find_side(store, project.name, name) for name in (arguments.a, arguments.b))
    found = judge_pairwise(project, a, b, arguments.criteria, options, announcing())
    for warning in found.warnings:
        say(warning, "warning", sys.stderr)
    if arguments.json:
        say_json(found.as_data())
    else:
        _summarise(found)
    return not found.counts["error"]


def _summarise(found: Pairwise) -> None:
    listed = sorted(found.cases, key=lambda case: (case.outcome != "error", case.outcome == "tie"))
    for case in listed[:_CASES_SHOWN]:
        say(f"{found.title(case)}: {found.outcome_words(case)}", "error" if case.outcome == "error" else "")
        for reason in found.reasons(case):
            say(indent(shortened(" ".join(reason.split()), _REASON_LENGTH), " " * 6))
    say_rest(len(listed), _CASES_SHOWN)
    say("")
    for name, figure in found.figures():
        say(f"{name}: {figure}")
    say(f"\n{found.sentence}")
