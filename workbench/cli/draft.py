"""`workbench draft`."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from workbench.analysis.drafting.result import HEADINGS, Draft
from workbench.analysis.drafting.search import draft
from workbench.cli.measuring import announcing
from workbench.cli.running import declare_store
from workbench.cli.terminal import download_with_progress, progress_bar, say, say_columns, say_json, say_rest
from workbench.document.case import part_value
from workbench.document.values import brief
from workbench.models.roles import as_override
from workbench.results.snapshot import Scope
from workbench.runs.options import Options
from workbench.workspace.drafts import DRAFTED, NewProject

CASES_SHOWN = 20


def declare(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("cases", type=Path, metavar="CASES", help="a file of cases whose outputs are labelled pass or fail")
    add("-o", "--output", type=Path, required=True, metavar="PROJECT", help="the project file to write")
    add("--model", action="append", metavar="M", help="the judge, in place of the local one; it also reads the notes")
    add("--json", action="store_true", help="print the result as JSON, and nothing else")
    add("--force", action="store_true", help="replace the project file if it exists")
    add("--encoding", default="", metavar="NAME", help="the case file's encoding, such as cp1252, if not UTF-8")
    add("--column", action="append", default=[], type=_column, metavar="NAME=FIELD", help="what a column holds")
    add("--max-cost", type=float, metavar="USD", help="ask models no more once this much has been spent")
    declare_store(parser)


def main(arguments: Namespace) -> bool:
    columns = dict(arguments.column)
    new = NewProject(arguments.cases, arguments.output, arguments.encoding, columns, replacing=arguments.force)
    if new.suite.columns:
        read = ", ".join(f"{name} as {field}" for name, field in new.suite.columns.items())
        say(f"Reading {read}. --column NAME=FIELD changes that.", stream=sys.stderr)
    scope = Scope(model=as_override(arguments.model))
    options = Options(scope, max_cost=arguments.max_cost, store=arguments.store, fetch=download_with_progress)
    with _Progress() as progress:
        found = draft(new.project, DRAFTED, replace(announcing(), progress=progress.show), options, progress.stage)
    if found:
        new.write(found)
    if arguments.json:
        written = {"project": str(arguments.output) if found else None}
        say_json(found.report() | written)
    else:
        _summarise(found, arguments.output)
    return bool(found)


class _Progress(ExitStack):
    """A line for each stage, and a bar for its run."""

    def __init__(self) -> None:
        super().__init__()
        self._bar: Callable[[int, str], None] | None = None

    def stage(self, sentence: str) -> None:
        self.close()
        self._bar = None
        say(sentence, stream=sys.stderr)

    def show(self, done: int, total: int) -> None:
        self._bar = self._bar or self.enter_context(progress_bar(total))
        self._bar(done, "")


def _column(text: str) -> tuple[str, str]:
    name, _, field = text.rpartition("=")
    if not name or not field:
        raise ArgumentTypeError("write the column's name and its field, such as verdict=label")
    return name.strip(), field.strip()


def _summarise(found: Draft, path: Path) -> None:
    if found:
        say_columns([HEADINGS, *found.rows()])
    if found and found.uncaught:
        say(f"Nothing catches {len(found.uncaught):,} of the failures:")
        shown = found.uncaught[:CASES_SHOWN]
        say_columns([[f"  {case.id}", brief(case.label_note or part_value(case.output), 80)] for case in shown])
        say_rest(len(found.uncaught), CASES_SHOWN, end="\n\n")
    for sentence in found.not_tried:
        say(sentence, "warning")
    say(found.message, "pass" if found else "fail")
    if found:
        say(f'Wrote {path}, with the suite "{DRAFTED}".')
