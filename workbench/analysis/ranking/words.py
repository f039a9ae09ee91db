"""A ranking in words and as JSON, the same in the window, the terminal and the reports."""

from collections.abc import Callable, Iterable

from workbench.analysis.comparison.reading import Entry
from workbench.analysis.comparison.summary import latency_words, pass_rate
from workbench.analysis.ranking.contenders import Contender, Spending
from workbench.analysis.ranking.gaps import SMALL_GAP, Lead
from workbench.analysis.ranking.table import CaseRow, Ranking
from workbench.models.usage import dollars
from workbench.results.intervals import percent, wilson
from workbench.results.summary import Counts

METHOD = (
    "Errors count against every rate. A gap is in percentage points, on the same cases. Its 95% interval allows for "
    "the number of contenders, and for the leader having been picked by these results."
)

Quote = Callable[[str], str]
"""Sets users' text apart in a sentence."""

_IN_QUOTES: Quote = '"{}"'.format


def headline(ranking: Ranking, quote: Quote = _IN_QUOTES) -> str:
    """Who won, or why none did, in a few words."""
    outcome = ranking.outcome
    leader = _names(ranking, [outcome.leader], quote)
    by_errors = f"the lead of {leader} rests on errors" if outcome.rivals else "every case is an error"
    return {
        "winner": f"{leader} wins.",
        "too_close": "Too close to call.",
        "errors": f"No winner: {by_errors}.",
        "stopped": "No winner: a run did not finish.",
        "unlike": f"No winner: {_unlike(ranking)}.",
        "no_cases": "No winner: no case is common to all.",
    }[outcome.finding]


def explanation(ranking: Ranking, quote: Quote = _IN_QUOTES) -> list[str]:
    """The sentences that follow the headline."""
    outcome, lines = ranking.outcome, []
    if outcome.finding in ("winner", "too_close"):
        lines.append(_lead(ranking, quote))
    if outcome.cases_needed:
        lines.append(_to_settle(ranking))
    if outcome.finding == "errors":
        lines += [_errors(ranking, rival, quote) for rival in outcome.rivals]
        lines.append("An error is no verdict. Mend its cause, and run again.")
    if outcome.finding == "stopped":
        lines.append("Resume it, and compare again.")
    if ranking.unlike:
        lines.append(f"Since {_unlike(ranking)}, the pass rates do not measure the same thing.")
    if 0 < outcome.cases < len(ranking.rows):
        lines.append(f"The gaps count only the {outcome.cases:,} of {len(ranking.rows):,} cases that all of them have.")
    if edited := sum(row.was_edited for row in ranking.rows):
        lines.append(f"The input or the expectation changed between the runs in {edited:,} of the cases.")
    for contender in ranking.contenders:
        if own := [model for model in contender.target.models if model in contender.judge.models]:
            lines.append(f"{quote(contender.name)} was judged by its own model, {quote(own[0])}, which may favour it.")
    return lines


def figures(ranking: Ranking, at: int) -> dict[str, str]:
    """One contender's figures by title. All the contenders have the same titles, with "" where one does not apply."""
    contender = ranking.contenders[at]
    tally, price = contender.tally, contender.price_per_thousand
    found = {
        "Model": ", ".join(contender.target.models),
        "Pass rate (95% interval)": pass_rate(tally),
        "Behind the leader by": _behind(ranking, at),
        "Cases": str(tally),
    }
    for name in dict.fromkeys(name for other in ranking.contenders for name in other.checks):
        counts = contender.checks.get(name, Counts())
        found[f"Check {name}"] = _check_rate(counts)
        found[f"Mean score of {name}"] = _mean(counts)
    return found | {
        "Target time": latency_words(contender.latency) if contender.latency else "",
        "Target cost": _cost(contender.target),
        "Per 1,000 answers": "" if price is None else dollars(price),
        "Judge": ", ".join(contender.judge.models),
        "Judge cost": _cost(contender.judge),
        "Note": contender.run.snapshot.note,
    }


def figure_rows(ranking: Ranking) -> list[list[str]]:
    """A row for each figure that any contender has: its title, then a cell for each contender, the best first."""
    columns = [figures(ranking, at) for at in ranking.outcome.places]
    rows = [[title, *(column[title] for column in columns)] for title in columns[0]]
    return [row for row in rows if any(row[1:])]


def differences(ranking: Ranking) -> str:
    """On how many cases the contenders differ."""
    return f"They differ on {len(ranking.differing):,} of {len(ranking.rows):,} cases."


def case_title(ranking: Ranking, row: CaseRow) -> str:
    """A case's id, with its suite where there are several."""
    return row.case.id if ranking.rows[0].suite == ranking.rows[-1].suite else f"{row.suite} / {row.case.id}"


