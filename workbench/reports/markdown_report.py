"""A short summary for a CI job's page or a comment.

Users' text is only ever in code spans and blocks, where nothing becomes a link or a mention.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, BinaryIO

from workbench.analysis.ranking import view, words
from workbench.analysis.ranking.table import Ranking, rank_variants
from workbench.document.control_characters import visible
from workbench.results.descriptions import circumstances, counts, outcome, reasons, shortened, verdict
from workbench.results.summary import summarise
from workbench.results.tables import Table, tables
from workbench.runs.sampled import true_rates
from workbench.runs.store import Store, StoredRun

if TYPE_CHECKING:
    from workbench.analysis.pairwise.result import Pairwise

CASES_SHOWN = 20
REASONS_SHOWN = 5
TEXT_LENGTH = 300


def write(stream: BinaryIO, store: Store, run: StoredRun) -> None:
    stream.writelines(f"{line}\n".encode() for line in _lines(store, run))


def _lines(store: Store, run: StoredRun) -> Iterator[str]:
    tally, numbers = run.tally, counts(run.tally)
    yield f"## {verdict(tally)}: {_code(run.snapshot.project)}, run {run.id}\n"
    yield f"| {' | '.join(numbers)} | Total |"
    yield "|--:" * (len(numbers) + 1) + "|"
    yield f"| {' | '.join(f'{number:,}' for number in numbers.values())} | {tally.total:,} |\n"
    for name, suite in tally.suites.items():
        yield f"- Suite {_code(name)}: **{verdict(suite)}**. {suite}"
    for name, fact in circumstances(run.snapshot).items():
        yield f"- {name}: {_code(fact)}"
    if tally.usage.calls:
        yield f"- Usage: {tally.usage}"
    for ranking in rank_variants(store, run):
        yield from _ranking(store, ranking, CASES_SHOWN, TEXT_LENGTH)
    for name, summary in summarise(run.snapshot, store.results(run.id)).items():
        yield f"\n### Suite {_code(name)}"
        for check, rate in true_rates(store, run, name).items():
            yield f"\n{rate}" if check is None else f"\n{_code(check)}: {rate}"
        for table in tables(summary, tally.suites[name]):
            yield from _table(table)
    if faults := tally.failed + tally.errors:
        shown = f" (the first {CASES_SHOWN} of {faults:,})" if faults > CASES_SHOWN else ""
        yield f"\n### Cases that did not pass{shown}\n"
    for result in islice(store.results(run.id, faults_only=True), CASES_SHOWN):
        yield f"- **{outcome(result).capitalize()}** {_code(result.suite)} / {_code(result.id)}"
        why = reasons(result)
        yield from (f"  - {_code(reason)}" for reason in why[:REASONS_SHOWN])
        if len(why) > REASONS_SHOWN:
            yield f"  - and {len(why) - REASONS_SHOWN} more"
    yield ""


def write_ranking(stream: BinaryIO, store: Store, rankings: Sequence[Ranking], pairwise: "Pairwise | None") -> None:
    """A comparison of variants or runs as a document of its own."""
    lines = [f"## Comparison: {_code(rankings[0].contenders[0].run.snapshot.project)}"]
    for ranking in rankings:
        lines += _ranking(store, ranking, view.CASES_SHOWN, view.TEXT_LENGTH)
    if pairwise:
        lines += _pairwise(pairwise)
    stream.writelines(f"{line}\n".encode() for line in lines)


def _ranking(store: Store, ranking: Ranking, most_cases: int, text_length: int) -> Iterator[str]:
    contenders = view.best_first(ranking)
    names = [contender.name for contender in contenders]
    yield f"\n### Who won in {_code(ranking.title)}\n"
    yield f"**{words.headline(ranking, _code)}** {' '.join(words.explanation(ranking, _code))}"
    yield from _grid(["", *names], words.figure_rows(ranking))
    yield f"\n{words.METHOD}\n\n#### Prompts"
    for contender in contenders:
        yield f"\n{_code(contender.name)}\n\n{_block(contender.prompt, view.PROMPT_LENGTH)}"
    cases = list(view.cases(store, ranking, most_cases))
    yield f"\n#### Cases\n\n{view.cases_note(ranking, most_cases)}"
    yield from _grid(["Case", *names], ([case.title, *(cell.outcome for cell in case.cells)] for case in cases))
    for case in cases:
        yield f"\n##### {_code(case.title)}"
        for title, text in case.parts.items():
            yield f"\n{title}\n\n{_block(text, text_length)}"
        for name, cell in zip(names, case.cells, strict=True):
            yield f"\n{_code(name)}: **{cell.outcome}** {' '.join(map(_code, cell.reasons[:REASONS_SHOWN]))}".rstrip()
            if cell.output:
                yield f"\n{_block(cell.output, text_length)}"


def _pairwise(pairwise: "Pairwise") -> Iterator[str]:
    yield "\n### Pairwise judging\n"
    yield from (f"- {_code(line)}" for line in (pairwise.sentence, *pairwise.warnings))
    yield from (f"- {_code(name)}: {_code(figure)}" for name, figure in pairwise.figures())
    heading, *rows = pairwise.rows()
    yield from _grid(heading, rows[: view.CASES_SHOWN])
    if len(rows) > view.CASES_SHOWN:
        yield f"\nThese are the first {view.CASES_SHOWN} of {len(rows):,}."


def _grid(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    """A table in which any cell may hold users' text."""
    first, *rest = (f"| {' | '.join(cell and _cell(cell) for cell in row)} |" for row in (heading, *rows))
    yield from ("", first, "|:--" * len(heading) + "|", *rest)


def _block(text: str, limit: int) -> str:
    text = visible(shortened(text, limit))
    fence = _fence(text, 3)
    return f"{fence}text\n{text}\n{fence}"


def _fence(text: str, least: int) -> str:
    return "`" * max(least, 1 + max(map(len, re.findall("`+", text)), default=0))


def _table(table: Table) -> Iterator[str]:
    titles = ["Check" if table.key is None else f"By {_cell(table.key)}", *table.columns]
    rules = [":--", *["--:"] * len(table.columns)]
    if table.remarks:
        titles.append(table.remarks)
        rules.append(":--")
    yield f"\n| {' | '.join(titles)} |"
    yield f"|{'|'.join(rules)}|"
    for row in table.rows:
        remark = [_cell(row.remark)] if row.remark else []
        yield f"| {' | '.join([_cell(row.name), *row.cells, *remark])} |"
    if table.note:
        yield f"\n{table.note}"


def _cell(text: str) -> str:
    """In a table, a bar would end the cell even inside a code span."""
    return _code(text).replace("|", "\\|")


def _code(text: str) -> str:
    text = " ".join(visible(shortened(text, TEXT_LENGTH)).split())
    fence = _fence(text, 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text or ' '}`"
