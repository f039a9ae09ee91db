"""`workbench narrative`."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from workbench.checks.narrative import Data, Report, Settings, read_data, read_table, validate
from workbench.checks.narrative.inputs import NarrativeInput, read_inputs
from workbench.checks.narrative.settings import DEFAULTS
from workbench.cli.terminal import say
from workbench.document.errors import WorkbenchError
from workbench.results.descriptions import NARRATIVE_OUTCOMES

_Check = Callable[[str, Data, Settings], Report]
_ROLE = "reviewer"


def declare(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="narratives with their data, as one JSON object or JSON Lines")
    add("--series", type=Path, metavar="TABLE", help="dates and metrics, for each narrative that has no series")
    add("--model", metavar="M", help="a chat model that looks for the claims that were missed")
    for name, kind, meaning in (
        ("strong_above", float, "the |r| above which a correlation is strong"),
        ("weak_below", float, "the |r| below which a correlation is weak"),
        ("sparse_days", int, "data that covers fewer days is sparse"),
        ("tolerance", float, "the share by which a figure may be off"),
    ):
        option = f"--{name.replace('_', '-')}"
        add(option, type=kind, default=getattr(DEFAULTS, name), metavar="N", help=f"{meaning} (%(default)s)")
    add("--higher-is-better", action="append", default=[], metavar="METRIC", help="repeat it for more")
    add("--lower-is-better", action="append", default=[], metavar="METRIC", help="repeat it for more")
    add("--alias", action="append", default=[], metavar="WORDS=NAME", help="other words for a metric or pattern")
    add("--allow-unchecked", action="store_true", help="let a narrative pass with claims that could not be checked")
    add("--encoding", metavar="NAME", help="of files that are not UTF-8, such as cp1252")
    add("--json", action="store_true", help="print one line of JSON for each narrative, and nothing else")


def main(arguments: Namespace) -> bool:
    settings = _settings(arguments)
    table = read_data(read_table(arguments.series, arguments.encoding)) if arguments.series else None
    counts = dict.fromkeys(NARRATIVE_OUTCOMES.values(), 0)
    with _checker(arguments.model) as check:
        for given in read_inputs(arguments.file, table, arguments.encoding):
            report, error = Report(), given.error
            try:
                report = report if error else check(given.text, given.data, settings)
            except WorkbenchError as fault:
                error = str(fault)
            error = error and f"{given.place}: {error}"
            status = "error" if error else report.status
            counts[NARRATIVE_OUTCOMES[status]] += 1
            if arguments.json:
                fault_fields = {"valid": None, "error": error} if error else {}
                print(json.dumps({"id": given.id, **report.as_json(), "status": status, **fault_fields}))
            else:
                _show(given, NARRATIVE_OUTCOMES[status], error or report.summary, report)
    if not arguments.json:
        errors = f"{counts['error']:,} error{'s' * (counts['error'] != 1)}"
        say(f"{counts['pass']:,} passed, {counts['fail']:,} failed, {errors}")
    return counts["pass"] == sum(counts.values())


def _settings(arguments: Namespace) -> Settings:
    aliases = {}
    for alias in arguments.alias:
        words, _, name = (part.strip() for part in alias.partition("="))
        if not words or not name:
            raise WorkbenchError(f'An alias is written WORDS=NAME, such as takings=revenue, not "{alias}".')
        aliases[words] = name
    return Settings(
        strong_above=arguments.strong_above,
        weak_below=arguments.weak_below,
        sparse_days=arguments.sparse_days,
        tolerance=arguments.tolerance,
        higher_is_better=tuple(arguments.higher_is_better),
        lower_is_better=tuple(arguments.lower_is_better),
        aliases=aliases,
        allow_unchecked=arguments.allow_unchecked,
    )


@contextmanager
def _checker(model: str | None) -> Iterator[_Check]:
    if model is None:
        yield validate
        return
    import asyncio

    from workbench.models.hub import Models
    from workbench.models.roles import Roles
    from workbench.workspace.narrative_panel import with_model

    models = Models(Roles({}, model))
    models.require(_ROLE)
    with asyncio.Runner() as runner:
        try:
            yield lambda text, data, settings: runner.run(with_model(text, data, settings, models, _ROLE))
        finally:
            runner.run(models.aclose())


def _show(given: NarrativeInput, outcome: str, summary: str, report: Report) -> None:
    say(f"{outcome.upper():<6}{given.id}: {summary}", outcome)
    notes = [(item.start, item.end, str(item.category), item.message) for item in report.findings]
    notes += [(item.start, item.end, "unchecked", item.why) for item in report.unchecked]
    for start, end, label, note in notes:
        say(f'{"":<6}{label}: "{" ".join(given.text[start:end].split())}"')
        say(f"{'':<8}{note}")