def status(cell: Entry | None) -> str:
    """A cell of the table of cases."""
    return cell.status if cell else "not run"


def as_data(ranking: Ranking) -> dict[str, object]:
    """As `compare --json` prints it."""
    outcome, names = ranking.outcome, [contender.name for contender in ranking.contenders]
    cases = [
        {
            "suite": row.suite,
            "id": row.case.id,
            "differs": row.differs,
            "statuses": {name: cell and cell.status for name, cell in zip(names, row.cells, strict=True)},
        }
        for row in ranking.rows
    ]
    return {
        "finding": outcome.finding,
        "winner": None if outcome.winner is None else names[outcome.winner],
        "cases_needed": outcome.cases_needed,
        "summary": " ".join([headline(ranking), *explanation(ranking)]),
        "contenders": [_contender_data(ranking.contenders[at], outcome.gaps.get(at)) for at in outcome.places],
        "cases": cases,
    }


def _contender_data(contender: Contender, gap: Lead | None) -> dict[str, object]:
    tally = contender.tally
    return {
        "name": contender.name,
        "run": contender.run.id,
        "variant": contender.variant or None,
        "prompt": contender.prompt,
        **{name: getattr(tally, name) for name in ("total", "passed", "failed", "errors")},
        "pass_rate": contender.pass_rate,
        "interval": wilson(tally.passed, tally.done),
        "behind": gap and {"difference": gap.difference, "low": gap.low, "high": gap.high},
        "checks": {name: counts.to_data() for name, counts in contender.checks.items()},
        "target_seconds": contender.latency,
        "target": contender.target,
        "judge": contender.judge,
    }


def _names(ranking: Ranking, indexes: Iterable[int], quote: Quote) -> str:
    return ", ".join(quote(ranking.contenders[at].name) for at in indexes)


def _unlike(ranking: Ranking) -> str:
    return f"the runs had different {' and '.join(ranking.unlike)}"


def _lead(ranking: Ranking, quote: Quote) -> str:
    outcome = ranking.outcome
    second = outcome.places[1]
    gap, leader, rival = (
        outcome.gaps[second],
        _names(ranking, [outcome.leader], quote),
        _names(ranking, [second], quote),
    )
    stands = f"is ahead of {rival} by {_points(gap)}" if gap.difference else f"is level with {rival} at {_points(gap)}"
    if gap.difference and not gap.is_clear:
        stands += ", which could be chance"
    others = [at for at in outcome.rivals if at != second]
    return f"{leader} {stands}." + (f" It is not clearly ahead of {_names(ranking, others, quote)}." if others else "")


def _to_settle(ranking: Ranking) -> str:
    outcome = ranking.outcome
    now = "is 1" if outcome.cases == 1 else f"are {outcome.cases:,}"
    cases = f"About {outcome.cases_needed:,} cases in all, where there {now} now,"
    if all(outcome.gaps[rival].difference for rival in outcome.rivals):
        return f"{cases} would settle it if the gap is real."
    if (outcome.cases_needed or 0) <= outcome.cases:
        return f"A gap of {SMALL_GAP * 100:g} points would probably have shown, so choose by cost or speed."
    return f"{cases} would show a gap of {SMALL_GAP * 100:g} points."


def _errors(ranking: Ranking, rival: int, quote: Quote) -> str:
    tally = ranking.contenders[rival].tally
    errors = f"{_names(ranking, [rival], quote)} ended in an error on {tally.errors:,} of {tally.done:,} cases"
    return f"{errors}." if tally.errors == tally.done else f"{errors}, and is not clearly behind on the rest."


def _behind(ranking: Ranking, at: int) -> str:
    if ranking.outcome.finding in ("stopped", "unlike", "no_cases"):
        return ""
    return "leader" if at == ranking.outcome.leader else _points(ranking.outcome.gaps[at])


def _points(gap: Lead) -> str:
    return f"{gap.difference * 100:.1f} points ({gap.low * 100:.1f} to {gap.high * 100:.1f})"


def _check_rate(counts: Counts) -> str:
    return f"{percent(counts.passed / counts.total)} ({counts.passed:,} of {counts.total:,})" if counts.total else ""


def _mean(counts: Counts) -> str:
    if not counts.scores:
        return ""
    return f"{counts.mean:,.2f}" + (f" ({counts.unscored:,} unscored)" if counts.unscored else "")


def _cost(spending: Spending) -> str:
    usage = spending.usage
    if not usage.calls:
        return ""
    return dollars(usage.cost) + (f" paid, {usage.cached:,} cached" if usage.cached else "")
