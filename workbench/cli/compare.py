"""`workbench compare`."""

from argparse import ArgumentParser, Namespace
from difflib import unified_diff
from itertools import islice
from pathlib import Path
from shutil import get_terminal_size
from textwrap import indent

from workbench.analysis.comparison import summary
from workbench.analysis.comparison.compare import CasePair, RunComparison, compare
from workbench.analysis.comparison.reading import read_evidence
from workbench.analysis.ranking import words
from workbench.analysis.ranking.table import Ranking, rank, rank_variants
from workbench.api import load
from workbench.cli.running import declare_store
from workbench.cli.terminal import say, say_json, say_rest, say_table
from workbench.document.errors import WorkbenchError
from workbench.reports.write import check_paths, write_ranking
from workbench.results.descriptions import part_text, reasons, shortened
from workbench.runs.lookup import find_run
from workbench.runs.store import Store, StoredRun, default_folder

_CASES_SHOWN = 20
_DIFF_LINES = 12
_PROMPT_WIDTH = 28
_UNKNOWN_SIZE = 200, 24


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="PROJECT")
    parser.add_argument(
        "runs",
        nargs="+",
        metavar="RUN",
        help="an id, a name, last or previous: one run for its variants, the earlier and the later, or more to rank",
    )
    declare_store(parser)
    parser.add_argument("--json", action="store_true", help="print the comparison as JSON, and nothing else")
    parser.add_argument("--html", type=Path, metavar="F", help="write the ranking as one HTML page")
    parser.add_argument("--markdown", type=Path, metavar="F", help="write the ranking as Markdown")


def main(arguments: Namespace) -> bool:
    project = load(arguments.project)
    exports = {kind: path for kind in ("html", "markdown") if (path := getattr(arguments, kind))}
    cases = [project.folder / suite.cases for suite in project.suites.values() if isinstance(suite.cases, str)]
    check_paths(exports.values(), [arguments.project, *cases])
    with Store(arguments.store or default_folder(project)) as store:
        runs = [find_run(store, project.name, name) for name in arguments.runs]
        for run in runs[1:]:
            if set(run.snapshot.project_suites).isdisjoint(runs[0].snapshot.project_suites):
                raise WorkbenchError(f"Runs {runs[0].id} and {run.id} have no suite in common.")
        # Two runs answer to the gate, and one of them may be the other.
        comparison = compare(store, runs[0], runs[1]) if len(runs) == 2 else None
        is_ranked = not comparison or exports or (not arguments.json and runs[0].id != runs[1].id)
        rankings = _rankings(store, runs) if is_ranked else []
        for kind, path in exports.items():
            write_ranking(kind, path, store, rankings)
        if arguments.json:
            data = summary.as_data(comparison) if comparison else {"rankings": list(map(words.as_data, rankings))}
            say_json(data)
        else:
            for ranking in rankings:
                _show_ranking(ranking, with_cases=not comparison)
            if comparison:
                summarise(store, comparison)
    return comparison.ok if comparison else True


def _rankings(store: Store, runs: list[StoredRun]) -> list[Ranking]:
    rankings = [rank(store, runs)] if len(runs) > 1 else rank_variants(store, runs[0])
    if not rankings:
        raise WorkbenchError(f"Run {runs[0].id} has no variants to compare. Give another run to compare it with.")
    return rankings


def show_variants(store: Store, run: StoredRun) -> None:
    """Print who won among a run's variants, if it has any."""
    for ranking in rank_variants(store, run):
        _show_ranking(ranking, with_cases=False)


def _show_ranking(ranking: Ranking, *, with_cases: bool) -> None:
    places = ranking.outcome.places
    names = [ranking.contenders[at].name for at in places]
    if with_cases:
        differing = ranking.differing
        rows = [
            [
                shortened(words.case_title(ranking, row), 60),
                *(words.status(row.cells[at]) for at in places),
                row.case.hint,
            ]
            for row in differing[:_CASES_SHOWN]
        ]
        if rows:
            say_table([["Case", *names, ""], *rows])
        more = f" These are the first {_CASES_SHOWN}; --json lists them all." if len(differing) > _CASES_SHOWN else ""
        say(f"{words.differences(ranking)}{more}\n")
    prompts = ["Prompt or target", *(_opening(ranking.contenders[at].prompt) for at in places)]
    say(ranking.title)
    _show_columns([["", *names], prompts, *words.figure_rows(ranking)])
    say(words.headline(ranking), "warning" if ranking.outcome.winner is None else "pass")
    say("\n".join([*words.explanation(ranking), ""]))


def _show_columns(rows: list[list[str]]) -> None:
    """The first column has the titles. Those of the others that do not fit the terminal go on below."""
    titles, *widths = (max(map(len, column)) + 2 for column in zip(*rows, strict=True))
    at_once = max((get_terminal_size(_UNKNOWN_SIZE).columns - titles) // max(widths), 2)
    for start in range(1, len(widths) + 1, at_once):
        say_table([[row[0], *row[start : start + at_once], ""] for row in rows])
        say("")


def _opening(text: str) -> str:
    return text if len(text) <= _PROMPT_WIDTH else f"{text[: _PROMPT_WIDTH - 1]}…"


def summarise(store: Store, comparison: RunComparison) -> None:
    listed = sorted(comparison.pairs, key=lambda item: not item.regressed)
    for item in listed[:_CASES_SHOWN]:
        say(summary.kind_words(item.kind).upper(), "fail" if item.regressed else "", end="  ")
        say(f"{item.case.suite} / {item.case.id}" + f"  {item.case.hint}" * item.case.numbered)
        for line in _details(store, comparison, item):
            say(indent(line, " " * 6))
    say_rest(len(listed), _CASES_SHOWN)
    for change in comparison.changes:
        say(str(change))
    for side in comparison.before, comparison.after:
        say(f"\n{side.run.title}  {summary.models(side.run)}".rstrip())
        for name, figure in summary.figures(side).items():
            say(f"  {name:<26}{figure}")
    say(f"\n{summary.counts(comparison)}\n{summary.noise(comparison)}")
    say(summary.gate(comparison), "pass" if comparison.ok else "fail")


def _details(store: Store, comparison: RunComparison, item: CasePair) -> list[str]:
    if not item.after:
        return []
    result, now = read_evidence(store, comparison.after.run, item.after)
    lines = reasons(result)
    if item.before:
        _, then = read_evidence(store, comparison.before.run, item.before)
        old, new = (part_text(evidence.output, 2).splitlines() for evidence in (then, now))
        changed = (line for line in islice(unified_diff(old, new, n=0), 2, None) if not line.startswith("@@"))
        lines += [shortened(line, 300) for line in islice(changed, _DIFF_LINES)]
    return lines
